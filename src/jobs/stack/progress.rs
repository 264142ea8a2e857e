//! Reports the stepping of a whole stack as one task.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::cells::StackShape;
use crate::context::{Context, Monitor, Unit};
use crate::error::{Error, Result};

/// How far a stack has come, in bytes of the result, which has one for each cell. A board that is
/// half stepped counts as half of its bytes. Clones share the count.
#[derive(Clone)]
pub struct StackProgress {
    shape: StackShape,
    monitor: Arc<dyn Monitor>,
    reported: Arc<AtomicU64>,
}

impl StackProgress {
    /// Reports that the stepping of a stack of `shape` begins.
    pub fn begin(shape: StackShape, context: &Context) -> Self {
        context.monitor().begin("stepping", shape.cells(), Unit::Bytes);
        Self { shape, monitor: context.shared_monitor(), reported: Arc::default() }
    }

    /// Reports that so many `boards` are done, and the `fraction` of the work on `next_boards`
    /// more.
    pub fn reach(&self, boards: u64, next_boards: u64, fraction: f64) {
        let next_cells = next_boards * self.shape.board_cells();
        let partly = ((next_cells as f64 * fraction) as u64).min(next_cells);
        let cells = boards * self.shape.board_cells() + partly;
        let before = self.reported.fetch_max(cells, Relaxed);
        self.monitor.advance(cells.saturating_sub(before));
    }

    /// Fails if the work has been asked to stop.
    pub fn check_not_cancelled(&self) -> Result<()> {
        if self.monitor.stop_requested() { Err(self.cancellation()) } else { Ok(()) }
    }

    /// Returns the error for a stack whose stepping was stopped.
    pub fn cancellation(&self) -> Error {
        Error::cancelled(format_args!("cancelled part of the way through {}", self.shape))
    }

    /// Returns a monitor for the engine's run on the board that has this `number`.
    pub fn of_board(&self, number: u64) -> Arc<dyn Monitor> {
        Arc::new(BoardProgress { stack: self.clone(), number, total: 0.into(), done: 0.into() })
    }
}

/// Reports the engine's task on one board as that board's share of the stack.
struct BoardProgress {
    stack: StackProgress,
    number: u64,
    /// The work in the engine's task, in its own unit.
    total: AtomicU64,
    /// The part of `total` that is done.
    done: AtomicU64,
}

impl Monitor for BoardProgress {
    /// Passes the warning on.
    fn warn(&self, message: &str) {
        self.stack.monitor.warn(message);
    }

    /// Notes the size of the engine's task, which is not reported as a task of its own.
    fn begin(&self, _task: &'static str, total: u64, _unit: Unit) {
        self.total.store(total, Relaxed);
        self.done.store(0, Relaxed);
    }

    /// Reports the fraction of the board's work that is now done.
    fn advance(&self, units: u64) {
        let done = self.done.fetch_add(units, Relaxed).saturating_add(units);
        let total = self.total.load(Relaxed);
        if total > 0 {
            self.stack.reach(self.number, 1, done as f64 / total as f64);
        }
    }

    /// Returns whether the stack has been asked to stop.
    fn stop_requested(&self) -> bool {
        self.stack.monitor.stop_requested()
    }
}
