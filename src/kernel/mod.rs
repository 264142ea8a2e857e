//! The kernels, which step cells that are in memory. They know nothing of files or threads.
//!
//! Every kernel stores one cell per bit and applies the rule as a logic circuit to whole CPU
//! vectors, so that one instruction works on hundreds of cells.
//!
//! - `lanes` has the few vector operations that the kernels need, once per instruction set.
//! - `life` is the circuit for Life. `circuit` builds one at run time for any other rule.
//! - `sparse` has the sheets that hold blocks in memory, and the kernel for scattered activity.
//! - `tile` is the interface of the two dense kernels, which step a large, busy area. `rows` is the
//!   usual one. `folded` is faster for deep passes on CPUs without AVX-512.
//! - `state_tile` is the interface of the kernels for other families of rule, and `state_cases`
//!   tests them.
//! - `generations` adds the ages of dying cells to the row kernel.
//! - `range` counts wider neighbourhoods, for Larger than Life and HROT.
//! - `bitmap` steps a bitmap by itself, for callers that look ahead without changing a board.
//! - `small_board` holds a whole small board, and steps it a generation at a time.
//! - `soup` draws random cells, and `chance` steps with noise or partial synchrony.
//! - `stack` steps many boards of one size.
//! - `packed` counts and compresses packed rows, and `counts` is the result of counting.
//! - `reference` steps one cell at a time. The other kernels are tested against it.

mod bitmap;
mod chance;
mod circuit;
mod counts;
mod folded;
mod generations;
mod lanes;
mod life;
mod packed;
mod range;
pub mod reference;
mod rows;
mod small_board;
mod soup;
mod sparse;
mod stack;
#[cfg(test)]
mod state_cases;
mod state_tile;
#[cfg(test)]
mod tests;
mod tile;

use std::sync::Arc;

pub use bitmap::{BitmapRun, VECTOR_WORDS, step_bitmap, step_growing};
pub use chance::{ChanceKernel, LineDraws};
pub use counts::{Counts, Differences};
pub use folded::FoldedTile;
pub use lanes::{Kernel, accelerated};
pub use packed::survey::survey;
pub use packed::zeros::{drop_zeros, restore_zeros};
pub use rows::{Placed, ROW_MULTIPLE, RowTile};
pub use small_board::{SavedCells, SmallBoard};
pub use soup::SoupCells;
pub use sparse::patch::{Patches, Sweep, SweepComparison};
pub use sparse::pool::Pool;
pub use sparse::runs::{RowSet, Run, strips_over};
pub use sparse::sheet::{Cuttings, PackedArea, Sheet, with_sheet};
pub use sparse::small::{SLACK_BYTES, step_small};
pub use sparse::square::{SQUARE_GENERATIONS, Square, step_squares};
pub use sparse::square_sweep::{SquareNeighbours, SquareSweep};
pub use sparse::strip::{STRIP_WIDTH, strip_bytes};
pub use sparse::tally::{SHARE_ROWS, Tally};
pub use stack::StackKernel;
pub use state_tile::{CountedArea, StateKernel, StateTile, StateWindow, state_kernel};
pub use tile::prefetch_queue::PrefetchQueue;
pub use tile::{ComparedCopy, Counted, Tile, TileArea, Wraps};

use self::circuit::{Circuit, Programs};
use crate::rule::RuleTable;

/// The most generations in one sweep of the sparse kernel. Six fits within a patch's margins, and
/// is a multiple of the common oscillator periods 1, 2 and 3.
pub const SWEEP: usize = 6;

/// A rule that is ready to be applied with one instruction set. Every two-state kernel takes one.
#[derive(Clone)]
pub struct CellStepper {
    kernel: Kernel,
    /// The rule's circuit. It is `None` for Life, whose circuit is built in.
    circuit: Option<Arc<Circuit>>,
    has_b0: bool,
}

impl CellStepper {
    /// Prepares to step cells under `rule` with the instruction set `kernel`. Any rule but Life
    /// gets a logic circuit that is built at run time.
    pub fn new(kernel: Kernel, rule: RuleTable) -> Self {
        let circuit = (rule != RuleTable::LIFE).then(|| Circuit::shared(rule, kernel));
        Self { kernel, circuit, has_b0: rule.has_b0() }
    }

    /// Returns whether the rule makes empty space come alive.
    pub fn has_b0(&self) -> bool {
        self.has_b0
    }

    /// Estimates how many cells one core advances in a second, for planning before anything has
    /// been measured.
    pub fn nominal_rate(&self) -> f64 {
        const GATES_PER_SECOND: f64 = 12e9;
        const FEWEST_GATES: usize = 24;
        let gates = self.programs(0).map_or(0, |programs| programs.cost).max(FEWEST_GATES);
        let cells_per_vector = self.kernel.bytes() * 8;
        cells_per_vector as f64 * GATES_PER_SECOND / gates as f64
    }

    /// Returns the instruction set with which cells are stepped.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// Estimates the work of one sweep by the sparse kernel, so that a caller can choose between
    /// that and a tile ([`Tile::cost`]). `runs` are the ranges of active rows. The unit is the time
    /// that a folded tile takes for one generation of one row of a strip.
    pub fn patch_cost(&self, runs: &[Run]) -> usize {
        /// The cost of one row of a patch. A patch is twice as wide as its strip, and must be
        /// gathered and compared.
        const PER_ROW: usize = 17;
        // The bookkeeping for each run uses no vectors, so it costs more units as vectors grow.
        let per_run = 2 * SWEEP * PER_ROW + self.kernel.bytes() * 6;
        runs.iter().map(|run| run.rows() * PER_ROW + per_run).sum()
    }

    /// Returns the code that was generated for the rule, or `None` for Life, whose code is built
    /// in. `vectors` is how many vectors the caller is about to step, which decides how much time
    /// goes into improving the rule's circuit.
    fn programs(&self, vectors: usize) -> Option<Arc<Programs>> {
        self.circuit.as_ref().map(|circuit| circuit.programs(vectors))
    }
}
