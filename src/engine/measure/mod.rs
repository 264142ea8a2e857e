//! Defines what can be measured while a board is stepped, and takes those measures.
//!
//! | File | Holds |
//! |---|---|
//! | This one | [`Measures`], which says what is wanted, and [`Reading`], the result for one step |
//! | `observe` | The readings that need a copy of a block. A visit takes all others as it steps |
//! | `times` | [`SampleTimes`], the generations that are to be measured |
//! | `series` | Turns the readings of steps into a [`Sample`] for each generation |
//!
//! # Adding a measure
//!
//! 1. In this file, give it a flag in [`Measures`] and a value in [`Reading`]. The compiler then
//!    points to the functions that list them all. Add the flag to `Measures::need_observing` too.
//! 2. In `observe.rs`, take it in `Observation::take`, which has a block's cells at each step.
//! 3. In `series.rs`, give it a field in [`Sample`], and copy it there in `Series::push`.
//! 4. A column in `jobs/stats/column.rs` then shows it to users, of the command and of Python.
//!
//! A value in `Reading` also lengthens the readings that an unfinished pass stores in the board
//! file, so the description of the file format must follow.
//!
//! This folder never knows what is done with a sample.

mod observe;
mod series;
mod times;

pub use observe::observe;
use serde::{Deserialize, Serialize};
pub use series::{Sample, Series};
pub use times::{SampleTimes, common_interval};

use crate::cells::Rect;
use crate::kernel::Counts;
use crate::store::{KnownActivity, PERIOD};

/// What to measure, and at which generations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measures {
    pub times: SampleTimes,
    /// Whether the live cells are counted.
    pub population: bool,
    /// Whether births and deaths are counted. This needs `population` too.
    pub flips: bool,
    /// Whether the cells that differ from what they will be a [`PERIOD`] later are counted.
    pub active: bool,
    /// Whether the rectangle around the live cells is found. This needs `population` too.
    pub bounds: bool,
    /// Whether the rectangle around the active cells is found.
    pub active_bounds: bool,
}

impl Measures {
    /// Returns the measures that count only the population.
    pub fn population(times: impl Into<SampleTimes>) -> Self {
        Self {
            times: times.into(),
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
            times: self.times.covering(other.times),
            population: self.population || other.population,
            flips: self.flips || other.flips,
            active: self.active || other.active,
            bounds: self.bounds || other.bounds,
            active_bounds: self.active_bounds || other.active_bounds,
        }
    }

    /// Returns a bit for each kind of measure, as the record of an unfinished pass stores them.
    pub(super) fn bits(&self) -> u32 {
        let Self { times: _, population, flips, active, bounds, active_bounds } = *self;
        let kinds = [population, flips, active, bounds, active_bounds];
        (0..).zip(kinds).map(|(bit, is_wanted)| u32::from(is_wanted) << bit).sum()
    }

    /// Returns whether a copy of each block must be stepped ahead to take these measures.
    pub(super) fn need_observing(&self) -> bool {
        self.bounds
    }

    /// Returns whether each generation must be compared with the one that is a [`PERIOD`] later.
    pub(super) fn need_comparing(&self) -> bool {
        self.active || self.active_bounds
    }

    /// Returns whether these measures need more than the counts that a step makes.
    pub(super) fn need_more_than_counts(&self) -> bool {
        self.need_observing() || self.need_comparing()
    }

    /// Returns whether a generation's measures are known only once the step from it has been taken.
    pub(super) fn need_next_step(&self) -> bool {
        self.flips || self.need_more_than_counts()
    }

    /// Returns whether the reading of the step that leads to `generation` is wanted.
    pub(super) fn ask_for(&self, generation: u64) -> bool {
        self.times.contains(generation)
            || self.need_next_step() && self.times.contains(generation - 1)
    }

    /// Returns the generation that the first wanted reading after `generation` leads to.
    pub(super) fn next_asked_after(&self, generation: u64) -> Option<u64> {
        if self.need_next_step() && self.times.contains(generation) {
            return generation.checked_add(1);
        }
        self.times.next_after(generation)
    }

    /// Returns the number by which the record of an unfinished pass, of `depth` generations from
    /// `start`, says which readings it has. That is the interval, or a checksum of the wanted steps
    /// with the top bit set.
    pub(super) fn times_in_record(&self, start: u64, depth: u64) -> u64 {
        if let SampleTimes::Every(every) = self.times {
            return every.get();
        }
        let is_asked = |step| u8::from(self.ask_for(start.saturating_add(step)));
        let steps: Vec<u8> = (1..=depth).map(is_asked).collect();
        1 << 63 | u64::from(crc32fast::hash(&steps))
    }

    /// Returns the cells of halo that a pass needs beyond its depth, in order to look ahead.
    pub(super) fn extra_halo(measures: Option<&Self>) -> u64 {
        if measures.is_some_and(Self::need_next_step) { PERIOD } else { 0 }
    }

    /// Returns how many kinds of counts each block keeps: none, the population, or that and the
    /// changed cells.
    pub(super) fn tallies(measures: Option<&Self>) -> usize {
        measures
            .map_or(0, |measures| usize::from(measures.population) + usize::from(measures.flips))
    }

    /// Returns what the index must know about sleeping blocks for a pass with `measures` to leave
    /// them asleep. The index knows just as much after such a pass.
    pub(super) fn known_activity(measures: Option<&Self>) -> KnownActivity {
        match Self::tallies(measures) {
            0 => KnownActivity::Known,
            1 => KnownActivity::Counted,
            _ => KnownActivity::CountedWithFlips,
        }
    }

    /// Returns how many of a reading's numbers a checkpoint must store.
    fn numbers(&self) -> usize {
        if self.need_next_step() { Reading::NUMBERS } else { 1 }
    }

    /// Returns `readings` as the numbers that a checkpoint stores.
    pub(super) fn encode(&self, readings: &[Reading]) -> Vec<i64> {
        readings
            .iter()
            .flat_map(|reading| reading.to_numbers().into_iter().take(self.numbers()))
            .collect()
    }

    /// Reverses [`Self::encode`]. Returns `None` unless `numbers` are those of `steps` valid
    /// readings.
    pub(super) fn decode(&self, numbers: &[i64], steps: u64) -> Option<Vec<Reading>> {
        if numbers.len() as u64 != steps * self.numbers() as u64 {
            return None;
        }
        numbers.chunks(self.numbers()).map(Reading::from_numbers).collect()
    }
}

/// What is measured in one step, from a generation to the next. The readings of the parts of a
/// board add up to that of the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// The population after the step, and the cells that flipped in it.
    pub counts: Counts,
    /// The number of active cells before the step.
    pub active: i64,
    /// The rectangle around the live cells before the step.
    pub bounds: Rect,
    /// The rectangle around the active cells before the step.
    pub active_bounds: Rect,
}

impl Reading {
    /// The length of a reading as a list of numbers.
    const NUMBERS: usize = 11;

    /// Adds the reading of another part of the board in the same step.
    pub fn merge(&mut self, other: &Self) {
        let Self { counts, active, bounds, active_bounds } = *other;
        self.counts = self.counts + counts;
        self.active = self.active.wrapping_add(active);
        self.bounds = self.bounds.union(bounds);
        self.active_bounds = self.active_bounds.union(active_bounds);
    }

    /// Returns the reading as a list: the three counts, and then the four sides of each rectangle.
    fn to_numbers(self) -> [i64; Self::NUMBERS] {
        let Self { counts, active, bounds, active_bounds } = self;
        let sides = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()];
        let mut numbers = [0; Self::NUMBERS];
        numbers[..3].copy_from_slice(&[counts.population, counts.flips, active]);
        numbers[3..7].copy_from_slice(&sides(bounds));
        numbers[7..].copy_from_slice(&sides(active_bounds));
        numbers
    }

    /// Reverses [`Self::to_numbers`], and takes any numbers missing from the end as 0. Returns
    /// `None` if a rectangle lies far beyond any board.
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

/// A reading travels between processes as its list of numbers.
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
