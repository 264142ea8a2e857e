//! `step --mpi`, under a real `mpirun` that stays on this machine.

use std::process::{Child, Command, Output, Stdio};

use crate::sizes::{FAR_GLIDERS, assert_far_gliders_have_flown};
use crate::workspace::{Workspace, signal, stderr, wait_until};

/// Starts one rank in each of `directories` of the workspace.
fn start_in(dir: &Workspace, directories: &[&str], line: &str) -> Child {
    let mut command = Command::new("mpirun");
    let is_root = std::os::unix::fs::MetadataExt::uid(&dir.path("").metadata().unwrap()) == 0;
    command.args(is_root.then_some("--allow-run-as-root"));
    command.args(
        "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --bind-to none".split(' '),
    );
    for (rank, directory) in directories.iter().enumerate() {
        command.args((rank > 0).then_some(":"));
        command
            .args(["-np", "1", "--host", &format!("localhost:{}", directories.len()), "--wdir"])
            .arg(dir.path(directory));
        command.arg(env!("CARGO_BIN_EXE_lifeband")).args(line.split_whitespace()).args([
            "--mpi",
            "--threads",
            "1",
        ]);
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn start(dir: &Workspace, ranks: usize, line: &str) -> Child {
    start_in(dir, &vec![""; ranks], line)
}

#[track_caller]
fn finish(job: Child, code: i32) -> Output {
    let output = job.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{}", stderr(&output));
    output
}

/// The process of one rank of a job.
fn process_of(job: &Child, rank: usize) -> u32 {
    let children = std::fs::read_dir("/proc").unwrap().filter_map(|entry| {
        let process: u32 = entry.ok()?.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.contains(&format!("\nPPid:\t{}\n", job.id())).then_some(process)
    });
    // Open MPI starts the ranks in order.
    let mut children: Vec<_> = children.collect();
    children.sort_unstable();
    children[rank]
}

#[test]
fn any_number_of_ranks_gives_what_one_process_does() {
    // The small board is one block, so most ranks have nothing to do.
    for (size, edge) in
        [("3000x2100", "dead"), ("3000x2100", "torus"), ("2000x1100", "grow"), ("200x100", "torus")]
    {
        let dir = Workspace::new();
        dir.ok(&format!("new a.board --size {size} --density 0.4 --edge {edge}"));
        let expected = dir.json("step a.board --to 200 -o alone.board --stats alone.csv");
        for ranks in [1, 2, 3, 5] {
            let line = format!(
                "step a.board --to 200 -o {ranks}.board --stats {ranks}.csv --depth 70 --json"
            );
            // Were any rank but 0 to print, this would not be one object.
            let result: serde_json::Value =
                serde_json::from_slice(&finish(start(&dir, ranks, &line), 0).stdout).unwrap();
            assert_eq!(result["population"], expected["population"]);
            dir.ok(&format!("diff alone.board {ranks}.board"));
            assert_eq!(dir.text(&format!("{ranks}.csv")), dir.text("alone.csv"));
        }
    }
}

#[test]
fn ranks_step_gliders_far_apart_in_a_small_file() {
    for way in ["", "--band-rows 1"] {
        let dir = Workspace::new();
        dir.write("a.rle", FAR_GLIDERS);
        finish(start(&dir, 2, &format!("step a.rle --to 4400 -o a.board --memory 16M {way}")), 0);
        assert_far_gliders_have_flown(&dir);
    }
}

#[test]
fn killing_or_signalling_any_rank_loses_nothing() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 4000x3100 --density 0.4 --edge torus --rule B2/S");
    dir.ok("convert a.board start.board");
    let line =
        "step a.board --to 1000000000 --stats a.csv --commit-every 10ms --band-rows 1 --depth 120";
    for (ranks, victim, name) in
        [(3, 0, "KILL"), (3, 1, "KILL"), (3, 2, "KILL"), (2, 1, "USR1"), (2, 0, "TERM")]
    {
        let before = dir.generation("a.board");
        let job = start(&dir, ranks, line);
        wait_until(|| dir.generation("a.board") > before);
        dir.fails("step a.board", 75, "in use");
        dir.ok("verify a.board");
        signal(process_of(&job, victim), name);
        let output = finish(job, if name == "KILL" { 128 + 9 } else { 75 });
        assert_eq!(stderr(&output).matches("to continue").count(), usize::from(name != "KILL"));
        dir.ok("verify a.board");
    }
    let target = dir.generation("a.board") + 250;
    finish(start(&dir, 2, &format!("step a.board --to {} --stats a.csv", target - 10)), 0);
    dir.ok(&format!("step a.board --to {target} --stats a.csv"));
    dir.ok(&format!("step start.board --to {target} --stats alone.csv"));
    dir.ok("diff a.board start.board");
    assert_eq!(dir.text("a.csv"), dir.text("alone.csv"));
}

#[test]
fn what_ranks_cannot_do_is_refused_before_any_work() {
    let dir = Workspace::new();
    dir.write("glider.rle", "3o$o$bo!");
    dir.ok("new a.board --size 100 --density 0.5");
    std::fs::create_dir(dir.path("elsewhere")).unwrap();
    std::fs::copy(dir.path("a.board"), dir.path("elsewhere/a.board")).unwrap();
    for (directories, line, code, words) in [
        (["", ""], "step glider.rle", 2, "every rank"),
        (["", ""], "step a.board -o out.rle", 2, "every rank"),
        (
            ["", "elsewhere"],
            "step a.board",
            74,
            "rank 1: a.board: is not the file that rank 0 sees",
        ),
    ] {
        let message = stderr(&finish(start_in(&dir, &directories, line), code));
        assert_eq!(message.matches(words).count(), 1, "{message}");
    }
    assert_eq!(dir.names(), ["a.board", "elsewhere", "glider.rle"]);
    assert_eq!(dir.generation("a.board"), 0);
}

#[test]
fn tasks_that_did_not_join_one_world_are_refused() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.5");
    let run_alone = |variables: &[(&str, &str)]| {
        let mut command = dir.command("step a.board --mpi");
        command.env("OMPI_MCA_ess_singleton_isolated", "1").env("OMPI_MCA_pml", "ob1");
        command.env("OMPI_MCA_btl", "self").envs(variables.iter().copied()).output().unwrap()
    };
    for variable in ["SLURM_STEP_NUM_TASKS", "PMI_SIZE"] {
        let output = run_alone(&[(variable, "4")]);
        assert_eq!(output.status.code(), Some(2), "{}", stderr(&output));
        assert!(stderr(&output).contains("started 4 tasks"), "{}", stderr(&output));
    }
    assert_eq!(dir.generation("a.board"), 0);
    // An allocation's size is not a launch's, and the innermost launcher is the one that counts.
    assert!(run_alone(&[("SLURM_NTASKS", "4")]).status.success());
    assert!(run_alone(&[("SLURM_STEP_NUM_TASKS", "4"), ("PMI_SIZE", "1")]).status.success());
}

#[test]
fn rank_0_writes_the_animation_that_one_process_does() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 2000x1100 --density 0.4 --edge grow");
    let job = "step a.board --to 25 --snapshot-every 10 --width 200";
    dir.ok(&format!("{job} -o alone.board --animate alone.gif"));
    finish(start(&dir, 2, &format!("{job} -o team.board --animate team.gif")), 0);
    assert!(dir.read("team.gif") == dir.read("alone.gif"));
}
