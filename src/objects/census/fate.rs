//! Whether a figure, left alone, ever comes back.

use super::figure::{Figure, Shape};
use super::laws::Laws;
use crate::cells::{Rect, Size};
use crate::kernel;

/// The longest side of an object, in any of its phases.
pub const MAX_SIDE: u64 = 512;
/// The longest period that a census looks for.
pub const MAX_PERIOD: usize = 4096;
/// Even a glance finds a period this short, at any size.
pub const SHORT_PERIOD: usize = 4;
/// A glance follows a figure for longer while its sides are no longer than this.
pub const SMALL_SIDE: u64 = 62;
/// How often a phase is kept to compare later ones with.
const LANDMARK_EVERY: usize = 8;

/// How far a figure is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For a group that may be anything, and in an active soup seldom repeats.
    Glance,
    /// Up to the limits, for cells that are believed to repeat.
    Full,
}

/// How a figure repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// The generations until it has its shape again.
    pub period: usize,
    /// Whether it is then somewhere else.
    pub moves: bool,
    /// The rectangle around every cell that lives in that time.
    pub range: Rect,
}

/// The cycle that `start` is a phase of, if any. Outside `walls`, no cell is ever born.
pub fn cycle_of(start: &Figure, effort: Effort, laws: &Laws, walls: Option<Rect>) -> Option<Cycle> {
    kernel::accelerated(
        #[inline(always)]
        || follow(start, effort, laws, walls),
    )
}

#[inline(always)]
fn follow(start: &Figure, effort: Effort, laws: &Laws, walls: Option<Rect>) -> Option<Cycle> {
    let (mut now, mut range) = (start.clone(), start.bounds());
    let mut landmark = Shape::default();
    for period in 1..=MAX_PERIOD {
        now.step(laws, walls);
        range = range.union(now.bounds());
        if now.shape == start.shape {
            return Some(Cycle { period, moves: now.corner != start.corner, range });
        }
        let is_brief = effort == Effort::Glance && period >= SHORT_PERIOD;
        let side = if is_brief { SMALL_SIDE } else { MAX_SIDE };
        // Most figures soon fall into a short cycle that they did not start in.
        if now.shape == landmark || !now.fits(Size::new(side, side)) {
            return None;
        }
        if period <= 2 || period % LANDMARK_EVERY == 0 {
            landmark.size = now.shape.size;
            landmark.words.clone_from(&now.shape.words);
        }
    }
    None
}
