//! Steps a copy of a window of a board, which stays as it is.

use crate::cells::{Bitmap, Excerpt, Point, Rect};
use crate::error::Result;
use crate::kernel::{Placed, RowTile, Stepper, Tile, TileArea};
use crate::store::{Grid, Snapshot};

/// The cells of `area`, which is about a block or less, as they will be a few generations on.
pub fn foresee(
    board: &Snapshot,
    area: Rect,
    generations: u64,
    stepper: &Stepper,
) -> Result<Bitmap> {
    let window = area.inflated(generations);
    let mut cells = board.read_rect(window)?;
    if generations == 0 {
        return Ok(cells);
    }
    let mut tile = tile_of(&cells, board.grid(), window, stepper);
    for _ in 0..generations {
        tile.step(stepper, None);
    }
    let stride = cells.stride();
    let whole = Rect::at(Point::default(), window.size());
    tile.unload_packed(stepper, whole, cells.bytes_mut(), stride);
    let core = area.shifted(-window.x, -window.y);
    let mut later = Bitmap::new(area.size());
    Excerpt::new(cells.bytes(), cells.stride(), core).add_to(&mut later, Point::default());
    Ok(later)
}

/// The share of the cells of `area` that differ from what they will be a few generations on.
pub(super) fn share_that_changes(
    board: &Snapshot,
    area: Rect,
    generations: u64,
    stepper: &Stepper,
) -> Result<f64> {
    let window = area.inflated(generations);
    let now = tile_of(&board.read_rect(window)?, board.grid(), window, stepper);
    let mut later = RowTile::default();
    later.copy_from(&now);
    for _ in 0..generations {
        later.step(stepper, None);
    }
    let core = now.region(area.shifted(-window.x, -window.y));
    Ok(later.count_differences(stepper, &now, &core) as f64 / (area.width * area.height) as f64)
}

/// A tile of the `cells` that a window of a board shows, counted from the window's top-left.
pub(super) fn tile_of(cells: &Bitmap, grid: &Grid, window: Rect, stepper: &Stepper) -> RowTile {
    let whole = Rect::at(Point::default(), window.size());
    let mut tile = RowTile::default();
    let piece =
        Placed { cells: Excerpt::new(cells.bytes(), cells.stride(), whole), at: whole.corner() };
    tile.load_packed(stepper, &[piece], TileArea::flat(whole, walls_of(grid, window)));
    tile
}

/// The cells of `window` that may live, if not all may, counted from its top-left.
pub(super) fn walls_of(grid: &Grid, window: Rect) -> Option<Rect> {
    grid.topology().walls(window).map(|walls| walls.shifted(-window.x, -window.y))
}
