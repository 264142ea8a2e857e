//! The index: a tree of the blocks that are not blank, in reading order.
//!
//! A node is never changed. A new version of the tree shares what it can with the old, so a commit
//! writes only the paths to the blocks that changed, and a reader of the old one sees no difference.

mod node;
#[cfg(test)]
mod tests;
mod update;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub use node::{Link, Node, Summary};
pub use update::NodeSink;

use super::format::entry::Extent;
use super::format::{pages, twin};
use super::{BlockId, BlockRange, Entry, Grid, PAGE};
use crate::cells::Rect;
use crate::error::{Error, Result};
use crate::files::Storage;

/// How many nodes are held in memory, at about 16 KiB each.
const CACHED_NODES: usize = 64;

/// One version of the index.
#[derive(Clone)]
pub struct Index {
    storage: Arc<Storage>,
    grid: Grid,
    /// `None` if every block is blank.
    root: Option<Link>,
    /// Every version shares it.
    cache: Arc<Mutex<Cache>>,
}

/// Nodes by page, each with the link that it was checked against.
type Cache = HashMap<u64, (Link, Arc<Node>)>;

/// Which entries to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    /// Every one.
    All,
    /// Those with live cells.
    Live,
    /// Those with restless zones.
    Restless,
}

/// A part of the index that cannot be read.
#[derive(Debug)]
pub struct Loss {
    /// Around the live cells that it led to.
    pub area: Rect,
    pub error: Error,
}

impl Only {
    pub fn admits(self, summary: &Summary) -> bool {
        match self {
            Self::All => true,
            Self::Live => summary.population > 0,
            Self::Restless => summary.restless > 0,
        }
    }
}

impl Index {
    pub fn new(storage: Arc<Storage>, grid: Grid, root: Option<Link>) -> Self {
        Self { storage, grid, root, cache: Arc::default() }
    }

    /// Another version in the same file.
    pub fn with_root(&self, root: Option<Link>) -> Self {
        Self { root, ..self.clone() }
    }

    /// The version whose root starts at `page`, if that looks like one. Only a reader's pin vouches
    /// for it, so either copy will do that makes sense.
    pub fn with_root_at(&self, page: u64) -> impl Iterator<Item = Self> {
        let root_in = move |copy: u64| {
            let mut bytes = vec![0; PAGE];
            self.storage.read_at(pages::offset(copy), &mut bytes).ok()?;
            let extent = Extent { page, length: PAGE as u32, checksum: crc32fast::hash(&bytes) };
            Some(Link { extent, summary: Node::decode(&bytes, &self.grid)?.summary()? })
        };
        let mut roots: Vec<Link> = [page, page + 1].into_iter().filter_map(root_in).collect();
        roots.dedup();
        roots.into_iter().map(|root| self.with_root(Some(root)))
    }

    pub fn root(&self) -> Option<&Link> {
        self.root.as_ref()
    }

    pub fn get(&self, id: BlockId) -> Result<Option<Entry>> {
        let mut link = self.root.clone();
        while let Some(next) = link.filter(|it| (it.summary.first..=it.summary.last).contains(&id))
        {
            match &*self.node(&next)? {
                Node::Leaf(entries) => {
                    return Ok(entries
                        .binary_search_by_key(&id, |it| it.id)
                        .ok()
                        .map(|at| entries[at]));
                }
                Node::Branch(links) => {
                    link = links.get(links.partition_point(|it| it.summary.last < id)).cloned();
                }
            }
        }
        Ok(None)
    }

    /// The entries in `range`, in reading order.
    pub fn entries(
        &self,
        range: BlockRange,
        only: Only,
    ) -> impl Iterator<Item = Result<Entry, Loss>> {
        let mut unread: Vec<Link> = self.root.iter().cloned().collect();
        let mut leaf: Option<(Arc<Node>, usize)> = None;
        std::iter::from_fn(move || {
            loop {
                if let Some((node, next)) = &mut leaf
                    && let Node::Leaf(entries) = &**node
                {
                    while let Some(entry) = entries.get(*next) {
                        *next += 1;
                        if range.contains(entry.id) && only.admits(&Summary::of(entry)) {
                            return Some(Ok(*entry));
                        }
                    }
                }
                let is_wanted =
                    |link: &Link| only.admits(&link.summary) && link.summary.blocks().meets(&range);
                let link = unread.pop().filter(is_wanted)?;
                match self.node(&link) {
                    Err(error) => return Some(Err(Loss { area: link.summary.bbox, error })),
                    Ok(node) => match &*node {
                        Node::Leaf(_) => leaf = Some((node, 0)),
                        Node::Branch(links) => {
                            unread
                                .extend(links.iter().rev().filter(|link| is_wanted(link)).cloned());
                        }
                    },
                }
            }
        })
    }

    /// Visits the place of every node, and of every block that has pages of its own.
    pub fn visit_extents(&self, visit: &mut dyn FnMut(Use, &Extent) -> Result<()>) -> Result<()> {
        let mut unread: Vec<Link> = self.root.iter().cloned().collect();
        while let Some(link) = unread.pop() {
            visit(Use::Record, &link.extent)?;
            match &*self.node(&link)? {
                Node::Branch(links) => unread.extend(links.iter().rev().cloned()),
                Node::Leaf(entries) => {
                    let mut extents = entries.iter().filter_map(|entry| entry.stored.extent());
                    extents.try_for_each(|extent| visit(Use::Cells, &extent))?;
                }
            }
        }
        Ok(())
    }

    /// A node must be just what its link says. So the index is a tree of bounded height, and its
    /// totals are true, whoever wrote it.
    fn node(&self, link: &Link) -> Result<Arc<Node>> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, node)) = cache().get(&link.extent.page).filter(|(known, _)| known == link) {
            return Ok(node.clone());
        }
        let node = twin::read(&self.storage, &link.extent)
            .and_then(|bytes| Node::decode(&bytes, &self.grid))
            .filter(|node| node.summary().as_ref() == Some(&link.summary))
            .map(Arc::new)
            .ok_or_else(|| self.damaged(link))?;
        let mut cache = cache();
        if cache.len() == CACHED_NODES {
            cache.clear();
        }
        cache.insert(link.extent.page, (link.clone(), node.clone()));
        Ok(node)
    }

    fn damaged(&self, link: &Link) -> Error {
        let (page, area) = (link.extent.page, link.summary.bbox);
        // A failing disk says more than a checksum can.
        self.storage.read_at(pages::offset(page), &mut [0; PAGE]).err().unwrap_or_else(|| {
            Error::data(
                self.storage.path(),
                format_args!(
                    "the index of rectangle {area} is damaged, at page {page}; `lifeband salvage` \
                     copies the rest"
                ),
            )
        })
    }
}

/// What some pages hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Cells,
    /// Something that is stored twice.
    Record,
}
