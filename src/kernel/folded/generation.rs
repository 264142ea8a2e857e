//! The folded kernel's inner loop, which computes one generation. Each row is written in place, or
//! over a row above it that is no longer needed.

use std::ops::Range;

use super::layout::Folded;
use crate::kernel::PrefetchQueue;
use crate::kernel::circuit::{Buffers, Programs};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::{self, Trio};
use crate::kernel::sparse::strip::{ROW_BYTES, STRIP_WIDTH, first_rows, in_every_row};

/// A routine that starts a generation. It fills the spare rows and vectors around the folded rows
/// with the neighbours of the outermost cells.
pub struct WrapRound<'a>(pub &'a mut Folded);

impl Routine for WrapRound<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (stride, height) = (self.0.stride(), self.0.height);
        self.0.begin_generation();
        let slots = &mut self.0.old_slots()[stride..];
        wrap_ends::<V>(slots, stride, height);
        for slot in slots.chunks_exact_mut(stride) {
            wrap_sides::<V>(slot);
        }
    }
}

/// Computes the folded `rows` under a rule other than Life.
pub fn step_by_program(
    programs: &Programs,
    folded: &mut Folded,
    rows: Range<usize>,
    prefetch_queue: &mut PrefetchQueue,
) {
    let program = programs.folded();
    let width = folded.width;
    let stride = folded.stride();
    let vector_bytes = folded.vector_bytes;
    let slots = folded.old_slots();
    for row in rows {
        let (next, old) = slots[row * stride..].split_at_mut(stride);
        let written = [&mut next[vector_bytes..], &mut []];
        let read = [old, &old[stride..], &old[2 * stride..], &[]];
        program.run(Buffers { written, read }, width * vector_bytes);
        prefetch_queue.fetch(width / STRIP_WIDTH);
    }
}

/// A routine that computes the folded `rows` under Life. Within a generation, the ranges of rows
/// must be computed in order from the top.
pub struct StepFolded<'a> {
    pub folded: &'a mut Folded,
    pub rows: Range<usize>,
    pub prefetch_queue: &'a mut PrefetchQueue,
}

impl Routine for StepFolded<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let width = self.folded.width;
        let stride = (width + 2) * V::BYTES;
        let (differences, slots) = self.folded.old_slots().split_at_mut(stride);
        if self.rows.start == 0 {
            let rows = slots.chunks_exact(V::BYTES).zip(slots[stride..].chunks_exact(V::BYTES));
            for (difference, (above, own)) in differences.chunks_exact_mut(V::BYTES).zip(rows) {
                V::load(above).xor(V::load(own)).store(difference);
            }
        }
        for row in self.rows {
            let (own, below) = slots[(row + 1) * stride..].split_at_mut(stride);
            let mut rows = RowSlots { own, below, differences };
            let mut behind = [rows.trio::<V>(0), rows.trio(1)];
            for first in (0..width).step_by(STRIP_WIDTH) {
                let mut part = rows.part::<V>(first);
                part.step_eight(1, &mut behind);
                part.step_eight(9, &mut behind);
                self.prefetch_queue.fetch_a_line();
            }
        }
    }
}

/// Fills the slots above the first row and below the last. Above a rectangle's first row lies the
/// last row of the rectangle in the previous halfword, so the last row is copied with its halfwords
/// rotated by one. The first row is copied below in the opposite way.
#[inline(always)]
fn wrap_ends<V: Lanes>(slots: &mut [u8], stride: usize, height: usize) {
    let (above, rest) = slots.split_at_mut(stride);
    let (rows, below) = rest.split_at_mut(height * stride);
    let (first, last) = (&rows[..stride], &rows[(height - 1) * stride..]);
    let first_halfword = first_rows::<V>(1);
    let but_last = first_rows::<V>(V::BYTES / ROW_BYTES - 1);
    for at in (0..stride - 2 * V::BYTES).step_by(STRIP_WIDTH * V::BYTES) {
        let span = at..at + (STRIP_WIDTH + 2) * V::BYTES;
        let (first, last) = (&first[span.clone()], &last[span.clone()]);
        let (above, below) = (&mut above[span.clone()], &mut below[span]);
        for at in (1..=STRIP_WIDTH).map(|vector| vector * V::BYTES) {
            let (moved, wrapped) =
                (V::load(&last[at - ROW_BYTES..]), V::load(&last[at + V::BYTES - ROW_BYTES..]));
            moved.and_not(first_halfword).or(wrapped.and(first_halfword)).store(&mut above[at..]);
            let (moved, wrapped) =
                (V::load(&first[at + ROW_BYTES..]), V::load(&first[at + ROW_BYTES - V::BYTES..]));
            moved.and(but_last).or(wrapped.and_not(but_last)).store(&mut below[at..]);
        }
    }
}

/// Fills the spare vectors at both ends of a slot. Left of a rectangle's first column lies the last
/// column of the rectangle in the previous bit, and likewise on the right.
#[inline(always)]
fn wrap_sides<V: Lanes>(slot: &mut [u8]) {
    let beyond = slot.len() - V::BYTES;
    let (first, last) = (V::load(&slot[V::BYTES..]), V::load(&slot[beyond - V::BYTES..]));
    // Each halfword is rotated by a bit.
    let lowest = in_every_row::<V>(1);
    last.shift_left(1).and_not(lowest).or(last.shift_right(15).and(lowest)).store(slot);
    let highest = in_every_row::<V>(1 << 15);
    let rotated = first.shift_right(1).and_not(highest).or(first.shift_left(15).and(highest));
    rotated.store(&mut slot[beyond..]);
}

/// The slots that are needed to compute one row. In each, vector 0 lies left of the first vector to
/// compute.
struct RowSlots<'a> {
    own: &'a mut [u8],
    below: &'a [u8],
    /// The XOR of `own` with the old row above it. Keeping this from the previous row saves a gate.
    differences: &'a mut [u8],
}

impl RowSlots<'_> {
    /// Narrows the slots to sixteen vectors from `first` on, with one more on each side. The length
    /// is then known to the compiler, which removes all further bounds checks.
    #[inline(always)]
    fn part<V: Lanes>(&mut self, first: usize) -> RowSlots<'_> {
        let (start, length) = (first * V::BYTES, (STRIP_WIDTH + 2) * V::BYTES);
        RowSlots {
            own: &mut self.own[start..start + length],
            below: &self.below[start..start + length],
            differences: &mut self.differences[start..start + length],
        }
    }

    /// Returns the vertical trio around one vector. It must be called exactly once for each vector,
    /// because it updates `differences` for the next row.
    #[inline(always)]
    fn trio<V: Lanes>(&mut self, vector: usize) -> Trio<V> {
        let at = vector * V::BYTES;
        let (own, below) = (V::load(&self.own[at..]), V::load(&self.below[at..]));
        let (upper, lower) = (V::load(&self.differences[at..]), own.xor(below));
        lower.store(&mut self.differences[at..]);
        Trio::from_differences([upper, lower], own)
    }

    /// Computes eight vectors from `first` on. The calls are written out, because the compiler will
    /// not unroll this much, and a loop takes a tenth longer.
    #[inline(always)]
    fn step_eight<V: Lanes>(&mut self, first: usize, behind: &mut [Trio<V>; 2]) {
        self.step_pair(first, behind);
        self.step_pair(first + 2, behind);
        self.step_pair(first + 4, behind);
        self.step_pair(first + 6, behind);
    }

    /// Computes `vector` and the vector after it. `behind` holds the trios of `vector - 1` and of
    /// `vector`, and is updated for the next pair.
    #[inline(always)]
    fn step_pair<V: Lanes>(&mut self, vector: usize, behind: &mut [Trio<V>; 2]) {
        let [left, first] = *behind;
        let second = self.trio(vector + 1);
        let right = self.trio(vector + 2);
        let [next_first, next_second] = life::next_pair([left, first, second, right]);
        next_first.store(&mut self.own[vector * V::BYTES..]);
        next_second.store(&mut self.own[(vector + 1) * V::BYTES..]);
        *behind = [second, right];
    }
}
