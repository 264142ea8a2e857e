//! The stepper for short passes: each block goes from the mapped file through a tile to its write,
//! while it is in cache. At a depth of 1 this is the plain method, with a halo of one row.
//!
//! This stepper computes every block that life can reach, and does not find out what has settled.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::sources::Sources;
use super::{Chunk, ChunkStepper, Report, StopTimeout};
use crate::cells::{Point, Rect, Size, bits};
use crate::engine::Setup;
use crate::engine::measure::{Measures, Reading};
use crate::engine::plan::Workload;
use crate::engine::window::{share_that_changes, walls_of};
use crate::engine::working_set::{Awake, cycle_of};
use crate::error::Result;
use crate::kernel::{CellStepper, Counted, Counts, Placed, RowTile, Tile, TileArea};
use crate::store::{Activity, BlockId, BlockShape, Entry, PERIOD, Snapshot};

/// The width of the margin to the left and right of a block in its tile. It is whole bytes, so no
/// row needs shifting, and it makes a standard block exactly as wide as a tile.
pub const SIDE_MARGIN: u64 = 32;
/// The most generations in a direct pass. Each one makes another column of the side margins wrong.
pub const DEEPEST_DIRECT: u64 = SIDE_MARGIN;

/// Returns the greatest depth at which the direct stepper is faster than a working set, for a pass
/// over `work`. Finding that out may take a look at some blocks. The look is skipped if it could
/// not change which stepper takes a pass of about `depth`.
pub fn deepest_direct(board: &Snapshot, work: &Workload, depth: u64, setup: &Setup) -> Result<u64> {
    if setup.measures.is_some_and(Measures::need_more_than_counts) {
        return Ok(0);
    }
    // A working set gains by skipping what has settled, but needs a whole sweep to find that out.
    if (PERIOD..=DEEPEST_DIRECT).contains(&depth) && is_busy(board, work, setup)? {
        return Ok(DEEPEST_DIRECT);
    }
    Ok(PERIOD - 1)
}

/// Returns whether so much changes everywhere that a working set would skip next to nothing. It
/// judges by stepping copies of a few blocks.
fn is_busy(board: &Snapshot, work: &Workload, setup: &Setup) -> Result<bool> {
    const SAMPLES: u64 = 5;
    /// The fraction of a busy block's cells that change in a sweep. A random soup stays above this
    /// for its first two thousand generations.
    const LEAST_SHARE: f64 = 0.015;
    let is_mostly_awake = 4 * work.blocks >= 3 * board.entry_count();
    if !is_mostly_awake {
        return Ok(false);
    }
    for area in Awake::Stored.sample_areas(board, board.entry_count(), SAMPLES) {
        if share_that_changes(board, area?, PERIOD, setup.stepper)? < LEAST_SHARE {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Advances each block of a chunk by itself, without a working set.
pub struct Direct {
    /// The bytes of committed blocks that may be held at once.
    memory: usize,
}

/// The buffers that a thread reuses from one block to the next.
#[derive(Default)]
struct Workspace {
    tile: RowTile,
    /// The block's cells after the pass, in the file's layout.
    next: Vec<u8>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Direct {
    /// Returns a stepper for short passes that holds at most `memory` bytes of committed blocks.
    pub fn new(memory: usize) -> Self {
        Self { memory }
    }
}

impl ChunkStepper for Direct {
    /// Advances each block of `chunk` that life can reach, on the job's threads, and writes it.
    /// Returns `None` if the job was asked to stop and the chunk could not be finished in time.
    fn advance(&mut self, chunk: &Chunk, _: &mut dyn FnMut(f64)) -> Result<Option<Report>> {
        // Under a memory limit, many dirty pages would push out the blocks that were fetched ahead.
        chunk.board.storage().set_write_lead(chunk.setup.context.memory() / 4);
        let live = live_blocks_near(chunk)?;
        let targets = targets_of(chunk, &live)?;
        let capacity = self.memory / chunk.board.grid().block_bytes();
        let sources = Sources::new(chunk.board, live, capacity);

        let stop_timeout = StopTimeout::default();
        let step = |&id: &BlockId| {
            if stop_timeout.is_over(chunk.setup.context) {
                return Ok(None);
            }
            WORKSPACE.with_borrow_mut(|workspace| workspace.step(chunk, id, &sources)).map(Some)
        };
        // `par_bridge` hands the blocks out in order, so the threads work side by side and share
        // the blocks that they read.
        let reports: Result<Option<Vec<Report>>> =
            chunk.setup.context.in_pool(|| targets.iter().par_bridge().map(step).collect());
        let Some(reports) = reports? else { return Ok(None) };
        let mut whole = Report::blank(chunk.depth, &chunk.setup);
        for report in reports {
            whole.merge(report);
        }
        Ok(Some(whole))
    }
}

/// Returns the live blocks of a chunk and its halo, from the top down. A block beyond a seam is
/// listed at the height at which it appears beside the chunk.
fn live_blocks_near(chunk: &Chunk) -> Result<Vec<Entry>> {
    let grid = chunk.board.grid();
    let own = grid.cells_of(&chunk.blocks);
    let all = own.inflated(chunk.depth);
    let above = Rect { height: chunk.depth, ..all };
    let below = Rect { y: own.bottom(), ..above };
    let beside = Rect { y: own.y, height: own.height, ..all };
    let rows = beside.pieces(Size::new(all.width, grid.block_size().height));

    let mut entries = Vec::new();
    let mut seen = BTreeSet::new();
    for row in [above].into_iter().chain(rows).chain([below]) {
        for entry in grid.topology().areas(row).flat_map(|area| chunk.board.live_blocks(area)) {
            let entry = entry?;
            if seen.insert(entry.id) {
                entries.push(entry);
            }
        }
    }
    Ok(entries)
}

/// Returns the blocks of a chunk that must be stepped: those that have an entry, and those that a
/// `live` block can reach during the pass.
fn targets_of(chunk: &Chunk, live: &[Entry]) -> Result<BTreeSet<BlockId>> {
    let grid = chunk.board.grid();
    let listed = Awake::ignoring_activity(chunk.board);
    let mut targets: BTreeSet<BlockId> =
        listed.blocks(chunk.board, chunk.blocks.clone()).collect::<Result<_>>()?;
    if targets.len() as u64 == chunk.blocks.count() {
        return Ok(targets);
    }
    for entry in live {
        targets.extend(grid.blocks_near(entry.bounds(), chunk.depth, &chunk.blocks));
    }
    Ok(targets)
}

impl Workspace {
    /// Advances one block and writes it.
    fn step(&mut self, chunk: &Chunk, id: BlockId, sources: &Sources) -> Result<Report> {
        let stepper = chunk.setup.stepper;
        let shape = chunk.board.grid().shape(id);
        let core = Rect::at(Point::new(SIDE_MARGIN as i64, chunk.depth as i64), shape.rect.size());
        self.load(chunk, shape.rect, sources)?;

        let mut report = Report::blank(chunk.depth, &chunk.setup);
        let counts = self.step_tile(chunk, core);
        let asleep = counts_if_asleep(chunk, id)?;
        for (step, reading) in report.readings.iter_mut().enumerate() {
            *reading = Reading::from(counts[step] - asleep[step % asleep.len()]);
        }

        self.unload(stepper, core, shape);
        // The commit of a pass shorter than a sweep marks the whole board's activity as unknown,
        // so no part of the block needs to be marked as active here.
        let activity =
            if chunk.depth < PERIOD { Activity::default() } else { Activity::UNMEASURED };
        report.entries.push(chunk.writer.write(id, &self.next, activity)?);
        Ok(report)
    }

    /// Fills the tile with the cells in and around `block`.
    fn load(&mut self, chunk: &Chunk, block: Rect, sources: &Sources) -> Result<()> {
        let grid = chunk.board.grid();
        let on_board = block.with_margins(SIDE_MARGIN, chunk.depth);
        // A margin of 32 cells would wrap round a thinner board many times, which is slow to copy.
        let is_thin = grid.extent().width < SIDE_MARGIN;
        let filled = if is_thin { block.inflated(chunk.depth) } else { on_board };

        // The pieces are read in reverse, from the bottom right. No thread has read that neighbour
        // yet, whereas another thread may still be reading the one beside it. This way the threads
        // do not wait for each other.
        let pieces: Vec<_> = grid.pieces(filled).collect();
        let mut live_pieces = Vec::new();
        for piece in pieces.into_iter().rev() {
            let Some(entry) = sources.entry(piece.block) else { continue };
            if piece.within_block.intersection(entry.bounds_in_block()).is_some() {
                live_pieces.push((piece, sources.cells(entry)?, entry.shape.stride));
            }
        }

        let placed = live_pieces.iter().map(|(piece, cells, stride)| Placed {
            cells: piece.cut_from(cells, *stride),
            at: piece.place().shifted(filled.x - on_board.x, 0).corner(),
        });
        let whole = Rect::at(Point::default(), on_board.size());
        let window = TileArea::flat(whole, walls_of(grid, on_board));
        self.tile.load_packed(chunk.setup.stepper, &placed.collect::<Vec<_>>(), window);
        Ok(())
    }

    /// Steps the loaded tile through the whole pass. Returns the population and changed cells of
    /// `core`, the block's own part of the tile, after each generation. The counts are 0 where no
    /// statistics are wanted.
    fn step_tile(&mut self, chunk: &Chunk, core: Rect) -> Vec<Counts> {
        let Setup { stepper, measures, .. } = chunk.setup;
        let start = chunk.board.info().generation;
        let region = &self.tile.region(core);
        let step = |generation: u64| {
            let asked = measures.filter(|measures| measures.ask_for(generation));
            self.tile.step(stepper, asked.map(|measures| Counted { region, flips: measures.flips }))
        };
        (start + 1..=start + chunk.depth).map(step).collect()
    }

    /// Copies the stepped block out of the tile into `self.next`, in the file's layout. `core` is
    /// the block's own part of the tile, without the margins.
    fn unload(&mut self, stepper: &CellStepper, core: Rect, shape: BlockShape) {
        self.next.resize(shape.bytes, 0);
        self.tile.unload_packed(stepper, core, &mut self.next, shape.stride);
        bits::clear_padding(&mut self.next, shape.stride, core.size());
    }
}

/// Returns the counts that the engine will add to the readings for block `id`, so that they can be
/// subtracted first. A pass that starts from [`Awake::Active`] adds every block's counts from the
/// index, as if they all slept.
fn counts_if_asleep(chunk: &Chunk, id: BlockId) -> Result<[Counts; PERIOD as usize]> {
    if chunk.awake != Awake::Active || !chunk.setup.is_counting() {
        return Ok(Default::default());
    }
    Ok(chunk.board.entry(id)?.as_ref().map(cycle_of).unwrap_or_default())
}
