//! Whether a figure, left alone, ever comes back.

use super::laws::Laws;
use crate::cells::Rect;
use crate::objects::figure::Figure;
use crate::objects::repeat::{Repeat, find_repeat};

/// The longest side of an object, in any of its phases.
pub const MAX_SIDE: u64 = 512;
/// The longest period that a census looks for.
pub const MAX_PERIOD: usize = 4096;
/// Even a glance finds a period this short, at any size.
pub const SHORT_PERIOD: usize = 4;
/// A glance follows a figure for longer while its sides are no longer than this.
pub const SMALL_SIDE: u64 = 62;

/// How far a figure is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For a group that may be anything, and in an active soup seldom repeats.
    Glance,
    /// Up to the limits, for cells that are believed to repeat.
    Full,
}

/// The cycle that `start` is a phase of, if any. Outside `walls`, no cell is ever born.
pub fn cycle_of(
    start: &Figure,
    effort: Effort,
    laws: &Laws,
    walls: Option<Rect>,
) -> Option<Repeat> {
    let max_side = |generations| {
        if effort == Effort::Glance && generations >= SHORT_PERIOD { SMALL_SIDE } else { MAX_SIDE }
    };
    find_repeat(start, &laws.stepper, walls, MAX_PERIOD, max_side)
}
