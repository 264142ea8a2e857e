//! Rules and their spellings. A rule says what becomes of a cell in each of the 512 states of its
//! neighbourhood. This folder knows nothing of boards, or of how cells are stepped.
//!
//! - `parse` works out which notation a text is in. `totalistic`, `hensel` and `map` each read and
//!   print one notation, and `names` lists the well-known names.
//! - `unsupported` recognises kinds of rule that lifeband cannot run, for clearer errors.
//! - `neighbourhood` says which of the nine cells a rule looks at.
//! - `spec` adds the suffix that names a grid, such as `:T64,48`.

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

/// The number of states of a neighbourhood. A state is written as a number whose bits, from the
/// highest down, are the nine cells in reading order.
const NEIGHBOURHOODS: usize = 512;
/// The bit of the centre cell in a neighbourhood's number.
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
    /// One bit for each neighbourhood, which gives the centre's next state.
    table: [u8; 64],
}

impl Rule {
    /// Conway's Game of Life, `B3/S23`.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3).unwrap();

    /// Returns whether a cell with this many live neighbours is alive in the next generation,
    /// wherever those neighbours are. For a rule that depends on their places, see
    /// [`next_in`](Self::next_in).
    pub(crate) fn next(self, alive: bool, neighbours: u8) -> bool {
        let has_these_counts = |&cells: &usize| {
            let is_centre_alive = cells & CENTRE != 0;
            let live_neighbours = (cells & !CENTRE).count_ones();
            is_centre_alive == alive && live_neighbours == u32::from(neighbours)
        };
        neighbours <= 8 && (0..NEIGHBOURHOODS).filter(has_these_counts).all(|cells| self.at(cells))
    }

    /// Returns whether the centre of three rows of three cells, top row first, is alive in the next
    /// generation.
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

    /// Returns the next state of the centre of a neighbourhood, which is given by its number.
    pub(crate) fn at(&self, neighbourhood: usize) -> bool {
        self.table[neighbourhood / 8] >> (neighbourhood % 8) & 1 == 1
    }

    /// Builds a rule by asking `next` for the centre's next state in each neighbourhood.
    pub(crate) fn from_fn(mut next: impl FnMut(usize) -> bool) -> Self {
        let mut byte = |byte: usize| (0..8).map(|bit| u8::from(next(byte * 8 + bit)) << bit).sum();
        Self { table: std::array::from_fn(&mut byte) }
    }

    /// Builds a rule that only counts neighbours. Bit `n` of a mask stands for `n` live neighbours.
    /// Returns `None` if either mask has a count above 8.
    pub(crate) const fn from_masks(birth: u16, survival: u16) -> Option<Self> {
        let mut table = [0; 64];
        let mut cells = 0;
        while cells < NEIGHBOURHOODS {
            let counts = if cells & CENTRE == 0 { birth } else { survival };
            table[cells / 8] |=
                ((counts >> (cells & !CENTRE).count_ones() & 1) as u8) << (cells % 8);
            cells += 1;
        }
        if (birth | survival) >> 9 == 0 { Some(Self { table }) } else { None }
    }

    /// Returns the birth and survival masks, or `None` if more than the number of neighbours
    /// matters.
    pub(crate) fn masks(self) -> Option<(u16, u16)> {
        let mask = |alive| (0..=8).map(|count| u16::from(self.next(alive, count)) << count).sum();
        let (birth, survival) = (mask(false), mask(true));
        if Self::from_masks(birth, survival) == Some(self) { Some((birth, survival)) } else { None }
    }

    /// Returns the rule as 512 bits, which give the centre's next state for each neighbourhood.
    pub(crate) fn table(self) -> [u8; 64] {
        self.table
    }

    /// Makes a rule from the 512 bits that [`Self::table`] returns.
    pub(crate) fn from_table(table: [u8; 64]) -> Self {
        Self { table }
    }

    /// Returns whether a dead cell with no live neighbour is born. Empty space then comes alive, so
    /// it can be neither skipped nor infinite.
    pub(crate) fn has_b0(self) -> bool {
        self.at(0)
    }

    /// Returns whether space that was empty at generation 0 is alive at `generation`, as Golly
    /// counts it. If a B0 rule keeps a full neighbourhood alive, Golly takes space to be alive from
    /// the start.
    pub(crate) fn has_live_background(self, generation: u64) -> bool {
        let full_space_survives = self.at(NEIGHBOURHOODS - 1);
        self.has_b0() && (full_space_survives || generation % 2 == 1)
    }

    /// Returns whether the rule is unchanged by `orientation`, so that a pattern which is rotated
    /// or reflected that way evolves into the same rotation or reflection of its future.
    pub(crate) fn has_symmetry(self, orientation: Orientation) -> bool {
        self == Self::from_fn(|cells| self.at(turned(cells, orientation)))
    }
}

/// Returns the number of a neighbourhood after it is rotated or reflected by `orientation`.
fn turned(neighbourhood: usize, orientation: Orientation) -> usize {
    let moved = |bit: i64| {
        let Point { x, y } = orientation.apply(Point::new(1 - bit % 3, 1 - bit / 3));
        (neighbourhood >> bit & 1) << (4 - 3 * y - x)
    };
    (0..9).map(moved).sum()
}

impl Default for Rule {
    /// Returns Conway's Life.
    fn default() -> Self {
        Self::LIFE
    }
}

/// Prints Golly's canonical form, in the simplest notation that can express the rule: counts alone,
/// then Hensel's letters, then the shortest `MAP`.
impl Display for Rule {
    /// Writes the rule's canonical spelling, such as `B3/S23`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let neighbourhood = Neighbourhood::of(*self);
        let lists = totalistic::print(*self, neighbourhood).or_else(|| hensel::print(*self));
        f.write_str(&lists.unwrap_or_else(|| map::print(*self, neighbourhood)))
    }
}
