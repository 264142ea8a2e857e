//! Which pages of a file are in use, found by following all that leads to any.

use std::ops::Range;

use super::open::Pin;
use crate::error::{Error, Result};
use crate::store::Snapshot;
use crate::store::format::entry::Extent;
use crate::store::format::pages::{self, FreePages};
use crate::store::format::twin;
use crate::store::index::{Index, Use};

/// The front has room for this many indexes: that of the last commit, that of the next, and one that
/// a checkpoint or a reader holds.
const INDEXES_AT_ONCE: u64 = 3;

impl Use {
    pub fn pages_of(self, extent: &Extent) -> Range<u64> {
        if self == Self::Record { twin::pages_of(extent) } else { extent.pages() }
    }
}

/// What the last commit takes.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub cell_pages: u64,
    pub record_pages: u64,
    /// Whether a file that is cut short would keep the records of every block that it keeps.
    pub has_records_first: bool,
}

impl Usage {
    /// The pages before this one are kept for records.
    pub fn front(&self) -> u64 {
        pages::ALLOCATABLE.start + INDEXES_AT_ONCE * (self.record_pages + 2)
    }
}

impl Snapshot {
    /// Visits the pages of this commit, whose index is `index`.
    pub fn visit_extents(
        &self,
        index: &Index,
        visit: &mut dyn FnMut(Use, &Extent) -> Result<()>,
    ) -> Result<()> {
        self.slot.notes.iter().try_for_each(|notes| visit(Use::Record, notes))?;
        index.visit_extents(visit)
    }

    /// The pages that neither this commit, nor its unfinished pass, nor any reader needs.
    pub fn page_usage(&self, index: &Index) -> Result<(FreePages, Usage)> {
        let (mut free, length) = (FreePages::all(), self.storage.length()? / pages::PAGE as u64);
        let mut occupy = |kind: Use, extent: &Extent| {
            let pages = kind.pages_of(extent);
            // Nothing lies in the last page.
            if pages.end >= length {
                return Err(Error::data(self.path(), "truncated: its index leads beyond its end"));
            }
            free.occupy(pages.clone());
            Ok(pages)
        };
        let (mut cell_pages, mut record_pages) = (0, 0);
        let (mut first_cells, mut last_record) = (u64::MAX, 0);
        self.visit_extents(index, &mut |kind, extent| {
            let pages = occupy(kind, extent)?;
            if kind == Use::Record {
                record_pages += pages.end - pages.start;
                last_record = last_record.max(pages.start);
            } else {
                cell_pages += pages.end - pages.start;
                first_cells = first_cells.min(pages.start);
            }
            Ok(())
        })?;

        // Damage in these others is for whoever reads them to find.
        let mut occupy = |kind, extent: &Extent| occupy(kind, extent).map(drop);
        if let Some(unfinished) = &self.slot.unfinished {
            let _ = index.with_root(unfinished.root.clone()).visit_extents(&mut occupy);
            let _ = unfinished.counts.iter().try_for_each(|counts| occupy(Use::Record, counts));
        }
        let pins: Vec<Pin> = Pin::all_of(&self.storage).collect();
        for &pin in &pins {
            if let Pin::Root(page) = pin
                && index.root().is_none_or(|root| root.extent.page != page)
            {
                index.with_root_at(page).for_each(|pinned| _ = pinned.visit_extents(&mut occupy));
            }
        }
        for pin in pins {
            if let Pin::OldFile(pages) = pin {
                let start = pages::ALLOCATABLE.start;
                free.occupy(start..pages.min(length.saturating_sub(1)).max(start));
            }
        }
        let usage =
            Usage { cell_pages, record_pages, has_records_first: last_record < first_cells };
        free.keep_for_index(usage.front());
        Ok((free, usage))
    }
}
