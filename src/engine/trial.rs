//! Steps a savepoint on trial, for a caller that wants to see a later state of a board and may not
//! want to keep it.

use std::time::Duration;

use super::{Engine, Observer, Request, generation_after, run};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::store::{Savepoint, SearchRecord, Store, Trial};

/// Returns the board as it is some `generations` after `from`, which is a savepoint of `store`.
/// The store stays at its commit. No progress is reported, and a request to stop is an error.
pub fn step_on_trial(
    store: &mut Store,
    from: &Savepoint,
    generations: u64,
    observer: Option<&mut dyn Observer>,
    context: &Context,
) -> Result<Savepoint> {
    if generations == 0 {
        return Ok(from.clone());
    }
    let target = generation_after(store.path(), from.generation(), generations)?;
    let mut trial = Trial::begin(store)?;
    trial.commit_savepoint(from, from.generation(), SearchRecord::None)?;
    let request = Request {
        engine: Engine::Bands,
        commit_every: Duration::MAX,
        observers: observer.into_iter().map(|observer| observer as _).collect(),
        ..Request::to(target)?
    };
    if run(&mut trial, request, &context.without_progress())?.stopped {
        return Err(Error::cancelled(format_args!("{}: cancelled", trial.path().display())));
    }
    trial.savepoint()
}
