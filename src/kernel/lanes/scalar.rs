//! Vectors made of ordinary 64-bit integers, for any CPU.

use std::array::from_fn;

use super::Lanes;

/// A vector of `N` integers. The scalar kernel uses two, and tests use eight as a model of AVX-512.
#[derive(Clone, Copy)]
pub struct ScalarLanes<const N: usize>([u64; N]);

impl<const N: usize> Lanes for ScalarLanes<N> {
    const BYTES: usize = N * 8;
    const HAS_TERNARY: bool = N == 8;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; N])
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let words = bytes[..Self::BYTES].as_chunks().0;
        Self(from_fn(|lane| u64::from_le_bytes(words[lane])))
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        bytes[..Self::BYTES].copy_from_slice(self.0.map(u64::to_le_bytes).as_flattened());
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] & other.0[lane]))
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] | other.0[lane]))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] ^ other.0[lane]))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] & !other.0[lane]))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    #[inline(always)]
    fn zip_halfwords(self, other: Self) -> [Self; 2] {
        let spread = |two: u64| two & 0xFFFF | (two >> 16 & 0xFFFF) << 32;
        let zipped = |half: usize, lane: usize| {
            let (word, shift) = (lane / 2 * 2 + half, lane % 2 * 32);
            spread(self.0[word] >> shift) | spread(other.0[word] >> shift) << 16
        };
        [Self(from_fn(|lane| zipped(0, lane))), Self(from_fn(|lane| zipped(1, lane)))]
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // `spread` moves four bytes apart, to make room for the other vector's bytes between them.
        let spread = |word: u64| {
            let pairs = (word & 0xFFFF) | (word & 0xFFFF_0000) << 16;
            (pairs | pairs << 8) & 0x00FF_00FF_00FF_00FF
        };
        let zipped = |half: usize, lane: usize| {
            let (word, shift) = (lane / 2 * 2 + half, lane % 2 * 32);
            spread(self.0[word] >> shift) | spread(other.0[word] >> shift) << 8
        };
        [Self(from_fn(|lane| zipped(0, lane))), Self(from_fn(|lane| zipped(1, lane)))]
    }
}
