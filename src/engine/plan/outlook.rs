//! Predicts how the engine would take a job, so that the job's time and memory can be estimated.

use std::time::Duration;

use super::{Planner, Speeds, Workload};
use crate::cells::Rect;
use crate::context::Context;
use crate::engine::Measures;
use crate::engine::working_set::{Awake, Footprint};
use crate::error::Result;
use crate::kernel::{CellStepper, Kernel};
use crate::store::{Grid, PERIOD, Snapshot};

/// What the planner would choose for a job on a board as it is.
pub struct Outlook {
    /// The blocks that are not known to have settled.
    pub awake_blocks: u64,
    /// The generations in a pass in bands, or `None` if the awake blocks fit in memory.
    pub depth: Option<u64>,
    /// The cells that are computed for each cell that is kept. Halos make it more than 1.
    pub cells_per_cell: f64,
    awake: Awake,
}

impl Outlook {
    /// Plans a job of `generations` on `board`, for a disk that takes `block_seconds` to read or
    /// write a block.
    pub fn of(
        board: &Snapshot,
        generations: u64,
        measures: Option<&Measures>,
        commit_every: Duration,
        block_seconds: f64,
        context: &Context,
    ) -> Result<Self> {
        let footprint = Footprint::new(board.grid(), measures);
        let awake = Awake::for_pass(board, PERIOD, measures);
        let work = Workload::measure(board, awake, footprint)?;
        let in_memory = Self { awake_blocks: work.blocks, depth: None, cells_per_cell: 1.0, awake };
        if work.bytes_with_room_to_spread() as u64 <= context.memory() || generations == 0 {
            return Ok(in_memory);
        }

        let stepper =
            CellStepper::new(Kernel::chosen()?, board.require_two_state_table("stepping")?);
        let planner = Planner {
            grid: board.grid(),
            work: &work,
            generations,
            extra_halo: Measures::extra_halo(measures),
            deepest_direct: 0,
            memory: context.memory() as usize,
            footprint,
            threads: context.threads(),
            ranks: 1,
            band_rows: None,
            commit_every,
            speeds: &Speeds::with_disk(&stepper, context.threads(), block_seconds),
        };
        let depth = planner.choose_depth(None);
        let plan = planner.with_depth(depth).ok_or_else(|| planner.too_small(board.path()))?;
        let block = board.grid().block_size();
        let kept = work.blocks as f64 * (block.width * block.height) as f64;
        Ok(Self { depth: Some(depth), cells_per_cell: (plan.cells / kept).max(1.0), ..in_memory })
    }

    /// Returns the areas of up to `count` awake blocks, from all over the board.
    pub fn samples(&self, board: &Snapshot, count: u64) -> Result<Vec<Rect>> {
        self.awake.sample_areas(board, self.awake_blocks, count).collect()
    }

    /// Returns the bytes that a block with life everywhere takes while it is stepped.
    pub fn block_memory(grid: &Grid, measures: Option<&Measures>) -> u64 {
        Footprint::new(grid, measures).whole() as u64
    }
}
