//! How a board is cut into blocks. Block (0, 0) always starts at cell (0, 0).

use std::ops::Range;

use crate::cells::bits::word_at;
use crate::cells::{Axis, Bitmap, Edge, Excerpt, Motion, Orientation, Point, Rect, Size, Topology};
use crate::store::PAGE;

/// The usual size of a block, which takes 120 KiB. With the margins that a block is stepped with,
/// its width is a whole number of vectors on every instruction set.
const STANDARD_BLOCK: Size = Size::new(960, 1024);

/// The longest side of a block. The index holds places within a block in 16 bits.
const MAX_BLOCK_SIDE: u64 = 1 << 15;
/// The most cells in a block.
const MAX_BLOCK_CELLS: u64 = 1 << 20;

/// The place of a block, in blocks. Ids sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId {
    /// The row of blocks, counted downwards.
    pub row: i64,
    /// The column of blocks, counted rightwards.
    pub column: i64,
}

/// A rectangle of blocks.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct BlockRange {
    /// The rows of blocks.
    pub rows: Range<i64>,
    /// The columns of blocks.
    pub columns: Range<i64>,
}

impl BlockRange {
    /// Lists the blocks in reading order.
    pub fn iter(&self) -> impl Iterator<Item = BlockId> + use<> {
        let columns = self.columns.clone();
        self.rows
            .clone()
            .flat_map(move |row| columns.clone().map(move |column| BlockId { row, column }))
    }

    /// Returns the block that is number `n` in reading order.
    pub fn nth(&self, n: u64) -> BlockId {
        let width = (self.columns.end - self.columns.start) as u64;
        BlockId {
            row: self.rows.start + (n / width) as i64,
            column: self.columns.start + (n % width) as i64,
        }
    }

    /// Returns the number of blocks.
    pub fn count(&self) -> u64 {
        let length = |range: &Range<i64>| (range.end - range.start).max(0) as u64;
        length(&self.rows).saturating_mul(length(&self.columns))
    }

    /// Returns the range that holds just one block.
    pub fn of(BlockId { row, column }: BlockId) -> Self {
        Self { rows: row..row + 1, columns: column..column + 1 }
    }

    /// Returns the smallest range that holds both ranges. An empty range adds nothing.
    pub fn union(&self, other: &Self) -> Self {
        let hull = |a: &Range<i64>, b: &Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        match (self.count(), other.count()) {
            (0, _) => other.clone(),
            (_, 0) => self.clone(),
            _ => Self {
                rows: hull(&self.rows, &other.rows),
                columns: hull(&self.columns, &other.columns),
            },
        }
    }

    /// Returns whether the two ranges have a block in common.
    pub fn meets(&self, other: &Self) -> bool {
        let meet = |a: &Range<i64>, b: &Range<i64>| a.start.max(b.start) < a.end.min(b.end);
        meet(&self.rows, &other.rows) && meet(&self.columns, &other.columns)
    }

    /// Returns whether `id` is one of the range's blocks.
    pub fn contains(&self, id: BlockId) -> bool {
        self.rows.contains(&id.row) && self.columns.contains(&id.column)
    }
}

/// Where a block lies and how its bytes are laid out. Blocks on a board's last row and column
/// are cut to the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape {
    /// The block's cells, in board coordinates.
    pub rect: Rect,
    /// The bytes in a row, which is a whole number of 64-bit words.
    pub stride: usize,
    /// The bytes in one plane of the block: its rows, then zeros up to a whole page.
    pub bytes: usize,
    /// The number of [planes](crate::cells::planes), which follow one another. Two states take one.
    pub planes: usize,
}

impl BlockShape {
    /// Works out the layout in bytes of the block that covers `rect`.
    fn new(rect: Rect, planes: usize) -> Self {
        let stride = rect.width.div_ceil(64) as usize * 8;
        Self { rect, stride, bytes: (stride * rect.height as usize).next_multiple_of(PAGE), planes }
    }

    /// Returns the layout of `cells`, which are one plane of `rect`.
    pub fn of_bitmap(rect: Rect, cells: &Bitmap) -> Self {
        Self { rect, stride: cells.stride(), bytes: cells.bytes().len(), planes: 1 }
    }

    /// Returns the bytes in all of the block's planes.
    pub fn all_bytes(&self) -> usize {
        self.planes * self.bytes
    }

    /// Returns where one plane lies among the bytes of all the block's planes.
    pub fn plane(&self, plane: usize) -> Range<usize> {
        plane * self.bytes..(plane + 1) * self.bytes
    }

    /// Returns whether the bits of one plane's `cells` that stand for no cell are all zero, as
    /// every reader assumes.
    pub fn has_clean_padding(&self, cells: &[u8]) -> bool {
        let (rows, rest) = cells.split_at(self.stride * self.rect.height as usize);
        let in_last_word = self.rect.width % 64;
        let is_clean = |row: &[u8]| word_at(row, self.stride - 8) >> in_last_word == 0;
        rest.iter().fold(0, |bits, byte| bits | byte) == 0
            && (in_last_word == 0 || rows.chunks(self.stride).all(is_clean))
    }
}

/// The part of a window that one block supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowPiece {
    /// The block that supplies the cells.
    pub block: BlockId,
    /// The cells, counted from the block's top-left.
    pub within_block: Rect,
    /// The top-left of where the cells appear, counted from the window's top-left.
    pub within_window: Point,
    /// How the cells are turned where they appear.
    pub orientation: Orientation,
}

impl WindowPiece {
    /// Returns the rectangle in which the piece appears, counted from the window's top-left.
    pub fn place(&self) -> Rect {
        Rect::at(self.within_window, self.orientation.size_of(self.within_block.size()))
    }

    /// Returns the part of the piece that appears in `area` of the window.
    pub fn within(&self, area: Rect) -> Option<Self> {
        self.taken_from(self.motion().inverse().apply(area))
    }

    /// Returns the part of the piece that comes from `area` of the block.
    pub fn taken_from(&self, area: Rect) -> Option<Self> {
        let part = self.within_block.intersection(area)?;
        Some(Self {
            within_block: part,
            within_window: self.motion().apply(part).corner(),
            ..*self
        })
    }

    /// Cuts the piece out of its block's `cells`, turned as it appears in the window.
    pub fn cut_from<'a>(&self, cells: &'a [u8], stride: usize) -> Excerpt<'a> {
        Excerpt::new(cells, stride, self.within_block).turned(self.orientation)
    }

    /// Returns the motion that takes a place in the block to its place in the window.
    fn motion(&self) -> Motion {
        Motion::taking(self.within_block, self.orientation, self.within_window)
    }
}

/// How a board is cut into blocks: its size, the way that its edges join, and the size of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    topology: Topology,
    block: Size,
    /// The number of planes in each block.
    planes: usize,
}

impl Grid {
    /// Returns the grid for a new two-state board. An endless side of `size` is ignored. The error
    /// says which limit the size exceeds.
    #[cfg(test)]
    pub fn standard(joining: impl Into<crate::cells::Joining>, size: Size) -> Result<Self, String> {
        Self::for_planes(Topology::new(joining, size)?, 1)
    }

    /// Returns the grid for a new board whose cells take this many `planes`.
    pub fn for_planes(topology: Topology, planes: usize) -> Result<Self, String> {
        // A block of many planes has fewer rows, so that it takes about as much memory as any
        // other.
        let width = STANDARD_BLOCK.width;
        let height = match planes {
            1 => STANDARD_BLOCK.height,
            2..=4 => STANDARD_BLOCK.height / 2,
            _ => STANDARD_BLOCK.height / 4,
        };
        // A thin board gets long blocks, so that they are still worth a read of their own.
        let extent = topology.extent();
        let columns = extent.width.next_multiple_of(64);
        let rows = extent.height;
        let wide = width * (height / rows).clamp(1, MAX_BLOCK_SIDE / width);
        let tall = height * (width / columns).max(1);
        Ok(Self::new(topology, Size::new(wide.min(columns), tall.min(rows)))?.with_planes(planes))
    }

    /// Makes a grid with blocks of size `block`, or says why that size is not possible.
    pub fn new(topology: Topology, block: Size) -> Result<Self, String> {
        let sides = 1..=MAX_BLOCK_SIDE;
        let is_possible = sides.contains(&block.width)
            && sides.contains(&block.height)
            && block.width.is_multiple_of(64)
            && block.width * block.height <= MAX_BLOCK_CELLS;
        if is_possible {
            Ok(Self { topology, block, planes: 1 })
        } else {
            Err(format!("blocks of {block} cells are not possible"))
        }
    }

    /// Returns this grid with another number of planes in each block.
    pub(super) fn with_planes(self, planes: usize) -> Self {
        Self { planes, ..self }
    }

    /// Returns the number of [planes](crate::cells::planes) in each block.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// Returns the board's surface, with the way that its edges join.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// Returns the rectangle of all the board's cells.
    pub fn extent(&self) -> Rect {
        self.topology.extent()
    }

    /// Returns what lies beyond the board's sides.
    pub fn edge(&self) -> Edge {
        self.topology.edge()
    }

    /// Returns the size of a block that is not cut short by the board's side.
    pub fn block_size(&self) -> Size {
        self.block
    }

    /// Returns the bytes in all planes of a block that is not cut short by the board's side.
    pub fn block_bytes(&self) -> usize {
        BlockShape::new(Rect::at(Point::default(), self.block), self.planes).all_bytes()
    }

    /// Returns all the board's blocks. On the infinite plane they reach past the last coordinates
    /// by as far as life can travel in one pass, so that life out there is found and refused, and
    /// not dropped.
    pub fn blocks(&self) -> BlockRange {
        self.blocks_over(self.extent().inflated(super::slot::MAX_DEPTH))
    }

    /// Returns the blocks that hold any cell of `area`.
    pub fn blocks_over(&self, area: Rect) -> BlockRange {
        let Some(area) = self.topology.clip(area) else {
            return BlockRange { rows: 0..0, columns: 0..0 };
        };
        let first = self.block_at(area.corner());
        let last = self.block_at(Point::new(area.right() - 1, area.bottom() - 1));
        BlockRange { rows: first.row..last.row + 1, columns: first.column..last.column + 1 }
    }

    /// Lists the blocks of `range` that lie within `reach` cells of `area`, across seams too. A
    /// block may be listed twice.
    pub fn blocks_near(
        &self,
        area: Rect,
        reach: u64,
        range: &BlockRange,
    ) -> impl Iterator<Item = BlockId> {
        let areas = self.topology().areas(area.inflated(reach));
        areas.flat_map(|area| self.blocks_over(area).iter()).filter(|&id| range.contains(id))
    }

    /// Returns the block that holds a cell.
    pub fn block_at(&self, cell: Point) -> BlockId {
        BlockId {
            row: cell.y.div_euclid(self.block.height as i64),
            column: cell.x.div_euclid(self.block.width as i64),
        }
    }

    /// Returns the rectangle of cells that a range of blocks covers.
    pub fn cells_of(&self, BlockRange { rows, columns }: &BlockRange) -> Rect {
        let (width, height) = (self.block.width as i64, self.block.height as i64);
        let bounded = self.topology.size();
        // A side of 0 has no end.
        let cut = |end: i64, side: u64| if side == 0 { end } else { end.min(side as i64) };
        let right = cut(columns.end * width, bounded.width);
        let bottom = cut(rows.end * height, bounded.height);
        Rect::from_sides(columns.start * width, rows.start * height, right, bottom)
    }

    /// Returns an upper limit on the blocks that must be read for a window of `size`, wherever the
    /// window lies and however the seams cut and turn it.
    pub fn most_blocks_under(&self, size: Size) -> u64 {
        let sides = self.extent().size();
        let period = self.topology.period();
        let may_swap = self.topology.turns().any(|turn| turn.swaps_axes);
        let along = |axis: Axis| {
            let block = if may_swap {
                self.block.width.min(self.block.height)
            } else {
                axis.of(self.block)
            };
            let length = axis.of(size);
            let side = axis.of(sides);
            // The window shows several copies of the board, and each copy may begin and end with a
            // single cell of a block.
            let copies = length.div_ceil(side) + 1;
            let blocks = (length.saturating_sub(2 * copies) / block + 2 * copies).min(length);
            let different_copies =
                if axis.of(period) == 0 { copies } else { axis.of(period) / side };
            blocks.min(different_copies.saturating_mul(side.div_ceil(block)))
        };
        along(Axis::X).saturating_mul(along(Axis::Y)).min(self.blocks().count())
    }

    /// Returns the place and layout of a block.
    pub fn shape(&self, id: BlockId) -> BlockShape {
        BlockShape::new(self.cells_of(&BlockRange::of(id)), self.planes)
    }

    /// Lists what a window shows, block by block.
    pub fn pieces(&self, window: Rect) -> impl Iterator<Item = WindowPiece> + use<> {
        let grid = *self;
        self.topology.copies_in(window).flat_map(move |board_copy| {
            grid.blocks_over(board_copy.area).iter().filter_map(move |block| {
                let rect = grid.shape(block).rect;
                let part = rect.intersection(board_copy.area)?;
                Some(WindowPiece {
                    block,
                    within_block: part.shifted(-rect.x, -rect.y),
                    within_window: board_copy
                        .motion
                        .apply(part)
                        .shifted(-window.x, -window.y)
                        .corner(),
                    orientation: board_copy.motion.orientation,
                })
            })
        })
    }
}
