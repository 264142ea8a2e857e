//! Truth tables, which say what a wire carries in each of the 512 neighbourhoods.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::rule::RuleTable;

/// A truth table: one bit for each neighbourhood, numbered as in a rule's table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Truth(pub [u64; 8]);

impl Truth {
    pub const ALWAYS: Self = Self([u64::MAX; 8]);

    /// Returns the truth table of the centre cell's next state under `rule`.
    pub fn of_rule(rule: RuleTable) -> Self {
        Self(from_fn(|word| crate::cells::bits::word_at(&rule.bits(), 8 * word)))
    }

    /// Returns the table's 512 bits as bytes, with neighbourhood 0 in the lowest bit of the first.
    pub fn bytes(self) -> [u8; 64] {
        from_fn(|byte| self.0[byte / 8].to_le_bytes()[byte % 8])
    }

    /// Returns the truth table of one of the nine cells.
    pub fn of_cell(column: usize, row: usize) -> Self {
        let is_alive = |cells: usize| cells as u64 >> (8 - 3 * row - column) & 1;
        Self(from_fn(|word| (0..64).map(|bit| is_alive(64 * word + bit) << bit).sum()))
    }

    /// Returns the table of a wire that carries `value` in every neighbourhood.
    #[inline(always)]
    pub fn constant(value: bool) -> Self {
        Self([u64::from(value).wrapping_neg(); 8])
    }

    /// Returns whether the table is false in every neighbourhood.
    #[inline(always)]
    pub fn is_never(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Returns what the wire carries in one of the 512 neighbourhoods.
    pub fn at(self, neighbourhood: usize) -> bool {
        self.0[neighbourhood / 64] >> (neighbourhood % 64) & 1 == 1
    }

    /// Returns a table that equals `one` where this table is true, and `zero` elsewhere.
    #[inline(always)]
    pub fn choose(self, one: Self, zero: Self) -> Self {
        zero ^ self & (one ^ zero)
    }
}

// Implements bitwise operators for `Truth`, a word at a time.
macro_rules! wordwise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Truth {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for (word, other) in self.0.iter_mut().zip(other.0) {
                    *word = word.$method(other);
                }
                self
            }
        }
    )*};
}

wordwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Truth {
    type Output = Self;

    /// Returns the table of the inverted wire.
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALWAYS
    }
}

/// The values that a wire must carry for a rule's circuit to be correct. A wire *meets* the
/// requirement if it is true in all neighbourhoods of `high`, and false in all those of `low`. In
/// other neighbourhoods it may carry anything.
#[derive(Clone, Copy)]
pub struct RequiredValues {
    /// The neighbourhoods in which the wire must be true.
    pub high: Truth,
    /// The neighbourhoods in which the wire must be false.
    pub low: Truth,
}

impl RequiredValues {
    /// Requires a wire to equal `truth` wherever `matters` is true.
    #[inline(always)]
    pub fn new(truth: Truth, matters: Truth) -> Self {
        Self { high: truth & matters, low: !truth & matters }
    }

    /// Returns a weaker requirement on a wire, which asks for the same values in the given
    /// `neighbourhoods`, and allows any value in the others.
    #[inline(always)]
    pub fn within(self, neighbourhoods: Truth) -> Self {
        Self { high: self.high & neighbourhoods, low: self.low & neighbourhoods }
    }

    /// Returns a requirement on a wire that asks for the opposite values in the given
    /// `neighbourhoods`, and for the same values in the others.
    #[inline(always)]
    pub fn inverted_in(self, neighbourhoods: Truth) -> Self {
        Self {
            high: neighbourhoods.choose(self.low, self.high),
            low: neighbourhoods.choose(self.high, self.low),
        }
    }

    /// Returns whether all the values that are required of a wire are the same, so that a constant
    /// true or a constant false would do.
    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.high.is_never() || self.low.is_never()
    }

    /// Returns whether no value is required in any neighbourhood, so that any wire would do.
    pub fn is_empty(self) -> bool {
        (self.high | self.low).is_never()
    }

    /// Returns whether a wire with the truth table `truth` carries all the required values.
    #[inline(always)]
    pub fn is_met_by(&self, truth: Truth) -> bool {
        truth.choose(self.low, self.high).is_never()
    }

    /// Returns whether a wire with the truth table `truth` carries all the required values, or the
    /// opposite of them all. Either will do, because the next gate can invert its input for free.
    #[inline(always)]
    pub fn is_met_or_inverted_by(&self, truth: &Truth) -> bool {
        self.is_met_by(*truth) || self.is_met_by(!*truth)
    }
}
