//! The latest rows of one table of sums.

use super::bundle::Bundle;
use super::layout::{AlignedBytes, BATCH_ROWS, BatchLayout};
use super::plan::{RingShape, Term};
use crate::kernel::lanes::{Lanes, SpacedPieces};

/// A ring buffer of whole batches, for each binary digit of a table.
///
/// A copy of the first batch follows the last, so the rows that a term reads always lie end to end.
#[derive(Default)]
pub struct SumRing {
    bytes: AlignedBytes,
    shape: RingShape,
    layout: BatchLayout,
    /// The bytes from one digit to the next.
    pitch: usize,
    /// The bytes in one digit, without the copy of the first batch.
    length: usize,
    /// Where the present batch starts in each digit.
    batch_start: usize,
}

impl SumRing {
    /// Returns the memory that a ring of `shape` takes.
    pub fn bytes(shape: RingShape, layout: BatchLayout) -> usize {
        size_of::<Self>() + AlignedBytes::allocated_for(shape.digits * Self::pitch(shape, layout))
    }

    /// Returns the bytes from one digit to the next in a ring of `shape`.
    fn pitch(shape: RingShape, layout: BatchLayout) -> usize {
        let copied_rows = if shape.kept_rows == 0 { 0 } else { BATCH_ROWS };
        layout.pitch(Self::rows(shape) + copied_rows)
    }

    /// Returns the rows in a ring of `shape`, without the copy of the first batch.
    fn rows(shape: RingShape) -> usize {
        shape.kept_rows.next_multiple_of(BATCH_ROWS) + BATCH_ROWS
    }

    /// Prepares for the first batch of a generation. All rows above that batch are 0.
    pub fn reset(&mut self, shape: RingShape, layout: BatchLayout) {
        self.shape = shape;
        self.layout = layout;
        self.pitch = Self::pitch(shape, layout);
        self.length = Self::rows(shape) * layout.stride;
        self.batch_start = 0;
        self.bytes.fit(shape.digits * self.pitch);
        for digit in 0..shape.digits {
            let end = digit * self.pitch + self.length;
            self.bytes[end - shape.kept_rows * layout.stride..end].fill(0);
        }
    }

    /// Returns each digit of the present batch for writing. Call [`Self::finish_writing`]
    /// afterwards.
    #[inline(always)]
    pub fn batch_mut(&mut self, digits: usize) -> SpacedPieces<&mut [u8]> {
        let batch = &mut self.bytes[self.batch_start..];
        SpacedPieces::new(batch, digits, self.layout.batch_bytes(), self.pitch)
    }

    /// Makes the batch that has just been written ready to be read.
    #[inline(always)]
    pub fn finish_writing(&mut self) {
        if self.batch_start == 0 && self.shape.kept_rows > 0 {
            for start in (0..self.shape.digits).map(|digit| digit * self.pitch) {
                self.bytes
                    .copy_within(start..start + self.layout.batch_bytes(), start + self.length);
            }
        }
    }

    /// Moves on to the next batch.
    pub fn advance(&mut self) {
        self.batch_start += self.layout.batch_bytes();
        if self.batch_start == self.length {
            self.batch_start = 0;
        }
    }
}

/// The values of a term for one batch.
#[derive(Clone, Copy)]
pub struct TermRows<'a> {
    /// The batch of each digit, and one more word.
    digits: SpacedPieces<&'a [u8]>,
    /// The columns of the term's shift that are left over from whole words.
    shift: u32,
}

impl<'a> TermRows<'a> {
    /// Finds the values of `term` for the present batch, in its ring among `rings`.
    #[inline(always)]
    pub fn new(rings: &'a [SumRing], term: Term) -> Self {
        let ring = &rings[usize::from(term.ring)];
        let above = usize::from(term.place.up) * ring.layout.stride;
        let wrap = if above > ring.batch_start { ring.length } else { 0 };
        let start = ring.batch_start + wrap - above;
        let right = usize::from(term.place.right);
        let bytes = &ring.bytes[start + right / 64 * size_of::<u64>()..];
        let size = ring.layout.batch_bytes() + size_of::<u64>();
        Self {
            digits: SpacedPieces::new(bytes, term.digits(), size, ring.pitch),
            shift: right as u32 % 64,
        }
    }

    /// Returns the number of binary digits in each value.
    #[inline(always)]
    pub fn digits(&self) -> usize {
        self.digits.count()
    }

    /// Returns the batch of one digit and one more word, for a term that is in the cell's own
    /// column.
    #[inline(always)]
    pub fn bytes(&self, digit: usize) -> &[u8] {
        self.digits.get(digit)
    }

    /// Loads one digit of a term that is in the cell's own column. The vectors start at byte `at`
    /// of the batch, and `apart` bytes from one another.
    #[inline(always)]
    pub fn unshifted<V: Lanes>(&self, digit: usize, at: usize, apart: usize) -> Bundle<V> {
        Bundle::load(&self.digits.get(digit)[at..], apart)
    }

    /// Loads one digit of any term, in vectors that lie end to end from byte `at` of the batch.
    #[inline(always)]
    pub fn shifted<V: Lanes>(&self, digit: usize, at: usize) -> Bundle<V> {
        Bundle::load_shifted(&self.digits.get(digit)[at..], V::BYTES, self.shift)
    }
}
