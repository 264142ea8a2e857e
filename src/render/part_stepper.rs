//! Steps a copy of a small part of a board by one generation, for pictures of births and deaths.

use parking_lot::Mutex;

use crate::cells::planes::OCCUPIED;
use crate::cells::{Bitmap, Point, Rect, Size};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::{
    CellStepper, Kernel, Placed, StateKernel, StateTile, StateWindow, state_kernel, step_bitmap,
};
use crate::store::Snapshot;

/// The kernel for a board's rule, ready to be used by all threads at once.
pub enum PartStepper {
    /// The rule is one table for two states.
    Table(CellStepper),
    /// Any other rule is stepped in tiles. Under a wide range they are large, so threads share as
    /// many as fit in half of the memory budget.
    Tiles(Vec<Mutex<Box<dyn StateTile>>>),
}

/// A rectangle of cells before and after one generation.
pub struct BeforeAndAfter {
    /// The cells that are in any state but 0.
    pub occupied_now: Bitmap,
    /// The cells that will be in state 1.
    pub alive_next: Bitmap,
}

impl PartStepper {
    /// Prepares to step the surroundings of the blocks of `board`. The caller has checked that this
    /// [fits in memory](Self::fits_in_memory).
    pub fn new(board: &Snapshot, context: &Context) -> Result<Self> {
        let rule = board.header().rule;
        if let Some(table) = rule.two_state_table() {
            return Ok(Self::Table(CellStepper::new(Kernel::chosen()?, table)));
        }
        let kernel = state_kernel(Kernel::chosen()?, rule);
        let count = affordable_tiles(board, &*kernel, context).clamp(1, context.threads());
        Ok(Self::Tiles((0..count).map(|_| Mutex::new(kernel.tile())).collect()))
    }

    /// Returns whether the surroundings of one block of `board` can be stepped within the memory
    /// budget.
    pub fn fits_in_memory(board: &Snapshot, context: &Context) -> Result<bool> {
        let rule = board.header().rule;
        if rule.two_state_table().is_some() {
            return Ok(true);
        }
        Ok(affordable_tiles(board, &*state_kernel(Kernel::chosen()?, rule), context) > 0)
    }

    /// Steps a copy of `area`, which must lie inside any walls, and within the rule's range of one
    /// block. Cells beyond a wall read as dead, and the halo is dropped, so one generation needs no
    /// walls.
    pub fn step(&self, board: &Snapshot, area: Rect) -> Result<BeforeAndAfter> {
        match self {
            Self::Table(stepper) => {
                let window = area.inflated(1);
                let inside = area.shifted(-window.x, -window.y);
                let mut cells = board.read_rect(window)?;
                let occupied_now = cells.cut(inside);
                step_bitmap(stepper, &mut cells, 1, None);
                Ok(BeforeAndAfter { occupied_now, alive_next: cells.cut(inside) })
            }
            Self::Tiles(tiles) => {
                let thread = rayon::current_thread_index().unwrap_or_default();
                step_in_tile(&mut **tiles[thread % tiles.len()].lock(), board, area)
            }
        }
    }
}

/// Returns the width of the halo that is loaded into a tile. A tile unloads only from a whole byte.
fn tile_halo(board: &Snapshot) -> u64 {
    u64::from(board.header().rule.range()).next_multiple_of(8)
}

/// Returns how many tiles fit in half of the memory budget, each with the planes that it is loaded
/// from.
fn affordable_tiles(board: &Snapshot, kernel: &dyn StateKernel, context: &Context) -> usize {
    let block = Rect::at(Point::default(), board.grid().block_size());
    let window = block.inflated(u64::from(board.header().rule.range()) + tile_halo(board));
    let plane_bytes = window.width.next_multiple_of(64) / 8 * window.height;
    let bytes =
        kernel.tile_bytes(window.size()) as u64 + plane_bytes * board.grid().planes() as u64;
    (context.memory() / 2 / bytes) as usize
}

/// Steps a copy of `area` by one generation in `tile`.
fn step_in_tile(tile: &mut dyn StateTile, board: &Snapshot, area: Rect) -> Result<BeforeAndAfter> {
    let window = area.inflated(tile_halo(board));
    let inside = area.shifted(-window.x, -window.y);
    let planes = board.read_planes(window)?.0;
    let pieces = planes
        .iter()
        .map(|plane| vec![Placed { cells: plane.excerpt(plane.area()), at: Point::default() }]);
    tile.load(&StateWindow {
        size: window.size(),
        walls: None,
        planes: pieces.collect(),
        copies: Vec::new(),
    });
    tile.step(board.facts().generation, None);

    let mut unload = |plane| {
        // The last byte of a row may get cells from beyond the area, which are then cut off.
        let mut cells = Bitmap::new(Size::new(area.width.next_multiple_of(8), area.height));
        let stride = cells.stride();
        tile.unload(plane, inside, cells.bytes_mut(), stride);
        cells.cut(Rect::at(Point::default(), area.size()))
    };
    let mut alive_next = unload(OCCUPIED);
    for age_plane in 1..planes.len() {
        alive_next.combine(&unload(age_plane), |alive, has_age| alive & !has_age);
    }
    Ok(BeforeAndAfter { occupied_now: planes[OCCUPIED].cut(inside), alive_next })
}
