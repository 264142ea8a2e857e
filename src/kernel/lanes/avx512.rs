//! Vectors of 512 cells, for x86-64 CPUs with AVX-512, which has three-input logic.

use std::arch::x86_64::*;

use super::avx2::{self, NIBBLE_COUNTS};
use super::{Lanes, Routine};

/// Returns whether this CPU has the parts of AVX-512 that the kernels need.
pub fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && avx2::is_available()
}

/// Returns whether the CPU also has funnel shifts and population counts, which the first CPUs with
/// AVX-512 lack.
pub fn is_recent() -> bool {
    is_available()
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

/// Runs `routine` with the instructions that every CPU with AVX-512 has.
#[target_feature(enable = "avx512f,avx512bw,avx512dq,bmi1,bmi2,lzcnt,popcnt")]
pub fn run(routine: impl Routine) {
    routine.run::<Avx512<false>>();
}

/// Runs `routine` with the further instructions that [`is_recent`] detects.
#[target_feature(
    enable = "avx512f,avx512bw,avx512dq,avx512vbmi2,avx512vpopcntdq,bmi1,bmi2,lzcnt,popcnt"
)]
pub fn run_recent(routine: impl Routine) {
    routine.run::<Avx512<true>>();
}

/// An AVX-512 vector. The type is private, so code can get one only through [`run`] or
/// [`run_recent`].
#[derive(Clone, Copy)]
struct Avx512<const IS_RECENT: bool>(__m512i);

impl<const IS_RECENT: bool> Lanes for Avx512<IS_RECENT> {
    const BYTES: usize = 64;
    const HAS_TERNARY: bool = true;

    /// Returns a vector with `word` in every 64-bit lane.
    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_set1_epi64(word.cast_signed()) })
    }

    /// Loads a vector from the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512, and the
        // slice is one vector long.
        Self(unsafe { _mm512_loadu_si512(bytes[..Self::BYTES].as_ptr().cast()) })
    }

    /// Stores the vector at the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512, and the
        // slice is one vector long.
        unsafe { _mm512_storeu_si512(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
    }

    /// Returns the bitwise AND of two vectors.
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    /// Returns the bitwise OR of two vectors.
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_or_si512(self.0, other.0) })
    }

    /// Returns the bitwise XOR of two vectors.
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_xor_si512(self.0, other.0) })
    }

    /// Returns the bits that are set in this vector and clear in `other`.
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    /// Adds two vectors, with each 64-bit lane as a separate number.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_add_epi64(self.0, other.0) })
    }

    /// Shifts each 64-bit lane up by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    /// Shifts each 64-bit lane down by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    /// Shifts each 64-bit lane up by one cell, and fills the gap from the top of the same lane of
    /// the other vector.
    #[inline(always)]
    fn funnel_left(self, before: Self) -> Self {
        if IS_RECENT {
            // SAFETY: only `run_recent` hands out this type, so the CPU has VBMI2.
            return Self(unsafe { _mm512_shldi_epi64::<1>(self.0, before.0) });
        }
        self.add(self).or(before.shift_right(63))
    }

    /// Shifts each 64-bit lane down by one cell, and fills the gap from the bottom of the same lane
    /// of the other vector.
    #[inline(always)]
    fn funnel_right(self, after: Self) -> Self {
        if IS_RECENT {
            // SAFETY: only `run_recent` hands out this type, so the CPU has VBMI2.
            return Self(unsafe { _mm512_shrdi_epi64::<1>(self.0, after.0) });
        }
        self.shift_right(1).or(after.shift_left(63))
    }

    /// Shifts each 64-bit lane down by `bits` cells, and fills the gap from the bottom of the same
    /// lane of the other vector.
    #[inline(always)]
    fn funnel_right_by(self, after: Self, bits: u32) -> Self {
        if IS_RECENT {
            let bits = Self::splat(bits.into());
            // SAFETY: only `run_recent` hands out this type, so the CPU has VBMI2.
            return Self(unsafe { _mm512_shrdv_epi64(self.0, after.0, bits.0) });
        }
        self.shift_right(bits).or(after.shift_left(64 - bits))
    }

    /// Applies any three-input gate in one instruction. Each result bit is bit `4a + 2b + c` of
    /// `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe { _mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0) })
    }

    /// Returns the bits of `one` where this vector's bits are set, and the bits of `zero`
    /// elsewhere.
    #[inline(always)]
    fn choose(self, one: Self, zero: Self) -> Self {
        Self::ternary::<0xE4>(one, zero, self)
    }

    /// Finds which of 32 rows of a strip have a cell under each of three masks, so that changed
    /// rows can be marked as active. Each result has one bit per row.
    #[inline(always)]
    fn rows_with_any(halfwords: &[u8; 64], masks: [u8; 3]) -> [u32; 3] {
        let halfwords = Self::load(halfwords);
        let mut rows = [0; 3];
        for (rows, mask) in rows.iter_mut().zip(masks) {
            // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
            *rows = unsafe {
                _mm512_test_epi16_mask(halfwords.0, _mm512_set1_epi8(mask.cast_signed()))
            };
        }
        rows
    }

    /// Counts live cells: replaces each 64-bit lane with the number of its bits that are set.
    #[inline(always)]
    fn count_lanes(self) -> Self {
        if IS_RECENT {
            // SAFETY: only `run_recent` hands out this type, so the CPU has VPOPCNTDQ.
            return Self(unsafe { _mm512_popcnt_epi64(self.0) });
        }
        let nibbles = Self::splat(0x0F0F_0F0F_0F0F_0F0F);
        let (low, high) = (self.and(nibbles).0, self.shift_right(4).and(nibbles).0);
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        Self(unsafe {
            let table = _mm512_broadcast_i32x4(_mm_set_epi64x(NIBBLE_COUNTS[1], NIBBLE_COUNTS[0]));
            let bytes =
                _mm512_add_epi8(_mm512_shuffle_epi8(table, low), _mm512_shuffle_epi8(table, high));
            _mm512_sad_epu8(bytes, _mm512_setzero_si512())
        })
    }

    /// Shuffles the bytes of `word`, for compression. Byte `n` of `places` says which of them
    /// becomes byte `n` of the result, and 255 gives a zero.
    #[inline(always)]
    fn pick_bytes(word: u64, places: u64) -> u64 {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX2 too.
        unsafe { avx2::pick_bytes(word, places) }
    }

    /// Interleaves the 16-bit units of two vectors within each 16 bytes, as one stage of
    /// transposing cells.
    #[inline(always)]
    fn zip_halfwords(self, other: Self) -> [Self; 2] {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        unsafe {
            [
                Self(_mm512_unpacklo_epi16(self.0, other.0)),
                Self(_mm512_unpackhi_epi16(self.0, other.0)),
            ]
        }
    }

    /// Interleaves the bytes of two vectors within each 16 bytes, as one stage of transposing
    /// cells.
    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: only `run` and `run_recent` hand out this type, so the CPU has AVX-512.
        unsafe {
            [
                Self(_mm512_unpacklo_epi8(self.0, other.0)),
                Self(_mm512_unpackhi_epi8(self.0, other.0)),
            ]
        }
    }
}
