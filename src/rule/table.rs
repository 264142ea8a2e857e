//! The table of a two-state rule on the eight nearest neighbours.

use std::fmt::{self, Display};

use super::{HexagonalRows, Neighbourhood, lists, map};
use crate::cells::{Orientation, Point};

/// The number of states of a neighbourhood. A state is written as a number whose bits, from the
/// highest down, are the nine cells in reading order.
pub const NEIGHBOURHOODS: usize = 512;
/// The bit of the centre cell in a neighbourhood's number.
pub const CENTRE: usize = 1 << 4;

/// What becomes of a dead or a live cell in each state of its eight nearest neighbours. A table is
/// a whole two-state rule, and it is all that the two-state kernels know of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleTable {
    /// One bit for each neighbourhood, which gives the centre's next state.
    table: [u8; 64],
}

impl RuleTable {
    /// Conway's Game of Life, `B3/S23`.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3).unwrap();

    /// Returns whether a cell with this many live neighbours is alive in the next generation,
    /// wherever those neighbours are.
    pub fn next(self, alive: bool, neighbours: u8) -> bool {
        let has_these_counts = |&cells: &usize| {
            let is_centre_alive = cells & CENTRE != 0;
            let live_neighbours = (cells & !CENTRE).count_ones();
            is_centre_alive == alive && live_neighbours == u32::from(neighbours)
        };
        neighbours <= 8 && (0..NEIGHBOURHOODS).filter(has_these_counts).all(|cells| self.at(cells))
    }

    /// Returns the next state of the centre of a neighbourhood, which is given by its number.
    pub fn at(&self, neighbourhood: usize) -> bool {
        self.table[neighbourhood / 8] >> (neighbourhood % 8) & 1 == 1
    }

    /// Builds a rule by asking `next` for the centre's next state in each neighbourhood.
    pub fn from_fn(mut next: impl FnMut(usize) -> bool) -> Self {
        let mut byte = |byte: usize| (0..8).map(|bit| u8::from(next(byte * 8 + bit)) << bit).sum();
        Self { table: std::array::from_fn(&mut byte) }
    }

    /// Builds a rule that only counts neighbours. Bit `n` of a mask stands for `n` live neighbours.
    /// Returns `None` if either mask has a count above 8.
    pub const fn from_masks(birth: u16, survival: u16) -> Option<Self> {
        if (birth | survival) >> 9 != 0 {
            return None;
        }
        let mut table = [0; 64];
        let mut cells = 0;
        while cells < NEIGHBOURHOODS {
            let counts = if cells & CENTRE == 0 { birth } else { survival };
            table[cells / 8] |=
                ((counts >> (cells & !CENTRE).count_ones() & 1) as u8) << (cells % 8);
            cells += 1;
        }
        Some(Self { table })
    }

    /// Returns the birth and survival masks, or `None` if more than the number of neighbours
    /// matters.
    pub fn masks(self) -> Option<(u16, u16)> {
        let mask = |alive| (0..=8).map(|count| u16::from(self.next(alive, count)) << count).sum();
        let (birth, survival) = (mask(false), mask(true));
        if Self::from_masks(birth, survival) == Some(self) { Some((birth, survival)) } else { None }
    }

    /// Returns the rule as 512 bits, which give the centre's next state for each neighbourhood.
    pub fn bits(self) -> [u8; 64] {
        self.table
    }

    /// Makes a rule from the 512 bits that [`Self::bits`] returns.
    pub fn from_bits(table: [u8; 64]) -> Self {
        Self { table }
    }

    /// Returns whether a dead cell with no live neighbour is born. Empty space then comes alive, so
    /// it can be neither skipped nor infinite.
    pub fn has_b0(self) -> bool {
        self.at(0)
    }

    /// Returns whether a live cell survives when all of its neighbours are alive.
    pub fn keeps_full_space(self) -> bool {
        self.at(NEIGHBOURHOODS - 1)
    }

    /// Returns the table that steps the complement of the cells if `is_input_complemented`, and
    /// gives the complement of the result if `is_output_complemented`.
    pub fn complemented(self, is_input_complemented: bool, is_output_complemented: bool) -> Self {
        let flipped = if is_input_complemented { NEIGHBOURHOODS - 1 } else { 0 };
        Self::from_fn(|cells| self.at(cells ^ flipped) != is_output_complemented)
    }

    /// Returns whether the rule is unchanged by `orientation`, so that a pattern which is rotated
    /// or reflected that way evolves into the same rotation or reflection of its future.
    pub fn has_symmetry(self, orientation: Orientation) -> bool {
        self == Self::from_fn(|cells| self.at(turned(cells, orientation)))
    }
}

/// Returns the number of a neighbourhood after it is rotated or reflected by `orientation`.
pub fn turned(neighbourhood: usize, orientation: Orientation) -> usize {
    let moved = |bit: i64| {
        let Point { x, y } = orientation.apply(Point::new(1 - bit % 3, 1 - bit / 3));
        (neighbourhood >> bit & 1) << (4 - 3 * y - x)
    };
    (0..9).map(moved).sum()
}

/// Prints Golly's canonical form, in the simplest notation that can express the rule: counts alone,
/// then Hensel's letters, then the shortest `MAP`.
impl Display for RuleTable {
    /// Writes the rule's canonical spelling, such as `B3/S23`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match lists::print(*self) {
            Some(([birth, survival], suffix)) => write!(f, "B{birth}/S{survival}{suffix}"),
            None => {
                f.write_str(&map::print(*self, Neighbourhood::of(*self), HexagonalRows::BottomUp))
            }
        }
    }
}
