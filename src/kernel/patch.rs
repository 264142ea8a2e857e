//! The sparse kernel: a sweep of scattered runs of a sheet.
//!
//! A *patch* is a run with its margins: half a strip on each side, and a sweep's rows above and
//! below. All patches are laid end to end, and stepped as one long strip; the margins keep them
//! apart. Per cell this costs nearly three times what a tile does, but a glider is a few vectors.
//!
//! A patch's 32 columns are two fields, of the even and of the odd ones. A generation writes each row
//! over the one above it, which is no longer needed, so the cells move up a row each time.

use super::circuit::Buffers;
use super::lanes::{Lanes, Routine, prefetch};
use super::life::{self, Trio};
use super::runs::{RowSet, Run, strips_over};
use super::strip::*;
use super::{SWEEP, Sheet, Stepper};
use crate::cells::Rect;

/// What a sweep needs besides the runs.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// At most [`SWEEP`].
    pub generations: usize,
    /// The only cells that may live, if there are others.
    pub walls: Option<Rect>,
    /// The cells whose results can be right. A run is a whole strip wide, so it may reach further,
    /// where a false change would keep a settled board awake for ever.
    pub valid: Rect,
    /// The cells to count, if any. Every run must then start and end at a multiple of four rows.
    pub counted: Option<Rect>,
    /// Whether those that change are counted, as well as those that live.
    pub counts_flips: bool,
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
    /// For each four rows, a byte for each generation: how many cells lived, and how many changed.
    counts: [Vec<u8>; 2],
    /// The cells a generation ago, as in a strip, if changes are counted.
    previous: Vec<u8>,
    /// How far down its patch a run now starts.
    offset: usize,
    /// The columns whose results are kept.
    valid: Columns,
    /// Cache lines to fetch, one with each two vectors, so that the wait hides behind the work.
    pub upcoming: Vec<usize>,
}

/// A range of columns, as the fields that it takes of its first and last strips.
#[derive(Clone, Copy, Default)]
struct Columns {
    ends: [(usize, u16); 2],
}

impl Columns {
    fn of(area: Rect) -> Self {
        let strips = strips_over(area);
        let end = |strip: usize| (strip, field_of(area.x..area.right(), strip));
        Self { ends: [end(strips.start), end(strips.end.saturating_sub(1))] }
    }

    /// Those that lie in a strip, which must not be beyond the ends.
    #[inline(always)]
    fn field_in(self, strip: usize) -> u16 {
        let [(first, first_field), (last, last_field)] = self.ends;
        let field = if strip == first { first_field } else { u16::MAX };
        if strip == last { last_field } else { field }
    }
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
    let (near, far) = (in_every_row::<V>(0x000F), in_every_row::<V>(0xF000));
    [
        near.choose(left.shift_right(4), far.choose(right.shift_left(12), own.shift_left(4))),
        near.choose(left.shift_right(12), far.choose(right.shift_left(4), own.shift_right(4))),
    ]
}

/// The rows of the middle strip.
#[inline(always)]
pub fn middle<V: Lanes>(evens: &[u8], odds: &[u8]) -> V {
    in_every_row::<V>(0x00FF).choose(V::load(evens).shift_right(4), V::load(odds).shift_left(4))
}

impl Patches {
    /// Computes `runs`, which do not overlap and have a sweep's rows above them. The sheet stays as
    /// it is.
    pub fn step(&mut self, stepper: &Stepper, sheet: &Sheet, runs: &[Run], sweep: Sweep) {
        self.offset = (SWEEP - sweep.generations) * ROW_BYTES;
        self.valid = Columns::of(sweep.valid);
        stepper.kernel.run(StepPatches { patches: self, stepper, sheet, runs, sweep });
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
    pub fn stir_changes(
        &self,
        stepper: &Stepper,
        sheet: &Sheet,
        runs: &[Run],
        stirred: &mut RowSet,
    ) {
        stepper.kernel.run(StirChanges { patches: self, sheet, runs, stirred });
    }

    /// Each run of a counted sweep, and a word for each four of its rows. Byte `n` of that is their
    /// count of one `kind` after `n + 1` generations. More words may follow, which mean nothing.
    #[inline(always)]
    pub fn counts<'a>(
        &'a self,
        runs: &'a [Run],
        kind: usize,
    ) -> impl Iterator<Item = (Run, &'a [u8])> {
        laid_out(runs).map(move |(run, start)| (run, &self.counts[kind][start..]))
    }

    /// The even and odd fields of the results, each run's from where its patch starts.
    #[inline(always)]
    fn results(&self) -> Results<'_> {
        let evens = &self.cells[0][self.offset..];
        Results { evens, odds: &self.cells[1][self.offset..][..evens.len()] }
    }
}

#[derive(Clone, Copy)]
struct Results<'a> {
    evens: &'a [u8],
    odds: &'a [u8],
}

type Group = [u8; GROUP_BYTES];

impl Results<'_> {
    /// The cells of the group at byte `start` that differ from `old`, in its first `rows` rows and
    /// in `columns`.
    #[inline(always)]
    fn flips<V: Lanes>(self, start: usize, rows: usize, columns: V, old: &[u8]) -> Group {
        let (evens, odds) =
            (&self.evens[start..][..GROUP_BYTES], &self.odds[start..][..GROUP_BYTES]);
        let (inside, mut flips) = (first_rows_of_group(rows), [0; _]);
        for at in (0..GROUP_BYTES).step_by(V::BYTES) {
            let new = middle::<V>(&evens[at..], &odds[at..]);
            let kept = V::load(&inside[at..]).and(columns);
            new.xor(V::load(&old[at..])).and(kept).store(&mut flips[at..]);
        }
        flips
    }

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

struct StepPatches<'a, 'm> {
    patches: &'a mut Patches,
    stepper: &'a Stepper,
    sheet: &'a Sheet<'m>,
    runs: &'a [Run],
    sweep: Sweep,
}

impl Routine for StepPatches<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self {
            patches:
                Patches {
                    cells, allowed, countable, counts: [counts, flips], previous, upcoming, ..
                },
            stepper,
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
        let counts_flips = sweep.counted.is_some() && sweep.counts_flips;
        if counts_flips {
            [&mut *flips, &mut *previous].into_iter().for_each(lengthen);
            for at in (0..length).step_by(V::BYTES) {
                let start = at + SWEEP * ROW_BYTES;
                middle::<V>(&cells[0][start..], &cells[1][start..]).store(&mut previous[at..]);
            }
        }

        let [evens, odds] = cells;
        let length = length.next_multiple_of(V::BYTES);
        let programs = stepper.programs(2 * length / V::BYTES * sweep.generations);
        for generation in 1..=sweep.generations {
            let fetched = upcoming.len().saturating_sub(length / V::BYTES / 2);
            if let Some(programs) = &programs {
                upcoming[fetched..].iter().copied().for_each(prefetch);
                let buffers = Buffers { written: [evens, odds], read: [&[]; _] };
                programs.patch().run(buffers, length);
            } else {
                step_life::<V>(evens, odds, length, &upcoming[fetched..]);
            }
            upcoming.truncate(fetched);
            if sweep.walls.is_some() {
                keep_only::<V>(&mut evens[..length], &allowed[0][generation * ROW_BYTES..]);
                keep_only::<V>(&mut odds[..length], &allowed[1][generation * ROW_BYTES..]);
            }
            if sweep.counted.is_some() {
                let start = (SWEEP - generation) * ROW_BYTES;
                let (cells, countable) =
                    ([&evens[start..], &odds[start..]], ragged.map(|_| &countable[..]));
                count::<V>(&mut counts[..length], cells, None, countable, generation);
                if counts_flips {
                    count::<V>(&mut flips[..length], cells, Some(previous), countable, generation);
                }
            }
        }
    }
}

/// Each patch may write a little beyond its end, where the next then starts.
#[inline(always)]
fn gather<V: Lanes>([evens, odds]: &mut [Vec<u8>; 2], sheet: &Sheet, runs: &[Run]) {
    let (odds, evens, strips) = (&mut odds[..evens.len()], &mut evens[..], &sheet.strips);
    for (run, start) in laid_out(runs) {
        let (strip, top) = (usize::from(run.strip), (usize::from(run.top) - SWEEP) * ROW_BYTES);
        let (left, own, right) =
            (strips.get(strip.wrapping_sub(1)), strips.get(strip), strips.get(strip + 1));
        let mut done = 0;
        while done < patch_bytes(run) {
            let (from, to) = (top + done..top + done + GROUP_BYTES, start + done);
            let (left, own, right) = (&left[from.clone()], &own[from.clone()], &right[from]);
            let (evens, odds) = (&mut evens[to..][..GROUP_BYTES], &mut odds[to..][..GROUP_BYTES]);
            for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                let [even, odd] =
                    spread::<V>(V::load(&left[at..]), V::load(&own[at..]), V::load(&right[at..]));
                even.store(&mut evens[at..]);
                odd.store(&mut odds[at..]);
            }
            done += GROUP_BYTES;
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

/// An even column lies between the odd one of the same bit and that of the bit before.
#[inline(always)]
pub fn step_vector<V: Lanes>(evens: &mut [u8], odds: &mut [u8]) {
    let (even, odd) = (Trio::<V>::down(evens), Trio::down(odds));
    let [next_even, next_odd] =
        life::next_pair([odd.shifted_left(), even, odd, even.shifted_right()]);
    next_even.store(evens);
    next_odd.store(odds);
}

/// The inner loop.
#[inline(always)]
fn step_life<V: Lanes>(evens: &mut [u8], odds: &mut [u8], length: usize, upcoming: &[usize]) {
    let (reach, mut upcoming) = (2 * V::BYTES + 2 * ROW_BYTES, upcoming.iter());
    let length = length.next_multiple_of(2 * V::BYTES) + 2 * ROW_BYTES;
    let (mut evens, mut odds) = (&mut evens[..length], &mut odds[..length]);
    while evens.len() >= reach && odds.len() >= reach {
        for at in [0, V::BYTES] {
            step_vector::<V>(&mut evens[at..], &mut odds[at..]);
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

/// Counts the live cells, or those that differ from `previous`, which they then replace.
#[inline(always)]
fn count<V: Lanes>(
    counts: &mut [u8],
    [evens, odds]: [&[u8]; 2],
    mut previous: Option<&mut [u8]>,
    countable: Option<&[u8]>,
    generation: usize,
) {
    let (earlier, shift) =
        (V::splat(if generation == 1 { 0 } else { u64::MAX }), 8 * (generation as u32 - 1));
    let cells = evens.chunks_exact(V::BYTES).zip(odds.chunks_exact(V::BYTES));
    for (index, (counts, (evens, odds))) in counts.chunks_exact_mut(V::BYTES).zip(cells).enumerate()
    {
        let mut cells = middle::<V>(evens, odds);
        if let Some(previous) = &mut previous {
            let previous = &mut previous[index * V::BYTES..];
            let flips = cells.xor(V::load(previous));
            cells.store(previous);
            cells = flips;
        }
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
        let (results, mut is_changed) = (patches.results(), false);
        for (run, start) in laid_out(runs) {
            let (strip, top, rows) = (usize::from(run.strip), usize::from(run.top), run.rows());
            let columns = in_every_row::<V>(patches.valid.field_in(strip));
            if !strips.has_buffer(strip) && results.are_dead(start, rows, columns) {
                continue;
            }
            let (cells, mut row) = (strips.get_mut(strip), 0);
            let mut stirrer = stirred.stirrer(strip, top);
            while row < rows {
                let group = &mut cells[(top + row) * ROW_BYTES..][..GROUP_BYTES];
                let flips = results.flips(start + row * ROW_BYTES, rows - row, columns, group);
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    V::load(&group[at..]).xor(V::load(&flips[at..])).store(&mut group[at..]);
                }
                is_changed |= stirrer.stir::<V>(&flips);
                row += GROUP_ROWS;
            }
        }
        *has_changed = is_changed;
    }
}

struct StirChanges<'a, 'm> {
    patches: &'a Patches,
    sheet: &'a Sheet<'m>,
    runs: &'a [Run],
    stirred: &'a mut RowSet,
}

impl Routine for StirChanges<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for (run, start) in laid_out(self.runs) {
            let (strip, top) = (usize::from(run.strip), usize::from(run.top));
            let (cells, mut stirrer) =
                (self.sheet.strips.get(strip), self.stirred.stirrer(strip, top));
            let columns = in_every_row::<V>(self.patches.valid.field_in(strip));
            for row in (0..run.rows()).step_by(GROUP_ROWS) {
                let (start, old) = (start + row * ROW_BYTES, &cells[(top + row) * ROW_BYTES..]);
                let flips = self.patches.results().flips(start, run.rows() - row, columns, old);
                stirrer.stir::<V>(&flips);
            }
        }
    }
}
