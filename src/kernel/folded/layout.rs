//! The layout in which a tile needs no shifts: a cell's neighbours are the same bit of other vectors.
//!
//! An area is cut into small rectangles of `n` columns and `h` rows, 16 across and as many down as a
//! vector has fields. They are stacked, so that each bit of a vector is one of them:
//!
//! ```text
//! cell (x, y)  is  bit x / n  of field y / h  of vector x % n  of folded row y % h
//! ```
//!
//! Only the vectors on the sides need a shift, to reach into the next rectangle.

use std::ops::Range;

use crate::cells::{Point, Rect};
use crate::kernel::lanes::{Lanes, PART_BYTES};
use crate::kernel::strip::{GROUP_BYTES, ROW_BYTES, STRIP_WIDTH};
use crate::kernel::strips_over;

/// The rectangles across.
pub const LAYERS: usize = 16;
/// Rows are folded this many at a time: the fields in a part of a vector.
pub const SQUARE: usize = PART_BYTES / ROW_BYTES;
/// A generation may move the folded rows up. After this many, they are moved back.
const DRIFT: usize = 32;

#[derive(Default)]
pub struct Folded {
    /// Slots for rows, after as many bytes as align them. Each has a spare vector on both sides.
    pub(super) memory: Vec<u8>,
    start: usize,
    /// The slot of the first row. Slot 0 is not for cells.
    first_slot: usize,
    /// How many slots up a generation writes each row.
    rise: usize,
    pub vector_bytes: usize,
    /// The vectors in a row: a multiple of [`STRIP_WIDTH`].
    pub width: usize,
    /// The folded rows: an even number.
    pub height: usize,
    /// The top-left of the area in its sheet.
    first_strip: usize,
    pub top: usize,
}

impl Folded {
    /// The columns and rows that folding `area` takes, with vectors of that many bytes.
    pub fn size_for(area: Rect, vector_bytes: usize) -> (usize, usize) {
        let fields = vector_bytes / ROW_BYTES;
        let height = (area.height as usize).div_ceil(fields).next_multiple_of(2).max(SQUARE);
        (strips_over(area).len().next_multiple_of(LAYERS) * STRIP_WIDTH, height * fields)
    }

    /// Makes room for `area` of a sheet. The rows hold whatever they last held.
    pub fn fit(&mut self, area: Rect, vector_bytes: usize, rise: usize) {
        let (columns, rows) = Self::size_for(area, vector_bytes);
        (self.width, self.height) = (columns / LAYERS, rows * ROW_BYTES / vector_bytes);
        (self.first_strip, self.top, self.vector_bytes) =
            (strips_over(area).start, area.y as usize, vector_bytes);
        self.rise = rise;
        self.make_room();
    }

    pub fn copy_from(&mut self, other: &Self) {
        *self = Self { memory: std::mem::take(&mut self.memory), ..*other };
        self.make_room();
        (0..self.height).for_each(|row| self.row_mut(row).copy_from_slice(other.row(row)));
    }

    fn make_room(&mut self) {
        self.first_slot = self.lowest_slot();
        let bytes = (self.first_slot + self.height + 1) * self.stride() + GROUP_BYTES;
        self.memory.resize(self.memory.len().max(bytes), 0);
        self.start = self.memory.as_ptr().align_offset(GROUP_BYTES).min(GROUP_BYTES);
    }

    /// The bytes in a row with its spare vectors, which is a slot.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        (self.width + 2) * self.vector_bytes
    }

    /// The vectors of a row, without the spare ones.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u8] {
        &self.memory[self.row_bytes(row)]
    }

    /// Some of its rows, to be measured.
    #[inline(always)]
    pub fn rows(&self, rows: Range<usize>) -> FoldedRows<'_> {
        let cells = &self.memory[self.row_bytes(rows.start).start..];
        FoldedRows { rows, stride: self.stride(), cells, others: None }
    }

    /// The bytes of `rows` as they were when the generation began, if they are still to be computed.
    pub fn old_rows(&self, rows: Range<usize>) -> &[u8] {
        &self.memory[self.row_bytes(rows.start + self.rise).start..][..rows.len() * self.stride()]
    }

    /// The cell of the sheet that a bit of a field of a row's vector holds.
    pub fn cell_at(&self, (vector, bit): (usize, usize), (row, field): (usize, usize)) -> Point {
        let x = self.first_strip * STRIP_WIDTH + bit * self.width + vector;
        Point::new(x as i64, (self.top + field * self.height + row) as i64)
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u8] {
        let bytes = self.row_bytes(row);
        &mut self.memory[bytes]
    }

    #[inline(always)]
    pub fn row_bytes(&self, row: usize) -> Range<usize> {
        let start = self.start + (self.first_slot + row) * self.stride() + self.vector_bytes;
        start..start + self.width * self.vector_bytes
    }

    /// A tile that is small, or very wide, should not stray through much more memory than it has.
    fn lowest_slot(&self) -> usize {
        2 + self.rise * DRIFT.min(self.height)
    }

    /// The caller must then write every row where it has risen to.
    #[inline(always)]
    pub fn begin_generation(&mut self) {
        if self.first_slot <= self.rise {
            let (stride, first, lowest) = (self.stride(), self.first_slot, self.lowest_slot());
            self.memory[self.start..]
                .copy_within(first * stride..(first + self.height) * stride, lowest * stride);
            self.first_slot = lowest;
        }
        self.first_slot -= self.rise;
    }

    /// The slots where the rows were when the generation began, with two more above and one below.
    #[inline(always)]
    pub fn old_slots(&mut self) -> &mut [u8] {
        let (stride, first) = (self.stride(), self.first_slot + self.rise - 2);
        &mut self.memory[self.start + first * stride..][..(self.height + 3) * stride]
    }

    /// The bits of a row's vector whose columns lie in `columns` of the sheet.
    #[inline]
    pub fn bits_within(&self, columns: Range<i64>, vector: usize) -> u16 {
        let before = |x: i64| {
            let beyond = (x - (self.first_strip * STRIP_WIDTH + vector) as i64).max(0) as usize;
            ((1_u32 << beyond.div_ceil(self.width).min(LAYERS)) - 1) as u16
        };
        before(columns.end) & !before(columns.start)
    }

    /// The fields of a row's vectors whose rows lie in `rows` of the sheet.
    #[inline]
    pub fn fields_within(&self, rows: Range<i64>, row: usize) -> Range<usize> {
        let before = |y: i64| ((y - (self.top + row) as i64).max(0) as usize).div_ceil(self.height);
        before(rows.start)..before(rows.end)
    }

    /// The vector and the bit of a column of the sheet, if it is here.
    pub fn place_of_column(&self, x: i64) -> Option<(usize, usize)> {
        let x = usize::try_from(x).ok()?.checked_sub(self.first_strip * STRIP_WIDTH)?;
        (x < LAYERS * self.width).then(|| (x % self.width, x / self.width))
    }

    /// The folded row and the field of a row of the sheet, if it is here.
    pub fn place_of_row(&self, y: i64) -> Option<(usize, usize)> {
        let y = usize::try_from(y).ok()?.checked_sub(self.top)?;
        (y < self.vector_bytes / ROW_BYTES * self.height)
            .then(|| (y % self.height, y / self.height))
    }

    /// Each strip of the area, and the vector of each row that holds it until its bits are transposed.
    #[inline(always)]
    pub fn strips(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (first, groups) = (self.first_strip, self.width / STRIP_WIDTH);
        (0..self.width)
            .map(move |index| (first + index, index % groups * STRIP_WIDTH + index / groups))
    }

    /// The first rows of squares that cover the folded rows. The last may overlap another.
    #[inline(always)]
    pub fn squares(&self) -> impl Iterator<Item = usize> + use<> {
        let height = self.height;
        (0..height).step_by(SQUARE).map(move |row| row.min(height - SQUARE))
    }
}

/// Some folded rows, or where they differ from others that lie the same way.
pub struct FoldedRows<'a> {
    pub rows: Range<usize>,
    stride: usize,
    cells: &'a [u8],
    others: Option<&'a [u8]>,
}

impl<'a> FoldedRows<'a> {
    pub fn unlike(self, others: &'a [u8]) -> Self {
        Self { others: Some(others), ..self }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.cells
    }

    /// Whether they are [compared](Self::unlike) with others.
    pub fn are_differences(&self) -> bool {
        self.others.is_some()
    }

    /// The vectors of a row, from the `first` on. With `ARE_DIFFERENCES` known to the compiler, it
    /// loads each only when that is needed, and they do not outgrow the registers.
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
