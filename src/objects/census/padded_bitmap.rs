//! A window of the board in memory, padded so that the search for groups needs no checks at its
//! edges.

use std::iter::StepBy;
use std::ops::Range;

use super::rule_facts::RuleFacts;
use super::source::CensusSource;
use crate::cells::{Bitmap, Point, Rect, Size, bits};
use crate::error::Result;
use crate::kernel::{self, SLACK_BYTES, VECTOR_WORDS, step_small};
use crate::objects::figure::Figure;
use crate::store::word_masks;

/// The number of dead rows above and below the cells. Looking a few rows away from any cell stays
/// within them.
const BORDER_ROWS: usize = 5;
/// The fewest words in a row. With that many, the dead rows also hold all that a step reads beyond
/// the cells.
const LEAST_STRIDE: usize = (SLACK_BYTES / 8 + VECTOR_WORDS).div_ceil(BORDER_ROWS - 1);

/// The bitmaps in which one thread holds a window. They are reused from region to region.
#[derive(Default)]
pub struct WindowBitmaps {
    /// The live cells of the window of the board that the census has read.
    pub alive: PaddedBitmap,
    /// The cells that are alive in this generation or the next, from which a `GroupFinder` takes
    /// groups.
    pub now_or_next: PaddedBitmap,
    /// The same window of the board, two generations after `alive`.
    pub later: PaddedBitmap,
}

/// A [`Bitmap`] with dead rows above and below its cells, and a dead word after each row. Places
/// are counted from the first cell inside that padding.
///
/// The padding is there for speed. Every word has neighbours at fixed offsets, so groups are traced
/// with no tests for edges, and the whole window is stepped as one run of words.
#[derive(Default)]
pub struct PaddedBitmap {
    /// The size of the cells, without the padding.
    pub size: Size,
    /// The words in a row, with its padding.
    pub stride: usize,
    /// The cells together with their padding.
    pub padded: Bitmap,
}

impl PaddedBitmap {
    /// Makes the bitmap all dead and of `size`. It keeps its memory, since fresh pages are slow.
    pub fn clear_to(&mut self, size: Size) {
        self.size = size;
        self.stride = (size.width.div_ceil(64) as usize + 1).max(LEAST_STRIDE);
        let padded_height = size.height + 2 * BORDER_ROWS as u64;
        self.padded.clear_to_exactly(Size::new(self.stride as u64 * 64, padded_height));
    }

    /// Replaces the cells by those of `window`, which goes on across any seam.
    pub fn read(&mut self, source: &mut CensusSource, window: Rect) -> Result<()> {
        self.clear_to(window.size());
        source.read(window, &mut self.padded, Point::new(0, BORDER_ROWS as i64))
    }

    /// Returns the word at `index`, which is as [`index_of`](Self::index_of) gives it.
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        self.padded.word(index)
    }

    /// Flips `cells` in the word at `index`.
    #[inline(always)]
    pub fn flip(&mut self, index: usize, cells: u64) {
        self.padded.set_word(index, self.word(index) ^ cells);
    }

    /// Replaces the cells by the generation after `last`. Cells beyond `last` are taken to stay
    /// dead.
    pub fn step_from(&mut self, last: &Self, rule_facts: &RuleFacts) {
        if self.size != last.size {
            self.clear_to(last.size);
        }
        let row_bytes = self.padded.stride();
        let start = BORDER_ROWS * row_bytes;
        let length = self.size.height as usize * row_bytes;
        let next =
            &mut self.padded.bytes_mut()[start..][..length.next_multiple_of(VECTOR_WORDS * 8)];
        step_small(
            &rule_facts.stepper,
            &last.padded.bytes()[start - row_bytes - SLACK_BYTES..],
            row_bytes,
            next,
        );
        // Cells that were born in the padding must die again.
        next[length..].fill(0);
        for row in next[..length].chunks_exact_mut(row_bytes) {
            row[row_bytes - 8..].fill(0);
        }
    }

    /// Adds the cells of `other`, which is of the same size.
    pub fn add(&mut self, other: &Self) {
        kernel::accelerated(
            #[inline(always)]
            || {
                self.padded.combine(
                    &other.padded,
                    #[inline(always)]
                    |own, theirs| own | theirs,
                )
            },
        );
    }

    /// Lists the cells of `area` that differ in `other`, as words with the places of their first
    /// cells.
    pub fn differences(&self, other: &Self, area: Rect) -> impl Iterator<Item = (Point, u64)> {
        // Most words are equal, so whole vectors of them are compared first. The words that are
        // left over after the last whole vector are in the padding.
        let own = self.padded.bytes().as_chunks::<8>().0.as_chunks::<VECTOR_WORDS>().0;
        let others = other.padded.bytes().as_chunks::<8>().0.as_chunks::<VECTOR_WORDS>().0;
        let vectors = own.iter().zip(others).enumerate();
        let unequal = vectors.filter(|(_, (own, others))| {
            let pairs = own.iter().zip(*others);
            pairs.fold(0, |all, (&a, &b)| all | u64::from_le_bytes(a) ^ u64::from_le_bytes(b)) != 0
        });
        let indexes = unequal.flat_map(|(at, _)| at * VECTOR_WORDS..(at + 1) * VECTOR_WORDS);
        indexes.filter(|&index| self.word(index) != other.word(index)).filter_map(move |index| {
            let at = self.place_of(index);
            let inside = Rect::new(at.x, at.y, 64, 1).intersection(area)?;
            let mask = bits::low_bits(inside.width as usize) << (inside.x - at.x);
            let changed = (self.word(index) ^ other.word(index)) & mask;
            (changed != 0).then_some((at, changed))
        })
    }

    /// Returns the 64 cells from `at` rightwards. Cells beyond the bitmap read as dead.
    #[inline(always)]
    pub fn word_at(&self, at: Point) -> u64 {
        self.padded.word_at(Point::new(at.x, at.y + BORDER_ROWS as i64))
    }

    /// Returns whether every cell of `figure` is alive here.
    pub fn has(&self, figure: &Figure) -> bool {
        figure.words().all(|(at, cells)| cells & !self.word_at(at) == 0)
    }

    /// Kills the cells of `figure`.
    pub fn erase(&mut self, figure: &Figure) {
        self.words_of(figure.bounds()).visit(|index, _| {
            self.flip(index, self.word(index) & figure.word_at(self.place_of(index)));
        });
    }

    /// Counts the live cells in `area`.
    pub fn population(&self, area: Rect) -> u64 {
        let mut alive = 0;
        self.words_of(area).visit(
            #[inline(always)]
            |index, mask| alive += u64::from((self.word(index) & mask).count_ones()),
        );
        alive
    }

    /// Returns the words that hold the cells of `area`, as far as it lies in the bitmap.
    pub fn words_of(&self, area: Rect) -> WordRange {
        let stride = self.stride;
        let whole = Rect::new(0, 0, (stride as u64 - 1) * 64, self.size.height);
        let area = area.intersection(whole).unwrap_or_default();
        let [top, bottom] = [area.y, area.bottom()].map(|y| (y as usize + BORDER_ROWS) * stride);
        let masks = word_masks(area.x as usize..area.right() as usize).collect();
        WordRange { row_starts: (top..bottom).step_by(stride), masks }
    }

    /// Returns the place of the first cell of the word at `index`.
    #[inline(always)]
    pub fn place_of(&self, index: usize) -> Point {
        let (index, stride) = (index as u32, self.stride as u32);
        Point::new(i64::from(index % stride) * 64, i64::from(index / stride) - BORDER_ROWS as i64)
    }

    /// Returns the index of the word that holds `cell`.
    #[inline(always)]
    pub fn index_of(&self, cell: Point) -> usize {
        (cell.y as usize + BORDER_ROWS) * self.stride + cell.x as usize / 64
    }
}

/// The words of a padded bitmap that hold some rectangle.
pub struct WordRange {
    /// The index of the first word of each row.
    row_starts: StepBy<Range<usize>>,
    /// The position in a row of each word, with a mask of its cells that lie in the rectangle.
    masks: Vec<(usize, u64)>,
}

impl WordRange {
    /// Calls `visit` for each word in reading order, with its index and the mask of its cells that
    /// lie in the rectangle for which this range was made.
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
