//! Vectors of 128 cells, for AArch64 CPUs, which all have NEON.

use std::arch::aarch64::*;

use super::{Lanes, Routine};

/// Runs `routine` with NEON vectors.
pub fn run(routine: impl Routine) {
    routine.run::<Neon>();
}

#[derive(Clone, Copy)]
struct Neon(uint64x2_t);

impl Lanes for Neon {
    const BYTES: usize = 16;

    /// Returns a vector with `word` in every 64-bit lane.
    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vdupq_n_u64(word) })
    }

    /// Loads a vector from the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: every AArch64 CPU has NEON, and the slice is one vector long.
        Self(unsafe { vreinterpretq_u64_u8(vld1q_u8(bytes[..Self::BYTES].as_ptr())) })
    }

    /// Stores the vector at the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: every AArch64 CPU has NEON, and the slice is one vector long.
        unsafe { vst1q_u8(bytes[..Self::BYTES].as_mut_ptr(), vreinterpretq_u8_u64(self.0)) }
    }

    /// Returns the bitwise AND of two vectors.
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vandq_u64(self.0, other.0) })
    }

    /// Returns the bitwise OR of two vectors.
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vorrq_u64(self.0, other.0) })
    }

    /// Returns the bitwise XOR of two vectors.
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { veorq_u64(self.0, other.0) })
    }

    /// Returns the bits that are set in this vector and clear in `other`.
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vbicq_u64(self.0, other.0) })
    }

    /// Adds two vectors, with each 64-bit lane as a separate number.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vaddq_u64(self.0, other.0) })
    }

    /// Shifts each 64-bit lane up by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vshlq_u64(self.0, vdupq_n_s64(i64::from(bits))) })
    }

    /// Shifts each 64-bit lane down by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: every AArch64 CPU has NEON.
        Self(unsafe { vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits))) })
    }

    /// Shuffles the bytes of `word`, for compression. Byte `n` of `places` says which of them
    /// becomes byte `n` of the result, and 255 gives a zero.
    #[inline(always)]
    fn pick_bytes(word: u64, places: u64) -> u64 {
        // SAFETY: every AArch64 CPU has NEON.
        unsafe {
            vget_lane_u64::<0>(vreinterpret_u64_u8(vtbl1_u8(vcreate_u8(word), vcreate_u8(places))))
        }
    }

    /// Interleaves the 16-bit units of two vectors within each 16 bytes, as one stage of
    /// transposing cells.
    #[inline(always)]
    fn zip_halfwords(self, other: Self) -> [Self; 2] {
        // SAFETY: every AArch64 CPU has NEON.
        unsafe {
            let (a, b) = (vreinterpretq_u16_u64(self.0), vreinterpretq_u16_u64(other.0));
            [
                Self(vreinterpretq_u64_u16(vzip1q_u16(a, b))),
                Self(vreinterpretq_u64_u16(vzip2q_u16(a, b))),
            ]
        }
    }

    /// Interleaves the bytes of two vectors within each 16 bytes, as one stage of transposing
    /// cells.
    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: every AArch64 CPU has NEON.
        unsafe {
            let (a, b) = (vreinterpretq_u8_u64(self.0), vreinterpretq_u8_u64(other.0));
            [
                Self(vreinterpretq_u64_u8(vzip1q_u8(a, b))),
                Self(vreinterpretq_u64_u8(vzip2q_u8(a, b))),
            ]
        }
    }
}
