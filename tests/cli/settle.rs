//! `settle`: its answers, its outputs, and what a signal or a kill leaves.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::workspace::{Workspace, signal, stderr, wait_until};

fn with_r_pentomino() -> Workspace {
    let dir = Workspace::new();
    dir.write("r.rle", include_bytes!("../../data/r-pentomino.rle"));
    dir
}

fn answer(json: &Value) -> Value {
    json!([json["lifespan"], json["period"], json["escaped"], json["generation"]])
}

#[test]
fn the_r_pentomino_settles_alike_by_every_route() {
    let dir = with_r_pentomino();
    dir.ok("convert r.rle r.board");
    let first = dir.json("settle r.rle --max 10000");
    assert_eq!(answer(&first), json!([1103, 2, 6, 1104]));
    assert_eq!(first["population"], 116);
    for route in ["r.rle -o a.board", "r.rle -o a.rle", "r.board -o b.board", "r.board"] {
        assert_eq!(dir.json(&format!("settle {route} --max 10000")), first, "{route}");
    }
    dir.ok("step r.rle -n 1104 -o plain.rle");
    for result in ["a.board", "a.rle", "b.board", "r.board"] {
        dir.ok(&format!("diff plain.rle {result}"));
    }

    let printed = dir.run("settle r.rle --max 10000");
    assert_eq!(printed.stdout, dir.read("a.rle"));
    assert!(stderr(&printed).contains("lifespan 1103, period 2"), "{}", stderr(&printed));
}

#[test]
fn at_max_the_answers_are_null() {
    let dir = with_r_pentomino();
    let json = dir.json("settle r.rle --max 1104");
    assert_eq!(answer(&json), json!([null, null, null, 1104]));
    assert_eq!(json.get("activity"), Some(&Value::Null));
    assert!(dir.ok("settle r.rle --max 10 -o a.rle").contains("not settled within 10"));
}

#[test]
fn the_rule_and_edge_can_be_chosen_but_not_in_place() {
    let dir = Workspace::new();
    dir.write("g.rle", "3o$o$bo!");
    let json = dir.json("settle g.rle --max 5000 --rule B3/S23:T32,50");
    assert_eq!(answer(&json), json!([0, 3200, 0, 0]));
    dir.ok("convert g.rle g.board");
    dir.fails("settle g.board --max 10 --edge torus", 2, "in place cannot");
    dir.fails("settle g.rle --max 10 -o g.board", 2, "already exists");
    dir.fails("settle g.rle", 2, "--max");
}

#[test]
fn after_signals_and_kills_the_same_line_goes_on_to_the_same_result() {
    let dir = Workspace::new();
    dir.ok("new start.board --size 1500 --density 0.4 --edge torus");
    let expected = dir.json("settle start.board --max 100000 -o expected.board");
    assert!(expected["lifespan"].is_u64(), "{expected}");

    for (route, result) in [("a.board -o b.board", "b.board"), ("a.board", "a.board")] {
        dir.ok("convert start.board a.board --force");
        let line = format!("settle {route} --max 100000");
        let generation = || if dir.path(result).exists() { dir.generation(result) } else { 0 };
        for name in ["TERM", "KILL", "TERM"] {
            let before = generation();
            let mut command = dir.command(&format!("{line} --threads 1 --commit-every 1ms"));
            let job =
                command.env("LIFEBAND_KERNEL", "scalar").stderr(Stdio::piped()).spawn().unwrap();
            wait_until(|| generation() > before);
            signal(job.id(), name);
            let output = job.wait_with_output().unwrap();
            if name == "TERM" {
                let message = stderr(&output);
                assert_eq!(output.status.code(), Some(75), "{message}");
                assert!(message.contains("cancelled before it had settled"), "{message}");
                assert!(message.contains("run the same command again"), "{message}");
            }
            dir.ok(&format!("verify {result}"));
        }
        assert_eq!(dir.json(&line), expected);
        dir.ok(&format!("diff expected.board {result}"));
    }
    assert_eq!(dir.names(), ["a.board", "b.board", "expected.board", "start.board"]);
}

#[test]
fn a_finished_output_gives_its_result_again_but_counts_anew_in_place() {
    let dir = with_r_pentomino();
    let first = dir.json("settle r.rle --max 10000 -o a.board");
    assert_eq!(dir.json("settle r.rle --max 5000 -o a.board"), first);
    dir.ok("settle r.rle --max 5000 -o a.board --dry-run");
    dir.fails("settle r.rle --max 1000 -o a.board", 2, "already exists");
    assert_eq!(answer(&dir.json("settle a.board --max 10000")), json!([0, 2, 6, 1104]));
    dir.fails("settle r.rle --max 10000 -o a.board", 2, "already exists");
    assert_eq!(dir.json("settle r.rle --max 10000 -o a.board --force"), first);
}

#[test]
fn an_output_does_not_inherit_the_result_of_its_input() {
    let dir = with_r_pentomino();
    dir.ok("settle r.rle --max 100 -o a.board");
    let further = dir.json("settle a.board --max 100 -o b.board");
    assert_eq!(answer(&further), json!([null, null, null, 200]));
    dir.ok("settle b.board --max 10000");
    assert_eq!(answer(&dir.json("settle b.board --max 10000 -o c.board")), json!([0, 2, 6, 1106]));
}

#[test]
fn until_stable_and_settle_agree_on_a_glider_that_circles_a_torus() {
    let dir = Workspace::new();
    dir.ok("new a.rle --size 32 --density 0.5 --seed 30 --edge torus");
    assert_eq!(dir.json("settle a.rle --max 10000")["period"], 128);
    assert_eq!(dir.json("step a.rle --until-stable -n 10000")["period"], 128);
}

#[test]
fn max_is_never_cut_short_by_the_last_generation() {
    let dir = Workspace::new();
    dir.write("late.rle", "#CXRLE Gen=18446744073709551000\nx = 3, y = 3\nb2o$2o$bo!");
    dir.fails("settle late.rle --max 200", 2, "past 2^64");
    let json = with_r_pentomino().json(&format!("settle r.rle --max {}", u64::MAX));
    assert_eq!(answer(&json), json!([1103, 2, 6, 1104]));
}

#[test]
fn a_formation_larger_than_any_ship_is_counted_singly() {
    let dir = Workspace::new();
    let gliders = ["bo8b", "2bo7b", "3o7b"].map(|row| row.repeat(40)).join("$") + "8$";
    dir.write("formation.rle", format!("x = 400, y = 400\n{}!", gliders.repeat(40)));
    assert_eq!(answer(&dir.json("settle formation.rle --max 100")), json!([0, 1, 1600, 0]));
}

#[test]
fn two_gliders_that_fly_close_together_are_two_in_every_phase() {
    let dir = Workspace::new();
    dir.ok("new a.rle --size 16 --density 0.5 --edge grow --seed 99915");
    for generations in 0..4 {
        dir.ok(&format!("step a.rle -n {generations} -o later.rle"));
        assert_eq!(dir.json("settle later.rle --max 1000")["escaped"], 2, "{generations}");
    }
}

#[test]
fn a_gun_whose_gliders_are_eaten_settles_on_the_plane() {
    let dir = Workspace::new();
    dir.write("gun.rle", include_bytes!("../../data/gosper-gun.rle"));
    dir.write("eater.rle", "2o$obo$2bo$2b2o!");
    dir.ok("convert gun.rle a.board");
    dir.ok("place a.board eater.rle --at 54,40");
    dir.ok("convert a.board walled.board --rect -20,-20,120,120 --edge dead");
    let walled = dir.json("settle walled.board --max 1000");
    assert_eq!(walled["period"], 30);

    dir.write("glider.rle", "3o$o$bo!");
    dir.ok("place a.board glider.rle --at -50,-50");
    let open = dir.json("settle a.board --max 1000");
    assert_eq!(answer(&open), json!([walled["lifespan"], 30, 1, walled["generation"]]));
}

#[test]
fn until_stable_looks_no_further_ahead_than_a_short_job_can_afford() {
    let dir = Workspace::new();
    dir.write("gun.rle", include_bytes!("../../data/gosper-gun.rle"));
    dir.ok(&format!("convert gun.rle a.board --generation {}", (960_u64 << 30) - 10));
    assert_eq!(dir.json("step a.board -n 100 --until-stable")["period"], Value::Null);
}

#[test]
fn a_spark_between_parting_ships_is_part_of_the_lifespan_under_any_max() {
    let dir = Workspace::new();
    dir.ok("new a.rle --size 3 --density 0.3 --rule B2/S --edge grow --seed 6");
    let lifespan = |max: u64| dir.json(&format!("settle a.rle --max {max}"))["lifespan"].take();
    assert_eq!([3, 5].map(lifespan), [Value::Null, Value::Null]);
    assert_eq!([6, 40, 1000].map(lifespan), [5, 5, 5]);
}

#[test]
fn a_board_that_is_asleep_from_an_earlier_job_is_not_taken_to_be_in_use() {
    for (object, period) in [("xp4_37bkic", 4), ("xp5_idiidiz01w1", 5), ("xp2_7", 2)] {
        let dir = Workspace::new();
        dir.ok(&format!("convert {object} b.board"));
        dir.ok("step b.board -n 24");
        assert_eq!(answer(&dir.json("settle b.board --max 100")), json!([0, period, 0, 24]));
    }
}

#[test]
fn a_report_that_cannot_be_written_goes_to_standard_error() {
    let dir = with_r_pentomino();
    dir.ok("convert r.rle r.board");
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = dir.command("settle r.board --max 10000").stdout(full).output().unwrap();
    let message = stderr(&output);
    assert_eq!(output.status.code(), Some(74), "{message}");
    assert!(message.contains("lifespan 1103") && !message.contains("again"), "{message}");
    assert_eq!(answer(&dir.json("settle r.board --max 10000")), json!([1103, 2, 6, 1104]));
}

/// Makes the disk seem full to each write that starts at `page` of a file.
#[cfg(target_os = "linux")]
fn fail_writes_at(page: u64, command: &mut std::process::Command) {
    use seccompiler::{SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

    let offset = SeccompCondition::new(3, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, page * 4096);
    let rule = SeccompRule::new(vec![offset.unwrap()]).unwrap();
    crate::seccomp::skip_calls(command, [(libc::SYS_pwrite64, vec![rule])].into(), libc::ENOSPC);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_advises_a_retry_only_while_the_board_has_not_moved() {
    const FIRST_SLOT_PAGE: u64 = 1;
    const SECOND_SLOT_PAGE: u64 = 10;
    let dir = with_r_pentomino();
    dir.ok("convert r.rle r.board");
    let settle_failing_at = |page| {
        let mut command = dir.command("settle r.board --max 10000 --json");
        fail_writes_at(page, &mut command);
        command.output().unwrap()
    };

    let before_commit = settle_failing_at(FIRST_SLOT_PAGE);
    let message = stderr(&before_commit);
    assert_eq!(before_commit.status.code(), Some(74), "{message}");
    assert!(message.contains("run the same command again"), "{message}");
    assert_eq!(dir.generation("r.board"), 0);

    let after_commit = settle_failing_at(SECOND_SLOT_PAGE);
    let message = stderr(&after_commit);
    assert_eq!(after_commit.status.code(), Some(0), "{message}");
    assert!(message.contains("the change is made") && !message.contains("again"), "{message}");
    let report = serde_json::from_slice(&after_commit.stdout).unwrap();
    assert_eq!(answer(&report), json!([1103, 2, 6, 1104]));
    assert_eq!(dir.json("verify r.board")["generation"], 1104);
}
