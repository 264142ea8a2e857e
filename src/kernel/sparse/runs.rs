//! Runs and sets of rows. With these the kernels report what changed, and are told what to compute.
//!
//! A changed cell makes its row *active* in its own strip. It does so in a neighbouring strip too
//! if that strip is at most [`SWEEP`] columns away, because a change spreads one cell per
//! generation. The next sweep computes the active rows, and the rows within [`SWEEP`] of them.

use std::ops::Range;

use super::strip::{GROUP_BYTES, GROUP_ROWS, STRIP_WIDTH};
use crate::cells::{Rect, Size};
use crate::kernel::SWEEP;
use crate::kernel::lanes::Lanes;

/// The bits, in both bytes of a strip's 16-bit row, of the six columns nearest the strip on the
/// left.
const NEAR_LEFT: u8 = 0x07;
/// The bits, in both bytes of a strip's 16-bit row, of the six columns nearest the strip on the
/// right.
const NEAR_RIGHT: u8 = 0xE0;
/// Active rows that are at most this far apart are joined into one run, because computing the gap
/// is cheaper than computing two sets of margins.
const LONGEST_GAP: u32 = 4 * SWEEP as u32;

/// A *run*: the rows `top..bottom` of one strip of a sheet. The sparse kernel is given the active
/// rows as runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub strip: u16,
    pub top: u16,
    pub bottom: u16,
}

impl Run {
    /// Returns one run for each strip that `area` overlaps. The area must have no negative
    /// coordinate.
    pub fn over(area: Rect) -> impl Iterator<Item = Self> {
        let (top, bottom) = (area.y as u16, area.bottom() as u16);
        strips_over(area).map(move |strip| Self { strip: strip as u16, top, bottom })
    }

    /// Returns the run's cells as a rectangle of the sheet.
    #[inline]
    pub fn rect(self) -> Rect {
        let left = i64::from(self.strip) * STRIP_WIDTH as i64;
        Rect::new(left, self.top.into(), STRIP_WIDTH as u64, self.rows() as u64)
    }

    /// Returns the number of rows in this range of a strip.
    #[inline(always)]
    pub fn rows(self) -> usize {
        usize::from(self.bottom - self.top)
    }

    /// Returns the run's rows, extended by `reach` rows above and below.
    #[inline(always)]
    pub fn rows_near(self, reach: usize) -> Range<usize> {
        usize::from(self.top).saturating_sub(reach)..usize::from(self.bottom) + reach
    }
}

/// Returns the numbers of the strips that `area` overlaps.
#[inline]
pub fn strips_over(area: Rect) -> Range<usize> {
    let end = if area.is_empty() { 0 } else { (area.right() as usize).div_ceil(STRIP_WIDTH) };
    area.x as usize / STRIP_WIDTH..end
}

/// A set of rows of a sheet's strips, stored as one bit per row.
///
/// Each strip has a 64-bit word for each 32 of its rows. The words overlap, so that any 32
/// consecutive rows can be added by changing a single word:
///
/// ```text
/// row      0        32       64       96
/// word 0   [-----------------)
/// word 1            [-----------------)
/// ```
#[derive(Default)]
pub struct RowSet {
    /// The words of all strips. Word `n` of strip `s` is at `(s << shift) + n`.
    words: Vec<u64>,
    /// One bit for each word, set if the word is not zero. It lets a drain skip empty words
    /// quickly.
    summary: Vec<u64>,
    /// The base-2 logarithm of the number of words per strip.
    shift: u32,
    strips: usize,
    /// A scratch list of the indices of the non-zero words, used during a drain.
    found: Vec<u32>,
}

impl RowSet {
    /// Resizes the set, which must be empty, for a sheet of `size`.
    #[inline]
    pub fn fit(&mut self, size: Size) {
        self.strips = (size.width as usize).div_ceil(STRIP_WIDTH);
        self.shift = (size.height as usize / GROUP_ROWS + 3).next_power_of_two().ilog2();
        self.words.resize(self.strips << self.shift, 0);
        self.summary.resize(self.words.len().div_ceil(64), 0);
    }

    /// Returns a cursor that marks the changed rows of `strip` as active, 32 rows at a time from
    /// row `top` down.
    #[inline(always)]
    pub fn activator(&mut self, strip: usize, top: usize) -> RowActivator<'_> {
        let own = (strip << self.shift) + top / GROUP_ROWS;
        let apart = 1 << self.shift;
        // An outermost strip stands in for its missing neighbour. That adds no extra rows, because
        // the strip's own changes activate the same rows anyway.
        let left = if strip > 0 { own - apart } else { own };
        let right = if strip + 1 < self.strips { own + apart } else { own };
        let (words, summary) = (&mut self.words[..], &mut self.summary[..]);
        RowActivator { words, summary, next: [left, own, right], offset: top % GROUP_ROWS }
    }

    /// Adds all rows of `run` to the set.
    #[inline(always)]
    pub fn add(&mut self, run: Run) {
        let (mut top, bottom) = (usize::from(run.top), usize::from(run.bottom));
        while top < bottom {
            let word = top / GROUP_ROWS;
            let end = bottom.min(word * GROUP_ROWS + 64);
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

    /// Hands over the active rows for the next sweep: empties the set, and replaces `runs` with
    /// ranges of its rows, ordered by strip and then by row. Rows that are close together are
    /// joined into one range.
    #[inline(always)]
    pub fn drain(&mut self, runs: &mut Vec<Run>) {
        let count = self.list_words();
        let shift = self.shift;
        runs.resize(count, Run::default());
        let words = &mut self.words[..];
        let joined = &mut runs[..];
        // This loop avoids branches, which would be unpredictable. Every word writes a run: it
        // either extends the run at index `last` or starts the next one. Rows are numbered as if
        // all strips were stacked, beginning one strip down so that the first word always starts a
        // run.
        let mut last = usize::MAX;
        let (mut top, mut end) = (0, 0);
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

    /// Finds where the set has any rows, as the first stage of [`Self::drain`]. It lists the
    /// indices of the non-zero words in `found`, clears the summary, and returns how many indices
    /// there are.
    #[inline(always)]
    fn list_words(&mut self) -> usize {
        /// Indices are written this many at a time, which is quicker than testing for each. Any
        /// excess is overwritten or ignored.
        const AT_ONCE: usize = 4;
        self.found.resize(self.found.len().max(self.words.len() + AT_ONCE), 0);
        let found = &mut self.found[..];
        let mut count = 0;
        for (index, summary) in self.summary.iter_mut().enumerate().filter(|(_, bits)| **bits != 0)
        {
            let first = 64 * index as u32;
            let mut bits = std::mem::take(summary);
            let mut next = count;
            count += bits.count_ones() as usize;
            while next < count {
                for word in &mut found[next..next + AT_ONCE] {
                    *word = first + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                next += AT_ONCE;
            }
        }
        count
    }
}

/// Sets the bits `rows` in one word of a [`RowSet`], and updates the summary.
#[inline(always)]
fn add_word(words: &mut [u64], summary: &mut [u64], word: usize, rows: u64) {
    words[word] |= rows;
    summary[word / 64] |= u64::from(rows != 0) << (word % 64);
}

/// A cursor that moves down one strip and adds the rows that changed to a [`RowSet`].
pub struct RowActivator<'a> {
    words: &'a mut [u64],
    summary: &'a mut [u64],
    /// The indices of the words for the next 32 rows, in the left strip, this strip and the right
    /// strip.
    next: [usize; 3],
    /// The bit at which each 32 rows start in their word.
    offset: usize,
}

impl RowActivator<'_> {
    /// Marks as active those of the strip's next 32 rows in which a cell changed, and moves the
    /// cursor down past them. `flips` has a bit set for each changed cell. A change near a side
    /// also activates that row of the neighbouring strip. Returns whether any cell changed.
    #[inline(always)]
    pub fn activate_changed<V: Lanes>(&mut self, flips: &[u8; GROUP_BYTES]) -> bool {
        let rows = V::rows_with_any(flips, [NEAR_LEFT, u8::MAX, NEAR_RIGHT]);
        for (word, rows) in self.next.iter_mut().zip(rows) {
            add_word(self.words, self.summary, *word, u64::from(rows) << self.offset);
            *word += 1;
        }
        rows[1] != 0
    }
}
