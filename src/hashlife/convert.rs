//! Converts a [`Quadtree`] into HashLife's nodes, and back.
//!
//! A quadtree's nodes have *numbers*, and HashLife's have *ids*. A quadtree's leaves are 8 cells
//! square, so four of them make one of HashLife's leaves.

use std::array::from_fn;
use std::path::Path;

use super::table::{Id, Table};
use super::{Halt, LEAF, LEAST_ROOT_LEVEL, NodeRef, Universe};
use crate::context::Context;
use crate::error::Result;
use crate::hashlife::quadtree::{Quadtree, TreeBuilder};
use crate::kernel::{CellStepper, Square};

/// While a tree is loaded, the caller is asked whether to halt once in this many nodes.
const NODES_BETWEEN_CHECKS: u32 = 1024;

/// Returns the index of one byte of a HashLife leaf. A leaf is 16 by 16 cells, and has four
/// quarters of 8 by 8, numbered in reading order. The byte holds one `row` of one `quarter`.
fn byte_of(quarter: usize, row: usize) -> usize {
    16 * (quarter / 2) + 2 * row + quarter % 2
}

/// Loads the cells of `tree` into tables of `bytes` in all. The tree must be centred on the origin
/// as Golly's are.
pub fn from_tree(
    tree: &Quadtree,
    stepper: &CellStepper,
    bytes: usize,
    should_halt: &mut dyn FnMut() -> bool,
) -> Result<Universe, Halt> {
    let mut universe = Universe::empty(stepper, bytes);
    let mut nodes = tree.nodes();
    // This gives the id for each number. A node's quarters have lower numbers, and so are loaded
    // before it.
    let mut ids = vec![0];
    if nodes.count() as usize * size_of::<Id>() > bytes / 4 {
        return Err(Halt::Full);
    }
    for number in 1..=nodes.count() {
        if !universe.has_room_for(1) {
            return Err(Halt::Full);
        }
        if number % NODES_BETWEEN_CHECKS == 0 && should_halt() {
            return Err(Halt::Interrupted);
        }
        let mut read_node =
            |number| nodes.get(number).map(Option::unwrap_or_default).map_err(Halt::Failed);
        let node = read_node(number)?;
        let id = match node.level as u8 {
            // The tree's own leaves are read as the quarters of the nodes above them.
            ..LEAF => 0,
            LEAF => {
                let mut square = Square::default();
                for (quarter, number) in node.numbers().into_iter().enumerate() {
                    for (row, cells) in read_node(number)?.leaf_rows().into_iter().enumerate() {
                        square[byte_of(quarter, row)] = cells;
                    }
                }
                universe.leaves.find_or_add(square, LEAF)
            }
            level => universe.join(node.numbers().map(|number| ids[number as usize]), level),
        };
        ids.push(id);
    }
    let level = (tree.root.level as u8).max(LEAST_ROOT_LEVEL);
    universe.root = NodeRef { id: ids[ids.len() - 1], level };
    Ok(universe)
}

/// Copies the cells of `universe` to a quadtree. `name` is the board that errors mention. `check`
/// is called often, and ends the work if it returns an error.
pub fn to_tree(
    universe: &Universe,
    name: &Path,
    context: &Context,
    check: &mut dyn FnMut() -> Result<()>,
) -> Result<Quadtree> {
    let mut copier = Copier {
        universe,
        builder: TreeBuilder::new(context),
        numbers: [vec![0; universe.leaves.records.len()], vec![0; universe.branches.records.len()]],
        check,
    };
    let NodeRef { id, level } = universe.root;
    copier.copy(id, level)?;
    copier.builder.finish(Quadtree::corner_in_golly(level.into()), name)
}

/// The state of a copy from HashLife's nodes to a quadtree.
struct Copier<'a> {
    universe: &'a Universe,
    builder: TreeBuilder,
    /// The number in the tree of each leaf, and then of each branch. It is 0 until the node is
    /// copied.
    numbers: [Vec<u32>; 2],
    check: &'a mut dyn FnMut() -> Result<()>,
}

impl Copier<'_> {
    /// Copies `node` and all below it, unless that has been done, and returns its number in the
    /// tree.
    fn copy(&mut self, node: Id, level: u8) -> Result<u32> {
        let Universe { leaves, branches, .. } = self.universe;
        let kind = usize::from(level > LEAF);
        let index = Table::<Square>::index_of(node);
        if node != 0 && self.numbers[kind][index] == 0 {
            if level > LEAF + 1 {
                (self.check)()?;
            }
            let mut quarters = [0; 4];
            for (quarter, number) in quarters.iter_mut().enumerate() {
                *number = if level == LEAF {
                    let rows = from_fn(|row| leaves.key(node)[byte_of(quarter, row)]);
                    self.builder.leaf(u64::from_le_bytes(rows))?
                } else {
                    self.copy(branches.key(node)[quarter], level - 1)?
                };
            }
            self.numbers[kind][index] = self.builder.new_branch(level.into(), quarters)?;
        }
        Ok(self.numbers[kind][index])
    }
}
