//! The kernel for Generations rules, and for B0 rules whose background flashes.
//!
//! Only live cells count as neighbours, so the row kernel steps them with its two-state circuit, as
//! if no cell were dying. Each batch of new rows is then corrected while it is still in the
//! first-level cache: a dying cell cannot be born, and grows older instead.
//!
//! A flashing B0 rule has two states and needs no correction. It has one circuit for the even
//! generations and another for the odd ones.
//!
//! - `tile` is the [`StateTile`].
//! - `ages` keeps the ages of the dying cells, and `routines` has its loops.

mod ages;
mod routines;
#[cfg(test)]
mod tests;
mod tile;

use self::tile::GenerationsTile;
use super::{CellStepper, Kernel, StateKernel, StateTile};
use crate::cells::Size;
use crate::cells::planes::plane_count;
use crate::rule::{Family, Rule};

/// The generations for which a window is stepped. A block with margins this wide at its sides fills
/// the rows of a tile exactly.
const GENERATIONS_PER_VISIT: u64 = 32;

/// A rule on the nearest neighbours, with any number of states, that is ready to be applied.
#[derive(Clone)]
pub struct GenerationsKernel {
    /// The births and survivals that step on from an even and from an odd generation.
    steppers: [CellStepper; 2],
    states: u16,
}

impl GenerationsKernel {
    /// Prepares to step cells under `rule`, which must be on the nearest neighbours, with the
    /// instruction set `kernel`.
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        let stepper_from = |generation| match rule.family_at(generation) {
            Family::Nearest(table) => CellStepper::new(kernel, table),
            Family::Range(_) => unreachable!("{rule} has its own kernel"),
        };
        Self { steppers: [0, 1].map(stepper_from), states: rule.states() }
    }
}

impl StateKernel for GenerationsKernel {
    /// Returns an empty tile.
    fn tile(&self) -> Box<dyn StateTile> {
        Box::new(GenerationsTile::new(self.steppers.clone(), self.states))
    }

    /// Returns the generations for which a window is best stepped before it is loaded afresh.
    fn generations_per_visit(&self) -> u64 {
        GENERATIONS_PER_VISIT
    }

    /// Returns the most bytes that a tile takes for a window of `size`.
    fn tile_bytes(&self, size: Size) -> usize {
        GenerationsTile::bytes_for(size, self.states)
    }

    /// Estimates how many cells one core advances in a second, with the loading and unloading of
    /// each visit.
    fn nominal_rate(&self) -> f64 {
        /// The time that each plane adds, as a share of the time that the circuit takes.
        const TIME_PER_PLANE: f64 = 0.7;
        let [even, odd] = self.steppers.each_ref().map(CellStepper::nominal_rate);
        even.min(odd) / (1.0 + TIME_PER_PLANE * plane_count(self.states) as f64)
    }
}
