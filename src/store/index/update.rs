//! Making the next version of the index.

use super::node::{ITEM_BYTES, IndexNode};
use super::{Index, NodeLink};
use crate::error::{Error, Result};
use crate::store::Entry;
use crate::store::format::entry::Extent;
use crate::store::format::fields::FieldWriter;

/// Where new nodes go.
pub trait NodeSink {
    /// Stores an encoded node, and returns where it is.
    fn write(&mut self, page: &[u8]) -> Result<Extent>;

    /// Reports that a node of the old index is not part of the new one, so that its pages may be
    /// freed if no commit needs them.
    fn retire(&mut self, node: &Extent);
}

/// Returns the version of `index` in which `changes` replace the entries of their blocks. The
/// changes must be in reading order.
pub fn update_index(index: &Index, changes: &[Entry], sink: &mut dyn NodeSink) -> Result<Index> {
    if changes.is_empty() {
        return Ok(index.clone());
    }
    let mut items = match &index.root {
        Some(root) => merge(index, root, changes, sink)?,
        None => {
            IndexNode::Leaf(changes.iter().filter(|entry| !entry.is_blank()).copied().collect())
        }
    };
    // Write the tree one level at a time, upwards, until a single root is left.
    loop {
        items = match items {
            IndexNode::Branch(mut links) if links.len() <= 1 => {
                return Ok(index.with_root(links.pop()));
            }
            items => IndexNode::Branch(write_nodes(index, items, sink)?),
        };
    }
}

/// Applies changed block entries to the part of the index under `link`. Changed nodes further down
/// are written to `sink`. Returns the new items of the node at `link` itself, which are not written
/// yet and may be too many for one page.
fn merge(
    index: &Index,
    link: &NodeLink,
    mut changes: &[Entry],
    sink: &mut dyn NodeSink,
) -> Result<IndexNode> {
    let node = index.node(link)?;
    sink.retire(&link.extent);
    // In a leaf, a change replaces the old entry of its block, and blank entries are dropped.
    let links = match &*node {
        IndexNode::Branch(links) => links,
        IndexNode::Leaf(entries) => {
            let mut merged = [changes, entries].concat();
            merged.sort_by_key(|entry| entry.id);
            merged.dedup_by_key(|entry| entry.id);
            merged.retain(|entry| !entry.is_blank());
            return Ok(IndexNode::Leaf(merged));
        }
    };
    // In a branch, each child gets its share of the changes. Neighbouring children that both change
    // are written together, which keeps nodes full.
    let mut merged = Vec::new();
    let mut unwritten = None::<IndexNode>;
    for (position, child) in links.iter().enumerate() {
        let next = links.get(position + 1).map(|next| next.summary.first);
        let count = changes.partition_point(|entry| next.is_none_or(|next| entry.id < next));
        let (own, later) = changes.split_at(count);
        changes = later;
        if own.is_empty() {
            if let Some(items) = unwritten.take() {
                merged.extend(write_nodes(index, items, sink)?);
            }
            merged.push(*child);
            continue;
        }
        match (&mut unwritten, merge(index, child, own, sink)?) {
            (Some(IndexNode::Leaf(earlier)), IndexNode::Leaf(items)) => earlier.extend(items),
            (Some(IndexNode::Branch(earlier)), IndexNode::Branch(items)) => earlier.extend(items),
            (_, items) => unwritten = Some(items),
        }
    }
    if let Some(items) = unwritten {
        merged.extend(write_nodes(index, items, sink)?);
    }
    Ok(IndexNode::Branch(merged))
}

/// Writes `items` as however many nodes they need, and returns the links to those nodes.
fn write_nodes(index: &Index, items: IndexNode, sink: &mut dyn NodeSink) -> Result<Vec<NodeLink>> {
    let nodes: Vec<IndexNode> = match items {
        IndexNode::Leaf(entries) => divide(&entries, Entry::encode).map(IndexNode::Leaf).collect(),
        IndexNode::Branch(links) => {
            divide(&links, NodeLink::encode).map(IndexNode::Branch).collect()
        }
    };
    let too_many = || Error::data(index.storage.path(), "it has more than 2^64 live cells");
    let write = |node: IndexNode| {
        let summary = node.summary().ok_or_else(too_many)?;
        Ok(NodeLink { extent: sink.write(&node.encode())?, summary })
    };
    nodes.into_iter().map(write).collect()
}

/// Splits the items of an index node into groups that each fit in a page. The groups are about as
/// few as possible, and about equally full. `encode` is used to find each item's size.
fn divide<T: Clone>(items: &[T], encode: fn(&T, &mut FieldWriter)) -> impl Iterator<Item = Vec<T>> {
    // Find the byte at which each item would end, if all were in one node.
    let mut fields = FieldWriter::default();
    let mut ends = Vec::with_capacity(items.len());
    for item in items {
        encode(item, &mut fields);
        ends.push(fields.0.len());
    }
    let total = fields.0.len();
    let mut done = 0;
    std::iter::from_fn(move || {
        if done == items.len() {
            return None;
        }
        let first = done;
        let start = if first == 0 { 0 } else { ends[first - 1] };
        let bytes_left = total - start;
        let even_share = bytes_left / bytes_left.div_ceil(ITEM_BYTES);
        // The group ends with the item that completes its share, unless that would not fit.
        let end_of_share = ends.partition_point(|&end| end < start + even_share) + 1;
        let end_of_page = ends.partition_point(|&end| end <= start + ITEM_BYTES);
        done = end_of_share.min(end_of_page);
        Some(items[first..done].to_vec())
    })
}
