//! Draws rare flips one by one, so that their cost follows their number and not the board's area.
//!
//! The board is divided into *parcels* of 128 by 128 cells. The number of flips in a parcel is
//! drawn from the binomial distribution, and then that many different cells are drawn evenly. That
//! is the same as letting each cell flip by itself.

use crate::cells::{Point, Rect, Size, split_mix};

/// The side of a parcel.
const PARCEL_SIDE: i64 = 128;
/// The number of cells in a parcel.
const PARCEL_CELLS: usize = (PARCEL_SIDE * PARCEL_SIDE) as usize;
/// The most flips that are drawn in one parcel. Flips are drawn here only for noise up to 1/128,
/// which flips 128 of a parcel's cells on average. This limit is 11 standard deviations above that,
/// so it cuts off a negligible part of the distribution.
const MOST_FLIPS: usize = 256;
/// A probability of 1, in the units of a draw.
const CERTAIN: u64 = 1 << 53;
/// The number of cells that one random word names.
const CELLS_PER_WORD: usize = 4;

/// A parcel of the board, by its row and column among the parcels.
#[derive(Clone, Copy)]
pub struct Parcel {
    row: i64,
    column: i64,
}

impl Parcel {
    /// Lists the parcels that hold any cell of `area`.
    pub fn over(area: Rect) -> impl Iterator<Item = Self> {
        let span = |start: i64, end: i64| {
            start.div_euclid(PARCEL_SIDE)..=(end - 1).div_euclid(PARCEL_SIDE)
        };
        let in_row = move |row| span(area.x, area.right()).map(move |column| Self { row, column });
        span(area.y, area.bottom()).flat_map(in_row)
    }

    /// Returns the parcel's cells on the board.
    pub fn rect(self) -> Rect {
        let corner = Point::new(self.column * PARCEL_SIDE, self.row * PARCEL_SIDE);
        Rect::at(corner, Size::new(PARCEL_SIDE as u64, PARCEL_SIDE as u64))
    }
}

/// One cell that flips.
#[derive(Clone, Copy, Default)]
pub struct Flip {
    /// The number that the caller gave the cell's parcel.
    pub owner: u16,
    /// The cell's number in its parcel, in reading order.
    cell: u16,
}

impl Flip {
    /// Returns the cell's column and row in its parcel.
    #[inline(always)]
    pub fn place(self) -> (u32, u32) {
        (u32::from(self.cell) % PARCEL_SIDE as u32, u32::from(self.cell) / PARCEL_SIDE as u32)
    }
}

/// The flips of some parcels.
pub struct FlipList {
    flips: [Flip; 4 * MOST_FLIPS],
    count: usize,
}

impl FlipList {
    /// Returns an empty list.
    pub fn new() -> Self {
        Self { flips: [Flip::default(); _], count: 0 }
    }

    /// Returns whether the flips of one more parcel are sure to fit.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.count + MOST_FLIPS <= self.flips.len()
    }

    /// Returns the flips, and leaves the list empty.
    #[inline(always)]
    pub fn take(&mut self) -> &[Flip] {
        &self.flips[..std::mem::take(&mut self.count)]
    }
}

/// The way to draw flips of one probability.
pub struct Scatter {
    /// For each `k`, the probability of at most `k` flips in a parcel, in units of 2^-53 and
    /// rounded up.
    at_most: [u64; MOST_FLIPS],
}

impl Scatter {
    /// Prepares to flip each cell with probability `noise`. The arithmetic has only operations that
    /// IEEE 754 defines exactly, so its results are the same on every machine.
    pub fn new(noise: f64) -> Self {
        let stays = 1.0 - noise;
        // The probability of exactly `k` flips starts as that of none.
        let mut exactly = stays;
        for _ in 0..PARCEL_CELLS.ilog2() {
            exactly *= exactly;
        }
        let mut total = 0.0;
        let mut at_most = [CERTAIN; MOST_FLIPS];
        for (k, threshold) in at_most.iter_mut().enumerate() {
            total += exactly;
            exactly = exactly * (PARCEL_CELLS - k) as f64 / (k + 1) as f64 * (1.0 - stays) / stays;
            // Rounding may leave the total just below 1 for good. The last count that adds to it
            // takes that gap, which would otherwise be a burst of the most flips.
            if total + exactly == total {
                break;
            }
            *threshold = (total * CERTAIN as f64).ceil() as u64;
        }
        Self { at_most }
    }

    /// Draws the flips of `parcel` from the random `state` of one generation, and adds them with
    /// this `owner` to `list`, which must have room.
    #[inline(always)]
    pub fn draw(&self, state: u64, parcel: Parcel, owner: u16, list: &mut FlipList) {
        let state = split_mix(split_mix(state, parcel.row as u64), parcel.column as u64);
        let chosen = split_mix(state, 0) >> 11;
        let room = &mut list.flips[list.count..];
        // Most parcels need only one word of cells, and are done without a branch that is hard to
        // predict.
        let first @ [a, b, c, d] = cells_in(split_mix(state, 1));
        let has_repeat = (a == b) | (a == c) | (a == d) | (b == c) | (b == d) | (c == d);
        if chosen >= self.at_most[CELLS_PER_WORD] || has_repeat {
            let count = self.at_most.partition_point(|&limit| chosen >= limit);
            draw_different_cells(state, owner, &mut room[..count]);
            list.count += count;
        } else {
            room[..CELLS_PER_WORD].copy_from_slice(&first.map(|cell| Flip { owner, cell }));
            list.count +=
                self.at_most[..CELLS_PER_WORD].iter().filter(|&&limit| chosen >= limit).count();
        }
    }
}

/// Fills `flips` with different cells, from the random `state` of their parcel.
fn draw_different_cells(state: u64, owner: u16, flips: &mut [Flip]) {
    let mut is_taken = [0_u64; PARCEL_CELLS / 64];
    let mut count = 0;
    for n in 1.. {
        for cell in cells_in(split_mix(state, n)) {
            let Some(flip) = flips.get_mut(count) else { return };
            *flip = Flip { owner, cell };
            let word = &mut is_taken[usize::from(cell) / 64];
            let bit = 1 << (cell % 64);
            count += usize::from(*word & bit == 0);
            *word |= bit;
        }
    }
}

/// Returns the numbers of the cells that a random `word` names, one in each 16 bits from the
/// lowest.
#[inline(always)]
fn cells_in(word: u64) -> [u16; CELLS_PER_WORD] {
    [0, 16, 32, 48].map(|shift| (word >> shift) as u16 % PARCEL_CELLS as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_draw_is_no_burst() {
        for (noise, most_plausible) in [(1e-12, 2), (1e-9, 3), (1e-7, 5), (1e-4, 22), (1e-3, 62)] {
            let flips = Scatter::new(noise).at_most.partition_point(|&limit| limit < CERTAIN);
            assert!((1..=most_plausible).contains(&flips), "{flips} flips at {noise}");
        }
    }
}
