//! The costs that the planner weighs, and how the times of finished passes correct them.

use std::time::Duration;

use super::Plan;
use crate::engine::field::VISIT;
use crate::kernel::Stepper;

/// What work costs on this machine. The figures start as guesses, and each pass corrects them.
pub struct Speeds {
    /// For a dense soup, which bounds how long a chunk can take.
    pub(super) dense_seconds_per_cell: f64,
    /// For this board, where empty and settled parts cost nothing.
    seconds_per_cell: f64,
    /// To read or write a block, with all else that a pass does once for it.
    pub(super) seconds_per_block: f64,
    is_measured: bool,
}

impl Speeds {
    pub fn expected(stepper: &Stepper, threads: usize, file_is_in_memory: bool) -> Self {
        let seconds_per_block = if file_is_in_memory { 60e-6 / threads as f64 } else { 400e-6 };
        Self::with_disk(stepper, threads, seconds_per_block)
    }

    pub fn with_disk(stepper: &Stepper, threads: usize, seconds_per_block: f64) -> Self {
        let seconds_per_cell = 1.0 / (stepper.nominal_rate() * threads as f64);
        Self {
            dense_seconds_per_cell: seconds_per_cell,
            seconds_per_cell,
            seconds_per_block,
            is_measured: false,
        }
    }

    /// Learns from a pass that took `total`, of which the rounds after the first took `computing`.
    /// The first also has to find out what is going on, so its excess is part of the fixed cost.
    pub fn learn(&mut self, plan: &Plan, computing: Duration, total: Duration) {
        let Some(timed) =
            plan.depth.checked_sub(VISIT as u64).filter(|&timed| timed >= VISIT as u64)
        else {
            return;
        };
        self.seconds_per_cell = computing.as_secs_f64() / (plan.cells * timed as f64);
        let fixed = total.as_secs_f64() - self.seconds_per_cell * plan.cells * plan.depth as f64;
        // In a deep pass the disk works while the cores compute, and so seems faster than it is.
        // Once measured, its cost may therefore fall only a little with each pass.
        let remembered = self.seconds_per_block * if self.is_measured { 0.8 } else { 0.1 };
        self.seconds_per_block = (fixed / plan.blocks).max(remembered);
        self.is_measured = true;
    }

    /// The time for `generations`, in passes like `plan`.
    pub(super) fn seconds(&self, plan: &Plan, generations: u64) -> f64 {
        plan.cells * generations as f64 * self.seconds_per_cell
            + plan.blocks * generations.div_ceil(plan.depth) as f64 * self.seconds_per_block
    }
}
