//! A rule, and what a census needs to know of it.

use std::borrow::Cow;

use super::symmetry::Symmetry;
use crate::kernel::{Kernel, SLACK_BYTES, Stepper, step_small};
use crate::rule::{Neighbourhood, Rule};

/// What [`Laws::step`] reads beyond both ends of its rows.
pub const SLACK_WORDS: usize = SLACK_BYTES / 8;
/// The words in the widest vector.
pub const VECTOR_WORDS: usize = 8;

/// The middle one of a neighbourhood's nine bits.
pub const CENTRE: usize = 1 << 4;

pub struct Laws {
    pub rule: Rule,
    stepper: Stepper,
    /// The ways to turn an object that leave it the same object.
    pub symmetries: Vec<Symmetry>,
    /// The cells that touch a cell.
    pub neighbourhood: Neighbourhood,
    /// The fewest live neighbours that can give birth.
    pub least_parents: u32,
}

impl Laws {
    pub fn new(kernel: Kernel, rule: Rule) -> Self {
        let births = (0..512).filter(|&cells| cells & CENTRE == 0 && rule.at(cells));
        Self {
            rule,
            stepper: Stepper::new(kernel, rule),
            symmetries: Symmetry::all_of(rule),
            least_parents: births.map(usize::count_ones).min().unwrap_or(9),
            neighbourhood: Neighbourhood::of(rule),
        }
    }

    /// [`step_small`] for rows of `stride` words. The length of `next` is a multiple of
    /// [`VECTOR_WORDS`].
    #[inline(always)]
    pub fn step(&self, cells: &[u64], stride: usize, next: &mut [u64]) {
        // Packed rows are little-endian.
        let cells: Cow<[u64]> = match cfg!(target_endian = "little") {
            true => cells.into(),
            false => cells.iter().map(|word| word.to_le()).collect(),
        };
        let (cells, bytes) = (bytemuck::cast_slice(&cells), bytemuck::cast_slice_mut(next));
        step_small(&self.stepper, cells, stride * 8, bytes);
        next.iter_mut().for_each(|word| *word = u64::from_le(*word));
    }
}
