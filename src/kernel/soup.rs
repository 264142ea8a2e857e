//! Draws the cells of a soup. Each depends only on the seed, the density and its own place, so the
//! same cells come out on every machine, in any order, and in every release.
//!
//! Each cell has a random 32-bit number, and lives if that is below a threshold. The numbers of 64
//! cells are compared at once, from their top bits down: the `n`th random word holds bit `n` of
//! each. Every word decides half of the cells that are still tied, so few of the 32 are ever drawn.

use super::Kernel;
use super::lanes::{Lanes, Routine};
use crate::cells::{Excerpt, Rect, split_mix};

/// The number of words that are drawn side by side. That is four or more vectors, so that the
/// multiplications of one need not wait for those of another.
const GROUP: usize = 32;
/// Fewer draws than this seldom decide all the cells of a group, so that is not checked any sooner.
const LEAST_DRAWS: u64 = 12;

/// Random cells, each of which lives with the same probability.
#[derive(Clone, Copy, Debug)]
pub struct SoupCells {
    /// A cell lives if its 32-bit random number is below this.
    threshold: u64,
    seed: u64,
}

impl SoupCells {
    /// The threshold at which every cell lives.
    const CERTAIN: u64 = 1 << 32;

    /// Makes the cells that live with a probability `density`, which must be from 0 to 1.
    pub fn new(density: f64, seed: u64) -> Self {
        Self { threshold: (density * Self::CERTAIN as f64).round() as u64, seed }
    }

    /// Returns the probability that a cell lives, which is a multiple of 2^-32.
    pub fn density(self) -> f64 {
        self.threshold as f64 / Self::CERTAIN as f64
    }

    /// Draws the cells of `area`, which may not be empty, into `words`, and returns them.
    pub fn draw(self, kernel: Kernel, area: Rect, words: &mut Vec<u64>) -> Excerpt<'_> {
        let first_word = area.x.div_euclid(64);
        let words_per_row = ((area.right() - 1).div_euclid(64) + 1 - first_word) as usize;
        words.resize((words_per_row * area.height as usize).next_multiple_of(GROUP), 0);
        if self.threshold == Self::CERTAIN {
            words.fill(u64::MAX);
        } else {
            kernel.run(DrawWords { soup: self, area, first_word, words_per_row, words });
        }
        let in_words = Rect { x: area.x.rem_euclid(64), y: 0, ..area };
        Excerpt::new(bytemuck::cast_slice(words), words_per_row * 8, in_words)
    }
}

/// A routine that fills `words` with the rows of `area`, widened to whole words.
struct DrawWords<'a> {
    soup: SoupCells,
    area: Rect,
    /// The number of the word, within a row of the board, that holds the first cell.
    first_word: i64,
    words_per_row: usize,
    words: &'a mut [u64],
}

impl Routine for DrawWords<'_> {
    /// Gives each word its own random state, and then replaces the states by the cells. The loops
    /// are on plain words, and the compiler turns them into the instruction set's vectors.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let soup_state = split_mix(self.soup.seed, 0);
        let rows = self.words.chunks_exact_mut(self.words_per_row);
        for (y, row) in (self.area.y..self.area.bottom()).zip(rows) {
            let row_state = split_mix(soup_state, y as u64);
            for (index, word) in row.iter_mut().enumerate() {
                *word = split_mix(row_state, (self.first_word + index as i64) as u64);
            }
        }
        for group in self.words.as_chunks_mut().0 {
            *group = cells_below(self.soup.threshold as u32, group);
        }
    }
}

/// Returns the cells whose numbers are below `threshold`, given the random state of each word.
#[inline(always)]
fn cells_below(threshold: u32, states: &[u64; GROUP]) -> [u64; GROUP] {
    let mut below = [0; GROUP];
    let mut tied = [u64::MAX; GROUP];
    // Once the rest of the threshold is 0, no tied number can turn out to be below it.
    let mut rest = threshold;
    let mut n = 0;
    while rest != 0 && (n < LEAST_DRAWS || tied.iter().fold(0, |any, cells| any | cells) != 0) {
        let threshold_bit = (rest.cast_signed() >> 31) as u64;
        for index in 0..GROUP {
            let draw = split_mix(states[index], n);
            below[index] |= tied[index] & !draw & threshold_bit;
            tied[index] &= !(draw ^ threshold_bit);
        }
        rest <<= 1;
        n += 1;
    }
    for cells in &mut below {
        *cells = cells.to_le();
    }
    below
}
