//! One mapping for several blocks that lie together in the file.
//!
//! Making or ending a mapping stops every other thread that maps, and ending one also interrupts
//! all the cores. So a pass that does little to each block maps many blocks at once.

use std::ops::Range;
use std::sync::Arc;

use memmap2::Mmap;

use super::snapshot::BlockBytes;
use crate::error::Result;
use crate::store::format::entry::StoredCells;
use crate::store::format::{checksum, pages};
use crate::store::{BlockCells, Entry, Snapshot};

/// A mapping of a part of a board file that holds several blocks. A block takes memory once it is
/// read, and gives it back only when the mapping and every block read from it have been dropped.
pub struct SharedMapping {
    /// The byte of the file at which the mapping starts.
    offset: u64,
    mapping: Mmap,
}

impl SharedMapping {
    /// Counts the blocks at the start of `blocks` that lie close enough in the file for one
    /// mapping. The first block always counts, though it may have to be read by itself.
    pub fn count_that_fit(blocks: &[Entry]) -> usize {
        let mut bytes = 0;
        let mut count = blocks.len().min(1);
        for (index, own) in blocks.iter().map_while(place_in_file).enumerate() {
            bytes += own.end - own.start;
            // The system maps some pages beside those that are read, so gaps must be few.
            if span_of(&blocks[..=index]).is_some_and(|span| span.end - span.start <= bytes / 4 * 5)
            {
                count = index + 1;
            }
        }
        count
    }

    /// Returns all the mapped bytes. Only those of a block that has been read may be touched.
    pub(in crate::store) fn bytes(&self) -> &[u8] {
        &self.mapping
    }

    /// Maps `blocks` together. Returns `None` if they are better read one by one.
    pub fn of(board: &Snapshot, blocks: &[Entry]) -> Result<Option<SharedMapping>> {
        if blocks.len() < 2 {
            return Ok(None);
        }
        let Some(span) = span_of(blocks) else { return Ok(None) };
        let mapping = board.storage.map_lazily(span.start, (span.end - span.start) as usize)?;
        Ok(Some(SharedMapping { offset: span.start, mapping }))
    }

    /// Reads and checks one of the blocks that this mapping was made for, as
    /// [`Snapshot::read_block`] does.
    pub fn read_block<'s>(
        self: &Arc<Self>,
        board: &'s Snapshot,
        block: &Entry,
    ) -> Result<BlockCells<'s>> {
        let StoredCells::Raw(extent) = block.stored else { return board.read_block(block) };
        #[cfg(test)]
        board.storage.effort.reads.add(&[block.id]);
        let start = (pages::offset(extent.page) - self.offset) as usize;
        let part = start..start + extent.length as usize;
        let faulted = board.storage.fault_in(&self.mapping, self.offset, part.clone());
        faulted.map_err(|error| board.explain(error))?;
        let bytes = BlockBytes::InSharedMapping(Arc::clone(self), part);
        board.checked_cells(block, checksum::matches(&bytes, extent.checksum).then_some(bytes))
    }
}

/// Returns the bytes of the file that hold a block, if the block is stored unpacked.
fn place_in_file(block: &Entry) -> Option<Range<u64>> {
    let StoredCells::Raw(extent) = block.stored else { return None };
    let start = pages::offset(extent.page);
    Some(start..start + u64::from(extent.length))
}

/// Returns the shortest range of the file that holds all of `blocks`, if all are stored unpacked.
fn span_of(blocks: &[Entry]) -> Option<Range<u64>> {
    let mut span = place_in_file(blocks.first()?)?;
    for block in blocks {
        let own = place_in_file(block)?;
        span = span.start.min(own.start)..span.end.max(own.end);
    }
    Some(span)
}
