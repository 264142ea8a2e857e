//! A board file, as its one writer holds it.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::claim::WriterClaim;
use super::savepoint::Savepoint;
use crate::context::{Context, Monitor};
use crate::error::{ErrorKind, Result};
use crate::files::{self, Access, Replace, Staged, Storage};
use crate::store::format::slot::{self, ChosenSlot, CommitSlot, SLOT_PAGES, Unfinished};
use crate::store::format::{pages, twin};
use crate::store::index::{Index, PageUse};
use crate::store::read::open::LastCommit;
use crate::store::read::snapshot::Blocks;
use crate::store::read::usage::visit_extents;
use crate::store::{
    DrawnCells, Entry, Facts, FieldReader, Header, KeptCommit, KnownActivity, Only, Records,
    SearchRecord, Snapshot, StopDeadline, Transaction, v1,
};

/// Where a new board goes.
#[derive(Clone, Copy, Debug)]
pub enum Destination<'a> {
    /// The board is written under a temporary name, and [`Store::publish`] renames it to this path.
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
    /// Whether the user has been told that the file has no lock.
    has_warned_of_locks: bool,
    /// The savepoints that have been made. The pages of those that still exist are not reused.
    savepoints: Vec<Weak<Snapshot>>,
    /// Whether a [`Trial`](super::trial::Trial) is under way, so that commits write no slot.
    pub(in crate::store) is_on_trial: bool,
}

impl Deref for Store {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Store {
    /// Makes the writer of the file that `snapshot` is the last commit of. A new board that is to
    /// get a name is `staged`.
    fn new(snapshot: Snapshot, staged: Option<Staged>, context: &Context) -> Self {
        Self {
            staged,
            snapshot,
            claim: WriterClaim::new(),
            monitor: context.shared_monitor(),
            has_warned_of_locks: false,
            savepoints: Vec::new(),
            is_on_trial: false,
        }
    }

    /// Opens a board for writing, and takes its lock. Nothing is written, except to repair a
    /// signature, slot or record from its other copy.
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        let storage = files::open_locked(path, Access::Write)?;
        let found = LastCommit::read(&storage, true)?;
        let snapshot = found.snapshot(Arc::new(storage), context.monitor())?.if_whole()?;
        // A killed job can leave a name or a slot that is visible but not durable, and we are about
        // to overwrite what the commit before it relied on.
        snapshot.storage.sync_name()?;
        snapshot.storage.sync()?;
        let store = Self::new(snapshot, None, context);
        if let LastCommit::Current(chosen) = &found {
            store.mend(chosen)?;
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
        // Write the signature and both slots of an empty board.
        let facts = Facts::default();
        let pages = pages::ALLOCATABLE.start + 1;
        let slot = CommitSlot::without_index(0, header, facts, pages);
        storage.set_length(pages::offset(pages))?;
        storage.write_at(0, &slot::signature(slot::VERSION))?;
        for page in SLOT_PAGES {
            storage.write_at(pages::offset(page), &slot.encode())?;
        }
        let storage = Arc::new(storage);
        let blocks = Blocks::Indexed(Index::new(storage.clone(), header.grid, None));
        let snapshot = Snapshot { storage, slot, blocks, is_pinned: false };
        Ok(Self::new(snapshot, staged, context))
    }

    /// Gives a new board its name, as of its last commit. The board stays open and locked.
    pub fn publish(&mut self) -> Result<()> {
        if self.staged.is_some() {
            super::tidy::tidy(self)?;
        }
        self.staged.take().map_or(Ok(()), |staged| staged.publish(&self.snapshot.storage))
    }

    /// Returns whether this is a new board that still waits to be [published](Self::publish).
    pub fn is_unpublished(&self) -> bool {
        self.staged.is_some()
    }

    /// Returns whether readers can see the next commit. They cannot on a board that has no name
    /// yet, or none at all, nor during a [`Trial`](super::trial::Trial).
    pub fn has_visible_commits(&self) -> bool {
        !self.is_unpublished() && !self.storage.is_scratch() && !self.is_on_trial
    }

    /// Gives up writing, and returns the last commit for reading.
    pub fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }

    /// Fails if the board's file has been moved or removed since it was opened.
    pub fn check_name(&self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.storage.check_name() }
    }

    /// Warns if the board is a named file that could not be locked, unless that has been said.
    pub fn warn_once_if_unlocked(&mut self) {
        if self.storage.is_locked() || self.storage.is_scratch() || self.has_warned_of_locks {
            return;
        }
        self.has_warned_of_locks = true;
        let path = self.path().display();
        self.monitor.warn(&format!(
            "{path}: its file system has no locks, so nothing keeps a second job out"
        ));
    }

    /// Lets the members of a team check that they see this very file. Stores a fresh random number
    /// in the file (see [`WriterClaim`]), and returns it for the members to compare.
    pub fn renew_claim(&mut self) -> Result<u64> {
        // A version 1 file has no room for a claim until it is upgraded.
        self.index()?;
        self.claim.check(&self.snapshot)?;
        self.claim = WriterClaim::new();
        self.claim.check(&self.snapshot)?;
        Ok(self.claim.number())
    }

    /// Returns the index of the last commit, for a change to start from. Two kinds of board have no
    /// index, and get one first: a version 1 file is upgraded, and a scratch board that holds
    /// [`DrawnCells`] has them written out as blocks.
    pub(in crate::store) fn index(&mut self) -> Result<Index> {
        match &self.blocks {
            Blocks::Indexed(index) => Ok(index.clone()),
            Blocks::Tabled { .. } => v1::upgrade(self),
            Blocks::Drawn(cells) => self.expand_own(cells.clone()),
        }
    }

    /// Commits: makes `slot`, with the root of `index`, the board's current state. This is the
    /// whole commit protocol. A crash or power loss at any point leaves a sound slot whose pages
    /// are durable.
    ///
    /// The store's sequence number is always that of the slot in the file, which is how a commit by
    /// another job is noticed. So a commit within a [`Trial`](super::trial::Trial), which can be
    /// undone and writes no slot, keeps the number.
    pub(in crate::store) fn write_slot(&mut self, slot: CommitSlot, index: Index) -> Result<()> {
        let mut slot =
            CommitSlot { sequence: self.slot.sequence, root: index.root().copied(), ..slot };
        if self.is_on_trial {
            self.adopt(slot, index);
            return Ok(());
        }
        slot.sequence += 1;
        let bytes = self.write_first_slot(&slot)?;
        self.barrier()?;
        // The commit has happened at this point, even if the next write fails.
        self.adopt(slot, index);
        // With a second copy of the slot, damage to either copy loses nothing.
        self.storage.write_at(pages::offset(SLOT_PAGES[1]), &bytes)
    }

    /// Writes `slot` to the first slot's page, once that is safe, and returns its bytes. Other
    /// processes see it at once, but it is not durable yet.
    fn write_first_slot(&self, slot: &CommitSlot) -> Result<Vec<u8>> {
        let bytes = slot.encode_checked(&self.storage)?;
        // What the slot leads to must be durable before the slot can be. This also covers the
        // previous commit's second slot, which is all that is left if the next write tears.
        self.barrier()?;
        if self.storage.length()? < pages::offset(slot.pages) {
            return Err(self.storage.truncated());
        }
        self.claim.check(&self.snapshot)?;
        self.storage.write_at(pages::offset(SLOT_PAGES[0]), &bytes)?;
        Ok(bytes)
    }

    /// Notes that the user has the result of the search that made the last commit.
    ///
    /// A job that is killed after this looks unfinished to its scheduler, and its retry begins a
    /// new search. So the job must be able to exit at once, and the slot is not synced. That is
    /// safe because the second slot still leads to the same pages.
    pub fn mark_search_as_reported(&mut self) -> Result<()> {
        let mut slot = CommitSlot { sequence: self.slot.sequence + 1, ..self.slot.clone() };
        let SearchRecord::Finished(finished) = &mut slot.facts.records.search else {
            return Ok(());
        };
        if !finished.is_reported {
            finished.is_reported = true;
            self.write_first_slot(&slot)?;
            self.snapshot.slot = slot;
        }
        Ok(())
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

    /// Repairs what can be restored from another copy when a board is opened: a damaged signature,
    /// a slot that is older or damaged, and each record of which one of the two stored copies is
    /// bad.
    fn mend(&self, chosen: &ChosenSlot) -> Result<()> {
        let mut has_written = chosen.has_damaged_signature || chosen.stale_page.is_some();
        if chosen.has_damaged_signature {
            self.storage.write_at(0, &slot::signature(slot::VERSION))?;
        }
        if let Some(page) = chosen.stale_page {
            self.storage.write_at(pages::offset(page), &chosen.slot.encode())?;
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
        let index = self.drop_unfinished_pass()?;
        Transaction::new(self, index.clone(), index)
    }

    /// Gives up any unfinished pass, so that its pages can be reused, and returns the index of the
    /// last commit.
    pub(in crate::store) fn drop_unfinished_pass(&mut self) -> Result<Index> {
        let index = self.index()?;
        if self.slot.unfinished.is_some() {
            self.write_slot(CommitSlot { unfinished: None, ..self.slot.clone() }, index.clone())?;
        }
        Ok(index)
    }

    /// Starts a transaction from the last checkpoint, or from the last commit if there is none.
    pub fn resume(&mut self) -> Result<Transaction<'_>> {
        let index = self.index()?;
        let root =
            self.slot.unfinished.as_ref().map_or(self.slot.root, |unfinished| unfinished.root);
        Transaction::new(self, index.clone(), index.with_root(root))
    }

    /// Commits what the board is to remember of its statistics, pictures and search, unless
    /// `records` is what it has already. The cells do not change, and any unfinished pass is
    /// kept.
    pub fn commit_records(&mut self, records: Records) -> Result<()> {
        if records == self.facts().records {
            return Ok(());
        }
        if self.is_drawn_on_demand() {
            // A scratch board that holds `DrawnCells` has no slot for them on disk, and they may be
            // far too many to write as blocks. So the records are only kept in memory.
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
        match index.with_root(*root).visit_extents(&mut |_, _| Ok(())) {
            Err(error) if error.kind() == ErrorKind::Data => return Ok(None),
            checked => checked?,
        }
        let bytes = counts.map_or(Some(Vec::new()), |counts| twin::read(&self.storage, &counts));
        Ok(bytes.map(|bytes| bytes.chunks(8).map(|count| FieldReader::new(count).i64()).collect()))
    }

    /// Returns the last commit as a savepoint.
    pub fn savepoint(&mut self) -> Result<Savepoint> {
        self.index()?;
        let mut commit = self.reopened();
        // A savepoint holds its own pages, and not those that its search was keeping.
        commit.slot.facts.records.search = SearchRecord::None;
        commit.slot.unfinished = None;
        Ok(self.hold(commit))
    }

    /// Returns a savepoint of a commit that the board's unfinished search keeps.
    pub fn savepoint_of(&mut self, kept: KeptCommit) -> Result<Savepoint> {
        let KeptCommit { generation, settled, root } = kept;
        let index = self.index()?.with_root(root);
        let facts = Facts { generation, settled, ..Facts::default() };
        // The record does not say how much of the file that commit needs, so it may need all.
        let pages = self.storage.length()? / pages::PAGE as u64;
        let slot = CommitSlot { facts, pages, root, unfinished: None, ..self.slot.clone() };
        Ok(self.hold(Snapshot { slot, blocks: Blocks::Indexed(index), ..self.reopened() }))
    }

    /// Keeps the pages of `commit` from reuse for as long as the returned savepoint exists.
    pub(in crate::store) fn hold(&mut self, commit: Snapshot) -> Savepoint {
        let commit = Arc::new(Snapshot { is_pinned: true, ..commit });
        self.savepoints.retain(|savepoint| savepoint.strong_count() > 0);
        self.savepoints.push(Arc::downgrade(&commit));
        Savepoint(commit)
    }

    /// Lists the savepoints that still exist, whose pages must not be reused.
    pub(in crate::store) fn savepoints(&self) -> impl Iterator<Item = Arc<Snapshot>> {
        self.savepoints.iter().filter_map(Weak::upgrade)
    }

    /// Commits the cells of `savepoint` as those of `generation`, with this record of a `search`.
    pub fn commit_savepoint(
        &mut self,
        savepoint: &Savepoint,
        generation: u64,
        search: SearchRecord,
    ) -> Result<()> {
        let CommitSlot { root, pages, facts: Facts { settled, .. }, .. } = savepoint.slot;
        let records = Records { search, target: None, ..self.facts().records };
        let facts = Facts { generation, settled, records, ..self.facts() };
        let index = self.index()?.with_root(root);
        self.write_slot(CommitSlot { facts, pages, unfinished: None, ..self.slot.clone() }, index)
    }

    /// Replaces the board's cells, in one commit, with `cells` that are held in a compact form such
    /// as a quadtree.
    ///
    /// A scratch board keeps the compact form. A named board writes the cells out as blocks, and so
    /// does any board during a [`Trial`](super::trial::Trial). If the job is asked to stop and that
    /// writing does not end within a second, the call fails and the last commit stays.
    pub fn commit_drawn(&mut self, cells: Arc<dyn DrawnCells>, facts: Facts) -> Result<()> {
        let facts = Facts { settled: KnownActivity::Unknown, ..facts };
        if !self.storage.is_scratch() || self.is_on_trial {
            return self.expand(&*cells, facts);
        }
        self.snapshot = self.with_drawn_cells(cells, facts);
        Ok(())
    }

    /// Writes out as blocks the cells that this scratch board holds in a compact form, so that they
    /// can be changed, and returns the blocks' index. After a failure the board still has the
    /// compact form.
    fn expand_own(&mut self, drawn: Arc<dyn DrawnCells>) -> Result<Index> {
        self.snapshot.blocks =
            Blocks::Indexed(Index::new(self.storage.clone(), *self.grid(), None));
        self.expand(&*drawn, self.facts())
            .inspect_err(|_| self.snapshot.blocks = Blocks::Drawn(drawn.clone()))?;
        self.index()
    }

    /// Writes out the cells that `drawn` holds in a compact form as ordinary blocks, in place of
    /// all the board's blocks, and commits them with `facts`.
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
        // Remove every old block.
        for entry in old.entries(grid.blocks(), Only::All) {
            transaction.record([Entry::blank(entry?.id, &grid)])?;
        }
        // Write each block that has live cells.
        for entry in drawn.entries(grid, grid.blocks_over(drawn.bounds())) {
            deadline.check(&*monitor, &old)?;
            let Entry { id, shape, activity, .. } = entry?;
            cells.clear();
            cells.resize(shape.all_bytes(), 0);
            drawn.draw(shape.rect, &mut cells, shape.stride)?;
            let written = transaction.writer().write(id, &cells, activity)?;
            transaction.record([written])?;
        }
        transaction.commit(facts)
    }
}
