//! Packs a block's bytes by leaving out the zeros.
//!
//! A *mask* has a bit for each byte, set if that byte is not zero. The mask is mostly zeros too, so
//! it gets a mask of its own, and so on until one has at most eight bytes. The packed form is that
//! last mask, then the bytes that are not zero of each level from the smallest to the block itself.
//! Ash shrinks to a quarter, and a lone glider to about fifteen bytes.

use crate::cells::bits::word_at;
use crate::kernel::{Kernel, accelerated, drop_zeros, restore_zeros};

/// A mask of at most this many bytes is stored as it is.
const LAST_MASK_BYTES: usize = 8;

/// Compresses a block's `cells` for storing, by leaving out the zero bytes. Returns `None` if the
/// result would be longer than `limit` bytes.
pub fn pack(cells: &[u8], limit: usize) -> Option<Vec<u8>> {
    accelerated(
        #[inline(always)]
        || {
            // Mark the bytes that are not zero in a mask, and do the same to each mask in turn
            // until one is short enough to store whole.
            let mut masks = vec![mask_of(cells)];
            while let Some(mask) = masks.last().filter(|mask| mask.len() > LAST_MASK_BYTES) {
                masks.push(mask_of(mask));
            }
            let last = masks.last()?;
            let length = last.len() + masks.iter().map(|mask| count_bits(mask)).sum::<usize>();
            if length > limit {
                return None;
            }
            // Store the shortest mask, and then the bytes that each mask marks.
            let mut packed = vec![0; length];
            let (start, mut rest) = packed.split_at_mut(last.len());
            start.copy_from_slice(last);
            for (level, mask) in masks.iter().enumerate().rev() {
                let bytes = if level == 0 { cells } else { &masks[level - 1] };
                let kept = rest.split_off_mut(..count_bits(mask))?;
                drop_zeros(Kernel::usual(), bytes, mask, kept);
            }
            Some(packed)
        },
    )
}

/// Decompresses a stored block to its `length` bytes, undoing [`pack`]. Returns `None` if `packed`
/// is not a valid packed form of that many bytes.
pub fn unpack(packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let smaller = |&length: &usize| (length > LAST_MASK_BYTES).then(|| length.div_ceil(8));
    let mut lengths: Vec<usize> = std::iter::successors(Some(length), smaller).collect();
    let (last, mut rest) = packed.split_at_checked(lengths.pop()?)?;
    accelerated(
        #[inline(always)]
        || {
            let mut mask = last.to_vec();
            for length in lengths.into_iter().rev() {
                if length % 8 != 0 && mask[length / 8] >> (length % 8) != 0 {
                    return None;
                }
                let kept = rest.split_off(..count_bits(&mask))?;
                let mut bytes = vec![0; length];
                restore_zeros(Kernel::usual(), kept, &mask, &mut bytes);
                mask = bytes;
            }
            rest.is_empty().then_some(mask)
        },
    )
}

/// Returns a mask with a bit for each of `bytes`, which is set if that byte is not zero.
#[inline(always)]
fn mask_of(bytes: &[u8]) -> Vec<u8> {
    let bits = |group: &[u8]| {
        (0..).zip(group).fold(0, |bits, (at, &byte)| bits | u32::from(byte != 0) << at)
    };
    let (groups, tail) = bytes.as_chunks::<32>();
    let mut mask = vec![0; bytes.len().div_ceil(32) * 4];
    let words = mask.as_chunks_mut().0;
    for (word, group) in words.iter_mut().zip(groups) {
        *word = bits(group).to_le_bytes();
    }
    if let Some(word) = words.get_mut(groups.len()) {
        *word = bits(tail).to_le_bytes();
    }
    mask.truncate(bytes.len().div_ceil(8));
    mask
}

/// Counts the set bits of `mask`, which is the number of bytes that packing keeps.
#[inline(always)]
fn count_bits(mask: &[u8]) -> usize {
    let (words, tail) = mask.as_chunks();
    let ones = words.iter().map(|&word| u64::from_le_bytes(word).count_ones() as usize);
    ones.sum::<usize>() + word_at(tail, 0).count_ones() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_loses_nothing_and_unpacking_refuses_the_wrong_length() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200 {
            let length = 4096 * random.usize(1..=30);
            let rarity = 1 << (round % 18);
            let cells: Vec<u8> = (0..length)
                .map(|_| if random.u32(..rarity) == 0 { random.u8(..) } else { 0 })
                .collect();
            let packed = pack(&cells, usize::MAX).unwrap();
            assert_eq!(pack(&cells, packed.len() - 1), None);
            assert_eq!(unpack(&packed[..packed.len() - 1], length), None);
            assert_eq!(unpack(&[&packed[..], &[1]].concat(), length), None);
            assert!(unpack(&packed, length) == Some(cells));
        }
    }
}
