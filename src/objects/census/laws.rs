//! A rule, and what a census needs to know of it.

use super::symmetry::Symmetry;
use crate::kernel::{Kernel, Stepper};
use crate::rule::{Neighbourhood, Rule};

/// The middle one of a neighbourhood's nine bits.
pub const CENTRE: usize = 1 << 4;

pub struct Laws {
    pub rule: Rule,
    pub stepper: Stepper,
    /// The ways to turn an object that leave it the same object.
    pub symmetries: Vec<Symmetry>,
    /// The cells that touch a cell.
    pub neighbourhood: Neighbourhood,
    /// The fewest live neighbours that can give birth.
    pub least_parents: u32,
}

impl Laws {
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        let births = (0..512).filter(|&cells| cells & CENTRE == 0 && rule.at(cells));
        Self {
            rule,
            stepper: Stepper::new(kernel, rule),
            symmetries: Symmetry::all_of(rule),
            least_parents: births.map(usize::count_ones).min().unwrap_or(9),
            neighbourhood: Neighbourhood::of(rule),
        }
    }
}
