//! Tests bit-sliced counts against a rule's lists of births and survivals.
//!
//! As a count rises, the answer flips at each end of each listed range. So whether a count is in a
//! list follows from whether it exceeds an odd number of *thresholds*.

use std::ops::RangeInclusive;

use super::bundle::{BUNDLE, Bundle};
use super::outline::RangeOutline;
use crate::kernel::lanes::Lanes;
use crate::rule::RangeRule;

/// A list of counts, as thresholds.
pub struct Thresholds {
    /// Whether a count of 0 is in the list.
    has_zero: bool,
    /// The thresholds, two at a time. If one is left over, it is paired with one that no count
    /// exceeds. A pair lists its binary digits from the lowest up, each as a word of all ones or
    /// all zeros.
    pairs: Vec<Vec<[u64; 2]>>,
}

impl Thresholds {
    /// Converts the lists for birth and for survival of `rule`, for counts of the neighbourhood
    /// that has `outline`.
    pub fn of(rule: &RangeRule, outline: &RangeOutline) -> [Self; 2] {
        [
            Self::new(rule.birth(), 0, outline),
            Self::new(rule.survival(), outline.has_centre.into(), outline),
        ]
    }

    /// Converts `list`, for counts that are too high by `excess`.
    fn new(list: &[RangeInclusive<u32>], excess: u32, outline: &RangeOutline) -> Self {
        let ends =
            |counts: &RangeInclusive<u32>| [counts.start().checked_sub(1), Some(*counts.end())];
        let thresholds = list.iter().flat_map(ends).flatten().map(|end| end.saturating_add(excess));
        let mut thresholds =
            Vec::from_iter(thresholds.filter(|&count| count < outline.highest_count));
        thresholds.resize(thresholds.len().next_multiple_of(2), u32::MAX);
        let digits_of = |pair: &[u32; 2]| {
            let word =
                |digit| pair.map(|threshold| u64::from(threshold >> digit & 1).wrapping_neg());
            (0..outline.count_digits()).map(word).collect()
        };
        Self {
            has_zero: list.iter().any(|counts| counts.contains(&0)),
            pairs: thresholds.as_chunks().0.iter().map(digits_of).collect(),
        }
    }

    /// Returns how many times a test goes over the digits of the counts.
    pub fn passes(&self) -> usize {
        self.pairs.len()
    }

    /// Returns the cells whose count is in the list. `counts` has a bundle for each digit.
    #[inline(always)]
    pub fn test<V: Lanes>(&self, counts: &[u8]) -> Bundle<V> {
        let mut listed = Bundle([V::splat(u64::from(self.has_zero).wrapping_neg()); _]);
        for pair in &self.pairs {
            let mut exceeds_first = Bundle::zero();
            let mut exceeds_second = Bundle::zero();
            for (digit, &[first, second]) in counts.chunks_exact(Bundle::<V>::BYTES).zip(pair) {
                let digit = Bundle::load(digit, V::BYTES);
                exceeds_first = compare_digit(exceeds_first, digit, first);
                exceeds_second = compare_digit(exceeds_second, digit, second);
            }
            listed = listed.xor(exceeds_first).xor(exceeds_second);
        }
        listed
    }
}

/// Takes one more `digit` into a comparison with a threshold, whose own digit fills
/// `threshold`. `exceeds` has the cells whose lower digits exceed those of the threshold.
#[inline(always)]
fn compare_digit<V: Lanes>(exceeds: Bundle<V>, digit: Bundle<V>, threshold: u64) -> Bundle<V> {
    if V::HAS_TERNARY {
        // The gate below is the majority of `exceeds`, `digit` and the opposite of `threshold`.
        let ones = V::splat(threshold);
        let mut exceeds = exceeds;
        for index in 0..BUNDLE {
            exceeds.0[index] = V::ternary::<0xD4>(exceeds.0[index], digit.0[index], ones);
        }
        return exceeds;
    }
    if threshold != 0 { exceeds.and(digit) } else { exceeds.or(digit) }
}
