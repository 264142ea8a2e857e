//! Steps a board until it repeats, and finds exactly when that began and with what period.
//!
//! A cell is *active* if it differs from what it will be six generations later, and an *age* is a
//! number of generations counted from the start of the search. The search has these stages:
//!
//! 1. **Stepping.** The board is stepped, and its active cells are counted. Usually their number
//!    falls to 0. The board has then settled with a period that divides 6, and the search is over.
//! 2. **Probing.** If the numbers begin to repeat instead, a copy of the board is stepped ahead to
//!    find its period. On the infinite plane, ships that will never meet anything are first taken
//!    out of the copy. If there is no period yet, stepping goes on.
//! 3. **Retracing.** By now the board is past the generation at which it began to repeat. The
//!    search goes back to a board that it has kept, and steps forward to that generation.
//!
//! Each commit records the stage and all that it needs, so any later job can go on from there.
//!
//! | File | Does |
//! |---|---|
//! | `search` | Takes a search from stage to stage |
//! | `history` | Counts the active cells while stepping, and notices when their numbers repeat |
//! | `cycle` | Separates a board into the ships that fly away and all of its other cells |
//! | `retrace` | Finds the generation at which a board entered its cycle |
//! | `ships`, `ship` | Find the spaceships on a board, and predict whether they will hit anything |

mod cycle;
mod history;
mod retrace;
mod search;
pub mod ship;
mod ships;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use self::search::Search;
use crate::context::Context;
pub use crate::engine::period::Hints;
use crate::engine::{self, DEFAULT_COMMIT_INTERVAL};
use crate::error::{Error, Result};
pub use crate::store::Settling;
use crate::store::{self, FinishedSearch, SearchRecord, Snapshot, Store, Trial};

/// All that a search has been asked to do.
#[derive(Clone, Copy, Debug)]
pub struct SearchSettings {
    /// The most generations that the lifespan and the period may add up to.
    pub max: u64,
    /// The time after which the search records its progress.
    pub commit_every: Duration,
    /// Whether the caller will call [`mark_as_reported`] once the user has the result. Until then,
    /// another search on the board gives the same result again.
    pub is_reported_later: bool,
    /// Whether the board is the output of an earlier try at this same job, whose result therefore
    /// holds even if it has been reported.
    pub is_retry: bool,
}

impl SearchSettings {
    /// Returns the settings for a search of at most `max` generations, with every default.
    pub fn within(max: u64) -> Self {
        Self {
            max,
            commit_every: DEFAULT_COMMIT_INTERVAL,
            is_reported_later: false,
            is_retry: false,
        }
    }
}

/// Steps `board` until it repeats, and leaves it at the first multiple of six generations that is
/// not before its lifespan. If the lifespan and the period together are more than `max`, the board
/// is advanced by `max` generations and the result is `None`. A search that an earlier job left
/// unfinished goes on, and counts from where it began.
pub fn settle(
    board: &mut Store,
    settings: SearchSettings,
    hints: &mut Hints,
    context: &Context,
) -> Result<Option<Settling>> {
    if let SearchRecord::Finished(finished) = board.facts().records.search
        && (settings.is_retry || !finished.is_reported)
        && finished.holds_for(settings.max)
    {
        store::tidy(board)?;
        if !settings.is_reported_later {
            mark_as_reported(board, context);
        }
        return Ok(finished.settling);
    }

    let mut search = Search::begin_or_resume(board, settings, hints, context)?;
    let outcome = begin_on_trial(&mut search, board, settings)
        .and_then(|()| search.work(board, None))
        .and_then(|()| store::tidy(board));
    let Some(finished) = search.result() else {
        let error = outcome.expect_err("a search with no deadline ends in a result or an error");
        return Err(if error.is_cancelled() { cancellation(board) } else { error });
    };
    if let Err(error) = outcome {
        excuse_if_committed(error, finished, board, context)?;
    }
    board.check_name()?;
    Ok(finished.settling)
}

/// Notes in the board that the user has the result of its search, so that the next search counts
/// from the board's present generation. A failure is only a warning, since the work is done.
pub fn mark_as_reported(board: &mut Store, context: &Context) {
    if let Err(error) = board.mark_search_as_reported() {
        context.monitor().warn(&format!("{error}; the board may give this result once more"));
    }
}

/// Does the first part of a new search on trial, which spares it the syncs of its commits. Most
/// searches on a small or nearly settled board end there, with one real commit. A nameless board
/// has no progress to record, so all of its search is on trial, and a failure leaves it as it was.
fn begin_on_trial(search: &mut Search, board: &mut Store, settings: SearchSettings) -> Result<()> {
    /// The most work that a kill can cost for being on trial.
    const LONGEST_TRIAL: Duration = Duration::from_secs(1);
    /// With more awake blocks than this, a sync is a small part of a pass.
    const MOST_AWAKE_BLOCKS: usize = 64;
    if board.storage().is_scratch() {
        let mut trial = Trial::begin(board)?;
        search.work(&mut trial, None)?;
        return trial.keep();
    }
    let is_resumed =
        board.unfinished_pass().is_some() || board.facts().records.search.unfinished().is_some();
    if is_resumed || !engine::has_few_awake_blocks(board, MOST_AWAKE_BLOCKS) {
        return Ok(());
    }
    let deadline = Instant::now() + settings.commit_every.min(LONGEST_TRIAL);
    let mut trial = Trial::begin(board)?;
    match search.work(&mut trial, Some(deadline)) {
        Err(error) if !error.is_cancelled() => Err(error),
        outcome => trial.keep().and(outcome),
    }
}

/// Turns an `error` that came after the commit of a `finished` search into a warning, so that it
/// does not withhold the result. Any other error is returned with the result in its message, since
/// a commit that fails may still reach the disk.
fn excuse_if_committed(
    error: Error,
    finished: FinishedSearch,
    board: &Snapshot,
    context: &Context,
) -> Result<()> {
    if board.facts().records.search == SearchRecord::Finished(finished) {
        context.monitor().warn(&format!("{error}; the change is made all the same"));
        return Ok(());
    }
    Err(match finished.settling {
        Some(settling) => error.noting(format_args!("the result was {settling}")),
        None => error,
    })
}

/// Returns the error for a search that was asked to stop, which says where the board stands.
fn cancellation(board: &Store) -> Error {
    let path = board.path().display();
    // An output that is to replace its input gets its name only at the end, and so keeps nothing.
    let state = if board.storage().is_scratch() || board.is_unpublished() {
        "and left as it was".into()
    } else {
        format!("with its progress kept at generation {}", board.info().generation)
    };
    Error::cancelled(format_args!("{path}: cancelled before it had settled, {state}"))
}
