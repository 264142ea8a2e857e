//! Cells with more than two states, held as several planes of one bit for each cell.
//!
//! Plane 0 has the *occupied* cells, which are those in any state but 0. So whatever reads only
//! that plane sees the cells that a population counts. The other planes hold each occupied cell's
//! *age*, which is its state less 1, in binary from the lowest bit. Two states need only plane 0.
//!
//! ```text
//! state     0 1 2 3 4
//! plane 0   0 1 1 1 1
//! plane 1   0 0 1 0 1
//! plane 2   0 0 0 1 1
//! ```

use super::{Bitmap, bits};

/// The plane of the cells that are in any state but 0.
pub const OCCUPIED: usize = 0;
/// The lowest bit of each byte of a word.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// Returns the number of planes that cells with this many `states` take, from 1 to 9.
pub fn plane_count(states: u16) -> usize {
    let oldest = states.saturating_sub(2);
    1 + (u16::BITS - oldest.leading_zeros()) as usize
}

/// Returns whether a cell in `state` is set in `plane`.
#[inline]
pub fn is_set_in_plane(state: u8, plane: usize) -> bool {
    match plane {
        OCCUPIED => state != 0,
        _ => state.saturating_sub(1) >> (plane - 1) & 1 == 1,
    }
}

/// Returns what a cell that is set in `plane` adds to its state.
#[inline]
fn weight_of(plane: usize) -> u8 {
    1 << plane.saturating_sub(1)
}

/// Returns the state of a cell, of which `is_set` says whether it is set in each of `planes`
/// planes.
pub fn state_of(planes: usize, is_set: impl Fn(usize) -> bool) -> u8 {
    (0..planes).filter(|&plane| is_set(plane)).map(weight_of).fold(0, u8::saturating_add)
}

/// Packs one `plane` of a row of `states` into `row`, which needs a bit for each of them.
pub fn pack_plane(states: &[u8], plane: usize, row: &mut [u8]) {
    // Multiplying by this number moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    for (index, byte) in row.iter_mut().take(states.len().div_ceil(8)).enumerate() {
        let eight = bits::word_at(states, index * 8);
        let occupied = nonzero_bytes(eight);
        let set = if plane == OCCUPIED { occupied } else { (eight - occupied) >> (plane - 1) };
        *byte = ((set & LOW_BITS).wrapping_mul(GATHER) >> 56) as u8;
    }
}

/// Adds one `plane` of a packed `row` to `states`. States that start as 0 are right once every
/// plane has been added.
pub fn add_plane(row: &[u8], plane: usize, states: &mut [u8]) {
    let weight = weight_of(plane);
    let add = |byte: u8, states: &mut [u8]| {
        /// Bit `n` of each byte `n`.
        const DIAGONAL: u64 = 0x8040_2010_0804_0201;
        let set = nonzero_bytes((u64::from(byte) * LOW_BITS) & DIAGONAL);
        for (state, added) in states.iter_mut().zip((set * u64::from(weight)).to_le_bytes()) {
            *state = state.saturating_add(added);
        }
    };
    let (octets, rest) = states.as_chunks_mut::<8>();
    if let Some(&last) = row.get(octets.len()) {
        add(last, rest);
    }
    for (&byte, octet) in row.iter().zip(octets) {
        add(byte, octet);
    }
}

/// Returns a word that has 1 in each byte in which `word` has anything but 0.
#[inline]
fn nonzero_bytes(word: u64) -> u64 {
    const LOW_SEVEN: u64 = 0x7F * LOW_BITS;
    // The sum carries into a byte's top bit if any of its other bits is set.
    (((word & LOW_SEVEN) + LOW_SEVEN) | word) >> 7 & LOW_BITS
}

/// Returns which of 64 cells are in no state below `states`. `word` gives their bits in each of
/// `planes` planes. A cell that has an age but is not occupied is in no state at all.
#[inline]
pub fn beyond_states(planes: usize, word: impl Fn(usize) -> u64, states: u16) -> u64 {
    let oldest = states - 2;
    let mut has_age = 0;
    // The ages are compared from their lowest bit up, so that a higher bit overrules a lower one.
    let mut is_older = 0;
    for plane in 1..planes {
        let bits = word(plane);
        has_age |= bits;
        is_older = if oldest >> (plane - 1) & 1 == 1 { is_older & bits } else { is_older | bits };
    }
    let has_stray_age = has_age & !word(OCCUPIED);
    // With fewer planes than the oldest age needs, every age is below it.
    if planes < plane_count(states) { has_stray_age } else { has_stray_age | is_older }
}

/// A rectangle of cells with their states, as a bitmap of the same size for each plane.
#[derive(Clone, Debug, PartialEq)]
pub struct Planes(pub Vec<Bitmap>);

impl Planes {
    /// Returns the state of one cell.
    pub fn state(&self, x: usize, y: usize) -> u8 {
        state_of(self.0.len(), |plane| self.0[plane].get(x, y))
    }

    /// Fills `states` with the states of row `y`.
    pub fn read_row(&self, y: usize, states: &mut [u8]) {
        states.fill(0);
        for (plane, cells) in self.0.iter().enumerate() {
            add_plane(cells.row(y), plane, states);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_state_survives_its_planes_and_is_beyond_just_the_rules_that_lack_it() {
        assert_eq!([2, 3, 4, 5, 6, 129, 130, 256].map(plane_count), [1, 2, 3, 3, 4, 8, 9, 9]);
        let all = Vec::from_iter(0..=255);
        let mut read = vec![0; 256];
        for plane in 0..9 {
            let mut row = [0; 32];
            pack_plane(&all, plane, &mut row);
            add_plane(&row, plane, &mut read);
        }
        assert_eq!(read, all);
        for state in all {
            let word = |plane| u64::from(is_set_in_plane(state, plane));
            for states in 2..=256 {
                let beyond = beyond_states(plane_count(u16::from(state) + 1), word, states);
                assert_eq!(beyond == 1, u16::from(state) >= states, "{state} of {states}");
            }
        }
        assert_eq!(beyond_states(2, |plane| plane as u64, 3), 1);
    }
}
