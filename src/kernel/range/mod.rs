//! The kernel for Larger than Life and HROT, whose cells count their neighbours within a range.
//!
//! The counts are *bit-sliced*: a row of numbers is one packed row for each binary digit. So a full
//! adder works on a whole vector of cells, and a wider range only needs more digits.
//!
//! A cell's count is that of the cell above it, plus the live cells that enter the neighbourhood as
//! it moves down, less those that leave. Those cells are the neighbourhood's *outline*. A straight
//! line of it is summed by doubling, and one table of such sums serves every line of that length
//! and direction. This is the whole of a generation on the square of range 5:
//!
//! ```text
//! two(x, y)    = live(x, y) + live(x + 1, y)
//! five(x, y)   = two(x, y)  + two(x + 2, y)  + live(x + 4, y)
//! eleven(x, y) = five(x, y) + five(x + 5, y) + live(x + 10, y)
//! count(x, y)  = count(x, y - 1) + eleven(x, y) - eleven(x, y - 11)
//! ```
//!
//! Every sum looks only rightwards and upwards, so `count(x, y)` belongs to the cell at
//! `(x + 5, y - 5)`. The rows flow through all the sums a *batch* at a time, which stays in cache.
//!
//! - `outline` finds the outline of any neighbourhood, and `plan` turns it into additions.
//! - `ring` holds the latest rows of one table of sums, and `addition` computes a batch of one.
//!   `short_line` does the first doublings along a row.
//! - `thresholds` tests counts against the rule's lists, and `transition` makes the next
//!   generation.
//! - `tile` holds a window's cells and drives the others. `layout` says how its rows are stored,
//!   and `packed` copies cells in and out.
//! - `bundle` is the unit on which the loops work.

mod addition;
mod bundle;
mod layout;
mod outline;
mod packed;
mod plan;
mod ring;
mod short_line;
#[cfg(test)]
mod tests;
mod thresholds;
mod tile;
mod transition;

use std::sync::Arc;

use self::outline::RangeOutline;
use self::plan::CountPlan;
use self::thresholds::Thresholds;
use self::tile::RangeTile;
use super::{Kernel, StateKernel, StateTile};
use crate::cells::Size;
use crate::cells::planes::plane_count;
use crate::rule::{Family, Rule};

/// A Larger than Life or HROT rule that is ready to be applied with one instruction set.
#[derive(Clone)]
pub struct RangeKernel {
    kernel: Kernel,
    range: usize,
    states: u16,
    plan: Arc<CountPlan>,
    /// The counts for birth and for survival, for even generations and then for odd ones.
    thresholds: Arc<[[Thresholds; 2]; 2]>,
}

impl RangeKernel {
    /// Prepares to step cells under `rule`, which must be of the range family.
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        let rules = [0, 1].map(|generation| match rule.family_at(generation) {
            Family::Range(rule) => rule,
            Family::Nearest(_) => unreachable!("a rule stays in its family"),
        });
        let outline = RangeOutline::of(rules[0]);
        let thresholds = rules.map(|rule| Thresholds::of(rule, &outline));
        Self {
            kernel,
            range: usize::from(rule.range()),
            states: rule.states(),
            plan: Arc::new(CountPlan::new(outline)),
            thresholds: Arc::new(thresholds),
        }
    }
}

impl StateKernel for RangeKernel {
    /// Returns an empty tile.
    fn tile(&self) -> Box<dyn StateTile> {
        Box::new(RangeTile::new(self.clone()))
    }

    /// Returns the most generations whose margins add no vector to a row of a standard block.
    fn generations_per_visit(&self) -> u64 {
        /// The margin with which a standard block is a whole number of vectors wide.
        const FREE_MARGIN: usize = 32;
        (FREE_MARGIN / self.range).max(1) as u64
    }

    /// Returns the most bytes that a tile takes for a window of `size`, or for any smaller one.
    fn tile_bytes(&self, size: Size) -> usize {
        RangeTile::bytes(self, size)
    }

    /// Estimates the rate from the number of binary digits that are computed for each cell.
    fn nominal_rate(&self) -> f64 {
        /// The vectors of one digit that a core computes in a second.
        const DIGITS_PER_SECOND: f64 = 1.2e9;
        let tests: usize = self.thresholds[0].iter().map(Thresholds::passes).sum();
        let count_digits = self.plan.count_digits * (1 + tests);
        let digits = self.plan.cost() + count_digits + 3 * plane_count(self.states);
        let cells_per_vector = self.kernel.bytes() * 8;
        cells_per_vector as f64 * DIGITS_PER_SECOND / digits as f64
    }
}
