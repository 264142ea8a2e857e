//! Tests jobs that have little address space or a small disk.

use crate::shell::script;
use crate::workspace::{Workspace, stderr};

#[test]
fn the_defaults_fit_a_limited_address_space() {
    let dir = Workspace::new();
    dir.write("glider.rle", "3o$o$bo!");
    dir.ok("new a.board --size 4000 --density 0.5");
    // The limits are in KiB. `-v` limits the whole address space, and `-d` the heap.
    for limit in ["-v 900000", "-v 300000", "-v 100000", "-d 100000"] {
        for line in [
            "step glider.rle -n 100",
            "step glider.rle -n 100 --threads 64",
            "step a.board -n 40 --threads 64",
        ] {
            let mut command = script(&dir, &format!("ulimit {limit}; exec \"$0\" {line}"));
            let output = command.output().unwrap();
            assert!(output.status.success(), "ulimit {limit}: {line}: {}", stderr(&output));
        }
    }
}

/// Runs `lifeband` with the arguments in `line`. The folder `small` is emptied first, and looks to
/// it like a disk of 3 MiB.
#[cfg(target_os = "linux")]
fn run_with_3_mebibytes(dir: &Workspace, line: &str) -> std::process::Output {
    let folder = dir.path("small");
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir(&folder).unwrap();
    crate::small_disk::run_with_small_disk(dir.command(line), &folder, 3 << 20)
}

#[cfg(target_os = "linux")]
#[test]
fn new_warns_of_a_board_that_there_is_no_room_to_step() {
    let dir = Workspace::new();
    // Stepping needs two bits for each cell, which is 3.8 MiB for a side of 4000. Under a B0 rule
    // an empty board needs as much, because all its cells come alive.
    for (size_and_flags, should_warn) in
        [("4000 --density 0.5", true), ("4000 --rule B0/S8", true), ("2000 --density 0.5", false)]
    {
        let line = format!("new small/a.board --size {size_and_flags}");
        let output = run_with_3_mebibytes(&dir, &line);
        let message = stderr(&output);
        assert!(output.status.success(), "{line}: {message}");
        assert_eq!(message.contains("stepping"), should_warn, "{line}: {message}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn two_bit_checks_the_space_before_it_reads_a_cell() {
    const DAMAGED: i32 = 65;
    const NO_SPACE: i32 = 74;
    let dir = Workspace::new();
    dir.ok("new a.board --size 3840x3072 --density 0.5");
    // The board is damaged, so that the exit code shows whether a command began to read its cells.
    let mut bytes = dir.read("a.board");
    let damaged_offset = bytes.len() / 4;
    bytes[damaged_offset] ^= 1;
    dir.write("a.board", bytes);
    for (line, exit_code) in [
        ("convert a.board a.npy --two-bit --scratch-dir small", NO_SPACE),
        ("convert a.board small/a.npy --two-bit", NO_SPACE),
        ("render a.board a.png --two-bit --scratch-dir small", DAMAGED),
        ("convert a.board a.npy --two-bit", DAMAGED),
        ("convert a.board small/a.npy --two-bit --scratch-dir small --rect 0,0,99,99", 0),
        ("render a.board a.png --two-bit --scratch-dir small --rect 0,0,99,99", 0),
    ] {
        let output = run_with_3_mebibytes(&dir, line);
        assert_eq!(output.status.code(), Some(exit_code), "{line}: {}", stderr(&output));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_other_families_keep_to_the_least_budget() {
    let dir = Workspace::new();
    for (rule, side, flags) in [
        ("345/2/4", 12_000, "-n 40"),
        ("23/3/256", 6000, "-n 2 --stats a.csv --stats-columns active,bbox"),
        ("R500,C0,M1,S1..900000,B1..900000,NM", 4000, "-n 2"),
    ] {
        dir.ok(&format!(
            "new a.board --size {side} --density 0.5 --edge torus --rule {rule} --force"
        ));
        let peak = dir.peak_mebibytes(&format!("step a.board {flags} --memory 16M --threads 4"));
        assert!(peak <= 32, "{rule}: {peak} MiB");
    }
}

#[test]
fn a_halo_that_cannot_fit_is_refused_before_any_file_is_made_and_the_named_budget_suffices() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 3, y = 1, rule = R500,C3,S0-2,B9:T1000,1000\n3o!");
    let job = "step a.rle -o a.board --stats a.csv --stats-columns active --threads 1";
    for flags in ["", "--dry-run"] {
        dir.fails(&format!("{job} --memory 16M {flags}"), 2, "rule of range 500");
    }
    assert_eq!(dir.names(), ["a.rle"]);
    let message = stderr(&dir.run(&format!("{job} --memory 16M")));
    let budget = message.split("budget of ").nth(1).unwrap().split(' ').next().unwrap();
    dir.ok(&format!("{job} --memory {budget}M"));
}
