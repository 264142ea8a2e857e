//! Steps a board until it repeats, and finds exactly when that began and with what period.
//!
//! The board is stepped on trial, with a `log` of its active cells. Mostly they run out, and then all
//! is known. Otherwise, at fixed generations, an echo in the log suggests a period, and `compare`
//! proves or refutes it. On the infinite plane, a `fleet` that will never meet anything is left out.
//! Only the end is really committed, so a job that is killed before that has changed nothing.

mod compare;
mod fleet;
mod hints;
mod log;
mod search;
mod ship;
#[cfg(test)]
mod tests;

use std::fmt;

pub use hints::Hints;

use self::search::Search;
use crate::context::Context;
use crate::engine::generation_after;
use crate::error::{Error, Result};
use crate::store::Trial;
use crate::store::{PERIOD, Snapshot, Store};

/// How a board came to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settling {
    /// The fewest generations, from the start of the run, after which the board repeats.
    pub lifespan: u64,
    /// The least period of what repeats.
    pub period: u64,
    /// The sum of the active cells over the lifespan: the size of an avalanche.
    pub activity: u64,
    /// On the infinite plane, the ships that will never meet anything. They are left out of what repeats.
    pub escaped: u64,
}

/// As in `lifespan 0, period 4, activity 0, 0 escaped`.
impl fmt::Display for Settling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lifespan, period, activity, escaped } = self;
        write!(f, "lifespan {lifespan}, period {period}, activity {activity}, {escaped} escaped")
    }
}

/// Leaves the board at the first multiple of six generations that is not before its lifespan. If
/// lifespan and period together are more than `max`, it goes on by `max` and the result is `None`.
pub fn settle(
    board: &mut Store,
    max: u64,
    hints: &mut Hints,
    context: &Context,
) -> Result<Option<Settling>> {
    /// The checks start this far apart, and are later half as far as the run has come.
    const FIRST_CHECK: u64 = 120;
    /// No run that logs each generation can come this far.
    const LONGEST: u64 = 1 << 50;
    let start = board.info().generation;
    let max = max.min(LONGEST);
    let last_within = max - max % PERIOD;
    let last = last_within + PERIOD + search::ECHO;
    // Proving a period can take six times as long as finding it.
    generation_after(board.path(), start, 8 * last)?;

    let mut search = Search::new(Trial::begin(board)?, hints, context)?;
    let (mut check, mut within) = (0, search.trial.savepoint());
    while check < last {
        let next = check + (check / 2).next_multiple_of(PERIOD).max(FIRST_CHECK);
        check = next.min(if check < last_within { last_within } else { last });
        if let Some(found) = search.go_on_to(check)? {
            if found.lifespan + found.period > max {
                break;
            }
            // A commit that fails may still reach the disk, and then no retry can find this again.
            let kept = search.trial.keep(start + found.lifespan.next_multiple_of(PERIOD));
            kept.map_err(|error| error.noting(format_args!("the result was {found}")))?;
            return Ok(Some(found));
        }
        if check <= max {
            within = search.trial.savepoint();
        }
    }
    search.advance(&within, start + max - within.info().generation)?;
    search.trial.keep(start + max).map(|()| None)
}

fn cancellation(board: &Snapshot) -> Error {
    let path = board.path().display();
    Error::cancelled(format_args!("{path}: cancelled before it had settled, and left as it was"))
}
