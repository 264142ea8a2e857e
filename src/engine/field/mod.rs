//! Blocks in memory, advanced in *sweeps* of a few generations each.
//!
//! A field holds either a whole board, or one chunk of it with a halo. It is the same code: a
//! chunk's halo just counts for less with each sweep, until only the chunk is left.

mod block;
mod buffers;
mod compute;
mod store;
mod sweep;
mod tally;
mod wake;

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use rayon::prelude::*;

pub use buffers::Pool;
pub use compute::inside;

use self::block::{Block, Cells, most_rects};
use self::buffers::Arena;
use self::sweep::Sweep;
use self::tally::Tally;
use crate::board::{BlockId, BlockRange, BoardFile, Grid, LiveBlock, Window};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::{Source, Stepper, TILE_GENERATIONS, Tile};

/// What a field needs besides its cells.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub stepper: Stepper,
    /// Populations are wanted for the generations that are multiples of this.
    pub count_every: Option<NonZeroU64>,
    pub context: &'a Context,
}

pub struct Field<'m> {
    grid: Grid,
    stepper: Stepper,
    count_every: Option<NonZeroU64>,
    context: &'m Context,
    pool: &'m Pool<'m>,
    /// The most blocks that the pool has buffers for.
    capacity: usize,
    /// The blocks whose results are wanted, and the generation at which; `None` for a whole board.
    chunk: Option<(BlockRange, u64)>,
    blocks: BTreeMap<BlockId, Block<'m>>,
    generation: u64,
    /// The generations that a sweep takes when it can: a tile's, or a patch's if activity is sparse.
    stride: u64,
    last: Option<Sweep>,
}

/// Hears the population of the field's own blocks at a generation.
pub type Recorder<'a> = &'a mut dyn FnMut(u64, u64) -> Result<()>;

/// How many blocks of `grid` a field may hold within `memory`.
pub fn capacity(grid: &Grid, memory: u64, counting: bool) -> usize {
    // Waking adds a few rectangles, which can double a list's allocation.
    let lists = 2 * most_rects(grid.block_bytes()) * size_of::<Rect>();
    let shares = if counting { Tally::bytes(grid.block_size()) } else { 0 };
    memory as usize / (2 * grid.block_bytes() + lists + shares + 4 * size_of::<Block>())
}

/// Memory for a field that holds `blocks` of `grid`: old and new cells for each, and for each thread
/// a list of flips and a block to write from.
pub fn arena_for(grid: &Grid, blocks: usize, context: &Context) -> Result<Arena> {
    Arena::new(2 * (blocks + context.threads()), grid.block_bytes())
}

impl<'m> Field<'m> {
    /// All live blocks of a board, which must number at most `capacity`.
    pub fn whole(
        board: &BoardFile,
        setup: Setup<'m>,
        pool: &'m Pool<'m>,
        capacity: usize,
    ) -> Result<Self> {
        let live = board.live_blocks(board.grid().extent()).collect::<Result<Vec<_>>>()?;
        board.prefetch_all(&live);
        Self::load(board, &live, None, setup, pool, capacity)
    }

    /// `chunk`, to be advanced by `depth`. `live` is its live blocks and those of its halo.
    pub fn chunk(
        board: &BoardFile,
        chunk: BlockRange,
        depth: u64,
        live: &[LiveBlock],
        setup: Setup<'m>,
        pool: &'m Pool<'m>,
    ) -> Result<Self> {
        // The planner has made sure that the chunk and its whole halo fit.
        Self::load(
            board,
            live,
            Some((chunk, board.info().generation + depth)),
            setup,
            pool,
            usize::MAX,
        )
    }

    fn load(
        board: &BoardFile,
        live: &[LiveBlock],
        chunk: Option<(BlockRange, u64)>,
        setup: Setup<'m>,
        pool: &'m Pool<'m>,
        capacity: usize,
    ) -> Result<Self> {
        let (Setup { stepper, count_every, context }, generation) =
            (setup, board.info().generation);
        let is_one_sweep =
            chunk.as_ref().is_some_and(|(_, end)| end - generation <= TILE_GENERATIONS);
        let adopt = |(live, window): (&LiveBlock, Window)| {
            let cells = match is_one_sweep {
                true => Cells::Mapped(window),
                false => Cells::Owned(pool.copy_of(Some(&window), window.len())),
            };
            let mut block = Block { cells: Some(cells), ..Block::empty(live.shape) };
            block.forget_history();
            (live.id, block)
        };
        let read = |live: &[LiveBlock]| {
            Ok(live.iter().zip(board.read_blocks(live)?).map(adopt).collect::<Vec<_>>())
        };
        // Mappings that are only copied from must fit in a thread's own allowance.
        let at_once = if is_one_sweep { 16 } else { 4 };
        let blocks =
            context.in_pool(|| live.par_chunks(at_once).map(read).collect::<Result<Vec<_>>>())?;
        let blocks = blocks.into_iter().flatten().collect();
        let (grid, stride) = (*board.grid(), TILE_GENERATIONS);
        let mut field = Self {
            grid,
            stepper,
            count_every,
            context,
            pool,
            capacity,
            chunk,
            blocks,
            generation,
            stride,
            last: None,
        };
        if !is_one_sweep {
            field.choose_stride();
        }
        Ok(field)
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The most generations that the next sweep will take.
    pub fn stride(&self) -> u64 {
        self.stride
    }

    /// The blocks that hold live cells.
    pub fn live_ids(&self) -> impl Iterator<Item = BlockId> {
        self.blocks.iter().filter(|(_, block)| block.cells.is_some()).map(|(&id, _)| id)
    }

    /// The live blocks' shares of a window.
    fn sources(&self, window: Rect) -> impl Iterator<Item = Source<'_>> {
        self.grid.overlaps(window).filter_map(|overlap| {
            let block = self.blocks.get(&overlap.block)?;
            Some(Source {
                cells: block.cells()?,
                stride: block.shape.stride,
                from: overlap.within_block,
                to: overlap.within_window,
            })
        })
    }

    /// Fills `tile` with a window on the board.
    pub fn load_tile(&self, tile: &mut Tile, window: Rect) {
        tile.load(&self.stepper, window.size(), inside(&self.grid, window), self.sources(window));
    }
}
