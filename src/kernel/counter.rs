//! Counts the live cells of a folded area by Harley and Seal's method: a binary counter in every bit
//! of a vector, so that few vectors need their bits counted.

use std::ops::{Add, Range, Sub};

use super::fold::{Folded, FoldedRows};
use super::lanes::{Lanes, Routine};
use super::life::full_adder;
use super::strip::rows_within;
use crate::geometry::Rect;

/// What is counted after a generation. They add up over any parts of a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub population: i64,
    /// The cells that it has changed: births and deaths together.
    pub flips: i64,
}

/// Sums wrap, since a damaged file may hold any number.
impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let population = self.population.wrapping_add(other.population);
        Self { population, flips: self.flips.wrapping_add(other.flips) }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let population = self.population.wrapping_sub(other.population);
        Self { population, flips: self.flips.wrapping_sub(other.flips) }
    }
}

/// A rectangle, as the bits and fields that hold it.
pub struct Countable {
    /// For each vector of a row, in every field of a word.
    bits: Vec<u64>,
    /// Runs of folded rows, each with its fields.
    rows: Vec<(Range<usize>, Range<usize>)>,
}

impl Countable {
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

/// Adds those `cells` that lie in `area` to `total`.
pub struct Count<'a> {
    pub cells: FoldedRows<'a>,
    pub area: &'a Countable,
    pub total: &'a mut i64,
}

impl Routine for Count<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (Self { cells, area, total }, mut lanes) = (self, V::splat(0));
        for (rows, fields) in &area.rows {
            let rows = rows.start.max(cells.rows.start)..rows.end.min(cells.rows.end);
            if rows.is_empty() {
                continue;
            }
            for (group, bits) in area.bits.as_chunks::<16>().0.iter().enumerate() {
                // Unless the area ends inside a strip, what is outside it can be left out at the end.
                let is_even = *bits == [bits[0]; 16];
                let fields = rows_within::<V>(fields, 0);
                let mask = if is_even { fields.and(V::splat(bits[0])) } else { fields };
                let mut counter = Counter { mask, ..Counter::new() };
                for row in rows.clone() {
                    let vectors = cells.sixteen(row, 16 * group);
                    if is_even {
                        counter.add_sixteen(&vectors);
                        continue;
                    }
                    for (half, &eight) in vectors.as_chunks().0.iter().enumerate() {
                        counter.add_eight(&area.keep(eight, 16 * group + 8 * half, mask));
                    }
                }
                lanes = lanes.add(counter.total());
            }
        }
        *total += lanes.sum_lanes() as i64;
    }
}

pub struct Counter<V> {
    /// The bits that count, of all that is added.
    mask: V,
    /// The ones, twos, fours and eights.
    digits: [V; 4],
    /// In each lane, what has been carried out of those.
    carried: V,
}

impl<V: Lanes> Counter<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { mask: V::splat(u64::MAX), digits: [V::splat(0); 4], carried: V::splat(0) }
    }

    #[inline(always)]
    pub fn add_eight(&mut self, ones: &[V; 8]) {
        let eights = self.eights_of(ones);
        self.carried = self.carried.add(self.worth(eights, 3));
    }

    #[inline(always)]
    fn add_sixteen(&mut self, ones: &[V; 16]) {
        let eights = [self.eights_of(&ones[..8]), self.eights_of(&ones[8..])];
        let [sixteens] = self.add_to_digit(3, &eights);
        self.carried = self.carried.add(self.worth(sixteens, 4));
    }

    #[inline(always)]
    fn eights_of(&mut self, ones: &[V]) -> V {
        let twos: [V; 4] = self.add_to_digit(0, ones);
        let fours: [V; 2] = self.add_to_digit(1, &twos);
        self.add_to_digit::<1>(2, &fours)[0]
    }

    /// Adds `2 * N` vectors, and returns the carries. The digit comes last, so that little waits for it.
    #[inline(always)]
    fn add_to_digit<const N: usize>(&mut self, digit: usize, vectors: &[V]) -> [V; N] {
        let (mut sum, mut carries) = (vectors[0], [self.mask; N]);
        for (pair, carry) in carries.iter_mut().enumerate() {
            let second = vectors.get(2 * pair + 2).unwrap_or(&self.digits[digit]);
            (sum, *carry) = full_adder(vectors[2 * pair + 1], *second, sum);
        }
        self.digits[digit] = sum;
        carries
    }

    #[inline(always)]
    fn worth(&self, digit: V, place: u32) -> V {
        digit.and(self.mask).count_lanes().shift_left(place)
    }

    /// In each lane.
    #[inline(always)]
    pub fn total(&self) -> V {
        let mut lanes = self.carried;
        for (place, digit) in (0..).zip(self.digits) {
            lanes = lanes.add(self.worth(digit, place));
        }
        lanes
    }
}
