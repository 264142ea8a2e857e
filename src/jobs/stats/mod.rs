//! The statistics of a step, which go to a closure or to a file that a retry continues.
//!
//! | File | Holds |
//! |---|---|
//! | `column` | The columns, and the measures that each needs |
//! | `file` | The user's description of a file |
//! | `writer` | The observer that turns samples into rows |
//! | `history` | The file on disk, and what is set aside before it would be lost |
//! | `earlier` | Which rows of an existing file are the board's own |

mod column;
mod earlier;
mod file;
mod history;
mod writer;

pub use column::Column;
pub use file::StatsFile;
pub use writer::StatsWriter;

use super::step::interval;
use crate::context::Context;
use crate::engine::{Measures, Observer, Sample};
use crate::error::Result;
use crate::store::Snapshot;

type SampleCallback<'a> = Box<dyn FnMut(&Sample) -> Result<()> + 'a>;

/// Where the statistics of a step go.
pub enum Stats<'a> {
    File(StatsFile),
    Closure { columns: Vec<Column>, every: u64, callback: SampleCallback<'a> },
}

impl<'a> Stats<'a> {
    /// Returns what the engine must measure for these statistics.
    pub fn measures(&self) -> Result<Measures> {
        let (Self::File(StatsFile { columns, every, .. }) | Self::Closure { columns, every, .. }) =
            self;
        Ok(Column::measures(columns, interval(*every, "statistics")?))
    }

    /// Returns the observer that takes the statistics of a run from `board`.
    pub fn open(self, board: &Snapshot, context: &Context) -> Result<Box<dyn Observer + 'a>> {
        let measures = self.measures()?;
        Ok(match self {
            Self::File(file) => {
                Box::new(StatsWriter::open(&file, board, context.shared_monitor())?)
            }
            Self::Closure { callback, .. } => Box::new(SampleClosure { measures, callback }),
        })
    }
}

/// Hands each sample to a caller's closure.
struct SampleClosure<'a> {
    measures: Measures,
    callback: SampleCallback<'a>,
}

impl Observer for SampleClosure<'_> {
    fn measures(&self) -> Option<Measures> {
        Some(self.measures)
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        (self.callback)(sample)
    }
}
