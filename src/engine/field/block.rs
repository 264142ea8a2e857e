//! One block in memory, and what a sweep does to it.

use memmap2::Mmap;

use super::buffers::{Buffer, Pool};
use crate::board::BlockShape;
use crate::geometry::{Point, Rect, Size};
use crate::kernel::{self, PATCH_GENERATIONS, PATCH_SIDE, PatchCore, TILE_GENERATIONS};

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

/// A block's live cells after each generation of the last counted sweep. While the block is not
/// woken it repeats that sweep, so these stay true.
#[derive(Default)]
pub struct Tally {
    pub totals: [u32; TILE_GENERATIONS as usize],
    /// Each patch's share, so that a few can be counted again. Empty means all zeros.
    pub by_patch: Vec<[u16; PATCH_GENERATIONS as usize]>,
    /// Set if a tile counted the block as a whole, and so the shares are not known.
    pub as_a_whole: bool,
}

/// A block's next cells. They wait here until every block has been computed from the old ones.
pub enum Update<'m> {
    Whole(Buffer<'m>),
    /// Only the patches that changed, each with the place of its top-left cell.
    Patches(Vec<(Point, PatchCore)>),
}

/// The patches across and down a block.
pub fn patch_grid(block: Size) -> Size {
    Size::new(block.width.div_ceil(PATCH_SIDE), block.height.div_ceil(PATCH_SIDE))
}

/// With more changed patches than this, a block is better off in a tile, and is not worth listing.
pub fn most_listed_changes(block: Size) -> usize {
    let Size { width, height } = patch_grid(block);
    (width * height / 8).max(4) as usize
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
        let limit = most_listed_changes(self.shape.rect.size());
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
            Update::Patches(patches) => {
                let mut buffer = pool.copy_of(self.cells(), self.shape.bytes);
                paste_patches(&patches, &mut buffer, self.shape);
                buffer
            }
        }
    }

    pub fn apply(&mut self, update: Update<'m>, pool: &'m Pool<'m>) {
        match (update, &mut self.cells) {
            (Update::Patches(patches), Some(Cells::Owned(buffer))) => {
                paste_patches(&patches, buffer, self.shape)
            }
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
            || self.tally.totals.iter().any(|&count| count > 0)
    }
}

fn paste_patches(patches: &[(Point, PatchCore)], cells: &mut [u8], shape: BlockShape) {
    let (words, across) = (cells.as_chunks_mut().0, shape.stride / size_of::<u32>());
    for (corner, core) in patches {
        let first = corner.y as usize * across + corner.x as usize / PATCH_SIDE as usize;
        let rows = core.iter().take(shape.rect.height as usize - corner.y as usize);
        for (y, row) in rows.enumerate() {
            words[first + y * across] = row.to_le_bytes();
        }
    }
}
