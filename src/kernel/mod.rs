//! Bits in, bits out. One bit-sliced algorithm, generic over the width of the CPU's vectors.
//!
//! - `lanes` is the few operations that the algorithm needs, once per instruction set.
//! - `life` turns neighbours into the next generation, a vector of cells at a time, and `circuit`
//!   does so for any other rule.
//! - A `tile` applies a circuit to a large, busy area, as `rows` or `folded`, with a `counter`.
//! - `sheet` holds a block between visits in the layout of `strip`, in memory from a `pool`.
//! - `patch` applies a circuit to scattered `runs` of a sheet, and `tally` keeps their counts.
//! - `square` is one small patch, for HashLife.
//! - `small` takes one generation of a lone object, which would be lost in a tile.
//! - `survey` counts packed rows, and `zeros` compresses them.

mod circuit;
mod counter;
mod counts;
mod folded;
mod lanes;
mod life;
mod patch;
mod pool;
pub mod reference;
mod rows;
mod runs;
mod sheet;
mod small;
mod square;
mod strip;
mod survey;
mod tally;
#[cfg(test)]
mod tests;
mod tile;
mod upcoming;
mod zeros;

use std::sync::Arc;

pub use counts::Counts;
pub use folded::FoldedTile;
pub use lanes::{Kernel, accelerated};
pub use patch::{Patches, Sweep};
pub use pool::Pool;
pub use rows::{Placed, RowTile};
pub use runs::{RowSet, Run, strips_over};
pub use sheet::{Cuttings, Sheet, Source, with_sheet};
pub use small::{SLACK_BYTES, step_small};
pub use square::{SQUARE_GENERATIONS, Square, step_squares};
pub use strip::{STRIP_WIDTH, strip_bytes};
pub use survey::survey;
pub use tally::{SHARE_ROWS, Tally};
pub use tile::{Counted, Tile, Window, Wraps};
pub use upcoming::Upcoming;
pub use zeros::{drop_zeros, restore_zeros};

use self::circuit::{Circuit, Programs};
use crate::rule::Rule;

/// The most generations that patches take at once. It fits their margins, and is a multiple of the
/// common periods.
pub const SWEEP: usize = 6;

/// A rule, made ready for one instruction set.
#[derive(Clone)]
pub struct Stepper {
    kernel: Kernel,
    /// `None` for Life, whose circuit is built in.
    circuit: Option<Arc<Circuit>>,
    has_b0: bool,
}

impl Stepper {
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        let circuit = (rule != Rule::LIFE).then(|| Circuit::shared(rule, kernel));
        Self { kernel, circuit, has_b0: rule.has_b0() }
    }

    /// Whether empty space comes alive.
    pub fn has_b0(&self) -> bool {
        self.has_b0
    }

    /// About how many cells one core advances in a second, for planning before anything is measured.
    pub fn nominal_rate(&self) -> f64 {
        let gates = self.programs(0).map_or(0, |programs| programs.cost).max(24);
        (self.kernel.bytes() * 8) as f64 * 12e9 / gates as f64
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The work of one sweep of `runs` as patches. Its unit is one generation of one row of a strip,
    /// in a folded tile.
    pub fn patch_cost(&self, runs: &[Run]) -> usize {
        /// A patch is twice as wide as its strip, and must be gathered and compared.
        const PER_ROW: usize = 17;
        // What is done for each run uses no vectors, so it does not shrink as vectors grow.
        let per_run = 2 * SWEEP * PER_ROW + self.kernel.bytes() * 6;
        runs.iter().map(|run| run.rows() * PER_ROW + per_run).sum()
    }

    /// What to step this many vectors with, unless the rule is Life.
    fn programs(&self, vectors: usize) -> Option<Arc<Programs>> {
        self.circuit.as_ref().map(|circuit| circuit.programs(vectors))
    }
}
