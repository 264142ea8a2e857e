//! Giving space back, and keeping the index at the front of the file.
//!
//! Blocks are moved by commits like any other, so a job may be cut off at any point of it.

use std::ops::Range;

use super::writer::Space;
use crate::error::Result;
use crate::store::format::pages;
use crate::store::format::slot::Slot;
use crate::store::index::{Index, Only, Use};
use crate::store::{Entry, PAGE, Store};

/// A file is left alone while it has room for two versions of its blocks, and this share more.
const SLACK_SHARE: u64 = 4;
const SLACK_PAGES: u64 = 64;
/// Moving blocks to shorten the file may add this share to what has been written to it.
const MOVED_SHARE: u64 = 10;

impl Store {
    /// Gives back the space that the cells do not call for. What readers hold stays until next time.
    ///
    /// The file is shortened if that takes little copying. Otherwise it keeps its length and gets
    /// holes, and the next job's blocks go to the front.
    pub fn tidy(&mut self) -> Result<()> {
        if self.storage.is_scratch() || self.is_on_trial() || self.slot.unfinished.is_some() {
            return Ok(());
        }
        let index = self.index()?;
        let usage = self.page_usage(&index)?.1;
        let (front, cells) = (usage.front(), usage.cell_pages);
        let raw_pages = self.live_bytes()? / PAGE as u64;
        let roomy = front + (2 * cells + cells / SLACK_SHARE).min(2 * raw_pages);
        let is_bloated = self.slot.pages > roomy + SLACK_PAGES;
        if is_bloated && self.is_cheap_to_cut_at(&index, front + cells)? {
            return self.rearrange(&index, front..front + cells);
        }
        if usage.has_records_first {
            self.shorten(roomy)?;
        } else {
            self.rearrange(&index, front..u64::MAX)?;
        }
        let room_for_next_job = roomy - cells;
        if is_bloated { self.punch_holes(room_for_next_job) } else { Ok(()) }
    }

    /// Whether the blocks beyond page `end` are few enough to move.
    fn is_cheap_to_cut_at(&self, index: &Index, end: u64) -> Result<bool> {
        let mut beyond = 0;
        index.visit_extents(&mut |kind, extent| {
            if kind == Use::Cells && extent.pages().end > end {
                beyond += extent.pages().count() as u64;
            }
            Ok(())
        })?;
        let written = self.storage.bytes_written() / PAGE as u64;
        Ok(beyond <= SLACK_PAGES.max(written / MOVED_SHARE))
    }

    /// Gives the file system all the free pages but the lowest `kept`, which the next job will want.
    fn punch_holes(&mut self, mut kept: u64) -> Result<()> {
        /// A shorter hole is not worth a call.
        const FEWEST_PAGES: u64 = 16;
        let index = self.index()?;
        let free = self.page_usage(&index)?.0;
        for gap in free.gaps() {
            let start = gap.end.min(gap.start + kept);
            kept -= start - gap.start;
            if gap.end - start >= FEWEST_PAGES && !self.monitor.stop_requested() {
                self.claim.assert(&self.snapshot)?;
                self.storage.punch_hole(pages::offset(start)..pages::offset(gap.end))?;
            }
        }
        Ok(())
    }

    /// Puts the index back at the front. A failure is only a warning: the edit has happened, and an
    /// error would invite making it twice.
    pub fn tidy_after_edit(&mut self) {
        if !self.storage.is_scratch()
            && let Err(error) = self.put_records_first()
        {
            self.monitor.warn(&format!("{error}; the change is made all the same"));
        }
    }

    /// The cheap part of tidying, which moves only the blocks that are in the index's way.
    pub fn put_records_first(&mut self) -> Result<()> {
        let index = self.index()?;
        let usage = self.page_usage(&index)?.1;
        if usage.has_records_first {
            return Ok(());
        }
        self.rearrange(&index, usage.front()..u64::MAX)
    }

    /// Moves the blocks into `home`, and the records before it.
    fn rearrange(&mut self, index: &Index, home: Range<u64>) -> Result<()> {
        self.move_blocks(index, home)?;
        self.move_records()?;
        // Those commits counted the pages that they left, so one more gives the true length.
        let index = self.index()?;
        let pages = self.page_usage(&index)?.0.end() + 1;
        self.write_slot(Slot { pages, ..self.slot.clone() }, index)?;
        self.shorten(0)
    }

    /// Moves the blocks that lie outside `home` to the lowest free pages beyond its start. A
    /// request to stop leaves the rest where they are.
    fn move_blocks(&mut self, index: &Index, home: Range<u64>) -> Result<()> {
        let monitor = self.monitor.clone();
        let (facts, blocks, mut transaction) = (self.facts(), self.grid().blocks(), self.begin()?);
        // It can take as long as a copy of the board, which a scheduler would not wait for.
        for entry in index.entries(blocks, Only::Live).take_while(|_| !monitor.stop_requested()) {
            let entry = entry.map_err(|loss| loss.error)?;
            let Some(extent) = entry.stored.extent() else { continue };
            let (pages, writer) = (extent.pages(), transaction.writer());
            let has_lower_place = || match &mut *writer.space() {
                Space::File { free, .. } => {
                    free.next_for_cells(pages.end - pages.start) < pages.start
                }
                Space::Leased(_) => false,
            };
            let should_move = pages.start < home.start || pages.end > home.end && has_lower_place();
            // A damaged block stays where it is, for its next reader to report.
            if let Some(bytes) =
                should_move.then(|| writer.base().map(&extent)).transpose()?.flatten()
            {
                let stored = entry.stored.moved_to(writer.write_pages(&bytes)?);
                transaction.record([Entry { stored, ..entry }])?;
            }
        }
        transaction.commit(facts)
    }

    /// Writes the whole index and the notes anew, which takes the lowest free pages.
    fn move_records(&mut self) -> Result<()> {
        let (index, notes) = (self.index()?, self.notes(&*self.monitor));
        let (facts, blocks, mut transaction) = (self.facts(), self.grid().blocks(), self.begin()?);
        transaction.set_notes(&notes)?;
        for entry in index.entries(blocks, Only::All) {
            transaction.record([entry.map_err(|loss| loss.error)?])?;
        }
        transaction.commit(facts)
    }

    /// Cuts off what the last commit and the readers do not need, but keeps `spare` pages if the
    /// file has them, since the next job would only have to get them back.
    fn shorten(&mut self, spare: u64) -> Result<()> {
        let index = self.index()?;
        let needed = (self.page_usage(&index)?.0.end() + 1).max(self.slot.pages).max(spare);
        if self.storage.length()? > pages::offset(needed) {
            self.claim.assert(&self.snapshot)?;
            self.storage.set_length(pages::offset(needed))?;
        }
        Ok(())
    }
}
