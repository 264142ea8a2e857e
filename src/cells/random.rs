//! Random bits that depend only on a seed and a position, so that threads need share no state.

/// Returns random word number `n` of the stream that starts at `state`. This is the output function
/// of the SplitMix64 generator (Steele, Lea and Flood).
#[inline(always)]
pub fn split_mix(state: u64, n: u64) -> u64 {
    let mut z = state.wrapping_add(n.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}
