//! Computes the woken part of one block, with whichever kernel is cheaper.

use std::cell::RefCell;

use super::Field;
use super::block::{Block, Flip, Update, longest_list};
use super::tally::Tally;
use super::wake::Woken;
use crate::board::Grid;
use crate::geometry::{Edge, Point, Rect};
use crate::kernel::{
    self, Outline, PATCH_GENERATIONS, PatchBatch, TILE_CORE, TILE_MARGIN, Tile, Watcher,
};

thread_local! {
    static TILE: RefCell<Tile> = RefCell::default();
    static BATCH: RefCell<PatchBatch> = RefCell::default();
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
    pub fn run(&self, woken: &Woken, mut tally: Option<&mut Tally>) -> Changes<'m> {
        let (area, stepper) = (self.block.area(), &self.field.stepper);
        // A tile cannot tell its count apart by patch, so it must count the whole block.
        let tiled = if tally.is_some() { area } else { woken.hull(area) };
        if self.generations > PATCH_GENERATIONS {
            return self.in_tiles(tiled, tally);
        }
        let mut patches = woken.patches(area);
        let cost: u64 = patches.iter().map(|patch| stepper.patch_cost(patch.height)).sum();
        if cost > stepper.tile_cost(tiled.size(), self.generations) {
            return self.in_tiles(tiled, tally);
        }
        if let Some(tally) = tally.as_mut().filter(|tally| !tally.has_shares()) {
            (**tally, patches) = (Tally::default(), Woken::all(area.size()).patches(area));
        }
        BATCH.with_borrow_mut(|batch| self.in_patches(&patches, batch, tally))
    }

    fn in_tiles(&self, area: Rect, tally: Option<&mut Tally>) -> Changes<'m> {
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
                let window = Rect::new(
                    shape.rect.x + part.x - core.x,
                    shape.rect.y + part.y - core.y,
                    part.width + 2 * TILE_MARGIN,
                    part.height + 2 * generations,
                );
                field.load_tile(tile, window);
                let upcoming =
                    if overwrites_all && part == area { &[ahead, &next][..] } else { &[] };
                match tally {
                    Some(_) => tile.step_counting(stepper, core, &mut populations, upcoming),
                    None => tile.step(stepper, generations, upcoming),
                }
                tile.unload(stepper, core, &mut next, shape.stride, part.corner());
            }
        });
        if let Some(tally) = tally {
            *tally = Tally::of_whole_block(&populations);
        }
        let changed = block.differences(block.cells(), &next, area);
        (!changed.is_empty()).then_some((Update::Whole(next), changed))
    }

    fn in_patches(
        &self,
        patches: &[Rect],
        batch: &mut PatchBatch,
        tally: Option<&mut Tally>,
    ) -> Changes<'m> {
        let Self { field, block, generations } = *self;
        let mut recount = tally.map(|tally| {
            |generation, patch, rows: &[u64]| {
                tally.recount(block.area().size(), generation, patch, rows)
            }
        });
        let (mut flips, mut changed) = (Vec::with_capacity(64), Vec::with_capacity(patches.len()));
        let mut patches = patches.iter().peekable();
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
                        for (y, cells) in (patch.y..).zip(rows).filter(|&(_, cells)| cells != 0) {
                            flips.push(Flip {
                                at: y as usize * block.shape.stride + patch.x as usize / 8,
                                cells,
                            });
                            outline.add(patch.x, y, cells, &mut changed);
                        }
                        outline.close(patch.x, &mut changed);
                    }
                }
            },
        );

        let longest = longest_list(block.shape.bytes);
        if changed.len() > longest {
            changed = vec![changed.into_iter().fold(Rect::default(), Rect::union)];
        }
        changed.shrink_to(longest);
        match flips.len() {
            0 => None,
            length if length <= longest => Some((Update::Flips(flips), changed)),
            _ => Some((Update::Whole(block.updated(Update::Flips(flips), field.pool)), changed)),
        }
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
