//! What stops a job, what it says then, and whether that advice is safe to follow.

use std::fs::File;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::shell::script;
use crate::workspace::{Workspace, signal, stderr, wait_until};

const STEP: &str = "step a.board -n 1000000000 --commit-every 10ms --json";
const GLIDER: &str = "3o$o$bo!";

/// A directory with an `a.board` that never settles.
fn restless() -> Workspace {
    let dir = Workspace::new();
    dir.ok("new a.board --size 200 --density 0.5 --edge torus --rule B2/S");
    dir
}

fn start(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn start_stepping(dir: &Workspace, command: Command) -> Child {
    let before = dir.generation("a.board");
    let job = start(command);
    wait_until(|| dir.generation("a.board") > before);
    job
}

/// The one object that a job prints with exit 75.
#[track_caller]
fn verdict(output: Output) -> Value {
    assert_eq!(output.status.code(), Some(75), "{}: {}", output.status, stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Whether the process has set a handler for SIGTERM.
fn catches_signals(job: &Child) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/status", job.id())).unwrap();
    let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
    u64::from_str_radix(caught.trim(), 16).unwrap() & 1 << (libc::SIGTERM - 1) != 0
}

#[test]
fn every_scheduler_signal_stops_a_job_and_json_says_how_far_it_got() {
    let dir = restless();
    for name in ["TERM", "USR2", "XCPU", "HUP"] {
        let target = dir.generation("a.board") + 1_000_000_000;
        // The tests themselves may be running under `nohup`.
        let command = script(&dir, &format!("exec env --default-signal=HUP \"$0\" {STEP}"));
        let job = start_stepping(&dir, command);
        signal(job.id(), name);
        let json = verdict(job.wait_with_output().unwrap());
        assert_eq!([&json["reason"], &json["signal"]], ["signal", &format!("SIG{name}")]);
        assert_eq!([&json["generation"], &json["target"]], [dir.generation("a.board"), target]);
        assert!(json["continue"].as_str().unwrap().ends_with(&format!("--to {target}")), "{json}");
    }
}

#[test]
fn ctrl_c_commits_and_ends_a_retry_loop() {
    let dir = restless();
    let step = "step a.board --to 1000000000 --commit-every 1h --stats a.csv --json";
    // In place of a second try, which would never end, the loop exits.
    let retry = format!(r#"until "$1" {step}; do exit 9; done"#);
    // The tests themselves may be a background job, which ignores SIGINT.
    let line = format!(r#"exec env --default-signal=INT bash -c '{retry}' bash "$0""#);
    let mut command = script(&dir, &line);
    command.process_group(0);
    let shell = start(command);
    wait_until(|| dir.path("a.csv").metadata().is_ok_and(|file| file.len() > 100));
    // As a terminal does, to the shell and the job alike.
    assert!(script(&dir, &format!("kill -INT -- -{}", shell.id())).status().unwrap().success());

    let output = shell.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(libc::SIGINT), "{}", output.status);
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let reached = dir.generation("a.board");
    assert!(reached > 0);
    assert_eq!([&json["signal"], &json["generation"]], [&json!("SIGINT"), &json!(reached)]);
    assert!(stderr(&output).contains("to continue: "), "{}", stderr(&output));
}

#[test]
fn a_command_with_nothing_to_keep_dies_of_ctrl_c_too() {
    let dir = Workspace::new();
    for line in ["convert - a.rle", "census -", "settle - --max 9"] {
        let mut job = start(dir.command(line));
        let _unfinished_input = job.stdin.take();
        wait_until(|| catches_signals(&job));
        signal(job.id(), "INT");
        let output = job.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(libc::SIGINT), "{line}: {}", output.status);
        assert!(stderr(&output).contains("stopped by a signal"), "{}", stderr(&output));
    }
    assert!(dir.names().is_empty());
}

#[test]
fn a_hangup_that_is_ignored_stays_ignored() {
    let dir = restless();
    let job = start_stepping(&dir, script(&dir, &format!("trap '' HUP; exec \"$0\" {STEP}")));
    signal(job.id(), "HUP");
    let reached = dir.generation("a.board");
    wait_until(|| dir.generation("a.board") > reached);
    signal(job.id(), "TERM");
    assert_eq!(verdict(job.wait_with_output().unwrap())["signal"], "SIGTERM");
}

#[test]
fn a_second_signal_exits_at_once_unless_it_is_a_repeated_cpu_limit() {
    for (name, waits) in [("XCPU", true), ("TERM", false)] {
        let dir = restless();
        // Nobody reads the statistics yet, so the job comes to a halt where it cannot commit.
        assert!(script(&dir, "mkfifo rows").status().unwrap().success());
        let job = start(dir.command(&format!("{STEP} --stats rows")));
        let mut rows = File::open(dir.path("rows")).unwrap();
        let wchan = format!("/proc/{}/wchan", job.id());
        wait_until(|| std::fs::read_to_string(&wchan).unwrap().contains("pipe_w"));
        for _ in 0..2 {
            signal(job.id(), name);
            std::thread::sleep(Duration::from_millis(600));
        }
        std::io::copy(&mut rows, &mut std::io::sink()).unwrap();
        let json = verdict(job.wait_with_output().unwrap());
        assert_eq!(json["message"].as_str().unwrap().contains("at generation"), waits, "{json}");
        assert_eq!(json["generation"], dir.generation("a.board"));
    }
}

#[test]
fn json_says_that_a_board_is_in_use() {
    let dir = restless();
    dir.ok("step a.board -n 3");
    let _held = lifeband::Board::open(dir.path("a.board"), &Default::default()).unwrap();
    let json = verdict(dir.run("step a.board --to 9 --json"));
    let facts = ["reason", "signal", "generation", "target"].map(|key| json[key].clone());
    assert_eq!(facts, [json!("in_use"), json!(null), json!(3), json!(9)]);
    assert_eq!(verdict(dir.run("new a.board --size 5 --force --json"))["reason"], "in_use");
    assert_eq!(dir.json("verify a.board")["generation"], 3);
}

#[test]
fn json_says_why_a_job_with_nothing_to_keep_stopped() {
    let dir = Workspace::new();
    let mut job = start(dir.command("convert - a.rle --json"));
    let _unfinished_input = job.stdin.take();
    wait_until(|| catches_signals(&job));
    signal(job.id(), "TERM");
    let json = verdict(job.wait_with_output().unwrap());
    assert_eq!([&json["reason"], &json["signal"]], ["signal", "SIGTERM"]);
    assert!(json["continue"].as_str().unwrap().ends_with(" convert - a.rle --json"), "{json}");
}

/// Commands that change `a.board` or `a.rle` again each time that they are run.
const CUMULATIVE: [&str; 5] = [
    "place a.board a.rle --at 5,5 --mode xor",
    "step a.board -n 5",
    "place a.board a.board --at 1,1",
    "step a.rle -n 5 -o a.rle --force",
    "convert a.board a.board --rect 1,1,50,50 --force",
];

#[test]
fn a_report_that_cannot_be_written_does_not_advise_a_repeat() {
    for line in CUMULATIVE {
        let dir = restless();
        dir.write("a.rle", GLIDER);
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = dir.command(line).stdout(full).output().unwrap();
        let message = stderr(&output);
        assert_eq!(output.status.code(), Some(74), "{line}: {message}");
        assert!(message.contains("is done") && !message.contains("again"), "{line}: {message}");
    }
}

#[test]
fn a_signal_after_the_change_does_not_advise_a_repeat() {
    for line in CUMULATIVE {
        let dir = restless();
        dir.write("a.rle", GLIDER);
        // A full standard output holds the job between its change and its exit.
        let (_reader, mut full) = UnixStream::pair().unwrap();
        full.set_nonblocking(true).unwrap();
        while full.write(&[0; 1024]).is_ok() {}
        full.set_nonblocking(false).unwrap();
        let full = std::os::fd::OwnedFd::from(full);
        let job = dir.command(line).stdout(full).stderr(Stdio::piped()).spawn().unwrap();
        let wchan = format!("/proc/{}/wchan", job.id());
        wait_until(|| std::fs::read_to_string(&wchan).unwrap().contains("sock_"));
        signal(job.id(), "TERM");
        wait_until(|| !std::fs::read_to_string(&wchan).unwrap().contains("sock_"));
        let message = stderr(&job.wait_with_output().unwrap());
        assert!(message.contains("is done") && !message.contains("again"), "{line}: {message}");
    }
}

#[test]
fn a_full_disk_midway_advises_the_target_and_not_the_count() {
    let dir = restless();
    let output = dir.run("step a.board -n 5 --stats /dev/full");
    let message = stderr(&output);
    assert_eq!(output.status.code(), Some(74), "{message}");
    assert!(message.ends_with(" --to 5\n") && !message.contains("again"), "{message}");
    dir.fails("convert a.board /dev/full --output-format rle", 74, "run the same command again");
}
