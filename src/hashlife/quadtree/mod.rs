//! Cells as a tree of squares, in which equal squares are held once. A small tree can describe a vast
//! pattern, so it answers questions about any area without being expanded.
//!
//! It is what a macrocell file holds, what HashLife starts from and ends with, and what a scratch
//! board may have in place of blocks.

mod board;
mod builder;
mod excerpt;
mod node;
mod node_store;

use parking_lot::{Mutex, MutexGuard};
use std::path::{Path, PathBuf};

pub use board::{commit_tree, to_tree, tree_of};
pub use builder::TreeBuilder;
pub use node::{LEAF_LEVEL, MAX_LEVEL, NODE_BYTES, Node, TILE_LEVEL};
pub use node_store::NodeStore;

use crate::cells::bits::{self, low_bits};
use crate::cells::{Axis, Point, Rect};
use crate::context::Context;
use crate::error::{Cause, Error, Result};

/// The most tiles with live cells that are ever expanded: as many as fill a board of a million squared.
const MAX_TILES: u64 = 1 << 28;

pub struct Quadtree {
    /// The last is the root.
    nodes: Mutex<NodeStore>,
    pub root: Node,
    /// The top-left of the root.
    pub corner: Point,
    /// The file that it comes from, for messages.
    pub name: PathBuf,
}

/// Whether to look inside a node.
type Descend = bool;

impl Quadtree {
    pub fn new(mut nodes: NodeStore, corner: Point, name: &Path) -> Result<Self> {
        let root = nodes.get(nodes.count())?.unwrap_or_default();
        Ok(Self { nodes: Mutex::new(nodes), root, corner, name: name.into() })
    }

    /// Where Golly has the top-left of a root. Its y runs upwards, which leaves that one row lower
    /// than symmetry suggests.
    pub fn corner_in_golly(level: u32) -> Point {
        let half = (1 << level) / 2;
        Point::new(-half, 1 - half)
    }

    pub fn nodes(&self) -> MutexGuard<'_, NodeStore> {
        self.nodes.lock()
    }

    /// Around the live cells.
    pub fn bounds(&self) -> Rect {
        self.root.bounds.shifted(self.corner.x, self.corner.y)
    }

    /// Visits nodes from the root down, as far as they may have a live cell in `area`. With each come
    /// its top-left, and the part of its bounds that lies in the area.
    pub fn walk(
        &self,
        area: Rect,
        mut visit: impl FnMut(&Node, Point, Rect) -> Result<Descend>,
    ) -> Result<()> {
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

    /// The number of live cells in `area`, and the rectangle around them. It visits every leaf on the
    /// area's sides, so a vast one is better [cropped](Self::cropped).
    pub fn measure(&self, area: Rect) -> Result<(u128, Rect)> {
        let mut population = 0;
        let mut bounds = Rect::default();
        self.walk(area, |node, corner, part| {
            if part.size() == node.bounds.size() {
                population = population + node.population;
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

    /// A coordinate before which `area` has no live cell, if it may have any. The leaf there has one,
    /// though maybe just outside the area.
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

    /// Whether all of it could be handled cell by cell.
    pub fn is_expandable(&self) -> bool {
        self.root.tiles <= MAX_TILES
    }

    /// Fails, in the name of `file`, if `area` has too much life to be handled cell by cell.
    pub fn check_expandable(&self, area: Rect, file: &Path) -> Result<()> {
        if self.is_expandable() || self.tiles_in(area)? <= MAX_TILES {
            return Ok(());
        }
        let reason = format!(
            "the pattern is too large to expand: it spans {} and has live cells in more than 2^28 squares \
             of 64x64; it can be drawn, or stepped on the infinite plane into a macrocell file (.mc)",
            self.bounds().size()
        );
        Err(Error::data(file, reason).because(Cause::TooLarge))
    }

    /// About how many tiles of `area` hold live cells. It errs upwards.
    pub fn tiles_in(&self, area: Rect) -> Result<u64> {
        self.sum_over(area, |node, part| {
            let most = (part.width / 64 + 2).saturating_mul(part.height / 64 + 2);
            node.tiles.min(most)
        })
    }

    /// About the least that the cells of `area` take on disk, once they are expanded into blocks.
    pub fn disk_bytes_in(&self, area: Rect) -> Result<u64> {
        /// Even a tile with one live cell takes about this much.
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

    /// The cells of `area` alone.
    pub fn cropped(&self, area: Rect, context: &Context) -> Result<Self> {
        excerpt::excerpt(self, area, self.root.level.max(LEAF_LEVEL), self.corner, context)
    }
}

/// The rows of `part` of a leaf, each with its y.
fn rows_of(leaf: &Node, corner: Point, part: Rect) -> impl Iterator<Item = (i64, u64)> {
    let rows = leaf.leaf_rows();
    let mask = low_bits(part.width as usize);
    (part.y..part.bottom())
        .map(move |y| (y, u64::from(rows[(y - corner.y) as usize]) >> (part.x - corner.x) & mask))
}
