//! Golly's grids through every command. The populations are from bgolly 3.3.

use serde_json::json;

use crate::workspace::Workspace;

/// A 20 by 12 soup under Life on `grid`, as `soup.rle`.
fn soup_on(grid: &str) -> Workspace {
    let dir = Workspace::new();
    dir.write("soup.rle", include_str!("../cases/grid_klein.rle").replace(":K20*,12", grid));
    dir
}

/// Each grid, its edge, and the soup's populations at generations 1, 10 and 60.
const GRIDS: [(&str, &str, [u64; 3]); 12] = [
    (":T20-7,12", "torus", [83, 74, 16]),
    (":T20,12+5", "torus", [89, 34, 19]),
    (":K20*,12", "klein", [89, 50, 6]),
    (":K20,12*", "klein", [88, 49, 28]),
    (":K20*+1,12", "klein", [91, 53, 61]),
    (":K20,12*+1", "klein", [89, 80, 28]),
    (":C20,12", "cross", [83, 39, 21]),
    (":S20", "sphere", [91, 96, 48]),
    (":T0,12", "tube", [92, 65, 36]),
    (":T20,0", "tube", [90, 72, 33]),
    (":P0,12", "strip", [90, 92, 37]),
    (":P20,0", "strip", [90, 66, 18]),
];

#[test]
fn every_grid_steps_as_in_golly_and_is_kept_by_boards_and_rle() {
    for (grid, edge, populations) in GRIDS {
        let dir = soup_on(grid);
        dir.ok("convert soup.rle a.board");
        for (generation, population) in [1, 10, 60].into_iter().zip(populations) {
            let info = dir.json(&format!("step a.board --to {generation}"));
            let found = json!([info["grid"], info["edge"], info["population"]]);
            assert_eq!(found, json!([grid, edge, population]));
        }
        dir.ok("step soup.rle -n 10 -o ten.rle");
        dir.ok("step ten.rle -n 50 --depth 1 -o b.board");
        dir.ok("salvage b.board c.board");
        assert_eq!(dir.json("info c.board")["grid"], grid);
        dir.ok("diff a.board c.board");
        dir.ok("render a.board a.png --two-bit");
    }
}

#[test]
fn a_two_bit_window_sees_across_every_seam() {
    for (grid, ..) in GRIDS.into_iter().filter(|(_, edge, _)| !["tube", "strip"].contains(edge)) {
        let dir = soup_on(grid);
        let whole = dir.ok("convert soup.rle - --two-bit --output-format csv");
        let part = dir.ok("convert soup.rle - --two-bit --output-format csv --rect 0,0,20,7");
        assert!(part.lines().eq(whole.lines().take(7)), "{grid}");
    }
}

#[test]
fn a_pattern_placed_across_a_seam_is_shown_and_counted_whole() {
    for grid in [":T200+7,200", ":K200*+1,200", ":K200,200*", ":C200,200", ":S200", ":T0,200"] {
        for (x, y) in [(40, -2), (-2, 40), (198, 30), (30, 199)] {
            let dir = Workspace::new();
            dir.write("loaf.rle", "x = 4, y = 4\nb2o$o2bo$bobo$2bo!");
            dir.ok(&format!("new a.board --size 200 --rule B3/S23{grid}"));
            dir.ok(&format!("place a.board loaf.rle --at {x},{y}"));
            assert_eq!(dir.json("step a.board -n 35")["population"], 7, "{grid} {x},{y}");
            let shown = dir.ok(&format!("show a.board --rect {x},{y},4,4"));
            assert!(shown.contains("|.OO.|\n|O..O|\n|.O.O|\n|..O.|"), "{grid}: {shown}");
            let objects = &dir.json("census a.board")["objects"];
            let found = json!([objects[0]["code"], objects[0]["count"], objects[1]]);
            assert_eq!(found, json!(["xs7_2596", 1, null]), "{grid} {x},{y}");
        }
    }
}

#[test]
fn a_glider_repeats_on_a_klein_bottle_and_leaves_along_a_tube() {
    let dir = Workspace::new();
    dir.write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
    let period = |grid: &str| {
        dir.json(&format!("step glider.rle -n 500 --until-stable --rule Life{grid}"))["period"]
            .clone()
    };
    assert_eq!((period(":K10*,10"), period(":T0,10")), (json!(80), json!(null)));
}

#[test]
fn what_a_grid_cannot_do_is_refused_by_name() {
    let dir = soup_on(":S20");
    for (line, words) in [
        ("new a.board --size 8 --rule B2/S34H:K8*,8", "Klein bottle :K8*,8 needs a rule"),
        ("new a.board --size 8 --rule B2/S34H:S8", "quarter turn"),
        ("new a.board --size 8x9 --edge sphere", "must be square"),
        ("new a.board --size 8 --rule B3/S23:P0,9", "suffix says 8x9"),
        ("show soup.rle --rect -2,-2,4,4", "meets itself"),
    ] {
        dir.fails(line, 2, words);
    }
    dir.ok("convert soup.rle crop.rle --rect 0,0,9,5");
    assert_eq!(dir.json("info crop.rle")["grid"], "");

    dir.ok("step soup.rle --to 3 --rule Life:T20+1,20 -o a.board");
    dir.fails("step soup.rle --to 5 --rule Life:T20+2,20 -o a.board", 2, "another input");
    dir.fails("step a.board --rule Life:T20,20", 2, "torus :T20+1,20");
}
