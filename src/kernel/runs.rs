//! Sets of rows of strips, by which the kernels say what changed and are told what to compute.
//!
//! A change *stirs* its rows in its own strip, and in a neighbouring strip if that is within a
//! sweep's reach. The next sweep computes the stirred rows and those within its reach of them.

use std::ops::Range;

use super::SWEEP;
use super::lanes::Lanes;
use super::strip::{GROUP_ROWS, STRIP_WIDTH, in_every_row};
use crate::geometry::{Rect, Size};

/// The columns of a strip from which a sweep reaches the strip on the left, and on the right.
const NEAR_LEFT: u16 = 0x0707;
const NEAR_RIGHT: u16 = 0xE0E0;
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
    /// Adds a vector of changed cells that starts at row `row` of the group.
    #[inline(always)]
    pub fn add<V: Lanes>(&mut self, cells: V, row: usize) {
        self.0[0] |= cells.and(in_every_row(NEAR_LEFT)).nonzero_fields() << row;
        self.0[1] |= cells.nonzero_fields() << row;
        self.0[2] |= cells.and(in_every_row(NEAR_RIGHT)).nonzero_fields() << row;
    }
}

/// A bit for each row of each strip of a sheet, and of one more strip on each side.
#[derive(Default)]
pub struct RowSet {
    words: Vec<u32>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    /// A strip has 2 to the power of this many words.
    shift: u32,
    strips: usize,
}

impl RowSet {
    /// Makes an empty set fit a sheet of `size`.
    pub fn fit(&mut self, size: Size) {
        self.strips = (size.width as usize).div_ceil(STRIP_WIDTH);
        self.shift = (size.height as usize / GROUP_ROWS + 3).next_power_of_two().ilog2();
        self.words.resize((self.strips + 2) << self.shift, 0);
        self.summary.resize(self.words.len().div_ceil(64), 0);
    }

    #[inline(always)]
    pub fn stir(&mut self, strip: usize, top: usize, Changes(changes): Changes) {
        for (side, rows) in changes.into_iter().enumerate() {
            let word = ((strip + side) << self.shift) + top / GROUP_ROWS;
            let rows = u64::from(rows) << (top % GROUP_ROWS);
            self.add_word(word, rows as u32);
            self.add_word(word + 1, (rows >> GROUP_ROWS) as u32);
        }
    }

    #[inline]
    pub fn add(&mut self, run: Run) {
        let (first, rows) =
            ((usize::from(run.strip) + 1) << self.shift, usize::from(run.top)..run.bottom.into());
        for word in rows.start / GROUP_ROWS..rows.end.div_ceil(GROUP_ROWS) {
            self.add_word(
                first + word,
                crate::bits::range_mask(rows.clone(), word * GROUP_ROWS) as u32,
            );
        }
    }

    #[inline(always)]
    fn add_word(&mut self, word: usize, rows: u32) {
        self.words[word] |= rows;
        self.summary[word / 64] |= u64::from(rows != 0) << (word % 64);
    }

    /// Empties the set into `runs`, strip by strip. Close rows are joined.
    #[inline(always)]
    pub fn drain(&mut self, runs: &mut Vec<Run>) {
        let count: usize = self.summary.iter().map(|bits| bits.count_ones() as usize).sum();
        runs.clear();
        runs.resize(count + 1, Run::default());
        // Slot 0 is for a run that nothing joins. A branch here would be taken at random.
        let (mut last, mut end, mut top) = (0, 0, 0);
        for (index, summary) in self.summary.iter_mut().enumerate() {
            let mut bits = std::mem::take(summary);
            while bits != 0 {
                let word = index * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let rows = std::mem::take(&mut self.words[word]);
                let start = word * GROUP_ROWS + rows.trailing_zeros() as usize;
                let is_new = last == 0 || start > end + LONGEST_GAP;
                last += usize::from(is_new);
                top = std::hint::select_unpredictable(is_new, start, top);
                end = (word + 1) * GROUP_ROWS - rows.leading_zeros() as usize;
                let strip = word >> self.shift;
                let origin = (strip << self.shift) * GROUP_ROWS;
                let strip = (strip as u16).wrapping_sub(1);
                runs[last] =
                    Run { strip, top: (top - origin) as u16, bottom: (end - origin) as u16 };
            }
        }
        runs.truncate(last + 1);
        let mut slot = 0..;
        runs.retain(|run| slot.next() != Some(0) && usize::from(run.strip) < self.strips);
    }
}
