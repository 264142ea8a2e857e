//! How far a board reaches, and how long its file is.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::shell::script;
use crate::workspace::Workspace;

/// Two gliders, 2 * 10^15 apart each way, that fly away from each other.
pub const FAR_GLIDERS: &str = "#CXRLE Pos=-1000000000000000,-1000000000000000\n\
    3o$o$bo1999999999999998$2000000000000001bo$2000000000000002bo$2000000000000000b3o!";

fn length(dir: &Workspace, name: &str) -> u64 {
    dir.path(name).metadata().unwrap().len()
}

/// Checks `a.board`, which is [`FAR_GLIDERS`] at generation 4400.
pub fn assert_far_gliders_have_flown(dir: &Workspace) {
    let json = dir.json("verify a.board");
    let reach = 1_000_000_000_001_100_i64;
    assert_eq!(json["bbox"], json!([-reach, -reach, 2 * reach + 3, 2 * reach + 3]));
    assert_eq!(json["population"], 10);
    assert!(length(dir, "a.board") < 2 << 20);
}

#[test]
fn gliders_far_apart_step_in_the_least_memory_and_a_small_file() {
    for way in ["", "--band-rows 1"] {
        let dir = Workspace::new();
        dir.write("a.rle", FAR_GLIDERS);
        dir.ok(&format!("step a.rle --to 4400 -o a.board --memory 16M {way}"));
        assert_far_gliders_have_flown(&dir);
        assert_eq!(dir.json("census a.board")["objects"][0]["count"], 2);
    }
}

#[test]
fn life_that_reaches_the_last_coordinate_is_an_error_and_the_board_stands() {
    for (position, glider) in [
        ("-1152921504606846970,0", "3o$o$bo!"),
        ("0,-1152921504606846970", "3o$o$bo!"),
        ("1152921504606846967,0", "bo$2bo$3o!"),
        ("0,1152921504606846967", "bo$2bo$3o!"),
    ] {
        let dir = Workspace::new();
        dir.write("a.rle", format!("#CXRLE Pos={position}\n{glider}"));
        dir.ok("step a.rle -n 8 -o a.board");
        dir.fails("step a.board -n 100", 65, "limit of coordinates, which is 2^60");
        dir.fails("step a.board -n 100 --band-rows 1", 65, "2^60");
        dir.fails("step a.board -n 4096 --band-rows 1 --depth 4096", 65, "2^60");
        assert_eq!(dir.json("verify a.board")["population"], 5);
    }
}

#[test]
fn cells_in_opposite_corners_of_the_plane_come_back_from_macrocell() {
    let dir = Workspace::new();
    let far = (1_i64 << 60) - 1;
    dir.write("a.lif", format!("#Life 1.06\n-{far} -{far}\n{far} {far}\n"));
    dir.ok("convert a.lif a.mc");
    dir.ok("diff a.lif a.mc");
}

#[test]
fn the_largest_bounded_board_costs_only_its_life() {
    let dir = Workspace::new();
    let side = 1_u64 << 60;
    dir.write("glider.rle", "3o$o$bo!");
    dir.ok(&format!("new a.board --size {side} --edge torus"));
    dir.ok("place a.board glider.rle --at 0,0");
    assert_eq!(dir.json("step a.board -n 40")["bbox"], json!([side - 10, side - 10, 3, 3]));
    assert!(length(&dir, "a.board") < 1 << 20);
    dir.warns(&format!("new b0.board --size {side} --rule B0/S"), "stepping");
    dir.fails("step b0.board", 74, "no space");
}

#[test]
fn thin_boards_keep_to_the_memory_budget() {
    for (board, flags) in [
        ("--size 200000x1 --edge torus", ""),
        ("--size 200000x1 --edge torus", "--stats a.csv --stats-columns births,active,bbox"),
        ("--size 400000x1 --edge cross", ""),
        ("--size 400000x3 --edge cross", "--stats a.csv"),
        ("--size 200000x1 --edge tube --rule B36/S23", ""),
        ("--size 1x200000 --edge torus", "--stats a.csv"),
    ] {
        let dir = Workspace::new();
        dir.ok(&format!("new a.board --density 0.5 {board}"));
        let peak =
            dir.peak_mebibytes(&format!("step a.board -n 70 --memory 16M --threads 4 {flags}"));
        assert!(peak <= 32, "{board}: {peak} MiB");
    }
}

#[test]
fn ash_takes_a_fraction_of_a_bit_for_each_cell() {
    let dir = Workspace::new();
    let cells = 7680.0 * 8192.0;
    let allocated = |name| 512 * dir.path(name).metadata().unwrap().blocks();
    let bits_per_cell = |name| 8.0 * allocated(name) as f64 / cells;
    dir.ok("new a.board --size 7680x8192 --density 0.5 --edge torus");
    dir.ok("step a.board -n 2 --depth 1");
    assert!(bits_per_cell("a.board") < 2.1, "{}", bits_per_cell("a.board"));
    // The ash of a small torus tiles the large one, and is far quicker to make.
    dir.ok("new tile.board --size 960x1024 --density 0.5 --edge torus");
    dir.ok("step tile.board --to 10000");
    dir.ok("new strip.board --size 7680x1024");
    for x in (0..7680).step_by(960) {
        dir.ok(&format!("place strip.board tile.board --at {x},0"));
    }
    for y in (0..8192).step_by(1024) {
        dir.ok(&format!("place a.board strip.board --at 0,{y} --mode copy"));
    }
    dir.ok("step a.board -n 120 --depth 60");
    assert!(bits_per_cell("a.board") <= 0.7, "{}", bits_per_cell("a.board"));
    dir.ok("convert a.board copy.board");
    assert!(bits_per_cell("copy.board") <= 1.0 / 3.0, "{}", bits_per_cell("copy.board"));
}

#[test]
fn a_copy_without_holes_is_small_and_steps_on() {
    let dir = Workspace::new();
    dir.write("acorn.rle", include_str!("../../data/acorn.rle"));
    dir.ok("convert acorn.rle a.board --size 1000000");
    dir.ok("step a.board --to 1000");
    assert!(length(&dir, "a.board") < 1 << 20);
    assert!(script(&dir, "cp --sparse=never a.board b.board").status().unwrap().success());
    assert_eq!(dir.json("step b.board --to 5206")["population"], 633);
}
