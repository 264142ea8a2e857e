//! Giving space back, and keeping the index at the front of the file.
//!
//! Blocks are moved by ordinary commits, so a job may safely be cut off at any point of tidying.

use std::ops::Range;

use super::writer::Space;
use crate::error::Result;
use crate::store::format::pages;
use crate::store::format::slot::CommitSlot;
use crate::store::index::{Index, Only, PageUse};
use crate::store::read::usage::page_usage;
use crate::store::{Entry, PAGE, Store};

/// A file is not too long while it has room for at most two versions of its blocks, plus one part
/// in this many.
const SLACK_SHARE: u64 = 4;
/// This many pages are too few to matter, whether they are wasted or have to be moved.
const SLACK_PAGES: u64 = 64;
/// Moving blocks to shorten the file may add one part in this many to what has been written to it.
const MOVED_SHARE: u64 = 10;

/// Gives back the disk space that the cells do not need. Pages that readers have pinned stay until
/// the file is next tidied.
///
/// The file is shortened if that takes little copying. Otherwise the file keeps its length, its
/// unused pages are freed as holes, and the next job's blocks go to the front.
pub fn tidy(store: &mut Store) -> Result<()> {
    let is_mid_job =
        store.slot.unfinished.is_some() || store.facts().records.search.unfinished().is_some();
    if store.storage.is_scratch() || store.is_on_trial || is_mid_job {
        return Ok(());
    }
    let index = store.index()?;
    let (_, usage) = page_usage(store, &index)?;
    let front = usage.front();
    let cells = usage.cell_pages;
    let raw_pages = store.live_bytes()? / PAGE as u64;
    let allowed_pages = front + (2 * cells + cells / SLACK_SHARE).min(2 * raw_pages);
    let is_too_long = store.slot.pages > allowed_pages + SLACK_PAGES;
    if is_too_long && is_cheap_to_cut_at(store, &index, front + cells)? {
        return rearrange(store, &index, front..front + cells);
    }
    if usage.has_records_first {
        shorten(store, allowed_pages)?;
    } else {
        rearrange(store, &index, front..u64::MAX)?;
    }
    let room_for_next_job = allowed_pages - cells;
    if is_too_long { punch_holes(store, room_for_next_job) } else { Ok(()) }
}

/// Returns whether the file can be shortened to `end` pages cheaply, because few blocks lie beyond
/// that page and would have to be moved.
fn is_cheap_to_cut_at(store: &Store, index: &Index, end: u64) -> Result<bool> {
    let mut beyond = 0;
    index.visit_extents(&mut |kind, extent| {
        if kind == PageUse::Cells && extent.pages().end > end {
            beyond += extent.pages().count() as u64;
        }
        Ok(())
    })?;
    let written = store.storage.bytes_written() / PAGE as u64;
    Ok(beyond <= SLACK_PAGES.max(written / MOVED_SHARE))
}

/// Gives the disk space of the free pages back to the file system, without shortening the file. The
/// lowest `kept` free pages stay allocated, because the next job will want them.
fn punch_holes(store: &mut Store, mut kept: u64) -> Result<()> {
    /// The fewest consecutive free pages that are given back to the file system. Fewer are not
    /// worth a system call.
    const FEWEST_PAGES: u64 = 16;
    let index = store.index()?;
    let (free, _) = page_usage(store, &index)?;
    for gap in free.gaps() {
        let start = gap.end.min(gap.start + kept);
        kept -= start - gap.start;
        if gap.end - start >= FEWEST_PAGES && !store.monitor.stop_requested() {
            store.claim.check(&store.snapshot)?;
            store.storage.punch_hole(pages::offset(start)..pages::offset(gap.end))?;
        }
    }
    Ok(())
}

/// Puts the index back at the front of a named board after an edit. A scratch board is left alone.
pub fn tidy_after_edit(store: &mut Store) {
    if !store.storage.is_scratch() {
        put_index_first_or_warn(store, "the change is made");
    }
}

/// Moves the index back to the front of the file after an edit, so that a file that is cut short
/// still has its index. A failure is only a warning, which ends with `outcome`. The edit is already
/// committed, and an error would invite the user to make it twice.
pub fn put_index_first_or_warn(store: &mut Store, outcome: &str) {
    if let Err(error) = put_records_first(store) {
        store.monitor.warn(&format!("{error}; {outcome} all the same"));
    }
}

/// Moves the index and the notes to the front of the file, unless they are there already. This is
/// cheap, because only the blocks that are in their way are moved.
fn put_records_first(store: &mut Store) -> Result<()> {
    let index = store.index()?;
    let (_, usage) = page_usage(store, &index)?;
    if usage.has_records_first {
        return Ok(());
    }
    rearrange(store, &index, usage.front()..u64::MAX)
}

/// Moves the blocks into `wanted_pages` and the records before them, then shortens the file.
fn rearrange(store: &mut Store, index: &Index, wanted_pages: Range<u64>) -> Result<()> {
    move_blocks(store, index, wanted_pages)?;
    move_records(store)?;
    // The length in each of those commits still included the pages that it moved away from, so one
    // more commit is needed to record the true length.
    let index = store.index()?;
    let pages = pages_needed(store, &index)?;
    store.write_slot(CommitSlot { pages, ..store.slot.clone() }, index)?;
    shorten(store, 0)
}

/// Moves the blocks that lie outside `wanted_pages` to the lowest free pages beyond the start of
/// that range. A request to stop leaves the remaining blocks where they are.
fn move_blocks(store: &mut Store, index: &Index, wanted_pages: Range<u64>) -> Result<()> {
    let monitor = store.monitor.clone();
    let facts = store.facts();
    let blocks = store.grid().blocks();
    let mut transaction = store.begin()?;
    // Moving can take as long as copying the board, which a scheduler would not wait for.
    for entry in index.entries(blocks, Only::Live).take_while(|_| !monitor.stop_requested()) {
        let entry = entry.map_err(|loss| loss.error)?;
        let Some(extent) = entry.stored.extent() else { continue };
        let pages = extent.pages();
        let writer = transaction.writer();
        let has_lower_place = || match &mut *writer.space() {
            Space::File { free, .. } => free.next_for_cells(pages.end - pages.start) < pages.start,
            Space::Leased(_) => false,
        };
        let should_move =
            pages.start < wanted_pages.start || pages.end > wanted_pages.end && has_lower_place();
        // A damaged block stays where it is, for its next reader to report.
        if should_move && let Some(bytes) = writer.base().read_extent(&extent)? {
            let stored = entry.stored.moved_to(writer.write_pages(&bytes)?);
            transaction.record([Entry { stored, ..entry }])?;
        }
    }
    transaction.commit(facts)
}

/// Writes the whole index and the notes again, which puts them in the lowest free pages.
fn move_records(store: &mut Store) -> Result<()> {
    let index = store.index()?;
    let notes = store.notes(&*store.monitor);
    let facts = store.facts();
    let blocks = store.grid().blocks();
    let mut transaction = store.begin()?;
    transaction.set_notes(&notes)?;
    for entry in index.entries(blocks, Only::All) {
        transaction.record([entry.map_err(|loss| loss.error)?])?;
    }
    transaction.commit(facts)
}

/// Cuts off the pages that the last commit and the readers do not need. The file is not made
/// shorter than `spare` pages, since the next job would only have to get them back.
fn shorten(store: &mut Store, spare: u64) -> Result<()> {
    let index = store.index()?;
    let needed = pages_needed(store, &index)?.max(store.slot.pages).max(spare);
    if store.storage.length()? > pages::offset(needed) {
        store.claim.check(&store.snapshot)?;
        store.storage.set_length(pages::offset(needed))?;
    }
    Ok(())
}

/// Returns the least length, in pages, that holds all that is in use. That includes the last page,
/// which is never written.
fn pages_needed(store: &Store, index: &Index) -> Result<u64> {
    let (free, _) = page_usage(store, index)?;
    Ok(free.end() + 1)
}
