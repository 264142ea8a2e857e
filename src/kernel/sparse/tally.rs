//! Keeps a sheet's counts for each generation of a sweep, without counting the whole sheet again.
//!
//! Rows that a sweep skips go through the same six states as in the sweep before, so their counts
//! stay true. The tally therefore stores counts for small pieces of the sheet, called *shares*. For
//! each share that is computed again, it subtracts the old counts and adds the new ones.
//!
//! ```text
//! a share's cells    4 rows of 16 bits = 8 bytes
//! a share's counts   | gen 1 | gen 2 | gen 3 | gen 4 | gen 5 | gen 6 | unused | unused |
//! ```
//!
//! The counts take as many bytes as the cells, so they are stored in strips of their own.

use super::pool::Pool;
use super::runs::{Run, strips_over};
use super::strip::{ROW_BYTES, Strips, first_rows, in_every_row};
use crate::cells::Rect;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::{CellStepper, Counts, Patches, SWEEP, Sheet};

/// The number of rows of a strip in a *share*, which is the smallest piece of a sheet that has its
/// own counts.
pub const SHARE_ROWS: usize = 4;
/// How many counts of four rows of a strip, each at most 64, can be added in 16 bits without
/// overflow.
const SHARES_PER_SUM: usize = 1000;

/// A sheet's counts after each generation of a sweep. Element 0 counts the live cells. Element 1 is
/// present only if changed cells are counted too.
pub struct Tally<'m>(Vec<ShareCounts<'m>>);

/// One kind of count, of live cells or of changed cells, for a whole sheet.
struct ShareCounts<'m> {
    /// The counts of every four rows of each strip (a *share*), at the offset that their cells have
    /// in the sheet.
    shares: Strips<'m>,
    /// The count of the whole sheet, for each generation of the sweep.
    totals: [i64; SWEEP],
}

impl<'m> Tally<'m> {
    /// Makes a tally for `sheet` in which every count is zero.
    pub fn new(sheet: &Sheet, pool: &'m Pool<'m>, counts_flips: bool) -> Self {
        let kind =
            |_| ShareCounts { shares: Strips::new(sheet.strips.count(), pool), totals: [0; _] };
        Self((0..=usize::from(counts_flips)).map(kind).collect())
    }

    /// Returns the counts of the whole sheet after each generation of the sweep.
    pub fn totals(&self) -> [Counts; SWEEP] {
        let total =
            |kind: usize, step: usize| self.0.get(kind).map_or(0, |counts| counts.totals[step]);
        std::array::from_fn(|step| Counts { population: total(0, step), flips: total(1, step) })
    }

    /// Returns how many buffers the tally would have to take from the pool to count `strip`.
    pub fn buffers_needed(&self, strip: usize) -> usize {
        self.0.iter().filter(|kind| !kind.shares.has_buffer(strip)).count()
    }

    /// Returns to the pool the buffers of strips whose counts are all zero.
    pub fn release_dead(&mut self) {
        for kind in &mut self.0 {
            kind.shares.release_dead();
        }
    }

    /// Appends to `lines` the addresses of the cache lines that a recount of `runs` will change.
    pub fn list_cache_lines(&self, runs: &[Run], lines: &mut Vec<usize>) {
        for ShareCounts { shares, .. } in &self.0 {
            for run in runs {
                shares.list_lines(run.strip.into(), run.rows_near(2 * SWEEP), lines);
            }
        }
    }

    /// Brings the sheet's counts up to date after a sweep. The counts of the rows that were
    /// computed (`runs`), within `area`, are replaced with those that `patches` took.
    pub fn recount(&mut self, stepper: &CellStepper, patches: &Patches, runs: &[Run], area: Rect) {
        for (kind, share_counts) in self.0.iter_mut().enumerate() {
            stepper.kernel.run(Recount { share_counts, kind, patches, runs, area });
        }
    }
}

/// Running sums of the counts of small pieces of a sheet, with 16 bits per generation of a sweep.
/// The first vector sums generations 1, 3 and 5, and the second sums generations 2, 4 and 6.
struct GenerationSums<V>([V; 2]);

impl<V: Lanes> GenerationSums<V> {
    /// Starts the sums of all generations at zero.
    #[inline(always)]
    fn new() -> Self {
        Self([V::splat(0); 2])
    }

    /// Adds a vector of counts to the sums. Each 64-bit lane has the counts of four rows of a
    /// strip, with one byte per generation.
    #[inline(always)]
    fn add(&mut self, counts: V) {
        let low = in_every_row(0x00FF);
        self.0 = [self.0[0].add(counts.and(low)), self.0[1].add(counts.shift_right(8).and(low))];
    }

    /// Adds the sums, multiplied by `sign`, to `totals`, and resets the sums to zero.
    #[inline(always)]
    fn empty_into(&mut self, totals: &mut [i64; SWEEP], sign: i64) {
        for (parity, sums) in std::mem::replace(self, Self::new()).0.into_iter().enumerate() {
            let mut bytes = [0; 64];
            sums.store(&mut bytes);
            for &word in bytes[..V::BYTES].as_chunks().0 {
                for (halfword, total) in totals[parity..].iter_mut().step_by(2).enumerate() {
                    *total +=
                        sign * i64::from((u64::from_le_bytes(word) >> (16 * halfword)) as u16);
                }
            }
        }
    }
}

/// The routine that updates one kind of count, of live or of changed cells, for [`Tally::recount`].
struct Recount<'a, 'm> {
    share_counts: &'a mut ShareCounts<'m>,
    /// Which of the patches' counts to take: 0 for live cells, or 1 for changed cells.
    kind: usize,
    patches: &'a Patches,
    runs: &'a [Run],
    area: Rect,
}

impl Routine for Recount<'_, '_> {
    /// Brings a sheet's counts of live or changed cells up to date after a sweep. For every four
    /// rows of a strip that were computed, it stores their new counts, and adjusts the sheet's
    /// totals by the difference from their old ones.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { share_counts: ShareCounts { shares, totals }, kind, patches, runs, area } = self;
        let strips = strips_over(area);
        let end = (area.bottom() as usize).next_multiple_of(SHARE_ROWS);
        let mut gained = GenerationSums::<V>::new();
        let mut lost = GenerationSums::<V>::new();
        let mut summed = 0;
        for (run, counts) in patches.counts(runs, kind) {
            let (top, bottom) =
                (usize::from(run.top).max(area.y as usize), end.min(run.bottom.into()));
            if !strips.contains(&run.strip.into()) || top >= bottom {
                continue;
            }
            let counts = counts[(top - usize::from(run.top)) * ROW_BYTES..].chunks_exact(V::BYTES);
            let shares =
                shares.get_mut(run.strip.into())[top * ROW_BYTES..].chunks_exact_mut(V::BYTES);
            for (row, (shares, counts)) in
                (top..bottom).step_by(V::BYTES / ROW_BYTES).zip(shares.zip(counts))
            {
                // The last vector may reach below the run, where the old counts must be kept.
                let all = V::load(shares);
                let inside = first_rows(bottom - row);
                let (old, new) = (all.and(inside), V::load(counts).and(inside));
                all.xor(old).xor(new).store(shares);
                gained.add(new);
                lost.add(old);
                summed += 1;
                if summed % SHARES_PER_SUM == 0 {
                    gained.empty_into(totals, 1);
                    lost.empty_into(totals, -1);
                }
            }
        }
        gained.empty_into(totals, 1);
        lost.empty_into(totals, -1);
    }
}
