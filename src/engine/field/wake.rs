//! Which cells a sweep must compute.
//!
//! Life moves at most one cell per generation. So if the last sweep of `n` generations changed
//! nothing within `n` cells of a cell, the next sweep of `n` will leave that cell as it is. That
//! skips empty space, still lifes and every oscillator whose period divides `n`, and it is exact.

use std::collections::BTreeMap;

use super::Field;
use super::block::{Block, most_rects};
use super::tally::SHARE_ROWS;
use crate::board::BlockId;
use crate::geometry::{Point, Rect, Size};
use crate::kernel::{PATCH, PATCH_GENERATIONS};

impl<'m> Field<'m> {
    /// Turns each block's changes into the cells within `reach` of them, which may lie in blocks
    /// that had no entry.
    pub(super) fn wake_near_changes(&mut self, reach: u64) {
        let (grid, mut own, mut spilled) = (self.grid, Vec::new(), Vec::new());
        for (&id, block) in &mut self.blocks {
            let (area, corner) = (block.area(), block.shape.rect.corner());
            block.was_changed = !block.active.is_empty();
            block.active.retain_mut(|rect| {
                *rect = rect.inflated(reach);
                let is_inner = area.contains(*rect);
                if !is_inner {
                    grid.unwrap_window(rect.shifted(corner.x, corner.y)).for_each(|area| {
                        grid.overlaps(area).for_each(|overlap| match overlap.block == id {
                            true => own.push(overlap.within_block),
                            false => spilled.push(overlap),
                        });
                    });
                }
                is_inner
            });
            // In a thin block nearly every rectangle spills, and on a torus it comes back as two.
            if block.active.len() + own.len() > most_rects(block.shape.bytes) {
                block.active = vec![hull(&block.active).union(hull(&own))];
                own.clear();
            }
            block.active.append(&mut own);
        }
        for overlap in spilled {
            self.entry(overlap.block).active.push(overlap.within_block);
        }
    }

    /// Wakes every cell of `window`, as a B0 rule needs.
    pub(super) fn wake_all_of(&mut self, window: Rect) {
        for (id, part) in self.parts_under(window) {
            self.entry(id).active = vec![part];
        }
    }

    /// Lets everything outside `window` sleep.
    pub(super) fn wake_only_within(&mut self, window: Rect) {
        let needed = self.parts_under(window);
        self.blocks.retain(|id, block| {
            let limit = needed.get(id).copied().unwrap_or_default();
            block
                .active
                .retain_mut(|rect| rect.intersection(limit).map(|part| *rect = part).is_some());
            block.matters()
        });
    }

    fn entry(&mut self, id: BlockId) -> &mut Block<'m> {
        self.blocks.entry(id).or_insert_with(|| Block::empty(self.grid.shape(id)))
    }

    /// The part of each block that `window` shows, or a rectangle around the parts.
    fn parts_under(&self, window: Rect) -> BTreeMap<BlockId, Rect> {
        let mut parts = BTreeMap::<BlockId, Rect>::new();
        for overlap in self.grid.unwrap_window(window).flat_map(|area| self.grid.overlaps(area)) {
            let part = parts.entry(overlap.block).or_default();
            *part = part.union(overlap.within_block);
        }
        parts
    }
}

pub fn hull(rects: &[Rect]) -> Rect {
    rects.iter().copied().fold(Rect::default(), Rect::union)
}

/// Patches that cover some rectangles of a block and do not overlap. Each lies in one strip of the
/// block.
#[derive(Default)]
pub struct Cover {
    /// Each is a strip, a top and a bottom in one word, which sorts quickly.
    spans: Vec<u64>,
    pub patches: Vec<Rect>,
}

impl Cover {
    /// If the block `is_counted`, they start and end where a tally's shares do.
    pub fn lay_over(&mut self, rects: &[Rect], block: Size, is_counted: bool) {
        let slack = if is_counted { SHARE_ROWS - 1 } else { 0 };
        self.spans.clear();
        for rect in rects {
            let top = rect.y as u64 & !slack;
            let bottom = ((rect.bottom() as u64 + slack) & !slack).min(block.height);
            for strip in rect.x as u64 / PATCH.width..=(rect.right() as u64 - 1) / PATCH.width {
                self.spans.push(strip << 32 | top << 16 | bottom);
            }
        }
        self.spans.sort_unstable();

        self.patches.clear();
        let mut spans = self
            .spans
            .iter()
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
                self.patches.push(Rect::at(Point::new(left as i64, top as i64), size));
                top += size.height;
            }
        }
    }
}
