//! The sets of neighbours that a rule can look at.

use super::{CENTRE, RuleTable};

/// The cells, among the nine, that a rule looks at. It displays as its name in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Neighbourhood {
    /// All eight neighbours.
    Moore,
    /// A hexagonal grid, sheared onto the square one: all but north-east and south-west.
    #[strum(to_string = "hexagonal")]
    Hexagonal,
    /// The four neighbours that share a side with the centre.
    #[strum(to_string = "von Neumann")]
    VonNeumann,
}

impl Neighbourhood {
    pub const SMALLEST_FIRST: [Self; 3] = [Self::VonNeumann, Self::Hexagonal, Self::Moore];

    /// Returns a mask of the cells, including the centre, in reading order from the highest of nine
    /// bits down.
    pub fn cells(self) -> usize {
        match self {
            Self::Moore => 0b111_111_111,
            Self::Hexagonal => 0b110_111_011,
            Self::VonNeumann => 0b010_111_010,
        }
    }

    /// Returns how many of the centre's neighbours are alive among `cells`.
    pub(super) fn count(self, cells: usize) -> u32 {
        (cells & self.cells() & !CENTRE).count_ones()
    }

    /// Returns how many neighbours a cell has.
    pub(super) fn size(self) -> u32 {
        self.count(self.cells())
    }

    /// Returns the letter that follows a rule's counts to name this neighbourhood.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    /// Returns the smallest neighbourhood that holds every cell which matters to `rule`. A plain
    /// B/S rule always gets Moore's, even if no neighbour matters to it.
    pub fn of(rule: RuleTable) -> Self {
        if rule.masks().is_some() {
            return Self::Moore;
        }
        let is_enough = |candidate: &Self| {
            rule == RuleTable::from_fn(|cells| rule.at(cells & candidate.cells()))
        };
        Self::SMALLEST_FIRST.into_iter().find(is_enough).unwrap_or(Self::Moore)
    }
}
