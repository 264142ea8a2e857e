//! Reads the body of a binary matrix, which is a known number of bytes that hold every cell.

use super::{CellSink, Scanner};
use crate::cells::{Point, Size};
use crate::error::{Error, Result};
use crate::formats::netpbm::mirror;
use crate::store::Span;

/// The most bytes of packed cells that are decoded at a time.
const PIECE_BYTES: usize = 1 << 14;

/// The bytes of a matrix's cells, which are read once from first to last.
pub struct Raster<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    /// The number of bytes that have been read.
    taken: u128,
    /// Returns the error message for a raster that ends after the given number of bytes.
    describe_cut: &'s dyn Fn(u128) -> String,
}

impl<'s, 'a> Raster<'s, 'a> {
    /// Starts on the bytes that come next. No error in them needs a line number, so a pipe that is
    /// read only once is not copied from here on.
    pub fn new(scanner: &'s mut Scanner<'a>, describe_cut: &'s dyn Fn(u128) -> String) -> Self {
        scanner.stop_copying();
        Self { scanner, taken: 0, describe_cut }
    }

    /// Consumes the next `count` bytes, and returns what `decode` makes of them.
    #[inline]
    pub fn take<T>(&mut self, count: usize, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let bytes = self.scanner.fill(count)?;
        if bytes.len() < count {
            let found = self.taken + bytes.len() as u128;
            return Err(self.error((self.describe_cut)(found)));
        }
        let decoded = decode(&bytes[..count]);
        self.scanner.consume(count);
        self.taken += count as u128;
        Ok(decoded)
    }

    /// Returns an error about the file that holds the raster.
    pub fn error(&self, reason: String) -> Error {
        self.scanner.file_error(reason)
    }

    /// Gives `sink` the rows of a matrix of `size` that has eight cells in a byte, the leftmost in
    /// the highest bit, and starts each row on a new byte.
    ///
    /// `amend` first gets each piece of a row: its place, its number of cells, and its bytes as a
    /// board packs them. It may change those bytes, or refuse them with a reason.
    pub fn read_packed_rows(
        &mut self,
        size: Size,
        sink: &mut CellSink,
        amend: impl Fn(Point, usize, &mut [u8]) -> Result<(), String>,
    ) -> Result<()> {
        let mut buffer = vec![0; PIECE_BYTES];
        for y in 0..size.height {
            for x in (0..size.width).step_by(PIECE_BYTES * 8) {
                let start = Point::new(x as i64, y as i64);
                let length = (size.width - x).min(PIECE_BYTES as u64 * 8) as usize;
                let cells = &mut buffer[..length.div_ceil(8)];
                self.take(cells.len(), |bytes| mirror(bytes, cells))?;
                amend(start, length, cells).map_err(|reason| self.error(reason))?;
                sink.add(Span::new(start, &buffer, length))?;
            }
        }
        Ok(())
    }
}
