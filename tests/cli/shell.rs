//! Runs `lifeband` from a shell, for what only a shell can arrange.

use std::process::Command;

use crate::workspace::Workspace;

/// A bash script in which `"$0"` is `lifeband`, not yet started.
pub fn script(dir: &Workspace, text: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-c", text, env!("CARGO_BIN_EXE_lifeband")]).current_dir(dir.path(""));
    command
}
