//! Chooses a pass's depth and the shape of its chunks, by estimating the time that each would take.
//!
//! A deeper pass touches the file less often, but computes more halo that is thrown away. Larger
//! chunks have less halo for their area, but must fit in memory, and must end often enough for
//! progress to be recorded.

use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use crate::board::{Grid, MAX_DEPTH};
use crate::error::Error;
use crate::geometry::Edge;
use crate::kernel::{Stepper, TILE_GENERATIONS};

/// Depths are multiples of this where they can be, so that ash comes out of a pass unchanged.
const DEPTH_STEP: u64 = 60;
/// The depths worth trying. The halo of the deepest fits the least memory, so any retry can resume.
const DEPTHS: [u64; 10] = [60, 120, 180, 240, 360, 480, 720, 960, 1440, 1920];
/// A chunk aims to take a time in this range: long enough to be efficient, short enough to stop.
const CHUNK_SECONDS: (f64, f64) = (0.02, 2.5);
/// Each mapped block is one of the 65,530 mappings that Linux allows a process.
const MOST_MAPPED_BLOCKS: usize = 1024;

/// How to do one pass.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub depth: u64,
    /// The rows and columns of blocks in a chunk.
    pub rows: i64,
    pub columns: i64,
    /// The blocks that a chunk and its halo hold in buffers.
    pub buffered: usize,
    /// What the slowest process will do: cells times generations, and bytes read and written.
    cell_steps: f64,
    bytes: f64,
}

/// What work costs here. They start as guesses, and each pass corrects them.
pub struct Speeds {
    /// For a dense soup, which bounds how long a chunk can take.
    dense_seconds_per_cell: f64,
    /// For this board, where empty and settled parts cost nothing.
    seconds_per_cell: f64,
    seconds_per_byte: f64,
    is_measured: bool,
}

impl Speeds {
    pub fn expected(stepper: &Stepper, threads: usize, file_is_in_memory: bool) -> Self {
        let seconds_per_cell = 1.0 / (stepper.nominal_rate() * threads as f64);
        let bytes_per_second = if file_is_in_memory { 4e9 } else { 3e8 };
        Self {
            dense_seconds_per_cell: seconds_per_cell,
            seconds_per_cell,
            seconds_per_byte: 1.0 / bytes_per_second,
            is_measured: false,
        }
    }

    /// Learns from a pass that took `total`, of which `computing` was not spent on the file.
    pub fn learn(&mut self, plan: &Plan, computing: Duration, total: Duration) {
        if plan.depth < DEPTH_STEP {
            return;
        }
        // The last sweep writes as it goes, so it was timed with the file.
        let computing =
            computing.as_secs_f64() * plan.depth as f64 / (plan.depth - TILE_GENERATIONS) as f64;
        self.seconds_per_cell = computing / plan.cell_steps;
        // A deep pass hides a slow disk behind its computing, so a slow disk is only slowly forgiven.
        let remembered = if self.is_measured { self.seconds_per_byte * 0.9 } else { 0.0 };
        self.seconds_per_byte = ((total.as_secs_f64() - computing) / plan.bytes).max(remembered);
        self.is_measured = true;
    }

    fn seconds(&self, plan: &Plan) -> f64 {
        plan.cell_steps * self.seconds_per_cell + plan.bytes * self.seconds_per_byte
    }
}

/// All that a plan depends on.
pub struct Planner<'a> {
    pub grid: &'a Grid,
    /// The generations until the next one that must be committed.
    pub generations: u64,
    /// The blocks that fit in memory.
    pub capacity: usize,
    pub threads: usize,
    pub ranks: usize,
    pub band_rows: Option<NonZeroU64>,
    pub commit_every: Duration,
    pub speeds: &'a Speeds,
}

impl Planner<'_> {
    /// The depth that should finish soonest, or the nearest to `wanted` that is possible.
    pub fn choose_depth(&self, wanted: Option<u64>) -> u64 {
        let fits = |&depth: &u64| self.with_depth(depth).is_some();
        if let Some(wanted) = wanted.map(|wanted| wanted.min(MAX_DEPTH)) {
            let shallower = DEPTHS.into_iter().rev().filter(|&depth| depth < wanted);
            return [wanted].into_iter().chain(shallower).find(fits).unwrap_or(1);
        }
        let evened = DEPTHS.map(|most| {
            let passes = self.generations.div_ceil(most);
            self.generations.div_ceil(passes).next_multiple_of(DEPTH_STEP).min(self.generations)
        });
        let total = |plan: &Plan| {
            let passes = self.generations.div_ceil(plan.depth) as f64;
            let computing = plan.cell_steps * self.generations as f64 / plan.depth as f64;
            self.speeds.seconds(&Plan {
                cell_steps: computing,
                bytes: plan.bytes * passes,
                ..*plan
            })
        };
        let plans = evened.into_iter().filter_map(|depth| self.with_depth(depth));
        plans.min_by(|a, b| total(a).total_cmp(&total(b))).map_or(1, |plan| plan.depth)
    }

    /// The best chunks for a depth, or `None` if not even one block fits with its halo.
    pub fn with_depth(&self, depth: u64) -> Option<Plan> {
        let (across, down) = (Axis::across(self.grid, depth), Axis::down(self.grid, depth));
        let is_one_sweep = depth <= TILE_GENERATIONS;
        let capacity =
            if is_one_sweep { self.capacity.min(MOST_MAPPED_BLOCKS) } else { self.capacity } as u64;
        let tallest = down.most_within(capacity / across.with_halo(1))?;

        let seconds =
            (self.commit_every.as_secs_f64() / 2.0).clamp(CHUNK_SECONDS.0, CHUNK_SECONDS.1);
        let block_seconds =
            (across.block * down.block * depth) as f64 * self.speeds.dense_seconds_per_cell;
        let in_time = (seconds / block_seconds) as u64;
        let heights = match self.band_rows.map(|rows| rows.get().div_ceil(down.block).min(tallest))
        {
            Some(rows) => rows..=rows,
            None => 1..=tallest.min(in_time.max(1)),
        };
        let plans = heights.filter_map(|rows| {
            let bands = down.blocks.div_ceil(rows);
            let rows = if self.band_rows.is_some() { rows } else { down.blocks.div_ceil(bands) };
            let widest =
                across.most_within(capacity / down.with_halo(rows))?.min((in_time / rows).max(1));
            let strips = across.blocks.div_ceil(widest).max((self.ranks as u64).div_ceil(bands));
            let columns = across.blocks.div_ceil(strips);

            let chunks = (bands * across.blocks.div_ceil(columns)) as f64;
            let slowest_share = (chunks / self.ranks as f64).ceil() / chunks;
            let held = down.with_halo(rows) * across.with_halo(columns);
            let moved = chunks * held as f64 + (across.blocks * down.blocks) as f64;
            // At the end of each sweep, half of the threads wait for a block.
            let idle_cells =
                chunks * ((self.threads - 1) as u64 * across.block * down.block) as f64 / 2.0;
            let cells = across.computed(columns) * down.computed(rows) + idle_cells;
            Some(Plan {
                depth,
                rows: rows as i64,
                columns: columns as i64,
                buffered: if is_one_sweep { 0 } else { held as usize },
                cell_steps: cells * depth as f64 * slowest_share,
                bytes: moved * self.grid.block_bytes() as f64 * slowest_share,
            })
        });
        plans.min_by(|a, b| self.speeds.seconds(a).total_cmp(&self.speeds.seconds(b)))
    }

    /// The error for a board with blocks so large that no plan fits.
    pub fn too_small(&self, path: &Path) -> Error {
        Error::usage(format_args!("{}: one block and its halo need more --memory", path.display()))
    }
}

/// One direction of the board, for a pass of some depth.
struct Axis {
    cells: u64,
    /// The cells in a block, and the number of blocks.
    block: u64,
    blocks: u64,
    edge: Edge,
    depth: u64,
}

impl Axis {
    fn across(grid: &Grid, depth: u64) -> Self {
        Self::new(grid.extent().width, grid.block_size().width, grid.edge(), depth)
    }

    fn down(grid: &Grid, depth: u64) -> Self {
        Self::new(grid.extent().height, grid.block_size().height, grid.edge(), depth)
    }

    fn new(cells: u64, block: u64, edge: Edge, depth: u64) -> Self {
        Self { cells, block, blocks: cells.div_ceil(block), edge, depth }
    }

    /// The blocks of halo on both sides together. One that crosses a torus's seam may spend a
    /// block on the board's last few cells.
    fn halo(&self) -> u64 {
        let shortfall =
            if self.edge == Edge::Torus { self.blocks * self.block - self.cells } else { 0 };
        self.depth.div_ceil(self.block) + (self.depth + shortfall).div_ceil(self.block)
    }

    /// The most blocks that a run of `length` takes with its halo.
    fn with_halo(&self, length: u64) -> u64 {
        (length + self.halo()).min(if self.edge == Edge::Grow { u64::MAX } else { self.blocks })
    }

    /// The longest run that takes at most `room` blocks with its halo.
    fn most_within(&self, room: u64) -> Option<u64> {
        if self.with_halo(self.blocks) <= room {
            Some(self.blocks)
        } else {
            room.checked_sub(self.halo()).filter(|&length| length > 0)
        }
    }

    /// The cells computed along the axis when it is cut into runs of `length`. The halo shrinks from
    /// `depth` to nothing on each side of a cut, and its tiles have margins of their own.
    fn computed(&self, length: u64) -> f64 {
        let runs = self.blocks.div_ceil(length);
        let cuts = if self.edge == Edge::Torus && runs > 1 { runs } else { runs - 1 };
        let per_cut = if self.depth > TILE_GENERATIONS { self.depth + 200 } else { 0 };
        (self.cells + cuts * per_cut) as f64
    }
}
