//! What the planner must know of the way in which a rule is stepped.

use crate::engine::measure::Measures;
use crate::engine::steppers::Method;
use crate::engine::visit_shape::VisitShape;
use crate::engine::working_set::VISIT;
use crate::store::PERIOD;

/// The depths that the planner tries for a rule of range 1. The halo of the deepest fits in the
/// smallest memory budget, so a retry with any budget can resume a two-state pass.
const DEPTHS: [u64; 10] = [60, 120, 180, 240, 360, 480, 720, 960, 1440, 1920];

/// The method of a rule's deep passes, and the units in which they advance.
#[derive(Clone, Copy, Debug)]
pub struct RulePace {
    pub method: Method,
    /// How far each round takes a block.
    pub visit: VisitShape,
    /// What has settled can sleep through a pass that is a multiple of this many generations.
    pub sweep: u64,
}

impl RulePace {
    /// Returns the pace of a working set that takes `measures`.
    pub fn of_working_set(measures: Option<&Measures>) -> Self {
        let lookahead = Measures::extra_halo(measures);
        let visit = VisitShape { generations: VISIT as u64, lookahead, range: 1 };
        Self { method: Method::InWorkingSet, visit, sweep: PERIOD }
    }

    /// Returns the pace of a state set, in which nothing sleeps.
    pub fn of_state_set(visit: VisitShape) -> Self {
        Self { method: Method::InStateSet, visit, sweep: 1 }
    }

    /// Lists the depths that are worth trying, from the shallowest. A wider range adds those whose
    /// halos are as wide as the usual depths' are.
    pub fn depths(&self) -> Vec<u64> {
        let mut depths = Vec::from(DEPTHS);
        if self.method == Method::InStateSet {
            depths.push(self.visit.generations);
            depths.extend(DEPTHS.map(|depth| depth.div_ceil(self.visit.range)));
        }
        depths.sort_unstable();
        depths.dedup();
        depths
    }
}
