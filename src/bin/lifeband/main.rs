//! The `lifeband` command. It turns arguments into calls of the library, and their results into
//! text, JSON and an exit code. It uses only the library's public API.
//!
//! Each command has a file of its own name. The other files are shared:
//!
//! - `invocation.rs`, `job_flags.rs`, `count.rs`, `commit_interval.rs` and `format.rs` parse what
//!   several commands take.
//! - `console.rs`, `text.rs`, `json_list.rs` and `dry_run.rs` print.
//! - `browser.rs` starts a browser for `view`.
//! - `signals.rs` and `sys.rs` handle signals.
//! - `job_state.rs` records how far a job has got. If it fails, `outcome.rs` reports what is safe
//!   to do next, and `remedy.rs` names the flag that helps.

mod browser;
mod census;
mod commit_interval;
mod completions;
mod console;
mod convert;
mod count;
mod diff;
mod dry_run;
mod format;
mod info;
mod invocation;
mod job_flags;
mod job_state;
mod json_list;
mod new;
mod outcome;
mod place;
mod plot;
mod remedy;
mod render;
mod salvage;
mod settle;
mod show;
mod signals;
mod soups;
mod step;
mod sys;
mod text;
mod verify;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::invocation::{Invocation, SharedFlags};
use lifeband::{Error, ErrorKind, Result, process};

const AFTER_HELP: &str = "\
Examples:
  lifeband new soup.board --size 16384 --density 0.5 --edge torus
  lifeband step soup.board --to 10000 --memory 512M
  lifeband render soup.board soup.png
  lifeband step data/glider.rle -n 4

Exit codes:
   0  done
   1  diff found a difference, or salvage lost something
   2  wrong usage
  65  bad, unsupported or damaged data
  74  I/O error: missing file, no space, no permission
  75  try again: stopped by a signal, or the board is in use
After Ctrl-C it commits and then dies of SIGINT, which a shell shows as 130.";

/// Steps Conway's Game of Life on board files larger than RAM
#[derive(Parser)]
#[command(name = "lifeband", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: SharedFlags,
}

#[derive(Subcommand)]
enum Command {
    New(new::Args),
    Step(Box<step::Args>),
    Settle(settle::Args),
    Soups(soups::Args),
    Convert(convert::Args),
    Info(info::Args),
    Verify(verify::Args),
    Salvage(salvage::Args),
    Place(place::Args),
    Diff(diff::Args),
    Census(census::Args),
    Show(show::Args),
    Render(render::Args),
    Plot(plot::Args),
    View(view::Args),
    Completions(completions::Args),
}

/// Every exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// Two inputs differ, or a salvaged copy lacks something.
    Different = 1,
    Usage = 2,
    Data = 65,
    Io = 74,
    TryAgain = 75,
}

impl Exit {
    /// Returns the exit code of a command whose answer is yes or no. `reported` is the result of
    /// printing the answer. A closed pipe there is ignored, because the code matters more.
    fn verdict(is_different: bool, reported: Result<()>) -> Result<Self> {
        match reported {
            Err(error) if error.io_kind() != Some(io::ErrorKind::BrokenPipe) => Err(error),
            _ => Ok(if is_different { Self::Different } else { Self::Done }),
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Usage => Self::Usage,
            ErrorKind::Data => Self::Data,
            ErrorKind::TryAgain => Self::TryAgain,
            _ => Self::Io,
        }
    }
}

/// Returns the error for a request that makes no sense.
fn usage(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Usage, message)
}

/// Runs the command in this process's arguments.
fn main() -> ExitCode {
    let Cli { command, flags } = parse_arguments();
    let as_json = flags.json;
    process::share_heaps_if_limited();
    let console = console::Console::start(flags.quiet);
    let result = signals::install(console.clone(), as_json)
        .and_then(|()| Invocation::new(flags, console.clone()))
        .and_then(|invocation| run(command, &invocation));
    outcome::become_reporter_or_wait();
    console.end_task();
    let exit = match result {
        Ok(exit) => exit,
        // The reader of the pipe has all that it wanted, as `head` does.
        Err(error) if error.io_kind() == Some(io::ErrorKind::BrokenPipe) => Exit::Done,
        Err(error) => {
            outcome::report_error(&error, &console, as_json);
            Exit::from(&error)
        }
    };
    // Only rank 0 of an MPI job may die of SIGINT. It reports for the job, and the launcher would
    // kill it if another rank died first.
    if !console.is_muted() {
        let _ = io::stdout().flush();
        signals::die_if_interrupted();
    }
    ExitCode::from(exit as u8)
}

/// Parses the command line, or prints help or a usage error and exits.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The error quotes an argument, which may hold control codes. So it is made again from
        // printable copies of the arguments.
        let shown = std::env::args_os().map(|word| text::printable(word.display()));
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    })
}

fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::New(args) => new::run(args, invocation),
        Command::Step(args) => step::run(*args, invocation),
        Command::Settle(args) => settle::run(args, invocation),
        Command::Soups(args) => soups::run(args, invocation),
        Command::Convert(args) => convert::run(args, invocation),
        Command::Info(args) => info::run(args, invocation),
        Command::Verify(args) => verify::run(args, invocation),
        Command::Salvage(args) => salvage::run(args, invocation),
        Command::Place(args) => place::run(args, invocation),
        Command::Diff(args) => diff::run(args, invocation),
        Command::Census(args) => census::run(args, invocation),
        Command::Show(args) => show::run(args, invocation),
        Command::Render(args) => render::run(args, invocation),
        Command::Plot(args) => plot::run(args, invocation),
        Command::View(args) => view::run(args, invocation),
        Command::Completions(args) => completions::run(args, invocation),
    }
}
