//! Looks ahead in one window of a board, by stepping a copy of it. The board stays as it is.

use crate::cells::{Bitmap, Point, Rect};
use crate::error::Result;
use crate::kernel::{BitmapRun, CellStepper, step_bitmap};
use crate::store::{Grid, PERIOD, Snapshot};

/// Returns the cells of `area` as they will be after a few `generations`. The area should be about
/// the size of a block or less, since all of it is held in memory.
pub fn step_copy(
    board: &Snapshot,
    area: Rect,
    generations: u64,
    stepper: &CellStepper,
) -> Result<Bitmap> {
    let window = area.inflated(generations);
    let mut cells = board.read_rect(window)?;
    if generations == 0 {
        return Ok(cells);
    }
    step_bitmap(stepper, &mut cells, generations, walls_of(board.grid(), window));
    Ok(cells.cut(area.shifted(-window.x, -window.y)))
}

/// Returns the fraction of the cells of `area` that will be different after a few `generations`.
pub(super) fn share_that_changes(
    board: &Snapshot,
    area: Rect,
    generations: u64,
    stepper: &CellStepper,
) -> Result<f64> {
    let read = |window| board.read_rect(window);
    let changed = count_changes(area, generations, board.grid(), stepper, &read)?;
    Ok(changed as f64 / (area.width * area.height) as f64)
}

/// Counts the cells of `area` that will be different after a few `generations`. `read` reads a
/// window of the board.
pub(super) fn count_changes(
    area: Rect,
    generations: u64,
    grid: &Grid,
    stepper: &CellStepper,
    read: &impl Fn(Rect) -> Result<Bitmap>,
) -> Result<u64> {
    let window = area.inflated(generations);
    let mut run = BitmapRun::new(stepper, &read(window)?, walls_of(grid, window));
    for _ in 0..generations {
        run.step();
    }
    Ok(run.changed_cells(area.shifted(-window.x, -window.y)))
}

/// Returns the first cell of `area`, in reading order, that will be different after one sweep.
/// `read` reads a window of the board.
pub(super) fn first_active_cell(
    area: Rect,
    grid: &Grid,
    stepper: &CellStepper,
    read: &impl Fn(Rect) -> Result<Bitmap>,
) -> Result<Option<Point>> {
    let window = area.inflated(PERIOD);
    let core = area.shifted(-window.x, -window.y);
    let mut cells = read(window)?;
    let before = cells.cut(core);
    step_bitmap(stepper, &mut cells, PERIOD, walls_of(grid, window));
    let active = before.first_difference(&cells.cut(core));
    Ok(active.map(|cell| Point::new(area.x + cell.x, area.y + cell.y)))
}

/// Returns the part of `window` that lies inside the board's walls, counted from the window's
/// top-left. The result is `None` if the window crosses no wall.
pub(super) fn walls_of(grid: &Grid, window: Rect) -> Option<Rect> {
    grid.topology().walls(window).map(|walls| walls.shifted(-window.x, -window.y))
}
