//! An assignment: the part of a pass in bands that one process takes at a time. The leader carries
//! out its own assignments, and sends the others to the members of its team.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::measure::Measures;
use super::steppers::{Chunk, Method, PassStepper, Report, awake_near};
use super::working_set::Awake;
use super::{RuleStepper, Setup};
use crate::error::Result;
use crate::rule::Chance;
use crate::store::{BlockRange, Snapshot, Writer};

/// Some blocks to advance, with all that another process needs to know to advance them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    /// The generation that the pass starts from.
    pub generation: u64,
    /// The generations in the pass.
    pub depth: u64,
    /// The blocks that the pass starts from.
    pub awake: Awake,
    pub measures: Option<Measures>,
    pub chance: Option<Chance>,
    pub method: Method,
    /// The blocks to advance.
    pub blocks: BlockRange,
    /// The most rows of blocks in a chunk. A band that an earlier job began may be taller, and is
    /// then cut into several chunks.
    pub chunk_rows: i64,
    /// The bytes that the chunk stepper may take.
    pub memory: usize,
    /// The blocks of this process's next assignment, which are worth fetching from the disk
    /// meanwhile.
    pub next_blocks: Option<BlockRange>,
}

impl Assignment {
    /// Advances the assigned blocks through one pass, and calls `progress` with the fraction that
    /// is done. Returns `None` if the job was asked to stop and finishing would take too long.
    pub fn carry_out(
        &self,
        stepper: &mut PassStepper,
        board: &Snapshot,
        writer: &Writer,
        setup: Setup<RuleStepper>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Report>> {
        let setup = Setup { measures: self.measures.as_ref(), ..setup };
        let mut report = Report::blank(self.depth, &setup);
        let mut done = 0.0;
        for top in self.blocks.rows.clone().step_by(self.chunk_rows as usize) {
            let blocks = self.chunk_of(&self.blocks, top);
            let share = blocks.count() as f64 / self.blocks.count() as f64;
            let next_blocks =
                self.next_blocks.as_ref().map(|next| self.chunk_of(next, next.rows.start));
            let Self { depth, awake, .. } = *self;
            let chunk = Chunk { board, blocks, depth, awake, setup, writer, next_blocks };
            match stepper.advance(chunk, &mut |fraction| progress(done + share * fraction))? {
                Some(own) => report.merge(own),
                None => return Ok(None),
            }
            done += share;
        }
        Ok(Some(report))
    }

    /// Returns the most blocks that the assignment can write. The leader lends a member that much
    /// room in the file.
    pub fn most_changed(&self, board: &Snapshot) -> Result<u64> {
        let grid = board.grid();
        let stepped = self.method.blocks_stepped(board, self.awake);
        let reach = board.info().rule.reach(self.depth);
        let mut reached = BTreeSet::new();
        for id in awake_near(board, stepped, &self.blocks, reach) {
            reached.extend(grid.blocks_near(grid.shape(id?).rect, reach, &self.blocks));
        }
        Ok(reached.len() as u64)
    }

    /// Returns the chunk of `blocks` that starts at row `top`.
    fn chunk_of(&self, blocks: &BlockRange, top: i64) -> BlockRange {
        BlockRange { rows: top..blocks.rows.end.min(top + self.chunk_rows), ..blocks.clone() }
    }
}
