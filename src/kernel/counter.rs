//! Counts the live cells of folded rows by Harley and Seal's method: a binary counter in every bit
//! of a vector, so that only one vector in sixteen needs its bits counted.

use super::circuit::full_adder;
use super::fold::{FoldedRow, LAYERS, plane, vectors};
use super::lanes::Lanes;

pub struct Counter<V> {
    /// The ones, twos, fours and eights.
    digits: [V; 4],
    /// The layers that count, of all that is in `digits`.
    layers: u64,
    counted: u64,
}

impl<V: Lanes> Counter<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { digits: [V::splat(0); 4], layers: 0, counted: 0 }
    }

    /// Adds the cells of `row` that lie in `columns` and `layers`.
    #[inline(always)]
    pub fn add_row(&mut self, row: &FoldedRow, columns: &FoldedRow, layers: u64, width: usize) {
        if layers != self.layers {
            *self = Self { counted: self.total(), layers, ..Self::new() };
        }
        for at in vectors::<V>(width) {
            let mut carries = [V::splat(0); LAYERS];
            for (index, cells) in carries.iter_mut().enumerate() {
                *cells = row.load::<V>(plane(index) + at).and(columns.load(plane(index) + at));
            }
            self.add_pairs::<8>(0, &mut carries);
            self.add_pairs::<4>(1, &mut carries);
            self.add_pairs::<2>(2, &mut carries);
            self.add_pairs::<1>(3, &mut carries);
            self.counted += 16 * carries[0].and(V::splat(layers)).count_ones();
        }
    }

    /// Adds the first `PAIRS` pairs of `vectors` to a digit, leaving a carry for each at the front.
    #[inline(always)]
    fn add_pairs<const PAIRS: usize>(&mut self, digit: usize, vectors: &mut [V; LAYERS]) {
        for pair in 0..PAIRS {
            (self.digits[digit], vectors[pair]) =
                full_adder(vectors[2 * pair], vectors[2 * pair + 1], self.digits[digit]);
        }
    }

    #[inline(always)]
    pub fn total(&self) -> u64 {
        let mut total = self.counted;
        for (place, digit) in self.digits.iter().enumerate() {
            total += digit.and(V::splat(self.layers)).count_ones() << place;
        }
        total
    }
}
