//! Boards as each format version stored them. They must open, whole, in every later release.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::layout::PAGE;
use crate::workspace::{Workspace, stderr};

/// `unfinished` has long blocks, and is part of the way through a counted pass of 90 generations.
const VERSION_1: [&str; 3] = ["v1-torus", "v1-grow", "v1-unfinished"];
/// `torus` has a raw block, a packed one, one in the index, and notes. `grow` has settled life far
/// out on the plane. `unfinished` is part of the way through a counted pass of 90 generations.
/// `recorded` is at generation 80 of [`RECORDED_JOB`], and knows its statistics and its view.
const VERSION_2: [&str; 4] = ["v2-torus", "v2-grow", "v2-unfinished", "v2-recorded"];
/// `generations` has four states in a raw block, a packed one and one in the index. `range` has 200
/// states and a custom neighbourhood. `b0` is on the plane, at an odd generation.
const OTHER_FAMILIES: [&str; 3] = ["v2-generations", "v2-range", "v2-b0"];
/// It started from the R-pentomino.
const RECORDED_JOB: &str = "--to 120 --stats a.csv --stats-every 25 --snapshot-every 40";
const UPGRADED: &str = "upgraded from format version 1 to 2";

fn golden(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(file)
}

fn board(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(golden(&format!("{name}.board.gz"))).unwrap();
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

/// A directory with the board as `a.board`, and its cells as `a.rle`.
fn unpack(name: &str) -> Workspace {
    let dir = Workspace::new();
    dir.write("a.board", board(name));
    dir.write("a.rle", std::fs::read(golden(&format!("{name}.rle"))).unwrap());
    dir
}

#[test]
fn every_golden_board_opens_and_steps_on() {
    for name in VERSION_1.into_iter().chain(VERSION_2) {
        let dir = unpack(name);
        assert_eq!(dir.json("info a.board"), dir.json("info a.rle"), "{name}");
        dir.ok("verify a.board");
        dir.ok("diff a.board a.rle");
        // This compares the notes too. One of the boards is too wide to be written as RLE.
        assert_eq!(dir.ok("convert a.board -"), dir.ok("convert a.rle -"), "{name}");
        let message = stderr(&dir.run("step a.board -n 100 --stats board.csv"));
        assert!(message.is_empty() || VERSION_1.contains(&name), "{name}: {message}");
        dir.ok("step a.rle -n 100 --stats rle.csv -o later.mc");
        dir.ok("diff a.board later.mc");
        assert_eq!(dir.text("board.csv"), dir.text("rle.csv"), "{name}");
    }
}

#[test]
fn the_golden_boards_of_other_families_open_and_step_on() {
    for name in OTHER_FAMILIES {
        let dir = unpack(name);
        assert_eq!(dir.json("info a.board"), dir.json("info a.rle"), "{name}");
        dir.ok("verify a.board");
        dir.ok("diff a.board a.rle");
        assert_eq!(stderr(&dir.run("step a.board -n 9")), "", "{name}");
        dir.ok("step a.rle -n 9 -o later.rle");
        dir.ok("diff a.board later.rle");
    }
}

#[test]
fn the_golden_unfinished_pass_is_still_understood() {
    let dropped = "dropping the unfinished pass to generation 90";
    unpack("v2-unfinished").warns("step a.board", dropped);
}

/// The search began on an R-pentomino and a far row of ten cells, and is retracing its steps.
#[test]
fn the_golden_unfinished_search_goes_on_unless_a_step_drops_it() {
    let dir = Workspace::new();
    dir.write("a.board", board("v2-searching"));
    assert_eq!(dir.json("verify a.board")["generation"], 1056);
    let report = dir.ok("settle a.board --max 10000");
    assert!(report.contains("lifespan 1103, period 30, activity 241020, 6 escaped"), "{report}");

    dir.write("a.board", board("v2-searching"));
    dir.warns("step a.board -n 7", "dropping the unfinished search");
    assert_eq!(dir.json("settle a.board --max 10000")["lifespan"], 1103 - 1056 - 7);
}

/// A job with noise was killed on its way from a soup to generation 10^9.
#[test]
fn the_golden_unfinished_experiment_goes_on_only_with_its_settings() {
    let dir = Workspace::new();
    dir.write("a.board", board("v2-experiment"));
    let settings = "--noise 1e-3 --synchrony 0.9 --seed 1";
    dir.fails("step a.board", 2, "to 1000000000 with noise 0.001, synchrony 0.9 and seed 1");
    dir.ok(&format!("step a.board {settings}"));
    dir.ok("new b.board --size 60x40 --density 0.4 --edge torus");
    dir.ok(&format!("step b.board --to {} {settings}", dir.generation("a.board")));
    dir.ok("diff a.board b.board");
}

#[test]
fn a_copy_of_a_board_has_none_of_its_search() {
    let dir = Workspace::new();
    dir.write("a.board", board("v2-searching"));
    assert_eq!(dir.json("settle a.board --max 10000 -o b.board")["lifespan"], 1103 - 1056);
    dir.ok("step a.board -n 0 -o c.board");
    assert_eq!(dir.json("settle c.board --max 10000")["lifespan"], 1103 - 1056);
}

#[test]
fn reading_a_version_1_board_changes_no_byte() {
    for name in VERSION_1 {
        let dir = unpack(name);
        for line in [
            "info a.board",
            "verify a.board",
            "show a.board",
            "census a.board",
            "render a.board a.png",
            "convert a.board copy.board",
            "salvage a.board salvaged.board",
            "diff a.board salvaged.board",
            "place copy.board a.board --at 0,0",
            "step a.board -o later.board",
            "step a.board -n 0",
        ] {
            let output = dir.run(line);
            assert_eq!((output.status.code(), stderr(&output)), (Some(0), "".into()), "{line}");
            assert!(dir.read("a.board") == board(name), "{name}: {line}");
        }
    }
}

#[test]
fn the_first_write_upgrades_a_version_1_board_and_says_so() {
    for name in VERSION_1 {
        for line in ["step BOARD -n 3", "place BOARD cell.rle --at 9,9 --mode xor"] {
            let dir = unpack(name);
            dir.write("cell.rle", "o!");
            dir.ok("convert a.rle new.board");
            let run = |board| stderr(&dir.run(&line.replace("BOARD", board)));
            let message = run("a.board");
            assert_eq!(message.matches(UPGRADED).count(), 1, "{name}: {message}");
            assert_eq!(message.contains("pass starts again"), name == "v1-unfinished");
            assert_eq!(dir.read("a.board")[8], 2);
            assert_eq!(run("new.board"), "");
            dir.ok("diff a.board new.board");
            assert_eq!(run("a.board") + &stderr(&dir.run("verify a.board")), "");
        }
    }
}

#[test]
fn a_job_with_an_output_that_version_1_began_goes_on() {
    for (source, input, begun, reached) in [
        ("v1-grow", "a.rle", "v1-begun-from-pattern", 4200),
        ("v1-torus", "a.board", "v1-begun-from-board", 20),
    ] {
        let dir = unpack(source);
        let target = reached + 50;
        dir.write("out.board", board(begun));
        assert_eq!(dir.json(&format!("step {input} --to {reached} -o out.board"))["passes"], 0);
        dir.warns(&format!("step {input} --to {} -o out.board", reached + 1), UPGRADED);
        dir.ok(&format!("step {input} --to {target} -o out.board"));
        dir.ok(&format!("step a.rle --to {target} -o expected.rle"));
        dir.ok("diff out.board expected.rle");
        assert!(dir.read("a.board") == board(source));
    }
}

/// `v2-begun-with-stats` is the same job as release 0.1.0 left it, with no word of its statistics.
#[test]
fn a_job_with_statistics_goes_on_whichever_release_began_it() {
    for name in ["v2-recorded", "v2-begun-with-stats"] {
        let dir = Workspace::new();
        dir.write("a.board", board(name));
        dir.write("a.csv", std::fs::read(golden("v2-recorded.csv")).unwrap());
        let output = dir.run(&format!("step a.board {RECORDED_JOB} --snapshot {{gen}}.png"));
        assert_eq!((output.status.code(), stderr(&output)), (Some(0), "".into()), "{name}");

        dir.write("start.rle", "b2o$2o$bo!");
        dir.ok("step start.rle --to 120 --stats whole.csv --stats-every 25");
        assert_eq!(dir.text("a.csv"), dir.text("whole.csv"), "{name}");
    }
}

#[test]
fn the_golden_view_is_still_understood() {
    let dir = unpack("v2-recorded");
    dir.write("start.rle", "b2o$2o$bo!");
    dir.ok("step start.rle --to 120 --snapshot-every 40 --snapshot whole{gen}.png");
    dir.ok(&format!("step a.board {RECORDED_JOB} --snapshot {{gen}}.png"));
    assert!(dir.read("120.png") == dir.read("whole120.png"));
}

#[test]
fn a_version_1_board_that_is_cut_short_is_salvaged() {
    let dir = unpack("v1-torus");
    let bytes = board("v1-torus");
    dir.write("a.board", &bytes[..bytes.len() - 3 * PAGE]);
    dir.fails("salvage a.board out.board", 1, "rectangle 0,0,70,40 is lost");
}
