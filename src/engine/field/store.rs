//! Writes a field's cells to the board's spare planes.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::{Field, Recorder};
use crate::board::{BlockId, BoardFile, Change};
use crate::error::Result;
use crate::geometry::Rect;

impl Field<'_> {
    /// Writes every block that differs from the board's, enlarging an infinite board to hold them.
    pub fn store(&mut self, board: &mut BoardFile) -> Result<Vec<Change>> {
        self.blocks.values_mut().for_each(|block| block.release_if_dead());
        let dirty = self.blocks.iter().filter(|(_, block)| block.dirty);
        let dirty: Vec<_> = dirty.filter_map(|(&id, block)| Some((id, block.cells()?))).collect();
        let area = dirty
            .iter()
            .map(|&(id, _)| self.grid.shape(id).rect)
            .fold(Rect::default(), Rect::union);
        board.claim()?;
        board.make_room(area, self.context)?;
        board.require_space_for(dirty.iter().map(|(_, cells)| cells.len() as u64).sum())?;

        let write = |&(id, cells): &(BlockId, &[u8])| board.write_block(id, cells).transpose();
        let mut changes = self
            .context
            .in_pool(|| dirty.par_iter().filter_map(write).collect::<Result<Vec<_>>>())?;
        for live in board.live_blocks(board.grid().extent()) {
            let live = live?;
            if self.blocks.get(&live.id).is_none_or(|block| block.cells.is_none()) {
                changes.push(board.erase_block(&live));
            }
        }
        self.blocks.values_mut().for_each(|block| block.dirty = false);
        Ok(changes)
    }

    /// Takes a chunk's last sweep, to `target`, and writes each block while it is still in cache.
    pub fn finish(
        mut self,
        target: u64,
        board: &BoardFile,
        recorder: Recorder,
    ) -> Result<Vec<Change>> {
        let generations = target - self.generation;
        let mut work = self.wake(generations);
        let Some((chunk, _)) = &self.chunk else { unreachable!("only a chunk has a last sweep") };

        let changes = Mutex::new(Vec::new());
        self.compute(generations, &mut work, |id, block, work| {
            let next = work.update.take().map(|update| block.updated(update, self.pool));
            let change = match next.as_deref().or(block.cells()) {
                _ if !chunk.contains(id) => None,
                Some(cells) if next.is_some() || block.dirty => board.write_block(id, cells)?,
                Some(_) => None,
                None => board.live_block(id)?.map(|live| board.erase_block(&live)),
            };
            changes.lock().unwrap_or_else(PoisonError::into_inner).extend(change);
            Ok(())
        })?;
        let mut changes = changes.into_inner().unwrap_or_else(PoisonError::into_inner);
        for live in board.live_blocks(self.grid.cells_of(chunk)) {
            let live = live?;
            changes.extend((!self.blocks.contains_key(&live.id)).then(|| board.erase_block(&live)));
        }

        self.blocks.values_mut().zip(work).for_each(|(block, work)| block.tally = work.tally);
        self.end_sweep(generations, recorder)?;
        Ok(changes)
    }
}
