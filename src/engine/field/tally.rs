//! A block's live cells after each generation of a sweep.
//!
//! Cells that a sweep skips repeat the sweep before, generation by generation, so their part of the
//! count stays true. Only what is computed again is counted again.

use crate::geometry::{Rect, Size};
use crate::kernel::{self, PATCH, PATCH_GENERATIONS, TILE_GENERATIONS};

/// A *share* is this many rows of one strip of patches. Its cells can be counted in a byte.
pub const SHARE_ROWS: u64 = 4;

type Share = [u8; PATCH_GENERATIONS as usize];

#[derive(Default)]
pub struct Tally {
    totals: [u32; TILE_GENERATIONS as usize],
    /// Strip by strip. Empty means all zeros.
    shares: Vec<Share>,
    /// A tile counted the block as a whole, so the shares are not known.
    is_undivided: bool,
}

fn share_count(block: Size) -> usize {
    (block.width.div_ceil(PATCH.width) * block.height.div_ceil(SHARE_ROWS)) as usize
}

impl Tally {
    /// The most memory that one takes.
    pub fn bytes(block: Size) -> usize {
        share_count(block) * size_of::<Share>()
    }

    pub fn of_whole_block(populations: &[u64]) -> Self {
        let totals = std::array::from_fn(|generation| {
            populations.get(generation).map_or(0, |&count| count as u32)
        });
        Self { totals, shares: Vec::new(), is_undivided: true }
    }

    pub fn totals(&self) -> [u32; TILE_GENERATIONS as usize] {
        self.totals
    }

    /// Whether parts of it can be [counted again](Self::recount).
    pub fn has_shares(&self) -> bool {
        !self.is_undivided
    }

    /// Replaces a patch's part of one generation's count.
    pub fn recount(&mut self, block: Size, generation: usize, patch: Rect, rows: &[u64]) {
        self.shares.resize(share_count(block), Share::default());
        let first = patch.x as u64 / PATCH.width * block.height.div_ceil(SHARE_ROWS)
            + patch.y as u64 / SHARE_ROWS;
        kernel::accelerated(
            #[inline(always)]
            || {
                for (share, rows) in
                    self.shares[first as usize..].iter_mut().zip(rows.chunks(SHARE_ROWS as usize))
                {
                    let new: u32 = rows.iter().map(|row| row.count_ones()).sum();
                    let old = std::mem::replace(&mut share[generation], new as u8);
                    self.totals[generation] = self.totals[generation] + new - u32::from(old);
                }
            },
        );
    }
}
