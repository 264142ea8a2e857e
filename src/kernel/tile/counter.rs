//! Counts the set bits of many vectors by Harley and Seal's method. Every bit position has a small
//! binary counter, and only the carries out of it need a slow count of bits.

use crate::kernel::lanes::Lanes;
use crate::kernel::life::full_adder;

/// A running count of the set bits in many vectors.
pub struct Counter<V> {
    /// The bit positions that are counted. All others are ignored.
    mask: V,
    /// The four binary digits of each bit position's counter: the ones, twos, fours and eights.
    digits: [V; 4],
    /// For each lane, the part of the count that is not held in `digits`.
    rest: V,
}

impl<V: Lanes> Counter<V> {
    /// Starts a count at zero, in which only the bit positions of `mask` are counted.
    #[inline(always)]
    pub fn new(mask: V) -> Self {
        Self { mask, digits: [V::splat(0); 4], rest: V::splat(0) }
    }

    /// Adds the set bits of one vector.
    #[inline(always)]
    pub fn add_one(&mut self, ones: V) {
        self.rest = self.rest.add(self.weighted_count(ones, 0));
    }

    /// Adds the set bits of eight vectors, which is faster than adding them singly.
    #[inline(always)]
    pub fn add_eight(&mut self, ones: &[V; 8]) {
        let eights = self.eights_of(ones);
        self.rest = self.rest.add(self.weighted_count(eights, 3));
    }

    /// Adds the set bits of sixteen vectors.
    #[inline(always)]
    pub fn add_sixteen(&mut self, ones: &[V; 16]) {
        let eights = [self.eights_of(&ones[..8]), self.eights_of(&ones[8..])];
        let [sixteens] = self.add_to_digit(3, &eights);
        self.rest = self.rest.add(self.weighted_count(sixteens, 4));
    }

    /// Returns the count in each lane.
    #[inline(always)]
    pub fn total(&self) -> V {
        let mut lanes = self.rest;
        for (place, digit) in (0..).zip(self.digits) {
            lanes = lanes.add(self.weighted_count(digit, place));
        }
        lanes
    }

    /// Adds eight vectors to the lower digits, and returns what is carried out of those.
    #[inline(always)]
    fn eights_of(&mut self, ones: &[V]) -> V {
        let twos: [V; 4] = self.add_to_digit(0, ones);
        let fours: [V; 2] = self.add_to_digit(1, &twos);
        let [eights] = self.add_to_digit(2, &fours);
        eights
    }

    /// Adds `2 * N` vectors to a digit, and returns the carries. The digit's old value is added
    /// last, so that few instructions have to wait for the previous call's result.
    #[inline(always)]
    fn add_to_digit<const N: usize>(&mut self, digit: usize, vectors: &[V]) -> [V; N] {
        let mut sum = vectors[0];
        let mut carries = [V::splat(0); N];
        for (pair, carry) in carries.iter_mut().enumerate() {
            let second = vectors.get(2 * pair + 2).unwrap_or(&self.digits[digit]);
            (sum, *carry) = full_adder(vectors[2 * pair + 1], *second, sum);
        }
        self.digits[digit] = sum;
        carries
    }

    /// Returns what one binary digit of the running count adds to the total of each lane. Each set
    /// bit of `digit` within the mask stands for 2^`place` cells that were counted.
    #[inline(always)]
    fn weighted_count(&self, digit: V, place: u32) -> V {
        digit.and(self.mask).count_lanes().shift_left(place)
    }
}

/// A running count of cells that keeps only one binary digit for each bit position. That makes it
/// small enough to stay in registers beside the inner loop's own values.
pub struct PairCounter<V> {
    mask: V,
    ones: V,
    /// In each lane, how many twos have been carried.
    twos: V,
}

impl<V: Lanes> PairCounter<V> {
    /// Starts a count at zero, in which only the bit positions of `mask` are counted.
    #[inline(always)]
    pub fn new(mask: V) -> Self {
        Self { mask, ones: V::splat(0), twos: V::splat(0) }
    }

    /// Adds the set bits of two vectors.
    #[inline(always)]
    pub fn add(&mut self, [first, second]: [V; 2]) {
        let carries;
        (self.ones, carries) = full_adder(first, second, self.ones);
        self.twos = self.twos.add(carries.and(self.mask).count_lanes());
    }

    /// Returns the count in each lane.
    #[inline(always)]
    pub fn total(&self) -> V {
        self.twos.add(self.twos).add(self.ones.and(self.mask).count_lanes())
    }
}
