//! The stepper for deep passes: it loads a chunk and its halo as a working set, advances that round
//! by round, and stores it.

use super::{Chunk, ChunkStepper, Report, StopTimeout, while_prefetching};
use crate::engine::working_set::{Arena, Coverage, Footprint, WorkingSet};
use crate::error::Result;

/// Advances each chunk as a working set. All chunks reuse one allocation of memory.
pub struct InWorkingSet {
    arena: Arena,
    /// The size of `arena`, in bytes.
    memory: usize,
}

impl InWorkingSet {
    /// Returns a stepper for deep passes that reserves `memory` bytes. `footprint` says how much of
    /// that a block takes.
    pub fn new(memory: usize, footprint: Footprint) -> Result<Self> {
        Ok(Self { arena: Arena::new(memory, footprint)?, memory })
    }
}

impl ChunkStepper for InWorkingSet {
    /// Loads `chunk` and its halo, advances them to the end of the pass, and writes the chunk's
    /// blocks. Returns `None` if the job was asked to stop and the chunk could not be finished in
    /// time.
    fn advance(&mut self, chunk: &Chunk, progress: &mut dyn FnMut(f64)) -> Result<Option<Report>> {
        let end = chunk.board.info().generation + chunk.depth;
        let coverage = Coverage::Chunk { blocks: chunk.blocks.clone(), end };
        // A chunk is stored all at once, and should reach the disk while the next is computed.
        chunk.board.storage().set_write_lead(self.memory as u64);
        let pool = self.arena.pool();
        let Some(mut working_set) =
            WorkingSet::load(chunk.board, chunk.awake, coverage, chunk.setup, &pool)?
        else {
            unreachable!("only a working set of the whole board can run out of memory");
        };
        while_prefetching(chunk, || {
            let Some(mut report) = take_rounds(&mut working_set, chunk, progress)? else {
                return Ok(None);
            };
            report.entries = working_set.store(chunk.writer)?;
            Ok(Some(report))
        })
    }
}

/// Advances the working set to the end of the pass. Returns a report without entries, or `None` if
/// the work was stopped.
fn take_rounds(
    working_set: &mut WorkingSet,
    chunk: &Chunk,
    progress: &mut dyn FnMut(f64),
) -> Result<Option<Report>> {
    let start = working_set.generation();
    let end = start + chunk.depth;
    let stop_timeout = StopTimeout::default();
    let mut report = Report::blank(chunk.depth, &chunk.setup);
    while working_set.generation() < end {
        if stop_timeout.is_over(chunk.setup.context) {
            return Ok(None);
        }
        let is_first_round = working_set.generation() == start;
        let started = chunk.setup.clock.now();
        working_set.advance(end, &mut |from, reading| {
            report.readings[(from - start) as usize].merge(reading);
            Ok(())
        })?;
        if !is_first_round {
            report.computing += chunk.setup.clock.since(started);
        }
        progress((working_set.generation() - start) as f64 / chunk.depth as f64);
    }
    Ok(Some(report))
}
