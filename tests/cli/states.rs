//! Boards with more than two states, or a wider range, under the commands that do not step them.

use std::fs;

use lifeband::{Board, NewBoard, Options, Point, Size, StateMatrix};
use serde_json::json;

use crate::workspace::{Workspace, stderr};

const STAR_WARS: &str = "345/2/4";
const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// Makes a Star Wars board of one row of `states`.
fn create(dir: &Workspace, name: &str, states: &[u8]) {
    let new = NewBoard::new(Size::new(states.len() as u64, 1)).rule(STAR_WARS.parse().unwrap());
    let mut board = Board::create(dir.path(name), &new, &Options::default()).unwrap();
    board.write_states(Point::new(0, 0), &StateMatrix::from_rows(&[states]).unwrap()).unwrap();
}

/// Returns the states of a board, in reading order.
fn states_of(dir: &Workspace, name: &str) -> Vec<u8> {
    let board = Board::watch(dir.path(name), &Options::default()).unwrap();
    let Size { width, height } = board.info().size;
    board.read_states(lifeband::Rect::new(0, 0, width, height)).unwrap().into_bytes()
}

#[test]
fn info_gives_the_states_and_counts_all_but_the_first() {
    let dir = Workspace::new();
    create(&dir, "a.board", &[0, 1, 2, 3]);
    let info = dir.json("info a.board");
    assert_eq!([&info["states"], &info["population"]], [4, 3]);
    assert!(dir.ok("info a.board").contains("\nstates      4\n"));
    assert_eq!(dir.json("new life.board --size 4")["states"], 2);
}

#[test]
fn a_new_rule_keeps_every_state_or_is_refused() {
    let dir = Workspace::new();
    create(&dir, "a.board", &[0, 1, 2, 3]);
    dir.ok("convert a.board more.board --rule /2/256 --size 6x1 --edge torus");
    assert_eq!(states_of(&dir, "more.board"), [0, 0, 1, 2, 3, 0]);
    dir.ok("convert more.board fewer.board --rule /2/3 --rect -1,0,5,1 --invert");
    assert_eq!(states_of(&dir, "fewer.board"), [1, 1, 1, 0, 2]);

    let names = dir.names();
    let before = dir.read("a.board");
    for line in [
        "convert a.board b.board",
        "convert a.board b.rle",
        "convert a.board b.board --dry-run",
        "convert a.board a.board --force",
        "step a.board -o b.board",
        "step a.board -o b.board --dry-run",
        "step a.board -o a.board --force",
    ] {
        dir.fails(&format!("{line} --rule /2/3"), 2, "a.board: cell 3,0 has state 3, but the rule");
    }
    dir.fails("convert a.board b.csv --two-bit", 2, "two-bit codes");
    assert_eq!(dir.names(), names);
    assert!(dir.read("a.board") == before);
}

#[test]
fn two_bit_codes_of_a_rectangle_see_as_far_as_the_rule_does() {
    let dir = Workspace::new();
    dir.write("a.csv", "1,0,0,0,0,0\n".repeat(6));
    dir.ok("convert a.csv b.csv --two-bit --rule R2,C2,S,B5 --rect 2,2,2,1");
    assert_eq!(dir.text("b.csv"), "2,0\n");
}

#[test]
fn place_keeps_states_and_diff_compares_them() {
    let dir = Workspace::new();
    create(&dir, "a.board", &[0, 1, 2, 3]);
    create(&dir, "pattern.board", &[0, 3, 2]);
    for (mode, expected) in [("or", [2, 3, 2, 3]), ("xor", [2, 0, 2, 3]), ("copy", [2, 3, 0, 3])] {
        fs::copy(dir.path("a.board"), dir.path("b.board")).unwrap();
        dir.ok(&format!("place b.board pattern.board --at 0,0 --flip x --mode {mode}"));
        assert_eq!(states_of(&dir, "b.board"), expected, "{mode}");
    }
    dir.ok("new life.board --size 9");
    dir.fails("place life.board pattern.board --at 0,0", 2, "pattern.board: cell 1,0 has state 3");
    assert_eq!(dir.json("info life.board")["population"], 0);

    create(&dir, "older.board", &[0, 1, 3, 3]);
    let output = dir.run("diff a.board older.board -o marks.board");
    assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
    assert_eq!(
        output.stdout,
        b"1 cell differs: 2,0, with state 2 in a.board and 3 in older.board\n"
    );
    let marks = dir.json("info marks.board");
    assert_eq!([&marks["states"], &marks["bbox"]], [&json!(2), &json!([2, 0, 1, 1])]);
}

#[test]
fn work_that_needs_two_states_and_range_one_names_the_rule_and_leaves_no_file() {
    for rule in [STAR_WARS, BOSCO] {
        let dir = Workspace::new();
        dir.ok(&format!("new a.board --size 16 --density 0.5 --edge grow --rule {rule}"));
        dir.write("a.rle", format!("x = 3, y = 1, rule = {rule}\n3o!"));
        let before = dir.read("a.board");
        for line in [
            "census a.board",
            "census a.rle --find xs4_33",
            "settle a.board --max 9",
            "settle a.board --max 9 -o b.board",
            "settle a.board --max 9 -o b.board --dry-run",
            "settle a.rle --max 9 -o b.board",
            "settle a.rle --max 9 -o b.rle",
            &format!("soups --count 3 --size 16 --rule {rule} -o table.csv"),
            "step a.board -n 9 --until-stable --stats stats.csv",
            "step a.rle -n 9 --until-stable -o b.board",
            "step a.board -n 9 --engine hashlife --stats stats.csv",
            "step a.rle -n 9 --engine hashlife -o b.board",
        ] {
            dir.fails(line, 2, rule);
            assert_eq!(dir.names(), ["a.board", "a.rle"], "{line}");
        }
        assert!(dir.read("a.board") == before);
    }
}
