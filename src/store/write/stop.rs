//! Giving a commit a moment to finish after a request to stop.

use std::time::{Duration, Instant};

use crate::context::Monitor;
use crate::error::{Error, Result};
use crate::store::Snapshot;

/// Lets a phase of a commit go on for a moment after it was asked to stop, in case it can finish.
#[derive(Default)]
pub struct StopDeadline {
    asked: Option<Instant>,
}

impl StopDeadline {
    /// Fails once that moment is over. The last commit, `board`, then stands.
    pub fn check(&mut self, monitor: &dyn Monitor, board: &Snapshot) -> Result<()> {
        const MOMENT: Duration = Duration::from_secs(1);
        if monitor.stop_requested()
            && self.asked.get_or_insert_with(Instant::now).elapsed() > MOMENT
        {
            let path = board.name().display();
            let generation = board.info().generation;
            return Err(Error::cancelled(format_args!(
                "{path}: cancelled at generation {generation}"
            )));
        }
        Ok(())
    }
}
