//! B0 rules on the grids where a board holds what Golly holds, and cells that move between such a
//! board and one with the true cells.

use serde_json::json;

use super::cells_of;
use crate::rules::RUNS;
use crate::workspace::{Workspace, stderr};

const GLIDER: &str = "bo$2bo$3o!";

/// Writes the sample pattern to `a.rle`.
fn write_sample(dir: &Workspace, rule: &str, generation: u64) {
    let header = format!("#CXRLE Pos=-4,-2 Gen={generation}\nx = 8, y = 5, rule = {rule}");
    dir.write("a.rle", format!("{header}\n{RUNS}"));
}

#[test]
fn relative_boards_have_gollys_populations_at_odd_and_even_generations() {
    let dir = Workspace::new();
    // The populations after 40 and 41 generations are from bgolly 3.3.
    for (rule, start, populations) in [
        ("B013568/S01", 0, [22, 44]),
        ("B013568/S01", 1, [24, 15]),
        ("B013568/S01:P12,10", 0, [16, 28]),
        ("B013568/S01:T0,10", 1, [47, 34]),
        ("B013568/S01:P12,0", 0, [26, 42]),
        ("B0123478/S34678", 1, [12, 13]),
        ("B0123478/S34678:P12,10", 0, [6, 6]),
        ("B0123478/S34678:T0,10", 0, [17, 19]),
        ("B0123478/S34678:P12,0", 1, [40, 38]),
    ] {
        write_sample(&dir, rule, start);
        dir.ok("step a.rle -n 7 -o b.board --force");
        let found = ["step b.board -n 33 -o c.mc", "step c.mc -o d.rle"]
            .map(|line| dir.json(line)["population"].clone());
        assert_eq!(found, populations, "{rule} from {start}");
    }
}

#[test]
fn a_steady_background_allows_hashlife_a_census_and_settling() {
    let dir = Workspace::new();
    dir.write("r.rle", "x = 3, y = 3, rule = AntiLife\nb2o$2o$bo!");
    let stepped = dir.json("step r.rle -n 1103 -o ash.rle --engine hashlife");
    assert_eq!(stepped["population"], 116);
    assert_eq!(stepped["rule"], "B0123478/S01234678");
    let blocks = json!({ "code": "xs4_33", "name": "block", "count": 8 });
    assert_eq!(dir.json("census ash.rle")["objects"][0], blocks);
    dir.write("t.rle", "x = 3, y = 2, rule = AntiLife\n3o$bo!");
    assert_eq!(dir.json("settle t.rle --max 100")["lifespan"], 9);

    // The holes of this rule do not follow Life, so its block has no name.
    dir.write("b.rle", "x = 2, y = 2, rule = B0123478/S34678\n2o$2o!");
    let nameless = json!([{ "code": "xs4_33", "name": null, "count": 1 }]);
    assert_eq!(dir.json("census b.rle")["objects"], nameless);
    write_sample(&dir, "B013568/S01", 0);
    for line in
        ["census a.rle", "settle a.rle --max 100", "step a.rle -o b.board --engine hashlife"]
    {
        dir.fails(line, 2, "the background flashes");
    }
}

#[test]
fn a_bounded_plane_is_relative_only_if_it_comes_from_golly() {
    let dir = Workspace::new();
    dir.write("a.rle", format!("x = 3, y = 3, rule = B03/S23\n{GLIDER}"));
    dir.write("a.csv", "0,1\n0,0\n");
    dir.ok("convert a.rle plane.board");
    for (line, is_relative) in [
        ("new b.board --size 9 --rule B03/S23", false),
        ("new b.board --size 9 --rule B03/S23:P9,9", true),
        ("convert a.csv b.board --rule B03/S23", false),
        ("convert a.csv b.board --rule B03/S23:P9,9", true),
        ("convert a.rle b.board --size 9", true),
        ("convert plane.board b.board --size 9 --rule B03/S2", true),
        ("convert plane.board b.board --size 9 --edge torus", false),
    ] {
        dir.ok(&format!("{line} --force"));
        let background = if is_relative { json!("dead") } else { json!(null) };
        assert_eq!(dir.json("info b.board")["background"], background, "{line}");
    }

    dir.ok("convert a.rle b.board --size 9 --force");
    dir.ok("step b.board --rule B03/S23");
    let expected = "edge        dead :P9,9\ncells       relative to a live background\n";
    assert!(dir.ok("info b.board").contains(expected));
    assert!(dir.ok("convert b.board -").contains("rule = B03/S23:P9,9"));
    dir.ok("new c.board --size 9 --rule B03/S23");
    dir.fails("step c.board --rule B03/S23:P9,9", 2, "cannot change that");
}

#[test]
fn cells_keep_their_meaning_between_relative_and_true_boards() {
    let dir = Workspace::new();
    for (rule, generation, is_complemented) in
        [("B013568/S01", 0, false), ("B013568/S01", 1, true), ("AntiLife", 0, true)]
    {
        write_sample(&dir, rule, generation);
        let population = dir.json("convert a.rle a.board --force")["population"].as_u64().unwrap();
        let on_torus = dir.json("convert a.board t.board --size 20 --edge torus --force");
        let expected = if is_complemented { 400 - population } else { population };
        assert_eq!(on_torus["population"], expected, "{rule} at {generation}");

        // The pattern does not reach the torus's seams in three generations.
        dir.ok("step a.board -n 3");
        dir.ok("step t.board -n 3");
        for flags in ["--edge grow", &format!("--rule {rule}:P30,30")] {
            dir.ok(&format!("convert t.board back.board --force {flags}"));
            dir.ok("diff a.board back.board --align");
        }
        dir.ok("convert t.board crop.rle --rect 1,1,18,18 --at 50,50");
        dir.ok("diff a.board crop.rle --align");
    }
}

#[test]
fn every_format_shows_the_cells_of_a_relative_board() {
    let dir = Workspace::new();
    write_sample(&dir, "B013568/S01:P12,10", 1);
    let cells = cells_of(&dir, "a.rle");
    assert_eq!(cells.len(), 22);
    for name in ["b.pbm", "b.npy", "b.mc"] {
        dir.ok(&format!("convert a.rle {name}"));
        assert_eq!(cells_of(&dir, &format!("{name} --rule B013568/S01:P12,10")), cells, "{name}");
    }
}

#[test]
fn cells_that_would_change_their_meaning_are_refused() {
    let dir = Workspace::new();
    dir.write("glider.rle", format!("x = 3, y = 3, rule = AntiLife\n{GLIDER}"));
    dir.ok("new torus.board --size 9 --rule AntiLife --edge torus");
    dir.ok("new plane.board --size 9 --rule AntiLife --edge grow");
    dir.fails("place torus.board glider.rle --at 1,1", 2, "torus.board holds the true cells");
    dir.fails("diff plane.board torus.board", 2, "it holds the true cells");
    assert_eq!(dir.json("place plane.board glider.rle --at 1,1")["population"], 5);

    write_sample(&dir, "B013568/S01", 0);
    dir.ok("step a.rle -o odd.board");
    dir.fails("place odd.board a.rle --at 50,50", 2, "its background at generation 0 is dead");
    dir.fails("convert odd.board b.board --generation 0", 2, "alive at odd generations only");
    dir.ok("convert odd.board b.board --generation 7");
    dir.fails("diff a.rle odd.board", 1, "");
}

#[test]
fn a_format_with_no_rule_warns_how_to_get_a_relative_pattern_back() {
    let dir = Workspace::new();
    for (rule, output, words, flags) in [
        ("B013568/S01", "b.cells", "B013568/S01, edge grow", "--edge grow"),
        ("AntiLife:P12,10", "b.npy", "B0123478/S01234678:P12,10", ""),
    ] {
        write_sample(&dir, rule, 3);
        dir.ok("convert a.rle a.board --force");
        let warning = stderr(&dir.run(&format!("convert a.board {output}")));
        assert!(warning.contains(&format!("the rule {words} and generation 3")), "{warning}");
        dir.ok(&format!("convert {output} b.board --force --rule {rule} --generation 3 {flags}"));
        assert_eq!(dir.json("step a.board")["population"], dir.json("step b.board")["population"]);
    }
}

#[test]
fn true_cells_do_not_become_relative_to_another_background() {
    let dir = Workspace::new();
    write_sample(&dir, "B013568/S01:T20,20", 3);
    dir.ok("convert a.rle a.board");
    for input in ["a.rle", "a.board"] {
        let line = format!("convert {input} b.board --edge grow --generation 0");
        dir.fails(&line, 2, "alive at odd generations only");
    }
    dir.ok("new true.board --size 20 --edge dead --rule B03/S23");
    dir.fails("step true.board --rule B03/S23:P20,20", 2, "holds the true cells");
}
