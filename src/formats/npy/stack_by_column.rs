//! Reads a stack that is stored in Fortran order, board by board.
//!
//! Such a file has the first cell of every board, then the cell below it of every board, and so on,
//! so no board is whole before the file ends. The file is therefore first copied to a scratch file
//! at a bit per cell. Then as many cells as fit in memory are gathered from that copy at a time.

use std::ops::Range;

use super::StackReader;
use crate::cells::bits::{self, low_bits, set_bits};
use crate::cells::{Bitmap, StackShape};
use crate::context::Context;
use crate::error::Result;
use crate::files::Storage;

/// The most bytes that are read from the scratch file at a time.
const READ_BYTES: u64 = 1 << 16;
/// Unwanted bytes are read through if they are fewer than this, which is quicker than a second
/// call.
const LONGEST_GAP_BYTES: u64 = 4096;

/// Gives the cells of a stack in Fortran order as if it were in C order.
pub struct ReorderedStack {
    shape: StackShape,
    copy: PackedCopy,
    /// The most cells that are gathered at a time.
    capacity: u64,
    /// The cells that were gathered last, packed in C order.
    gathered: Vec<u8>,
    /// The positions in the stack, in C order, of the gathered cells that are yet to be read.
    unread: Range<u64>,
    /// The position in the stack of the first cell in `gathered`.
    first_gathered: u64,
}

impl ReorderedStack {
    /// Reads and checks all of `reader`. The buffer for reordering takes at most `buffer_bytes`.
    pub fn new(reader: StackReader, buffer_bytes: u64, context: &Context) -> Result<Self> {
        let shape = reader.shape();
        let storage = Storage::scratch(context.scratch_dir())?;
        storage.require_space(shape.cells() / 8)?;
        let mut length = 0;
        reader.for_each_piece(context.monitor(), |piece| {
            storage.write_at(length, piece.bytes())?;
            length += piece.bytes().len() as u64;
            Ok(())
        })?;
        let reads_ahead = shape.boards / 8 < LONGEST_GAP_BYTES;
        Ok(Self {
            shape,
            copy: PackedCopy { storage, length, reads_ahead, buffer: Vec::new(), start: 0 },
            capacity: buffer_bytes * 8,
            gathered: Vec::new(),
            unread: 0..0,
            first_gathered: 0,
        })
    }

    /// Fills `line`, a bitmap of one row of dead cells, with the next cells.
    pub fn read_line(&mut self, line: &mut Bitmap) -> Result<()> {
        let mut done = 0;
        while done < line.size().width {
            if self.unread.is_empty() {
                self.gather()?;
            }
            let count = (line.size().width - done).min(self.unread.end - self.unread.start);
            let from = (self.unread.start - self.first_gathered) as usize;
            bits::or_cells(line.bytes_mut(), done as usize, &self.gathered, from, count as usize);
            self.unread.start += count;
            done += count;
        }
        Ok(())
    }

    /// Returns the boards, rows and columns to gather next. They are as many whole boards as fit,
    /// or else whole rows of one board, or else a part of one row.
    fn next_part(&self) -> [Range<u64>; 3] {
        let StackShape { boards, size } = self.shape;
        let position = self.unread.end;
        let board = position / self.shape.board_cells();
        let y = position / size.width % size.height;
        let x = position % size.width;
        let as_many_as_fit = |first: u64, end: u64, cells_in_each: u64| {
            first..end.min(first + (self.capacity / cells_in_each).max(1))
        };
        [
            as_many_as_fit(board, boards, self.shape.board_cells()),
            as_many_as_fit(y, size.height, size.width),
            as_many_as_fit(x, size.width, 1),
        ]
    }

    /// Gathers the cells that follow those that have been read, in one pass over the copy.
    fn gather(&mut self) -> Result<()> {
        let [boards, rows, columns] = self.next_part();
        let board_count = boards.end - boards.start;
        let width = columns.end - columns.start;
        let cells_per_board = (rows.end - rows.start) * width;
        let cells = board_count * cells_per_board;
        self.gathered.clear();
        self.gathered.reserve_exact(cells.div_ceil(8) as usize);
        self.gathered.resize(cells.div_ceil(8) as usize, 0);
        for x in columns.clone() {
            for y in rows.clone() {
                let stored_at = (x * self.shape.size.height + y) * self.shape.boards + boards.start;
                let in_board = (y - rows.start) * width + (x - columns.start);
                for first in (0..board_count).step_by(64) {
                    let word = self.copy.word_at(stored_at + first, board_count - first)?;
                    for bit in set_bits(word) {
                        let cell = (first + u64::from(bit)) * cells_per_board + in_board;
                        self.gathered[cell as usize / 8] |= 1 << (cell % 8);
                    }
                }
            }
        }
        self.first_gathered = self.unread.end;
        self.unread.end += cells;
        Ok(())
    }
}

/// The scratch file that has a stack's cells at a bit each, in the order in which they were stored.
struct PackedCopy {
    storage: Storage,
    /// The length of the file in bytes.
    length: u64,
    /// Whether the wanted cells lie so close together that the gaps between them are read too.
    reads_ahead: bool,
    /// The bytes that were read last.
    buffer: Vec<u8>,
    /// The offset in the file of the first byte of `buffer`.
    start: u64,
}

impl PackedCopy {
    /// Returns the first 64, or fewer, of the `wanted` cells that start at `position`.
    #[inline]
    fn word_at(&mut self, position: u64, wanted: u64) -> Result<u64> {
        let end = (position + wanted.min(64)).div_ceil(8);
        if position / 8 < self.start || end > self.start + self.buffer.len() as u64 {
            self.refill(position, wanted)?;
        }
        let word = bits::cells_at(&self.buffer, (position - self.start * 8) as usize);
        Ok(word & low_bits(wanted as usize))
    }

    /// Reads the file from the cell at `position` on, of which `wanted` cells are needed next.
    #[cold]
    fn refill(&mut self, position: u64, wanted: u64) -> Result<()> {
        self.start = position / 8;
        let end = if self.reads_ahead { self.length } else { (position + wanted).div_ceil(8) };
        self.buffer.resize((end - self.start).min(READ_BYTES) as usize, 0);
        self.storage.read_at(self.start, &mut self.buffer)
    }
}
