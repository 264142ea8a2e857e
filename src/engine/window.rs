//! Steps a copy of a window of a board, which stays as it is.

use crate::bits::Bitmap;
use crate::board::{Grid, Snapshot};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::{Pool, STRIP_WIDTH, Sheet, Source, Stepper, Tile, strip_bytes};

/// The cells of `area`, which is about a block or less, as they will be a few generations on.
pub fn foresee(
    board: &Snapshot,
    area: Rect,
    generations: u64,
    stepper: &Stepper,
) -> Result<Bitmap> {
    let window = area.inflated(generations);
    let now = board.read_rect(window)?;
    if generations == 0 {
        return Ok(now);
    }
    let (whole, core) =
        (Rect::at(Point::default(), window.size()), area.shifted(-window.x, -window.y));
    let (mut tile, mut later) = (Tile::default(), Bitmap::new(area.size()));
    with_sheet(&now, whole, stepper, |sheet| {
        tile.load(stepper, sheet, whole, walls_of(board.grid(), window));
        (0..generations).for_each(|_| _ = tile.step(stepper, None));
        tile.unload(stepper, sheet, core);
        let stride = later.row(0).len();
        sheet.read(core, later.bytes_mut(), stride, Point::default());
    });
    Ok(later)
}

/// Counted from the top-left of `window`.
pub(super) fn walls_of(grid: &Grid, window: Rect) -> Option<Rect> {
    grid.topology().walls(window).map(|walls| walls.shifted(-window.x, -window.y))
}

/// Lends a sheet of all the cells of `bitmap`, which are `area`.
pub(super) fn with_sheet(
    bitmap: &Bitmap,
    area: Rect,
    stepper: &Stepper,
    work: impl FnOnce(&mut Sheet),
) {
    let strip = strip_bytes(area.height as usize);
    let mut memory = vec![0; strip * (area.width as usize).div_ceil(STRIP_WIDTH)];
    let pool = Pool::new(&mut memory, strip);
    let mut sheet = Sheet::new(area.size(), stepper.kernel(), &pool);
    sheet.paste(Source {
        cells: bitmap.bytes(),
        stride: bitmap.row(0).len(),
        from: area,
        to: area.corner(),
    });
    work(&mut sheet);
}
