//! What a wire carries in each of the 512 neighbourhoods.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::rule::Rule;

/// A bit for each neighbourhood, numbered as in a rule's table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Truth(pub [u64; 8]);

impl Truth {
    pub const ALWAYS: Self = Self([u64::MAX; 8]);

    /// That of a cell's next state.
    pub fn of_rule(rule: Rule) -> Self {
        Self(from_fn(|word| crate::cells::bits::word_at(&rule.table(), 8 * word)))
    }

    pub fn bytes(self) -> [u8; 64] {
        from_fn(|byte| self.0[byte / 8].to_le_bytes()[byte % 8])
    }

    /// That of one of the nine cells.
    pub fn of_cell(column: usize, row: usize) -> Self {
        let is_alive = |cells: usize| cells as u64 >> (8 - 3 * row - column) & 1;
        Self(from_fn(|word| (0..64).map(|bit| is_alive(64 * word + bit) << bit).sum()))
    }

    #[inline(always)]
    pub fn constant(value: bool) -> Self {
        Self([u64::from(value).wrapping_neg(); 8])
    }

    #[inline(always)]
    pub fn is_never(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn at(self, neighbourhood: usize) -> bool {
        self.0[neighbourhood / 64] >> (neighbourhood % 64) & 1 == 1
    }

    /// `one` where this is true, and `zero` elsewhere.
    #[inline(always)]
    pub fn choose(self, one: Self, zero: Self) -> Self {
        zero ^ self & (one ^ zero)
    }
}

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

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALWAYS
    }
}

/// What a wire must carry. Where it is neither `high` nor `low`, anything will do.
#[derive(Clone, Copy)]
pub struct Need {
    pub high: Truth,
    pub low: Truth,
}

impl Need {
    #[inline(always)]
    pub fn new(truth: Truth, matters: Truth) -> Self {
        Self { high: truth & matters, low: !truth & matters }
    }

    #[inline(always)]
    pub fn within(self, cases: Truth) -> Self {
        Self { high: self.high & cases, low: self.low & cases }
    }

    /// The opposite need in `cases`, and the same elsewhere.
    #[inline(always)]
    pub fn inverted_in(self, cases: Truth) -> Self {
        Self { high: cases.choose(self.low, self.high), low: cases.choose(self.high, self.low) }
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.high.is_never() || self.low.is_never()
    }

    pub fn is_empty(self) -> bool {
        (self.high | self.low).is_never()
    }

    #[inline(always)]
    pub fn is_met_by(&self, truth: Truth) -> bool {
        truth.choose(self.low, self.high).is_never()
    }

    /// Whether `truth` or its opposite meets it.
    #[inline(always)]
    pub fn is_told_by(&self, truth: &Truth) -> bool {
        self.is_met_by(*truth) || self.is_met_by(!*truth)
    }
}
