//! A window on the board as plain words, with operations on all of it at once.

use super::patch::{Patch, next_cells};
use crate::analysis::parts::word_masks;
use crate::bits::Bitmap;
use crate::geometry::{Point, Rect};
use crate::kernel;
use crate::rule::Rule;

/// Dead rows above and below a sheet, so that looking two cells away in any direction stays inside it.
const BORDER_ROWS: usize = 3;

/// A rectangle of cells as words, with a dead word after each row. Its top-left is at 0,0.
#[derive(Clone)]
pub struct Sheet {
    /// The words in a row.
    pub stride: usize,
    pub words: Vec<u64>,
}

impl Sheet {
    pub fn new(cells: &Bitmap) -> Self {
        let (size, stride) = (cells.size(), cells.size().width.div_ceil(64) as usize + 1);
        let mut words = vec![0; stride * (size.height as usize + 2 * BORDER_ROWS)];
        let rows = words.chunks_exact_mut(stride).skip(BORDER_ROWS);
        for (y, row) in (0..size.height as usize).zip(rows) {
            for (word, bytes) in row.iter_mut().zip(cells.row(y).as_chunks().0) {
                *word = u64::from_le_bytes(*bytes);
            }
        }
        Self { stride, words }
    }

    /// A sheet of this size with no live cell.
    pub fn emptied(&self) -> Self {
        Self { stride: self.stride, words: vec![0; self.words.len()] }
    }

    /// The next generation. What lies beyond the sheet is taken to be dead, and stays so.
    pub fn next(&self, rule: Rule) -> Self {
        // With the rule a constant, the usual case is a short loop that vectorizes.
        match rule {
            Rule::LIFE => self.map_around(
                #[inline(always)]
                |around| next_cells(Rule::LIFE, around),
            ),
            _ => self.map_around(
                #[inline(always)]
                |around| next_cells(rule, around),
            ),
        }
    }

    /// These cells and their eight neighbours.
    pub fn neighbourhood(&self) -> Self {
        self.map_around(|around| around.as_flattened().iter().fold(0, |any, cells| any | cells))
    }

    /// Replaces each word with a function of it and the same word of `other`.
    pub fn combined(mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, &it)| *word = combine(*word, it));
        self
    }

    /// Makes every cell of `area` alive, as far as it lies on the sheet.
    pub fn fill(&mut self, area: Rect) {
        self.words_of(area).for_each(|(index, mask)| self.words[index] |= mask);
    }

    /// Kills the cells of `patch`.
    pub fn erase(&mut self, patch: &Patch) {
        for (index, _) in self.words_of(patch.bounds()) {
            let Point { x, y } = self.place_of(index);
            self.words[index] &= !patch.row_at(x, y);
        }
    }

    /// The number of live cells in `area`.
    pub fn population(&self, area: Rect) -> u64 {
        let alive = |(index, mask): (usize, u64)| (self.words[index] & mask).count_ones();
        self.words_of(area).map(alive).map(u64::from).sum()
    }

    /// The index of each word that holds cells of `area`, with a mask of those cells.
    pub fn words_of(&self, area: Rect) -> impl Iterator<Item = (usize, u64)> + use<> {
        let stride = self.stride;
        let height = self.words.len() / stride - 2 * BORDER_ROWS;
        let whole = Rect::new(0, 0, (stride as u64 - 1) * 64, height as u64);
        let area = area.intersection(whole).unwrap_or_default();
        let masks = word_masks(area.x as usize..area.right() as usize);
        (area.y as usize..area.bottom() as usize).flat_map(move |y| {
            masks.clone().map(move |(word, mask)| ((y + BORDER_ROWS) * stride + word, mask))
        })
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
        let from = |index: usize| &self.words[index..][..length];
        let [above, level, below] = [start - stride, start, start + stride]
            .map(|index| (from(index - 1), from(index), from(index + 1)));
        let inner = &mut words[start..][..length];
        kernel::accelerated(
            #[inline(always)]
            || {
                for (at, word) in inner.iter_mut().enumerate() {
                    let row = |(west, here, east): (&[u64], &[u64], &[u64])| {
                        [here[at] << 1 | west[at] >> 63, here[at], here[at] >> 1 | east[at] << 63]
                    };
                    *word = new_word([row(above), row(level), row(below)]);
                }
            },
        );
        words.iter_mut().skip(stride - 1).step_by(stride).for_each(|padding| *padding = 0);
        Self { stride, words }
    }
}
