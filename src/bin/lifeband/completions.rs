//! `lifeband completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, Invocation};
use lifeband::Result;

/// Print a script that lets a shell complete lifeband's commands and options
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(lifeband completions bash)
  lifeband completions zsh > ~/.zfunc/_lifeband
  lifeband completions fish > ~/.config/fish/completions/lifeband.fish")]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Prints the completion script for the chosen shell.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "lifeband", &mut script);
    invocation.print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Exit::Done)
}
