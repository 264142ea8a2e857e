//! Reading the blocks that an unfinished pass has written, to check them.

use crate::error::{ErrorKind, Result};
use crate::store::index::Index;
use crate::store::{Entry, Only, Snapshot};

/// The blocks that an unfinished pass had written at its last checkpoint.
pub struct UnfinishedBlocks(Index);

impl UnfinishedBlocks {
    /// Returns the blocks of the unfinished pass of `board`, if it has such a pass.
    pub fn of(board: &Snapshot) -> Option<Self> {
        let root = board.slot.unfinished.as_ref()?.root;
        Some(Self(Index::new(board.storage.clone(), *board.grid(), root)))
    }

    /// Lists the live blocks of the pass. It shares some of them with the last commit.
    pub fn entries(&self, board: &Snapshot) -> impl Iterator<Item = Result<Entry>> + use<'_> {
        self.0
            .entries(board.grid().blocks(), Only::Live)
            .map(|found| found.map_err(|loss| loss.error))
    }

    /// Returns whether the pass wrote this block and its cells are not what its entry says.
    pub fn is_damaged(board: &Snapshot, entry: &Entry) -> Result<bool> {
        if board.entry(entry.id)?.is_some_and(|old| old.has_same_bytes_as(entry)) {
            return Ok(false);
        }
        match board.read_and_compare(entry) {
            Err(error) if error.kind() == ErrorKind::Data => Ok(true),
            read => read.map(|_| false),
        }
    }
}
