//! Several vectors that are worked on as one.
//!
//! The loops over a number's digits are short, and their lengths are known only at run time. With
//! one vector at a time, their overhead would take several times as long as their arithmetic.

use crate::kernel::lanes::{Lanes, spaced, spaced_mut};
use crate::kernel::life::full_adder;

/// The number of vectors in a bundle.
pub const BUNDLE: usize = 4;

/// Vectors of cells that lie either end to end, or one below another.
#[derive(Clone, Copy)]
pub struct Bundle<V>(pub [V; BUNDLE]);

impl<V: Lanes> Bundle<V> {
    /// The size of the bundle in bytes.
    pub const BYTES: usize = BUNDLE * V::BYTES;

    /// Returns a bundle with no bit set.
    #[inline(always)]
    pub fn zero() -> Self {
        Self([V::splat(0); BUNDLE])
    }

    /// Loads vectors that start `apart` bytes from one another.
    #[inline(always)]
    pub fn load(bytes: &[u8], apart: usize) -> Self {
        let pieces = spaced::<BUNDLE>(bytes, V::BYTES, apart);
        let mut bundle = Self::zero();
        for (vector, piece) in bundle.0.iter_mut().zip(&pieces) {
            *vector = V::load(piece);
        }
        bundle
    }

    /// Loads the cells that lie `shift` columns to the right of those that [`Self::load`] would.
    /// The shift is below 64.
    #[inline(always)]
    pub fn load_shifted(bytes: &[u8], apart: usize, shift: u32) -> Self {
        let mut bundle = Self::load(bytes, apart);
        let after = Self::load(&bytes[size_of::<u64>()..], apart);
        for index in 0..BUNDLE {
            bundle.0[index] = bundle.0[index].funnel_right_by(after.0[index], shift);
        }
        bundle
    }

    /// Stores the vectors so that they start `apart` bytes from one another.
    #[inline(always)]
    pub fn store(self, bytes: &mut [u8], apart: usize) {
        let mut pieces = spaced_mut::<BUNDLE>(bytes, V::BYTES, apart);
        for (vector, piece) in self.0.iter().zip(&mut pieces) {
            vector.store(piece);
        }
    }

    /// Returns the bitwise AND of two bundles.
    #[inline(always)]
    pub fn and(mut self, other: Self) -> Self {
        for index in 0..BUNDLE {
            self.0[index] = self.0[index].and(other.0[index]);
        }
        self
    }

    /// Returns the bitwise OR of two bundles.
    #[inline(always)]
    pub fn or(mut self, other: Self) -> Self {
        for index in 0..BUNDLE {
            self.0[index] = self.0[index].or(other.0[index]);
        }
        self
    }

    /// Returns the bitwise XOR of two bundles.
    #[inline(always)]
    pub fn xor(mut self, other: Self) -> Self {
        for index in 0..BUNDLE {
            self.0[index] = self.0[index].xor(other.0[index]);
        }
        self
    }

    /// Returns `self & !other`.
    #[inline(always)]
    pub fn and_not(mut self, other: Self) -> Self {
        for index in 0..BUNDLE {
            self.0[index] = self.0[index].and_not(other.0[index]);
        }
        self
    }

    /// Returns the low bit of `self + other + carry`, and replaces `carry` with the high bit.
    #[inline(always)]
    pub fn add_carrying(mut self, other: Self, carry: &mut Self) -> Self {
        for index in 0..BUNDLE {
            (self.0[index], carry.0[index]) =
                full_adder(carry.0[index], other.0[index], self.0[index]);
        }
        self
    }

    /// Returns the number of set bits, spread over the lanes of a vector.
    #[inline(always)]
    pub fn count_lanes(self) -> V {
        let mut total = V::splat(0);
        for vector in self.0 {
            total = total.add(vector.count_lanes());
        }
        total
    }
}
