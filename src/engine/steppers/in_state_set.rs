//! The stepper for rules with more states, a wider range or a flashing background, and for steps by
//! chance. It loads a chunk and its halo as a state set, advances that round by round, and stores
//! it.

use super::{Chunk, ChunkStepper, Report, StopTimeout, while_prefetching};
use crate::engine::state_set::{SpareBuffers, StateSet, StateStepper};
use crate::error::Result;

/// Advances each chunk as a state set. All chunks reuse the same buffers.
pub struct InStateSet {
    spare: SpareBuffers,
    /// The bytes that a chunk and its halo may take.
    memory: usize,
}

impl InStateSet {
    /// Returns a stepper for chunks that take up to `memory` bytes.
    pub fn new(memory: usize) -> Self {
        Self { spare: SpareBuffers::default(), memory }
    }
}

impl ChunkStepper<StateStepper> for InStateSet {
    /// Loads `chunk` and its halo, advances them to the end of the pass, and writes the chunk's
    /// blocks. Returns `None` if the job was asked to stop and the chunk could not be finished in
    /// time.
    fn advance(
        &mut self,
        chunk: &Chunk<StateStepper>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Report>> {
        let Chunk { board, depth, awake, setup, .. } = *chunk;
        // A chunk is stored all at once, and should reach the disk while the next is computed.
        board.storage().set_write_lead(self.memory as u64);
        let mut set =
            StateSet::load(board, awake, chunk.blocks.clone(), depth, setup, &self.spare)?;
        while_prefetching(chunk, || {
            let start = set.generation();
            let stop_timeout = StopTimeout::default();
            let mut report = Report::default();
            while set.generation() < start + depth {
                let is_first_round = set.generation() == start;
                let started = setup.clock.now();
                let Some(readings) = set.advance(&|| stop_timeout.is_over(setup.context)) else {
                    return Ok(None);
                };
                report.readings.extend(readings);
                if !is_first_round {
                    report.computing += setup.clock.since(started);
                }
                progress((set.generation() - start) as f64 / depth as f64);
            }
            report.entries = set.store(chunk.writer)?;
            Ok(Some(report))
        })
    }
}
