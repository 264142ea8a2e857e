//! The next commit, while it is being written. Dropping it leaves the board as it was.

use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};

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
use byteorder::{ByteOrder, LittleEndian};

/// How many entries wait in memory before they go into the index.
const MOST_PENDING: usize = 2048;
/// How many blocks the threads share out at a time.
const BATCH_BLOCKS: usize = 1024;

pub struct Transaction<'s> {
    store: &'s mut Store,
    /// The index of the last commit.
    committed: Index,
    /// The same with all that has been recorded, but for `pending`.
    draft: Index,
    pending: BTreeMap<BlockId, Entry>,
    /// The first pages of the draft's nodes that no slot leads to.
    unsaved: BTreeSet<u64>,
    notes: Option<Extent>,
    space: Mutex<Space>,
}

struct DraftSink<'a> {
    writer: Writer<'a>,
    unsaved: &'a mut BTreeSet<u64>,
}

impl NodeSink for DraftSink<'_> {
    fn write(&mut self, page: &[u8]) -> Result<Extent> {
        self.writer.write_record(page).inspect(|extent| _ = self.unsaved.insert(extent.page))
    }

    fn retire(&mut self, node: &Extent) {
        if self.unsaved.remove(&node.page) {
            self.writer.release(twin::pages_of(node));
        }
    }
}

impl<'s> Transaction<'s> {
    pub(super) fn new(store: &'s mut Store, committed: Index, draft: Index) -> Result<Self> {
        let space = writable_space(store, &committed)?;
        let pending = BTreeMap::new();
        let unsaved = BTreeSet::new();
        let notes = store.slot.notes;
        Ok(Self { store, committed, draft, pending, unsaved, notes, space: Mutex::new(space) })
    }

    /// The last commit.
    pub fn base(&self) -> &Snapshot {
        self.store
    }

    /// The same, to read while the transaction is being changed. It is of no use after the commit.
    pub fn detached_base(&self) -> Snapshot {
        self.store.reopened()
    }

    /// What writes blocks for [`record`](Self::record).
    pub fn writer(&self) -> Writer<'_> {
        Writer::new(self.store, &self.store.claim, &self.space)
    }

    /// Fails now if writing `bytes` of blocks is certain to fill the disk. Free pages inside the
    /// file take no new space.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        self.base().storage().require_space(bytes.saturating_sub(self.base().spare_bytes()?))
    }

    /// Makes these the entries of their blocks.
    pub fn record(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        for entry in entries {
            self.pending.insert(entry.id, entry);
            if self.pending.len() == MOST_PENDING {
                self.update_draft()?;
            }
        }
        Ok(())
    }

    /// Forgets what has been recorded of a block.
    pub fn revert(&mut self, id: BlockId) -> Result<()> {
        let blank = Entry::blank(id, self.base().grid());
        self.record([self.committed.get(id)?.unwrap_or(blank)])
    }

    /// A block's entry as it has been recorded so far.
    pub fn recorded(&self, id: BlockId) -> Result<Option<Entry>> {
        self.pending.get(&id).map_or_else(|| self.draft.get(id), |&entry| Ok(Some(entry)))
    }

    /// Gives each of `blocks` the cells that `fill` writes over zeros, on the job's threads. What
    /// that changes is no longer taken for settled.
    pub fn rewrite(
        &mut self,
        blocks: impl Iterator<Item = Result<BlockId>>,
        context: &Context,
        fill: impl Fn(&Snapshot, BlockId, &mut [u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        self.write_each(blocks, context, |writer, &id, cells| {
            cells.clear();
            cells.resize(writer.base().grid().shape(id).bytes, 0);
            fill(writer.base(), id, cells)?;
            context.monitor().advance(cells.len() as u64);
            writer.write(id, cells, after_edit(writer.base(), id, cells)?)
        })
    }

    /// Records the entry that `write` makes of each item. It runs on the job's threads, with a buffer.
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
                // The bridge hands them out in order, so neighbours come to lie together in the file.
                _ => context
                    .in_pool(|| batch.iter().par_bridge().map_init(Vec::new, write).collect()),
            };
            self.record(entries?)?;
        }
    }

    /// Sets the pattern's name and comments.
    pub fn set_notes(&mut self, notes: &Notes) -> Result<()> {
        let bytes = notes.encode();
        self.notes = (!bytes.is_empty()).then(|| self.writer().write_record(&bytes)).transpose()?;
        Ok(())
    }

    /// Keeps what has been recorded, and what it adds to the statistics, for a later job to
    /// [resume](Store::resume). The board is still its old generation.
    pub fn checkpoint(&mut self, pass: &Pass, counts: &[i64]) -> Result<()> {
        self.update_draft()?;
        let mut bytes = vec![0; size_of_val(counts)];
        LittleEndian::write_i64_into(counts, &mut bytes);
        let counts = (!bytes.is_empty()).then(|| self.writer().write_record(&bytes)).transpose()?;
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
        // The work is kept first, since a board that was only moved is still somebody's.
        self.store.check_name()
    }

    /// The pages that the file must have, with the one that is never written.
    fn length(&self) -> u64 {
        match &*self.writer().space() {
            Space::File { free, .. } => free.end() + 1,
            Space::Leased(_) => self.store.slot.pages,
        }
    }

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

/// The pages that a transaction may write to: those that no commit, reader or mark needs.
fn writable_space(store: &Store, committed: &Index) -> Result<Space> {
    let (mut free, _) = page_usage(store, committed)?;
    for savepoint in store.savepoints().filter(|savepoint| savepoint.slot.root != store.slot.root) {
        visit_extents(
            &savepoint,
            &committed.with_root(savepoint.slot.root.clone()),
            &mut |kind, extent| {
                free.occupy(kind.pages_of(extent));
                Ok(())
            },
        )?;
    }
    let length = store.storage.length()? / PAGE as u64;
    if length < store.slot.pages {
        return Err(store.storage.truncated());
    }
    Ok(Space::File { free, length })
}

/// The activity of a block once its cells are replaced by hand.
fn after_edit(board: &Snapshot, id: BlockId, cells: &[u8]) -> Result<Activity> {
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
