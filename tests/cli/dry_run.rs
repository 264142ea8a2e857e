//! `--dry-run`: what a job would take, and what it would refuse.

use std::path::Path;

use crate::workspace::{Workspace, stderr};

#[test]
fn a_dry_run_changes_nothing_and_bounds_the_job() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 3000x2000 --density 0.4 --edge torus");
    let before = dir.read("a.board");
    let names = dir.names();
    let estimate = |flags: &str| dir.json(&format!("step a.board --dry-run --memory 16M {flags}"));
    let short = estimate("-n 60 --stats a.csv");
    let long = estimate("-n 60000000 -o b.board");
    assert!(dir.ok("step a.board --dry-run -q").starts_with("about "));
    assert!((dir.read("a.board"), dir.names()) == (before, names));
    assert_eq!(short["generation"], 0);
    assert!(long["seconds_at_most"].as_f64().unwrap() > short["seconds_at_most"].as_f64().unwrap());
    assert!(short["memory_bytes"].as_u64().unwrap() <= 32 << 20);

    dir.ok("step a.board -n 60");
    let taken = dir.read("a.board").len() as u64;
    let most = short["disk_bytes"].as_u64().unwrap();
    assert!(taken <= most && most < 8 * taken, "{taken} of {most}");
    dir.fails("step a.board --dry-run --to 59", 2, "already at generation 60");
}

#[test]
fn a_dry_run_under_another_rule_or_edge_reads_no_cell() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 3840x3072 --density 0.5");
    let changes = ["--rule B36/S23", "--edge torus", "--edge grow", "--rule B0/S8:T5000,4000"];
    let mut expected = Vec::new();
    for change in changes {
        let mut info = dir.json(&format!("convert a.board b.board --force {change}"));
        info["disk_bytes"] = dir.json("step b.board --dry-run")["disk_bytes"].clone();
        expected.push(info);
    }

    // A copy would end with exit 65 at this damage.
    let mut bytes = dir.read("a.board");
    let quarter = bytes.len() / 4;
    bytes[quarter] ^= 1;
    dir.write("a.board", bytes);
    for (change, expected) in changes.into_iter().zip(expected) {
        let estimate = dir.json(&format!("step a.board -o c.board --dry-run {change}"));
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&estimate[key], value, "{change}: {key}");
        }
    }
}

#[test]
fn a_dry_run_refuses_what_the_run_refuses() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4");
    for name in ["notes.rle", "notes0.rle", "notes.gif"] {
        dir.write(name, "A year of notes.");
    }
    for flags in [
        "--rule B36/S23",
        "--edge torus",
        "-o b.board --rule B3/S23:T64,64 --edge dead",
        "-o b.board --rule B3/S23:T9,9",
        "-o b.board --rule B2/S34H --edge klein",
        "-o b.board --edge torus --engine hashlife",
        "-o b.unknown",
        "-o notes.rle",
        "-o notes.rle --output-format board --to 5",
        "-o a.board",
        "--stats notes.rle",
        "--stats a.board",
        "--stats s.csv.zst",
        "--stats - -o -",
        "--snapshot notes{gen}.rle",
        "--snapshot g{gen}.unknown",
        "--snapshot g{gen}.pbm --rect 99,99,5,5",
        "--animate notes.gif",
    ] {
        let dry_run = dir.run(&format!("step a.board {flags} --dry-run"));
        let run = dir.run(&format!("step a.board {flags}"));
        assert_eq!(run.status.code(), Some(2), "{flags}");
        assert_eq!(dry_run.status.code(), Some(2), "{flags}");
    }
}

#[test]
fn a_dry_run_notices_a_missing_folder() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4");
    for line in [
        "step a.board -o no/b.board",
        "step a.board -o no/b.rle",
        "step a.board --stats no/s.csv",
        "convert a.board no/b.rle",
        "new no/b.board --size 9",
    ] {
        let dry_run = dir.run(&format!("{line} --dry-run"));
        let run = dir.run(line);
        assert!(!run.status.success(), "{line}");
        assert_eq!(dry_run.status.code(), run.status.code(), "{line}: {}", stderr(&dry_run));
    }
    // Snapshots and animations make their folders.
    dir.ok("step a.board --snapshot no/g{gen}.rle --animate no/a.gif --dry-run");
}

#[test]
fn a_dry_run_counts_the_commits_that_are_asked_for() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4 --edge torus");
    for (flags, least) in [("--depth 1", 500.0), ("--commit-every 0.000001s", 80.0)] {
        let estimate = dir.json(&format!("step a.board --dry-run -n 1000000 {flags}"));
        assert!(estimate["seconds_at_most"].as_f64().unwrap() > least, "{flags}");
    }
}

fn bytes_in(folder: &Path) -> u64 {
    let bytes = |entry: std::fs::DirEntry| match entry.metadata().unwrap() {
        found if found.is_dir() => bytes_in(&entry.path()),
        found => found.len(),
    };
    std::fs::read_dir(folder).unwrap().map(|entry| bytes(entry.unwrap())).sum()
}

/// Runs `line` dry and then for real. Returns the disk space that was foretold, and that of the new
/// files, which must be no more.
fn foretold_and_written(dir: &Workspace, line: &str) -> (u64, u64) {
    let names = dir.names();
    let before = bytes_in(&dir.path(""));
    let estimate = dir.json(&format!("{line} --dry-run"));
    assert_eq!(dir.names(), names, "{line}");
    let expected = estimate["seconds_expected"].as_f64().unwrap();
    assert!(0.0 < expected && expected < estimate["seconds_at_most"].as_f64().unwrap(), "{line}");

    assert!(dir.run(line).status.success(), "{line}");
    let foretold = estimate["disk_bytes"].as_u64().unwrap();
    let written = bytes_in(&dir.path("")) - before;
    assert!(written <= foretold, "{line}: wrote {written}, but foretold {foretold}");
    (foretold, written)
}

#[test]
fn every_format_is_bounded_and_a_matrix_closely() {
    let dir = Workspace::new();
    dir.ok("new soup.board --size 1500x1100 --density 0.5");
    dir.ok("new sparse.board --size 3000 --density 0.0001 --edge grow");
    for extension in ["npy", "pgm", "csv", "json", "cells", "pbm", "png", "rle", "mc", "pbm.gz"] {
        let (foretold, written) =
            foretold_and_written(&dir, &format!("convert soup.board a.{extension}"));
        // A macrocell file is written from a tree, which may lie in a scratch file.
        let slack = if extension == "mc" { 4 } else { 2 };
        assert!(
            foretold < slack * written,
            "{extension}: wrote {written}, but foretold {foretold}"
        );
    }
    for extension in ["rle", "mc", "lif", "cells", "board"] {
        foretold_and_written(&dir, &format!("convert sparse.board b.{extension}"));
        foretold_and_written(&dir, &format!("new c.{extension} --size 900x700 --density 0.9"));
    }
    for flags in ["--two-bit", "--rect 10,10,500,300", "--size 2000", "--invert"] {
        foretold_and_written(&dir, &format!("convert soup.board d.npy {flags}"));
        std::fs::remove_file(dir.path("d.npy")).unwrap();
    }
}

#[test]
fn every_file_of_a_step_is_counted() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 1000 --density 0.5 --edge torus");
    dir.ok("new small.board --size 32 --density 0.5 --edge torus");
    dir.write("glider.rle", "3o$o$bo!");
    // In each, the named files outweigh the board.
    for line in [
        "step a.board -n 9 -o a.json --snapshot s/{gen}.npy",
        "step a.board -n 40 -o b.board --snapshot t/{gen}.board",
        "step small.board -n 200000 -o c.board --stats c.csv --stats-columns births,deaths",
    ] {
        let (foretold, written) = foretold_and_written(&dir, line);
        assert!(foretold < 12 * written, "{line}: wrote {written}, but foretold {foretold}");
    }
    for line in [
        "step a.board -n 3 -o d.rle --animate d.gif --two-bit",
        "step a.board -n 3 -o e.rle --snapshot u/{gen}.png --width 1500",
        "step glider.rle -n 400 -o f.pbm --animate f.png --snapshot-every 50",
        "settle small.board --max 5000 -o g.npy",
    ] {
        foretold_and_written(&dir, line);
    }
}

#[test]
fn outputs_far_larger_than_the_disk_are_sized_at_once() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 65536 --edge torus");
    let gibibytes =
        |line: &str| dir.json(&format!("{line} --dry-run"))["disk_bytes"].as_u64().unwrap() >> 30;
    assert_eq!(gibibytes("step a.board -o a.npy"), 4);
    assert_eq!(gibibytes("convert a.board a.npy"), 4);
    assert_eq!(gibibytes("step a.board -n 1023 --snapshot {gen}.npy"), 4096);
    assert!((116..130).contains(&gibibytes("new b.board --size 1000000 --density 0.5")));
    assert_eq!(gibibytes("new b.board --size 1000000"), 0);
    assert_eq!(dir.names(), ["a.board"]);
}

/// The two differ by a factor of millions, which no busy machine can hide.
#[test]
fn the_expected_time_knows_that_a_soup_dies_under_one_rule_and_stays_busy_under_another() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 3000 --density 0.5 --edge torus");
    let expected = |rule: &str| {
        let estimate =
            dir.json(&format!("step a.board -o b.board -n 1e12 --rule {rule} --dry-run"));
        estimate["seconds_expected"].as_f64().unwrap()
    };
    assert!(1000.0 * expected("B/S") < expected("B34/S34"));
}

#[test]
fn the_other_commands_refuse_in_a_dry_run_what_they_would_refuse() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4");
    dir.write("notes.rle", "A year of notes.");
    for line in [
        "new a.board --size 64",
        "new notes.rle --size 64",
        "new b.board --size 64 --density 2",
        "convert a.board notes.rle",
        "convert a.board b.rle --two-bit",
        "convert a.board b.rle --size 10",
        "settle a.board --max 10 --rule B36/S23",
        "settle a.board --max 10 -o notes.rle",
    ] {
        let dry_run = dir.run(&format!("{line} --dry-run"));
        let run = dir.run(line);
        assert!(!run.status.success(), "{line}");
        assert_eq!((dry_run.status, stderr(&dry_run)), (run.status, stderr(&run)), "{line}");
    }
}

#[test]
fn scratch_files_of_reading_and_writing_are_counted() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 3000 --density 0.5");
    let disk_bytes = |line: &str| {
        dir.json(&format!("{line} --memory 16M --dry-run"))["disk_bytes"].as_u64().unwrap()
    };
    // The tree has a node of 88 bytes for each 8 by 8 cells, and few of them fit in the memory.
    let tree_bytes = 3000 * 3000 / 64 * 88;
    let writing = disk_bytes("convert a.board a.mc");
    dir.ok("convert a.board a.mc");
    assert!(writing > tree_bytes + dir.read("a.mc").len() as u64);
    assert!(disk_bytes("convert a.mc b.board") > tree_bytes);
    assert!(disk_bytes("step a.mc -o b.pbm") > tree_bytes);
}

#[test]
fn the_memory_of_many_threads_is_counted() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 6000 --density 0.5 --edge torus --rule B2-a/S12");
    let line = "step a.board -n 60 --threads 64 --memory 1G";
    let foretold = dir.json(&format!("{line} --dry-run"))["memory_bytes"].as_i64().unwrap();
    assert!(dir.peak_mebibytes(line) <= foretold >> 20);
}

#[test]
fn a_retry_is_estimated_from_its_output_and_another_boards_is_refused() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4");
    dir.ok("new other.board --size 64");
    dir.ok("step a.board --to 50 -o b.board");
    assert_eq!(dir.json("step a.board --to 100 -o b.board --dry-run")["generation"], 50);
    dir.fails("step a.board --to 40 -o b.board --dry-run", 2, "already at generation 50");
    dir.fails("step a.board --to 100 -o other.board --dry-run", 2, "came from another input");
    assert_eq!(dir.json("step a.board --to 100 -o other.board --force --dry-run")["generation"], 0);
}
