//! Stepping a board whose live blocks all fit in memory. The file is written only to commit.

use super::field::{self, Field};
use super::{Run, stability};
use crate::error::Result;
use crate::geometry::Edge;

impl Run<'_, '_> {
    /// The most blocks that a field can hold.
    pub(super) fn capacity(&self) -> usize {
        field::capacity(
            self.board.grid(),
            self.team.least_memory(self.setup.context.memory()),
            self.setup.count_every.is_some(),
        )
    }

    /// The most blocks that this board could ever have.
    fn most_blocks(&self) -> u64 {
        let grid = self.board.grid();
        if grid.edge() == Edge::Grow { u64::MAX } else { grid.blocks().count() }
    }

    pub(super) fn fits_in_memory(&self) -> bool {
        // Life spreads into the blocks around it, so it needs some room to start with.
        let expected = if self.setup.stepper.has_b0() {
            u64::MAX
        } else {
            self.board.live_block_count() * 5 / 4
        };
        expected.min(self.most_blocks()) <= self.capacity() as u64
            && self.board.unfinished_pass().is_none()
    }

    /// Steps to `end` and commits, or less far if the board repeats or the monitor says stop.
    /// Returns `false` if it was cut short because life outgrew the memory.
    pub(super) fn stay_in_memory(&mut self, end: u64) -> Result<bool> {
        let capacity = self.most_blocks().min(self.capacity() as u64) as usize;
        let mut arena = field::arena_for(self.board.grid(), capacity, self.setup.context)?;
        let pool = &arena.pool();
        let mut field = Field::whole(self.board, self.setup, pool, capacity)?;
        let mut has_room = true;
        while has_room && field.generation() < end && !self.should_stop() {
            let (generation, mut pause) = (field.generation(), end);
            if self.request.until_stable {
                self.outcome.period =
                    self.probe.in_field(&field, self.board.grid(), &self.setup)?;
                if self.outcome.period.is_some() || self.should_stop() {
                    break;
                }
                pause = pause.min(stability::next_check(generation));
            }
            if let Some(depth) = self.request.depth {
                let into_pass = (generation - self.board.info().generation) % depth;
                pause = pause.min(generation.saturating_add(depth.get() - into_pass));
            }
            let stats = &mut self.request.stats;
            has_room = field.sweep(pause, &mut |generation, population| {
                stats.as_mut().map_or(Ok(()), |stats| stats.push(generation, population))
            })?;
            self.progress.reach(field.generation(), 0.0);
            if self.commit_is_due() || self.may_have_strayed(&field) {
                self.commit_field(&mut field)?;
            }
        }
        self.commit_field(&mut field)?;
        Ok(has_room)
    }

    /// A file must cover its last commit and its next at once. A lone glider could otherwise fly
    /// further between two than any file reaches.
    fn may_have_strayed(&self, field: &Field) -> bool {
        const FURTHEST: u64 = 1 << 20;
        self.board.grid().edge() == Edge::Grow
            && field.generation() - self.board.info().generation >= FURTHEST
    }

    fn commit_field(&mut self, field: &mut Field) -> Result<()> {
        let generations = field.generation() - self.board.info().generation;
        if generations > 0 {
            let changes = field.store(self.board)?;
            self.board.record(&changes)?;
            self.commit(field.generation())?;
            self.outcome.passes +=
                self.request.depth.map_or(1, |depth| generations.div_ceil(depth.get()));
        }
        Ok(())
    }
}
