//! Rules: what becomes of a cell in each of the 512 neighbourhoods.

mod parse;
mod spec;

use std::fmt::{self, Display};

pub use spec::RuleSpec;

use crate::geometry::Point;
use crate::orientation::Orientation;

/// A neighbourhood is a number. Its nine cells, in reading order, are its bits from the highest down.
const NEIGHBOURHOODS: usize = 512;
const CENTRE: usize = 1 << 4;

/// A two-state rule on the eight nearest neighbours, written like `B3/S23`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The next state in each neighbourhood, a bit each.
    table: [u8; 64],
}

impl Rule {
    /// Conway's Game of Life, `B3/S23`.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3).unwrap();

    /// Whether a cell with this many live neighbours is alive in the next generation, wherever they are.
    pub fn next(self, alive: bool, neighbours: u8) -> bool {
        let is_such = |cells: &usize| {
            (cells & CENTRE != 0, (cells & !CENTRE).count_ones()) == (alive, neighbours.into())
        };
        neighbours <= 8 && (0..NEIGHBOURHOODS).filter(is_such).all(|cells| self.at(cells))
    }

    /// The next state of the centre of a neighbourhood.
    pub(crate) fn at(&self, neighbourhood: usize) -> bool {
        self.table[neighbourhood / 8] >> (neighbourhood % 8) & 1 == 1
    }

    pub(crate) fn from_fn(mut next: impl FnMut(usize) -> bool) -> Self {
        let mut byte = |byte: usize| (0..8).map(|bit| u8::from(next(byte * 8 + bit)) << bit).sum();
        Self { table: std::array::from_fn(&mut byte) }
    }

    /// Bit `n` of a mask stands for `n` live neighbours. `None` if either names a count above 8.
    pub(crate) const fn from_masks(birth: u16, survival: u16) -> Option<Self> {
        let (mut table, mut cells) = ([0; 64], 0);
        while cells < NEIGHBOURHOODS {
            let counts = if cells & CENTRE == 0 { birth } else { survival };
            table[cells / 8] |=
                ((counts >> (cells & !CENTRE).count_ones() & 1) as u8) << (cells % 8);
            cells += 1;
        }
        if (birth | survival) >> 9 == 0 { Some(Self { table }) } else { None }
    }

    /// The birth and survival masks, if only the number of neighbours matters.
    pub(crate) fn masks(self) -> Option<(u16, u16)> {
        let mask = |alive| (0..=8).map(|count| u16::from(self.next(alive, count)) << count).sum();
        Some((mask(false), mask(true)))
            .filter(|&(birth, survival)| Self::from_masks(birth, survival) == Some(self))
    }

    pub(crate) fn table(self) -> [u8; 64] {
        self.table
    }

    pub(crate) fn from_table(table: [u8; 64]) -> Self {
        Self { table }
    }

    /// Under a B0 rule empty space comes alive, so it can be neither skipped nor infinite.
    pub(crate) fn has_b0(self) -> bool {
        self.at(0)
    }

    /// Whether a pattern that is turned this way has its own future, turned the same way.
    pub(crate) fn has_symmetry(self, orientation: Orientation) -> bool {
        self == Self::from_fn(|cells| self.at(turned(cells, orientation)))
    }
}

fn turned(neighbourhood: usize, orientation: Orientation) -> usize {
    let moved = |bit: i64| {
        let Point { x, y } = orientation.apply(Point::new(1 - bit % 3, 1 - bit / 3));
        (neighbourhood >> bit & 1) << (4 - 3 * y - x)
    };
    (0..9).map(moved).sum()
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |alive: bool| -> String {
            (0..=8).filter(|&n| self.next(alive, n)).map(|n| char::from(b'0' + n)).collect()
        };
        write!(f, "B{}/S{}", digits(false), digits(true))
    }
}
