//! Notices that a board has come back to an earlier state, after any number of generations.
//!
//! A *landmark* is the hash of a generation whose age is a multiple of some spacing. Suppose that
//! the lifespan and the period together are at most `T`. Then every generation from `T` on equals
//! the one a period earlier, and within one spacing that earlier generation is a landmark. So it is
//! enough to look for a match during a *watch* of one spacing, now and then, and most generations
//! are never hashed. The spacing doubles whenever the landmarks become too many.
//!
//! `settle/history.rs` keeps a similar table. That one hashes numbers of active cells, since a
//! large board costs too much to hash, and its layout is part of the file format.

use crate::kernel::SmallBoard;

/// The first spacing. It is a multiple of six, so landmarks all fall on one phase of the board,
/// whose hash is then cheap to bring up to date.
const FIRST_SPACING: u64 = 24;
/// The age at which the first watch begins. Most searches are over before then.
const FIRST_WATCH: u64 = 120;
/// The most landmarks that are kept.
const MOST_LANDMARKS: usize = 128;

/// The landmarks of one search. An age is a number of generations since the search began.
pub struct Landmarks {
    /// The hashes of the ages `spacing`, `2 * spacing`, and so on.
    hashes: Vec<u64>,
    spacing: u64,
    /// The age at which the present or the next watch begins.
    watch_from: u64,
    /// The longest lifespan and period together that matter. The last watch begins at this age.
    max: u64,
    /// Lifespan and period together are known to be more than this.
    pub ruled_out: u64,
}

impl Landmarks {
    /// Starts a search for a cycle that closes within `max` generations.
    pub fn new(max: u64) -> Self {
        Self {
            hashes: Vec::new(),
            spacing: FIRST_SPACING,
            watch_from: FIRST_WATCH,
            max,
            ruled_out: 0,
        }
    }

    /// Returns the numbers of generations after which `board`, at `age`, seems to repeat, from the
    /// least up. Hashes can collide, so each must be proven.
    pub fn suggest(&self, board: &mut SmallBoard, age: u64) -> Vec<u64> {
        if age < self.watch_from.min(self.max) {
            return Vec::new();
        }
        let hash = board.hash();
        let matches = self.hashes.iter().enumerate().filter(|&(_, &earlier)| earlier == hash);
        matches.rev().map(|(index, _)| age - (index as u64 + 1) * self.spacing).collect()
    }

    /// Takes note of `board` at `age`, once no suggestion has been proven there. This must be
    /// called for each age in turn.
    pub fn pass(&mut self, board: &mut SmallBoard, age: u64) {
        if age >= self.watch_from + self.spacing {
            self.ruled_out = self.watch_from;
            self.watch_from = age + age / 4;
        }
        if age == (self.hashes.len() as u64 + 1) * self.spacing {
            self.hashes.push(board.hash());
            if self.hashes.len() == MOST_LANDMARKS {
                self.hashes = self.hashes.iter().copied().skip(1).step_by(2).collect();
                self.spacing *= 2;
            }
        }
    }

    /// Returns whether the last watch is over once `age` has been passed.
    pub fn are_exhausted(&self, age: u64) -> bool {
        age >= self.max.saturating_add(self.spacing)
    }
}
