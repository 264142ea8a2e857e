//! The interface of the dense kernels. A *tile* is a copy of a busy area of a sheet, which is
//! advanced for many generations while it stays in cache.
//!
//! The area's outermost cells lack neighbours, so each generation makes one more ring of them
//! invalid. Callers load a margin as wide as the number of generations that they will step, and
//! keep only the inside. A torus that [fills a tile exactly](Tile::can_wrap) needs no margin.
//!
//! - `counter` counts the live or changed cells of a tile.
//! - `prefetch_queue` prefetches the cells of the next tile while this one is stepped.

pub mod counter;
pub mod prefetch_queue;

use crate::cells::Rect;
use crate::kernel::{CellStepper, Counts, PrefetchQueue, Sheet};

/// A buffer into which an area is loaded, stepped and unloaded. It is reused for area after area.
pub trait Tile: Default {
    /// A rectangle of the sheet, converted to masks that suit this tile's layout.
    type Region;

    /// Returns the directions in which the tile can join `area` to itself, as on a torus. That is
    /// possible only where the area fills the tile exactly.
    fn can_wrap(stepper: &CellStepper, area: Rect) -> Wraps;

    /// Estimates the work of advancing `area`, in the unit of [`CellStepper::patch_cost`].
    fn cost(stepper: &CellStepper, area: Rect, generations: usize) -> usize;

    /// Copies an area of `sheet` into the tile, replacing what the tile held.
    fn load(&mut self, stepper: &CellStepper, sheet: &Sheet, tile_area: TileArea);

    /// Copies `area`, whose cells must still be valid, back to the sheet. The tile must be loaded
    /// again before any further use.
    fn unload(&mut self, stepper: &CellStepper, sheet: &mut Sheet, area: Rect);

    /// Makes this tile a copy of `other`, with the same area and cells. The copy can be compared,
    /// searched for its bounds and unloaded, but not stepped.
    fn copy_from(&mut self, other: &Self);

    /// Prepares to count the cells of `area`, or find their bounds, in this tile or a copy of it.
    fn region(&self, area: Rect) -> Self::Region;

    /// Advances the tile by one generation, and returns the counts that `counted` asks for. The
    /// other counts are 0.
    fn step(&mut self, stepper: &CellStepper, counted: Option<Counted<Self::Region>>) -> Counts;

    /// Does what [`Self::step`] does, and makes `before` a [copy](Self::copy_from) of the tile as
    /// it was before the step. Also returns the number of differences that `compared` asks for, or
    /// 0.
    fn step_keeping(
        &mut self,
        stepper: &CellStepper,
        counted: Option<Counted<Self::Region>>,
        compared: Option<ComparedCopy<Self>>,
        before: &mut Self,
    ) -> (Counts, i64) {
        before.copy_from(self);
        let counts = self.step(stepper, counted);
        let count = |ComparedCopy { copy, region }| self.count_differences(stepper, copy, region);
        (counts, compared.map_or(0, count))
    }

    /// Counts the cells of `region` that differ from those in `copy`, which was made at another
    /// generation.
    fn count_differences(&self, stepper: &CellStepper, copy: &Self, region: &Self::Region) -> i64;

    /// Returns the bounding rectangle of the live cells in `region`. If `copy` is given, it bounds
    /// the cells that differ from the copy instead.
    fn bounds(&self, stepper: &CellStepper, copy: Option<&Self>, region: &Self::Region) -> Rect;

    /// Returns the queue of memory that the tile prefetches while it steps.
    fn prefetch_queue(&mut self) -> &mut PrefetchQueue;
}

/// The area that a tile steps, and what lies at the edges of that area.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileArea {
    /// The cells to load. The rectangle has no negative coordinate.
    pub area: Rect,
    /// If the board has walls here, the rectangle outside which cells stay dead.
    pub walls: Option<Rect>,
    pub wraps: Wraps,
}

impl TileArea {
    /// Describes an area that is not joined to itself in either direction.
    pub fn flat(area: Rect, walls: Option<Rect>) -> Self {
        Self { area, walls, wraps: Wraps::default() }
    }
}

/// The directions in which an area is joined to itself, as a torus is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wraps {
    pub across: bool,
    pub down: bool,
}

/// What to count after a generation.
pub struct Counted<'a, Region> {
    /// The cells to count, which must lie within the tile's walls.
    pub region: &'a Region,
    /// Whether the cells that change are counted as well as the live cells.
    pub flips: bool,
}

/// A copy of a tile from an earlier generation, with which a new generation is compared.
pub struct ComparedCopy<'a, T: Tile> {
    pub copy: &'a T,
    /// The cells among which the differences are counted.
    pub region: &'a T::Region,
}
