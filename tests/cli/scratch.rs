//! Where scratch files go, when the system's temporary folder is memory.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use crate::workspace::{Workspace, wait_until};

/// Has the folders `in` and `out`, and a pattern whose text is too long for a pipe.
fn workspace() -> Workspace {
    let dir = Workspace::on_disk();
    for folder in ["in", "out"] {
        fs::create_dir(dir.path(folder)).unwrap();
    }
    dir.ok("new in/a.rle --size 1000 --density 0.5 --edge torus --rule B2/S");
    dir
}

/// Starts a line whose pipes nobody serves, so that it stays at work.
fn start(dir: &Workspace, line: &str) -> Child {
    let mut command = dir.command(line);
    command.env("TMPDIR", "/dev/shm").stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::null()).spawn().unwrap()
}

/// The folder of a file that `job` has open, that has no name and that has been written to.
fn scratch_folder(job: &Child) -> Option<PathBuf> {
    for entry in fs::read_dir(format!("/proc/{}/fd", job.id())).ok()?.flatten() {
        let Ok(target) = fs::read_link(entry.path()) else { continue };
        let is_nameless = target.to_string_lossy().ends_with("(deleted)");
        if is_nameless && entry.path().metadata().is_ok_and(|file| file.len() > 0) {
            return Some(target.parent()?.to_owned());
        }
    }
    None
}

/// Waits for a scratch file, and then ends the job.
fn await_scratch_folder(mut job: Child) -> PathBuf {
    wait_until(|| scratch_folder(&job).is_some());
    let folder = scratch_folder(&job);
    job.kill().unwrap();
    job.wait().unwrap();
    folder.unwrap()
}

#[test]
fn scratch_files_lie_beside_the_output_or_else_the_input() {
    let dir = workspace();
    let memory = tempfile::tempdir_in("/dev/shm").unwrap();
    let in_memory = format!("step in/a.rle -n 1e12 -o {}/b.rle", memory.path().display());
    for (line, folder) in [
        ("step in/a.rle -n 1e12 -o out/b.rle", "out"),
        ("step in/a.rle -n 1e12 -o out/b.rle --scratch-dir in", "in"),
        ("step in/a.rle -n 1e12 --json", "in"),
        ("convert in/a.rle -", "in"),
        ("convert in/a.rle /dev/stdout", "in"),
        (&in_memory, "in"),
    ] {
        let expected = dir.path(folder).canonicalize().unwrap();
        assert_eq!(await_scratch_folder(start(&dir, line)), expected, "{line}");
    }
}

#[test]
fn a_pipe_is_copied_to_the_disk_of_the_output() {
    let dir = workspace();
    let scratch_folder_of = |line| {
        let mut job = start(&dir, line);
        job.stdin.as_mut().unwrap().write_all(&dir.read("in/a.rle")).unwrap();
        await_scratch_folder(job)
    };
    for line in [
        "step - -o out/b.board",
        "convert - out/b.rle",
        "render - out/b.png",
        "diff - in/a.rle -o out/b.rle",
    ] {
        assert_eq!(scratch_folder_of(line), dir.path("out").canonicalize().unwrap(), "{line}");
    }
    assert!(!scratch_folder_of("info -").starts_with("/dev/shm"));
}

#[test]
fn a_board_outlives_the_folder_that_it_was_read_from() {
    let dir = workspace();
    let board = lifeband::Board::import(dir.path("in/a.rle"), &Default::default()).unwrap();
    fs::remove_dir_all(dir.path("in")).unwrap();
    assert_eq!(board.copy().unwrap().info(), board.info());
}
