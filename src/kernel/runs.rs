//! Sets of rows of strips, by which the kernels say what changed and are told what to compute.
//!
//! A change *stirs* its rows in its own strip, and in a neighbouring strip if that is within a
//! sweep's reach. The next sweep computes the stirred rows and those within its reach of them.

use std::ops::Range;

use super::SWEEP;
use super::lanes::Lanes;
use super::strip::{GROUP_BYTES, GROUP_ROWS, STRIP_WIDTH};
use crate::cells::{Rect, Size};

/// The bits of either half of a field from which a sweep reaches the strip on the left, and on the right.
const NEAR_LEFT: u8 = 0x07;
const NEAR_RIGHT: u8 = 0xE0;
/// Stirred rows that are closer than this are cheaper to compute together, with the gap.
const LONGEST_GAP: u32 = 4 * SWEEP as u32;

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
    pub fn rows_near(self, reach: usize) -> Range<usize> {
        usize::from(self.top).saturating_sub(reach)..usize::from(self.bottom) + reach
    }
}

/// The strips that hold any of `area`.
#[inline]
pub fn strips_over(area: Rect) -> Range<usize> {
    let end = if area.is_empty() { 0 } else { (area.right() as usize).div_ceil(STRIP_WIDTH) };
    area.x as usize / STRIP_WIDTH..end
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

    /// Makes ready for the changes in a strip, group by group from row `top` down.
    #[inline(always)]
    pub fn stirrer(&mut self, strip: usize, top: usize) -> Stirrer<'_> {
        let (own, apart) = ((strip << self.shift) + top / GROUP_ROWS, 1 << self.shift);
        // Nothing lies beyond the sheet's sides, and its outer strips are stirred by their own rows.
        let left = if strip > 0 { own - apart } else { own };
        let right = if strip + 1 < self.strips { own + apart } else { own };
        let (words, summary) = (&mut self.words[..], &mut self.summary[..]);
        Stirrer { words, summary, next: [left, own, right], offset: top % GROUP_ROWS }
    }

    #[inline(always)]
    pub fn add(&mut self, run: Run) {
        let (mut top, bottom) = (usize::from(run.top), usize::from(run.bottom));
        while top < bottom {
            let (word, end) = (top / GROUP_ROWS, bottom.min(top / GROUP_ROWS * GROUP_ROWS + 64));
            let rows = u64::MAX >> (64 - (end - top)) << (top % GROUP_ROWS);
            add_word(
                &mut self.words,
                &mut self.summary,
                (usize::from(run.strip) << self.shift) + word,
                rows,
            );
            top = end;
        }
    }

    /// Empties the set into `runs`, strip by strip. Close rows are joined.
    #[inline(always)]
    pub fn drain(&mut self, runs: &mut Vec<Run>) {
        let (count, shift) = (self.list_words(), self.shift);
        runs.resize(count, Run::default());
        let (words, joined) = (&mut self.words[..], &mut runs[..]);
        // Branches would be taken at random, so each word rewrites the last run or starts the next.
        // Rows are counted on through all strips, from far enough out for the first word to be new.
        let (mut last, mut top, mut end) = (usize::MAX, 0, 0);
        let strip_rows = (GROUP_ROWS as u32) << shift;
        for &word in &self.found[..count] {
            let rows = std::mem::take(&mut words[word as usize]);
            let start = strip_rows + word * GROUP_ROWS as u32;
            let first = start + rows.trailing_zeros();
            let is_new = first > end + LONGEST_GAP;
            last = last.wrapping_add(is_new.into());
            top = std::hint::select_unpredictable(is_new, first, top.min(first));
            end = end.max(start + 64 - rows.leading_zeros());
            let row = |row: u32| (row & (strip_rows - 1)) as u16;
            joined[last] = Run { strip: (word >> shift) as u16, top: row(top), bottom: row(end) };
        }
        runs.truncate(last.wrapping_add(1));
    }

    /// Empties the summary into `found`, and returns how many words that is.
    #[inline(always)]
    fn list_words(&mut self) -> usize {
        /// Writing this many whether they are there or not is quicker than asking.
        const AT_ONCE: usize = 4;
        self.found.resize(self.found.len().max(self.words.len() + AT_ONCE), 0);
        let (found, mut count) = (&mut self.found[..], 0);
        for (index, summary) in self.summary.iter_mut().enumerate().filter(|(_, bits)| **bits != 0)
        {
            let (first, mut bits) = (64 * index as u32, std::mem::take(summary));
            let mut next = count;
            count += bits.count_ones() as usize;
            while next < count {
                for word in &mut found[next..next + AT_ONCE] {
                    (*word, bits) = (first + bits.trailing_zeros(), bits & bits.wrapping_sub(1));
                }
                next += AT_ONCE;
            }
        }
        count
    }
}

#[inline(always)]
fn add_word(words: &mut [u64], summary: &mut [u64], word: usize, rows: u64) {
    words[word] |= rows;
    summary[word / 64] |= u64::from(rows != 0) << (word % 64);
}

/// Adds the changes down one strip to a [`RowSet`].
pub struct Stirrer<'a> {
    words: &'a mut [u64],
    summary: &'a mut [u64],
    /// The words of the next group: on the left, in the strip, and on the right.
    next: [usize; 3],
    /// The bit at which groups start in their words.
    offset: usize,
}

impl Stirrer<'_> {
    /// Takes the cells of the next group that have changed, and says whether any has.
    #[inline(always)]
    pub fn stir<V: Lanes>(&mut self, flips: &[u8; GROUP_BYTES]) -> bool {
        let rows = V::rows_with_any(flips, [NEAR_LEFT, u8::MAX, NEAR_RIGHT]);
        for (word, rows) in self.next.iter_mut().zip(rows) {
            add_word(self.words, self.summary, *word, u64::from(rows) << self.offset);
            *word += 1;
        }
        rows[1] != 0
    }
}
