//! `census`.

use serde_json::json;

use super::with_vast_board;
use crate::workspace::Workspace;

#[test]
fn the_r_pentomino_leaves_its_well_known_objects() {
    let dir = Workspace::new();
    dir.write("r.rle", "x = 3, y = 3\nb2o$2o$bo!");
    dir.ok("step r.rle -n 1103 -o ash.rle");
    assert_eq!(
        dir.ok("census ash.rle"),
        "count     share  name     apgcode\n\
         \x20   8   32.000%  block    xs4_33\n\
         \x20   6   24.000%  glider   xq4_153\n\
         \x20   4   16.000%  blinker  xp2_7\n\
         \x20   4   16.000%  beehive  xs6_696\n\
         \x20   1    4.000%  boat     xs5_253\n\
         \x20   1    4.000%  ship     xs6_356\n\
         \x20   1    4.000%  loaf     xs7_2596\n\
         \n\
         25 objects of 7 kinds, in 116 of 116 live cells\n"
    );
    assert!(dir.ok("census r.rle").ends_with("5 cells not settled\n"));
}

#[test]
fn ash_is_mostly_blocks_blinkers_and_beehives_for_any_memory_and_threads() {
    let dir = Workspace::new();
    dir.ok("new ash.board --size 1100 --density 0.375 --edge torus");
    dir.ok("step ash.board -n 3000");
    let census = dir.json("census ash.board");
    let mut commonest = [0, 1, 2].map(|rank| census["objects"][rank]["name"].as_str().unwrap());
    commonest.sort();
    assert_eq!(commonest, ["beehive", "blinker", "block"]);
    let cells = census["cells"].as_object().unwrap().values().map(|it| it.as_u64().unwrap());
    assert_eq!(cells.sum::<u64>(), census["population"]);
    for flags in ["--memory 16M --threads 4", "--threads 1"] {
        assert_eq!(dir.json(&format!("census ash.board {flags}")), census);
    }
}

#[test]
fn a_lone_glider_is_found_on_a_vast_board() {
    let dir = with_vast_board();
    let expected = json!([{ "code": "xq4_153", "name": "glider", "count": 1 }]);
    assert_eq!(dir.json("census vast.board")["objects"], expected);
    assert_eq!(dir.json("census vast.board --rect 750101,250100,1,1")["objects"], expected);
    assert_eq!(dir.json("census vast.board --rect 0,250101,999999,99")["objects"], json!([]));
}

#[test]
fn a_fresh_soup_is_too_large_to_judge() {
    let dir = Workspace::new();
    dir.ok("new soup.board --size 1500 --density 0.5");
    let census = dir.json("census soup.board");
    let [too_large, all] = [&census["cells"]["too_large"], &census["population"]];
    assert!(too_large.as_f64().unwrap() > 0.9999 * all.as_f64().unwrap(), "{census}");
}

#[test]
fn other_rules_get_codes_without_names_and_b0_is_refused() {
    let dir = Workspace::new();
    dir.write("block.rle", "x = 2, y = 2, rule = B36/S23\n2o$2o!");
    let expected = json!([{ "code": "xs4_33", "name": null, "count": 1 }]);
    assert_eq!(dir.json("census block.rle")["objects"], expected);
    dir.ok("new b0.board --size 9 --rule B03/S23");
    dir.fails("census b0.board", 65, "b0.board: under the B0 rule");
}

#[test]
fn a_group_that_wraps_round_a_small_torus_is_explained() {
    let dir = crate::workspace::Workspace::new();
    dir.write("ring.rle", "x = 10, y = 10, rule = B3/S23:T10,10\n10o!");
    assert!(dir.ok("census ring.rle").contains("wrap round the torus"));
}
