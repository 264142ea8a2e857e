//! One block in memory, and what a sweep does to it.

use memmap2::Mmap;

use super::buffers::{Buffer, Pool};
use super::tally::Tally;
use crate::board::BlockShape;
use crate::geometry::{Point, Rect};
use crate::kernel;

pub struct Block<'m> {
    pub shape: BlockShape,
    /// `None` is all dead.
    pub cells: Option<Cells<'m>>,
    /// Rectangles, counted from the block's top-left, that cover every cell that the last sweep
    /// left different.
    pub changed: Vec<Rect>,
    /// Whether the sweep before the one under way changed anything.
    pub was_changed: bool,
    /// Whether the cells may differ from the file's.
    pub dirty: bool,
    pub tally: Tally,
}

pub enum Cells<'m> {
    /// Straight from the file, which saves a copy if there is only one sweep.
    Mapped(Mmap),
    Owned(Buffer<'m>),
}

/// A block's next cells. They wait here until every block has been computed from the old ones.
pub enum Update<'m> {
    Whole(Buffer<'m>),
    Flips(Vec<Flip>),
}

/// Cells to flip in one row of a patch.
#[derive(Clone, Copy)]
pub struct Flip {
    /// The byte of the block at which the row starts.
    pub at: usize,
    pub cells: u64,
}

/// The longest list of changes, or of flips, that a block keeps. Both count against the budget.
pub fn longest_list(block_bytes: usize) -> usize {
    (block_bytes / 256).next_power_of_two()
}

impl<'m> Block<'m> {
    pub fn empty(shape: BlockShape) -> Self {
        Self {
            shape,
            cells: None,
            changed: Vec::new(),
            was_changed: false,
            dirty: false,
            tally: Tally::default(),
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
        let limit = longest_list(self.shape.bytes);
        kernel::differences(old, new, self.shape.stride, area, limit).unwrap_or_else(|| vec![area])
    }

    /// Forgets the past: as far as anyone knows, every live cell has just appeared.
    pub fn forget_history(&mut self) {
        self.changed =
            self.cells().map_or(Vec::new(), |cells| self.differences(None, cells, self.area()));
        self.tally = Tally::default();
    }

    /// A new buffer with the cells that `update` gives this block.
    pub fn updated(&self, update: Update<'m>, pool: &'m Pool<'m>) -> Buffer<'m> {
        match update {
            Update::Whole(buffer) => buffer,
            Update::Flips(flips) => {
                let mut buffer = pool.copy_of(self.cells(), self.shape.bytes);
                flip(&flips, &mut buffer);
                buffer
            }
        }
    }

    pub fn apply(&mut self, update: Update<'m>, pool: &'m Pool<'m>) {
        match (update, &mut self.cells) {
            (Update::Flips(flips), Some(Cells::Owned(buffer))) => flip(&flips, buffer),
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
            || !self.changed.is_empty()
            || self.tally.totals().iter().any(|&count| count > 0)
    }
}

fn flip(flips: &[Flip], cells: &mut [u8]) {
    for Flip { at, cells: flipped } in flips {
        match cells[*at..].first_chunk_mut() {
            Some(word) => *word = (u64::from_le_bytes(*word) ^ flipped).to_le_bytes(),
            None => cells[*at..]
                .iter_mut()
                .zip(flipped.to_le_bytes())
                .for_each(|(byte, new)| *byte ^= new),
        }
    }
}
