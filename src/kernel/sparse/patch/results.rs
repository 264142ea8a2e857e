//! Compares stepped patches with their sheet, to write them back and to find the rows that changed.

use super::{Patches, SweepComparison, laid_out, middle};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::sparse::strip::*;
use crate::kernel::{RowSet, Run, Sheet};

/// The even and the odd columns of stepped patches, each with 16 bits for a row.
#[derive(Clone, Copy)]
pub(super) struct PatchResults<'a> {
    pub evens: &'a [u8],
    pub odds: &'a [u8],
}

/// The bytes of 32 consecutive rows of a strip.
type RowGroup = [u8; GROUP_BYTES];

impl PatchResults<'_> {
    /// Finds the cells that a sweep changed in 32 rows of a strip. It compares the stepped patch
    /// rows from byte `start` on with the sheet's rows `old`, but only the first `rows` of them,
    /// and only in the columns of the mask `columns`.
    #[inline(always)]
    fn flips<V: Lanes>(self, start: usize, rows: usize, columns: V, old: &[u8]) -> RowGroup {
        let evens = &self.evens[start..][..GROUP_BYTES];
        let odds = &self.odds[start..][..GROUP_BYTES];
        let inside = first_rows_of_group(rows);
        let mut flips = [0; _];
        for at in (0..GROUP_BYTES).step_by(V::BYTES) {
            let new = middle::<V>(&evens[at..], &odds[at..]);
            let kept = V::load(&inside[at..]).and(columns);
            new.xor(V::load(&old[at..])).and(kept).store(&mut flips[at..]);
        }
        flips
    }

    /// Returns whether `rows` rows of results, from byte `start` on, have no live cell in
    /// `columns`.
    #[inline(always)]
    fn are_dead<V: Lanes>(self, start: usize, rows: usize, columns: V) -> bool {
        for row in (0..rows).step_by(GROUP_ROWS) {
            let live = self.flips(start + row * ROW_BYTES, rows - row, columns, &[0; GROUP_BYTES]);
            if live != [0; _] {
                return false;
            }
        }
        true
    }
}

/// The routine behind [`Patches::write_back`].
pub(super) struct WriteBack<'a, 'm> {
    pub patches: &'a Patches,
    pub sheet: &'a mut Sheet<'m>,
    pub runs: &'a [Run],
    pub active: &'a mut RowSet,
    pub comparison: Option<&'a mut SweepComparison>,
    pub has_changed: &'a mut bool,
}

impl Routine for WriteBack<'_, '_> {
    /// Writes the stepped patches back to their sheet, and marks the rows that changed as active
    /// for the next sweep. It also reports whether any cell changed.
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        // The loop is compiled twice, so that a sweep which keeps no changes pays nothing for them.
        match self.comparison.take() {
            Some(comparison) => self.write::<V>(Some(comparison)),
            None => self.write::<V>(None),
        }
    }
}

impl WriteBack<'_, '_> {
    /// Does the routine's work, and keeps the changed cells in `comparison` if that is given.
    #[inline(always)]
    fn write<V: Lanes>(self, mut comparison: Option<&mut SweepComparison>) {
        let Self { patches, sheet: Sheet { strips, .. }, runs, active, has_changed, .. } = self;
        let results = patches.results();
        let mut is_changed = false;
        for (run, start) in laid_out(runs) {
            let strip = usize::from(run.strip);
            let top = usize::from(run.top);
            let rows = run.rows();
            let columns = in_every_row::<V>(patches.valid.halfword_in(strip));
            // A strip that stays dead is not given a buffer.
            if !strips.has_buffer(strip) && results.are_dead(start, rows, columns) {
                continue;
            }
            let cells = strips.get_mut(strip);
            let mut row = 0;
            let mut activator = active.activator(strip, top);
            while row < rows {
                let group = &mut cells[(top + row) * ROW_BYTES..][..GROUP_BYTES];
                let flips = results.flips(start + row * ROW_BYTES, rows - row, columns, group);
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    V::load(&group[at..]).xor(V::load(&flips[at..])).store(&mut group[at..]);
                }
                if let Some(comparison) = &mut comparison {
                    comparison.keep_changes(strip, top + row, &flips);
                }
                is_changed |= activator.activate_changed::<V>(&flips);
                row += GROUP_ROWS;
            }
        }
        *has_changed = is_changed;
    }
}

/// The routine behind [`Patches::activate_changes`].
pub(super) struct ActivateChanges<'a, 'm> {
    pub patches: &'a Patches,
    pub sheet: &'a Sheet<'m>,
    pub runs: &'a [Run],
    pub active: &'a mut RowSet,
}

impl Routine for ActivateChanges<'_, '_> {
    /// Marks as active the rows in which the stepped patches differ from their sheet. The sheet is
    /// left unchanged.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for (run, start) in laid_out(self.runs) {
            let (strip, top) = (usize::from(run.strip), usize::from(run.top));
            let cells = self.sheet.strips.get(strip);
            let mut activator = self.active.activator(strip, top);
            let columns = in_every_row::<V>(self.patches.valid.halfword_in(strip));
            for row in (0..run.rows()).step_by(GROUP_ROWS) {
                let start = start + row * ROW_BYTES;
                let old = &cells[(top + row) * ROW_BYTES..];
                let flips = self.patches.results().flips(start, run.rows() - row, columns, old);
                activator.activate_changed::<V>(&flips);
            }
        }
    }
}
