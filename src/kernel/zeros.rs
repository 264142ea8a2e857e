//! Takes the zeros out of bytes and puts them back, eight bytes at a time.
//!
//! A *mask* has a bit for each byte, set if that byte is not zero.

use super::Kernel;
use super::lanes::{Lanes, Routine};

/// For each byte of a mask: where its eight come from when zeros are dropped, and when restored.
static PLACES: [[[u8; 8]; 256]; 2] = {
    let (mut places, mut mask) = ([[[u8::MAX; 8]; 256]; 2], 0);
    while mask < 256 {
        let (mut bit, mut kept) = (0, 0);
        while bit < 8 {
            if mask >> bit & 1 == 1 {
                (places[0][mask][kept], places[1][mask][bit]) = (bit as u8, kept as u8);
                kept += 1;
            }
            bit += 1;
        }
        mask += 1;
    }
    places
};

/// Fills `kept` with those of `bytes` that their `mask` names.
pub fn drop_zeros(kernel: Kernel, bytes: &[u8], mask: &[u8], kept: &mut [u8]) {
    kernel.run(Move::<0> { from: bytes, mask, to: kept });
}

/// The reverse, into `bytes` that are all zeros.
pub fn restore_zeros(kernel: Kernel, kept: &[u8], mask: &[u8], bytes: &mut [u8]) {
    kernel.run(Move::<1> { from: kept, mask, to: bytes });
}

/// `WAY` chooses among the [`PLACES`].
struct Move<'a, const WAY: usize> {
    from: &'a [u8],
    mask: &'a [u8],
    to: &'a mut [u8],
}

impl<const WAY: usize> Routine for Move<'_, WAY> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (Self { from, mask, to }, mut kept) = (self, 0);
        for (group, masks) in mask.chunks(8).enumerate() {
            let (masks, whole) = (crate::cells::bits::word_at(masks, 0), 64 * group);
            if masks == 0 {
                continue;
            }
            let (read, written) = if WAY == 0 { (whole, kept) } else { (kept, whole) };
            let (from, to) =
                (&from[read.min(from.len())..], to.get_mut(written..).unwrap_or_default());
            match (from.first_chunk(), to.first_chunk_mut()) {
                (Some(from), Some(to)) => move_group::<V, WAY>(from, masks, to),
                _ => {
                    let (mut padded, mut moved, length) = ([0; 64], [0; 64], from.len().min(64));
                    padded[..length].copy_from_slice(&from[..length]);
                    move_group::<V, WAY>(&padded, masks, &mut moved);
                    let length = to.len().min(64);
                    to[..length].copy_from_slice(&moved[..length]);
                }
            }
            kept += masks.count_ones() as usize;
        }
    }
}

#[inline(always)]
fn move_group<V: Lanes, const WAY: usize>(from: &[u8; 64], masks: u64, to: &mut [u8; 64]) {
    let mut kept = 0;
    for (whole, mask) in (0..).step_by(8).zip(masks.to_le_bytes()) {
        let (read, written) = if WAY == 0 { (whole, kept) } else { (kept, whole) };
        let word = u64::from_le_bytes(from[read..].as_chunks().0[0]);
        let places = u64::from_le_bytes(PLACES[WAY][usize::from(mask)]);
        to[written..][..8].copy_from_slice(&V::pick_bytes(word, places).to_le_bytes());
        kept += mask.count_ones() as usize;
    }
}
