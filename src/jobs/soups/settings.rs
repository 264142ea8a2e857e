//! [`SoupSettings`], which together with a seed decide all that becomes of a soup.

use crate::cells::{Rect, Topology};
use crate::rule::RuleTable;
use crate::store::Header;

/// The settings of a haul, once they are known to work.
pub struct SoupSettings {
    /// The rule and the grid.
    pub header: Header,
    /// The header's rule, in the form that the kernels take.
    pub rule_table: RuleTable,
    /// The cells that a soup fills, which start at 0,0.
    pub area: Rect,
    pub density: f64,
    pub first_seed: u64,
    /// The most generations that a soup's lifespan and period may add up to.
    pub max: u64,
}

impl SoupSettings {
    /// Returns the surface that the soups lie on.
    pub fn topology(&self) -> Topology {
        *self.header.grid.topology()
    }

    /// Returns the number of cells that a soup fills, dead or alive.
    pub fn cell_count(&self) -> u64 {
        self.area.width.saturating_mul(self.area.height)
    }

    /// Returns each setting in words. Two hauls have the same rows if these are the same.
    pub fn in_words(&self) -> Vec<String> {
        let topology = self.topology();
        let rule = self.header.rule;
        vec![
            format!("size {}", self.area.size()),
            format!("density {}", self.density),
            format!("rule {rule}{}", if rule.is_relative() { ", relative" } else { "" }),
            format!("edge {}", topology.edge()),
            format!("grid {topology}"),
            format!("first seed {}", self.first_seed),
            format!("a limit of {} generations", self.max),
        ]
    }
}
