//! Writing rectangles of one board into the blocks of another. Placing and filling both do that.

use super::{PlaceMode, blocks_touched};
use crate::cells::{Motion, Rect, bits};
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::{BlockShape, Entry, Snapshot, Transaction};

/// One rectangle of a board that a pattern is copied to, with the shift and turn that take the
/// pattern there. A pattern that crosses a seam needs several of these.
#[derive(Clone, Copy)]
pub struct Landing {
    pub target: Rect,
    pub motion: Motion,
}

impl Landing {
    /// Returns the rectangle of the pattern that is copied to `target` on the board.
    fn source_of(&self, target: Rect) -> Rect {
        self.motion.inverse().apply(target)
    }

    /// Copies the part of `pattern` that falls on one block into that block's `cells`, combining
    /// old and new cells as `mode` says. `shape` gives the block's place and layout.
    pub fn apply(
        &self,
        shape: BlockShape,
        cells: &mut [u8],
        pattern: &Snapshot,
        mode: PlaceMode,
    ) -> Result<()> {
        let Some(part) = self.target.intersection(shape.rect) else { return Ok(()) };
        let from = self.source_of(part);
        let source = pattern.read_rect(from)?;
        let source = source.excerpt(source.area()).turned(self.motion.orientation);
        let left = (part.x - shape.rect.x) as usize;
        let width = part.width as usize;
        let rows = cells.chunks_exact_mut(shape.stride).skip((part.y - shape.rect.y) as usize);
        let mut flips = vec![0; shape.stride];
        for (row, source) in rows.zip(source.rows()) {
            match mode {
                PlaceMode::Or => bits::or_cells(row, left, source, 0, width),
                PlaceMode::Copy => {
                    bits::set_cells(row, left, width, false);
                    bits::or_cells(row, left, source, 0, width);
                }
                PlaceMode::Xor => {
                    flips.fill(0);
                    bits::or_cells(&mut flips, left, source, 0, width);
                    for (byte, flip) in row.iter_mut().zip(&flips) {
                        *byte ^= flip;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Copies `pattern` onto the board that `transaction` is changing. Each of `landings` gives a
/// rectangle of the board, and the shift and turn that take the pattern there. Only the blocks that
/// this can change are rewritten.
pub fn land(
    transaction: &mut Transaction,
    pattern: &Snapshot,
    landings: &[Landing],
    mode: PlaceMode,
    context: &Context,
) -> Result<()> {
    let board = transaction.detached_base();
    let grid = *transaction.base().grid();
    // A block can change if it receives live cells or, in copy mode, has live cells to lose.
    let blocks = || {
        let areas = landings.iter().flat_map(|&landing| {
            let Landing { target, motion } = landing;
            let brought = pattern.blocks_alive_in(landing.source_of(target));
            let brought = brought.map(move |block| Ok(motion.apply(block?.bounds())));
            let covered = (mode == PlaceMode::Copy).then(|| board.blocks_alive_in(target));
            let covered = covered.into_iter().flatten().map(|block| Ok(block?.bounds()));
            let clip = move |area: Rect| area.intersection(target).unwrap_or_default();
            brought.chain(covered).map(move |area: Result<Rect>| area.map(clip))
        });
        blocks_touched(areas, grid)
    };
    let bytes = blocks().map(|id| Ok(grid.shape(id?).bytes as u64)).sum::<Result<u64>>()?;
    context.monitor().begin("copying", bytes, Unit::Bytes);
    transaction.rewrite(blocks(), context, |board, id, cells| {
        // A block whose live cells are all replaced is not read, so a damaged block can be mended
        // that way.
        let is_replaced = |old: &Entry| mode == PlaceMode::Copy && covers(landings, old.bounds());
        if let Some(old) = board.live_block(id)?.filter(|old| !is_replaced(old)) {
            cells.copy_from_slice(&board.read_block(&old)?);
        }
        landings.iter().try_for_each(|landing| landing.apply(grid.shape(id), cells, pattern, mode))
    })
}

/// Returns whether a pattern is copied over every cell of `area`. `landings` are the rectangles
/// that the pattern is copied to, and they never overlap.
fn covers(landings: &[Landing], area: Rect) -> bool {
    let parts = landings.iter().filter_map(|landing| landing.target.intersection(area));
    parts.map(|part| part.width * part.height).sum::<u64>() == area.width * area.height
}
