//! Finds whether two commits of one board have the same cells, now or a few generations on.
//!
//! A board can be stepped only by whole sweeps (6 generations) without waking every oscillator on
//! it. So commits are made at whole sweeps, and a generation between them is seen by stepping
//! copies of small windows.

use std::collections::BTreeMap;

use crate::cells::{Point, Rect};
use crate::engine::step_copy;
use crate::error::Result;
use crate::kernel::CellStepper;
use crate::store::{BlockId, Snapshot};

/// A commit as it will be a few generations on.
#[derive(Clone, Copy)]
pub struct LaterCommit<'a> {
    pub board: &'a Snapshot,
    /// The number of generations to look ahead, which is less than the 6 of a sweep.
    pub ahead: u64,
}

/// Returns a cell in which `first` and `second` differ, if there is any. The cells in `added` count
/// as alive in `second`, and must be in reading order. A `suspect` is looked at first.
pub fn find_any_difference(
    first: LaterCommit,
    second: LaterCommit,
    added: &[Point],
    suspect: Option<Point>,
    stepper: &CellStepper,
) -> Result<Option<Point>> {
    // Each block is read once for all the added cells in it.
    let mut added_in_block = BTreeMap::<BlockId, Rect>::new();
    for &cell in added {
        let area = added_in_block.entry(first.board.grid().block_at(cell)).or_default();
        *area = area.union(Rect::of_cell(cell));
    }
    let likely = suspect.map(Rect::of_cell).into_iter().chain(added_in_block.into_values());
    let places = likely.map(Ok).chain(places_that_may_differ(first, second, stepper));
    find_difference(first, second, added, places, stepper)
}

/// Returns a cell in which `first` and `second` differ, if there is one near the rectangles in
/// `places`. The cells in `added` count as alive in `second`, and must be in reading order.
pub(super) fn find_difference(
    first: LaterCommit,
    second: LaterCommit,
    added: &[Point],
    places: impl Iterator<Item = Result<Rect>>,
    stepper: &CellStepper,
) -> Result<Option<Point>> {
    let grid = first.board.grid();
    let find_near = |rect: Rect| -> Result<Option<Point>> {
        // A difference spreads by one cell in each generation, so the rectangle is widened.
        for area in grid.topology().areas(rect.inflated(first.ahead.max(second.ahead))) {
            let mut expected = step_copy(second.board, area, second.ahead, stepper)?;
            let from_top = &added[added.partition_point(|cell| cell.y < area.y)..];
            let in_rows = from_top.iter().take_while(|cell| cell.y < area.bottom());
            for cell in in_rows.filter(|&&cell| area.contains(Rect::of_cell(cell))) {
                expected.add_word(Point::new(cell.x - area.x, cell.y - area.y), 1);
            }
            let found = step_copy(first.board, area, first.ahead, stepper)?;
            if let Some(cell) = found.first_difference(&expected) {
                return Ok(Some(Point::new(area.x + cell.x, area.y + cell.y)));
            }
        }
        Ok(None)
    };

    for place in places {
        if let Some(cell) = find_near(place?)? {
            return Ok(Some(cell));
        }
    }
    Ok(None)
}

/// Lists the rectangles from which any difference between `first` and `second` must come. In the
/// generations that the two look ahead, a difference may spread beyond these rectangles.
pub(super) fn places_that_may_differ<'a>(
    first: LaterCommit<'a>,
    second: LaterCommit<'a>,
    stepper: &CellStepper,
) -> Box<dyn Iterator<Item = Result<Rect>> + 'a> {
    let grid = first.board.grid();
    if stepper.has_b0() {
        return Box::new(grid.blocks().iter().map(|id| Ok(grid.shape(id).rect)));
    }
    let in_first = first.board.live_blocks(grid.extent()).map(move |entry| {
        let entry = entry?;
        let other = second.board.live_block(entry.id)?;
        let is_shared = other.is_some_and(|other| entry.has_same_bytes_as(&other));
        let both = entry.bounds().union(other.map_or(Rect::default(), |other| other.bounds()));
        let may_differ = !is_shared || first.ahead != second.ahead;
        Ok(may_differ.then_some(both))
    });
    let only_in_second = second.board.live_blocks(grid.extent()).map(move |entry| {
        let entry = entry?;
        Ok(first.board.live_block(entry.id)?.is_none().then(|| entry.bounds()))
    });
    Box::new(in_first.chain(only_in_second).filter_map(Result::transpose))
}
