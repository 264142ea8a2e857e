//! A copy of a board's resident cells, from which a snapshot draws its blocks.

use std::path::Path;

use crate::cells::{Bitmap, Point, Rect, bits};
use crate::context::Context;
use crate::error::Result;
use crate::files::IN_MEMORY;
use crate::kernel::survey;
use crate::store::{BlockRange, DrawnCells, Entry, Grid};

/// One generation of a small board, which never changes.
pub struct FrozenCells {
    cells: Bitmap,
    /// The rectangle of the board that `cells` shows. Every cell outside it is dead.
    window: Rect,
    /// The entries of the blocks that have live cells, in reading order.
    entries: Vec<Entry>,
}

impl FrozenCells {
    /// Takes over `cells`, whose top-left lies at `corner` of a board on `grid`.
    pub fn new(cells: Bitmap, corner: Point, grid: &Grid) -> Self {
        let window = Rect::at(corner, cells.size());
        let mut frozen = Self { cells, window, entries: Vec::new() };
        let mut block = Vec::new();
        for id in grid.blocks_over(window).iter() {
            let shape = grid.shape(id);
            block.clear();
            block.resize(shape.bytes, 0);
            frozen.add_to(shape.rect, &mut block, shape.stride);
            if let Some((population, bounds)) = survey(&block, shape.stride) {
                frozen.entries.push(Entry { population, bounds, ..Entry::blank(id, grid) });
            }
        }
        frozen
    }

    /// Adds the live cells of `area` to `rows` of `stride` bytes.
    fn add_to(&self, area: Rect, rows: &mut [u8], stride: usize) {
        let Some(part) = area.intersection(self.window) else { return };
        let to = (part.x - area.x) as usize;
        let from = (part.x - self.window.x) as usize;
        for y in part.y..part.bottom() {
            let source = self.cells.row((y - self.window.y) as usize);
            let target = &mut rows[(y - area.y) as usize * stride..];
            bits::or_cells(target, to, source, from, part.width as usize);
        }
    }
}

impl DrawnCells for FrozenCells {
    /// Returns what messages call a board in memory.
    fn name(&self) -> &Path {
        Path::new(IN_MEMORY)
    }

    /// Returns the number of live cells.
    fn population(&self) -> u64 {
        self.entries.iter().map(Entry::population).sum()
    }

    /// Returns the smallest rectangle around the live cells.
    fn bounds(&self) -> Rect {
        self.entries.iter().map(Entry::bounds).fold(Rect::default(), Rect::union)
    }

    /// Returns the smallest rectangle around the live cells of `area`.
    fn bounds_within(&self, area: Rect, _context: &Context) -> Result<Rect> {
        let Some(part) = area.intersection(self.window) else { return Ok(Rect::default()) };
        let cells = self.cells.cut(part.shifted(-self.window.x, -self.window.y));
        Ok(cells.live_bounds().map_or(Rect::default(), |live| live.shifted(part.x, part.y)))
    }

    /// Returns the number of blocks that have live cells.
    fn most_entries(&self, _grid: &Grid) -> u64 {
        self.entries.len() as u64
    }

    /// Lists the blocks in `range` that have live cells, in reading order.
    fn entries(
        &self,
        _grid: Grid,
        range: BlockRange,
    ) -> Box<dyn Iterator<Item = Result<Entry>> + '_> {
        Box::new(self.entries.iter().filter(move |entry| range.contains(entry.id)).copied().map(Ok))
    }

    /// Adds the live cells of `area` to packed rows of `stride` bytes.
    fn draw(&self, area: Rect, cells: &mut [u8], stride: usize) -> Result<()> {
        self.add_to(area, cells, stride);
        Ok(())
    }

    /// Estimates the least disk space that `area` would take as stored blocks. A block of scattered
    /// cells packs to about a byte for each.
    fn disk_bytes_in(&self, area: Rect) -> Result<u64> {
        let in_area = |entry: &&Entry| entry.shape.rect.intersection(area).is_some();
        let bytes = |entry: &Entry| entry.population().min(entry.shape.bytes as u64);
        Ok(self.entries.iter().filter(in_area).map(bytes).sum())
    }

    /// Never fails, since the cells are few.
    fn check_expandable(&self, _area: Rect, _file: &Path) -> Result<()> {
        Ok(())
    }
}
