//! Turning and mirroring packed cells, a word at a time.

use std::borrow::Cow;

use crate::cells::{Bitmap, Orientation, Point, Rect, bits};

/// A view of a rectangle within packed rows, such as those of a block or a [`Bitmap`]. It borrows
/// the rows, unless it had to copy them to turn them.
pub struct Excerpt<'a> {
    /// The packed rows, of which only `area` is in the excerpt.
    pub cells: Cow<'a, [u8]>,
    /// The bytes in one row of `cells`.
    pub stride: usize,
    /// The rectangle that the excerpt shows, counted from the first cell of `cells`.
    pub area: Rect,
}

impl<'a> Excerpt<'a> {
    /// Borrows the rectangle `area` of `cells`, which holds packed rows of `stride` bytes.
    pub fn new(cells: &'a [u8], stride: usize, area: Rect) -> Self {
        Self { cells: cells.into(), stride, area }
    }

    /// Returns the excerpt in another orientation. If that is upright, nothing is copied.
    #[inline]
    pub fn turned(self, orientation: Orientation) -> Self {
        if orientation.is_upright() {
            return self;
        }
        let turned = self.turned_copy(orientation);
        Self { stride: turned.stride(), area: turned.area(), cells: turned.into_bytes().into() }
    }

    /// Lists the excerpt's rows from the top. Each is a whole row of `cells`, not cut to `area`.
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        let rows = self.cells.chunks_exact(self.stride.max(1));
        rows.skip(self.area.y as usize).take(self.area.height as usize)
    }

    /// Pastes the excerpt's live cells onto `bitmap`, with its top-left at `to`.
    pub fn add_to(&self, bitmap: &mut Bitmap, to: Point) {
        let from = self.area.x as usize;
        let width = self.area.width as usize;
        for (y, row) in (to.y as usize..).zip(self.rows()) {
            bits::or_cells(bitmap.row_mut(y), to.x as usize, row, from, width);
        }
    }

    /// Copies the cells into a bitmap in another orientation, a square of 64 by 64 at a time.
    pub(super) fn turned_copy(&self, orientation: Orientation) -> Bitmap {
        let size = orientation.size_of(self.area.size());
        let (width, height) = (size.width as usize, size.height as usize);
        let mut turned = Bitmap::new(size);
        // `put` stores the 64 cells from `x` on in row `y`, as they lie once the axes have swapped.
        let mut put = |x: usize, y: usize, word: u64| {
            let count = (width - x).min(64);
            let (x, word) = if orientation.reverses_x {
                (width - x - count, word.reverse_bits() >> (64 - count))
            } else {
                (x, word)
            };
            let y = if orientation.reverses_y { height - 1 - y } else { y };
            bits::or_cells(turned.row_mut(y), x, &word.to_le_bytes(), 0, count);
        };
        let rows: Vec<&[u8]> = self.rows().collect();
        for (top, rows) in (0..).step_by(64).zip(rows.chunks(64)) {
            for left in (0..self.area.width as usize).step_by(64) {
                let mut square = [0; 64];
                for (word, row) in square.iter_mut().zip(rows) {
                    *word = bits::cells_at(row, self.area.x as usize + left);
                }
                let (x, y) = if orientation.swaps_axes { (top, left) } else { (left, top) };
                if orientation.swaps_axes {
                    transpose(&mut square);
                }
                for (y, word) in (y..height).zip(square) {
                    if word != 0 {
                        put(x, y, word);
                    }
                }
            }
        }
        turned
    }
}

/// Mirrors a square of 64 by 64 cells in its diagonal. It swaps the two quarters that lie off the
/// diagonal, then does so within each quarter, and so on down to single cells.
fn transpose(square: &mut [u64; 64]) {
    let mut low_halves = u64::MAX;
    for half in [32, 16, 8, 4, 2, 1] {
        low_halves ^= low_halves << half;
        for row in (0..64).filter(|row| row & half == 0) {
            let differences = (square[row] >> half ^ square[row + half]) & low_halves;
            square[row] ^= differences << half;
            square[row + half] ^= differences;
        }
    }
}
