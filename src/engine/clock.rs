//! The source of the times on which the engine bases its choices.

use std::sync::Arc;
use std::time::{Duration, Instant};

/// Tells the time to the planner, to the choice between bands and HashLife, and to the commit
/// interval. A test gives a fake clock, so that the engine makes the same choices however busy the
/// machine is.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Instant + Send + Sync>);

impl Clock {
    /// Returns the system's monotonic clock.
    pub fn system() -> Self {
        Self(Arc::new(Instant::now))
    }

    /// Returns a clock that moves only when it is read, by ten microseconds each time.
    #[cfg(test)]
    pub fn fake() -> Self {
        use std::sync::atomic::{AtomicU32, Ordering};

        const TICK: Duration = Duration::from_micros(10);
        let start = Instant::now();
        let ticks = AtomicU32::new(0);
        Self(Arc::new(move || start + TICK * ticks.fetch_add(1, Ordering::Relaxed)))
    }

    /// Returns a clock that asks `time` whenever it is read.
    #[cfg(test)]
    pub fn from_fn(time: impl Fn() -> Instant + Send + Sync + 'static) -> Self {
        Self(Arc::new(time))
    }

    /// Returns the current time by this clock.
    pub fn now(&self) -> Instant {
        (self.0)()
    }

    /// Returns the time that has passed since `earlier`, which this clock gave.
    pub fn since(&self, earlier: Instant) -> Duration {
        self.now() - earlier
    }
}
