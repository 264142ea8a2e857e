//! One of the generations that a small board keeps.

use std::ops::Range;

use super::row_flags::RowFlags;
use super::row_shape::{FIRST_BIT, RowShape, RowWord};
use crate::cells::{Rect, split_mix};
use crate::kernel::{SLACK_BYTES, accelerated};

/// The words before the first row and after the last one, which the kernel may read.
const SLACK_WORDS: usize = SLACK_BYTES / size_of::<RowWord>();

/// The cells of one generation, and what is known about its rows.
#[derive(Clone)]
pub struct Phase {
    shape: RowShape,
    height: usize,
    /// Slack, a halo row, the board's rows, another halo row, and more slack.
    words: Vec<RowWord>,
    /// The rows that may not follow from the phase before this one, and so must be computed when
    /// this phase next comes round.
    pub due: RowFlags,
    /// The rows that have changed since `row_hashes` was brought up to date.
    pub unhashed: RowFlags,
    row_hashes: Vec<u64>,
    /// The wrapping sum of `row_hashes`.
    hash: u64,
}

impl Phase {
    /// Returns `height` rows of dead cells. `due` are the rows that the rule would bring to life.
    pub fn new(shape: RowShape, height: usize, due: RowFlags) -> Self {
        Self {
            shape,
            height,
            words: vec![[0; 8]; (height + 2) * shape.words + 2 * SLACK_WORDS],
            due,
            unhashed: RowFlags::all(height),
            row_hashes: vec![0; height],
            hash: 0,
        }
    }

    /// Returns which of `self.words` hold `rows`.
    #[inline(always)]
    fn words_of(&self, rows: Range<usize>) -> Range<usize> {
        let start_of = |y: usize| SLACK_WORDS + (y + 1) * self.shape.words;
        start_of(rows.start)..start_of(rows.end)
    }

    /// Returns the words of `rows`, one row after another.
    #[inline(always)]
    pub fn rows(&self, rows: Range<usize>) -> &[RowWord] {
        &self.words[self.words_of(rows)]
    }

    /// Returns the words of `rows` for changing.
    #[inline(always)]
    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [RowWord] {
        let words = self.words_of(rows);
        &mut self.words[words]
    }

    /// Returns the words of all the board's rows.
    #[inline(always)]
    pub fn cells(&self) -> &[RowWord] {
        self.rows(0..self.height)
    }

    /// Returns the bytes that the kernel reads to compute the rows from `y` down.
    #[inline(always)]
    pub fn kernel_input(&self, y: usize) -> &[u8] {
        self.words[y * self.shape.words..].as_flattened()
    }

    /// Copies the last row to the halo above the first, and the first to the halo below the last.
    #[inline(always)]
    pub fn wrap_vertically(&mut self) {
        let first = self.words_of(0..1);
        let last = self.words_of(self.height - 1..self.height);
        self.words.copy_within(first, last.end);
        self.words.copy_within(last, SLACK_WORDS);
    }

    /// Returns a hash of the cells. It reads only the rows that have changed since the last call.
    pub fn hash(&mut self) -> u64 {
        for y in self.unhashed.ranges().flatten() {
            let places = (y * self.shape.words) as u64..;
            let row_hash = places
                .zip(self.rows(y..y + 1))
                .map(|(place, &word)| split_mix(u64::from_le_bytes(word), place))
                .fold(0, u64::wrapping_add);
            self.hash = self.hash.wrapping_sub(self.row_hashes[y]).wrapping_add(row_hash);
            self.row_hashes[y] = row_hash;
        }
        self.unhashed.clear();
        self.hash
    }

    /// Returns the number of live cells.
    pub fn population(&self) -> u64 {
        accelerated(
            #[inline(always)]
            || {
                let mut population = 0;
                for &word in self.cells() {
                    population += u64::from(u64::from_le_bytes(word).count_ones());
                }
                if self.shape.wraps {
                    for row in self.cells().chunks_exact(self.shape.words) {
                        population -= self.shape.halo_population(row);
                    }
                }
                population
            },
        )
    }

    /// Returns the smallest rectangle around the live cells, or `None` if there are none.
    pub fn live_bounds(&self) -> Option<Rect> {
        // A halo is alive only if a cell of the same row is, so it cannot mislead this search.
        let across = self.shape.words;
        let is_live = |word: &RowWord| *word != [0; 8];
        let top = self.cells().iter().position(is_live)? / across;
        let bottom = self.cells().iter().rposition(is_live)? / across + 1;

        // Each item is the x of a column of words, and which of its 64 columns have a live cell.
        let columns_in = |index: usize| {
            let down = self.rows(top..bottom)[index..].iter().step_by(across);
            let live = down.fold(0, |all, &word| all | u64::from_le_bytes(word));
            (index as i64 * 64 - FIRST_BIT as i64, live & self.shape.cell_mask(index))
        };
        let mut in_use = (0..across).map(columns_in).filter(|&(_, columns)| columns != 0);
        let (west_x, west) = in_use.next()?;
        let (east_x, east) = in_use.next_back().unwrap_or((west_x, west));
        let left = west_x + i64::from(west.trailing_zeros());
        let right = east_x + i64::from(east.ilog2()) + 1;
        Some(Rect::from_sides(left, top as i64, right, bottom as i64))
    }
}
