//! Fetches the next tile's cells while this one is being stepped.

use std::ops::Range;

use crate::kernel::lanes::prefetch;

const CACHE_LINE: usize = 64;

/// Memory to fetch into cache a little at a time, so that the wait hides behind the work.
#[derive(Default)]
pub struct Upcoming {
    /// Addresses, the last first.
    pub ranges: Vec<Range<usize>>,
}

impl Upcoming {
    #[inline]
    pub(super) fn fetch(&mut self, cache_lines: usize) {
        for _ in 0..cache_lines {
            let Some(range) = self.ranges.last_mut() else { return };
            prefetch(range.start);
            range.start += CACHE_LINE;
            if range.start >= range.end {
                self.ranges.pop();
            }
        }
    }
}
