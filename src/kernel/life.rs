//! Life as a logic circuit. Each wire is a vector, so every gate works on hundreds of cells.
//!
//! A cell's neighbourhood is three *trios*, or lines of three cells: its own, and one on each side.
//! The lines are rows in the row kernel and columns in the others, which makes no difference to
//! Life. Every trio is summed once and used by three cells. Neighbouring cells are computed in
//! pairs, because they have two trios in common.

use super::lanes::Lanes;
use crate::kernel::sparse::strip::ROW_BYTES;

/// A trio, which is three adjacent cells in a line, with facts about how many of them are alive.
/// Three trios side by side make a cell's neighbourhood. Each bit of the vectors describes another
/// trio. The compiler removes the gates of any field that is never read.
#[derive(Clone, Copy)]
pub struct Trio<V> {
    centre: V,
    /// Set where exactly one of the two end cells is alive.
    one_end: V,
    /// Set where the sum is 1 or 3.
    odd: V,
    /// Set where the sum is 2 or 3.
    two_or_more: V,
    /// Set where the sum is 1 or 2. This takes one two-input gate fewer than `two_or_more`.
    one_or_two: V,
}

impl<V: Lanes> Trio<V> {
    /// Counts the live cells among three in a line, as the first stage of Life's circuit. The cells
    /// are given in their order along the line.
    #[inline(always)]
    pub fn new([first, centre, last]: [V; 3]) -> Self {
        if V::HAS_TERNARY {
            let one_end = first.xor(last);
            let odd = one_end.xor(centre);
            // The centre decides the majority if the ends differ. Otherwise either end does.
            let two_or_more = V::ternary::<0xD8>(first, centre, one_end);
            return Self { centre, one_end, odd, two_or_more, one_or_two: odd.xor(two_or_more) };
        }
        let first_differs = first.xor(centre);
        let odd = first_differs.xor(last);
        let one_or_two = first_differs.or(centre.xor(last));
        Self { centre, one_end: first.xor(last), odd, two_or_more: odd.xor(one_or_two), one_or_two }
    }

    /// Counts the live cells among three in a line, as [`Self::new`] does, but in fewer gates. The
    /// caller gives the centre cell, and the XOR of the centre with each end cell.
    #[inline(always)]
    pub fn from_differences([before, after]: [V; 2], centre: V) -> Self {
        let one_end = before.xor(after);
        let odd = one_end.xor(centre);
        let one_or_two = before.or(after);
        Self { centre, one_end, odd, two_or_more: odd.xor(one_or_two), one_or_two }
    }

    /// Counts the live cells in vertical lines of three, for the sparse kernel. `rows` are rows of
    /// a strip, and each row of the first vector is summed with the two rows below it.
    #[inline(always)]
    pub fn down(rows: &[u8]) -> Self {
        let rows = &rows[..V::BYTES + 2 * ROW_BYTES];
        Self::new([V::load(rows), V::load(&rows[ROW_BYTES..]), V::load(&rows[2 * ROW_BYTES..])])
    }

    /// Moves the sums one bit up, so that each bit describes the three cells that the bit below it
    /// described. `centre` and `one_end` are not moved, so the result may be only the first or last
    /// argument of [`next_pair`].
    #[inline(always)]
    pub fn shifted_left(self) -> Self {
        let Self { odd, two_or_more, one_or_two, .. } = self;
        Self {
            odd: odd.shift_left(1),
            two_or_more: two_or_more.shift_left(1),
            one_or_two: one_or_two.shift_left(1),
            ..self
        }
    }

    /// Moves the sums one bit down, so that each bit describes the three cells that the bit above
    /// it described. As with [`Self::shifted_left`], the result may be only the first or last
    /// argument of [`next_pair`].
    #[inline(always)]
    pub fn shifted_right(self) -> Self {
        let Self { odd, two_or_more, one_or_two, .. } = self;
        Self {
            odd: odd.shift_right(1),
            two_or_more: two_or_more.shift_right(1),
            one_or_two: one_or_two.shift_right(1),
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

/// Applies Life's rule to two adjacent cells, and returns their next states. The four arguments are
/// lines of three cells ([`Trio`]s) that lie side by side. The two cells are the centres of the
/// middle two lines.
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

/// Applies Life's rule to the centre of `own` with three-input gates, and returns its next state.
/// The cell's neighbourhood is given as three lines of three cells ([`Trio`]s) that lie side by
/// side.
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
    let twos = V::ternary::<0xCA>(one_end, before.odd, own.two_or_more);
    let p = V::ternary::<0x3E>(after.odd, ones, centre);
    let q = V::ternary::<0x5B>(p, centre, twos);
    let r = V::ternary::<0x91>(q, after.two_or_more, before.two_or_more);
    V::ternary::<0x58>(r, p, q)
}

/// The part of Life's circuit that two adjacent cells share. Their neighbourhoods have six cells in
/// common, which are two lines of three ([`Trio`]s).
///
/// This is Life's circuit in two-input gates. Four gates are shared by the two cells, and ten more
/// finish each cell. With five to sum a trio, that is seventeen per cell. Simulated annealing found
/// this circuit from a plain adder, so its inner wires have no meaning to name; a test checks its
/// whole truth table.
struct TrioPair<V> {
    /// Set where the second line has an odd number of live cells.
    second_odd: V,
    /// Set where the two lines together have an odd number of live cells.
    odd: V,
    /// Set where each of the two lines has at least two live cells.
    both_two_or_more: V,
    /// An inner wire that the search found. It has no meaning by itself.
    u: V,
    /// A second inner wire that the search found. It has no meaning by itself.
    v: V,
}

impl<V: Lanes> TrioPair<V> {
    /// Computes the gates of Life's circuit that two adjacent cells share, so that [`Self::life`]
    /// can finish each cell cheaply. `first` and `second` are the two lines of three cells that lie
    /// in both neighbourhoods.
    #[inline(always)]
    fn new(first: Trio<V>, second: Trio<V>) -> Self {
        let (odd, u) = (first.odd.xor(second.odd), first.two_or_more.xor(second.one_or_two));
        Self {
            second_odd: second.odd,
            odd,
            both_two_or_more: first.two_or_more.and(second.two_or_more),
            u,
            v: u.or(odd),
        }
    }

    /// Applies Life's rule to one of two adjacent cells, and returns its next state. `self` sums up
    /// the six cells that both neighbourhoods contain, `outer` is this cell's other three
    /// neighbours, and `centre` is the cell's own state.
    #[inline(always)]
    fn life(&self, outer: Trio<V>, centre: V) -> V {
        // Nine cells that total 3 give life, and so do 4 with a live centre.
        let odd_or_alive = self.odd.xor(outer.odd).or(centre);
        let w = self.second_odd.xor(outer.odd);
        let allowed = self.v.or(w).xor(self.both_two_or_more);
        let barred = self.u.xor(outer.one_or_two).xor(self.odd.and_not(w));
        odd_or_alive.and(allowed).and_not(barred)
    }
}
