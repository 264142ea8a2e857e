//! The value of `--commit-every`.

use std::time::Duration;

/// Reads a time with units, or a number of seconds.
pub fn parse(text: &str) -> Result<Duration, String> {
    // Beside `--memory 512M`, a capital M is easily typed for minutes. It would mean months, and a
    // kill would then cost all the work.
    let mut units = text.split(|letter: char| !letter.is_alphabetic());
    if units.any(|unit| unit == "M") {
        return Err(format!("M would mean months; for minutes, write {}", text.replace('M', "m")));
    }
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or_else(|| "expected a time such as 500ms, 60s, 5m or 2h".into())
}
