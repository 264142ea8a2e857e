//! Copies runs out of a sheet into patches, steps the patches, and counts their cells.

use super::{Patches, Sweep, SweepComparison, laid_out, middle, patch_bytes, widen_to_patch};
use crate::cells::Rect;
use crate::kernel::circuit::{Buffers, Programs};
use crate::kernel::lanes::{Lanes, Routine, prefetch};
use crate::kernel::life::{self, Trio};
use crate::kernel::sparse::strip::*;
use crate::kernel::{CellStepper, Run, SWEEP, Sheet};

/// The routine behind [`Patches::step`].
pub(super) struct StepPatches<'a, 'm> {
    pub patches: &'a mut Patches,
    pub stepper: &'a CellStepper,
    pub sheet: &'a Sheet<'m>,
    pub runs: &'a [Run],
    pub sweep: Sweep,
    pub comparison: Option<&'a mut SweepComparison>,
}

impl Routine for StepPatches<'_, '_> {
    /// Takes one sweep of the sparse kernel. It copies the active rows of a sheet and their margins
    /// into patches, and advances those generation by generation. After each generation it kills
    /// the cells beyond any walls, and counts or compares the cells if asked.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self {
            patches:
                Patches {
                    cells: [evens, odds],
                    allowed,
                    countable,
                    counts: [counts, flips],
                    previous,
                    prefetch_queue,
                    ..
                },
            stepper,
            sheet,
            runs,
            sweep,
            mut comparison,
        } = self;
        let length: usize = runs.iter().map(|&run| patch_bytes(run)).sum();
        // Copy the cells into patches, and make a mask of those inside the walls.
        let (evens, odds) = (evens.fit(length), odds.fit(length));
        gather::<V>([evens, odds], sheet, runs);
        if let Some(walls) = sweep.walls {
            mark_walls::<V>(allowed.each_mut().map(|buffer| buffer.fit(length)), walls, runs);
        }
        // Only a block on a board's last row or column can end inside a strip or four rows.
        let is_ragged =
            |area: &Rect| area.right() % STRIP_WIDTH as i64 != 0 || area.bottom() % 4 != 0;
        let ragged = sweep.counted.filter(is_ragged);
        if let Some(area) = ragged {
            mark_countable::<V>(countable.fit(length), area, runs);
        }
        // Make room for the counts. Counting changes also takes a copy of the starting cells.
        if sweep.counted.is_some() {
            counts.fit(length);
        }
        let counts_flips = sweep.counted.is_some() && sweep.counts_flips;
        if counts_flips {
            flips.fit(length);
            let previous = previous.fit(length);
            for at in (0..length).step_by(V::BYTES) {
                let start = at + SWEEP * ROW_BYTES;
                middle::<V>(&evens[start..], &odds[start..]).store(&mut previous[at..]);
            }
        }

        if let Some(comparison) = &mut comparison {
            comparison.undo_changes::<V>([evens, odds], runs, length);
        }

        // Step all the patches together, one generation at a time.
        let length = length.next_multiple_of(V::BYTES);
        let programs = stepper.programs(2 * length / V::BYTES * sweep.generations);
        let programs = programs.as_deref();
        if let Some(comparison) = &mut comparison {
            comparison.compare::<V>([evens, odds], runs, length, 0);
        }
        for generation in 1..=sweep.generations {
            // The cells have moved up one row per generation, so the masks are read that much
            // lower.
            let moved = generation * ROW_BYTES;
            let allowed = sweep.walls.map(|_| [&allowed[0][moved..], &allowed[1][moved..]]);
            // Each generation prefetches addresses from the end of the list, and then removes them.
            let fetched = prefetch_queue.len().saturating_sub(length / V::BYTES / 2);
            step_once::<V>([evens, odds], length, programs, allowed, &prefetch_queue[fetched..]);
            prefetch_queue.truncate(fetched);
            if let Some(comparison) = &mut comparison
                && generation < SWEEP
            {
                let [earlier_evens, earlier_odds] = &mut comparison.earlier;
                step_once::<V>([earlier_evens, earlier_odds], length, programs, allowed, &[]);
                comparison.compare::<V>([evens, odds], runs, length, generation);
            }
            if sweep.counted.is_some() {
                let start = (SWEEP - generation) * ROW_BYTES;
                let cells = [&evens[start..], &odds[start..]];
                let countable = ragged.map(|_| &countable[..]);
                count::<V>(&mut counts[..length], cells, None, countable, generation);
                if counts_flips {
                    count::<V>(&mut flips[..length], cells, Some(previous), countable, generation);
                }
            }
        }
    }
}

/// Steps the first `length` bytes of some patches by one generation, and kills the cells outside
/// the mask `allowed`, if there is one. `programs` is the code for the rule, or `None` for Life.
#[inline(always)]
fn step_once<V: Lanes>(
    [evens, odds]: [&mut [u8]; 2],
    length: usize,
    programs: Option<&Programs>,
    allowed: Option<[&[u8]; 2]>,
    prefetch_queue: &[usize],
) {
    if let Some(programs) = programs {
        for &address in prefetch_queue {
            prefetch(address);
        }
        programs.patch().run(Buffers { written: [evens, odds], read: [&[]; _] }, length);
    } else {
        step_life::<V>(evens, odds, length, prefetch_queue);
    }
    if let Some([allowed_evens, allowed_odds]) = allowed {
        keep_only::<V>(&mut evens[..length], allowed_evens);
        keep_only::<V>(&mut odds[..length], allowed_odds);
    }
}

/// Copies each range of active rows, with its margins, from the sheet into its patch. It copies 32
/// rows at a time, and so may write beyond the patch's end. The next patch then overwrites the
/// excess.
#[inline(always)]
fn gather<V: Lanes>([evens, odds]: [&mut [u8]; 2], sheet: &Sheet, runs: &[Run]) {
    let odds = &mut odds[..evens.len()];
    let strips = &sheet.strips;
    for (run, start) in laid_out(runs) {
        let strip = usize::from(run.strip);
        let top = (usize::from(run.top) - SWEEP) * ROW_BYTES;
        let (left, own, right) =
            (strips.get(strip.wrapping_sub(1)), strips.get(strip), strips.get(strip + 1));
        let mut done = 0;
        while done < patch_bytes(run) {
            let from = top + done..top + done + GROUP_BYTES;
            let to = start + done;
            let (left, own, right) = (&left[from.clone()], &own[from.clone()], &right[from]);
            let (evens, odds) = (&mut evens[to..][..GROUP_BYTES], &mut odds[to..][..GROUP_BYTES]);
            for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                let [even, odd] = widen_to_patch::<V>(
                    V::load(&left[at..]),
                    V::load(&own[at..]),
                    V::load(&right[at..]),
                );
                even.store(&mut evens[at..]);
                odd.store(&mut odds[at..]);
            }
            done += GROUP_BYTES;
        }
    }
}

/// Fills two buffers, laid out like the patches, with a mask of the cells inside `walls`.
#[inline(always)]
fn mark_walls<V: Lanes>([evens, odds]: [&mut [u8]; 2], walls: Rect, runs: &[Run]) {
    // The columns are moved right by one strip, so that the strip left of strip 0 has a number.
    let columns = walls.x + STRIP_WIDTH as i64..walls.right() + STRIP_WIDTH as i64;
    let rows = walls.y as usize..walls.bottom() as usize;
    for (run, start) in laid_out(runs) {
        let strip = usize::from(run.strip);
        let [even, odd] = widen_to_patch::<V>(
            in_every_row(halfword_of(columns.clone(), strip)),
            in_every_row(halfword_of(columns.clone(), strip + 1)),
            in_every_row(halfword_of(columns.clone(), strip + 2)),
        );
        for at in (0..patch_bytes(run)).step_by(V::BYTES) {
            let inside = rows_within::<V>(&rows, usize::from(run.top) - SWEEP + at / ROW_BYTES);
            even.and(inside).store(&mut evens[start + at..]);
            odd.and(inside).store(&mut odds[start + at..]);
        }
    }
}

/// Fills `countable` with a mask of each run's cells that lie in `area`, as strip rows.
#[inline(always)]
fn mark_countable<V: Lanes>(countable: &mut [u8], area: Rect, runs: &[Run]) {
    let rows = area.y as usize..area.bottom() as usize;
    for (run, start) in laid_out(runs) {
        let columns = in_every_row::<V>(halfword_of(area.x..area.right(), run.strip.into()));
        for at in (0..patch_bytes(run)).step_by(V::BYTES) {
            let inside = rows_within(&rows, usize::from(run.top) + at / ROW_BYTES);
            columns.and(inside).store(&mut countable[start + at..]);
        }
    }
}

/// Steps one vector of patch rows under Life, and writes each result one row higher.
///
/// The neighbours of an even column are the odd columns in the same bit and in the bit before. The
/// neighbours of an odd column are the even columns in the same bit and in the bit after.
#[inline(always)]
pub fn step_vector<V: Lanes>(evens: &mut [u8], odds: &mut [u8]) {
    let (even, odd) = (Trio::<V>::down(evens), Trio::down(odds));
    let [next_even, next_odd] =
        life::next_pair([odd.shifted_left(), even, odd, even.shifted_right()]);
    next_even.store(evens);
    next_odd.store(odds);
}

/// Steps the first `length` bytes of the patches by one generation of Life. This is the sparse
/// kernel's inner loop. It prefetches one address of `prefetch_queue` for every two vectors.
#[inline(always)]
fn step_life<V: Lanes>(evens: &mut [u8], odds: &mut [u8], length: usize, prefetch_queue: &[usize]) {
    // An iteration reads two vectors and the two rows below them.
    let reach = 2 * V::BYTES + 2 * ROW_BYTES;
    let mut prefetch_queue = prefetch_queue.iter();
    let length = length.next_multiple_of(2 * V::BYTES) + 2 * ROW_BYTES;
    let (mut evens, mut odds) = (&mut evens[..length], &mut odds[..length]);
    while evens.len() >= reach && odds.len() >= reach {
        for at in [0, V::BYTES] {
            step_vector::<V>(&mut evens[at..], &mut odds[at..]);
        }
        if let Some(&address) = prefetch_queue.next() {
            prefetch(address);
        }
        (evens, odds) = (&mut evens[2 * V::BYTES..], &mut odds[2 * V::BYTES..]);
    }
}

/// Kills the cells whose bits are clear in the mask `allowed`.
#[inline(always)]
fn keep_only<V: Lanes>(cells: &mut [u8], allowed: &[u8]) {
    for (cells, allowed) in cells.chunks_exact_mut(V::BYTES).zip(allowed.chunks_exact(V::BYTES)) {
        V::load(cells).and(V::load(allowed)).store(cells);
    }
}

/// Counts the cells of every four rows, and stores the count in byte `generation - 1` of their word
/// in `counts`.
///
/// Without `previous`, the live cells are counted. With it, the cells that differ from `previous`
/// are counted, and `previous` is updated to the current cells.
#[inline(always)]
fn count<V: Lanes>(
    counts: &mut [u8],
    [evens, odds]: [&[u8]; 2],
    mut previous: Option<&mut [u8]>,
    countable: Option<&[u8]>,
    generation: usize,
) {
    // The first generation discards the counts of the sweep before.
    let earlier = V::splat(if generation == 1 { 0 } else { u64::MAX });
    let shift = 8 * (generation as u32 - 1);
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
