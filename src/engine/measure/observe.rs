//! Measures that need more than the step itself. Before a block is visited, a copy of its restless
//! part is stepped beside another that is a period ahead.

use std::cell::RefCell;

use super::{Measures, Reading};
use crate::cells::Rect;
use crate::engine::field::Setup;
use crate::engine::field::block::{Block, MARGIN, hull_of};
use crate::engine::field::visit::{Generations, hull_of_life};
use crate::kernel::{FoldedTile, RowTile, SWEEP, Stepper, Tile};

/// The most generations in an observed visit: the margin must last a period longer.
pub const OBSERVED_VISIT: usize = 24;

thread_local! {
    static ROW_TILES: RefCell<[RowTile; 2]> = RefCell::default();
    static FOLDED_TILES: RefCell<[FoldedTile; 2]> = RefCell::default();
}

/// Readings, with no counts, of the block's next steps. Only those that are `asked` for need be right.
pub fn observe(
    block: &mut Block,
    setup: &Setup,
    measures: Measures,
    steps: usize,
    asked: Generations,
) -> Vec<Reading> {
    let (stepper, reach) = (setup.stepper, reach_of(steps));
    let life = if measures.bounds { hull_of_life(block, setup) } else { Rect::default() };
    let hull = Some(hull_of(&block.stirred).union(life)).filter(|hull| !hull.is_empty());
    // A block that falls asleep must know its bounds, whether or not they are wanted now.
    let is_wanted = !asked.is_empty() || measures.bounds;
    let area = hull.and_then(|hull| hull.inflated(reach).intersection(block.core()));
    let Some(area) = area.filter(|_| is_wanted) else {
        block.bounds = Default::default();
        return Vec::new();
    };
    let observation = Observation { block, stepper, measures, area, steps, asked };
    let readings = match stepper.kernel().uses_folded_tiles() {
        true => FOLDED_TILES.with_borrow_mut(|tiles| observation.take(tiles)),
        false => ROW_TILES.with_borrow_mut(|tiles| observation.take(tiles)),
    };
    // After a shorter visit all that lives is stirred, and so will be observed again.
    block.bounds =
        readings.last_chunk().map_or_else(Default::default, |last| last.map(|it| it.bounds));
    readings
}

/// The generations that the copy which is ahead takes, in a visit of `steps`.
fn reach_of(steps: usize) -> u64 {
    (steps + SWEEP - 1) as u64
}

struct Observation<'a, 'm> {
    block: &'a Block<'m>,
    stepper: &'a Stepper,
    measures: Measures,
    /// All of the block that can change or, if bounds are measured, live.
    area: Rect,
    steps: usize,
    asked: Generations,
}

impl Observation<'_, '_> {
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

    fn on_board(&self, in_sheet: Rect) -> Rect {
        if in_sheet.is_empty() {
            return in_sheet;
        }
        let block = self.block.shape.rect;
        in_sheet.shifted(block.x - MARGIN as i64, block.y - MARGIN as i64)
    }
}
