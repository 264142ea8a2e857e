//! The rectangle around the cells of a folded area.

use super::counter::Countable;
use super::fold::{Folded, FoldedRows};
use super::lanes::{Lanes, Routine};
use super::strip::GROUP_BYTES;
use crate::geometry::Rect;

/// Finds the rectangle around those `cells` of `folded` that lie in `area`.
pub struct Outline<'a> {
    pub folded: &'a Folded,
    pub cells: FoldedRows<'a>,
    pub area: &'a Countable,
    pub found: &'a mut Rect,
}

impl Routine for Outline<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, cells, area, found } = self;
        let (mut left, mut top, mut right, mut bottom) = (i64::MAX, i64::MAX, i64::MIN, i64::MIN);
        for first in (0..folded.width).step_by(16) {
            let mut columns = [V::splat(0); 16];
            for row in 0..folded.height {
                let (vectors, fields) = (cells.sixteen::<V>(row, first), area.fields_of(row));
                let mut across = V::splat(0);
                for (half, &eight) in vectors.as_chunks().0.iter().enumerate() {
                    let kept = area.keep(eight, first + 8 * half, fields);
                    for (column, vector) in columns[8 * half..].iter_mut().zip(kept) {
                        (*column, across) = (column.or(vector), across.or(vector));
                    }
                }
                let mut group = [0; GROUP_BYTES];
                across.store(&mut group);
                if let fields @ 1.. = V::rows_with_any(&group, [u8::MAX; 3])[0] {
                    let y = |field: u32| folded.cell_at((0, 0), (row, field as usize)).y;
                    (top, bottom) =
                        (top.min(y(fields.trailing_zeros())), bottom.max(y(fields.ilog2())));
                }
            }
            for (vector, column) in (first..).zip(columns) {
                let word = column.words().into_iter().fold(0, |any, word| any | word);
                if let bits @ 1.. = (word | word >> 16 | word >> 32 | word >> 48) as u16 {
                    let x = |bit: u32| folded.cell_at((vector, bit as usize), (0, 0)).x;
                    (left, right) =
                        (left.min(x(bits.trailing_zeros())), right.max(x(bits.ilog2())));
                }
            }
        }
        *found = if left <= right {
            Rect::from_sides(left, top, right + 1, bottom + 1)
        } else {
            Rect::default()
        };
    }
}
