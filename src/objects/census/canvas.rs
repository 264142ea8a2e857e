//! A window on the board as plain words, with operations on all of it at once.

use std::iter::StepBy;
use std::ops::Range;

use super::laws::Laws;
use crate::cells::{Bitmap, Point, Rect, Size, bits};
use crate::error::Result;
use crate::kernel::{self, SLACK_BYTES, VECTOR_WORDS, step_small};
use crate::objects::figure::Figure;
use crate::store::{WindowReader, word_masks};

/// Dead rows above and below a canvas, so that looking a few rows away from any cell stays inside it.
const BORDER_ROWS: usize = 5;
/// With rows of this many words, the border also holds all that a step reads beyond its rows.
const LEAST_STRIDE: usize = (SLACK_BYTES / 8 + VECTOR_WORDS).div_ceil(BORDER_ROWS - 1);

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
    pub padded: Bitmap,
}

impl Canvas {
    /// Makes it all dead, and of this size. It keeps its memory, since fresh pages are slow.
    pub fn clear_to(&mut self, size: Size) {
        self.size = size;
        self.stride = (size.width.div_ceil(64) as usize + 1).max(LEAST_STRIDE);
        let padded_height = size.height + 2 * BORDER_ROWS as u64;
        self.padded.clear_to_exactly(Size::new(self.stride as u64 * 64, padded_height));
    }

    /// Replaces the cells by those of `window`, which goes on across any seam.
    pub fn read(&mut self, reader: &mut WindowReader, window: Rect) -> Result<()> {
        self.clear_to(window.size());
        // Going from left to right leaves the reader with the blocks that the next window shares.
        let mut pieces: Vec<_> = reader.board().grid().pieces(window).collect();
        pieces.sort_by_key(|piece| piece.within_window.x);
        reader.read(pieces, &mut self.padded, Point::new(0, BORDER_ROWS as i64))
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

    /// Makes it the generation after `last`. What lies beyond that is taken to be dead, and stays so.
    pub fn follow(&mut self, last: &Self, laws: &Laws) {
        if self.size != last.size {
            self.clear_to(last.size);
        }
        let row_bytes = self.padded.stride();
        let start = BORDER_ROWS * row_bytes;
        let length = self.size.height as usize * row_bytes;
        let next =
            &mut self.padded.bytes_mut()[start..][..length.next_multiple_of(VECTOR_WORDS * 8)];
        step_small(
            &laws.stepper,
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

    /// The cells of `area` in which `other` differs, as words with their places.
    pub fn differences(&self, other: &Self, area: Rect) -> impl Iterator<Item = (Point, u64)> {
        // Most words are equal, so whole vectors of them are compared first. The words that are left
        // over after the last whole vector are in the padding.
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

    /// The 64 cells from `at` on. Those beyond the canvas are dead.
    #[inline(always)]
    pub fn word_at(&self, at: Point) -> u64 {
        self.padded.word_at(Point::new(at.x, at.y + BORDER_ROWS as i64))
    }

    /// Whether every cell of `figure` is alive.
    pub fn has(&self, figure: &Figure) -> bool {
        figure.words().all(|(at, cells)| cells & !self.word_at(at) == 0)
    }

    /// Kills the cells of `figure`.
    pub fn erase(&mut self, figure: &Figure) {
        self.words_of(figure.bounds()).visit(|index, _| {
            self.flip(index, self.word(index) & figure.word_at(self.place_of(index)));
        });
    }

    /// The number of live cells in `area`.
    pub fn population(&self, area: Rect) -> u64 {
        let mut alive = 0;
        self.words_of(area).visit(
            #[inline(always)]
            |index, mask| alive += u64::from((self.word(index) & mask).count_ones()),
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
