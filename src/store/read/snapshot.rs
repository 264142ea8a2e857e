//! One commit of a board. Every read goes through its index and is checked against it.

use std::fs::File;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use byteorder::{ByteOrder, LittleEndian};
use memmap2::Mmap;

use super::drawn::DrawnCells;
use super::open::LastCommit;
use super::rows::RowReader;
use super::window::WindowReader;
use crate::cells::planes::beyond_states;
use crate::cells::{Bitmap, Planes, Point, Rect, bits};
use crate::context::{Context, Monitor};
use crate::error::{Cause, Error, ErrorKind, IoContext, Result};
use crate::files::{self, Storage};
use crate::kernel;
use crate::rule::RuleTable;
use crate::store::format::entry::{Extent, StoredCells};
use crate::store::format::slot::{self, CommitSlot, SEQUENCE_OFFSET, SLOT_PAGES};
use crate::store::format::{checksum, codec, pages, twin};
use crate::store::index::{Index, Loss};
use crate::store::{
    BlockId, BlockRange, BlockShape, Entry, Facts, Grid, Header, Info, Notes, Only, Pass,
    SharedMapping, v1,
};

/// One commit of a board, open for reading. It is a whole generation, and never changes.
pub struct Snapshot {
    pub(in crate::store) storage: Arc<Storage>,
    pub(in crate::store) slot: CommitSlot,
    pub(in crate::store) blocks: Blocks,
    /// Whether writers have been told not to reuse this commit's pages after later commits.
    pub(in crate::store) is_pinned: bool,
}

/// The structure in which a snapshot looks up its blocks.
#[derive(Clone)]
pub enum Blocks {
    /// The blocks are listed in an index, as in every file of the current format version.
    Indexed(Index),
    /// The blocks are listed in the table of a version 1 file, whose slot holds the totals.
    Tabled { table: Arc<v1::BlockTable>, population: u64, bbox: Rect, live_blocks: u64 },
    /// The blocks are not stored, but are made from a compact form such as a quadtree whenever they
    /// are read. Only a scratch board can be like this.
    Drawn(Arc<dyn DrawnCells>),
}

/// The bytes of a block that has been checked. They count against the memory budget until they are
/// dropped. They dereference to the plane of the occupied cells, which is the first.
pub struct BlockCells<'s> {
    all_planes: BlockBytes,
    plane_bytes: usize,
    board: PhantomData<&'s Snapshot>,
}

impl BlockCells<'_> {
    /// Returns the bytes of all the block's planes, one after another.
    pub fn all_planes(&self) -> &[u8] {
        &self.all_planes
    }
}

/// The memory that holds bytes which were read from a board file.
pub enum BlockBytes {
    Mapped(Mmap),
    /// The bytes are this range of a mapping that serves several blocks.
    InSharedMapping(Arc<SharedMapping>, Range<usize>),
    Owned(Vec<u8>),
}

impl Deref for BlockCells<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.all_planes[..self.plane_bytes]
    }
}

impl Deref for BlockBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(mapping) => mapping,
            Self::InSharedMapping(mapping, part) => &mapping.bytes()[part.clone()],
            Self::Owned(bytes) => bytes,
        }
    }
}

impl Snapshot {
    /// Opens a board's last commit for reading, even while a job is writing the file. The commit is
    /// pinned, so that neither that job nor a later one reuses its pages.
    pub fn open(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        Self::open_even_if_truncated(path, monitor)?.if_whole()
    }

    /// Opens the last commit of a file without pinning it. The caller must know that no job will
    /// reuse its pages meanwhile, as in a copy of what came down a pipe.
    pub fn open_nameless(storage: Storage, monitor: &dyn Monitor) -> Result<Self> {
        LastCommit::read(&storage, false)?.snapshot(Arc::new(storage), monitor)?.if_whole()
    }

    /// Opens a board as [`open`](Self::open) does, but accepts a file that is too short for its
    /// commit.
    pub fn open_even_if_truncated(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        let storage = Storage::new(File::open(path).or_cannot("open", path)?, path);
        let mut found = LastCommit::read_with_retries(&storage)?;
        // A job may commit between our reading of the slot and our pinning of that commit, so the
        // slot is read again. If the pinned commit is still the last one, none of its pages has
        // been reused, and the pin stops writers from reusing them later. Otherwise the loop tries
        // again with the later commit.
        let is_pinned = loop {
            let is_pinned = found.pin().is_none_or(|pin| files::pin(&storage, pin.number()));
            let pinned = std::mem::replace(&mut found, LastCommit::read_with_retries(&storage)?);
            if !is_pinned || found.pin() == pinned.pin() {
                break is_pinned;
            }
        };
        Ok(Self { is_pinned, ..found.snapshot(Arc::new(storage), monitor)? })
    }

    /// Returns the snapshot, or fails if the file is shorter than the commit says it must be.
    pub(in crate::store) fn if_whole(self) -> Result<Self> {
        let found = self.storage.length()?;
        let expected = pages::offset(self.slot.pages);
        // A job may have made the file shorter since, but only by what this commit does not need.
        if found >= expected
            || LastCommit::read(&self.storage, false)?.sequence() != self.slot.sequence
        {
            return Ok(self);
        }
        Err(Error::data(
            self.path(),
            format_args!("truncated: it is {found} bytes long, and should be {expected}"),
        )
        .because(Cause::DamagedBoard))
    }

    /// Returns the board's size, rule, generation and population.
    pub fn info(&self) -> Info {
        let (population, bbox) = match (&self.blocks, &self.slot.root) {
            (Blocks::Tabled { population, bbox, .. }, _) => (*population, *bbox),
            (Blocks::Drawn(cells), _) => (cells.population(), cells.bounds()),
            (_, Some(root)) => (root.summary.population, root.summary.bbox),
            (_, None) => (0, Rect::default()),
        };
        let Header { grid, rule } = self.slot.header;
        Info {
            size: grid.topology().around(bbox).size(),
            joining: grid.topology().joining(),
            rule,
            edge: grid.edge(),
            generation: self.slot.facts.generation,
            population,
            bbox: (!bbox.is_empty()).then_some(bbox),
        }
    }

    /// Returns a second handle on this commit, to read while the next commit is being written. The
    /// handle must not be used after that commit, which may free its pages.
    pub fn reopened(&self) -> Self {
        Self {
            storage: self.storage.clone(),
            slot: self.slot.clone(),
            blocks: self.blocks.clone(),
            ..*self
        }
    }

    /// Returns a snapshot of this board as it would be with other `cells` and `facts`.
    pub fn with_drawn_cells(&self, cells: Arc<dyn DrawnCells>, facts: Facts) -> Self {
        let slot = CommitSlot { facts, root: None, unfinished: None, ..self.slot.clone() };
        Self { slot, blocks: Blocks::Drawn(cells), ..self.reopened() }
    }

    /// Returns a number that changes whenever the cells, the generation, the rule or the grid do.
    /// Finding it reads nothing from the file.
    #[cfg(feature = "viewer")]
    pub fn stamp(&self) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let CommitSlot { header, facts, root, sequence, .. } = &self.slot;
        let cells = root.as_ref().map_or(*sequence, |root| root.extent.checksum.into());
        BuildHasherDefault::<DefaultHasher>::new().hash_one(format!("{header:?} {facts:?} {cells}"))
    }

    /// Returns the commit's sequence number, which each commit to its file increases.
    #[cfg(feature = "viewer")]
    pub fn sequence(&self) -> u64 {
        self.slot.sequence
    }

    /// Returns the file's name, for messages.
    pub fn path(&self) -> &Path {
        self.storage.path()
    }

    /// Returns the open file.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Returns the board's grid, block size and rule.
    pub fn header(&self) -> Header {
        self.slot.header
    }

    /// Returns the table of the board's two-state rule, or refuses `work` if there is none. `work`
    /// is the subject of a sentence, such as "a census".
    pub fn require_two_state_table(&self, work: &str) -> Result<RuleTable> {
        self.header().rule.require_two_state_table(self.name(), work)
    }

    /// Returns how the board is cut into blocks.
    pub fn grid(&self) -> &Grid {
        &self.slot.header.grid
    }

    /// Returns what the commit records besides its cells.
    pub fn facts(&self) -> Facts {
        self.slot.facts
    }

    /// Returns the pass that the last checkpoint recorded, if no commit has followed it.
    pub fn unfinished_pass(&self) -> Option<&Pass> {
        self.slot.unfinished.as_ref().map(|unfinished| &unfinished.pass)
    }

    /// Reads the pattern's name and comments. They are not worth failing for, so damage to them is
    /// only a warning.
    pub fn notes(&self, monitor: &dyn Monitor) -> Notes {
        let Some(extent) = &self.slot.notes else { return Notes::default() };
        // A pin does not protect the notes, so a job may have moved them since this commit.
        let moved = || {
            let page = slot::choose(&self.storage, false).ok()??.slot.notes?.page;
            twin::read(&self.storage, &Extent { page, ..*extent })
        };
        let Some(bytes) = twin::read(&self.storage, extent).or_else(moved) else {
            monitor.warn(&format!("{}: its name and comments are damaged", self.path().display()));
            return Notes::default();
        };
        Notes::decode(&bytes)
    }

    /// Returns what "the whole board" means to a user. That is all of a bounded board, and the
    /// bounding rectangle of the live cells where the board has no end. The rectangle may be empty.
    pub fn view(&self) -> Rect {
        self.grid().topology().around(self.info().bbox.unwrap_or_default())
    }

    /// Returns the number of blocks that the index lists. A scratch board that holds [`DrawnCells`]
    /// has no index, and gives an estimate that errs upwards.
    pub fn entry_count(&self) -> u64 {
        match &self.blocks {
            Blocks::Tabled { live_blocks, .. } => *live_blocks,
            Blocks::Drawn(cells) => cells.most_entries(self.grid()),
            Blocks::Indexed(index) => index.root().map_or(0, |root| root.summary.entries),
        }
    }

    /// Lists the entries in `range`, in reading order. Blank space takes no time to pass over.
    pub fn entries(&self, range: BlockRange, only: Only) -> impl Iterator<Item = Result<Entry>> {
        self.entries_or_losses(range, only)
            .map(|found| found.map_err(|loss| self.explain(loss.error)))
    }

    /// Lists entries as [`entries`](Self::entries) does, but says which area each unreadable part
    /// of the index covered, so that the caller can report it and go on.
    pub fn entries_or_losses(
        &self,
        range: BlockRange,
        only: Only,
    ) -> Box<dyn Iterator<Item = Result<Entry, Loss>> + '_> {
        match &self.blocks {
            Blocks::Indexed(index) => Box::new(index.entries(range, only)),
            // Only an index records which blocks are active.
            _ if only == Only::Active => Box::new(std::iter::empty()),
            Blocks::Tabled { table, .. } => Box::new(table.entries(range)),
            Blocks::Drawn(cells) => {
                let area = self.grid().cells_of(&range);
                let found: Box<dyn Iterator<Item = _>> =
                    match cells.check_expandable(area, cells.name()) {
                        Ok(()) => cells.entries(*self.grid(), range),
                        Err(error) => Box::new(std::iter::once(Err(error))),
                    };
                Box::new(found.map(move |found| found.map_err(|error| Loss { area, error })))
            }
        }
    }

    /// Returns the entry of a block, or `None` if the block is blank.
    pub fn entry(&self, id: BlockId) -> Result<Option<Entry>> {
        match &self.blocks {
            Blocks::Indexed(index) => index.get(id).map_err(|error| self.explain(error)),
            _ => self.entries(BlockRange::of(id), Only::All).next().transpose(),
        }
    }

    /// Lists the blocks that overlap `area` and have live cells. The area may reach beyond the
    /// board.
    pub fn live_blocks(&self, area: Rect) -> impl Iterator<Item = Result<Entry>> {
        self.entries(self.grid().blocks_over(area), Only::Live)
    }

    /// Returns the entry of a block, or `None` if the block has no live cell.
    pub fn live_block(&self, id: BlockId) -> Result<Option<Entry>> {
        Ok(self.entry(id)?.filter(|entry| entry.population > 0))
    }

    /// Returns the bytes that all the live blocks take once they are unpacked.
    pub fn live_bytes(&self) -> Result<u64> {
        self.live_blocks(self.grid().extent())
            .map(|block| Ok(block?.shape.all_bytes() as u64))
            .sum()
    }

    /// Returns the bytes that the blocks over `area` take in the file. A scratch board that holds
    /// [`DrawnCells`] in place of blocks gives an estimate of what the blocks would take.
    pub fn stored_bytes(&self, area: Rect) -> Result<u64> {
        if let Some(cells) = self.drawn_cells() {
            return cells.disk_bytes_in(area);
        }
        self.live_blocks(area).map(|block| Ok(block?.stored_bytes())).sum()
    }

    /// Returns the bytes of disk space that the file occupies and no block uses.
    pub fn spare_bytes(&self) -> Result<u64> {
        Ok(self.storage.allocated().saturating_sub(self.stored_bytes(self.grid().extent())?))
    }

    /// Reads a block, checks its checksum, and unpacks it if need be.
    pub fn read_block(&self, block: &Entry) -> Result<BlockCells<'_>> {
        #[cfg(test)]
        self.storage.effort.reads.add(&[block.id]);
        let unpack =
            |packed: &[u8]| codec::unpack(packed, block.shape.all_bytes()).map(BlockBytes::Owned);
        let bytes = match &block.stored {
            StoredCells::Nothing => {
                let BlockShape { rect, stride, .. } = block.shape;
                let mut cells = vec![0; block.shape.all_bytes()];
                if let Some(drawn) = self.drawn_cells() {
                    drawn.draw(rect, &mut cells, stride)?;
                }
                Some(BlockBytes::Owned(cells))
            }
            StoredCells::Inline { length, packed } => unpack(&packed[..usize::from(*length)]),
            StoredCells::Raw(extent) => self.read_extent(extent)?,
            StoredCells::Packed(extent, _) => {
                self.read_extent(extent)?.and_then(|packed| unpack(&packed))
            }
        };
        self.checked_cells(block, bytes)
    }

    /// Accepts `bytes` as the cells of `block`, or reports the block as damaged. `bytes` is `None`
    /// if they failed their checksum or could not be unpacked.
    pub(in crate::store) fn checked_cells(
        &self,
        block: &Entry,
        bytes: Option<BlockBytes>,
    ) -> Result<BlockCells<'_>> {
        let shape = block.shape;
        let is_clean = |bytes: &BlockBytes| {
            bytes.chunks(shape.bytes).all(|plane| shape.has_clean_padding(plane))
        };
        let all_planes = bytes.filter(is_clean).ok_or_else(|| self.damaged(block))?;
        Ok(BlockCells { all_planes, plane_bytes: shape.bytes, board: PhantomData })
    }

    /// Reads the stored bytes that `extent` points to, by mapping them or, if they are few, by
    /// copying. Returns `None` if they fail their checksum.
    pub(in crate::store) fn read_extent(&self, extent: &Extent) -> Result<Option<BlockBytes>> {
        /// Fewer bytes than this are quicker to copy than to map.
        const WORTH_MAPPING: usize = 16 << 10;
        let offset = pages::offset(extent.page);
        let length = extent.length as usize;
        let bytes = if length < WORTH_MAPPING {
            let mut bytes = vec![0; length];
            self.storage.read_at(offset, &mut bytes).map(|()| BlockBytes::Owned(bytes))
        } else {
            self.storage.map(offset, length).map(BlockBytes::Mapped)
        };
        let bytes = bytes.map_err(|error| self.explain(error))?;
        Ok(checksum::matches(&bytes, extent.checksum).then_some(bytes))
    }

    /// Fills `bytes` from byte `start` of a block that has been checked before. Returns `false` if
    /// the caller must read the whole block instead, because it is packed or its pages may have
    /// been reused.
    pub(in crate::store) fn read_again(
        &self,
        block: &Entry,
        start: usize,
        bytes: &mut [u8],
    ) -> Result<bool> {
        let StoredCells::Raw(extent) = block.stored else { return Ok(false) };
        let read = self.storage.read_at(pages::offset(extent.page) + start as u64, bytes);
        // No checksum covers a part of a block, and a job on another machine may not see our pin.
        Ok(read.is_ok() && (self.storage.is_locked() || self.is_last_commit()))
    }

    /// Returns whether this is still the file's last commit, in which case none of its pages can
    /// have been reused. Reading the first slot is enough, because every commit writes that slot
    /// first.
    fn is_last_commit(&self) -> bool {
        // A slot of version 1 starts with its sequence number.
        let within = if matches!(self.blocks, Blocks::Indexed(_)) { SEQUENCE_OFFSET } else { 0 };
        let mut sequence = [0; 8];
        self.storage.read_at(pages::offset(SLOT_PAGES[0]) + within, &mut sequence).is_ok()
            && LittleEndian::read_u64(&sequence) == self.slot.sequence
    }

    /// Starts fetching a block that will soon be read, unless the file is in memory anyway.
    pub fn prefetch(&self, block: &Entry) {
        if let Some(extent) = block.stored.extent()
            && !self.storage.is_in_memory()
        {
            self.storage.prefetch(pages::offset(extent.page), extent.length as usize);
        }
    }

    /// Reads the cells of `window`. Beyond a seam the window shows the other side of the board, and
    /// beyond a wall it shows dead cells.
    pub fn read_rect(&self, window: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(window.size());
        // A small torus shows the same block many times over, so the last block is kept.
        let mut reader = WindowReader::new(self, 1);
        reader.read(self.grid().pieces(window), &mut bitmap, Point::default())?;
        Ok(bitmap)
    }

    /// Reads the cells of `window` with their states, as [`Self::read_rect`] reads which are
    /// occupied.
    pub fn read_planes(&self, window: Rect) -> Result<Planes> {
        let mut planes = vec![Bitmap::new(window.size()); self.grid().planes()];
        // A small torus shows the same block many times over, so the last block is kept.
        let mut kept: Option<(BlockId, BlockCells)> = None;
        for piece in self.grid().pieces(window) {
            let Some(block) = self.live_block(piece.block)? else { continue };
            let cells = match kept.take() {
                Some((id, cells)) if id == block.id => cells,
                _ => self.read_block(&block)?,
            };
            for (bitmap, plane) in
                planes.iter_mut().zip(cells.all_planes().chunks(block.shape.bytes))
            {
                piece.cut_from(plane, block.shape.stride).add_to(bitmap, piece.within_window);
            }
            kept = Some((block.id, cells));
        }
        Ok(Planes(planes))
    }

    /// Returns the error for a block whose cells are not what its entry says.
    pub(in crate::store) fn damaged(&self, block: &Entry) -> Error {
        self.explain(
            Error::data(
                self.path(),
                format_args!("the cells in rectangle {} are damaged", block.shape.rect),
            )
            .because(Cause::DamagedBlock),
        )
    }

    /// Checks whether an `error` that reports damage has another cause, and returns the error to
    /// show to the user. The file may have been truncated or, if this commit is not pinned, another
    /// job may have reused its pages.
    pub fn explain(&self, error: Error) -> Error {
        if error.kind() != ErrorKind::Data || self.is_drawn_on_demand() {
            return error;
        }
        let is_overtaken = |found: &LastCommit| match found {
            // A commit that a `Trial` can still undo differs from the file's last commit, but has
            // the same sequence number. So a different number is required too.
            LastCommit::Current(chosen) => {
                chosen.slot.sequence != self.slot.sequence
                    && (chosen.slot.facts, &chosen.slot.root) != (self.slot.facts, &self.slot.root)
            }
            LastCommit::Old(commit) => commit.sequence != self.slot.sequence,
        };
        let latest = LastCommit::read(&self.storage, false).ok();
        if latest.as_ref().is_some_and(is_overtaken) {
            let is_safe = self.is_pinned && matches!(latest, Some(LastCommit::Current(_)));
            let path = self.path().display();
            let message =
                format!("{path}: in use by another job, which changed what was being read");
            return if is_safe { error } else { Error::new(ErrorKind::TryAgain, message) };
        }
        match self.storage.length() {
            Ok(length) if length < pages::offset(self.slot.pages) => self.storage.truncated(),
            _ => error,
        }
    }

    /// Lists the blocks whose rectangle of live cells overlaps `area`.
    pub fn blocks_alive_in(&self, area: Rect) -> impl Iterator<Item = Result<Entry>> {
        let misses = move |block: &Entry| block.bounds().intersection(area).is_none();
        self.live_blocks(area).filter(move |found| !found.as_ref().is_ok_and(misses))
    }

    /// Returns the smallest rectangle around the live cells that `window` shows. The window may
    /// cross a seam.
    pub fn bounds_in_window(&self, window: Rect, context: &Context) -> Result<Rect> {
        self.grid().topology().copies_in(window).try_fold(Rect::default(), |bounds, board_copy| {
            Ok(bounds.union(board_copy.motion.apply(self.bounds_within(board_copy.area, context)?)))
        })
    }

    /// Returns the smallest rectangle around the live cells of `area`, which is empty if there are
    /// none.
    pub fn bounds_within(&self, area: Rect, context: &Context) -> Result<Rect> {
        if let Some(cells) = self.drawn_cells() {
            return cells.bounds_within(area, context);
        }
        let mut bounds = Rect::default();
        for block in self.blocks_alive_in(area) {
            let around = block?.bounds();
            if area.contains(around) {
                bounds = bounds.union(around);
            } else if let Some(part) = area.intersection(around) {
                let mut rows = RowReader::new(self, part, context);
                while let Some(span) = rows.peek()? {
                    bounds = bounds.union(span.bounds().unwrap_or_default());
                    rows.advance();
                }
            }
        }
        Ok(bounds)
    }

    /// Reads a block, and also checks that its population and bounds are those of its entry, and
    /// that the rule has the state of each cell.
    pub fn read_and_compare(&self, block: &Entry) -> Result<BlockCells<'_>> {
        let cells = self.read_block(block)?;
        let shape = block.shape;
        let matches_entry =
            kernel::survey(&cells, shape.stride) == Some((block.population, block.bounds));
        let has_known_states = |at: usize| {
            let word = |plane| bits::word_at(cells.all_planes(), shape.plane(plane).start + at);
            beyond_states(shape.planes, word, self.header().rule.states()) == 0
        };
        let is_sound = matches_entry
            && (shape.planes == 1 || (0..shape.bytes).step_by(8).all(has_known_states));
        if is_sound { Ok(cells) } else { Err(self.damaged(block)) }
    }

    /// Returns the cells that a scratch board holds in place of blocks, if it holds any.
    pub fn drawn_cells(&self) -> Option<&Arc<dyn DrawnCells>> {
        if let Blocks::Drawn(cells) = &self.blocks { Some(cells) } else { None }
    }

    /// Returns whether the board holds its cells in a compact form such as a quadtree
    /// ([`DrawnCells`]), from which each block is made when it is read.
    pub fn is_drawn_on_demand(&self) -> bool {
        self.drawn_cells().is_some()
    }

    /// Returns the name that messages give to the board's cells.
    pub fn name(&self) -> &Path {
        self.drawn_cells().map_or(self.storage.name_of_contents(), |cells| cells.name())
    }
}
