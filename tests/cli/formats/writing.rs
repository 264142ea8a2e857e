//! The bytes that are written, where they go, and what they may replace.

use super::{WRITTEN, cells_of, sample};
use crate::workspace::{Workspace, stderr};

fn with_sample() -> Workspace {
    let dir = Workspace::new();
    dir.write("a.json", "[[1,1,0],[0,0,1]]");
    dir
}

#[test]
fn each_format_is_written_as_other_programs_expect() {
    let dir = with_sample();
    let dictionary = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }";
    let after_magic = format!("\x01\0v\0{dictionary:117}\n\x01\x01\0\0\0\x01");
    let array = [b"\x93NUMPY", after_magic.as_bytes()].concat();
    for (format, expected) in [
        ("rle", &b"x = 3, y = 2, rule = B3/S23:P3,2\n2o$2bo!\n"[..]),
        ("cells", b"OO.\n..O\n"),
        ("lif", b"#Life 1.06\n0 0\n1 0\n2 1\n"),
        ("pbm", b"P4\n3 2\n\xC0\x20"),
        ("pgm", b"P5\n3 2\n255\n\xFF\xFF\0\0\0\xFF"),
        ("npy", &array),
        ("json", b"[[1,1,0],\n [0,0,1]]\n"),
        ("csv", b"1,1,0\n0,0,1\n"),
    ] {
        let printed = dir.run(&format!("convert a.json - --output-format {format}")).stdout;
        assert_eq!(printed.escape_ascii().to_string(), expected.escape_ascii().to_string());
    }
}

#[test]
fn rle_lines_are_short_and_never_split_a_count() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 5000x40 --density 0.02");
    let text = dir.ok("convert a.board -");
    assert!(text.lines().count() > 100);
    for line in text.lines().skip(1) {
        assert!(line.len() <= 70 && line.ends_with(['b', 'o', '$', '!']), "{line}");
    }
}

#[test]
fn standard_output_gets_the_format_of_the_input_and_nothing_else() {
    let dir = with_sample();
    dir.write("a.mc", "[M2]\n#C \x1b[31m 3o!\n$$$....**$......*$\n");
    assert_eq!(dir.ok("convert a.json -"), "[[1,1,0],\n [0,0,1]]\n");
    assert_eq!(dir.ok("convert a.mc -"), "#C  [31m 3o!\nx = 3, y = 2, rule = B3/S23\n2o$2bo!\n");
    dir.fails("convert a.json - --json", 2, "--output-format json");
}

#[test]
fn a_format_that_drops_the_rule_or_edge_says_so() {
    let dir = with_sample();
    for (line, warning) in [
        ("b.pbm", None),
        ("b.cells --edge grow", None),
        ("b.rle --rule B36/S23 --edge torus", None),
        ("b.npy --rule B36/S23", Some("drops the rule B36/S23,")),
        ("b.csv --edge torus", Some("drops the edge torus,")),
        ("b.lif --rule B2/S", Some("drops the rule B2/S and the edge dead,")),
    ] {
        let message = stderr(&dir.run(&format!("convert a.json {line}")));
        assert!(warning.map_or(message.is_empty(), |it| message.contains(it)), "{line}: {message}");
    }
}

#[test]
fn an_empty_plane_can_be_written_in_every_format() {
    let dir = Workspace::new();
    dir.write("empty.rle", "x = 0, y = 0\n!");
    for extension in WRITTEN {
        dir.ok(&format!("convert empty.rle b.{extension}"));
        assert_eq!(dir.json(&format!("info b.{extension}"))["population"], 0);
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_any_work() {
    let dir = with_sample();
    dir.fails("convert a.json b.txt", 2, "--output-format");
    dir.fails("convert a.json b.txt --output-format life105", 2, "read but not written");
    dir.fails("convert a.json b.board.gz", 2, "plain file");
    dir.fails("convert a.json - --output-format board", 2, "plain file");
    assert_eq!(dir.names(), ["a.json"]);
}

#[test]
fn boards_and_inputs_are_replaced_only_by_force() {
    let dir = with_sample();
    dir.ok("convert a.json a.board");
    dir.fails("convert a.json a.board", 2, "--force");
    dir.fails("convert a.json ./a.json", 2, "--force");
    dir.fails("convert a.board a.board --rule B2/S", 2, "--force");

    dir.ok("convert a.board a.board --rule B2/S --force");
    assert_eq!(dir.json("info a.board")["rule"], "B2/S");
    dir.ok("convert a.board plain --output-format board");
    dir.fails("convert a.json plain --output-format csv", 2, "--force");
    dir.ok("convert plain plain --output-format csv --force");
    assert_eq!(dir.text("plain"), "1,1,0\n0,0,1\n");
    dir.ok("convert a.json a.json --force");
    assert_eq!(cells_of(&dir, "a.json"), sample());
    assert_eq!(dir.names(), ["a.board", "a.json", "plain"]);
}

#[test]
fn a_failed_conversion_leaves_the_old_output() {
    let dir = with_sample();
    dir.write("bad.csv", "1,0\n1\n");
    dir.fails("convert bad.csv a.json", 65, "row 2");
    assert_eq!(cells_of(&dir, "a.json"), sample());
}

#[test]
fn two_bit_codes_hold_this_generation_and_the_next() {
    let dir = Workspace::new();
    dir.write("a.json", "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]");
    let codes = [0, 1, 0, 2, 0, 3, 1, 3, 3, 0, 2, 0];
    assert_eq!(
        dir.ok("convert a.json - --two-bit"),
        "[[0,1,0],\n [2,0,3],\n [1,3,3],\n [0,2,0]]\n"
    );
    assert_eq!(dir.json("convert a.json a.pgm --two-bit")["generation"], 0);
    assert_eq!(dir.read("a.pgm"), [b"P5\n3 4\n3\n", &codes[..]].concat());
    dir.ok("convert a.json a.npy --two-bit");
    assert_eq!(dir.read("a.npy")[128..], codes);
    dir.fails("convert a.json a.pbm --two-bit", 2, "cannot hold");
    dir.fails("convert a.json a.board --two-bit", 2, "cannot hold");
}

#[test]
fn two_bit_codes_show_births_outside_the_pattern_and_causes_outside_the_rectangle() {
    let dir = Workspace::new();
    dir.write("blinker.rle", "3o!");
    dir.write("torus.rle", "x = 5, y = 5, rule = B3/S23:T5\n2o2bo!");
    let codes = |line: &str| dir.ok(&format!("convert {line} - --two-bit --output-format csv"));
    assert_eq!(codes("blinker.rle"), "0,2,0\n1,3,1\n0,2,0\n");
    assert_eq!(codes("blinker.rle --rect 1,-1,2,2"), "2,0\n3,1\n");
    assert_eq!(codes("torus.rle --rect 0,3,2,2"), "0,0\n2,0\n");
    assert_eq!(codes("blinker.rle --size 3x2"), "0,2,0\n1,3,1\n");
}
