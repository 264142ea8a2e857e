//! Sets of rows of strips, by which the kernels say what changed and are told what to compute.
//!
//! A change *stirs* its rows in its own strip, and in a neighbouring strip if that is within a
//! sweep's reach. The next sweep computes the stirred rows and those within its reach of them.

use std::ops::Range;

use super::SWEEP;
use super::lanes::Lanes;
use super::strip::{GROUP_BYTES, GROUP_ROWS, STRIP_WIDTH};
use crate::geometry::{Rect, Size};

/// The bits of either half of a field from which a sweep reaches the strip on the left, and on the right.
const NEAR_LEFT: u8 = 0x07;
const NEAR_RIGHT: u8 = 0xE0;
/// Stirred rows that are closer than this are cheaper to compute together, with the gap.
const LONGEST_GAP: usize = 4 * SWEEP;

/// Some rows of one strip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub strip: u16,
    pub top: u16,
    pub bottom: u16,
}

impl Run {
    /// The runs that cover `area`, which has no negative coordinate.
    pub fn over(area: Rect) -> impl Iterator<Item = Self> {
        let (top, bottom) = (area.y as u16, area.bottom() as u16);
        strips_over(area).map(move |strip| Self { strip: strip as u16, top, bottom })
    }

    #[inline]
    pub fn rect(self) -> Rect {
        let left = i64::from(self.strip) * STRIP_WIDTH as i64;
        Rect::new(left, self.top.into(), STRIP_WIDTH as u64, self.rows() as u64)
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        usize::from(self.bottom - self.top)
    }

    /// Its rows, and those within `reach` of them.
    #[inline(always)]
    pub fn rows_within(self, reach: usize) -> Range<usize> {
        usize::from(self.top).saturating_sub(reach)..usize::from(self.bottom) + reach
    }
}

/// The strips that hold any of `area`.
#[inline]
pub fn strips_over(area: Rect) -> Range<usize> {
    let end = if area.is_empty() { 0 } else { (area.right() as usize).div_ceil(STRIP_WIDTH) };
    area.x as usize / STRIP_WIDTH..end
}

/// The rows of one group that stir the strip on the left, their own, and that on the right.
#[derive(Clone, Copy, Default)]
pub struct Changes(pub [u32; 3]);

impl Changes {
    /// From the cells of a group that have changed.
    #[inline(always)]
    pub fn of<V: Lanes>(cells: &[u8; GROUP_BYTES]) -> Self {
        Self(V::rows_with_any(cells, [NEAR_LEFT, u8::MAX, NEAR_RIGHT]))
    }
}

/// Rows of a sheet's strips. Each *word* has the rows from the start of one group to the end of the
/// next, so any group of rows can be added to one word.
#[derive(Default)]
pub struct RowSet {
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    /// A strip has 2 to the power of this many words.
    shift: u32,
    strips: usize,
    /// The words that are being drained.
    found: Vec<u32>,
}

impl RowSet {
    /// Makes an empty set fit a sheet of `size`.
    #[inline]
    pub fn fit(&mut self, size: Size) {
        self.strips = (size.width as usize).div_ceil(STRIP_WIDTH);
        self.shift = (size.height as usize / GROUP_ROWS + 3).next_power_of_two().ilog2();
        self.words.resize(self.strips << self.shift, 0);
        self.summary.resize(self.words.len().div_ceil(64), 0);
    }

    #[inline(always)]
    pub fn stir(&mut self, strip: usize, top: usize, Changes([left, own, right]): Changes) {
        // Nothing lies beyond the sheet's sides, and its outer strips are stirred by their own rows.
        let sides = [strip.saturating_sub(1), strip, (strip + 1).min(self.strips - 1)];
        for (strip, rows) in sides.into_iter().zip([left, own, right]) {
            self.add_word(
                (strip << self.shift) + top / GROUP_ROWS,
                u64::from(rows) << (top % GROUP_ROWS),
            );
        }
    }

    #[inline(always)]
    pub fn add(&mut self, run: Run) {
        let (mut top, bottom) = (usize::from(run.top), usize::from(run.bottom));
        while top < bottom {
            let (word, end) = (top / GROUP_ROWS, bottom.min(top / GROUP_ROWS * GROUP_ROWS + 64));
            let rows = u64::MAX >> (64 - (end - top)) << (top % GROUP_ROWS);
            self.add_word((usize::from(run.strip) << self.shift) + word, rows);
            top = end;
        }
    }

    #[inline(always)]
    fn add_word(&mut self, word: usize, rows: u64) {
        self.words[word] |= rows;
        self.summary[word / 64] |= u64::from(rows != 0) << (word % 64);
    }

    /// Empties the set into `runs`, strip by strip. Close rows are joined.
    #[inline(always)]
    pub fn drain(&mut self, runs: &mut Vec<Run>) {
        let count = self.list_words();
        runs.clear();
        runs.resize(count, Run::default());
        // Branches would be taken at random, so each word rewrites the last run or starts the next.
        let (mut length, mut top, mut end) = (0, 0, 0);
        for &word in &self.found[..count] {
            let (word, rows) = (word as usize, std::mem::take(&mut self.words[word as usize]));
            let first = word * GROUP_ROWS + rows.trailing_zeros() as usize;
            let is_new = (length == 0) | (first > end + LONGEST_GAP);
            length += usize::from(is_new);
            top = std::hint::select_unpredictable(is_new, first, top.min(first));
            end = end.max(word * GROUP_ROWS + 64 - rows.leading_zeros() as usize);
            let (strip, origin) =
                (word >> self.shift, (word >> self.shift << self.shift) * GROUP_ROWS);
            runs[length - 1] = Run {
                strip: strip as u16,
                top: (top - origin) as u16,
                bottom: (end - origin) as u16,
            };
        }
        runs.truncate(length);
    }

    /// Empties the summary into `found`, and returns how many words that is.
    #[inline(always)]
    fn list_words(&mut self) -> usize {
        /// Writing this many whether they are there or not is quicker than asking.
        const AT_ONCE: usize = 4;
        self.found.resize(self.found.len().max(self.words.len() + AT_ONCE), 0);
        let mut count = 0;
        for (first, summary) in
            (0..).step_by(64).zip(&mut self.summary).filter(|(_, bits)| **bits != 0)
        {
            let mut bits = std::mem::take(summary);
            let mut next = count;
            count += bits.count_ones() as usize;
            while next < count {
                for word in &mut self.found[next..next + AT_ONCE] {
                    (*word, bits) = (first + bits.trailing_zeros(), bits & bits.wrapping_sub(1));
                }
                next += AT_ONCE;
            }
        }
        count
    }
}
