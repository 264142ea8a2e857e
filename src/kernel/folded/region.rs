//! Rectangles of cells within a folded tile, and the routines that use them to count cells and
//! find their bounds.

use std::ops::Range;

use super::layout::{Folded, FoldedRows};
use crate::cells::Rect;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::sparse::strip::{GROUP_BYTES, rows_within};
use crate::kernel::tile::counter::Counter;

/// A rectangle of the sheet, converted to the bits and 16-bit halfwords that hold it.
pub struct FoldedRegion {
    /// For each vector of a row, the mask of the bits that hold this rectangle's columns. The mask
    /// is repeated in all four 16-bit quarters of the word.
    bits: Vec<u64>,
    /// Ranges of folded rows, each with the range of 16-bit halfwords that hold this rectangle's
    /// rows there.
    rows: Vec<(Range<usize>, Range<usize>)>,
}

impl FoldedRegion {
    /// Converts `area` of the sheet into masks that select its cells in a folded tile, so that they
    /// can be counted, or their bounds found.
    pub fn new(folded: &Folded, area: Rect) -> Self {
        let bits = (0..folded.width).map(|vector| folded.bits_within(area.x..area.right(), vector));
        let ends =
            [area.y, area.bottom()].map(|y| folded.place_of_row(y).map_or(0, |(row, _)| row));
        let cuts = [0, ends[0].min(ends[1]), ends[0].max(ends[1]), folded.height];
        let runs = cuts.windows(2).map(|cut| cut[0]..cut[1]).filter(|rows| !rows.is_empty());
        Self {
            bits: bits.map(|bits| u64::from(bits) * 0x0001_0001_0001_0001).collect(),
            rows: runs
                .map(|rows| {
                    (rows.clone(), folded.halfwords_within(area.y..area.bottom(), rows.start))
                })
                .collect(),
        }
    }

    /// Returns a mask of the cells of one folded row that lie between this rectangle's top and
    /// bottom. Each 16-bit halfword of a vector holds another row of the sheet, and is all ones or
    /// all zeros.
    #[inline(always)]
    pub fn halfwords_of<V: Lanes>(&self, row: usize) -> V {
        let run = self.rows.iter().find(|(rows, _)| row < rows.end);
        rows_within(run.map_or(&(0..0), |(_, halfwords)| halfwords), 0)
    }

    /// Clears the cells outside this rectangle in eight vectors of a row, from vector `first` on.
    /// `halfwords` is the row's mask from [`Self::halfwords_of`].
    #[inline(always)]
    pub fn keep<V: Lanes>(&self, mut vectors: [V; 8], first: usize, halfwords: V) -> [V; 8] {
        for (vector, &bits) in vectors.iter_mut().zip(&self.bits[first..first + 8]) {
            *vector = vector.and(V::splat(bits)).and(halfwords);
        }
        vectors
    }
}

/// A routine that adds to `total` the number of `cells` that lie in one rectangle of a tile.
pub struct CountFolded<'a> {
    pub cells: FoldedRows<'a>,
    pub region: &'a FoldedRegion,
    pub total: &'a mut i64,
}

impl Routine for CountFolded<'_> {
    /// Adds to `total` the number of live cells, or of changed cells, in one rectangle of a folded
    /// tile.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let lanes = if self.cells.are_differences() {
            self.count::<V, true>()
        } else {
            self.count::<V, false>()
        };
        *self.total += lanes.sum_lanes() as i64;
    }
}

impl CountFolded<'_> {
    /// Counts the live cells in the routine's rectangle of a tile, or the changed cells if
    /// `ARE_DIFFERENCES`. Each 64-bit lane of the result holds a part of the count, and the caller
    /// adds them up.
    #[inline(always)]
    fn count<V: Lanes, const ARE_DIFFERENCES: bool>(&self) -> V {
        let Self { cells, region, .. } = self;
        let mut lanes = V::splat(0);
        for (rows, halfwords) in &region.rows {
            let rows = rows.start.max(cells.rows.start)..rows.end.min(cells.rows.end);
            if rows.is_empty() {
                continue;
            }
            let halfwords = rows_within::<V>(halfwords, 0);
            for (first, bits) in (0..).step_by(16).zip(region.bits.as_chunks::<16>().0) {
                let mut counter;
                if *bits == [bits[0]; 16] {
                    // All sixteen vectors have the same mask, so the counter can apply it once at
                    // the end.
                    counter = Counter::new(halfwords.and(V::splat(bits[0])));
                    for row in rows.clone() {
                        counter.add_sixteen(&cells.sixteen::<V, ARE_DIFFERENCES>(row, first));
                    }
                } else {
                    counter = Counter::new(halfwords);
                    for row in rows.clone() {
                        let vectors = cells.sixteen::<V, ARE_DIFFERENCES>(row, first);
                        for (half, &eight) in vectors.as_chunks().0.iter().enumerate() {
                            counter.add_eight(&region.keep(eight, first + 8 * half, halfwords));
                        }
                    }
                }
                lanes = lanes.add(counter.total());
            }
        }
        lanes
    }
}

/// A routine that sets `found` to the bounding rectangle of the `cells` that lie in one rectangle
/// of a tile.
pub struct FindFoldedBounds<'a> {
    pub folded: &'a Folded,
    pub cells: FoldedRows<'a>,
    pub region: &'a FoldedRegion,
    pub found: &'a mut Rect,
}

impl Routine for FindFoldedBounds<'_> {
    /// Finds the bounding rectangle of the live or changed cells in one part of a folded tile. It
    /// ORs the vectors together along each row and down each column, and converts the outermost set
    /// bits into the sheet's coordinates.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, cells, region, found } = self;
        let (mut left, mut top, mut right, mut bottom) = (i64::MAX, i64::MAX, i64::MIN, i64::MIN);
        for first in (0..folded.width).step_by(16) {
            let mut columns = [V::splat(0); 16];
            for row in 0..folded.height {
                let vectors = if cells.are_differences() {
                    cells.sixteen::<V, true>(row, first)
                } else {
                    cells.sixteen::<V, false>(row, first)
                };
                let halfwords = region.halfwords_of(row);
                let mut across = V::splat(0);
                for (half, &eight) in vectors.as_chunks().0.iter().enumerate() {
                    let kept = region.keep(eight, first + 8 * half, halfwords);
                    for (column, vector) in columns[8 * half..].iter_mut().zip(kept) {
                        *column = column.or(vector);
                        across = across.or(vector);
                    }
                }
                // The 16-bit halfwords that have a cell in this folded row give rows of the sheet.
                let mut group = [0; GROUP_BYTES];
                across.store(&mut group);
                if let halfwords @ 1.. = V::rows_with_any(&group, [u8::MAX; 3])[0] {
                    let y = |halfword: u32| folded.cell_at((0, 0), (row, halfword as usize)).y;
                    top = top.min(y(halfwords.trailing_zeros()));
                    bottom = bottom.max(y(halfwords.ilog2()));
                }
            }
            // The bits that are set in any row of a vector give columns of the sheet.
            for (vector, column) in (first..).zip(columns) {
                let word = column.words().into_iter().fold(0, |any, word| any | word);
                if let bits @ 1.. = (word | word >> 16 | word >> 32 | word >> 48) as u16 {
                    let x = |bit: u32| folded.cell_at((vector, bit as usize), (0, 0)).x;
                    left = left.min(x(bits.trailing_zeros()));
                    right = right.max(x(bits.ilog2()));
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
