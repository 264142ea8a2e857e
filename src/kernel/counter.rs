//! Counts the live cells of a folded area by Harley and Seal's method: a binary counter in every bit
//! of a vector, so that only one vector in sixteen needs its bits counted.

use std::ops::Range;

use super::circuit::full_adder;
use super::fold::Folded;
use super::lanes::{Lanes, Routine};
use super::strip::{GROUP_BYTES, in_every_row, rows_within};
use crate::geometry::Rect;

/// A rectangle, as the bits and fields that hold it.
pub struct Countable {
    /// For each vector of a row.
    bits: Vec<u16>,
    /// Runs of folded rows, each with its fields.
    rows: Vec<(Range<usize>, Range<usize>)>,
}

impl Countable {
    pub fn new(folded: &Folded, area: Rect) -> Self {
        let bits = (0..folded.width)
            .map(|vector| folded.bits_within(area.x..area.right(), vector))
            .collect();
        let ends =
            [area.y, area.bottom()].map(|y| folded.place_of_row(y).map_or(0, |(row, _)| row));
        let cuts = [0, ends[0].min(ends[1]), ends[0].max(ends[1]), folded.height];
        let runs = cuts.windows(2).map(|cut| cut[0]..cut[1]).filter(|rows| !rows.is_empty());
        Self {
            bits,
            rows: runs
                .map(|rows| (rows.clone(), folded.fields_within(area.y..area.bottom(), rows.start)))
                .collect(),
        }
    }
}

/// Adds the live cells of `area` to `total`.
pub struct Count<'a> {
    pub folded: &'a Folded,
    pub area: &'a Countable,
    pub total: &'a mut i64,
}

impl Routine for Count<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { folded, area, total } = self;
        for (rows, fields) in &area.rows {
            for (group, bits) in area.bits.as_chunks::<16>().0.iter().enumerate() {
                let mask = in_every_row::<V>(bits.iter().fold(0, |all, bits| all | bits))
                    .and(rows_within(fields, 0));
                let mut counter = Counter { mask, digits: [V::splat(0); 4], sixteens: V::splat(0) };
                let sixteen = |row| &folded.row(row)[16 * group * V::BYTES..][..16 * V::BYTES];
                if *bits == [bits[0]; 16] {
                    for row in rows.clone() {
                        counter.add_sixteen(sixteen(row));
                    }
                } else {
                    // The area ends inside a strip.
                    let mut masked = [0; 16 * GROUP_BYTES];
                    for row in rows.clone() {
                        for (at, &bits) in (0..).step_by(V::BYTES).zip(bits) {
                            V::load(&sixteen(row)[at..])
                                .and(in_every_row(bits))
                                .store(&mut masked[at..]);
                        }
                        counter.add_sixteen(&masked);
                    }
                }
                *total += counter.total();
            }
        }
    }
}

struct Counter<V> {
    /// The bits that count, of all that is added.
    mask: V,
    /// The ones, twos, fours and eights.
    digits: [V; 4],
    /// In each lane, the carries from those.
    sixteens: V,
}

impl<V: Lanes> Counter<V> {
    #[inline(always)]
    fn add_sixteen(&mut self, fields: &[u8]) {
        let (first, second) = (self.add_eight(fields), self.add_eight(&fields[8 * V::BYTES..]));
        let carry = self.add_to_digit(3, first, second);
        self.sixteens = self.sixteens.add(carry.and(self.mask).count_lanes());
    }

    #[inline(always)]
    fn add_eight(&mut self, fields: &[u8]) -> V {
        let (first, second) = (self.add_four(fields), self.add_four(&fields[4 * V::BYTES..]));
        self.add_to_digit(2, first, second)
    }

    #[inline(always)]
    fn add_four(&mut self, fields: &[u8]) -> V {
        let first = self.add_to_digit(0, V::load(fields), V::load(&fields[V::BYTES..]));
        let second = self.add_to_digit(
            0,
            V::load(&fields[2 * V::BYTES..]),
            V::load(&fields[3 * V::BYTES..]),
        );
        self.add_to_digit(1, first, second)
    }

    /// Returns the carry.
    #[inline(always)]
    fn add_to_digit(&mut self, digit: usize, first: V, second: V) -> V {
        let carry;
        (self.digits[digit], carry) = full_adder(first, second, self.digits[digit]);
        carry
    }

    #[inline(always)]
    fn total(&self) -> i64 {
        let mut lanes = self.sixteens.shift_left(4);
        for (place, digit) in (0..).zip(self.digits) {
            lanes = lanes.add(digit.and(self.mask).count_lanes().shift_left(place));
        }
        lanes.sum_lanes() as i64
    }
}
