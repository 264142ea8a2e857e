//! Making the next version of the index.

use super::node::{ITEM_BYTES, Node};
use super::{Index, Link};
use crate::error::{Error, Result};
use crate::store::Entry;
use crate::store::format::entry::Extent;
use crate::store::format::fields::FieldWriter;

/// Where new nodes go.
pub trait NodeSink {
    fn write(&mut self, page: &[u8]) -> Result<Extent>;

    /// The new version no longer has this node.
    fn retire(&mut self, node: &Extent);
}

impl Index {
    /// The version in which `changes`, which are in order, replace the entries of their blocks.
    pub fn updated(&self, changes: &[Entry], sink: &mut dyn NodeSink) -> Result<Self> {
        if changes.is_empty() {
            return Ok(self.clone());
        }
        let mut items = match &self.root {
            Some(root) => self.merge(root, changes, sink)?,
            None => Node::Leaf(changes.iter().filter(|it| !it.is_blank()).copied().collect()),
        };
        loop {
            items = match items {
                Node::Branch(mut links) if links.len() <= 1 => {
                    return Ok(self.with_root(links.pop()));
                }
                items => Node::Branch(self.write_nodes(items, sink)?),
            };
        }
    }

    /// The items that a node has after `changes`, however many pages they now take.
    fn merge(&self, link: &Link, mut changes: &[Entry], sink: &mut dyn NodeSink) -> Result<Node> {
        let node = self.node(link)?;
        sink.retire(&link.extent);
        let links = match &*node {
            Node::Branch(links) => links,
            Node::Leaf(entries) => {
                let mut merged = [changes, entries].concat();
                merged.sort_by_key(|entry| entry.id);
                merged.dedup_by_key(|entry| entry.id);
                merged.retain(|entry| !entry.is_blank());
                return Ok(Node::Leaf(merged));
            }
        };
        // Neighbours that change together are written together, which keeps nodes full.
        let (mut merged, mut unwritten) = (Vec::new(), None::<Node>);
        for (index, child) in links.iter().enumerate() {
            let next = links.get(index + 1).map(|next| next.summary.first);
            let own;
            (own, changes) = changes
                .split_at(changes.partition_point(|it| next.is_none_or(|next| it.id < next)));
            if own.is_empty() {
                merged.extend(
                    unwritten.take().map_or(Ok(Vec::new()), |it| self.write_nodes(it, sink))?,
                );
                merged.push(child.clone());
                continue;
            }
            match (&mut unwritten, self.merge(child, own, sink)?) {
                (Some(Node::Leaf(earlier)), Node::Leaf(items)) => earlier.extend(items),
                (Some(Node::Branch(earlier)), Node::Branch(items)) => earlier.extend(items),
                (_, items) => unwritten = Some(items),
            }
        }
        merged.extend(unwritten.map_or(Ok(Vec::new()), |items| self.write_nodes(items, sink))?);
        Ok(Node::Branch(merged))
    }

    fn write_nodes(&self, items: Node, sink: &mut dyn NodeSink) -> Result<Vec<Link>> {
        let nodes: Vec<Node> = match items {
            Node::Leaf(entries) => divide(&entries, Entry::encode).map(Node::Leaf).collect(),
            Node::Branch(links) => divide(&links, Link::encode).map(Node::Branch).collect(),
        };
        let too_many = || Error::data(self.storage.path(), "it has more than 2^64 live cells");
        let write = |node: Node| {
            let summary = node.summary().ok_or_else(too_many)?;
            Ok(Link { extent: sink.write(&node.encode())?, summary })
        };
        nodes.into_iter().map(write).collect()
    }
}

/// Cuts `items` into about as few pages as hold them, about equally full.
fn divide<T: Clone>(items: &[T], encode: fn(&T, &mut FieldWriter)) -> impl Iterator<Item = Vec<T>> {
    let mut fields = FieldWriter::default();
    let ends: Vec<usize> = items
        .iter()
        .map(|item| {
            encode(item, &mut fields);
            fields.0.len()
        })
        .collect();
    let (total, mut done) = (fields.0.len(), 0);
    std::iter::from_fn(move || {
        let start = if done == 0 { 0 } else { ends[done - 1] };
        let share = (total - start).checked_div((total - start).div_ceil(ITEM_BYTES))?;
        let fair = ends.partition_point(|&end| end - start.min(end) < share) + 1;
        let most = ends.partition_point(|&end| end <= start + ITEM_BYTES);
        let first = std::mem::replace(&mut done, fair.min(most));
        Some(items[first..done].to_vec())
    })
}
