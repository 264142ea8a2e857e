//! Steps with noise and partial synchrony: their refusals, and retries that must not mix two of
//! them.

use std::process::Stdio;

use crate::workspace::{Workspace, signal, stderr, wait_until};

const NOISY: &str = "--noise 1e-3 --synchrony 0.9 --seed 1";

fn with_soup(side: u64) -> Workspace {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size {side} --density 0.5 --edge torus"));
    dir
}

#[test]
fn the_cells_of_a_seed_never_change() {
    let dir = with_soup(140);
    let population = |flags: &str| {
        dir.json(&format!("step a.board -n 10 -o b.rle {flags}"))["population"].clone()
    };
    // These are from the reference in the manual.
    assert_eq!(population(NOISY), 4808);
    assert_eq!(population("--noise 0.1"), 7124);
    assert_eq!(population("--noise 0 --synchrony 1 --seed 5"), population(""));
}

#[test]
fn what_chance_cannot_do_is_refused_before_any_file_is_made() {
    let dir = with_soup(64);
    dir.write("a.rle", "3o!");
    for (line, words) in [
        ("a.board --noise 1.5", "a noise of 1.5 is not a probability"),
        ("a.board --noise -0.1", "a noise of -0.1 is not a probability"),
        ("a.board --synchrony nan", "a synchrony of NaN is not a probability"),
        ("a.board --seed 1", "--noise"),
        ("a.rle --noise 0.1", "noise needs a bounded board"),
        ("a.rle --noise 0.1 --rule B3/S23:T0,9", "noise needs a bounded board"),
        ("a.rle --synchrony 0.5 --engine hashlife", "cannot step with noise or synchrony"),
        ("a.board --synchrony 0.5 --until-stable", "until it is stable"),
        ("a.board --noise 0.1 --rule 345/2/4", "has 4 states"),
        ("a.board --noise 0.1 --animate a.gif --two-bit", "by the rule alone"),
    ] {
        for dry_run in ["", "--dry-run"] {
            dir.fails(&format!("step {line} -n 9 -o b.board --stats a.csv {dry_run}"), 2, words);
        }
    }
    assert_eq!(dir.names(), ["a.board", "a.rle"]);
}

#[test]
fn an_output_goes_on_only_with_the_settings_that_made_it() {
    let dir = with_soup(100);
    dir.ok(&format!("step a.board --to 30 -o whole.board {NOISY}"));
    dir.ok(&format!("step a.board --to 11 -o b.board {NOISY}"));
    for other in ["", "--noise 1e-3 --synchrony 0.9", "--noise 1e-3 --seed 1"] {
        let made_with = "was stepped with noise 0.001, synchrony 0.9 and seed 1";
        dir.fails(&format!("step a.board --to 30 -o b.board {other}"), 2, made_with);
    }
    dir.ok(&format!("step a.board --to 30 -o b.board {NOISY}"));
    dir.ok("diff b.board whole.board");

    // Once other settings have stepped an output in place, no job from the input takes it for its
    // own.
    dir.ok("step a.board --to 5 -o c.board");
    dir.ok(&format!("step c.board {NOISY}"));
    dir.ok("step c.board");
    dir.fails("step a.board --to 30 -o c.board", 2, "already exists");
}

#[test]
fn a_killed_job_goes_on_only_with_its_own_settings_unless_forced() {
    let dir = with_soup(1000);
    dir.ok("convert a.board start.board");
    let endless =
        format!("step a.board --to 1e12 {NOISY} --commit-every 0s --depth 40 --band-rows 1");
    let mut job = dir.command(&endless).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| dir.generation("a.board") > 0);
    signal(job.id(), "KILL");
    job.wait().unwrap();

    for line in [
        "step a.board",
        "step a.board --dry-run",
        "step a.board --noise 1e-3 --synchrony 0.9",
        "settle a.board --max 9",
        "settle a.board --max 9 --dry-run",
    ] {
        dir.fails(line, 2, "of a run to 1000000000000 with noise 0.001, synchrony 0.9 and seed 1");
    }
    std::fs::copy(dir.path("a.board"), dir.path("forced.board")).unwrap();
    dir.ok("convert a.board plain.board");
    dir.ok("step forced.board -n 50 --force");
    dir.ok("step plain.board -n 50");
    dir.ok("diff forced.board plain.board");

    let target = dir.generation("a.board") + 50;
    assert_eq!(stderr(&dir.run(&format!("step a.board --to {target} {NOISY}"))), "");
    dir.ok(&format!("step start.board --to {target} {NOISY}"));
    dir.ok("diff a.board start.board");
    dir.fails("step a.board --noise 0.5", 2, "of a run to 1000000000000");
}

#[test]
fn a_finished_job_lets_others_follow_but_is_not_taken_for_their_result() {
    let dir = with_soup(64);
    for _ in 0..2 {
        dir.ok(&format!("step a.board --to 10 {NOISY}"));
    }
    dir.fails("step a.board --to 10 --noise 0.2", 2, "was stepped there with noise 0.001");
    dir.warns("step a.board --to 10", "was stepped there with noise 0.001");
    dir.ok("step a.board --to 11 --noise 0.2");
}

#[test]
fn noise_on_a_vast_board_is_estimated_and_refused_at_once() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 1000000000 --edge torus");
    assert!(
        dir.json("step a.board --noise 1e-3 --dry-run")["disk_bytes"].as_u64().unwrap() > 1 << 50
    );
    dir.fails("step a.board --noise 1e-3", 74, "TiB");
}

#[test]
fn pictures_on_the_plane_fit_the_life_that_chance_makes() {
    let dir = Workspace::new();
    // Under the rule alone, this blinker never leaves its square.
    dir.write("a.rle", "x = 3, y = 1, rule = B3/S234\n3o!");
    let job =
        "step a.rle -n 200 -o b.rle --synchrony 0.8 --seed 1 --animate a.gif --snapshot-every 50";
    assert!(dir.json(job)["width"].as_u64().unwrap() > 9);
}
