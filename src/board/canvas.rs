//! Painting the cells of a new board, in any order and in bounded memory.
//!
//! Cells collect in *strips*, each a few rows of one block, and go straight to the first plane,
//! where a new file's holes read as dead cells. The strips form a direct-mapped cache with room for
//! the whole width of the board, so cells that come in reading order are written exactly once.
//! Only when all is painted do the blocks get their checksums and enter the table.

use std::ops::Range;

use rayon::prelude::*;

use super::block_set::BlockSet;
use super::layout::Side;
use super::span::strip_memory;
use super::table::Entry;
use super::{BlockId, BoardFile, Change, Destination, Header, Span};
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::kernel;

/// How many blocks the threads share out at a time.
const BATCH_BLOCKS: usize = 1024;

/// A new board whose cells are being brought to life.
pub struct Canvas {
    plane: Plane,
    strips: Vec<Strip>,
    strip_height: usize,
    /// The blocks in a row of the grid.
    columns: i64,
}

/// The first plane of the board, and which of its blocks are no longer holes.
struct Plane {
    board: BoardFile,
    written: BlockSet,
    read_back: Vec<u8>,
}

#[derive(Default)]
struct Strip {
    /// The block, and the row of it at which the strip starts.
    place: Option<(BlockId, usize)>,
    stride: usize,
    cells: Vec<u8>,
    /// The bytes that may not be zero. Only they are written, so a lone cell costs one row.
    painted: Range<usize>,
}

impl Canvas {
    /// Starts an empty, unpublished board. Fails at once if `bytes` of cells will not fit there.
    pub fn new(
        destination: Destination,
        header: Header,
        bytes: u64,
        context: &Context,
    ) -> Result<Self> {
        let board = BoardFile::create(destination, header, context)?;
        board.storage.require_space(bytes)?;
        let (block, columns) = (header.grid.block_size(), header.grid.blocks().columns);
        let (stride, columns) = (block.width / 8, columns.end - columns.start);
        let row_bytes = stride * columns as u64;
        let memory = strip_memory(row_bytes, context.memory()) as u64;
        let strips_per_block = block.height.div_ceil((memory / row_bytes).max(1));
        let strip_height = block.height.div_ceil(strips_per_block);
        let all_strips = header.grid.blocks().count() * strips_per_block;
        let slots = all_strips.min(memory / (stride * strip_height));
        let strips = (0..slots).map(|_| Strip::default()).collect();
        let plane = Plane { board, written: BlockSet::new(header.grid), read_back: Vec::new() };
        Ok(Self { plane, strips, strip_height: strip_height as usize, columns })
    }

    /// Adds the live cells of `span`, which must lie on the board.
    #[inline]
    pub fn paint(&mut self, span: Span) -> Result<()> {
        let grid = self.plane.board.grid();
        debug_assert!(grid.extent().contains(span.rect()));
        let (size, mut id) = (grid.block_size(), grid.block_at(span.start));
        let mut x = (span.start.x - id.column * size.width as i64) as usize;
        let y = (span.start.y - id.row * size.height as i64) as usize;
        let (tier, row) = (y / self.strip_height, y % self.strip_height);

        let tiers = (size.height as usize).div_ceil(self.strip_height) as i64;
        let number = (id.row * tiers + tier as i64).wrapping_mul(self.columns);
        let mut slot = number.wrapping_add(id.column).rem_euclid(self.strips.len() as i64) as usize;
        let mut done = 0;
        while done < span.length {
            let piece = span.slice(done..span.length.min(done + size.width as usize - x));
            if !piece.is_dead() {
                let strip = &mut self.strips[slot];
                if strip.place != Some((id, y - row)) {
                    self.plane.store(strip)?;
                    strip.place = Some((id, y - row));
                    strip.stride = self.plane.board.grid().shape(id).stride;
                    strip.cells.resize(size.width as usize / 8 * self.strip_height, 0);
                }
                piece.or_into(strip.row_mut(row), x);
            }
            (done, x, id.column) = (done + piece.length, 0, id.column + 1);
            slot = if slot + 1 == self.strips.len() { 0 } else { slot + 1 };
        }
        Ok(())
    }

    /// The board, committed at `generation` and not yet published.
    pub fn finish(self, generation: u64, context: &Context) -> Result<BoardFile> {
        let Self { mut plane, strips, .. } = self;
        for mut strip in strips {
            plane.store(&mut strip)?;
        }
        let Plane { mut board, written, .. } = plane;
        let bytes = written.iter().map(|id| board.grid().shape(id).bytes as u64).sum();
        context.monitor().begin("indexing", bytes, Unit::Bytes);
        let mut blocks = written.iter().peekable();
        while blocks.peek().is_some() {
            let batch: Vec<BlockId> = blocks.by_ref().take(BATCH_BLOCKS).collect();
            let enter = |cells: &mut Vec<u8>, &id: &BlockId| {
                context.monitor().advance(board.grid().shape(id).bytes as u64);
                board.survey_first_plane(id, cells)
            };
            let changes: Result<Vec<Change>> =
                context.in_pool(|| batch.par_iter().map_init(Vec::new, enter).collect());
            board.record(&changes?)?;
        }
        board.commit(generation)?;
        Ok(board)
    }
}

impl Strip {
    #[inline]
    fn row_mut(&mut self, row: usize) -> &mut [u8] {
        let bytes = row * self.stride..(row + 1) * self.stride;
        self.painted = match self.painted.is_empty() {
            true => bytes.clone(),
            false => self.painted.start.min(bytes.start)..self.painted.end.max(bytes.end),
        };
        &mut self.cells[bytes]
    }
}

impl Plane {
    /// Adds a strip's cells to those in the file, and leaves the strip blank.
    fn store(&mut self, strip: &mut Strip) -> Result<()> {
        let Some((id, top)) = strip.place.take() else { return Ok(()) };
        let painted = std::mem::take(&mut strip.painted);
        let offset =
            self.board.first_plane_offset(id) + (top * strip.stride + painted.start) as u64;
        let cells = &mut strip.cells[painted];
        if !self.written.insert(id) {
            self.read_back.resize(cells.len(), 0);
            self.board.storage.read_at(offset, &mut self.read_back)?;
            cells.iter_mut().zip(&self.read_back).for_each(|(new, old)| *new |= old);
        }
        self.board.storage.write_at(offset, cells)?;
        cells.fill(0);
        Ok(())
    }
}

impl BoardFile {
    fn first_plane_offset(&self, id: BlockId) -> u64 {
        self.layout.planes.offset(Side::First, self.grid().index(id))
    }

    /// The change that enters a painted block in the table. `cells` is only a buffer.
    fn survey_first_plane(&self, id: BlockId, cells: &mut Vec<u8>) -> Result<Change> {
        let shape = self.grid().shape(id);
        cells.resize(shape.bytes, 0);
        self.storage.read_at(self.first_plane_offset(id), cells)?;
        let entry = kernel::survey(cells, shape.stride).map(|(population, bounds)| Entry {
            plane: Side::First,
            checksum: crc32fast::hash(cells),
            population,
            bounds,
        });
        Ok(Change { index: self.grid().index(id), entry })
    }
}
