//! Reading the blocks that an unfinished pass has written, to check them.

use crate::error::{ErrorKind, Result};
use crate::store::index::Index;
use crate::store::{Entry, Only, Snapshot};

/// The work of an unfinished pass, as of one checkpoint.
pub struct UnfinishedBlocks(Index);

impl UnfinishedBlocks {
    /// The blocks that its unfinished pass has written, as far as that can be told.
    pub fn of(board: &Snapshot) -> Option<Self> {
        let root = board.slot.unfinished.as_ref()?.root.clone();
        Some(Self(Index::new(board.storage.clone(), *board.grid(), root)))
    }

    /// Its live blocks, some of which it shares with the last commit.
    pub fn entries(&self, board: &Snapshot) -> impl Iterator<Item = Result<Entry>> + use<'_> {
        self.0
            .entries(board.grid().blocks(), Only::Live)
            .map(|found| found.map_err(|loss| loss.error))
    }

    /// Whether the pass wrote this block, and it is not what its entry says.
    pub fn is_damaged(board: &Snapshot, entry: &Entry) -> Result<bool> {
        if board.entry(entry.id)?.is_some_and(|old| old.with_activity(entry.activity) == *entry) {
            return Ok(false);
        }
        match board.read_and_compare(entry) {
            Err(error) if error.kind() == ErrorKind::Data => Ok(true),
            read => read.map(|_| false),
        }
    }
}
