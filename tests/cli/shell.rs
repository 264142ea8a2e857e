//! Runs `lifeband` from bash, for tests that need a shell feature such as `ulimit` or redirection.

use std::process::Command;

use crate::workspace::Workspace;

/// Returns a command that will run `text` as a bash script in `dir`. In the script, `"$0"` is the
/// path of `lifeband`.
pub fn script(dir: &Workspace, text: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-c", text, env!("CARGO_BIN_EXE_lifeband")]).current_dir(dir.path(""));
    command
}
