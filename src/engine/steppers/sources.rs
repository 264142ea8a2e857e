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
    /// The cells of the block at each place, from when a thread reads them until they are evicted.
    slots: Vec<Mutex<Option<Arc<BlockCells<'a>>>>>,
    /// The runs of `entries` that share a mapping. Every entry is in one of them.
    groups: Vec<Group>,
    held: Mutex<Held>,
    /// The number of blocks to hold, which is also the number to fetch ahead.
    capacity: usize,
    /// How many of `entries` the disk has been asked for.
    prefetched: AtomicUsize,
}

/// The slots that are full, in the order in which they will be emptied.
#[derive(Default)]
struct Held {
    /// Slots are emptied in the order of their turns. Each pair is a turn and a place, and the
    /// first time that a block is read, its turn is its place.
    turns: BTreeSet<(usize, usize)>,
    /// Every turn before this one is over.
    next_turn: usize,
}

impl Held {
    /// Notes that the slot at `place` is full. If more than `capacity` slots are then full, returns
    /// the place of the slot to empty.
    fn add(&mut self, place: usize, capacity: usize) -> Option<usize> {
        // A block that was evicted is needed again beyond a seam, and goes to the back of the
        // queue.
        let last_turn = self.turns.last().map_or(place, |&(turn, _)| turn);
        let turn = if place < self.next_turn { last_turn } else { place };
        self.turns.insert((turn, place));
        if self.turns.len() <= capacity {
            return None;
        }
        let (turn, place) = self.turns.pop_first()?;
        self.next_turn = turn + 1;
        Some(place)
    }
}

/// Blocks that lie side by side and are read through one mapping.
struct Group {
    places: Range<usize>,
    /// The group's mapping, which lasts for as long as any of its blocks is held.
    mapping: Mutex<Weak<SharedMapping>>,
}

impl<'a> Sources<'a> {
    /// Returns a cache of the blocks `entries`, which holds about `capacity` of them and fetches as
    /// many ahead.
    pub fn new(board: &'a Snapshot, entries: Vec<Entry>, capacity: usize) -> Self {
        let sources = Self {
            board,
            places: entries.iter().enumerate().map(|(place, entry)| (entry.id, place)).collect(),
            slots: entries.iter().map(|_| Mutex::default()).collect(),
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
        let mut slot = self.slots[place].lock();
        if let Some(cells) = &*slot {
            return Ok(Arc::clone(cells));
        }
        let cells = Arc::new(match self.mapping_for(place)? {
            Some(mapping) => mapping.read_block(self.board, entry)?,
            None => self.board.read_block(entry)?,
        });
        *slot = Some(Arc::clone(&cells));
        drop(slot);

        self.prefetch_before(place + self.capacity);
        let to_empty = self.held.lock().add(place, self.capacity);
        if let Some(earliest) = to_empty {
            // Unmapping takes a while, so it comes after the lock has been let go.
            let evicted = self.slots[earliest].lock().take();
            drop(evicted);
        }
        Ok(cells)
    }

    /// Returns the mapping that the block at `place` shares with its group, and makes it if need
    /// be. The result is `None` if the group's blocks are read singly.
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

    /// Asks the disk for the blocks before the place `end` that it has not been asked for yet.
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
