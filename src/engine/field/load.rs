//! Bringing blocks from the file into a field.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::RwLock;

use super::block::{Block, MARGIN, cycle_of};
use super::visit::stir_all_life;
use super::{Awake, Field};
use crate::cells::{Excerpt, Point, Rect};
use crate::error::Result;
use crate::kernel::{PackedArea, STRIP_WIDTH};
use crate::store::{BlockId, Entry, WindowPiece};

/// Brings the awake blocks into an empty working set. Returns `false` if they do not fit.
pub(super) fn load_awake(field: &mut Field) -> Result<bool> {
    let Field { board, awake, .. } = *field;
    let (scope, grid) = (field.scope_at(field.generation), board.grid());
    let areas = scope.0.unwrap_or_else(|| vec![grid.extent()]);
    let ids = areas.into_iter().flat_map(|area| awake.blocks(board, grid.blocks_over(area)));
    let ids: Vec<BlockId> = ids.collect::<Result<BTreeSet<_>>>()?.into_iter().collect();
    if !bring_in(field, &ids)? {
        return Ok(false);
    }
    let calls =
        field.share_out(&ids, ids.len() > 8, |_, id| wake(field, &mut field.blocks[id].write()));
    field.call(calls.into_iter().flatten().chain(ids));
    Ok(true)
}

/// Stirs what the pass starts from, and returns the blocks that this concerns.
fn wake(field: &Field, block: &mut Block) -> Vec<BlockId> {
    /// In a soup there is life everywhere, and looking for it would be a waste.
    const CELLS_PER_LIFE: u64 = 64;
    let (core, size) = (block.core(), block.shape.rect.size());
    match block.stored {
        Some(Entry { activity, .. }) if field.awake == Awake::Restless => {
            activity.active.rects(size).for_each(|zone| block.stir(zone.shifted(core.x, core.y)));
        }
        Some(entry)
            if entry.population() * CELLS_PER_LIFE > size.width * size.height
                && field.awake != Awake::Every =>
        {
            block.stir(
                entry.bounds().shifted(core.x - block.shape.rect.x, core.y - block.shape.rect.y),
            );
        }
        _ => stir_all_life(block, &field.setup),
    }
    block.calls().collect()
}

/// Adds blocks that are not in memory. `false` means that some of them do not fit.
pub(super) fn bring_in(field: &mut Field, mut ids: &[BlockId]) -> Result<bool> {
    while !ids.is_empty() {
        let (batch, rest) = ids.split_at((field.room() / field.footprint.whole()).min(ids.len()));
        if batch.is_empty() {
            return Ok(false);
        }
        bring_in_all(field, batch)?;
        ids = rest;
    }
    Ok(true)
}

/// Each block of the file is read once, for itself and for the margins that it is part of.
fn bring_in_all(field: &mut Field, ids: &[BlockId]) -> Result<()> {
    let (board, scope) = (field.board, field.scope_at(field.generation));
    let mut uses = BTreeMap::<BlockId, Vec<(BlockId, WindowPiece)>>::new();
    for &id in ids {
        let stored = board.entry(id)?;
        let cycle = stored
            .filter(|_| field.awake == Awake::Restless)
            .as_ref()
            .map(cycle_of)
            .unwrap_or_default();
        let is_counted = field.setup.is_counting() && field.owns(id);
        let block = Block {
            stored,
            ..Block::new(id, board.grid(), is_counted.then_some(cycle), &field.setup, field.pool)
        };
        let (core, wanted) =
            (block.core(), block.part_in(&scope).unwrap_or_default().inflated(MARGIN));
        let own = WindowPiece {
            block: id,
            within_block: Rect::at(Point::default(), core.size()),
            within_window: core.corner(),
            orientation: Default::default(),
        };
        // The blocks in memory supply the rest at the start of the next round.
        let is_in_file = |piece: &&WindowPiece| {
            !field.blocks.contains_key(&piece.block) && ids.binary_search(&piece.block).is_err()
        };
        let is_wanted =
            |piece: &&WindowPiece| scope.part_of(board.grid().shape(piece.block).rect).is_some();
        for piece in block.margins.iter().filter(is_in_file).filter(is_wanted).chain([&own]) {
            uses.entry(piece.block)
                .or_default()
                .extend(piece.within(wanted).map(|piece| (id, piece)));
        }
        field.blocks.insert(id, Box::new(RwLock::new(block)));
    }

    let mut reads = Vec::new();
    for (id, mut uses) in uses {
        let Some(entry) = board.live_block(id)? else { continue };
        let live = entry.bounds_in_block();
        // Whole strips are quicker to copy.
        let left = live.x - live.x % STRIP_WIDTH as i64;
        let live = Rect {
            x: left,
            width: ((live.right() - left) as u64).next_multiple_of(STRIP_WIDTH as u64),
            ..live
        };
        uses.retain_mut(|(_, piece)| piece.taken_from(live).map(|part| *piece = part).is_some());
        if !uses.is_empty() {
            board.prefetch(&entry);
            reads.push((entry, uses));
        }
    }
    let read = |_, (entry, uses): &(Entry, Vec<(BlockId, WindowPiece)>)| {
        let (cells, stride) = (&board.read_block(entry)?, entry.shape.stride);
        for (id, piece) in uses {
            let Excerpt { cells, stride, area: from } = piece.cut_from(cells, stride);
            let source = PackedArea { cells: &cells, stride, from, to: piece.within_window };
            field.blocks[id].write().sheet.paste(source);
        }
        Ok(())
    };
    field.share_out(&reads, reads.len() > 2, read).into_iter().collect()
}
