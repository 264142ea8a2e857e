//! Copies rectangles from one sheet to another, as is needed to update the margins of blocks.

use crate::cells::{Point, Rect};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::sparse::strip::*;
use crate::kernel::strips_over;

/// Rectangles of cells that have been copied out of one sheet, to be inserted into another. The
/// cells are already shifted to line up with the strips of the destination.
#[derive(Default)]
pub struct Cuttings {
    /// Where each rectangle goes in the destination.
    pub(super) areas: Vec<Rect>,
    /// The cells, ordered by rectangle, then by destination strip, then from the top down.
    pub(super) groups: Vec<[u8; GROUP_BYTES]>,
}

impl Cuttings {
    /// Returns the bytes of memory that the copied cells take.
    pub fn bytes(&self) -> usize {
        self.groups.len() * GROUP_BYTES
    }
}

/// The routine behind [`Sheet::cut`](super::Sheet::cut).
pub(super) struct CutArea<'a, 'm> {
    pub strips: &'a Strips<'m>,
    pub area: Rect,
    pub to: Point,
    pub cuttings: &'a mut Cuttings,
}

impl Routine for CutArea<'_, '_> {
    /// Copies a rectangle out of a sheet, usually to update a neighbouring block's margin. The
    /// cells are shifted sideways to line up with the destination's strips, and appended to
    /// `cuttings`.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { strips, area, to, cuttings } = self;
        let target = Rect::at(to, area.size());
        let low = in_every_row::<V>(0x00FF);
        cuttings.areas.push(target);
        for strip in strips_over(target) {
            // A destination strip starts `offset` columns into source strip `first`, and takes the
            // rest of its columns from the next source strip.
            let column = (strip * STRIP_WIDTH) as i64 + area.x - to.x;
            let (first, offset) = (column.div_euclid(16) as usize, column.rem_euclid(16) as u32);
            let (left, right) = (strips.get(first), strips.get(first.wrapping_add(1)));
            for top in (area.y as usize..area.bottom() as usize).step_by(GROUP_ROWS) {
                let mut group = [0; GROUP_BYTES];
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    let mut halfwords = V::load(&left[top * ROW_BYTES + at..]);
                    if offset > 0 {
                        let right = V::load(&right[top * ROW_BYTES + at..]);
                        // The even columns of both strips are joined, and so are the odd ones. An
                        // odd offset turns even columns into odd ones and the reverse.
                        let evens = halfwords.and(low).or(right.and(low).shift_left(8));
                        let odds = halfwords.shift_right(8).and(low).or(right.and_not(low));
                        let (evens, odds) =
                            if offset % 2 == 0 { (evens, odds) } else { (odds, evens) };
                        let (evens, odds) =
                            (evens.shift_right(offset / 2), odds.shift_right(offset.div_ceil(2)));
                        halfwords = evens.and(low).or(odds.and(low).shift_left(8));
                    }
                    halfwords.store(&mut group[at..]);
                }
                cuttings.groups.push(group);
            }
        }
    }
}

/// The routine behind [`Sheet::insert`](super::Sheet::insert).
pub(super) struct InsertCuttings<'a, 'm> {
    pub strips: &'a mut Strips<'m>,
    pub cuttings: &'a Cuttings,
}

impl Routine for InsertCuttings<'_, '_> {
    /// Overwrites rectangles of a sheet, usually its margins, with cells that were copied from
    /// other sheets. A strip that is dead and stays dead is given no memory.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut rest = &self.cuttings.groups[..];
        for area in &self.cuttings.areas {
            for strip in strips_over(*area) {
                let groups;
                (groups, rest) = rest.split_at((area.height as usize).div_ceil(GROUP_ROWS));
                if self.strips.has_buffer(strip) || groups.iter().any(|group| *group != [0; _]) {
                    let columns = halfword_of(area.x..area.right(), strip);
                    let rows = &mut self.strips.get_mut(strip)[area.y as usize * ROW_BYTES..];
                    overwrite::<V>(rows, groups.as_flattened(), columns, area.height as usize);
                }
            }
        }
    }
}
