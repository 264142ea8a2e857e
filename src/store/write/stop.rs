//! Giving a commit a moment to finish after a request to stop.

use std::time::{Duration, Instant};

use crate::context::Monitor;
use crate::error::{Error, Result};
use crate::store::Snapshot;

/// A time limit that starts at a request to stop. It lets a commit that is nearly done finish.
#[derive(Default)]
pub struct StopDeadline {
    /// When the request to stop was first seen.
    asked: Option<Instant>,
}

impl StopDeadline {
    /// Fails if a stop was requested more than a second ago. The error names `board`, the last
    /// commit, which then stays the board's state.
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
