//! What `--dry-run` prints, for every command that takes it.

use std::time::Duration;

use indicatif::{HumanBytes, HumanDuration};
use serde_json::{Value, json};

use super::{Exit, Invocation, info};
use lifeband::{Estimate, Info, Result};

/// Prints an estimate of a job's time, disk and memory. `board` describes the board that the job
/// would start from, if that is known.
pub fn report(board: Option<&Info>, estimate: Estimate, invocation: &Invocation) -> Result<Exit> {
    report_with(board.map_or(json!({}), info::to_json), estimate, invocation)
}

/// Works like [`report`], for an input that the keys of `json` describe.
pub fn report_with(mut json: Value, estimate: Estimate, invocation: &Invocation) -> Result<Exit> {
    let Estimate { disk_bytes, memory_bytes, seconds_expected, seconds_at_most, .. } = estimate;
    if invocation.flags.json {
        json["disk_bytes"] = disk_bytes.into();
        json["memory_bytes"] = memory_bytes.into();
        json["seconds_expected"] = seconds_expected.into();
        json["seconds_at_most"] = seconds_at_most.into();
        invocation.print(json)?;
    } else {
        invocation.print(format_args!(
            "about {}; at most {} of disk, {} of memory, and {}",
            in_words(seconds_expected),
            HumanBytes(disk_bytes),
            HumanBytes(memory_bytes),
            in_words(seconds_at_most),
        ))?;
    }
    Ok(Exit::Done)
}

/// Rounds a time up to whole seconds, for printing in words such as "3 hours".
fn in_words(seconds: f64) -> HumanDuration {
    const LONGEST: u64 = 1 << 60;
    HumanDuration(Duration::from_secs((seconds.ceil() as u64).min(LONGEST)))
}
