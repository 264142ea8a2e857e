//! Makes a tree from the leaves up.

use std::collections::HashMap;
use std::path::Path;

use super::{Node, NodeStore, Quadtree};
use crate::cells::Point;
use crate::context::Context;
use crate::error::Result;

/// Nodes go by their numbers, and 0 is empty.
pub struct TreeBuilder {
    nodes: NodeStore,
    /// Node numbers by level and content. Forgetting them only makes the tree larger.
    known: HashMap<(u32, u128), u32>,
    most_known: usize,
}

impl TreeBuilder {
    pub fn new(context: &Context) -> Self {
        /// What a known node takes at worst: while the table grows, and its old copy still exists.
        const BYTES: u64 = 160;
        let most_known = (context.memory() / 10 / BYTES) as usize;
        Self { nodes: NodeStore::new(context), known: HashMap::new(), most_known }
    }

    /// From a byte for each row.
    pub fn leaf(&mut self, cells: u64) -> Result<u32> {
        self.add(Node::leaf(cells))
    }

    pub fn branch(&mut self, level: u32, quarters: [u32; 4]) -> Result<u32> {
        self.add(Node::branch(level, quarters))
    }

    /// The same for one that is known to be new, and to be made only once.
    pub fn new_branch(&mut self, level: u32, quarters: [u32; 4]) -> Result<u32> {
        self.push(Node::branch(level, quarters))
    }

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

    fn push(&mut self, mut node: Node) -> Result<u32> {
        if node.level > super::LEAF_LEVEL {
            for (number, offset) in node.quarters() {
                node.include(&self.nodes.get(number)?.unwrap_or_default(), offset);
            }
        }
        self.nodes.push(&node)
    }

    /// The last node that was made is the root.
    pub fn finish(self, corner: Point, name: &Path) -> Result<Quadtree> {
        Quadtree::new(self.nodes, corner, name)
    }
}
