//! The `--stats` file: a row for each generation, continued exactly by a retry.

mod column;
mod earlier;
mod history;

use std::io::Write;
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;

pub use column::Column;

use self::history::History;
use super::{Measures, Sample, Sink};
use crate::context::Monitor;
use crate::error::{IoContext, Result};
use crate::files::OutputFile;
use crate::store::{FilePrefix, Snapshot};

const BUFFER_BYTES: usize = 1 << 16;

/// Which rows a run writes, and what it does about those that it finds.
#[derive(Clone)]
pub struct StatsOptions {
    pub every: NonZeroU64,
    pub columns: Vec<Column>,
    /// Keep the board's earlier rows even if a gap or an edit lies between them and it.
    pub carry_on: bool,
}

impl StatsOptions {
    pub fn new(every: NonZeroU64) -> Self {
        Self { every, columns: Vec::new(), carry_on: false }
    }

    fn header(&self) -> String {
        let headings: String = self.columns.iter().map(|it| format!(",{}", it.heading())).collect();
        format!("generation,population{headings}\n")
    }
}

pub struct StatsFile {
    options: StatsOptions,
    /// The generation of the last row that an earlier run has left.
    last_kept: Option<u64>,
    rows: Vec<u8>,
    output: Output,
}

enum Output {
    File(Box<History>),
    /// A pipe or a terminal, which cannot be continued.
    Stream(Box<OutputFile>),
}

impl StatsFile {
    /// Opens the file for a run that starts from `board`. The board's own rows are continued, if
    /// they lead up to its generation. A file that would lose anything else is first set aside.
    pub fn open(
        path: &Path,
        options: StatsOptions,
        board: &Snapshot,
        monitor: Arc<dyn Monitor>,
    ) -> Result<Self> {
        if OutputFile::is_stream(path) {
            let output = Output::Stream(Box::new(OutputFile::create(path)?));
            return Ok(Self { last_kept: None, rows: options.header().into(), options, output });
        }
        let (history, last_kept) = History::open(path, &options, board, monitor)?;
        Ok(Self { options, last_kept, rows: Vec::new(), output: Output::File(Box::new(history)) })
    }

    fn write_rows(&mut self) -> Result<()> {
        match &mut self.output {
            _ if self.rows.is_empty() => {}
            Output::File(history) => history.append(&self.rows)?,
            Output::Stream(stream) => {
                match stream.write_all(&self.rows).or_cannot("write", stream.name()) {
                    // The reader has seen enough, but the board must still reach its generation.
                    Err(error) if error.io_kind() == Some(std::io::ErrorKind::BrokenPipe) => {}
                    written => written?,
                }
            }
        }
        self.rows.clear();
        Ok(())
    }
}

impl Sink for StatsFile {
    fn measures(&self) -> Measures {
        Column::measures(&self.options.columns, self.options.every)
    }

    fn push(&mut self, sample: &Sample) -> Result<()> {
        if Some(sample.generation) > self.last_kept {
            // Writing to a vector cannot fail.
            let _ = write!(self.rows, "{},{}", sample.generation, sample.population);
            for column in &self.options.columns {
                let _ = write!(self.rows, ",{}", column.text(sample));
            }
            self.rows.push(b'\n');
        }
        if self.rows.len() >= BUFFER_BYTES { self.write_rows() } else { Ok(()) }
    }

    fn make_durable(&mut self) -> Result<Option<FilePrefix>> {
        self.write_rows()?;
        match &mut self.output {
            Output::File(history) => history.make_durable().map(Some),
            Output::Stream(_) => Ok(None),
        }
    }

    fn end(&mut self) -> Result<()> {
        self.write_rows()?;
        match &mut self.output {
            Output::File(history) => history.end(),
            Output::Stream(_) => Ok(()),
        }
    }
}
