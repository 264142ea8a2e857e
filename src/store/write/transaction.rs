//! The next commit, while it is being written. Dropping it leaves the board as it was.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use rayon::prelude::*;

use super::writer::Space;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::kernel;
use crate::store::format::entry::Extent;
use crate::store::format::slot::{Slot, Unfinished};
use crate::store::format::twin;
use crate::store::index::{Index, NodeSink};
use crate::store::{
    Activity, BlockId, Entry, Facts, FieldReader, Notes, PAGE, Pass, Records, Settled, Snapshot,
    Store, Writer, Zones,
};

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

impl Store {
    /// Starts from the last commit, and gives up any unfinished pass.
    pub fn begin(&mut self) -> Result<Transaction<'_>> {
        let index = self.index()?;
        if self.slot.unfinished.is_some() {
            self.write_slot(Slot { unfinished: None, ..self.slot.clone() }, index.clone())?;
        }
        Transaction::new(self, index.clone(), index)
    }

    /// Goes on from the last checkpoint, if there is one.
    pub fn resume(&mut self) -> Result<Transaction<'_>> {
        let index = self.index()?;
        let root = self.slot.unfinished.as_ref().map_or(&self.slot.root, |it| &it.root).clone();
        Transaction::new(self, index.clone(), index.with_root(root))
    }

    /// Commits `records`, unless the board has them already. Any unfinished pass is kept.
    pub fn commit_records(&mut self, records: Records) -> Result<()> {
        if records == self.facts().records {
            return Ok(());
        }
        if self.tree().is_some() {
            // A tree has no slot on disk, and may be far too large to expand.
            self.snapshot.slot.facts.records = records;
            return Ok(());
        }
        let index = self.index()?;
        let facts = Facts { records, ..self.facts() };
        self.write_slot(Slot { facts, ..self.slot.clone() }, index)
    }

    /// What the unfinished pass has counted, or `None` if that or its index is damaged.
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
}

impl<'s> Transaction<'s> {
    fn new(store: &'s mut Store, committed: Index, draft: Index) -> Result<Self> {
        let space = writable_space(store, &committed)?;
        let (pending, unsaved, notes) = (BTreeMap::new(), BTreeSet::new(), store.slot.notes);
        Ok(Self { store, committed, draft, pending, unsaved, notes, space: Mutex::new(space) })
    }

    /// The last commit.
    pub fn base(&self) -> &Snapshot {
        self.store
    }

    /// The same, to read while the transaction is being changed. It is of no use after the commit.
    pub fn base_of_pass(&self) -> Snapshot {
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
        let bytes: Vec<u8> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
        let counts = (!bytes.is_empty()).then(|| self.writer().write_record(&bytes)).transpose()?;
        let unfinished =
            Some(Unfinished { pass: pass.clone(), root: self.draft.root().cloned(), counts });
        let slot = Slot { unfinished, pages: self.length(), ..self.store.slot.clone() };
        self.store.write_slot(slot, self.committed.clone())?;
        self.unsaved.clear();
        self.space = Mutex::new(writable_space(self.store, &self.committed)?);
        self.store.check_name()
    }

    /// Makes the recorded blocks the board's cells, in one atomic step.
    pub fn commit(mut self, facts: Facts) -> Result<()> {
        self.update_draft()?;
        let (pages, notes) = (self.length(), self.notes);
        let slot = Slot { facts, pages, notes, unfinished: None, ..self.store.slot.clone() };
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
        self.draft =
            self.draft.updated(&changes, &mut DraftSink { writer, unsaved: &mut self.unsaved })?;
        Ok(())
    }
}

/// The pages that a transaction may write to: those that no commit, reader or mark needs.
fn writable_space(store: &Store, committed: &Index) -> Result<Space> {
    let (mut free, _) = store.page_usage(committed)?;
    for mark in store.marks().filter(|mark| mark.slot.root != store.slot.root) {
        mark.visit_extents(&committed.with_root(mark.slot.root.clone()), &mut |kind, extent| {
            free.occupy(kind.pages_of(extent));
            Ok(())
        })?;
    }
    let length = store.storage.length()? / PAGE as u64;
    if length < store.slot.pages {
        return Err(store.storage.truncated());
    }
    Ok(Space::File { free, length })
}

/// The activity of a block once its cells are replaced by hand.
fn after_edit(board: &Snapshot, id: BlockId, cells: &[u8]) -> Result<Activity> {
    if board.facts().settled == Settled::Unknown {
        return Ok(Activity::default());
    }
    let old = board.entry(id)?.unwrap_or_else(|| Entry::blank(id, board.grid()));
    let mut activity = old.activity;
    match board.read_block(&old) {
        Ok(before) => {
            let flips: Vec<u8> = before.iter().zip(cells).map(|(old, new)| old ^ new).collect();
            if let Some((_, bounds)) = kernel::survey(&flips, old.shape.stride) {
                activity.restless.add(bounds, old.shape.rect.size());
            }
        }
        Err(error) if error.kind() == ErrorKind::Data => activity.restless = Zones::ALL,
        Err(error) => return Err(error),
    }
    Ok(activity)
}
