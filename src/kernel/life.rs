//! Life as a logic circuit. Each wire is a vector, so every gate works on hundreds of cells.
//!
//! A cell's neighbourhood is three *trios*, or lines of three cells: its own, and one on each side.
//! The lines are rows in the row kernel and columns in the others, which makes no difference to
//! Life. Every trio is summed once and used by three cells. Neighbouring cells are computed in
//! pairs, because they have two trios in common.

use super::lanes::Lanes;
use crate::kernel::sparse::strip::ROW_BYTES;

/// Three cells in a line, and sums of them. Gates whose results are never used are compiled away.
#[derive(Clone, Copy)]
pub struct Trio<V> {
    centre: V,
    /// Set where exactly one of the two end cells is alive.
    one_end: V,
    /// Set where the sum is 1 or 3.
    odd: V,
    /// Set where the sum is 2 or 3.
    most: V,
    /// Set where the sum is 1 or 2. This takes one two-input gate fewer than `most`.
    mixed: V,
}

impl<V: Lanes> Trio<V> {
    /// Sums three cells, given in their order along the line.
    #[inline(always)]
    pub fn new([first, centre, last]: [V; 3]) -> Self {
        if V::HAS_TERNARY {
            let one_end = first.xor(last);
            let odd = one_end.xor(centre);
            let most = V::ternary::<0xD8>(first, centre, one_end);
            return Self { centre, one_end, odd, most, mixed: odd.xor(most) };
        }
        let first_differs = first.xor(centre);
        let odd = first_differs.xor(last);
        let mixed = first_differs.or(centre.xor(last));
        Self { centre, one_end: first.xor(last), odd, most: odd.xor(mixed), mixed }
    }

    /// Sums a trio from its centre cell and the XOR of the centre with each end cell.
    #[inline(always)]
    pub fn from_differences([before, after]: [V; 2], centre: V) -> Self {
        let one_end = before.xor(after);
        let odd = one_end.xor(centre);
        let mixed = before.or(after);
        Self { centre, one_end, odd, most: odd.xor(mixed), mixed }
    }

    /// Sums vertical trios of a strip: each row in a vector of `rows`, with the two rows below it.
    #[inline(always)]
    pub fn down(rows: &[u8]) -> Self {
        let rows = &rows[..V::BYTES + 2 * ROW_BYTES];
        Self::new([V::load(rows), V::load(&rows[ROW_BYTES..]), V::load(&rows[2 * ROW_BYTES..])])
    }

    /// Moves each trio's sums one bit up. `centre` and `one_end` are not moved, so the result may
    /// be used only as an outer trio of [`next_pair`].
    #[inline(always)]
    pub fn shifted_left(self) -> Self {
        let Self { odd, most, mixed, .. } = self;
        Self {
            odd: odd.shift_left(1),
            most: most.shift_left(1),
            mixed: mixed.shift_left(1),
            ..self
        }
    }

    /// Moves each trio's sums one bit down, with the same limit as [`Self::shifted_left`].
    #[inline(always)]
    pub fn shifted_right(self) -> Self {
        let Self { odd, most, mixed, .. } = self;
        Self {
            odd: odd.shift_right(1),
            most: most.shift_right(1),
            mixed: mixed.shift_right(1),
            ..self
        }
    }
}

/// Returns the low bit and the carry bit of `a + b + c`, in every bit position.
#[inline(always)]
pub fn full_adder<V: Lanes>(a: V, b: V, c: V) -> (V, V) {
    if V::HAS_TERNARY {
        // The instruction overwrites an input. Computing the carry from the low bit means that `c`
        // is not needed again, so it can be the input that is overwritten.
        let ones = V::ternary::<0x96>(c, a, b);
        (ones, V::ternary::<0xD4>(a, b, ones))
    } else {
        let either = a.xor(b);
        (either.xor(c), a.and(b).or(either.and(c)))
    }
}

/// Takes four trios that lie side by side, and returns the next states of the centre cells of the
/// middle two.
#[inline(always)]
pub fn next_pair<V: Lanes>([before, first, second, after]: [Trio<V>; 4]) -> [V; 2] {
    if V::HAS_TERNARY {
        return [
            life_in_ternary_gates(before, first, second),
            life_in_ternary_gates(first, second, after),
        ];
    }
    let pair = TrioPair::new(first, second);
    [pair.life(before, first.centre), pair.life(after, second.centre)]
}

/// Returns the next state of the centre of `own`, using three-input gates.
///
/// The shortest circuit known has eight gates per cell, counting two that sum its trio. It is from
/// binary-banter's SAT search, and its last four gates have no meaning to name. This form has a
/// ninth, but is two instructions shorter: a three-input gate overwrites an input, and here none
/// needs a copy.
#[inline(always)]
fn life_in_ternary_gates<V: Lanes>(before: Trio<V>, own: Trio<V>, after: Trio<V>) -> V {
    let Trio { centre, one_end, .. } = own;
    // `ones` and `twos` are the sum of `before.odd` and the two ends of the cell's own trio.
    let ones = one_end.xor(before.odd);
    let twos = V::ternary::<0xCA>(one_end, before.odd, own.most);
    let p = V::ternary::<0x3E>(after.odd, ones, centre);
    let q = V::ternary::<0x5B>(p, centre, twos);
    let r = V::ternary::<0x91>(q, after.most, before.most);
    V::ternary::<0x58>(r, p, q)
}

/// Life in two-input gates: six for a pair of trios, and then ten for each of their two cells. With
/// the trio's sum that is seventeen per cell. Simulated annealing found this circuit from
/// a plain adder, so its inner wires have no meaning to name; a test checks its whole truth table.
struct TrioPair<V> {
    second_odd: V,
    odd: V,
    both_most: V,
    u: V,
    v: V,
}

impl<V: Lanes> TrioPair<V> {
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

    /// Returns the next state of one of the pair's centre cells, given the trio on its outer side.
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
