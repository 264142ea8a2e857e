//! Sets of neighbour counts, which may run to a million and so are kept as ranges.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

/// A set of counts. Its ranges are sorted, and neither overlap nor touch, so equal sets have equal
/// ranges.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CountSet(Vec<RangeInclusive<u32>>);

impl CountSet {
    /// Makes the union of `ranges`, which may be empty, overlap and come in any order.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        sorted.sort_by_key(|range| *range.start());
        let mut merged: Vec<RangeInclusive<u32>> = Vec::new();
        for range in sorted {
            match merged.last_mut() {
                Some(last) if *range.start() <= last.end() + 1 => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => merged.push(range),
            }
        }
        Self(merged)
    }

    /// Returns the counts as sorted and disjoint ranges.
    pub fn ranges(&self) -> &[RangeInclusive<u32>] {
        &self.0
    }

    /// Returns the counts from 0 to `most` that are not in this set.
    pub fn others_up_to(&self, most: u32) -> Self {
        let mut gaps = Vec::new();
        let mut next = 0;
        for range in &self.0 {
            if *range.start() > next {
                gaps.push(next..=range.start() - 1);
            }
            next = range.end() + 1;
        }
        gaps.push(next..=most);
        Self::new(gaps)
    }

    /// Returns the set of `total - count` for each count, of which none may be above `total`.
    pub fn subtracted_from(&self, total: u32) -> Self {
        Self::new(self.0.iter().map(|range| total - range.end()..=total - range.start()))
    }
}

impl Display for CountSet {
    /// Writes the set as a list in an HROT rule, such as `4-7,9`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { "," };
            write!(f, "{separator}{}", range.start())?;
            if range.end() > range.start() {
                write!(f, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}
