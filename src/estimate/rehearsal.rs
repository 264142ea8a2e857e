//! Steps a scratch copy of some cells for a short time, to learn how long their job takes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Stepping;
use crate::board::Snapshot;
use crate::context::{Context, Monitor};
use crate::engine::{self, Measures, Request, Sample, Sink};
use crate::error::Result;

/// The seconds that `stepping` takes on `board`. What is left after `limit` is taken to go at the
/// same pace. `None` means that not one generation was done by then.
pub fn seconds_to_step(
    board: &Snapshot,
    stepping: &Stepping,
    limit: Duration,
    context: &Context,
) -> Result<Option<f64>> {
    let mut copy = board.scratch_copy(context)?;
    let start = copy.info().generation;
    let mut sink = stepping.measures.map(Discard);
    let request = Request {
        engine: stepping.engine,
        until_stable: stepping.until_stable,
        stats: sink.as_mut().map(|sink| sink as _),
        ..Request::to(start.saturating_add(stepping.generations))?
    };

    let started = Instant::now();
    let deadline = Arc::new(Deadline(started + limit));
    let context = context.for_job(context.scratch_dir().clone(), deadline);
    let outcome = engine::run(&mut copy, request, &context)?;
    let seconds = started.elapsed().as_secs_f64();
    if !outcome.stopped {
        return Ok(Some(seconds));
    }
    let done = copy.info().generation - start;
    Ok((done > 0).then(|| seconds * stepping.generations as f64 / done as f64))
}

struct Deadline(Instant);

impl Monitor for Deadline {
    fn stop_requested(&self) -> bool {
        Instant::now() > self.0
    }
}

/// Has statistics measured, and keeps none.
struct Discard(Measures);

impl Sink for Discard {
    fn measures(&self) -> Measures {
        self.0
    }

    fn push(&mut self, _: &Sample) -> Result<()> {
        Ok(())
    }
}
