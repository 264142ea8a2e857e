//! Blocks in memory, advanced in *sweeps* of a few generations each.
//!
//! A field holds either a whole board, or one chunk of it with a halo. It is the same code: a
//! chunk's halo just counts for less with each sweep, until only the chunk is left.

mod block;
mod buffers;
mod compute;
mod store;
mod tally;
mod wake;

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use rayon::prelude::*;

pub use buffers::Pool;
pub use compute::inside;

use self::block::{Block, Cells, Flip, longest_list};
use self::buffers::Arena;
use self::compute::Task;
use self::tally::Tally;
use self::wake::{Woken, parts_under};
use crate::board::{BlockId, BlockRange, BoardFile, Grid, LiveBlock};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::{PATCH, PATCH_GENERATIONS, Source, Stepper, TILE_GENERATIONS, Tile};

/// Switching the count on makes every live cell be computed once, so short gaps are counted too.
const LONGEST_COUNTED_GAP: u64 = 120;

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

#[derive(Clone, Copy)]
struct Sweep {
    generations: u64,
    counted: bool,
}

/// Hears the population of the field's own blocks at a generation.
pub type Census<'a> = &'a mut dyn FnMut(u64, u64) -> Result<()>;

/// How many blocks of `grid` a field may hold within `memory`.
pub fn capacity(grid: &Grid, memory: u64, counting: bool) -> usize {
    // A sweep holds a block's woken rectangles, its flips and its new changes, all at once.
    let lists = longest_list(grid.block_bytes()) * (size_of::<Flip>() + 2 * size_of::<Rect>());
    let shares = if counting { Tally::bytes(grid.block_size()) } else { 0 };
    memory as usize / (2 * grid.block_bytes() + lists + shares + 4 * size_of::<Block>())
}

/// Memory for a field that holds `blocks` of `grid`: old and new cells for each. A field that only
/// maps its blocks holds none, but its threads still need buffers to write from.
pub fn arena_for(grid: &Grid, blocks: usize, context: &Context) -> Result<Arena> {
    Arena::new(2 * blocks.max(context.threads()), grid.block_bytes())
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
        let read = |live: &LiveBlock| {
            let window = board.read_block(live)?;
            let cells = match is_one_sweep {
                true => Cells::Mapped(window),
                false => Cells::Owned(pool.copy_of(Some(&window), window.len())),
            };
            let mut block = Block { cells: Some(cells), ..Block::empty(live.shape) };
            block.forget_history();
            Ok((live.id, block))
        };
        let blocks = context.in_pool(|| live.par_iter().map(read).collect::<Result<_>>())?;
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

    /// Advances towards `target` by one sweep, or by many at once if nothing is changing. Returns
    /// `false`, having done nothing, if life is about to spread over more blocks than fit.
    pub fn sweep(&mut self, target: u64, census: Census) -> Result<bool> {
        if self.skip_ahead(target) {
            return Ok(true);
        }
        let generations = self.stride.min(target - self.generation);
        let had_history = self.has_history_for(generations);
        let Some(mut work) = self.prepare(generations) else { return Ok(false) };

        let compute = |(id, woken, tally): &mut (BlockId, Woken, Option<Tally>)| {
            Task { field: self, block: &self.blocks[id], generations }.run(woken, tally.as_mut())
        };
        let results: Vec<_> = if self.is_worth_sharing(&work) {
            self.context.in_pool(|| work.par_iter_mut().with_max_len(1).map(compute).collect())
        } else {
            work.iter_mut().map(compute).collect()
        };

        for ((id, _, tally), changes) in work.into_iter().zip(results) {
            let Some(block) = self.blocks.get_mut(&id) else { continue };
            block.tally = tally.unwrap_or_default();
            match changes {
                Some((update, changed)) => {
                    block.apply(update, self.pool);
                    block.changed = changed;
                }
                // A block that died is woken once more by its own last change, and found here.
                None if block.was_changed => block.release_if_dead(),
                None => {}
            }
        }
        self.blocks.retain(|_, block| block.matters());
        self.finish_sweep(generations, census)?;
        // Without history everything was computed, which says nothing of what could be skipped.
        if had_history {
            self.choose_stride();
        }
        Ok(true)
    }

    /// If the last sweep changed nothing, neither will any number like it.
    fn skip_ahead(&mut self, target: u64) -> bool {
        let Some(last) =
            self.last.filter(|_| self.blocks.values().all(|block| block.changed.is_empty()))
        else {
            return false;
        };
        let before_count =
            self.count_every.map_or(u64::MAX, |every| every.get() - self.generation % every - 1);
        let skipped =
            (target - self.generation).min(before_count) / last.generations * last.generations;
        self.generation += skipped;
        skipped > 0
    }

    fn counts(&self, generations: u64) -> bool {
        self.count_every.is_some_and(|every| {
            every.get() <= LONGEST_COUNTED_GAP
                || every.get() - self.generation % every <= generations
        })
    }

    /// Whether the last sweep's changes and tallies hold for a sweep of `generations`.
    fn has_history_for(&self, generations: u64) -> bool {
        self.last.is_some_and(|last| {
            last.generations == generations && (last.counted || !self.counts(generations))
        })
    }

    /// Finds the patches that a sweep must compute, and gives each of their blocks an entry. A block
    /// that is counted comes with its tally. `None` means that they do not fit.
    fn prepare(&mut self, generations: u64) -> Option<Vec<(BlockId, Woken, Option<Tally>)>> {
        let has_history = self.has_history_for(generations);
        if !has_history && self.last.take().is_some() {
            let blocks = &mut self.blocks;
            self.context
                .in_pool(|| blocks.par_iter_mut().for_each(|(_, block)| block.forget_history()));
        }
        let needed = self.chunk.as_ref().map(|(chunk, end)| {
            parts_under(
                &self.grid,
                self.grid.cells_of(chunk).inflated(end - self.generation - generations),
            )
        });
        let woken = if !has_history && self.stepper.has_b0() {
            let all = |id| (id, Woken::all(self.grid.shape(id).rect.size()));
            match needed {
                Some(needed) => needed.into_keys().map(all).collect(),
                None => self.grid.blocks().iter().map(all).collect(),
            }
        } else {
            wake::wake(&self.grid, &self.blocks, generations, needed.as_ref())
        };
        if self.blocks.len() + woken.keys().filter(|id| !self.blocks.contains_key(id)).count()
            > self.capacity
        {
            return None;
        }
        for block in self.blocks.values_mut() {
            block.was_changed = !std::mem::take(&mut block.changed).is_empty();
        }
        let counts = self.counts(generations);
        let work = woken.into_iter().map(|(id, patches)| {
            let is_counted = counts && self.owns(id);
            let block = self.blocks.entry(id).or_insert_with(|| Block::empty(self.grid.shape(id)));
            (id, patches, is_counted.then(|| std::mem::take(&mut block.tally)))
        });
        Some(work.collect())
    }

    fn finish_sweep(&mut self, generations: u64, census: Census) -> Result<()> {
        let counted = self.counts(generations);
        if let Some(every) = self.count_every {
            let mut populations = [0; TILE_GENERATIONS as usize];
            for block in self.blocks.values() {
                populations
                    .iter_mut()
                    .zip(block.tally.totals())
                    .for_each(|(sum, count)| *sum += u64::from(count));
            }
            for (step, population) in (1..=generations).zip(populations) {
                if (self.generation + step) % every == 0 {
                    census(self.generation + step, population)?;
                }
            }
        }
        self.generation += generations;
        self.last = Some(Sweep { generations, counted });
        Ok(())
    }

    fn owns(&self, id: BlockId) -> bool {
        self.chunk.as_ref().is_none_or(|(chunk, _)| chunk.contains(id))
    }

    /// Waking the pool takes longer than computing a few hundred patches.
    fn is_worth_sharing(&self, work: &[(BlockId, Woken, Option<Tally>)]) -> bool {
        let mut patches = work.iter().scan(0, |sum, (_, woken, _)| {
            *sum += woken.rows();
            Some(*sum)
        });
        self.context.threads() > 1 && work.len() > 1 && patches.any(|sum| sum > 10_000)
    }

    /// Long sweeps suit tiles, and only short ones can use patches. Changing over forgets what has
    /// settled, so it must promise a clear gain.
    fn choose_stride(&mut self) {
        let (mut long, mut short) = (0, 0);
        for changed in
            self.blocks.values().map(|block| &block.changed).filter(|changed| !changed.is_empty())
        {
            let hull = changed.iter().copied().fold(Rect::default(), Rect::union);
            let tile_cost = |generations| {
                self.stepper.tile_cost(hull.inflated(generations).size(), generations)
            };
            let patch_cost = |change: &Rect| {
                let woken = change.inflated(PATCH_GENERATIONS);
                self.stepper.patch_cost(woken.height) * (woken.width + PATCH.width / 2)
                    / PATCH.width
            };
            long += tile_cost(TILE_GENERATIONS) * PATCH_GENERATIONS;
            short += tile_cost(PATCH_GENERATIONS).min(changed.iter().map(patch_cost).sum())
                * TILE_GENERATIONS;
        }
        if short * 11 < long * 10 {
            self.stride = PATCH_GENERATIONS;
        } else if long * 11 < short * 10 {
            self.stride = TILE_GENERATIONS;
        }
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
