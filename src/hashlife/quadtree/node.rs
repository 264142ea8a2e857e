//! One square of the quadtree, with its measurements.

use byteorder::{ByteOrder, LittleEndian};

use crate::cells::{Point, Rect};

/// The level of a leaf, which is 8 cells square.
pub const LEAF_LEVEL: u32 = 3;
/// The level of the largest square, whose side is the whole range of coordinates.
pub const MAX_LEVEL: u32 = 61;
/// The level of a node that is 64 cells square. The cost of expanding a tree is measured in such
/// nodes. Names in this module call them `tiles`, which have nothing to do with a kernel's tiles.
pub const TILE_LEVEL: u32 = 6;
/// The number of bytes that an encoded node takes.
pub const NODE_BYTES: usize = 88;

/// One square of a quadtree, with measurements of its live cells. A leaf holds 8 by 8 cells, and a
/// branch refers to its four quarters.
#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The side of the square is 2 to this power.
    pub level: u32,
    /// A leaf's cells, a byte for each row; or a branch's four node numbers, in reading order.
    pub(super) content: u128,
    pub population: u128,
    /// The smallest rectangle around the live cells, counted from the node's top-left.
    pub bounds: Rect,
    /// How many of the node's squares of 64 by 64 cells hold live cells.
    pub tiles: u64,
    /// How many rows of the node's leaves hold live cells. Each is a byte that a block cannot pack
    /// away.
    pub live_bytes: u64,
    /// Whether the node is a quarter of a later node.
    pub is_used: bool,
}

impl Node {
    /// Makes a leaf from its `cells`, which have a byte for each row.
    pub fn leaf(cells: u64) -> Self {
        let columns = cells.to_le_bytes().iter().fold(0, |columns, row| columns | row);
        let bounds = Rect::from_sides(
            columns.trailing_zeros().into(),
            (cells.trailing_zeros() / 8).into(),
            (8 - columns.leading_zeros()).into(),
            (8 - cells.leading_zeros() / 8).into(),
        );
        let tiles = (cells != 0).into();
        let content = cells.into();
        let population = cells.count_ones().into();
        let live_bytes = cells.to_le_bytes().iter().filter(|&&row| row != 0).count() as u64;
        Self { level: LEAF_LEVEL, content, population, bounds, tiles, live_bytes, is_used: false }
    }

    /// Makes a branch without measurements. The caller must then [include](Self::include) each
    /// quarter.
    pub fn branch(level: u32, quarters: [u32; 4]) -> Self {
        let content = quarters.iter().rfold(0, |all, &number| all << 32 | u128::from(number));
        Self { level, content, ..Self::default() }
    }

    /// Adds the measurements of a quarter that lies at `offset`.
    pub fn include(&mut self, quarter: &Self, offset: Point) {
        self.bounds = self.bounds.union(quarter.bounds.shifted(offset.x, offset.y));
        self.population += quarter.population;
        self.live_bytes = self.live_bytes.saturating_add(quarter.live_bytes);
        self.tiles = match self.level {
            ..=TILE_LEVEL => self.tiles.max(quarter.tiles),
            _ => self.tiles.saturating_add(quarter.tiles),
        };
    }

    /// Returns a leaf's 8 by 8 cells, as one byte for each row from the top down.
    pub fn leaf_rows(&self) -> [u8; 8] {
        (self.content as u64).to_le_bytes()
    }

    /// Returns the numbers of a branch's quarters, in reading order. An empty quarter may be 0.
    pub fn numbers(&self) -> [u32; 4] {
        [0, 32, 64, 96].map(|shift| (self.content >> shift) as u32)
    }

    /// Lists the number and the offset of each quarter of a branch, except those whose number is 0.
    pub fn quarters(&self) -> impl Iterator<Item = (u32, Point)> + use<> {
        let numbers = self.numbers();
        let half = 1 << (self.level - 1);
        let quarter = move |index: i64| {
            (numbers[index as usize], Point::new(index % 2 * half, index / 2 * half))
        };
        (0..4).map(quarter).filter(|&(number, _)| number != 0)
    }

    /// Writes the node to the first [`NODE_BYTES`] of `bytes`, the form in which it is cached and
    /// kept in a scratch file.
    pub fn encode(&self, bytes: &mut [u8]) {
        let Rect { x, y, width, height } = self.bounds;
        let tag = u64::from(self.level) | u64::from(self.is_used) << 32;
        let numbers = [tag, self.tiles, self.live_bytes, x as u64, y as u64, width, height];
        LittleEndian::write_u128(&mut bytes[..16], self.content);
        LittleEndian::write_u128(&mut bytes[16..32], self.population);
        LittleEndian::write_u64_into(&numbers, &mut bytes[32..NODE_BYTES]);
    }

    /// Reads a node that [`Self::encode`] wrote at the start of `bytes`.
    pub fn decode(bytes: &[u8]) -> Self {
        let mut numbers = [0; 7];
        LittleEndian::read_u64_into(&bytes[32..NODE_BYTES], &mut numbers);
        let [tag, tiles, live_bytes, x, y, width, height] = numbers;
        let bounds = Rect::new(x as i64, y as i64, width, height);
        let level = tag as u32;
        let is_used = tag >> 32 != 0;
        let content = LittleEndian::read_u128(bytes);
        let population = LittleEndian::read_u128(&bytes[16..]);
        Self { level, content, population, bounds, tiles, live_bytes, is_used }
    }
}
