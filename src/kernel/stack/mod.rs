//! Steps many boards of one size, each with dead edges or as a torus.
//!
//! The boards come as a *line*: a bitmap of one row, which has the cells of board after board in
//! reading order, with no padding between rows or boards. There are two ways to step them:
//!
//! - `sliced` gives each board one bit of every vector. It suits many small boards.
//! - `tiled` takes one board at a time through the row kernel. It suits larger or fewer boards.

mod sliced;
#[cfg(test)]
mod tests;
mod tiled;

use self::sliced::SlicedBoards;
use self::tiled::TiledBoard;
use crate::cells::{Bitmap, Topology};
use crate::kernel::CellStepper;

/// The most bytes that sliced boards may take, which is about the size of a second-level cache.
/// Tori of 128 by 128 fit, under AVX-512.
const MOST_SLICED_BYTES: usize = 1200 << 10;
/// The most cells in a board that is stepped as one tile. The engine is as quick on a larger one.
const MOST_TILED_CELLS: u64 = 1 << 22;

/// The most bytes that a tile may take. A very thin board exceeds this with few cells, because its
/// tile is mostly padding.
const MOST_TILED_BYTES: usize = 8 << 20;

/// A way to step the boards of one stack. Each thread needs its own copy, which keeps its buffers.
pub struct StackKernel {
    stepper: CellStepper,
    topology: Topology,
    layout: StackLayout,
    /// The line to which the stepped boards are written.
    later: Bitmap,
}

/// How boards lie in memory while they are stepped.
enum StackLayout {
    Sliced(SlicedBoards),
    Tiled(Box<TiledBoard>),
}

impl StackKernel {
    /// Chooses the quicker layout for so many `boards`, whose `topology` must be a plain torus or
    /// have dead edges. Returns `None` if a board is too large for both. No buffer is allocated
    /// before the first step.
    pub fn choose(stepper: &CellStepper, topology: Topology, boards: u64) -> Option<Self> {
        let size = topology.size();
        if size.width.saturating_mul(size.height) > MOST_TILED_CELLS {
            return None;
        }
        let sliced = Self::sliced(stepper, topology);
        let tiled = Self::tiled(stepper, topology);
        let fits_cache = sliced.buffer_bytes() <= MOST_SLICED_BYTES;
        if fits_cache && sliced.cost(boards) <= tiled.cost(boards) {
            return Some(sliced);
        }
        (tiled.buffer_bytes() <= MOST_TILED_BYTES).then_some(tiled)
    }

    /// Returns the kernel that gives each board one bit of every vector.
    fn sliced(stepper: &CellStepper, topology: Topology) -> Self {
        let layout = StackLayout::Sliced(SlicedBoards::new(stepper, topology));
        Self { stepper: stepper.clone(), topology, layout, later: Bitmap::default() }
    }

    /// Returns the kernel that steps one board at a time.
    fn tiled(stepper: &CellStepper, topology: Topology) -> Self {
        let layout = StackLayout::Tiled(Box::new(TiledBoard::new(topology)));
        Self { stepper: stepper.clone(), topology, layout, later: Bitmap::default() }
    }

    /// Returns a kernel like this one, with buffers of its own.
    pub fn for_another_thread(&self) -> Self {
        match self.layout {
            StackLayout::Sliced(_) => Self::sliced(&self.stepper, self.topology),
            StackLayout::Tiled(_) => Self::tiled(&self.stepper, self.topology),
        }
    }

    /// Returns the number of boards that are stepped together. Fewer take just as long.
    pub fn boards_at_once(&self) -> u64 {
        match &self.layout {
            StackLayout::Sliced(sliced) => sliced.capacity() as u64,
            StackLayout::Tiled(_) => 1,
        }
    }

    /// Returns the number of cells that one generation of so many `boards` computes, with all the
    /// padding of the layout.
    pub fn cost(&self, boards: u64) -> u64 {
        let cells_at_once = match &self.layout {
            StackLayout::Sliced(sliced) => sliced.bytes() * 8,
            StackLayout::Tiled(tiled) => tiled.computed_cells(&self.stepper),
        };
        boards.div_ceil(self.boards_at_once()).saturating_mul(cells_at_once as u64)
    }

    /// Returns the most bytes that the kernel allocates, besides one copy of the line.
    pub fn buffer_bytes(&self) -> usize {
        match &self.layout {
            StackLayout::Sliced(sliced) => sliced.bytes(),
            StackLayout::Tiled(tiled) => tiled.bytes(&self.stepper),
        }
    }

    /// Advances every board in `line` by `generations`.
    pub fn step(&mut self, line: &mut Bitmap, generations: u64) {
        let size = self.topology.size();
        let boards = (line.size().width / (size.width * size.height)) as usize;
        self.later.clear_to_exactly(line.size());
        match &mut self.layout {
            StackLayout::Sliced(sliced) => {
                for first in (0..boards).step_by(sliced.capacity()) {
                    let group = first..boards.min(first + sliced.capacity());
                    sliced.load(line, group.clone());
                    sliced.step(&self.stepper, generations);
                    sliced.unload(&mut self.later, group);
                }
            }
            StackLayout::Tiled(tiled) => {
                for board in 0..boards {
                    tiled.load(line, board);
                    tiled.step(&self.stepper, generations);
                    tiled.unload(&mut self.later, board);
                }
            }
        }
        std::mem::swap(line, &mut self.later);
    }
}
