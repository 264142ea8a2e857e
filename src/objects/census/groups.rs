//! Finding groups of close cells in a window on the board, a word at a time.

use std::array;
use std::collections::VecDeque;

use super::padded_bitmap::PaddedBitmap;
use crate::cells::{Point, Rect, Size};
use crate::objects::figure::Figure;

/// Cells this far apart share a neighbour, so they can affect each other.
pub const LINK: usize = 2;
/// The cells of a word that are within [`LINK`] of the next word on either side.
const WORD_ENDS: u64 = 0b11 << 62 | 0b11;

/// Finds the groups of a window one after another, for the census. A group is live cells that are
/// close enough to affect one another. A group is *taken* when it is found: it is erased from a
/// working copy, so that it is found only once.
pub struct GroupFinder<'a> {
    /// The cells that groups are made of.
    alive: &'a PaddedBitmap,
    /// The cells that are alive in this generation or the next, less those of the groups already
    /// found. If two groups have periods of 1 or 2, and these cells do not join them, they will
    /// never touch.
    now_or_next: &'a mut PaddedBitmap,
    /// The search passes over any group that is larger than this.
    limit: Size,
    /// The cells of the current group whose surroundings are yet to be searched, each as the index
    /// of a word and some of its cells.
    frontier: VecDeque<(usize, u64)>,
    /// The live cells of the current group so far, as words with their places.
    found: Vec<(Point, u64)>,
    /// The group that was taken last. Its memory is reused.
    group: Figure,
}

impl<'a> GroupFinder<'a> {
    /// Prepares to divide the cells of `alive` into groups that may affect one another. Two cells
    /// are in one group if a chain of cells that are alive now or in the next generation joins
    /// them, with steps of at most [`LINK`]. `next` is that next generation, and is overwritten. A
    /// group larger than `limit` is found like any other, but is not reported.
    pub fn new(alive: &'a PaddedBitmap, next: &'a mut PaddedBitmap, limit: Size) -> Self {
        next.add(alive);
        Self {
            alive,
            now_or_next: next,
            limit,
            frontier: VecDeque::new(),
            found: Vec::new(),
            group: Figure::default(),
        }
    }

    /// Calls `visit` with each group of nearby cells that has not been found before, and has a cell
    /// in `area` now or in the next generation.
    pub fn take_all_in(&mut self, area: Rect, mut visit: impl FnMut(&Figure)) {
        self.now_or_next.words_of(area).visit(
            #[inline(always)]
            |index, mask| {
                while let fresh @ 1.. = self.now_or_next.word(index) & mask {
                    let cell = fresh & fresh.wrapping_neg();
                    if self.take_compact_group(index, cell) || self.take_group(index, cell) {
                        visit(&self.group);
                    }
                }
            },
        );
    }

    /// Calls `visit` with each group of nearby cells that has not been found before, and has a cell
    /// among `cells` now or in the next generation. `cells` is a mask of the 64 cells from `at`
    /// rightwards.
    #[inline(always)]
    pub fn take_at(&mut self, at: Point, cells: u64, mut visit: impl FnMut(&Figure)) {
        while let fresh @ 1.. = self.now_or_next.word_at(at) & cells {
            let cell = Point::new(at.x + i64::from(fresh.trailing_zeros()), at.y);
            if self.take_group(self.now_or_next.index_of(cell), 1 << (cell.x % 64)) {
                visit(&self.group);
            }
        }
    }

    /// Counts the cells of `area` that are alive now or in the next generation, and belong to no
    /// group that has been found yet.
    pub fn cells_in(&self, area: Rect) -> u64 {
        self.now_or_next.population(area)
    }

    /// Takes the group around `cell`, a single bit of the word at `index`, into `self.group` by a
    /// fast path with no queue. That works if the cell is in the group's top row, and the group is
    /// at most four rows high and keeps clear of other words, as most of ash does. Returns whether
    /// it worked; if not, nothing has changed.
    #[inline(always)]
    fn take_compact_group(&mut self, index: usize, cell: u64) -> bool {
        let stride = self.now_or_next.stride;
        let now_or_next: [u64; 8] =
            array::from_fn(|row| self.now_or_next.word(index + row * stride - 2 * stride));
        // `now_or_next` has two rows above the cell and five below. The group is traced downwards.
        let first = now_or_next[2] & widened(cell);
        let second = now_or_next[3] & widened(first);
        let third = now_or_next[4] & widened(first | second);
        let fourth = now_or_next[5] & widened(second | third);
        let rows = [0, 0, 0, 0, first, second, third, fourth, 0, 0, 0, 0];
        // A cell that is alive now or next, and is near the traced cells but not among them,
        // belongs to the group and has been missed.
        let missed = (0..8).fold(0, |missed, row| {
            let near = rows[row..row + 5].iter().fold(0, |near, cells| near | cells);
            missed | now_or_next[row] & widened(near) & !rows[row + 2]
        });
        let alive: [u64; 4] =
            array::from_fn(|row| self.alive.word(index + row * stride) & rows[row + 4]);
        let columns = alive[0] | alive[1] | alive[2] | alive[3];
        if missed | (first | second | third | fourth) & WORD_ENDS != 0 || columns == 0 {
            return false;
        }

        for row in 0..4 {
            self.now_or_next.flip(index + row * stride, rows[row + 4]);
        }
        let in_use = (0..4).fold(0_u8, |in_use, row| in_use | u8::from(alive[row] != 0) << row);
        let (left, top) = (columns.trailing_zeros(), in_use.trailing_zeros() as usize);
        let place = self.alive.place_of(index);
        self.group.corner = Point::new(place.x + i64::from(left), place.y + top as i64);
        let size = Size::new(
            (columns.ilog2() + 1 - left).into(),
            u64::from(in_use.ilog2()) + 1 - top as u64,
        );
        let rows: [u64; 4] = array::from_fn(|row| alive[(row + top) % 4] >> left);
        self.group.shape.set_narrow_rows(size, rows);
        true
    }

    /// Finds the group of nearby cells around `cell`, a single bit of the word at `index`, by a
    /// flood fill that erases them from the working copy. Returns whether the group has live cells
    /// and is within the size limit, in which case it is in `self.group`.
    #[inline(always)]
    fn take_group(&mut self, index: usize, cell: u64) -> bool {
        let (mut left, mut top, mut right, mut bottom) = (i64::MAX, i64::MAX, 0, 0);
        let mut is_small = true;
        self.found.clear();
        self.take(index, cell);
        while let Some((index, cells)) = self.frontier.pop_front() {
            let alive = self.spread_from(index, cells) & self.alive.word(index);
            if alive != 0 && is_small {
                let place = self.alive.place_of(index);
                left = left.min(place.x + i64::from(alive.trailing_zeros()));
                right = right.max(place.x + 64 - i64::from(alive.leading_zeros()));
                (top, bottom) = (top.min(place.y), bottom.max(place.y + 1));
                is_small = (right - left) as u64 <= self.limit.width
                    && (bottom - top) as u64 <= self.limit.height;
                self.found.push((place, alive));
            }
        }
        if !is_small || self.found.is_empty() {
            return false;
        }
        self.group.clear_to(Rect::from_sides(left, top, right, bottom));
        for &(place, alive) in &self.found {
            self.group.add_word(place, alive);
        }
        true
    }

    /// Takes one step of the flood fill that finds a group. Every cell near `cells`, which are in
    /// the word at `index`, joins the group if it is alive now or in the next generation. New cells
    /// in other words are queued. New cells in the same word are returned, together with `cells`.
    #[inline(always)]
    fn spread_from(&mut self, index: usize, mut cells: u64) -> u64 {
        while let more @ 1.. = self.now_or_next.word(index) & widened(cells) {
            self.now_or_next.flip(index, more);
            cells |= more;
        }
        let stride = self.now_or_next.stride;
        let rows = [index - 2 * stride, index - stride, index + stride, index + 2 * stride];
        for row in rows {
            self.take(row, widened(cells));
        }
        let (westward, eastward) = (cells << 62 | cells << 63, cells >> 62 | cells >> 63);
        if westward | eastward != 0 {
            for row in rows.into_iter().chain([index]) {
                self.take(row - 1, westward);
                self.take(row + 1, eastward);
            }
        }
        cells
    }

    /// Adds to the current group the cells under `mask`, in the word at `index`, that are alive now
    /// or in the next generation. They are erased from the working copy, and queued to have their
    /// surroundings searched.
    #[inline(always)]
    fn take(&mut self, index: usize, mask: u64) {
        let cells = self.now_or_next.word(index) & mask;
        if cells != 0 {
            self.now_or_next.flip(index, cells);
            self.frontier.push_back((index, cells));
        }
    }
}

/// Returns `cells` together with those up to [`LINK`] to their left and right in the same word.
#[inline(always)]
fn widened(cells: u64) -> u64 {
    cells << 2 | cells << 1 | cells | cells >> 1 | cells >> 2
}
