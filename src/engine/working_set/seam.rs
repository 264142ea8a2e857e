//! Refreshes margins that cross a twisted seam, where a neighbour's cells arrive turned or
//! mirrored.

use super::block::{Block, MARGIN, MarginUpdate, within_a_sweep_sideways};
use crate::cells::{Bitmap, Excerpt, Point, Rect};
use crate::kernel::{Kernel, with_sheet};
use crate::store::WindowPiece;

/// Adds the live cells of `piece`, which is a part of `block`, to `bitmap`. They are turned and
/// placed as the piece says.
pub fn draw_piece(block: &Block, piece: &WindowPiece, bitmap: &mut Bitmap) {
    let from = piece.within_block;
    let stride = bitmap.stride();
    let area = from.shifted(MARGIN as i64, MARGIN as i64);
    if piece.orientation.is_upright() {
        return block.sheet.read(area, bitmap.bytes_mut(), stride, piece.within_window);
    }
    let mut own = Bitmap::new(from.size());
    let stride = own.stride();
    block.sheet.read(area, own.bytes_mut(), stride, Point::default());
    Excerpt::new(own.bytes(), stride, Rect::at(Point::default(), from.size()))
        .turned(piece.orientation)
        .add_to(bitmap, piece.within_window);
}

/// Adds to `update` the cells of `block` that a neighbour's margin lacks, where a twisted seam
/// turns or mirrors them. The arguments are those of [`Block::collect_margin_update`].
pub fn collect_turned_margin_update(
    block: &Block,
    piece: &WindowPiece,
    outdated: &[Rect],
    wanted: Rect,
    kernel: Kernel,
    update: &mut MarginUpdate,
) {
    let Some(piece) = piece.within(wanted) else { return };
    let mut changed = Rect::default();
    for area in &block.border_changes {
        if let Some(part) = piece.taken_from(area.shifted(-(MARGIN as i64), -(MARGIN as i64))) {
            // The area was widened along `block`'s rows, which may be the neighbour's columns. So
            // it is widened again along the neighbour's rows.
            update.active.push(within_a_sweep_sideways(part.place()));
            changed = changed.union(part.place());
        }
    }
    let outdated = outdated.iter().filter_map(|area| area.intersection(piece.place()));
    let Some(part) = piece.within(outdated.fold(changed, Rect::union)) else { return };

    let whole = Rect::at(Point::default(), part.place().size());
    let mut turned = Bitmap::new(whole.size());
    draw_piece(block, &WindowPiece { within_window: whole.corner(), ..part }, &mut turned);
    // An update can be cut only from a sheet, so the turned cells are put in a temporary one.
    with_sheet(&turned, whole.size(), kernel, |sheet| {
        sheet.cut(whole, part.within_window, &mut update.cells);
    });
}
