//! Loads blocks from the board file into a working set.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::RwLock;

use super::block::{Block, MARGIN, cycle_of};
use super::visit::activate_all_life;
use super::{Awake, WorkingSet};
use crate::cells::{Excerpt, Point, Rect};
use crate::error::Result;
use crate::kernel::{PackedArea, STRIP_WIDTH};
use crate::store::{BlockId, Entry, WindowPiece};

/// Loads the awake blocks into an empty working set, activates them, and schedules the first round.
/// Returns `false` if they do not fit.
pub(super) fn load_awake(working_set: &mut WorkingSet) -> Result<bool> {
    let WorkingSet { board, awake, .. } = *working_set;
    let needed = working_set.needed_at(working_set.generation);
    let grid = board.grid();
    let areas = needed.0.unwrap_or_else(|| vec![grid.extent()]);
    let ids = areas.into_iter().flat_map(|area| awake.blocks(board, grid.blocks_over(area)));
    let ids: Vec<BlockId> = ids.collect::<Result<BTreeSet<_>>>()?.into_iter().collect();
    if !load_blocks(working_set, &ids)? {
        return Ok(false);
    }
    let is_worth_threads = ids.len() > 8;
    let blocks_to_schedule = working_set.map_on_threads(&ids, is_worth_threads, |_, id| {
        activate_loaded(working_set, &mut working_set.blocks[id].write())
    });
    working_set.schedule(blocks_to_schedule.into_iter().flatten().chain(ids));
    Ok(true)
}

/// Activates the rows of a freshly loaded block that the first sweep must compute. Returns the
/// blocks that must therefore take part in the first round.
fn activate_loaded(working_set: &WorkingSet, block: &mut Block) -> Vec<BlockId> {
    /// A block with more than one live cell in this many has life nearly everywhere. All of its
    /// bounding box is activated, since searching it for live rows would be a waste.
    const CROWDED_ONE_IN: u64 = 64;
    let core = block.core();
    let size = block.shape.rect.size();
    match block.stored {
        Some(Entry { activity, .. }) if working_set.awake == Awake::Active => {
            for zone in activity.active.rects(size) {
                block.activate(zone.shifted(core.x, core.y));
            }
        }
        Some(entry)
            if entry.population() * CROWDED_ONE_IN > size.width * size.height
                && working_set.awake != Awake::Every =>
        {
            block.activate(
                entry.bounds().shifted(core.x - block.shape.rect.x, core.y - block.shape.rect.y),
            );
        }
        _ => activate_all_life(block, &working_set.setup),
    }
    block.blocks_to_schedule().collect()
}

/// Loads the blocks `ids`, which must be sorted and not yet in memory. Returns `false` if some of
/// them do not fit.
pub(super) fn load_blocks(working_set: &mut WorkingSet, mut ids: &[BlockId]) -> Result<bool> {
    while !ids.is_empty() {
        let (batch, rest) =
            ids.split_at((working_set.free_bytes() / working_set.footprint.whole()).min(ids.len()));
        if batch.is_empty() {
            return Ok(false);
        }
        load_batch(working_set, batch)?;
        ids = rest;
    }
    Ok(true)
}

/// A piece of a block of the file, and the block in memory whose sheet it is copied to.
struct PieceCopy {
    target: BlockId,
    piece: WindowPiece,
}

/// Loads blocks that are known to fit. Each block of the file is read once, both for its own sheet
/// and for the margins that it appears in.
fn load_batch(working_set: &mut WorkingSet, ids: &[BlockId]) -> Result<()> {
    let board = working_set.board;
    let needed = working_set.needed_at(working_set.generation);
    let mut copies = BTreeMap::<BlockId, Vec<PieceCopy>>::new();
    // Add an empty block for each id, and list the pieces of stored blocks that must fill it.
    for &id in ids {
        let stored = board.entry(id)?;
        // The totals include the index's counts only in a pass that lets settled blocks sleep.
        let cycle = match &stored {
            Some(entry) if working_set.awake == Awake::Active => cycle_of(entry),
            _ => Default::default(),
        };
        let is_counted = working_set.setup.is_counting() && working_set.owns(id);
        let block = Block {
            stored,
            ..Block::new(
                id,
                board.grid(),
                is_counted.then_some(cycle),
                &working_set.setup,
                working_set.pool,
            )
        };
        let core = block.core();
        let wanted = block.part_in(&needed).unwrap_or_default().inflated(MARGIN);
        let own = WindowPiece {
            block: id,
            within_block: Rect::at(Point::default(), core.size()),
            within_window: core.corner(),
            orientation: Default::default(),
        };
        // Only the neighbours that stay in the file are copied here. The rest of the margin is
        // filled at the start of the next round.
        let is_in_file = |piece: &&WindowPiece| {
            !working_set.blocks.contains_key(&piece.block)
                && ids.binary_search(&piece.block).is_err()
        };
        let is_wanted =
            |piece: &&WindowPiece| needed.part_of(board.grid().shape(piece.block).rect).is_some();
        for piece in block.margins.iter().filter(is_in_file).filter(is_wanted).chain([&own]) {
            let copy = piece.within(wanted).map(|piece| PieceCopy { target: id, piece });
            copies.entry(piece.block).or_default().extend(copy);
        }
        working_set.blocks.insert(id, Box::new(RwLock::new(block)));
    }

    // Cut the pieces down to the live cells, and start fetching the blocks that supply any.
    let mut reads = Vec::new();
    for (id, mut copies) in copies {
        let Some(entry) = board.live_block(id)? else { continue };
        let live = entry.bounds_in_block();
        // Only the rectangle around the live cells is copied. It is widened to whole strips, which
        // are quicker to copy.
        let left = live.x - live.x % STRIP_WIDTH as i64;
        let live = Rect {
            x: left,
            width: ((live.right() - left) as u64).next_multiple_of(STRIP_WIDTH as u64),
            ..live
        };
        copies.retain_mut(|copy| {
            let Some(live_part) = copy.piece.taken_from(live) else { return false };
            copy.piece = live_part;
            true
        });
        if !copies.is_empty() {
            board.prefetch(&entry);
            reads.push((entry, copies));
        }
    }
    // Read each of those blocks once, and copy its pieces to their sheets.
    let read = |_, (entry, copies): &(Entry, Vec<PieceCopy>)| {
        let cells = &board.read_block(entry)?;
        let stride = entry.shape.stride;
        for PieceCopy { target, piece } in copies {
            let Excerpt { cells, stride, area: from } = piece.cut_from(cells, stride);
            let source = PackedArea { cells: &cells, stride, from, to: piece.within_window };
            working_set.blocks[target].write().sheet.paste(source);
        }
        Ok(())
    };
    working_set.map_on_threads(&reads, reads.len() > 2, read).into_iter().collect()
}
