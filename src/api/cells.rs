//! A rectangle of packed cells in the caller's hands.
//!
//! `Cells` does not wrap a `Bitmap`, because their rows differ. The rows here are whole bytes, as
//! NumPy's are, so a caller's buffer is taken over and given back without a copy. A bitmap's rows
//! are whole words with dead padding. `from_bitmap` converts in place.

use super::state_matrix::{dead_bytes, size_of_rows};
use crate::cells::{Bitmap, Size, bits};
use crate::error::{Error, Result};

/// A rectangle of cells in memory, at a bit each.
///
/// A row is `width.div_ceil(8)` bytes, with its leftmost cell in bit 0 of byte 0. That is NumPy's
/// `packbits(axis=1, bitorder="little")`. Bits beyond the width mean nothing.
///
/// ```
/// let glider = lifeband::Cells::from_rows(&[[0, 1, 0], [0, 0, 1], [1, 1, 1]])?;
/// assert_eq!(glider.packed(), [0b010, 0b100, 0b111]);
/// assert!(glider.get(2, 1));
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cells {
    size: Size,
    bytes: Vec<u8>,
}

impl Cells {
    /// Makes a rectangle of dead cells. It fails if there is not the memory for them.
    pub fn new(size: Size) -> Result<Self> {
        Ok(Self { size, bytes: dead_bytes(size, packed_length(size))? })
    }

    /// Makes cells from `rows[y][x]`, where every value but 0 is alive. The rows must be of one
    /// length. To keep the values as states, use a [`StateMatrix`](crate::StateMatrix).
    pub fn from_rows(rows: &[impl AsRef<[u8]>]) -> Result<Self> {
        let mut cells = Self::new(size_of_rows(rows)?)?;
        for (y, row) in (0..).zip(rows.iter().map(AsRef::as_ref)) {
            for (byte, eight) in cells.row_mut(y).iter_mut().zip(row.chunks(8)) {
                *byte = eight.iter().rfold(0, |byte, &cell| byte << 1 | u8::from(cell != 0));
            }
        }
        Ok(cells)
    }

    /// Makes cells from packed rows that lie one after another.
    pub fn from_packed(size: Size, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        if packed_length(size) != Some(bytes.len()) {
            return Err(Error::usage(format_args!(
                "{size} cells take {} rows of {} bytes, but there are {} bytes",
                size.height,
                size.width.div_ceil(8),
                bytes.len()
            )));
        }
        Ok(Self { size, bytes })
    }

    /// Takes over the memory of `bitmap`, whose size is `size`.
    pub(super) fn from_bitmap(size: Size, bitmap: Bitmap) -> Self {
        let row_bytes = size.width.div_ceil(8) as usize;
        let height = size.height as usize;
        // Closing the gaps in place needs no second copy within the budget.
        let stride = bitmap.stride();
        let mut bytes = bitmap.into_bytes();
        if stride != row_bytes {
            for y in 1..height {
                bytes.copy_within(y * stride..y * stride + row_bytes, y * row_bytes);
            }
        }
        bytes.truncate(row_bytes * height);
        Self { size, bytes }
    }

    /// Returns the width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns all of the rows, one after another.
    pub fn packed(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives up all of the rows, without copying them.
    pub fn into_packed(self) -> Vec<u8> {
        self.bytes
    }

    /// Returns row `y`. Like a slice's index, it panics if there is no such row.
    pub fn row(&self, y: u64) -> &[u8] {
        &self.bytes[self.range_of_row(y)]
    }

    /// Returns row `y` for changing. It panics if there is no such row.
    fn row_mut(&mut self, y: u64) -> &mut [u8] {
        let range = self.range_of_row(y);
        &mut self.bytes[range]
    }

    /// Returns whether the cell in column `x` of row `y` is alive. It panics if there is no such
    /// cell.
    pub fn get(&self, x: u64, y: u64) -> bool {
        self.row(y)[self.column(x) / 8] >> (x % 8) & 1 == 1
    }

    /// Makes the cell in column `x` of row `y` alive or dead. It panics if there is no such cell.
    pub fn set(&mut self, x: u64, y: u64, alive: bool) {
        let column = self.column(x);
        bits::set_cells(self.row_mut(y), column, 1, alive);
    }

    /// Returns `x` as an index, or panics if there is no such column.
    fn column(&self, x: u64) -> usize {
        assert!(x < self.size.width, "column {x} is outside {} cells", self.size);
        x as usize
    }

    /// Returns the bytes that hold row `y`, or panics if there is no such row.
    fn range_of_row(&self, y: u64) -> std::ops::Range<usize> {
        assert!(y < self.size.height, "row {y} is outside {} cells", self.size);
        let row_bytes = self.size.width.div_ceil(8) as usize;
        y as usize * row_bytes..(y as usize + 1) * row_bytes
    }
}

/// Bits beyond the width do not count.
impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        let whole = (self.size.width / 8) as usize;
        let rest = (self.size.width % 8) as usize;
        let last = |row: &[u8]| bits::word_at(row, whole) & bits::low_bits(rest);
        let is_same = |a: &[u8], b: &[u8]| a[..whole] == b[..whole] && last(a) == last(b);
        self.size == other.size
            && (self.bytes.is_empty()
                || (0..self.size.height).all(|y| is_same(self.row(y), other.row(y))))
    }
}

impl Eq for Cells {}

/// Returns the bytes that cells of `size` take, or `None` if that number overflows.
fn packed_length(size: Size) -> Option<usize> {
    size.width.div_ceil(8).checked_mul(size.height)?.try_into().ok()
}
