//! Defines what can be measured while a board is stepped, and takes those measures.
//!
//! | File | Holds |
//! |---|---|
//! | This one | [`Measures`], which says what is wanted, and [`Reading`], which is the result for one step and adds up over any parts of the board |
//! | `observe` | Takes a block's readings, except for the counts that the kernels make as they step |
//! | `series` | Turns the readings of steps into a [`Sample`] for each generation |
//!
//! To add a measure, give it a flag in `Measures`, a number in `Reading` and a field in `Sample`, and
//! take it in `observe`. A column in `jobs/stats/column.rs` then shows it to users.
//!
//! This folder never knows what is done with a sample.

mod observe;
mod series;

use std::num::NonZeroU64;

pub use observe::{OBSERVED_VISIT, observe};
use serde::{Deserialize, Serialize};
pub use series::{Sample, Series};

use crate::cells::Rect;
use crate::kernel::Counts;
use crate::store::{KnownActivity, PERIOD};

/// What to measure, at the generations that are multiples of `every`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measures {
    pub every: NonZeroU64,
    pub population: bool,
    /// Births and deaths, which need the population too.
    pub flips: bool,
    /// How many cells differ from what they will be a [`PERIOD`] on.
    pub active: bool,
    /// The rectangle around the live cells, which needs the population too.
    pub bounds: bool,
    /// The rectangle around the active cells.
    pub active_bounds: bool,
}

impl Measures {
    /// The population alone.
    pub fn population(every: NonZeroU64) -> Self {
        Self {
            every,
            population: true,
            flips: false,
            active: false,
            bounds: false,
            active_bounds: false,
        }
    }

    /// Returns the measures that give both `self` and `other` all that they ask for.
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            every: common_interval(self.every, other.every),
            population: self.population || other.population,
            flips: self.flips || other.flips,
            active: self.active || other.active,
            bounds: self.bounds || other.bounds,
            active_bounds: self.active_bounds || other.active_bounds,
        }
    }

    /// A bit for each kind, as the record of an unfinished pass has them.
    pub(super) fn bits(self) -> u32 {
        let kinds = [self.population, self.flips, self.active, self.bounds, self.active_bounds];
        (0..).zip(kinds).map(|(bit, is_wanted)| u32::from(is_wanted) << bit).sum()
    }

    /// Whether copies of the cells must be stepped ahead and looked at.
    pub(super) fn need_observing(self) -> bool {
        self.active || self.bounds || self.active_bounds
    }

    /// Whether a generation's measures are known only once the step from it has been taken.
    pub(super) fn look_ahead(self) -> bool {
        self.flips || self.need_observing()
    }

    /// Whether anything is wanted of the step that leads to `generation`.
    pub(super) fn ask_for(self, generation: u64) -> bool {
        generation % self.every == 0 || self.look_ahead() && (generation - 1) % self.every == 0
    }

    /// The generations of halo that a pass needs beyond its depth.
    pub(super) fn extra_halo(measures: Option<Self>) -> u64 {
        if measures.is_some_and(Self::look_ahead) { PERIOD } else { 0 }
    }

    /// How many kinds of counts each block keeps.
    pub(super) fn tallies(measures: Option<Self>) -> usize {
        measures.map_or(0, |it| usize::from(it.population) + usize::from(it.flips))
    }

    /// What a board must know of its sleeping blocks for them to be left asleep, and so what it
    /// knows after a pass.
    pub(super) fn settled(measures: Option<Self>) -> KnownActivity {
        [KnownActivity::Known, KnownActivity::Counted, KnownActivity::CountedWithFlips]
            [Self::tallies(measures)]
    }

    /// How many of a reading's numbers a file must keep.
    fn numbers(self) -> usize {
        if self.look_ahead() { Reading::NUMBERS } else { 1 }
    }

    pub(super) fn encode(self, readings: &[Reading]) -> Vec<i64> {
        readings.iter().flat_map(|it| it.to_numbers().into_iter().take(self.numbers())).collect()
    }

    /// `None` unless `numbers` are those of `steps` readings.
    pub(super) fn decode(self, numbers: &[i64], steps: u64) -> Option<Vec<Reading>> {
        let is_whole = numbers.len() as u64 == steps * self.numbers() as u64;
        numbers
            .chunks(self.numbers())
            .map(Reading::from_numbers)
            .collect::<Option<_>>()
            .filter(|_| is_whole)
    }
}

/// Returns the longest interval whose multiples include every multiple of `a` and of `b`.
pub fn common_interval(a: NonZeroU64, b: NonZeroU64) -> NonZeroU64 {
    NonZeroU64::new(a.get() % b).map_or(b, |rest| common_interval(b, rest))
}

/// What is measured in one step, from a generation to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// After the step.
    pub counts: Counts,
    /// These are of the generation before it.
    pub active: i64,
    pub bounds: Rect,
    pub active_bounds: Rect,
}

impl Reading {
    const NUMBERS: usize = 11;

    /// Adds that of another part of the board.
    pub fn merge(&mut self, other: &Self) {
        (self.counts, self.active) =
            (self.counts + other.counts, self.active.wrapping_add(other.active));
        self.bounds = self.bounds.union(other.bounds);
        self.active_bounds = self.active_bounds.union(other.active_bounds);
    }

    fn to_numbers(self) -> [i64; Self::NUMBERS] {
        let sides = |it: Rect| [it.x, it.y, it.right(), it.bottom()];
        let ([a, b, c, d], [e, f, g, h]) = (sides(self.bounds), sides(self.active_bounds));
        [self.counts.population, self.counts.flips, self.active, a, b, c, d, e, f, g, h]
    }

    fn from_numbers(given: &[i64]) -> Option<Self> {
        let mut numbers = [0; Self::NUMBERS];
        numbers[..given.len()].copy_from_slice(given);
        let [population, flips, active, sides @ ..] = numbers;
        let rect =
            |at: usize| Rect::from_sides(sides[at], sides[at + 1], sides[at + 2], sides[at + 3]);
        sides.iter().all(|side| side.unsigned_abs() < 1 << 61).then(|| Self {
            counts: Counts { population, flips },
            active,
            bounds: rect(0),
            active_bounds: rect(4),
        })
    }
}

impl From<Counts> for Reading {
    fn from(counts: Counts) -> Self {
        Self { counts, ..Self::default() }
    }
}

/// Between processes, a reading is its numbers.
impl Serialize for Reading {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_numbers().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Reading {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_numbers(&<[i64; Self::NUMBERS]>::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("a rectangle is out of range"))
    }
}
