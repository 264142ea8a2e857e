//! The nodes of a tree, in memory while they fit and in a scratch file beyond that.

use super::node::{NODE_BYTES, Node};
use crate::cells::Point;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{ScratchDir, Storage};

const PAGE_NODES: u64 = 16;
const PAGE_BYTES: usize = PAGE_NODES as usize * NODE_BYTES;

/// Holds nodes by their number, which starts at 1, behind a direct-mapped cache of pages.
pub struct NodeStore {
    scratch_dir: ScratchDir,
    count: u64,
    /// How many nodes are a quarter of another.
    used: u64,
    /// The pages in memory. There are at most `capacity` of them.
    cache: Vec<Page>,
    capacity: u64,
    /// The file for evicted pages, which is made when the first page is evicted.
    scratch: Option<Storage>,
}

/// A few consecutive nodes in encoded form, which move between memory and the scratch file
/// together.
struct Page {
    number: u64,
    bytes: Box<[u8; PAGE_BYTES]>,
    /// Whether the scratch file has the page as it is here.
    is_saved: bool,
}

impl NodeStore {
    /// Makes an empty store for a tree's nodes. Those that outgrow its cache go to a scratch file.
    pub fn new(context: &Context) -> Self {
        // The cache takes only a tenth of the budget, because one tree may be kept all through a
        // job while another is made beside it.
        let capacity = (context.memory() / 10 / PAGE_BYTES as u64).max(1);
        Self {
            scratch_dir: context.scratch_dir().clone(),
            count: 0,
            used: 0,
            cache: Vec::new(),
            capacity,
            scratch: None,
        }
    }

    /// Adds a node, and returns its number.
    pub fn push(&mut self, node: &Node) -> Result<u32> {
        let too_many =
            || Error::new(ErrorKind::Data, "a quadtree cannot have more than 2^32 nodes");
        let number = u32::try_from(self.count + 1).map_err(|_| too_many())?;
        self.put(self.count, node)?;
        self.count += 1;
        Ok(number)
    }

    /// Returns how many nodes there are, which is also the number of the last one.
    pub fn count(&self) -> u32 {
        self.count as u32
    }

    /// Returns a node as [`get`](Self::get) does, and notes that it is a quarter of another.
    pub fn refer_to(&mut self, number: u32) -> Result<Option<Node>> {
        let Some(mut node) = self.get(number)? else { return Ok(None) };
        if !std::mem::replace(&mut node.is_used, true) {
            self.put(u64::from(number) - 1, &node)?;
            self.used += 1;
        }
        Ok(Some(node))
    }

    /// Returns how many nodes are a quarter of no other. In a complete macrocell file, only the
    /// root is.
    pub fn unused(&self) -> u64 {
        self.count - self.used
    }

    /// Writes `node` at `index`, which is its number minus one, into the cached page that holds it.
    fn put(&mut self, index: u64, node: &Node) -> Result<()> {
        let page = self.page(index / PAGE_NODES)?;
        node.encode(&mut page.bytes[(index % PAGE_NODES) as usize * NODE_BYTES..]);
        page.is_saved = false;
        Ok(())
    }

    /// Returns the node with this number, or `None` if there is none yet.
    pub fn get(&mut self, number: u32) -> Result<Option<Node>> {
        let Some(index) = u64::from(number).checked_sub(1).filter(|&index| index < self.count)
        else {
            return Ok(None);
        };
        let page = self.page(index / PAGE_NODES)?;
        Ok(Some(Node::decode(&page.bytes[(index % PAGE_NODES) as usize * NODE_BYTES..])))
    }

    /// Visits the quarters of a branch whose top-left is at `corner`, each with its own top-left.
    pub fn for_each_quarter(
        &mut self,
        branch: &Node,
        corner: Point,
        mut visit: impl FnMut(&Node, Point, &mut Self) -> Result<()>,
    ) -> Result<()> {
        for (number, offset) in branch.quarters() {
            if let Some(quarter) = self.get(number)? {
                visit(&quarter, Point::new(corner.x + offset.x, corner.y + offset.y), self)?;
            }
        }
        Ok(())
    }

    /// Returns page `number`, after evicting whichever page had its place in the cache.
    fn page(&mut self, number: u64) -> Result<&mut Page> {
        let place = (number % self.capacity) as usize;
        if place == self.cache.len() {
            self.cache.push(Page { number, bytes: Box::new([0; PAGE_BYTES]), is_saved: false });
        }
        let page = &mut self.cache[place];
        if page.number != number {
            let scratch = match &self.scratch {
                Some(scratch) => scratch,
                None => self.scratch.insert(Storage::scratch(&self.scratch_dir)?),
            };
            if !page.is_saved {
                scratch.write_at(page.number * PAGE_BYTES as u64, &*page.bytes)?;
            }
            if number * PAGE_NODES < self.count {
                scratch.read_at(number * PAGE_BYTES as u64, &mut *page.bytes)?;
            }
            page.number = number;
            page.is_saved = true;
        }
        Ok(page)
    }
}
