//! A rectangle of a folded area, and the counts and outlines of its cells.

use std::ops::Range;

use super::layout::{Folded, FoldedRows};
use crate::cells::Rect;
use crate::kernel::counter::Counter;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::strip::{GROUP_BYTES, rows_within};

/// A rectangle, as the bits and fields that hold it.
pub struct Region {
    /// For each vector of a row, in every field of a word.
    bits: Vec<u64>,
    /// Runs of folded rows, each with its fields.
    rows: Vec<(Range<usize>, Range<usize>)>,
}

impl Region {
    pub fn new(folded: &Folded, area: Rect) -> Self {
        let bits = (0..folded.width).map(|vector| folded.bits_within(area.x..area.right(), vector));
        let ends =
            [area.y, area.bottom()].map(|y| folded.place_of_row(y).map_or(0, |(row, _)| row));
        let cuts = [0, ends[0].min(ends[1]), ends[0].max(ends[1]), folded.height];
        let runs = cuts.windows(2).map(|cut| cut[0]..cut[1]).filter(|rows| !rows.is_empty());
        Self {
            bits: bits.map(|bits| u64::from(bits) * 0x0001_0001_0001_0001).collect(),
            rows: runs
                .map(|rows| (rows.clone(), folded.fields_within(area.y..area.bottom(), rows.start)))
                .collect(),
        }
    }

    /// A mask of its fields in a folded row.
    #[inline(always)]
    pub fn fields_of<V: Lanes>(&self, row: usize) -> V {
        let run = self.rows.iter().find(|(rows, _)| row < rows.end);
        rows_within(run.map_or(&(0..0), |(_, fields)| fields), 0)
    }

    /// Its cells among eight vectors of a row, from the `first` on.
    #[inline(always)]
    pub fn keep<V: Lanes>(&self, mut vectors: [V; 8], first: usize, fields: V) -> [V; 8] {
        for (vector, &bits) in vectors.iter_mut().zip(&self.bits[first..first + 8]) {
            *vector = vector.and(V::splat(bits)).and(fields);
        }
        vectors
    }
}

/// Adds those `cells` that lie in a region to `total`.
pub struct Count<'a> {
    pub cells: FoldedRows<'a>,
    pub region: &'a Region,
    pub total: &'a mut i64,
}

impl Routine for Count<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let lanes = match self.cells.are_differences() {
            true => self.count::<V, true>(),
            false => self.count::<V, false>(),
        };
        *self.total += lanes.sum_lanes() as i64;
    }
}

impl Count<'_> {
    /// Returns the count in each lane.
    #[inline(always)]
    fn count<V: Lanes, const ARE_DIFFERENCES: bool>(&self) -> V {
        let Self { cells, region, .. } = self;
        let mut lanes = V::splat(0);
        for (rows, fields) in &region.rows {
            let rows = rows.start.max(cells.rows.start)..rows.end.min(cells.rows.end);
            if rows.is_empty() {
                continue;
            }
            let fields = rows_within::<V>(fields, 0);
            for (first, bits) in (0..).step_by(16).zip(region.bits.as_chunks::<16>().0) {
                let mut counter;
                if *bits == [bits[0]; 16] {
                    // What lies outside the region is left out at the end, and not vector by vector.
                    counter = Counter::new(fields.and(V::splat(bits[0])));
                    for row in rows.clone() {
                        counter.add_sixteen(&cells.sixteen::<V, ARE_DIFFERENCES>(row, first));
                    }
                } else {
                    counter = Counter::new(fields);
                    for row in rows.clone() {
                        let vectors = cells.sixteen::<V, ARE_DIFFERENCES>(row, first);
                        for (half, &eight) in vectors.as_chunks().0.iter().enumerate() {
                            counter.add_eight(&region.keep(eight, first + 8 * half, fields));
                        }
                    }
                }
                lanes = lanes.add(counter.total());
            }
        }
        lanes
    }
}

/// Finds the rectangle around those `cells` of `folded` that lie in a region.
pub struct Outline<'a> {
    pub folded: &'a Folded,
    pub cells: FoldedRows<'a>,
    pub region: &'a Region,
    pub found: &'a mut Rect,
}

impl Routine for Outline<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, cells, region, found } = self;
        let (mut left, mut top, mut right, mut bottom) = (i64::MAX, i64::MAX, i64::MIN, i64::MIN);
        for first in (0..folded.width).step_by(16) {
            let mut columns = [V::splat(0); 16];
            for row in 0..folded.height {
                let vectors = match cells.are_differences() {
                    true => cells.sixteen::<V, true>(row, first),
                    false => cells.sixteen::<V, false>(row, first),
                };
                let fields = region.fields_of(row);
                let mut across = V::splat(0);
                for (half, &eight) in vectors.as_chunks().0.iter().enumerate() {
                    let kept = region.keep(eight, first + 8 * half, fields);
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
