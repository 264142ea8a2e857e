//! Steps a copy of one small window, to see in which of the next generations it has certain cells.
//! A period that fails in one window fails for the whole board, so this rules most periods out
//! cheaply.

use crate::cells::{Bitmap, Point, Rect};
use crate::engine::window::walls_of;
use crate::error::Result;
use crate::kernel::{BitmapRun, CellStepper};
use crate::store::{Grid, Snapshot};

/// The number of generations for which a window is stepped. It needs a halo as wide.
pub const LOOKAHEAD: u64 = 120;

/// A set of numbers of generations from 1 to [`LOOKAHEAD`]. Bit `n` stands for `n` generations.
pub type Delays = u128;
/// The set of every number from 1 to [`LOOKAHEAD`].
pub const ALL_DELAYS: Delays = (1 << (LOOKAHEAD + 1)) - 2;

/// Returns `cell` with its surroundings on the board, which are enough cells not to match by
/// chance.
pub fn place_around(cell: Point, grid: &Grid) -> Rect {
    const RADIUS: u64 = 8;
    let around = Rect::of_cell(cell).inflated(RADIUS);
    around.intersection(grid.extent()).expect("the cell lies on the board")
}

/// Returns the delays after which `area` of `board` has the cells that it has in `earlier`.
pub fn returns_to(
    earlier: &Snapshot,
    board: &Snapshot,
    area: Rect,
    stepper: &CellStepper,
) -> Result<Delays> {
    let window = area.inflated(LOOKAHEAD);
    let core = area.shifted(-window.x, -window.y);
    let walls = walls_of(board.grid(), window);
    let mut run = BitmapRun::new(stepper, &board.read_rect(window)?, walls);
    run.compare_with(&earlier.read_rect(window)?, walls);

    let mut delays: Delays = 0;
    for delay in 1..=LOOKAHEAD {
        run.step();
        delays |= Delays::from(run.changed_cells(core) == 0) << delay;
    }
    Ok(delays)
}

/// Returns those of the `candidates` after which the cells of `area` are as they are now. `read`
/// reads a window of the board.
pub fn periods_of(
    area: Rect,
    candidates: Delays,
    grid: &Grid,
    stepper: &CellStepper,
    read: &impl Fn(Rect) -> Result<Bitmap>,
) -> Result<Delays> {
    let Some(longest) = candidates.checked_ilog2().map(u64::from) else { return Ok(0) };
    let window = area.inflated(longest);
    let core = area.shifted(-window.x, -window.y);
    let walls = walls_of(grid, window);
    let inside = walls.unwrap_or(Rect::new(0, 0, window.width, window.height));
    let mut run = BitmapRun::new(stepper, &read(window)?, walls);

    let mut periods: Delays = 0;
    for period in 1..=longest {
        run.step();
        if run.changed_cells(core) != 0 {
            continue;
        }
        periods |= 1 << period;
        // If every cell that can still affect `area` has repeated too, the remaining periods follow
        // without stepping.
        let within_reach = core.inflated(longest - period).intersection(inside);
        if within_reach.is_some_and(|all| run.changed_cells(all) == 0) {
            for later in period + 1..=longest {
                periods |= (periods >> (later - period) & 1) << later;
            }
            break;
        }
    }
    Ok(periods & candidates)
}
