//! Prefetches the cells of the next tile while the current tile is being stepped.

use std::ops::Range;

use crate::kernel::lanes::prefetch;

const CACHE_LINE: usize = 64;

/// A queue of memory to prefetch a little at a time, so that the wait overlaps with other work.
#[derive(Default)]
pub struct PrefetchQueue {
    /// The address ranges that are still to be fetched. They are taken from the end.
    ranges: Vec<Range<usize>>,
    /// What is left of the range that is being fetched.
    current: Range<usize>,
}

impl PrefetchQueue {
    /// Replaces the queue with `addresses`.
    pub fn set(&mut self, addresses: impl IntoIterator<Item = Range<usize>>) {
        self.ranges.clear();
        self.ranges.extend(addresses);
        self.current = 0..0;
    }

    /// Prefetches the next cache line. Returns false if the queue was empty.
    #[inline(always)]
    pub(in crate::kernel) fn fetch_a_line(&mut self) -> bool {
        if self.current.is_empty() {
            let Some(next) = self.ranges.pop() else { return false };
            self.current = next;
        }
        prefetch(self.current.start);
        self.current.start += CACHE_LINE;
        true
    }

    /// Prefetches up to `cache_lines` lines from the queue.
    #[inline]
    pub(in crate::kernel) fn fetch(&mut self, cache_lines: usize) {
        for _ in 0..cache_lines {
            if !self.fetch_a_line() {
                return;
            }
        }
    }
}
