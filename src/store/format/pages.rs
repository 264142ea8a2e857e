//! Keeping track of the free pages of a board file. No list of them is stored. A page is free if no
//! index in use leads to it, so the answer cannot be wrong after a crash.

use std::collections::BTreeMap;
use std::ops::Range;

/// The unit of space in the file, whatever the page size of the machine.
pub const PAGE: usize = 4096;
/// The pages that may hold blocks and records. Those before them hold the signature, the commit
/// slots and the random number by which a writer claims the file.
pub const ALLOCATABLE: Range<u64> = 11..1 << 50;
/// The most runs of free pages that are tracked. With more, the shorter runs are forgotten, and lie
/// unused until the next commit.
const MOST_GAPS: usize = 1 << 15;

/// Returns the number of pages that `bytes` bytes take.
pub fn needed_for(bytes: usize) -> u64 {
    bytes.div_ceil(PAGE) as u64
}

/// Returns the byte of the file at which `page` starts.
pub fn offset(page: u64) -> u64 {
    page * PAGE as u64
}

/// The free pages of a file. The lowest are given out first, so that the file stays short.
#[derive(Debug)]
pub struct FreePages {
    /// The runs of free pages before `end`, as a map from the start of each run to its end.
    gaps: BTreeMap<u64, u64>,
    /// Every page from here on is free.
    end: u64,
    /// The pages before this one are kept for the index, so that a file cut short still has it.
    front: u64,
    /// For each length of block in pages, a page before which no gap can hold such a block.
    /// Searches start there.
    hints: BTreeMap<u64, u64>,
}

impl FreePages {
    /// Returns a set in which every allocatable page is free.
    pub fn all() -> Self {
        Self { gaps: BTreeMap::new(), end: ALLOCATABLE.start, front: 0, hints: BTreeMap::new() }
    }

    /// Returns the first page beyond all that are in use.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Lists the runs of free pages before [`end`](Self::end), the lowest first.
    pub fn gaps(&self) -> impl Iterator<Item = Range<u64>> {
        self.gaps.iter().map(|(&start, &end)| start..end)
    }

    /// Reserves the pages before `front` for the index, so that no block's cells are put there.
    pub fn keep_for_index(&mut self, front: u64) {
        self.front = front;
    }

    /// Marks `pages` as in use. Some of them may be in use already.
    pub fn occupy(&mut self, pages: Range<u64>) {
        if pages.start > self.end {
            self.add_gap(self.end..pages.start);
        }
        self.end = self.end.max(pages.end);
        while let Some((&start, &end)) =
            self.gaps.range(..pages.end).next_back().filter(|&(_, &end)| end > pages.start)
        {
            self.gaps.remove(&start);
            self.add_gap(start..pages.start);
            self.add_gap(pages.end..end);
        }
    }

    /// Makes pages available again. They must have been taken from this set, and no commit may lead
    /// to them.
    pub fn release(&mut self, Range { mut start, mut end }: Range<u64>) {
        if let Some((&before, _)) =
            self.gaps.range(..start).next_back().filter(|&(_, &gap_end)| gap_end == start)
        {
            start = before;
        }
        end = self.gaps.remove(&end).unwrap_or(end);
        self.add_gap(start..end);
        for hint in self.hints.values_mut() {
            *hint = start.min(*hint);
        }
    }

    /// Allocates room for an index node or another record. Takes the lowest `count` consecutive
    /// free pages, and returns the first.
    pub fn take_for_index(&mut self, count: u64) -> u64 {
        let gap = self.gaps.iter().find(|&(start, end)| end - start >= count);
        let first = gap.map_or(self.end, |(&start, _)| start);
        self.occupy(first..first + count);
        first
    }

    /// Allocates room for a block's cells. Takes the lowest `count` consecutive free pages that are
    /// not reserved for the index, and returns the first.
    pub fn take_for_cells(&mut self, count: u64) -> u64 {
        let first = self.next_for_cells(count);
        self.occupy(first..first + count);
        first
    }

    /// Returns the page that [`take_for_cells`](Self::take_for_cells) would return, without taking
    /// it.
    pub fn next_for_cells(&mut self, count: u64) -> u64 {
        let hint = self.hints.entry(count).or_default();
        let from = self.gaps.range(..=*hint).next_back().map_or(0, |(&start, _)| start);
        let mut gaps = self.gaps.range(from..).map(|(&start, &end)| start.max(self.front)..end);
        let gap = gaps.find(|gap| gap.start + count <= gap.end);
        *hint = gap.map_or(self.end.max(self.front), |gap| gap.start);
        *hint
    }

    /// Records a run of free pages. If there are then too many runs, the shorter half is forgotten.
    fn add_gap(&mut self, gap: Range<u64>) {
        if !gap.is_empty() {
            self.gaps.insert(gap.start, gap.end);
        }
        if self.gaps.len() > MOST_GAPS {
            let mut lengths: Vec<u64> = self.gaps.iter().map(|(start, end)| end - start).collect();
            let median = *lengths.select_nth_unstable(MOST_GAPS / 2).1;
            self.gaps.retain(|start, end| *end - start > median);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_free_pages_are_given_out_and_none_twice() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut free = FreePages::all();
            let mut is_used = [false; 2000];
            let front = random.u64(..60);
            is_used[..ALLOCATABLE.start as usize].fill(true);
            free.keep_for_index(front);
            for _ in 0..20 {
                let start = random.u64(ALLOCATABLE.start..200);
                let pages = start..start + random.u64(1..9);
                is_used[pages.start as usize..pages.end as usize].fill(true);
                free.occupy(pages);
            }
            for _ in 0..100 {
                let count = random.usize(1..6);
                let is_index = random.bool();
                let least = if is_index { 0 } else { front as usize };
                let lowest = (least..).find(|&page| !is_used[page..page + count].contains(&true));
                let count = count as u64;
                let end = free.end();
                let first =
                    if is_index { free.take_for_index(count) } else { free.take_for_cells(count) };
                let pages = first as usize..(first + count) as usize;
                assert!(Some(pages.start) == lowest || first == end.max(least as u64));
                assert!(!is_used[pages.clone()].contains(&true));
                match random.u8(..4) {
                    0 => free.release(first..first + count),
                    _ => is_used[pages].fill(true),
                }
            }
        }
    }
}
