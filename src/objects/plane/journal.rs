//! [`Journal`], the record of what the latest sweeps have changed.

use crate::kernel::Square;

/// The journal forgets its older half once it holds this many changed squares.
const MOST_CHANGES: usize = 60_000;

/// The cells that each recent sweep has flipped. Flipping them again undoes the sweep. Sweep `n`
/// leads from generation `6n` to generation `6n + 6`.
#[derive(Default)]
pub struct Journal {
    /// The number of each square that changed, with its flipped cells, sweep after sweep.
    changes: Vec<(u32, Square)>,
    /// For each sweep that is kept, the position in `changes` after its last change.
    ends: Vec<u32>,
    /// For each sweep that is kept, the number of cells that it flipped.
    flip_counts: Vec<u32>,
    /// The number of sweeps that have been forgotten.
    forgotten: u64,
}

impl Journal {
    /// Forgets everything, and starts again from sweep 0.
    pub fn clear(&mut self) {
        self.changes.clear();
        self.ends.clear();
        self.flip_counts.clear();
        self.forgotten = 0;
    }

    /// Returns the number of sweeps that have ended, whether or not they are still kept.
    pub fn sweeps(&self) -> u64 {
        self.forgotten + self.ends.len() as u64
    }

    /// Returns how many cells each of the kept sweeps has flipped. The latest sweep comes last.
    pub fn flip_counts(&self) -> &[u32] {
        &self.flip_counts
    }

    /// Returns the squares that `sweep` changed, or `None` if it has been forgotten.
    pub fn changes_in(&self, sweep: u64) -> Option<&[(u32, Square)]> {
        let index = sweep.checked_sub(self.forgotten)? as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.changes[start as usize..self.ends[index] as usize])
    }

    /// Records the next sweep, which has made these `changes` and so flipped `flip_count` cells.
    pub fn add_sweep(&mut self, changes: &[(u32, Square)], flip_count: u32) {
        self.changes.extend_from_slice(changes);
        self.ends.push(self.changes.len() as u32);
        self.flip_counts.push(flip_count);
        if self.changes.len() > MOST_CHANGES {
            self.forget_older_half();
        }
    }

    /// Forgets the oldest sweeps, which hold about half of the changes.
    fn forget_older_half(&mut self) {
        let sweeps = self.ends.partition_point(|&end| end as usize <= MOST_CHANGES / 2).max(1);
        let changes = self.ends[sweeps - 1];
        self.changes.drain(..changes as usize);
        self.ends.drain(..sweeps);
        self.flip_counts.drain(..sweeps);
        for end in &mut self.ends {
            *end -= changes;
        }
        self.forgotten += sweeps as u64;
    }
}
