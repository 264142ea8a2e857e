//! Rules as logic circuits. Each wire is a vector, so every gate works on hundreds of cells.
//!
//! A cell's neighbourhood is three *trios*: its own column of three, and one on each side.
//! Every trio is summed once and used by three cells, and neighbouring cells are computed in pairs,
//! because they have two trios in common.

use super::lanes::Lanes;
use super::strip::ROW_BYTES;
use crate::rule::Rule;

/// Three cells in a line, and their sum in a code of the circuit's choosing.
#[derive(Clone, Copy)]
pub struct Trio<V> {
    cells: [V; 3],
    /// The sum is 1 or 3.
    odd: V,
    /// The sum is 2 or 3. Gates whose results a circuit never uses are compiled away.
    most: V,
    /// The sum is 1 or 2. It takes one gate fewer than `most`.
    mixed: V,
}

impl<V: Lanes> Trio<V> {
    #[inline(always)]
    pub fn new(cells: [V; 3]) -> Self {
        let [a, b, c] = cells;
        if V::HAS_TERNARY {
            let (odd, most) = full_adder(a, b, c);
            return Self { cells, odd, most, mixed: odd.xor(most) };
        }
        let (odd, mixed) = (a.xor(b).xor(c), a.xor(b).or(b.xor(c)));
        Self { cells, odd, most: odd.xor(mixed), mixed }
    }

    /// From the middle cells, and where they differ from those before and from those after.
    #[inline(always)]
    pub fn from_differences([before, after]: [V; 2], middle: V) -> Self {
        let cells = [before.xor(middle), middle, after.xor(middle)];
        let (odd, mixed) = (before.xor(cells[2]), before.or(after));
        Self { cells, odd, most: odd.xor(mixed), mixed }
    }

    /// From a vector of rows, and the two that start one and two rows further down.
    #[inline(always)]
    pub fn down(rows: &[u8]) -> Self {
        let rows = &rows[..V::BYTES + 2 * ROW_BYTES];
        Self::new([V::load(rows), V::load(&rows[ROW_BYTES..]), V::load(&rows[2 * ROW_BYTES..])])
    }

    /// Each trio moves to the next bit up.
    #[inline(always)]
    pub fn shifted_left(self) -> Self {
        let Self { cells: [a, b, c], odd, most, mixed } = self;
        let cells = [a.shift_left(1), b.shift_left(1), c.shift_left(1)];
        Self { cells, odd: odd.shift_left(1), most: most.shift_left(1), mixed: mixed.shift_left(1) }
    }

    #[inline(always)]
    pub fn shifted_right(self) -> Self {
        let Self { cells: [a, b, c], odd, most, mixed } = self;
        let cells = [a.shift_right(1), b.shift_right(1), c.shift_right(1)];
        Self {
            cells,
            odd: odd.shift_right(1),
            most: most.shift_right(1),
            mixed: mixed.shift_right(1),
        }
    }

    #[inline(always)]
    fn centre(&self) -> V {
        self.cells[1]
    }
}

/// The ones and the twos of `a + b + c`.
#[inline(always)]
pub fn full_adder<V: Lanes>(a: V, b: V, c: V) -> (V, V) {
    if V::HAS_TERNARY {
        // The instruction overwrites an input. Taking the twos from the ones leaves `c` free for that.
        let ones = V::ternary::<0x96>(c, a, b);
        (ones, V::ternary::<0xD4>(a, b, ones))
    } else {
        let either = a.xor(b);
        (either.xor(c), a.and(b).or(either.and(c)))
    }
}

pub trait Circuit: Copy {
    /// From four trios side by side, the next states of the middle two's centres.
    fn next_pair<V: Lanes>(&self, trios: [Trio<V>; 4]) -> [V; 2];
}

/// B3/S23.
#[derive(Clone, Copy)]
pub struct Life;

impl Circuit for Life {
    #[inline(always)]
    fn next_pair<V: Lanes>(&self, [before, first, second, after]: [Trio<V>; 4]) -> [V; 2] {
        if V::HAS_TERNARY {
            return [
                life_in_ternary_gates(before, first, second),
                life_in_ternary_gates(first, second, after),
            ];
        }
        let pair = Pair::new(first, second);
        [pair.life(before, first.centre()), pair.life(after, second.centre())]
    }
}

/// Eight three-input gates per cell, counting the two that sum its trio. It is the shortest
/// circuit known, from binary-banter's SAT search; the last four gates have no meaning to name.
#[inline(always)]
fn life_in_ternary_gates<V: Lanes>(before: Trio<V>, own: Trio<V>, after: Trio<V>) -> V {
    let [left, centre, right] = own.cells;
    let (ones, twos) = full_adder(before.odd, right, left);
    let p = V::ternary::<0x3E>(after.odd, ones, centre);
    let q = V::ternary::<0x5B>(p, centre, twos);
    let r = V::ternary::<0x91>(q, after.most, before.most);
    V::ternary::<0x58>(r, p, q)
}

/// Life in two-input gates: six for a pair of trios, and then ten for each of their two cells. With
/// the trio's sum that is seventeen per cell. Simulated annealing found this circuit from
/// a plain adder, so its inner wires have no meaning to name; a test checks its whole truth table.
struct Pair<V> {
    second_odd: V,
    odd: V,
    both_most: V,
    u: V,
    v: V,
}

impl<V: Lanes> Pair<V> {
    #[inline(always)]
    fn new(first: Trio<V>, second: Trio<V>) -> Self {
        let (odd, u) = (first.odd.xor(second.odd), first.most.xor(second.mixed));
        Self {
            second_odd: second.odd,
            odd,
            both_most: first.most.and(second.most),
            u,
            v: u.or(odd),
        }
    }

    #[inline(always)]
    fn life(&self, outer: Trio<V>, centre: V) -> V {
        // Nine cells that total 3 give life, and so do 4 with a live centre.
        let odd_or_alive = self.odd.xor(outer.odd).or(centre);
        let w = self.second_odd.xor(outer.odd);
        let allowed = self.v.or(w).xor(self.both_most);
        let barred = self.u.xor(outer.mixed).xor(self.odd.and_not(w));
        odd_or_alive.and(allowed).and_not(barred)
    }
}

/// Any other rule: add up all nine cells, then look the total up.
///
/// For a given total, the next state can only be dead, alive, the cell itself or its opposite.
/// Picking among those four by index is a load, which costs the logic units nothing.
#[derive(Clone, Copy)]
pub struct AnyRule {
    /// One pick per total: bit 0 is the result for a dead cell and bit 1 for a live one.
    by_total: [u8; 10],
    /// The same function as a polynomial over the total's bits, where adding is xor. Term `n` is
    /// the coefficient of the product of the bits of `n`. With two-input gates it is a third shorter.
    terms: [u8; 10],
}

impl AnyRule {
    pub fn new(rule: Rule) -> Self {
        let by_total: [u8; 10] = std::array::from_fn(|total| {
            let total = total as u8;
            u8::from(rule.next(false, total))
                | u8::from(total > 0 && rule.next(true, total - 1)) << 1
        });
        let terms = std::array::from_fn(|term| {
            (0..=term)
                .filter(|total| total & term == *total)
                .fold(0, |sum, total| sum ^ by_total[total])
        });
        Self { by_total, terms }
    }

    #[inline(always)]
    fn next<V: Lanes>(&self, pair: [V; 3], outer: Trio<V>, centre: V) -> V {
        let (ones, carry) = (pair[0].xor(outer.odd), pair[0].and(outer.odd));
        let (twos, carry) = full_adder(pair[1], outer.most, carry);
        let (fours, eights) = (pair[2].xor(carry), pair[2].and(carry));

        let picks = [V::splat(0), centre.xor(V::splat(u64::MAX)), centre, V::splat(u64::MAX)];
        let table = if V::HAS_TERNARY { &self.by_total } else { &self.terms };
        let mut by_ones = [centre; 5];
        for (index, result) in by_ones.iter_mut().enumerate() {
            let (low, high) = (table[2 * index] & 3, table[2 * index + 1] & 3);
            *result = branch(ones, picks[usize::from(low)], picks[usize::from(high)]);
        }
        let below_eight = branch(
            fours,
            branch(twos, by_ones[0], by_ones[1]),
            branch(twos, by_ones[2], by_ones[3]),
        );
        branch(eights, below_eight, by_ones[4])
    }
}

/// One node of the look-up: a choice by `bit`, or one step of the polynomial by Horner's rule.
#[inline(always)]
fn branch<V: Lanes>(bit: V, low: V, high: V) -> V {
    if V::HAS_TERNARY { V::ternary::<0xCA>(bit, high, low) } else { low.xor(bit.and(high)) }
}

impl Circuit for AnyRule {
    #[inline(always)]
    fn next_pair<V: Lanes>(&self, [before, first, second, after]: [Trio<V>; 4]) -> [V; 2] {
        let (twos, fours) = full_adder(first.most, second.most, first.odd.and(second.odd));
        let pair = [first.odd.xor(second.odd), twos, fours];
        [self.next(pair, before, first.centre()), self.next(pair, after, second.centre())]
    }
}
