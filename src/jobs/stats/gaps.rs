//! Finds the gaps in a statistics file, where generations were stepped without being recorded.
//!
//! A file does not say what its [schedule](super::Schedule) was. So a step from one row to the next
//! is a *gap* only if it breaks a schedule that the rows around it keep. A list of generations
//! keeps none, and a change to a longer interval is no gap either.

use std::cmp::Reverse;
use std::ops::Range;

use super::schedule::logarithmic_generations;
use crate::render::DataPoint;

/// The most gaps that are remembered. Beyond that, the shorter half of them is forgotten.
const MOST_GAPS: usize = 1 << 14;
/// A schedule counts as established once this many steps in a row have kept it.
const STEPS_OF_A_SCHEDULE: u64 = 4;
/// The last step of a file has no row after it to judge by, so it needs this many even steps before
/// it. A logarithmic schedule starts with fewer.
const STEPS_BEFORE_A_LAST_GAP: u64 = 8;

/// The gaps among the rows that have been added so far.
pub struct Gaps {
    /// The generations of the two rows around each gap, in order.
    found: Vec<Range<u64>>,
    /// The generation of the last row.
    last: Option<u64>,
    /// The step to the last row, which is judged once the next row is known.
    last_step: Option<Range<u64>>,
    /// The length of the step before `last_step`.
    interval: u64,
    /// The number of steps in a row before `last_step` that had that length.
    even_steps: u64,
    /// The number of steps in a row before `last_step` that kept the logarithmic schedule.
    logarithmic_steps: u64,
    /// The generations of the logarithmic schedule, in order.
    logarithmic: Vec<u64>,
}

impl Gaps {
    /// Starts with no rows.
    pub fn new() -> Self {
        Self {
            found: Vec::new(),
            last: None,
            last_step: None,
            interval: 0,
            even_steps: 0,
            logarithmic_steps: 0,
            logarithmic: logarithmic_generations(),
        }
    }

    /// Adds the generation of a row, which must not be before that of the last.
    pub fn add(&mut self, generation: u64) {
        let Some(last) = self.last.replace(generation) else { return };
        if last == generation {
            return;
        }
        let Some(step) = self.last_step.replace(last..generation) else { return };
        let length = step.end - step.start;
        if length == self.interval && self.even_steps > STEPS_BEFORE_A_LAST_GAP {
            // Nearly every row of a long file ends here, and is spared the searches below.
            self.logarithmic_steps = 0;
            return;
        }
        if self.is_gap(&step, generation) {
            self.remember(step.clone());
        }
        self.even_steps = if length == self.interval { self.even_steps + 1 } else { 1 };
        self.interval = length;
        self.logarithmic_steps =
            if self.keeps_logarithmic(&step) { self.logarithmic_steps + 1 } else { 0 };
    }

    /// Cuts a line through some of the rows at each gap, and lists the unbroken runs.
    pub fn split<'a>(&self, line: &'a [DataPoint]) -> impl Iterator<Item = &'a [DataPoint]> {
        line.chunk_by(|earlier, later| !self.separates(earlier.generation, later.generation))
    }

    /// Returns whether the rows of these two generations are the two sides of a gap.
    fn separates(&self, earlier: u64, later: u64) -> bool {
        if self.last_step == Some(earlier..later) {
            return self.even_steps >= STEPS_BEFORE_A_LAST_GAP
                && later - earlier > self.interval
                && !self.keeps_logarithmic(&(earlier..later));
        }
        self.found.binary_search_by_key(&(earlier, later), |gap| (gap.start, gap.end)).is_ok()
    }

    /// Returns whether `step` is a gap, given the generation of the `next` row after it.
    fn is_gap(&self, step: &Range<u64>, next: u64) -> bool {
        let length = step.end - step.start;
        let length_after = next - step.end;
        if self.logarithmic_steps >= STEPS_OF_A_SCHEDULE {
            if self.keeps_logarithmic(step) {
                return false;
            }
            if self.is_logarithmic(step.end) && self.next_logarithmic(step.end) == Some(next) {
                return true;
            }
        }
        let is_on_multiples =
            [step.start, step.end].iter().all(|at| at.is_multiple_of(length_after));
        let resumes_interval = length_after == self.interval && is_on_multiples;
        let stands_out = length > self.interval && length > length_after;
        stands_out && (resumes_interval || self.even_steps >= STEPS_OF_A_SCHEDULE)
    }

    /// Returns whether a logarithmic schedule could have made `step`. One of its two rows may be
    /// off the schedule, where a job started or ended.
    fn keeps_logarithmic(&self, step: &Range<u64>) -> bool {
        let skips_none = self.next_logarithmic(step.start).is_none_or(|next| next >= step.end);
        skips_none && (self.is_logarithmic(step.start) || self.is_logarithmic(step.end))
    }

    /// Returns whether the logarithmic schedule has `generation`.
    fn is_logarithmic(&self, generation: u64) -> bool {
        self.logarithmic.binary_search(&generation).is_ok()
    }

    /// Returns the first generation of the logarithmic schedule after `generation`.
    fn next_logarithmic(&self, generation: u64) -> Option<u64> {
        self.logarithmic.get(self.logarithmic.partition_point(|&at| at <= generation)).copied()
    }

    /// Adds a gap, and keeps the number of gaps bounded.
    fn remember(&mut self, gap: Range<u64>) {
        if self.found.len() == MOST_GAPS {
            self.found.sort_by_key(|gap| Reverse(gap.end - gap.start));
            self.found.truncate(MOST_GAPS / 2);
            self.found.sort_by_key(|gap| gap.start);
        }
        self.found.push(gap);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the generations on both sides of each gap among `rows`.
    fn gaps_in(rows: impl IntoIterator<Item = u64>) -> Vec<[u64; 2]> {
        let rows: Vec<u64> = rows.into_iter().collect();
        let mut gaps = Gaps::new();
        rows.iter().for_each(|&generation| gaps.add(generation));
        let steps = rows.windows(2).map(|pair| [pair[0], pair[1]]);
        steps.filter(|&[earlier, later]| gaps.separates(earlier, later)).collect()
    }

    /// Lists the generations of the logarithmic schedule within `range`.
    fn logarithmic(range: Range<u64>) -> impl Iterator<Item = u64> {
        logarithmic_generations().into_iter().filter(move |at| range.contains(at))
    }

    #[test]
    fn a_broken_schedule_is_a_gap() {
        assert_eq!(gaps_in((0..=100).chain(102..200)), [[100, 102]]);
        assert_eq!(gaps_in((0..=100).chain(130..200)), [[100, 130]]);
        assert_eq!(gaps_in([0, 10, 500, 510, 900, 910]), [[10, 500], [510, 900]]);
        assert_eq!(gaps_in((0..=100).chain([5000, 6000])), [[100, 5000]]);
        assert_eq!(gaps_in((0..=100).chain([5000])), [[100, 5000]]);
        assert_eq!(gaps_in(logarithmic(0..101).chain([110, 1300, 1600])), [[110, 1300]]);
    }

    #[test]
    fn a_schedule_or_a_change_of_schedule_is_no_gap() {
        assert!(gaps_in((0..50).map(|row| row * 1000)).is_empty());
        assert!(gaps_in([1, 10, 100, 150, 5000, 5001]).is_empty());
        assert!(gaps_in((0..=100).chain([1000, 2000, 3000])).is_empty());
        assert!(gaps_in((0..=100).chain(logarithmic(101..9000))).is_empty());
        for end in 1..700 {
            assert!(gaps_in(logarithmic(0..end).chain([end])).is_empty(), "{end}");
            let continued = logarithmic(0..end).chain([end]).chain(logarithmic(end..9000));
            assert!(gaps_in(continued).is_empty(), "{end}");
        }
    }
}
