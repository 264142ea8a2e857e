//! Computes the woken part of one block, with whichever kernel is cheaper.

use std::cell::RefCell;

use super::Field;
use super::block::{Block, Tally, Update, most_listed_changes, patch_grid};
use super::wake::PatchSet;
use crate::board::Grid;
use crate::geometry::{Edge, Point, Rect, Size};
use crate::kernel::{
    self, PATCH_GENERATIONS, PATCH_SIDE, PatchBatch, PatchCore, Source, TILE_CORE, TILE_MARGIN,
    Tile,
};

thread_local! {
    static TILE: RefCell<Tile> = RefCell::default();
}

/// The work on one block.
pub struct Task<'a, 'm> {
    pub field: &'a Field<'m>,
    pub block: &'a Block<'m>,
    pub generations: u64,
}

/// A block's next cells, and rectangles that cover their differences from its old ones.
pub type Changes<'m> = Option<(Update<'m>, Vec<Rect>)>;

impl<'m> Task<'_, 'm> {
    /// Brings `tally` up to date too, if there is one. `None` means that nothing changed.
    pub fn run(&self, woken: &PatchSet, tally: Option<&mut Tally>) -> Changes<'m> {
        let (area, stepper) = (self.block.area(), &self.field.stepper);
        // A tile cannot tell its count apart by patch, so it must count the whole block.
        let tiled = if tally.is_some() { area } else { woken.hull().intersection(area)? };
        let is_sparse = woken.count() * stepper.patch_cost()
            < stepper.tile_cost(tiled.size(), self.generations);
        if self.generations > PATCH_GENERATIONS || !is_sparse {
            return self.in_tiles(tiled, tally);
        }
        match tally {
            Some(tally) if tally.as_a_whole => {
                *tally = Tally::default();
                self.in_patches(&PatchSet::all(area.size()), Some(tally))
            }
            tally => self.in_patches(woken, tally),
        }
    }

    fn in_tiles(&self, area: Rect, tally: Option<&mut Tally>) -> Changes<'m> {
        let Self { field, block, generations } = *self;
        let (shape, stepper) = (block.shape, &field.stepper);
        let overwrites_all = area.width * area.height == shape.bytes as u64 * 8;
        let mut next = match overwrites_all {
            true => field.pool.take(shape.bytes),
            false => field.pool.copy_of(block.cells(), shape.bytes),
        };
        let mut populations = vec![0; generations as usize];
        TILE.with_borrow_mut(|tile| {
            for part in area.pieces(TILE_CORE) {
                let core =
                    Rect::at(Point::new(TILE_MARGIN as i64, generations as i64), part.size());
                let window = Rect::new(
                    shape.rect.x + part.x - core.x,
                    shape.rect.y + part.y - core.y,
                    part.width + 2 * TILE_MARGIN,
                    part.height + 2 * generations,
                );
                field.load_tile(tile, window);
                match tally {
                    Some(_) => tile.step_counting(stepper, core, &mut populations),
                    None => tile.step(stepper, generations),
                }
                tile.unload(stepper, core, &mut next, shape.stride, part.corner());
            }
        });
        if let Some(tally) = tally {
            *tally = Tally { as_a_whole: true, ..Tally::default() };
            tally
                .totals
                .iter_mut()
                .zip(populations)
                .for_each(|(total, count)| *total = count as u32);
        }
        let changed = block.differences(block.cells(), &next, area);
        (!changed.is_empty()).then_some((Update::Whole(next), changed))
    }

    fn in_patches(&self, woken: &PatchSet, mut tally: Option<&mut Tally>) -> Changes<'m> {
        let (mut patches, mut changed) = (Vec::new(), Vec::new());
        let (mut batch, mut before) =
            (PatchBatch::new(), [PatchCore::default(); PatchBatch::CAPACITY]);
        kernel::accelerated(
            #[inline(always)]
            || {
                for corners in woken.corners().chunks(PatchBatch::CAPACITY) {
                    batch.clear();
                    for (lane, &corner) in corners.iter().enumerate() {
                        self.gather(&mut batch, corner);
                        before[lane] = batch.core(lane);
                    }
                    batch.step(&self.field.stepper, self.generations, tally.is_some());
                    for (lane, &corner) in corners.iter().enumerate() {
                        let after = batch.core(lane);
                        if let Some(difference) = kernel::patch_difference(&before[lane], &after) {
                            patches.push((corner, after));
                            changed.push(difference.shifted(corner.x, corner.y));
                        }
                        if let Some(tally) = &mut tally {
                            self.recount(tally, corner, &batch.populations[lane]);
                        }
                    }
                }
            },
        );
        if changed.len() <= most_listed_changes(self.block.area().size()) {
            return (!changed.is_empty()).then_some((Update::Patches(patches), changed));
        }
        // Long lists would take memory that the budget has not allowed for.
        let whole = self.block.updated(Update::Patches(patches), self.field.pool);
        Some((Update::Whole(whole), vec![changed.into_iter().fold(Rect::default(), Rect::union)]))
    }

    #[inline(always)]
    fn gather(&self, batch: &mut PatchBatch, corner: Point) {
        let (window, area, shape) =
            (PatchBatch::window(corner), self.block.area(), self.block.shape);
        if let Some(cells) = self.block.cells().filter(|_| area.contains(window)) {
            return batch.push_inner(Source {
                cells,
                stride: shape.stride,
                from: window,
                to: Point::default(),
            });
        }
        let core = Rect::at(corner, Size::new(PATCH_SIDE, PATCH_SIDE))
            .intersection(area)
            .unwrap_or_default();
        let window = window.shifted(shape.rect.x, shape.rect.y);
        batch.push(core, inside(&self.field.grid, window), self.field.sources(window));
    }

    /// Replaces one patch's share of the tally.
    fn recount(&self, tally: &mut Tally, corner: Point, populations: &[u16]) {
        let Size { width, height } = patch_grid(self.block.area().size());
        tally.by_patch.resize((width * height) as usize, Default::default());
        let share = &mut tally.by_patch
            [((corner.y as u64 * width + corner.x as u64) / PATCH_SIDE) as usize];
        for (generation, &new) in populations.iter().enumerate().take(self.generations as usize) {
            let old = std::mem::replace(&mut share[generation], new);
            tally.totals[generation] = tally.totals[generation] + u32::from(new) - u32::from(old);
        }
    }
}

/// Where cells may live, counted from the top-left of `window`.
pub fn inside(grid: &Grid, window: Rect) -> Rect {
    if grid.edge() == Edge::Dead { grid.extent() } else { window }.shifted(-window.x, -window.y)
}
