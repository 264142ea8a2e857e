//! How a board is cut into blocks. Block (0, 0) always starts at cell (0, 0).

use std::ops::Range;

use super::layout::PAGE;
use crate::geometry::{Edge, Point, Rect, Size};
use crate::kernel::TILE_CORE;

/// A block is one kernel tile, 120 KiB, unless the board is too thin for that.
const STANDARD_BLOCK: Size = TILE_CORE;

/// With standard blocks this is about 8,100,000 squared, which fills the 16 TiB that ext4 allows.
const MAX_BLOCKS: u64 = 1 << 26;
/// Table entries hold places within a block in 16 bits.
const MAX_BLOCK_SIDE: u64 = 1 << 15;
const MAX_BLOCK_CELLS: u64 = 1 << 20;

/// The place of a block, in blocks. Ids sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId {
    /// Counts downwards.
    pub row: i64,
    /// Counts rightwards.
    pub column: i64,
}

/// A rectangle of blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockRange {
    /// The rows of blocks.
    pub rows: Range<i64>,
    /// The columns of blocks.
    pub columns: Range<i64>,
}

impl BlockRange {
    /// Its blocks in reading order.
    pub fn iter(&self) -> impl Iterator<Item = BlockId> + use<> {
        let columns = self.columns.clone();
        self.rows
            .clone()
            .flat_map(move |row| columns.clone().map(move |column| BlockId { row, column }))
    }

    /// The number of blocks.
    pub fn count(&self) -> u64 {
        let length = |range: &Range<i64>| (range.end - range.start).max(0) as u64;
        length(&self.rows).saturating_mul(length(&self.columns))
    }

    /// Whether `id` is one of its blocks.
    pub fn contains(&self, id: BlockId) -> bool {
        self.rows.contains(&id.row) && self.columns.contains(&id.column)
    }
}

/// Where a block lies and how its bytes are laid out. Blocks on a board's last row and column
/// are cut to the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape {
    /// Its cells, in board coordinates.
    pub rect: Rect,
    /// The bytes in a row: whole 64-bit words.
    pub stride: usize,
    /// The bytes in the block: its rows, then zeros up to a whole page.
    pub bytes: usize,
}

impl BlockShape {
    fn new(rect: Rect) -> Self {
        let stride = rect.width.div_ceil(64) as usize * 8;
        Self { rect, stride, bytes: (stride * rect.height as usize).next_multiple_of(PAGE) }
    }
}

/// The part of a window on the board that one block supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// The block.
    pub block: BlockId,
    /// The cells, counted from the block's top-left.
    pub within_block: Rect,
    /// Where they appear, counted from the window's top-left.
    pub within_window: Point,
}

/// The stored area of a board, its blocks and its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    extent: Rect,
    block: Size,
    edge: Edge,
}

impl Grid {
    /// The grid for a new board. A bounded one is exactly `area`, which must start at 0,0; a
    /// growing one is whole blocks that cover it. The error says what limit `area` passes.
    pub fn covering(area: Rect, edge: Edge) -> Result<Self, String> {
        if edge == Edge::Grow {
            return Self::growing(area, STANDARD_BLOCK);
        }
        // A thin board gets long blocks, so that they are still worth a read of their own.
        let Size { width, height } = STANDARD_BLOCK;
        let (columns, rows) =
            (area.width.clamp(1, 1 << 40).next_multiple_of(64), area.height.max(1));
        let wide = width * (height / rows).clamp(1, MAX_BLOCK_SIDE / width);
        let tall = height * (width / columns).max(1);
        Self::new(area, Size::new(wide.min(columns), tall.min(rows)), edge)
    }

    /// The least grid of such blocks that covers `area` on the infinite plane.
    pub fn growing(area: Rect, block: Size) -> Result<Self, String> {
        let area = Rect { width: area.width.max(1), height: area.height.max(1), ..area };
        if !area.is_in_range() {
            return Self::new(area, block, Edge::Grow);
        }
        let plane = Self { extent: area, block, edge: Edge::Grow };
        Self::new(plane.cells_of(&plane.blocks()), block, Edge::Grow)
    }

    /// Checks a geometry, from a caller or from a file.
    pub fn new(extent: Rect, block: Size, edge: Edge) -> Result<Self, String> {
        let grid = Self { extent, block, edge };
        let size = extent.size();
        let sides = 1..=MAX_BLOCK_SIDE;
        if !sides.contains(&block.width)
            || !sides.contains(&block.height)
            || !block.width.is_multiple_of(64)
            || block.width * block.height > MAX_BLOCK_CELLS
        {
            return Err(format!("blocks of {block} cells are not possible"));
        }
        if extent.is_empty() {
            return Err(format!("a board of {size} has no cells"));
        }
        if !extent.is_in_range() {
            return Err("its cells lie too close to the limit of coordinates, which is 2^60".into());
        }
        if grid.blocks().count() > MAX_BLOCKS {
            return Err(format!(
                "a board of {size} is too large: the limit is 2^26 blocks, or about 8100000x8100000"
            ));
        }
        let anchored = match edge {
            Edge::Grow => grid.cells_of(&grid.blocks()) == extent,
            Edge::Dead | Edge::Torus => extent.corner() == Point::default(),
        };
        if anchored { Ok(grid) } else { Err(format!("a {edge} board cannot cover {extent}")) }
    }

    /// The cells that the file has room for.
    pub fn extent(&self) -> Rect {
        self.extent
    }

    /// The size of a whole block.
    pub fn block_size(&self) -> Size {
        self.block
    }

    /// The bytes in a whole block.
    pub fn block_bytes(&self) -> usize {
        BlockShape::new(Rect::at(Point::default(), self.block)).bytes
    }

    /// What lies beyond the sides.
    pub fn edge(&self) -> Edge {
        self.edge
    }

    /// The blocks that the file has room for.
    pub fn blocks(&self) -> BlockRange {
        self.blocks_over(self.extent)
    }

    /// The stored blocks that hold any cell of `area`.
    pub fn blocks_over(&self, area: Rect) -> BlockRange {
        let Some(area) = area.intersection(self.extent) else {
            return BlockRange { rows: 0..0, columns: 0..0 };
        };
        let first = self.block_at(area.corner());
        let last = self.block_at(Point::new(area.right() - 1, area.bottom() - 1));
        BlockRange { rows: first.row..last.row + 1, columns: first.column..last.column + 1 }
    }

    /// The block that holds a cell.
    pub fn block_at(&self, cell: Point) -> BlockId {
        BlockId {
            row: cell.y.div_euclid(self.block.height as i64),
            column: cell.x.div_euclid(self.block.width as i64),
        }
    }

    /// The cells of some blocks.
    pub fn cells_of(&self, BlockRange { rows, columns }: &BlockRange) -> Rect {
        let (width, height) = (self.block.width as i64, self.block.height as i64);
        let (mut right, mut bottom) = (columns.end * width, rows.end * height);
        if self.edge != Edge::Grow {
            (right, bottom) = (right.min(self.extent.right()), bottom.min(self.extent.bottom()));
        }
        Rect::from_sides(columns.start * width, rows.start * height, right, bottom)
    }

    /// The place and layout of a block. On the infinite plane it need not be a stored one.
    pub fn shape(&self, BlockId { row, column }: BlockId) -> BlockShape {
        BlockShape::new(
            self.cells_of(&BlockRange { rows: row..row + 1, columns: column..column + 1 }),
        )
    }

    /// The position of a stored block in reading order.
    pub(super) fn index(&self, id: BlockId) -> u64 {
        let BlockRange { rows, columns } = self.blocks();
        ((id.row - rows.start) * (columns.end - columns.start) + id.column - columns.start) as u64
    }

    /// The stored block at a position in reading order.
    pub(super) fn id(&self, index: u64) -> BlockId {
        let BlockRange { rows, columns } = self.blocks();
        let (index, across) = (index as i64, columns.end - columns.start);
        BlockId { row: rows.start + index / across, column: columns.start + index % across }
    }

    /// What a window on the board shows, block by block. It wraps round a torus as often as it takes,
    /// and shows nothing past a dead edge.
    pub fn overlaps(&self, window: Rect) -> impl Iterator<Item = Overlap> + use<> {
        let columns = self.spans(window.x..window.right(), self.extent.width, self.block.width);
        let rows = self.spans(window.y..window.bottom(), self.extent.height, self.block.height);
        rows.flat_map(move |y| {
            columns.clone().map(move |x| Overlap {
                block: BlockId { row: y.block, column: x.block },
                within_block: Rect::new(x.offset, y.offset, x.length, y.length),
                within_window: Point::new(x.start - window.x, y.start - window.y),
            })
        })
    }

    /// The areas of the board that a window shows, each once: up to four if it crosses the seams of
    /// a torus, and otherwise the window itself.
    pub fn unwrap_window(&self, window: Rect) -> impl Iterator<Item = Rect> + use<> {
        let (Self { extent, edge, .. }, mut window) = (*self, window);
        let (width, height) = (extent.width as i64, extent.height as i64);
        if edge == Edge::Torus {
            let size = Size::new(window.width.min(extent.width), window.height.min(extent.height));
            window =
                Rect::at(Point::new(window.x.rem_euclid(width), window.y.rem_euclid(height)), size);
        }
        let turns = [(0, 0), (-width, 0), (0, -height), (-width, -height)];
        let turns = turns.into_iter().take(if edge == Edge::Torus { 4 } else { 1 });
        turns.filter_map(move |(dx, dy)| match edge {
            Edge::Grow => Some(window),
            Edge::Dead | Edge::Torus => window.shifted(dx, dy).intersection(extent),
        })
    }

    /// Cuts one axis of a window at block boundaries and at the torus's seam.
    fn spans(
        &self,
        window: Range<i64>,
        side: u64,
        block: u64,
    ) -> impl Iterator<Item = Span> + Clone + use<> {
        let (edge, side, block) = (self.edge, side as i64, block as i64);
        let mut rest =
            if edge == Edge::Dead { window.start.max(0)..window.end.min(side) } else { window };
        std::iter::from_fn(move || {
            let start = (!rest.is_empty()).then_some(rest.start)?;
            let (place, to_seam) = match edge {
                Edge::Torus => (start.rem_euclid(side), side - start.rem_euclid(side)),
                Edge::Dead | Edge::Grow => (start, i64::MAX),
            };
            let offset = place.rem_euclid(block);
            let length = (block - offset).min(to_seam).min(rest.end - start);
            rest.start += length;
            Some(Span { start, length: length as u64, block: place.div_euclid(block), offset })
        })
    }
}

/// A stretch of one axis that lies within one block.
#[derive(Clone, Copy)]
struct Span {
    start: i64,
    length: u64,
    block: i64,
    offset: i64,
}
