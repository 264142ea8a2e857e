//! The folded kernel: the dense kernel for deep passes on CPUs without three-input logic, which
//! means all but those with AVX-512.
//!
//! On such CPUs, the shifts that the row kernel needs are a fifth of its work. Folding an area
//! takes longer than copying its rows, but leaves nothing to shift.
//!
//! - `layout` defines how an area is folded, and `strips` copies cells in and out.
//! - `generation` is the inner loop.
//! - `region` counts cells, and finds their bounding rectangle.

mod generation;
mod layout;
mod region;
mod strips;

use std::ops::Range;

use self::generation::{StepFolded, WrapRound, step_by_program};
use self::layout::{Folded, FoldedRows};
use self::region::{CountFolded, FindFoldedBounds, FoldedRegion};
use self::strips::{Fold, Unfold};
use super::{
    CellStepper, Counted, Counts, PrefetchQueue, STRIP_WIDTH, Sheet, Tile, TileArea, Wraps,
};
use crate::cells::Rect;
use crate::kernel::sparse::strip::ROW_BYTES;

/// The folded kernel's tile. It always wraps round like a torus, which does no harm where its edges
/// are only margin.
#[derive(Default)]
pub struct FoldedTile {
    folded: Folded,
    walls: Option<Rect>,
    prefetch_queue: PrefetchQueue,
    /// A copy of a few rows from before the generation, for counting the cells that change.
    old_rows: Vec<u8>,
}

impl Tile for FoldedTile {
    type Region = FoldedRegion;

    /// Returns the directions in which `area` fills a folded tile exactly, and so can be a torus.
    fn can_wrap(stepper: &CellStepper, area: Rect) -> Wraps {
        let (columns, rows) = Folded::size_for(area, stepper.kernel.bytes());
        Wraps { across: columns as u64 == area.width, down: rows as u64 == area.height }
    }

    /// Estimates the work of stepping `area` as a folded tile, including the copies in and out.
    fn cost(stepper: &CellStepper, area: Rect, generations: usize) -> usize {
        /// Folding and unfolding take as long as this many generations.
        const OVERHEAD: usize = 3;
        let (columns, rows) = Folded::size_for(area, stepper.kernel.bytes());
        columns / STRIP_WIDTH * rows * (generations + OVERHEAD)
    }

    /// Copies an area of `sheet` into the tile, and rearranges its cells into the folded layout.
    fn load(&mut self, stepper: &CellStepper, sheet: &Sheet, tile_area: TileArea) {
        // Life's loop works in place. Another rule's program cannot, and writes two padded rows
        // higher.
        let rise = if stepper.circuit.is_none() { 0 } else { 2 };
        self.folded.fit(tile_area.area, stepper.kernel.bytes(), rise);
        self.walls = tile_area.walls;
        stepper.kernel.run(Fold { folded: &mut self.folded, sheet });
    }

    /// Copies the stepped cells of `area` back to `sheet`, apart from any that lie beyond a wall.
    fn unload(&mut self, stepper: &CellStepper, sheet: &mut Sheet, area: Rect) {
        // The cells beyond a wall are invalid, so they are not copied.
        if let Some(area) = area.intersection(self.walls.unwrap_or(area)) {
            stepper.kernel.run(Unfold { folded: &mut self.folded, sheet, area });
        }
    }

    /// Makes this tile a copy of `other`, with the same cells and walls.
    fn copy_from(&mut self, other: &Self) {
        self.folded.copy_from(&other.folded);
        self.walls = other.walls;
    }

    /// Converts `area` of the sheet into the masks that select its cells in this tile.
    fn region(&self, area: Rect) -> FoldedRegion {
        FoldedRegion::new(&self.folded, area)
    }

    /// Advances the tile by one generation, and returns the counts that `counted` asks for. It
    /// gives the edge cells their neighbours, computes all rows, and kills the cells just beyond
    /// any walls.
    fn step(&mut self, stepper: &CellStepper, counted: Option<Counted<FoldedRegion>>) -> Counts {
        stepper.kernel.run(WrapRound(&mut self.folded));
        let counts = match counted {
            Some(counted) => self.compute_and_count(stepper, counted),
            None => {
                self.compute(stepper, 0..self.folded.height);
                Counts::default()
            }
        };
        if let Some(walls) = self.walls {
            self.clear_beyond(walls, stepper.kernel.bytes());
        }
        counts
    }

    /// Counts the cells of `region` that differ between this tile and `copy`.
    fn count_differences(&self, stepper: &CellStepper, copy: &Self, region: &FoldedRegion) -> i64 {
        let mut total = 0;
        stepper.kernel.run(CountFolded {
            cells: self.cells(Some(copy)),
            region,
            total: &mut total,
        });
        total
    }

    /// Returns the bounding rectangle of the live cells in `region`, or of the cells that differ
    /// from `copy` if that is given.
    fn bounds(&self, stepper: &CellStepper, copy: Option<&Self>, region: &FoldedRegion) -> Rect {
        let mut found = Rect::default();
        let cells = self.cells(copy);
        stepper.kernel.run(FindFoldedBounds {
            folded: &self.folded,
            cells,
            region,
            found: &mut found,
        });
        found
    }

    /// Returns the queue of memory that the tile prefetches while it steps.
    fn prefetch_queue(&mut self) -> &mut PrefetchQueue {
        &mut self.prefetch_queue
    }
}

impl FoldedTile {
    /// Advances all rows of the tile by one generation, and counts the live cells, and the changed
    /// ones if asked. [`WrapRound`] must first have given the edge cells their neighbours.
    fn compute_and_count(
        &mut self,
        stepper: &CellStepper,
        counted: Counted<FoldedRegion>,
    ) -> Counts {
        /// The number of bytes of rows that are taken at a time. Rows are compared with their
        /// copies while both are in the first-level cache.
        const CACHED_BYTES: usize = 13 << 10;
        let Counted { region, flips } = counted;
        let height = self.folded.height;
        let batch = if flips { (CACHED_BYTES / self.folded.stride()).max(3) } else { height };
        let mut counts = Counts::default();
        for top in (0..height).step_by(batch) {
            let rows = top..height.min(top + batch);
            if flips {
                self.old_rows.clear();
                self.old_rows.extend(self.folded.old_rows(rows.clone()));
            }
            self.compute(stepper, rows.clone());
            let cells = self.folded.rows(rows.clone());
            stepper.kernel.run(CountFolded { cells, region, total: &mut counts.population });
            if flips {
                let cells = self.folded.rows(rows).compared_with(&self.old_rows);
                stepper.kernel.run(CountFolded { cells, region, total: &mut counts.flips });
            }
        }
        counts
    }

    /// Advances the next `rows` of the tile by one generation. [`WrapRound`] must first have given
    /// the edge cells their neighbours.
    fn compute(&mut self, stepper: &CellStepper, rows: Range<usize>) {
        let Self { folded, prefetch_queue, .. } = self;
        match stepper.programs(folded.width * rows.len()) {
            None => stepper.kernel.run(StepFolded { folded, rows, prefetch_queue }),
            Some(programs) => step_by_program(&programs, folded, rows, prefetch_queue),
        }
    }

    /// Kills the ring of cells just outside the walls. That is enough to keep the cells further out
    /// from affecting the inside.
    fn clear_beyond(&mut self, walls: Rect, vector_bytes: usize) {
        let folded = &mut self.folded;
        for x in [walls.x - 1, walls.right()] {
            let Some((vector, bit)) = folded.place_of_column(x) else { continue };
            for row in 0..folded.height {
                let halfwords = &mut folded.row_mut(row)[vector * vector_bytes..][..vector_bytes];
                for halfword in halfwords.as_chunks_mut().0 {
                    *halfword = (u16::from_le_bytes(*halfword) & !(1 << bit)).to_le_bytes();
                }
            }
        }
        for y in [walls.y - 1, walls.bottom()] {
            let Some((row, first)) = folded.place_of_row(y) else { continue };
            let halfwords = folded.row_mut(row).as_chunks_mut::<ROW_BYTES>().0;
            for halfword in halfwords[first..].iter_mut().step_by(vector_bytes / ROW_BYTES) {
                *halfword = [0; _];
            }
        }
    }

    /// Returns a view of all live cells, or of the cells that differ from those of another tile.
    fn cells<'a>(&'a self, compared_with: Option<&'a Self>) -> FoldedRows<'a> {
        let all = |tile: &'a Self| tile.folded.rows(0..tile.folded.height);
        match compared_with {
            Some(copy) => all(self).compared_with(all(copy).bytes()),
            None => all(self),
        }
    }
}
