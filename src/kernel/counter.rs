//! Counts the live cells of planes by Harley and Seal's method: a binary counter in every bit of a
//! vector, so that only one vector in sixteen needs its bits counted.

use super::circuit::full_adder;
use super::fold::Planes;
use super::lanes::{Lanes, Routine};
use super::strip::{ROW_BYTES, first_rows, in_every_row};
use crate::geometry::Rect;

/// Adds the live cells of `area` to `total`.
pub struct Count<'a> {
    pub planes: &'a Planes,
    pub area: Rect,
    pub total: &'a mut i64,
}

impl Routine for Count<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { planes, area, total } = self;
        let (start, length) =
            ((area.y as usize - planes.rows.start) * ROW_BYTES, area.height as usize * ROW_BYTES);
        let mut counter = Counter::<V>::new(0);
        for plane in 0..planes.count {
            let layers = planes.layers_within(area.x..area.right(), plane);
            if layers != counter.layers {
                *total += std::mem::replace(&mut counter, Counter::new(layers)).total();
            }
            counter.add(&planes.from(plane)[start..], length);
        }
        *total += counter.total();
    }
}

struct Counter<V> {
    /// The layers that count, of all that is added.
    layers: u16,
    /// The ones, twos, fours and eights.
    digits: [V; 4],
    /// In each lane, what has been counted already: sixteens and ones.
    counted: [V; 2],
}

impl<V: Lanes> Counter<V> {
    #[inline(always)]
    fn new(layers: u16) -> Self {
        Self { layers, digits: [V::splat(0); 4], counted: [V::splat(0); 2] }
    }

    /// Adds the first `length` bytes of `fields`.
    #[inline(always)]
    fn add(&mut self, fields: &[u8], length: usize) {
        let (layers, whole) = (in_every_row::<V>(self.layers), length - length % (16 * V::BYTES));
        for fields in fields[..whole].chunks_exact(16 * V::BYTES) {
            let (first, second) = (self.add_eight(fields), self.add_eight(&fields[8 * V::BYTES..]));
            let sixteens = self.add_to_digit(3, first, second);
            self.counted[0] = self.counted[0].add(sixteens.and(layers).count_lanes());
        }
        for at in (whole..length).step_by(V::BYTES) {
            let cells = V::load(&fields[at..]).and(first_rows((length - at) / ROW_BYTES));
            self.counted[1] = self.counted[1].add(cells.and(layers).count_lanes());
        }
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
        let mut lanes = self.counted[0].shift_left(4).add(self.counted[1]);
        for (place, digit) in (0..).zip(self.digits) {
            lanes = lanes.add(digit.and(in_every_row(self.layers)).count_lanes().shift_left(place));
        }
        lanes.sum_lanes() as i64
    }
}
