//! One block in memory, and what a sweep does to it.

use super::buffers::{Buffer, Pool};
use super::tally::Tally;
use crate::board::{BlockShape, Window};
use crate::geometry::{Point, Rect};
use crate::kernel::{self, PATCH};

pub struct Block<'m> {
    pub shape: BlockShape,
    /// `None` is all dead.
    pub cells: Option<Cells<'m>>,
    /// Rectangles, counted from the block's top-left. Between sweeps they cover every cell that the
    /// last one left different; waking widens them to the cells that the next must compute.
    pub active: Vec<Rect>,
    /// Whether the sweep before the one under way changed anything.
    pub was_changed: bool,
    /// Whether the cells may differ from the file's.
    pub dirty: bool,
    pub tally: Option<Box<Tally>>,
}

pub enum Cells<'m> {
    /// Straight from the file, which saves a copy if there is only one sweep.
    Mapped(Window),
    Owned(Buffer<'m>),
}

/// A block's next cells. They wait here until every block has been computed from the old ones.
pub enum Update<'m> {
    Whole(Buffer<'m>),
    Flips(Flips<'m>),
}

/// The most rectangles that a block keeps between sweeps. They count against the budget.
pub fn most_rects(block_bytes: usize) -> usize {
    (block_bytes / 256).next_power_of_two()
}

impl<'m> Block<'m> {
    pub fn empty(shape: BlockShape) -> Self {
        Self {
            shape,
            cells: None,
            active: Vec::new(),
            was_changed: false,
            dirty: false,
            tally: None,
        }
    }

    /// All of its cells, counted from its top-left.
    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.shape.rect.size())
    }

    pub fn cells(&self) -> Option<&[u8]> {
        self.cells.as_ref().map(|cells| match cells {
            Cells::Mapped(window) => &window[..],
            Cells::Owned(buffer) => &buffer[..],
        })
    }

    /// Rectangles that cover the differences between `old` and `new` in `area`.
    pub fn differences(&self, old: Option<&[u8]>, new: &[u8], area: Rect) -> Vec<Rect> {
        let limit = most_rects(self.shape.bytes);
        kernel::differences(old, new, self.shape.stride, area, limit).unwrap_or_else(|| vec![area])
    }

    /// Forgets the past: as far as anyone knows, every live cell has just appeared.
    pub fn forget_history(&mut self) {
        self.active =
            self.cells().map_or(Vec::new(), |cells| self.differences(None, cells, self.area()));
        self.tally = None;
    }

    /// A new buffer with the cells that `update` gives this block.
    pub fn updated(&self, update: Update<'m>, pool: &'m Pool<'m>) -> Buffer<'m> {
        match update {
            Update::Whole(buffer) => buffer,
            Update::Flips(flips) => {
                let mut buffer = pool.copy_of(self.cells(), self.shape.bytes);
                flips.apply(&mut buffer);
                buffer
            }
        }
    }

    pub fn apply(&mut self, update: Update<'m>, pool: &'m Pool<'m>) {
        match (update, &mut self.cells) {
            (Update::Flips(flips), Some(Cells::Owned(buffer))) => flips.apply(buffer),
            (update, _) => self.cells = Some(Cells::Owned(self.updated(update, pool))),
        }
        self.dirty = true;
    }

    /// Gives the buffer back if no cell lives.
    pub fn release_if_dead(&mut self) {
        let is_dead = |cells: &[u8]| {
            cells.chunks(256).all(|run| run.iter().fold(0, |all, byte| all | byte) == 0)
        };
        if self.cells().is_some_and(is_dead) {
            self.cells = None;
        }
    }

    /// Whether there is anything to remember. Even with no cells there may be: a neighbour's
    /// oscillator can reach into the block in the middle of a sweep.
    pub fn matters(&self) -> bool {
        self.cells.is_some()
            || !self.active.is_empty()
            || self
                .tally
                .as_ref()
                .is_some_and(|tally| tally.totals().iter().any(|&count| count > 0))
    }
}

/// The rows of patches that changed, listed in the buffer that the budget allows every block.
pub struct Flips<'m> {
    list: Buffer<'m>,
    length: usize,
}

impl<'m> Flips<'m> {
    /// An entry is the cells to flip, and above them which pair of the block's bytes they start at.
    const ENTRY_BYTES: usize = size_of::<u64>();

    /// The most rows that a block's list holds.
    pub fn capacity(shape: BlockShape) -> u64 {
        (shape.bytes / Self::ENTRY_BYTES) as u64
    }

    pub fn new(shape: BlockShape, pool: &'m Pool<'m>) -> Self {
        Self { list: pool.take(shape.bytes), length: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Adds the row of a patch that starts at byte `at` of the block, which is always even.
    #[inline(always)]
    pub fn push(&mut self, at: usize, cells: u64) {
        self.list.as_chunks_mut().0[self.length] =
            (((at / 2) as u64) << PATCH.width | cells).to_le_bytes();
        self.length += 1;
    }

    fn apply(&self, cells: &mut [u8]) {
        for &entry in &self.list.as_chunks().0[..self.length] {
            let entry = u64::from_le_bytes(entry);
            let (rest, flips) =
                (&mut cells[(entry >> PATCH.width) as usize * 2..], entry % (1 << PATCH.width));
            match rest.first_chunk_mut() {
                Some(word) => *word = (u64::from_le_bytes(*word) ^ flips).to_le_bytes(),
                None => rest
                    .iter_mut()
                    .zip(flips.to_le_bytes())
                    .for_each(|(byte, flips)| *byte ^= flips),
            }
        }
    }
}
