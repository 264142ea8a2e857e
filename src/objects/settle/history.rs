//! Counts the active cells of each generation, and notices when those numbers begin to repeat.
//!
//! The history has a fixed size, so that a commit can hold it however long the search is. Its
//! *signature* is a hash of the last 32 numbers, and is saved at up to 64 evenly spaced ages. If
//! the board repeats with any period, each saved signature comes again one period later. This is
//! the table method of Sedgewick and Szymanski.

use std::num::NonZeroU64;
use std::time::Instant;

use crate::cells::split_mix;
use crate::engine::{Measures, Observer, Sample};
use crate::error::Result;
use crate::store::{ActivityHistory, PERIOD, Records, SearchRecord, SearchStage, UnfinishedSearch};

/// The number of generations that a signature depends on.
const SIGNED_GENERATIONS: u64 = 32;
/// The distance at which each number of active cells is compared with an earlier one.
pub const REGULAR_PERIOD: u64 = ActivityHistory::RECENT_COUNTS as u64;
/// The number of signatures that can be saved.
const SIGNATURES: u64 = ActivityHistory::SIGNATURES as u64;

/// Returns the measures that count the active cells of every generation, and nothing else.
pub fn active_cells() -> Measures {
    Measures { population: false, active: true, ..Measures::population(NonZeroU64::MIN) }
}

/// Returns an age of whole sweeps at which a board is sure to [show a repeat](seems_to_repeat), if
/// its lifespan and period add up to at most `max`.
pub fn age_that_shows_all_within(max: u64) -> u64 {
    // The first signature in the cycle is saved up to one spacing late, and a spacing is at most
    // two generations more than a 32nd of the age.
    let unspaced = max + SIGNED_GENERATIONS + 2;
    (unspaced + unspaced.div_ceil(SIGNATURES / 2 - 1)).next_multiple_of(PERIOD)
}

/// Returns whether a saved signature has lately come again, which suggests that the board is in a
/// cycle. If none has, the board has not been repeating for long.
pub fn seems_to_repeat(history: &ActivityHistory, age: u64) -> bool {
    history.last_recurrence > 0 && age <= history.last_recurrence + spacing(age)
}

/// Returns the generations between the signatures that are saved at `age`. The spacing doubles
/// whenever the table is full.
fn spacing(age: u64) -> u64 {
    (age / SIGNATURES + 1).next_power_of_two()
}

/// An observer that brings a search up to date as its board is stepped.
pub struct HistoryWriter<'s> {
    pub search: &'s mut UnfinishedSearch,
    /// The age of the next sample.
    pub age: u64,
    /// The age at which the engine's run is to end.
    pub end: u64,
    /// The time at which the run is to end early, if there is one.
    pub deadline: Option<Instant>,
}

impl HistoryWriter<'_> {
    /// Notes whether `active` cells are as many as there were [`REGULAR_PERIOD`] generations ago.
    fn note_regularity(&mut self, active: u64) {
        let history = &mut self.search.history;
        let count = active as u32;
        let earlier = &mut history.recent_counts[(self.age % REGULAR_PERIOD) as usize];
        if std::mem::replace(earlier, count) != count && self.age >= REGULAR_PERIOD {
            history.regular_from = self.age - REGULAR_PERIOD + 1;
        }
    }

    /// Notes whether the signature is one that has been saved, and then saves it if that is due.
    fn note_signature(&mut self) {
        let age = self.age;
        let search = &mut *self.search;
        let history = &mut search.history;
        if history.earlier_signatures.contains(&history.signature) {
            // The look for a period waits until the last irregular number has been compared with a
            // later one, so that the search will know where that number was.
            if !seems_to_repeat(history, age) {
                search.next_look = search.next_look.max(age + REGULAR_PERIOD);
            }
            history.last_recurrence = age;
        }
        let saved = &mut history.earlier_signatures;
        if spacing(age) > spacing(age - 1) {
            *saved = std::array::from_fn(|index| saved.get(2 * index).copied().unwrap_or(0));
        }
        if age.is_multiple_of(spacing(age)) {
            saved[(age / spacing(age)) as usize] = history.signature;
        }
    }
}

impl Observer for HistoryWriter<'_> {
    /// Asks the engine for the number of active cells in every generation.
    fn measures(&self) -> Option<Measures> {
        Some(active_cells())
    }

    /// Adds one generation's active cells to the search. If there are none, the board has settled.
    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        /// Each generation shifts the signature by this many bits, so old numbers drop out of it.
        const SHIFT: u64 = u64::BITS as u64 / SIGNED_GENERATIONS;
        if sample.active == 0 {
            if self.search.stage == SearchStage::Stepping {
                self.search.stage = SearchStage::Idle { since: self.age };
            }
            self.age += 1;
            return Ok(());
        }
        self.search.activity = self.search.activity.wrapping_add(sample.active);
        self.note_regularity(sample.active);
        let signature = &mut self.search.history.signature;
        *signature = (*signature << SHIFT).wrapping_add(split_mix(sample.active, 0));
        self.age += 1;
        self.note_signature();
        Ok(())
    }

    /// Puts the search into the commit, so that a later job can go on with it.
    fn before_commit(&mut self, records: &mut Records) -> Result<()> {
        records.search = SearchRecord::Unfinished(*self.search);
        Ok(())
    }

    /// Ends the engine's run, after whole sweeps, when the search has something else to do.
    fn has_enough(&self) -> bool {
        let Self { search, age, end, deadline } = self;
        let is_idle = search.stage != SearchStage::Stepping;
        let is_look_due = *age >= search.next_look && seems_to_repeat(&search.history, *age);
        let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        age.is_multiple_of(PERIOD) && (is_idle || is_look_due || is_late || age == end)
    }
}
