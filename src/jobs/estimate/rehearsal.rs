//! Steps a scratch copy of some cells for a short time, to learn how long their job takes.

use std::time::{Duration, Instant};

use super::Stepping;
use crate::context::Context;
use crate::edit;
use crate::engine::{self, Measures, Observer, Request};
use crate::error::Result;
use crate::objects::settle::{self, Hints, SearchSettings};
use crate::store::Snapshot;

/// Estimates the seconds that `stepping` takes on `board`, by stepping a scratch copy. That test
/// run stops after `limit`, and the remaining generations are assumed to go at the same pace.
pub fn seconds_to_step(
    board: &Snapshot,
    stepping: &Stepping,
    limit: Duration,
    context: &Context,
) -> Result<f64> {
    let mut copy = edit::scratch_copy(board, context)?;
    let start = copy.info().generation;
    let mut observer = stepping.measures.cloned().map(Discard);
    let request = Request {
        chance: stepping.chance,
        engine: stepping.engine,
        // Chunks are planned to end between commits, so none runs far beyond the limit.
        commit_every: limit,
        until_stable: stepping.until_stable,
        observers: observer.iter_mut().map(|observer| observer as _).collect(),
        ..Request::to(start.saturating_add(stepping.generations))?
    };

    let started = Instant::now();
    let outcome = engine::run(&mut copy, request, &context.silenced().until(started + limit))?;
    let seconds = started.elapsed().as_secs_f64();
    if !outcome.stopped {
        return Ok(seconds);
    }
    let done = (copy.info().generation - start).max(1);
    Ok(seconds * stepping.generations as f64 / done as f64)
}

/// Returns the seconds that `board` takes to settle within `max` generations, or `None` if that is
/// over `limit`.
pub fn seconds_to_settle(
    board: &Snapshot,
    max: u64,
    limit: Duration,
    context: &Context,
) -> Result<Option<f64>> {
    let mut copy = edit::scratch_copy(board, context)?;
    let started = Instant::now();
    let context = &context.silenced().until(started + limit);
    match settle::settle(&mut copy, SearchSettings::within(max), &mut Hints::default(), context) {
        Ok(_) => Ok(Some(started.elapsed().as_secs_f64())),
        Err(error) if error.is_cancelled() => Ok(None),
        Err(error) => Err(error),
    }
}

/// An observer that has the engine measure statistics, and then throws them away.
struct Discard(Measures);

impl Observer for Discard {
    /// Asks for the same measures as the real job, so that their cost is included in the timing.
    fn measures(&self) -> Option<Measures> {
        Some(self.0.clone())
    }
}
