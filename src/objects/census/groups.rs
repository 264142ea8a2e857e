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

/// Finds the groups of a window one after another. A group is *taken* when it is found, so that it
/// is found only once.
pub struct GroupFinder<'a> {
    /// The cells that groups are made of.
    alive: &'a PaddedBitmap,
    /// The *linking* cells, which are alive in this generation or the next, less those of the
    /// groups already taken. Two groups with periods of 1 or 2 that these cells do not link will
    /// never touch.
    linking: &'a mut PaddedBitmap,
    /// The size of the largest group that is visited.
    limit: Size,
    /// Linking cells of the current group whose surroundings are yet to be looked at, each as the
    /// index of a word and some of its cells.
    frontier: VecDeque<(usize, u64)>,
    /// The live cells of the current group so far, as words with their places.
    found: Vec<(Point, u64)>,
    /// The group that was taken last. Its memory is reused.
    group: Figure,
}

impl<'a> GroupFinder<'a> {
    /// Prepares to find the groups of `alive`. Two cells are in one group if a chain of linking
    /// cells joins them, with steps of at most [`LINK`]. `next` is the generation after `alive`,
    /// and is overwritten with the linking cells. A group larger than `limit` is taken like any
    /// other, but is not visited.
    pub fn new(alive: &'a PaddedBitmap, next: &'a mut PaddedBitmap, limit: Size) -> Self {
        next.add(alive);
        let (frontier, found, group) = Default::default();
        Self { alive, linking: next, limit, frontier, found, group }
    }

    /// Takes and visits each group that has a linking cell in `area`.
    pub fn take_all_in(&mut self, area: Rect, mut visit: impl FnMut(&Figure)) {
        self.linking.words_of(area).visit(
            #[inline(always)]
            |index, mask| {
                while let fresh @ 1.. = self.linking.word(index) & mask {
                    let cell = fresh & fresh.wrapping_neg();
                    if self.take_compact_group(index, cell) || self.take_group(index, cell) {
                        visit(&self.group);
                    }
                }
            },
        );
    }

    /// Takes and visits each group that has a linking cell among `cells`, which are the 64 from
    /// `at` rightwards.
    #[inline(always)]
    pub fn take_at(&mut self, at: Point, cells: u64, mut visit: impl FnMut(&Figure)) {
        while let fresh @ 1.. = self.linking.word_at(at) & cells {
            let cell = Point::new(at.x + i64::from(fresh.trailing_zeros()), at.y);
            if self.take_group(self.linking.index_of(cell), 1 << (cell.x % 64)) {
                visit(&self.group);
            }
        }
    }

    /// Counts the linking cells in `area` of the groups that have not been taken.
    pub fn cells_in(&self, area: Rect) -> u64 {
        self.linking.population(area)
    }

    /// Takes the group around `cell`, a single bit of the word at `index`, into `self.group` by a
    /// fast path with no queue. That works if the cell is in the group's top row, and the group is
    /// at most four rows high and keeps clear of other words, as most of ash does. Returns whether
    /// it worked; if not, nothing has changed.
    #[inline(always)]
    fn take_compact_group(&mut self, index: usize, cell: u64) -> bool {
        let stride = self.linking.stride;
        let linking: [u64; 8] =
            array::from_fn(|row| self.linking.word(index + row * stride - 2 * stride));
        // `linking` has two rows above the cell and five below. The group is traced downwards.
        let first = linking[2] & widened(cell);
        let second = linking[3] & widened(first);
        let third = linking[4] & widened(first | second);
        let fourth = linking[5] & widened(second | third);
        let rows = [0, 0, 0, 0, first, second, third, fourth, 0, 0, 0, 0];
        // Any linking cell that is near the traced cells, but not among them, has been missed.
        let missed = (0..8).fold(0, |missed, row| {
            let near = rows[row..row + 5].iter().fold(0, |near, cells| near | cells);
            missed | linking[row] & widened(near) & !rows[row + 2]
        });
        let alive: [u64; 4] =
            array::from_fn(|row| self.alive.word(index + row * stride) & rows[row + 4]);
        let columns = alive[0] | alive[1] | alive[2] | alive[3];
        if missed | (first | second | third | fourth) & WORD_ENDS != 0 || columns == 0 {
            return false;
        }

        for row in 0..4 {
            self.linking.flip(index + row * stride, rows[row + 4]);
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

    /// Takes the group around `cell`, a single bit of the word at `index`. Returns whether the
    /// group has live cells and is within the limit, in which case it is in `self.group`.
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

    /// Takes the linking cells near `cells`, which are in the word at `index`. Those in other words
    /// join the frontier. Those in the same word are returned, together with `cells`.
    #[inline(always)]
    fn spread_from(&mut self, index: usize, mut cells: u64) -> u64 {
        while let more @ 1.. = self.linking.word(index) & widened(cells) {
            self.linking.flip(index, more);
            cells |= more;
        }
        let stride = self.linking.stride;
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

    /// Moves the linking cells under `mask` in the word at `index` to the frontier.
    #[inline(always)]
    fn take(&mut self, index: usize, mask: u64) {
        let cells = self.linking.word(index) & mask;
        if cells != 0 {
            self.linking.flip(index, cells);
            self.frontier.push_back((index, cells));
        }
    }
}

/// Returns `cells` together with those up to [`LINK`] to their left and right in the same word.
#[inline(always)]
fn widened(cells: u64) -> u64 {
    cells << 2 | cells << 1 | cells | cells >> 1 | cells >> 2
}
