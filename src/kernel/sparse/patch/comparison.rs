//! Compares each generation of a sweep with the same generation of the sweep before.
//!
//! The first of the two sweeps keeps the cells that it changed. The second undoes those changes in
//! a copy of its patches, which gives the *earlier* patches. It steps them beside its own:
//!
//! ```text
//! generation of the earlier patches   0  1  2  3  4  5
//! generation of the sweep's patches   6  7  8  9 10 11 12
//! ```
//!
//! A cell can differ between the two only near a change, and the second sweep computes all rows
//! near a change. So the same runs serve both, and the sheet is never copied.

use super::{PatchBuffer, StripColumns, drop_side_margins, laid_out, patch_bytes, widen_to_patch};
use crate::cells::{Rect, Size};
use crate::kernel::lanes::Lanes;
use crate::kernel::sparse::strip::*;
use crate::kernel::{Differences, Run, SWEEP, strips_over};

/// The buffers and the results of comparing one sweep of a sheet with the next.
#[derive(Default)]
pub struct SweepComparison {
    /// The cells to compare.
    area: Rect,
    /// Whether the rectangle around the differences is found as well as their number.
    finds_bounds: bool,
    /// The cells that the last sweep changed. They are laid out as the sheet's strips, one after
    /// another, with a blank strip at each end.
    changes: Vec<u8>,
    /// The bytes from one strip of `changes` to the next.
    stride: usize,
    /// The offsets in `changes` of each 32 rows that have been written. All other bytes are zero.
    written: Vec<usize>,
    /// The even and the odd columns of the patches as they were one sweep earlier.
    pub(super) earlier: [PatchBuffer; 2],
    /// A mask of each run's cells within `area`, with one strip row for each row of the patches
    /// before their first generation.
    compared: PatchBuffer,
    differences: [Differences; SWEEP],
}

impl SweepComparison {
    /// Prepares to compare the cells of `area` in a sheet of `size`. No changes may be waiting.
    pub fn fit(&mut self, size: Size, area: Rect, finds_bounds: bool) {
        debug_assert!(!self.has_changes());
        self.area = area;
        self.finds_bounds = finds_bounds;
        self.stride = strip_bytes(size.height as usize);
        let strips = (size.width as usize).div_ceil(STRIP_WIDTH) + 2;
        self.changes.resize(self.changes.len().max(strips * self.stride), 0);
    }

    /// Returns whether a sweep has left its changes here, so that the next must be compared with
    /// it.
    pub fn has_changes(&self) -> bool {
        !self.written.is_empty()
    }

    /// Returns the cells that differed between the last two sweeps. Element `n` compares the cells
    /// that each had after `n` generations.
    pub fn differences(&self) -> &[Differences; SWEEP] {
        &self.differences
    }

    /// Keeps the cells that a sweep changed in 32 rows of `strip`, from row `top` down. The rows of
    /// one strip must be given from the top down, because each call overwrites all of its rows.
    #[inline(always)]
    pub(super) fn keep_changes(&mut self, strip: usize, top: usize, flips: &[u8; GROUP_BYTES]) {
        let at = (strip + 1) * self.stride + top * ROW_BYTES;
        self.changes[at..][..GROUP_BYTES].copy_from_slice(flips);
        self.written.push(at);
    }

    /// Makes the earlier patches from the patches `later` of `runs`, which take `length` bytes, by
    /// undoing the changes that were kept. Those changes are then forgotten.
    #[inline(always)]
    pub(super) fn undo_changes<V: Lanes>(
        &mut self,
        later: [&[u8]; 2],
        runs: &[Run],
        length: usize,
    ) {
        debug_assert!(
            runs.is_sorted_by(|above, run| (above.strip, above.bottom) <= (run.strip, run.top)),
            "rows in two runs would be compared twice"
        );
        let Self { area, changes, stride, written, earlier: [evens, odds], compared, .. } = self;
        let (evens, odds, compared) = (evens.fit(length), odds.fit(length), compared.fit(length));
        let (later_evens, later_odds) = (&later[0][..evens.len()], &later[1][..evens.len()]);
        let (changes, stride) = (&mut changes[..], *stride);
        let strips = strips_over(*area);
        let columns = StripColumns::of(*area);
        let (area_top, area_bottom) = (area.y as usize, area.bottom() as usize);

        // As in gathering, a patch may write beyond its end, and the next overwrites the excess.
        for (run, start) in laid_out(runs) {
            let strip = usize::from(run.strip);
            let top = usize::from(run.top) - SWEEP;
            let halfword = if strips.contains(&strip) { columns.halfword_in(strip) } else { 0 };
            let rows = area_top.max(run.top.into())..area_bottom.min(run.bottom.into());
            let mut done = 0;
            while done < patch_bytes(run) {
                let from = strip * stride + top * ROW_BYTES + done;
                let left = &changes[from..][..GROUP_BYTES];
                let own = &changes[from + stride..][..GROUP_BYTES];
                let right = &changes[from + 2 * stride..][..GROUP_BYTES];
                let to = start + done..start + done + GROUP_BYTES;
                let (evens, odds) = (&mut evens[to.clone()], &mut odds[to.clone()]);
                let (later_evens, later_odds) = (&later_evens[to.clone()], &later_odds[to.clone()]);
                let compared = &mut compared[to];
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    let [even, odd] = widen_to_patch::<V>(
                        V::load(&left[at..]),
                        V::load(&own[at..]),
                        V::load(&right[at..]),
                    );
                    even.xor(V::load(&later_evens[at..])).store(&mut evens[at..]);
                    odd.xor(V::load(&later_odds[at..])).store(&mut odds[at..]);
                    let inside = rows_within::<V>(&rows, top + (done + at) / ROW_BYTES);
                    inside.and(in_every_row(halfword)).store(&mut compared[at..]);
                }
                done += GROUP_BYTES;
            }
        }
        // The last vector that is compared reaches beyond the last patch.
        compared[length..][..2 * GROUP_BYTES].fill(0);
        for at in written.drain(..) {
            changes[at..][..GROUP_BYTES].fill(0);
        }
    }

    /// Finds the differences between the earlier patches and the patches `later`, when both have
    /// taken `generation` steps. `length` is the bytes of the patches of `runs`, in whole vectors.
    #[inline(always)]
    pub(super) fn compare<V: Lanes>(
        &mut self,
        later: [&[u8]; 2],
        runs: &[Run],
        length: usize,
        generation: usize,
    ) {
        // The cells have moved up one row per generation, so the mask is read that much lower.
        let compared = &self.compared[generation * ROW_BYTES..];
        let cells =
            ComparedPatches { earlier: [&self.earlier[0], &self.earlier[1]], later, compared };
        let mut differences = Differences { count: cells.count::<V>(length), ..Default::default() };
        if self.finds_bounds {
            for (run, start) in laid_out(runs) {
                let start = start + (SWEEP - generation) * ROW_BYTES;
                differences.bounds = differences.bounds.union(cells.bounds::<V>(run, start));
            }
        }
        self.differences[generation] = differences;
    }
}

/// The even and the odd columns of the same patches one sweep apart, with the mask of the cells to
/// compare. A row has the same offset in all five buffers.
#[derive(Clone, Copy)]
struct ComparedPatches<'a> {
    earlier: [&'a [u8]; 2],
    later: [&'a [u8]; 2],
    compared: &'a [u8],
}

impl ComparedPatches<'_> {
    /// Returns a view of `length` bytes of each buffer, from byte `start` on.
    #[inline(always)]
    fn part(self, start: usize, length: usize) -> Self {
        let bytes = start..start + length;
        Self {
            earlier: [&self.earlier[0][bytes.clone()], &self.earlier[1][bytes.clone()]],
            later: [&self.later[0][bytes.clone()], &self.later[1][bytes.clone()]],
            compared: &self.compared[bytes],
        }
    }

    /// Returns the compared cells that differ in the vector at byte `at`, as strip rows.
    #[inline(always)]
    fn differing<V: Lanes>(self, at: usize) -> V {
        let Self { earlier, later, compared } = self.part(at, V::BYTES);
        let evens = V::load(earlier[0]).xor(V::load(later[0]));
        let odds = V::load(earlier[1]).xor(V::load(later[1]));
        drop_side_margins(evens, odds).and(V::load(compared))
    }

    /// Counts the cells that differ between the two sets of patches, in their first `length` bytes.
    /// Only the cells that are marked for comparison are counted.
    #[inline(always)]
    fn count<V: Lanes>(self, length: usize) -> i64 {
        let patches = self.part(0, length);
        let mut lanes = V::splat(0);
        for vector in 0..length / V::BYTES {
            lanes = lanes.add(patches.differing::<V>(vector * V::BYTES).count_lanes());
        }
        lanes.sum_lanes() as i64
    }

    /// Returns the rectangle of the sheet around the compared cells that differ in `run`, whose
    /// first row is at byte `start`.
    #[inline(always)]
    fn bounds<V: Lanes>(self, run: Run, start: usize) -> Rect {
        let mut columns = V::splat(0);
        let (mut top, mut bottom) = (usize::MAX, 0);
        for row in (0..run.rows()).step_by(GROUP_ROWS) {
            // The rows beyond the run's end may belong to the next patch.
            let inside = first_rows_of_group(run.rows() - row);
            let mut group = [0; GROUP_BYTES];
            for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                let differing = self.differing::<V>(start + row * ROW_BYTES + at);
                let differing = differing.and(V::load(&inside[at..]));
                differing.store(&mut group[at..]);
                columns = columns.or(differing);
            }
            if let rows @ 1.. = V::rows_with_any(&group, [u8::MAX; 3])[0] {
                top = top.min(row + rows.trailing_zeros() as usize);
                bottom = row + rows.ilog2() as usize + 1;
            }
        }
        if bottom == 0 {
            return Rect::default();
        }
        let four_rows = columns.words().into_iter().fold(0, |any, word| any | word);
        let halfword = four_rows | four_rows >> 16 | four_rows >> 32 | four_rows >> 48;
        let columns = span_of_halfword(halfword as u16);
        let in_run = Rect::from_sides(columns.start, top as i64, columns.end, bottom as i64);
        in_run.shifted(run.rect().x, run.rect().y)
    }
}
