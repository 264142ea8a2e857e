//! The state set: the blocks of one chunk and its halo, held in memory as the file lays them out,
//! and stepped there by a [`StateKernel`]. It serves the rules that a working set cannot step, and
//! steps by chance.
//!
//! A *round* advances the whole set by a few generations. It makes a new version of each block that
//! life can reach in that time, from a window that holds the old block and its surroundings. Making
//! one block is a *visit*. The old versions are only read, so the visits can be made in any order
//! and on any thread. Only the part of a block that life can reach is computed or held, so empty
//! space costs nothing. Whatever is not empty is computed, even if it has settled.
//!
//! | File | Holds |
//! |---|---|
//! | `block` | One version of one block |
//! | `visit` | One visit, and the size of its window |
//! | `readings` | The measures that a visit takes |
//!
//! This folder never knows how a pass is planned or committed.

mod block;
mod readings;
mod visit;

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use rayon::prelude::*;

use self::block::StateBlock;
use self::visit::{StateVisit, VisitBuffers, share_that_is_kept};
use super::Setup;
use super::measure::{Measures, Reading};
use super::visit_shape::VisitShape;
use super::working_set::{Awake, Footprint};
use crate::cells::Rect;
use crate::error::Result;
use crate::kernel::{CellStepper, ChanceKernel, Kernel, StateKernel, state_kernel};
use crate::rule::{Chance, Rule};
use crate::store::{Activity, BlockId, BlockRange, Entry, Grid, PERIOD, Snapshot, Writer};

/// Work on fewer cells than this is quicker on one thread than shared among several.
const CELLS_WORTH_THREADS: u64 = 1 << 17;
/// The visits that each thread makes, on average, before the threads wait for one another.
const VISITS_PER_BATCH: usize = 16;

/// A rule that is ready to step state sets with one instruction set.
pub struct StateStepper {
    kernel: Box<dyn StateKernel>,
    /// The cells that a change can travel in one generation.
    range: u64,
    /// Whether noise brings empty space to life.
    pub has_noise: bool,
}

impl StateStepper {
    /// Prepares to step cells under `rule` with the instruction set `kernel`.
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        Self { kernel: state_kernel(kernel, rule), range: rule.range().into(), has_noise: false }
    }

    /// Prepares to step cells as `stepper` does, but subject to `chance`.
    pub fn by_chance(stepper: CellStepper, chance: Chance) -> Self {
        Self {
            kernel: Box::new(ChanceKernel::new(stepper, chance)),
            range: 1,
            has_noise: chance.has_noise(),
        }
    }

    /// Estimates how many cells of a board one core advances in a second. The margins of a wide
    /// range make that far fewer than the kernel computes.
    pub fn nominal_rate(&self) -> f64 {
        self.kernel.nominal_rate() * share_that_is_kept(self.visit_shape(None))
    }

    /// Returns the shape of the visits of a run that takes `measures`.
    pub fn visit_shape(&self, measures: Option<&Measures>) -> VisitShape {
        let lookahead = if measures.is_some_and(Measures::need_comparing) { PERIOD } else { 0 };
        let best = self.kernel.generations_per_visit();
        // Looking ahead shortens a long visit, so that its window stays the size that suits the
        // kernel. A short visit would then do little else, so it gets a larger window.
        let generations = if best > 2 * lookahead { best - lookahead } else { best };
        VisitShape { generations, lookahead, range: self.range }
    }

    /// Estimates the memory that each block of `grid`, and each thread, takes in a state set.
    pub fn footprint(&self, grid: &Grid, measures: Option<&Measures>) -> Footprint {
        /// The bytes of a block's own fields, and of its places in the set's lists.
        const BOOKKEEPING_BYTES: usize = 1024;
        // A round may need the old version of a block until it has made all the new ones.
        let per_block = 2 * (grid.block_bytes() + BOOKKEEPING_BYTES);
        Footprint::fixed(per_block, VisitBuffers::most_bytes(self, grid, measures))
    }
}

/// The memory that state sets reuse, from round to round and from chunk to chunk.
#[derive(Default)]
pub struct SpareBuffers {
    for_blocks: Mutex<Vec<Vec<u8>>>,
    for_visits: Mutex<Vec<VisitBuffers>>,
}

impl SpareBuffers {
    /// Drops `block`, and keeps any buffer that it has for a later block.
    fn keep(&self, block: StateBlock) {
        self.for_blocks.lock().extend(block.into_buffer());
    }
}

/// A function that any thread may ask whether to give up.
pub type MustStop<'a> = &'a (dyn Fn() -> bool + Sync);

/// The work of one round.
struct Round {
    /// The part of each block that is computed, in reading order.
    areas: Vec<(BlockId, Rect)>,
    /// Each old block that the round reads, as the second of a pair. The first is the last block
    /// whose visit reads it, and after that visit it can be dropped. The list is in reverse order
    /// of the visits.
    last_readers: Vec<(BlockId, BlockId)>,
}

/// The blocks of a chunk and its halo that have live cells, all at the same generation.
pub struct StateSet<'a> {
    /// The commit that the pass started from.
    board: &'a Snapshot,
    setup: Setup<'a, StateStepper>,
    spare: &'a SpareBuffers,
    visit_shape: VisitShape,
    /// The blocks that the pass started from.
    awake: Awake,
    /// The blocks whose results are wanted.
    chunk: BlockRange,
    generation: u64,
    /// The generation at which the pass ends.
    end: u64,
    blocks: BTreeMap<BlockId, StateBlock<'a>>,
}

impl<'a> StateSet<'a> {
    /// Reads the blocks that `chunk` depends on for the next `depth` generations. The planner has
    /// made sure that they fit in memory.
    pub fn load(
        board: &'a Snapshot,
        awake: Awake,
        chunk: BlockRange,
        depth: u64,
        setup: Setup<'a, StateStepper>,
        spare: &'a SpareBuffers,
    ) -> Result<Self> {
        let generation = board.info().generation;
        let mut set = Self {
            board,
            setup,
            spare,
            visit_shape: setup.stepper.visit_shape(setup.measures),
            awake,
            chunk,
            generation,
            end: generation + depth,
            blocks: BTreeMap::new(),
        };
        let mut entries = BTreeMap::new();
        for area in set.needed_at(generation) {
            for entry in board.blocks_alive_in(area) {
                let entry = entry?;
                entries.insert(entry.id, entry);
            }
        }
        // The blocks that are about to be read take the place of any spare buffers beyond their own
        // number, so that there are never more than two versions of the chunk in memory.
        spare.for_blocks.lock().truncate(entries.len());
        let entries = Vec::from_iter(entries.into_values());
        for entry in &entries {
            board.prefetch(entry);
        }
        let cells = entries.iter().map(|entry| cell_count(entry.bounds())).sum();
        let read = |entry: &Entry| Ok((entry.id, StateBlock::read(board, entry)?));
        set.blocks =
            set.map_on_threads(&entries, cells, read).into_iter().collect::<Result<_>>()?;
        Ok(set)
    }

    /// Returns the generation that the blocks have reached.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Advances by one round, but not past the end of the pass. Returns the chunk's reading of each
    /// step, which is an empty list if nothing is measured. It asks `must_stop` before each visit,
    /// and returns `None` if that says yes. The set is then of no further use.
    pub fn advance(&mut self, must_stop: MustStop) -> Option<Vec<Reading>> {
        let generations = self.visit_shape.generations.min(self.end - self.generation);
        let Round { areas, mut last_readers } = self.plan_round(generations);
        let steps = if self.setup.measures.is_some() { generations as usize } else { 0 };
        let mut totals = vec![Reading::default(); steps];
        let mut new_blocks = BTreeMap::new();
        // The old blocks are dropped as soon as they can be, so that the next visits write to
        // buffers that are still in cache.
        for batch in areas.chunks(VISITS_PER_BATCH * self.setup.context.threads()) {
            let visited = self.visit(batch, generations, must_stop)?;
            for (&(id, _), (block, readings)) in batch.iter().zip(visited) {
                for (total, reading) in totals.iter_mut().zip(&readings) {
                    total.merge(reading);
                }
                if block.live_bounds().is_empty() {
                    self.spare.keep(block);
                } else {
                    new_blocks.insert(id, block);
                }
                while let Some((_, old)) = last_readers.pop_if(|(reader, _)| *reader <= id) {
                    if let Some(old_block) = self.blocks.remove(&old) {
                        self.spare.keep(old_block);
                    }
                }
            }
        }
        self.release_blocks();
        self.blocks = new_blocks;
        self.generation += generations;
        Some(totals)
    }

    /// Computes the given area of each block in `batch`. Returns the new blocks with their
    /// readings.
    fn visit(
        &self,
        batch: &[(BlockId, Rect)],
        generations: u64,
        must_stop: MustStop,
    ) -> Option<Vec<(StateBlock<'static>, Vec<Reading>)>> {
        let cells = batch.iter().map(|&(_, area)| cell_count(area)).sum();
        let visited = self.map_on_threads(batch, cells, |&(id, area)| {
            if must_stop() {
                return None;
            }
            let measures = if self.chunk.contains(id) { self.setup.measures } else { None };
            let buffer = self.spare.for_blocks.lock().pop().unwrap_or_default();
            let spare = self.spare.for_visits.lock().pop();
            let mut buffers = spare.unwrap_or_else(|| VisitBuffers::new(self.setup.stepper));
            let visit = StateVisit { set: self, id, generations, measures };
            let result = visit.compute(area, buffer, &mut buffers);
            self.spare.for_visits.lock().push(buffers);
            Some(result)
        });
        visited.into_iter().collect()
    }

    /// Writes the chunk's blocks, and returns their entries.
    pub fn store(&self, writer: &Writer) -> Result<Vec<Entry>> {
        let listed = Awake::Stored.blocks(self.board, self.chunk.clone());
        let mut ids: BTreeSet<BlockId> = listed.collect::<Result<_>>()?;
        ids.extend(self.blocks.keys().filter(|&&id| self.chunk.contains(id)));
        let ids = Vec::from_iter(ids);
        let block_size = self.board.grid().block_size();
        let cells = ids.len() as u64 * block_size.width * block_size.height;
        // The commit marks the whole board's activity as unknown, so no block needs any of its own.
        let write = |&id: &BlockId| match self.blocks.get(&id) {
            Some(block) => writer.write(id, &block.as_stored(), Activity::default()),
            None => writer.blank(id, Activity::default()),
        };
        self.map_on_threads(&ids, cells, write).into_iter().collect()
    }

    /// Returns the areas of the board that must be right at `generation` for the chunk's result and
    /// readings to be right. They shrink as the halo is used up.
    fn needed_at(&self, generation: u64) -> impl Iterator<Item = Rect> + use<> {
        let grid = self.board.grid();
        let halo = self.visit_shape.halo(self.end - generation);
        grid.topology().areas(grid.cells_of(&self.chunk).inflated(halo))
    }

    /// Plans a round of `generations`. It computes the cells that life can reach, and that are
    /// still needed after the round.
    fn plan_round(&self, generations: u64) -> Round {
        let grid = self.board.grid();
        let needed = Vec::from_iter(self.needed_at(self.generation + generations));
        let mut areas = BTreeMap::<BlockId, Rect>::new();
        // This adds an area to those that are computed, and returns the last block that it covers.
        let mut add = |area: Rect| {
            let mut last_block = None;
            for id in grid.blocks_over(area).iter() {
                let part = area.intersection(grid.shape(id).rect).unwrap_or_default();
                let known = areas.entry(id).or_default();
                *known = known.union(part);
                last_block = Some(id);
            }
            last_block
        };
        if self.awake == Awake::Every {
            for &area in &needed {
                add(area);
            }
        }
        let reach = self.visit_shape.halo(generations);
        let mut last_readers = Vec::new();
        for (&id, block) in &self.blocks {
            let mut last_reader = None;
            for reached in grid.topology().areas(block.live_bounds().inflated(reach)) {
                for area in needed.iter().filter_map(|needed| needed.intersection(reached)) {
                    last_reader = last_reader.max(add(area));
                }
            }
            last_readers.extend(last_reader.map(|reader| (reader, id)));
        }
        last_readers.sort_unstable_by(|a, b| b.cmp(a));
        Round { areas: Vec::from_iter(areas), last_readers }
    }

    /// Drops every block, and keeps their buffers for later ones.
    fn release_blocks(&mut self) {
        for block in std::mem::take(&mut self.blocks).into_values() {
            self.spare.keep(block);
        }
    }

    /// Calls `work` with each item, and returns the results in order. The job's threads share the
    /// items if they have enough `cells` in all.
    fn map_on_threads<T: Sync, R: Send>(
        &self,
        items: &[T],
        cells: u64,
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let context = self.setup.context;
        if cells >= CELLS_WORTH_THREADS && context.threads() > 1 && items.len() > 1 {
            context.in_pool(|| items.par_iter().with_max_len(2).map(&work).collect())
        } else {
            items.iter().map(work).collect()
        }
    }
}

impl Drop for StateSet<'_> {
    /// Leaves the blocks' buffers for the next chunk.
    fn drop(&mut self) {
        self.release_blocks();
    }
}

/// Returns the number of cells in a part of a block.
fn cell_count(area: Rect) -> u64 {
    area.width * area.height
}
