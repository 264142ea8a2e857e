//! The storage of a row tile. A row has 1024 cells, whose even columns are in one *column half* and
//! whose odd columns are in another. One row of one column half is called a *line*.
//!
//! ```text
//! bit of a line     0 1 2 3 ...  511
//! even half         0 2 4 6 ... 1022
//! odd half          1 3 5 7 ... 1023
//! ```
//!
//! One of a cell's two neighbours in its row is then the same bit of the other column half, which
//! saves half of the shifts.

use std::ops::Range;

use crate::kernel::lanes::PART_BYTES;

/// The number of cells in a row, which is the width of a standard block with its margins.
pub const WIDTH: usize = 1024;
/// The number of bytes in a *line*, which is either the even or the odd columns of one row of a
/// tile.
pub const LINE_BYTES: usize = WIDTH / 2 / 8;
/// The number of 16-byte pieces in the even, or the odd, columns of one row of a tile. Each piece
/// spans 256 columns.
pub const PARTS: usize = LINE_BYTES / PART_BYTES;

/// A *line*: either the 512 even columns or the 512 odd columns of one row of a tile.
pub type HalfLine = [u8; LINE_BYTES];

/// All the cells of a row tile: first its even columns, and then its odd columns.
pub type ColumnHalves = [ColumnHalf; 2];

/// The number of extra rows that are stored above and below a tile's rows. The inner one holds the
/// neighbours of the end row, and the outer one exists only so that loads may reach into it.
const SPARE_ROWS: usize = 2;

/// Either the even or the odd columns of a tile, as lines that are aligned to cache lines.
#[derive(Default)]
pub struct ColumnHalf {
    memory: Vec<u8>,
    /// The bytes skipped at the start of `memory`, so that every line is exactly one cache line.
    padding: usize,
    rows: usize,
}

impl ColumnHalf {
    /// Returns the bytes that are allocated for `rows` rows.
    pub fn bytes_for(rows: usize) -> usize {
        (rows + 2 * SPARE_ROWS + 1) * LINE_BYTES
    }

    /// Makes room for `rows` rows. Their contents are left over from earlier use.
    pub fn resize(&mut self, rows: usize) {
        let bytes = Self::bytes_for(rows);
        if self.memory.len() < bytes {
            self.memory = vec![0; bytes];
        }
        self.padding = self.memory.as_ptr().align_offset(LINE_BYTES).min(LINE_BYTES);
        self.rows = rows;
    }

    /// Returns these columns of each of the tile's rows, from the top down.
    #[inline(always)]
    pub fn lines(&self) -> &[HalfLine] {
        &self.memory[self.padding..].as_chunks().0[SPARE_ROWS..][..self.rows]
    }

    /// Returns these columns of each of the tile's rows, for writing.
    #[inline(always)]
    pub fn lines_mut(&mut self) -> &mut [HalfLine] {
        let rows = self.rows;
        &mut self.bordered_mut()[1..][..rows]
    }

    /// Returns the lines, including the row of neighbours above and the one below.
    #[inline(always)]
    pub fn bordered(&self) -> &[HalfLine] {
        &self.memory[self.padding..].as_chunks().0[SPARE_ROWS - 1..][..self.rows + 2]
    }

    /// Returns the rows for writing, including the row of neighbours above and the one below.
    #[inline(always)]
    pub fn bordered_mut(&mut self) -> &mut [HalfLine] {
        &mut self.memory[self.padding..].as_chunks_mut().0[SPARE_ROWS - 1..][..self.rows + 2]
    }

    /// Returns the bytes of `rows` with one more row above and below, shifted by `offset` bytes.
    #[inline(always)]
    pub fn around(&self, rows: &Range<usize>, offset: isize) -> &[u8] {
        let start = self.padding + (SPARE_ROWS - 1 + rows.start) * LINE_BYTES;
        &self.memory[start.wrapping_add_signed(offset)..][..(rows.len() + 2) * LINE_BYTES]
    }
}
