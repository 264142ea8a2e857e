//! Counts the live cells of a folded area by Harley and Seal's method: a binary counter in every bit
//! of a vector, so that only one vector in sixteen needs its bits counted.

use std::array::from_fn;
use std::ops::Range;

use super::circuit::full_adder;
use super::fold::Folded;
use super::lanes::{Lanes, Routine};
use super::strip::{GROUP_BYTES, in_every_row, rows_within};
use crate::geometry::Rect;

/// A rectangle, as the bits and fields that hold it.
pub struct Countable {
    /// For each sixteen vectors of a row: the bits of any, and of each if they differ.
    bits: Vec<(u16, Option<[u16; 16]>)>,
    /// Runs of folded rows, each with its fields.
    rows: Vec<(Range<usize>, Range<usize>)>,
}

impl Countable {
    pub fn new(folded: &Folded, area: Rect) -> Self {
        let sixteen = |first: usize| {
            let bits = from_fn(|vector| folded.bits_within(area.x..area.right(), first + vector));
            (bits.iter().fold(0, |any, bits| any | bits), (bits != [bits[0]; 16]).then_some(bits))
        };
        let bits = (0..folded.width).step_by(16).map(sixteen).collect();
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

/// Adds the live cells of `area` in some folded rows to `total`.
pub struct Count<'a> {
    pub folded: &'a Folded,
    pub rows: Range<usize>,
    pub area: &'a Countable,
    pub total: &'a mut i64,
}

impl Routine for Count<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let (Self { folded, rows: asked, area, total }, mut lanes) = (self, V::splat(0));
        for (rows, fields) in &area.rows {
            let rows = rows.start.max(asked.start)..rows.end.min(asked.end);
            if rows.is_empty() {
                continue;
            }
            for (group, (any, each)) in area.bits.iter().enumerate() {
                let mask = in_every_row::<V>(*any).and(rows_within(fields, 0));
                let mut counter = Counter { mask, digits: [V::splat(0); 4], sixteens: V::splat(0) };
                for row in rows.clone() {
                    let sixteen = &folded.row(row)[16 * group * V::BYTES..][..16 * V::BYTES];
                    let Some(bits) = each else {
                        counter.add_sixteen(sixteen);
                        continue;
                    };
                    // The area ends inside a strip.
                    let mut masked = [0; 16 * GROUP_BYTES];
                    for (at, &bits) in (0..).step_by(V::BYTES).zip(bits) {
                        V::load(&sixteen[at..]).and(in_every_row(bits)).store(&mut masked[at..]);
                    }
                    counter.add_sixteen(&masked);
                }
                lanes = lanes.add(counter.total());
            }
        }
        *total += lanes.sum_lanes() as i64;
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
    fn add_sixteen(&mut self, bytes: &[u8]) {
        let mut ones = [self.mask; 16];
        for (index, vector) in ones.iter_mut().enumerate() {
            *vector = V::load(&bytes[index * V::BYTES..]);
        }
        let twos: [V; 8] = self.add_to_digit(0, &ones);
        let fours: [V; 4] = self.add_to_digit(1, &twos);
        let eights: [V; 2] = self.add_to_digit(2, &fours);
        let [carry] = self.add_to_digit(3, &eights);
        self.sixteens = self.sixteens.add(carry.and(self.mask).count_lanes());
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
    fn total(&self) -> V {
        let mut lanes = self.sixteens.shift_left(4);
        for (place, digit) in (0..).zip(self.digits) {
            lanes = lanes.add(digit.and(self.mask).count_lanes().shift_left(place));
        }
        lanes
    }
}
