//! A window on the board as plain words, with operations on all of it at once.

use std::iter::StepBy;
use std::ops::Range;

use super::laws::{Laws, SLACK_WORDS, VECTOR_WORDS};
use super::patch::Patch;
use crate::analysis::parts::word_masks;
use crate::bits;
use crate::geometry::{Point, Rect, Size};
use crate::kernel;

/// Dead rows above and below a sheet, so that looking a few rows away from any cell stays inside it.
const BORDER_ROWS: usize = 5;
/// With rows of this many words, the border also holds all that a step reads beyond its rows.
const LEAST_STRIDE: usize = (SLACK_WORDS + VECTOR_WORDS).div_ceil(BORDER_ROWS - 1);

/// A rectangle of cells as words, with a dead word after each row. Its top-left is at 0,0.
#[derive(Clone)]
pub struct Sheet {
    /// The words in a row.
    pub stride: usize,
    pub words: Vec<u64>,
}

impl Sheet {
    /// All dead.
    pub fn new(size: Size) -> Self {
        let stride = (size.width.div_ceil(64) as usize + 1).max(LEAST_STRIDE);
        Self { stride, words: vec![0; stride * (size.height as usize + 2 * BORDER_ROWS)] }
    }

    /// Adds the rectangle `from` of a block, whose rows are `stride` bytes each, at `to`.
    pub fn paste(&mut self, block: &[u8], stride: usize, from: Rect, to: Point) {
        let masks: Vec<_> =
            word_masks(to.x as usize..to.x as usize + from.width as usize).collect();
        let sources = block.chunks_exact(stride).skip(from.y as usize).take(from.height as usize);
        let targets = self.words.chunks_exact_mut(self.stride).skip(to.y as usize + BORDER_ROWS);
        for (source, target) in sources.zip(targets) {
            let mut x = from.x as usize;
            for &(word, mask) in &masks {
                let skipped = mask.trailing_zeros();
                target[word] |= bits::cells_at(source, x) << skipped & mask;
                x += 64 - skipped as usize;
            }
        }
    }

    /// The next generation. What lies beyond the sheet is taken to be dead, and stays so.
    pub fn next(&self, laws: &Laws) -> Self {
        let (stride, mut words) = (self.stride, vec![0; self.words.len()]);
        let (start, length) = (BORDER_ROWS * stride, words.len() - 2 * BORDER_ROWS * stride);
        let next = &mut words[start..][..length.next_multiple_of(VECTOR_WORDS)];
        laws.step(&self.words[start - stride - SLACK_WORDS..], stride, next);
        next[length..].fill(0);
        Self::with_dead_padding(stride, words)
    }

    /// These cells and their eight neighbours.
    pub fn neighbourhood(&self) -> Self {
        self.map_around(
            #[inline(always)]
            |[[a, b, c], [d, e, f], [g, h, i]]| a | b | c | d | e | f | g | h | i,
        )
    }

    /// Replaces each word with a function of it and the same word of `other`.
    pub fn combined(mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, &it)| *word = combine(*word, it));
        self
    }

    /// Makes every cell of `area` alive, as far as it lies on the sheet.
    pub fn fill(&mut self, area: Rect) {
        self.words_of(area).visit(|index, mask| self.words[index] |= mask);
    }

    /// Kills the cells of `patch`.
    pub fn erase(&mut self, patch: &Patch) {
        self.words_of(patch.bounds()).visit(|index, _| {
            let Point { x, y } = self.place_of(index);
            self.words[index] &= !patch.row_at(x, y);
        });
    }

    /// The number of live cells in `area`.
    pub fn population(&self, area: Rect) -> u64 {
        let mut alive = 0;
        self.words_of(area).visit(
            #[inline(always)]
            |index, mask| alive += u64::from((self.words[index] & mask).count_ones()),
        );
        alive
    }

    /// The words that hold the cells of `area`, as far as it lies on the sheet.
    pub fn words_of(&self, area: Rect) -> Words {
        let stride = self.stride;
        let height = self.words.len() / stride - 2 * BORDER_ROWS;
        let whole = Rect::new(0, 0, (stride as u64 - 1) * 64, height as u64);
        let area = area.intersection(whole).unwrap_or_default();
        let [top, bottom] = [area.y, area.bottom()].map(|y| (y as usize + BORDER_ROWS) * stride);
        let masks = word_masks(area.x as usize..area.right() as usize).collect();
        Words { row_starts: (top..bottom).step_by(stride), masks }
    }

    /// The first cell of a word.
    #[inline(always)]
    pub fn place_of(&self, index: usize) -> Point {
        let (index, stride) = (index as u32, self.stride as u32);
        Point::new(i64::from(index % stride) * 64, i64::from(index / stride) - BORDER_ROWS as i64)
    }

    fn map_around(&self, new_word: impl Fn([[u64; 3]; 3]) -> u64) -> Self {
        let (stride, mut words) = (self.stride, vec![0; self.words.len()]);
        let (start, length) = (BORDER_ROWS * stride, words.len() - 2 * BORDER_ROWS * stride);
        kernel::accelerated(
            #[inline(always)]
            || {
                // Slices of one known length let the compiler drop its checks, and vectorize.
                let from = |index: usize| &self.words[index..][..length];
                let row = |index: usize| [from(index - 1), from(index), from(index + 1)];
                let (above, level, below) = (row(start - stride), row(start), row(start + stride));
                let inner = &mut words[start..][..length];
                for (at, word) in (0..length).zip(inner) {
                    *word = new_word([beside(above, at), beside(level, at), beside(below, at)]);
                }
            },
        );
        Self::with_dead_padding(stride, words)
    }

    fn with_dead_padding(stride: usize, mut words: Vec<u64>) -> Self {
        words.iter_mut().skip(stride - 1).step_by(stride).for_each(|padding| *padding = 0);
        Self { stride, words }
    }
}

/// The western neighbours of a word's cells, those cells, and their eastern neighbours.
#[inline(always)]
fn beside([west, here, east]: [&[u64]; 3], at: usize) -> [u64; 3] {
    [here[at] << 1 | west[at] >> 63, here[at], here[at] >> 1 | east[at] << 63]
}

/// A rectangle of a sheet, as words.
pub struct Words {
    row_starts: StepBy<Range<usize>>,
    masks: Vec<(usize, u64)>,
}

impl Words {
    /// Gives `visit` the index of each word in reading order, and a mask of its cells that count.
    #[inline(always)]
    pub fn visit(self, mut visit: impl FnMut(usize, u64)) {
        kernel::accelerated(
            #[inline(always)]
            || {
                for start in self.row_starts {
                    for &(word, mask) in &self.masks {
                        visit(start + word, mask);
                    }
                }
            },
        );
    }
}
