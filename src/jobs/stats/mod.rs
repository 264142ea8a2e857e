//! The statistics of a step, which go to a closure or to a file that a retry continues, and
//! the plot of such a file.
//!
//! | File | Holds |
//! |---|---|
//! | `column` | The columns, and the measures that each needs |
//! | `schedule` | The generations that have rows |
//! | `file` | The user's description of a file |
//! | `writer` | The observer that turns samples into rows |
//! | `history` | The file on disk, and what is set aside before it would be lost |
//! | `earlier` | Which rows of an existing file are the board's own |
//! | `reader` | The numbers in a file, as people save it, for `plot` and the viewer |
//! | `thinned` | Any number of rows, thinned to what a plot can show |
//! | `gaps` | Where rows are missing, so that a plot breaks its line |
//! | `plot` | The plot of a file |

mod column;
mod earlier;
mod file;
pub mod gaps;
mod history;
mod plot;
pub mod reader;
mod schedule;
pub mod thinned;
mod writer;

pub use column::Column;
pub use file::StatsFile;
pub use history::History;
pub use plot::{Plot, Plotted};
pub use schedule::Schedule;
pub use writer::StatsWriter;

use crate::context::Context;
use crate::engine::{Measures, Observer, Sample};
use crate::error::Result;
use crate::store::Snapshot;

/// A caller's closure that takes each sample.
type SampleCallback<'a> = Box<dyn FnMut(&Sample) -> Result<()> + 'a>;

/// Where the statistics of a step go.
pub enum Stats<'a> {
    File(StatsFile),
    Closure { columns: Vec<Column>, schedule: Schedule, callback: SampleCallback<'a> },
}

impl<'a> Stats<'a> {
    /// Returns what the engine must measure for these statistics.
    pub fn measures(&self) -> Result<Measures> {
        let (Self::File(StatsFile { columns, schedule, .. })
        | Self::Closure { columns, schedule, .. }) = self;
        Ok(Column::measures(columns, schedule.times()?))
    }

    /// Returns the observer that takes the statistics of a run from `board`.
    pub fn open(self, board: &Snapshot, context: &Context) -> Result<Box<dyn Observer + 'a>> {
        let mut measures = self.measures()?;
        Ok(match self {
            Self::File(file) => {
                Box::new(StatsWriter::open(&file, board, context.shared_monitor())?)
            }
            Self::Closure { callback, .. } => {
                measures.times.add_end(board.info().generation);
                Box::new(SampleClosure { measures, callback })
            }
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
        Some(self.measures.clone())
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        (self.callback)(sample)
    }
}
