//! Vectors made of ordinary 64-bit integers, for any CPU.

use std::array::from_fn;

use super::Lanes;

/// A vector of `N` integers. The scalar kernel uses two, and tests use eight as a model of AVX-512.
#[derive(Clone, Copy)]
pub struct ScalarLanes<const N: usize>([u64; N]);

impl<const N: usize> Lanes for ScalarLanes<N> {
    const BYTES: usize = N * 8;
    const HAS_TERNARY: bool = N == 8;

    /// Returns a vector with `word` in every 64-bit lane.
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; N])
    }

    /// Loads a vector from the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let words = bytes[..Self::BYTES].as_chunks().0;
        Self(from_fn(|lane| u64::from_le_bytes(words[lane])))
    }

    /// Stores the vector at the start of `bytes`, which need no alignment.
    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        bytes[..Self::BYTES].copy_from_slice(self.0.map(u64::to_le_bytes).as_flattened());
    }

    /// Returns the bitwise AND of two vectors.
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] & other.0[lane]))
    }

    /// Returns the bitwise OR of two vectors.
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] | other.0[lane]))
    }

    /// Returns the bitwise XOR of two vectors.
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] ^ other.0[lane]))
    }

    /// Returns the bits that are set in this vector and clear in `other`.
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] & !other.0[lane]))
    }

    /// Adds two vectors, with each 64-bit lane as a separate number.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }

    /// Shifts each 64-bit lane up by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    /// Shifts each 64-bit lane down by `bits`, and fills the gap with zeros.
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    /// Interleaves the 16-bit units of two vectors within each 16 bytes, as one stage of
    /// transposing cells.
    #[inline(always)]
    fn zip_halfwords(self, other: Self) -> [Self; 2] {
        let spread = |two: u64| two & 0xFFFF | (two >> 16 & 0xFFFF) << 32;
        let zipped = |half: usize, lane: usize| {
            let (word, shift) = (lane / 2 * 2 + half, lane % 2 * 32);
            spread(self.0[word] >> shift) | spread(other.0[word] >> shift) << 16
        };
        [Self(from_fn(|lane| zipped(0, lane))), Self(from_fn(|lane| zipped(1, lane)))]
    }

    /// Interleaves the bytes of two vectors within each 16 bytes, as one stage of transposing
    /// cells.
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
