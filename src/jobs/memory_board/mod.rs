//! A board in memory, which does without its store while it is small.
//!
//! A call on a store plans a pass, loads blocks and commits, and on a small board that takes far
//! longer than a generation. So between calls, the cells of such a board are *resident*: they stay
//! in a [`SmallBoard`](crate::kernel::SmallBoard), and the store is out of date. A `SmallBoard`
//! takes only rules of two states on the nearest neighbours. Under any other rule, all work is done
//! on the store.
//!
//! | Work | Is done |
//! |---|---|
//! | Short steps, settling, and reading or changing cells | On the resident cells |
//! | Other reading, such as a census | On a snapshot that draws its blocks from a copy of them |
//! | Other changes, such as a long run | On the store, to which the cells first go back |
//!
//! `resident` holds the resident cells, and `frozen` is the copy behind a snapshot. `choice` says
//! which boards are small, and which work the engine does more quickly.

mod choice;
mod frozen;
mod resident;
#[cfg(test)]
mod tests;

use self::choice::is_settled_by_engine;
use self::resident::ResidentCells;
use super::step::Length;
use crate::cells::{Bitmap, Orientation, Point, Rect};
use crate::context::{Context, Unit};
use crate::edit::{self, CellRows, PlaceMode};
use crate::engine::UNITS_PER_GENERATION;
use crate::error::Result;
use crate::objects::settle::Settling;
use crate::store::{Info, Snapshot, Store};

/// The cells become resident for an edit only after this many edits in a row. Loading them
/// costs as much as a few commits, and is wasted if the engine then takes them back.
const EDITS_BEFORE_LOADING: u32 = 8;

/// A board that has no file.
pub struct MemoryBoard {
    store: Store,
    /// The board's cells, if they are resident. The store then has those of an earlier time.
    resident: Option<ResidentCells>,
    /// The edits that have been committed to the store since it was last used for anything else.
    stored_edits: u32,
}

impl MemoryBoard {
    /// Takes over a board that has no file.
    pub fn new(store: Store) -> Self {
        Self { store, resident: None, stored_edits: 0 }
    }

    /// Returns the store's last commit, whose cells and generation may be out of date.
    pub fn last_commit(&self) -> &Snapshot {
        &self.store
    }

    /// Returns the board as it is now, for reading.
    pub fn snapshot(&self) -> &Snapshot {
        match &self.resident {
            Some(resident) => resident.snapshot(&self.store),
            None => &self.store,
        }
    }

    /// Brings the store up to date, and returns it for changing.
    pub fn store(&mut self) -> Result<&mut Store> {
        self.stored_edits = 0;
        if let Some(resident) = &self.resident {
            resident.commit_to(&mut self.store)?;
            self.resident = None;
        }
        Ok(&mut self.store)
    }

    /// Describes the board.
    pub fn info(&self) -> Info {
        match &self.resident {
            Some(resident) => resident.info(&self.store),
            None => self.store.info(),
        }
    }

    /// Returns the board's generation, without counting its cells.
    pub fn generation(&self) -> u64 {
        self.resident.as_ref().map_or(self.store.facts().generation, ResidentCells::generation)
    }

    /// Returns the cells of `rect`, which must lie on the board.
    pub fn read_rect(&self, rect: Rect) -> Result<Bitmap> {
        match &self.resident {
            Some(resident) => Ok(resident.read(rect)),
            None => self.store.read_rect(rect),
        }
    }

    /// Replaces `rect` with `cells`, as [`edit::overwrite`] does.
    pub fn overwrite(&mut self, rect: Rect, cells: CellRows, context: &Context) -> Result<()> {
        if rect.is_empty() {
            return Ok(());
        }
        if self.resident.is_none() && self.stored_edits >= EDITS_BEFORE_LOADING {
            self.resident = ResidentCells::load(&self.store, 0, context)?;
        }
        if let Some(resident) = &mut self.resident
            && resident.covers(rect)
        {
            resident.overwrite(rect, cells);
            return Ok(());
        }
        // Cells that an edit has just outgrown should not be loaded again for the next one.
        let earlier_edits = if self.resident.is_some() { 0 } else { self.stored_edits };
        edit::overwrite(self.store()?, rect, cells, context)?;
        self.stored_edits = earlier_edits.saturating_add(1);
        Ok(())
    }

    /// Turns `pattern` and puts its top-left at `at`, as [`edit::place`] does.
    pub fn place(
        &mut self,
        pattern: &Snapshot,
        at: Point,
        orientation: Orientation,
        mode: PlaceMode,
        context: &Context,
    ) -> Result<()> {
        if let Some(resident) = &mut self.resident {
            let landings = edit::landings_of(&self.store, pattern, at, orientation, mode)?;
            if landings.iter().all(|landing| resident.covers(landing.target)) {
                return resident.place(pattern, &landings, mode);
            }
        }
        edit::place(self.store()?, pattern, at, orientation, mode, context)
    }

    /// Takes as much of a step of `length` as is quicker without the engine. Returns what is left
    /// for the engine, or `None` if nothing is.
    ///
    /// That work takes a few milliseconds at most, so it is never stopped halfway.
    pub fn step(&mut self, length: Length, context: &Context) -> Result<Option<Length>> {
        let start = self.generation();
        let target = length.target(self.store.path(), start)?;
        let monitor = context.monitor();
        // A cancelled step is left to the engine, which returns the usual error for it.
        if target > start && monitor.stop_requested() {
            return Ok(Some(length));
        }
        if self.resident.is_none() {
            self.resident = ResidentCells::load(&self.store, target - start, context)?;
        }
        let Some(resident) = &mut self.resident else { return Ok(Some(length)) };
        resident.step_towards(target, context);
        if resident.generation() < target {
            return Ok(Some(Length::To(target)));
        }
        let units = (target - start).saturating_mul(UNITS_PER_GENERATION);
        monitor.begin("stepping", units, Unit::MilliGenerations);
        monitor.advance(units);
        Ok(None)
    }

    /// Settles the board as [`settle`](crate::objects::settle::settle) does, if that is quicker
    /// without the store. The outer option is `None` if it is not, and nothing has been done. The
    /// inner one is `None` if the board has not settled within `max` generations.
    pub fn settle(&mut self, max: u64, context: &Context) -> Result<Option<Option<Settling>>> {
        /// Later generations are left to the search with the store, which checks for an overflow.
        const LAST_SAFE_GENERATION: u64 = 1 << 63;
        // Ships escape on the infinite plane, and only the search with the store can tell when they
        // have.
        if self.store.grid().topology().is_endless() || self.generation() > LAST_SAFE_GENERATION {
            return Ok(None);
        }
        if self.resident.is_none() && !is_settled_by_engine(&self.store) {
            self.resident = ResidentCells::load(&self.store, 0, context)?;
        }
        let Some(resident) = &mut self.resident else { return Ok(None) };
        resident.settle(max, self.store.path(), context.monitor()).map(Some)
    }
}
