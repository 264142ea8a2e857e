//! The summary of a board that users see.

use crate::cells::{Edge, Joining, Rect, Size, Topology};
use crate::rule::Rule;

/// A board's size, rule, generation and population, as of its last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The width and height. A board without end, as for [`Edge::Grow`], has the size of `bbox`.
    pub size: Size,
    /// The rule that steps the board.
    pub rule: Rule,
    /// What lies beyond the board's sides.
    pub edge: Edge,
    /// The number of the board's generation.
    pub generation: u64,
    /// The number of live cells, which are those in any state but 0.
    pub population: u64,
    /// The smallest rectangle that holds every live cell, if there are any.
    pub bbox: Option<Rect>,
    /// The edge, with any twist and shift.
    pub(crate) joining: Joining,
}

impl Info {
    /// Returns the number of states that a cell can have under the board's rule, from 2 to 256.
    pub fn states(&self) -> u16 {
        self.rule.states()
    }

    /// Returns whether the board has a B0 rule and, as Golly does, holds the cells that differ from
    /// the background. Its [`rule`](Self::rule) records this, and so is not equal to the rule that
    /// is parsed from the same spelling.
    pub fn is_relative(&self) -> bool {
        self.rule.is_relative()
    }

    /// Returns whether the board is [relative](Self::is_relative) to a background that is alive at
    /// this generation. Its live cells are then the ones that are dead under the rule.
    pub fn holds_complement(&self) -> bool {
        self.rule.holds_complement(self.generation)
    }

    /// Returns whether both boards have a B0 rule and only one holds the complement, so that a live
    /// cell means the opposite on each.
    pub(crate) fn is_opposite_to(&self, other: &Self) -> bool {
        let both_have_b0 =
            self.rule.literal().fills_empty_space() && other.rule.literal().fills_empty_space();
        both_have_b0 && self.holds_complement() != other.holds_complement()
    }

    /// Returns the suffix by which Golly names the board's grid, such as `:T30+5,20`. The suffix is
    /// empty for the infinite plane.
    pub fn grid(&self) -> String {
        self.topology().to_string()
    }

    /// Returns the name of the edge, followed by the grid's suffix if the edge and the size do not
    /// describe the grid fully.
    pub fn edge_in_full(&self) -> String {
        match self.edge {
            Edge::Klein | Edge::Tube | Edge::Strip => format!("{} {}", self.edge, self.grid()),
            Edge::Dead if self.is_relative() => format!("{} {}", self.edge, self.grid()),
            edge if self.joining != edge.into() => format!("{edge} {}", self.grid()),
            edge => edge.to_string(),
        }
    }

    /// Returns the board's size together with the way that its edges join.
    pub(crate) fn topology(&self) -> Topology {
        self.joining.sized(self.size).unwrap_or_default()
    }
}
