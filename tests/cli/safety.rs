//! Ways to lose a board: damaged work, other commands beside a job, and names that change under it.

use std::fs;
use std::process::Child;

use crate::batch::{FOREVER, RESTLESS, start, start_stepping};
use crate::workspace::{Workspace, signal, stderr, wait_until};

/// Starts `line` on a fresh `a.board`, and stops it once it has written a few blocks.
fn stop_inside_a_pass(dir: &Workspace, line: &str) {
    let job = start(dir, &format!("{line} --band-rows 1 --threads 1 --commit-every 10ms"));
    wait_until(|| bytes_written_by(&job) > 200_000);
    signal(job.id(), "TERM");
    let message = stderr(&job.wait_with_output().unwrap());
    assert!(message.contains("part of the way"), "{message}");
}

fn bytes_written_by(job: &Child) -> u64 {
    let counts = fs::read_to_string(format!("/proc/{}/io", job.id())).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse().ok()).unwrap()
}

#[test]
fn damaged_work_of_an_unfinished_pass_is_done_again() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 960x30000 {RESTLESS}"));
    dir.ok("step a.board --to 400 -o expected.board");
    let before = dir.read("a.board");
    stop_inside_a_pass(&dir, "step a.board --to 400 --depth 400");

    let mut bytes = dir.read("a.board");
    let is_new_cells = |&at: &usize| {
        before.get(at..at + 4096).is_none_or(|old| old == [0; 4096])
            && bytes[at..at + 4096].iter().filter(|&&byte| byte != 0).count() > 2500
    };
    let at = (0..bytes.len() - 4096).step_by(4096).find(is_new_cells).unwrap();
    bytes[at + 2000] ^= 1;
    dir.write("a.board", bytes);

    dir.warns("verify a.board", "done again");
    dir.warns("step a.board --to 400", "done again");
    dir.ok("verify a.board");
    dir.ok("diff a.board expected.board");
}

#[test]
fn a_pass_is_never_dropped_in_silence() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 9600x9000 {RESTLESS}"));
    stop_inside_a_pass(&dir, "step a.board --to 4000 --depth 4000 --stats a.csv");
    fs::copy(dir.path("a.board"), dir.path("b.board")).unwrap();
    dir.warns("step b.board --to 1", "dropping the unfinished pass to generation 4000");

    for (flags, words) in [
        ("--memory 16M", "because it needs a larger memory budget"),
        ("--stats-every 7", "because it was not counting these statistics"),
    ] {
        fs::copy(dir.path("a.board"), dir.path("b.board")).unwrap();
        let mut job = start(&dir, &format!("step b.board --to 4000 --stats - {flags}"));
        let mut warning = String::new();
        let mut messages = std::io::BufReader::new(job.stderr.take().unwrap());
        std::io::BufRead::read_line(&mut messages, &mut warning).unwrap();
        job.kill().unwrap();
        job.wait().unwrap();
        assert!(warning.contains(words), "{warning}");
    }
}

#[test]
fn refused_commands_do_not_disturb_a_job_that_grows() {
    let dir = Workspace::new();
    dir.write("glider.rle", "3o$o$bo!");
    dir.ok("convert glider.rle g.board");
    // Whoever takes the temporary name, however briefly, would remove this.
    dir.write(".g.board.lifeband-tmp", "a job's");
    dir.fails("new g.board --size 5", 2, "already exists");
    assert_eq!(dir.text(".g.board.lifeband-tmp"), "a job's");

    std::thread::scope(|scope| {
        let jobs = scope.spawn(|| (0..40).for_each(|_| _ = dir.ok("step g.board -n 40000")));
        while !jobs.is_finished() {
            dir.fails("new g.board --size 5", 2, "already exists");
        }
    });
    assert_eq!(dir.json("verify g.board")["bbox"], serde_json::json!([-400_000, -400_000, 3, 3]));
    assert_eq!(dir.names(), ["g.board", "glider.rle"]);
}

#[test]
fn a_job_whose_board_is_moved_leaves_the_new_owner_of_the_name_alone() {
    let dir = Workspace::new();
    dir.write("glider.rle", "3o$o$bo!");
    dir.ok("convert glider.rle a.board");
    // HashLife could take a glider to the end before the job is stopped.
    let job = start_stepping(&dir, &format!("{FOREVER} --engine bands"));
    signal(job.id(), "STOP");
    fs::rename(dir.path("a.board"), dir.path("moved.board")).unwrap();
    dir.ok("new other.board --size 77");
    fs::rename(dir.path("other.board"), dir.path("a.board")).unwrap();
    let other = dir.read("a.board");
    signal(job.id(), "CONT");

    let output = job.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(74), "{}", stderr(&output));
    assert!(dir.read("a.board") == other);
    assert_eq!(dir.json("verify moved.board")["population"], 5);
}

#[test]
fn a_job_whose_board_is_removed_does_not_report_success() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 500 {RESTLESS}"));
    let job = start_stepping(&dir, "step a.board --to 2000000 --commit-every 10ms");
    fs::remove_file(dir.path("a.board")).unwrap();
    let output = job.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(74), "{}", stderr(&output));
    assert!(stderr(&output).contains("a.board: the file was removed"), "{}", stderr(&output));
}

#[test]
fn a_new_board_does_not_replace_one_that_appeared_while_it_was_made() {
    let dir = Workspace::new();
    let job = start(&dir, "new a.board --size 30000 --density 0.3 --threads 1");
    wait_until(|| dir.path(".a.board.lifeband-tmp").exists());
    dir.write("a.board", "somebody's");
    let output = job.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(74), "{}", stderr(&output));
    assert_eq!((dir.text("a.board"), dir.names().len()), ("somebody's".into(), 1));
}

#[test]
fn a_b0_step_that_would_fill_the_disk_is_refused_at_once() {
    let dir = Workspace::new();
    let free = rustix::fs::statvfs(dir.path("")).map(|disk| disk.f_bavail * disk.f_frsize).unwrap();
    dir.ok(&format!("new a.board --size {} --rule B0/S", (free * 16).isqrt()));
    dir.fails("step a.board", 74, "no space: it needs");
}
