//! Computes the woken part of one block, with whichever kernel is cheaper.

use std::cell::RefCell;

use super::Field;
use super::block::{Block, Flips, Update, most_rects};
use super::tally::Tally;
use super::wake::{Cover, hull};
use crate::board::Grid;
use crate::geometry::{Edge, Point, Rect};
use crate::kernel::{
    self, Outline, PATCH_GENERATIONS, PatchBatch, TILE_CORE, TILE_MARGIN, Tile, Watcher,
};

thread_local! {
    static TILE: RefCell<Tile> = RefCell::default();
    static PATCHES: RefCell<Box<(Cover, PatchBatch)>> = RefCell::default();
}

/// What a sweep takes from a block, works on beside the old cells, and gives back.
pub struct Work<'m> {
    /// The cells to compute, and afterwards those that changed.
    pub active: Vec<Rect>,
    /// `None` if the block is not being counted.
    pub tally: Option<Box<Tally>>,
    /// `None` if nothing changed.
    pub update: Option<Update<'m>>,
}

/// The part of a sweep that concerns one block.
#[derive(Clone, Copy)]
pub struct Task<'a, 'm> {
    pub field: &'a Field<'m>,
    pub block: &'a Block<'m>,
    pub generations: u64,
}

impl<'m> Task<'_, 'm> {
    pub fn run(&self, work: &mut Work<'m>) {
        if work.active.is_empty() {
            return;
        }
        let (whole, woken) = (self.block.area(), hull(&work.active));
        let right = ((woken.right() as u64).next_multiple_of(64) as i64).min(whole.right());
        let tiled = match work.tally {
            // A tile cannot tell its count apart by patch, so it must count the whole block.
            Some(_) => whole,
            None => Rect::from_sides(woken.x - woken.x % 64, woken.y, right, woken.bottom()),
        };
        PATCHES.with_borrow_mut(|scratch| {
            let (cover, batch) = &mut **scratch;
            if !self.suits_patches(work, tiled, cover) {
                return self.in_tiles(tiled, work);
            }
            if let Some(tally) = work.tally.as_deref_mut().filter(|tally| !tally.has_shares()) {
                *tally = Tally::default();
                cover.lay_over(&[whole], whole.size(), true);
            }
            self.in_patches(&cover.patches, batch, work);
        });
    }

    /// Whether patches, which `cover` then holds, are cheaper than a tile over `tiled`.
    fn suits_patches(&self, work: &Work, tiled: Rect, cover: &mut Cover) -> bool {
        if self.generations > PATCH_GENERATIONS {
            return false;
        }
        cover.lay_over(&work.active, self.block.area().size(), work.tally.is_some());
        let (stepper, heights) =
            (&self.field.stepper, cover.patches.iter().map(|patch| patch.height));
        heights.clone().sum::<u64>() <= Flips::capacity(self.block.shape)
            && heights.map(|rows| stepper.patch_cost(rows)).sum::<u64>()
                <= stepper.tile_cost(tiled.size(), self.generations)
    }

    fn in_tiles(&self, area: Rect, work: &mut Work<'m>) {
        let Self { field, block, generations } = *self;
        let (shape, stepper) = (block.shape, &field.stepper);
        let overwrites_all = area.width * area.height == shape.bytes as u64 * 8;
        let mut next = match overwrites_all {
            true => field.pool.take(shape.bytes),
            false => field.pool.copy_of(block.cells(), shape.bytes),
        };
        // This thread's next block is most likely the one on the right, which this one's margin
        // has touched already. The one after that is worth fetching.
        let id = field.grid.block_at(shape.rect.corner());
        let ahead = field
            .blocks
            .range(id..)
            .nth(2)
            .and_then(|(_, block)| block.cells())
            .unwrap_or_default();

        let mut populations = vec![0; generations as usize];
        TILE.with_borrow_mut(|tile| {
            for part in area.pieces(TILE_CORE) {
                let core =
                    Rect::at(Point::new(TILE_MARGIN as i64, generations as i64), part.size());
                let (left, top) = (shape.rect.x + part.x - core.x, shape.rect.y + part.y - core.y);
                field.load_tile(
                    tile,
                    Rect::new(
                        left,
                        top,
                        part.width + 2 * TILE_MARGIN,
                        part.height + 2 * generations,
                    ),
                );
                let upcoming =
                    if overwrites_all && part == area { &[ahead, &next][..] } else { &[] };
                match work.tally {
                    Some(_) => tile.step_counting(stepper, core, &mut populations, upcoming),
                    None => tile.step(stepper, generations, upcoming),
                }
                tile.unload(stepper, core, &mut next, shape.stride, part.corner());
            }
        });
        if let Some(tally) = &mut work.tally {
            **tally = Tally::of_whole_block(&populations);
        }
        work.active = block.differences(block.cells(), &next, area);
        work.update = (!work.active.is_empty()).then_some(Update::Whole(next));
    }

    fn in_patches(&self, patches: &[Rect], batch: &mut PatchBatch, work: &mut Work<'m>) {
        let (Self { field, block, generations }, changed) = (*self, &mut work.active);
        let mut recount = work.tally.as_mut().map(|tally| {
            |generation, patch, rows: &[u64]| {
                tally.recount(block.area().size(), generation, patch, rows)
            }
        });
        let (mut flips, mut patches) =
            (Flips::new(block.shape, field.pool), patches.iter().peekable());
        changed.clear();
        kernel::accelerated(
            #[inline(always)]
            || {
                while patches.peek().is_some() {
                    batch.clear(&field.stepper);
                    while !batch.is_full()
                        && let Some(&patch) = patches.next()
                    {
                        self.gather(batch, patch);
                    }
                    batch.step(
                        &field.stepper,
                        generations,
                        recount.as_mut().map(|recount| recount as Watcher),
                    );
                    for (patch, rows) in batch.flips() {
                        let mut outline = Outline::default();
                        for (y, cells) in rows {
                            flips.push(
                                y as usize * block.shape.stride + patch.x as usize / 8,
                                cells,
                            );
                            outline.add(patch.x, y, cells, changed);
                        }
                        outline.close(patch.x, changed);
                    }
                }
            },
        );
        if changed.len() > most_rects(block.shape.bytes) {
            *changed = vec![hull(changed)];
        }
        changed.shrink_to(most_rects(block.shape.bytes));
        work.update = (!flips.is_empty()).then_some(Update::Flips(flips));
    }

    #[inline(always)]
    fn gather(&self, batch: &mut PatchBatch, patch: Rect) {
        let (window, shape) = (PatchBatch::window(patch), self.block.shape);
        match self.block.cells().filter(|_| self.block.area().contains(window)) {
            Some(cells) => batch.push_within(patch, cells, shape.stride),
            None => {
                let window = window.shifted(shape.rect.x, shape.rect.y);
                batch.push(patch, inside(&self.field.grid, window), self.field.sources(window));
            }
        }
    }
}

/// Where cells may live, counted from the top-left of `window`.
pub fn inside(grid: &Grid, window: Rect) -> Rect {
    if grid.edge() == Edge::Dead { grid.extent() } else { window }.shifted(-window.x, -window.y)
}
