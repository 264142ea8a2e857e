//! Measures that need more than the step itself. Before a block is visited, a copy of its restless
//! part is stepped beside another that is a period ahead.

use std::cell::RefCell;

use super::Setup;
use super::block::{Block, MARGIN, hull_of};
use super::visit::{Generations, hull_of_life};
use crate::engine::measures::{Measures, Reading};
use crate::geometry::Rect;
use crate::kernel::{SWEEP, Tile};

/// The most generations in an observed visit: the margin must last a period longer.
pub const OBSERVED_VISIT: usize = 24;

thread_local! {
    static TILES: RefCell<[Tile; 2]> = RefCell::default();
}

/// Readings, with no counts, of the block's next steps. Only those that are `asked` for need be right.
pub fn observe(
    block: &mut Block,
    setup: &Setup,
    measures: Measures,
    steps: usize,
    asked: Generations,
) -> Vec<Reading> {
    let (stepper, reach) = (setup.stepper, (steps + SWEEP - 1) as u64);
    let life = if measures.bounds { hull_of_life(block, setup) } else { Rect::default() };
    let hull = Some(hull_of(&block.stirred).union(life)).filter(|hull| !hull.is_empty());
    // A block that falls asleep must know its bounds, whether or not they are wanted now.
    let is_wanted = !asked.is_empty() || measures.bounds;
    let area = hull.and_then(|hull| hull.inflated(reach).intersection(block.core()));
    let Some(area) = area.filter(|_| is_wanted) else {
        block.bounds = Default::default();
        return Vec::new();
    };
    let (dx, dy) = (block.shape.rect.x - MARGIN as i64, block.shape.rect.y - MARGIN as i64);
    let on_board = |found: Rect| if found.is_empty() { found } else { found.shifted(dx, dy) };

    let mut readings = vec![Reading::default(); steps];
    TILES.with_borrow_mut(|[now, ahead]| {
        now.load(stepper, &block.sheet, block.window_for(area, reach));
        let compares = (measures.active || measures.active_bounds) && !asked.is_empty();
        if compares {
            ahead.copy_from(now);
            (1..SWEEP).for_each(|_| _ = ahead.step(stepper, None));
        }
        let area = &now.region(area);
        for (step, reading) in readings.iter_mut().enumerate() {
            if step > 0 {
                now.step(stepper, None);
            }
            if compares {
                ahead.step(stepper, None);
            }
            if measures.bounds && (asked.contains(step) || step + SWEEP >= steps) {
                reading.bounds = on_board(now.outline(stepper, None, area));
            }
            if measures.active && asked.contains(step) {
                reading.active = now.count_differences(stepper, ahead, area);
            }
            if measures.active_bounds && asked.contains(step) {
                reading.active_bounds = on_board(now.outline(stepper, Some(ahead), area));
            }
        }
    });
    // After a shorter visit all that lives is stirred, and so will be observed again.
    block.bounds =
        readings.last_chunk().map_or_else(Default::default, |last| last.map(|it| it.bounds));
    readings
}
