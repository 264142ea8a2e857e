//! Jobs that are killed, signalled, locked out or run out of room.

use std::fs::File;
use std::process::{Child, Command, Stdio};

use crate::workspace::{Workspace, signal, stderr, wait_until};

/// A rule under which a soup never settles, so that a job lasts as long as a test needs.
pub const RESTLESS: &str = "--density 0.5 --edge torus --rule B2/S";
pub const FOREVER: &str = "step a.board --to 1000000000 --commit-every 10ms";

pub fn start(dir: &Workspace, line: &str) -> Child {
    dir.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Starts a job on `a.board`, and returns once it has committed.
pub fn start_stepping(dir: &Workspace, line: &str) -> Child {
    let before = dir.generation("a.board");
    let job = start(dir, line);
    wait_until(|| dir.generation("a.board") > before);
    job
}

/// `LIFEBAND_KILLS=200` makes this a long test.
#[test]
fn a_job_killed_at_random_ends_as_an_undisturbed_one() {
    let wanted = std::env::var("LIFEBAND_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut kills = 0;
    let job = "--to 900 --snapshot-every 400 --commit-every 20ms";
    for edge in ["torus", "grow", "dead"].iter().cycle() {
        let dir = Workspace::new();
        dir.ok(&format!("new a.board --size 4100x3100 --density 0.4 --edge {edge}"));
        let started = std::time::Instant::now();
        dir.ok(&format!(
            "step a.board {job} -o whole.board --stats whole.csv --snapshot whole{{gen}}.pbm"
        ));
        let longest_life = started.elapsed() / 3;
        for attempt in 0.. {
            let way = random
                .choice([
                    "",
                    "--memory 16M --threads 1",
                    "--band-rows 1",
                    "--band-rows 2000 --depth 100",
                ])
                .unwrap();
            let mut child = start(
                &dir,
                &format!("step a.board {job} --stats a.csv --snapshot a{{gen}}.pbm {way}"),
            );
            std::thread::sleep(longest_life.mul_f64(random.f64() + f64::from(attempt) / 20.0));
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            dir.ok("verify a.board");
            match output.status.code() {
                None => kills += 1,
                Some(0) => break,
                Some(_) => panic!("{}", stderr(&output)),
            }
        }
        dir.ok("diff a.board whole.board");
        for end in [".csv", "0.pbm", "400.pbm", "800.pbm"] {
            assert!(
                dir.read(&format!("a{end}")) == dir.read(&format!("whole{end}")),
                "{edge}: {end}"
            );
        }
        assert_eq!(dir.names().len(), 10, "{:?}", dir.names());
        if kills >= wanted {
            println!("{kills} kills");
            break;
        }
    }
}

#[test]
fn a_signal_keeps_the_work_and_prints_the_line_that_continues() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 2100 {RESTLESS}"));
    for (name, way) in [("TERM", ""), ("USR1", "--band-rows 1")] {
        let target = dir.generation("a.board") + 1_000_000_000;
        let job =
            start_stepping(&dir, &format!("step a.board -n 1000000000 --commit-every 10ms {way}"));
        signal(job.id(), name);
        let output = job.wait_with_output().unwrap();
        let message = stderr(&output);
        assert_eq!(output.status.code(), Some(75), "{message}");
        assert!(
            message.contains(&format!("at generation {} ", dir.generation("a.board"))),
            "{message}"
        );
        assert!(
            message.ends_with(&format!(" --to {target}\n")) && !message.contains(" -n "),
            "{message}"
        );
        dir.ok("verify a.board");
    }
}

#[test]
fn a_signal_commits_work_that_no_timer_would_have() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 100 {RESTLESS}"));
    let job = start(&dir, "step a.board --to 1000000000 --commit-every 1h --stats a.csv");
    wait_until(|| dir.path("a.csv").metadata().is_ok_and(|file| file.len() > 100));
    assert_eq!(dir.generation("a.board"), 0);
    // As `timeout` does, to the process and then to its group.
    let twice = format!("kill -TERM {0}; kill -USR1 {0} || true", job.id());
    assert!(Command::new("sh").args(["-c", &twice]).status().unwrap().success());
    assert_eq!(job.wait_with_output().unwrap().status.code(), Some(75));
    let reached = dir.generation("a.board");
    assert!(reached > 0);
    assert_eq!(dir.text("a.csv").lines().count() as u64, reached + 2);
}

#[test]
fn a_second_job_is_told_to_try_again_while_readers_work() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 500 {RESTLESS}"));
    let mut job = start_stepping(&dir, FOREVER);
    dir.write("cell.rle", "o!");
    for line in [
        "step a.board",
        "place a.board cell.rle --at 0,0",
        "convert cell.rle a.board --force",
        "new a.board --size 5 --force",
    ] {
        dir.fails(line, 75, "in use");
    }
    dir.ok("verify a.board");
    dir.ok("convert a.board a.pbm");
    job.kill().unwrap();
    job.wait().unwrap();
    dir.ok("step a.board");
    assert_eq!(dir.names(), ["a.board", "a.pbm", "cell.rle"]);
}

#[test]
fn a_board_truncated_under_a_job_gets_a_message() {
    for way in ["", "--band-rows 1 --depth 1"] {
        let dir = Workspace::new();
        dir.ok(&format!("new a.board --size 2100 {RESTLESS}"));
        let job = start_stepping(&dir, &format!("{FOREVER} {way}"));
        File::options().write(true).open(dir.path("a.board")).unwrap().set_len(100_000).unwrap();
        let output = job.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(65 | 74)), "{}", output.status);
        assert!(
            stderr(&output).contains("a.board") && stderr(&output).contains("truncated"),
            "{}",
            stderr(&output)
        );
    }
}

#[test]
fn a_file_size_limit_is_an_error_and_the_last_commit_stands() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 2000 --density 0.5");
    dir.write("seed.rle", "x = 1, y = 1, rule = B1/S012345678\no!");
    dir.ok("convert seed.rle seed.board");
    for (line, words) in [
        ("step a.board", "last commit stands"),
        ("new b.board --size 3000 --density 0.5", "size limit"),
        ("step seed.board -n 1200", "last commit stands"),
    ] {
        let script = format!("ulimit -f 1000; exec \"$0\" {line}");
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_lifeband")])
            .current_dir(dir.path(""))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(74), "{line}: {}", stderr(&output));
        assert!(stderr(&output).contains(words), "{line}: {}", stderr(&output));
    }
    assert_eq!(dir.names(), ["a.board", "seed.board", "seed.rle"]);
    assert_eq!(dir.json("verify a.board")["generation"], 0);
    assert_eq!(dir.json("step seed.board --to 1200")["width"], 2401);
}

#[test]
fn a_board_that_cannot_fit_the_disk_is_refused_at_once() {
    let dir = Workspace::new();
    let free = rustix::fs::statvfs(dir.path("")).map(|disk| disk.f_bavail * disk.f_frsize).unwrap();
    for side in [(free * 16).isqrt(), 1 << 60] {
        dir.fails(&format!("new a.board --size {side} --density 0.5"), 74, "a.board");
        assert!(dir.names().is_empty());
    }
}

#[test]
fn a_closed_output_pipe_is_no_error() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 1000 --density 0.5");
    for line in
        ["info a.board", "step a.board -o - --output-format csv", "step a.board -n 9 --stats -"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = dir.command(line).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()), "{line}");
    }
    assert_eq!(dir.generation("a.board"), 9);
}

#[test]
#[cfg(not(feature = "mpi"))]
fn mpi_without_the_feature_says_how_to_get_it() {
    Workspace::new().fails("step a.board --mpi", 2, "--features mpi");
}
