//! 256 cells at a time.

use std::arch::x86_64::*;

use super::{Lanes, Routine};

/// The bits that are set in each number from 0 to 15, a byte each.
pub const NIBBLE_COUNTS: [i64; 2] = [0x0302_0201_0201_0100, 0x0403_0302_0302_0201];

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn run(routine: impl Routine) {
    routine.run::<Avx2>();
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub fn call<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Private, so that only [`run`] can hand it to any code.
#[derive(Clone, Copy)]
struct Avx2(__m256i);

impl Lanes for Avx2 {
    const BYTES: usize = 32;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_set1_epi64x(word.cast_signed()) })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        // SAFETY: under `run`, the CPU has AVX2, and the slice is one vector long.
        Self(unsafe { _mm256_loadu_si256(bytes[..Self::BYTES].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: under `run`, the CPU has AVX2, and the slice is one vector long.
        unsafe { _mm256_storeu_si256(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe { _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn nonzero_fields(self) -> u32 {
        // SAFETY: under `run`, the CPU has AVX2.
        unsafe {
            let zeros = _mm256_cmpeq_epi16(self.0, _mm256_setzero_si256());
            let halves = (_mm256_castsi256_si128(zeros), _mm256_extracti128_si256::<1>(zeros));
            _mm_movemask_epi8(_mm_packs_epi16(halves.0, halves.1)) as u32 ^ 0xFFFF
        }
    }

    #[inline(always)]
    fn count_lanes(self) -> Self {
        let nibbles = Self::splat(0x0F0F_0F0F_0F0F_0F0F);
        let (low, high) = (self.and(nibbles).0, self.shift_right(4).and(nibbles).0);
        // SAFETY: under `run`, the CPU has AVX2.
        Self(unsafe {
            let table =
                _mm256_broadcastsi128_si256(_mm_set_epi64x(NIBBLE_COUNTS[1], NIBBLE_COUNTS[0]));
            let bytes =
                _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
            _mm256_sad_epu8(bytes, _mm256_setzero_si256())
        })
    }
}
