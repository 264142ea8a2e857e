//! The row kernel: a dense kernel that keeps cells in long rows, much as the board file does.
//!
//! It runs every short pass, and deep passes too on CPUs with three-input logic (AVX-512).
//!
//! - `half` defines how rows are stored, and `layout` how an area of any shape fills them.
//! - `packed` and `strips` copy cells in and out, from packed rows and from sheets.
//! - `seams` gives the cells on the edges of a tile's pieces (panels) their neighbours before each
//!   generation.
//! - `generation` is the inner loop.
//! - `region` counts cells, finds their bounding rectangle, and clears those beyond walls.
//!
//! [`RowTile::step_amending`] lets a caller change the rule's results while they are still in
//! cache. A caller can also keep further planes of cells in the tile's layout, as `generations`
//! does.

mod generation;
mod half;
mod layout;
mod packed;
mod region;
mod seams;
mod strips;

use std::ops::Range;
use std::sync::Arc;

pub(super) use half::{ColumnHalves, LINE_BYTES};
pub(super) use layout::PanelLayout;
pub use layout::ROW_MULTIPLE;
pub use packed::Placed;
pub(super) use packed::{LoadPacked, UnloadPacked};
pub(super) use region::RowRegion;

use self::generation::{CountInLoop, StepRows};
use self::half::{ColumnHalf, WIDTH};
use self::region::{ClearOutside, CountRows, FindRowBounds, SelectedCells};
use self::seams::{JoinSides, join_ends};
use self::strips::{LoadStrips, UnloadStrips};
use super::circuit::{Buffers, Programs};
use super::{
    CellStepper, ComparedCopy, Counted, Counts, PrefetchQueue, STRIP_WIDTH, Sheet, Tile, TileArea,
    Wraps,
};
use crate::cells::Rect;

/// Rows are always computed in multiples of this number, which compiled circuits rely on.
pub(super) const ROW_STEP: usize = 16;
/// The number of rows in a batch that is read again after it is computed, to be counted or cleared.
/// A batch of this size stays in the first-level cache.
const CACHED_ROWS: usize = 128;
/// The number of rows in a batch that is not read again. Some prefetching is done after each batch.
const UNCACHED_ROWS: usize = 368;
/// The number of rows in a batch that a caller amends. Its old and its new cells leave room in the
/// first-level cache for what the caller reads.
const AMENDED_ROWS: usize = 64;
/// One cache line is prefetched for this many computed rows. At that pace, a whole block arrives
/// within twenty generations.
const ROWS_PER_PREFETCH: usize = 8;
/// This takes the place of [`ROWS_PER_PREFETCH`] when rows are amended. Their blocks have several
/// planes.
const ROWS_PER_AMENDED_PREFETCH: usize = 3;

/// A batch of rows that the rule has just computed, which [`RowTile::step_amending`] lets a caller
/// change.
pub(super) struct FreshRows<'a> {
    /// The rows of the tile that are in the batch. Their number is a multiple of [`ROW_STEP`].
    pub rows: Range<usize>,
    /// All of the tile's cells before the generation.
    pub old: &'a ColumnHalves,
    /// The tile's cells after the generation. Only those in `rows` may be read or changed.
    pub new: &'a mut ColumnHalves,
}

/// The row kernel's tile.
#[derive(Default)]
pub struct RowTile {
    tile_area: TileArea,
    layout: PanelLayout,
    /// The generations that have been stepped since the tile was loaded.
    generations: usize,
    cells: ColumnHalves,
    /// The column halves to which the next generation is written.
    next: ColumnHalves,
    /// The word before each word of the odd half, and the word after each word of the even half.
    /// [`JoinSides`] fills these where the neighbouring words are not adjacent in memory.
    before: ColumnHalf,
    after: ColumnHalf,
    /// The cells that may live, if a wall crosses the tile's area.
    inside_walls: Option<RowRegion>,
    prefetch_queue: PrefetchQueue,
}

impl Tile for RowTile {
    type Region = RowRegion;

    /// Returns the directions in which `area` fills a row tile exactly, and so can be a torus.
    fn can_wrap(_: &CellStepper, area: Rect) -> Wraps {
        let layout = PanelLayout::of(area);
        let held = layout.source();
        Wraps {
            across: held.width == area.width && !layout.is_wide(),
            down: held.height == area.height && !layout.is_wide(),
        }
    }

    /// Estimates the work of stepping `area` as a row tile, including the copies in and out.
    fn cost(_: &CellStepper, area: Rect, generations: usize) -> usize {
        /// Loading and unloading take as long as this many generations.
        const OVERHEAD: usize = 5;
        /// The time for one strip's row, in eighths of the time that a folded tile takes.
        const EIGHTHS: usize = 5;
        PanelLayout::of(area).rows() * WIDTH / STRIP_WIDTH * (generations + OVERHEAD) * EIGHTHS / 8
    }

    /// Copies an area of `sheet` into the tile, replacing what the tile held.
    fn load(&mut self, stepper: &CellStepper, sheet: &Sheet, tile_area: TileArea) {
        self.make_room(tile_area);
        stepper.kernel.run(LoadStrips { layout: &self.layout, halves: &mut self.cells, sheet });
    }

    /// Copies the stepped cells of `area` back to `sheet`, apart from any that lie beyond a wall.
    fn unload(&mut self, stepper: &CellStepper, sheet: &mut Sheet, area: Rect) {
        // Beyond the walls nothing has changed, and the sheet need not find memory for it.
        if let Some(area) = area.intersection(self.tile_area.walls.unwrap_or(area)) {
            let Self { layout, cells: halves, .. } = self;
            stepper.kernel.run(UnloadStrips { layout, halves, sheet, area });
        }
    }

    /// Makes this tile a copy of `other`, with the same area and cells.
    fn copy_from(&mut self, other: &Self) {
        self.make_room(other.tile_area);
        self.generations = other.generations;
        for (own, others) in self.cells.iter_mut().zip(&other.cells) {
            own.lines_mut().copy_from_slice(others.lines());
        }
    }

    /// Converts `area` into the masks that select its cells in this tile.
    fn region(&self, area: Rect) -> RowRegion {
        RowRegion::new(&self.layout, area)
    }

    /// Advances the tile by one generation, and returns the counts that `counted` asks for.
    fn step(&mut self, stepper: &CellStepper, counted: Option<Counted<RowRegion>>) -> Counts {
        self.advance(stepper, counted, None).0
    }

    /// Advances the tile by one generation, and leaves its old cells in `before`. Nothing is
    /// copied: `before` lends its buffer for the new cells, and gets the tile's old buffer in
    /// return.
    fn step_keeping(
        &mut self,
        stepper: &CellStepper,
        counted: Option<Counted<RowRegion>>,
        compared: Option<ComparedCopy<Self>>,
        before: &mut Self,
    ) -> (Counts, i64) {
        before.tile_area = self.tile_area;
        before.layout = self.layout;
        for half in &mut before.cells {
            half.resize(self.layout.rows());
        }
        std::mem::swap(&mut self.next, &mut before.cells);
        let counts = self.advance(stepper, counted, compared);
        std::mem::swap(&mut self.next, &mut before.cells);
        counts
    }

    /// Counts the cells of `region` that differ between this tile and `copy`.
    fn count_differences(&self, stepper: &CellStepper, copy: &Self, region: &RowRegion) -> i64 {
        let cells = SelectedCells { halves: &self.cells, compared_with: Some(&copy.cells) };
        let mut total = 0;
        stepper.kernel.run(CountRows {
            region,
            cells,
            rows: 0..self.layout.rows(),
            total: &mut total,
        });
        total
    }

    /// Returns the bounding rectangle of the live cells in `region`, or of the cells that differ
    /// from `copy` if that is given.
    fn bounds(&self, stepper: &CellStepper, copy: Option<&Self>, region: &RowRegion) -> Rect {
        let cells =
            SelectedCells { halves: &self.cells, compared_with: copy.map(|copy| &copy.cells) };
        let mut found = Rect::default();
        stepper.kernel.run(FindRowBounds { region, cells, found: &mut found });
        found
    }

    /// Returns the queue of memory that the tile prefetches while it steps.
    fn prefetch_queue(&mut self) -> &mut PrefetchQueue {
        &mut self.prefetch_queue
    }
}

impl RowTile {
    /// Returns the number of cells in a tile that holds `area`, with those that only pad it.
    pub fn cells_for(area: Rect) -> usize {
        PanelLayout::of(area).rows() * WIDTH
    }

    /// Loads an area from packed rows. `pieces` must not overlap, and all cells outside them are
    /// dead.
    pub fn load_packed(&mut self, stepper: &CellStepper, pieces: &[Placed], tile_area: TileArea) {
        self.make_room(tile_area);
        stepper.kernel.run(LoadPacked { layout: &self.layout, halves: &mut self.cells, pieces });
    }

    /// Copies `area`, which must start at a whole byte, to packed `rows`. The last byte of each row
    /// may get cells from beyond `area`.
    pub fn unload_packed(&self, stepper: &CellStepper, area: Rect, rows: &mut [u8], stride: usize) {
        let Self { layout, cells: halves, .. } = self;
        stepper.kernel.run(UnloadPacked { layout, halves, area, rows, stride });
    }

    /// Returns the most bytes that a tile allocates to step `area`.
    pub(super) fn bytes_for(area: Rect) -> usize {
        let layout = PanelLayout::of(area);
        // The tile has its old and its new cells, and the sides of a wide area take as much as one
        // of those.
        let planes = if layout.is_wide() { 3 } else { 2 };
        planes * layout.plane_bytes()
    }

    /// Returns where the cells of the loaded area lie in the tile's rows.
    pub(super) fn layout(&self) -> &PanelLayout {
        &self.layout
    }

    /// Returns the tile's cells.
    pub(super) fn cells(&self) -> &ColumnHalves {
        &self.cells
    }

    /// Returns the tile's cells, for changing between two generations.
    pub(super) fn cells_mut(&mut self) -> &mut ColumnHalves {
        &mut self.cells
    }

    /// Returns the tile's cells for changing, and the cells that it had before its last generation.
    pub(super) fn cells_and_previous(&mut self) -> (&mut ColumnHalves, &ColumnHalves) {
        (&mut self.cells, &self.next)
    }

    /// Returns the counts that `counted` asks for, of a generation that has been stepped and then
    /// changed.
    pub(super) fn count_last_step(
        &self,
        stepper: &CellStepper,
        counted: Counted<RowRegion>,
    ) -> Counts {
        let count = |compared_with| {
            let cells = SelectedCells { halves: &self.cells, compared_with };
            let rows = 0..self.layout.rows();
            let mut total = 0;
            stepper.kernel.run(CountRows {
                region: counted.region,
                cells,
                rows,
                total: &mut total,
            });
            total
        };
        Counts {
            population: count(None),
            flips: if counted.flips { count(Some(&self.next)) } else { 0 },
        }
    }

    /// Exchanges `buffer` for the one with the cells that the tile had before its last generation,
    /// which the next generation would overwrite. `buffer` must have as many rows as the tile.
    pub(super) fn swap_previous(&mut self, buffer: &mut ColumnHalves) {
        std::mem::swap(&mut self.next, buffer);
    }

    /// Advances the tile by one generation as [`Tile::step`] does, but lets `amend` change each
    /// batch of new rows while it is in the first-level cache. The cells beyond any walls are
    /// killed after that, and then the batch is counted. Rows that are no longer valid may be in no
    /// batch.
    pub(super) fn step_amending(
        &mut self,
        stepper: &CellStepper,
        counted: Option<Counted<RowRegion>>,
        amend: &mut dyn FnMut(FreshRows),
    ) -> Counts {
        let (rows, programs) = self.begin_generation(stepper);
        let mut counts = Counts::default();
        for top in rows.clone().step_by(AMENDED_ROWS) {
            let batch = first_of(top..rows.end, AMENDED_ROWS);
            self.apply_rule(stepper, programs.as_deref(), batch.clone(), None);
            amend(FreshRows { rows: batch.clone(), old: &self.cells, new: &mut self.next });
            self.clear_beyond_walls(stepper, batch.clone());
            if let Some(Counted { region, flips }) = counted {
                self.count_new(stepper, batch.clone(), region, None, &mut counts.population);
                if flips {
                    let total = &mut counts.flips;
                    self.count_new(stepper, batch.clone(), region, Some(&self.cells), total);
                }
            }
            self.prefetch_queue.fetch(batch.len() / ROWS_PER_AMENDED_PREFETCH);
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        counts
    }

    /// Makes the tile ready for a generation. Returns the rows to compute, and the code for the
    /// rule, which is `None` for Life.
    #[inline]
    fn begin_generation(&mut self, stepper: &CellStepper) -> (Range<usize>, Option<Arc<Programs>>) {
        self.generations += 1;
        self.join_seams(stepper);
        let rows = self.valid_rows();
        let programs = stepper.programs(rows.len() * WIDTH / 8 / stepper.kernel.bytes());
        (rows, programs)
    }

    /// Advances the tile by one generation. It gives the edge cells their neighbours, and then
    /// computes batches of rows into a second buffer, which becomes the current one. Returns the
    /// counts that `counted` asks for, and the number of differences that `compared` asks for.
    fn advance(
        &mut self,
        stepper: &CellStepper,
        counted: Option<Counted<RowRegion>>,
        compared: Option<ComparedCopy<Self>>,
    ) -> (Counts, i64) {
        let (rows, programs) = self.begin_generation(stepper);
        let programs = programs.as_deref();
        let mut counts = Counts::default();
        let mut differences = 0;
        // The first count is taken as the rows are computed, and the others while they are still in
        // cache.
        let is_read_again =
            counted.as_ref().is_some_and(|counted| counted.flips || compared.is_some());
        let mut top = rows.start;
        while top < rows.end {
            let longest = if is_read_again { CACHED_ROWS } else { self.longest_batch(stepper) };
            let mut batch = first_of(top..rows.end, longest);
            if let Some(Counted { region, flips }) = counted {
                let total = &mut counts.population;
                batch = self.compute_and_count(stepper, programs, batch, region, None, total);
                if flips {
                    let total = &mut counts.flips;
                    self.count_new(stepper, batch.clone(), region, Some(&self.cells), total);
                }
                if let Some(ComparedCopy { copy, region }) = compared {
                    let total = &mut differences;
                    self.count_new(stepper, batch.clone(), region, Some(&copy.cells), total);
                }
            } else if let Some(ComparedCopy { copy, region }) = compared {
                let others = Some(&copy.cells);
                let total = &mut differences;
                batch = self.compute_and_count(stepper, programs, batch, region, others, total);
            } else {
                self.compute(stepper, programs, batch.clone(), None);
            }
            self.prefetch_queue.fetch(batch.len() / ROWS_PER_PREFETCH);
            top = batch.end;
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        (counts, differences)
    }

    /// Sets the tile up for an area, and sizes its buffers. The caller must then fill in the cells.
    fn make_room(&mut self, tile_area: TileArea) {
        self.tile_area = tile_area;
        self.layout = PanelLayout::of(tile_area.area);
        self.generations = 0;
        let rows = self.layout.rows();
        for half in self.cells.iter_mut().chain(&mut self.next) {
            half.resize(rows);
        }
        if self.has_side_seams() {
            self.before.resize(rows);
            self.after.resize(rows);
        }
        let walls_in_area = tile_area.walls.filter(|walls| !walls.contains(tile_area.area));
        self.inside_walls = walls_in_area.map(|walls| self.region(walls));
    }

    /// Returns whether cells on the tile's left and right edges have neighbours elsewhere in the
    /// tile. They do on a torus, and when a wide area has been cut into pieces to fit.
    fn has_side_seams(&self) -> bool {
        self.tile_area.wraps.across || self.layout.is_wide()
    }

    /// Returns whether cells in the tile's top and bottom rows have neighbours elsewhere in the
    /// tile. They do on a torus, and when a narrow area has been cut into pieces that lie side by
    /// side.
    fn has_end_seams(&self) -> bool {
        self.tile_area.wraps.down || self.layout.is_narrow()
    }

    /// Before a generation, copies the neighbours of edge cells to where the inner loop reads them.
    /// That rejoins the pieces into which this tile's cells were cut to fill its rows, and the
    /// edges of a torus.
    fn join_seams(&mut self, stepper: &CellStepper) {
        if self.has_end_seams() {
            for half in &mut self.cells {
                join_ends(half, &self.layout);
            }
        }
        if self.has_side_seams() {
            let Self { layout, cells, before, after, .. } = self;
            stepper.kernel.run(JoinSides { layout, cells, before, after });
        }
    }

    /// Returns the rows worth computing. Each generation makes one more row invalid at the top and
    /// at the bottom, and those rows are left out.
    fn valid_rows(&self) -> Range<usize> {
        if self.has_end_seams() || self.layout.is_wide() {
            return 0..self.layout.rows();
        }
        let top = (self.tile_area.area.y - self.layout.source().y) as usize;
        let bottom = top + self.tile_area.area.height as usize;
        let end = bottom.saturating_sub(self.generations).next_multiple_of(ROW_STEP);
        let start = (top + self.generations) / ROW_STEP * ROW_STEP;
        start.min(end)..end
    }

    /// Returns the most rows to compute in one call of the inner loop.
    fn longest_batch(&self, stepper: &CellStepper) -> usize {
        // Vectors that are narrower than a line go over the same rows several times.
        let is_read_again = self.inside_walls.is_some() || stepper.kernel.bytes() < LINE_BYTES;
        if is_read_again { CACHED_ROWS } else { UNCACHED_ROWS }
    }

    /// Advances a batch of rows from the start of `rows` by one generation, and counts their cells
    /// as [`Self::count_new`] does. Returns the rows that were computed.
    fn compute_and_count(
        &mut self,
        stepper: &CellStepper,
        programs: Option<&Programs>,
        rows: Range<usize>,
        region: &RowRegion,
        compared_with: Option<&ColumnHalves>,
        total: &mut i64,
    ) -> Range<usize> {
        // Life's loop can count as it goes, for as long as the same columns are wanted.
        let (mask, end_of_mask) = region.run_at(rows.start);
        let alike_rows = (end_of_mask - rows.start) / ROW_STEP * ROW_STEP;
        let can_count_in_loop = programs.is_none() && stepper.kernel.has_population_count();
        if can_count_in_loop && alike_rows > 0 {
            let batch = first_of(rows, alike_rows);
            let compared_with = compared_with.map(|halves| {
                halves.each_ref().map(|half| half.lines()[batch.clone()].as_flattened())
            });
            self.compute(
                stepper,
                None,
                batch.clone(),
                Some(CountInLoop { mask, compared_with, total }),
            );
            return batch;
        }
        let batch = first_of(rows, alike_rows.clamp(ROW_STEP, CACHED_ROWS));
        self.compute(stepper, programs, batch.clone(), None);
        self.count_new(stepper, batch.clone(), region, compared_with, total);
        batch
    }

    /// Adds to `total` the live cells of `region` in the newly computed `rows`, or else the cells
    /// there that differ from `compared_with`.
    fn count_new(
        &self,
        stepper: &CellStepper,
        rows: Range<usize>,
        region: &RowRegion,
        compared_with: Option<&ColumnHalves>,
        total: &mut i64,
    ) {
        let cells = SelectedCells { halves: &self.next, compared_with };
        stepper.kernel.run(CountRows { region, cells, rows, total });
    }

    /// Writes the next generation of `rows` to the buffer `next`, and kills the cells beyond any
    /// walls. `programs` is the code for the rule, or `None` for Life. Only Life's loop can add to
    /// `counted` as it goes.
    fn compute(
        &mut self,
        stepper: &CellStepper,
        programs: Option<&Programs>,
        rows: Range<usize>,
        counted: Option<CountInLoop>,
    ) {
        self.apply_rule(stepper, programs, rows.clone(), counted);
        self.clear_beyond_walls(stepper, rows);
    }

    /// Does what [`Self::compute`] does, but takes no notice of walls.
    #[inline]
    fn apply_rule(
        &mut self,
        stepper: &CellStepper,
        programs: Option<&Programs>,
        rows: Range<usize>,
        counted: Option<CountInLoop>,
    ) {
        const WORD_BYTES: isize = 8;
        let [evens, odds] = &self.cells;
        let [before, after] = if self.has_side_seams() {
            [self.before.around(&rows, 0), self.after.around(&rows, 0)]
        } else {
            [odds.around(&rows, -WORD_BYTES), evens.around(&rows, WORD_BYTES)]
        };
        let read = [evens.around(&rows, 0), odds.around(&rows, 0), before, after];
        let written =
            self.next.each_mut().map(|half| half.lines_mut()[rows.clone()].as_flattened_mut());
        let buffers = Buffers { written, read };
        match programs {
            Some(programs) => programs.rows().run(buffers, rows.len() * LINE_BYTES),
            None => stepper.kernel.run(StepRows { buffers, counted }),
        }
    }

    /// Kills the newly computed cells of `rows` that lie beyond any walls.
    #[inline]
    fn clear_beyond_walls(&mut self, stepper: &CellStepper, rows: Range<usize>) {
        if let Some(region) = &self.inside_walls {
            stepper.kernel.run(ClearOutside { region, halves: &mut self.next, rows });
        }
    }
}

/// Returns the first `count` of `rows`, or all of them if there are fewer.
fn first_of(rows: Range<usize>, count: usize) -> Range<usize> {
    rows.start..rows.end.min(rows.start + count)
}
