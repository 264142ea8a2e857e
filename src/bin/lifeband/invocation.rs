//! The flags that every command shares, and what a command does with them.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::standing::{self, Advice};
use super::{ending, format, signals, text};
use lifeband::{Error, Format, Input, LiveColour, Options, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct SharedFlags {
    /// The memory budget, such as 512M or 2G; the least is 16M
    ///
    /// The process's peak resident size stays within it, plus 16 MiB. The default is a quarter of
    /// what the machine, the cgroup and `ulimit -v` allow, at most 1G.
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,

    /// The most threads to use [default: the cores that affinity and the cgroup allow]
    #[arg(long, global = true, value_name = "N", value_parser = crate::count::positive)]
    threads: Option<NonZeroU64>,

    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,

    /// Print no progress and no summary of work done; warnings and errors still show
    #[arg(long, short, global = true)]
    pub quiet: bool,

    /// Let an output replace any file
    ///
    /// Without this, an output replaces only a file of the format that is being written, and never
    /// a board or an input.
    #[arg(long, global = true)]
    pub force: bool,

    /// Where temporary files go [default: beside the output or the input]
    ///
    /// The default is the first of these that can be written to, is not full and is not in memory:
    /// the output's folder, the input's, $TMPDIR or /tmp, /var/tmp and the working directory.
    #[arg(long, global = true, value_name = "DIR")]
    scratch_dir: Option<PathBuf>,

    /// Read the input as this format, whatever it looks like
    #[arg(long, global = true, value_name = "FORMAT", ignore_case = true, value_parser = format::parser())]
    pub input_format: Option<Format>,

    /// The array to read from a .npz that has several
    #[arg(long, global = true, value_name = "NAME")]
    array: Option<String>,

    /// The colour of the live cells in a PNG, PBM or PGM image: black or white
    ///
    /// The default is black for PBM, and white for the others unless most of the image is white.
    #[arg(long, global = true, value_name = "COLOUR")]
    alive: Option<LiveColour>,

    /// Write the output in this format, where its name does not tell one
    #[arg(long, global = true, value_name = "FORMAT", ignore_case = true, value_parser = format::parser())]
    pub output_format: Option<Format>,
}

fn parse_memory(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .or(Err("expected a size such as 512M or 2G"))
}

/// One run of one command.
pub struct Invocation {
    pub flags: SharedFlags,
    pub options: Options,
    pub console: Arc<Console>,
}

impl Invocation {
    pub fn new(flags: SharedFlags, console: Arc<Console>) -> Result<Self> {
        let (warned, informed) = (console.clone(), console.clone());
        let mut options = Options::default()
            .force(flags.force)
            .input_format(flags.input_format)
            .alive(flags.alive)
            .output_format(flags.output_format)
            .on_warning(move |message| warned.warn(message))
            .cancel_when(signals::received);
        if !flags.quiet {
            options = options.on_progress(move |progress| informed.follow(progress));
        }
        if let Some(bytes) = flags.memory {
            options = options.memory(bytes);
        }
        if let Some(threads) = flags.threads {
            options = options.threads(threads.get().try_into().unwrap_or(usize::MAX));
        }
        if let Some(directory) = &flags.scratch_dir {
            options = options.scratch_dir(directory);
        }
        if let Some(name) = &flags.array {
            options = options.array(name);
        }
        options.check()?;
        Ok(Self { flags, options, console })
    }

    /// Opens an INPUT argument.
    pub fn open(&self, path: &Path) -> Result<Input> {
        signals::blame_bus_errors_on(path);
        Input::open(path, &self.options)
    }

    /// Opens an INPUT argument of a command that writes `output`, whose disk takes the scratch files.
    pub fn open_for(&self, path: &Path, output: Option<&Path>) -> Result<Input> {
        let Some(output) = output else { return self.open(path) };
        signals::blame_bus_errors_on(path);
        Input::open(path, &self.options.clone().scratch_beside(output))
    }

    /// Once a forced output has replaced one of `inputs`, the same line is no longer a retry.
    pub fn note_if_replaced(&self, output: &Path, inputs: &[&Path]) {
        let identity = |path: &Path| {
            path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
        };
        if self.flags.force
            && identity(output)
                .is_some_and(|file| inputs.iter().any(|it| identity(it) == Some(file)))
        {
            standing::replacing_input(output);
        }
    }

    /// Prints the command's one result, and a line end, to standard output. File names in it must
    /// be [printable](text::printable).
    pub fn print(&self, result: impl std::fmt::Display) -> Result<()> {
        self.print_with(|output| writeln!(output, "{result}"))
    }

    /// Like [`print`](Self::print), for a result that is too long to hold in memory.
    pub fn print_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        ending::claim_or_await_exit();
        // Nothing is left to commit, so a signal need not wait behind a full pipe.
        signals::wait_for_commit(false);
        self.console.end_task();
        write(&mut io::stdout().lock())
            .map_err(|cause| Error::io(Path::new("standard output"), "write", cause))
    }

    /// Tells what a command did: `json` under `--json`, or else `summary` unless `--quiet`.
    pub fn report(&self, json: serde_json::Value, summary: impl std::fmt::Display) -> Result<()> {
        standing::advise(Advice::Finished);
        ending::claim_or_await_exit();
        match (self.flags.json, self.flags.quiet) {
            (true, _) => self.print(json),
            (false, false) => self.print(text::printable(summary)),
            (false, true) => Ok(()),
        }
    }
}
