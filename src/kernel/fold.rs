//! The layout in which a tile needs no shifts: a cell's neighbours are the same bit of other fields.
//!
//! An area `16 * n` columns wide is cut into 16 *layers* of `n` columns, which are stacked. A *plane*
//! holds the same column of every layer, as a field for each row:
//!
//! ```text
//! cell (x, y)  is  bit x / n  of field y  of plane x % n
//! ```
//!
//! So the cells left and right are in the neighbouring planes, and those above and below are a load
//! away. Only the first and last planes need a shift, to reach into the next layer.

use std::ops::Range;

use super::Sheet;
use super::lanes::{Lanes, Routine};
use super::runs::strips_over;
use super::strip::*;
use crate::geometry::Rect;

pub const LAYERS: usize = 16;

#[derive(Clone, Default)]
pub struct Planes {
    /// A spare plane, the planes, and another spare, after as many bytes as align them.
    memory: Vec<u8>,
    start: usize,
    /// The bytes in a plane.
    pub stride: usize,
    /// A multiple of [`STRIP_WIDTH`].
    pub count: usize,
    /// The strip that starts the first layer.
    first_strip: usize,
    /// The rows of the sheet that the planes hold, from their first field on.
    pub rows: Range<usize>,
}

impl Planes {
    /// Makes room for `area` of a sheet. The planes hold whatever they last held.
    pub fn fit(&mut self, area: Rect) {
        let strips = strips_over(area);
        (self.first_strip, self.count) = (strips.start, strips.len().next_multiple_of(LAYERS));
        (self.rows, self.stride) =
            (area.y as usize..area.bottom() as usize, strip_bytes(area.height as usize));
        self.memory.resize(self.memory.len().max((self.count + 3) * self.stride + GROUP_BYTES), 0);
        self.start = self.memory.as_ptr().align_offset(GROUP_BYTES).min(GROUP_BYTES);
    }

    /// Every plane, with the spare ones.
    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..][..(self.count + 3) * self.stride]
    }

    /// A plane, and all that follow it.
    #[inline(always)]
    pub fn from(&self, plane: usize) -> &[u8] {
        &self.memory[self.start + (plane + 1) * self.stride..]
    }

    #[inline(always)]
    pub fn from_mut(&mut self, plane: usize) -> &mut [u8] {
        &mut self.memory[self.start + (plane + 1) * self.stride..]
    }

    /// The layers in which a plane's column lies in `columns` of the sheet.
    #[inline]
    pub fn layers_within(&self, columns: Range<i64>, plane: usize) -> u16 {
        let before = |x: i64| {
            let beyond = (x - (self.first_strip * STRIP_WIDTH + plane) as i64).max(0) as usize;
            ((1_u32 << beyond.div_ceil(self.count).min(LAYERS)) - 1) as u16
        };
        before(columns.end) & !before(columns.start)
    }

    /// The plane and the layer of a column of the sheet, if it is here.
    pub fn place_of(&self, x: i64) -> Option<(usize, usize)> {
        let x = usize::try_from(x).ok()?.checked_sub(self.first_strip * STRIP_WIDTH)?;
        (x < LAYERS * self.count).then(|| (x % self.count, x / self.count))
    }

    /// The strip of the sheet whose columns are those of 16 planes from `first` on, in a layer.
    #[inline(always)]
    fn strip_of(&self, first: usize, layer: usize) -> usize {
        self.first_strip + (layer * self.count + first) / STRIP_WIDTH
    }
}

/// Transposes each 16 by 16 square of bits that a row of 16 vectors makes.
#[inline(always)]
fn transpose<V: Lanes>(mut load: impl FnMut(usize) -> V, mut store: impl FnMut(usize, V)) {
    const NIBBLES: [u64; 2] = [0x0F0F_0F0F_0F0F_0F0F, 0x00FF_00FF_00FF_00FF];
    const BITS: [u64; 2] = [0x5555_5555_5555_5555, 0x3333_3333_3333_3333];
    // Four vectors at a time stay in registers, for two of the four rounds.
    let mut half = [[V::splat(0); 4]; 4];
    for (first, vectors) in half.iter_mut().enumerate() {
        *vectors = transpose_four(
            [load(first), load(first + 4), load(first + 8), load(first + 12)],
            4,
            NIBBLES,
        );
    }
    for quarter in 0..4 {
        let vectors = [half[0][quarter], half[1][quarter], half[2][quarter], half[3][quarter]];
        for (index, vector) in transpose_four(vectors, 1, BITS).into_iter().enumerate() {
            store(4 * quarter + index, vector);
        }
    }
}

/// Fills the planes from a sheet.
pub struct Fold<'a, 'm> {
    pub planes: &'a mut Planes,
    pub sheet: &'a Sheet<'m>,
}

impl Routine for Fold<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { planes, sheet } = self;
        let (top, stride) = (planes.rows.start * ROW_BYTES, planes.stride);
        let length = (planes.rows.len() * ROW_BYTES).next_multiple_of(V::BYTES);
        for first in (0..planes.count).step_by(STRIP_WIDTH) {
            let strips: [&[u8]; LAYERS] = std::array::from_fn(|layer| {
                &sheet.strips.get(planes.strip_of(first, layer))[top..][..length]
            });
            let target = &mut planes.from_mut(first)[..STRIP_WIDTH * stride];
            for at in (0..length).step_by(V::BYTES) {
                transpose::<V>(
                    #[inline(always)]
                    |layer| V::load(&strips[layer][at..]),
                    #[inline(always)]
                    |bit, fields| fields.store(&mut target[column_of_bit(bit) * stride + at..]),
                );
            }
        }
    }
}

/// Copies `area` back to the sheet.
pub struct Unfold<'a, 'm> {
    pub planes: &'a Planes,
    pub sheet: &'a mut Sheet<'m>,
    pub area: Rect,
}

impl Routine for Unfold<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { planes, sheet, area } = self;
        let (top, height, stride) = (area.y as usize, area.height as usize, planes.stride);
        for first in (0..planes.count).step_by(STRIP_WIDTH) {
            let source = &planes.from(first)[(top - planes.rows.start) * ROW_BYTES..];
            let (first_strip, apart) = (planes.strip_of(first, 0), planes.count / STRIP_WIDTH);
            let mut targets = sheet.strips.spaced_mut(first_strip, apart, strips_over(area));
            let columns: [u16; LAYERS] = std::array::from_fn(|layer| {
                field_of(area.x..area.right(), first_strip + layer * apart)
            });
            for row in (0..height).step_by(V::BYTES / ROW_BYTES) {
                let (is_whole, rows) =
                    (height - row >= V::BYTES / ROW_BYTES, first_rows::<V>(height - row));
                transpose::<V>(
                    #[inline(always)]
                    |bit| V::load(&source[column_of_bit(bit) * stride + row * ROW_BYTES..]),
                    #[inline(always)]
                    |layer, fields| {
                        let Some(target) = &mut targets[layer] else { return };
                        let target = &mut target[(top + row) * ROW_BYTES..];
                        if is_whole && columns[layer] == u16::MAX {
                            return fields.store(target);
                        }
                        let (old, mask) = (V::load(target), rows.and(in_every_row(columns[layer])));
                        old.xor(old.xor(fields).and(mask)).store(target);
                    },
                );
            }
        }
    }
}
