//! Predicts how the engine would take a job, so that the job's time and memory can be estimated.

use std::path::Path;
use std::time::Duration;

use super::{Planner, Speeds, Workload};
use crate::cells::Rect;
use crate::context::{Context, THREAD_MEMORY};
use crate::engine::working_set::Awake;
use crate::engine::{Measures, RuleStepper};
use crate::error::{Cause, Error, Result};
use crate::files::human_bytes;
use crate::kernel::Kernel;
use crate::rule::Chance;
use crate::store::{Header, PERIOD, Snapshot};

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
        chance: Option<Chance>,
        measures: Option<&Measures>,
        commit_every: Duration,
        block_seconds: f64,
        context: &Context,
    ) -> Result<Self> {
        let stepper = RuleStepper::new(Kernel::chosen()?, board.info().rule, chance);
        let footprint = stepper.footprint(board.grid(), measures);
        let awake = stepper.awake(board, PERIOD, measures);
        let work = Workload::measure(board, awake, footprint)?;
        let in_memory = Self { awake_blocks: work.blocks, depth: None, cells_per_cell: 1.0, awake };
        if work.bytes_with_room_to_spread() as u64 <= context.memory() || generations == 0 {
            return Ok(in_memory);
        }

        let planner = Planner {
            grid: board.grid(),
            work: &work,
            generations,
            pace: stepper.pace(measures),
            deepest_direct: 0,
            memory: context.memory() as usize,
            footprint,
            threads: context.threads(),
            ranks: 1,
            band_rows: None,
            commit_every,
            speeds: &Speeds::with_disk(stepper.nominal_rate(), context.threads(), block_seconds),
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
    pub fn block_memory(
        header: Header,
        chance: Option<Chance>,
        measures: Option<&Measures>,
    ) -> Result<u64> {
        let stepper = RuleStepper::new(Kernel::chosen()?, header.rule, chance);
        Ok(stepper.footprint(&header.grid, measures).whole() as u64)
    }
}

/// Refuses to step the board called `name` if not even one of its blocks, with the halo of one
/// generation, fits in the memory budget. Only a rule with a wide range can need so much.
pub fn check_memory(
    Header { grid, rule }: Header,
    name: &Path,
    kernel: Kernel,
    measures: Option<&Measures>,
    context: &Context,
) -> Result<()> {
    if rule.range() == 1 {
        return Ok(());
    }
    let stepper = RuleStepper::new(kernel, rule, None);
    let footprint = stepper.footprint(&grid, measures);
    let pace = stepper.pace(measures);
    let block_bytes = Planner::blocks_in_least_chunk(&grid, pace) * footprint.whole() as u64;
    let needed = block_bytes + footprint.taken_by_threads(1);
    if needed <= context.memory() {
        return Ok(());
    }
    let budget = (needed + context.threads() as u64 * THREAD_MEMORY).next_multiple_of(1 << 20);
    let reason = format!(
        "under a rule of range {}, one block and its halo need a memory budget of {}",
        rule.range(),
        human_bytes(budget)
    );
    Err(Error::refusal(name, reason).because(Cause::MemoryBudget))
}
