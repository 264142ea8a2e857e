//! Fetches the next tile's cells while this one is being stepped.

use std::ops::Range;

use super::lanes::prefetch;

const CACHE_LINE: usize = 64;

/// Memory to fetch into cache a little at a time, so that the wait hides behind the work.
#[derive(Default)]
pub struct Upcoming {
    /// Addresses, the last first.
    ranges: Vec<Range<usize>>,
    /// What is left of the range that is being fetched.
    current: Range<usize>,
}

impl Upcoming {
    /// Replaces what is to be fetched.
    pub fn set(&mut self, addresses: impl IntoIterator<Item = Range<usize>>) {
        self.ranges.clear();
        self.ranges.extend(addresses);
        self.current = 0..0;
    }

    /// Returns whether there was a cache line left to fetch.
    #[inline(always)]
    pub(super) fn fetch_a_line(&mut self) -> bool {
        if self.current.is_empty() {
            let Some(next) = self.ranges.pop() else { return false };
            self.current = next;
        }
        prefetch(self.current.start);
        self.current.start += CACHE_LINE;
        true
    }

    #[inline]
    pub(super) fn fetch(&mut self, cache_lines: usize) {
        for _ in 0..cache_lines {
            if !self.fetch_a_line() {
                return;
            }
        }
    }
}
