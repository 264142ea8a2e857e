//! A stretch of one row: the unit in which cells stream into and out of a board.

use std::ops::Range;

use crate::cells::bits::{self, low_bits};
use crate::cells::{Point, Rect};

/// A stretch of one row of cells, packed a bit to a cell, together with its place on the board.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// The place of the first cell.
    pub start: Point,
    /// The number of cells.
    pub length: usize,
    bytes: &'a [u8],
    /// The bit of `bytes` that holds the first cell.
    first: usize,
}

impl<'a> Span<'a> {
    /// Makes a span of the first `length` cells of `bytes`.
    pub fn new(start: Point, bytes: &'a [u8], length: usize) -> Self {
        Self { start, length, bytes, first: 0 }
    }

    /// Returns the rectangle that the span covers.
    pub fn rect(&self) -> Rect {
        Rect::new(self.start.x, self.start.y, self.length as u64, 1)
    }

    /// Returns the part of the span in `range`, which counts from its first cell.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        let start = Point::new(self.start.x + range.start as i64, self.start.y);
        Self { start, length: range.len(), first: self.first + range.start, ..self }
    }

    /// Returns the part of the span that lies in `area`, if any does.
    #[inline]
    pub fn within(self, area: Rect) -> Option<Self> {
        let part = self.rect().intersection(area)?;
        let skipped = (part.x - self.start.x) as usize;
        Some(self.slice(skipped..skipped + part.width as usize))
    }

    /// Returns the span moved by an offset.
    pub fn shifted(self, by: Point) -> Self {
        Self { start: Point::new(self.start.x + by.x, self.start.y + by.y), ..self }
    }

    /// Lists the cells 64 at a time, each word with the column of its bit 0. The last word is
    /// padded with dead cells.
    #[inline]
    pub fn words(self) -> impl DoubleEndedIterator<Item = (i64, u64)> + use<'a> {
        (0..self.length.div_ceil(64)).map(move |index| {
            let at = index * 64;
            let word = bits::cells_at(self.bytes, self.first + at) & low_bits(self.length - at);
            (self.start.x + at as i64, word)
        })
    }

    /// Lists the places of the live cells, from left to right.
    pub fn live_cells(self) -> impl Iterator<Item = Point> + use<'a> {
        self.words().flat_map(move |(x, word)| {
            bits::set_bits(word).map(move |bit| Point::new(x + i64::from(bit), self.start.y))
        })
    }

    /// Returns whether the span has no live cell.
    #[inline]
    pub fn is_dead(self) -> bool {
        self.words().all(|(_, word)| word == 0)
    }

    /// Returns the rectangle from the first live cell to the last, if there are any.
    #[inline]
    pub fn bounds(self) -> Option<Rect> {
        let live = || self.words().filter(|&(_, word)| word != 0);
        let left = live().next().map(|(x, word)| x + i64::from(word.trailing_zeros()))?;
        let right = live().next_back().map(|(x, word)| x + 64 - i64::from(word.leading_zeros()))?;
        Some(Rect::from_sides(left, self.start.y, right, self.start.y + 1))
    }

    /// Adds the span's live cells to `row`, starting at cell `at` of the row.
    #[inline]
    pub fn or_into(self, row: &mut [u8], at: usize) {
        bits::or_cells(row, at, self.bytes, self.first, self.length);
    }
}

/// Returns the size of a buffer for streaming rows of `row_bytes`, within a job's `budget`. The
/// buffer is usually small enough to stay in cache. It is larger only where it would hold too few
/// rows to be worth a system call for each block.
pub fn row_buffer_bytes(row_bytes: u64, budget: u64) -> usize {
    const USUAL: u64 = 3 << 20;
    const ENOUGH_ROWS: u64 = 128;
    row_bytes.saturating_mul(ENOUGH_ROWS).max(USUAL).min(budget / 4) as usize
}
