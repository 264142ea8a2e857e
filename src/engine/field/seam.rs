//! Margins that cross a twisted seam, where a neighbour's cells arrive turned or mirrored.

use super::block::{Block, MARGIN, News, within_a_sweep_sideways};
use crate::cells::{Bitmap, Excerpt, Point, Rect};
use crate::kernel::{Kernel, with_sheet};
use crate::store::WindowPiece;

/// Brings to life on `bitmap` what a piece of `block` shows there.
pub fn show(block: &Block, piece: &WindowPiece, bitmap: &mut Bitmap) {
    let (from, stride) = (piece.within_block, bitmap.stride());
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

/// Does what [`Block::supply`] does, for a piece that is not upright.
pub fn supply_turned(
    block: &Block,
    piece: &WindowPiece,
    spoilt: &[Rect],
    wanted: Rect,
    kernel: Kernel,
    news: &mut News,
) {
    let Some(piece) = piece.within(wanted) else { return };
    let mut changed = Rect::default();
    for area in &block.rim {
        if let Some(part) = piece.taken_from(area.shifted(-(MARGIN as i64), -(MARGIN as i64))) {
            // The rim was widened along `block`'s rows, which may be the other's columns.
            news.stirred.push(within_a_sweep_sideways(part.place()));
            changed = changed.union(part.place());
        }
    }
    let spoilt = spoilt.iter().filter_map(|area| area.intersection(piece.place()));
    let Some(part) = piece.within(spoilt.fold(changed, Rect::union)) else { return };

    let whole = Rect::at(Point::default(), part.place().size());
    let mut turned = Bitmap::new(whole.size());
    show(block, &WindowPiece { within_window: whole.corner(), ..part }, &mut turned);
    // Cuttings are made from strips.
    with_sheet(&turned, whole.size(), kernel, |sheet| {
        sheet.cut(whole, part.within_window, &mut news.cells);
    });
}
