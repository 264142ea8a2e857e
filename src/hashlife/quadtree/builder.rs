//! Makes a tree from the leaves up.

use std::collections::HashMap;
use std::path::Path;

use super::{Node, NodeStore, Quadtree};
use crate::cells::Point;
use crate::context::Context;
use crate::error::Result;

/// Makes a tree from the leaves up, and shares equal nodes. Nodes are named by their numbers, and 0
/// stands for an empty square.
pub struct TreeBuilder {
    nodes: NodeStore,
    /// Node numbers by level and content. Forgetting them only makes the tree larger.
    known: HashMap<(u32, u128), u32>,
    /// The number of entries at which `known` is emptied, to keep within the memory budget.
    most_known: usize,
}

impl TreeBuilder {
    /// Starts an empty tree, whose tables keep to a part of the job's memory budget.
    pub fn new(context: &Context) -> Self {
        /// The most memory that an entry of `known` takes, which is while the table grows and its
        /// old copy still exists.
        const BYTES: u64 = 160;
        let most_known = (context.memory() / 10 / BYTES) as usize;
        Self { nodes: NodeStore::new(context), known: HashMap::new(), most_known }
    }

    /// Returns the number of the leaf with these `cells`, which have a byte for each row.
    pub fn leaf(&mut self, cells: u64) -> Result<u32> {
        self.add(Node::leaf(cells))
    }

    /// Returns the number of the branch with these `quarters`, which are in reading order.
    pub fn branch(&mut self, level: u32, quarters: [u32; 4]) -> Result<u32> {
        self.add(Node::branch(level, quarters))
    }

    /// Adds a branch without looking for an equal one. The caller must know that the branch is made
    /// only once.
    pub fn new_branch(&mut self, level: u32, quarters: [u32; 4]) -> Result<u32> {
        self.push(Node::branch(level, quarters))
    }

    /// Returns the number of a known node that equals `node`, or else stores `node`.
    fn add(&mut self, node: Node) -> Result<u32> {
        if node.content == 0 {
            return Ok(0);
        }
        if let Some(&number) = self.known.get(&(node.level, node.content)) {
            return Ok(number);
        }
        if self.known.len() >= self.most_known {
            self.known.clear();
        }
        let number = self.push(node)?;
        self.known.insert((node.level, node.content), number);
        Ok(number)
    }

    /// Stores `node` with the measurements of its quarters added up, and returns its number.
    fn push(&mut self, mut node: Node) -> Result<u32> {
        if node.level > super::LEAF_LEVEL {
            for (number, offset) in node.quarters() {
                node.include(&self.nodes.get(number)?.unwrap_or_default(), offset);
            }
        }
        self.nodes.push(&node)
    }

    /// Returns the tree whose root is the last node that was made, with its top-left at `corner`.
    pub fn finish(self, corner: Point, name: &Path) -> Result<Quadtree> {
        Quadtree::new(self.nodes, corner, name)
    }
}
