//! Taking cells out of a field.

use std::cell::RefCell;

use super::block::Block;
use super::seam::show;
use super::{Awake, Field};
use crate::cells::{Bitmap, Point, Rect};
use crate::error::Result;
use crate::store::{Entry, Writer};

thread_local! {
    static CELLS: RefCell<Vec<u8>> = RefCell::default();
}

/// Writes the blocks that have changed, and returns each entry that differs from the file's.
pub fn store(field: &Field, writer: &Writer) -> Result<Vec<Entry>> {
    let own: Vec<_> =
        field.blocks.iter().filter(|&(&id, _)| field.owns(id)).map(|(_, lock)| lock).collect();
    let entries =
        field.share_out(&own, own.len() > 2, |_, lock| store_block(field, &lock.read(), writer));
    entries.into_iter().filter_map(Result::transpose).collect()
}

fn store_block(field: &Field, block: &Block, writer: &Writer) -> Result<Option<Entry>> {
    if !block.was_visited && block.stirred.is_empty() && field.awake == Awake::Restless {
        return Ok(None);
    }
    let (activity, core) = (block.activity(), block.core());
    let entry = match block.stored {
        Some(stored) if !block.is_dirty => stored.with_activity(activity),
        _ if block.is_dirty && block.sheet.may_live_in(core) => CELLS.with_borrow_mut(|cells| {
            cells.clear();
            cells.resize(block.shape.bytes, 0);
            block.sheet.read(core, cells, block.shape.stride, Point::default());
            writer.write(block.id, cells, activity)
        })?,
        None if activity == Default::default() => return Ok(None),
        _ => writer.blank(block.id, activity)?,
    };
    Ok((Some(entry) != block.stored).then_some(entry))
}

/// The cells of `window` as they are now.
pub fn read_rect(field: &Field, window: Rect) -> Result<Bitmap> {
    let (mut bitmap, grid) = (Bitmap::new(window.size()), field.board.grid());
    for piece in grid.pieces(window) {
        if let Some(lock) = field.blocks.get(&piece.block) {
            show(&lock.read(), &piece, &mut bitmap);
        } else if let Some(sleeping) = field.board.live_block(piece.block)? {
            let cells = field.board.read_block(&sleeping)?;
            piece.cut_from(&cells, sleeping.shape.stride).add_to(&mut bitmap, piece.within_window);
        }
    }
    Ok(bitmap)
}
