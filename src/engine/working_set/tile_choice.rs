//! Chooses whether a visit steps a block as one tile or as patches.
//!
//! A tile computes a whole rectangle with the dense kernel. That is the cheapest way for each cell,
//! but it does not find out what changed, so the whole rectangle stays active. Patches compute only
//! the active rows, at nearly three times the cost for each cell, and do find out what changed. The
//! choice never affects a cell. All costs are in the kernels' own unit of work.

use super::block::{Block, rect_around};
use super::visit::{Scratch, VISIT, Visit};
use crate::cells::Rect;
use crate::kernel::{FoldedTile, RowTile, Run, SWEEP, Sweep, Tile};

/// Patches that cost less than this are taken at once, since comparing would cost more than it
/// saves.
const LEAST_COST_TO_COMPARE: usize = 20_000;
/// A block with fewer measured runs than this holds a few small objects, which will grow little.
const FEW_RUNS: usize = 16;
/// This replaces [`LEAST_COST_TO_COMPARE`] for a block with few runs.
const LEAST_COST_TO_COMPARE_FEW_RUNS: usize = 8 * LEAST_COST_TO_COMPARE;
/// The cost of patches is compared with that of a tile in eighths, so this stands for equal costs.
const EQUAL_COST: usize = 8;
/// A change from patches to a tile forgets what has settled, so it must promise a clear gain. It is
/// made only if patches cost at least this many eighths of the tile.
const COST_TO_LEAVE_PATCHES: usize = 10;
/// After that change, this many visits use a tile before the choice is made again.
const FIRST_TILE_VISITS: u8 = 2;
/// The most visits that use a tile before the choice is made again.
const MOST_TILE_VISITS: usize = 16;
/// One strip in this many is stepped to estimate the cost of patches.
const SAMPLE_SPACING: u16 = 8;

/// The choice for what is left of one visit.
pub(super) struct TileChoice<'a, 'm> {
    pub visit: Visit<'a, 'm>,
    pub block: &'a mut Block<'m>,
    pub scratch: &'a mut Scratch,
    /// The generations of the visit that have been computed.
    pub done: usize,
}

impl TileChoice<'_, '_> {
    /// Returns the area to step as a tile if an earlier choice of a tile still holds, and uses up
    /// one of the visits for which that choice was made.
    pub fn repeat_earlier_choice(&mut self) -> Option<Rect> {
        let visits = self.block.tile_visits_left?.checked_sub(1)?;
        self.block.tile_visits_left = Some(visits);
        self.tile_around(&self.block.active, self.visit.generations)
    }

    /// Returns the area to step as a tile for the rest of the visit, if that is cheaper than
    /// patches. `scratch.computed` must hold the runs that patches would compute in the next sweep,
    /// and `valid` is the area whose cells must be right after that sweep.
    #[inline(always)]
    pub fn choose(&mut self, valid: Rect) -> Option<Rect> {
        let is_measured = self.block.tile_visits_left.is_none();
        // Once patches have taken a whole sweep, they take the rest of the visit.
        if self.done > 0 && is_measured {
            return None;
        }
        // Patches that cost little are taken without comparing.
        let stepper = self.visit.setup.stepper;
        let generations_left = self.visit.generations - self.done;
        let sweeps = generations_left.div_ceil(SWEEP);
        let runs = &self.scratch.computed;
        let patch_cost = stepper.patch_cost(runs) * sweeps;
        let has_few_runs = is_measured && runs.len() < FEW_RUNS;
        if patch_cost < LEAST_COST_TO_COMPARE
            || has_few_runs && patch_cost < LEAST_COST_TO_COMPARE_FEW_RUNS
        {
            return None;
        }
        // Compare the patches with a tile around the same rows.
        let area = self.tile_around(runs, generations_left.saturating_sub(SWEEP))?;
        let tile_cost = if stepper.kernel().uses_folded_tiles() {
            self.tile_cost::<FoldedTile>(area)
        } else {
            self.tile_cost::<RowTile>(area)
        };
        if patch_cost <= tile_cost {
            return None;
        }
        // The tile seems cheaper. Decide whether it is by enough, and for how many visits to keep
        // it.
        if is_measured {
            if EQUAL_COST * patch_cost < COST_TO_LEAVE_PATCHES * tile_cost {
                return None;
            }
            self.block.tile_visits_left = Some(FIRST_TILE_VISITS);
        } else if generations_left > SWEEP {
            // The active rows are an overestimate, so patches may be cheaper than they seem. The
            // more they really cost, the longer the tile is kept before the next sample.
            let eighths = EQUAL_COST * sweeps * self.sample_patch_cost(valid) / tile_cost;
            let visits = eighths.saturating_sub(EQUAL_COST - 1).min(MOST_TILE_VISITS);
            self.block.tile_visits_left = Some(visits as u8);
            if eighths < EQUAL_COST {
                return None;
            }
        }
        Some(area)
    }

    /// Returns the area that a tile must advance if changes can spread `reach` cells from `runs`.
    fn tile_around(&self, runs: &[Run], reach: usize) -> Option<Rect> {
        if self.block.counts.is_some() && self.visit.counted.meets(self.done..VISIT) {
            // A tile gives one count for all of its area, so that area must be the whole block.
            return Some(self.visit.wanted);
        }
        let around_runs = rect_around(runs);
        if around_runs.is_empty() {
            return None;
        }
        around_runs.inflated(reach as u64).intersection(self.visit.wanted)
    }

    /// Returns the cost of advancing `area` as a tile to the end of the visit.
    fn tile_cost<T: Tile>(&self, area: Rect) -> usize {
        let stepper = self.visit.setup.stepper;
        let generations_left = self.visit.generations - self.done;
        let tile = self.block.tile_area_for::<T>(area, generations_left as u64, stepper);
        T::cost(stepper, tile.area, generations_left)
    }

    /// Estimates what a sweep of patches would cost once it is known which rows really change. It
    /// steps a sample of the strips, and leaves the block's cells as they are.
    fn sample_patch_cost(&mut self, valid: Rect) -> usize {
        let Scratch { patches, active, computed, .. } = &mut *self.scratch;
        let stepper = self.visit.setup.stepper;
        let is_sampled = |run: &Run| run.strip % SAMPLE_SPACING == SAMPLE_SPACING / 2;
        let sample: Vec<Run> = computed.iter().copied().filter(is_sampled).collect();
        let sweep = Sweep {
            generations: SWEEP,
            walls: self.block.walls,
            valid,
            counted: None,
            counts_flips: false,
        };
        patches.step(stepper, &self.block.sheet, &sample, sweep, None);
        patches.activate_changes(stepper, &self.block.sheet, &sample, active);

        let mut changed = Vec::new();
        active.drain(&mut changed);
        changed.retain(is_sampled);
        // A sweep also computes the rows within its reach above and below each run.
        for run in &mut changed {
            run.bottom += 2 * SWEEP as u16;
        }
        // Half as much again is added for the rows that the strips on either side would activate.
        let cost_in_sample = stepper.patch_cost(&changed) * 3 / 2;
        cost_in_sample * stepper.patch_cost(computed) / stepper.patch_cost(&sample).max(1)
    }
}
