//! One block in memory, with a margin of its neighbours' cells.

use super::{NeededCells, Setup};
use crate::cells::{Point, Rect, Size};
use crate::engine::window::walls_of;
use crate::kernel::{
    CellStepper, Counts, Cuttings, Pool, Run, SWEEP, Sheet, Tally, Tile, TileArea, Wraps,
    strips_over,
};
use crate::store::{Activity, BlockId, BlockShape, Entry, Grid, WindowPiece, Zones};

/// The width of the margin on each side of a block, in cells. It is enough for one visit.
pub const MARGIN: u64 = 32;

/// The cost of copying part of a margin is reckoned in steps of this many rows.
const ROWS_COPIED_TOGETHER: u64 = 32;

/// The numbers of live and of changed cells after each generation of a sweep.
pub type CountCycle = [Counts; SWEEP];

/// A block of the working set. Its rectangles are counted from the top-left of its margin, unless
/// their description says otherwise.
pub struct Block<'m> {
    pub id: BlockId,
    pub shape: BlockShape,
    /// The block's cells and its margin.
    pub sheet: Sheet<'m>,
    /// The pieces of the neighbouring blocks that make up the margin.
    pub margins: Vec<WindowPiece>,
    /// The part of the sheet that is inside the board's walls, if the sheet crosses a wall.
    pub walls: Option<Rect>,
    /// The board's width and height in the directions in which it wraps without a twist. It is 0 in
    /// any other direction.
    pub circumference: Size,

    /// The active rows. The next sweep computes them, and the rows within its reach above and
    /// below.
    pub active: Vec<Run>,
    /// `None` means that a sweep of patches has found exactly which rows are active. Otherwise
    /// `active` is an overestimate, and this many visits will use a tile before patches are
    /// considered again.
    pub tile_visits_left: Option<u8>,
    /// The areas that the last visit activated near the block's sides. The margins there, this
    /// block's and its neighbours', must be refreshed.
    pub border_changes: Vec<Rect>,

    /// The block's entry in the commit that the pass started from, if it has one.
    pub stored: Option<Entry>,
    /// Whether the margin has yet to be filled from the other blocks in memory.
    pub is_new: bool,
    pub was_visited: bool,
    /// Whether the cells may differ from the file's.
    pub is_dirty: bool,
    /// The block's counts. They are `None` if nothing is counted, or if the block is only halo.
    pub counts: Option<BlockCounts<'m>>,
    /// The rectangle around the block's live cells in each generation of a sweep while it sleeps,
    /// in the board's coordinates. It is kept only if bounds are measured.
    pub bounds: [Rect; SWEEP],
}

/// The counts of a block, and what must be counted again to bring them up to date.
pub struct BlockCounts<'m> {
    /// The counts after each generation of the last sweep that was counted.
    pub cycle: CountCycle,
    /// The stored counts of cells in each few rows of a strip. Without these counts, every cell of
    /// the block must be counted to bring `cycle` up to date.
    pub tally: Option<Tally<'m>>,
    /// The rows that have been computed since they were last counted.
    pub uncounted: Vec<Run>,
    /// Whether `cycle` is out of date.
    pub is_outdated: bool,
}

/// Returns the population and changed cells of a sleeping block in each generation of a sweep,
/// according to its index entry.
pub fn cycle_of(entry: &Entry) -> CountCycle {
    let swing = |generation: usize| entry.activity.swing.get(generation).copied().unwrap_or(0);
    std::array::from_fn(|generation| Counts {
        population: entry.population() as i64 + i64::from(swing(generation)),
        flips: entry.activity.flips[generation].into(),
    })
}

/// Returns the smallest rectangle around `runs`, which are stretches of rows in a block's strips.
pub fn rect_around(runs: &[Run]) -> Rect {
    let (mut left, mut top, mut right, mut bottom) = (u16::MAX, u16::MAX, 0, 0);
    for run in runs {
        (left, right) = (left.min(run.strip), right.max(run.strip));
        (top, bottom) = (top.min(run.top), bottom.max(run.bottom));
    }
    let side = |strip| Run { strip, top, bottom }.rect();
    if top < bottom { side(left).union(side(right)) } else { Rect::default() }
}

/// Widens `area` by the distance that a change can travel sideways in one sweep. It is not made
/// taller, because a sweep adds the rows above and below each run itself.
pub fn within_a_sweep_sideways(area: Rect) -> Rect {
    area.with_margins(SWEEP as u64, 0)
}

impl<'m> Block<'m> {
    /// Returns an empty block for the working set. If the block's population is to be counted,
    /// `cycle` holds the counts that the board's totals already include for it, one for each
    /// generation of a sweep.
    pub fn new(
        id: BlockId,
        grid: &Grid,
        cycle: Option<CountCycle>,
        setup: &Setup,
        pool: &'m Pool<'m>,
    ) -> Self {
        let shape = grid.shape(id);
        let core = Point::new(MARGIN as i64, MARGIN as i64);
        let window = shape.rect.inflated(MARGIN);
        Self {
            id,
            shape,
            sheet: Sheet::new(window.size(), setup.stepper.kernel(), pool),
            margins: grid.pieces(window).filter(|piece| piece.within_window != core).collect(),
            walls: walls_of(grid, window),
            circumference: grid.topology().circumference(),
            active: Vec::new(),
            tile_visits_left: Some(0),
            border_changes: Vec::new(),
            stored: None,
            is_new: true,
            was_visited: false,
            is_dirty: false,
            bounds: Default::default(),
            counts: cycle.map(|cycle| BlockCounts {
                cycle,
                tally: None,
                uncounted: Vec::new(),
                is_outdated: false,
            }),
        }
    }

    /// Returns the part of the sheet that holds the block's own cells, without the margin.
    pub fn core(&self) -> Rect {
        Rect::at(Point::new(MARGIN as i64, MARGIN as i64), self.shape.rect.size())
    }

    /// Converts a rectangle from the sheet's coordinates to the board's.
    pub fn on_board(&self, in_sheet: Rect) -> Rect {
        if in_sheet.is_empty() {
            return in_sheet;
        }
        in_sheet.shifted(self.shape.rect.x - MARGIN as i64, self.shape.rect.y - MARGIN as i64)
    }

    /// Returns a rectangle around the block's own cells that are `needed`, if there are any.
    pub fn part_in(&self, needed: &NeededCells) -> Option<Rect> {
        let (dx, dy) = (MARGIN as i64 - self.shape.rect.x, MARGIN as i64 - self.shape.rect.y);
        needed.part_of(self.shape.rect).map(|part| part.shifted(dx, dy))
    }

    /// Returns what a tile must hold to advance `area` by `generations`. That is the area with a
    /// cell of margin for each generation, except in a direction in which the tile wraps as the
    /// board does.
    pub fn tile_area_for<T: Tile>(
        &self,
        area: Rect,
        generations: u64,
        stepper: &CellStepper,
    ) -> TileArea {
        let can_wrap = T::can_wrap(stepper, area);
        let wraps = Wraps {
            across: can_wrap.across && area.width == self.circumference.width,
            down: can_wrap.down && area.height == self.circumference.height,
        };
        let widened = |wraps: Wraps| {
            let across = if wraps.across { 0 } else { generations };
            let down = if wraps.down { 0 } else { generations };
            TileArea { area: area.with_margins(across, down), walls: self.walls, wraps }
        };
        // Margins at the sides may change the tile's shape, so that its rows no longer fill it.
        let down = wraps.down && T::can_wrap(stepper, widened(wraps).area).down;
        widened(Wraps { down, ..wraps })
    }

    /// Activates `area` and the strips within a sweep's reach of it. If that is near a side of the
    /// block, it is also noted for the neighbours.
    pub fn activate(&mut self, area: Rect) {
        let reach = within_a_sweep_sideways(area);
        self.active.extend(reach.intersection(self.sheet.area()).into_iter().flat_map(Run::over));
        if self.is_near_border(reach) {
            self.border_changes.push(reach);
        }
    }

    /// Returns whether `area` reaches into the block's margin, or into the cells that a neighbour's
    /// margin copies.
    #[inline(always)]
    pub fn is_near_border(&self, area: Rect) -> bool {
        let inner = 2 * MARGIN as i64;
        let (right, bottom) = (self.shape.rect.width as i64, self.shape.rect.height as i64);
        (area.x < inner) | (area.y < inner) | (area.right() > right) | (area.bottom() > bottom)
    }

    /// Lists the blocks that must take part in the next round on account of this one. They are the
    /// block itself if it is active, and the neighbours that are within a margin of its changes.
    pub fn blocks_to_schedule(&self) -> impl Iterator<Item = BlockId> {
        let is_reached = |piece: &&WindowPiece| {
            let near = piece.place().inflated(MARGIN);
            self.border_changes.iter().any(|area| area.intersection(near).is_some())
        };
        let is_awake = !self.active.is_empty() || !self.border_changes.is_empty();
        self.margins
            .iter()
            .filter(is_reached)
            .map(|piece| piece.block)
            .chain(is_awake.then_some(self.id))
    }

    /// Adds to `update` the cells of this block that a neighbour's margin lacks, and the areas that
    /// the neighbour must activate.
    ///
    /// `piece` says where this block appears in the neighbour's margin. `outdated` lists the areas
    /// that the neighbour has changed itself or has never had, and `wanted` is the part of its
    /// sheet that it still needs. Both are in the neighbour's coordinates.
    pub fn collect_margin_update(
        &self,
        piece: &WindowPiece,
        outdated: &[Rect],
        wanted: Rect,
        update: &mut MarginUpdate,
    ) {
        let from = piece.within_block.shifted(MARGIN as i64, MARGIN as i64);
        let (dx, dy) = (piece.within_window.x - from.x, piece.within_window.y - from.y);
        let Some(place) = piece.place().intersection(wanted) else { return };
        // What this block activated in its own margin lies on the neighbour's own cells, so the
        // search goes a little beyond the piece.
        let reach = within_a_sweep_sideways(place);
        let first = update.active.len();
        update.active.extend(
            self.border_changes.iter().filter_map(|area| area.shifted(dx, dy).intersection(reach)),
        );

        let changed = update.active[first..]
            .iter()
            .chain(outdated)
            .filter_map(|area| area.intersection(place));
        let mut bounding_rect = Rect::default();
        let mut cells = 0;
        for area in changed.clone() {
            bounding_rect = bounding_rect.union(area);
            cells += area.width * area.height.next_multiple_of(ROWS_COPIED_TOGETHER);
        }
        let mut cut =
            |area: Rect| self.sheet.cut(area.shifted(-dx, -dy), area.corner(), &mut update.cells);
        if cells == 0 {
            return;
        }
        // One large copy is quicker than many small ones that cover half of it.
        if 2 * cells >= bounding_rect.width * bounding_rect.height {
            cut(bounding_rect);
        } else {
            for area in changed {
                cut(area);
            }
        }
    }

    /// Copies the cells of `update` into the margin and activates its areas. This leaves `update`
    /// empty.
    pub fn apply_margin_update(&mut self, update: &mut MarginUpdate) {
        self.sheet.insert(&mut update.cells);
        let sheet = self.sheet.area();
        let areas = update.active.drain(..).filter_map(|area| area.intersection(sheet));
        for area in areas {
            self.active.extend(Run::over(area));
        }
        self.is_new = false;
    }

    /// Returns the most memory that the block's next visit can take, as a number of strip buffers.
    /// `tallies` is the number of kinds of counts that the block stores beside its cells.
    pub fn buffers_needed(&self, tallies: usize) -> usize {
        /// The number of strips on each side of the active rows that may need a buffer. Life can
        /// cross two strips in a visit, and the stored counts of cells also take a buffer for the
        /// strip beyond.
        const REACH: usize = 3;
        let strips = self.sheet.strips();
        let (left, right) = self.active.iter().fold((usize::MAX, 0), |(left, right), run| {
            (left.min(run.strip.into()), right.max(usize::from(run.strip) + 1))
        });
        let near = left.saturating_sub(REACH)..strips.count().min(right + REACH);
        let for_cells = near.clone().filter(|&strip| !strips.has_buffer(strip)).count();
        let for_counts = match &self.counts {
            None => 0,
            Some(BlockCounts { tally: Some(tally), .. }) => {
                near.map(|strip| tally.buffers_needed(strip)).sum()
            }
            // Counts of cells that are made afresh need buffers for every strip that has life in or
            // beside it.
            Some(_) => {
                let is_near_life = |strip: &usize| {
                    (0..3).any(|side| strips.has_buffer((strip + side).wrapping_sub(1)))
                };
                tallies * (strips_over(self.core()).filter(is_near_life).count() + for_cells)
            }
        };
        for_cells + for_counts
    }

    /// Gives the buffers of empty strips back to the pool.
    pub fn release_dead(&mut self) {
        self.sheet.release_dead();
        if let Some(BlockCounts { tally: Some(tally), .. }) = &mut self.counts {
            tally.release_dead();
        }
    }

    /// Returns whether the block is counted, and has been stepped since its last count.
    pub fn has_outdated_counts(&self) -> bool {
        self.counts.as_ref().is_some_and(|block_counts| block_counts.is_outdated)
    }

    /// Returns whether a sleeping block holds anything that would be lost if it were dropped from
    /// memory. Even a block with no live cell can have counts, because a neighbour's oscillator may
    /// reach into it in the middle of a sweep.
    pub fn must_stay_in_memory(&self) -> bool {
        self.stored.is_some()
            || self.sheet.may_live_in(self.core())
            || self.counts.as_ref().is_some_and(|block_counts| {
                block_counts.is_outdated || block_counts.cycle != CountCycle::default()
            })
    }

    /// Returns what the index must record so that a later pass can go on with the block: which
    /// parts of it are active, and the counts that it goes through while it sleeps.
    pub fn activity(&self) -> Activity {
        let mut activity = Activity::default();
        let uncounted = self.counts.iter().flat_map(|block_counts| &block_counts.uncounted);
        for run in self.active.iter().chain(uncounted) {
            activity.active.add(
                run.rect().shifted(-(MARGIN as i64), -(MARGIN as i64)),
                self.shape.rect.size(),
            );
        }
        match &self.counts {
            // The counts are outdated, and no active part shows what must be counted again. The
            // whole block is marked as active, so that the next pass wakes it and counts it.
            Some(BlockCounts { is_outdated: true, tally, .. })
                if tally.is_none() || activity.active == Zones::default() =>
            {
                activity.active = Zones::ALL;
            }
            Some(BlockCounts { is_outdated: false, cycle, .. }) => {
                activity.swing =
                    std::array::from_fn(|step| (cycle[step] - cycle[SWEEP - 1]).population as i32);
                activity.flips = cycle.map(|counts| counts.flips as i32);
            }
            _ => {}
        }
        activity
    }
}

/// The changes that a block's neighbours pass to it between two visits.
#[derive(Default)]
pub struct MarginUpdate {
    /// The cells to copy into the margin.
    pub cells: Cuttings,
    /// The areas to activate.
    pub active: Vec<Rect>,
}

impl MarginUpdate {
    /// Returns whether the update takes more memory than the whole margin of a standard block.
    pub fn is_large(&self) -> bool {
        const STANDARD_MARGIN_BYTES: usize = 32 << 10;
        self.cells.bytes() + size_of_val(&self.active[..]) > STANDARD_MARGIN_BYTES
    }
}
