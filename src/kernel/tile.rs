//! The seam of the dense kernels: a busy area of a sheet, advanced in cache for many generations.
//!
//! The area's outermost cells lack neighbours, so each generation makes one more ring of them wrong.
//! Callers load a margin as wide as the generations that they will step, and keep only the rest.
//! A torus that [fills a tile exactly](Tile::can_wrap) needs none.

use super::{Counts, Sheet, Stepper, Upcoming};
use crate::cells::Rect;

/// A window that is loaded, stepped and unloaded. Its memory serves one window after another.
pub trait Tile: Default {
    /// A rectangle of the sheet, in the form that suits this layout.
    type Region;

    /// The directions in which a tile can join `area` to itself: those in which it fills the tile.
    fn can_wrap(stepper: &Stepper, area: Rect) -> Wraps;

    /// The work of advancing `area`, in the measure of [`Stepper::patch_cost`].
    fn cost(stepper: &Stepper, area: Rect, generations: usize) -> usize;

    fn load(&mut self, stepper: &Stepper, sheet: &Sheet, window: Window);

    /// Copies `area`, which must still be right, back to the sheet. This ends the tile.
    fn unload(&mut self, stepper: &Stepper, sheet: &mut Sheet, area: Rect);

    /// Takes on the cells and the window of another.
    fn copy_from(&mut self, other: &Self);

    /// Makes `area` ready to be counted or outlined, in this tile or a copy.
    fn region(&self, area: Rect) -> Self::Region;

    /// Advances by one generation. Whatever is not counted is 0.
    fn step(&mut self, stepper: &Stepper, counted: Option<Counted<Self::Region>>) -> Counts;

    /// How many cells of a region differ from those of a copy, which may have been stepped.
    fn count_differences(&self, stepper: &Stepper, copy: &Self, region: &Self::Region) -> i64;

    /// The rectangle around the live cells of a region, or around those that differ from a copy's.
    fn outline(&self, stepper: &Stepper, copy: Option<&Self>, region: &Self::Region) -> Rect;

    /// What is fetched while it steps.
    fn upcoming(&mut self) -> &mut Upcoming;
}

/// An area to step, and what lies at its edges.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// It has no negative coordinate.
    pub area: Rect,
    /// The only cells that may live, if there are others.
    pub walls: Option<Rect>,
    pub wraps: Wraps,
}

impl Window {
    /// An area that is not joined to itself.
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
    /// It must lie within the window's walls.
    pub region: &'a Region,
    /// Whether the cells that change are counted, as well as those that live.
    pub flips: bool,
}
