//! The loops over a tile's planes. Each combines the bits of one cell and looks at no neighbour, so
//! it treats some rows of a column half as plain bytes.

use std::ops::Range;

use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::rows::{ColumnHalves, LINE_BYTES, RowRegion};
use crate::kernel::tile::counter::Counter;

/// The number of vectors that are taken from one plane before going on to the next plane. They
/// share the cost of the loop over the planes, and still fit in registers.
const GROUP: usize = 4;
/// The most binary digits in an age.
const MOST_DIGITS: usize = 8;

/// A routine that undoes the births on dying cells, given the last three generations of live cells.
/// A cell is dying if it is not alive, but was in one of the two generations before.
pub struct ForbidBirths<'a> {
    pub rows: Range<usize>,
    /// The cells that the two-state rule makes alive.
    pub new: &'a mut ColumnHalves,
    /// The cells from which `new` was computed.
    pub old: &'a ColumnHalves,
    /// The live cells of the two generations before `old`.
    pub earlier: [&'a ColumnHalves; 2],
}

impl Routine for ForbidBirths<'_> {
    /// Kills the cells of `new` that were dying in `old`.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let size = GROUP * V::BYTES;
        for half in 0..2 {
            let new = bytes_mut(self.new, half, &self.rows).chunks_exact_mut(size);
            let old = bytes(self.old, half, &self.rows).chunks_exact(size);
            let first = bytes(self.earlier[0], half, &self.rows).chunks_exact(size);
            let second = bytes(self.earlier[1], half, &self.rows).chunks_exact(size);
            for ((new, old), (first, second)) in new.zip(old).zip(first.zip(second)) {
                for at in (0..size).step_by(V::BYTES) {
                    let was_alive = V::load(&first[at..]).or(V::load(&second[at..]));
                    let is_dying = was_alive.and_not(V::load(&old[at..]));
                    V::load(&new[at..]).and_not(is_dying).store(&mut new[at..]);
                }
            }
        }
    }
}

/// A routine that undoes the births on dying cells, and advances ages that are kept in binary.
pub struct CountUp<'a> {
    pub rows: Range<usize>,
    /// The cells that the two-state rule makes alive.
    pub new: &'a mut ColumnHalves,
    /// The cells from which `new` was computed.
    pub old: &'a ColumnHalves,
    /// The digits of each cell's age, from the lowest up. A live or an empty cell has the age 0.
    pub digits: &'a mut [ColumnHalves],
    /// The age after which a cell becomes empty.
    pub last_age: u8,
}

impl Routine for CountUp<'_> {
    /// Kills the cells of `new` that were dying in `old`. It adds 1 to the age of those cells and
    /// of the cells that have just died, except that the last age is followed by 0.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let size = GROUP * V::BYTES;
        let digit_count = self.digits.len();
        for half in 0..2 {
            let mut digits: [&mut [u8]; MOST_DIGITS] = Default::default();
            for (digit, plane) in digits.iter_mut().zip(self.digits.iter_mut()) {
                *digit = bytes_mut(plane, half, &self.rows);
            }
            let digits = &mut digits[..digit_count];
            let new = bytes_mut(self.new, half, &self.rows).chunks_exact_mut(size);
            let old = bytes(self.old, half, &self.rows).chunks_exact(size);
            for (index, (new, old)) in new.zip(old).enumerate() {
                count_up_group::<V>(new, old, digits, index * size, self.last_age);
            }
        }
    }
}

/// Does the work of [`CountUp`] for one group of vectors, which are all of `new` and `old`, and
/// which start at byte `start` of each of the `digits`.
#[inline(always)]
fn count_up_group<V: Lanes>(
    new: &mut [u8],
    old: &[u8],
    digits: &mut [&mut [u8]],
    start: usize,
    last_age: u8,
) {
    // No age is above the last, so only the last has a 1 in every place where the last has one.
    let mut is_dying = [V::splat(0); GROUP];
    let mut is_last = [V::splat(u64::MAX); GROUP];
    for (place, digit) in digits.iter().enumerate() {
        let digit = &digit[start..][..GROUP * V::BYTES];
        let is_zero_in_last = V::splat(u64::from(!last_age >> place & 1).wrapping_neg());
        for index in 0..GROUP {
            let bits = V::load(&digit[index * V::BYTES..]);
            is_dying[index] = is_dying[index].or(bits);
            is_last[index] = is_last[index].and(bits.or(is_zero_in_last));
        }
    }

    let mut carry = is_dying;
    for index in 0..GROUP {
        let at = index * V::BYTES;
        let is_alive = V::load(&new[at..]).and_not(is_dying[index]);
        is_alive.store(&mut new[at..]);
        let has_died = V::load(&old[at..]).and_not(is_alive);
        carry[index] = carry[index].or(has_died);
    }

    for digit in digits {
        let digit = &mut digit[start..][..GROUP * V::BYTES];
        for index in 0..GROUP {
            let at = index * V::BYTES;
            let bits = V::load(&digit[at..]);
            bits.xor(carry[index]).and_not(is_last[index]).store(&mut digit[at..]);
            carry[index] = carry[index].and(bits);
        }
    }
}

/// A set of cells that is the bitwise OR of several planes. It is never stored, but is computed as
/// it is read. For example, the occupied cells are the OR of the live cells and all planes of ages.
#[derive(Clone, Copy)]
pub struct PlaneUnion<'a> {
    /// The planes of live cells to include, each from another generation. There are at most two.
    pub alive: &'a [&'a ColumnHalves],
    /// The planes of ages to include. A cell that is set in any of them is dying.
    pub ages: &'a [ColumnHalves],
}

/// Room for some rows of one column half of each plane in a [`PlaneUnion`].
type UnionRows<'a> = [&'a [u8]; 2 + MOST_DIGITS];

impl<'a> PlaneUnion<'a> {
    /// Returns the [`bytes`] of each of the planes. The list is kept in `room`, so that nothing is
    /// allocated.
    #[inline(always)]
    fn bytes<'r>(
        self,
        half: usize,
        rows: &Range<usize>,
        room: &'r mut UnionRows<'a>,
    ) -> &'r [&'a [u8]] {
        for (place, plane) in room.iter_mut().zip(self.alive.iter().copied().chain(self.ages)) {
            *place = bytes(plane, half, rows);
        }
        &room[..self.alive.len() + self.ages.len()]
    }
}

/// Returns `N` vectors of the cells that are in any of `planes`. The first vector is at byte
/// `start`, and the others follow at intervals of `stride`.
#[inline(always)]
fn load_union<V: Lanes, const N: usize>(planes: &[&[u8]], start: usize, stride: usize) -> [V; N] {
    let mut vectors = [V::splat(0); N];
    for plane in planes {
        let plane = &plane[start..][..(N - 1) * stride + V::BYTES];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = vector.or(V::load(&plane[index * stride..]));
        }
    }
    vectors
}

/// What [`ApplyUnion`] does to its target.
#[derive(Clone, Copy)]
pub enum UnionEffect {
    /// The union replaces the target's cells.
    Assign,
    /// The union's cells are removed from the target.
    Subtract,
}

/// A routine that changes every row of `target` with the cells of `union`.
pub struct ApplyUnion<'a> {
    pub union: PlaneUnion<'a>,
    pub effect: UnionEffect,
    pub target: &'a mut ColumnHalves,
}

impl Routine for ApplyUnion<'_> {
    /// Assigns the union to the target, or subtracts it from the target.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let size = GROUP * V::BYTES;
        let rows = 0..self.target[0].lines().len();
        let mut room = UnionRows::default();
        for half in 0..2 {
            let planes = self.union.bytes(half, &rows, &mut room);
            let groups = bytes_mut(self.target, half, &rows).chunks_exact_mut(size);
            for (group, target) in groups.enumerate() {
                let vectors = load_union::<V, GROUP>(planes, group * size, V::BYTES);
                for (cells, target) in vectors.into_iter().zip(target.chunks_exact_mut(V::BYTES)) {
                    match self.effect {
                        UnionEffect::Assign => cells.store(target),
                        UnionEffect::Subtract => V::load(target).and_not(cells).store(target),
                    }
                }
            }
        }
    }
}

/// A routine that adds to `total` the number of cells of `union` that lie both in `rows` and in
/// `region`.
pub struct CountUnion<'a> {
    pub union: PlaneUnion<'a>,
    pub region: &'a RowRegion,
    pub rows: Range<usize>,
    pub total: &'a mut i64,
}

impl Routine for CountUnion<'_> {
    /// Counts the union's cells, going down each column of vectors eight rows at a time.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut lanes = V::splat(0);
        let mut room = UnionRows::default();
        for (rows, masks) in self.region.runs_in(self.rows) {
            let rows_in_eights = rows.len() / 8 * 8;
            for (half, mask) in masks.iter().enumerate() {
                let planes = self.union.bytes(half, &rows, &mut room);
                for column in (0..LINE_BYTES).step_by(V::BYTES) {
                    let mut counter = Counter::new(V::load(&mask[column..]));
                    let start_of = |row: usize| row * LINE_BYTES + column;
                    for row in (0..rows_in_eights).step_by(8) {
                        counter.add_eight(&load_union(planes, start_of(row), LINE_BYTES));
                    }
                    for row in rows_in_eights..rows.len() {
                        let [cells] = load_union(planes, start_of(row), LINE_BYTES);
                        counter.add_one(cells);
                    }
                    lanes = lanes.add(counter.total());
                }
            }
        }
        *self.total += lanes.sum_lanes() as i64;
    }
}

/// Returns the bytes of `rows` in the even columns of `plane` if `half` is 0, and otherwise in its
/// odd columns.
#[inline(always)]
fn bytes<'a>(plane: &'a ColumnHalves, half: usize, rows: &Range<usize>) -> &'a [u8] {
    plane[half].lines()[rows.clone()].as_flattened()
}

/// Returns what [`bytes`] does, for changing.
#[inline(always)]
fn bytes_mut<'a>(plane: &'a mut ColumnHalves, half: usize, rows: &Range<usize>) -> &'a mut [u8] {
    plane[half].lines_mut()[rows.clone()].as_flattened_mut()
}
