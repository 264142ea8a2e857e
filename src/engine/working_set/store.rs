//! Takes cells out of a working set: into the board file, or into a bitmap.

use std::cell::RefCell;

use super::block::Block;
use super::seam::draw_piece;
use super::{Awake, WorkingSet};
use crate::cells::{Bitmap, Point, Rect};
use crate::error::Result;
use crate::store::{Entry, Writer};

thread_local! {
    static CELLS: RefCell<Vec<u8>> = RefCell::default();
}

/// Writes the blocks that have changed, and returns each entry that differs from the file's.
pub fn store(working_set: &WorkingSet, writer: &Writer) -> Result<Vec<Entry>> {
    let own: Vec<_> = working_set
        .blocks
        .iter()
        .filter(|&(&id, _)| working_set.owns(id))
        .map(|(_, lock)| lock)
        .collect();
    let is_worth_threads = own.len() > 2;
    let entries = working_set.map_on_threads(&own, is_worth_threads, |_, lock| {
        store_block(working_set, &lock.read(), writer)
    });
    entries.into_iter().filter_map(Result::transpose).collect()
}

/// Writes one block if its cells have changed. Returns its entry if that differs from the file's.
fn store_block(working_set: &WorkingSet, block: &Block, writer: &Writer) -> Result<Option<Entry>> {
    if !block.was_visited && block.active.is_empty() && working_set.awake == Awake::Active {
        return Ok(None);
    }
    let activity = block.activity();
    let core = block.core();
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

/// Returns the cells of `window` at the working set's generation. Blocks that are not in memory are
/// asleep, so they are read from the file.
pub fn read_rect(working_set: &WorkingSet, window: Rect) -> Result<Bitmap> {
    let mut bitmap = Bitmap::new(window.size());
    for piece in working_set.board.grid().pieces(window) {
        if let Some(lock) = working_set.blocks.get(&piece.block) {
            draw_piece(&lock.read(), &piece, &mut bitmap);
        } else if let Some(sleeping) = working_set.board.live_block(piece.block)? {
            let cells = working_set.board.read_block(&sleeping)?;
            piece.cut_from(&cells, sleeping.shape.stride).add_to(&mut bitmap, piece.within_window);
        }
    }
    Ok(bitmap)
}
