//! Finding which pages of a file are in use, by following every index that anyone still needs.

use super::open::Pin;
use crate::error::{Cause, Error, Result};
use crate::store::Snapshot;
use crate::store::format::entry::Extent;
use crate::store::format::pages::{self, FreePages};
use crate::store::index::{Index, PageUse};

/// The front of the file has room for this many indexes: that of the last commit, that of the next,
/// and one that a checkpoint or a reader holds.
const INDEXES_AT_ONCE: u64 = 3;

/// How many pages the last commit takes, and how they are arranged.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub cell_pages: u64,
    /// The pages of index nodes and notes, counting both copies.
    pub record_pages: u64,
    /// Whether all records lie before all cells. If so, a file that is cut short still has the
    /// records of every block that is left in it.
    pub has_records_first: bool,
}

impl Usage {
    /// Returns the first page that cells may use. The pages before it are kept for records.
    pub fn front(&self) -> u64 {
        pages::ALLOCATABLE.start + INDEXES_AT_ONCE * (self.record_pages + 2)
    }
}

/// Goes through every range of the file's bytes (extent) that the commit `board` uses. `index` must
/// be that commit's index.
pub fn visit_extents(
    board: &Snapshot,
    index: &Index,
    visit: &mut dyn FnMut(PageUse, &Extent) -> Result<()>,
) -> Result<()> {
    if let Some(notes) = &board.slot.notes {
        visit(PageUse::Record, notes)?;
    }
    index.visit_extents(visit)
}

/// Returns the pages that neither the commit `board`, nor its unfinished pass or search, nor any
/// reader needs, together with a summary of the pages that the commit takes.
pub fn page_usage(board: &Snapshot, index: &Index) -> Result<(FreePages, Usage)> {
    // Every page starts as free, and is marked as used when something is found to lead to it.
    let mut free = FreePages::all();
    let length = board.storage.length()? / pages::PAGE as u64;
    let mut occupy = |kind: PageUse, extent: &Extent| {
        let pages = kind.pages_of(extent);
        // The last page of a file is never written, so no stored block or record may reach it.
        if pages.end >= length {
            return Err(Error::data(board.path(), "truncated: its index leads beyond its end")
                .because(Cause::DamagedBoard));
        }
        free.occupy(pages.clone());
        Ok(pages)
    };
    // Mark the pages of the last commit, and count them.
    let mut cell_pages = 0;
    let mut record_pages = 0;
    let mut first_cells = u64::MAX;
    let mut last_record = 0;
    visit_extents(board, index, &mut |kind, extent| {
        let pages = occupy(kind, extent)?;
        if kind == PageUse::Record {
            record_pages += pages.end - pages.start;
            last_record = last_record.max(pages.start);
        } else {
            cell_pages += pages.end - pages.start;
            first_cells = first_cells.min(pages.start);
        }
        Ok(())
    })?;

    // Mark the pages of the unfinished pass, and of kept and pinned commits. Damage in those is
    // ignored here, because whoever reads them will find it.
    let mut occupy = |kind, extent: &Extent| occupy(kind, extent).map(drop);
    if let Some(unfinished) = &board.slot.unfinished {
        let _ = index.with_root(unfinished.root).visit_extents(&mut occupy);
        if let Some(counts) = &unfinished.counts {
            let _ = occupy(PageUse::Record, counts);
        }
    }
    for kept in board.slot.facts.records.search.kept_commits() {
        let _ = index.with_root(kept.root).visit_extents(&mut occupy);
    }
    let pins: Vec<Pin> = Pin::all_of(&board.storage).collect();
    for &pin in &pins {
        if let Pin::Root(page) = pin
            && index.root().is_none_or(|root| root.extent.page != page)
        {
            for pinned in index.with_root_at(page) {
                let _ = pinned.visit_extents(&mut occupy);
            }
        }
    }
    // A reader of a version 1 file pins the whole of that old file.
    for pin in pins {
        if let Pin::OldFile(pages) = pin {
            let start = pages::ALLOCATABLE.start;
            free.occupy(start..pages.min(length.saturating_sub(1)).max(start));
        }
    }
    let usage = Usage { cell_pages, record_pages, has_records_first: last_record < first_cells };
    free.keep_for_index(usage.front());
    Ok((free, usage))
}
