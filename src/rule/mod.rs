//! Life-like rules: which neighbour counts give birth, and which let a cell survive.

mod parse;

use std::fmt::{self, Display};

pub use parse::RuleSpec;

/// A two-state rule on the eight nearest neighbours, written like `B3/S23`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Bit `n` is set if a dead cell with `n` live neighbours is born.
    birth: u16,
    /// Bit `n` is set if a live cell with `n` live neighbours survives.
    survival: u16,
}

impl Rule {
    /// Conway's Game of Life, `B3/S23`.
    pub const LIFE: Self = Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 };

    /// Whether a cell with this many live neighbours is alive in the next generation.
    pub fn next(self, alive: bool, neighbours: u8) -> bool {
        let counts = if alive { self.survival } else { self.birth };
        neighbours <= 8 && counts >> neighbours & 1 == 1
    }

    /// `None` if either mask names a count above 8.
    pub(crate) fn from_masks(birth: u16, survival: u16) -> Option<Self> {
        ((birth | survival) >> 9 == 0).then_some(Self { birth, survival })
    }

    /// The birth and survival masks.
    pub(crate) fn masks(self) -> (u16, u16) {
        (self.birth, self.survival)
    }

    /// The next state for each of the 512 neighbourhoods, a bit each. The nine cells, in reading
    /// order, are the bits of a neighbourhood's number from the highest down.
    pub(crate) fn table(self) -> [u8; 64] {
        const CENTRE: usize = 1 << 4;
        let next =
            |cells: usize| self.next(cells & CENTRE != 0, (cells & !CENTRE).count_ones() as u8);
        std::array::from_fn(|byte| (0..8).map(|bit| u8::from(next(byte * 8 + bit)) << bit).sum())
    }

    /// `None` if the table depends on more than the number of neighbours.
    pub(crate) fn from_table(table: [u8; 64]) -> Option<Self> {
        let counts = |centre: usize| {
            let next = |count: usize| {
                let neighbours = (1 << count) - 1;
                let cells = neighbours >> 4 << 5 | centre << 4 | neighbours & 15;
                u16::from(table[cells / 8] >> (cells % 8) & 1) << count
            };
            (0..=8).map(next).sum()
        };
        Some(Self { birth: counts(0), survival: counts(1) }).filter(|rule| rule.table() == table)
    }

    /// Under a B0 rule empty space comes alive, so it can be neither skipped nor infinite.
    pub(crate) fn has_b0(self) -> bool {
        self.next(false, 0)
    }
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
