//! The Slurm scripts of the docs, with stand-ins for Slurm's commands.

use std::process::Command;

use crate::workspace::Workspace;

const BATCH: &str = include_str!("../../docs/batch.md");
const CLUSTER: &str = include_str!("../../docs/cluster.md");
const STAND_INS: &str = r#"
srun() { echo "$*" > srun.txt; echo "{\"reason\":\"$REASON\"}"; return "$STATUS"; }
scontrol() { echo "$*" > scontrol.txt; }
"#;

/// Runs the script of `page`, in which `srun` ends with `status` for `reason`.
fn run_script(page: &str, status: i32, reason: &str, restarts: Option<&str>) -> Workspace {
    let script = page.split_once("#!/bin/bash").unwrap().1.split_once("```").unwrap().0;
    let dir = Workspace::new();
    dir.write("soup.board", "");
    let output = Command::new("bash")
        .args(["-c", &format!("{STAND_INS}{script}")])
        .current_dir(dir.path(""))
        .env_remove("SLURM_RESTART_COUNT")
        .envs([("SLURM_JOB_ID", "7"), ("SLURM_CPUS_PER_TASK", "3")])
        .envs([("STATUS", status.to_string().as_str()), ("REASON", reason)])
        .envs(restarts.map(|count| ("SLURM_RESTART_COUNT", count)))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(status));
    dir
}

#[test]
fn the_scripts_requeue_only_after_a_signal_and_not_for_ever() {
    for page in [BATCH, CLUSTER] {
        for (status, reason, restarts, requeues) in [
            (75, "signal", None, true),
            (75, "signal", Some("19"), true),
            (75, "signal", Some("20"), false),
            (75, "in_use", None, false),
            (74, "", None, false),
            (0, "", None, false),
        ] {
            let dir = run_script(page, status, reason, restarts);
            assert_eq!(dir.path("scontrol.txt").exists(), requeues, "{reason} {restarts:?}");
        }
    }
}

#[test]
fn the_scripts_tell_srun_what_it_does_not_inherit() {
    for (page, flags) in [(BATCH, "-c 3 "), (CLUSTER, "--mpi=pmix -c 3 ")] {
        let line = run_script(page, 0, "", None).text("srun.txt");
        assert!(line.starts_with(flags) && line.contains(" --json"), "{line}");
    }
}
