//! Writing blocks to free pages. A block becomes part of the board only when its entry is
//! committed.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use super::claim::WriterClaim;
use crate::cells::planes::OCCUPIED;
use crate::context::Monitor;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{self, Access, limits};
use crate::kernel;
use crate::store::format::entry::{Extent, INLINE_BYTES, StoredCells};
use crate::store::format::pages::{self, FreePages};
use crate::store::format::{codec, twin};
use crate::store::read::open::LastCommit;
use crate::store::{Activity, BlockId, Entry, PAGE, Snapshot};

/// A block is packed only if fewer than one cell in this many is alive. Packing is worth its time
/// only if it saves a quarter, which it hardly ever does for a denser block.
pub const DENSEST_PACKED: usize = 8;

/// Writes blocks and records to free pages. Any thread may use it. What threads write side by side
/// can be read only once they have all finished.
pub struct Writer<'s> {
    base: &'s Snapshot,
    claim: &'s WriterClaim,
    space: &'s Mutex<Space>,
}

/// The pages that a writer may use.
pub enum Space {
    /// The writer may use any free page of a file of `length` pages, and may lengthen the file.
    File { free: FreePages, length: u64 },
    /// The writer is a member of a team, and may use only the pages that its leader has lent it.
    Leased(Lease),
}

/// Pages that one member of a team may write to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lease(Vec<Range<u64>>);

impl<'s> Writer<'s> {
    /// Makes a writer for the commit after `base`. It writes to the pages in `space`, and checks
    /// `claim` to notice any other job that has started writing the file.
    pub(in crate::store) fn new(
        base: &'s Snapshot,
        claim: &'s WriterClaim,
        space: &'s Mutex<Space>,
    ) -> Self {
        Self { base, claim, space }
    }

    /// Returns the last commit.
    pub fn base(&self) -> &'s Snapshot {
        self.base
    }

    /// Writes a block's next cells, unless they are the same as before, and returns its next entry.
    /// `cells` holds all of the block's planes. They are packed if that is worthwhile.
    pub fn write(&self, id: BlockId, cells: &[u8], activity: Activity) -> Result<Entry> {
        let blank = self.blank(id, activity)?;
        assert_eq!(cells.len(), blank.shape.all_bytes());
        let occupied = &cells[blank.shape.plane(OCCUPIED)];
        // An empty block stores no cells.
        let Some((population, bounds)) = kernel::survey(occupied, blank.shape.stride) else {
            return Ok(blank);
        };
        let entry = Entry { population, bounds, ..blank };
        if !entry.bounds().is_in_range() {
            return Err(self.beyond_the_plane());
        }
        // Compress a sparse block. If the result is tiny, it goes into the index entry itself.
        let limit = (cells.len() / PAGE * 3 / 4 * PAGE).max(INLINE_BYTES);
        let is_sparse = population as usize * DENSEST_PACKED < occupied.len() * 8;
        let packed = if is_sparse { codec::pack(cells, limit) } else { None };
        if let Some(stored) = packed.as_deref().and_then(StoredCells::inline) {
            return Ok(Entry { stored, ..entry });
        }
        // Any other block takes pages of its own.
        let bytes = packed.as_deref().unwrap_or(cells);
        let extent = self.place(id, bytes)?;
        let stored = match packed {
            Some(_) => StoredCells::Packed(extent, crc32fast::hash(cells)),
            None => StoredCells::Raw(extent),
        };
        Ok(Entry { stored, ..entry })
    }

    /// Returns the next entry of a block that has no live cell.
    pub fn blank(&self, id: BlockId, activity: Activity) -> Result<Entry> {
        if !self.base.grid().blocks().contains(id) {
            return Err(self.beyond_the_plane());
        }
        Ok(Entry { activity, ..Entry::blank(id, self.base.grid()) })
    }

    /// Stores the `bytes` of block `id`, and returns where they are in the file. If the last commit
    /// has the same bytes for the block, their pages are reused and nothing is written.
    fn place(&self, id: BlockId, bytes: &[u8]) -> Result<Extent> {
        let length = bytes.len() as u32;
        let checksum = crc32fast::hash(bytes);
        // Equal checksums do not prove that the bytes are equal, so the bytes are compared too.
        if let Some(old) = self.base.entry(id)?.and_then(|old| old.stored.extent())
            && (old.length, old.checksum) == (length, checksum)
            && self.base.read_extent(&old)?.is_some_and(|stored| *stored == *bytes)
        {
            return Ok(old);
        }
        Ok(Extent { page: self.write_pages(bytes)?, length, checksum })
    }

    /// Writes `bytes` to consecutive free pages, and returns the number of the first page.
    pub fn write_pages(&self, bytes: &[u8]) -> Result<u64> {
        let page = self.take(pages::needed_for(bytes.len()), FreePages::take_for_cells)?;
        // The last page is padded, because the system would read a page in order to write a part of
        // it.
        let in_last_page = bytes.len() % PAGE;
        if in_last_page == 0 {
            self.base.storage.queue_write(pages::offset(page), bytes)?;
        } else {
            let padded = [bytes, &[0; PAGE][in_last_page..]].concat();
            self.base.storage.queue_write(pages::offset(page), &padded)?;
        }
        Ok(page)
    }

    /// Writes an index node or another record to free pages, and returns its place. The record is
    /// written twice in a row, so that one damaged page loses nothing.
    pub(in crate::store) fn write_record(&self, bytes: &[u8]) -> Result<Extent> {
        let doubled = twin::doubled(bytes);
        let page = self.take(pages::needed_for(doubled.len()), FreePages::take_for_index)?;
        self.base.storage.write_at(pages::offset(page), &doubled)?;
        Ok(Extent { page, length: bytes.len() as u32, checksum: crc32fast::hash(bytes) })
    }

    /// Sets aside enough pages for `blocks` unpacked blocks, for a member of a team to write to.
    pub fn lend(&self, blocks: u64) -> Result<Lease> {
        let count = pages::needed_for(self.base.grid().block_bytes());
        let mut lease = Lease::default();
        for _ in 0..blocks {
            let first = self.take(count, FreePages::take_for_cells)?;
            match lease.0.last_mut() {
                Some(last) if last.end == first => last.end += count,
                _ => lease.0.push(first..first + count),
            }
        }
        Ok(lease)
    }

    /// Frees the pages that were [lent](Self::lend) to a member of a team, and that it did not use.
    pub fn take_back(&self, lease: Lease) {
        for pages in lease.0 {
            self.release(pages);
        }
    }

    /// Frees pages that no commit or checkpoint leads to.
    pub fn release(&self, pages: Range<u64>) {
        if let Space::File { free, .. } = &mut *self.space() {
            free.release(pages);
        }
    }

    /// Locks and returns the set of pages that this writer may use.
    pub(in crate::store) fn space(&self) -> MutexGuard<'s, Space> {
        self.space.lock()
    }

    /// Allocates `count` consecutive pages and returns the first. `choose` picks them from the
    /// file's free pages, except that a member of a team takes them from the pages that it was
    /// lent. The call fails if another job has started writing the file.
    fn take(&self, count: u64, choose: fn(&mut FreePages, u64) -> u64) -> Result<u64> {
        self.claim.check(self.base)?;
        match &mut *self.space() {
            Space::File { free, length } => {
                let first = choose(free, count);
                if first + count >= *length {
                    *length = self.lengthen(*length, first + count + 1)?;
                }
                Ok(first)
            }
            Space::Leased(Lease(ranges)) => {
                let range = ranges.iter_mut().find(|range| range.start + count <= range.end);
                let range =
                    range.ok_or_else(|| Error::new(ErrorKind::Io, "a lease of pages ran out"))?;
                range.start += count;
                Ok(range.start - count)
            }
        }
    }

    /// Makes a file of `length` pages at least `needed` pages long, and returns its new length. The
    /// last page is never written, so no write can hide that the file was truncated.
    fn lengthen(&self, length: u64, needed: u64) -> Result<u64> {
        /// The file grows by at least one part in this many, so that it seldom has to grow.
        const SHARE: u64 = 64;
        let storage = self.base.storage();
        if storage.length()? < pages::offset(length) {
            return Err(storage.truncated());
        }
        let allowed = limits::file_size().map_or(u64::MAX, |bytes| bytes / PAGE as u64);
        let length = (length + length / SHARE).min(allowed).max(needed);
        storage.set_length(pages::offset(length))?;
        Ok(length)
    }

    /// Returns the error for live cells that lie beyond the largest coordinates.
    fn beyond_the_plane(&self) -> Error {
        Error::data(self.base.path(), "life has reached the limit of coordinates, which is 2^60")
    }
}

/// A board as a member of a team holds it. The member writes blocks, and its leader commits them.
pub struct MemberBoard {
    board: Snapshot,
    claim: WriterClaim,
}

impl MemberBoard {
    /// Opens the board as member `rank` of a team. `claim` is the random number that the leader has
    /// stored in its file. The call fails unless this file holds that number.
    pub fn open(path: &Path, rank: u32, claim: u64, monitor: &dyn Monitor) -> Result<Self> {
        let storage = files::open_locked(path, Access::Member { rank })?;
        let member = Self {
            board: Snapshot::open_nameless(storage, monitor)?,
            claim: WriterClaim::shared(claim),
        };
        member.claim.check(&member.board)?;
        Ok(member)
    }

    /// Returns the last commit that this member has seen.
    pub fn board(&self) -> &Snapshot {
        &self.board
    }

    /// Moves on to the leader's latest commit.
    pub fn catch_up(&mut self, monitor: &dyn Monitor) -> Result<()> {
        let storage = Arc::clone(&self.board.storage);
        storage.refresh();
        self.board = LastCommit::read(&storage, true)?.snapshot(storage, monitor)?;
        self.claim.check(&self.board)
    }

    /// Lets `work` write blocks to the pages that the leader has lent to this member, which are
    /// `lease`. Returns the result of `work`, and the pages that it did not use.
    pub fn write_within<T>(&self, lease: Lease, work: impl FnOnce(&Writer) -> T) -> (T, Lease) {
        let space = Mutex::new(Space::Leased(lease));
        let result = work(&Writer::new(&self.board, &self.claim, &space));
        match space.into_inner() {
            Space::Leased(rest) => (result, rest),
            Space::File { .. } => (result, Lease::default()),
        }
    }
}
