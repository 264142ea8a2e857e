//! Finding groups of close cells in a window on the board, a word at a time.

use std::array;
use std::collections::VecDeque;

use super::canvas::Canvas;
use crate::cells::{Point, Rect, Size};
use crate::objects::figure::Figure;

/// Cells this far apart share a neighbour, so they can affect each other.
pub const LINK: usize = 2;
/// The cells of a word that are within that distance of another word.
const WORD_ENDS: u64 = 0b11 << 62 | 0b11;

/// Takes groups off a canvas, one after another.
pub struct GroupFinder<'a> {
    /// The cells that groups are made of.
    alive: &'a Canvas,
    /// The cells that live in this generation or the next, less the groups already taken. Groups
    /// that this keeps apart, and whose periods are 1 or 2, never touch.
    glue: &'a mut Canvas,
    limit: Size,
    /// Glue that is in the current group, and whose surroundings are yet to be looked at.
    frontier: VecDeque<(usize, u64)>,
    /// The live cells of the current group, by the place of their word.
    found: Vec<(Point, u64)>,
    group: Figure,
}

impl<'a> GroupFinder<'a> {
    /// Two cells are in one group if a chain of glue with steps of at most [`LINK`] joins them.
    /// The glue is made in place of `next`, the generation after `alive`.
    /// A group larger than `limit` is taken like any other, but not visited.
    pub fn new(alive: &'a Canvas, next: &'a mut Canvas, limit: Size) -> Self {
        next.add(alive);
        let (frontier, found, group) = Default::default();
        Self { alive, glue: next, limit, frontier, found, group }
    }

    /// Takes and visits each group that has glue in `area`.
    pub fn take_all_in(&mut self, area: Rect, mut visit: impl FnMut(&Figure)) {
        self.glue.words_of(area).visit(
            #[inline(always)]
            |index, mask| {
                while let fresh @ 1.. = self.glue.word(index) & mask {
                    let cell = fresh & fresh.wrapping_neg();
                    if self.take_compact_group(index, cell) || self.take_group(index, cell) {
                        visit(&self.group);
                    }
                }
            },
        );
    }

    /// The same, for glue among `cells`, which are the 64 from `at` on.
    #[inline(always)]
    pub fn take_at(&mut self, at: Point, cells: u64, mut visit: impl FnMut(&Figure)) {
        while let fresh @ 1.. = self.glue.word_at(at) & cells {
            let cell = Point::new(at.x + i64::from(fresh.trailing_zeros()), at.y);
            if self.take_group(self.glue.index_of(cell), 1 << (cell.x % 64)) {
                visit(&self.group);
            }
        }
    }

    /// How much glue the groups that have not been taken have in `area`.
    pub fn cells_in(&self, area: Rect) -> u64 {
        self.glue.population(area)
    }

    /// Makes the group around one cell `self.group`, if it has that cell in its top row, is at most
    /// four rows high and keeps clear of other words. Most of ash is like that, and needs no queue.
    #[inline(always)]
    fn take_compact_group(&mut self, index: usize, cell: u64) -> bool {
        let stride = self.glue.stride;
        let glue: [u64; 8] =
            array::from_fn(|row| self.glue.word(index + row * stride - 2 * stride));
        let first = glue[2] & widened(cell);
        let second = glue[3] & widened(first);
        let third = glue[4] & widened(first | second);
        let fourth = glue[5] & widened(second | third);
        let rows = [0, 0, 0, 0, first, second, third, fourth, 0, 0, 0, 0];
        let missed = (0..8).fold(0, |missed, row| {
            let near = rows[row..row + 5].iter().fold(0, |near, cells| near | cells);
            missed | glue[row] & widened(near) & !rows[row + 2]
        });
        let alive: [u64; 4] =
            array::from_fn(|row| self.alive.word(index + row * stride) & rows[row + 4]);
        let columns = alive[0] | alive[1] | alive[2] | alive[3];
        if missed | (first | second | third | fourth) & WORD_ENDS != 0 || columns == 0 {
            return false;
        }

        for row in 0..4 {
            self.glue.flip(index + row * stride, rows[row + 4]);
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

    /// Removes the group around one cell, and says whether it is small enough to be `self.group`.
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
        self.found.iter().for_each(|&(place, alive)| self.group.add_word(place, alive));
        true
    }

    /// Takes the glue near `cells`. What is in their own word is returned along with them.
    #[inline(always)]
    fn spread_from(&mut self, index: usize, mut cells: u64) -> u64 {
        while let more @ 1.. = self.glue.word(index) & widened(cells) {
            self.glue.flip(index, more);
            cells |= more;
        }
        let stride = self.glue.stride;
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

    #[inline(always)]
    fn take(&mut self, index: usize, mask: u64) {
        let cells = self.glue.word(index) & mask;
        if cells != 0 {
            self.glue.flip(index, cells);
            self.frontier.push_back((index, cells));
        }
    }
}

/// These cells, and those up to [`LINK`] to their left and right in the same word.
#[inline(always)]
fn widened(cells: u64) -> u64 {
    cells << 2 | cells << 1 | cells | cells >> 1 | cells >> 2
}
