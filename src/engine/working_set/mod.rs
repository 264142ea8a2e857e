//! The working set: the awake blocks of a board, or of one chunk and its halo, held in memory and
//! stepped there. Whatever has settled is skipped, and the result is still exact.
//!
//! # The method, from the bottom up
//!
//! **A block with a margin.** Each block in memory is a *sheet*: its own cells, which are called
//! its *core*, and a copy of the 32 cells around them. A change travels at most one cell in a
//! generation, so the block can advance about that many generations without its neighbours. A sheet
//! is stored as *strips*, which are columns 16 cells wide. An empty strip takes no memory.
//!
//! **Active rows.** Each block lists the rows of its strips that are *active*, which means that
//! they are near a recent change. Consecutive rows of one strip are a *run*.
//!
//! **A sweep** advances a block by 6 generations. It computes only the active rows and those within
//! 6 rows of them. The rows near any cell that ends the sweep differently from how it began are the
//! active rows of the next sweep.
//!
//! **Why skipping is exact.** What a sweep makes of a cell depends only on the cells within 6 of
//! it. If the last sweep left all of those as they were, the next sweep starts from the same cells,
//! and so leaves that cell as it is too. This skips empty space, still lifes, and oscillators of
//! period 2, 3 and 6. The argument holds only for whole sweeps. So any generations that are left
//! over from whole sweeps are taken first, with every live cell active.
//!
//! **A visit** gives one block up to five sweeps in a row, while the block is in cache. That uses
//! up its margin. A busy block is stepped as one dense *tile*, and any other as *patches* that
//! cover only its active rows.
//!
//! **A round** advances the whole working set by one visit. The blocks that are active, or are next
//! to a change, are *scheduled* for it. All of them first refresh their margins from their
//! neighbours, and then each is visited, on any thread. A block that is not scheduled sleeps, and
//! stays in the file until life comes near it. If no block is scheduled, the working set jumps
//! ahead without computing anything.
//!
//! **Counts.** A sleeping block repeats its last sweep, so its population and count of changed
//! cells go through a cycle of 6 values. The file's index keeps that [`CountCycle`] for every
//! block. The working set tracks only how far its own blocks differ from the index, and the caller
//! adds the index's total. Within a block, a *tally* keeps the counts of small groups of rows, so
//! only the rows that were computed are counted again. Counting is put off until a generation is
//! asked for, and until then the block's counts are marked as outdated.
//!
//! | File | Holds |
//! |---|---|
//! | `block` | One block, with its active rows, its counts and the updates of its margin |
//! | `visit`, `tile_choice` | One visit, and its choice between a tile and patches |
//! | `active_cells` | Measuring the cells that a sweep will change, as part of a visit |
//! | `round` | One round |
//! | `seam` | Margins that cross a twisted seam |
//! | `load`, `store` | Reading blocks from the file, and writing them back |
//! | `arena` | The memory for strips, and what a block takes of it |
//!
//! This folder never knows how a pass is planned or committed.

mod active_cells;
mod arena;
pub(super) mod block;
mod load;
mod round;
mod seam;
mod store;
mod tile_choice;
pub(super) mod visit;

use std::collections::{BTreeMap, BTreeSet};

pub use arena::{Arena, Footprint};
pub use block::{CountCycle, cycle_of};
use parking_lot::RwLock;
use rayon::iter::Either;
use rayon::prelude::*;
pub use visit::VISIT;

use self::block::Block;
use super::Setup;
use super::measure::{Measures, Reading};
use crate::cells::{Bitmap, Rect};
use crate::error::Result;
use crate::kernel::Pool;
use crate::store::{BlockId, BlockRange, Entry, Only, PERIOD, Snapshot, Writer};

/// Which blocks a pass must start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Awake {
    /// The blocks that the file's index marks as active.
    Active,
    /// All blocks that have an entry in the index. This is for when the index does not say what has
    /// settled, or when the pass cannot make use of that.
    Stored,
    /// Every block of the board, even the blank ones. This is for noise, and for rules in which
    /// empty space comes alive.
    Every,
}

impl Awake {
    /// Returns the blocks that a pass of `generations` must start from. Settled blocks may sleep
    /// only if the pass is whole sweeps long, and the index holds all that `measures` need of
    /// them.
    pub fn for_pass(board: &Snapshot, generations: u64, measures: Option<&Measures>) -> Self {
        // The file does not keep the bounds of sleeping oscillators.
        let knows_enough = board.facts().settled >= Measures::known_activity(measures)
            && !measures.is_some_and(|measures| measures.bounds);
        if knows_enough && generations.is_multiple_of(PERIOD) {
            Self::Active
        } else {
            Self::ignoring_activity(board)
        }
    }

    /// Returns the blocks that could change if nothing were known of what has settled.
    pub fn ignoring_activity(board: &Snapshot) -> Self {
        if board.info().rule.fills_empty_space() { Self::Every } else { Self::Stored }
    }

    /// Returns the filter that selects these blocks' entries from the index.
    pub fn entries(self) -> Only {
        if self == Self::Active { Only::Active } else { Only::All }
    }

    /// Lists the awake blocks in `range`, in reading order.
    pub fn blocks(
        self,
        board: &Snapshot,
        range: BlockRange,
    ) -> impl Iterator<Item = Result<BlockId>> {
        if self == Self::Every {
            Either::Left(range.iter().map(Ok))
        } else {
            Either::Right(board.entries(range, self.entries()).map(|entry| Ok(entry?.id)))
        }
    }

    /// Returns the areas of up to `count` of the board's `total` awake blocks, evenly spaced in
    /// reading order.
    pub fn sample_areas(
        self,
        board: &Snapshot,
        total: u64,
        count: u64,
    ) -> impl Iterator<Item = Result<Rect>> {
        let grid = board.grid();
        let all = grid.blocks();
        let spacing = total.div_ceil(count).max(1);
        let ids = if self == Self::Every {
            // A vast board has too many blocks to count through.
            Either::Left(
                (spacing / 2..total).step_by(spacing as usize).map(move |n| Ok(all.nth(n))),
            )
        } else {
            Either::Right(
                self.blocks(board, all).skip(spacing as usize / 2).step_by(spacing as usize),
            )
        };
        ids.map(|id| Ok(grid.shape(id?).rect))
    }
}

/// The part of the board that a working set advances.
#[derive(Clone, Debug)]
pub enum Coverage {
    /// Every awake block. The working set may take `memory` bytes.
    Whole { memory: usize },
    /// Only `blocks`, up to the generation `end`. The planner has made sure that they fit in memory
    /// with their halo.
    Chunk { blocks: BlockRange, end: u64 },
}

/// The areas of the board that can still affect the result at some generation. For a chunk they
/// shrink as its halo is used up. `None` stands for the whole board.
pub(super) struct NeededCells(Option<Vec<Rect>>);

impl NeededCells {
    /// Returns a rectangle around the needed cells of `area`, if it has any.
    fn part_of(&self, area: Rect) -> Option<Rect> {
        let Some(areas) = &self.0 else { return Some(area) };
        areas.iter().filter_map(|needed| needed.intersection(area)).reduce(Rect::union)
    }
}

/// The blocks in memory, all at the same generation.
pub struct WorkingSet<'m> {
    /// The commit that the pass started from. Blocks that are not in memory are read from it.
    board: &'m Snapshot,
    setup: Setup<'m>,
    /// The source of the buffers for strips.
    pool: &'m Pool<'m>,
    footprint: Footprint,
    coverage: Coverage,
    /// The blocks that the pass started from.
    awake: Awake,
    generation: u64,
    blocks: BTreeMap<BlockId, BlockLock<'m>>,
    /// The blocks that take part in the next round, sorted.
    scheduled: Vec<BlockId>,
    /// The blocks that have been stepped since they were last counted.
    outdated_counts: BTreeSet<BlockId>,
    /// The counts of the blocks in memory in each generation of a sweep. If the pass started from
    /// [`Awake::Active`], what the index says of those blocks is subtracted.
    counts_beyond_index: CountCycle,
}

/// A block that threads share. No thread waits for one block while it holds another, so they cannot
/// deadlock.
type BlockLock<'m> = Box<RwLock<Block<'m>>>;

/// Receives a generation and the reading of the step from it. If the pass starts from
/// [`Awake::Active`], the counts are only a difference. The receiver must then add the counts that
/// the index gives for all blocks while they sleep.
pub type OnReading<'a> = &'a mut dyn FnMut(u64, &Reading) -> Result<()>;

impl<'m> WorkingSet<'m> {
    /// Loads the blocks that are awake. Returns `None` if they do not fit.
    pub fn load(
        board: &'m Snapshot,
        awake: Awake,
        coverage: Coverage,
        setup: Setup<'m>,
        pool: &'m Pool<'m>,
    ) -> Result<Option<Self>> {
        let mut working_set = Self {
            board,
            setup,
            pool,
            footprint: Footprint::new(board.grid(), setup.measures),
            coverage,
            awake,
            generation: board.info().generation,
            blocks: BTreeMap::new(),
            scheduled: Vec::new(),
            outdated_counts: BTreeSet::new(),
            counts_beyond_index: Default::default(),
        };
        Ok(load::load_awake(&mut working_set)?.then_some(working_set))
    }

    /// Advances towards `target` by one round, or by many generations at once if no block is
    /// scheduled. The distance to `target` must be whole sweeps in every call but the first.
    ///
    /// Returns `false` if the blocks have outgrown the memory. The working set can then only be
    /// stored.
    pub fn advance(&mut self, target: u64, on_reading: OnReading) -> Result<bool> {
        round::advance(self, target, on_reading)
    }

    /// Writes the blocks that have changed, and returns each entry that differs from the file's.
    pub fn store(&self, writer: &Writer) -> Result<Vec<Entry>> {
        store::store(self, writer)
    }

    /// Returns the cells of `window` at the generation that the working set has reached.
    pub fn read_rect(&self, window: Rect) -> Result<Bitmap> {
        store::read_rect(self, window)
    }

    /// Schedules the blocks `ids` for the next round, except for those that can no longer affect
    /// the cells that this working set must have right at the end of its pass.
    fn schedule(&mut self, ids: impl Iterator<Item = BlockId>) {
        let needed = self.needed_at(self.generation);
        let grid = self.board.grid();
        self.scheduled = ids.collect();
        self.scheduled.sort_unstable();
        self.scheduled.dedup();
        self.scheduled.retain(|&id| needed.part_of(grid.shape(id).rect).is_some());
    }

    /// Returns the generation that the blocks have reached.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Returns the blocks that take part in the next round. No other block can change in it.
    pub fn scheduled(&self) -> &[BlockId] {
        &self.scheduled
    }

    /// Returns the cells that must be right at `generation` for the result to be right.
    fn needed_at(&self, generation: u64) -> NeededCells {
        let Coverage::Chunk { blocks, end } = &self.coverage else { return NeededCells(None) };
        let grid = self.board.grid();
        let end = end.saturating_add(Measures::extra_halo(self.setup.measures));
        let with_halo = grid.cells_of(blocks).inflated(end - generation);
        NeededCells(Some(grid.topology().areas(with_halo).collect()))
    }

    /// Returns whether a block's results are wanted. They are not if it is only part of a chunk's
    /// halo.
    fn owns(&self, id: BlockId) -> bool {
        match &self.coverage {
            Coverage::Whole { .. } => true,
            Coverage::Chunk { blocks, .. } => blocks.contains(id),
        }
    }

    /// Returns the bytes that are left for more strips and blocks.
    fn free_bytes(&self) -> usize {
        let Coverage::Whole { memory } = self.coverage else { return usize::MAX };
        let (lent, touched) = self.pool.bytes_lent_and_touched();
        let fixed = self.blocks.len() * self.footprint.fixed;
        if touched + fixed > memory { 0 } else { memory - lent - fixed }
    }

    /// Calls `work` with each item and its index, and returns the results in order. The job's
    /// threads are used only if `is_worth_threads` is set.
    fn map_on_threads<T: Sync, R: Send>(
        &self,
        items: &[T],
        is_worth_threads: bool,
        work: impl Fn(usize, &T) -> R + Sync,
    ) -> Vec<R> {
        let context = self.setup.context;
        let work = |(index, item)| work(index, item);
        if is_worth_threads && context.threads() > 1 && items.len() > 1 {
            context.in_pool(|| items.par_iter().enumerate().with_max_len(2).map(&work).collect())
        } else {
            items.iter().enumerate().map(work).collect()
        }
    }
}
