//! Steps a board until it repeats, and finds exactly when that began and with what period.
//!
//! The board is stepped on a [`Trial`], whose commits can be gone back to. Only the end is really
//! committed, so a job that is killed before that has changed nothing.
//!
//! A cell is *active* if it differs from what it will be six generations later. The number of
//! active cells in each generation is logged. Usually it falls to 0, and the board has then settled
//! with a period that divides 6. Otherwise the log is checked at fixed generations. If its end
//! repeats an earlier part, that suggests a period, which a comparison of the cells proves or
//! refutes. On the infinite plane, ships that will never meet anything are left out of that
//! comparison.
//!
//! | File | Does |
//! |---|---|
//! | `search` | Finds a cycle, its least period, and the generation at which it begins |
//! | `log` | Records the active cells of each generation |
//! | `compare` | Compares the cells of two commits |
//! | `ships`, `ship` | Find the spaceships on a board, and predict whether they will hit anything |
//! | `hints` | Remembers what makes the next search on the same board quicker |

mod compare;
mod hints;
mod log;
mod search;
mod ship;
mod ships;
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
    /// On the infinite plane, the ships that will never meet anything. They are left out of what
    /// repeats.
    pub escaped: u64,
}

/// Writes, for example, `lifespan 0, period 4, activity 0, 0 escaped`.
impl fmt::Display for Settling {
    /// Writes how the board settled, as one line for the user.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lifespan, period, activity, escaped } = self;
        write!(f, "lifespan {lifespan}, period {period}, activity {activity}, {escaped} escaped")
    }
}

/// Steps `board` until it repeats, and leaves it at the first multiple of six generations that is
/// not before its lifespan. If the lifespan and the period together are more than `max`, the board
/// is advanced by `max` generations and the result is `None`.
pub fn settle(
    board: &mut Store,
    max: u64,
    hints: &mut Hints,
    context: &Context,
) -> Result<Option<Settling>> {
    /// The checks start this many generations apart. Later the gap is half of the generations so
    /// far.
    const FIRST_CHECK: u64 = 120;
    /// `max` is cut to this, so that sums cannot overflow. No run that logs each generation can
    /// come this far.
    const LONGEST: u64 = 1 << 50;
    let start = board.info().generation;
    let max = max.min(LONGEST);
    let last_within = max - max % PERIOD;
    // The search goes a little beyond `max`, since a period shows only once some of the log has
    // repeated.
    let last = last_within + PERIOD + search::MATCHING_GENERATIONS;
    // Proving a period can take six times as long as finding it, and the generation must not
    // overflow meanwhile.
    generation_after(board.path(), start, 8 * last)?;

    let mut search = Search::new(Trial::begin(board)?, hints, context)?;
    let mut check = 0;
    // This is the latest board that is not beyond `max`, from which a search that fails goes on to
    // `max`.
    let mut within = search.trial.savepoint();
    while check < last {
        let next = check + (check / 2).next_multiple_of(PERIOD).max(FIRST_CHECK);
        check = next.min(if check < last_within { last_within } else { last });
        if let Some(found) = search.go_on_to(check)? {
            if found.lifespan + found.period > max {
                break;
            }
            // A commit that fails may still reach the disk, and then no retry can find this result
            // again. So the error carries the result.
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

/// Returns the error for a search that was asked to stop.
fn cancellation(board: &Snapshot) -> Error {
    let path = board.path().display();
    Error::cancelled(format_args!("{path}: cancelled before it had settled, and left as it was"))
}
