//! `convert` with `--rect`, `--size`, `--at`, `--rule` and `--edge`.

use std::os::unix::fs::FileExt;

use serde_json::json;

use super::{Cells, cells_of, life_106, random_cells, sample, shifted};
use crate::workspace::Workspace;

#[test]
fn a_pattern_and_its_board_are_reshaped_alike() {
    let dir = Workspace::new();
    dir.write("a.rle", "#CXRLE Pos=-10,20 Gen=9\nx = 3, y = 2\n2o$2bo!");
    dir.ok("convert a.rle a.board");
    for (flags, edge, size, x, y) in [
        ("--size 8x7", "dead", [8, 7], 3, 2),
        ("--size 8x7 --at 5,0 --edge torus", "torus", [8, 7], 5, 0),
        ("--rule B3/S23:T9,4", "torus", [9, 4], 3, 1),
        ("--edge torus", "torus", [3, 2], 0, 0),
        ("--at -7,-8", "grow", [3, 2], -7, -8),
        ("--rect -11,18,9,9", "grow", [3, 2], -10, 20),
        ("--rect -11,18,9,9 --edge dead", "dead", [9, 9], 1, 2),
        ("--rect -11,18,90,90 --size 4x4 --at 0,0", "dead", [4, 4], 1, 2),
    ] {
        for input in ["a.rle", "a.board"] {
            let made = dir.json(&format!("convert {input} b.board --force {flags}"));
            let facts = json!([made["edge"], [made["width"], made["height"]], made["generation"]]);
            assert_eq!(facts, json!([edge, size, 9]), "{input} {flags}");
            assert_eq!(cells_of(&dir, "b.board"), shifted(&sample(), x, y), "{input} {flags}");
        }
    }
}

#[test]
fn dead_margins_count_and_a_torus_stays_one() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 5, y = 4\n$b2o$3bo!");
    assert_eq!(cells_of(&dir, "a.rle --size 20 --at 10,10"), shifted(&sample(), 11, 11));
    assert_eq!(dir.json("convert a.rle a.board --edge torus")["width"], 5);
    assert_eq!(dir.json("convert a.board b.board --size 9 --rule B2/S")["edge"], "torus");
    assert_eq!(dir.json("convert a.board c.board --rule B3/S23:P0,0")["edge"], "grow");
    // Only live cells have to fit.
    assert_eq!(cells_of(&dir, "a.board --size 3x2"), sample());
}

#[test]
fn a_matrix_of_the_plane_is_cut_to_its_cells_or_to_the_rectangle() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 9, y = 9\n$b2o$3bo!");
    assert_eq!(dir.ok("convert a.rle - --output-format csv"), "1,1,0\n0,0,1\n");
    assert_eq!(dir.ok("convert a.rle - --output-format csv --rect -1,1,3,2"), "0,0,1\n0,0,0\n");
    for output in ["a.pbm", "a.csv --two-bit"] {
        assert_eq!(dir.json(&format!("convert a.rle {output} --rect 0,0,100,90"))["width"], 100);
    }
}

#[test]
fn what_does_not_fit_is_an_error_and_never_cropped() {
    let dir = Workspace::new();
    dir.write("a.json", "[[1,1,0],[0,0,1]]");
    dir.write("empty.rle", "x = 0, y = 0\n!");
    dir.ok("convert a.json a.board");
    for input in ["a.json", "a.board"] {
        for (flags, words) in [
            ("--size 2x2", "does not fit the 2 by 2 grid"),
            ("--size 9 --at -1,0", "does not fit"),
            ("--at 1152921504606846976,0", "2^60"),
            ("--at 0,1", "does not fit"),
            ("--rect 1,0,3,2", "outside this 3x2 board"),
            ("--size 9 --rule B3/S23:T8", "suffix says 8x8"),
            ("--rule B3/S23:T8 --edge dead", "suffix says torus"),
            ("--rule B3/S23:P0,0 --edge torus", "suffix says grow"),
            ("--size 2 --edge grow", "does not fit the 2 by 2 grid"),
            ("--size 1152921504606846977", "2^60"),
        ] {
            dir.fails(&format!("convert {input} b.board {flags}"), 2, words);
        }
    }
    dir.fails("new b.board --size 8 --rule B3/S23:T8 --edge dead", 2, "suffix says torus");
    dir.fails("convert empty.rle b.board --edge torus", 2, "--size");
    assert_eq!(dir.names(), ["a.board", "a.json", "empty.rle"]);
}

#[test]
fn any_rectangle_holds_exactly_its_own_cells() {
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(6));
    let cells = random_cells(&mut random, 2500, 2200, 400);
    dir.write("a.lif", life_106(cells.iter().copied()));
    dir.ok("convert a.lif a.board --rect 0,0,2500,2200 --edge dead");
    dir.ok("convert a.board a.pbm");
    dir.ok("convert a.board a.rle");
    for _ in 0..8 {
        let (x, y) = (random.i64(0..2500), random.i64(0..2200));
        let (width, height) = (random.i64(1..=2500 - x), random.i64(1..=2200 - y));
        let is_inside = |(x, y): &(i64, i64)| (0..width).contains(x) && (0..height).contains(y);
        let expected: Cells = shifted(&cells, -x, -y).into_iter().filter(is_inside).collect();
        for input in ["a.board", "a.pbm", "a.rle"] {
            let line = format!("{input} --rect {x},{y},{width},{height}");
            assert_eq!(cells_of(&dir, &line), expected, "{line}");
        }
    }
}

#[test]
fn a_rectangle_rescues_the_sound_part_of_a_damaged_board() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 1920x1024 --density 0.01 --threads 1");
    let left = cells_of(&dir, "a.board --rect 0,0,960,1024");
    // From one thread, the last cells in the file are those of the right-hand block.
    let last = dir.read("a.board").iter().rposition(|&byte| byte != 0).unwrap();
    let file = std::fs::File::options().write(true).open(dir.path("a.board")).unwrap();
    file.write_all_at(&[0], last as u64).unwrap();

    dir.fails("convert a.board b.pbm", 65, "960,0,960,1024");
    dir.fails("convert a.board b.board", 65, "damaged");
    assert_eq!(cells_of(&dir, "a.board --rect 0,0,960,1024"), left);
    assert_eq!(dir.names(), ["a.board"]);
}

#[test]
fn a_rectangle_goes_on_across_a_seam_as_it_does_for_show() {
    let dir = Workspace::new();
    for grid in ["T70,50", "K70*,50", "T70+9,50", "C70,50", "T0,50"] {
        dir.ok(&format!("new a.board --size 70x50 --density 0.4 --rule B3/S23:{grid} --force"));
        // The corner of a cross-surface is beside itself.
        let rect = if grid.starts_with('C') { "-9,10,30,20" } else { "-9,40,30,20" };
        for input in ["a.board", "a.rle", "a.mc"] {
            if input != "a.board" {
                dir.ok(&format!("convert a.board {input}"));
            }
            let shown = dir.json(&format!("show {input} --rect {rect}"))["lines"].take();
            let output = dir.run(&format!("convert {input} b.cells --rect {rect} --edge dead"));
            assert!(output.status.success(), "{grid} {input}");
            assert_eq!(
                serde_json::json!(dir.text("b.cells").lines().collect::<Vec<_>>()),
                shown,
                "{grid} {input}"
            );
            dir.fails(&format!("convert {input} b.rle --rect 0,1,5,1e15"), 2, "meets itself");
        }
    }
}

#[test]
fn a_crop_does_not_warn_of_its_edge_unless_one_is_asked_for() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4 --edge torus");
    let warns = |line| crate::workspace::stderr(&dir.run(line)).contains("drops the edge torus");
    assert!(
        warns("convert a.board a.npy")
            && warns("convert a.board a.npy --rect 1,1,9,9 --edge torus")
    );
    assert!(!warns("convert a.board a.npy --rect 1,1,9,9"));
    assert!(!warns("step a.board --snapshot g{gen}.npy --rect 1,1,9,9"));
}

#[test]
fn inverting_swaps_the_states_within_the_box_and_a_generation_can_be_set() {
    let dir = Workspace::new();
    dir.write("a.rle", "#CXRLE Pos=-2,5 Gen=4\nx = 4, y = 2\n2o$2bo!");
    let negative = super::Cells::from([(0, 5), (1, 5), (-2, 6), (-1, 6), (1, 6)]);
    assert_eq!(cells_of(&dir, "a.rle --invert"), negative);
    assert_eq!(cells_of(&dir, "a.rle --invert --rect 0,6,2,1"), super::Cells::from([(1, 6)]));

    let soup = dir.json("new a.board --size 2000x1100 --density 0.1 --edge torus");
    let inverted = dir.json("convert a.board b.board --invert --size 3000");
    assert_eq!(inverted["population"], 2000 * 1100 - soup["population"].as_u64().unwrap());
    dir.ok("convert b.board c.board --invert --rect 500,950,2e3,1_100");
    dir.ok("diff a.board c.board");

    dir.ok("convert a.rle a.mc");
    for (input, output) in [("a.rle", "b.rle"), ("a.mc", "b.mc"), ("a.board", "d.board")] {
        dir.ok(&format!("convert {input} {output} --generation 2^40"));
        assert_eq!(dir.generation(output), 1 << 40, "{input}");
    }
}
