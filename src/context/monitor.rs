//! How long work reports its progress and its warnings, and learns that it should stop.

use std::sync::Arc;
use std::time::Instant;

/// Receives the progress and warnings of long work. The library never prints, but passes all of
/// this on to the caller's closures.
pub trait Monitor: Send + Sync {
    /// Reports something that the user should know, though the work goes on.
    fn warn(&self, _message: &str) {}

    /// Reports that a task such as "stepping" begins, with `total` units of work. A total of 0
    /// means that it is not known.
    fn begin(&self, _task: &'static str, _total: u64, _unit: Unit) {}

    /// Reports that this many more units of the current task are done.
    fn advance(&self, _units: u64) {}

    /// Reports that this many units were done by an earlier job.
    fn skip(&self, _units: u64) {}

    /// Returns whether the work should stop. Stepping first commits what it has done.
    fn stop_requested(&self) -> bool {
        false
    }
}

/// What a task's work is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Bytes read or written.
    Bytes,
    /// Thousandths of a generation, so that a long pass moves the count too.
    MilliGenerations,
    /// Soups that have been settled.
    Soups,
}

/// A monitor that ignores everything.
pub struct Silent;

impl Monitor for Silent {}

/// A monitor that passes on warnings, and ignores progress and requests to stop.
pub struct WarningsOnly(pub Arc<dyn Monitor>);

impl Monitor for WarningsOnly {
    /// Passes the warning on.
    fn warn(&self, message: &str) {
        self.0.warn(message);
    }
}

/// A monitor that passes on warnings and requests to stop, and ignores progress.
pub struct WithoutProgress(pub Arc<dyn Monitor>);

impl Monitor for WithoutProgress {
    /// Passes the warning on.
    fn warn(&self, message: &str) {
        self.0.warn(message);
    }

    /// Returns whether the wrapped monitor asks the work to stop.
    fn stop_requested(&self) -> bool {
        self.0.stop_requested()
    }
}

/// A monitor that reports nothing, and asks for a stop at a fixed time or when another monitor
/// does.
pub struct Deadline(pub Arc<dyn Monitor>, pub Instant);

impl Monitor for Deadline {
    /// Returns whether the time is up, or the wrapped monitor asks the work to stop.
    fn stop_requested(&self) -> bool {
        Instant::now() > self.1 || self.0.stop_requested()
    }
}

/// A monitor that reports every task to another monitor under one fixed name.
pub struct Renamed(pub Arc<dyn Monitor>, pub &'static str);

impl Monitor for Renamed {
    /// Passes the warning on.
    fn warn(&self, message: &str) {
        self.0.warn(message);
    }

    /// Reports that a task begins, under the fixed name in place of its own.
    fn begin(&self, _task: &'static str, total: u64, unit: Unit) {
        self.0.begin(self.1, total, unit);
    }

    /// Passes the progress on.
    fn advance(&self, units: u64) {
        self.0.advance(units);
    }

    /// Passes on the work that an earlier job did.
    fn skip(&self, units: u64) {
        self.0.skip(units);
    }

    /// Returns whether the wrapped monitor asks the work to stop.
    fn stop_requested(&self) -> bool {
        self.0.stop_requested()
    }
}
