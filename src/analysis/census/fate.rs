//! Whether a patch, left alone, ever comes back.

use super::laws::Laws;
use super::patch::{MAX_SPAN, Patch};
use crate::geometry::Rect;
use crate::kernel;

/// The longest period that a census looks for.
const MAX_PERIOD: usize = 1000;
/// How often a phase is kept to compare later ones with.
const LANDMARK_EVERY: usize = 8;

/// How a patch repeats.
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
pub fn cycle_of(start: &Patch, laws: &Laws, walls: Option<Rect>) -> Option<Cycle> {
    // Most of the census of an unsettled soup is spent here.
    kernel::accelerated(
        #[inline(always)]
        || follow(start, laws, walls),
    )
}

#[inline(always)]
fn follow(start: &Patch, laws: &Laws, walls: Option<Rect>) -> Option<Cycle> {
    let (mut now, mut range) = (start.clone(), start.bounds());
    let mut landmark = Vec::new();
    for period in 1..=MAX_PERIOD {
        now = now.into_next(laws);
        if let Some(walls) = walls {
            now = now.within(walls);
        }
        let bounds = now.bounds();
        range = range.union(bounds);
        if now.rows == start.rows {
            return Some(Cycle { period, moves: now.corner != start.corner, range });
        }
        // Most patches soon fall into a short cycle that they did not start in.
        if now.rows == landmark || bounds.width.max(bounds.height) > MAX_SPAN {
            return None;
        }
        if period <= 2 || period % LANDMARK_EVERY == 0 {
            landmark.clone_from(&now.rows);
        }
    }
    None
}
