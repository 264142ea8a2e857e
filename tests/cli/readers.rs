//! Commands that read a board while a job steps it.

use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use crate::batch::{RESTLESS, start_stepping};
use crate::workspace::{Workspace, wait_until};

/// Checks the cells of `copy` against `start.board`, which it steps up to the copy's generation.
#[track_caller]
fn assert_is_generation(dir: &Workspace, copy: &str, generation: &Value) {
    dir.ok(&format!("step start.board --to {generation}"));
    dir.ok(&format!("diff start.board {copy}"));
}

#[test]
fn every_reader_beside_a_job_gets_the_generation_that_it_reports() {
    for way in ["", "--band-rows 1 --depth 7"] {
        let dir = Workspace::new();
        // Two rows of blocks, so that a mixture of generations would show.
        dir.ok(&format!("new a.board --size 1000x1100 {RESTLESS}"));
        dir.ok("convert a.board start.board");
        let line = format!("step a.board --to 1000000000 --commit-every 50ms --threads 1 {way}");
        let mut job = start_stepping(&dir, &line);
        let described = ["info", "verify", "show", "census --rect 950,1000,40,40"]
            .map(|command| (command, dir.json(&format!("{command} a.board"))));
        let copies = [
            ("convert a.board", "copy.board"),
            ("convert a.board", "copy.rle"),
            ("salvage a.board", "salvaged.board"),
            ("step a.board -n 3 -o", "later.board"),
        ]
        .map(|(command, copy)| (copy, dir.json(&format!("{command} {copy}"))));
        job.kill().unwrap();
        job.wait().unwrap();

        for (command, json) in described {
            dir.ok(&format!("step start.board --to {}", json["generation"]));
            assert_eq!(dir.json(&format!("{command} start.board")), json, "{command} {way}");
        }
        let mut copies = copies.to_vec();
        copies.sort_by_key(|(_, json)| json["generation"].as_u64());
        for (copy, json) in copies {
            assert_is_generation(&dir, copy, &json["generation"]);
        }
    }
}

#[test]
fn readers_that_report_no_generation_get_a_whole_one() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 1000x1100 {RESTLESS}"));
    dir.ok("convert a.board start.board");
    dir.write("empty.rle", "x = 0, y = 0\n!");
    dir.ok("new placed.board --size 1000x1100");
    // Every commit is at a multiple of the depth, so there are few that a reader can have seen.
    let mut job = start_stepping(&dir, "step a.board --to 1000000000 --depth 500 --threads 1");
    let first = dir.generation("a.board");
    dir.fails("diff a.board empty.rle -o diff.board", 1, "");
    dir.ok("place placed.board a.board --at 0,0");
    dir.ok("render a.board a.png");
    job.kill().unwrap();
    job.wait().unwrap();

    let mut is_found = [false; 3];
    for generation in (first..=dir.generation("a.board")).step_by(500) {
        dir.ok(&format!("step start.board --to {generation}"));
        dir.ok("render start.board start.png");
        is_found[0] |= dir.run("diff start.board diff.board").status.success();
        is_found[1] |= dir.run("diff start.board placed.board").status.success();
        is_found[2] |= dir.read("start.png") == dir.read("a.png");
    }
    assert_eq!(is_found, [true; 3]);
}

#[test]
fn a_reader_that_never_ends_stops_no_job_and_costs_one_more_copy() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 2880x3072 {RESTLESS}"));
    dir.ok("convert a.board expected.pbm");
    let one_copy = 2880 * 3072 / 8;
    let mut reader = dir.command("convert a.board - --output-format pgm");
    let mut reader = reader.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut pipe = reader.stdout.take().unwrap();
    let mut picture = vec![0];
    pipe.read_exact(&mut picture).unwrap();

    let length = || dir.path("a.board").metadata().unwrap().len();
    let is_short = || assert!(length() <= 3 * one_copy + (256 << 10), "{} bytes", length());
    for _ in 0..3 {
        dir.ok("step a.board -n 6 --depth 2");
        is_short();
    }
    let mut job = start_stepping(&dir, "step a.board --to 1000000000 --band-rows 1 --depth 1");
    wait_until(|| {
        is_short();
        dir.generation("a.board") > 40
    });
    job.kill().unwrap();
    job.wait().unwrap();

    assert!(reader.try_wait().unwrap().is_none());
    pipe.read_to_end(&mut picture).unwrap();
    assert!(reader.wait().unwrap().success());
    dir.write("read.pgm", picture);
    dir.ok("diff read.pgm expected.pbm");
}
