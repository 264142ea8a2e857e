//! Systems whose calls are denied or do less than they seem to, mocked with a seccomp filter.

use std::fs::File;
use std::process::{Child, Command, Stdio};

use seccompiler::{SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompRule};

use crate::batch::{FOREVER, RESTLESS};
use crate::rules::{FUTURES, RUNS};
use crate::seccomp::skip_calls;
use crate::workspace::{Workspace, stderr, wait_until};

#[derive(Clone, Copy)]
enum Call {
    Flock,
    RangeLock,
    Fadvise,
    MakeExecutable,
}

/// What a call returns that does nothing and says that it worked.
const SUCCESS: i32 = 0;

/// Makes each of `calls` do nothing, and return `errno`.
fn mock(mut command: Command, calls: &[Call], errno: i32) -> Command {
    let rules = calls.iter().map(|call| match call {
        Call::Flock => (libc::SYS_flock, Vec::new()),
        Call::Fadvise => (libc::SYS_fadvise64, Vec::new()),
        Call::MakeExecutable => {
            let length = SeccompCmpArgLen::Dword;
            let flag = libc::PROT_EXEC as u64;
            let has_flag = SeccompCondition::new(2, length, SeccompCmpOp::MaskedEq(flag), flag);
            (libc::SYS_mprotect, vec![SeccompRule::new(vec![has_flag.unwrap()]).unwrap()])
        }
        Call::RangeLock => {
            let length = SeccompCmpArgLen::Dword;
            let command = libc::F_OFD_SETLK as u64;
            let is_lock = SeccompCondition::new(1, length, SeccompCmpOp::Eq, command).unwrap();
            (libc::SYS_fcntl, vec![SeccompRule::new(vec![is_lock]).unwrap()])
        }
    });
    skip_calls(&mut command, rules.collect(), errno);
    command
}

/// Starts a job on `a.board`, and returns once it has committed.
fn start_stepping(dir: &Workspace, mut command: Command) -> Child {
    let job = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| dir.generation("a.board") > 0);
    job
}

#[test]
fn a_second_job_is_kept_out_where_flock_is_local_to_a_node() {
    let dir = Workspace::new();
    dir.ok(&format!("new a.board --size 500 {RESTLESS}"));
    let on_a_node = |line| mock(dir.command(line), &[Call::Flock], SUCCESS);
    let mut job = start_stepping(&dir, on_a_node(FOREVER));
    let codes = ["step a.board", "new a.board --size 5 --force"]
        .map(|line| on_a_node(line).output().unwrap().status.code());
    job.kill().unwrap();
    job.wait().unwrap();
    assert_eq!(codes, [Some(75); 2]);
}

#[test]
fn where_every_lock_is_local_one_of_two_jobs_gives_way() {
    for way in ["", "--band-rows 1 --depth 60"] {
        let dir = Workspace::new();
        dir.ok(&format!("new a.board --size 2100 {RESTLESS}"));
        dir.ok("convert a.board start.board");
        let line = format!("{FOREVER} {way}");
        let on_a_node = || mock(dir.command(&line), &[Call::Flock, Call::RangeLock], SUCCESS);
        let mut jobs = vec![start_stepping(&dir, on_a_node()), start_stepping(&dir, on_a_node())];
        let ended = loop {
            if let Some(ended) = jobs.iter_mut().position(|job| job.try_wait().unwrap().is_some()) {
                break jobs.remove(ended).wait_with_output().unwrap();
            }
            assert!(dir.generation("a.board") < 200_000, "both jobs go on");
        };
        jobs[0].kill().unwrap();
        jobs[0].wait().unwrap();
        assert_eq!(ended.status.code(), Some(75), "{}", stderr(&ended));
        dir.ok("verify a.board");
        dir.ok(&format!("step start.board --to {}", dir.generation("a.board")));
        dir.ok("diff a.board start.board");
    }
}

#[test]
fn without_any_locks_every_command_works_and_stepping_warns() {
    for errno in [libc::ENOSYS, libc::ENOLCK] {
        let dir = Workspace::new();
        for (line, warns) in [
            ("new a.board --size 100 --density 0.5", false),
            ("step a.board -n 5 --stats a.csv", true),
            ("convert a.board a.rle", false),
            ("render a.board a.png", false),
            ("verify a.board", false),
        ] {
            let mut command = mock(dir.command(line), &[Call::Flock, Call::RangeLock], errno);
            let output = command.output().unwrap();
            assert!(output.status.success(), "{line}: {}", stderr(&output));
            assert_eq!(stderr(&output).contains("no locks"), warns, "{line}");
        }
        assert_eq!(dir.names(), ["a.board", "a.csv", "a.png", "a.rle"]);
    }
}

#[test]
fn cold_reads_are_large_where_fadvise_does_nothing() {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let dir = Workspace::new();
    let path = directory.path().join("a.board");
    assert!(dir.command("new --size 8192 --density 0.5").arg(&path).status().unwrap().success());
    rustix::fs::fadvise(File::open(&path).unwrap(), 0, None, rustix::fs::Advice::DontNeed).unwrap();

    let mut shell = Command::new("sh");
    let script = "\"$0\" verify -q \"$1\" && cut -d ' ' -f 13 /proc/$$/stat";
    shell.args(["-c", script, env!("CARGO_BIN_EXE_lifeband")]).arg(&path);
    let output = mock(shell, &[Call::Fadvise], SUCCESS).output().unwrap();
    // Each major fault is a read of its own, and the board is 2048 pages.
    let faults: u64 = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
    assert!(faults < 200, "{faults} major faults");
}

#[test]
fn where_new_code_may_not_run_every_rule_gives_the_same_cells() {
    for (rule, population) in FUTURES {
        let dir = Workspace::new();
        dir.write("a.rle", RUNS);
        let step = |output| format!("step a.rle -n 20 --rule {rule} -o {output}");
        let mut denied =
            mock(dir.command(&step("denied.rle")), &[Call::MakeExecutable], libc::EPERM);
        let output = denied.output().unwrap();
        assert!(output.status.success(), "{rule}: {}", stderr(&output));
        assert_eq!(dir.json("info denied.rle")["population"], population, "{rule}");
        dir.ok(&step("allowed.rle"));
        dir.ok("diff denied.rle allowed.rle");
    }
}
