//! Crops a tree and moves its cells relative to its squares, without expanding it.
//!
//! Each new square lies across four old ones of its level, always at the same offset. So it depends
//! only on those four and on the sides of the area that cut it, and is made once for all its
//! places.

use std::array::from_fn;
use std::collections::HashMap;

use super::{LEAF_LEVEL, MAX_LEVEL, NodeStore, Quadtree, TreeBuilder, corners};
use crate::cells::bits::low_bits;
use crate::cells::{Point, Rect, Size};
use crate::context::Context;
use crate::error::Result;

/// A square of this level reaches from any coordinate to any other.
const TOP_LEVEL: u32 = MAX_LEVEL + 1;

/// The numbers of the old squares under a new one, in reading order. Above the root's level, its
/// number stands for a square that has the root at its top-left.
type OldSquares = [u32; 4];

/// Returns a tree of only the cells of `area`, under a root of `level` whose top-left is at
/// `corner`.
pub fn excerpt(
    tree: &Quadtree,
    area: Rect,
    level: u32,
    corner: Point,
    context: &Context,
) -> Result<Quadtree> {
    /// The most memory that an entry of `made` takes, which is while the table grows and its old
    /// copy still exists.
    const BYTES: u64 = 100;
    let offset = Point::new(corner.x - tree.corner.x, corner.y - tree.corner.y);
    let mut cutter = Cutter {
        nodes: &mut tree.nodes(),
        root_level: tree.root.level,
        area,
        offset,
        builder: TreeBuilder::new(context),
        made: HashMap::new(),
        most_made: (context.memory() / 10 / BYTES) as usize,
    };
    // Start from the largest squares, of which only the one that holds the old root is not empty,
    // and go down by top-left quarters to the level of the new root.
    let root_at = (-(offset.x >> TOP_LEVEL), -(offset.y >> TOP_LEVEL));
    let mut sources = [(0, 0), (1, 0), (0, 1), (1, 1)]
        .map(|at| if at == root_at { cutter.nodes.count() } else { 0 });
    for level in (level + 1..=TOP_LEVEL).rev() {
        sources = cutter.divide(sources, level)?[0];
    }
    cutter.make(sources, level, corner)?;
    cutter.builder.finish(corner, &tree.name)
}

/// Builds the squares of the new tree from the nodes of the old one.
struct Cutter<'a> {
    nodes: &'a mut NodeStore,
    root_level: u32,
    area: Rect,
    /// The offset from the old root's top-left to the new root's.
    offset: Point,
    builder: TreeBuilder,
    /// The number of each new square so far. Its key is its level, the old squares under it, and
    /// for each of its four sides whether `area` cuts cells off there.
    made: HashMap<(u32, OldSquares, [bool; 4]), u32>,
    /// The most entries of `made` that the memory allows.
    most_made: usize,
}

impl Cutter<'_> {
    /// Builds one square of the cropped tree from the four old squares that it lies across
    /// (`sources`), and returns its node's number. The square has a side of 2^`level` cells and its
    /// top-left at `corner`.
    fn make(&mut self, sources: OldSquares, level: u32, corner: Point) -> Result<u32> {
        let square = Rect::at(corner, Size::new(1 << level, 1 << level));
        if sources == [0; 4] {
            return Ok(0);
        }
        let Some(part) = square.intersection(self.area) else {
            return Ok(0);
        };
        if level == LEAF_LEVEL {
            return self.make_leaf(sources, part.shifted(-corner.x, -corner.y));
        }
        let sides = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()];
        let key = (level, sources, from_fn(|side| sides(part)[side] != sides(square)[side]));
        if let Some(&number) = self.made.get(&key) {
            return Ok(number);
        }
        let mut quarters = [0; 4];
        let below_quarters = self.divide(sources, level)?;
        for (index, corner) in corners(level, corner).into_iter().enumerate() {
            quarters[index] = self.make(below_quarters[index], level - 1, corner)?;
        }
        let number = self.builder.branch(level, quarters)?;
        if self.made.len() >= self.most_made {
            self.forget();
        }
        self.made.insert(key, number);
        Ok(number)
    }

    /// Keeps the cropping within its memory, by shrinking the cache of new squares (`made`) to half
    /// its limit. The smallest squares go first, since they are the cheapest to make again.
    fn forget(&mut self) {
        let mut least = LEAF_LEVEL;
        while self.made.len() > self.most_made / 2 {
            least += 1;
            self.made.retain(|&(level, ..), _| level > least);
        }
    }

    /// Goes one size down while cropping a tree. Given the four old squares that a new square of
    /// side 2^`level` lies across, it returns the four smaller old squares that each of its
    /// quarters lies across.
    fn divide(&mut self, sources: OldSquares, level: u32) -> Result<[OldSquares; 4]> {
        let mut old = [[0; 4]; 4];
        for (quarters, number) in old.iter_mut().zip(sources) {
            *quarters = if level > self.root_level {
                [number, 0, 0, 0]
            } else {
                self.nodes.get(number)?.unwrap_or_default().numbers()
            };
        }
        // Where old and new squares line up along an axis, the second old square contributes no
        // cells. It is left out, so that equal new squares have equal keys.
        let along = |offset: i64, quarter: usize, source: usize| {
            (source == 0 || offset.trailing_zeros() < level - 1)
                .then_some((offset >> (level - 1) & 1) as usize + quarter + source)
        };
        Ok(from_fn(|quarter| {
            from_fn(|source| {
                let x = along(self.offset.x, quarter % 2, source % 2);
                let y = along(self.offset.y, quarter / 2, source / 2);
                x.zip(y).map_or(0, |(x, y)| old[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2])
            })
        }))
    }

    /// Builds a new leaf, and returns its number. `part` is the rectangle to keep, counted from the
    /// leaf's top-left.
    fn make_leaf(&mut self, sources: OldSquares, part: Rect) -> Result<u32> {
        let mut old = [[0; 8]; 4];
        for (rows, number) in old.iter_mut().zip(sources) {
            *rows = self.nodes.get(number)?.unwrap_or_default().leaf_rows();
        }
        let mask = low_bits(part.width as usize) << part.x;
        let row = |y: i64| {
            let at = (y + (self.offset.y & 7)) as usize;
            let both = u16::from_le_bytes([0, 1].map(|side| old[at / 8 * 2 + side][at % 8]));
            (u64::from(both) >> (self.offset.x & 7) & mask) << (8 * y)
        };
        let cells = (part.y..part.bottom()).map(row).sum();
        self.builder.leaf(cells)
    }
}
