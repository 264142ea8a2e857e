//! Bits in, bits out.

use crate::geometry::{Rect, Size};

/// The cells that one tile advances.
pub const TILE_CORE: Size = Size::new(960, 1024);

/// Runs `work` with the CPU's best instructions switched on, which makes `count_ones` one
/// instruction and lets loops vectorize. Only code that is inlined into `work` benefits, so mark
/// the closure and what it calls `#[inline(always)]`.
#[inline]
pub fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
            // SAFETY: just detected.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// The number of live cells in rows of `stride` bytes, and the rectangle around them.
pub fn survey(cells: &[u8], stride: usize) -> Option<(u32, Rect)> {
    let mut population = 0;
    let mut bounds = Rect::default();
    for (y, row) in cells.chunks_exact(stride).enumerate() {
        for (i, w) in row.as_chunks::<8>().0.iter().enumerate() {
            let w = u64::from_le_bytes(*w);
            if w != 0 {
                population += w.count_ones();
                let x = i as i64 * 64;
                bounds = bounds.union(Rect::from_sides(
                    x + i64::from(w.trailing_zeros()),
                    y as i64,
                    x + 64 - i64::from(w.leading_zeros()),
                    y as i64 + 1,
                ));
            }
        }
    }
    (population > 0).then_some((population, bounds))
}
