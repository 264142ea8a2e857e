//! Keeps a retry from changing the noise, the synchrony or the seed of the job that it continues.

use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::rule::Chance;
use crate::store::Snapshot;

/// Refuses to step `board` with `chance` if a job with other settings has left it short of its
/// target. A nameless board is never retried, so its caller may change the settings freely.
pub fn check_is_same(board: &Snapshot, chance: Option<Chance>) -> Result<()> {
    let generation = board.info().generation;
    let Some(earlier) = board.facts().records.unfinished_experiment(generation) else {
        return Ok(());
    };
    if Some(earlier.chance) == chance || board.storage().is_scratch() {
        return Ok(());
    }
    let reason = format!(
        "it is at generation {generation} of a run to {} with {}, but this job has {}",
        earlier.target,
        earlier.chance,
        Chance::describe(chance)
    );
    Err(Error::refusal(board.path(), reason).because(Cause::OtherChance))
}

/// Refuses a job with `chance` that finds `board` at its target already, if other settings have
/// brought it there. The job would otherwise report their result as its own. An ordinary job only
/// warns, since it may be meant to do no more than look at the board.
pub fn check_is_own_result(
    board: &Snapshot,
    chance: Option<Chance>,
    context: &Context,
) -> Result<()> {
    let generation = board.info().generation;
    let earlier = board.facts().records.chance();
    if earlier == chance || generation == 0 || board.storage().is_scratch() {
        return Ok(());
    }
    let reason = format!(
        "it is at generation {generation} already, and was stepped there with {}, not with {}",
        Chance::describe(earlier),
        Chance::describe(chance)
    );
    if chance.is_some() {
        return Err(Error::refusal(board.path(), reason));
    }
    context.monitor().warn(&format!("{}: {reason}", board.path().display()));
    Ok(())
}
