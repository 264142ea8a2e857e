//! The ages of a tile's dying cells, in planes that have the tile's layout.
//!
//! They are kept in one of two ways:
//!
//! - With 3 or 4 states, the planes are a *history*: plane `n` holds the cells that were alive
//!   `n + 1` generations ago. A generation writes no plane, and only passes buffers on.
//! - With more states, they are a *counter*: plane `n` holds bit `n` of the age, as in the file. A
//!   generation rewrites every plane.
//!
//! In a history, a cell's age is the number of generations since it was last alive. The ages 1 and
//! 2 each have one bit set, so the file's planes are a history already. In both ways, a cell is
//! occupied if it is alive or is in any of the planes.

use super::routines::{ApplyUnion, CountUnion, CountUp, ForbidBirths, PlaneUnion, UnionEffect};
use crate::kernel::rows::{ColumnHalves, FreshRows, LoadPacked, RowRegion};
use crate::kernel::{Counted, Counts, Kernel, Placed, RowTile};

/// The greatest age that a history can hold.
const LONGEST_HISTORY: u8 = 2;

/// The ages of the dying cells of a tile, whose live cells are in a [`RowTile`].
pub struct Ages {
    kernel: Kernel,
    /// The age after which a cell becomes empty. It is at least 1.
    last_age: u8,
    planes: Vec<ColumnHalves>,
    /// Room for the cells that are alive or dying, which are worked out only to be unloaded.
    occupied: ColumnHalves,
}

impl Ages {
    /// Prepares for a rule with this many `states`. Returns `None` for two states, under which no
    /// cell is ever dying.
    pub fn new(kernel: Kernel, states: u16) -> Option<Self> {
        let last_age = (states - 2) as u8;
        let digits = last_age.checked_ilog2()? + 1;
        let planes = (0..digits).map(|_| ColumnHalves::default()).collect();
        Some(Self { kernel, last_age, planes, occupied: ColumnHalves::default() })
    }

    /// Loads each binary digit of the ages from its pieces of packed rows. `tile` must have just
    /// been loaded with the occupied cells, and is left with only the live ones.
    pub fn load(&mut self, digits: &[Vec<Placed>], tile: &mut RowTile) {
        let layout = *tile.layout();
        for (halves, pieces) in self.planes.iter_mut().zip(digits) {
            for half in halves.iter_mut() {
                half.resize(layout.rows());
            }
            self.kernel.run(LoadPacked { layout: &layout, halves, pieces });
        }
        let dying = PlaneUnion { alive: &[], ages: &self.planes };
        let target = tile.cells_mut();
        self.kernel.run(ApplyUnion { union: dying, effect: UnionEffect::Subtract, target });
    }

    /// Takes a batch of rows that the two-state rule has computed, undoes the births on dying
    /// cells, and makes those cells older. [`Self::finish_generation`] must follow the last batch.
    pub fn advance(&mut self, batch: &mut FreshRows) {
        let rows = batch.rows.clone();
        let old = batch.old;
        if self.is_history() {
            // With three states there is one plane, which then serves as both.
            let earlier = [&self.planes[0], &self.planes[self.planes.len() - 1]];
            self.kernel.run(ForbidBirths { rows, new: batch.new, old, earlier });
        } else {
            let digits = &mut self.planes;
            let last_age = self.last_age;
            self.kernel.run(CountUp { rows, new: batch.new, old, digits, last_age });
        }
    }

    /// Does what [`Self::advance`] does, and returns the counts of occupied cells that `counted`
    /// asks for in the batch.
    pub fn advance_counting(
        &mut self,
        batch: &mut FreshRows,
        counted: &Counted<RowRegion>,
    ) -> Counts {
        let kernel = self.kernel;
        let region = counted.region;
        let rows = batch.rows.clone();
        let count = |alive: &[&ColumnHalves], ages: &[ColumnHalves]| {
            let mut total = 0;
            let union = PlaneUnion { alive, ages };
            kernel.run(CountUnion { union, region, rows: rows.clone(), total: &mut total });
            total
        };
        let mut newly_occupied = 0;
        let mut before = 0;
        if counted.flips {
            before = count(&[batch.old], &self.planes);
            newly_occupied = count(&[batch.old, batch.new], &self.planes) - before;
        }

        self.advance(batch);
        let population = if self.is_history() {
            // Until the generation is finished, the history lacks the old cells, and still has the
            // plane that expires.
            count(&[batch.new, batch.old], &self.planes[..self.planes.len() - 1])
        } else {
            count(&[batch.new], &self.planes)
        };
        let newly_empty = before + newly_occupied - population;
        Counts { population, flips: if counted.flips { newly_occupied + newly_empty } else { 0 } }
    }

    /// Completes a generation of `tile`, all of whose batches were given to [`Self::advance`].
    pub fn finish_generation(&mut self, tile: &mut RowTile) {
        if self.is_history() {
            // The tile's old cells become the newest plane, and the tile reuses the oldest.
            self.planes.rotate_right(1);
            tile.swap_previous(&mut self.planes[0]);
        }
    }

    /// Returns the plane of the occupied cells, between two generations of `tile`.
    pub fn occupied(&mut self, tile: &RowTile) -> &ColumnHalves {
        for half in &mut self.occupied {
            half.resize(tile.layout().rows());
        }
        let union = PlaneUnion { alive: &[tile.cells()], ages: &self.planes };
        let target = &mut self.occupied;
        self.kernel.run(ApplyUnion { union, effect: UnionEffect::Assign, target });
        &self.occupied
    }

    /// Returns the plane with the binary digit at `place` of each age, between two generations of
    /// `tile`.
    pub fn digit(&mut self, place: usize, tile: &RowTile) -> &ColumnHalves {
        if self.is_history() {
            // Only the last time that a cell was alive counts, so the history loses nothing by
            // forgetting the other times.
            let (more_recent, rest) = self.planes.split_at_mut(place);
            let union = PlaneUnion { alive: &[tile.cells()], ages: more_recent };
            let target = &mut rest[0];
            self.kernel.run(ApplyUnion { union, effect: UnionEffect::Subtract, target });
        }
        &self.planes[place]
    }

    /// Returns whether the planes are a history rather than a counter.
    fn is_history(&self) -> bool {
        self.last_age <= LONGEST_HISTORY
    }
}
