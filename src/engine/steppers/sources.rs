//! The committed blocks that a direct pass reads, shared among its threads.
//!
//! A block is needed to step itself and its eight neighbours. Blocks are stepped in reading order,
//! so each is mapped and checked only once if the last three rows of blocks are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::error::Result;
use crate::store::{BlockCells, BlockId, Entry, SharedMapping, Snapshot};

/// The most blocks that share one mapping. All of them stay in memory until the last is dropped.
const MOST_IN_MAPPING: usize = 16;

/// A cache of checked blocks, which also asks the disk for the blocks that will be needed next.
pub struct Sources<'a> {
    board: &'a Snapshot,
    /// The live blocks, in the order in which they are wanted. A block's index here is its *place*.
    entries: Vec<Entry>,
    /// The place of each block.
    places: BTreeMap<BlockId, usize>,
    /// The cells of each block in `entries`, from when a thread reads them until they are evicted.
    cached: Vec<Mutex<Option<Arc<BlockCells<'a>>>>>,
    /// The runs of `entries` that share a mapping. Every entry is in one of them.
    groups: Vec<Group>,
    held: Mutex<Held>,
    /// The number of blocks to hold, which is also the number to fetch ahead.
    capacity: usize,
    /// How many of `entries` the disk has been asked for.
    prefetched: AtomicUsize,
}

/// The blocks whose cells are in the cache, in the order in which they will be evicted.
#[derive(Default)]
struct Held {
    /// Blocks are evicted in the order of their tickets. Each pair is a ticket and the block's
    /// index in `Sources::entries`. The first time that a block is read, its ticket is that index.
    tickets: BTreeSet<(usize, usize)>,
    /// Every ticket before this one has been evicted.
    next_ticket: usize,
}

impl Held {
    /// Notes that the cache holds the block whose index in `Sources::entries` is `place`. If more
    /// than `capacity` blocks are then held, returns the index of the block to evict.
    fn add(&mut self, place: usize, capacity: usize) -> Option<usize> {
        // A block that was evicted is needed again beyond a seam, and goes to the back of the
        // queue.
        let last_ticket = self.tickets.last().map_or(place, |&(ticket, _)| ticket);
        let ticket = if place < self.next_ticket { last_ticket } else { place };
        self.tickets.insert((ticket, place));
        if self.tickets.len() <= capacity {
            return None;
        }
        let (ticket, place) = self.tickets.pop_first()?;
        self.next_ticket = ticket + 1;
        Some(place)
    }
}

/// Blocks that lie side by side and are read through one mapping.
struct Group {
    places: Range<usize>,
    /// The memory map of these adjacent blocks, which lasts for as long as any of its blocks is
    /// held.
    mapping: Mutex<Weak<SharedMapping>>,
}

impl<'a> Sources<'a> {
    /// Returns a cache of the blocks `entries`, which holds about `capacity` of them and fetches as
    /// many ahead.
    pub fn new(board: &'a Snapshot, entries: Vec<Entry>, capacity: usize) -> Self {
        let sources = Self {
            board,
            places: entries.iter().enumerate().map(|(place, entry)| (entry.id, place)).collect(),
            cached: entries.iter().map(|_| Mutex::default()).collect(),
            groups: groups_of(&entries, (capacity / 8).clamp(1, MOST_IN_MAPPING)),
            entries,
            held: Mutex::default(),
            capacity,
            prefetched: 0.into(),
        };
        sources.prefetch_before(capacity);
        sources
    }

    /// Returns a block's entry in the index, or `None` if the block has no live cell or lies beyond
    /// the halo.
    pub fn entry(&self, id: BlockId) -> Option<&Entry> {
        self.places.get(&id).map(|&place| &self.entries[place])
    }

    /// Returns the checked cells of a block that [`Self::entry`] gave, and reads them if they are
    /// not held.
    pub fn cells(&self, entry: &Entry) -> Result<Arc<BlockCells<'a>>> {
        let place = self.places[&entry.id];
        let mut cached = self.cached[place].lock();
        if let Some(cells) = &*cached {
            return Ok(Arc::clone(cells));
        }
        let cells = Arc::new(match self.mapping_for(place)? {
            Some(mapping) => mapping.read_block(self.board, entry)?,
            None => self.board.read_block(entry)?,
        });
        *cached = Some(Arc::clone(&cells));
        drop(cached);

        self.prefetch_before(place + self.capacity);
        let to_empty = self.held.lock().add(place, self.capacity);
        if let Some(earliest) = to_empty {
            // Unmapping takes a while, so it comes after the lock has been let go.
            let evicted = self.cached[earliest].lock().take();
            drop(evicted);
        }
        Ok(cells)
    }

    /// Returns the memory mapping that the block at index `place` shares with its neighbours in the
    /// file, and makes it if need be. The result is `None` if those blocks are read singly.
    fn mapping_for(&self, place: usize) -> Result<Option<Arc<SharedMapping>>> {
        let group = &self.groups[self.groups.partition_point(|group| group.places.end <= place)];
        let mut known = group.mapping.lock();
        if let Some(mapping) = known.upgrade() {
            return Ok(Some(mapping));
        }
        let mapping =
            SharedMapping::of(self.board, &self.entries[group.places.clone()])?.map(Arc::new);
        *known = mapping.as_ref().map_or_else(Weak::new, Arc::downgrade);
        Ok(mapping)
    }

    /// Asks the disk to fetch ahead the blocks before index `end`, except those already asked for.
    fn prefetch_before(&self, end: usize) {
        let end = end.min(self.entries.len());
        for place in self.prefetched.fetch_max(end, Ordering::Relaxed)..end {
            self.board.prefetch(&self.entries[place]);
        }
    }
}

/// Divides `entries` into groups of up to `most` blocks. Only blocks that stand side by side are
/// grouped, because only those are read and dropped together.
fn groups_of(entries: &[Entry], most: usize) -> Vec<Group> {
    let is_beside = |left: &Entry, right: &Entry| {
        left.id.row == right.id.row && left.id.column + 1 == right.id.column
    };
    let mut groups = Vec::new();
    let mut start = 0;
    for mut run in entries.chunk_by(is_beside) {
        while !run.is_empty() {
            let count = SharedMapping::count_that_fit(&run[..run.len().min(most)]);
            groups.push(Group { places: start..start + count, mapping: Mutex::default() });
            start += count;
            run = &run[count..];
        }
    }
    groups
}
