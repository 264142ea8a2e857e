//! The estimates for a job whose rows go straight from its input to its output.

use std::time::Instant;

use super::Estimate;
use super::disk::Disk;
use super::files::FILE_OVERHEAD_BYTES;
use super::spread::cells_in;
use crate::cells::{Point, Rect};
use crate::context::Context;
use crate::engine::streaming::StreamPlan;
use crate::error::Result;
use crate::jobs::target::Target;
use crate::store::Info;

/// Estimates the stepping in a streamed pass, with what any job takes to start and to end.
pub fn pass(plan: &StreamPlan, context: &Context) -> Estimate {
    let seconds = plan.core_seconds() / context.threads() as f64;
    Estimate::of_any_job(context) + Estimate::of_seconds(seconds)
}

/// Estimates writing a `board` to `output`, by writing the packed cells of `sample` in memory.
pub fn output(output: &Target, board: &Info, sample: &[u8], context: &Context) -> Result<Estimate> {
    let exporter = output.exporter();
    let started = Instant::now();
    let sample_bytes = exporter.bytes_for_row(sample, context)? as f64;
    let sample_seconds = started.elapsed().as_secs_f64();

    let cells = cells_in(board.size);
    let scale = cells / (sample.len() * 8) as f64;
    let disk = Disk::probe(Some(output.path()), context);
    let seconds =
        scale * sample_seconds + disk.seconds_to_write(scale * sample_bytes) + disk.commit_seconds;
    let area = Rect::at(Point::default(), board.size);
    let most_bytes = exporter.most_bytes(area, cells, board.rule) + FILE_OVERHEAD_BYTES;
    Ok(Estimate { disk_bytes: most_bytes as u64, ..Estimate::of_seconds(seconds) })
}
