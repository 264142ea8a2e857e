//! Replacing a rectangle of a board with cells from memory.

use crate::cells::{Rect, bits};
use crate::context::Context;
use crate::error::Result;
use crate::store::{self, Store};

/// Replaces `rect`, which must lie on the board, with the cells of `packed`, in one commit.
///
/// Each row of `packed` is a whole number of bytes. That is how callers hold their cells, and a
/// `Bitmap`, whose rows are whole words, would be a second copy of them.
pub fn overwrite(store: &mut Store, rect: Rect, packed: &[u8], context: &Context) -> Result<()> {
    if rect.is_empty() {
        return Ok(());
    }
    let facts = store.facts();
    let grid = *store.grid();
    let mut transaction = store.begin()?;
    let row_bytes = rect.width.div_ceil(8) as usize;
    let blocks = grid.blocks_over(rect).iter().map(Ok);
    transaction.rewrite(blocks, &context.silenced(), |board, id, block| {
        let shape = grid.shape(id);
        let part = rect.intersection(shape.rect).unwrap_or_default();
        // The old block is read only if some of its live cells lie outside the rectangle.
        if let Some(old) = board.live_block(id)?
            && !part.contains(old.bounds())
        {
            block.copy_from_slice(&board.read_block(&old)?);
        }
        let block_column = (part.x - shape.rect.x) as usize;
        let source_column = (part.x - rect.x) as usize;
        for y in part.y..part.bottom() {
            let row = &mut block[(y - shape.rect.y) as usize * shape.stride..];
            bits::set_cells(row, block_column, part.width as usize, false);
            let source = &packed[(y - rect.y) as usize * row_bytes..][..row_bytes];
            bits::or_cells(row, block_column, source, source_column, part.width as usize);
        }
        Ok(())
    })?;
    transaction.commit(facts.after_edit())?;
    store::tidy_after_edit(store);
    Ok(())
}
