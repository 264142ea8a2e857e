//! The folded kernel's inner loop, which computes one generation. Each row is written in place, or
//! over a row above it that is no longer needed.

use std::ops::Range;

use super::layout::Folded;
use crate::kernel::PrefetchQueue;
use crate::kernel::circuit::{Buffers, Programs};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::{self, Trio};
use crate::kernel::sparse::strip::{ROW_BYTES, STRIP_WIDTH, first_rows, in_every_row};

/// A routine that prepares a folded tile for a generation. It copies the neighbours of the
/// outermost cells into the padding around the rows, so that the inner loop has no special cases at
/// the edges.
pub struct WrapRound<'a>(pub &'a mut Folded);

impl Routine for WrapRound<'_> {
    /// Gives the outermost cells of a folded tile their neighbours, before a generation. It fills
    /// the padding above and below the rows, and then the padding at both ends of each row.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (stride, height) = (self.0.stride(), self.0.height);
        self.0.begin_generation();
        let padded_rows = &mut self.0.old_padded_rows()[stride..];
        wrap_ends::<V>(padded_rows, stride, height);
        for padded_row in padded_rows.chunks_exact_mut(stride) {
            wrap_sides::<V>(padded_row);
        }
    }
}

/// Advances `rows` of a folded tile by one generation of a rule other than Life, with the code that
/// was generated for the rule. Each row is written over an old row that is no longer needed.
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
    let padded_rows = folded.old_padded_rows();
    for row in rows {
        let (next, old) = padded_rows[row * stride..].split_at_mut(stride);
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
    /// Advances some rows of a folded tile by one generation of Life, in place. This is the folded
    /// kernel's inner loop. It goes along each row, sums the cells in vertical lines of three
    /// ([`Trio`]s), and combines three adjacent sums into each cell's next state.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let width = self.folded.width;
        let stride = (width + 2) * V::BYTES;
        let (differences, padded_rows) = self.folded.old_padded_rows().split_at_mut(stride);
        // A row is overwritten before the row below it is computed, so `differences` keeps the XOR
        // of the two old rows. For the first row, that XOR is made here.
        if self.rows.start == 0 {
            let rows = padded_rows
                .chunks_exact(V::BYTES)
                .zip(padded_rows[stride..].chunks_exact(V::BYTES));
            for (difference, (above, own)) in differences.chunks_exact_mut(V::BYTES).zip(rows) {
                V::load(above).xor(V::load(own)).store(difference);
            }
        }
        for row in self.rows {
            let (own, below) = padded_rows[(row + 1) * stride..].split_at_mut(stride);
            let mut rows = RowInputs { own, below, differences };
            // Vector 0 is padding, and vector 1 has the row's first cells. Their sums start the
            // row.
            let mut previous_trios = [rows.trio::<V>(0), rows.trio(1)];
            for first in (0..width).step_by(STRIP_WIDTH) {
                // Compute the next sixteen vectors, which are numbered 1 to 16 within `part`.
                let mut part = rows.part::<V>(first);
                part.step_eight_vectors(1, &mut previous_trios);
                part.step_eight_vectors(9, &mut previous_trios);
                self.prefetch_queue.fetch_a_line();
            }
        }
    }
}

/// Gives the top and bottom rows of a folded tile their neighbours, by filling the padding rows
/// above and below them. Each 16-bit halfword of a vector belongs to another horizontal slice of
/// the tile's cells. Above a slice's first row lies the last row of the previous slice, so the last
/// row is copied with its halfwords rotated by one. The first row is copied below in the opposite
/// way.
#[inline(always)]
fn wrap_ends<V: Lanes>(padded_rows: &mut [u8], stride: usize, height: usize) {
    let (above, rest) = padded_rows.split_at_mut(stride);
    let (rows, below) = rest.split_at_mut(height * stride);
    let (first, last) = (&rows[..stride], &rows[(height - 1) * stride..]);
    // Loading a halfword early or late moves the halfwords along, and these masks merge in the one
    // that wraps round.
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

/// Gives the first and last vectors of a folded row their neighbours, by filling the padding vector
/// at each end. Each bit of a 16-bit halfword belongs to another vertical slice of the tile's
/// cells. Left of a slice's first column lies the last column of the slice in the previous bit, and
/// likewise on the right.
#[inline(always)]
fn wrap_sides<V: Lanes>(padded_row: &mut [u8]) {
    let beyond = padded_row.len() - V::BYTES;
    let (first, last) =
        (V::load(&padded_row[V::BYTES..]), V::load(&padded_row[beyond - V::BYTES..]));
    // Each 16-bit halfword is rotated by a bit.
    let lowest = in_every_row::<V>(1);
    last.shift_left(1).and_not(lowest).or(last.shift_right(15).and(lowest)).store(padded_row);
    let highest = in_every_row::<V>(1 << 15);
    let rotated = first.shift_right(1).and_not(highest).or(first.shift_left(15).and(highest));
    rotated.store(&mut padded_row[beyond..]);
}

/// The memory that is needed to step one row of a folded tile: the row, the row below, and what is
/// kept of the row above. In each, vector 0 lies left of the first vector to compute.
struct RowInputs<'a> {
    own: &'a mut [u8],
    below: &'a [u8],
    /// The XOR of `own` with the old row above it. Keeping this from the previous row saves a gate.
    differences: &'a mut [u8],
}

impl RowInputs<'_> {
    /// Returns a view of sixteen vectors of the row from `first` on, with one more on each side.
    /// The compiler knows the view's length, and so removes all further bounds checks.
    #[inline(always)]
    fn part<V: Lanes>(&mut self, first: usize) -> RowInputs<'_> {
        let (start, length) = (first * V::BYTES, (STRIP_WIDTH + 2) * V::BYTES);
        RowInputs {
            own: &mut self.own[start..start + length],
            below: &self.below[start..start + length],
            differences: &mut self.differences[start..start + length],
        }
    }

    /// Sums the cells of one vector with the cells above and below them, for Life's circuit. It
    /// must be called exactly once for each vector, because it updates `differences` for the next
    /// row.
    #[inline(always)]
    fn trio<V: Lanes>(&mut self, vector: usize) -> Trio<V> {
        let at = vector * V::BYTES;
        let (own, below) = (V::load(&self.own[at..]), V::load(&self.below[at..]));
        let (upper, lower) = (V::load(&self.differences[at..]), own.xor(below));
        lower.store(&mut self.differences[at..]);
        Trio::from_differences([upper, lower], own)
    }

    /// Advances eight vectors of the row, from number `first` on, by one generation of Life.
    /// `previous_trios` carries the last two vertical sums of three cells from call to call. The
    /// calls are written out, because the compiler will not unroll this much, and a loop takes a
    /// tenth longer.
    #[inline(always)]
    fn step_eight_vectors<V: Lanes>(&mut self, first: usize, previous_trios: &mut [Trio<V>; 2]) {
        self.step_two_vectors(first, previous_trios);
        self.step_two_vectors(first + 2, previous_trios);
        self.step_two_vectors(first + 4, previous_trios);
        self.step_two_vectors(first + 6, previous_trios);
    }

    /// Advances `vector` and the vector after it by one generation of Life, in place.
    /// `previous_trios` holds the vertical sums of three cells for `vector - 1` and `vector`, and
    /// is updated for the next two vectors.
    #[inline(always)]
    fn step_two_vectors<V: Lanes>(&mut self, vector: usize, previous_trios: &mut [Trio<V>; 2]) {
        let [left, first] = *previous_trios;
        let second = self.trio(vector + 1);
        let right = self.trio(vector + 2);
        let [next_first, next_second] = life::next_pair([left, first, second, right]);
        next_first.store(&mut self.own[vector * V::BYTES..]);
        next_second.store(&mut self.own[(vector + 1) * V::BYTES..]);
        *previous_trios = [second, right];
    }
}
