//! Which cells a sweep must compute.
//!
//! Life moves at most one cell per generation. So if the last sweep of `n` generations changed
//! nothing within `n` cells of a cell, the next sweep of `n` will leave that cell as it is. That
//! skips empty space, still lifes and every oscillator whose period divides `n`, and it is exact.

use std::collections::BTreeMap;

use super::block::Block;
use super::tally::SHARE_ROWS;
use crate::board::{BlockId, Grid};
use crate::geometry::{Point, Rect, Size};
use crate::kernel::{PATCH, PATCH_GENERATIONS};

/// The cells of one block that must be computed, as rectangles that may overlap.
pub struct Woken(Vec<Rect>);

impl Woken {
    pub fn all(block: Size) -> Self {
        Self(vec![Rect::at(Point::default(), block)])
    }

    /// The rectangle around them, widened to whole words of the block.
    pub fn hull(&self, block: Rect) -> Rect {
        let hull = self.0.iter().copied().fold(Rect::default(), Rect::union);
        let right = (hull.right() as u64).next_multiple_of(64) as i64;
        Rect::from_sides(hull.x - hull.x % 64, hull.y, right.min(block.right()), hull.bottom())
    }

    /// About how many rows of patches they make.
    pub fn rows(&self) -> u64 {
        self.0.iter().map(|rect| rect.height * (rect.width / PATCH.width + 1)).sum()
    }

    /// Patches that cover them and do not overlap. Each lies in one strip of the block, and starts
    /// and ends where a tally's share does.
    pub fn patches(&self, block: Rect) -> Vec<Rect> {
        // Each span is its strip, top and bottom in one word, which sorts quickly.
        let mut spans = Vec::with_capacity(2 * self.0.len());
        for rect in &self.0 {
            let top = rect.y as u64 / SHARE_ROWS * SHARE_ROWS;
            let bottom = (rect.bottom() as u64).next_multiple_of(SHARE_ROWS).min(block.height);
            let strips = rect.x as u64 / PATCH.width..(rect.right() as u64).div_ceil(PATCH.width);
            spans.extend(strips.map(|strip| strip << 32 | top << 16 | bottom));
        }
        spans.sort_unstable();

        let mut patches = Vec::with_capacity(spans.len());
        let mut spans = spans
            .into_iter()
            .map(|span| (span >> 32, span >> 16 & 0xFFFF, span & 0xFFFF))
            .peekable();
        while let Some((strip, mut top, mut bottom)) = spans.next() {
            // A gap that is shorter than two margins is cheaper to compute than to leave out.
            while let Some(next) =
                spans.next_if(|next| next.0 == strip && next.1 <= bottom + 2 * PATCH_GENERATIONS)
            {
                bottom = bottom.max(next.2);
            }
            let left = strip * PATCH.width;
            while top < bottom {
                let size =
                    Size::new(PATCH.width.min(block.width - left), PATCH.height.min(bottom - top));
                patches.push(Rect::at(Point::new(left as i64, top as i64), size));
                top += size.height;
            }
        }
        patches
    }
}

/// The part of each block that `window` shows, or a rectangle around the parts.
pub fn parts_under(grid: &Grid, window: Rect) -> BTreeMap<BlockId, Rect> {
    let mut parts = BTreeMap::<BlockId, Rect>::new();
    for overlap in grid.unwrap_window(window).flat_map(|area| grid.overlaps(area)) {
        let part = parts.entry(overlap.block).or_default();
        *part = part.union(overlap.within_block);
    }
    parts
}

/// The cells within `reach` of a change. If `needed` is given, nothing outside it is woken.
pub fn wake(
    grid: &Grid,
    blocks: &BTreeMap<BlockId, Block>,
    reach: u64,
    needed: Option<&BTreeMap<BlockId, Rect>>,
) -> BTreeMap<BlockId, Woken> {
    let (mut own, mut spilled) = (Vec::new(), Vec::new());
    for (&id, block) in blocks.iter().filter(|(_, block)| !block.changed.is_empty()) {
        let (area, corner) = (block.area(), block.shape.rect.corner());
        let mut inner = Vec::with_capacity(block.changed.len() + 2);
        for reached in block.changed.iter().map(|change| change.inflated(reach)) {
            if area.contains(reached) {
                inner.push(reached);
            } else {
                let areas = grid.unwrap_window(reached.shifted(corner.x, corner.y));
                areas
                    .for_each(|area| grid.overlaps(area).for_each(|overlap| spilled.push(overlap)));
            }
        }
        own.push((id, Woken(inner)));
    }
    let mut woken = BTreeMap::from_iter(own);
    for overlap in spilled {
        woken.entry(overlap.block).or_insert(Woken(Vec::new())).0.push(overlap.within_block);
    }
    if let Some(needed) = needed {
        woken.retain(|id, Woken(rects)| {
            let limit = needed.get(id).copied().unwrap_or_default();
            rects.retain_mut(|rect| rect.intersection(limit).map(|part| *rect = part).is_some());
            !rects.is_empty()
        });
    }
    woken
}
