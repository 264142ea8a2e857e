//! How long, and up to what size, a census follows a figure to see whether it repeats.

use super::rule_facts::RuleFacts;
use crate::cells::Rect;
use crate::objects::figure::Figure;
use crate::objects::repeat::{Repeat, find_repeat};

/// The longest side of an object, in any of its phases.
pub const MAX_SIDE: u64 = 512;
/// The longest period that a census looks for.
pub const MAX_PERIOD: usize = 4096;
/// Even [`RepeatEffort::Quick`] finds a period this short, at any size up to [`MAX_SIDE`].
pub const SHORT_PERIOD: usize = 4;
/// After [`SHORT_PERIOD`], a search with [`RepeatEffort::Quick`] goes on only while the figure's
/// sides are no longer than this.
pub const SMALL_SIDE: u64 = 62;

/// How far a census steps some isolated cells (a figure) to see whether they repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepeatEffort {
    /// Gives up early on a large figure. This suits a group of unknown kind, which in an active
    /// soup seldom repeats.
    Quick,
    /// Goes on up to [`MAX_PERIOD`] and [`MAX_SIDE`]. This suits cells that are believed to repeat.
    Full,
}

/// Returns how `start` repeats, if it does within the limits of `effort`. If there are `walls`, no
/// cell is born outside them.
pub fn repeat_of(
    start: &Figure,
    effort: RepeatEffort,
    rule_facts: &RuleFacts,
    walls: Option<Rect>,
) -> Option<Repeat> {
    let max_side = |generations| {
        if effort == RepeatEffort::Quick && generations >= SHORT_PERIOD {
            SMALL_SIDE
        } else {
            MAX_SIDE
        }
    };
    find_repeat(start, &rule_facts.stepper, walls, MAX_PERIOD, max_side)
}
