//! Writes a field's cells to the board's spare planes.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::compute::Task;
use super::{Census, Field};
use crate::board::{BlockId, BoardFile, Change};
use crate::error::Result;
use crate::geometry::Rect;

impl Field<'_> {
    /// Writes every block that differs from the board's, enlarging an infinite board to hold them.
    pub fn store(&mut self, board: &mut BoardFile) -> Result<Vec<Change>> {
        self.blocks.values_mut().for_each(|block| block.release_if_dead());
        let dirty = || {
            self.blocks
                .iter()
                .filter(|(_, block)| block.dirty)
                .filter_map(|(&id, block)| Some((id, block.cells()?)))
        };
        let area =
            dirty().map(|(id, _)| self.grid.shape(id).rect).fold(Rect::default(), Rect::union);
        board.make_room(area, self.context)?;
        board.require_space_for(dirty().map(|(_, cells)| cells.len() as u64).sum())?;

        let write = |&(id, cells): &(BlockId, &[u8])| board.write_block(id, cells).transpose();
        let dirty: Vec<_> = dirty().collect();
        let mut changes = self
            .context
            .in_pool(|| dirty.par_iter().filter_map(write).collect::<Result<Vec<_>>>())?;
        changes.extend(self.deaths(board, board.grid().extent(), |_| false)?);
        self.blocks.values_mut().for_each(|block| block.dirty = false);
        Ok(changes)
    }

    /// Takes a chunk's last sweep, to `target`, and writes each block while it is still in cache.
    pub fn finish(mut self, target: u64, board: &BoardFile, census: Census) -> Result<Vec<Change>> {
        let generations = target - self.generation;
        let work = if generations > 0 { self.prepare(generations) } else { None };
        let mut work: BTreeMap<_, _> = work
            .into_iter()
            .flatten()
            .map(|(id, woken, tally)| (id, (Some(woken), tally)))
            .collect();
        for (&id, _) in self.blocks.iter().filter(|(_, block)| block.dirty) {
            work.entry(id).or_default();
        }
        work.retain(|&id, _| self.owns(id));
        let mut work: Vec<_> = work.into_iter().collect();

        let (field, mut written) = (&self, BTreeMap::new());
        let results = self.context.in_pool(|| {
            let tasks = work.par_iter_mut().with_max_len(1).map(|(id, (woken, tally))| {
                let block = &field.blocks[id];
                let changes = woken.as_ref().and_then(|woken| {
                    Task { field, block, generations }.run(woken, tally.as_mut())
                });
                let next = changes.map(|(update, _)| block.updated(update, field.pool));
                let cells = next.as_deref().or(block.cells().filter(|_| block.dirty));
                cells.map(|cells| Ok((*id, board.write_block(*id, cells)?))).transpose()
            });
            tasks.filter_map(Result::transpose).collect::<Result<Vec<_>>>()
        });
        written.extend(results?);

        let area =
            self.chunk.as_ref().map_or(Rect::default(), |(chunk, _)| self.grid.cells_of(chunk));
        let deaths = self.deaths(board, area, |id| written.contains_key(&id))?;
        for (id, (_, tally)) in work {
            if let (Some(block), Some(tally)) = (self.blocks.get_mut(&id), tally) {
                block.tally = tally;
            }
        }
        self.finish_sweep(generations, census)?;
        Ok(written.into_values().flatten().chain(deaths).collect())
    }

    /// The blocks of `area` that live on the board, but have no cells here and were not written.
    fn deaths(
        &self,
        board: &BoardFile,
        area: Rect,
        was_written: impl Fn(BlockId) -> bool,
    ) -> Result<Vec<Change>> {
        let mut deaths = Vec::new();
        for live in board.live_blocks(area) {
            let live = live?;
            if self.blocks.get(&live.id).is_none_or(|block| block.cells.is_none())
                && !was_written(live.id)
            {
                deaths.push(board.erase_block(&live));
            }
        }
        Ok(deaths)
    }
}
