//! Changing a board: write spare blocks, record what changed, commit.

use rayon::prelude::*;

use super::changes::{Change, ListMark};
use super::layout::Side;
use super::slot::{Slot, UnfinishedPass};
use super::table::Entry;
use super::{BlockId, BoardFile, LiveBlock};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel;

/// How many blocks the threads share out at a time.
const BATCH_BLOCKS: usize = 1024;

impl BoardFile {
    /// Writes a block's next cells to its spare plane, unless they are all dead or the same as
    /// before. They count once the change is [recorded](Self::record) and committed.
    ///
    /// The caller must first have [resumed](Self::resume_pass) or [abandoned](Self::abandon_pass)
    /// any unfinished pass, whose results live in those spare planes.
    pub fn write_block(&self, id: BlockId, cells: &[u8]) -> Result<Option<Change>> {
        let shape = self.grid().shape(id);
        debug_assert_eq!(cells.len(), shape.bytes);
        let old = self.live_block(id)?;
        let Some((population, bounds)) = kernel::survey(cells, shape.stride) else {
            return Ok(old.map(|old| self.erase_block(&old)));
        };
        assert!(self.grid().blocks().contains(id), "live cells outside the file's blocks");
        let checksum = crc32fast::hash(cells);
        // Equal checksums only make it worth comparing the bits.
        if let Some(old) = old.filter(|old| old.entry.checksum == checksum)
            && *self.read_block(&old)? == *cells
        {
            return Ok(None);
        }
        let plane = old.map_or(Side::First, |old| old.entry.plane.other());
        let index = self.grid().index(id);
        self.check_claim()?;
        self.storage.write_at(self.layout.planes.offset(plane, index), cells)?;
        Ok(Some(Change { index, entry: Some(Entry { plane, checksum, population, bounds }) }))
    }

    /// The change that makes a block empty.
    pub fn erase_block(&self, block: &LiveBlock) -> Change {
        Change { index: self.grid().index(block.id), entry: None }
    }

    /// Fails now if writing `bytes` of blocks is certain to fill the disk. Spare planes that were
    /// written before take no new space.
    pub fn require_space_for(&self, bytes: u64) -> Result<()> {
        let spare = self.storage.allocated().saturating_sub(self.live_bytes()?);
        self.storage.require_space(bytes.saturating_sub(spare))
    }

    /// Adds written blocks to the next commit. Each block may be recorded once per commit.
    pub fn record(&mut self, changes: &[Change]) -> Result<()> {
        self.check_claim()?;
        self.changes.extend(changes)
    }

    /// Writes and records each of `blocks` on the job's threads, abandoning any unfinished pass.
    /// `fill` gets this board, for the committed cells, and the block's bytes, all zero.
    pub fn rewrite_blocks(
        &mut self,
        mut blocks: impl Iterator<Item = Result<BlockId>>,
        context: &Context,
        fill: impl Fn(&Self, BlockId, &mut [u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.claim()?;
        self.abandon_pass()?;
        loop {
            let batch: Vec<BlockId> = blocks.by_ref().take(BATCH_BLOCKS).collect::<Result<_>>()?;
            if batch.is_empty() {
                return Ok(());
            }
            let write = |cells: &mut Vec<u8>, &id: &BlockId| {
                cells.clear();
                cells.resize(self.grid().shape(id).bytes, 0);
                fill(self, id, cells)?;
                context.monitor().advance(cells.len() as u64);
                self.write_block(id, cells)
            };
            let written = || {
                batch.par_iter().map_init(Vec::new, write).filter_map(Result::transpose).collect()
            };
            let changes: Result<Vec<Change>> = context.in_pool(written);
            self.record(&changes?)?;
        }
    }

    /// Makes the recorded blocks the board's cells, at `generation`, in one atomic step.
    pub fn commit(&mut self, generation: u64) -> Result<()> {
        self.claim()?;
        self.check_claim()?;
        let mut draft = self.table.draft();
        self.changes.for_each(|change| draft.set(change.index, change.entry))?;
        let (table, directory) = draft.finish(self.slot.directory)?;

        let (mut population, mut bbox, mut live_blocks) = (0, Rect::default(), 0);
        for found in table.entries(0..self.layout.block_count) {
            let (index, entry) = found.map_err(|(_, error)| error)?;
            let block = self.describe(index, entry);
            population += block.population();
            bbox = bbox.union(block.bounds());
            live_blocks += 1;
        }
        let unfinished = None;
        self.write_slot(Slot {
            generation,
            population,
            bbox,
            live_blocks,
            directory,
            unfinished,
            ..self.slot
        })?;
        self.table = table;

        // Only now is it certain that nobody needs the blocks that died out.
        let freed = self.changes.for_each(|change| {
            for plane in Side::BOTH.into_iter().filter(|_| change.entry.is_none()) {
                let offset = self.layout.planes.offset(plane, change.index);
                self.storage.discard(offset, self.grid().block_bytes() as u64);
            }
            Ok(())
        });
        self.changes.rewind_to(ListMark::default());
        // The work is kept first, since a board that was only moved is still somebody's.
        freed.and_then(|()| self.check_name())
    }

    /// Fails if the board has been moved or removed.
    pub fn check_name(&self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.storage.check_name() }
    }

    /// Records how far a pass has come. The board is still its old generation.
    pub fn checkpoint(&mut self, pass: UnfinishedPass) -> Result<()> {
        self.check_claim()?;
        let unfinished = Some((pass, self.changes.spill()?));
        self.write_slot(Slot { unfinished, ..self.slot })
    }

    /// The pass that the last checkpoint recorded, if no commit has followed.
    pub fn unfinished_pass(&self) -> Option<&UnfinishedPass> {
        self.slot.unfinished.as_ref().map(|(pass, _)| pass)
    }

    /// Forgets what was recorded since the last commit or checkpoint, as a failed run may leave.
    pub fn forget_recorded(&mut self) {
        self.changes
            .rewind_to(self.slot.unfinished.as_ref().map(|&(_, mark)| mark).unwrap_or_default());
    }

    /// Takes up the changes of the unfinished pass. `false` means that they are damaged.
    pub fn resume_pass(&mut self, context: &Context) -> Result<bool> {
        self.forget_recorded();
        self.check_unfinished_pass(context)
    }

    /// Gives up an unfinished pass, durably, so that the spare planes are free for other cells.
    pub fn abandon_pass(&mut self) -> Result<()> {
        if self.slot.unfinished.is_none() {
            return Ok(());
        }
        self.changes.rewind_to(ListMark::default());
        self.write_slot(Slot { unfinished: None, ..self.slot })?;
        // The second slot still vouches for the pass, and must not be what a reader falls back on.
        self.storage.sync()
    }

    /// The fingerprint of the input that this board descends from, or 0.
    pub fn lineage(&self) -> u64 {
        self.slot.lineage
    }

    /// Sets the lineage that the next commit stores. Whatever edits cells by hand sets it to 0.
    pub fn set_lineage(&mut self, lineage: u64) {
        self.slot.lineage = lineage;
    }

    /// The whole commit protocol. A cut anywhere leaves a valid slot whose blocks are durable.
    pub(super) fn write_slot(&mut self, slot: Slot) -> Result<()> {
        let slot = Slot { sequence: self.slot.sequence + 1, ..slot };
        let bytes = slot.encode();
        // Nobody can open a board that has no name yet, so the order of its writes does not matter.
        let barrier = || if self.staged.is_some() { Ok(()) } else { self.storage.sync() };

        self.check_length()?;
        // What the slot points to must be durable before the slot can be. This also covers the
        // previous commit's second slot, which is all that is left if the next write tears.
        barrier()?;
        self.check_claim()?;
        self.storage.write_at(self.layout.slots.offset(Side::First, 0), &bytes)?;
        barrier()?;
        // The commit has happened. A second copy means that damage to either loses nothing.
        self.storage.write_at(self.layout.slots.offset(Side::Second, 0), &bytes)?;
        self.slot = slot;
        Ok(())
    }

    /// Readies a newly opened board for writing. A killed job can leave a name or a slot that is
    /// visible but not durable, and we are about to overwrite what the slot before it relied on.
    pub(super) fn settle(&self, stale_copy: Option<Side>) -> Result<()> {
        self.storage.sync_name()?;
        self.storage.sync()?;
        if let Some(side) = stale_copy {
            self.storage.write_at(self.layout.slots.offset(side, 0), &self.slot.encode())?;
            self.storage.sync()?;
        }
        Ok(())
    }
}
