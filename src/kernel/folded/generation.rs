//! The inner loop: one generation of a folded area. Each row is written in place, or over one above
//! it that is no longer needed.

use std::ops::Range;

use super::layout::Folded;
use crate::kernel::Upcoming;
use crate::kernel::circuit::{Buffers, Programs};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::{self, Trio};
use crate::kernel::strip::{ROW_BYTES, STRIP_WIDTH, first_rows, in_every_row};

/// Starts a generation by giving the outer vectors their neighbours.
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

/// Computes some `rows` under any rule but Life.
pub fn step_by_program(
    programs: &Programs,
    folded: &mut Folded,
    rows: Range<usize>,
    upcoming: &mut Upcoming,
) {
    let program = programs.folded();
    let (width, stride, vector_bytes) = (folded.width, folded.stride(), folded.vector_bytes);
    let slots = folded.old_slots();
    for row in rows {
        let (next, old) = slots[row * stride..].split_at_mut(stride);
        let written = [&mut next[vector_bytes..], &mut []];
        let read = [old, &old[stride..], &old[2 * stride..], &[]];
        program.run(Buffers { written, read }, width * vector_bytes);
        upcoming.fetch(width / STRIP_WIDTH);
    }
}

/// Computes some `rows` under Life. They must be taken in order, from the first.
pub struct StepLife<'a> {
    pub folded: &'a mut Folded,
    pub rows: Range<usize>,
    pub upcoming: &'a mut Upcoming,
}

impl Routine for StepLife<'_> {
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
            let mut rows = Rows { own, below, differences };
            let mut behind = [rows.trio::<V>(0), rows.trio(1)];
            for first in (0..width).step_by(STRIP_WIDTH) {
                let mut part = rows.part::<V>(first);
                part.step_eight(1, &mut behind);
                part.step_eight(9, &mut behind);
                self.upcoming.fetch_a_line();
            }
        }
    }
}

/// Above a rectangle's first row is the last of the one in the field before, and so on below.
#[inline(always)]
fn wrap_ends<V: Lanes>(slots: &mut [u8], stride: usize, height: usize) {
    let (above, rest) = slots.split_at_mut(stride);
    let (rows, below) = rest.split_at_mut(height * stride);
    let (first, last) = (&rows[..stride], &rows[(height - 1) * stride..]);
    let (first_field, but_last) = (first_rows::<V>(1), first_rows::<V>(V::BYTES / ROW_BYTES - 1));
    for at in (0..stride - 2 * V::BYTES).step_by(STRIP_WIDTH * V::BYTES) {
        let span = at..at + (STRIP_WIDTH + 2) * V::BYTES;
        let (first, last) = (&first[span.clone()], &last[span.clone()]);
        let (above, below) = (&mut above[span.clone()], &mut below[span]);
        for at in (1..=STRIP_WIDTH).map(|vector| vector * V::BYTES) {
            let (moved, wrapped) =
                (V::load(&last[at - ROW_BYTES..]), V::load(&last[at + V::BYTES - ROW_BYTES..]));
            moved.and_not(first_field).or(wrapped.and(first_field)).store(&mut above[at..]);
            let (moved, wrapped) =
                (V::load(&first[at + ROW_BYTES..]), V::load(&first[at + ROW_BYTES - V::BYTES..]));
            moved.and(but_last).or(wrapped.and_not(but_last)).store(&mut below[at..]);
        }
    }
}

/// Left of a rectangle's first column is the last of the one in the bit before, and so on the right.
#[inline(always)]
fn wrap_sides<V: Lanes>(slot: &mut [u8]) {
    let beyond = slot.len() - V::BYTES;
    let (first, last) = (V::load(&slot[V::BYTES..]), V::load(&slot[beyond - V::BYTES..]));
    // Each field is rotated by a bit.
    let lowest = in_every_row::<V>(1);
    last.shift_left(1).and_not(lowest).or(last.shift_right(15).and(lowest)).store(slot);
    let highest = in_every_row::<V>(1 << 15);
    let rotated = first.shift_right(1).and_not(highest).or(first.shift_left(15).and(highest));
    rotated.store(&mut slot[beyond..]);
}

/// The slots around one row. Vector 0 of each is left of the first to compute.
struct Rows<'a> {
    own: &'a mut [u8],
    below: &'a [u8],
    /// Where `own` differs from the old row above it. Keeping that from the row before saves a gate.
    differences: &'a mut [u8],
}

impl Rows<'_> {
    /// Sixteen vectors with one on each side. Their known length spares every further check.
    #[inline(always)]
    fn part<V: Lanes>(&mut self, first: usize) -> Rows<'_> {
        let (start, length) = (first * V::BYTES, (STRIP_WIDTH + 2) * V::BYTES);
        Rows {
            own: &mut self.own[start..start + length],
            below: &self.below[start..start + length],
            differences: &mut self.differences[start..start + length],
        }
    }

    /// Must be called just once for each vector, since it moves `differences` on to the next row.
    #[inline(always)]
    fn trio<V: Lanes>(&mut self, vector: usize) -> Trio<V> {
        let at = vector * V::BYTES;
        let (own, below) = (V::load(&self.own[at..]), V::load(&self.below[at..]));
        let (upper, lower) = (V::load(&self.differences[at..]), own.xor(below));
        lower.store(&mut self.differences[at..]);
        Trio::from_differences([upper, lower], own)
    }

    /// Written out, because the compiler will not unroll this much, and a loop costs a tenth.
    #[inline(always)]
    fn step_eight<V: Lanes>(&mut self, first: usize, behind: &mut [Trio<V>; 2]) {
        self.step_pair(first, behind);
        self.step_pair(first + 2, behind);
        self.step_pair(first + 4, behind);
        self.step_pair(first + 6, behind);
    }

    /// Computes a vector and the next. `behind` is the trio of the one before it, and its own.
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
