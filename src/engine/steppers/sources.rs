//! The committed blocks that a direct pass reads, shared among its threads.
//!
//! Each is wanted by itself and its eight neighbours. Those are stepped in reading order, so a block
//! is mapped and checked once if the last three rows of blocks are kept.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::board::{BlockCells, BlockId, Entry, Snapshot};
use crate::error::Result;

/// A block's cells, once some thread has read them.
type Slot<'a> = Mutex<Option<Arc<BlockCells<'a>>>>;

pub struct Sources<'a> {
    board: &'a Snapshot,
    /// The live blocks in reading order, each with its slot.
    blocks: Vec<(Entry, Slot<'a>)>,
    /// The places in `blocks` of the slots that are full, the oldest first.
    held: Mutex<VecDeque<usize>>,
    capacity: usize,
    /// How many of `blocks` the disk has been asked for.
    prefetched: AtomicUsize,
}

impl<'a> Sources<'a> {
    /// It holds at most `capacity` blocks, and fetches as many ahead.
    pub fn new(board: &'a Snapshot, entries: BTreeMap<BlockId, Entry>, capacity: usize) -> Self {
        let blocks = entries.into_values().map(|entry| (entry, Slot::default())).collect();
        let sources =
            Self { board, blocks, held: Mutex::default(), capacity, prefetched: 0.into() };
        (0..capacity).for_each(|_| sources.prefetch_next());
        sources
    }

    /// The entry of a block, unless it is empty.
    pub fn entry(&self, id: BlockId) -> Option<&Entry> {
        self.place_of(id).map(|place| &self.blocks[place].0)
    }

    /// The checked cells of one of its entries.
    pub fn cells(&self, entry: &Entry) -> Result<Arc<BlockCells<'a>>> {
        let place = self.place_of(entry.id).expect("the entry is one of these");
        let mut slot = self.lock_slot(place);
        if let Some(cells) = &*slot {
            return Ok(Arc::clone(cells));
        }
        let cells = Arc::new(self.board.read_block(entry)?);
        *slot = Some(Arc::clone(&cells));
        drop(slot);

        self.prefetch_next();
        if let Some(oldest) = self.hold(place) {
            // Unmapping takes a while, so it comes after the lock has been let go.
            let evicted = self.lock_slot(oldest).take();
            drop(evicted);
        }
        Ok(cells)
    }

    fn place_of(&self, id: BlockId) -> Option<usize> {
        self.blocks.binary_search_by_key(&id, |(entry, _)| entry.id).ok()
    }

    fn lock_slot(&self, place: usize) -> std::sync::MutexGuard<'_, Option<Arc<BlockCells<'a>>>> {
        self.blocks[place].1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a slot is full, and returns one that must be emptied to make room for it.
    fn hold(&self, place: usize) -> Option<usize> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.push_back(place);
        if held.len() > self.capacity { held.pop_front() } else { None }
    }

    fn prefetch_next(&self) {
        if let Some((entry, _)) = self.blocks.get(self.prefetched.fetch_add(1, Ordering::Relaxed)) {
            self.board.prefetch(entry);
        }
    }
}
