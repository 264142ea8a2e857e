//! A rectangle of states in the caller's hands.

use crate::cells::Size;
use crate::error::{Error, Result};

/// A rectangle of cells in memory, with a byte for the state of each.
///
/// State 0 is dead and state 1 is alive. Under a rule with [more states](crate::Rule::states), a
/// cell that does not survive passes through each of the others before it is dead. The bytes lie in
/// reading order with no padding, as those of a NumPy array of `uint8` do.
///
/// ```
/// let ship = lifeband::StateMatrix::from_rows(&[[2, 1], [2, 1]])?;
/// assert_eq!(ship.bytes(), [2, 1, 2, 1]);
/// assert_eq!(ship.get(0, 1), 2);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateMatrix {
    size: Size,
    bytes: Vec<u8>,
}

impl StateMatrix {
    /// Makes a rectangle of dead cells. It fails if there is not the memory for them.
    pub fn new(size: Size) -> Result<Self> {
        Ok(Self { size, bytes: dead_bytes(size, cell_count(size))? })
    }

    /// Makes a matrix from `rows[y][x]`. The rows must be of one length.
    pub fn from_rows(rows: &[impl AsRef<[u8]>]) -> Result<Self> {
        let mut matrix = Self::new(size_of_rows(rows)?)?;
        for (y, row) in (0..).zip(rows) {
            matrix.row_mut(y).copy_from_slice(row.as_ref());
        }
        Ok(matrix)
    }

    /// Makes a matrix from rows that lie one after another. A `Vec` is not copied.
    pub fn from_bytes(size: Size, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        if cell_count(size) != Some(bytes.len()) {
            return Err(Error::usage(format_args!(
                "{size} cells take a byte each, but there are {} bytes",
                bytes.len()
            )));
        }
        Ok(Self { size, bytes })
    }

    /// Returns the width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns all of the rows, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives up all of the rows, without copying them.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Lists the rows from top to bottom.
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.size.height).map(|y| self.row(y))
    }

    /// Returns row `y`. Like a slice's index, it panics if there is no such row.
    pub fn row(&self, y: u64) -> &[u8] {
        &self.bytes[self.range_of_row(y)]
    }

    /// Returns row `y` for changing. It panics if there is no such row.
    pub fn row_mut(&mut self, y: u64) -> &mut [u8] {
        let range = self.range_of_row(y);
        &mut self.bytes[range]
    }

    /// Returns the state of the cell in column `x` of row `y`. It panics if there is no such cell.
    pub fn get(&self, x: u64, y: u64) -> u8 {
        self.row(y)[x as usize]
    }

    /// Sets the state of the cell in column `x` of row `y`. It panics if there is no such cell.
    pub fn set(&mut self, x: u64, y: u64, state: u8) {
        self.row_mut(y)[x as usize] = state;
    }

    /// Returns the bytes that hold row `y`, or panics if there is no such row.
    fn range_of_row(&self, y: u64) -> std::ops::Range<usize> {
        assert!(y < self.size.height, "row {y} is outside {} cells", self.size);
        let width = self.size.width as usize;
        y as usize * width..(y as usize + 1) * width
    }
}

/// Allocates `length` zero bytes for dead cells of `size`, or fails if there is not the memory. A
/// `length` of `None` is one that has overflowed.
pub(super) fn dead_bytes(size: Size, length: Option<usize>) -> Result<Vec<u8>> {
    let too_large = || Error::usage(format_args!("{size} cells do not fit in memory"));
    let length = length.ok_or_else(too_large)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length).map_err(|_| too_large())?;
    bytes.resize(length, 0);
    Ok(bytes)
}

/// Returns the size of the rectangle that a caller's `rows` make, or refuses rows of different
/// lengths.
pub(super) fn size_of_rows(rows: &[impl AsRef<[u8]>]) -> Result<Size> {
    let width = rows.first().map_or(0, |row| row.as_ref().len());
    for (y, row) in rows.iter().enumerate() {
        let found = row.as_ref().len();
        if found != width {
            return Err(Error::usage(format_args!(
                "row {y} has {found} cells, but row 0 has {width}"
            )));
        }
    }
    Ok(Size::new(width as u64, rows.len() as u64))
}

/// Returns the number of cells in a rectangle of `size`, or `None` if that number overflows.
fn cell_count(size: Size) -> Option<usize> {
    size.width.checked_mul(size.height)?.try_into().ok()
}
