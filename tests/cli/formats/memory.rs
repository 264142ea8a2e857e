//! Readers and writers stay within `--memory`, plus 16 MiB, whatever the shape of the file.

use std::fs::File;
use std::io::{BufWriter, Write};

use super::npy;
use crate::workspace::Workspace;

#[track_caller]
fn assert_is_frugal(dir: &Workspace, line: &str) {
    let peak = dir.peak_mebibytes(&format!("convert {line} --memory 16M --force"));
    assert!(peak <= 32, "{line}: {peak} MiB");
}

/// Writes a large file in pieces, so that the test never holds all of it.
fn write_pieces(dir: &Workspace, name: &str, pieces: impl Iterator<Item = impl AsRef<[u8]>>) {
    let mut file = BufWriter::new(File::create(dir.path(name)).unwrap());
    pieces.for_each(|piece| file.write_all(piece.as_ref()).unwrap());
    file.flush().unwrap();
}

#[test]
fn the_smallest_board_takes_no_more_than_others() {
    let dir = Workspace::new();
    dir.write("a.json", "[[1]]");
    assert_is_frugal(&dir, "a.json a.board");
}

#[test]
fn an_import_leaves_the_whole_budget_for_stepping() {
    let dir = Workspace::new();
    dir.ok("new a.pbm --size 36000x6000 --density 0.5");
    let peak = dir.peak_mebibytes("step a.pbm -n 33 -o b.pbm --memory 16M --threads 4");
    assert!(peak <= 32, "{peak} MiB");
}

#[test]
fn a_row_larger_than_the_budget_goes_out_and_comes_back() {
    let dir = Workspace::new();
    let made = dir.json("new a.board --size 300000007x1 --density 0.0001");
    for name in ["a.pbm", "a.rle"] {
        assert_is_frugal(&dir, &format!("a.board {name}"));
        assert_is_frugal(&dir, &format!("{name} b.board"));
        assert_eq!(dir.json("info b.board"), made);
    }
}

#[test]
fn a_line_of_json_and_a_column_major_array_are_streamed() {
    let dir = Workspace::new();
    let cells = "0,1,1,0,".repeat(1000);
    let pieces = std::iter::repeat_n(cells.as_str(), 5000);
    write_pieces(&dir, "a.json", ["[["].into_iter().chain(pieces).chain(["1]]"]));
    assert_is_frugal(&dir, "a.json a.board");
    assert_eq!(dir.json("info a.board")["population"], 10_000_001);

    let (header, column) = (npy("'|u1'", "True", "(6000, 6000)", &[]), [0, 1, 0].repeat(2000));
    write_pieces(&dir, "a.npy", [&header].into_iter().chain(std::iter::repeat_n(&column, 6000)));
    assert_is_frugal(&dir, "a.npy a.board");
    assert_eq!(dir.json("info a.board")["bbox"], serde_json::json!([0, 1, 6000, 5998]));
}

#[test]
fn unsorted_coordinates_are_streamed() {
    let dir = Workspace::new();
    // A multiplier that shares no factor with the area visits cells in no order, and none twice.
    let places = (0..2_200_000_u64).map(|index| index * 48_271_003 % (8192 * 8192));
    let lines = places.map(|place| format!("{} {}\n", place % 8192, place / 8192));
    write_pieces(&dir, "a.lif", ["#Life 1.06\n".to_owned()].into_iter().chain(lines));
    assert_is_frugal(&dir, "a.lif a.board");
    assert_eq!(dir.json("info a.board")["population"], 2_200_000);
}

#[test]
fn macrocell_nodes_beyond_the_budget_go_to_a_scratch_file() {
    let dir = Workspace::new();
    // Nodes 1 to 262144 are leaves, and each later level joins all of the nodes of the one before.
    let leaves = std::iter::repeat_n("$$.*$\n".to_owned(), 1 << 18);
    let mut branches = Vec::new();
    let mut next = 1;
    for level in 4..=12 {
        for _ in 0..1 << (2 * (12 - level)) {
            branches.push(format!("{level} {next} {} {} {}\n", next + 1, next + 2, next + 3));
            next += 4;
        }
    }
    write_pieces(&dir, "a.mc", ["[M2]\n".to_owned()].into_iter().chain(leaves).chain(branches));
    assert_is_frugal(&dir, "a.mc a.rle");
    let info = dir.json("info a.rle");
    assert_eq!(info["population"], 1 << 18);
    assert_eq!(info["bbox"], serde_json::json!([-2047, -2045, 4089, 4089]));
}
