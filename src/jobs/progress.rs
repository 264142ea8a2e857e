//! Turns what a monitor hears into calls of the user's closures.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::context::{Monitor, Unit};

/// How far a task has come. One call may have several tasks, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// A word for people, such as `reading` or `stepping`.
    pub task: &'static str,
    /// When the task began, which also tells it from the one before.
    pub started: Instant,
    /// What the other numbers count.
    pub unit: Unit,
    /// How much is done. It never falls within a task.
    pub done: u64,
    /// The part of `done` that an earlier job did, and that is no part of this one's rate.
    pub inherited: u64,
    /// About how much there is to do, if that is known.
    pub total: Option<u64>,
}

type WarningCallback = dyn Fn(&str) + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    pub warning: Option<Arc<WarningCallback>>,
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub cancel: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

pub(crate) struct Listener {
    callbacks: Callbacks,
    task: Mutex<Option<Progress>>,
}

impl Listener {
    pub fn new(callbacks: Callbacks) -> Self {
        Self { callbacks, task: Mutex::default() }
    }

    /// The lock is held throughout, so that reports arrive in order.
    fn report(&self, change: impl FnOnce(Option<Progress>) -> Option<Progress>) {
        let Some(hear) = &self.callbacks.progress else { return };
        let mut task = self.task.lock();
        *task = change(*task);
        if let Some(progress) = *task {
            hear(progress);
        }
    }

    fn add(&self, done: u64, inherited: u64) {
        self.report(|task| {
            task.map(|task| Progress {
                done: task.done.saturating_add(done),
                inherited: task.inherited.saturating_add(inherited),
                ..task
            })
        });
    }
}

impl Monitor for Listener {
    fn warn(&self, message: &str) {
        if let Some(hear) = &self.callbacks.warning {
            hear(message);
        }
    }

    fn begin(&self, task: &'static str, total: u64, unit: Unit) {
        let total = (total > 0).then_some(total);
        self.report(|_| {
            Some(Progress { task, started: Instant::now(), unit, done: 0, inherited: 0, total })
        });
    }

    fn advance(&self, units: u64) {
        self.add(units, 0);
    }

    fn skip(&self, units: u64) {
        self.add(units, units);
    }

    fn stop_requested(&self) -> bool {
        self.callbacks.cancel.as_ref().is_some_and(|ask| ask())
    }
}
