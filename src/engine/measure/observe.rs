//! Takes the measures that a visit does not take as it steps, which is called *observing* a block.
//!
//! Before a block is visited, a copy of its live part is stepped through the visit as a tile. The
//! rectangle around the live cells is found in that copy.

use std::cell::RefCell;

use super::Reading;
use crate::cells::Rect;
use crate::engine::Setup;
use crate::engine::working_set::block::{Block, rect_around};
use crate::engine::working_set::visit::{Generations, rect_around_life};
use crate::kernel::{CellStepper, FoldedTile, RowTile, SWEEP, Tile};

thread_local! {
    static ROW_TILE: RefCell<RowTile> = RefCell::default();
    static FOLDED_TILE: RefCell<FoldedTile> = RefCell::default();
}

/// Returns the readings of the block's next `steps`, without what the visit itself measures. Only
/// the readings that are `asked` for are sure to be right, and the list is empty if there is
/// nothing to measure. This also updates the bounds that the block keeps for when it sleeps, so it
/// may be needed even if no reading is asked for.
pub fn observe(block: &mut Block, setup: &Setup, steps: usize, asked: Generations) -> Vec<Reading> {
    let stepper = setup.stepper;
    let bounding_rect = rect_around(&block.active).union(rect_around_life(block, setup));
    let area = if bounding_rect.is_empty() {
        None
    } else {
        bounding_rect.inflated(steps as u64).intersection(block.core())
    };
    let Some(area) = area else {
        block.bounds = Default::default();
        return Vec::new();
    };
    let observation = Observation { block, stepper, area, steps, asked };
    let readings = if stepper.kernel().uses_folded_tiles() {
        FOLDED_TILE.with_borrow_mut(|tile| observation.take(tile))
    } else {
        ROW_TILE.with_borrow_mut(|tile| observation.take(tile))
    };
    // A visit shorter than a sweep gives no bounds to keep. It leaves every live cell active, so
    // the block will be observed again.
    block.bounds = match readings.last_chunk() {
        Some(last_sweep) => last_sweep.map(|reading| reading.bounds),
        None => Default::default(),
    };
    readings
}

/// The measuring of one block through one visit.
struct Observation<'a, 'm> {
    block: &'a Block<'m>,
    stepper: &'a CellStepper,
    /// The part of the block in which cells can live during the visit.
    area: Rect,
    steps: usize,
    asked: Generations,
}

impl Observation<'_, '_> {
    /// Steps a copy of the block in `tile`, and returns a reading for each step.
    fn take<T: Tile>(&self, tile: &mut T) -> Vec<Reading> {
        let &Self { block, stepper, area, steps, asked } = self;
        tile.load(stepper, &block.sheet, block.tile_area_for::<T>(area, steps as u64, stepper));
        let region = &tile.region(area);
        let mut readings = vec![Reading::default(); steps];
        for (step, reading) in readings.iter_mut().enumerate() {
            if step > 0 {
                tile.step(stepper, None);
            }
            if asked.contains(step) || step + SWEEP >= steps {
                reading.bounds = block.on_board(tile.bounds(stepper, None, region));
            }
        }
        readings
    }
}
