//! Writes a row of a statistics file for each sample, in a way that a retry continues exactly.

use std::io::Write;
use std::sync::Arc;

use super::history::History;
use super::{Column, StatsFile};
use crate::context::Monitor;
use crate::engine::{Measures, Observer, Sample};
use crate::error::{IoContext, Result};
use crate::files::OutputFile;
use crate::store::{OwnStats, Records, Snapshot};

/// Rows are collected until they come to this many bytes, or until a commit or a watcher needs
/// them.
const BUFFER_BYTES: usize = 1 << 16;

/// A statistics file that is open for one run.
pub struct StatsWriter {
    columns: Vec<Column>,
    measures: Measures,
    /// The generation of the last row that an earlier run has left.
    last_kept: Option<u64>,
    /// The text of the rows that have not been written yet.
    rows: Vec<u8>,
    output: RowOutput,
}

/// The place to which the rows are written.
enum RowOutput {
    File(Box<History>),
    /// A pipe or a terminal, which cannot be continued.
    Stream(Box<OutputFile>),
}

impl StatsWriter {
    /// Opens the file for a run that starts from `board`. The board's own rows are continued, if
    /// they lead up to its generation. A file that would lose anything else is first set aside.
    pub fn open(file: &StatsFile, board: &Snapshot, monitor: Arc<dyn Monitor>) -> Result<Self> {
        let (output, rows, last_kept) = if OutputFile::is_stream(&file.path) {
            let stream = OutputFile::create(&file.path)?;
            (RowOutput::Stream(Box::new(stream)), file.header().into(), None)
        } else {
            let (history, last_kept) = History::open(file, board, Arc::clone(&monitor))?;
            (RowOutput::File(Box::new(history)), Vec::new(), last_kept)
        };
        let mut times = file.schedule.times()?;
        // A file has only one start. A retry must add no row for where it happens to take over.
        if last_kept.is_none() {
            let start = board.info().generation;
            times.add_end(start);
            if !times.contains(start) && times.next_after(start).is_none() {
                monitor.warn(&format!(
                    "{}: it gets no rows, because the board is at generation {start}, which is \
                     past all those that were asked for",
                    file.path.display()
                ));
            }
        }
        let measures = Column::measures(&file.columns, times);
        Ok(Self { columns: file.columns.clone(), measures, last_kept, rows, output })
    }

    /// Writes the collected rows, and empties the buffer.
    fn write_rows(&mut self) -> Result<()> {
        match &mut self.output {
            _ if self.rows.is_empty() => {}
            RowOutput::File(history) => history.append(&self.rows)?,
            RowOutput::Stream(stream) => {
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

impl Observer for StatsWriter {
    fn measures(&self) -> Option<Measures> {
        Some(self.measures.clone())
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        let is_in_file = self.last_kept.is_some_and(|last| sample.generation <= last);
        if !is_in_file {
            let mut digits = itoa::Buffer::new();
            self.rows.extend(digits.format(sample.generation).as_bytes());
            self.rows.push(b',');
            self.rows.extend(digits.format(sample.population).as_bytes());
            for column in &self.columns {
                for number in column.numbers(sample) {
                    self.rows.push(b',');
                    self.rows.extend(digits.format(number).as_bytes());
                }
            }
            self.rows.push(b'\n');
        }
        if self.rows.len() >= BUFFER_BYTES { self.write_rows() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.write_rows()
    }

    /// Syncs the rows so far and records them in the commit, so that a retry can recognize them as
    /// the board's own.
    fn before_commit(&mut self, records: &mut Records) -> Result<()> {
        self.write_rows()?;
        if let RowOutput::File(history) = &mut self.output {
            records.stats = OwnStats::Known { prefix: history.make_durable()?, is_edited: false };
        }
        Ok(())
    }

    fn on_end(&mut self) -> Result<()> {
        self.write_rows()?;
        match &mut self.output {
            RowOutput::File(history) => history.end(),
            RowOutput::Stream(_) => Ok(()),
        }
    }
}
