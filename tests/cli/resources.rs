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
