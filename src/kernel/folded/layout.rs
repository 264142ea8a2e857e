//! The folded layout, in which a cell's neighbours are the same bit of other vectors, so that
//! stepping needs no shifts.
//!
//! An area is cut into small rectangles of `n` columns and `h` rows. There are 16 across, and as
//! many down as a vector has 16-bit halfwords. The rectangles are stacked on one another, so that
//! each bit position of a vector belongs to one rectangle:
//!
//! ```text
//! cell (x, y)  is  bit x / n  of halfword y / h  of vector x % n  of folded row y % h
//! ```
//!
//! Only the vectors on the sides need a shift, to reach into the next rectangle.

use std::ops::Range;

use crate::cells::{Point, Rect};
use crate::kernel::lanes::{Lanes, PART_BYTES};
use crate::kernel::sparse::strip::{GROUP_BYTES, ROW_BYTES, STRIP_WIDTH};
use crate::kernel::strips_over;

/// The number of small rectangles across a folded area. Each takes one bit of a 16-bit halfword.
pub const LAYERS: usize = 16;
/// The number of rows that are converted to or from the folded layout at a time. It is the number
/// of 16-bit halfwords in 16 bytes, within which vectors can be shuffled.
pub const SQUARE: usize = PART_BYTES / ROW_BYTES;
/// A generation may move the folded rows up in memory. After at most this many moves, the rows are
/// copied back down.
const MOST_MOVES_UP: usize = 32;

/// The cells of a folded area.
#[derive(Default)]
pub struct Folded {
    /// The *padded rows*. Each is one folded row, with a vector of padding at both ends for copies
    /// of the neighbouring cells.
    pub(super) memory: Vec<u8>,
    /// The bytes skipped at the start of `memory`, to align the padded rows.
    start: usize,
    /// The position in `memory` of the first row of cells, counted in padded rows. Position 0 never
    /// holds cells.
    first_position: usize,
    /// How many rows higher in memory a generation writes each row. It is 0 if rows are written in
    /// place.
    rise: usize,
    pub vector_bytes: usize,
    /// The vectors in a folded row, which is also the width of each small rectangle. It is a
    /// multiple of [`STRIP_WIDTH`].
    pub width: usize,
    /// The number of folded rows, which is also the height of each small rectangle. It is even.
    pub height: usize,
    /// The sheet's strip in which the folded cells start.
    first_strip: usize,
    /// The sheet's row at which the folded cells start.
    pub top: usize,
}

impl Folded {
    /// Returns the columns and rows of cells that a folded tile holds if it is to cover `area`.
    pub fn size_for(area: Rect, vector_bytes: usize) -> (usize, usize) {
        let halfwords = vector_bytes / ROW_BYTES;
        let height = (area.height as usize).div_ceil(halfwords).next_multiple_of(2).max(SQUARE);
        (strips_over(area).len().next_multiple_of(LAYERS) * STRIP_WIDTH, height * halfwords)
    }

    /// Makes room for `area` of a sheet. The contents of the rows are left over from earlier use.
    pub fn fit(&mut self, area: Rect, vector_bytes: usize, rise: usize) {
        let (columns, rows) = Self::size_for(area, vector_bytes);
        self.width = columns / LAYERS;
        self.height = rows * ROW_BYTES / vector_bytes;
        self.first_strip = strips_over(area).start;
        self.top = area.y as usize;
        self.vector_bytes = vector_bytes;
        self.rise = rise;
        self.make_room();
    }

    /// Makes this a copy of `other`, with the same area and cells, and reuses its own memory. The
    /// copy is never stepped, so it has no room for its rows to move up.
    pub fn copy_from(&mut self, other: &Self) {
        *self = Self { memory: std::mem::take(&mut self.memory), rise: 0, ..*other };
        self.make_room();
        for row in 0..self.height {
            self.row_mut(row).copy_from_slice(other.row(row));
        }
    }

    /// Sizes and aligns the memory for the tile's rows, and puts the first row at its starting
    /// position.
    fn make_room(&mut self) {
        self.first_position = self.lowest_position();
        let bytes = (self.first_position + self.height + 1) * self.stride() + GROUP_BYTES;
        self.memory.resize(self.memory.len().max(bytes), 0);
        self.start = self.memory.as_ptr().align_offset(GROUP_BYTES).min(GROUP_BYTES);
    }

    /// Returns the bytes from one row of the tile to the next. They include a vector of padding at
    /// each end of the row, which holds copies of neighbouring cells.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        (self.width + 2) * self.vector_bytes
    }

    /// Returns the cells of one row of the tile, without the vector of padding at each end.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u8] {
        &self.memory[self.row_bytes(row)]
    }

    /// Returns a view of some rows, for counting their cells or finding their bounds.
    #[inline(always)]
    pub fn rows(&self, rows: Range<usize>) -> FoldedRows<'_> {
        let cells = &self.memory[self.row_bytes(rows.start).start..];
        FoldedRows { rows, stride: self.stride(), cells, others: None }
    }

    /// Returns the bytes of `rows` as they were when the generation began. The rows must not have
    /// been computed yet.
    pub fn old_rows(&self, rows: Range<usize>) -> &[u8] {
        &self.memory[self.row_bytes(rows.start + self.rise).start..][..rows.len() * self.stride()]
    }

    /// Converts a position in the folded layout back to the sheet's coordinates. The two arguments
    /// are as [`Self::place_of_column`] and [`Self::place_of_row`] return them.
    pub fn cell_at(&self, (vector, bit): (usize, usize), (row, halfword): (usize, usize)) -> Point {
        let x = self.first_strip * STRIP_WIDTH + bit * self.width + vector;
        Point::new(x as i64, (self.top + halfword * self.height + row) as i64)
    }

    /// Returns the cells of one row of the tile for writing, without the padding at each end.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u8] {
        let bytes = self.row_bytes(row);
        &mut self.memory[bytes]
    }

    /// Returns the range of `memory` that holds the cells of one row of the tile, without the
    /// vector of padding at each end.
    #[inline(always)]
    pub fn row_bytes(&self, row: usize) -> Range<usize> {
        let start = self.start + (self.first_position + row) * self.stride() + self.vector_bytes;
        start..start + self.width * self.vector_bytes
    }

    /// Returns the position in memory, counted in rows, at which the first row starts. Under rules
    /// other than Life, each generation writes the rows higher up, so room is left above. A tile
    /// with few rows gets less room, so that it does not touch much more memory than its cells
    /// take.
    fn lowest_position(&self) -> usize {
        2 + self.rise * MOST_MOVES_UP.min(self.height)
    }

    /// Chooses where in memory the next generation's rows go, which is a few rows above the current
    /// ones. If there is no room above, the current rows are first copied back down. The caller
    /// must then write every row at its new position.
    #[inline(always)]
    pub fn begin_generation(&mut self) {
        if self.first_position <= self.rise {
            let stride = self.stride();
            let first = self.first_position;
            let lowest = self.lowest_position();
            self.memory[self.start..]
                .copy_within(first * stride..(first + self.height) * stride, lowest * stride);
            self.first_position = lowest;
        }
        self.first_position -= self.rise;
    }

    /// Returns the memory that a generation reads: the rows as they lay when it began, with the
    /// padding at their ends, two more rows above and one below.
    #[inline(always)]
    pub fn old_padded_rows(&mut self) -> &mut [u8] {
        let stride = self.stride();
        let first = self.first_position + self.rise - 2;
        &mut self.memory[self.start + first * stride..][..(self.height + 3) * stride]
    }

    /// Finds where some columns of the sheet lie in the folded layout, in which each bit of a
    /// 16-bit halfword belongs to another vertical slice of the folded cells.
    ///
    /// Returns the mask of the bits, in each 16-bit halfword of `vector`, that hold `columns` of
    /// the sheet.
    #[inline]
    pub fn bits_within(&self, columns: Range<i64>, vector: usize) -> u16 {
        let before = |x: i64| {
            let beyond = (x - (self.first_strip * STRIP_WIDTH + vector) as i64).max(0) as usize;
            ((1_u32 << beyond.div_ceil(self.width).min(LAYERS)) - 1) as u16
        };
        before(columns.end) & !before(columns.start)
    }

    /// Finds where some rows of the sheet lie in the folded layout, in which each 16-bit halfword
    /// of a vector belongs to another horizontal slice of the folded cells.
    ///
    /// Returns the range of the 16-bit halfwords, in each vector of folded `row`, that hold `rows`
    /// of the sheet.
    #[inline]
    pub fn halfwords_within(&self, rows: Range<i64>, row: usize) -> Range<usize> {
        let before = |y: i64| ((y - (self.top + row) as i64).max(0) as usize).div_ceil(self.height);
        before(rows.start)..before(rows.end)
    }

    /// Returns the vector and the bit that hold column `x` of the sheet, or `None` if it is
    /// outside.
    pub fn place_of_column(&self, x: i64) -> Option<(usize, usize)> {
        let x = usize::try_from(x).ok()?.checked_sub(self.first_strip * STRIP_WIDTH)?;
        (x < LAYERS * self.width).then(|| (x % self.width, x / self.width))
    }

    /// Returns the folded row and the 16-bit halfword that hold row `y` of the sheet, or `None` if
    /// it is outside.
    pub fn place_of_row(&self, y: i64) -> Option<(usize, usize)> {
        let y = usize::try_from(y).ok()?.checked_sub(self.top)?;
        (y < self.vector_bytes / ROW_BYTES * self.height)
            .then(|| (y % self.height, y / self.height))
    }

    /// Lists the sheet's strips that the tile covers. With each comes the vector of every folded
    /// row in which the strip's cells are kept halfway through loading or unloading, while their
    /// bits are not transposed.
    #[inline(always)]
    pub fn strips(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let first = self.first_strip;
        let groups = self.width / STRIP_WIDTH;
        (0..self.width)
            .map(move |index| (first + index, index % groups * STRIP_WIDTH + index / groups))
    }

    /// Divides the tile's rows into batches of [`SQUARE`], which are converted to or from strips
    /// together, and returns the first row of each. The last batch may overlap the one before it.
    #[inline(always)]
    pub fn squares(&self) -> impl Iterator<Item = usize> + use<> {
        let height = self.height;
        (0..height).step_by(SQUARE).map(move |row| row.min(height - SQUARE))
    }
}

/// A view of some folded rows. It shows either their live cells, or the cells in which they differ
/// from other rows of the same layout.
pub struct FoldedRows<'a> {
    pub rows: Range<usize>,
    stride: usize,
    cells: &'a [u8],
    others: Option<&'a [u8]>,
}

impl<'a> FoldedRows<'a> {
    /// Turns the view into one of the differences from `others`.
    pub fn compared_with(self, others: &'a [u8]) -> Self {
        Self { others: Some(others), ..self }
    }

    /// Returns the memory of the tile from the view's first row on.
    pub fn bytes(&self) -> &'a [u8] {
        self.cells
    }

    /// Returns whether the view shows [differences](Self::compared_with) rather than live cells.
    pub fn are_differences(&self) -> bool {
        self.others.is_some()
    }

    /// Returns sixteen vectors of a row, from vector `first` on. `ARE_DIFFERENCES` must match
    /// [`Self::are_differences`]. As a constant it lets the compiler load each vector only when it
    /// is needed, so that the vectors do not outgrow the registers.
    #[inline(always)]
    pub fn sixteen<V: Lanes, const ARE_DIFFERENCES: bool>(
        &self,
        row: usize,
        first: usize,
    ) -> [V; 16] {
        let start = (row - self.rows.start) * self.stride + first * V::BYTES;
        let cells = &self.cells[start..][..16 * V::BYTES];
        let others = &self.others.unwrap_or(self.cells)[start..][..16 * V::BYTES];
        let mut vectors = [V::splat(0); 16];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = V::load(&cells[index * V::BYTES..]);
            if ARE_DIFFERENCES {
                *vector = vector.xor(V::load(&others[index * V::BYTES..]));
            }
        }
        vectors
    }
}
