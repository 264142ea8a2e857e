//! What the planner must know of the way in which a rule is stepped.

use crate::engine::measure::Measures;
use crate::engine::state_set::VisitShape;
use crate::engine::steppers::Method;
use crate::engine::working_set::VISIT;
use crate::store::PERIOD;

/// The depths that the planner tries for a rule of range 1. The halo of the deepest fits in the
/// smallest memory budget, so a retry with any budget can resume a two-state pass.
const DEPTHS: [u64; 10] = [60, 120, 180, 240, 360, 480, 720, 960, 1440, 1920];

/// The method of a rule's deep passes, and the units in which they advance.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub method: Method,
    /// The generations in a round.
    pub visit: u64,
    /// What has settled can sleep through a pass that is a multiple of this many generations.
    pub sweep: u64,
    /// The cells that a change can travel in one generation.
    pub range: u64,
    /// The generations that the measures look beyond the end of a pass.
    lookahead: u64,
}

impl Pace {
    /// Returns the pace of a working set that takes `measures`.
    pub fn of_working_set(measures: Option<&Measures>) -> Self {
        let lookahead = Measures::extra_halo(measures);
        Self {
            method: Method::InWorkingSet,
            visit: VISIT as u64,
            sweep: PERIOD,
            range: 1,
            lookahead,
        }
    }

    /// Returns the pace of a state set, in which nothing sleeps.
    pub fn of_state_set(VisitShape { generations, lookahead, range }: VisitShape) -> Self {
        Self { method: Method::InStateSet, visit: generations, sweep: 1, range, lookahead }
    }

    /// Returns the width of the halo that a pass of `depth` needs, in cells.
    pub fn halo(&self, depth: u64) -> u64 {
        (depth + self.lookahead) * self.range
    }

    /// Lists the depths that are worth trying, from the shallowest. A wider range adds those whose
    /// halos are as wide as the usual depths' are.
    pub fn depths(&self) -> Vec<u64> {
        let mut depths = Vec::from(DEPTHS);
        if self.method == Method::InStateSet {
            depths.push(self.visit);
            depths.extend(DEPTHS.map(|depth| depth.div_ceil(self.range)));
        }
        depths.sort_unstable();
        depths.dedup();
        depths
    }
}
