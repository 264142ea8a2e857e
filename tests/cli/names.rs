//! File names: what their bytes may do, and what their extensions mean to `new`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use crate::shell::script;
use crate::workspace::{Workspace, signal, stderr, wait_until};

#[test]
fn control_codes_in_a_name_are_spelled_out_by_every_command() {
    let dir = Workspace::new();
    dir.write("dot.rle", "o!");
    for line in [
        "new @.board --size 9 --density 0.5",
        "step @.board",
        "place @.board dot.rle --at 8,8",
        "verify @.board",
        "show @.board",
        "convert @.board @.rle",
        "render @.board @.png",
        "diff @.board dot.rle --rect 8,8,1,1",
        "info dot.rle @.board",
    ] {
        let words = line.split(' ').map(|word| word.replace('@', "a\x1b[2J\n\u{9b}b"));
        let output = dir.command("").args(words).output().unwrap();
        let text = stderr(&output) + &String::from_utf8(output.stdout).unwrap();
        assert!(text.contains(r"a\u{1b}[2J\n\u{9b}b."), "{line}: {text:?}");
        assert!(!text.contains(['\x1b', '\u{9b}']), "{line}: {text:?}");
    }
}

#[test]
fn control_codes_in_a_name_are_spelled_out_after_a_bus_error() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 200 --density 0.5 --edge torus --rule B2/S");
    std::os::unix::fs::symlink("a.board", dir.path("a\x1bb")).unwrap();
    let mut command = dir.command("step a\x1bb --to 1000000000 --commit-every 10ms");
    let job = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| dir.generation("a.board") > 0);
    signal(job.id(), "BUS");
    assert!(stderr(&job.wait_with_output().unwrap()).contains(r"a\u{1b}b: a board was truncated"));
}

#[test]
fn the_line_that_continues_names_the_file_whatever_its_bytes() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 200 --density 0.5 --edge torus --rule B2/S");
    for name in [&b"a\nb"[..], b"\xff7 'it\\n' $x\x1b", "é 'it\\n' !".as_bytes()] {
        let name = OsStr::from_bytes(name);
        let before = dir.generation("a.board");
        std::os::unix::fs::symlink("a.board", dir.path("").join(name)).unwrap();
        let mut command = dir.command("step -n 1000000000 --commit-every 10ms");
        let job = command.arg(name).stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| dir.generation("a.board") > before);
        signal(job.id(), "TERM");
        let message = stderr(&job.wait_with_output().unwrap());
        let line = message.split_once("to continue: ").unwrap().1;
        let words = script(&dir, &format!("printf '%s\\0' {line}")).output().unwrap().stdout;
        assert!(words.split(|&byte| byte == 0).any(|word| word == name.as_bytes()), "{line}");
    }
}

#[test]
fn new_writes_the_format_that_the_name_asks_for() {
    let dir = Workspace::new();
    let soup = "--size 70x50 --density 0.5 --seed 3";
    dir.ok(&format!("new a.board {soup}"));
    for end in ["npy", "rle", "cells", "lif", "pbm", "pgm", "json", "csv", "NPY.gz"] {
        assert_eq!(dir.json(&format!("new new.{end} {soup}"))["width"], 70);
        dir.ok(&format!("convert a.board converted.{end}"));
        assert!(dir.read(&format!("new.{end}")) == dir.read(&format!("converted.{end}")), "{end}");
    }
    assert_eq!(dir.ok(&format!("new - {soup} --output-format csv")), dir.text("new.csv"));

    dir.ok("new new.npy --size 5");
    assert_eq!(dir.json("info new.npy")["width"], 5);
    dir.fails("new a.life105 --size 5", 2, "not written");
    for (name, flag) in [("plain", ""), ("b.dat", ""), ("b.bin", "--output-format board")] {
        dir.ok(&format!("new {name} --size 5 {flag}"));
        dir.ok(&format!("verify {name}"));
    }
}
