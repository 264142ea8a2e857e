//! The summary of a board that users see.

use crate::cells::{Edge, Joining, Rect, Size, Surface};
use crate::rule::Rule;

/// What a board is, as of its last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The width and height. Where the board has no end, as for [`Edge::Grow`], those of `bbox`.
    pub size: Size,
    /// The rule that steps it.
    pub rule: Rule,
    /// What lies beyond its sides.
    pub edge: Edge,
    /// The number of its generation.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The smallest rectangle that holds every live cell, if there are any.
    pub bbox: Option<Rect>,
    /// The edge, with any twist and shift.
    pub(crate) joining: Joining,
}

impl Info {
    /// The suffix by which Golly names its grid, such as `:T30+5,20`. It is empty for the infinite
    /// plane.
    pub fn grid(&self) -> String {
        self.surface().to_string()
    }

    /// The edge, with the grid's suffix where the edge and the size do not say it all.
    pub fn edge_in_full(&self) -> String {
        match self.edge {
            Edge::Klein | Edge::Tube | Edge::Strip => format!("{} {}", self.edge, self.grid()),
            edge if self.joining != edge.into() => format!("{edge} {}", self.grid()),
            edge => edge.to_string(),
        }
    }

    pub(crate) fn surface(&self) -> Surface {
        self.joining.sized(self.size).unwrap_or_default()
    }
}
