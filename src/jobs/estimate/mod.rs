//! What a job will take, found without doing it, so that a scheduler's request can be sized.
//!
//! With an [`Estimator`], `files` and `stepping` give an [`Estimate`] for each thing that a job may do to a board, and the job adds
//! up those that it needs. Upper bounds follow from how far life can `spread`. Times come from a
//! `rehearsal` on a sample of the cells, and from a probe of the `disk`.

mod disk;
pub mod files;
mod rehearsal;
mod spread;
pub mod stepping;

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

/// How much slower than its probes a job may be, with a colder cache and a busier machine.
const CAUTION: f64 = 3.0;
/// What the process takes beyond its budget.
const OVERHEAD_BYTES: u64 = 16 << 20;

/// What a job takes. The bounds suppose that life spreads at the speed of light and never settles,
/// so most jobs stay far below them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The most that all of its files can come to, with its board and its scratch files.
    pub disk_bytes: u64,
    /// The most that the process can have resident.
    pub memory_bytes: u64,
    /// From a short rehearsal on a sample of its cells, and a probe of its disk.
    pub seconds_expected: f64,
    /// With a wide margin for a busy machine.
    pub seconds_at_most: f64,
}

impl Estimate {
    /// Work that takes a known time, and nothing else.
    fn of_seconds(seconds: f64) -> Self {
        Self { seconds_expected: seconds, seconds_at_most: CAUTION * seconds, ..Self::default() }
    }

    /// Does `work`, which there is no other way to estimate, and returns what it took too.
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

    /// The same work, done `count` times with new files each time.
    pub(crate) fn times(self, count: u64) -> Self {
        Self {
            disk_bytes: self.disk_bytes.saturating_mul(count),
            memory_bytes: if count == 0 { 0 } else { self.memory_bytes },
            seconds_expected: self.seconds_expected * count as f64,
            seconds_at_most: self.seconds_at_most * count as f64,
        }
    }

    /// The same work, where what it writes is not kept.
    pub(crate) fn without_disk(self) -> Self {
        Self { disk_bytes: 0, ..self }
    }
}

/// One piece of work and then another, whose files are all kept.
impl Add for Estimate {
    type Output = Self;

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
    /// Rehearsals tell nobody of their progress.
    context: Context,
}

impl<'a> Estimator<'a> {
    /// For work on the disk that holds `file`, or else on that of the scratch files.
    pub fn new(
        cells: &'a Snapshot,
        spread: Spread,
        file: Option<&Path>,
        context: &Context,
    ) -> Self {
        Self { cells, spread, disk: Disk::probe(file, context), context: context.silenced() }
    }

    /// All of a bounded board, and as far as life can come where the board has no end.
    pub fn view_after(&self, generations: u64) -> Rect {
        self.spread.view_after(generations)
    }

    /// What any job takes to start and to end.
    pub fn overhead(&self) -> Estimate {
        Estimate {
            disk_bytes: 0,
            memory_bytes: self.least_memory(),
            seconds_expected: 0.005 + 2.0 * self.disk.commit_seconds,
            seconds_at_most: 0.5,
        }
    }

    /// A board of few blocks cannot use many threads.
    fn threads_for(&self, blocks: f64) -> f64 {
        blocks.clamp(1.0, self.context.threads() as f64)
    }

    /// The most that the process can have resident.
    fn all_memory(&self) -> u64 {
        self.context.memory() + self.least_memory()
    }

    /// What the process and its threads take before they hold any block.
    fn least_memory(&self) -> u64 {
        self.context.threads() as u64 * THREAD_MEMORY + OVERHEAD_BYTES
    }
}
