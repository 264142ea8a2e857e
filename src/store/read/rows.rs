//! Reading a board in reading order, in bounded memory.
//!
//! The file holds blocks, but other formats want rows. So each row of blocks, a *band*, is copied
//! into a buffer, as many rows of cells at a time as fit in memory. If not even one row fits, the
//! buffer holds a part of one row. A block's checksum is checked when its first rows are read.
//! Empty blocks cost nothing.

use std::ops::Range;

use super::span::row_buffer_bytes;
use crate::cells::{Point, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::store::{Entry, Snapshot, Span};

/// Reads an area of a board row by row. It hands out spans, which are stretches of one row, and
/// these together hold every live cell of the area, in reading order.
pub struct RowReader<'a> {
    board: &'a Snapshot,
    area: Rect,
    /// The number of planes that are read. If it is 1, that is the plane of the occupied cells.
    planes: usize,
    /// The job's memory in bytes, of which the buffer takes a share.
    budget: u64,
    /// The rows of the current band that hold live cells.
    band: Range<i64>,
    /// The bytes in one row of the band's live blocks.
    band_stride: u64,
    /// The first cell that the next filling of the buffer will read.
    resume: Point,
    buffered: RowBuffer,
    /// The row of `buffered` that holds the stretch of cells that is handed out next.
    row: usize,
    /// The position of the stretch of cells that is handed out next, among the segments of that
    /// row.
    segment: usize,
}

/// Some rows of some blocks, side by side, with the empty blocks left out.
#[derive(Default)]
struct RowBuffer {
    /// The y coordinate of the first row.
    top: i64,
    height: usize,
    /// The bytes in one row of `cells`.
    stride: usize,
    /// The rows of each plane that is read, one plane after another.
    cells: Vec<u8>,
    segments: Vec<Segment>,
}

/// A run of neighbouring blocks in the buffer.
struct Segment {
    columns: Range<i64>,
    /// The byte at which the run starts in each row of the buffer.
    offset: usize,
}

impl<'a> RowReader<'a> {
    /// Starts reading `area` of `board`. No block outside the area is touched.
    pub fn new(board: &'a Snapshot, area: Rect, context: &Context) -> Self {
        Self {
            board,
            area,
            planes: 1,
            budget: context.memory(),
            band: area.y..area.y,
            band_stride: 0,
            resume: area.corner(),
            buffered: RowBuffer::default(),
            row: 0,
            segment: 0,
        }
    }

    /// Works like [`new`](Self::new), and reads every plane of the board at once. After
    /// [`peek`](Self::peek) has shown the occupied cells, [`current`](Self::current) shows the
    /// rest.
    pub fn of_all_planes(board: &'a Snapshot, area: Rect, context: &Context) -> Self {
        Self { planes: board.grid().planes(), ..Self::new(board, area, context) }
    }

    /// Returns the current stretch of a row without moving past it, or `None` at the end of the
    /// area.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<Span<'_>>> {
        while self.row == self.buffered.height {
            if self.resume.y == self.band.end && !self.find_band()? {
                return Ok(None);
            }
            self.fill_buffer()?;
        }
        Ok(self.current(0).within(self.area))
    }

    /// Returns one `plane` of the stretch that [`peek`](Self::peek) has shown. It may reach beyond
    /// the area.
    #[inline]
    pub fn current(&self, plane: usize) -> Span<'_> {
        let Self { row, segment, .. } = *self;
        let Segment { columns, offset } = &self.buffered.segments[segment];
        let start = Point::new(columns.start, self.buffered.top + row as i64);
        let buffer_row = plane * self.buffered.height + row;
        let cells = &self.buffered.cells[buffer_row * self.buffered.stride + offset..];
        Span::new(start, cells, (columns.end - columns.start) as usize)
    }

    /// Moves on from the stretch of a row that [`peek`](Self::peek) has shown.
    #[inline]
    pub fn advance(&mut self) {
        self.segment += 1;
        if self.segment == self.buffered.segments.len() {
            self.row += 1;
            self.segment = 0;
        }
    }

    /// Returns the part of this reader's rectangle of the board that lies in `rows`, from column
    /// `left` on.
    fn part_of_area(&self, left: i64, rows: Range<i64>) -> Rect {
        Rect::from_sides(left, rows.start, self.area.right(), rows.end.min(self.area.bottom()))
    }

    /// Moves to the next band with live cells, and returns whether there is one.
    fn find_band(&mut self) -> Result<bool> {
        let rest = self.part_of_area(self.area.x, self.resume.y..self.area.bottom());
        let Some(first) = self.board.blocks_alive_in(rest).next().transpose()? else {
            self.resume.y = self.area.bottom();
            self.band.end = self.area.bottom();
            return Ok(false);
        };
        let band = self
            .part_of_area(self.area.x, first.shape.rect.y.max(rest.y)..first.shape.rect.bottom());
        let mut live = Rect::default();
        self.band_stride = 0;
        for block in self.board.blocks_alive_in(band) {
            let block = block?;
            live = live.union(block.bounds());
            self.band_stride += block.shape.stride as u64;
        }
        self.band = live.y.max(band.y)..live.bottom().min(band.bottom());
        self.resume = Point::new(self.area.x, self.band.start);
        Ok(true)
    }

    /// Reads as much of the current band as fits in the buffer, from where the last read stopped.
    fn fill_buffer(&mut self) -> Result<()> {
        let memory =
            row_buffer_bytes(self.band_stride * self.planes as u64, self.budget) / self.planes;
        let stride = self.band_stride.min(memory as u64) as usize;
        let Point { x: left, y: top } = self.resume;
        let height = (memory / stride).min((self.band.end - top) as usize);
        let blocks = self.board.blocks_alive_in(self.part_of_area(left, self.band.clone()));

        // Empty the buffer, and size it for the rows that fit.
        let buffered = &mut self.buffered;
        buffered.top = top;
        buffered.height = height;
        buffered.stride = stride;
        buffered.segments.clear();
        let bytes = self.planes * stride * height;
        buffered.cells.reserve_exact(bytes.saturating_sub(buffered.cells.len()));
        buffered.cells.resize(bytes, 0);
        self.row = 0;
        self.segment = 0;
        self.resume = Point::new(self.area.x, top + height as i64);
        // Copy those rows from each live block. If the buffer is too narrow for all the blocks, the
        // next filling starts at the first block that was left out.
        let mut offset = 0;
        let mut buffer = Vec::new();
        for block in blocks {
            let block = block?;
            if offset + block.shape.stride > stride {
                self.resume = Point::new(block.shape.rect.x, top);
                break;
            }
            let skipped = (top - block.shape.rect.y) as usize * block.shape.stride;
            buffer.resize(height * block.shape.stride, 0);
            // A block that was checked when its first rows were read need not be read whole again.
            let mut whole = None;
            for plane in 0..self.planes {
                let start = plane * block.shape.bytes + skipped;
                if top > self.band.start && self.board.read_again(&block, start, &mut buffer)? {
                    buffered.copy_rows(&block, plane, offset, &buffer);
                    continue;
                }
                let cells = match &whole {
                    Some(cells) => cells,
                    None => whole.insert(self.board.read_block(&block)?),
                };
                let rows = &cells.all_planes()[start..];
                buffered.copy_rows(&block, plane, offset, rows);
            }
            buffered.add_segment(&block, offset);
            offset += block.shape.stride;
        }
        Ok(())
    }
}

impl RowBuffer {
    /// Copies a block's `rows` into one `plane` of the buffer, at byte `offset` of each row.
    fn copy_rows(&mut self, block: &Entry, plane: usize, offset: usize, rows: &[u8]) {
        let targets = self.cells.chunks_exact_mut(self.stride).skip(plane * self.height);
        let sources = rows.chunks_exact(block.shape.stride);
        for (target, source) in targets.take(self.height).zip(sources) {
            target[offset..][..source.len()].copy_from_slice(source);
        }
    }

    /// Records that `block` lies at byte `offset` of each row.
    fn add_segment(&mut self, block: &Entry, offset: usize) {
        let rect = block.shape.rect;
        match self.segments.last_mut() {
            Some(last) if last.columns.end == rect.x => last.columns.end = rect.right(),
            _ => self.segments.push(Segment { columns: rect.x..rect.right(), offset }),
        }
    }
}
