//! Turns a version 1 file into a current one, in place. Its blocks are whole pages with the same
//! checksum, so only an index is written, and no cell moves.

use crate::error::Result;
use crate::files::Storage;
use crate::store::format::entry::Extent;
use crate::store::format::slot::{self, CommitSlot, SLOT_PAGES};
use crate::store::format::{pages, twin};
use crate::store::index::{Index, NodeSink, update_index};
use crate::store::read::snapshot::Blocks;
use crate::store::v1;
use crate::store::write::claim::check_unchanged;
use crate::store::{Entry, Store};

/// How many entries are added to the index at a time.
const BATCH_ENTRIES: usize = 4096;

/// Writes the index nodes of an upgrade beyond the end of the version 1 file, so that the old board
/// stays whole until the commit.
struct Appender<'a> {
    storage: &'a Storage,
    next_page: u64,
}

impl NodeSink for Appender<'_> {
    /// Appends an index node to the file, twice over as every node is stored, and returns its
    /// place.
    fn write(&mut self, page: &[u8]) -> Result<Extent> {
        let extent = Extent {
            page: self.next_page,
            length: page.len() as u32,
            checksum: crc32fast::hash(page),
        };
        self.storage.write_at(pages::offset(extent.page), &twin::doubled(page))?;
        self.next_page = twin::pages_of(&extent).end;
        Ok(extent)
    }

    /// Does nothing, because an upgrade never reuses the pages of a replaced node.
    fn retire(&mut self, _node: &Extent) {}
}

/// Upgrades the file to the current format version, and returns its index. A cut at any point
/// leaves a sound board of one version or the other.
pub fn upgrade(store: &mut Store) -> Result<Index> {
    let storage = store.storage.clone();
    check_unchanged(store)?;
    let old = v1::Commit::read(&storage)?;
    // Write an index of the old file's blocks, beyond the old file's end.
    let mut appender = Appender { storage: &storage, next_page: old.pages };
    let mut index = Index::new(storage.clone(), *store.grid(), None);
    let mut entries = store.live_blocks(store.grid().extent()).peekable();
    while entries.peek().is_some() {
        let batch: Vec<Entry> = entries.by_ref().take(BATCH_ENTRIES).collect::<Result<_>>()?;
        index = update_index(&index, &batch, &mut appender)?;
    }
    drop(entries);
    // Prepare the new slot, and make the index durable before any slot leads to it.
    let sequence = old.sequence + 1;
    let pages = appender.next_page + 1;
    let root = index.root().cloned();
    let slot = CommitSlot { sequence, pages, root, ..store.slot.clone() };
    let bytes = slot.encode_checked(&storage)?;
    storage.set_length(pages::offset(pages))?;
    storage.sync()?;

    // The commit takes the place of the slot that the old file can do without.
    let spare_page = old.other_slot_page;
    let last_page = if spare_page == SLOT_PAGES[0] { SLOT_PAGES[1] } else { SLOT_PAGES[0] };
    storage.write_at(pages::offset(spare_page), &bytes)?;
    storage.sync()?;
    // Older releases must be kept away before any page of theirs is reused.
    storage.write_at(0, &slot::signature(slot::VERSION))?;
    storage.write_at(pages::offset(last_page), &bytes)?;
    storage.sync()?;
    // Read through the new index from here on, and tell the user.
    store.snapshot.slot = slot;
    store.snapshot.blocks = Blocks::Indexed(index.clone());

    let pass = if old.has_unfinished_pass { "; its unfinished pass starts again" } else { "" };
    let path = store.path().display();
    let version = slot::VERSION;
    store.monitor.warn(&format!(
        "{path}: upgraded from format version 1 to {version}, which older releases cannot \
         open{pass}"
    ));
    Ok(index)
}
