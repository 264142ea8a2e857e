//! Vectors of 256 cells, for x86-64 CPUs with AVX2.

use std::arch::x86_64::*;

use super::{Lanes, Routine};

/// A lookup table with one byte for each number from 0 to 15, which holds the number's set bits.
pub const NIBBLE_COUNTS: [i64; 2] = [0x0302_0201_0201_0100, 0x0403_0302_0302_0201];

/// Returns whether this CPU has AVX2 and the bit instructions that the kernels use with it.
pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// Runs `routine` with AVX2 vectors.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn run<R: Routine>(routine: R) {
    routine.run::<Avx2>();
}

/// Calls `work` with AVX2 and the bit-counting instructions enabled.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn call<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Implements [`Lanes::pick_bytes`] for both AVX2 and AVX-512.
#[inline]
#[target_feature(enable = "avx2")]
pub fn pick_bytes(word: u64, places: u64) -> u64 {
    let (word, places) =
        (_mm_cvtsi64_si128(word.cast_signed()), _mm_cvtsi64_si128(places.cast_signed()));
    _mm_cvtsi128_si64(_mm_shuffle_epi8(word, places)).cast_unsigned()
}

/// An AVX2 vector. The type is private, so code can get one only through [`run`].
#[derive(Clone, Copy)]
struct Avx2(__m256i);

impl Lanes for Avx2 {
    const BYTES: usize = 32;

    /// Returns a vector with `word` in every 64-bit lane.
    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_set1_epi64x(word.cast_signed()) })
    }

    /// Loads a vector from the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2, and the slice is one vector
        // long.
        Self(unsafe { _mm256_loadu_si256(bytes[..Self::BYTES].as_ptr().cast()) })
    }

    /// Stores the vector at the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2, and the slice is one vector
        // long.
        unsafe { _mm256_storeu_si256(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
    }

    /// Returns the bitwise AND of two vectors.
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    /// Returns the bitwise OR of two vectors.
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    /// Returns the bitwise XOR of two vectors.
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    /// Returns the bits that are set in this vector and clear in `other`.
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    /// Adds two vectors, with each 64-bit lane as a separate number.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    /// Shifts each 64-bit lane up by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    /// Shifts each 64-bit lane down by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe { _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    /// Shifts each 64-bit lane down by `bits` cells, and fills the gap from the bottom of the same
    /// lane of the other vector.
    #[inline(always)]
    fn funnel_right_by(self, after: Self, bits: u32) -> Self {
        self.shift_right(bits).or(after.shift_left(64 - bits))
    }

    /// Finds which of 32 rows of a strip have a cell under each of three masks, so that changed
    /// rows can be marked as active. Each result has one bit per row.
    #[inline(always)]
    fn rows_with_any(halfwords: &[u8; 64], masks: [u8; 3]) -> [u32; 3] {
        let upper = Self::load(halfwords);
        let lower = Self::load(&halfwords[32..]);
        let low = Self::splat(0x00FF_00FF_00FF_00FF);
        let (upper, lower) =
            (upper.or(upper.shift_right(8)).and(low), lower.or(lower.shift_right(8)).and(low));
        let mut rows = [0; 3];
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        unsafe {
            let bytes =
                _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi16(upper.0, lower.0));
            for (rows, mask) in rows.iter_mut().zip(masks) {
                let masked = _mm256_and_si256(bytes, _mm256_set1_epi8(mask.cast_signed()));
                *rows =
                    !_mm256_movemask_epi8(_mm256_cmpeq_epi8(masked, _mm256_setzero_si256())) as u32;
            }
        }
        rows
    }

    /// Counts live cells: replaces each 64-bit lane with the number of its bits that are set.
    #[inline(always)]
    fn count_lanes(self) -> Self {
        let nibbles = Self::splat(0x0F0F_0F0F_0F0F_0F0F);
        let (low, high) = (self.and(nibbles).0, self.shift_right(4).and(nibbles).0);
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        Self(unsafe {
            let table =
                _mm256_broadcastsi128_si256(_mm_set_epi64x(NIBBLE_COUNTS[1], NIBBLE_COUNTS[0]));
            let bytes =
                _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
            _mm256_sad_epu8(bytes, _mm256_setzero_si256())
        })
    }

    /// Shuffles the bytes of `word`, for compression. Byte `n` of `places` says which of them
    /// becomes byte `n` of the result, and 255 gives a zero.
    #[inline(always)]
    fn pick_bytes(word: u64, places: u64) -> u64 {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        unsafe { pick_bytes(word, places) }
    }

    /// Interleaves the 16-bit units of two vectors within each 16 bytes, as one stage of
    /// transposing cells.
    #[inline(always)]
    fn zip_halfwords(self, other: Self) -> [Self; 2] {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        unsafe {
            [
                Self(_mm256_unpacklo_epi16(self.0, other.0)),
                Self(_mm256_unpackhi_epi16(self.0, other.0)),
            ]
        }
    }

    /// Interleaves the bytes of two vectors within each 16 bytes, as one stage of transposing
    /// cells.
    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: only `run` hands out this type, so the CPU has AVX2.
        unsafe {
            [
                Self(_mm256_unpacklo_epi8(self.0, other.0)),
                Self(_mm256_unpackhi_epi8(self.0, other.0)),
            ]
        }
    }
}
