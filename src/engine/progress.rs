//! Tells the monitor how far a run has come, in fractions of a generation.

use crate::context::{Context, Monitor, Unit};

/// The monitor counts progress in thousandths of a generation.
pub const UNITS_PER_GENERATION: u64 = 1000;

/// Reports a run's progress. It turns the generations that the run reaches into the increments that
/// a [`Monitor`] takes.
pub struct ProgressReporter<'a> {
    monitor: &'a dyn Monitor,
    /// The generation that the run started from.
    start: u64,
    /// The progress that the monitor has been told of, in its units.
    reported: u64,
}

impl<'a> ProgressReporter<'a> {
    /// Tells the monitor that stepping from generation `start` to `target` has begun.
    pub fn begin(start: u64, target: u64, context: &'a Context) -> Self {
        let monitor = context.monitor();
        monitor.begin(
            "stepping",
            (target - start).saturating_mul(UNITS_PER_GENERATION),
            Unit::MilliGenerations,
        );
        Self { monitor, start, reported: 0 }
    }

    /// Reports that the run has come `beyond` generations past `generation`.
    pub fn reach(&mut self, generation: u64, beyond: f64) {
        self.monitor.advance(self.gain(generation, beyond));
    }

    /// Reports that an earlier job had already come `beyond` generations past `generation`. The
    /// monitor counts that as skipped, not as work of this run.
    pub fn inherit(&mut self, generation: u64, beyond: f64) {
        self.monitor.skip(self.gain(generation, beyond));
    }

    /// Moves on to a position, and returns the units of progress that have not been reported yet.
    fn gain(&mut self, generation: u64, beyond: f64) -> u64 {
        let position =
            (((generation - self.start) as f64 + beyond) * UNITS_PER_GENERATION as f64) as u64;
        let gain = position.saturating_sub(self.reported);
        self.reported += gain;
        gain
    }
}
