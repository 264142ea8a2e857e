//! Cells as a tree of squares, in which equal squares are held once. A small tree can describe a
//! vast pattern, so it answers questions about any area without being expanded.
//!
//! A macrocell file holds such a tree, HashLife starts from one and ends with one, and a scratch
//! board may have one in place of blocks. `node` is one square and `node_store` keeps the squares.
//! `builder` makes a tree, `excerpt` crops one, and `board` converts between trees and boards. A
//! tree never knows the rule, or how the store lays out its index.

mod board;
mod builder;
mod excerpt;
mod node;
mod node_store;

use std::path::{Path, PathBuf};

use parking_lot::{Mutex, MutexGuard};

pub use board::{commit_tree, corners, root_in_golly, to_tree, tree_of};
pub use builder::TreeBuilder;
pub use node::{LEAF_LEVEL, MAX_LEVEL, NODE_BYTES, Node, TILE_LEVEL};
pub use node_store::NodeStore;

use crate::cells::bits::{self, low_bits};
use crate::cells::{Axis, Point, Rect};
use crate::context::Context;
use crate::error::{Cause, Error, Result};

/// The most squares of 64 by 64 with live cells that are ever expanded. That many fill a board of a
/// million by a million cells.
const MAX_TILES: u64 = 1 << 28;

/// A pattern as a tree of squares, together with its place on the plane.
pub struct Quadtree {
    /// All the nodes. The last one is the root.
    nodes: Mutex<NodeStore>,
    pub root: Node,
    /// The top-left of the root.
    pub corner: Point,
    /// The file that the tree comes from, for messages.
    pub name: PathBuf,
}

/// Whether a walk should go on into the quarters of a node.
type Descend = bool;

impl Quadtree {
    /// Makes a tree whose root is the last of `nodes`, with its top-left at `corner`. `name` is the
    /// file that messages mention.
    pub fn new(mut nodes: NodeStore, corner: Point, name: &Path) -> Result<Self> {
        let root = nodes.get(nodes.count())?.unwrap_or_default();
        Ok(Self { nodes: Mutex::new(nodes), root, corner, name: name.into() })
    }

    /// Returns where Golly puts the top-left of a root of `level`. Golly's y runs upwards, which
    /// leaves the corner one row lower than symmetry suggests.
    pub fn corner_in_golly(level: u32) -> Point {
        let half = (1 << level) / 2;
        Point::new(-half, 1 - half)
    }

    /// Locks the tree's nodes and returns them. Even reading needs the lock, because it may change
    /// their cache.
    pub fn nodes(&self) -> MutexGuard<'_, NodeStore> {
        self.nodes.lock()
    }

    /// Returns the smallest rectangle around the live cells.
    pub fn bounds(&self) -> Rect {
        self.root.bounds.shifted(self.corner.x, self.corner.y)
    }

    /// Visits the nodes that may have a live cell in `area`, from the root down. `visit` gets the
    /// node, its top-left, and the part of its bounds that lies in the area.
    pub fn walk(
        &self,
        area: Rect,
        mut visit: impl FnMut(&Node, Point, Rect) -> Result<Descend>,
    ) -> Result<()> {
        /// Visits `node` if it may have a live cell in `area`, and then its four quarters if
        /// `visit` asks for that.
        fn enter(
            (node, corner): (&Node, Point),
            area: Rect,
            nodes: &mut NodeStore,
            visit: &mut impl FnMut(&Node, Point, Rect) -> Result<Descend>,
        ) -> Result<()> {
            let Some(part) = node.bounds.shifted(corner.x, corner.y).intersection(area) else {
                return Ok(());
            };
            if !visit(node, corner, part)? || node.level == LEAF_LEVEL {
                return Ok(());
            }
            nodes.for_each_quarter(node, corner, |quarter, corner, nodes| {
                enter((quarter, corner), area, nodes, visit)
            })
        }
        enter((&self.root, self.corner), area, &mut self.nodes(), &mut visit)
    }

    /// Returns the number of live cells in `area`, and the rectangle around them. This visits every
    /// leaf on the area's sides, so a vast area is better [cropped](Self::cropped).
    pub fn measure(&self, area: Rect) -> Result<(u128, Rect)> {
        let mut population = 0;
        let mut bounds = Rect::default();
        self.walk(area, |node, corner, part| {
            if part.size() == node.bounds.size() {
                population += node.population;
                bounds = bounds.union(part);
                return Ok(false);
            }
            if node.level == LEAF_LEVEL {
                let rows = rows_of(node, corner, part).map(|(y, row)| row << (8 * (y - part.y)));
                let inside = Node::leaf(rows.sum());
                population += inside.population;
                bounds = bounds.union(inside.bounds.shifted(part.x, part.y));
            }
            Ok(true)
        })?;
        Ok((population, bounds))
    }

    /// Adds the live cells of `area` to packed rows of `stride` bytes.
    pub fn draw(&self, area: Rect, cells: &mut [u8], stride: usize) -> Result<()> {
        self.walk(area, |node, corner, part| {
            if node.level == LEAF_LEVEL {
                for (y, row) in rows_of(node, corner, part) {
                    let target = &mut cells[(y - area.y) as usize * stride..];
                    bits::or_cells(
                        target,
                        (part.x - area.x) as usize,
                        &row.to_le_bytes(),
                        0,
                        part.width as usize,
                    );
                }
            }
            Ok(true)
        })
    }

    /// Returns a coordinate along `axis` before which `area` has no live cell, or `None` if it has
    /// none at all. The leaf at that coordinate has a live cell, though perhaps just outside the
    /// area.
    pub fn first_along(&self, axis: Axis, area: Rect) -> Result<Option<i64>> {
        let mut first = None::<i64>;
        self.walk(area, |node, _, part| {
            let start = if axis == Axis::X { part.x } else { part.y };
            let is_earlier = first.is_none_or(|first| start < first);
            let is_known = node.level == LEAF_LEVEL || part.size() == node.bounds.size();
            if is_earlier && is_known {
                first = Some(start);
            }
            Ok(is_earlier && !is_known)
        })?;
        Ok(first)
    }

    /// Returns whether the whole tree has little enough life to be handled cell by cell.
    pub fn is_expandable(&self) -> bool {
        self.root.tiles <= MAX_TILES
    }

    /// Fails, in the name of `file`, if `area` has too much life to be handled cell by cell.
    pub fn check_expandable(&self, area: Rect, file: &Path) -> Result<()> {
        if self.is_expandable() || self.tiles_in(area)? <= MAX_TILES {
            return Ok(());
        }
        let reason = format!(
            "the pattern is too large to expand: it spans {} and has live cells in more than 2^28 \
             squares of 64x64; under a two-state rule of range 1 it can be drawn, or stepped on \
             the infinite plane into a macrocell file (.mc)",
            self.bounds().size()
        );
        Err(Error::data(file, reason).because(Cause::TooLarge))
    }

    /// Estimates, erring upwards, how many squares of 64 by 64 in `area` hold live cells.
    pub fn tiles_in(&self, area: Rect) -> Result<u64> {
        self.sum_over(area, |node, part| {
            let most = (part.width / 64 + 2).saturating_mul(part.height / 64 + 2);
            node.tiles.min(most)
        })
    }

    /// Estimates the least disk space that the cells of `area` take once they are expanded into
    /// blocks.
    pub fn disk_bytes_in(&self, area: Rect) -> Result<u64> {
        /// Even a square of 64 by 64 with one live cell takes about this many bytes.
        const TILE_BYTES: u64 = 8;
        self.sum_over(area, |node, part| {
            let bytes = node.live_bytes.max(node.tiles.saturating_mul(TILE_BYTES));
            let unpacked = part.width.div_ceil(8).saturating_mul(part.height);
            bytes.min(unpacked)
        })
    }

    /// Adds up `amount` over nodes that cover `area`, each with the part of its bounds that lies in
    /// the area. Nodes on the area's sides are split only so far, which keeps the work small.
    fn sum_over(&self, area: Rect, amount: impl Fn(&Node, Rect) -> u64) -> Result<u64> {
        let finest = (area.width.max(area.height) / 256).max(64);
        let mut sum = 0_u64;
        self.walk(area, |node, _, part| {
            let is_counted = part.size() == node.bounds.size() || 1 << node.level <= finest;
            if is_counted {
                sum = sum.saturating_add(amount(node, part));
            }
            Ok(!is_counted)
        })?;
        Ok(sum)
    }

    /// Returns a tree of only the cells of `area`.
    pub fn cropped(&self, area: Rect, context: &Context) -> Result<Self> {
        excerpt::excerpt(self, area, self.root.level.max(LEAF_LEVEL), self.corner, context)
    }
}

/// Lists the rows of `part` of a leaf whose top-left is at `corner`, each with its y coordinate.
fn rows_of(leaf: &Node, corner: Point, part: Rect) -> impl Iterator<Item = (i64, u64)> {
    let rows = leaf.leaf_rows();
    let mask = low_bits(part.width as usize);
    (part.y..part.bottom())
        .map(move |y| (y, u64::from(rows[(y - corner.y) as usize]) >> (part.x - corner.x) & mask))
}
