//! A board file, as its one writer holds it.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::claim::WriterClaim;
use crate::context::{Context, Monitor};
use crate::error::ErrorKind;
use crate::error::Result;
use crate::files::{self, Access, Replace, Staged, Storage};
use crate::store::format::slot::Unfinished;
use crate::store::format::slot::{self, ChosenSlot, CommitSlot, SLOT_PAGES};
use crate::store::format::{pages, twin};
use crate::store::index::{Index, PageUse};
use crate::store::read::open::LastCommit;
use crate::store::read::snapshot::Blocks;
use crate::store::read::usage::visit_extents;
use crate::store::{
    DrawnCells, Entry, FieldReader, KnownActivity, Only, Records, Savepoint, StopDeadline,
    Transaction, v1,
};
use crate::store::{Facts, Header, Snapshot};

/// Where a new board goes.
#[derive(Clone, Copy, Debug)]
pub enum Destination<'a> {
    /// The board gets this name when it is published.
    Named(&'a Path, Replace),
    /// The board is a nameless file in the job's scratch directory.
    Scratch,
    /// The board is in nameless memory if the system has that, and otherwise in a scratch file.
    Memory,
}

/// A board file that is open and locked for writing. It dereferences to its last commit.
pub struct Store {
    /// The temporary name of a new board, until the board is published.
    staged: Option<Staged>,
    pub(in crate::store) snapshot: Snapshot,
    pub(in crate::store) claim: WriterClaim,
    /// Receives warnings, such as that of an upgrade, and says when to stop.
    pub(in crate::store) monitor: Arc<dyn Monitor>,
    /// The commits that a trial may go back to. This is `None` outside a trial.
    pub(in crate::store) savepoints: Option<Vec<Weak<Snapshot>>>,
}

impl Deref for Store {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Store {
    /// Opens a board and takes its lock. This writes nothing, except to mend a damaged copy of a
    /// record.
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        let storage = files::open_locked(path, Access::Write)?;
        let monitor = context.shared_monitor();
        let found = LastCommit::read(&storage, true)?;
        let snapshot = found.snapshot(Arc::new(storage), &*monitor)?.if_whole()?;
        // A killed job can leave a name or a slot that is visible but not durable, and we are about
        // to overwrite what the commit before it relied on.
        snapshot.storage.sync_name()?;
        snapshot.storage.sync()?;
        let store =
            Self { staged: None, snapshot, claim: WriterClaim::new(), monitor, savepoints: None };
        if let LastCommit::Current(choice) = &found {
            store.mend(choice)?;
        }
        files::remove_leftover(path);
        Ok(store)
    }

    /// Creates an empty board at generation 0. No other process sees the board until it is
    /// [published](Self::publish).
    pub fn create(destination: Destination, header: Header, context: &Context) -> Result<Self> {
        let (staged, storage) = match destination {
            Destination::Named(path, replace) => {
                Staged::create(path, replace).map(|(staged, storage)| (Some(staged), storage))?
            }
            Destination::Scratch => (None, Storage::scratch(context.scratch_dir())?),
            Destination::Memory => (None, Storage::in_memory(context.scratch_dir())?),
        };
        let facts = Facts::default();
        let pages = pages::ALLOCATABLE.start + 1;
        let slot = CommitSlot {
            sequence: 0,
            header,
            facts,
            pages,
            notes: None,
            root: None,
            unfinished: None,
        };
        storage.set_length(pages::offset(pages))?;
        storage.write_at(0, &slot::signature(slot::VERSION))?;
        for page in SLOT_PAGES {
            storage.write_at(pages::offset(page), &slot.encode())?;
        }
        let storage = Arc::new(storage);
        let blocks = Blocks::Indexed(Index::new(storage.clone(), header.grid, None));
        let snapshot = Snapshot { storage, slot, blocks, is_pinned: false };
        Ok(Self {
            staged,
            snapshot,
            claim: WriterClaim::new(),
            monitor: context.shared_monitor(),
            savepoints: None,
        })
    }

    /// Gives a new board its name, as of its last commit. The board stays open and locked.
    pub fn publish(&mut self) -> Result<()> {
        if self.staged.is_some() {
            super::tidy::tidy(self)?;
        }
        self.staged.take().map_or(Ok(()), |staged| staged.publish(&self.snapshot.storage))
    }

    /// Gives up writing, and returns the last commit for reading.
    pub fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }

    /// Fails if the board has been moved or removed.
    pub fn check_name(&self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.storage.check_name() }
    }

    /// Stores a fresh claim in the file and returns its number, so that the members of a team can
    /// check that they see this very file.
    pub fn renew_claim(&mut self) -> Result<u64> {
        self.index()?;
        self.claim.check(&self.snapshot)?;
        self.claim = WriterClaim::new();
        self.claim.check(&self.snapshot).map(|()| self.claim.number())
    }

    /// Returns the index of the last commit, for a change to start from. A version 1 file is
    /// upgraded first, and cells that are drawn on demand are expanded into blocks.
    pub(in crate::store) fn index(&mut self) -> Result<Index> {
        match &self.blocks {
            Blocks::Indexed(index) => Ok(index.clone()),
            Blocks::Tabled { .. } => v1::upgrade(self),
            Blocks::Drawn(cells) => self.expand_own(cells.clone()),
        }
    }

    /// Makes `slot`, with the root of `index`, the last commit. This is the whole commit protocol:
    /// a cut anywhere leaves a sound slot whose pages are durable.
    ///
    /// The store's sequence number is always that of the slot in the file, which is how a commit
    /// by another job is noticed. So a commit on trial, which writes no slot, keeps the number.
    pub(in crate::store) fn write_slot(&mut self, slot: CommitSlot, index: Index) -> Result<()> {
        let mut slot =
            CommitSlot { sequence: self.slot.sequence, root: index.root().cloned(), ..slot };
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
        self.claim.check(&self.snapshot)?;
        self.storage.write_at(pages::offset(SLOT_PAGES[0]), &bytes)?;
        self.barrier()?;
        // The commit has happened at this point, even if the next write fails.
        self.adopt(slot, index);
        // With a second copy of the slot, damage to either copy loses nothing.
        self.storage.write_at(pages::offset(SLOT_PAGES[1]), &bytes)
    }

    /// Makes this handle read the board as the commit of `slot` and `index` from here on.
    fn adopt(&mut self, slot: CommitSlot, index: Index) {
        self.snapshot.slot = slot;
        self.snapshot.blocks = Blocks::Indexed(index);
    }

    /// Makes all earlier writes durable before any later one. This is skipped for a board that has
    /// no name yet: nobody can open it, so the order of its writes does not matter.
    fn barrier(&self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.storage.sync() }
    }

    /// Rewrites a damaged signature, a stale slot, and each record that has one damaged copy.
    fn mend(&self, choice: &ChosenSlot) -> Result<()> {
        let mut has_written = choice.has_damaged_signature || choice.stale_page.is_some();
        if choice.has_damaged_signature {
            self.storage.write_at(0, &slot::signature(slot::VERSION))?;
        }
        if let Some(page) = choice.stale_page {
            self.storage.write_at(pages::offset(page), &choice.slot.encode())?;
        }
        if let Blocks::Indexed(index) = &self.blocks {
            visit_extents(self, index, &mut |kind, extent| {
                if kind == PageUse::Record && twin::mend(&self.storage, extent)? {
                    has_written = true;
                    let path = self.path().display();
                    let page = extent.page;
                    self.monitor.warn(&format!(
                        "{path}: mended a damaged copy of the record at page {page}"
                    ));
                }
                Ok(())
            })?;
        }
        if has_written { self.storage.sync() } else { Ok(()) }
    }

    /// Starts a transaction from the last commit, and gives up any unfinished pass.
    pub fn begin(&mut self) -> Result<Transaction<'_>> {
        let index = self.index()?;
        if self.slot.unfinished.is_some() {
            self.write_slot(CommitSlot { unfinished: None, ..self.slot.clone() }, index.clone())?;
        }
        Transaction::new(self, index.clone(), index)
    }

    /// Starts a transaction from the last checkpoint, or from the last commit if there is none.
    pub fn resume(&mut self) -> Result<Transaction<'_>> {
        let index = self.index()?;
        let root = self
            .slot
            .unfinished
            .as_ref()
            .map_or(&self.slot.root, |unfinished| &unfinished.root)
            .clone();
        Transaction::new(self, index.clone(), index.with_root(root))
    }

    /// Commits `records`, unless the board has them already. Any unfinished pass is kept.
    pub fn commit_records(&mut self, records: Records) -> Result<()> {
        if records == self.facts().records {
            return Ok(());
        }
        if self.is_drawn_on_demand() {
            // Cells that are drawn on demand have no slot on disk, and may be far too many to
            // expand.
            self.snapshot.slot.facts.records = records;
            return Ok(());
        }
        let index = self.index()?;
        let facts = Facts { records, ..self.facts() };
        self.write_slot(CommitSlot { facts, ..self.slot.clone() }, index)
    }

    /// Returns the statistics that the unfinished pass has counted. The result is `None` if there
    /// is no such pass, or if its counts or its index are damaged.
    pub fn unfinished_counts(&mut self) -> Result<Option<Vec<i64>>> {
        let index = self.index()?;
        let Some(Unfinished { root, counts, .. }) = &self.slot.unfinished else { return Ok(None) };
        match index.with_root(root.clone()).visit_extents(&mut |_, _| Ok(())) {
            Err(error) if error.kind() == ErrorKind::Data => return Ok(None),
            checked => checked?,
        }
        let bytes = counts.map_or(Some(Vec::new()), |counts| twin::read(&self.storage, &counts));
        Ok(bytes.map(|bytes| bytes.chunks(8).map(|count| FieldReader::new(count).i64()).collect()))
    }

    /// Returns whether a [`Trial`](super::trial::Trial) is under way, so that commits write no
    /// slot.
    pub(in crate::store) fn is_on_trial(&self) -> bool {
        self.savepoints.is_some()
    }

    /// Lists the savepoints of the current trial that someone still holds.
    pub(in crate::store) fn savepoints(&self) -> impl Iterator<Item = Savepoint> {
        self.savepoints.iter().flatten().filter_map(Weak::upgrade)
    }

    /// Makes `cells` the board's cells, in one commit. A scratch board keeps them as they are. A
    /// board with a name or on trial expands them into blocks, and gives that up if it is asked to
    /// stop and cannot finish soon.
    pub fn commit_drawn(&mut self, cells: Arc<dyn DrawnCells>, facts: Facts) -> Result<()> {
        let facts = Facts { settled: KnownActivity::Unknown, ..facts };
        if !self.storage.is_scratch() || self.is_on_trial() {
            return self.expand(&*cells, facts);
        }
        let slot = &mut self.snapshot.slot;
        slot.facts = facts;
        slot.root = None;
        slot.unfinished = None;
        self.snapshot.blocks = Blocks::Drawn(cells);
        Ok(())
    }

    /// Turns the board's own drawn cells into stored blocks, and returns their index. After a
    /// failure the board still has the drawn cells.
    fn expand_own(&mut self, drawn: Arc<dyn DrawnCells>) -> Result<Index> {
        self.snapshot.blocks =
            Blocks::Indexed(Index::new(self.storage.clone(), *self.grid(), None));
        self.expand(&*drawn, self.facts())
            .inspect_err(|_| self.snapshot.blocks = Blocks::Drawn(drawn.clone()))?;
        self.index()
    }

    /// Replaces all the board's blocks with those of `drawn`, and commits them with `facts`.
    fn expand(&mut self, drawn: &dyn DrawnCells, facts: Facts) -> Result<()> {
        let grid = *self.grid();
        let monitor = self.monitor.clone();
        let mut deadline = StopDeadline::default();
        let name = if self.storage.is_scratch() { drawn.name() } else { self.path() };
        drawn.check_expandable(drawn.bounds(), name)?;
        let mut transaction = self.begin()?;
        transaction.require_space(drawn.disk_bytes_in(drawn.bounds())?)?;
        let old = transaction.detached_base();
        let mut cells = Vec::new();
        for entry in old.entries(grid.blocks(), Only::All) {
            transaction.record([Entry::blank(entry?.id, &grid)])?;
        }
        for entry in drawn.entries(grid, grid.blocks_over(drawn.bounds())) {
            deadline.check(&*monitor, &old)?;
            let Entry { id, shape, activity, .. } = entry?;
            cells.clear();
            cells.resize(shape.bytes, 0);
            drawn.draw(shape.rect, &mut cells, shape.stride)?;
            let written = transaction.writer().write(id, &cells, activity)?;
            transaction.record([written])?;
        }
        transaction.commit(facts)
    }
}
