//! Rules: what becomes of a cell in each of the 512 neighbourhoods.

mod hensel;
mod map;
mod names;
mod neighbourhood;
mod parse;
mod spec;
#[cfg(test)]
mod tests;
mod totalistic;
mod unsupported;

use std::fmt::{self, Display};

pub(crate) use map::HexagonalRows;
pub(crate) use neighbourhood::Neighbourhood;
pub use spec::RuleSpec;

use crate::cells::{Orientation, Point};

/// A neighbourhood is a number. Its nine cells, in reading order, are its bits from the highest down.
const NEIGHBOURHOODS: usize = 512;
const CENTRE: usize = 1 << 4;

/// A two-state rule on the eight nearest neighbours, written as Golly writes it: `B3/S23`,
/// `B2-a/S12`, `B2/S34H`, `B2/S013V` or `MAP...`. Rules that do the same are equal.
///
/// ```
/// use lifeband::Rule;
///
/// let rule: Rule = "b2cekin_s12".parse()?;
/// assert_eq!(rule.to_string(), "B2-a/S12");
/// assert_eq!(rule, "Just Friends".parse()?);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The next state in each neighbourhood, a bit each.
    table: [u8; 64],
}

impl Rule {
    /// Conway's Game of Life, `B3/S23`.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3).unwrap();

    /// Whether a cell with this many live neighbours is alive in the next generation, wherever they are.
    /// For a rule that heeds their places, see [`next_in`](Self::next_in).
    pub fn next(self, alive: bool, neighbours: u8) -> bool {
        let is_such = |cells: &usize| {
            (cells & CENTRE != 0, (cells & !CENTRE).count_ones()) == (alive, neighbours.into())
        };
        neighbours <= 8 && (0..NEIGHBOURHOODS).filter(is_such).all(|cells| self.at(cells))
    }

    /// Whether the centre of three rows of three cells, top row first, is alive in the next generation.
    ///
    /// ```
    /// let rule: lifeband::Rule = "B2-a/S12".parse()?;
    /// let (o, x) = (false, true);
    /// // Two neighbours give birth, unless they are adjacent.
    /// assert!(rule.next_in([[x, o, x], [o, o, o], [o, o, o]]));
    /// assert!(!rule.next_in([[x, x, o], [o, o, o], [o, o, o]]));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn next_in(self, neighbourhood: [[bool; 3]; 3]) -> bool {
        let cells = neighbourhood.as_flattened().iter();
        self.at(cells.fold(0, |cells, &alive| cells << 1 | usize::from(alive)))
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

    /// Whether space that was empty at generation 0 is alive at `generation`, as Golly counts it. If
    /// the rule keeps a full neighbourhood alive, Golly takes it to be alive from the start.
    pub(crate) fn has_live_background(self, generation: u64) -> bool {
        let full_space_survives = self.at(NEIGHBOURHOODS - 1);
        self.has_b0() && (full_space_survives || generation % 2 == 1)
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

/// Golly's canonical form, in the simplest family that holds the rule: counts alone, then Hensel's
/// letters, then the shortest `MAP`.
impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let neighbourhood = Neighbourhood::of(*self);
        let lists = totalistic::print(*self, neighbourhood).or_else(|| hensel::print(*self));
        f.write_str(&lists.unwrap_or_else(|| map::print(*self, neighbourhood)))
    }
}
