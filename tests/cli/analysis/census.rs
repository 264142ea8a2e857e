//! `census`.

use serde_json::json;

use super::with_vast_board;
use crate::workspace::{Workspace, stderr};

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
fn a_hexagonal_object_is_one_kind_however_it_is_turned() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 22, y = 2, rule = B2/S34H\n2o8bo9bo$10bo10bo!");
    let expected = json!([{ "code": "xp2_3", "name": null, "count": 3 }]);
    assert_eq!(dir.json("census a.rle")["objects"], expected);
    assert_eq!(dir.json("census a.rle --find xp2_12")["found_total"], 3);
}

#[test]
fn a_group_that_wraps_round_a_small_torus_is_explained() {
    let dir = Workspace::new();
    dir.write("ring.rle", "x = 10, y = 10, rule = B3/S23:T10,10\n10o!");
    assert!(dir.ok("census ring.rle").contains("wrap round the torus"));
}

#[test]
fn sparks_that_touch_make_one_oscillator_in_every_phase() {
    let dir = Workspace::new();
    dir.write("sparks.rle", include_str!("../../cases/census_touching_sparks.rle"));
    let mut board = lifeband::Board::import(dir.path("sparks.rle"), &Default::default()).unwrap();
    for generation in 0..120 {
        let objects = board.census(None).unwrap().objects;
        let counts: Vec<_> = objects.iter().map(|it| (it.code.as_str(), it.count)).collect();
        assert_eq!(counts, [("xp120_4r4y13bg2kgz4r4y511", 1)], "generation {generation}");
        board.step(1).unwrap();
    }
}

#[test]
fn find_lists_places_by_name_or_by_any_code() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 13, y = 8\n10b3o3$o$o$o2$5b2o$5b2o!");
    let text = "x,y,width,height\n10,0,3,1\n0,3,1,3\n\n\
                found 2 of xp2_7 among 3 objects of 2 kinds, in 10 of 10 live cells\n";
    for object in ["blinker", "Blinker", "xp2_7", "xp2_111", "xp2_0e"] {
        assert_eq!(dir.ok(&format!("census a.rle --find {object}")), text);
    }
    let json = dir.json("census a.rle --find blinker --rect 0,1,20,20");
    let place = json!({ "code": "xp2_7", "x": 0, "y": 3, "width": 1, "height": 3 });
    assert_eq!((&json["found"], &json["total"]), (&json!([place]), &json!(2)));
    assert_eq!(dir.json("census a.rle --find loaf")["found"], json!([]));

    dir.fails("census a.rle --find blinkr", 2, "the nearest names are: blinker");
    dir.fails("census a.rle --find xs4_3", 2, "states a population of 4");
    dir.fails("census a.rle --find xs3_13", 2, "do not repeat");
    dir.fails("census a.rle --find xs8_rr", 2, "as 2 objects, the first being xs4_33");
    dir.write("b.rle", "x = 2, y = 2, rule = B36/S23\n2o$2o!");
    dir.fails("census b.rle --find block", 2, "give an apgcode");
}

#[test]
fn find_gives_the_first_places_and_warns_of_the_rest() {
    let dir = Workspace::new();
    dir.ok("new ash.board --size 2100x300 --density 0.375 --edge torus");
    dir.ok("step ash.board -n 2000");
    let all = dir.json("census ash.board --find block");
    let found = all["found"].as_array().unwrap();
    let blocks = all["objects"].as_array().unwrap().iter().find(|it| it["name"] == "block");
    assert_eq!(blocks.unwrap()["count"], found.len());
    assert!(found.is_sorted_by_key(|it| (it["y"].as_i64(), it["x"].as_i64())));

    let few = dir.run("census ash.board --find block --limit 50 --memory 16M --threads 4 --json");
    assert!(stderr(&few).contains(&format!("the first 50 of {}", found.len())));
    let few: serde_json::Value = serde_json::from_slice(&few.stdout).unwrap();
    assert_eq!((&few["found"], &few["found_total"]), (&json!(found[..50]), &json!(found.len())));
}
