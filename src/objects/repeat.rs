//! Finds whether a figure that is left alone gets its shape back, and how it has moved by then.

use super::figure::Figure;
use crate::cells::{Bitmap, Point, Rect, Size};
use crate::kernel::{self, CellStepper};

/// The number of generations between the phases that are saved, to compare later phases with.
const SAVE_EVERY: usize = 8;

/// How some isolated cells (a figure) repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// The number of generations until the cells have their shape again.
    pub period: usize,
    /// How far the cells move in one period.
    pub shift: Point,
    /// The rectangle around every cell that lives during that period, at its end included.
    pub range: Rect,
}

impl Repeat {
    /// Returns whether the repeating cells are a spaceship.
    pub fn moves(self) -> bool {
        self.shift != Point::default()
    }
}

/// Steps a copy of `start` until it has the same shape again, for up to `max_period` generations.
/// It gives up as soon as a side of the copy is longer than `max_side` of the generations so far.
/// If there are `walls`, no cell is born outside them.
#[inline(always)]
pub fn find_repeat(
    start: &Figure,
    stepper: &CellStepper,
    walls: Option<Rect>,
    max_period: usize,
    max_side: impl Fn(usize) -> u64,
) -> Option<Repeat> {
    kernel::accelerated(
        #[inline(always)]
        || {
            let mut now = start.clone();
            let mut range = start.bounds();
            let mut saved = Bitmap::default();
            for period in 1..=max_period {
                now.step(stepper, walls);
                range = range.union(now.bounds());
                if now.shape == start.shape {
                    let (from, to) = (start.corner, now.corner);
                    let shift = Point::new(to.x - from.x, to.y - from.y);
                    return Some(Repeat { period, shift, range });
                }
                // Most figures soon die, or fall into a short cycle that they did not start in.
                // Meeting a saved phase again shows that the first one will never come back.
                let side = max_side(period);
                if now.shape == saved || !now.fits(Size::new(side, side)) {
                    return None;
                }
                if period <= 2 || period % SAVE_EVERY == 0 {
                    saved.copy_from(&now.shape);
                }
            }
            None
        },
    )
}
