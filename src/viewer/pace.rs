//! Says how long a page must wait after a picture, so that following a job hardly slows it.

use std::time::{Duration, Instant};

use crate::files;

/// The share of the machine's CPU time that pictures may take while a job is running.
const CPU_SHARE: f64 = 0.05;
/// The share of the time in which a picture may be under way. This spares the disk and the memory,
/// where idle cores would allow pictures without a break.
const TIME_SHARE: f64 = 0.25;

/// Measures what one picture costs. It goes by CPU time, because a busy job makes a picture take
/// longer without making it cost more.
pub struct PictureCost {
    started: Instant,
    cpu_time_before: Duration,
}

impl PictureCost {
    /// Starts to measure.
    pub fn start() -> Self {
        Self { started: Instant::now(), cpu_time_before: files::cpu_time() }
    }

    /// Returns the seconds to wait from now, which keep the work so far within its shares.
    pub fn rest_seconds(&self) -> f64 {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let cpu_time = files::cpu_time().saturating_sub(self.cpu_time_before);
        rest_after(cpu_time.as_secs_f64(), self.started.elapsed().as_secs_f64(), cores)
    }
}

/// Returns the seconds to wait after work that took `cpu_seconds` within `seconds`, on a machine
/// with so many `cores`.
fn rest_after(cpu_seconds: f64, seconds: f64, cores: usize) -> f64 {
    let period_for_cpu = cpu_seconds / (CPU_SHARE * cores as f64);
    let period_for_time = seconds / TIME_SHARE;
    period_for_cpu.max(period_for_time) - seconds
}

#[test]
fn a_picture_takes_a_twentieth_of_the_cores_and_a_quarter_of_the_time_at_most() {
    assert_eq!(rest_after(0.125, 0.25, 2), 1.0);
    assert_eq!(rest_after(4.0, 2.0, 2), 38.0);
    assert_eq!(rest_after(0.125, 0.125, 64), 0.375);
}
