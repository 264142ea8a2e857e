//! How a tile holds its cells: rows of 1024, with the even columns in one plane and the odd columns
//! in another.
//!
//! ```text
//! bit of a line     0 1 2 3 ...  511
//! even plane        0 2 4 6 ... 1022
//! odd plane         1 3 5 7 ... 1023
//! ```
//!
//! One of a cell's two neighbours in its row is then the same bit of the other plane, which saves
//! half of the shifts.

use std::ops::Range;

use crate::kernel::lanes::PART_BYTES;

/// The cells in a row: a standard block with its margins.
pub const WIDTH: usize = 1024;
/// The bytes of one row in one plane.
pub const LINE_BYTES: usize = WIDTH / 2 / 8;
/// The parts of a line. Each stands for 256 columns.
pub const PARTS: usize = LINE_BYTES / PART_BYTES;

pub type Line = [u8; LINE_BYTES];

/// The even columns, and the odd ones.
pub type Planes = [Plane; 2];

/// Above the first row and below the last lie a row of neighbours, and then a row that is only
/// there for loads to reach into.
const SPARE_ROWS: usize = 2;

#[derive(Default)]
pub struct Plane {
    memory: Vec<u8>,
    /// The bytes before the first line, which make every line a cache line.
    padding: usize,
    rows: usize,
}

impl Plane {
    /// Makes room for `rows`, which hold whatever they last held.
    pub fn resize(&mut self, rows: usize) {
        let bytes = (rows + 2 * SPARE_ROWS + 1) * LINE_BYTES;
        if self.memory.len() < bytes {
            self.memory = vec![0; bytes];
        }
        self.padding = self.memory.as_ptr().align_offset(LINE_BYTES).min(LINE_BYTES);
        self.rows = rows;
    }

    #[inline(always)]
    pub fn lines(&self) -> &[Line] {
        &self.memory[self.padding..].as_chunks().0[SPARE_ROWS..][..self.rows]
    }

    #[inline(always)]
    pub fn lines_mut(&mut self) -> &mut [Line] {
        let rows = self.rows;
        &mut self.bordered_mut()[1..][..rows]
    }

    /// Its lines, with the row of neighbours at each end.
    #[inline(always)]
    pub fn bordered(&self) -> &[Line] {
        &self.memory[self.padding..].as_chunks().0[SPARE_ROWS - 1..][..self.rows + 2]
    }

    #[inline(always)]
    pub fn bordered_mut(&mut self) -> &mut [Line] {
        &mut self.memory[self.padding..].as_chunks_mut().0[SPARE_ROWS - 1..][..self.rows + 2]
    }

    /// The bytes of `rows` and of the row on each side of them, starting `offset` bytes later.
    #[inline(always)]
    pub fn around(&self, rows: &Range<usize>, offset: isize) -> &[u8] {
        let start = self.padding + (SPARE_ROWS - 1 + rows.start) * LINE_BYTES;
        &self.memory[start.wrapping_add_signed(offset)..][..(rows.len() + 2) * LINE_BYTES]
    }
}
