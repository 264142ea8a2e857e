//! The awake blocks of a board, or of one chunk and its halo, in memory.
//!
//! The field advances in *rounds*. In each, the blocks that something has stirred first refresh their
//! margins from their neighbours, and then each is visited by itself. A block that sleeps stays in
//! the file until life comes near it.

mod arena;
pub(super) mod block;
mod load;
mod round;
mod seam;
mod store;
pub(super) mod visit;

use std::collections::{BTreeMap, BTreeSet};

pub use arena::{Arena, Footprint};
pub use block::{CountCycle, cycle_of};
use parking_lot::RwLock;
pub use visit::VISIT;

use self::block::Block;
use super::Clock;
use super::measure::{Measures, Reading};
use crate::cells::{Bitmap, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::{Pool, Stepper};
use crate::store::{BlockId, BlockRange, Entry, Only, PERIOD, Snapshot, Writer};

/// What a field needs besides its cells.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub stepper: &'a Stepper,
    pub measures: Option<Measures>,
    pub context: &'a Context,
    pub clock: &'a Clock,
}

impl Setup<'_> {
    pub fn is_counting(&self) -> bool {
        Measures::tallies(self.measures) > 0
    }

    fn counts_flips(&self) -> bool {
        self.measures.is_some_and(|measures| measures.flips)
    }
}

/// Which blocks a pass must start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Awake {
    /// Those that the file calls restless.
    Restless,
    /// All that are not blank: what has settled is not known, or is of no use.
    Stored,
    /// Blank ones too, since empty space comes alive.
    Every,
}

impl Awake {
    /// Oscillators that sleep through whole periods must still take the generations beyond the last.
    pub fn for_pass(board: &Snapshot, generations: u64, measures: Option<Measures>) -> Self {
        // The file does not keep the bounds of sleeping oscillators.
        let knows_enough = board.facts().settled >= Measures::settled(measures)
            && !measures.is_some_and(|it| it.bounds);
        if knows_enough && generations.is_multiple_of(PERIOD) {
            Self::Restless
        } else {
            Self::whatever_has_settled(board)
        }
    }

    /// All that could change if nothing were known of the board's past.
    pub fn whatever_has_settled(board: &Snapshot) -> Self {
        if board.info().rule.has_b0() { Self::Every } else { Self::Stored }
    }

    /// Which of the index's entries are awake.
    pub fn entries(self) -> Only {
        if self == Self::Restless { Only::Active } else { Only::All }
    }

    /// Those in `range`, in reading order.
    pub fn blocks(
        self,
        board: &Snapshot,
        range: BlockRange,
    ) -> impl Iterator<Item = Result<BlockId>> {
        let every = (self == Self::Every).then(|| range.iter().map(Ok));
        let listed = (self != Self::Every)
            .then(|| board.entries(range, self.entries()).map(|entry| Ok(entry?.id)));
        every.into_iter().flatten().chain(listed.into_iter().flatten())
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
        let spacing = total.div_ceil(count).max(1) as usize;
        let ids = self.blocks(board, grid.blocks()).skip(spacing / 2).step_by(spacing);
        ids.map(|id| Ok(grid.shape(id?).rect))
    }
}

/// What a field is to hold.
#[derive(Clone, Debug)]
pub enum Coverage {
    /// All that is awake, within this many bytes.
    Whole { memory: usize },
    /// These blocks, as they will be at a generation. Their halo is known to fit.
    Chunk { blocks: BlockRange, end: u64 },
}

/// The cells that still matter at some generation. `None` is all.
pub(super) struct Scope(Option<Vec<Rect>>);

impl Scope {
    /// A rectangle around its cells in `area`.
    fn part_of(&self, area: Rect) -> Option<Rect> {
        let Some(areas) = &self.0 else { return Some(area) };
        areas.iter().filter_map(|it| it.intersection(area)).reduce(Rect::union)
    }
}

pub struct Field<'m> {
    board: &'m Snapshot,
    setup: Setup<'m>,
    pool: &'m Pool<'m>,
    footprint: Footprint,
    coverage: Coverage,
    awake: Awake,
    generation: u64,
    blocks: BTreeMap<BlockId, BlockLock<'m>>,
    /// The blocks that the next round concerns, in order.
    called: Vec<BlockId>,
    /// Those whose counts are behind their cells.
    stale: BTreeSet<BlockId>,
    /// What the blocks in memory add to a sweep's counts, beyond what the file says of them.
    surplus: CountCycle,
}

/// A block that threads share. None of them waits for one lock while it holds another.
type BlockLock<'m> = Box<RwLock<Block<'m>>>;

/// Hears the reading of the step from a generation. If the pass starts from [`Awake::Restless`], its
/// counts are a surplus: the caller must add those that the file has for every block asleep.
pub type Recorder<'a> = &'a mut dyn FnMut(u64, &Reading) -> Result<()>;

impl<'m> Field<'m> {
    /// Loads the blocks that are awake. Returns `None` if they do not fit.
    pub fn load(
        board: &'m Snapshot,
        awake: Awake,
        coverage: Coverage,
        setup: Setup<'m>,
        pool: &'m Pool<'m>,
    ) -> Result<Option<Self>> {
        let mut field = Self {
            board,
            setup,
            pool,
            footprint: Footprint::new(board.grid(), setup.measures),
            coverage,
            awake,
            generation: board.info().generation,
            blocks: BTreeMap::new(),
            called: Vec::new(),
            stale: BTreeSet::new(),
            surplus: Default::default(),
        };
        Ok(load::load_awake(&mut field)?.then_some(field))
    }

    /// Advances towards `target` by one round, or by many at once if nothing is awake. Only the
    /// first round may take what is left over from whole sweeps. `false` means that life has
    /// outgrown the memory; then all that is left to do with the field is to store it.
    pub fn advance(&mut self, target: u64, recorder: Recorder) -> Result<bool> {
        round::advance(self, target, recorder)
    }

    /// Writes the blocks that have changed, and returns each entry that differs from the file's.
    pub fn store(&self, writer: &Writer) -> Result<Vec<Entry>> {
        store::store(self, writer)
    }

    /// Returns the cells of `window` at the generation that the working set has reached.
    pub fn read_rect(&self, window: Rect) -> Result<Bitmap> {
        store::read_rect(self, window)
    }

    /// Makes these the blocks of the next round, as far as they still matter.
    fn call(&mut self, ids: impl Iterator<Item = BlockId>) {
        let (scope, grid) = (self.scope_at(self.generation), self.board.grid());
        self.called = ids.collect();
        self.called.sort_unstable();
        self.called.dedup();
        self.called.retain(|&id| scope.part_of(grid.shape(id).rect).is_some());
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The blocks that may be about to change.
    pub fn called(&self) -> &[BlockId] {
        &self.called
    }

    fn scope_at(&self, generation: u64) -> Scope {
        let (grid, Coverage::Chunk { blocks, end }) = (self.board.grid(), &self.coverage) else {
            return Scope(None);
        };
        let end = end.saturating_add(Measures::extra_halo(self.setup.measures));
        Scope(Some(
            grid.topology().areas(grid.cells_of(blocks).inflated(end - generation)).collect(),
        ))
    }

    /// Whether a block's results are wanted, where others are only halo.
    fn owns(&self, id: BlockId) -> bool {
        match &self.coverage {
            Coverage::Whole { .. } => true,
            Coverage::Chunk { blocks, .. } => blocks.contains(id),
        }
    }

    /// The bytes that more strips and blocks may take.
    fn room(&self) -> usize {
        let Coverage::Whole { memory } = self.coverage else { return usize::MAX };
        let (lent, touched) = self.pool.bytes_lent_and_touched();
        let fixed = self.blocks.len() * self.footprint.fixed;
        if touched + fixed > memory { 0 } else { memory - lent - fixed }
    }

    /// Does `work` for each of `items`, on the job's threads if there is enough of it.
    fn share_out<T: Sync, R: Send>(
        &self,
        items: &[T],
        is_much: bool,
        work: impl Fn(usize, &T) -> R + Sync,
    ) -> Vec<R> {
        use rayon::prelude::*;
        let (context, work) = (self.setup.context, |(index, item)| work(index, item));
        if is_much && context.threads() > 1 && items.len() > 1 {
            context.in_pool(|| items.par_iter().enumerate().with_max_len(2).map(&work).collect())
        } else {
            items.iter().enumerate().map(work).collect()
        }
    }
}
