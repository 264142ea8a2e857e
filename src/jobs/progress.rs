//! Passes the warnings and progress of the work on to the user's callbacks.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::context::{Monitor, Unit};

/// How far a task has come. One call may have several tasks, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The task's name for people, such as `reading` or `stepping`.
    pub task: &'static str,
    /// The time at which the task began, which also tells it from the task before.
    pub started: Instant,
    /// The unit of `done`, `inherited` and `total`.
    pub unit: Unit,
    /// The amount of work that is done, which never falls within a task.
    pub done: u64,
    /// The part of `done` that an earlier job did. Leave it out when computing this job's rate.
    pub inherited: u64,
    /// The approximate amount of work in the whole task, if that is known.
    pub total: Option<u64>,
}

type WarningCallback = dyn Fn(&str) + Send + Sync;

/// The user's functions for warnings, progress and cancellation.
#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    pub warning: Option<Arc<WarningCallback>>,
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub cancel: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

/// The monitor that keeps track of the current task and calls the user's callbacks.
pub(crate) struct Listener {
    callbacks: Callbacks,
    task: Mutex<Option<Progress>>,
}

impl Listener {
    /// Returns a monitor that reports to `callbacks`, with no task under way yet.
    pub fn new(callbacks: Callbacks) -> Self {
        Self { callbacks, task: Mutex::default() }
    }

    /// Applies `change` to the current task and reports the changed task. The lock is held
    /// throughout, so that reports arrive in order.
    fn report(&self, change: impl FnOnce(Option<Progress>) -> Option<Progress>) {
        let Some(callback) = &self.callbacks.progress else { return };
        let mut task = self.task.lock();
        *task = change(*task);
        if let Some(progress) = *task {
            callback(progress);
        }
    }

    /// Adds `done` units to the current task, of which an earlier job did `inherited`.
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
    /// Passes a warning to the user's callback, if there is one.
    fn warn(&self, message: &str) {
        if let Some(callback) = &self.callbacks.warning {
            callback(message);
        }
    }

    /// Starts a new task, and reports it with no work done.
    fn begin(&self, task: &'static str, total: u64, unit: Unit) {
        let total = (total > 0).then_some(total);
        self.report(|_| {
            Some(Progress { task, started: Instant::now(), unit, done: 0, inherited: 0, total })
        });
    }

    /// Reports that `units` more of the current task are done.
    fn advance(&self, units: u64) {
        self.add(units, 0);
    }

    /// Reports that an earlier job did `units` of the current task.
    fn skip(&self, units: u64) {
        self.add(units, units);
    }

    /// Asks the user's callback, if there is one, whether the work should stop.
    fn stop_requested(&self) -> bool {
        self.callbacks.cancel.as_ref().is_some_and(|should_cancel| should_cancel())
    }
}
