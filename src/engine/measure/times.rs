//! The generations at which a run takes samples.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

/// The generations at which samples are wanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SampleTimes {
    /// Every multiple of this interval.
    Every(NonZeroU64),
    /// Only the generations in a list.
    Listed {
        /// The generations, in ascending order and without repeats.
        generations: Vec<u64>,
        /// Whether the ends of the run are wanted too. They are [added](Self::add_end) when they
        /// are known, since a run may continue an earlier one, or end early.
        includes_ends: bool,
    },
}

impl SampleTimes {
    /// Returns whether a sample of `generation` is wanted.
    pub fn contains(&self, generation: u64) -> bool {
        match self {
            Self::Every(every) => generation % *every == 0,
            Self::Listed { generations, .. } => generations.binary_search(&generation).is_ok(),
        }
    }

    /// Returns the first wanted generation after `generation`, if there is one.
    pub fn next_after(&self, generation: u64) -> Option<u64> {
        self.nth_after(generation, 1)
    }

    /// Returns the last of the next `count` wanted generations after `generation`, if there are
    /// that many. `count` must be at least 1.
    pub fn nth_after(&self, generation: u64, count: u64) -> Option<u64> {
        match self {
            Self::Every(every) => {
                (generation / *every).checked_add(count)?.checked_mul(every.get())
            }
            Self::Listed { generations, .. } => {
                let passed = generations.partition_point(|&listed| listed <= generation);
                generations[passed..].get(count as usize - 1).copied()
            }
        }
    }

    /// Returns the number of wanted generations after `start`, up to and including `end`.
    pub fn count_between(&self, start: u64, end: u64) -> u64 {
        let count_up_to = |generation: u64| match self {
            Self::Every(every) => generation / *every,
            Self::Listed { generations, .. } => {
                generations.partition_point(|&listed| listed <= generation) as u64
            }
        };
        count_up_to(end) - count_up_to(start)
    }

    /// Adds the `generation` at which a run starts or ends, if these times include a run's ends.
    pub fn add_end(&mut self, generation: u64) {
        if let Self::Listed { generations, includes_ends: true } = self
            && let Err(index) = generations.binary_search(&generation)
        {
            generations.insert(index, generation);
        }
    }

    /// Returns times that include all of `self` and of `other`, and perhaps more.
    pub(super) fn covering(self, other: Self) -> Self {
        match (self, other) {
            (Self::Every(own), Self::Every(others)) => Self::Every(common_interval(own, others)),
            _ => Self::Every(NonZeroU64::MIN),
        }
    }
}

impl From<NonZeroU64> for SampleTimes {
    fn from(every: NonZeroU64) -> Self {
        Self::Every(every)
    }
}

/// Returns the longest interval whose multiples include every multiple of `a` and of `b`.
pub fn common_interval(a: NonZeroU64, b: NonZeroU64) -> NonZeroU64 {
    NonZeroU64::new(a.get() % b).map_or(b, |rest| common_interval(b, rest))
}
