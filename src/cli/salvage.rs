//! `lifeband salvage`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::standing::{self, Advice};
use super::{Exit, Job, info, signals};
use crate::board::{Info, Snapshot};
use crate::error::{Error, Result};
use crate::files::Storage;
use crate::formats::{Format, Output};
use crate::geometry::Rect;

/// Copy every block of a damaged board that can be trusted, and name the rest
///
/// What is lost is empty in the copy. The exit code is 0 if nothing was lost, and 1 if something
/// was. The damaged board is only read.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeband salvage soup.board rescued.board --json")]
pub struct Args {
    /// The board file, which may be damaged or cut short
    board: PathBuf,

    /// The new board file
    output: PathBuf,
}

pub fn run(Args { board: from, output: to }: Args, job: &Job) -> Result<Exit> {
    if from.as_os_str() == "-" {
        return Err(Error::usage("salvage reads a board by its file name, not from -"));
    }
    let format = job.flags.output_format.or(Format::of_name(&to)).unwrap_or(Format::Board);
    if Output::new(&to, Some(format), Format::Board)?.format() != Format::Board {
        return Err(Error::usage(format_args!(
            "{}: salvage writes a board, which `lifeband convert` can then turn into {format}",
            to.display()
        )));
    }
    job.protect_from(&to, &[&from])?;
    signals::blame_bus_errors_on(&from);
    let monitor = job.context.monitor();
    let board = Snapshot::open_however_short(&from, monitor)?;

    let mut losses = Losses::default();
    let mut copy = board.salvage(job.new_board(&to), &job.context, |rect| {
        monitor.warn(&format!("{}: rectangle {rect} is lost", from.display()));
        losses.add(rect, job)
    })?;
    copy.publish()?;
    standing::advise(Advice::Finished);

    let reported = if job.flags.json {
        job.print_with(|output| losses.write_json(&copy.info(), output))
    } else {
        let (name, summary) = (to.display(), info::summary(&copy.info()));
        job.report(().into(), format_args!("{name}: {summary}; {}", losses.summary()))
    };
    match reported {
        // The verdict matters more than a closed pipe.
        Err(error) if error.io_kind() != Some(io::ErrorKind::BrokenPipe) => Err(error),
        _ => Ok(if losses.count == 0 { Exit::Done } else { Exit::Different }),
    }
}

/// The rectangles that were lost. A file cut short can lose more than memory has room to list.
#[derive(Default)]
struct Losses {
    count: u64,
    /// The items of the JSON list, and their length.
    listed: Option<(Storage, u64)>,
}

impl Losses {
    fn add(&mut self, rect: Rect, job: &Job) -> Result<()> {
        self.count += 1;
        if !job.flags.json {
            return Ok(());
        }
        let (separator, (scratch, length)) = match &mut self.listed {
            Some(listed) => (",", listed),
            none => ("", none.insert((Storage::scratch(job.context.scratch_dir())?, 0))),
        };
        let item = format!("{separator}{}", info::rect_to_json(rect));
        scratch.write_at(*length, item.as_bytes())?;
        *length += item.len() as u64;
        Ok(())
    }

    fn summary(&self) -> String {
        match self.count {
            0 => "nothing was lost".into(),
            1 => "1 rectangle was lost".into(),
            count => format!("{count} rectangles were lost"),
        }
    }

    fn write_json(&self, copy: &Info, output: &mut dyn Write) -> io::Result<()> {
        let object = info::to_json(copy).to_string();
        write!(output, r#"{},"lost":["#, object.trim_end_matches('}'))?;
        if let Some((scratch, _)) = &self.listed {
            io::copy(&mut scratch.file(), output)?;
        }
        writeln!(output, "]}}")
    }
}
