//! `diff`.

use serde_json::{Value, json};

use super::{GLIDER, with_glider, with_vast_board};
use crate::workspace::{Workspace, stderr};

/// The result of a line that must find a difference.
#[track_caller]
fn difference(dir: &Workspace, line: &str) -> Value {
    let output = dir.run(&format!("{line} --json"));
    assert_eq!(output.status.code(), Some(1), "{line}: {}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_board_equals_itself_in_other_formats_without_a_warning() {
    let dir = Workspace::new();
    dir.ok("new soup.board --size 1100x70 --density 0.3 --edge torus");
    dir.ok("step soup.board -n 3");
    for other in ["soup.pgm", "soup.npy", "soup.rle", "soup.pbm.gz"] {
        dir.ok(&format!("convert soup.board {other}"));
        let output = dir.run(&format!("diff soup.board {other}"));
        assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()), "{other}");
        assert_eq!(output.stdout, b"0 cells differ\n");
    }
    assert_eq!(dir.json("diff soup.rle soup.npy")["bbox"], Value::Null);
}

#[test]
fn differing_cells_are_counted_located_and_written() {
    let dir = with_glider();
    dir.ok("new a.board --size 2000 --density 0.5");
    dir.ok("convert a.board b.board");
    dir.ok("place b.board glider.rle --at 958,1022 --mode xor");
    let found = difference(&dir, "diff a.board b.board -o damage.board");
    assert_eq!((&found["differing"], &found["bbox"]), (&json!(5), &json!([958, 1022, 3, 3])));
    assert_eq!(found["first"], json!([959, 1022]));
    let written = dir.json("verify damage.board");
    assert_eq!((&written["width"], &written["bbox"]), (&json!(2000), &found["bbox"]));

    difference(&dir, "diff a.board b.board -o damage.rle");
    dir.ok("diff glider.rle damage.rle --align");
    assert_eq!(difference(&dir, "diff a.board b.board --rect 0,0,2000,1024")["differing"], 2);
    dir.fails("diff a.board b.board -o damage.board", 2, "--force");
    dir.fails("diff a.board glider.rle -o glider.rle", 2, "is also an input");
    difference(&dir, "diff a.board b.board -o b.board --force");
    dir.ok("diff b.board damage.board");
}

#[test]
fn a_moved_pattern_differs_and_the_move_is_pointed_out() {
    let dir = with_vast_board();
    dir.fails("diff glider.rle vast.board", 1, "moved by 750100,250100; --align ignores position");
    assert_eq!(difference(&dir, "diff glider.rle vast.board")["differing"], 10);
    assert_eq!(
        dir.json("diff glider.rle vast.board --align")["offset"],
        json!([-750_100, -250_100])
    );

    dir.write("mirrored.rle", "x = 3, y = 3\nbo$o$3o!");
    assert!(!stderr(&dir.run("diff mirrored.rle vast.board")).contains("moved"));
    assert_eq!(difference(&dir, "diff mirrored.rle vast.board --align")["differing"], 2);
}

#[test]
fn other_sizes_rules_and_generations_get_a_warning() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 10");
    dir.ok("new b.board --size 12x10 --rule B36/S23");
    dir.ok("step b.board -n 2");
    for words in ["size 10x10, but b.board has 12x10", "rule B3/S23, but", "generation 0, but"] {
        dir.warns("diff a.board b.board", words);
    }
}

#[test]
fn pipes_carry_one_input_and_the_difference() {
    let dir = with_glider();
    assert_eq!(dir.pipe("diff - glider.rle", GLIDER).status.code(), Some(0));
    let output = dir.pipe("diff glider.rle - -o -", "x = 3, y = 3\n$2bo$3o!");
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("1 cell differs: 1,0, alive only in glider.rle"));
    assert!(output.stdout.trim_ascii_end().ends_with(b"\no!"));
    dir.fails("diff - -", 2, "only one of the two");
}
