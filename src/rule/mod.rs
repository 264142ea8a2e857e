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
