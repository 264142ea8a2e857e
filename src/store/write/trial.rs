//! Commits that can be undone. They go into free pages like any others, but no slot leads to them,
//! so no other process sees them and a crash forgets them. Any of them can be made a savepoint and
//! returned to.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::error::Result;
use crate::store::format::slot::CommitSlot;
use crate::store::read::snapshot::Blocks;
use crate::store::{Facts, Snapshot, Store};

/// A commit of a trial, whose pages are not reused for as long as a clone of this handle exists.
pub type Savepoint = Arc<Snapshot>;

/// A board whose commits can be undone. Unless one is [kept](Self::keep), dropping the trial leaves
/// the board as it began.
pub struct Trial<'s> {
    store: &'s mut Store,
    /// The commit that the file's slots hold.
    real: Savepoint,
}

impl<'s> Trial<'s> {
    /// Starts a series of commits on `store` that can be undone. Any unfinished pass is discarded.
    pub fn begin(store: &'s mut Store) -> Result<Self> {
        drop(store.begin()?);
        let real = Arc::new(store.reopened());
        store.savepoints = Some(vec![Arc::downgrade(&real)]);
        Ok(Self { store, real })
    }

    /// Returns the trial's last commit, as a point to which it can return.
    pub fn savepoint(&mut self) -> Savepoint {
        let savepoint = Arc::new(self.store.reopened());
        let savepoints = self.store.savepoints.get_or_insert_default();
        savepoints.retain(|savepoint| savepoint.strong_count() > 0);
        savepoints.push(Arc::downgrade(&savepoint));
        savepoint
    }

    /// Puts the board back to an earlier commit of this trial, which `savepoint` holds.
    pub fn go_to(&mut self, savepoint: &Savepoint) {
        self.store.snapshot = savepoint.reopened();
    }

    /// Ends the trial, and durably commits the cells of its last commit as those of `generation`.
    ///
    /// Once that is durable, a write that fails is only a warning. An error would withhold the
    /// result of the trial, and a retry would start from the new cells and get another.
    pub fn keep(self, generation: u64) -> Result<()> {
        let tried = self.store.reopened();
        let Blocks::Indexed(index) = tried.blocks else {
            unreachable!("a trial begins by upgrading")
        };
        self.store.snapshot = self.real.reopened();
        self.store.savepoints = None;
        let slot = CommitSlot { facts: Facts { generation, ..tried.slot.facts }, ..tried.slot };
        if let Err(error) =
            self.store.write_slot(slot, index).and_then(|()| super::tidy::tidy(self.store))
        {
            let is_committed = self.store.slot.sequence != self.real.slot.sequence;
            if !is_committed {
                return Err(error);
            }
            self.store.monitor.warn(&format!("{error}; the change is made all the same"));
        }
        self.store.check_name()
    }
}

impl Drop for Trial<'_> {
    /// Undoes the trial's commits, unless [`Trial::keep`] has ended the trial.
    fn drop(&mut self) {
        if self.store.savepoints.take().is_some() {
            self.store.snapshot = self.real.reopened();
        }
    }
}

impl Deref for Trial<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl DerefMut for Trial<'_> {
    fn deref_mut(&mut self) -> &mut Store {
        self.store
    }
}

#[cfg(test)]
mod tests {
    use crate::cells::{Edge, Size};
    use crate::error::Cause;
    use crate::files::Replace;
    use crate::rule::Rule;
    use crate::store::Destination;
    use crate::store::format::pages;
    use crate::testing::{Matrix, memory_directory};

    #[test]
    fn damage_that_is_met_on_trial_is_not_blamed_on_another_job() {
        let soup = Matrix::random(Size::new(640, 64), 0.4, &mut fastrand::Rng::with_seed(6));
        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let destination = Destination::Named(&path, Replace::Never);
        let mut board = soup.to_board(destination, Rule::LIFE, Edge::Dead, soup.size()).unwrap();
        let mut trial = super::Trial::begin(&mut board).unwrap();
        let mut facts = trial.facts();
        facts.generation += 6;
        trial.begin().unwrap().commit(facts).unwrap();

        let block = trial.live_blocks(soup.area()).next().unwrap().unwrap();
        let page = block.stored.extent().unwrap().page;
        trial.storage().write_at(pages::offset(page), b"damage").unwrap();
        let error = trial.read_block(&block).err().unwrap();
        assert_eq!(error.cause(), Cause::DamagedBlock, "{error}");
    }
}
