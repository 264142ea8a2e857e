//! A commit that the board's writer can still read, and go back to, after later commits.

use std::ops::Deref;
use std::sync::Arc;

use crate::store::{KeptCommit, KnownActivity, Snapshot};

/// A commit whose pages are not reused for as long as a clone of this handle exists. It comes from
/// [`Store::savepoint`](crate::store::Store::savepoint).
#[derive(Clone)]
pub struct Savepoint(pub(super) Arc<Snapshot>);

impl Savepoint {
    /// Returns the generation of the commit.
    pub fn generation(&self) -> u64 {
        self.slot.facts.generation
    }

    /// Returns the form in which a slot can name this commit, so that it outlasts the process.
    pub fn to_keep(&self) -> KeptCommit {
        let settled = self.slot.facts.settled.min(KnownActivity::Known);
        KeptCommit { generation: self.generation(), settled, root: self.slot.root }
    }
}

impl Deref for Savepoint {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.0
    }
}
