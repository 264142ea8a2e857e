//! 256 cells at a time.

use std::arch::x86_64::*;

use super::{Lanes, Routine};

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,lzcnt,popcnt")]
pub fn run(routine: impl Routine) {
    routine.run::<Avx2>();
}

#[target_feature(enable = "avx2,bmi1,lzcnt,popcnt")]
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
}
