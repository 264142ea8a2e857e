//! Sums the live cells of a short line in a row, with all its doublings in registers.
//!
//! An [addition](super::addition) would store each doubling and load it again, which takes several
//! times as long. Here each lane is paired with the word after it, and the two hold every cell that
//! the lane's lines can reach.

use super::ring::TermRows;
use crate::kernel::lanes::{Lanes, SpacedPieces};
use crate::kernel::life::full_adder;

/// The most binary digits in the sum of a short line.
const MOST_DIGITS: usize = 6;

/// A line of cells in one row, which is summed for every place at which it can start.
#[derive(Clone, Copy, Debug)]
pub struct ShortLine {
    /// The columns from each cell to the next.
    pub spacing: u16,
    /// The number of cells, which is at least 2.
    pub length: u16,
}

/// The digits of some sums, for the lanes of a vector and for the word after each lane.
struct LineSums<V> {
    words: [V; MOST_DIGITS],
    after: [V; MOST_DIGITS],
}

impl ShortLine {
    /// Returns whether the line is short enough to be summed here.
    pub fn fits(self) -> bool {
        u32::from(self.spacing * self.length) < u64::BITS
    }

    /// Returns the number of binary digits in a sum.
    pub fn digits(self) -> usize {
        self.length.ilog2() as usize + 1
    }

    /// Fills each digit of `target` with the sums for a batch of `live` cells.
    #[inline(always)]
    pub fn sum<V: Lanes>(self, live: TermRows, mut target: SpacedPieces<&mut [u8]>, bytes: usize) {
        let live = live.bytes(0);
        for at in (0..bytes).step_by(V::BYTES) {
            let live = &live[at..][..V::BYTES + size_of::<u64>()];
            let cells = [V::load(live), V::load(&live[size_of::<u64>()..])];
            let mut sums = LineSums { words: [cells[0]; _], after: [cells[1]; _] };
            // Each doubling is written out, since digits stay in registers only if their number is
            // a constant. The chain stops at the doubling that makes the whole line.
            let _is_whole = self.double::<V, 1>(&mut sums, cells, &mut target, at)
                || self.double::<V, 2>(&mut sums, cells, &mut target, at)
                || self.double::<V, 3>(&mut sums, cells, &mut target, at)
                || self.double::<V, 4>(&mut sums, cells, &mut target, at)
                || self.double::<V, 5>(&mut sums, cells, &mut target, at);
        }
    }

    /// Doubles the length of the lines in `sums`, which have `DIGITS` digits, and adds one of
    /// `cells` if the new length is odd. If that makes the whole line, stores it at byte `at` of
    /// `target` and returns true.
    #[inline(always)]
    fn double<V: Lanes, const DIGITS: usize>(
        self,
        sums: &mut LineSums<V>,
        [words, after]: [V; 2],
        target: &mut SpacedPieces<&mut [u8]>,
        at: usize,
    ) -> bool {
        let doublings_left = self.digits() - 1 - DIGITS;
        let length = self.length >> doublings_left;
        let is_odd = length % 2 == 1;
        let shift = u32::from(length / 2 * self.spacing);
        let mut carry = if is_odd { words.funnel_right_by(after, 2 * shift) } else { V::splat(0) };
        for digit in 0..DIGITS {
            let second_half = sums.words[digit].funnel_right_by(sums.after[digit], shift);
            (sums.words[digit], carry) = quick_adder(carry, second_half, sums.words[digit]);
        }
        sums.words[DIGITS] = carry;
        if doublings_left == 0 {
            for digit in 0..DIGITS + 1 {
                sums.words[digit].store(&mut target.get_mut(digit)[at..]);
            }
            return true;
        }

        // The top of the word after a lane gets wrong sums, but no line from the lane reaches them.
        let mut carry = if is_odd { after.shift_right(2 * shift) } else { V::splat(0) };
        for digit in 0..DIGITS {
            let second_half = sums.after[digit].shift_right(shift);
            (sums.after[digit], carry) = quick_adder(carry, second_half, sums.after[digit]);
        }
        sums.after[DIGITS] = carry;
        false
    }
}

/// Does what [`full_adder`] does, but with a carry that does not wait for the low bit. The
/// doublings form one long chain, so their delays count for more than their instructions.
#[inline(always)]
fn quick_adder<V: Lanes>(a: V, b: V, c: V) -> (V, V) {
    if V::HAS_TERNARY {
        (V::ternary::<0x96>(c, a, b), V::ternary::<0xE8>(a, b, c))
    } else {
        full_adder(a, b, c)
    }
}
