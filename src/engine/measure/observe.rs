//! Takes the measures that need more than the step itself, which is called *observing* a block.
//!
//! Before a block is visited, a copy of its active part is stepped through the visit. A second copy
//! runs one sweep (6 generations) ahead of the first, and the cells in which the two differ are the
//! active cells.

use std::cell::RefCell;

use super::{Measures, Reading};
use crate::cells::Rect;
use crate::engine::working_set::Setup;
use crate::engine::working_set::block::{Block, MARGIN, rect_around};
use crate::engine::working_set::visit::{Generations, rect_around_life};
use crate::kernel::{CellStepper, FoldedTile, RowTile, SWEEP, Tile};

/// The most generations in a visit to a block that is observed. It is shorter than usual, because
/// the margin must also last for the copy that runs a sweep ahead.
pub const OBSERVED_VISIT: usize = 24;

thread_local! {
    static ROW_TILES: RefCell<[RowTile; 2]> = RefCell::default();
    static FOLDED_TILES: RefCell<[FoldedTile; 2]> = RefCell::default();
}

/// Returns the readings of the block's next `steps`, without their counts. Only the readings that
/// are `asked` for are sure to be right, and the list is empty if there is nothing to measure. This
/// also updates the bounds that the block keeps for when it sleeps.
pub fn observe(
    block: &mut Block,
    setup: &Setup,
    measures: Measures,
    steps: usize,
    asked: Generations,
) -> Vec<Reading> {
    let stepper = setup.stepper;
    let life = if measures.bounds { rect_around_life(block, setup) } else { Rect::default() };
    let bounding_rect = rect_around(&block.active).union(life);
    // A block that falls asleep must know its bounds, even if no reading of this visit is wanted.
    let is_wanted = !asked.is_empty() || measures.bounds;
    let area = if is_wanted && !bounding_rect.is_empty() {
        bounding_rect.inflated(reach_of(steps)).intersection(block.core())
    } else {
        None
    };
    let Some(area) = area else {
        block.bounds = Default::default();
        return Vec::new();
    };
    let observation = Observation { block, stepper, measures, area, steps, asked };
    let readings = if stepper.kernel().uses_folded_tiles() {
        FOLDED_TILES.with_borrow_mut(|tiles| observation.take(tiles))
    } else {
        ROW_TILES.with_borrow_mut(|tiles| observation.take(tiles))
    };
    // A visit shorter than a sweep gives no bounds to keep. It leaves every live cell active, so
    // the block will be observed again.
    block.bounds = readings
        .last_chunk()
        .map_or_else(Default::default, |last| last.map(|reading| reading.bounds));
    readings
}

/// Returns the generations that the copy which runs ahead takes, in a visit of `steps`.
fn reach_of(steps: usize) -> u64 {
    (steps + SWEEP - 1) as u64
}

/// The measuring of one block through one visit.
struct Observation<'a, 'm> {
    block: &'a Block<'m>,
    stepper: &'a CellStepper,
    measures: Measures,
    /// The part of the block that can change in the visit. If bounds are measured, it also covers
    /// every live cell.
    area: Rect,
    steps: usize,
    asked: Generations,
}

impl Observation<'_, '_> {
    /// Steps the two copies of the block, and returns a reading for each step.
    fn take<T: Tile>(&self, [now, ahead]: &mut [T; 2]) -> Vec<Reading> {
        let &Self { block, stepper, measures, area, steps, asked } = self;
        now.load(stepper, &block.sheet, block.tile_area_for::<T>(area, reach_of(steps), stepper));
        let compares = (measures.active || measures.active_bounds) && !asked.is_empty();
        if compares {
            ahead.copy_from(now);
            for _ in 1..SWEEP {
                ahead.step(stepper, None);
            }
        }

        let region = &now.region(area);
        let mut readings = vec![Reading::default(); steps];
        for (step, reading) in readings.iter_mut().enumerate() {
            if step > 0 {
                now.step(stepper, None);
            }
            if compares {
                ahead.step(stepper, None);
            }
            if measures.bounds && (asked.contains(step) || step + SWEEP >= steps) {
                reading.bounds = self.on_board(now.outline(stepper, None, region));
            }
            if measures.active && asked.contains(step) {
                reading.active = now.count_differences(stepper, ahead, region);
            }
            if measures.active_bounds && asked.contains(step) {
                reading.active_bounds = self.on_board(now.outline(stepper, Some(ahead), region));
            }
        }
        readings
    }

    /// Converts a rectangle from the sheet's coordinates to the board's.
    fn on_board(&self, in_sheet: Rect) -> Rect {
        if in_sheet.is_empty() {
            return in_sheet;
        }
        let block = self.block.shape.rect;
        in_sheet.shifted(block.x - MARGIN as i64, block.y - MARGIN as i64)
    }
}
