//! Divides a window into squares, so that a list or a count can be kept for each.

use crate::cells::{Rect, Size};

/// The side of a square, in cells.
pub const SQUARE: u64 = 64;

/// The number of squares across and down a window. A place beyond the window counts as being in the
/// nearest square. Squares are indexed in reading order.
#[derive(Clone, Copy)]
pub struct Squares(Size);

impl Squares {
    /// Returns the squares that cover a window of this size.
    pub fn of(window: Size) -> Self {
        Self(Size::new(window.width.div_ceil(SQUARE), window.height.div_ceil(SQUARE)))
    }

    /// Returns the total number of these squares of 64 by 64 cells.
    pub fn count(self) -> usize {
        (self.0.width * self.0.height) as usize
    }

    /// Lists the cells of each square, in the order of their indexes.
    pub fn areas(self) -> impl Iterator<Item = Rect> {
        let Size { width, height } = self.0;
        Rect::new(0, 0, width * SQUARE, height * SQUARE).pieces(Size::new(SQUARE, SQUARE))
    }

    /// Returns the columns and rows of the squares that hold the cells of `area`.
    #[inline(always)]
    pub fn under(self, area: Rect) -> Rect {
        let square = |place: i64, count: u64| (place.max(0) as u64 / SQUARE).min(count - 1) as i64;
        let Size { width, height } = self.0;
        let (right, bottom) = (square(area.right() - 1, width), square(area.bottom() - 1, height));
        Rect::from_sides(square(area.x, width), square(area.y, height), right + 1, bottom + 1)
    }

    /// Returns the columns and rows of the `side` by `side` squares around the middle of `area`.
    /// They are moved or cut so as to lie in the part of the board that these squares cover.
    pub fn around(self, area: Rect, side: u64) -> Rect {
        let span = |start: i64, length: u64, count: u64| {
            let middle = (start + length as i64 / 2) / SQUARE as i64;
            let side = side.min(count);
            ((middle - side as i64 / 2).clamp(0, (count - side) as i64), side)
        };
        let (x, width) = span(area.x, area.width, self.0.width);
        let (y, height) = span(area.y, area.height, self.0.height);
        Rect::new(x, y, width, height)
    }

    /// Lists the indexes of the squares in these columns and rows.
    #[inline(always)]
    pub fn indexes(self, squares: Rect) -> impl Iterator<Item = usize> {
        let width = self.0.width as i64;
        let row = move |y| (squares.x..squares.right()).map(move |x| (y * width + x) as usize);
        (squares.y..squares.bottom()).flat_map(row)
    }

    /// Returns the index of the first square that is in both `a` and `b`, which are overlapping
    /// rectangles of squares.
    #[inline(always)]
    pub fn first_shared(self, a: Rect, b: Rect) -> usize {
        (a.y.max(b.y) * self.0.width as i64 + a.x.max(b.x)) as usize
    }
}
