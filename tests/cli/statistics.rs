//! `--stats` on a file that is already there: no history is lost, and a retry leaves no litter.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::workspace::{Workspace, stderr};

/// `a.board` and `a.csv` at generation 100, with `start.board` at 0 and a `block.rle` to place.
fn with_history() -> Workspace {
    let dir = Workspace::new();
    dir.write("block.rle", "9o$9o$9o$9o!");
    dir.ok("new a.board --size 100 --density 0.4 --edge torus");
    dir.ok("convert a.board start.board");
    dir.ok("step a.board --to 100 --stats a.csv");
    dir
}

fn extra_files(dir: &Workspace) -> Vec<String> {
    dir.names().into_iter().filter(|name| name.contains(".old") || name.starts_with('.')).collect()
}

/// The line must keep the old `a.csv` and say so, and write what it writes to a new file.
#[track_caller]
fn assert_sets_aside(dir: &Workspace, line: &str) {
    let old = dir.read("a.csv");
    dir.ok(&format!("{line} -o fresh.pbm --stats fresh.csv"));
    dir.warns(&format!("{line} --stats a.csv"), "kept as a.csv.old1");
    assert!(dir.read("a.csv.old1") == old, "{line}");
    assert_eq!(dir.text("a.csv"), dir.text("fresh.csv"), "{line}");
    assert_eq!(extra_files(dir), ["a.csv.old1"]);
}

/// The line must succeed without a warning.
#[track_caller]
fn assert_is_silent(dir: &Workspace, line: &str) {
    let output = dir.run(line);
    assert_eq!((output.status.code(), stderr(&output).as_str()), (Some(0), ""), "{line}");
}

#[test]
fn another_boards_rows_are_never_kept() {
    for (change, flags) in [
        ("step b.board --to 5", ""),
        ("step b.board --to 5", "--stats-carry-on"),
        ("step b.board --to 5 --stats b.csv --stats-every 10", ""),
        ("step b.board --to 5 --stats b.csv --stats-every 10", "--stats-carry-on"),
        ("step b.board --to 105", ""),
    ] {
        let dir = Workspace::new();
        dir.ok("new a.board --size 100 --density 0.4 --seed 1");
        dir.ok("new b.board --size 100 --density 0.3 --seed 2");
        dir.ok("step a.board --to 100 --stats a.csv --stats-every 10");
        dir.ok(change);
        assert_sets_aside(&dir, &format!("step b.board -n 20 --stats-every 10 {flags}"));
    }
}

#[test]
fn a_changed_row_is_not_taken_for_the_boards_own() {
    let dir = with_history();
    dir.write("a.csv", dir.text("a.csv").replace("\n50,", "\n50,1"));
    assert_sets_aside(&dir, "step a.board --to 110");
}

#[test]
fn an_edit_between_two_rows_ends_a_history() {
    let dir = with_history();
    dir.ok("step a.board -n 5");
    dir.ok("place a.board block.rle --at 5,5");
    assert_sets_aside(&dir, "step a.board --to 120 --stats-every 10");
}

#[test]
fn force_keeps_the_copy_too() {
    assert_sets_aside(&with_history(), "step start.board --to 10 --force");
}

#[test]
fn a_history_goes_on_under_another_name_and_from_a_copy_of_the_board() {
    let dir = with_history();
    dir.ok("step start.board --to 130 --stats whole.csv");
    fs::rename(dir.path("a.csv"), dir.path("b.csv")).unwrap();
    dir.ok("convert a.board b.board");
    assert_is_silent(&dir, "step b.board --to 110 -o c.board --stats b.csv");
    assert_is_silent(&dir, "step c.board --to 130 -o c.rle --stats b.csv");
    assert_eq!(dir.text("b.csv"), dir.text("whole.csv"));
}

#[test]
fn hashlife_commits_its_rows_too() {
    let dir = Workspace::new();
    dir.ok("convert xq4_153 a.board");
    for target in [10, 30] {
        let flags = "--engine hashlife --stats a.csv --stats-every 10";
        assert_is_silent(&dir, &format!("step a.board --to {target} {flags}"));
    }
    assert_eq!(dir.text("a.csv"), "generation,population\n0,5\n10,5\n20,5\n30,5\n");
}

#[test]
fn a_pattern_file_continues_a_history_only_on_the_users_word() {
    let dir = with_history();
    dir.ok("convert a.board a.rle");
    dir.ok("step start.board --to 110 --stats whole.csv");
    dir.write("carried.csv", dir.read("a.csv"));
    assert_is_silent(&dir, "step a.rle --to 110 --stats carried.csv --stats-carry-on");
    assert_eq!(dir.text("carried.csv"), dir.text("whole.csv"));
    assert_sets_aside(&dir, "step a.rle --to 110");
}

#[test]
fn a_row_that_follows_the_last_pass_is_the_boards_own() {
    let dir = Workspace::new();
    let flags = "--stats a.csv --stats-every 10 --stats-columns births";
    dir.ok("convert xp2_7 a.board");
    // The births of generation 10 are known only once that generation has been committed.
    dir.ok(&format!("step a.board --to 10 {flags}"));
    dir.ok("step a.board --to 15");
    assert_is_silent(&dir, &format!("step a.board --to 20 {flags}"));
    assert_eq!(dir.text("a.csv"), "generation,population,births\n0,3,2\n10,3,2\n20,3,2\n");
}

#[test]
fn a_history_is_set_aside_after_an_edit_a_gap_or_a_change_of_board() {
    for (change, line, rows) in [
        ("place a.board block.rle --at 5,5", "step a.board --to 110", 11),
        ("step a.board -n 5", "step a.board --to 110", 6),
        ("new b.board --size 50 --density 0.5", "step b.board --to 200", 201),
        // These three agree with the old file at the start.
        ("info a.board", "step start.board --to 10", 11),
        ("info a.board", "step start.board --to 100 --stats-every 50", 3),
        ("convert start.board b.board --rule B36/S23", "step b.board --to 200", 201),
    ] {
        let dir = with_history();
        dir.ok(change);
        assert_sets_aside(&dir, line);
        assert_eq!(dir.text("a.csv").lines().count(), 1 + rows, "{line}");
    }
}

#[test]
fn what_lifeband_did_not_write_is_set_aside() {
    let rows = with_history().text("a.csv");
    for contents in [
        rows.replace('\n', "\r\n"),
        rows.replace("\n50,", "\nxx,"),
        rows.clone() + "# the second try\n",
        rows.clone() + "3,4\n",
    ] {
        let dir = with_history();
        dir.write("a.csv", contents);
        assert_sets_aside(&dir, "step start.board --to 70");
    }
}

#[test]
fn a_run_that_ends_early_sets_aside_the_rows_that_it_never_came_to() {
    let dir = Workspace::new();
    dir.write("block.rle", "2o$2o!");
    dir.ok("step block.rle --to 500 --stats a.csv");
    assert_sets_aside(&dir, "step block.rle --to 500 --until-stable");
}

#[test]
fn the_copy_replaces_nothing_and_is_as_private_as_the_original() {
    let dir = with_history();
    let old = dir.text("a.csv");
    dir.write("a.csv.old1", "");
    symlink("nowhere", dir.path("a.csv.old2")).unwrap();
    dir.write(".a.csv.old.lifeband-tmp", "left by a kill");
    fs::set_permissions(dir.path("a.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    dir.warns("step start.board --stats a.csv", "kept as a.csv.old3");
    assert_eq!((dir.text("a.csv.old1"), dir.text("a.csv.old3")), (String::new(), old));
    assert_eq!(dir.path("a.csv.old3").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(extra_files(&dir), ["a.csv.old1", "a.csv.old2", "a.csv.old3"]);
}

#[test]
fn what_a_crash_leaves_is_continued_in_place_and_in_silence() {
    let dir = with_history();
    let whole = dir.read("a.csv");
    let torn = |at: usize, filler| {
        let mut bytes = whole.clone();
        bytes[at..at + 100].fill(filler);
        bytes
    };
    let cut = |length: usize| whole[..length].to_vec();
    for left in [cut(0), cut(7), vec![0; 600], cut(300), whole.clone(), torn(99, 0), torn(99, 255)]
    {
        dir.write("a.csv", left);
        assert_is_silent(&dir, "step start.board --to 100 -o out.rle --stats a.csv");
        assert_eq!(dir.read("a.csv"), whole);
        assert_eq!(extra_files(&dir), [""; 0]);
    }
}

#[test]
fn a_history_is_carried_on_across_an_edit_or_a_gap_however_often_it_is_tried() {
    for (change, first_new) in
        [("place a.board block.rle --at 5,5", 101), ("step a.board -n 5", 105)]
    {
        let dir = with_history();
        dir.ok(change);
        dir.ok("step a.board --to 120 -o out.rle --stats new.csv");
        let new = dir.text("new.csv");
        let expected =
            dir.text("a.csv") + &new[new.find(&format!("\n{first_new},")).unwrap() + 1..];
        // The first leaves rows ahead of the board, as a kill does.
        for way in ["--to 110 -o out.rle", "--to 120", "--to 120"] {
            dir.ok(&format!("step a.board {way} --stats a.csv --stats-carry-on"));
        }
        assert_eq!(dir.text("a.csv"), expected);
        assert_eq!(extra_files(&dir), [""; 0]);
    }
}

#[test]
fn more_columns_come_in_the_order_given_and_are_continued() {
    let dir = Workspace::new();
    dir.write("a.rle", "3o!");
    dir.ok("convert a.rle a.board");
    for generation in [0, 1, 2] {
        dir.ok(&format!(
            "step a.board --to {generation} --stats a.csv --stats-columns bbox,deaths,active,births"
        ));
    }
    let rows = "0,3,0,0,3,1,2,0,2\n1,3,1,-1,1,3,2,0,2\n2,3,0,0,3,1,2,0,2\n";
    assert_eq!(
        dir.text("a.csv"),
        format!("generation,population,x,y,width,height,deaths,active,births\n{rows}")
    );
    assert!(extra_files(&dir).is_empty());

    dir.warns("step a.board --stats a.csv --stats-columns births", "kept as a.csv.old1");
    assert_eq!(dir.text("a.csv"), "generation,population,births\n2,3,2\n3,3,2\n");
    dir.fails("step a.board --stats a.csv --stats-columns births,births", 2, "twice");
    dir.fails("step a.board --stats a.csv --stats-columns age", 2, "the columns births, deaths");
}

/// Here a block falls asleep between two rows, at a time when only its margin is active.
#[test]
fn commits_between_rows_do_not_forget_the_oscillators() {
    let dir = Workspace::new();
    let rule = "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e";
    dir.ok(&format!("new a.board --size 500 --density 0.05 --seed 2 --edge cross --rule {rule}"));
    let step = "step a.board --to 900 --stats-columns births";
    dir.ok(&format!("{step} -o b.board --stats all.csv"));
    dir.ok(&format!("{step} --stats some.csv --stats-every 60 --commit-every 0.000001s"));
    let all = dir.text("all.csv");
    let some = dir.text("some.csv");
    let expected: Vec<_> = all.lines().skip(1).step_by(60).collect();
    assert_eq!(some.lines().skip(1).collect::<Vec<_>>(), expected);
}
