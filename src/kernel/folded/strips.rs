//! Copies cells between the strips of a sheet and a folded area.

use super::layout::{Folded, LAYERS, SQUARE};
use crate::cells::Rect;
use crate::kernel::lanes::{Lanes, PART_BYTES, Routine, spaced, spaced_mut};
use crate::kernel::strip::{GROUP_BYTES, ROW_BYTES, field_of, overwrite, transpose_four};
use crate::kernel::{Sheet, strips_over};

/// The column of a strip that a bit of a field holds.
const fn column_of_bit(bit: usize) -> usize {
    bit % 8 * 2 + bit / 8
}

/// Transposes each 8 by 8 square of fields that a part of eight vectors makes.
#[inline(always)]
fn transpose_fields<V: Lanes>(mut vectors: [V; SQUARE]) -> [V; SQUARE] {
    for _ in 0..3 {
        let [a, b, c, d, e, f, g, h] = vectors;
        let ([a, e], [b, f], [c, g], [d, h]) =
            (a.zip_fields(e), b.zip_fields(f), c.zip_fields(g), d.zip_fields(h));
        vectors = [a, e, b, f, c, g, d, h];
    }
    vectors
}

/// Transposes each 16 by 16 square of bits that a field of 16 vectors makes. That turns 16 strips
/// into their columns or, if not `IS_FOLDING`, the other way.
#[inline(always)]
fn transpose_bits<V: Lanes, const IS_FOLDING: bool>(vectors: &mut [u8]) {
    const NIBBLES: [u64; 2] = [0x0F0F_0F0F_0F0F_0F0F, 0x00FF_00FF_00FF_00FF];
    const BITS: [u64; 2] = [0x5555_5555_5555_5555, 0x3333_3333_3333_3333];
    let vectors = &mut vectors[..LAYERS * V::BYTES];
    let from = |index: usize| V::BYTES * if IS_FOLDING { index } else { column_of_bit(index) };
    let to = |index: usize| V::BYTES * if IS_FOLDING { column_of_bit(index) } else { index };
    // Four vectors at a time stay in registers, for two of the four rounds.
    let mut half = [[V::splat(0); 4]; 4];
    for (first, four) in half.iter_mut().enumerate() {
        for (index, vector) in four.iter_mut().enumerate() {
            *vector = V::load(&vectors[from(first + 4 * index)..]);
        }
        *four = transpose_four(*four, 4, NIBBLES);
    }
    for quarter in 0..4 {
        let four = [half[0][quarter], half[1][quarter], half[2][quarter], half[3][quarter]];
        for (index, vector) in transpose_four(four, 1, BITS).into_iter().enumerate() {
            vector.store(&mut vectors[to(4 * quarter + index)..]);
        }
    }
}

/// Fills the folded rows from a sheet.
pub struct Fold<'a, 'm> {
    pub folded: &'a mut Folded,
    pub sheet: &'a Sheet<'m>,
}

impl Routine for Fold<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, sheet } = self;
        let (stride, first, mut copy) = (folded.stride(), folded.row_bytes(0).start, Vec::new());
        for (strip, vector) in folded.strips() {
            let (mut rows, length) =
                (&sheet.strips.get(strip)[folded.top * ROW_BYTES..], folded.height * V::BYTES);
            if rows.len() < length {
                // What lies beyond the sheet may be anything.
                copy.resize(length, 0);
                copy[..rows.len()].copy_from_slice(rows);
                rows = &copy;
            }
            let apart = folded.height * ROW_BYTES;
            for row in folded.squares() {
                let mut parts = [[[0; PART_BYTES]; GROUP_BYTES / PART_BYTES]; SQUARE];
                for part in 0..V::BYTES / PART_BYTES {
                    let rows = &rows[row * ROW_BYTES + part * SQUARE * apart..];
                    let fields = spaced::<SQUARE>(rows, PART_BYTES, apart);
                    for (parts, field) in parts.iter_mut().zip(fields) {
                        parts[part].copy_from_slice(field);
                    }
                }
                let mut square = [V::splat(0); SQUARE];
                for (vector, parts) in square.iter_mut().zip(parts) {
                    *vector = V::from_parts(parts);
                }
                let slots = &mut folded.memory[first + row * stride + vector * V::BYTES..];
                let slots = spaced_mut::<SQUARE>(slots, V::BYTES, stride);
                for (slot, fields) in slots.into_iter().zip(transpose_fields(square)) {
                    fields.store(slot);
                }
            }
        }
        for row in 0..folded.height {
            for vectors in folded.row_mut(row).chunks_exact_mut(LAYERS * V::BYTES) {
                transpose_bits::<V, true>(vectors);
            }
        }
    }
}

/// Copies `area` back to the sheet. It leaves the folded rows in disorder.
pub struct Unfold<'a, 'm> {
    pub folded: &'a mut Folded,
    pub sheet: &'a mut Sheet<'m>,
    pub area: Rect,
}

impl Routine for Unfold<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, sheet, area } = self;
        for row in 0..folded.height {
            for vectors in folded.row_mut(row).chunks_exact_mut(LAYERS * V::BYTES) {
                transpose_bits::<V, false>(vectors);
            }
        }
        let (stride, apart, first) =
            (folded.stride(), folded.height * ROW_BYTES, folded.row_bytes(0).start);
        let mut rows = vec![0; folded.height * V::BYTES + GROUP_BYTES];
        for (strip, vector) in
            folded.strips().filter(|(strip, _)| strips_over(area).contains(strip))
        {
            for row in folded.squares() {
                let slots = &folded.memory[first + row * stride + vector * V::BYTES..];
                let mut square = [V::splat(0); SQUARE];
                for (vector, slot) in
                    square.iter_mut().zip(spaced::<SQUARE>(slots, V::BYTES, stride))
                {
                    *vector = V::load(slot);
                }
                let square = transpose_fields(square);
                for part in 0..V::BYTES / PART_BYTES {
                    let rows = &mut rows[row * ROW_BYTES + part * SQUARE * apart..];
                    let fields = spaced_mut::<SQUARE>(rows, PART_BYTES, apart);
                    for (field, vector) in fields.into_iter().zip(square) {
                        field.copy_from_slice(&vector.parts()[part]);
                    }
                }
            }
            let target = &mut sheet.strips.get_mut(strip)[area.y as usize * ROW_BYTES..];
            let columns = field_of(area.x..area.right(), strip);
            overwrite::<V>(
                target,
                &rows[(area.y as usize - folded.top) * ROW_BYTES..],
                columns,
                area.height as usize,
            );
        }
    }
}
