//! The dense kernel: an area of a sheet, folded and advanced in cache for many generations.
//!
//! The area's outermost cells lack neighbours, so each generation spoils one more ring of them.
//! Callers load a margin as wide as the generations that they will step, and keep only the rest.
//! A torus that [fills a tile exactly](Tile::wraps) needs none.

use std::ops::Range;

use super::counter::{Count, Countable, Counts};
use super::fold::{Fold, Folded, FoldedRows, Unfold};
use super::generation::{Advance, Upcoming, Wrap, advance_by, rise};
use super::outline::Outline;
use super::strip::ROW_BYTES;
use super::{Sheet, Stepper};
use crate::geometry::Rect;

/// An area of a sheet, which is loaded, stepped and unloaded.
#[derive(Default)]
pub struct Tile {
    folded: Folded,
    walls: Option<Rect>,
    /// What is fetched while it steps.
    pub upcoming: Upcoming,
    /// A few rows as they were, to count what changes.
    old_rows: Vec<u8>,
}

impl Tile {
    /// Whether a tile of `area` joins its left side to its right, and its top to its bottom.
    pub fn wraps(stepper: &Stepper, area: Rect) -> (bool, bool) {
        let (columns, rows) = Folded::size_for(area, stepper.kernel.bytes());
        (columns as u64 == area.width, rows as u64 == area.height)
    }

    /// Only cells within `walls`, if there are any, may ever live.
    pub fn load(&mut self, stepper: &Stepper, sheet: &Sheet, area: Rect, walls: Option<Rect>) {
        self.folded.fit(
            area,
            stepper.kernel.bytes(),
            rise(stepper.kernel, stepper.circuit.is_none()),
        );
        self.walls = walls;
        stepper.kernel.run(Fold { folded: &mut self.folded, sheet });
    }

    /// Copies `area`, which must not be spoilt, back to the sheet. This ends the tile.
    pub fn unload(&mut self, stepper: &Stepper, sheet: &mut Sheet, area: Rect) {
        // Beyond a wall there is only noise.
        if let Some(area) = area.intersection(self.walls.unwrap_or(area)) {
            stepper.kernel.run(Unfold { folded: &mut self.folded, sheet, area });
        }
    }

    /// Advances by one generation, and returns how many cells then live in `counted`.
    pub fn step(&mut self, stepper: &Stepper, counted: Option<&Countable>) -> i64 {
        stepper.kernel.run(Wrap(&mut self.folded));
        self.advance(stepper, 0..self.folded.height, counted)
    }

    /// The same, and counts the cells that change too.
    pub fn step_counting_flips(&mut self, stepper: &Stepper, area: &Countable) -> Counts {
        /// Rows are compared with their copies while both are in the first-level cache.
        const CACHED_BYTES: usize = 13 << 10;
        stepper.kernel.run(Wrap(&mut self.folded));
        let (height, batch) = (self.folded.height, (CACHED_BYTES / self.folded.stride()).max(3));
        let mut counts = Counts::default();
        for rows in (0..height).step_by(batch).map(|top| top..height.min(top + batch)) {
            self.old_rows.clear();
            self.old_rows.extend(self.folded.old_rows(rows.clone()));
            counts.population += self.advance(stepper, rows.clone(), Some(area));
            let cells = self.folded.rows(rows).unlike(&self.old_rows);
            stepper.kernel.run(Count { cells, area, total: &mut counts.flips });
        }
        counts
    }

    fn advance(
        &mut self,
        stepper: &Stepper,
        rows: Range<usize>,
        counted: Option<&Countable>,
    ) -> i64 {
        let (Self { folded, upcoming, .. }, mut total) = (&mut *self, 0);
        let (counted, is_last) =
            (counted.map(|area| (area, &mut total)), rows.end == folded.height);
        match stepper.programs(folded.width * rows.len()) {
            None => stepper.kernel.run(Advance { folded, rows, upcoming, counted }),
            Some(programs) => {
                advance_by(&programs, folded, rows.clone(), upcoming);
                if let Some((area, total)) = counted {
                    stepper.kernel.run(Count { cells: folded.rows(rows), area, total });
                }
            }
        }
        if let Some(walls) = self.walls.filter(|_| is_last) {
            self.clear_beyond(walls, stepper.kernel.bytes());
        }
        total
    }

    /// Keeping the cells just beyond a wall dead shuts out all that lies further.
    fn clear_beyond(&mut self, walls: Rect, bytes: usize) {
        let folded = &mut self.folded;
        for x in [walls.x - 1, walls.right()] {
            let Some((vector, bit)) = folded.place_of_column(x) else { continue };
            for row in 0..folded.height {
                for field in folded.row_mut(row)[vector * bytes..][..bytes].as_chunks_mut().0 {
                    *field = (u16::from_le_bytes(*field) & !(1 << bit)).to_le_bytes();
                }
            }
        }
        for y in [walls.y - 1, walls.bottom()] {
            let Some((row, field)) = folded.place_of_row(y) else { continue };
            let fields = folded.row_mut(row).as_chunks_mut::<ROW_BYTES>().0;
            fields[field..].iter_mut().step_by(bytes / ROW_BYTES).for_each(|field| *field = [0; _]);
        }
    }

    /// Makes `area` ready to be counted in any [step](Self::step).
    pub fn countable(&self, area: Rect) -> Countable {
        Countable::new(&self.folded, area)
    }

    /// Takes on the cells and walls of another.
    pub fn copy_from(&mut self, other: &Self) {
        self.folded.copy_from(&other.folded);
        self.walls = other.walls;
    }

    /// How many cells of `area` differ from those of a copy, which may have been stepped.
    pub fn count_differences(&self, stepper: &Stepper, copy: &Self, area: &Countable) -> i64 {
        let mut total = 0;
        stepper.kernel.run(Count { cells: self.cells(Some(copy)), area, total: &mut total });
        total
    }

    /// The rectangle around the live cells of `area`, or around those that differ from a copy's.
    pub fn outline(&self, stepper: &Stepper, copy: Option<&Self>, area: &Countable) -> Rect {
        let (folded, mut found) = (&self.folded, Rect::default());
        stepper.kernel.run(Outline { folded, cells: self.cells(copy), area, found: &mut found });
        found
    }

    fn cells<'a>(&'a self, unlike: Option<&'a Self>) -> FoldedRows<'a> {
        let all = |tile: &'a Self| tile.folded.rows(0..tile.folded.height);
        unlike.map_or(all(self), |copy| all(self).unlike(all(copy).bytes()))
    }
}
