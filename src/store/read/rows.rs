//! Reading a board in reading order, in bounded memory.
//!
//! The file holds blocks, and other formats want rows. So each row of blocks, a *band*, is read as
//! *slabs* of as many rows as fit in memory; where not even one row fits, a slab is part of one.
//! A block is checked whole when its first slab is read. Empty blocks cost nothing.

use std::ops::Range;

use super::span::slab_memory;
use crate::cells::{Point, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::store::{Entry, Snapshot, Span};

/// Hands out spans that hold every live cell of an area, in reading order.
pub struct Rows<'a> {
    board: &'a Snapshot,
    area: Rect,
    budget: u64,
    /// The rows of the current band that hold live cells.
    band: Range<i64>,
    /// The bytes in one row of the band's live blocks.
    band_stride: u64,
    /// Where the next slab starts.
    resume: Point,
    slab: Slab,
    /// The row and the segment of the slab that come next.
    cursor: (usize, usize),
}

/// Some rows of some blocks, side by side, with the empty blocks left out.
#[derive(Default)]
struct Slab {
    top: i64,
    height: usize,
    stride: usize,
    cells: Vec<u8>,
    segments: Vec<Segment>,
}

/// A run of neighbouring blocks.
struct Segment {
    columns: Range<i64>,
    /// Where it starts in each row of the slab.
    offset: usize,
}

impl Snapshot {
    /// Starts reading `area`. No block outside it is touched.
    pub fn rows(&self, area: Rect, context: &Context) -> Rows<'_> {
        Rows {
            board: self,
            area,
            budget: context.memory(),
            band: area.y..area.y,
            band_stride: 0,
            resume: area.corner(),
            slab: Slab::default(),
            cursor: (0, 0),
        }
    }

    /// The blocks that may have a live cell in `area`.
    pub fn blocks_alive_in(&self, area: Rect) -> impl Iterator<Item = Result<Entry>> {
        let misses = move |block: &Entry| block.bounds().intersection(area).is_none();
        self.live_blocks(area).filter(move |found| !found.as_ref().is_ok_and(misses))
    }

    /// The smallest rectangle around the live cells that `window` shows, which may cross a seam.
    pub fn bounds_in_window(&self, window: Rect, context: &Context) -> Result<Rect> {
        self.grid().topology().laps(window).try_fold(Rect::default(), |bounds, lap| {
            Ok(bounds.union(lap.motion.apply(self.bounds_within(lap.area, context)?)))
        })
    }

    /// The smallest rectangle around the live cells of `area`, which is empty if there are none.
    pub fn bounds_within(&self, area: Rect, context: &Context) -> Result<Rect> {
        match self.tree() {
            Some(tree) if area.contains(tree.bounds()) => return Ok(tree.bounds()),
            Some(tree) => return Ok(tree.cropped(area, context)?.bounds()),
            None => {}
        }
        let mut bounds = Rect::default();
        for block in self.blocks_alive_in(area) {
            let around = block?.bounds();
            if area.contains(around) {
                bounds = bounds.union(around);
            } else if let Some(part) = area.intersection(around) {
                let mut rows = self.rows(part, context);
                while let Some(span) = rows.peek()? {
                    bounds = bounds.union(span.bounds().unwrap_or_default());
                    rows.advance();
                }
            }
        }
        Ok(bounds)
    }
}

impl Rows<'_> {
    /// The current span, or `None` at the end.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<Span<'_>>> {
        while self.cursor.0 == self.slab.height {
            if self.resume.y == self.band.end && !self.find_band()? {
                return Ok(None);
            }
            self.read_slab()?;
        }
        let (row, segment) = self.cursor;
        let Segment { columns, offset } = &self.slab.segments[segment];
        let start = Point::new(columns.start, self.slab.top + row as i64);
        let cells = &self.slab.cells[row * self.slab.stride + offset..];
        Ok(Span::new(start, cells, (columns.end - columns.start) as usize).within(self.area))
    }

    /// Moves on from the span that [`peek`](Self::peek) has shown.
    #[inline]
    pub fn advance(&mut self) {
        let (row, segment) = self.cursor;
        let ends_row = segment + 1 == self.slab.segments.len();
        self.cursor = if ends_row { (row + 1, 0) } else { (row, segment + 1) };
    }

    /// The part of the area in `rows`, from column `left` on.
    fn window(&self, left: i64, rows: Range<i64>) -> Rect {
        Rect::from_sides(left, rows.start, self.area.right(), rows.end.min(self.area.bottom()))
    }

    /// Moves to the next band with live cells, if there is one.
    fn find_band(&mut self) -> Result<bool> {
        let rest = self.window(self.area.x, self.resume.y..self.area.bottom());
        let Some(first) = self.board.blocks_alive_in(rest).next().transpose()? else {
            (self.resume.y, self.band.end) = (self.area.bottom(), self.area.bottom());
            return Ok(false);
        };
        let band =
            self.window(self.area.x, first.shape.rect.y.max(rest.y)..first.shape.rect.bottom());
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

    fn read_slab(&mut self) -> Result<()> {
        let memory = slab_memory(self.band_stride, self.budget);
        let stride = self.band_stride.min(memory as u64) as usize;
        let Point { x: left, y: top } = self.resume;
        let height = (memory / stride).min((self.band.end - top) as usize);
        let blocks = self.board.blocks_alive_in(self.window(left, self.band.clone()));

        let slab = &mut self.slab;
        (slab.top, slab.height, slab.stride) = (top, height, stride);
        slab.segments.clear();
        slab.cells.reserve_exact((stride * height).saturating_sub(slab.cells.len()));
        slab.cells.resize(stride * height, 0);
        (self.cursor, self.resume) = ((0, 0), Point::new(self.area.x, top + height as i64));
        let (mut offset, mut buffer) = (0, Vec::new());
        for block in blocks {
            let block = block?;
            if offset + block.shape.stride > stride {
                self.resume = Point::new(block.shape.rect.x, top);
                break;
            }
            let skipped = (top - block.shape.rect.y) as usize * block.shape.stride;
            buffer.resize(height * block.shape.stride, 0);
            if top > self.band.start && self.board.read_again(&block, skipped, &mut buffer)? {
                slab.add(&block, offset, &buffer);
            } else {
                slab.add(&block, offset, &self.board.read_block(&block)?[skipped..]);
            }
            offset += block.shape.stride;
        }
        Ok(())
    }
}

impl Slab {
    /// Copies in a block's `rows`, to `offset` in each row of the slab.
    fn add(&mut self, block: &Entry, offset: usize, rows: &[u8]) {
        let sources = rows.chunks_exact(block.shape.stride);
        for (target, source) in self.cells.chunks_exact_mut(self.stride).zip(sources) {
            target[offset..][..source.len()].copy_from_slice(source);
        }
        let rect = block.shape.rect;
        match self.segments.last_mut() {
            Some(last) if last.columns.end == rect.x => last.columns.end = rect.right(),
            _ => self.segments.push(Segment { columns: rect.x..rect.right(), offset }),
        }
    }
}
