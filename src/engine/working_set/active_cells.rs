//! Measures a block's active cells as part of its visit. A cell is active if it differs from what
//! it will be one sweep later, so the visit computes 5 generations beyond its end, and throws those
//! away.
//!
//! A tile keeps its last 6 generations, and compares each new one with the oldest. That is done
//! here. Patches cover other rows in each sweep, so their past generations would not line up.
//! Instead, each sweep steps the one before it again: see [`SweepComparison`].
//!
//! [`SweepComparison`]: crate::kernel::SweepComparison

use super::block::Block;
use super::visit::{VISIT, Visit};
use crate::cells::Rect;
use crate::kernel::{ComparedCopy, Counted, Counts, Differences, SWEEP, Tile};

/// The most generations in a visit that measures active cells. It is shorter than usual, because
/// the margin must also last for the generations beyond its end.
pub const COMPARED_VISIT: usize = VISIT - SWEEP;
/// The generations beyond the end of a visit that its last comparison needs.
pub const STEPS_BEYOND_VISIT: usize = SWEEP - 1;

/// The last sweep of a tile's generations. Generation `n` of a visit is at index `n % SWEEP`.
pub type TileHistory<T> = [T; SWEEP];

/// Steps `area` of `block` as a tile through the whole of `visit`, and [`STEPS_BEYOND_VISIT`]
/// generations further. The sheet is left unchanged.
///
/// The counts of the counted generations go to `counts`, and the active cells before each compared
/// step go to `active_cells`. Returns the tile as it was at the end of the visit.
pub(super) fn compare_in_tile<'t, T: Tile>(
    visit: &Visit,
    tile: &mut T,
    history: &'t mut TileHistory<T>,
    block: &Block,
    area: Rect,
    counts: &mut [Counts; VISIT],
    active_cells: &mut [Differences],
) -> &'t mut T {
    let stepper = visit.setup.stepper;
    let steps = visit.generations + STEPS_BEYOND_VISIT;
    // Changes go on spreading in the generations beyond the end.
    let area = area.inflated(STEPS_BEYOND_VISIT as u64).intersection(visit.wanted).unwrap_or(area);
    tile.load(stepper, &block.sheet, block.tile_area_for::<T>(area, steps as u64, stepper));
    let region = &tile.region(area);
    let flips = visit.setup.counts_flips();
    for (step, counts) in counts[..steps].iter_mut().enumerate() {
        let is_counted = block.counts.is_some() && visit.counted.contains(step);
        let counted = is_counted.then_some(Counted { region, flips });
        // The generation that this step makes is a sweep after the oldest one in the history.
        let [before, oldest] = history
            .get_disjoint_mut([step % SWEEP, (step + 1) % SWEEP])
            .expect("the history has more than one tile");
        let measured =
            step.checked_sub(STEPS_BEYOND_VISIT).filter(|&step| visit.compared.contains(step));
        let compared = measured.map(|_| ComparedCopy { copy: &*oldest, region });
        let (after, count) = tile.step_keeping(stepper, counted, compared, before);
        if is_counted {
            *counts = after;
        }
        if let Some(measured) = measured {
            active_cells[measured].count = count;
            if visit.setup.finds_active_bounds() {
                active_cells[measured].bounds = tile.bounds(stepper, Some(oldest), region);
            }
        }
    }
    &mut history[visit.generations % SWEEP]
}
