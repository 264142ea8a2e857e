//! Chooses a pass's depth and the shape of its chunks, by estimating the time that each would take.
//!
//! A pass has a fixed cost for each block that it holds, and a cost for each generation. A deeper one
//! pays the first less often, but computes more halo that is thrown away. Larger
//! chunks have less halo for their area, but must fit in memory, and must end often enough for
//! progress to be recorded.

use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use super::Speeds;
use crate::cells::{Axis, Rect};
use crate::engine::field::{Awake, Footprint, VISIT};
use crate::engine::steppers::Method;
use crate::error::{Cause, Error, Result};
use crate::store::{BlockRange, Grid, MAX_DEPTH, PERIOD, Snapshot};

/// The depths worth trying. The halo of the deepest fits the least memory, so any retry can resume.
const DEPTHS: [u64; 10] = [60, 120, 180, 240, 360, 480, 720, 960, 1440, 1920];
/// A chunk aims to take a time in this range: long enough to be efficient, short enough to stop.
const CHUNK_SECONDS: (f64, f64) = (0.02, 2.5);
/// Taller chunks would gain nothing worth the search.
const MOST_CHUNK_ROWS: u64 = 1024;

/// What is awake at the start of a pass.
#[derive(Clone, Debug)]
pub struct Workload {
    pub awake: Awake,
    pub blocks: u64,
    /// Around those blocks.
    pub hull: BlockRange,
    /// What they take in memory.
    pub bytes: usize,
    /// What the whole board could ever take.
    pub most_bytes: usize,
}

impl Workload {
    pub fn measure(board: &Snapshot, awake: Awake, footprint: Footprint) -> Result<Self> {
        let all = board.grid().blocks();
        let most_bytes = (all.count() as usize).saturating_mul(footprint.whole());
        if awake == Awake::Every {
            return Ok(Self {
                awake,
                blocks: all.count(),
                hull: all,
                bytes: most_bytes,
                most_bytes,
            });
        }
        let mut work = Self {
            awake,
            blocks: 0,
            hull: BlockRange { rows: 0..0, columns: 0..0 },
            bytes: 0,
            most_bytes,
        };
        for entry in board.entries(all, awake.entries()) {
            let entry = entry?;
            work.hull = work.hull.union(&BlockRange::of(entry.id));
            (work.blocks, work.bytes) =
                (work.blocks + 1, work.bytes + footprint.of_width(entry.bounds().width));
        }
        Ok(work)
    }

    /// Its bytes, and a third more for the blocks that life will spread into.
    pub fn bytes_with_room_to_spread(&self) -> usize {
        self.bytes.saturating_add(self.bytes / 3).min(self.most_bytes)
    }
}

/// How to do one pass.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub method: Method,
    pub depth: u64,
    /// How far from what is awake anything must be computed.
    pub reach: u64,
    /// The rows and columns of blocks in a chunk.
    pub rows: i64,
    pub columns: i64,
    /// The memory that a chunk and its halo can take.
    pub memory: usize,
    /// What the slowest process will do: cells in each generation, and blocks read and written.
    pub cells: f64,
    pub(super) blocks: f64,
}

/// All that a plan depends on.
pub struct Planner<'a> {
    pub grid: &'a Grid,
    pub work: &'a Workload,
    /// The generations until the next one that must be committed.
    pub generations: u64,
    /// The cells of halo that measures need, beyond the depth.
    pub extra_halo: u64,
    /// Passes up to this depth are taken by [`Method::Direct`].
    pub deepest_direct: u64,
    pub memory: usize,
    pub footprint: Footprint,
    pub threads: usize,
    pub ranks: usize,
    pub band_rows: Option<NonZeroU64>,
    pub commit_every: Duration,
    pub speeds: &'a Speeds,
}

impl Planner<'_> {
    /// A chunk that has only one round is best no larger than the processor's cache.
    pub const CACHED_BYTES: usize = 12 << 20;

    /// The depth that should finish soonest, or the nearest to `wanted` that is possible.
    pub fn choose_depth(&self, wanted: Option<u64>) -> u64 {
        let fits = |&depth: &u64| self.with_depth(depth).is_some();
        if let Some(wanted) = wanted.map(|wanted| wanted.min(MAX_DEPTH)) {
            let shallower = DEPTHS.into_iter().rev().filter(|&depth| depth < wanted);
            return [wanted].into_iter().chain(shallower).find(fits).unwrap_or(1);
        }
        // What is left over from whole periods goes into the first pass, after which ash can sleep.
        let (rest, periods) =
            (self.generations % PERIOD, self.generations - self.generations % PERIOD);
        let evened = DEPTHS.map(|most| {
            let share = periods.div_ceil(periods.div_ceil(most).max(1));
            share.next_multiple_of(VISIT as u64).min(periods) + rest
        });
        let plans = evened.into_iter().filter_map(|depth| self.with_depth(depth));
        self.fastest(plans, self.generations).map_or(1, |plan| plan.depth)
    }

    /// The best chunks for a depth, or `None` if not even one block fits with its halo.
    pub fn with_depth(&self, depth: u64) -> Option<Plan> {
        if depth <= self.deepest_direct { Some(self.direct(depth)) } else { self.in_field(depth) }
    }

    /// The time that a chunk should take.
    fn chunk_seconds(&self) -> f64 {
        (self.commit_every.as_secs_f64() / 2.0).clamp(CHUNK_SECONDS.0, CHUNK_SECONDS.1)
    }

    /// A direct pass computes no halo twice, but maps and checks the blocks around a chunk again.
    fn direct(&self, depth: u64) -> Plan {
        /// Three rows of this many blocks stay in the processor's last cache.
        const MOST_COLUMNS: u64 = 40;
        /// A request to stop waits for a chunk, so even a slow disk must get through one in seconds.
        const MOST_BLOCKS: u64 = 2048;
        let (across, down) = (Direction::across(self, depth), Direction::down(self, depth));
        let block_cells = across.block * down.block;
        let block_seconds = (block_cells * depth) as f64 * self.speeds.dense_seconds_per_cell
            + 2.0 * self.speeds.seconds_per_block;
        let in_time = (self.chunk_seconds() / block_seconds) as u64;
        let per_rank = (across.blocks as f64 * down.blocks as f64 / self.ranks as f64).ceil();
        let blocks = in_time.min(per_rank as u64).clamp(1, MOST_BLOCKS);

        // The threads share three rows of blocks with their halo, and each has one more in hand.
        let held = |columns: u64| (3 * (columns + 2) + self.threads as u64) as usize;
        let block_bytes = self.grid.block_bytes();
        let widest = across.blocks.min(MOST_COLUMNS).min(blocks.isqrt().max(blocks / down.blocks));
        let widest = largest(widest, |columns| held(columns) * block_bytes <= self.memory);
        let columns = even_share(across.blocks, widest.unwrap_or(1));
        let rows = match self.band_rows {
            Some(rows) => rows.get().div_ceil(down.block).min(down.blocks).min(MOST_BLOCKS),
            None => even_share(down.blocks, (blocks / columns).max(1)),
        };
        let per_rank = self.work.blocks.max(1) as f64 / self.ranks as f64;
        Plan {
            method: Method::Direct,
            depth,
            reach: depth,
            rows: rows as i64,
            columns: columns as i64,
            memory: self.memory.min(held(columns) * block_bytes),
            cells: per_rank * block_cells as f64,
            blocks: 2.0 * per_rank,
        }
    }

    fn in_field(&self, depth: u64) -> Option<Plan> {
        let reach = depth + self.extra_halo;
        let (across, down) = (Direction::across(self, reach), Direction::down(self, reach));
        let bytes = |rows: u64, columns: u64| {
            let blocks = if self.grid.topology().is_straight() {
                down.with_halo(rows) as f64 * across.held(columns)
            } else {
                let chunk = Rect::new(0, 0, columns * across.block, rows * down.block);
                self.grid.most_blocks_under(chunk.inflated(depth).size()) as f64
            };
            (blocks * self.footprint.whole() as f64) as usize
        };
        let memory = if depth <= VISIT as u64 {
            // Staying in cache is only a preference, so it must leave room for one block.
            self.memory.min(Self::CACHED_BYTES.max(self.threads << 21).max(bytes(1, 1)))
        } else {
            self.memory
        };

        let block_seconds =
            (across.block * down.block * depth) as f64 * self.speeds.dense_seconds_per_cell;
        let in_time = ((self.chunk_seconds() / block_seconds) as u64).max(1);
        let tallest = largest(down.blocks.min(MOST_CHUNK_ROWS), |rows| bytes(rows, 1) <= memory)?;
        let heights = match self.band_rows.map(|rows| rows.get().div_ceil(down.block).min(tallest))
        {
            Some(rows) => rows..=rows,
            None => 1..=tallest.min(in_time),
        };
        let plans = heights.filter_map(|rows| {
            let bands = down.blocks.div_ceil(rows);
            let rows = if self.band_rows.is_some() { rows } else { down.blocks.div_ceil(bands) };
            let widest = largest(across.blocks.min((in_time / rows).max(1)), |columns| {
                bytes(rows, columns) <= memory
            })?;
            let per_band = across.blocks.div_ceil(widest).max((self.ranks as u64).div_ceil(bands));
            let columns = across.blocks.div_ceil(per_band);

            let chunks = bands as f64 * across.blocks.div_ceil(columns) as f64;
            let all = across.blocks as f64 * down.blocks as f64;
            // Only the awake share of the hull costs anything, and the slowest process sets the pace.
            let share = (self.work.blocks.max(1) as f64 / all).min(1.0)
                * (chunks / self.ranks as f64).ceil()
                / chunks;
            // At the end of each round, half of the threads wait for a block.
            let idle_cells =
                chunks * ((self.threads - 1) as u64 * across.block * down.block) as f64 / 2.0;
            Some(Plan {
                method: Method::InField,
                depth,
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

    fn fastest(&self, plans: impl Iterator<Item = Plan>, generations: u64) -> Option<Plan> {
        plans.min_by(|a, b| {
            self.speeds.seconds(a, generations).total_cmp(&self.speeds.seconds(b, generations))
        })
    }

    /// The error for a board with blocks so large that no plan fits.
    pub fn too_small(&self, path: &Path) -> Error {
        Error::usage(format_args!(
            "{}: one block and its halo do not fit in the memory budget",
            path.display()
        ))
        .because(Cause::MemoryBudget)
    }
}

/// The length of the runs, none longer than `longest`, that cut `total` most evenly.
fn even_share(total: u64, longest: u64) -> u64 {
    total.div_ceil(total.div_ceil(longest))
}

/// The largest number from 1 to `most` that `fits`, if all below one that does fit too.
fn largest(most: u64, fits: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut known, mut beyond) = (0, most + 1);
    while beyond - known > 1 {
        let middle = known + (beyond - known) / 2;
        if fits(middle) { known = middle } else { beyond = middle }
    }
    (known > 0).then_some(known)
}

/// One direction of the board, for a pass of some depth.
struct Direction {
    /// The cells in a block.
    block: u64,
    /// The blocks that the pass can reach, and those that there are.
    blocks: u64,
    all_blocks: u64,
    /// The blocks of halo on both sides together.
    halo: u64,
    wraps: bool,
    /// The pass's depth, and any halo that its measures need.
    reach: u64,
}

impl Direction {
    fn across(planner: &Planner, reach: u64) -> Self {
        let Planner { grid, work, .. } = planner;
        Self::new(grid, Axis::X, &work.hull.columns, reach)
    }

    fn down(planner: &Planner, reach: u64) -> Self {
        let Planner { grid, work, .. } = planner;
        Self::new(grid, Axis::Y, &work.hull.rows, reach)
    }

    fn new(grid: &Grid, axis: Axis, awake: &std::ops::Range<i64>, reach: u64) -> Self {
        let (cells, block) = (axis.of(grid.extent().size()), axis.of(grid.block_size()));
        let (all_blocks, wraps) = (cells.div_ceil(block), grid.topology().wraps(axis));
        // A halo that crosses a torus's seam may spend a block on the board's last few cells.
        let shortfall = if wraps { all_blocks * block - cells } else { 0 };
        let halo = reach.div_ceil(block) + (reach + shortfall).div_ceil(block);
        let blocks = ((awake.end - awake.start) as u64 + halo).min(all_blocks);
        Self { block, blocks, all_blocks, halo, wraps, reach }
    }

    /// The most blocks that a run of `length` touches with its halo.
    fn with_halo(&self, length: u64) -> u64 {
        (length + self.halo).min(self.all_blocks)
    }

    /// How many whole blocks they are worth, if those of the halo hold only the strips that matter.
    fn held(&self, length: u64) -> f64 {
        /// A block's margins, the strips that it rounds up to, and its lists.
        const COLUMNS_PER_BLOCK: u64 = 192;
        if length + self.halo > self.all_blocks {
            return self.with_halo(length) as f64;
        }
        let halo = (2 * self.reach + self.halo * COLUMNS_PER_BLOCK) as f64 / self.block as f64;
        length as f64 + halo.min(self.halo as f64)
    }

    /// The cells computed along the axis when it is cut into runs of `length`. The halo shrinks from
    /// `reach` to nothing on each side of a cut, and its tiles have margins of their own.
    fn computed(&self, length: u64) -> f64 {
        const MARGINS: u64 = 200;
        let runs = self.blocks.div_ceil(length);
        let cuts = if self.wraps && runs > 1 { runs } else { runs - 1 };
        let per_cut = if self.reach > VISIT as u64 { self.reach + MARGINS } else { 0 };
        self.blocks as f64 * self.block as f64 + cuts as f64 * per_cut as f64
    }
}
