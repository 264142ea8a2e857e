//! Copies cells between a plane of a tile and other packed rows.
//!
//! At a long range a visit is only one generation, so these copies are a good part of its time.

use crate::cells::{Rect, bits};
use crate::kernel::Placed;
use crate::kernel::lanes::{Lanes, Routine, SpacedPieces};

/// A routine that copies the part of `piece` that lies in `window` to `rows`, which must be dead
/// there.
pub struct LoadPiece<'a> {
    pub piece: &'a Placed<'a>,
    pub window: Rect,
    pub rows: &'a mut [u8],
    pub stride: usize,
}

impl Routine for LoadPiece<'_> {
    /// Copies whole bytes if the piece is made of them, and otherwise shifts its cells into place.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Placed { cells, at } = self.piece;
        let place = Rect::at(*at, cells.area.size());
        let Some(part) = place.intersection(self.window) else { return };
        let from = (cells.area.x + part.x - at.x) as usize;
        let to = part.x as usize;
        let width = part.width as usize;
        let height = part.height as usize;
        let sources = &cells.cells[(cells.area.y + part.y - at.y) as usize * cells.stride..];
        let targets = &mut self.rows[part.y as usize * self.stride..];
        if !(from | to | width).is_multiple_of(8) {
            for y in 0..height {
                let source = &sources[y * cells.stride..];
                bits::or_cells(&mut targets[y * self.stride..], to, source, from, width);
            }
            return;
        }
        let bytes = width / 8;
        let sources = SpacedPieces::new(&sources[from / 8..], height, bytes, cells.stride);
        let targets = SpacedPieces::new(&mut targets[to / 8..], height, bytes, self.stride);
        match bytes {
            64.. => copy_rows::<64>(targets, sources, bytes),
            8.. => copy_rows::<8>(targets, sources, bytes),
            4.. => copy_rows::<4>(targets, sources, bytes),
            _ => copy_rows::<1>(targets, sources, bytes),
        }
    }
}

/// Copies rows of this many `bytes`, in steps of `STEP` bytes. The last step may overlap the one
/// before it.
#[inline(always)]
fn copy_rows<const STEP: usize>(
    mut targets: SpacedPieces<&mut [u8]>,
    sources: SpacedPieces<&[u8]>,
    bytes: usize,
) {
    let last = bytes - STEP;
    for y in 0..sources.count() {
        let target = targets.get_mut(y);
        let source = sources.get(y);
        let mut at = 0;
        while at < last {
            target[at..][..STEP].copy_from_slice(&source[at..][..STEP]);
            at += STEP;
        }
        target[last..][..STEP].copy_from_slice(&source[last..][..STEP]);
    }
}

/// A routine that fills `height` rows of `row_bytes` from a plane of a tile.
pub struct UnloadRows<'a> {
    /// The plane, from the first row to copy on.
    pub cells: &'a [u8],
    pub cell_stride: usize,
    /// The first column to copy.
    pub left: usize,
    pub rows: &'a mut [u8],
    pub stride: usize,
    pub row_bytes: usize,
    pub height: usize,
}

impl Routine for UnloadRows<'_> {
    /// Shifts each row into place, by vectors if it is as long as one, and otherwise by words.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        const WORD: usize = size_of::<u64>();
        let shift = self.left as u32 % 8;
        for y in 0..self.height {
            let source = &self.cells[y * self.cell_stride + self.left / 8..];
            let target = &mut self.rows[y * self.stride..][..self.row_bytes];
            let Some(last) = self.row_bytes.checked_sub(V::BYTES) else {
                for (index, bytes) in target.chunks_mut(WORD).enumerate() {
                    let word = bits::cells_at(source, 64 * index + shift as usize).to_le_bytes();
                    bits::copy_row(bytes, &word[..bytes.len()]);
                }
                continue;
            };
            for at in (0..self.row_bytes).step_by(V::BYTES) {
                // The last vector may overlap the one before it.
                let at = at.min(last);
                let words = &source[at..][..V::BYTES + WORD];
                let cells = V::load(words).funnel_right_by(V::load(&words[WORD..]), shift);
                cells.store(&mut target[at..]);
            }
        }
    }
}
