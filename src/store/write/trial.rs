//! Commits that can be undone. They go into free pages like any others, but no slot leads to them,
//! so no other process sees them and a crash forgets them.

use std::ops::{Deref, DerefMut};

use crate::error::Result;
use crate::store::{Savepoint, Snapshot, Store};

/// A board whose commits can be undone. Unless they are [kept](Self::keep), dropping the trial
/// leaves the board as it began. A trial may take place within another.
pub struct Trial<'s> {
    store: &'s mut Store,
    /// The commit from which the trial began, until the trial has ended.
    before: Option<Savepoint>,
    /// Whether this trial takes place within another.
    is_nested: bool,
}

impl<'s> Trial<'s> {
    /// Starts a series of commits on `store` that can be undone. Any unfinished pass is discarded.
    pub fn begin(store: &'s mut Store) -> Result<Self> {
        store.drop_unfinished_pass()?;
        let before = store.hold(store.reopened());
        let is_nested = std::mem::replace(&mut store.is_on_trial, true);
        Ok(Self { store, before: Some(before), is_nested })
    }

    /// Ends the trial, and makes its last commit a real one.
    pub fn keep(mut self) -> Result<()> {
        let slot = self.store.slot.clone();
        let index = self.store.index()?;
        self.undo();
        if slot == self.store.slot {
            return Ok(());
        }
        self.store.write_slot(slot, index)
    }

    /// Ends the trial, unless it has ended already, and puts the board back as it was.
    fn undo(&mut self) {
        if let Some(before) = self.before.take() {
            self.store.snapshot = Snapshot { is_pinned: false, ..before.reopened() };
            self.store.is_on_trial = self.is_nested;
        }
    }
}

impl Drop for Trial<'_> {
    /// Undoes the trial's commits, unless [`Trial::keep`] has ended the trial.
    fn drop(&mut self) {
        self.undo();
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
