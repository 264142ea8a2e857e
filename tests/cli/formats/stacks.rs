//! `step` on a NumPy array of many boards.

use lifeband::{Edge, reference};
use rawzip::CompressionMethod;

use super::archives::zip;
use super::{gzip, npy};
use crate::workspace::{Workspace, stderr};

/// Returns the cells of five boards, each 4 cells wide and 3 high.
fn cells() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..60).map(|_| random.u8(..2)).collect()
}

fn stack(cells: &[u8]) -> Vec<u8> {
    npy("'|u1'", "False", "(5, 3, 4)", cells)
}

/// Returns the items of a `.npy` file that lifeband wrote, which must have this `shape`.
#[track_caller]
fn items_of<'a>(file: &'a [u8], shape: &str) -> &'a [u8] {
    let (header, items) = file.split_at(128);
    let expected = format!("'descr': '|u1', 'fortran_order': False, 'shape': {shape}");
    assert!(String::from_utf8_lossy(header).contains(&expected));
    items
}

#[test]
fn each_board_is_stepped_however_the_stack_arrives() {
    let dir = Workspace::new();
    let start = cells();
    let mut expected = start.clone();
    for board in expected.chunks_mut(12) {
        for _ in 0..2 {
            let rows = board.as_chunks_mut::<4>().0;
            reference::step(rows, "B36/S125".parse().unwrap(), Edge::Torus).unwrap();
        }
    }
    let by_column = (0..60).map(|at| start[at % 5 * 12 + at / 5 % 3 * 4 + at / 15]);
    let floats: Vec<u8> = by_column.flat_map(|cell| f32::from(cell).to_be_bytes()).collect();
    let plain = stack(&start);
    let archive = zip(&[("a.npy", &plain)], CompressionMethod::DEFLATE);
    for file in [gzip(&plain), archive, npy("'>f4'", "True", "(5, 3, 4)", &floats), plain] {
        dir.write("in", &file);
        let report = dir.json("step in -n 2 --rule B36/S125 --edge torus -o out.npy");
        assert_eq!(items_of(&dir.read("out.npy"), "(5, 3, 4)"), expected);
        assert_eq!([&report["boards"], &report["height"], &report["width"]], [5, 3, 4]);
        assert_eq!(report["population"], expected.iter().sum::<u8>());
        let piped = dir.pipe("step - --to 2 --rule B36/S125:T4,3", file);
        assert_eq!(piped.stdout, dir.read("out.npy"));
    }

    dir.write("in", npy("'|b1'", "False", "(0, 3, 4)", &[]));
    assert!(dir.ok("step in -o out.npy").contains("0 boards of 4x3"));
    assert!(items_of(&dir.read("out.npy"), "(0, 3, 4)").is_empty());
}

#[test]
fn a_fault_is_refused_with_its_board_and_leaves_no_output() {
    let dir = Workspace::new();
    let mut wrong = cells();
    wrong[41] = 2;
    // More than a buffer of output comes before this fault.
    let late = [vec![0; 9_999_999], vec![3]].concat();
    for (file, words) in [
        (stack(&wrong), "value 2 in board 4, row 2, column 2, at index [3, 1, 1]"),
        (npy("'|u1'", "True", "(5, 3, 4)", &wrong), "at index [1, 2, 2]"),
        (npy("'|u1'", "False", "(100000, 10, 10)", &late), "value 3 in board 100000"),
        (stack(&cells()[..30]), "truncated in board 3 of 5"),
        (gzip(&stack(&cells()[..59])), "truncated in board 5 of 5"),
        (gzip(&stack(&[0; 61])), "more data follows board 5"),
        (npy("'|u1'", "False", "(5, 0, 4)", &[]), "at least one row"),
        (npy("'|u1'", "False", "(5, 3, 2, 2)", &cells()), "4 dimensions"),
        (npy("'<f8'", "False", "(4294967296, 4294967296, 2)", &[]), "too large"),
    ] {
        dir.write("in", file);
        for line in ["step in -o out.npy", "step in", "step in -o out.npy --dry-run"] {
            let output = dir.run(line);
            assert_eq!(output.status.code(), Some(65), "{line}: {}", stderr(&output));
            assert!(stderr(&output).contains(words), "{line}: {}", stderr(&output));
            assert!(output.stdout.is_empty());
            assert_eq!(dir.names(), ["in"]);
        }
    }
}

#[test]
fn what_is_only_for_one_board_is_refused_as_such() {
    let dir = Workspace::new();
    dir.write("in.npy", stack(&cells()));
    for flags in [
        "--stats s.csv",
        "--snapshot g{gen}.pbm",
        "-n 9 --until-stable",
        "--edge grow",
        "--rule B3/S23:T4+1,3",
        "--rule B3/S23:T8,8",
        "-o out.board",
    ] {
        dir.fails(&format!("step in.npy --json {flags}"), 2, "stack");
    }
    dir.fails("census in.npy", 65, "it is a stack of 5 boards of 4x3");
    dir.fails("step in.npy -o in.npy", 2, "is also an input");

    let estimate = dir.json("step in.npy -n 5 -o out.npy --dry-run");
    assert_eq!(estimate["population"], cells().iter().sum::<u8>());
    assert!(estimate["disk_bytes"].as_u64().unwrap() >= 188);
    assert_eq!(dir.names(), ["in.npy"]);
}

#[test]
fn small_and_large_boards_are_streamed_within_the_budget() {
    let dir = Workspace::new();
    // Every fourth row is full of blinkers, which two generations leave as they were.
    let rows = [[0; 4000], [0; 4000], [0, 1, 1, 1, 0].repeat(800).try_into().unwrap(), [0; 4000]];
    let cells = rows.as_flattened().repeat(2500);
    for shape in ["(2, 5000, 4000)", "(2500, 4, 4000)"] {
        dir.write("in.npy", npy("'|u1'", "False", shape, &cells));
        assert!(dir.peak_mebibytes("step in.npy -n 2 -o out.npy --memory 16M") <= 32, "{shape}");
        assert!(items_of(&dir.read("out.npy"), shape) == cells, "{shape}");
    }
}

#[test]
fn a_stack_holds_the_states_of_its_rule() {
    let dir = Workspace::new();
    let mut random = fastrand::Rng::with_seed(4);
    let mut start: Vec<u8> = (0..60).map(|_| random.u8(..4)).collect();
    dir.write("in.npy", stack(&start));
    let report = dir.json("step in.npy -n 1 --rule 345/2/4 --edge torus -o out.npy");
    let later = dir.read("out.npy");
    let later = items_of(&later, "(5, 3, 4)");
    for (board, later) in start.chunks(12).zip(later.chunks(12)) {
        dir.write("one.npy", npy("'|u1'", "False", "(3, 4)", board));
        dir.ok("step one.npy -n 1 --rule 345/2/4 --edge torus -o alone.npy");
        assert_eq!(items_of(&dir.read("alone.npy"), "(3, 4)"), later);
    }
    assert_eq!(report["states"], 4);
    assert_eq!(report["population"], later.iter().filter(|&&state| state != 0).count());
    let estimate = dir.json("step in.npy --rule 345/2/4 --dry-run");
    assert_eq!(estimate["population"], start.iter().filter(|&&state| state != 0).count());

    dir.write("in.npy", npy("'|u1'", "True", "(5, 3, 4)", &start));
    dir.fails("step in.npy --rule 345/2/4 -o bad.npy", 2, "Fortran order");
    start[59] = 4;
    dir.write("in.npy", stack(&start));
    dir.fails(
        "step in.npy --rule 345/2/4 -o bad.npy",
        65,
        "[4, 2, 3], but the rule 345/2/4 has only",
    );
    assert!(!dir.path("bad.npy").exists());
}

#[test]
fn a_b0_stack_on_gollys_bounded_plane_is_relative() {
    let dir = Workspace::new();
    dir.write("in.npy", stack(&[0; 60]));
    for (rule, population) in [("B03/S23", 60), ("B03/S23:P4,3", 0), ("AntiLife:P4,3", 0)] {
        let report = dir.json(&format!("step in.npy --rule {rule} -o out.npy"));
        assert_eq!(report["population"], population, "{rule}");
    }
}
