//! A window on the board as plain words, with operations on all of it at once.

use std::iter::StepBy;
use std::ops::Range;

use super::figure::{Figure, word_in};
use super::laws::{Laws, SLACK_WORDS, VECTOR_WORDS};
use crate::cells::{Point, Rect, Size, bits};
use crate::kernel;
use crate::store::word_masks;

/// Dead rows above and below a canvas, so that looking a few rows away from any cell stays inside it.
const BORDER_ROWS: usize = 5;
/// With rows of this many words, the border also holds all that a step reads beyond its rows.
const LEAST_STRIDE: usize = (SLACK_WORDS + VECTOR_WORDS).div_ceil(BORDER_ROWS - 1);

/// What one thread looks at a window with.
#[derive(Default)]
pub struct Canvases {
    pub alive: Canvas,
    /// What groups are taken from.
    pub glue: Canvas,
    /// Two generations after `alive`.
    pub later: Canvas,
}

/// A rectangle of cells as words, with a dead word after each row. Its top-left is at 0,0.
#[derive(Default)]
pub struct Canvas {
    pub size: Size,
    /// The words in a row.
    pub stride: usize,
    pub words: Vec<u64>,
}

impl Canvas {
    /// Makes it all dead, and of this size. It keeps its memory, since fresh pages are slow.
    pub fn clear_to(&mut self, size: Size) {
        (self.size, self.stride) = (size, (size.width.div_ceil(64) as usize + 1).max(LEAST_STRIDE));
        let length = self.stride * (size.height as usize + 2 * BORDER_ROWS);
        self.words.clear();
        self.words.reserve_exact(length);
        self.words.resize(length, 0);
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

    /// Makes it the generation after `last`. What lies beyond that is taken to be dead, and stays so.
    pub fn follow(&mut self, last: &Self, laws: &Laws) {
        if self.size != last.size {
            self.clear_to(last.size);
        }
        let Self { stride, ref mut words, .. } = *self;
        let (start, length) = (BORDER_ROWS * stride, words.len() - 2 * BORDER_ROWS * stride);
        let next = &mut words[start..][..length.next_multiple_of(VECTOR_WORDS)];
        laws.step(&last.words[start - stride - SLACK_WORDS..], stride, next);
        next[length..].fill(0);
        words.iter_mut().skip(stride - 1).step_by(stride).for_each(|padding| *padding = 0);
    }

    /// Adds the cells of `other`, which is of the same size.
    pub fn add(&mut self, other: &Self) {
        kernel::accelerated(
            #[inline(always)]
            || self.words.iter_mut().zip(&other.words).for_each(|(word, it)| *word |= it),
        );
    }

    /// The cells of `area` in which `other` differs, as words with their places.
    pub fn differences(&self, other: &Self, area: Rect) -> impl Iterator<Item = (Point, u64)> {
        let ((own, _), (others, _)) =
            (self.words.as_chunks::<VECTOR_WORDS>(), other.words.as_chunks::<VECTOR_WORDS>());
        // The words left over are in the border.
        let vectors = own.iter().zip(others).enumerate();
        let unequal =
            vectors.filter(|(_, (a, b))| a.iter().zip(*b).fold(0, |all, (a, b)| all | a ^ b) != 0);
        let indexes = unequal.flat_map(|(at, _)| at * VECTOR_WORDS..(at + 1) * VECTOR_WORDS);
        indexes.filter(|&index| self.words[index] != other.words[index]).filter_map(move |index| {
            let at = self.place_of(index);
            let inside = Rect::new(at.x, at.y, 64, 1).intersection(area)?;
            let mask = bits::low_bits(inside.width as usize) << (inside.x - at.x);
            let changed = (self.words[index] ^ other.words[index]) & mask;
            (changed != 0).then_some((at, changed))
        })
    }

    /// The 64 cells from `at` on. Those beyond the canvas are dead.
    #[inline(always)]
    pub fn word_at(&self, at: Point) -> u64 {
        match (at.y as u64) < self.size.height {
            true => word_in(&self.words[self.index_of(Point::new(0, at.y))..][..self.stride], at.x),
            false => 0,
        }
    }

    /// Whether every cell of `figure` is alive.
    pub fn has(&self, figure: &Figure) -> bool {
        figure.words().all(|(at, cells)| cells & !self.word_at(at) == 0)
    }

    /// Kills the cells of `figure`.
    pub fn erase(&mut self, figure: &Figure) {
        self.words_of(figure.bounds()).visit(|index, _| {
            self.words[index] &= !figure.word_at(self.place_of(index));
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

    /// The words that hold the cells of `area`, as far as it lies on the canvas.
    pub fn words_of(&self, area: Rect) -> Words {
        let stride = self.stride;
        let whole = Rect::new(0, 0, (stride as u64 - 1) * 64, self.size.height);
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

    /// The word that holds a cell of the canvas.
    #[inline(always)]
    pub fn index_of(&self, cell: Point) -> usize {
        (cell.y as usize + BORDER_ROWS) * self.stride + cell.x as usize / 64
    }
}

/// A rectangle of a canvas, as words.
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
