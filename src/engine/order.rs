//! A share of a pass in bands, as the leader hands it to itself or to another process.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::field::{Awake, Setup};
use super::measure::Measures;
use super::steppers::{Chunk, ChunkStepper, Method, Report, awake_near};
use crate::error::Result;
use crate::store::{BlockRange, Snapshot, Writer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// The generation that the pass starts from.
    pub generation: u64,
    pub depth: u64,
    pub awake: Awake,
    pub measures: Option<Measures>,
    pub method: Method,
    /// The blocks to advance.
    pub blocks: BlockRange,
    /// The most rows of blocks in a chunk. A band that an earlier job began may have more.
    pub chunk_rows: i64,
    /// What the stepper may take.
    pub memory: usize,
    /// The blocks that will be ordered next, which are worth fetching meanwhile.
    pub prefetch_queue: Option<BlockRange>,
}

impl Order {
    /// Returns `None` if the monitor asked to stop, and finishing would take too long. `progress`
    /// hears what fraction of the order is done.
    pub fn carry_out(
        &self,
        stepper: &mut dyn ChunkStepper,
        board: &Snapshot,
        writer: &Writer,
        setup: Setup,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Report>> {
        let setup = Setup { measures: self.measures, ..setup };
        let mut report = Report::blank(self.depth, &setup);
        let mut done = 0.0;
        for top in self.blocks.rows.clone().step_by(self.chunk_rows as usize) {
            let blocks = self.chunk_of(&self.blocks, top);
            let share = blocks.count() as f64 / self.blocks.count() as f64;
            let prefetch_queue =
                self.prefetch_queue.as_ref().map(|next| self.chunk_of(next, next.rows.start));
            let Self { depth, awake, .. } = *self;
            let chunk = Chunk { board, blocks, depth, awake, setup, writer, prefetch_queue };
            match stepper.advance(&chunk, &mut |fraction| progress(done + share * fraction))? {
                Some(own) => report.merge(own),
                None => return Ok(None),
            }
            done += share;
        }
        Ok(Some(report))
    }

    /// How many of its blocks it can write.
    pub fn most_changed(&self, board: &Snapshot) -> Result<u64> {
        let grid = board.grid();
        let stepped = match self.method {
            Method::Direct => Awake::whatever_has_settled(board),
            Method::InField => self.awake,
        };
        let mut reached = BTreeSet::new();
        for id in awake_near(board, stepped, &self.blocks, self.depth) {
            reached.extend(grid.blocks_near(grid.shape(id?).rect, self.depth, &self.blocks));
        }
        Ok(reached.len() as u64)
    }

    /// As many rows of `blocks`, from `top` down, as make a chunk.
    fn chunk_of(&self, blocks: &BlockRange, top: i64) -> BlockRange {
        BlockRange { rows: top..blocks.rows.end.min(top + self.chunk_rows), ..blocks.clone() }
    }
}
