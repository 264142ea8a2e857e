//! The stepper for deep passes: it loads a chunk and its halo as a field, advances that round by
//! round, and stores it.

use std::thread;

use super::{Chunk, ChunkStepper, Overtime, Report, awake_near};
use crate::engine::field::{Arena, Coverage, Field, Footprint};
use crate::error::Result;

pub struct InField {
    arena: Arena,
    memory: usize,
}

impl InField {
    pub fn new(memory: usize, footprint: Footprint) -> Result<Self> {
        Ok(Self { arena: Arena::new(memory, footprint)?, memory })
    }
}

impl ChunkStepper for InField {
    fn advance(&mut self, chunk: &Chunk, progress: &mut dyn FnMut(f64)) -> Result<Option<Report>> {
        let end = chunk.board.info().generation + chunk.depth;
        let coverage = Coverage::Chunk { blocks: chunk.blocks.clone(), end };
        // A chunk is stored all at once, and should reach the disk while the next is computed.
        chunk.board.storage().set_write_lead(self.memory as u64);
        let pool = self.arena.pool();
        let Some(mut field) = Field::load(chunk.board, chunk.awake, coverage, chunk.setup, &pool)?
        else {
            unreachable!("a chunk has no limit of memory");
        };
        thread::scope(|scope| {
            // Asking the disk for so much blocks the caller, which must not be a thread that computes.
            if chunk.prefetch_queue.is_some() && !chunk.board.storage().is_in_memory() {
                // Fetching is only a hint, so a thread that cannot be had does no harm.
                let _ = thread::Builder::new().spawn_scoped(scope, || prefetch_upcoming(chunk));
            }
            let Some(mut report) = take_rounds(&mut field, chunk, progress)? else {
                return Ok(None);
            };
            report.entries = field.store(chunk.writer)?;
            Ok(Some(report))
        })
    }
}

/// Advances the field to the end of the pass, unless it is stopped.
fn take_rounds(
    field: &mut Field,
    chunk: &Chunk,
    progress: &mut dyn FnMut(f64),
) -> Result<Option<Report>> {
    let start = field.generation();
    let end = start + chunk.depth;
    let overtime = Overtime::default();
    let mut report = Report::blank(chunk.depth, &chunk.setup);
    while field.generation() < end {
        if overtime.is_over(&chunk.setup) {
            return Ok(None);
        }
        let is_first_round = field.generation() == start;
        let started = chunk.setup.clock.now();
        field.advance(end, &mut |from, reading| {
            report.readings[(from - start) as usize].merge(reading);
            Ok(())
        })?;
        if !is_first_round {
            report.computing += chunk.setup.clock.since(started);
        }
        progress((field.generation() - start) as f64 / chunk.depth as f64);
    }
    Ok(Some(report))
}

/// Starts reading the next chunk. Any damage is for the read itself to report.
fn prefetch_upcoming(chunk: &Chunk) {
    let Some(prefetch_queue) = &chunk.prefetch_queue else { return };
    for id in
        awake_near(chunk.board, chunk.awake, prefetch_queue, chunk.depth).map_while(Result::ok)
    {
        if let Ok(Some(entry)) = chunk.board.entry(id) {
            chunk.board.prefetch(&entry);
        }
    }
}
