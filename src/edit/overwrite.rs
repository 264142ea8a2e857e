//! Replacing a rectangle of a board with cells from memory.

use std::ops::Range;

use crate::cells::planes::{OCCUPIED, pack_plane};
use crate::cells::{Rect, bits};
use crate::context::Context;
use crate::error::Result;
use crate::store::{self, Store};

/// The rows of a rectangle of cells, one after another, as a caller holds them. A `Bitmap`, whose
/// rows are whole words, would be a second copy of them.
#[derive(Clone, Copy)]
pub enum CellRows<'a> {
    /// Each cell is one bit, for state 0 or 1, and each row is a whole number of bytes.
    Packed(&'a [u8]),
    /// Each cell is one byte, which is its state.
    States(&'a [u8]),
}

impl CellRows<'_> {
    /// Adds one `plane` of some `columns` of row `y` to `target`, from its cell `to` on. The rows
    /// are `width` cells wide.
    fn add_to(
        self,
        width: usize,
        y: usize,
        columns: Range<usize>,
        plane: usize,
        target: &mut [u8],
        to: usize,
    ) {
        match self {
            Self::Packed(rows) if plane == OCCUPIED => {
                let row = &rows[y * width.div_ceil(8)..][..width.div_ceil(8)];
                bits::or_cells(target, to, row, columns.start, columns.len());
            }
            // Cells in states 0 and 1 have no age.
            Self::Packed(_) => {}
            Self::States(rows) => {
                let states = &rows[y * width..][columns];
                let mut packed = vec![0; states.len().div_ceil(8)];
                pack_plane(states, plane, &mut packed);
                bits::or_cells(target, to, &packed, 0, states.len());
            }
        }
    }
}

/// Replaces `rect`, which must lie on the board, with `cells`, in one commit. The board's rule must
/// have all of their states.
pub fn overwrite(store: &mut Store, rect: Rect, cells: CellRows, context: &Context) -> Result<()> {
    if rect.is_empty() {
        return Ok(());
    }
    let facts = store.facts();
    let grid = *store.grid();
    let mut transaction = store.begin()?;
    let blocks = grid.blocks_over(rect).iter().map(Ok);
    transaction.rewrite(blocks, &context.silenced(), |board, id, block| {
        let shape = grid.shape(id);
        let part = rect.intersection(shape.rect).unwrap_or_default();
        // The old block is read only if some of its live cells lie outside the rectangle.
        if let Some(old) = board.live_block(id)?
            && !part.contains(old.bounds())
        {
            block.copy_from_slice(board.read_block(&old)?.all_planes());
        }
        let block_column = (part.x - shape.rect.x) as usize;
        let columns = (part.x - rect.x) as usize..(part.right() - rect.x) as usize;
        for (plane, rows) in block.chunks_exact_mut(shape.bytes).enumerate() {
            for y in part.y..part.bottom() {
                let row = &mut rows[(y - shape.rect.y) as usize * shape.stride..];
                bits::set_cells(row, block_column, columns.len(), false);
                let source_row = (y - rect.y) as usize;
                cells.add_to(
                    rect.width as usize,
                    source_row,
                    columns.clone(),
                    plane,
                    row,
                    block_column,
                );
            }
        }
        Ok(())
    })?;
    transaction.commit(facts.after_edit())?;
    store::tidy_after_edit(store);
    Ok(())
}
