//! How a tile's packed rows are laid out in memory.

use std::ops::{Deref, DerefMut};

/// The size of a cache line, in bytes.
const CACHE_LINE: usize = 64;

/// The rows in a batch. All the tables of a batch should fit in the first-level cache.
pub const BATCH_ROWS: usize = 16;

/// The shape of the rows of every plane and table of a tile.
///
/// Rows lie end to end, so an addition takes a whole batch as one long row. A shift then brings
/// cells in from the next row, but only to columns that are invalid anyway.
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchLayout {
    /// The bytes from one row to the next.
    pub stride: usize,
    /// How many bytes beyond the end of a batch a shifted load may reach.
    overrun: usize,
}

impl BatchLayout {
    /// Lays out rows of `width` cells, for a rule of `range`, and for vectors of `vector_bytes`.
    pub fn new(width: usize, range: usize, vector_bytes: usize) -> Self {
        // The next generation is stored in whole vectors, which must end within their row.
        let stored_bytes =
            width.saturating_sub(2 * range).div_ceil(8).next_multiple_of(vector_bytes);
        let stride = (width.div_ceil(64) * size_of::<u64>()).max(stored_bytes).max(vector_bytes);
        Self { stride, overrun: range.div_ceil(4) + size_of::<u64>() }
    }

    /// Returns the bytes in one digit of a batch.
    pub fn batch_bytes(self) -> usize {
        BATCH_ROWS * self.stride
    }

    /// Returns the bytes from one plane or digit to the next, if each has so many `rows`.
    pub fn pitch(self, rows: usize) -> usize {
        let bytes = rows * self.stride + self.overrun;
        // An odd number of cache lines spreads the digits of a number over the sets of the cache.
        (bytes.div_ceil(CACHE_LINE) | 1) * CACHE_LINE
    }
}

/// Bytes that start on a cache line.
#[derive(Default)]
pub struct AlignedBytes {
    memory: Vec<u8>,
    /// The bytes that are skipped at the start of `memory`.
    padding: usize,
}

impl AlignedBytes {
    /// Returns the memory that is taken by room for `length` bytes.
    pub fn allocated_for(length: usize) -> usize {
        length + CACHE_LINE
    }

    /// Makes room for at least `length` bytes, whose contents are left over from earlier use.
    pub fn fit(&mut self, length: usize) {
        if self.memory.len() < Self::allocated_for(length) {
            // The old memory is freed first, so that the two never count towards the peak together.
            self.memory = Vec::new();
            self.memory = vec![0; Self::allocated_for(length)];
            self.padding = self.memory.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        }
    }
}

impl Deref for AlignedBytes {
    type Target = [u8];

    /// Returns all of the bytes.
    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.memory[self.padding..]
    }
}

impl DerefMut for AlignedBytes {
    /// Returns all of the bytes for writing.
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.padding..]
    }
}
