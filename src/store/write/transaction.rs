//! The next commit, while it is being written.

use std::collections::{BTreeMap, BTreeSet};

use byteorder::{ByteOrder, LittleEndian};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::writer::Space;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::kernel;
use crate::store::format::entry::Extent;
use crate::store::format::slot::{CommitSlot, Unfinished};
use crate::store::format::twin;
use crate::store::index::{Index, NodeSink, update_index};
use crate::store::read::usage::{page_usage, visit_extents};
use crate::store::{
    Activity, BlockId, Entry, Facts, KnownActivity, Notes, PAGE, Pass, Snapshot, Store, Writer,
    Zones,
};

/// How many entries wait in memory before they go into the index.
const MOST_PENDING: usize = 2048;
/// The number of blocks that the threads share out at a time.
const BATCH_BLOCKS: usize = 1024;

/// The changes that will make a board's next commit. Dropping a transaction leaves the board as it
/// was.
pub struct Transaction<'s> {
    store: &'s mut Store,
    /// The index of the last commit.
    committed: Index,
    /// The index with every recorded change, except those in `pending`.
    draft: Index,
    /// The recorded entries that have not gone into `draft` yet.
    pending: BTreeMap<BlockId, Entry>,
    /// The first pages of the draft's nodes that no slot leads to. These may be reused at once when
    /// their node is replaced.
    unsaved: BTreeSet<u64>,
    /// Where the next commit's name and comments are.
    notes: Option<Extent>,
    space: Mutex<Space>,
}

/// Writes the nodes of a transaction's new index. A node that is replaced before any slot leads to
/// it has its pages freed at once.
struct DraftSink<'a> {
    writer: Writer<'a>,
    unsaved: &'a mut BTreeSet<u64>,
}

impl NodeSink for DraftSink<'_> {
    /// Writes an index node to free pages, and notes that no slot leads to it yet.
    fn write(&mut self, page: &[u8]) -> Result<Extent> {
        let extent = self.writer.write_record(page)?;
        self.unsaved.insert(extent.page);
        Ok(extent)
    }

    /// Frees the pages of a replaced index node, unless a commit or checkpoint leads to it.
    fn retire(&mut self, node: &Extent) {
        if self.unsaved.remove(&node.page) {
            self.writer.release(twin::pages_of(node));
        }
    }
}

impl<'s> Transaction<'s> {
    /// Starts the next commit of `store`. `committed` is the index of the last commit, and `draft`
    /// is the index to build on, which differs only when an unfinished pass is resumed.
    pub(super) fn new(store: &'s mut Store, committed: Index, draft: Index) -> Result<Self> {
        let space = writable_space(store, &committed)?;
        let pending = BTreeMap::new();
        let unsaved = BTreeSet::new();
        let notes = store.slot.notes;
        Ok(Self { store, committed, draft, pending, unsaved, notes, space: Mutex::new(space) })
    }

    /// Returns the last commit.
    pub fn base(&self) -> &Snapshot {
        self.store
    }

    /// Returns the last commit as a handle that does not borrow the transaction, so that it can be
    /// read while entries are recorded. The handle must not be used after the commit.
    pub fn detached_base(&self) -> Snapshot {
        self.store.reopened()
    }

    /// Returns a writer of blocks, whose entries must then be passed to [`record`](Self::record).
    pub fn writer(&self) -> Writer<'_> {
        Writer::new(self.store, &self.store.claim, &self.space)
    }

    /// Fails now if writing `bytes` of blocks is certain to fill the disk. Free pages inside the
    /// file take no new space.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        self.base().storage().require_space(bytes.saturating_sub(self.base().spare_bytes()?))
    }

    /// Makes each of `entries` the entry of its block in the next commit.
    pub fn record(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        for entry in entries {
            self.pending.insert(entry.id, entry);
            if self.pending.len() == MOST_PENDING {
                self.update_draft()?;
            }
        }
        Ok(())
    }

    /// Gives a block back the entry that it has in the last commit.
    pub fn revert(&mut self, id: BlockId) -> Result<()> {
        let blank = Entry::blank(id, self.base().grid());
        self.record([self.committed.get(id)?.unwrap_or(blank)])
    }

    /// Returns a block's entry with the changes that have been recorded so far.
    pub fn recorded(&self, id: BlockId) -> Result<Option<Entry>> {
        self.pending.get(&id).map_or_else(|| self.draft.get(id), |&entry| Ok(Some(entry)))
    }

    /// Edits `blocks` on the job's threads. Each block gets the cells that `fill` writes into a
    /// buffer of zeros, which holds all its planes. The parts of a block in which cells change are
    /// marked as active, so that the next pass steps them.
    pub fn rewrite(
        &mut self,
        blocks: impl Iterator<Item = Result<BlockId>>,
        context: &Context,
        fill: impl Fn(&Snapshot, BlockId, &mut [u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.write_each(blocks, context, |writer, &id, cells| {
            cells.clear();
            cells.resize(writer.base().grid().shape(id).all_bytes(), 0);
            fill(writer.base(), id, cells)?;
            context.monitor().advance(cells.len() as u64);
            writer.write(id, cells, activity_after_edit(writer.base(), id, cells)?)
        })
    }

    /// Calls `write` for each item on the job's threads, and records the entries that it returns.
    /// Each call gets a buffer that it may use as it likes.
    pub fn write_each<T: Sync>(
        &mut self,
        mut items: impl Iterator<Item = Result<T>>,
        context: &Context,
        write: impl Fn(&Writer, &T, &mut Vec<u8>) -> Result<Entry> + Sync,
    ) -> Result<()> {
        loop {
            let batch: Vec<T> = items.by_ref().take(BATCH_BLOCKS).collect::<Result<_>>()?;
            if batch.is_empty() {
                return Ok(());
            }
            let writer = self.writer();
            let write = |buffer: &mut Vec<u8>, item: &T| write(&writer, item, buffer);
            let entries: Result<Vec<Entry>> = match &batch[..] {
                [only] => write(&mut Vec::new(), only).map(|entry| vec![entry]),
                // `par_bridge` hands out items in order, so neighbours come to lie together in the
                // file.
                _ => context
                    .in_pool(|| batch.iter().par_bridge().map_init(Vec::new, write).collect()),
            };
            self.record(entries?)?;
        }
    }

    /// Sets the pattern's name and comments.
    pub fn set_notes(&mut self, notes: &Notes) -> Result<()> {
        let bytes = notes.encode();
        self.notes = self.write_unless_empty(&bytes)?;
        Ok(())
    }

    /// Saves the recorded blocks, and the `counts` that they add to the statistics, so that a later
    /// job can [resume](Store::resume) the pass. The board stays at its old generation.
    pub fn checkpoint(&mut self, pass: &Pass, counts: &[i64]) -> Result<()> {
        self.update_draft()?;
        let mut bytes = vec![0; size_of_val(counts)];
        LittleEndian::write_i64_into(counts, &mut bytes);
        let counts = self.write_unless_empty(&bytes)?;
        let unfinished =
            Some(Unfinished { pass: pass.clone(), root: self.draft.root().cloned(), counts });
        let slot = CommitSlot { unfinished, pages: self.length(), ..self.store.slot.clone() };
        self.store.write_slot(slot, self.committed.clone())?;
        self.unsaved.clear();
        self.space = Mutex::new(writable_space(self.store, &self.committed)?);
        self.store.check_name()
    }

    /// Makes the recorded blocks the board's cells, in one atomic step.
    pub fn commit(mut self, facts: Facts) -> Result<()> {
        self.update_draft()?;
        let pages = self.length();
        let notes = self.notes;
        let slot = CommitSlot { facts, pages, notes, unfinished: None, ..self.store.slot.clone() };
        self.store.write_slot(slot, self.draft)?;
        // The name is checked only after the commit, since someone may still want a board that was
        // moved.
        self.store.check_name()
    }

    /// Writes `bytes` as a record, and returns its place. An empty record is not stored.
    fn write_unless_empty(&self, bytes: &[u8]) -> Result<Option<Extent>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        self.writer().write_record(bytes).map(Some)
    }

    /// Returns the number of pages that the file must have, including the last, which is never
    /// written.
    fn length(&self) -> u64 {
        match &*self.writer().space() {
            Space::File { free, .. } => free.end() + 1,
            Space::Leased(_) => self.store.slot.pages,
        }
    }

    /// Adds the block entries that are waiting in memory to the index of the next commit, and
    /// writes the index nodes that change.
    fn update_draft(&mut self) -> Result<()> {
        let changes: Vec<Entry> = std::mem::take(&mut self.pending).into_values().collect();
        let writer = Writer::new(self.store, &self.store.claim, &self.space);
        self.draft = update_index(
            &self.draft,
            &changes,
            &mut DraftSink { writer, unsaved: &mut self.unsaved },
        )?;
        Ok(())
    }
}

/// Returns the pages that a transaction may write to. Those are the pages that are not needed by
/// the last commit, by a reader, or by a savepoint.
fn writable_space(store: &Store, committed: &Index) -> Result<Space> {
    let (mut free, _) = page_usage(store, committed)?;
    // Most savepoints have a root that has been followed already.
    let mut followed: Vec<_> = store.slot.roots().collect();
    for savepoint in store.savepoints() {
        for root in savepoint.slot.roots() {
            if followed.contains(&root) {
                continue;
            }
            followed.push(root);
            visit_extents(&savepoint, &committed.with_root(root), &mut |kind, extent| {
                free.occupy(kind.pages_of(extent));
                Ok(())
            })?;
        }
    }
    let length = store.storage.length()? / PAGE as u64;
    if length < store.slot.pages {
        return Err(store.storage.truncated());
    }
    Ok(Space::File { free, length })
}

/// Works out which parts of block `id` must be stepped again once an edit replaces its cells with
/// `cells`. Returns the block's old activity, with the rectangle around the changed cells marked as
/// active too.
fn activity_after_edit(board: &Snapshot, id: BlockId, cells: &[u8]) -> Result<Activity> {
    if board.facts().settled == KnownActivity::Unknown {
        return Ok(Activity::default());
    }
    let old = board.entry(id)?.unwrap_or_else(|| Entry::blank(id, board.grid()));
    let mut activity = old.activity;
    match board.read_block(&old) {
        Ok(before) => {
            let flips: Vec<u8> = before.iter().zip(cells).map(|(old, new)| old ^ new).collect();
            if let Some((_, bounds)) = kernel::survey(&flips, old.shape.stride) {
                activity.active.add(bounds, old.shape.rect.size());
            }
        }
        Err(error) if error.kind() == ErrorKind::Data => activity.active = Zones::ALL,
        Err(error) => return Err(error),
    }
    Ok(activity)
}
