//! How a small board lays out one row, with a halo of one cell on each side.
//!
//! ```text
//! bit   0 ... 6   7           8 ... width + 7   width + 8    to the end of that word
//!       dead      left halo   the cells         right halo   dead
//! ```
//!
//! The cells start at a whole byte, so they are copied in and out without shifts. The halo is dead
//! between walls. On a torus it copies the cell at the other end of the row.

use crate::cells::bits::low_bits;

/// 64 cells of a row, as little-endian bytes.
pub type RowWord = [u8; 8];

/// The bit of a row that holds column 0.
pub const FIRST_BIT: usize = 8;

/// The layout of the rows of one board.
#[derive(Clone, Copy)]
pub struct RowShape {
    /// The number of words in a row.
    pub words: usize,
    /// Whether the board is a torus.
    pub wraps: bool,
    /// The bit that holds the last column.
    last_bit: usize,
}

impl RowShape {
    /// Returns the layout for rows of `width` cells, which may not be 0.
    pub fn new(width: usize, wraps: bool) -> Self {
        let last_bit = FIRST_BIT + width - 1;
        Self { words: (last_bit + 1) / 64 + 1, wraps, last_bit }
    }

    /// Returns the number of bytes in a row.
    #[inline(always)]
    pub fn stride(self) -> usize {
        self.words * size_of::<RowWord>()
    }

    /// Returns a mask for word number `index` of a row. It selects the board's own cells, and
    /// leaves out the halo and the padding at the row's ends.
    #[inline(always)]
    pub fn cell_mask(self, index: usize) -> u64 {
        let first = if index == 0 { !low_bits(FIRST_BIT) } else { u64::MAX };
        let last = if index == self.words - 1 { low_bits(self.right_halo()) } else { u64::MAX };
        first & last
    }

    /// Returns the bit of a row's last word that is the right halo.
    #[inline(always)]
    fn right_halo(self) -> usize {
        (self.last_bit + 1) % 64
    }

    /// Gives `row` the cells of `new` and the halo that goes with them, and returns the number of
    /// cells that have changed. The other bits of `new` are ignored.
    #[inline(always)]
    pub fn replace(self, row: &mut [RowWord], new: &[RowWord]) -> u64 {
        let row = &mut row[..self.words];
        let new = &new[..self.words];
        let last = self.words - 1;
        let cell_at = |bit: usize| u64::from_le_bytes(new[bit / 64]) >> (bit % 64) & 1;
        let wraps = u64::from(self.wraps);
        let left_halo = (cell_at(self.last_bit) & wraps) << (FIRST_BIT - 1);
        let right_halo = (cell_at(FIRST_BIT) & wraps) << self.right_halo();
        if last == 0 {
            return replace_word(&mut row[0], new[0], self.cell_mask(0), left_halo | right_halo);
        }
        let mut changed = replace_word(&mut row[0], new[0], self.cell_mask(0), left_halo);
        for (word, &new_word) in row[1..last].iter_mut().zip(&new[1..last]) {
            changed += replace_word(word, new_word, u64::MAX, 0);
        }
        changed + replace_word(&mut row[last], new[last], self.cell_mask(last), right_halo)
    }

    /// Does what [`replace`](Self::replace) does for consecutive rows. `on_row` gets the number of
    /// changed cells of each in turn.
    #[inline(always)]
    pub fn replace_all(self, rows: &mut [RowWord], new: &[RowWord], mut on_row: impl FnMut(u64)) {
        /// Runs the loop for rows of `$words` words.
        macro_rules! with_words {
            ($words:expr) => {{
                let shape = Self { words: $words, ..self };
                for (row, new) in rows.chunks_exact_mut($words).zip(new.chunks_exact($words)) {
                    on_row(shape.replace(row, new));
                }
            }};
        }
        // A loop over a few words costs more than the words do, unless its length is a constant.
        // These lengths serve the widths up to 256.
        match self.words {
            1 => with_words!(1),
            2 => with_words!(2),
            3 => with_words!(3),
            4 => with_words!(4),
            5 => with_words!(5),
            words => with_words!(words),
        }
    }

    /// Returns the number of live cells in the halo of `row`.
    #[inline(always)]
    pub fn halo_population(self, row: &[RowWord]) -> u64 {
        let left = u64::from_le_bytes(row[0]) >> (FIRST_BIT - 1) & 1;
        let right = u64::from_le_bytes(row[self.words - 1]) >> self.right_halo() & 1;
        left + right
    }
}

/// Gives `word` the bits of `new` that are under `mask`, and those of `halo`. Returns how many bits
/// under the mask have changed.
#[inline(always)]
fn replace_word(word: &mut RowWord, new: RowWord, mask: u64, halo: u64) -> u64 {
    let old = u64::from_le_bytes(*word) & mask;
    let new = u64::from_le_bytes(new) & mask;
    *word = (new | halo).to_le_bytes();
    u64::from((old ^ new).count_ones())
}
