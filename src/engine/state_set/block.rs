//! One version of one block of a state set.

use std::borrow::Cow;

use crate::cells::planes::OCCUPIED;
use crate::cells::{Excerpt, Rect};
use crate::error::Result;
use crate::kernel;
use crate::store::{BlockCells, BlockShape, Entry, Snapshot, WindowPiece};

/// The cells of a block at one generation, as packed rows in each plane.
pub struct StateBlock<'a> {
    /// The place and layout of the whole block.
    shape: BlockShape,
    /// The place and layout of the part that `cells` holds. The rest of the block is empty. The
    /// part starts at a whole word of the block's rows.
    held: BlockShape,
    /// The smallest rectangle around the occupied cells, in board coordinates.
    live_bounds: Rect,
    cells: HeldCells<'a>,
}

/// The memory that holds the planes of a [`StateBlock`].
enum HeldCells<'a> {
    /// The block is as the last commit has it.
    Committed(BlockCells<'a>),
    /// A visit has made the block.
    Computed(Vec<u8>),
}

impl<'a> StateBlock<'a> {
    /// Reads and checks a committed block.
    pub fn read(board: &'a Snapshot, entry: &Entry) -> Result<Self> {
        let cells = HeldCells::Committed(board.read_block(entry)?);
        Ok(Self { shape: entry.shape, held: entry.shape, live_bounds: entry.bounds(), cells })
    }

    /// Makes a block of `shape` from the `cells` of its part `held`.
    pub fn computed(shape: BlockShape, held: BlockShape, cells: Vec<u8>) -> Self {
        let survey = kernel::survey(&cells[held.plane(OCCUPIED)], held.stride);
        let live_bounds =
            survey.map_or(Rect::default(), |(_, bounds)| bounds.shifted(held.rect.x, held.rect.y));
        Self { shape, held, live_bounds, cells: HeldCells::Computed(cells) }
    }

    /// Returns the smallest rectangle around the occupied cells, in board coordinates.
    pub fn live_bounds(&self) -> Rect {
        self.live_bounds
    }

    /// Returns the part of `piece` that this block holds, or `None` if all of the piece is empty.
    pub fn live_part_of(&self, piece: WindowPiece) -> Option<WindowPiece> {
        let within_block = |area: Rect| area.shifted(-self.shape.rect.x, -self.shape.rect.y);
        piece.within_block.intersection(within_block(self.live_bounds))?;
        piece.taken_from(within_block(self.held.rect))
    }

    /// Cuts one plane of a piece that [`Self::live_part_of`] gave out of the block, turned as it
    /// appears in its window.
    pub fn cut(&self, piece: WindowPiece, plane: usize) -> Excerpt<'_> {
        let block = self.shape.rect;
        let held = self.held.rect;
        let within_held = piece.within_block.shifted(block.x - held.x, block.y - held.y);
        let rows = &self.all_planes()[self.held.plane(plane)];
        Excerpt::new(rows, self.held.stride, within_held).turned(piece.orientation)
    }

    /// Returns all planes of the whole block, as the file lays them out.
    pub fn as_stored(&self) -> Cow<'_, [u8]> {
        let Self { shape, held, .. } = *self;
        if held == shape {
            return self.all_planes().into();
        }
        let first_row = (held.rect.y - shape.rect.y) as usize;
        let first_byte = (held.rect.x - shape.rect.x) as usize / 8;
        let mut whole = vec![0; shape.all_bytes()];
        for plane in 0..shape.planes {
            let sources = self.all_planes()[held.plane(plane)].chunks_exact(held.stride);
            let targets = whole[shape.plane(plane)].chunks_exact_mut(shape.stride).skip(first_row);
            for (target, source) in targets.zip(sources) {
                target[first_byte..][..held.stride].copy_from_slice(source);
            }
        }
        whole.into()
    }

    /// Returns the block's buffer, for another block to use, if it has one.
    pub fn into_buffer(self) -> Option<Vec<u8>> {
        match self.cells {
            HeldCells::Committed(_) => None,
            HeldCells::Computed(buffer) => Some(buffer),
        }
    }

    /// Returns the held part of each plane, one after another.
    pub fn all_planes(&self) -> &[u8] {
        match &self.cells {
            HeldCells::Committed(cells) => cells.all_planes(),
            HeldCells::Computed(cells) => cells,
        }
    }
}
