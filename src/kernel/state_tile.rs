//! The interface of the kernels for the rules that are more than one two-state table: those with
//! more states, a wider range, or a background that flashes.
//!
//! Such a kernel takes a window of a board as packed [planes](crate::cells::planes), steps it for a
//! few generations, and gives back the part that is still valid. It skips nothing.

use std::ops::Range;

use super::generations::GenerationsKernel;
use super::range::RangeKernel;
use super::{Counts, Kernel, Placed};
use crate::cells::{BoardCopy, Rect, Size};
use crate::rule::{Family, Rule};

/// A buffer into which a window is loaded, stepped and unloaded. It is reused for window after
/// window. Rectangles count from the window's top-left.
pub trait StateTile: Send {
    /// Copies `window` into the tile, replacing what the tile held.
    fn load(&mut self, window: &StateWindow);

    /// Lets the tile fetch the memory at `addresses` into cache while it steps.
    fn prefetch(&mut self, addresses: &[Range<usize>]);

    /// Advances the tile from `generation` to the next. The outermost cells lack neighbours, so
    /// this makes as many more rings invalid as the rule's range. Returns the counts that `counted`
    /// asks for, and 0 for the others.
    fn step(&mut self, generation: u64, counted: Option<CountedArea>) -> Counts;

    /// Copies one plane of `area`, whose cells must still be valid, to packed `rows`. The area
    /// starts at a whole byte, and lies within the walls. The last byte of each row may get cells
    /// from beyond it, and `rows` may end just after the last row's cells. The tile can be stepped
    /// further afterwards.
    fn unload(&mut self, plane: usize, area: Rect, rows: &mut [u8], stride: usize);
}

/// The cells to load into a [`StateTile`].
pub struct StateWindow<'a> {
    pub size: Size,
    /// If the board has walls here, the rectangle outside which cells stay dead.
    pub walls: Option<Rect>,
    /// The pieces of each plane, which do not overlap. All cells outside them are dead.
    pub planes: Vec<Vec<Placed<'a>>>,
    /// Where the board appears in the window. Only a step by chance depends on a cell's place.
    pub copies: Vec<BoardCopy>,
}

/// What a [`StateTile`] is to count after a generation. It counts occupied cells, whatever their
/// age.
#[derive(Clone, Copy, PartialEq)]
pub struct CountedArea {
    /// The cells to count, which must still be valid and lie within the walls.
    pub area: Rect,
    /// Whether the cells that become occupied or empty are counted as well.
    pub flips: bool,
}

/// A rule that is ready to be applied by [`StateTile`]s, with one instruction set.
pub trait StateKernel: Send + Sync {
    /// Returns an empty tile.
    fn tile(&self) -> Box<dyn StateTile>;

    /// Returns the generations for which a window is best stepped before it is loaded afresh.
    fn generations_per_visit(&self) -> u64;

    /// Returns the most bytes that a tile takes for a window of `size`.
    fn tile_bytes(&self, size: Size) -> usize;

    /// Estimates how many cells one core advances in a second, for planning before anything has
    /// been measured.
    fn nominal_rate(&self) -> f64;
}

/// Prepares to step cells under `rule` with the instruction set `kernel`.
pub fn state_kernel(kernel: Kernel, rule: Rule) -> Box<dyn StateKernel> {
    let rule = rule.simplified();
    match rule.family() {
        Family::Nearest(_) => Box::new(GenerationsKernel::new(kernel, rule)),
        Family::Range(_) => Box::new(RangeKernel::new(kernel, rule)),
    }
}
