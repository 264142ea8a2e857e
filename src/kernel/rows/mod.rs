//! The dense kernel on rows, much as the file has them.
//!
//! It takes every short pass, and deep ones too on CPUs whose gates have three inputs.
//!
//! - `plane` is how rows are held, and `layout` how an area of any shape fills them.
//! - `packed` and `strips` copy cells in and out.
//! - `generation` is the inner loop, for which `seams` prepares.
//! - `region` counts and outlines cells.

mod generation;
mod layout;
mod packed;
mod plane;
mod region;
mod seams;
mod strips;

use std::ops::Range;

pub use packed::Placed;
pub(super) use plane::LINE_BYTES;

use self::generation::StepLife;
use self::layout::Layout;
use self::packed::{LoadPacked, UnloadPacked};
use self::plane::{Plane, Planes, WIDTH};
use self::region::{Cells, ClearOutside, Count, Mask, Outline, Region};
use self::seams::{JoinSides, join_ends};
use self::strips::{LoadStrips, UnloadStrips};
use super::circuit::{Buffers, Programs};
use super::{Counted, Counts, STRIP_WIDTH, Sheet, Stepper, Tile, Upcoming, Window, Wraps};
use crate::cells::Rect;

/// The rows that are computed at a time are a multiple of this, which a compiled circuit relies on.
pub(super) const ROW_STEP: usize = 16;
/// This many rows are computed and then counted or cleared, while they are in the first-level cache.
const CACHED_ROWS: usize = 128;
/// If nothing follows their computation, this many rows lie between two spells of prefetching.
const UNCACHED_ROWS: usize = 368;

#[derive(Default)]
pub struct RowTile {
    window: Window,
    layout: Layout,
    /// The generations since it was loaded.
    age: usize,
    cells: Planes,
    /// Where the next generation is written.
    next: Planes,
    /// The words on each side of the cells' own, where [`JoinSides`] must find them.
    before: Plane,
    after: Plane,
    inside_walls: Option<Region>,
    upcoming: Upcoming,
}

impl Tile for RowTile {
    type Region = Region;

    fn can_wrap(_: &Stepper, area: Rect) -> Wraps {
        let layout = Layout::of(area);
        let held = layout.source();
        Wraps {
            across: held.width == area.width && !layout.is_wide(),
            down: held.height == area.height && !layout.is_wide(),
        }
    }

    fn cost(_: &Stepper, area: Rect, generations: usize) -> usize {
        /// Loading and unloading take as long as this many generations.
        const OVERHEAD: usize = 5;
        /// The time of a strip's row, in eighths of what it takes a folded tile.
        const EIGHTHS: usize = 5;
        Layout::of(area).rows() * WIDTH / STRIP_WIDTH * (generations + OVERHEAD) * EIGHTHS / 8
    }

    fn load(&mut self, stepper: &Stepper, sheet: &Sheet, window: Window) {
        self.make_room(window);
        stepper.kernel.run(LoadStrips { layout: &self.layout, planes: &mut self.cells, sheet });
    }

    fn unload(&mut self, stepper: &Stepper, sheet: &mut Sheet, area: Rect) {
        // Beyond the walls nothing has changed, and the sheet need not find memory for it.
        if let Some(area) = area.intersection(self.window.walls.unwrap_or(area)) {
            let (layout, planes) = (&self.layout, &self.cells);
            stepper.kernel.run(UnloadStrips { layout, planes, sheet, area });
        }
    }

    fn copy_from(&mut self, other: &Self) {
        self.make_room(other.window);
        self.age = other.age;
        for (own, others) in self.cells.iter_mut().zip(&other.cells) {
            own.lines_mut().copy_from_slice(others.lines());
        }
    }

    fn region(&self, area: Rect) -> Region {
        Region::new(&self.layout, area)
    }

    fn step(&mut self, stepper: &Stepper, counted: Option<Counted<Region>>) -> Counts {
        self.age += 1;
        self.join_seams(stepper);
        let rows = self.rows_still_right();
        let programs = stepper.programs(rows.len() * WIDTH / 8 / stepper.kernel.bytes());
        let programs = programs.as_deref();
        let mut counts = Counts::default();
        let mut top = rows.start;
        while top < rows.end {
            let rest = top..rows.end;
            let done = match &counted {
                Some(counted) => {
                    self.compute_and_count(stepper, programs, rest, counted, &mut counts)
                }
                None => {
                    let batch = first_of(rest, self.longest_batch(stepper));
                    self.compute(stepper, programs, batch.clone(), None);
                    batch
                }
            };
            // At this pace, a whole block arrives within twenty generations.
            self.upcoming.fetch(done.len() / 8);
            top = done.end;
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        counts
    }

    fn count_differences(&self, stepper: &Stepper, copy: &Self, region: &Region) -> i64 {
        let cells = Cells { planes: &self.cells, unlike: Some(&copy.cells) };
        let mut total = 0;
        stepper.kernel.run(Count { region, cells, rows: 0..self.layout.rows(), total: &mut total });
        total
    }

    fn outline(&self, stepper: &Stepper, copy: Option<&Self>, region: &Region) -> Rect {
        let cells = Cells { planes: &self.cells, unlike: copy.map(|copy| &copy.cells) };
        let mut found = Rect::default();
        stepper.kernel.run(Outline { region, cells, found: &mut found });
        found
    }

    fn upcoming(&mut self) -> &mut Upcoming {
        &mut self.upcoming
    }
}

impl RowTile {
    /// Loads a window in which all is dead but for `pieces`, which do not overlap.
    pub fn load_packed(&mut self, stepper: &Stepper, pieces: &[Placed], window: Window) {
        self.make_room(window);
        stepper.kernel.run(LoadPacked { layout: &self.layout, planes: &mut self.cells, pieces });
    }

    /// Copies `area`, which must start at a whole byte, to packed `rows`. The last byte of each row
    /// may get cells from beyond the area.
    pub fn unload_packed(&self, stepper: &Stepper, area: Rect, rows: &mut [u8], stride: usize) {
        let (layout, planes) = (&self.layout, &self.cells);
        stepper.kernel.run(UnloadPacked { layout, planes, area, rows, stride });
    }

    fn make_room(&mut self, window: Window) {
        self.window = window;
        self.layout = Layout::of(window.area);
        self.age = 0;
        let rows = self.layout.rows();
        self.cells.iter_mut().chain(&mut self.next).for_each(|plane| plane.resize(rows));
        if self.has_side_seams() {
            self.before.resize(rows);
            self.after.resize(rows);
        }
        let walls_in_sight = window.walls.filter(|walls| !walls.contains(window.area));
        self.inside_walls = walls_in_sight.map(|walls| self.region(walls));
    }

    fn has_side_seams(&self) -> bool {
        self.window.wraps.across || self.layout.is_wide()
    }

    fn has_end_seams(&self) -> bool {
        self.window.wraps.down || self.layout.is_narrow()
    }

    fn join_seams(&mut self, stepper: &Stepper) {
        if self.has_end_seams() {
            self.cells.iter_mut().for_each(|plane| join_ends(plane, &self.layout));
        }
        if self.has_side_seams() {
            let Self { layout, cells, before, after, .. } = self;
            stepper.kernel.run(JoinSides { layout, cells, before, after });
        }
    }

    /// The rows worth computing, which leave out those that the lack of neighbours has reached.
    fn rows_still_right(&self) -> Range<usize> {
        if self.has_end_seams() || self.layout.is_wide() {
            return 0..self.layout.rows();
        }
        let top = (self.window.area.y - self.layout.source().y) as usize;
        let bottom = top + self.window.area.height as usize;
        let end = bottom.saturating_sub(self.age).next_multiple_of(ROW_STEP);
        let start = (top + self.age) / ROW_STEP * ROW_STEP;
        start.min(end)..end
    }

    fn longest_batch(&self, stepper: &Stepper) -> usize {
        // A narrow vector goes over the same rows several times.
        let is_read_again = self.inside_walls.is_some() || stepper.kernel.bytes() < LINE_BYTES;
        if is_read_again { CACHED_ROWS } else { UNCACHED_ROWS }
    }

    /// Computes the first batch of `rows`, adds it to `counts`, and returns it.
    fn compute_and_count(
        &mut self,
        stepper: &Stepper,
        programs: Option<&Programs>,
        rows: Range<usize>,
        &Counted { region, flips }: &Counted<Region>,
        counts: &mut Counts,
    ) -> Range<usize> {
        // Life's loop can count as it goes, for as long as the same columns are wanted.
        let (mask, end_of_mask) = region.run_at(rows.start);
        let alike_rows = (end_of_mask - rows.start) / ROW_STEP * ROW_STEP;
        let can_count_in_loop = programs.is_none() && stepper.kernel.has_population_count();
        let counts_in_loop = can_count_in_loop && alike_rows > 0;

        let longest =
            if counts_in_loop && !flips { self.longest_batch(stepper) } else { CACHED_ROWS };
        let batch = first_of(rows, longest.min(alike_rows.max(ROW_STEP)));
        if counts_in_loop {
            self.compute(stepper, None, batch.clone(), Some((mask, &mut counts.population)));
        } else {
            self.compute(stepper, programs, batch.clone(), None);
            let cells = Cells { planes: &self.next, unlike: None };
            let total = &mut counts.population;
            stepper.kernel.run(Count { region, cells, rows: batch.clone(), total });
        }
        if flips {
            let cells = Cells { planes: &self.next, unlike: Some(&self.cells) };
            let total = &mut counts.flips;
            stepper.kernel.run(Count { region, cells, rows: batch.clone(), total });
        }
        batch
    }

    /// Writes the next generation of `rows`. `programs` are those of any rule but Life, and only Life
    /// can have its cells `counted`.
    fn compute(
        &mut self,
        stepper: &Stepper,
        programs: Option<&Programs>,
        rows: Range<usize>,
        counted: Option<(&Mask, &mut i64)>,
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
            self.next.each_mut().map(|plane| plane.lines_mut()[rows.clone()].as_flattened_mut());
        let buffers = Buffers { written, read };
        match programs {
            Some(programs) => programs.rows().run(buffers, rows.len() * LINE_BYTES),
            None => stepper.kernel.run(StepLife { buffers, counted }),
        }
        if let Some(region) = &self.inside_walls {
            stepper.kernel.run(ClearOutside { region, planes: &mut self.next, rows });
        }
    }
}

/// The first `count` of some rows, or all of them if there are fewer.
fn first_of(rows: Range<usize>, count: usize) -> Range<usize> {
    rows.start..rows.end.min(rows.start + count)
}
