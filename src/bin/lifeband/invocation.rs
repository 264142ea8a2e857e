//! The flags that every command shares, and what a command does with them.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::job_state::{self, Advice};
use super::{format, outcome, signals, text, usage};
use lifeband::{Error, Format, Input, LiveColour, Options, Result, Size};

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct SharedFlags {
    /// The memory budget, such as 512M or 2G; the least is 16M
    ///
    /// The process's peak resident size stays within it, plus 16 MiB. The default is a quarter of
    /// what the machine, the cgroup, `ulimit -v` and `ulimit -d` allow, at most 1G.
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
    #[arg(long, global = true, value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = format::input_parser())]
    pub input_format: Option<Format>,

    /// The width and height of an input that has no header, whose format is bits or bytes
    #[arg(long, global = true, value_name = "WxH")]
    size: Option<Size>,

    /// The array to read from a .npz that has several
    #[arg(long, global = true, value_name = "NAME")]
    array: Option<String>,

    /// The colour of the live cells in a PNG, PBM or PGM image: black or white
    ///
    /// The default is black for PBM, and white for the others unless most of the image is white.
    #[arg(long, global = true, value_name = "COLOUR")]
    alive: Option<LiveColour>,

    /// Write the output in this format, where its name does not tell one
    #[arg(long, global = true, value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = format::output_parser())]
    pub output_format: Option<Format>,
}

/// Parses a size such as `512M` into bytes, in powers of 1024.
fn parse_memory(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .or(Err("expected a size such as 512M or 2G"))
}

/// What every command is given: the shared flags, the library's options that follow from them, and
/// the console.
pub struct Invocation {
    pub flags: SharedFlags,
    pub options: Options,
    pub console: Arc<Console>,
}

impl Invocation {
    /// Turns the flags into the library's options, connects those to the console and to signals,
    /// and checks them.
    pub fn new(flags: SharedFlags, console: Arc<Console>) -> Result<Self> {
        let warning_console = console.clone();
        let progress_console = console.clone();
        let mut options = Options::default()
            .force(flags.force)
            .input_format(flags.input_format)
            .input_size(flags.size)
            .alive(flags.alive)
            .output_format(flags.output_format)
            .on_warning(move |message| warning_console.warn(message))
            .cancel_when(signals::received);
        if !flags.quiet {
            options = options.on_progress(move |progress| progress_console.set_progress(progress));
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

    /// Opens a command's only INPUT argument.
    pub fn open(&self, path: &Path) -> Result<Input> {
        self.open_for(path, None)
    }

    /// Opens the only INPUT argument of a command that may write `output`, whose disk then takes
    /// the scratch files.
    pub fn open_for(&self, path: &Path, output: Option<&Path>) -> Result<Input> {
        self.check_size_is_needed(&[path])?;
        self.open_one_of_several(path, output)
    }

    /// Works like [`open_for`](Self::open_for), for a command that has checked `--size` against all
    /// of its inputs. No command reads the cells of an input twice.
    pub fn open_one_of_several(&self, path: &Path, output: Option<&Path>) -> Result<Input> {
        signals::report_bus_errors_for(path);
        let options = match output {
            Some(output) => self.options.clone().scratch_beside(output),
            None => self.options.clone(),
        };
        Ok(Input::open(path, &options)?.read_once())
    }

    /// Refuses `--size` unless one of a command's `inputs` has no header, since it would be
    /// ignored.
    pub fn check_size_is_needed(&self, inputs: &[&Path]) -> Result<()> {
        let is_needed = inputs.iter().any(|path| self.options.needs_input_size(path));
        if self.flags.size.is_none() || is_needed {
            return Ok(());
        }
        Err(usage(
            "here --size is only for an input with no header, under --input-format bits or bytes; \
             `lifeband convert --size` resizes a board",
        ))
    }

    /// Records whether `--force` lets `output` replace one of `inputs`. Once it has, running the
    /// same command again would start from the result, so that must not be advised.
    pub fn note_if_replaced(&self, output: &Path, inputs: &[&Path]) {
        let identity = |path: &Path| {
            path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
        };
        if !self.flags.force {
            return;
        }
        let Some(output_file) = identity(output) else { return };
        if inputs.iter().any(|input| identity(input) == Some(output_file)) {
            job_state::note_replaced_input(output);
        }
    }

    /// Prints the command's one result, and a line end, to standard output. File names in it must
    /// be [printable](text::printable).
    pub fn print(&self, result: impl std::fmt::Display) -> Result<()> {
        self.print_with(|output| writeln!(output, "{result}"))
    }

    /// Works like [`print`](Self::print), for a result that is too long to hold in memory.
    pub fn print_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        outcome::become_reporter_or_wait();
        // Nothing is left to commit, so a signal need not wait behind a full pipe.
        signals::wait_for_commit(false);
        self.console.end_task();
        write(&mut io::stdout().lock())
            .map_err(|error| Error::io(Path::new("standard output"), "write", error))
    }

    /// Reports what a command did. It prints `json` under `--json`, and otherwise `summary` unless
    /// `--quiet`.
    pub fn report(&self, json: serde_json::Value, summary: impl std::fmt::Display) -> Result<()> {
        job_state::set_advice(Advice::Finished);
        outcome::become_reporter_or_wait();
        match (self.flags.json, self.flags.quiet) {
            (true, _) => self.print(json),
            (false, false) => self.print(text::printable(summary)),
            (false, true) => Ok(()),
        }
    }
}
