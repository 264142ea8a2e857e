//! Finds the generation at which a board entered its cycle.
//!
//! Two boards are stepped side by side: the real one, from a generation before the cycle, and an
//! *ideal* one that has always been in the cycle. The lifespan ends when they *merge*, which is
//! when they first have the same cells. The real board is committed only where they have not.

use std::time::{Duration, Instant};

use super::cycle::Cycle;
use super::history::active_cells;
use crate::cells::Point;
use crate::context::Context;
use crate::engine::period::{LaterCommit, find_any_difference};
use crate::engine::{Measures, Observer, Sample, step_on_trial, watched_interval};
use crate::error::Result;
use crate::files;
use crate::kernel::CellStepper;
use crate::store::{PERIOD, Records, Savepoint, SearchRecord, Store, UnfinishedSearch};

/// The narrowing down of the generation at which a board entered its cycle.
pub struct Retracing<'a> {
    pub cycle: Cycle,
    /// The boards cannot merge before this generation.
    earliest: u64,
    /// The boards have merged by this generation.
    latest: u64,
    /// The ideal board without its ships, as it is at `ideal_generation`.
    ideal: Savepoint,
    ideal_generation: u64,
    /// The most generations in the next jump. It doubles after each jump that falls short.
    stride: u64,
    /// The cell in which the boards last differed, and in which they probably still do.
    suspect: Option<Point>,
    stepper: CellStepper,
    context: &'a Context,
}

/// Where a jump of the real board has ended.
pub struct Jump {
    /// The real board there.
    pub board: Savepoint,
    /// The sum of the active cells from the start of the search up to that board, or up to
    /// `merged_at` if there is one.
    pub activity: u64,
    /// The generation at which the boards merge, if that lies in the last sweep before `board`.
    pub merged_at: Option<u64>,
}

impl<'a> Retracing<'a> {
    /// Prepares to find when the board of `search` entered `cycle`.
    pub fn new(
        cycle: Cycle,
        search: &UnfinishedSearch,
        stepper: &CellStepper,
        context: &'a Context,
    ) -> Self {
        // The boards cannot be the same before the numbers of active cells begin to repeat.
        let least_age = if cycle.is_regular() { search.history.regular_from } else { 0 };
        let ideal = cycle.board.rest.clone();
        Self {
            cycle,
            earliest: search.start.generation + least_age,
            latest: ideal.generation(),
            ideal_generation: ideal.generation(),
            ideal,
            stride: PERIOD,
            suspect: None,
            stepper: stepper.clone(),
            context,
        }
    }

    /// Returns the greatest age of whole sweeps that is known to lie before the cycle, without any
    /// comparison. It is 0 if none is known.
    pub fn age_known_to_be_before(&self, search: &UnfinishedSearch) -> u64 {
        let age = (self.earliest - search.start.generation).saturating_sub(1);
        age - age % PERIOD
    }

    /// Returns whether the `real` board has yet to enter the cycle. If so, later calls may ask only
    /// about later boards.
    pub fn is_before_cycle(&mut self, real: &Savepoint, store: &mut Store) -> Result<bool> {
        let generation = real.generation();
        if generation < self.earliest {
            return Ok(true);
        }
        if generation >= self.latest {
            return Ok(false);
        }
        let ideal = self.ideal_at(generation, store)?;
        if self.are_merged(real, &ideal, 0)? {
            self.latest = generation;
            return Ok(false);
        }
        self.ideal = ideal;
        self.ideal_generation = generation;
        Ok(true)
    }

    /// Steps a copy of the board in `store`, which is before the cycle, towards the cycle. The
    /// result is `None` if the copy has gone more than a sweep into it, and the next jump is then
    /// shorter. Jumps stop growing once they take half of `commit_every`. On a watched board they
    /// are kept as short as is cheap.
    pub fn jump(
        &mut self,
        store: &mut Store,
        search: &UnfinishedSearch,
        commit_every: Duration,
    ) -> Result<Option<Jump>> {
        let before = store.savepoint()?;
        let half_way = self.latest.saturating_sub(before.generation()) / 2;
        let generations = self.stride.min(half_way - half_way % PERIOD).max(PERIOD);

        let started = Instant::now();
        let mut later_search = *search;
        let mut counter = ActivityCounter::new(&mut later_search, generations);
        let board = step_on_trial(store, &before, generations, Some(&mut counter), self.context)?;
        let first_counts = counter.first_counts;
        let stepping_time = started.elapsed();
        let is_before_cycle = self.is_before_cycle(&board, store)?;
        let checking_time = started.elapsed() - stepping_time;
        // Besides its check, each jump loads and stores the board, which are taken to be as slow.
        let time_for_watcher = watched_interval(3 * checking_time);
        let is_watched = store.has_visible_commits() && files::is_watched(store.storage());
        if is_watched && stepping_time / 2 >= time_for_watcher {
            self.stride = (generations / 2).next_multiple_of(PERIOD);
        } else if is_watched && stepping_time >= time_for_watcher {
            self.stride = generations;
        } else if stepping_time < commit_every / 2 {
            self.stride = 2 * generations;
        }
        if is_before_cycle {
            return Ok(Some(Jump { board, activity: later_search.activity, merged_at: None }));
        }
        if generations > PERIOD {
            return Ok(None);
        }
        let steps = self.steps_to_merge(&before, store)?;
        let counts = first_counts.into_iter().take(steps as usize);
        let activity = counts.fold(search.activity, u64::wrapping_add);
        Ok(Some(Jump { board, activity, merged_at: Some(before.generation() + steps) }))
    }

    /// Returns the generations after which `real` enters the cycle, which it does within a sweep.
    fn steps_to_merge(&mut self, real: &Savepoint, store: &mut Store) -> Result<u64> {
        let ideal = self.ideal_at(real.generation(), store)?;
        for ahead in self.earliest.saturating_sub(real.generation()).max(1)..PERIOD {
            if self.are_merged(real, &ideal, ahead)? {
                return Ok(ahead);
            }
        }
        Ok(PERIOD)
    }

    /// Returns the ideal board without its ships, with the cells that it has at `generation`.
    fn ideal_at(&self, generation: u64, store: &mut Store) -> Result<Savepoint> {
        let distance = generation.wrapping_sub(self.ideal_generation).cast_signed();
        let forwards = distance.rem_euclid(self.cycle.length().cast_signed()).cast_unsigned();
        step_on_trial(store, &self.ideal, forwards, None, self.context)
    }

    /// Returns whether the `real` board is the same as the `ideal` one with its ships, when both
    /// are `ahead` generations further on.
    fn are_merged(&mut self, real: &Savepoint, ideal: &Savepoint, ahead: u64) -> Result<bool> {
        let found_at = self.cycle.board.rest.generation();
        let time = (real.generation() + ahead).wrapping_sub(found_at).cast_signed();
        let ship_cells = self.cycle.board.ships.cells_at(time, &self.stepper);
        let real = LaterCommit { board: real, ahead };
        let ideal = LaterCommit { board: ideal, ahead };
        let difference =
            find_any_difference(real, ideal, &ship_cells, self.suspect, &self.stepper)?;
        self.suspect = difference.or(self.suspect);
        Ok(difference.is_none())
    }
}

/// An observer that adds the active cells of some generations to a search, and leaves its history
/// alone.
pub struct ActivityCounter<'s> {
    search: &'s mut UnfinishedSearch,
    /// The number of generations that have been counted.
    counted: u64,
    /// The number of generations that are to be counted.
    wanted: u64,
    /// The active cells of each generation in the first sweep.
    first_counts: [u64; PERIOD as usize],
}

impl<'s> ActivityCounter<'s> {
    /// Prepares to count the next `generations` of `search`.
    pub fn new(search: &'s mut UnfinishedSearch, generations: u64) -> Self {
        Self { search, counted: 0, wanted: generations, first_counts: [0; _] }
    }
}

impl Observer for ActivityCounter<'_> {
    /// Asks the engine for the number of active cells in every generation.
    fn measures(&self) -> Option<Measures> {
        Some(active_cells())
    }

    /// Adds one generation's active cells to the search.
    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        self.search.activity = self.search.activity.wrapping_add(sample.active);
        if let Some(count) = self.first_counts.get_mut(self.counted as usize) {
            *count = sample.active;
        }
        self.counted += 1;
        Ok(())
    }

    /// Puts the search into the commit, so that a later job can go on with it.
    fn before_commit(&mut self, records: &mut Records) -> Result<()> {
        records.search = SearchRecord::Unfinished(*self.search);
        Ok(())
    }

    /// Keeps the engine from taking a sample of the generation at which its run ends.
    fn has_enough(&self) -> bool {
        self.counted == self.wanted
    }
}
