//! Chooses a pass's depth and the shape of its chunks, by estimating the time that each would take.
//!
//! A pass has a fixed cost for each block that it holds, and a cost for each generation. A deeper
//! pass pays the fixed cost less often, but computes more halo that is thrown away. Larger chunks
//! have less halo for their area, but must fit in memory, and must end often enough for progress to
//! be recorded.

use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use super::{RulePace, Speeds};
use crate::cells::{Axis, Rect};
use crate::engine::steppers::Method;
use crate::engine::watchers::{LEAST_WATCHED_INTERVAL, WATCHED_SHARE};
use crate::engine::working_set::{Awake, Footprint};
use crate::error::{Cause, Error, Result};
use crate::store::{BlockRange, Grid, MAX_DEPTH, Snapshot};

/// The least time that a chunk is planned to take. Shorter chunks would be inefficient.
const LEAST_CHUNK_SECONDS: f64 = 0.02;
/// The most time that a chunk is planned to take, since progress is recorded only between chunks.
const MOST_CHUNK_SECONDS: f64 = 2.5;
/// The most rows of blocks in a chunk. Taller chunks would gain too little to be worth the search.
const MOST_CHUNK_ROWS: u64 = 1024;
/// The processor's cache is taken to hold at least this many bytes for each thread.
const CACHED_BYTES_PER_THREAD: usize = 2 << 20;

/// The number, bounding rectangle and size of the blocks that are awake at the start of a pass.
#[derive(Clone, Debug)]
pub struct Workload {
    pub awake: Awake,
    /// The number of awake blocks.
    pub blocks: u64,
    /// The smallest range that holds all the awake blocks.
    pub awake_range: BlockRange,
    /// The memory that the awake blocks take in a working set.
    pub bytes: usize,
    /// The memory that the board would take if it had life everywhere.
    pub most_bytes: usize,
}

impl Workload {
    /// Adds up the `awake` blocks of `board`, from its index alone.
    pub fn measure(board: &Snapshot, awake: Awake, footprint: Footprint) -> Result<Self> {
        let all = board.grid().blocks();
        let most_bytes = (all.count() as usize).saturating_mul(footprint.whole());
        if awake == Awake::Every {
            return Ok(Self {
                awake,
                blocks: all.count(),
                awake_range: all,
                bytes: most_bytes,
                most_bytes,
            });
        }
        let mut work = Self {
            awake,
            blocks: 0,
            awake_range: BlockRange { rows: 0..0, columns: 0..0 },
            bytes: 0,
            most_bytes,
        };
        for entry in board.entries(all, awake.entries()) {
            let entry = entry?;
            work.awake_range = work.awake_range.union(&BlockRange::of(entry.id));
            work.blocks += 1;
            work.bytes += footprint.of_width(entry.bounds().width);
        }
        Ok(work)
    }

    /// Returns the bytes of the awake blocks, and a third more for the blocks that life will spread
    /// into.
    pub fn bytes_with_room_to_spread(&self) -> usize {
        self.bytes.saturating_add(self.bytes / 3).min(self.most_bytes)
    }
}

/// The method, the depth and the size of chunks for one pass in bands.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub method: Method,
    /// The generations in the pass.
    pub depth: u64,
    /// The generations in a round.
    pub visit: u64,
    /// The distance from an awake block, in cells, within which anything must be computed.
    pub reach: u64,
    /// The height of a chunk, in blocks.
    pub rows: i64,
    /// The width of a chunk, in blocks.
    pub columns: i64,
    /// The memory that a chunk and its halo can take.
    pub memory: usize,
    /// The cells that the slowest process will compute in each generation.
    pub cells: f64,
    /// The blocks that the slowest process will read and write.
    pub(super) blocks: f64,
}

/// Makes plans. Its fields are everything that a plan depends on.
pub struct Planner<'a> {
    pub grid: &'a Grid,
    pub work: &'a Workload,
    /// The generations until the next one that must be committed.
    pub generations: u64,
    pub pace: RulePace,
    /// Passes up to this depth are taken by [`Method::Direct`].
    pub deepest_direct: u64,
    /// The bytes that each process may use.
    pub memory: usize,
    pub footprint: Footprint,
    pub threads: usize,
    /// The number of processes that share the pass.
    pub ranks: usize,
    /// The rows of cells in a band, if the request fixes them.
    pub band_rows: Option<NonZeroU64>,
    pub commit_every: Duration,
    pub speeds: &'a Speeds,
}

impl Planner<'_> {
    /// The number of bytes that the processor's cache is taken to hold. A chunk that has only one
    /// round is best no larger.
    pub const CACHED_BYTES: usize = 12 << 20;

    /// Returns the depth that should finish the job soonest. If a depth is `wanted`, it returns
    /// that one, or else the deepest below it that fits.
    pub fn choose_depth(&self, wanted: Option<u64>) -> u64 {
        let fits = |&depth: &u64| self.with_depth(depth).is_some();
        if let Some(wanted) = wanted.map(|wanted| wanted.min(MAX_DEPTH)) {
            let shallower = self.pace.depths().into_iter().rev().filter(|&depth| depth < wanted);
            return [wanted].into_iter().chain(shallower).find(fits).unwrap_or(1);
        }
        self.fastest(self.candidates(), self.generations).map_or(1, |plan| plan.depth)
    }

    /// Returns the depth for a board that is being watched. It is the shallowest that slows the job
    /// by no more than the watchers' share, and whose passes are not needlessly short.
    pub fn choose_watched_depth(&self) -> u64 {
        let Some(fastest) = self.fastest(self.candidates(), self.generations) else { return 1 };
        let job_seconds = |plan: &Plan| self.speeds.seconds(plan, self.generations);
        let most_seconds = job_seconds(&fastest) * (1.0 + WATCHED_SHARE);
        let least_pass_seconds = LEAST_WATCHED_INTERVAL.as_secs_f64();
        self.candidates()
            .filter(|plan| job_seconds(plan) <= most_seconds)
            .filter(|plan| self.speeds.seconds(plan, plan.depth) >= least_pass_seconds)
            .map(|plan| plan.depth)
            .fold(fastest.depth, u64::min)
    }

    /// Lists the best plan for each depth that is worth trying and that fits.
    fn candidates(&self) -> impl Iterator<Item = Plan> {
        // The generations left over from whole sweeps go into the first pass, after which ash can
        // sleep.
        let left_over = self.generations % self.pace.sweep;
        let in_whole_sweeps = self.generations - left_over;
        // Each depth is adjusted so that the job falls into passes of about equal depth, in whole
        // visits.
        let evened = self.pace.depths().into_iter().map(move |most| {
            let passes = in_whole_sweeps.div_ceil(most).max(1);
            let even_depth = in_whole_sweeps.div_ceil(passes);
            even_depth.next_multiple_of(self.pace.visit.generations).min(in_whole_sweeps)
                + left_over
        });
        // Nothing in a state set sleeps, so even one block of a slow rule can take too long.
        let is_in_time = |&depth: &u64| {
            self.pace.method != Method::InStateSet
                || self.block_seconds(depth) <= self.chunk_seconds()
        };
        evened.filter(is_in_time).filter_map(|depth| self.with_depth(depth))
    }

    /// Returns the best plan for `depth`, or `None` if not even one block fits with its halo.
    pub fn with_depth(&self, depth: u64) -> Option<Plan> {
        if depth <= self.deepest_direct { Some(self.direct(depth)) } else { self.in_rounds(depth) }
    }

    /// Returns the most blocks that one block of `grid` touches with the halo of one generation.
    pub fn blocks_in_least_chunk(grid: &Grid, pace: RulePace) -> u64 {
        let along =
            |axis| AxisSizes::new(grid, pace, axis, &(0..1), pace.visit.halo(1)).with_halo(1);
        along(Axis::X) * along(Axis::Y)
    }

    /// Returns the time that a chunk should take.
    fn chunk_seconds(&self) -> f64 {
        (self.commit_every.as_secs_f64() / 2.0).clamp(LEAST_CHUNK_SECONDS, MOST_CHUNK_SECONDS)
    }

    /// Returns the time to compute one block that is busy everywhere for `depth` generations.
    fn block_seconds(&self, depth: u64) -> f64 {
        let block = self.grid.block_size();
        (block.width * block.height * depth) as f64 * self.speeds.dense_seconds_per_cell
    }

    /// Plans a pass for [`Method::Direct`]. Such a pass computes no halo twice, but maps and checks
    /// the blocks around each chunk again.
    fn direct(&self, depth: u64) -> Plan {
        /// Three rows of this many blocks stay in the processor's last cache.
        const MOST_COLUMNS: u64 = 40;
        /// The most blocks in a chunk. A request to stop waits for the current chunk, so even a
        /// slow disk must get through one in seconds.
        const MOST_BLOCKS: u64 = 2048;
        // Find how many blocks a chunk can have and still finish in time.
        let (across, down) = (AxisSizes::across(self, depth), AxisSizes::down(self, depth));
        let block_cells = across.block * down.block;
        let block_seconds = self.block_seconds(depth) + 2.0 * self.speeds.seconds_per_block;
        let blocks_in_time = (self.chunk_seconds() / block_seconds) as u64;
        let per_rank = (across.blocks as f64 * down.blocks as f64 / self.ranks as f64).ceil();
        let blocks = blocks_in_time.min(per_rank as u64).clamp(1, MOST_BLOCKS);

        // The threads share three rows of blocks with their halo, and each thread holds one more
        // block.
        let held = |columns: u64| (3 * (columns + 2) + self.threads as u64) as usize;
        let block_bytes = self.grid.block_bytes();
        let widest = across.blocks.min(MOST_COLUMNS).min(blocks.isqrt().max(blocks / down.blocks));
        let widest = largest(widest, |columns| held(columns) * block_bytes <= self.memory);
        let columns = even_share(across.blocks, widest.unwrap_or(1));
        let rows = match self.band_rows {
            Some(rows) => rows.get().div_ceil(down.block).min(down.blocks).min(MOST_BLOCKS),
            None => even_share(down.blocks, (blocks / columns).max(1)),
        };
        // Estimate the work of one process, by which plans are compared.
        let awake_per_rank = self.work.blocks.max(1) as f64 / self.ranks as f64;
        Plan {
            method: Method::Direct,
            depth,
            visit: self.pace.visit.generations,
            reach: depth,
            rows: rows as i64,
            columns: columns as i64,
            memory: self.memory.min(held(columns) * block_bytes),
            cells: awake_per_rank * block_cells as f64,
            blocks: 2.0 * awake_per_rank,
        }
    }

    /// Plans a pass for a working set or a state set. It tries each height of chunk with the
    /// greatest width that fits the memory and the time, and returns the fastest of those plans.
    fn in_rounds(&self, depth: u64) -> Option<Plan> {
        let RulePace { method, visit, .. } = self.pace;
        // Beyond the last coordinates, an endless board has blocks for only so many cells.
        if self.grid.topology().is_endless() && depth * visit.range > MAX_DEPTH {
            return None;
        }
        let reach = visit.halo(depth);
        let (across, down) = (AxisSizes::across(self, reach), AxisSizes::down(self, reach));
        // This gives the memory of a chunk with its halo, if it has life everywhere.
        let bytes = |rows: u64, columns: u64| {
            let blocks = if !self.grid.topology().is_straight() {
                let chunk = Rect::new(0, 0, columns * across.block, rows * down.block);
                self.grid.most_blocks_under(chunk.inflated(reach).size()) as f64
            } else if method == Method::InWorkingSet {
                down.with_halo(rows) as f64 * across.held(columns)
            } else {
                down.with_halo(rows) as f64 * across.with_halo(columns) as f64
            };
            (blocks * self.footprint.whole() as f64) as usize
        };
        let memory = if depth <= visit.generations {
            // Staying in cache is only a preference, so it must leave room for one block.
            self.memory.min(
                Self::CACHED_BYTES.max(self.threads * CACHED_BYTES_PER_THREAD).max(bytes(1, 1)),
            )
        } else {
            self.memory
        };

        // Find the heights of chunk that fit in the memory and the time.
        let blocks_in_time = ((self.chunk_seconds() / self.block_seconds(depth)) as u64).max(1);
        let tallest = largest(down.blocks.min(MOST_CHUNK_ROWS), |rows| bytes(rows, 1) <= memory)?;
        let heights = match self.band_rows {
            Some(band_rows) => {
                let rows = band_rows.get().div_ceil(down.block).min(tallest);
                rows..=rows
            }
            None => 1..=tallest.min(blocks_in_time),
        };
        // Give each height its greatest width, and estimate the work of that shape.
        let plans = heights.filter_map(|rows| {
            let bands = down.blocks.div_ceil(rows);
            let rows = if self.band_rows.is_some() { rows } else { down.blocks.div_ceil(bands) };
            let widest = largest(across.blocks.min((blocks_in_time / rows).max(1)), |columns| {
                bytes(rows, columns) <= memory
            })?;
            let per_band = across.blocks.div_ceil(widest).max((self.ranks as u64).div_ceil(bands));
            let columns = across.blocks.div_ceil(per_band);

            let chunks = bands as f64 * across.blocks.div_ceil(columns) as f64;
            let all = across.blocks as f64 * down.blocks as f64;
            // Only the awake blocks in the range cost anything, and the slowest process sets the
            // pace.
            let awake_share = (self.work.blocks.max(1) as f64 / all).min(1.0);
            let chunks_of_slowest = (chunks / self.ranks as f64).ceil();
            let share = awake_share * chunks_of_slowest / chunks;
            // At the end of each round, half of the threads wait for a block.
            let idle_cells =
                chunks * ((self.threads - 1) as u64 * across.block * down.block) as f64 / 2.0;
            Some(Plan {
                method,
                depth,
                visit: visit.generations,
                reach,
                rows: rows as i64,
                columns: columns as i64,
                memory: bytes(rows, columns),
                cells: (across.computed(columns) * down.computed(rows) + idle_cells) * share,
                blocks: (chunks * (down.with_halo(rows) * across.with_halo(columns)) as f64 + all)
                    * share,
            })
        });
        self.fastest(plans, depth)
    }

    /// Returns the plan that should advance `generations` soonest.
    fn fastest(&self, plans: impl Iterator<Item = Plan>, generations: u64) -> Option<Plan> {
        plans.min_by(|a, b| {
            self.speeds.seconds(a, generations).total_cmp(&self.speeds.seconds(b, generations))
        })
    }

    /// Returns the error for a board whose blocks are so large that no plan fits.
    pub fn too_small(&self, path: &Path) -> Error {
        Error::usage(format_args!(
            "{}: one block and its halo do not fit in the memory budget",
            path.display()
        ))
        .because(Cause::MemoryBudget)
    }
}

/// Returns the length that cuts `total` most evenly into the fewest runs of at most `longest`.
fn even_share(total: u64, longest: u64) -> u64 {
    total.div_ceil(total.div_ceil(longest))
}

/// Returns the largest number from 1 to `most` that `fits`, by bisection. If a number fits, all
/// smaller ones must fit too.
fn largest(most: u64, fits: impl Fn(u64) -> bool) -> Option<u64> {
    let mut known = 0;
    let mut beyond = most + 1;
    while beyond - known > 1 {
        let middle = known + (beyond - known) / 2;
        if fits(middle) { known = middle } else { beyond = middle }
    }
    (known > 0).then_some(known)
}

/// The sizes that matter to a plan along one axis of the board.
struct AxisSizes {
    /// The length of a block, in cells.
    block: u64,
    /// The number of blocks that the pass can reach.
    blocks: u64,
    /// The number of blocks in the board.
    all_blocks: u64,
    /// The number of blocks of halo, on both sides together.
    halo: u64,
    /// Whether the board's two ends join.
    wraps: bool,
    /// The width of the halo, in cells.
    reach: u64,
    /// The width of halo that one round uses up.
    reach_of_round: u64,
}

impl AxisSizes {
    /// Returns the sizes of the board, its blocks and the halo from left to right.
    fn across(planner: &Planner, reach: u64) -> Self {
        Self::new(planner.grid, planner.pace, Axis::X, &planner.work.awake_range.columns, reach)
    }

    /// Returns the sizes of the board, its blocks and the halo from top to bottom.
    fn down(planner: &Planner, reach: u64) -> Self {
        Self::new(planner.grid, planner.pace, Axis::Y, &planner.work.awake_range.rows, reach)
    }

    /// Works out the sizes of the board, its blocks and the halo along `axis`. The awake blocks
    /// span the range `awake`, and the halo is `reach` cells wide.
    fn new(
        grid: &Grid,
        pace: RulePace,
        axis: Axis,
        awake: &std::ops::Range<i64>,
        reach: u64,
    ) -> Self {
        let cells = axis.of(grid.extent().size());
        let block = axis.of(grid.block_size());
        let all_blocks = cells.div_ceil(block);
        let wraps = grid.topology().wraps(axis);
        // A halo that crosses a torus's seam may spend a block on the board's last few cells.
        let shortfall = if wraps { all_blocks * block - cells } else { 0 };
        let halo = reach.div_ceil(block) + (reach + shortfall).div_ceil(block);
        let blocks = ((awake.end - awake.start) as u64 + halo).min(all_blocks);
        Self {
            block,
            blocks,
            all_blocks,
            halo,
            wraps,
            reach,
            reach_of_round: pace.visit.generations * pace.visit.range,
        }
    }

    /// Returns the most blocks that a run of `length` blocks touches with its halo.
    fn with_halo(&self, length: u64) -> u64 {
        (length + self.halo).min(self.all_blocks)
    }

    /// Returns the memory of a run of `length` blocks with its halo, in units of one whole block. A
    /// block of the halo counts for less, since it holds only the strips within reach.
    fn held(&self, length: u64) -> f64 {
        /// The overhead of a block of halo, as columns of cells: its margins, its rounding up to
        /// whole strips, and its lists.
        const COLUMNS_PER_BLOCK: u64 = 192;
        if length + self.halo > self.all_blocks {
            return self.with_halo(length) as f64;
        }
        let halo = (2 * self.reach + self.halo * COLUMNS_PER_BLOCK) as f64 / self.block as f64;
        length as f64 + halo.min(self.halo as f64)
    }

    /// Returns the cells that are computed along the axis in an average generation, when it is cut
    /// into runs of `length` blocks. The halo on each side of a cut shrinks from `reach` to
    /// nothing.
    fn computed(&self, length: u64) -> f64 {
        /// The number of extra cells at each cut for the margins of the halo's own tiles.
        const MARGINS: u64 = 200;
        let runs = self.blocks.div_ceil(length);
        let cuts = if self.wraps && runs > 1 { runs } else { runs - 1 };
        let per_cut = if self.reach > self.reach_of_round { self.reach + MARGINS } else { 0 };
        self.blocks as f64 * self.block as f64 + cuts as f64 * per_cut as f64
    }
}
