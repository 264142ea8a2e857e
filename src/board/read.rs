//! Reading committed cells. Every read goes through the table and is checked against it.

use std::ops::{Deref, Range};
use std::sync::Arc;

use memmap2::Mmap;

use super::table::Entry;
use super::{BlockId, BlockRange, BlockShape, BoardFile};
use crate::bits::{self, Bitmap};
use crate::error::{Error, Result};
use crate::geometry::Rect;

/// A block that holds live cells, as the table describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveBlock {
    /// Which block it is.
    pub id: BlockId,
    /// Where it lies, and how its bytes are laid out.
    pub shape: BlockShape,
    pub(super) entry: Entry,
}

impl LiveBlock {
    /// The number of its live cells.
    pub fn population(&self) -> u64 {
        self.entry.population.into()
    }

    /// The smallest rectangle around its live cells, in board coordinates.
    pub fn bounds(&self) -> Rect {
        let Self { shape: BlockShape { rect, .. }, entry, .. } = *self;
        entry.bounds.shifted(rect.x, rect.y).intersection(rect).unwrap_or(rect)
    }
}

/// A block's bytes, mapped and checked.
pub struct Window {
    mapping: Arc<Mmap>,
    bytes: Range<usize>,
}

impl Deref for Window {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.mapping[self.bytes.clone()]
    }
}

impl BoardFile {
    /// The blocks that overlap `area` and are not empty, in reading order. Empty space costs next
    /// to nothing, and `area` may reach beyond the board.
    pub fn live_blocks(&self, area: Rect) -> impl Iterator<Item = Result<LiveBlock>> {
        let grid = self.grid();
        let range = grid.blocks_over(area);
        let BlockRange { rows, columns } = range.clone();
        // Whole rows follow one another in the table, so they make one run of entries.
        let (runs, length) = if columns == grid.blocks().columns {
            (rows.start..rows.start + 1, range.count())
        } else {
            (rows, (columns.end - columns.start) as u64)
        };
        runs.flat_map(move |row| {
            let first = grid.index(BlockId { row, column: columns.start });
            self.table.entries(first..first + length)
        })
        .map(|found| {
            found.map(|(index, entry)| self.describe(index, entry)).map_err(|(_, error)| error)
        })
    }

    /// One block, or `None` if it is empty or lies outside the file.
    pub fn live_block(&self, id: BlockId) -> Result<Option<LiveBlock>> {
        self.live_blocks(self.grid().shape(id).rect).next().transpose()
    }

    pub(super) fn describe(&self, index: u64, entry: Entry) -> LiveBlock {
        let id = self.grid().id(index);
        LiveBlock { id, shape: self.grid().shape(id), entry }
    }

    /// Where a block's cells start in the file.
    pub(super) fn offset_of(&self, block: &LiveBlock) -> u64 {
        self.layout.planes.offset(block.entry.plane, self.grid().index(block.id))
    }

    /// Maps a block and checks it. The window counts against the memory budget until it is dropped.
    pub fn read_block(&self, block: &LiveBlock) -> Result<Window> {
        let mapping = self.storage.map(self.offset_of(block), block.shape.bytes)?;
        self.check(block, Window { mapping: Arc::new(mapping), bytes: 0..block.shape.bytes })
    }

    /// The same for several blocks. Neighbours in the file share a mapping, which saves system calls.
    pub fn read_blocks(&self, blocks: &[LiveBlock]) -> Result<Vec<Window>> {
        let end_of = |block: &LiveBlock| self.offset_of(block) + block.shape.bytes as u64;
        let mut windows = Vec::with_capacity(blocks.len());
        for run in blocks.chunk_by(|block, next| end_of(block) == self.offset_of(next)) {
            let start = self.offset_of(&run[0]);
            let mapping =
                Arc::new(self.storage.map(start, run.iter().map(|block| block.shape.bytes).sum())?);
            for block in run {
                let bytes =
                    (self.offset_of(block) - start) as usize..(end_of(block) - start) as usize;
                windows.push(self.check(block, Window { mapping: mapping.clone(), bytes })?);
            }
        }
        Ok(windows)
    }

    fn check(&self, block: &LiveBlock, window: Window) -> Result<Window> {
        if crc32fast::hash(&window) == block.entry.checksum {
            return Ok(window);
        }
        self.check_length()?;
        Err(Error::data(
            self.path(),
            format_args!(
                "the cells in rectangle {} are damaged; `lifeband verify` lists all damage, and \
                 `lifeband convert --rect` copies the parts that are sound",
                block.shape.rect
            ),
        ))
    }

    /// Starts fetching a block that will soon be read.
    pub fn prefetch(&self, block: &LiveBlock) {
        self.storage.prefetch(self.offset_of(block), block.shape.bytes);
    }

    /// Starts fetching several blocks, unless the file is in memory anyway.
    pub fn prefetch_all(&self, blocks: &[LiveBlock]) {
        if !self.storage.is_in_memory() {
            blocks.iter().for_each(|block| self.prefetch(block));
        }
    }

    /// The cells of `window`, which may reach beyond the board: there it shows the other side of a
    /// torus, and otherwise dead cells.
    pub fn read_rect(&self, window: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(window.size());
        // A small torus shows the same block many times over.
        let mut last: Option<(BlockId, Window)> = None;
        for overlap in self.grid().overlaps(window) {
            let Some(block) = self.live_block(overlap.block)? else { continue };
            let cells = match &mut last {
                Some((id, cells)) if *id == block.id => &*cells,
                last => &last.insert((block.id, self.read_block(&block)?)).1,
            };
            let (from, to) = (overlap.within_block, overlap.within_window);
            let rows = cells.chunks(block.shape.stride).skip(from.y as usize);
            for (y, row) in (to.y as usize..).zip(rows.take(from.height as usize)) {
                bits::or_cells(
                    bitmap.row_mut(y),
                    to.x as usize,
                    row,
                    from.x as usize,
                    from.width as usize,
                );
            }
        }
        Ok(bitmap)
    }

    /// Fails if another program has cut the file short.
    pub(super) fn check_length(&self) -> Result<()> {
        if self.storage.length()? < self.layout.file_length {
            Err(self.storage.truncated())
        } else {
            Ok(())
        }
    }
}
