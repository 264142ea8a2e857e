//! Which of the nine cells a rule looks at.

use super::{CENTRE, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    /// All eight neighbours.
    Moore,
    /// A hexagonal grid, sheared onto the square one: all but north-east and south-west.
    Hexagonal,
    /// The four that share a side.
    VonNeumann,
}

impl Neighbourhood {
    pub const SMALLEST_FIRST: [Self; 3] = [Self::VonNeumann, Self::Hexagonal, Self::Moore];

    /// Its cells, the centre too, in reading order from the highest of nine bits down.
    pub fn cells(self) -> usize {
        match self {
            Self::Moore => 0b111_111_111,
            Self::Hexagonal => 0b110_111_011,
            Self::VonNeumann => 0b010_111_010,
        }
    }

    /// How many neighbours of the centre are alive among `cells`.
    pub(super) fn count(self, cells: usize) -> u32 {
        (cells & self.cells() & !CENTRE).count_ones()
    }

    /// How many neighbours a cell has.
    pub(super) fn size(self) -> u32 {
        self.count(self.cells())
    }

    /// What follows the counts of a rule.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Moore => "Moore",
            Self::Hexagonal => "hexagonal",
            Self::VonNeumann => "von Neumann",
        }
    }

    /// The smallest that holds every cell which matters to `rule`. A plain B/S rule is always
    /// Moore's, even one that heeds no neighbour.
    pub fn of(rule: Rule) -> Self {
        let holds = |it: &Self| rule == Rule::from_fn(|cells| rule.at(cells & it.cells()));
        let smallest = Self::SMALLEST_FIRST.into_iter().find(holds);
        smallest.filter(|_| rule.masks().is_none()).unwrap_or(Self::Moore)
    }
}
