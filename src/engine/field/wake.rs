//! Which patches a sweep must compute.
//!
//! Life moves at most one cell per generation. So if the last sweep of `n` generations changed
//! nothing within `n` cells of a patch, the next sweep of `n` will leave the patch as it is. That
//! skips empty space, still lifes and every oscillator whose period divides `n`, and it is exact.

use std::collections::BTreeMap;

use super::block::{Block, patch_grid};
use crate::bits::{self, Bitmap};
use crate::board::{BlockId, Grid};
use crate::geometry::{Point, Rect, Size};
use crate::kernel::PATCH_SIDE;

/// Some of one block's patches.
pub struct PatchSet {
    patches: Bitmap,
    /// Around them all, in patches.
    hull: Rect,
}

impl PatchSet {
    fn new(block: Size) -> Self {
        Self { patches: Bitmap::new(patch_grid(block)), hull: Rect::default() }
    }

    pub fn all(block: Size) -> Self {
        let mut set = Self::new(block);
        set.add(Rect::at(Point::default(), block));
        set
    }

    /// Adds the patches that hold any of `cells`.
    #[inline]
    fn add(&mut self, cells: Rect) {
        let (down, up) = (
            |at: i64| (at as u64 / PATCH_SIDE) as i64,
            |at: i64| (at as u64).div_ceil(PATCH_SIDE) as i64,
        );
        let patches =
            Rect::from_sides(down(cells.x), down(cells.y), up(cells.right()), up(cells.bottom()));
        for y in patches.y..patches.bottom() {
            bits::set_cells(
                self.patches.row_mut(y as usize),
                patches.x as usize,
                patches.width as usize,
                true,
            );
        }
        self.hull = self.hull.union(patches);
    }

    /// The cells around them all. It may pass the sides of a block that is not whole patches.
    pub fn hull(&self) -> Rect {
        let (Rect { x, y, width, height }, side) = (self.hull, PATCH_SIDE);
        Rect::new(x * side as i64, y * side as i64, width * side, height * side)
    }

    /// Each 64 patches of a row, with the place of the first.
    #[inline(always)]
    fn words(&self) -> impl Iterator<Item = (Point, u64)> {
        (self.hull.y..self.hull.bottom()).flat_map(|y| {
            let words = self.patches.row(y as usize).as_chunks().0;
            (0..)
                .step_by(64)
                .zip(words)
                .map(move |(x, &word)| (Point::new(x, y), u64::from_le_bytes(word)))
        })
    }

    pub fn count(&self) -> u64 {
        self.words().map(|(_, word)| u64::from(word.count_ones())).sum()
    }

    /// The top-left cell of each.
    pub fn corners(&self) -> Vec<Point> {
        let mut corners = Vec::new();
        for (first, mut word) in self.words() {
            while word != 0 {
                let x = first.x + i64::from(word.trailing_zeros());
                corners.push(Point::new(x * PATCH_SIDE as i64, first.y * PATCH_SIDE as i64));
                word &= word - 1;
            }
        }
        corners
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

/// The patches within `reach` of a change. If `needed` is given, nothing outside it is woken.
pub fn wake(
    grid: &Grid,
    blocks: &BTreeMap<BlockId, Block>,
    reach: u64,
    needed: Option<&BTreeMap<BlockId, Rect>>,
) -> BTreeMap<BlockId, PatchSet> {
    let mut woken = BTreeMap::new();
    let mut add = |id: BlockId, rects: &mut dyn Iterator<Item = Rect>| {
        let everything = Rect::at(Point::default(), grid.block_size());
        let Some(limit) = needed.map_or(Some(everything), |needed| needed.get(&id).copied()) else {
            return;
        };
        let mut rects = rects.filter_map(|rect| rect.intersection(limit)).peekable();
        if rects.peek().is_some() {
            let set = woken.entry(id).or_insert_with(|| PatchSet::new(grid.shape(id).rect.size()));
            rects.for_each(|rect| set.add(rect));
        }
    };
    for (&id, block) in blocks.iter().filter(|(_, block)| !block.changed.is_empty()) {
        let (area, corner) = (block.area(), block.shape.rect.corner());
        let reached = block.changed.iter().map(|change| change.inflated(reach));
        add(id, &mut reached.clone().filter(|&rect| area.contains(rect)));
        for spilling in reached.filter(|&rect| !area.contains(rect)) {
            let areas = grid.unwrap_window(spilling.shifted(corner.x, corner.y));
            for overlap in areas.flat_map(|area| grid.overlaps(area)) {
                add(overlap.block, &mut [overlap.within_block].into_iter());
            }
        }
    }
    woken
}
