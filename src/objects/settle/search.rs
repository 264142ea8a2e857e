//! Takes a search from stage to stage, and commits its progress.
//!
//! A board *seems to repeat* when its numbers of active cells have begun to repeat. A *look* is one
//! attempt to find its period. A *milestone* is a board on the way that is kept, so that the search
//! can go back to it.

use std::time::Instant;

use super::cycle::{Cycle, SeparatedBoard};
use super::history::{self, HistoryWriter, REGULAR_PERIOD};
use super::retrace::{ActivityCounter, Jump, Retracing};
use super::{SearchSettings, Settling, cancellation};
use crate::cells::Edge;
use crate::context::Context;
use crate::engine::period::{Detector, Finding, Hints};
use crate::engine::{self, Engine, Observer, Request, generation_after};
use crate::error::{Cause, Error, Result};
use crate::kernel::{CellStepper, Kernel};
use crate::store::{
    FinishedSearch, GREATEST_AGE, KeptCommit, Milestone, PERIOD, Records, Savepoint, SearchRecord,
    SearchStage, Snapshot, Store, UnfinishedSearch,
};

/// The first age at which a milestone is kept. The later ones are at twice the age of the last.
const FIRST_MILESTONE: u64 = 960;

/// One search for the point at which a board settles.
pub struct Search<'a> {
    /// All that a commit records of the search.
    state: UnfinishedSearch,
    /// What the probing stage has worked out so far, unless it has yet to begin in this job.
    probing: Option<(SeparatedBoard, Detector)>,
    /// What the retracing stage has worked out so far, unless it has yet to begin in this job.
    retracing: Option<Retracing<'a>>,
    /// The result, once it is known. The commit of it may have failed.
    result: Option<FinishedSearch>,
    /// When the probing stage last recorded its progress, or began.
    last_record: Instant,
    settings: SearchSettings,
    stepper: CellStepper,
    hints: &'a mut Hints,
    context: &'a Context,
}

impl<'a> Search<'a> {
    /// Takes up the unfinished search of `board`, or else begins one at its present generation.
    pub fn begin_or_resume(
        board: &mut Store,
        mut settings: SearchSettings,
        hints: &'a mut Hints,
        context: &'a Context,
    ) -> Result<Self> {
        /// No generation that the search steps to is later than this many times the last age.
        const OVERSHOOT: u64 = 8;
        // No run that counts each generation can come this far.
        settings.max = settings.max.min(GREATEST_AGE / 4);
        let unfinished = board.facts().records.search.unfinished().copied();
        let start = unfinished.map_or(board.info().generation, |state| state.start.generation);
        let last_age = history::age_that_shows_all_within(settings.max);
        generation_after(board.path(), start, OVERSHOOT * last_age)?;

        let stepper =
            CellStepper::new(Kernel::chosen()?, board.require_two_state_table("settling")?);
        let state = match unfinished {
            Some(state) => state,
            None => UnfinishedSearch::from_start(board.savepoint()?.to_keep()),
        };
        Ok(Self {
            state,
            probing: None,
            retracing: None,
            result: None,
            last_record: Instant::now(),
            settings,
            stepper,
            hints,
            context,
        })
    }

    /// Returns the result, if it is known.
    pub fn result(&self) -> Option<FinishedSearch> {
        self.result
    }

    /// Goes on with the search until it has its result, or until soon after any `deadline`.
    pub fn work(&mut self, board: &mut Store, deadline: Option<Instant>) -> Result<()> {
        while self.result.is_none() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            match self.state.stage {
                SearchStage::Stepping => self.step_on(board, deadline)?,
                SearchStage::Idle { since } => self.end_idle(board, since, deadline)?,
                SearchStage::Probing { probe } => self.probe_on(board, probe)?,
                SearchStage::Retracing { repeating, period, escaped } => {
                    self.retrace(board, repeating, period, escaped)?;
                }
                SearchStage::GivingUp { max } => self.step_to_max(board, max)?,
            }
        }
        Ok(())
    }

    /// Steps the board to the next milestone, unless it settles or seems to repeat before that, or
    /// unless another stage is due already.
    fn step_on(&mut self, board: &mut Store, deadline: Option<Instant>) -> Result<()> {
        let age = self.age_of(board);
        let last_sweep_within_max = self.settings.max - self.settings.max % PERIOD;
        let last_age = self.last_age(board);
        if age.is_multiple_of(PERIOD) {
            let seems_to_repeat = history::seems_to_repeat(&self.state.history, age);
            if seems_to_repeat && age >= self.state.next_look.min(last_age) {
                self.state.stage = SearchStage::Probing { probe: board.savepoint()?.to_keep() };
                return Ok(());
            }
            if age >= last_age {
                return self.give_up(board);
            }
            // A board that seems to repeat may be in its cycle already, and so be no place to go
            // back to.
            let has_doubled = age == milestone_after(age.saturating_sub(1));
            let is_for_retracing = has_doubled && !seems_to_repeat && age < last_sweep_within_max;
            // The search goes a little beyond `max`, and must come back if it fails.
            let is_for_giving_up = age == last_sweep_within_max;
            if is_for_retracing || is_for_giving_up {
                self.keep_milestone(board)?;
            }
        }
        let end = if age < last_sweep_within_max {
            milestone_after(age).min(last_sweep_within_max)
        } else {
            last_age.max(age.next_multiple_of(PERIOD))
        };
        self.step_with_history(board, end, deadline)
    }

    /// Steps the board to the age `end` and brings the history up to date, unless the search has
    /// something else to do before then.
    fn step_with_history(
        &mut self,
        board: &mut Store,
        end: u64,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let age = self.age_of(board);
        let mut state = self.state;
        self.run(board, end, &mut HistoryWriter { search: &mut state, age, end, deadline })?;
        self.state = state;
        Ok(())
    }

    /// Keeps the board as the latest milestone, unless the search can go back to it already.
    fn keep_milestone(&mut self, board: &mut Store) -> Result<()> {
        let commit = board.savepoint()?.to_keep();
        let mut kept = self.state.milestones_and_start();
        if kept.all(|milestone| milestone.commit.generation != commit.generation) {
            self.state.milestones.rotate_right(1);
            self.state.milestones[0] = Some(Milestone { commit, activity: self.state.activity });
        }
        Ok(())
    }

    /// Ends the search on a board in which no cell has been active `since` that age.
    fn end_idle(&mut self, board: &mut Store, since: u64, deadline: Option<Instant>) -> Result<()> {
        // After whole sweeps the board has the cells that it is to be left with. A job that was
        // stopped may have left it between two.
        let age = self.age_of(board);
        if !age.is_multiple_of(PERIOD) {
            return self.step_with_history(board, age.next_multiple_of(PERIOD), deadline);
        }
        let period = self.hints.period_of_idle(board, &self.stepper, self.context)?;
        let settling =
            Settling { lifespan: since, period, activity: self.state.activity, escaped: 0 };
        let settled = board.savepoint()?;
        self.end_with(board, &settled, settling)
    }

    /// Tries some more periods on a copy of the board. `probe` is where an earlier job has got to,
    /// or else the board itself.
    fn probe_on(&mut self, board: &mut Store, probe: KeptCommit) -> Result<()> {
        let age = self.age_of(board);
        let (separated, mut detector) = match self.probing.take() {
            Some(probing) => probing,
            None => {
                let whole = board.savepoint()?;
                let separated = SeparatedBoard::of(whole, board, &self.stepper, self.context)?;
                let rest = separated.rest.clone();
                let is_resumed = probe.generation > rest.generation();
                let probe = if is_resumed { board.savepoint_of(probe)? } else { rest.clone() };
                self.last_record = Instant::now();
                (separated, Detector::resume(rest, probe, &self.stepper))
            }
        };
        // A look goes no further than the search has come, so one that fails wastes little time.
        let longest = age.max(REGULAR_PERIOD).min(self.settings.max);
        let finding = detector.try_next(board, longest, self.hints, self.context);
        match finding {
            Ok(Some(Finding::Period(period))) => {
                self.begin_retracing(board, Cycle { board: separated, period })
            }
            // The board may well have settled soon after a collision.
            Ok(Some(Finding::NoPeriod)) if separated.has_collision_ahead => {
                self.look_again_after(board, age / 4)
            }
            Ok(Some(Finding::NoPeriod)) => self.look_again_after(board, longest),
            Ok(None) if !self.context.monitor().stop_requested() => {
                if self.last_record.elapsed() >= self.settings.commit_every {
                    self.record_probe(board, &detector)?;
                }
                self.probing = Some((separated, detector));
                Ok(())
            }
            Err(error) if !error.is_cancelled() => Err(error),
            Ok(None) | Err(_) => {
                self.record_probe(board, &detector)?;
                Err(cancellation(board))
            }
        }
    }

    /// Commits how far `detector` has come, unless its probe is no further than the recorded one.
    fn record_probe(&mut self, board: &mut Store, detector: &Detector) -> Result<()> {
        let probe = detector.probe().to_keep();
        if let SearchStage::Probing { probe: recorded } = self.state.stage
            && recorded.generation >= probe.generation
        {
            return Ok(());
        }
        self.state.stage = SearchStage::Probing { probe };
        self.last_record = Instant::now();
        self.record(board)
    }

    /// Ends a look that has found no cycle. The next is due some `generations` later, if the search
    /// has any left.
    fn look_again_after(&mut self, board: &mut Store, generations: u64) -> Result<()> {
        let age = self.age_of(board);
        if age >= self.last_age(board) {
            return self.give_up(board);
        }
        self.state.stage = SearchStage::Stepping;
        self.state.next_look = age + generations.max(REGULAR_PERIOD);
        // Without this commit a retry would look again, and so discard the next pass's checkpoints.
        self.record(board)
    }

    /// Takes the board back to the latest milestone before `cycle`, provided that the cycle will
    /// last. If it began no later than the search did, the search ends.
    fn begin_retracing(&mut self, board: &mut Store, cycle: Cycle) -> Result<()> {
        if cycle.is_in_the_way_of_a_ship(board, self.context)? {
            return self.look_again_after(board, self.age_of(board) / 4);
        }
        let period = cycle.period;
        let escaped = cycle.board.ships.count();
        let repeating = board.savepoint()?.to_keep();
        let mut retracing = Retracing::new(cycle, &self.state, &self.stepper, self.context);
        for Milestone { commit, activity } in self.state.milestones_and_start() {
            let milestone = board.savepoint_of(commit)?;
            if retracing.is_before_cycle(&milestone, board)? {
                self.state.stage = SearchStage::Retracing { repeating, period, escaped };
                self.retracing = Some(retracing);
                return self.move_to(board, &milestone, activity);
            }
        }
        let start = board.savepoint_of(self.state.start)?;
        self.end_with(board, &start, Settling { lifespan: 0, period, activity: 0, escaped })
    }

    /// Steps the board some way towards the cycle that the board `repeating` is in.
    fn retrace(
        &mut self,
        board: &mut Store,
        repeating: KeptCommit,
        period: u64,
        escaped: u64,
    ) -> Result<()> {
        let mut retracing = match self.retracing.take() {
            Some(retracing) => retracing,
            None => {
                let whole = board.savepoint_of(repeating)?;
                let separated = SeparatedBoard::of(whole, board, &self.stepper, self.context)?;
                if separated.ships.count() != escaped {
                    let reason = format!("the memory budget is too small for its {escaped} ships");
                    return Err(Error::refusal(board.path(), reason).because(Cause::MemoryBudget));
                }
                let cycle = Cycle { board: separated, period };
                Retracing::new(cycle, &self.state, &self.stepper, self.context)
            }
        };
        let age = self.age_of(board);
        let safe_age = retracing.age_known_to_be_before(&self.state);
        if age < safe_age {
            let mut state = self.state;
            self.run(board, safe_age, &mut ActivityCounter::new(&mut state, safe_age - age))?;
            self.state = state;
        } else {
            match retracing.jump(board, &self.state, self.settings.commit_every)? {
                Some(Jump { board: end, activity, merged_at: Some(generation) }) => {
                    let lifespan = generation - self.state.start.generation;
                    let settling = Settling { lifespan, period, activity, escaped };
                    return self.end_with(board, &end, settling);
                }
                Some(jump) => self.move_to(board, &jump.board, jump.activity)?,
                None => {}
            }
        }
        self.retracing = Some(retracing);
        Ok(())
    }

    /// Ends the search with `settling`, if that lies within its limit, and otherwise gives up. The
    /// board is left with the cells of `settled`.
    fn end_with(
        &mut self,
        board: &mut Store,
        settled: &Savepoint,
        settling: Settling,
    ) -> Result<()> {
        if settling.lifespan + settling.period > self.settings.max {
            return self.give_up(board);
        }
        let age = settling.lifespan.next_multiple_of(PERIOD);
        self.commit_result(board, settled, age, Some(settling))
    }

    /// Takes the board back to a generation that is not beyond `max`, unless it is at one, so that
    /// it can be stepped to `max`.
    fn give_up(&mut self, board: &mut Store) -> Result<()> {
        let max = self.settings.max;
        self.state.stage = SearchStage::GivingUp { max };
        if self.age_of(board) <= max {
            return Ok(());
        }
        let last_generation = self.state.start.generation + max;
        let mut kept = self.state.milestones_and_start();
        let Milestone { commit, activity } = kept
            .find(|milestone| milestone.commit.generation <= last_generation)
            .expect("the start is not beyond any age");
        let milestone = board.savepoint_of(commit)?;
        self.move_to(board, &milestone, activity)
    }

    /// Steps the board to the age `max`, and ends the search without a result. If this job has
    /// another limit than the one that gave up, the search begins again from its start.
    fn step_to_max(&mut self, board: &mut Store, max: u64) -> Result<()> {
        if max != self.settings.max {
            self.state = UnfinishedSearch::from_start(self.state.start);
            let start = board.savepoint_of(self.state.start)?;
            return self.move_to(board, &start, 0);
        }
        if self.age_of(board) < max {
            self.run(board, max, &mut RecordKeeper(&self.state))?;
        }
        let end = board.savepoint()?;
        self.commit_result(board, &end, max, None)
    }

    /// Commits the cells of `end` at `age`, with the result of the search.
    fn commit_result(
        &mut self,
        board: &mut Store,
        end: &Savepoint,
        age: u64,
        settling: Option<Settling>,
    ) -> Result<()> {
        let SearchSettings { max, is_reported_later, .. } = self.settings;
        let start = self.state.start.generation;
        let finished = FinishedSearch { start, max, settling, is_reported: !is_reported_later };
        self.result = Some(finished);
        board.commit_savepoint(end, start + age, SearchRecord::Finished(finished))
    }

    /// Commits `savepoint` as the board of the search, with the `activity` that has led to it.
    fn move_to(&mut self, board: &mut Store, savepoint: &Savepoint, activity: u64) -> Result<()> {
        self.state.activity = activity;
        let search = SearchRecord::Unfinished(self.state);
        board.commit_savepoint(savepoint, savepoint.generation(), search)
    }

    /// Commits the state of the search, and leaves the cells as they are.
    fn record(&self, board: &mut Store) -> Result<()> {
        let search = SearchRecord::Unfinished(self.state);
        board.commit_records(Records { search, ..board.facts().records })
    }

    /// Steps the board to `age`, with commits on the way, and fails if it is asked to stop. The
    /// `observer` must put the search into each commit.
    fn run(&self, board: &mut Store, age: u64, observer: &mut dyn Observer) -> Result<()> {
        let request = Request {
            engine: Engine::Bands,
            commit_every: self.settings.commit_every,
            observers: vec![observer as _],
            ..Request::to(self.state.start.generation + age)?
        };
        if engine::run(board, request, self.context)?.stopped {
            return Err(cancellation(board));
        }
        Ok(())
    }

    /// Returns the generations from the start of the search to `board`.
    fn age_of(&self, board: &Snapshot) -> u64 {
        board.info().generation - self.state.start.generation
    }

    /// Returns the age beyond which `board` is not stepped. It lies a little beyond `max`, since a
    /// cycle shows only once some of the history has repeated.
    fn last_age(&self, board: &Snapshot) -> u64 {
        let max = self.settings.max;
        let shows_cycle = history::age_that_shows_all_within(max);
        let seems_to_repeat = history::seems_to_repeat(&self.state.history, self.age_of(board));
        if board.grid().edge() != Edge::Grow || !seems_to_repeat {
            return shows_cycle;
        }
        // Ships that pass close by can make a spark and fly on unchanged. Only the numbers of
        // active cells show that, and it takes two rounds of comparing them to tell whether it came
        // by `max`.
        shows_cycle.max((max + 2 * REGULAR_PERIOD + 1).next_multiple_of(PERIOD))
    }
}

/// Returns the first age after `age` at which a milestone may be kept.
fn milestone_after(age: u64) -> u64 {
    FIRST_MILESTONE * (age / FIRST_MILESTONE + 1).next_power_of_two()
}

/// An observer that only puts a search into each commit.
struct RecordKeeper<'s>(&'s UnfinishedSearch);

impl Observer for RecordKeeper<'_> {
    /// Puts the search into the commit, so that a later job can go on with it.
    fn before_commit(&mut self, records: &mut Records) -> Result<()> {
        records.search = SearchRecord::Unfinished(*self.0);
        Ok(())
    }
}
