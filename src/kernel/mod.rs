//! Bits in, bits out. One bit-sliced algorithm, generic over the width of the CPU's vectors.
//!
//! - `lanes` is the few operations that the algorithm needs, once per instruction set.
//! - `circuit` turns neighbours into the next generation, a vector of cells at a time.
//! - `sheet` holds cells in the layout of `strip`, in memory from a `pool`.
//! - `tile` applies a circuit to a large, busy area of a sheet: `fold` is its layout,
//!   `generation` its inner loop and `counter` its census.
//! - `patch` applies a circuit to scattered `runs` of a sheet, and `tally` keeps their census.
//! - `once` takes a single generation of packed rows, `survey` counts them and `zeros` compresses them.

mod circuit;
mod counter;
mod fold;
mod generation;
mod lanes;
mod once;
mod patch;
mod pool;
mod runs;
mod sheet;
mod strip;
mod survey;
mod tally;
#[cfg(test)]
mod tests;
mod tile;
mod zeros;

pub use lanes::{Kernel, accelerated};
pub use once::{SLACK_BYTES, step_once};
pub use patch::{Patches, Sweep};
pub use pool::Pool;
pub use runs::{RowSet, Run, strips_over};
pub use sheet::{Cuttings, Sheet, Source};
pub use strip::{STRIP_WIDTH, strip_bytes};
pub use survey::survey;
pub use tally::{SHARE_ROWS, Tally};
pub use tile::Tile;
pub use zeros::{drop_zeros, restore_zeros};

use self::circuit::{AnyRule, Circuit, Life};
use self::lanes::{Lanes, Routine};
use crate::geometry::Rect;
use crate::rule::Rule;

/// The most generations that patches take at once. It fits their margins, and is a multiple of the
/// common periods.
pub const SWEEP: usize = 6;

/// A rule, made ready for one instruction set.
#[derive(Clone, Copy)]
pub struct Stepper {
    kernel: Kernel,
    /// `None` for Life, which has a circuit of its own.
    general: Option<AnyRule>,
    has_b0: bool,
}

/// Work that is generic over both the vector and the circuit.
trait Stepping {
    fn run<V: Lanes, C: Circuit>(self, circuit: &C);
}

impl Stepper {
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        Self {
            kernel,
            general: (rule != Rule::LIFE).then(|| AnyRule::new(rule)),
            has_b0: rule.has_b0(),
        }
    }

    /// Whether empty space comes alive.
    pub fn has_b0(&self) -> bool {
        self.has_b0
    }

    /// About how many cells one core advances in a second, for planning before anything is measured.
    pub fn nominal_rate(&self) -> f64 {
        (self.kernel.bytes() * 8) as f64 * if self.general.is_some() { 0.2e9 } else { 0.5e9 }
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The work of advancing an area as a tile, in steps of one row of a strip by one generation.
    pub fn tile_cost(&self, area: Rect, generations: usize) -> usize {
        /// Folding and unfolding take as long as this many generations.
        const OVERHEAD: usize = 3;
        let (columns, rows) = fold::Folded::size_for(area, self.kernel.bytes());
        columns / STRIP_WIDTH * rows * (generations + OVERHEAD)
    }

    /// The work of one sweep of `runs` as patches, in the same measure.
    pub fn patch_cost(&self, runs: &[Run]) -> usize {
        /// A patch is twice as wide as its strip, and must be gathered and compared.
        const PER_ROW: usize = 17;
        // What is done for each run uses no vectors, so it does not shrink as vectors grow.
        let per_run = 2 * SWEEP * PER_ROW + self.kernel.bytes() * 6;
        runs.iter().map(|run| run.rows() * PER_ROW + per_run).sum()
    }

    fn run(&self, work: impl Stepping) {
        struct With<'a, S, C>(S, &'a C);

        impl<S: Stepping, C: Circuit> Routine for With<'_, S, C> {
            #[inline(always)]
            fn run<V: Lanes>(self) {
                // A copy of its own is one that the compiler knows no store can change.
                let circuit = *self.1;
                self.0.run::<V, C>(&circuit);
            }
        }

        match &self.general {
            None => self.kernel.run(With(work, &Life)),
            Some(circuit) => self.kernel.run(With(work, circuit)),
        }
    }
}
