//! Jobs with little address space or a small disk.

use std::process::{Command, Output};

use crate::shell::script;
use crate::workspace::{Workspace, stderr};

#[test]
fn the_defaults_fit_a_limited_address_space() {
    let dir = Workspace::new();
    dir.write("glider.rle", "3o$o$bo!");
    dir.ok("new a.board --size 4000 --density 0.5");
    for limit in ["-v 900000", "-v 300000", "-v 100000", "-d 100000"] {
        for line in [
            "step glider.rle -n 100",
            "step glider.rle -n 100 --threads 64",
            "step a.board -n 40 --threads 64",
        ] {
            let output = script(&dir, &format!("ulimit {limit}; exec \"$0\" {line}")).output();
            let output = output.unwrap();
            assert!(output.status.success(), "ulimit {limit}: {line}: {}", stderr(&output));
        }
    }
}

/// Runs a line with a private file system of 3 MiB at `small/`, where the system allows one.
fn with_small_disk(dir: &Workspace, line: &str) -> Option<Output> {
    let run = |then: &str| {
        let text = format!("mkdir -p small && mount -t tmpfs -o size=3m none small && {then}");
        let mut command = Command::new("unshare");
        command.args(["-rm", "sh", "-c", &text, env!("CARGO_BIN_EXE_lifeband")]);
        command.current_dir(dir.path("")).output().ok()
    };
    if !run("true").is_some_and(|output| output.status.success()) {
        eprintln!("skipped: this system has no user namespaces");
        return None;
    }
    run(&format!("exec \"$0\" {line}"))
}

#[test]
fn new_warns_of_a_board_that_there_is_no_room_to_step() {
    let dir = Workspace::new();
    for (board, warns) in
        [("4000 --density 0.5", true), ("4000 --rule B0/S8", true), ("2000 --density 0.5", false)]
    {
        let line = format!("new small/a.board --size {board}");
        let Some(output) = with_small_disk(&dir, &line) else { return };
        assert!(output.status.success(), "{line}: {}", stderr(&output));
        assert_eq!(stderr(&output).contains("stepping"), warns, "{line}: {}", stderr(&output));
    }
}

#[test]
fn two_bit_checks_the_space_before_it_reads_a_cell() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 3840x3072 --density 0.5");
    // Work that began would end with exit 65 at this damage.
    let mut bytes = dir.read("a.board");
    let quarter = bytes.len() / 4;
    bytes[quarter] ^= 1;
    dir.write("a.board", bytes);
    for (line, code) in [
        ("convert a.board a.npy --two-bit --scratch-dir small", 74),
        ("convert a.board small/a.npy --two-bit", 74),
        ("render a.board a.png --two-bit --scratch-dir small", 74),
        ("convert a.board a.npy --two-bit", 65),
        ("convert a.board small/a.npy --two-bit --scratch-dir small --rect 0,0,99,99", 0),
        ("render a.board a.png --two-bit --scratch-dir small --rect 0,0,99,99", 0),
    ] {
        let Some(output) = with_small_disk(&dir, line) else { return };
        assert_eq!(output.status.code(), Some(code), "{line}: {}", stderr(&output));
    }
}

#[test]
fn a_dry_run_changes_nothing_and_bounds_the_job() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 3000x2000 --density 0.4 --edge torus");
    let (before, names) = (dir.read("a.board"), dir.names());
    let estimate = |flags: &str| dir.json(&format!("step a.board --dry-run --memory 16M {flags}"));
    let (short, long) = (estimate("-n 60 --stats a.csv"), estimate("-n 60000000 -o b.board"));
    assert!(dir.ok("step a.board --dry-run -q").starts_with("at most"));
    assert!((dir.read("a.board"), dir.names()) == (before, names));
    assert_eq!(short["generation"], 0);
    assert!(long["seconds_at_most"].as_f64().unwrap() > short["seconds_at_most"].as_f64().unwrap());
    assert!(short["memory_bytes"].as_u64().unwrap() <= 32 << 20);

    dir.ok("step a.board -n 60");
    let (taken, most) = (dir.read("a.board").len() as u64, short["disk_bytes"].as_u64().unwrap());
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
        "-o b.board --rule B0/S8 --edge grow",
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
        "--snapshot g{gen}.pbm --snapshot-rect 99,99,5,5",
        "--animate notes.gif",
    ] {
        let dry_run = dir.run(&format!("step a.board {flags} --dry-run"));
        let run = dir.run(&format!("step a.board {flags}"));
        assert_eq!(run.status.code(), Some(2), "{flags}");
        assert_eq!(dry_run.status.code(), Some(2), "{flags}");
    }
}

#[test]
fn a_dry_run_counts_the_commits_that_are_asked_for() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.4 --edge torus");
    for (flags, least) in [("--depth 1", 3000.0), ("--commit-every 0.000001s", 100.0)] {
        let estimate = dir.json(&format!("step a.board --dry-run -n 1000000 {flags}"));
        assert!(estimate["seconds_at_most"].as_f64().unwrap() > least, "{flags}");
    }
}
