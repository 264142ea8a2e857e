//! `lifeband salvage`.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::job_state::{self, Advice};
use super::{Exit, Invocation, info, json_list, signals};
use lifeband::{Error, Info, Rect, Result};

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

/// Copies what is sound of the board, and reports what was lost.
pub fn run(Args { board: from, output: to }: Args, invocation: &Invocation) -> Result<Exit> {
    invocation.check_size_is_needed(&[])?;
    invocation.note_if_replaced(&to, &[&from]);
    signals::report_bus_errors_for(&from);
    let mut losses = Losses::default();
    let copy = lifeband::salvage(&from, &to, &invocation.options, |rect| {
        losses.add(rect, &to, invocation)
    })?;
    job_state::set_advice(Advice::Finished);

    let reported = if invocation.flags.json {
        invocation.print_with(|output| losses.write_json(&copy, output))
    } else {
        let summary = format!("{}: {}; {}", to.display(), info::summary(&copy), losses.summary());
        invocation.report(serde_json::Value::Null, summary)
    };
    Exit::verdict(losses.count > 0, reported)
}

/// The rectangles that were lost. A file that was cut short can lose more than memory has room to
/// list.
#[derive(Default)]
struct Losses {
    count: u64,
    /// A scratch file that holds the items of the JSON list. It exists only under `--json`, after
    /// the first loss.
    listed: Option<File>,
}

impl Losses {
    /// Counts a lost rectangle and, under `--json`, appends it to the list in a scratch file beside
    /// `output`.
    fn add(&mut self, rect: Rect, output: &Path, invocation: &Invocation) -> Result<()> {
        self.count += 1;
        if !invocation.flags.json {
            return Ok(());
        }
        let (separator, scratch) = match &mut self.listed {
            Some(scratch) => (",", scratch),
            none => {
                let options = invocation.options.clone().scratch_beside(output);
                ("", none.insert(options.scratch_file()?))
            }
        };
        let item = format!("{separator}{}", info::rect_to_json(rect));
        scratch
            .write_all(item.as_bytes())
            .map_err(|error| Error::io(output, "list its losses in a scratch file", error))
    }

    /// Says in words how many rectangles were lost.
    fn summary(&self) -> String {
        match self.count {
            0 => "nothing was lost".into(),
            1 => "1 rectangle was lost".into(),
            count => format!("{count} rectangles were lost"),
        }
    }

    /// Writes the JSON that describes the `copy`, with the list of lost rectangles added from the
    /// scratch file.
    fn write_json(&self, copy: &Info, output: &mut dyn Write) -> io::Result<()> {
        json_list::write_with(output, &info::to_json(copy), "lost", |output| {
            if let Some(mut scratch) = self.listed.as_ref() {
                scratch.rewind()?;
                io::copy(&mut scratch, output)?;
            }
            Ok(())
        })
    }
}
