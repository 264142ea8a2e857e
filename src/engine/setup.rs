//! What stays the same through a run: the rule, made ready to step, and the job's resources.

use super::Clock;
use super::measure::Measures;
use super::plan::RulePace;
use super::state_set::StateStepper;
use super::working_set::{Awake, Footprint};
use crate::context::Context;
use crate::kernel::{CellStepper, Kernel};
use crate::rule::{Chance, Rule};
use crate::store::{Grid, Snapshot};

/// A rule of any family that is ready to be applied with one instruction set.
pub enum RuleStepper {
    /// The rule is one two-state table, so every engine can step it and skip what has settled.
    TwoState(CellStepper),
    /// The rule, or chance, needs a kernel of its own, which steps state sets.
    States(StateStepper),
}

impl RuleStepper {
    /// Prepares to step cells under `rule` with the instruction set `kernel`. Only a two-state
    /// rule can be subject to `chance`.
    pub fn new(kernel: Kernel, rule: Rule, chance: Option<Chance>) -> Self {
        let Some(table) = rule.two_state_table() else {
            return Self::States(StateStepper::new(kernel, rule));
        };
        let stepper = CellStepper::new(kernel, table);
        match chance {
            None => Self::TwoState(stepper),
            Some(chance) => Self::States(StateStepper::by_chance(stepper, chance)),
        }
    }

    /// Estimates how many cells one core advances in a second.
    pub fn nominal_rate(&self) -> f64 {
        match self {
            Self::TwoState(stepper) => stepper.nominal_rate(),
            Self::States(stepper) => stepper.nominal_rate(),
        }
    }

    /// Returns the blocks that a pass of `generations` over `board` must start from.
    pub fn awake(&self, board: &Snapshot, generations: u64, measures: Option<&Measures>) -> Awake {
        match self {
            Self::TwoState(_) => Awake::for_pass(board, generations, measures),
            Self::States(stepper) if stepper.has_noise => Awake::Every,
            Self::States(_) => Awake::ignoring_activity(board),
        }
    }

    /// Returns the method and the units by which a deep pass advances, if it takes `measures`.
    pub fn pace(&self, measures: Option<&Measures>) -> RulePace {
        match self {
            Self::TwoState(_) => RulePace::of_working_set(measures),
            Self::States(stepper) => RulePace::of_state_set(stepper.visit_shape(measures)),
        }
    }

    /// Estimates the memory that each block of `grid` takes in a run that takes `measures`.
    pub fn footprint(&self, grid: &Grid, measures: Option<&Measures>) -> Footprint {
        match self {
            Self::TwoState(_) => Footprint::new(grid, measures),
            Self::States(stepper) => stepper.footprint(grid, measures),
        }
    }
}

/// The tools and settings that stay the same through a run. Code that serves only two-state rules
/// has a [`CellStepper`] as its `stepper`, and code that serves every rule has a [`RuleStepper`].
pub struct Setup<'a, Stepper = CellStepper> {
    pub stepper: &'a Stepper,
    pub measures: Option<&'a Measures>,
    pub context: &'a Context,
    pub clock: &'a Clock,
}

// A derived copy would ask for a stepper that can be copied, although only a reference to it is.
impl<Stepper> Copy for Setup<'_, Stepper> {}

impl<Stepper> Clone for Setup<'_, Stepper> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, Stepper> Setup<'a, Stepper> {
    /// Returns the same settings with another stepper.
    pub fn with<Other>(self, stepper: &'a Other) -> Setup<'a, Other> {
        Setup { stepper, measures: self.measures, context: self.context, clock: self.clock }
    }

    /// Returns whether blocks must keep counts of their population or changed cells.
    pub fn is_counting(&self) -> bool {
        Measures::tallies(self.measures) > 0
    }

    /// Returns whether the cells that are born or die must be counted.
    pub fn counts_flips(&self) -> bool {
        self.measures.is_some_and(|measures| measures.flips)
    }

    /// Returns whether the rectangle around the active cells must be found.
    pub fn finds_active_bounds(&self) -> bool {
        self.measures.is_some_and(|measures| measures.active_bounds)
    }
}

impl<'a> Setup<'a, RuleStepper> {
    /// Returns the setup for the code that serves only two-state rules, if the rule is one.
    pub fn two_state(self) -> Option<Setup<'a>> {
        match self.stepper {
            RuleStepper::TwoState(stepper) => Some(self.with(stepper)),
            RuleStepper::States(_) => None,
        }
    }
}
