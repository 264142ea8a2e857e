//! Whether a patch, left alone, ever comes back.

use super::patch::{MAX_WIDTH, Patch};
use crate::geometry::Rect;
use crate::rule::Rule;

/// The longest period that a census looks for.
const MAX_PERIOD: usize = 1000;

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
pub fn cycle_of(start: &Patch, rule: Rule, walls: Option<Rect>) -> Option<Cycle> {
    let (mut now, mut range) = (start.clone(), start.bounds());
    let mut landmark = Patch::default();
    for period in 1..=MAX_PERIOD {
        now = now.into_next(rule);
        if let Some(walls) = walls {
            now = now.within(walls);
        }
        let bounds = now.bounds();
        range = range.union(bounds);
        if now.rows == start.rows {
            return Some(Cycle { period, moves: now.corner != start.corner, range });
        }
        // Most patches soon fall into a cycle that they did not start in. Comparing with a landmark
        // that moves at each power of two (Brent's method) notices that without keeping a history.
        if now.rows == landmark.rows || bounds.width.max(bounds.height) > MAX_WIDTH {
            return None;
        }
        if period.is_power_of_two() {
            landmark = now.clone();
        }
    }
    None
}
