//! A board file, as its one writer holds it.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::claim::Claim;
use crate::context::{Context, Monitor};
use crate::error::Result;
use crate::files::{self, Access, Replace, Staged, Storage};
use crate::store::format::slot::{self, Choice, SLOT_PAGES, Slot};
use crate::store::format::{pages, twin};
use crate::store::index::{Index, Use};
use crate::store::read::open::LastCommit;
use crate::store::read::snapshot::Blocks;
use crate::store::{Facts, Header, Snapshot};

/// Where a new board goes.
#[derive(Clone, Copy, Debug)]
pub enum Destination<'a> {
    /// To this name, once it is published.
    Named(&'a Path, Replace),
    /// To a nameless file in the job's scratch directory.
    Scratch,
    /// To nameless memory, where the system has that, and otherwise to scratch.
    Memory,
}

/// An open, locked board file. It is read as its last commit.
pub struct Store {
    /// Set until a new board gets its name.
    staged: Option<Staged>,
    pub snapshot: Snapshot,
    pub claim: Claim,
    /// Hears of an upgrade.
    pub monitor: Arc<dyn Monitor>,
    /// Set during a trial: the commits that it may go back to.
    pub marks: Option<Vec<Weak<Snapshot>>>,
}

impl Deref for Store {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Store {
    /// Opens a board and takes its lock. Nothing is written but to mend a damaged copy of a record.
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        let (storage, monitor) =
            (files::open_locked(path, Access::Write)?, context.shared_monitor());
        let found = LastCommit::read(&storage, true)?;
        let snapshot = found.snapshot(Arc::new(storage), &*monitor)?.if_whole()?;
        // A killed job can leave a name or a slot that is visible but not durable, and we are about
        // to overwrite what the commit before it relied on.
        snapshot.storage.sync_name()?;
        snapshot.storage.sync()?;
        let store = Self { staged: None, snapshot, claim: Claim::new(), monitor, marks: None };
        if let LastCommit::Current(choice) = &found {
            store.mend(choice)?;
        }
        files::remove_leftover(path);
        Ok(store)
    }

    /// An empty board at generation 0. Nobody else sees it until it is [published](Self::publish).
    pub fn create(destination: Destination, header: Header, context: &Context) -> Result<Self> {
        let (staged, storage) = match destination {
            Destination::Named(path, replace) => {
                Staged::create(path, replace).map(|(staged, storage)| (Some(staged), storage))?
            }
            Destination::Scratch => (None, Storage::scratch(context.scratch_dir())?),
            Destination::Memory => (None, Storage::in_memory(context.scratch_dir())?),
        };
        let (facts, pages) = (Facts::default(), pages::ALLOCATABLE.start + 1);
        let slot =
            Slot { sequence: 0, header, facts, pages, notes: None, root: None, unfinished: None };
        storage.set_length(pages::offset(pages))?;
        storage.write_at(0, &slot::signature(slot::VERSION))?;
        SLOT_PAGES
            .iter()
            .try_for_each(|&page| storage.write_at(pages::offset(page), &slot.encode()))?;
        let storage = Arc::new(storage);
        let blocks = Blocks::Indexed(Index::new(storage.clone(), header.grid, None));
        let snapshot = Snapshot { storage, slot, blocks, is_pinned: false };
        Ok(Self {
            staged,
            snapshot,
            claim: Claim::new(),
            monitor: context.shared_monitor(),
            marks: None,
        })
    }

    /// Gives a new board its name, as of its last commit. It stays open and locked.
    pub fn publish(&mut self) -> Result<()> {
        if self.staged.is_some() {
            self.tidy()?;
        }
        self.staged.take().map_or(Ok(()), |staged| staged.publish(&self.snapshot.storage))
    }

    /// Its last commit, to read for as long as it is needed.
    pub fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }

    /// Fails if the board has been moved or removed.
    pub fn check_name(&self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.storage.check_name() }
    }

    /// Stores a number that only those who see this very file can know, and returns it.
    pub fn stake_claim(&mut self) -> Result<u64> {
        self.index()?;
        self.claim.assert(&self.snapshot)?;
        self.claim = Claim::new();
        self.claim.assert(&self.snapshot).map(|()| self.claim.number())
    }

    /// The index of the last commit, for a change to start from. An old file is upgraded first, and a
    /// tree is expanded.
    pub fn index(&mut self) -> Result<Index> {
        match &self.blocks {
            Blocks::Indexed(index) => Ok(index.clone()),
            Blocks::Tabled { .. } => self.upgrade(),
            Blocks::Tree(tree) => self.expand_own(tree.clone()),
        }
    }

    /// Makes `slot`, with the root of `index`, the last commit. This is the whole commit protocol:
    /// a cut anywhere leaves a sound slot whose pages are durable.
    ///
    /// The store's sequence number is always that of the slot in the file, which is how a commit
    /// by another job is noticed. So a commit on trial, which writes no slot, keeps the number.
    pub fn write_slot(&mut self, slot: Slot, index: Index) -> Result<()> {
        let mut slot = Slot { sequence: self.slot.sequence, root: index.root().cloned(), ..slot };
        if self.is_on_trial() {
            self.adopt(slot, index);
            return Ok(());
        }
        slot.sequence += 1;
        let bytes = slot.encode_checked(&self.storage)?;
        // What the slot leads to must be durable before the slot can be. This also covers the
        // previous commit's second slot, which is all that is left if the next write tears.
        self.barrier()?;
        if self.storage.length()? < pages::offset(slot.pages) {
            return Err(self.storage.truncated());
        }
        self.claim.assert(&self.snapshot)?;
        self.storage.write_at(pages::offset(SLOT_PAGES[0]), &bytes)?;
        self.barrier()?;
        // The commit has happened, even if the next write fails.
        self.adopt(slot, index);
        // A second copy means that damage to either loses nothing.
        self.storage.write_at(pages::offset(SLOT_PAGES[1]), &bytes)
    }

    /// Reads the board as this commit from now on.
    fn adopt(&mut self, slot: Slot, index: Index) {
        self.snapshot.slot = slot;
        self.snapshot.blocks = Blocks::Indexed(index);
    }

    /// Nobody can open a board that has no name yet, so the order of its writes does not matter.
    fn barrier(&self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.storage.sync() }
    }

    fn mend(&self, choice: &Choice) -> Result<()> {
        let mut has_written = choice.has_damaged_signature || choice.stale_page.is_some();
        if choice.has_damaged_signature {
            self.storage.write_at(0, &slot::signature(slot::VERSION))?;
        }
        if let Some(page) = choice.stale_page {
            self.storage.write_at(pages::offset(page), &choice.slot.encode())?;
        }
        if let Blocks::Indexed(index) = &self.blocks {
            self.visit_extents(index, &mut |kind, extent| {
                if kind == Use::Record && twin::mend(&self.storage, extent)? {
                    has_written = true;
                    let (path, page) = (self.path().display(), extent.page);
                    self.monitor.warn(&format!(
                        "{path}: mended a damaged copy of the record at page {page}"
                    ));
                }
                Ok(())
            })?;
        }
        if has_written { self.storage.sync() } else { Ok(()) }
    }
}
