//! Finds the least period of a board, however long it is.
//!
//! A copy of the board, the *probe*, is stepped ahead on trial, and the periods are tried in order.
//! Comparing whole boards for each period would be slow. But a comparison that fails gives a cell
//! that differs, a *witness*, and a small window around it shows in which of the next 120
//! generations that place is as it started. Only those periods need a comparison.

use super::compare::LaterCommit;
use super::hints::Hints;
use super::lookahead::{ALL_DELAYS, Delays, LOOKAHEAD, place_around, returns_to};
use crate::cells::Rect;
use crate::context::Context;
use crate::engine::step_on_trial;
use crate::error::Result;
use crate::kernel::CellStepper;
use crate::store::{KnownActivity, Only, PERIOD, Savepoint, Snapshot, Store};

/// The most witnesses that are kept. Each costs a window for every 120 generations.
const MOST_WITNESSES: usize = 4;
/// The most generations by which the probe is stepped at once, so that the caller can record its
/// progress in good time.
const LONGEST_STRIDE: u64 = LOOKAHEAD << 9;

/// A search for the period of one board.
pub struct Detector {
    /// The board whose period is sought.
    start: Savepoint,
    /// The same board, a whole number of sweeps later.
    probe: Savepoint,
    /// No period up to this one is the board's.
    ruled_out: u64,
    /// The places in which the latest comparisons failed, the newest first.
    witnesses: Vec<Rect>,
    stepper: CellStepper,
}

/// What a [`Detector`] has found out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The board repeats, and this is its least period.
    Period(u64),
    /// The board does not repeat within the generations that were asked about.
    NoPeriod,
}

impl Detector {
    /// Begins to look for the period of `start`.
    pub fn new(start: Savepoint, stepper: &CellStepper) -> Self {
        Self::resume(start.clone(), start, stepper)
    }

    /// Goes on from the [`probe`](Self::probe) of an earlier detector for the same board.
    pub fn resume(start: Savepoint, probe: Savepoint, stepper: &CellStepper) -> Self {
        let ruled_out = probe.generation() - start.generation();
        Self { start, probe, ruled_out, witnesses: Vec::new(), stepper: stepper.clone() }
    }

    /// Returns the copy that is being stepped ahead. No period up to its distance from the start
    /// is the board's.
    pub fn probe(&self) -> &Savepoint {
        &self.probe
    }

    /// Rules out some more periods, or proves one. The result is `None` while any period up to
    /// `longest` is still possible. `store` is the board's file, which is left at its commit.
    pub fn try_next(
        &mut self,
        store: &mut Store,
        longest: u64,
        hints: &mut Hints,
        context: &Context,
    ) -> Result<Option<Finding>> {
        if is_asleep(&self.start, self.start.grid().extent())? {
            let period = hints.period_of_idle(&self.start, &self.stepper, context)?;
            return Ok(Some(if period <= longest {
                Finding::Period(period)
            } else {
                Finding::NoPeriod
            }));
        }
        let (delays, stride) = self.ask_witnesses()?;
        let distance = self.distance();
        if delays != 0 {
            let period = distance + u64::from(delays.trailing_zeros());
            if period > longest {
                return Ok(Some(Finding::NoPeriod));
            }
            return self.try_period(store, period, hints, context);
        }
        // A probe that has fallen asleep has already shown every state that it will ever have.
        if distance + stride >= longest || is_asleep(&self.probe, self.probe.grid().extent())? {
            return Ok(Some(Finding::NoPeriod));
        }
        self.probe = step_on_trial(store, &self.probe, stride, None, context)?;
        self.ruled_out = self.distance();
        Ok(None)
    }

    /// Returns the generations by which the probe is ahead of the start.
    fn distance(&self) -> u64 {
        self.probe.generation() - self.start.generation()
    }

    /// Returns the delays, counted from the probe, after which every witness is as it started. If
    /// there are none, the second result is the number of generations that are ruled out.
    fn ask_witnesses(&self) -> Result<(Delays, u64)> {
        let already_ruled_out: Delays = (2 << (self.ruled_out - self.distance())) - 1;
        let mut delays = ALL_DELAYS & !already_ruled_out;
        for &witness in &self.witnesses {
            let returns = returns_to(&self.start, &self.probe, witness, &self.stepper)?;
            if returns == 0 {
                return Ok((0, self.generations_undisturbed(witness)?));
            }
            delays &= returns;
            if delays == 0 {
                break;
            }
        }
        Ok((delays, LOOKAHEAD))
    }

    /// Returns a number of generations in which the probe shows nothing at `place` beyond what it
    /// shows in the first [`LOOKAHEAD`]. A sleeping place repeats until a change reaches it, and a
    /// change travels at most one cell in a generation.
    fn generations_undisturbed(&self, place: Rect) -> Result<u64> {
        let mut generations = LOOKAHEAD;
        while generations < LONGEST_STRIDE
            && is_asleep(&self.probe, place.inflated(2 * generations + PERIOD))?
        {
            generations *= 2;
        }
        Ok(generations)
    }

    /// Compares the whole board with what it is after `period` generations. If they differ, a cell
    /// in which they do becomes a witness.
    fn try_period(
        &mut self,
        store: &mut Store,
        period: u64,
        hints: &mut Hints,
        context: &Context,
    ) -> Result<Option<Finding>> {
        let ahead = period % PERIOD;
        let stride = period - ahead - self.distance();
        let probe = step_on_trial(store, &self.probe, stride, None, context)?;
        let later = LaterCommit { board: &probe, ahead };
        let difference = hints.find_change(&self.start, later, period, &self.stepper, context)?;
        let Some(cell) = difference else { return Ok(Some(Finding::Period(period))) };
        self.probe = probe;
        self.ruled_out = period;
        self.witnesses.insert(0, place_around(cell, self.start.grid()));
        self.witnesses.truncate(MOST_WITNESSES);
        Ok(None)
    }
}

/// Returns whether the index says that no block under `window` is active.
fn is_asleep(board: &Snapshot, window: Rect) -> Result<bool> {
    if board.facts().settled == KnownActivity::Unknown {
        return Ok(false);
    }
    let grid = board.grid();
    for area in grid.topology().areas(window) {
        if board.entries(grid.blocks_over(area), Only::Active).next().transpose()?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}
