//! A sheet's counts after each generation of a sweep.
//!
//! Cells that a sweep skips repeat the sweep before, generation by generation, so their part of the
//! count stays true. Only what is computed again is counted again.

use super::lanes::{Lanes, Routine};
use super::pool::Pool;
use super::runs::{Run, strips_over};
use super::strip::{ROW_BYTES, Strips, first_rows, in_every_row};
use super::{Counts, Patches, SWEEP, Sheet, Stepper};
use crate::cells::Rect;

/// A *share* is this many rows of a strip. Its cells fill a word, and its counts take a word too:
/// a byte for each generation.
pub const SHARE_ROWS: usize = 4;
/// This many counts of a share can be added up in 16 bits.
const SHARES_PER_SUM: usize = 1000;

/// The population, and then the flips if they are counted.
pub struct Tally<'m>(Vec<Kind<'m>>);

struct Kind<'m> {
    /// Each share's counts lie where its cells do in the sheet.
    shares: Strips<'m>,
    totals: [i64; SWEEP],
}

impl<'m> Tally<'m> {
    /// That of a sheet in which nothing lives.
    pub fn new(sheet: &Sheet, pool: &'m Pool<'m>, counts_flips: bool) -> Self {
        let kind = |_| Kind { shares: Strips::new(sheet.strips.count(), pool), totals: [0; _] };
        Self((0..=usize::from(counts_flips)).map(kind).collect())
    }

    pub fn totals(&self) -> [Counts; SWEEP] {
        let total = |kind: usize, step: usize| self.0.get(kind).map_or(0, |it| it.totals[step]);
        std::array::from_fn(|step| Counts { population: total(0, step), flips: total(1, step) })
    }

    /// How many more buffers it would take to count a strip.
    pub fn buffers_lacking(&self, strip: usize) -> usize {
        self.0.iter().filter(|kind| !kind.shares.has_buffer(strip)).count()
    }

    pub fn release_dead(&mut self) {
        self.0.iter_mut().for_each(|kind| kind.shares.release_dead());
    }

    /// Lists the cache lines that a recount of `runs` will change.
    pub fn lines_near(&self, runs: &[Run], lines: &mut Vec<usize>) {
        for Kind { shares, .. } in &self.0 {
            for run in runs {
                shares.list_lines(run.strip.into(), run.rows_near(2 * SWEEP), lines);
            }
        }
    }

    /// Replaces the counts of `runs` within `area` by those of the sweep that `patches` has taken.
    pub fn recount(&mut self, stepper: &Stepper, patches: &Patches, runs: &[Run], area: Rect) {
        for (number, kind) in self.0.iter_mut().enumerate() {
            stepper.kernel.run(Recount { kind, number, patches, runs, area });
        }
    }
}

/// Sums of counts: of the first, third and fifth generations, and of the others.
struct Sums<V>([V; 2]);

impl<V: Lanes> Sums<V> {
    #[inline(always)]
    fn new() -> Self {
        Self([V::splat(0); 2])
    }

    #[inline(always)]
    fn add(&mut self, counts: V) {
        let low = in_every_row(0x00FF);
        self.0 = [self.0[0].add(counts.and(low)), self.0[1].add(counts.shift_right(8).and(low))];
    }

    #[inline(always)]
    fn empty_into(&mut self, totals: &mut [i64; SWEEP], sign: i64) {
        for (parity, sums) in std::mem::replace(self, Self::new()).0.into_iter().enumerate() {
            let mut bytes = [0; 64];
            sums.store(&mut bytes);
            for &word in bytes[..V::BYTES].as_chunks().0 {
                for (field, total) in totals[parity..].iter_mut().step_by(2).enumerate() {
                    *total += sign * i64::from((u64::from_le_bytes(word) >> (16 * field)) as u16);
                }
            }
        }
    }
}

struct Recount<'a, 'm> {
    kind: &'a mut Kind<'m>,
    number: usize,
    patches: &'a Patches,
    runs: &'a [Run],
    area: Rect,
}

impl Routine for Recount<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { kind: Kind { shares, totals }, number, patches, runs, area } = self;
        let (strips, end) =
            (strips_over(area), (area.bottom() as usize).next_multiple_of(SHARE_ROWS));
        let (mut gained, mut lost, mut summed) = (Sums::<V>::new(), Sums::<V>::new(), 0);
        for (run, counts) in patches.counts(runs, number) {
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
                let (all, inside) = (V::load(shares), first_rows(bottom - row));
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
