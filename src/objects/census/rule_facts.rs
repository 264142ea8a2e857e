//! A rule, together with the facts about it that a census needs.

use super::symmetry::Symmetry;
use crate::kernel::{CellStepper, Kernel};
use crate::rule::{Neighbourhood, RuleTable};

/// The bit of the centre cell, among the nine bits that number a neighbourhood.
pub const CENTRE: usize = 1 << 4;

/// A rule with its stepper and its properties, which are worked out once for a whole census.
pub struct RuleFacts {
    pub rule: RuleTable,
    pub stepper: CellStepper,
    /// The ways to turn an object that leave it the same object.
    pub symmetries: Vec<Symmetry>,
    /// Which of the eight cells around a cell the rule looks at.
    pub neighbourhood: Neighbourhood,
    /// The fewest live neighbours that can give birth.
    pub least_parents: u32,
}

impl RuleFacts {
    /// Works out what a census needs to know of `rule`: how to step it, its symmetries, its
    /// neighbourhood, and the fewest neighbours that give birth.
    pub fn new(kernel: Kernel, rule: RuleTable) -> Self {
        let births = (0..512).filter(|&cells| cells & CENTRE == 0 && rule.at(cells));
        Self {
            rule,
            stepper: CellStepper::new(kernel, rule),
            symmetries: Symmetry::all_of(rule),
            least_parents: births.map(usize::count_ones).min().unwrap_or(9),
            neighbourhood: Neighbourhood::of(rule),
        }
    }
}
