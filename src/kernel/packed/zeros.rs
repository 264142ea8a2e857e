//! Removes the zero bytes from a buffer and puts them back, eight bytes at a time.
//!
//! A *mask* has a bit for each byte, set if that byte is not zero.

use crate::kernel::Kernel;
use crate::kernel::lanes::{Lanes, Routine};

/// The two directions in which bytes are moved, as indices into [`SHUFFLES`].
const DROP: usize = 0;
const RESTORE: usize = 1;

/// For each direction and each value of a mask byte, the input position of each of eight output
/// bytes. A position of 255 gives a zero.
static SHUFFLES: [[[u8; 8]; 256]; 2] = {
    let mut places = [[[u8::MAX; 8]; 256]; 2];
    let mut mask = 0;
    while mask < 256 {
        let (mut bit, mut kept) = (0, 0);
        while bit < 8 {
            if mask >> bit & 1 == 1 {
                places[DROP][mask][kept] = bit as u8;
                places[RESTORE][mask][bit] = kept as u8;
                kept += 1;
            }
            bit += 1;
        }
        mask += 1;
    }
    places
};

/// Fills `kept` with the bytes of `bytes` whose bits are set in `mask`, in order.
pub fn drop_zeros(kernel: Kernel, bytes: &[u8], mask: &[u8], kept: &mut [u8]) {
    kernel.run(MoveBytes::<DROP> { from: bytes, mask, to: kept });
}

/// Reverses [`drop_zeros`]: spreads `kept` over the places that `mask` marks in `bytes`, which must
/// be all zeros beforehand.
pub fn restore_zeros(kernel: Kernel, kept: &[u8], mask: &[u8], bytes: &mut [u8]) {
    kernel.run(MoveBytes::<RESTORE> { from: kept, mask, to: bytes });
}

/// The routine that drops or restores zeros. `DIRECTION` is [`DROP`] or [`RESTORE`].
struct MoveBytes<'a, const DIRECTION: usize> {
    from: &'a [u8],
    mask: &'a [u8],
    to: &'a mut [u8],
}

impl<const DIRECTION: usize> Routine for MoveBytes<'_, DIRECTION> {
    /// Compresses a buffer by dropping its zero bytes, or expands it by restoring them. It takes 64
    /// bytes at a time, and skips those that the mask shows to be all zeros.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { from, mask, to } = self;
        // `kept` is the offset in the buffer without zeros, and `whole` in the buffer with them.
        let mut kept = 0;
        for (group, masks) in mask.chunks(8).enumerate() {
            let masks = crate::cells::bits::word_at(masks, 0);
            let whole = 64 * group;
            if masks == 0 {
                continue;
            }
            let (read, written) = if DIRECTION == DROP { (whole, kept) } else { (kept, whole) };
            let from = &from[read.min(from.len())..];
            let to = to.get_mut(written..).unwrap_or_default();
            match (from.first_chunk(), to.first_chunk_mut()) {
                (Some(from), Some(to)) => move_group::<V, DIRECTION>(from, masks, to),
                _ => {
                    // Near the end of either buffer, the bytes go through padded copies.
                    let mut padded = [0; 64];
                    let mut moved = [0; 64];
                    let length = from.len().min(64);
                    padded[..length].copy_from_slice(&from[..length]);
                    move_group::<V, DIRECTION>(&padded, masks, &mut moved);
                    let length = to.len().min(64);
                    to[..length].copy_from_slice(&moved[..length]);
                }
            }
            kept += masks.count_ones() as usize;
        }
    }
}

/// Drops or restores the zeros of 64 bytes, whose mask is `masks`.
#[inline(always)]
fn move_group<V: Lanes, const DIRECTION: usize>(from: &[u8; 64], masks: u64, to: &mut [u8; 64]) {
    let mut kept = 0;
    for (whole, mask) in (0..).step_by(8).zip(masks.to_le_bytes()) {
        let (read, written) = if DIRECTION == DROP { (whole, kept) } else { (kept, whole) };
        let word = u64::from_le_bytes(from[read..].as_chunks().0[0]);
        let places = u64::from_le_bytes(SHUFFLES[DIRECTION][usize::from(mask)]);
        to[written..][..8].copy_from_slice(&V::pick_bytes(word, places).to_le_bytes());
        kept += mask.count_ones() as usize;
    }
}
