//! Bits in, bits out. One bit-sliced algorithm, generic over the width of the CPU's vectors.
//!
//! - `lanes` is the few operations that the algorithm needs, once per instruction set.
//! - `circuit` turns neighbours into the next generation, a vector of cells at a time.
//! - `tile` applies a circuit to a large, busy area: `fold` is its layout, `generation` its inner
//!   loop and `counter` its census.
//! - `patch` applies a circuit to many tiny areas.
//! - `survey` counts and compares.

mod circuit;
mod counter;
mod fold;
mod generation;
mod lanes;
mod patch;
mod survey;
#[cfg(test)]
mod tests;
mod tile;

pub use lanes::{Kernel, accelerated};
pub use patch::{PATCH, PATCH_GENERATIONS, PatchBatch, Watcher};
pub use survey::{Outline, differences, survey};
pub use tile::{Source, TILE_CORE, TILE_GENERATIONS, TILE_MARGIN, TILE_WINDOW, Tile};

use self::circuit::{AnyRule, Circuit, Life};
use self::lanes::{Lanes, Routine};
use crate::geometry::Size;
use crate::rule::Rule;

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
        self.kernel.width() as f64 * if self.general.is_some() { 0.2e9 } else { 0.5e9 }
    }

    /// The work of advancing an area in tiles, in steps of one vector by one generation.
    pub fn tile_cost(&self, area: Size, generations: u64) -> u64 {
        /// Loading, folding and storing take as long as this many generations.
        const OVERHEAD: u64 = 4;
        let vectors = (area.width + 2 * TILE_MARGIN).div_ceil(self.kernel.width());
        vectors * (area.height + 2 * generations).next_multiple_of(16) * (generations + OVERHEAD)
    }

    /// The work of one visit to a patch of that many rows, in the same measure.
    pub fn patch_cost(&self, rows: u64) -> u64 {
        /// Gathering and comparing use no vectors, so they do not shrink as vectors grow.
        const PER_ROW: u64 = 1;
        const PER_PATCH: u64 = 30;
        let rows = rows + 2 * PATCH_GENERATIONS;
        rows * PATCH_GENERATIONS * 64 / self.kernel.width() + rows * PER_ROW + PER_PATCH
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
