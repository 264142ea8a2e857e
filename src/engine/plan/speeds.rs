//! The costs that the planner weighs, and how the times of finished passes correct them.

use std::time::Duration;

use super::Plan;

/// The first guess at the seconds that one thread takes for a block of a file in memory.
const SECONDS_PER_BLOCK_IN_MEMORY: f64 = 60e-6;
/// The first guess at the seconds that a disk takes for a block.
const SECONDS_PER_BLOCK_ON_DISK: f64 = 400e-6;
/// One pass can lower the cost of a block to this share of a guess, but no further.
const LEAST_SHARE_OF_GUESS: f64 = 0.1;
/// One pass can lower the cost of a block to this share of a measured cost, but no further.
const LEAST_SHARE_OF_MEASURED: f64 = 0.8;

/// What work costs on this machine. The figures start as guesses, and each pass corrects them.
pub struct Speeds {
    /// The time to advance one cell of a dense soup by one generation. It bounds how long a chunk
    /// can take.
    pub(super) dense_seconds_per_cell: f64,
    /// The average time for one cell and generation on this board, whose empty and settled parts
    /// cost nothing.
    seconds_per_cell: f64,
    /// The time to read or write a block, with everything else that a pass does once for it.
    pub(super) seconds_per_block: f64,
    /// Whether a pass has corrected the first guesses.
    is_measured: bool,
}

impl Speeds {
    /// Returns the first guesses, for a typical disk and a kernel that steps `cell_rate` cells in a
    /// second.
    pub fn expected(cell_rate: f64, threads: usize, file_is_in_memory: bool) -> Self {
        let seconds_per_block = if file_is_in_memory {
            SECONDS_PER_BLOCK_IN_MEMORY / threads as f64
        } else {
            SECONDS_PER_BLOCK_ON_DISK
        };
        Self::with_disk(cell_rate, threads, seconds_per_block)
    }

    /// Returns the first guesses for a disk whose speed is known.
    pub fn with_disk(cell_rate: f64, threads: usize, seconds_per_block: f64) -> Self {
        let seconds_per_cell = 1.0 / (cell_rate * threads as f64);
        Self {
            dense_seconds_per_cell: seconds_per_cell,
            seconds_per_cell,
            seconds_per_block,
            is_measured: false,
        }
    }

    /// Corrects the costs from a pass that took `total`, of which the rounds after the first took
    /// `computing`. The first round also has to find out what has settled, so its extra time counts
    /// as part of the cost of a block. A pass of less than two rounds is ignored.
    pub fn learn(&mut self, plan: &Plan, computing: Duration, total: Duration) {
        if plan.depth < 2 * plan.visit {
            return;
        }
        let timed = plan.depth - plan.visit;
        self.seconds_per_cell = computing.as_secs_f64() / (plan.cells * timed as f64);
        let fixed = total.as_secs_f64() - self.seconds_per_cell * plan.cells * plan.depth as f64;
        // In a deep pass the disk works while the cores compute, and so seems faster than it is.
        // Once measured, its cost may therefore fall only a little with each pass.
        let least_share =
            if self.is_measured { LEAST_SHARE_OF_MEASURED } else { LEAST_SHARE_OF_GUESS };
        self.seconds_per_block = (fixed / plan.blocks).max(self.seconds_per_block * least_share);
        self.is_measured = true;
    }

    /// Estimates the time to advance `generations` in passes like `plan`.
    pub(super) fn seconds(&self, plan: &Plan, generations: u64) -> f64 {
        plan.cells * generations as f64 * self.seconds_per_cell
            + plan.blocks * generations.div_ceil(plan.depth) as f64 * self.seconds_per_block
    }
}
