//! Tells the monitor how far a run has come, in fractions of a generation.

use crate::context::{Context, Monitor, Unit};

pub struct ProgressReporter<'a> {
    monitor: &'a dyn Monitor,
    start: u64,
    reported: u64,
}

impl<'a> ProgressReporter<'a> {
    pub fn begin(start: u64, target: u64, context: &'a Context) -> Self {
        let monitor = context.monitor();
        monitor.begin("stepping", (target - start).saturating_mul(1000), Unit::MilliGenerations);
        Self { monitor, start, reported: 0 }
    }

    /// The work has come `beyond` generations past `generation`.
    pub fn reach(&mut self, generation: u64, beyond: f64) {
        self.monitor.advance(self.gain(generation, beyond));
    }

    /// The same, for work that an earlier job did.
    pub fn inherit(&mut self, generation: u64, beyond: f64) {
        self.monitor.skip(self.gain(generation, beyond));
    }

    fn gain(&mut self, generation: u64, beyond: f64) -> u64 {
        let position = (((generation - self.start) as f64 + beyond) * 1000.0) as u64;
        let gain = position.saturating_sub(self.reported);
        self.reported += gain;
        gain
    }
}
