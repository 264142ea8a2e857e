//! Copies cells between the strips of a sheet and a folded area.

use super::layout::{Folded, LAYERS, SQUARE};
use crate::cells::Rect;
use crate::kernel::lanes::{Lanes, PART_BYTES, Routine, spaced, spaced_mut};
use crate::kernel::sparse::strip::{
    GROUP_BYTES, ROW_BYTES, halfword_of, overwrite, transpose_four,
};
use crate::kernel::{Sheet, strips_over};

/// Returns which of a strip's 16 columns a bit of its rows holds. The even columns come first.
const fn column_of_bit(bit: usize) -> usize {
    bit % 8 * 2 + bit / 8
}

/// Transposes squares of 8 by 8 halfwords (16 bits each), as one stage of converting between strips
/// and folded rows. The same 16 bytes of all eight vectors make one square.
#[inline(always)]
fn transpose_halfwords<V: Lanes>(mut vectors: [V; SQUARE]) -> [V; SQUARE] {
    for _ in 0..3 {
        let [a, b, c, d, e, f, g, h] = vectors;
        let ([a, e], [b, f], [c, g], [d, h]) =
            (a.zip_halfwords(e), b.zip_halfwords(f), c.zip_halfwords(g), d.zip_halfwords(h));
        vectors = [a, e, b, f, c, g, d, h];
    }
    vectors
}

/// Transposes squares of 16 by 16 bits, as one stage of converting between strips and folded rows.
/// The same 16 bits of all 16 vectors make one square. If `IS_FOLDING`, that turns 16 strips into
/// 16 columns. Otherwise it turns the columns back into strips.
#[inline(always)]
fn transpose_bits<V: Lanes, const IS_FOLDING: bool>(vectors: &mut [u8]) {
    const NIBBLES: [u64; 2] = [0x0F0F_0F0F_0F0F_0F0F, 0x00FF_00FF_00FF_00FF];
    const BITS: [u64; 2] = [0x5555_5555_5555_5555, 0x3333_3333_3333_3333];
    let vectors = &mut vectors[..LAYERS * V::BYTES];
    let from = |index: usize| V::BYTES * if IS_FOLDING { index } else { column_of_bit(index) };
    let to = |index: usize| V::BYTES * if IS_FOLDING { column_of_bit(index) } else { index };
    // A transposition takes four stages of swaps. Four vectors stay in registers for two stages.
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

/// A routine that fills the folded rows from a sheet. It first moves each strip's 16-bit rows to
/// their folded rows, and then transposes the bits within each row.
pub struct Fold<'a, 'm> {
    pub folded: &'a mut Folded,
    pub sheet: &'a Sheet<'m>,
}

impl Routine for Fold<'_, '_> {
    /// Loads a folded tile from the strips of a sheet, by two transpositions.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, sheet } = self;
        let stride = folded.stride();
        let first = folded.row_bytes(0).start;
        // First move each 16-cell row of each strip to its place in the folded rows.
        let mut copy = Vec::new();
        for (strip, vector) in folded.strips() {
            let mut rows = &sheet.strips.get(strip)[folded.top * ROW_BYTES..];
            let length = folded.height * V::BYTES;
            if rows.len() < length {
                // The tile reaches below the sheet. The padding's contents do not matter.
                copy.resize(length, 0);
                copy[..rows.len()].copy_from_slice(rows);
                rows = &copy;
            }
            let apart = folded.height * ROW_BYTES;
            for row in folded.squares() {
                let mut parts = [[[0; PART_BYTES]; GROUP_BYTES / PART_BYTES]; SQUARE];
                for part in 0..V::BYTES / PART_BYTES {
                    let rows = &rows[row * ROW_BYTES + part * SQUARE * apart..];
                    let halfwords = spaced::<SQUARE>(rows, PART_BYTES, apart);
                    for (parts, halfword) in parts.iter_mut().zip(halfwords) {
                        parts[part].copy_from_slice(halfword);
                    }
                }
                let mut square = [V::splat(0); SQUARE];
                for (vector, parts) in square.iter_mut().zip(parts) {
                    *vector = V::from_parts(parts);
                }
                let places = &mut folded.memory[first + row * stride + vector * V::BYTES..];
                let places = spaced_mut::<SQUARE>(places, V::BYTES, stride);
                for (place, halfwords) in places.into_iter().zip(transpose_halfwords(square)) {
                    halfwords.store(place);
                }
            }
        }
        // Then transpose the bits within each folded row, so that adjacent columns are in adjacent
        // vectors.
        for row in 0..folded.height {
            for vectors in folded.row_mut(row).chunks_exact_mut(LAYERS * V::BYTES) {
                transpose_bits::<V, true>(vectors);
            }
        }
    }
}

/// A routine that copies `area` back to the sheet. It transposes the folded rows in place, so they
/// cannot be stepped afterwards.
pub struct Unfold<'a, 'm> {
    pub folded: &'a mut Folded,
    pub sheet: &'a mut Sheet<'m>,
    pub area: Rect,
}

impl Routine for Unfold<'_, '_> {
    /// Copies `area` of a folded tile back to the strips of a sheet. It transposes the bits within
    /// each folded row, gathers each strip's rows into a buffer, and copies the wanted cells from
    /// there.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, sheet, area } = self;
        for row in 0..folded.height {
            for vectors in folded.row_mut(row).chunks_exact_mut(LAYERS * V::BYTES) {
                transpose_bits::<V, false>(vectors);
            }
        }
        let stride = folded.stride();
        let apart = folded.height * ROW_BYTES;
        let first = folded.row_bytes(0).start;
        let mut rows = vec![0; folded.height * V::BYTES + GROUP_BYTES];
        for (strip, vector) in
            folded.strips().filter(|(strip, _)| strips_over(area).contains(strip))
        {
            for row in folded.squares() {
                let places = &folded.memory[first + row * stride + vector * V::BYTES..];
                let mut square = [V::splat(0); SQUARE];
                for (vector, place) in
                    square.iter_mut().zip(spaced::<SQUARE>(places, V::BYTES, stride))
                {
                    *vector = V::load(place);
                }
                let square = transpose_halfwords(square);
                for part in 0..V::BYTES / PART_BYTES {
                    let rows = &mut rows[row * ROW_BYTES + part * SQUARE * apart..];
                    let halfwords = spaced_mut::<SQUARE>(rows, PART_BYTES, apart);
                    for (halfword, vector) in halfwords.into_iter().zip(square) {
                        halfword.copy_from_slice(&vector.parts()[part]);
                    }
                }
            }
            let target = &mut sheet.strips.get_mut(strip)[area.y as usize * ROW_BYTES..];
            let columns = halfword_of(area.x..area.right(), strip);
            overwrite::<V>(
                target,
                &rows[(area.y as usize - folded.top) * ROW_BYTES..],
                columns,
                area.height as usize,
            );
        }
    }
}
