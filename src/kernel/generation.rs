//! The inner loop: one generation of a folded area. With three-input gates each row is written over
//! the one above it, which is no longer needed. With two-input gates it is written in place.

use std::ops::Range;

use super::Stepping;
use super::circuit::{Circuit, Trio};
use super::fold::Folded;
use super::lanes::{Lanes, prefetch};
use super::strip::{ROW_BYTES, STRIP_WIDTH, first_rows};

/// The area wraps round like a torus, which does no harm where its sides are only margin.
pub struct Generation<'a> {
    pub folded: &'a mut Folded,
    /// Addresses to fetch into cache, a few with each row, so that the wait hides behind the work.
    pub upcoming: &'a [Range<usize>],
}

impl Stepping for Generation<'_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        // Three-input gates leave time for so few loads that two rows must share theirs.
        if V::HAS_TERNARY {
            self.by_rows::<V, C, 2>(circuit)
        } else {
            self.by_rows::<V, C, 1>(circuit)
        }
    }
}

impl Generation<'_> {
    #[inline(always)]
    fn by_rows<V: Lanes, C: Circuit, const ROWS: usize>(self, circuit: &C) {
        const CACHE_LINE: usize = 64;
        let Folded { width, height, .. } = *self.folded;
        let (stride, (differences, slots)) =
            ((width + 2) * V::BYTES, self.folded.slots_to_advance(V::HAS_TERNARY));
        wrap_ends::<V>(slots, stride, height);
        for slot in slots.chunks_exact_mut(stride) {
            wrap_sides::<V>(slot);
        }
        if !V::HAS_TERNARY {
            let rows = slots.chunks_exact(V::BYTES).zip(slots[stride..].chunks_exact(V::BYTES));
            for (difference, (above, own)) in differences.chunks_exact_mut(V::BYTES).zip(rows) {
                V::load(above).xor(V::load(own)).store(difference);
            }
        }

        let (mut upcoming, mut lines) = (self.upcoming.iter(), 0..0);
        for row in (0..height).step_by(ROWS) {
            let (above, rest) = slots[row * stride..].split_at_mut(stride);
            let (own, rest) = rest.split_at_mut(stride);
            let (below, rest) = rest.split_at(stride);
            let mut rows = Rows {
                above,
                own,
                below: [below, if ROWS == 2 { rest } else { below }],
                differences,
            };
            let mut behind = [rows.trios::<V, ROWS>(0), rows.trios(1)];
            for first in (0..width).step_by(STRIP_WIDTH) {
                rows.part::<V>(first).step_sixteen(circuit, &mut behind);
            }

            if lines.is_empty() {
                lines = upcoming.next().cloned().unwrap_or_default();
            }
            for _ in 0..2 * ROWS {
                prefetch(lines.start);
                lines.start += CACHE_LINE;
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
    last.rotate_fields_left().store(slot);
    first.rotate_fields_right().store(&mut slot[beyond..]);
}

/// The slots around one row, or two. Vector 0 of each is left of the first to compute.
struct Rows<'a> {
    above: &'a mut [u8],
    own: &'a mut [u8],
    below: [&'a [u8]; 2],
    /// Where `above` and `own` differ. Keeping that from the row before saves a two-input gate.
    differences: &'a mut [u8],
}

impl Rows<'_> {
    /// Sixteen vectors with one on each side. Their known length spares every further check.
    #[inline(always)]
    fn part<V: Lanes>(&mut self, first: usize) -> Rows<'_> {
        let (start, length) = (first * V::BYTES, (STRIP_WIDTH + 2) * V::BYTES);
        Rows {
            above: &mut self.above[start..start + length],
            own: &mut self.own[start..start + length],
            below: [&self.below[0][start..start + length], &self.below[1][start..start + length]],
            differences: &mut self.differences[start..start + length],
        }
    }

    /// Each vector's are asked for once.
    #[inline(always)]
    fn trios<V: Lanes, const ROWS: usize>(&mut self, vector: usize) -> [Trio<V>; ROWS] {
        let at = vector * V::BYTES;
        let (own, below) = (V::load(&self.own[at..]), V::load(&self.below[0][at..]));
        if !V::HAS_TERNARY {
            let (upper, lower) = (V::load(&self.differences[at..]), own.xor(below));
            lower.store(&mut self.differences[at..]);
            return [Trio::from_differences([upper, lower], own); ROWS];
        }
        let mut trios = [Trio::new([V::load(&self.above[at..]), own, below]); ROWS];
        trios[ROWS - 1] = Trio::new([own, below, V::load(&self.below[1][at..])]);
        trios
    }

    /// Written out, because the compiler will not unroll this much, and a loop costs a tenth.
    #[inline(always)]
    fn step_sixteen<V: Lanes, C: Circuit, const ROWS: usize>(
        mut self,
        circuit: &C,
        behind: &mut [[Trio<V>; ROWS]; 2],
    ) {
        self.step_pair(1, circuit, behind);
        self.step_pair(3, circuit, behind);
        self.step_pair(5, circuit, behind);
        self.step_pair(7, circuit, behind);
        self.step_pair(9, circuit, behind);
        self.step_pair(11, circuit, behind);
        self.step_pair(13, circuit, behind);
        self.step_pair(15, circuit, behind);
    }

    /// Computes a vector and the next. `behind` is the trios of the one before it, and its own.
    #[inline(always)]
    fn step_pair<V: Lanes, C: Circuit, const ROWS: usize>(
        &mut self,
        vector: usize,
        circuit: &C,
        behind: &mut [[Trio<V>; ROWS]; 2],
    ) {
        let ([left, first], second, right) =
            (*behind, self.trios(vector + 1), self.trios(vector + 2));
        for row in 0..ROWS {
            let [next_first, next_second] =
                circuit.next_pair([left[row], first[row], second[row], right[row]]);
            let slot = if row + 1 < ROWS { &mut *self.above } else { &mut *self.own };
            next_first.store(&mut slot[vector * V::BYTES..]);
            next_second.store(&mut slot[(vector + 1) * V::BYTES..]);
        }
        *behind = [second, right];
    }
}
