//! The sparse kernel: a sweep of scattered runs of a sheet.
//!
//! A *patch* is a run with its margins: half a strip on each side, and a sweep's rows above and
//! below. All patches are laid end to end, and stepped as one long strip; the margins keep them
//! apart. Per cell this costs nearly three times what a tile does, but a glider is a few vectors.
//!
//! A patch's 32 columns are two fields, of the even and of the odd ones. A generation writes each row
//! over the one above it, which is no longer needed, so the cells move up a row each time.

use super::circuit::{Circuit, Trio};
use super::lanes::{Lanes, Routine, prefetch};
use super::runs::{Changes, RowSet, Run};
use super::strip::*;
use super::{SWEEP, Sheet, Stepper, Stepping};
use crate::geometry::Rect;

/// What a sweep needs besides the runs.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// At most [`SWEEP`].
    pub generations: usize,
    /// The only cells that may live, if there are others.
    pub walls: Option<Rect>,
    /// The cells to count, if any. Every run must then start and end at a multiple of four rows.
    pub counted: Option<Rect>,
}

/// Runs of a sheet, a sweep on.
#[derive(Default)]
pub struct Patches {
    /// The fields of the even columns, and of the odd ones.
    cells: [Vec<u8>; 2],
    /// The same for where cells may live, if there are walls.
    allowed: [Vec<u8>; 2],
    /// The cells to count, if that is not all, as in a strip.
    countable: Vec<u8>,
    /// For each four rows, a byte for each generation: how many cells lived.
    counts: Vec<u8>,
    /// How far down its patch a run now starts.
    offset: usize,
    /// Cache lines to fetch, one with each two vectors, so that the wait hides behind the work.
    pub upcoming: Vec<usize>,
}

/// Each run, and the byte at which its patch starts.
#[inline(always)]
fn laid_out(runs: &[Run]) -> impl Iterator<Item = (Run, usize)> {
    runs.iter().scan(0, |end, &run| Some((run, std::mem::replace(end, *end + patch_bytes(run)))))
}

#[inline(always)]
fn patch_bytes(run: Run) -> usize {
    (run.rows() + 2 * SWEEP) * ROW_BYTES
}

/// The even and odd fields of a patch, from the rows of three strips.
#[inline(always)]
fn spread<V: Lanes>(left: V, own: V, right: V) -> [V; 2] {
    let (near, middle, far) = (in_every_row(0x000F), in_every_row(0x0FF0), in_every_row(0xF000));
    [
        left.shift_right(4)
            .and(near)
            .or(own.shift_left(4).and(middle))
            .or(right.shift_left(12).and(far)),
        left.shift_right(12)
            .and(near)
            .or(own.shift_right(4).and(middle))
            .or(right.shift_left(4).and(far)),
    ]
}

/// The rows of the middle strip.
#[inline(always)]
fn middle<V: Lanes>(evens: &[u8], odds: &[u8]) -> V {
    let low = in_every_row(0x00FF);
    V::load(evens).shift_right(4).and(low).or(V::load(odds).shift_left(4).and_not(low))
}

impl Patches {
    /// Computes `runs`, which do not overlap and have a sweep's rows above them. The sheet stays as
    /// it is.
    pub fn step(&mut self, stepper: &Stepper, sheet: &Sheet, runs: &[Run], sweep: Sweep) {
        self.offset = (SWEEP - sweep.generations) * ROW_BYTES;
        stepper.run(Step { patches: self, sheet, runs, sweep });
    }

    /// Puts the results in the sheet, and stirs what they changed. Says whether anything did.
    pub fn write_back(
        &self,
        stepper: &Stepper,
        sheet: &mut Sheet,
        runs: &[Run],
        stirred: &mut RowSet,
    ) -> bool {
        let mut has_changed = false;
        stepper.kernel.run(WriteBack {
            patches: self,
            sheet,
            runs,
            stirred,
            has_changed: &mut has_changed,
        });
        has_changed
    }

    /// Stirs what the results would change.
    pub fn foresee(&self, stepper: &Stepper, sheet: &Sheet, runs: &[Run], stirred: &mut RowSet) {
        stepper.kernel.run(Foresee { patches: self, sheet, runs, stirred });
    }

    /// Each run of a counted sweep, and a word for each four of its rows. Byte `n` of that is their
    /// live cells after `n + 1` generations. More words may follow, which mean nothing.
    #[inline(always)]
    pub fn counts<'a>(&'a self, runs: &'a [Run]) -> impl Iterator<Item = (Run, &'a [u8])> {
        laid_out(runs).map(|(run, start)| (run, &self.counts[start..]))
    }

    /// The groups of a run's results, if its patch starts at `start`. The last may reach beyond it.
    #[inline(always)]
    fn results(&self, run: Run, start: usize) -> impl Iterator<Item = Results<'_>> {
        let (start, length) =
            (start + self.offset, (run.rows() * ROW_BYTES).next_multiple_of(GROUP_BYTES));
        let [evens, odds] =
            [0, 1].map(|parity| self.cells[parity][start..start + length].as_chunks().0);
        let left = (0..run.rows()).step_by(GROUP_ROWS).map(move |row| run.rows() - row);
        evens.iter().zip(odds).zip(left).map(|((evens, odds), left)| Results { evens, odds, left })
    }
}

/// A group of a run's rows, a sweep on.
struct Results<'a> {
    evens: &'a Group,
    odds: &'a Group,
    /// The run's rows from its first on.
    left: usize,
}

type Group = [u8; GROUP_BYTES];

impl Results<'_> {
    /// The cells that differ from `old`.
    #[inline(always)]
    fn flips<V: Lanes>(&self, old: &Group) -> Group {
        let (inside, mut flips) = (first_rows_of_group(self.left), [0; _]);
        for at in (0..GROUP_BYTES).step_by(V::BYTES) {
            let new = middle::<V>(&self.evens[at..], &self.odds[at..]);
            new.xor(V::load(&old[at..])).and(V::load(&inside[at..])).store(&mut flips[at..]);
        }
        flips
    }
}

struct Step<'a, 'm> {
    patches: &'a mut Patches,
    sheet: &'a Sheet<'m>,
    runs: &'a [Run],
    sweep: Sweep,
}

impl Stepping for Step<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        let Self {
            patches: Patches { cells, allowed, countable, counts, upcoming, .. },
            sheet,
            runs,
            sweep,
        } = self;
        let length: usize = runs.iter().map(|&run| patch_bytes(run)).sum();
        let lengthen =
            |bytes: &mut Vec<u8>| bytes.resize(bytes.len().max(length + 4 * GROUP_BYTES), 0);
        cells.iter_mut().for_each(lengthen);
        gather::<V>(cells, sheet, runs);
        if let Some(walls) = sweep.walls {
            allowed.iter_mut().for_each(lengthen);
            mark_walls::<V>(allowed, walls, runs);
        }
        // Only a block on a board's last row or column can end inside a strip or four rows.
        let is_ragged =
            |area: &Rect| area.right() % STRIP_WIDTH as i64 != 0 || area.bottom() % 4 != 0;
        let ragged = sweep.counted.filter(is_ragged);
        if let Some(area) = ragged {
            lengthen(countable);
            mark_countable::<V>(countable, area, runs);
        }
        if sweep.counted.is_some() {
            lengthen(counts);
        }

        let [evens, odds] = cells;
        let length = length.next_multiple_of(V::BYTES);
        for generation in 1..=sweep.generations {
            let fetched = upcoming.len().saturating_sub(length / V::BYTES / 2);
            step_once::<V, C>(circuit, evens, odds, length, &upcoming[fetched..]);
            upcoming.truncate(fetched);
            if sweep.walls.is_some() {
                keep_only::<V>(&mut evens[..length], &allowed[0][generation * ROW_BYTES..]);
                keep_only::<V>(&mut odds[..length], &allowed[1][generation * ROW_BYTES..]);
            }
            if sweep.counted.is_some() {
                let start = (SWEEP - generation) * ROW_BYTES;
                let countable = ragged.map(|_| &countable[..]);
                count::<V>(
                    &mut counts[..length],
                    [&evens[start..], &odds[start..]],
                    countable,
                    generation,
                );
            }
        }
    }
}

/// Each patch may write a little beyond its end, where the next then starts.
#[inline(always)]
fn gather<V: Lanes>([evens, odds]: &mut [Vec<u8>; 2], sheet: &Sheet, runs: &[Run]) {
    let (evens, odds) = (&mut evens[..], &mut odds[..]);
    for (run, start) in laid_out(runs) {
        let (strip, top) = (usize::from(run.strip), (usize::from(run.top) - SWEEP) * ROW_BYTES);
        let (length, strips) = (patch_bytes(run).next_multiple_of(GROUP_BYTES), &sheet.strips);
        let left = strips.get(strip.wrapping_sub(1))[top..][..length].as_chunks::<GROUP_BYTES>().0;
        let own = strips.get(strip)[top..][..length].as_chunks::<GROUP_BYTES>().0;
        let right = strips.get(strip + 1)[top..][..length].as_chunks::<GROUP_BYTES>().0;
        let evens = evens[start..][..length].as_chunks_mut::<GROUP_BYTES>().0;
        let odds = odds[start..][..length].as_chunks_mut::<GROUP_BYTES>().0;
        for group in 0..length / GROUP_BYTES {
            for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                let [even, odd] = spread::<V>(
                    V::load(&left[group][at..]),
                    V::load(&own[group][at..]),
                    V::load(&right[group][at..]),
                );
                even.store(&mut evens[group][at..]);
                odd.store(&mut odds[group][at..]);
            }
        }
    }
}

#[inline(always)]
fn mark_walls<V: Lanes>([evens, odds]: &mut [Vec<u8>; 2], walls: Rect, runs: &[Run]) {
    let (columns, rows) =
        (walls.x + 16..walls.right() + 16, walls.y as usize..walls.bottom() as usize);
    for (run, start) in laid_out(runs) {
        let strip = usize::from(run.strip);
        let [even, odd] = spread::<V>(
            in_every_row(field_of(columns.clone(), strip)),
            in_every_row(field_of(columns.clone(), strip + 1)),
            in_every_row(field_of(columns.clone(), strip + 2)),
        );
        for at in (0..patch_bytes(run)).step_by(V::BYTES) {
            let inside = rows_within::<V>(&rows, usize::from(run.top) - SWEEP + at / ROW_BYTES);
            even.and(inside).store(&mut evens[start + at..]);
            odd.and(inside).store(&mut odds[start + at..]);
        }
    }
}

#[inline(always)]
fn mark_countable<V: Lanes>(countable: &mut [u8], area: Rect, runs: &[Run]) {
    let rows = area.y as usize..area.bottom() as usize;
    for (run, start) in laid_out(runs) {
        let columns = in_every_row::<V>(field_of(area.x..area.right(), run.strip.into()));
        for at in (0..patch_bytes(run)).step_by(V::BYTES) {
            let inside = rows_within(&rows, usize::from(run.top) + at / ROW_BYTES);
            columns.and(inside).store(&mut countable[start + at..]);
        }
    }
}

/// The inner loop. An even column lies between the odd one of the same bit and that of the bit before.
#[inline(always)]
fn step_once<V: Lanes, C: Circuit>(
    circuit: &C,
    evens: &mut [u8],
    odds: &mut [u8],
    length: usize,
    upcoming: &[usize],
) {
    let (reach, mut upcoming) = (2 * V::BYTES + 2 * ROW_BYTES, upcoming.iter());
    let length = length.next_multiple_of(2 * V::BYTES) + 2 * ROW_BYTES;
    let (mut evens, mut odds) = (&mut evens[..length], &mut odds[..length]);
    while evens.len() >= reach && odds.len() >= reach {
        for at in [0, V::BYTES] {
            let (even, odd) = (Trio::<V>::down(&evens[at..]), Trio::down(&odds[at..]));
            let [next_even, next_odd] =
                circuit.next_pair([odd.shifted_left(), even, odd, even.shifted_right()]);
            next_even.store(&mut evens[at..]);
            next_odd.store(&mut odds[at..]);
        }
        upcoming.next().copied().into_iter().for_each(prefetch);
        (evens, odds) = (&mut evens[2 * V::BYTES..], &mut odds[2 * V::BYTES..]);
    }
}

#[inline(always)]
fn keep_only<V: Lanes>(cells: &mut [u8], allowed: &[u8]) {
    for (cells, allowed) in cells.chunks_exact_mut(V::BYTES).zip(allowed.chunks_exact(V::BYTES)) {
        V::load(cells).and(V::load(allowed)).store(cells);
    }
}

#[inline(always)]
fn count<V: Lanes>(
    counts: &mut [u8],
    [evens, odds]: [&[u8]; 2],
    countable: Option<&[u8]>,
    generation: usize,
) {
    let (earlier, shift) =
        (V::splat(if generation == 1 { 0 } else { u64::MAX }), 8 * (generation as u32 - 1));
    let cells = evens.chunks_exact(V::BYTES).zip(odds.chunks_exact(V::BYTES));
    for (index, (counts, (evens, odds))) in counts.chunks_exact_mut(V::BYTES).zip(cells).enumerate()
    {
        let mut cells = middle::<V>(evens, odds);
        if let Some(countable) = countable {
            cells = cells.and(V::load(&countable[index * V::BYTES..]));
        }
        V::load(counts).and(earlier).or(cells.count_lanes().shift_left(shift)).store(counts);
    }
}

struct WriteBack<'a, 'm> {
    patches: &'a Patches,
    sheet: &'a mut Sheet<'m>,
    runs: &'a [Run],
    stirred: &'a mut RowSet,
    has_changed: &'a mut bool,
}

impl Routine for WriteBack<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { patches, sheet: Sheet { strips, .. }, runs, stirred, has_changed } = self;
        let mut changed_rows = 0;
        for (run, start) in laid_out(runs) {
            let (strip, top) = (usize::from(run.strip), usize::from(run.top));
            if !strips.has_buffer(strip) && stays_dead::<V>(patches.results(run, start)) {
                continue;
            }
            let groups = strips.get_mut(strip)[top * ROW_BYTES..].as_chunks_mut::<GROUP_BYTES>().0;
            for (index, (results, group)) in patches.results(run, start).zip(groups).enumerate() {
                let flips = results.flips::<V>(group);
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    V::load(&group[at..]).xor(V::load(&flips[at..])).store(&mut group[at..]);
                }
                let changes = Changes::of::<V>(&flips);
                changed_rows |= changes.0[1];
                stirred.stir(strip, top + index * GROUP_ROWS, changes);
            }
        }
        *has_changed = changed_rows != 0;
    }
}

#[inline(always)]
fn stays_dead<'a, V: Lanes>(results: impl Iterator<Item = Results<'a>>) -> bool {
    for results in results {
        if results.flips::<V>(&[0; _]) != [0; _] {
            return false;
        }
    }
    true
}

struct Foresee<'a, 'm> {
    patches: &'a Patches,
    sheet: &'a Sheet<'m>,
    runs: &'a [Run],
    stirred: &'a mut RowSet,
}

impl Routine for Foresee<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for (run, start) in laid_out(self.runs) {
            let (strip, top) = (usize::from(run.strip), usize::from(run.top));
            let groups = self.sheet.strips.get(strip)[top * ROW_BYTES..].as_chunks().0;
            for (index, (results, group)) in
                self.patches.results(run, start).zip(groups).enumerate()
            {
                self.stirred.stir(
                    strip,
                    top + index * GROUP_ROWS,
                    Changes::of::<V>(&results.flips::<V>(group)),
                );
            }
        }
    }
}
