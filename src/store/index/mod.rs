//! The index: a tree of the blocks that are not blank, in reading order.
//!
//! A node is never changed. A new version of the tree shares what it can with the old, so a commit
//! writes only the paths to the blocks that changed, and a reader of the old one sees no
//! difference.
//!
//! This file looks up and lists blocks. `node` has one page of the tree, and `update` makes the
//! tree's next version.

mod node;
mod update;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

pub use node::{IndexNode, NodeLink, Summary};
pub use update::{NodeSink, update_index};

use super::format::entry::Extent;
use super::format::{pages, twin};
use super::{BlockId, BlockRange, Entry, Grid, PAGE};
use crate::cells::Rect;
use crate::error::{Cause, Error, Result};
use crate::files::Storage;

/// The number of the index's nodes that are held in memory, at about 16 KiB each.
const CACHED_NODES: usize = 64;

/// One version of the index.
#[derive(Clone)]
pub struct Index {
    storage: Arc<Storage>,
    grid: Grid,
    /// The link to the root, or `None` if every block is blank.
    root: Option<NodeLink>,
    /// Nodes that were read lately. Every version of the index shares this cache.
    cache: Arc<Mutex<Cache>>,
}

/// Nodes by their page, each with the link that it was checked against.
type Cache = HashMap<u64, (NodeLink, Arc<IndexNode>)>;

/// Which entries to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    /// List every entry.
    All,
    /// List the entries that have live cells.
    Live,
    /// List the entries of the blocks that have a part marked as active.
    Active,
}

/// A part of the index that cannot be read.
#[derive(Debug)]
pub struct Loss {
    /// The rectangle around the live cells that the lost part led to.
    pub area: Rect,
    pub error: Error,
}

impl Only {
    /// Returns whether any of the entries that `summary` describes is to be listed.
    pub fn admits(self, summary: &Summary) -> bool {
        match self {
            Self::All => true,
            Self::Live => summary.population > 0,
            Self::Active => summary.active > 0,
        }
    }
}

impl Index {
    /// Opens the index that starts at `root` in a board file. Nodes are read only when needed.
    pub fn new(storage: Arc<Storage>, grid: Grid, root: Option<NodeLink>) -> Self {
        Self { storage, grid, root, cache: Arc::default() }
    }

    /// Returns the version of the index in the same file that has this root.
    pub fn with_root(&self, root: Option<NodeLink>) -> Self {
        Self { root, ..self.clone() }
    }

    /// Finds the index that a reader has pinned, so that a writer can leave its pages alone. The
    /// pin gives only the `page` of the root. The root is stored twice, and there is no checksum to
    /// tell which copy is sound, so an index is listed for each copy that can be decoded.
    pub fn with_root_at(&self, page: u64) -> impl Iterator<Item = Self> {
        let root_in = move |copy: u64| {
            let mut bytes = vec![0; PAGE];
            self.storage.read_at(pages::offset(copy), &mut bytes).ok()?;
            let extent = Extent { page, length: PAGE as u32, checksum: crc32fast::hash(&bytes) };
            Some(NodeLink { extent, summary: IndexNode::decode(&bytes, &self.grid)?.summary()? })
        };
        let mut roots: Vec<NodeLink> = [page, page + 1].into_iter().filter_map(root_in).collect();
        roots.dedup();
        roots.into_iter().map(|root| self.with_root(Some(root)))
    }

    /// Returns the link to the top node of the tree, or `None` if every block is blank.
    pub fn root(&self) -> Option<&NodeLink> {
        self.root.as_ref()
    }

    /// Returns the entry of a block, or `None` if the block is blank.
    pub fn get(&self, id: BlockId) -> Result<Option<Entry>> {
        let mut link = self.root;
        while let Some(next) =
            link.filter(|link| (link.summary.first..=link.summary.last).contains(&id))
        {
            match &*self.node(&next)? {
                IndexNode::Leaf(entries) => {
                    let position = entries.binary_search_by_key(&id, |entry| entry.id).ok();
                    return Ok(position.map(|position| entries[position]));
                }
                IndexNode::Branch(links) => {
                    link = links.get(links.partition_point(|link| link.summary.last < id)).cloned();
                }
            }
        }
        Ok(None)
    }

    /// Lists the entries in `range`, in reading order. A node that cannot be read gives a [`Loss`],
    /// and the list goes on after it.
    pub fn entries(
        &self,
        range: BlockRange,
        only: Only,
    ) -> impl Iterator<Item = Result<Entry, Loss>> {
        let mut unread: Vec<NodeLink> = self.root.iter().cloned().collect();
        let mut leaf: Option<(Arc<IndexNode>, usize)> = None;
        std::iter::from_fn(move || {
            loop {
                // Give the next wanted entry of the current leaf, if it has one left.
                if let Some((node, next)) = &mut leaf
                    && let IndexNode::Leaf(entries) = &**node
                {
                    while let Some(entry) = entries.get(*next) {
                        *next += 1;
                        if range.contains(entry.id) && only.admits(&Summary::of(entry)) {
                            return Some(Ok(*entry));
                        }
                    }
                }
                // Otherwise go down into the next node that may hold wanted entries.
                let is_wanted = |link: &NodeLink| {
                    only.admits(&link.summary) && link.summary.blocks().meets(&range)
                };
                let link = unread.pop().filter(is_wanted)?;
                match self.node(&link) {
                    Err(error) => return Some(Err(Loss { area: link.summary.bbox, error })),
                    Ok(node) => match &*node {
                        IndexNode::Leaf(_) => leaf = Some((node, 0)),
                        IndexNode::Branch(links) => {
                            unread
                                .extend(links.iter().rev().filter(|link| is_wanted(link)).cloned());
                        }
                    },
                }
            }
        })
    }

    /// Calls `visit` with each run of bytes in the file that this index uses: every node, and the
    /// cells of every block that has pages of its own.
    pub fn visit_extents(
        &self,
        visit: &mut dyn FnMut(PageUse, &Extent) -> Result<()>,
    ) -> Result<()> {
        let mut unread: Vec<NodeLink> = self.root.iter().cloned().collect();
        while let Some(link) = unread.pop() {
            visit(PageUse::Record, &link.extent)?;
            match &*self.node(&link)? {
                IndexNode::Branch(links) => unread.extend(links.iter().rev().cloned()),
                IndexNode::Leaf(entries) => {
                    for extent in entries.iter().filter_map(|entry| entry.stored.extent()) {
                        visit(PageUse::Cells, &extent)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads the node that `link` leads to, and checks that it matches the link's summary. That
    /// check ensures that the index is a tree of bounded height with true totals, whoever wrote it.
    fn node(&self, link: &NodeLink) -> Result<Arc<IndexNode>> {
        let cache = || self.cache.lock();
        if let Some((_, node)) = cache().get(&link.extent.page).filter(|(known, _)| known == link) {
            return Ok(node.clone());
        }
        let node = twin::read(&self.storage, &link.extent)
            .and_then(|bytes| IndexNode::decode(&bytes, &self.grid))
            .filter(|node| node.summary().as_ref() == Some(&link.summary))
            .map(Arc::new)
            .ok_or_else(|| self.damaged(link))?;
        let mut cache = cache();
        if cache.len() == CACHED_NODES {
            cache.clear();
        }
        cache.insert(link.extent.page, (*link, node.clone()));
        Ok(node)
    }

    /// Returns the error for an index node that is lost, because both of its stored copies are bad.
    fn damaged(&self, link: &NodeLink) -> Error {
        let page = link.extent.page;
        let area = link.summary.bbox;
        // If the disk cannot read the page at all, its own error is the more useful one.
        self.storage.read_at(pages::offset(page), &mut [0; PAGE]).err().unwrap_or_else(|| {
            Error::data(
                self.storage.path(),
                format_args!("the index of rectangle {area} is damaged, at page {page}"),
            )
            .because(Cause::DamagedBoard)
        })
    }
}

/// What a run of pages in the file is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageUse {
    /// The pages hold the cells of a block.
    Cells,
    /// The pages hold an index node, notes or counts, which are all stored twice.
    Record,
}

impl PageUse {
    /// Returns the pages that the bytes at `extent` take. A record is stored twice, so its second
    /// copy is included.
    pub fn pages_of(self, extent: &Extent) -> Range<u64> {
        if self == Self::Record { twin::pages_of(extent) } else { extent.pages() }
    }
}
