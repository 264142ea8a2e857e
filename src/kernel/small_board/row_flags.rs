//! A set of the rows of a small board, at one bit for each row.

use std::ops::Range;

use crate::cells::bits::low_bits;

/// Some of the rows of a board.
#[derive(Clone, Default)]
pub struct RowFlags {
    /// Bit `y % 64` of word `y / 64` stands for row `y`. No bit beyond the last row is set.
    words: Vec<u64>,
    height: usize,
}

impl RowFlags {
    /// Returns the empty set for a board of `height` rows, which may not be 0.
    pub fn none(height: usize) -> Self {
        Self { words: vec![0; height.div_ceil(64)], height }
    }

    /// Returns the set of all `height` rows.
    pub fn all(height: usize) -> Self {
        let words = (0..height).step_by(64).map(|first| low_bits(height - first)).collect();
        Self { words, height }
    }

    /// Returns the number of rows in the set.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Returns whether row `y` is in the set.
    #[inline(always)]
    fn contains(&self, y: usize) -> bool {
        self.words[y / 64] >> (y % 64) & 1 == 1
    }

    /// Adds row `y` if `is_wanted`.
    #[inline(always)]
    pub fn insert_if(&mut self, y: usize, is_wanted: bool) {
        self.words[y / 64] |= u64::from(is_wanted) << (y % 64);
    }

    /// Adds those of the 64 rows from `64 * index` on whose bits are set in `rows`.
    #[inline(always)]
    pub fn insert_word(&mut self, index: usize, rows: u64) {
        self.words[index] |= rows;
    }

    /// Removes every row.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// Adds the rows of `other`.
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (own, theirs) in self.words.iter_mut().zip(&other.words) {
            *own |= theirs;
        }
    }

    /// Adds the rows of `other`, and the row above and below each. If the board `wraps`, its first
    /// and its last row are neighbours.
    #[inline(always)]
    pub fn add_with_neighbours(&mut self, other: &Self, wraps: bool) {
        let mut before = 0;
        for (index, own) in self.words.iter_mut().enumerate() {
            let here = other.words[index];
            let after = other.words.get(index + 1).copied().unwrap_or(0);
            *own |= here | here << 1 | before >> 63 | here >> 1 | after << 63;
            before = here;
        }
        let last_row = self.height - 1;
        self.words[last_row / 64] &= low_bits(last_row % 64 + 1);
        if wraps {
            self.insert_if(0, other.contains(last_row));
            self.insert_if(last_row, other.contains(0));
        }
    }

    /// Lists the set from the top, as ranges of consecutive rows. A range ends at every multiple of
    /// 64, so none is longer than that.
    #[inline(always)]
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let mut index = 0;
        let mut unlisted = self.words[0];
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while unlisted == 0 {
                    index += 1;
                    unlisted = *self.words.get(index)?;
                }
                let start = unlisted.trailing_zeros() as usize;
                let end = start + (unlisted >> start).trailing_ones() as usize;
                unlisted &= !low_bits(end);
                Some(index * 64 + start..index * 64 + end)
            },
        )
    }
}
