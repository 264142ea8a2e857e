//! The estimates for stepping a stack of boards from file to file.

use std::path::Path;

use super::Estimate;
use super::disk::Disk;
use crate::cells::StackShape;
use crate::context::Context;
use crate::engine::nominal_rate;
use crate::error::Result;
use crate::files::OutputFile;
use crate::formats::{Compression, WORST_GROWTH};
use crate::jobs::stack::{BatchPlan, StackTask};

/// The bytes to allow for a file's header or index, and for rounding up to blocks of the disk.
const FILE_OVERHEAD_BYTES: u64 = 1 << 20;

/// Estimates stepping the boards, as if none of them settled.
pub fn step(task: &StackTask, context: &Context) -> Result<Estimate> {
    /// The time to copy one plane of a cell to a scratch board and back.
    const COPYING_SECONDS: f64 = 0.5e-9;
    /// The time to make a scratch board and to start the engine on it.
    const BOARD_SECONDS: f64 = 0.5e-3;
    /// A scratch board holds two generations, and the pages that a commit is about to free.
    const COPIES_OF_A_BOARD: u64 = 3;
    if let Some(plan) = BatchPlan::new(task, context)? {
        return Ok(Estimate::of_seconds(plan.rehearse()));
    }
    let rate = nominal_rate(task.rule, task.chance)?;
    let planes = task.header()?.grid.planes() as u64;
    let stepping_seconds = task.generations as f64 / rate / context.threads() as f64;
    let cell_seconds = COPYING_SECONDS * planes as f64 + stepping_seconds;
    let seconds =
        task.shape.cells() as f64 * cell_seconds + task.shape.boards as f64 * BOARD_SECONDS;
    // A row takes whole words in a board file.
    let size = task.shape.size;
    let board_bytes = (size.width.div_ceil(64) * 8 * planes).saturating_mul(size.height);
    let disk_bytes =
        board_bytes.saturating_mul(COPIES_OF_A_BOARD).saturating_add(FILE_OVERHEAD_BYTES);
    Ok(Estimate { disk_bytes, ..Estimate::of_seconds(seconds) })
}

/// Estimates starting the job, reordering a stack that `is_by_column`, and writing any `output`.
pub fn files(
    shape: StackShape,
    is_by_column: bool,
    output: Option<&Path>,
    context: &Context,
) -> Estimate {
    /// The time to gather a cell from a stack in Fortran order.
    const REORDERING_SECONDS: f64 = 3e-9;
    let cells = shape.cells() as f64;
    let mut estimate = Estimate::of_any_job(context);
    if is_by_column {
        let disk_bytes = shape.cells() / 8 + FILE_OVERHEAD_BYTES;
        estimate += Estimate { disk_bytes, ..Estimate::of_seconds(cells * REORDERING_SECONDS) };
    }
    let Some(path) = output else { return estimate };
    let mut most_bytes = cells;
    if let Some(compression) = Compression::of_name(path) {
        let seconds_per_cell_of_a_soup = match compression {
            Compression::Gzip => 10e-9,
            Compression::Zstd => 4e-9 / context.threads() as f64,
        };
        estimate += Estimate::of_seconds(cells * seconds_per_cell_of_a_soup);
        most_bytes *= WORST_GROWTH;
    }
    if !OutputFile::is_stream(path) {
        let disk = Disk::probe(Some(path), context);
        let seconds = disk.seconds_to_write(cells) + disk.commit_seconds;
        let disk_bytes = most_bytes as u64 + FILE_OVERHEAD_BYTES;
        estimate += Estimate { disk_bytes, ..Estimate::of_seconds(seconds) };
    }
    estimate
}
