//! Estimates what a job will take without doing it, so that a request to a scheduler can be sized.
//!
//! Given an [`Estimator`], `files` and `stepping` return an [`Estimate`] for each thing that a job
//! may do to a board, and the job adds up those that it needs. Upper bounds follow from how far
//! life can spread (`spread`). Times come from stepping a sample of the cells for a moment
//! (`rehearsal`), and from a probe of the disk (`disk`). `stack` and `streamed` have the estimates
//! for jobs that have no board, and so need no estimator.

mod disk;
pub mod files;
mod rehearsal;
mod spread;
pub mod stack;
pub mod stepping;
pub mod streamed;

use std::ops::{Add, AddAssign};
use std::path::Path;
use std::time::Instant;

pub use spread::Spread;
pub use stepping::Stepping;

use self::disk::Disk;
use crate::cells::Rect;
use crate::context::{Context, THREAD_MEMORY};
use crate::error::Result;
use crate::store::Snapshot;

/// The factor by which a job may be slower than its probes, with a colder cache and a busier
/// machine.
const CAUTION: f64 = 3.0;
/// The number of bytes of memory that the process takes beyond its budget.
const OVERHEAD_BYTES: u64 = 16 << 20;

/// The disk space, memory and time that a job takes. The bounds suppose that life spreads by a cell
/// in every generation and never settles, so most jobs stay far below them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The most bytes that all of the job's files can take, with its board and its scratch files.
    pub disk_bytes: u64,
    /// The most bytes that the process can have resident.
    pub memory_bytes: u64,
    /// The likely time, from stepping a sample of the cells for a moment and from a probe of the
    /// disk.
    pub seconds_expected: f64,
    /// An upper bound on the time, which allows generously for a busy machine.
    pub seconds_at_most: f64,
}

impl Estimate {
    /// Returns the estimate for work that takes a known time, and no disk space or memory.
    fn of_seconds(seconds: f64) -> Self {
        Self { seconds_expected: seconds, seconds_at_most: CAUTION * seconds, ..Self::default() }
    }

    /// Returns the estimate for starting and ending a job that may fill its memory budget.
    fn of_any_job(context: &Context) -> Self {
        let thread_bytes = context.threads() as u64 * THREAD_MEMORY;
        Self {
            disk_bytes: 0,
            memory_bytes: context.memory() + thread_bytes + OVERHEAD_BYTES,
            seconds_expected: 0.005,
            seconds_at_most: 0.5,
        }
    }

    /// Does `work`, which cannot be estimated in any other way, and returns its result with the
    /// time and scratch space that it took.
    pub(crate) fn by_doing<T>(
        context: &Context,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Self)> {
        let scratch_before = context.scratch_dir().bytes_used();
        let started = Instant::now();
        let result = work()?;
        let disk_bytes = context.scratch_dir().bytes_used() - scratch_before;
        Ok((result, Self { disk_bytes, ..Self::of_seconds(started.elapsed().as_secs_f64()) }))
    }

    /// Returns the estimate for doing this work `count` times, with new files each time.
    pub(crate) fn times(self, count: u64) -> Self {
        Self {
            disk_bytes: self.disk_bytes.saturating_mul(count),
            memory_bytes: if count == 0 { 0 } else { self.memory_bytes },
            seconds_expected: self.seconds_expected * count as f64,
            seconds_at_most: self.seconds_at_most * count as f64,
        }
    }

    /// Returns this estimate without its disk space, for work whose files are not kept.
    pub(crate) fn without_disk(self) -> Self {
        Self { disk_bytes: 0, ..self }
    }
}

/// The sum is the estimate for one piece of work followed by another, with the files of both kept.
impl Add for Estimate {
    type Output = Self;

    /// Returns the estimate for this work followed by `other`. Times and disk space add up, and the
    /// memory is the larger of the two.
    fn add(self, other: Self) -> Self {
        Self {
            disk_bytes: self.disk_bytes.saturating_add(other.disk_bytes),
            memory_bytes: self.memory_bytes.max(other.memory_bytes),
            seconds_expected: self.seconds_expected + other.seconds_expected,
            seconds_at_most: self.seconds_at_most + other.seconds_at_most,
        }
    }
}

impl AddAssign for Estimate {
    /// Extends this estimate by work that follows it.
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Estimates work on one board.
pub struct Estimator<'a> {
    /// The cells as they are now, or a sample of those that are yet to be made.
    cells: &'a Snapshot,
    spread: Spread,
    disk: Disk,
    /// The resources for timing short test runs, which report no progress.
    context: Context,
}

impl<'a> Estimator<'a> {
    /// Returns an estimator for work on the disk that holds `file`, or else on the disk of the
    /// scratch files.
    pub fn new(
        cells: &'a Snapshot,
        spread: Spread,
        file: Option<&Path>,
        context: &Context,
    ) -> Self {
        Self { cells, spread, disk: Disk::probe(file, context), context: context.silenced() }
    }

    /// Returns the rectangle that can hold life after `generations`. That is all of a bounded
    /// board.
    pub fn view_after(&self, generations: u64) -> Rect {
        self.spread.view_after(generations)
    }

    /// Estimates what any job takes to start and to end.
    pub fn overhead(&self) -> Estimate {
        Estimate {
            disk_bytes: 0,
            memory_bytes: self.least_memory(),
            seconds_expected: 0.005 + 2.0 * self.disk.commit_seconds,
            seconds_at_most: 0.5,
        }
    }

    /// Returns how many threads can work on so many `blocks`, since a block takes only one.
    fn threads_for(&self, blocks: f64) -> f64 {
        blocks.clamp(1.0, self.context.threads() as f64)
    }

    /// Returns the most bytes that the process can have resident.
    fn all_memory(&self) -> u64 {
        self.context.memory() + self.least_memory()
    }

    /// Returns the bytes that the process and its threads take before they hold any block.
    fn least_memory(&self) -> u64 {
        self.context.threads() as u64 * THREAD_MEMORY + OVERHEAD_BYTES
    }
}
