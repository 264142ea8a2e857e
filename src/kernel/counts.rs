//! The numbers that the kernels count as they step.

use std::ops::{Add, Sub};

use crate::cells::Rect;

/// The cells in which two generations differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Differences {
    pub count: i64,
    /// The rectangle around those cells. It is empty unless it was asked for.
    pub bounds: Rect,
}

/// The numbers of live and of changed cells after one generation. Those of separate parts of a
/// board add up to the whole board's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub population: i64,
    /// The cells that changed in the generation: births and deaths together.
    pub flips: i64,
}

/// Sums wrap, since a damaged file may hold any number.
impl Add for Counts {
    type Output = Self;

    /// Returns the counts of two separate parts of a board together.
    fn add(self, other: Self) -> Self {
        let population = self.population.wrapping_add(other.population);
        Self { population, flips: self.flips.wrapping_add(other.flips) }
    }
}

impl Sub for Counts {
    type Output = Self;

    /// Returns these counts without those of one part of the board.
    fn sub(self, other: Self) -> Self {
        let population = self.population.wrapping_sub(other.population);
        Self { population, flips: self.flips.wrapping_sub(other.flips) }
    }
}
