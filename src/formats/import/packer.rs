//! Packs cells that come one at a time, or in runs, into spans: pieces of a row at a bit per cell.

use super::CellSink;
use crate::cells::Point;
use crate::cells::bits::{low_bits, word_at};
use crate::error::Result;
use crate::store::Span;

/// The number of bytes of packed cells at which the pending stretch of a row is sent on to the
/// board that is being imported.
const SPAN_BYTES: usize = 4096;
/// The length of the longest run of live cells that is packed cell by cell. A longer run goes to
/// the [`CellSink`] as a start and a length.
const SHORT_RUN: u64 = 512;

/// Collects cells from left to right. The pending cells reach the [`CellSink`], which writes the
/// imported board, at the next [`flush`](Self::flush) or [`move_to`](Self::move_to), or when the
/// buffer is full.
pub struct CellPacker<'s, 'a> {
    sink: &'s mut CellSink<'a>,
    /// The position of the first pending cell.
    start: Point,
    /// The pending cells that fill whole 64-bit words.
    bytes: Vec<u8>,
    /// The pending cells that follow `bytes`, from the lowest bit up.
    word: u64,
    /// The number of cells in `word`, which is below 64.
    filled: u32,
}

impl<'s, 'a> CellPacker<'s, 'a> {
    /// Starts collecting cells for `sink`, with the first at `start`.
    pub fn new(sink: &'s mut CellSink<'a>, start: Point) -> Self {
        Self { sink, start, bytes: Vec::with_capacity(SPAN_BYTES), word: 0, filled: 0 }
    }

    /// Returns the position that the next cell will have.
    #[inline]
    pub fn position(&self) -> Point {
        let pending = self.bytes.len() as i64 * 8 + i64::from(self.filled);
        Point::new(self.start.x + pending, self.start.y)
    }

    /// Writes `count` cells, up to 64, from the low bits of `cells`. Its other bits must be 0.
    #[inline(always)]
    pub fn write(&mut self, cells: u64, count: u32) -> Result<()> {
        self.word |= cells << self.filled;
        self.filled += count;
        if self.filled >= 64 {
            self.bytes.extend(self.word.to_le_bytes());
            self.filled -= 64;
            self.word = cells.unbounded_shr(count - self.filled);
            if self.bytes.len() == SPAN_BYTES {
                return self.flush();
            }
        }
        Ok(())
    }

    /// Writes `length` equal cells, at a cost that does not grow with the length of a dead run.
    pub fn run(&mut self, mut length: u64, alive: bool) -> Result<()> {
        if length > SHORT_RUN {
            let Point { x, y } = self.position();
            self.move_to(Point::new(x + length as i64, y))?;
            return if alive { self.sink.add_run(Point::new(x, y), length, 1) } else { Ok(()) };
        }
        while length > 0 {
            let count = length.min(64);
            self.write(if alive { low_bits(count as usize) } else { 0 }, count as u32)?;
            length -= count;
        }
        Ok(())
    }

    /// Sends the pending cells on to the board that is being imported, and makes `place` the
    /// position of the next cell.
    pub fn move_to(&mut self, place: Point) -> Result<()> {
        let length = (self.position().x - self.start.x) as usize;
        self.bytes.extend(self.word.to_le_bytes());
        self.sink.add(Span::new(self.start, &self.bytes, length))?;
        self.bytes.clear();
        self.start = place;
        self.word = 0;
        self.filled = 0;
        Ok(())
    }

    /// Sends the pending cells on to the board that is being imported.
    pub fn flush(&mut self) -> Result<()> {
        self.move_to(self.position())
    }
}

/// Packs up to 64 cells of a byte each into a word, eight at a time. Returns `None` if some byte is
/// neither 0 nor `alive`, or if a live byte is even. The caller must then use slower code.
#[inline]
pub fn pack_bytes(bytes: &[u8], alive: u8) -> Option<u64> {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    // Multiplying by this number moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut cells = 0;
    let mut wrong = 0;
    for at in (0..bytes.len()).step_by(8) {
        let eight = word_at(bytes, at);
        wrong |= eight ^ ((eight & LOW_BITS) * u64::from(alive));
        cells |= (eight & LOW_BITS).wrapping_mul(GATHER) >> 56 << at;
    }
    (wrong == 0).then_some(cells)
}
