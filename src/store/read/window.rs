//! Reading windows of a board into bitmaps.

use std::collections::VecDeque;

use crate::cells::{Bitmap, Point};
use crate::error::Result;
use crate::store::{BlockCells, BlockId, Snapshot, WindowPiece};

/// Reads windows of a board. It keeps the blocks that it read last, so that windows which overlap
/// do not check and unpack the same block again.
pub struct WindowReader<'a> {
    board: &'a Snapshot,
    /// The blocks that are kept. The one that has gone unused for longest comes first.
    kept: VecDeque<(BlockId, BlockCells<'a>)>,
    most_kept: usize,
}

impl<'a> WindowReader<'a> {
    /// Makes a reader that keeps up to `most_kept` blocks in memory.
    pub fn new(board: &'a Snapshot, most_kept: usize) -> Self {
        Self { board, kept: VecDeque::new(), most_kept }
    }

    /// Returns the commit that this reader reads.
    pub fn board(&self) -> &'a Snapshot {
        self.board
    }

    /// Adds the live cells of a window to `bitmap`, with the window's top-left at `corner`.
    /// `pieces` are what `Grid::pieces` lists for the window, in whichever order reuses the most
    /// blocks.
    pub fn read(
        &mut self,
        pieces: impl IntoIterator<Item = WindowPiece>,
        bitmap: &mut Bitmap,
        corner: Point,
    ) -> Result<()> {
        for piece in pieces {
            let Some(block) = self.board.live_block(piece.block)? else { continue };
            let position = self.kept.iter().position(|(id, _)| *id == block.id);
            let cells = match position.and_then(|position| self.kept.remove(position)) {
                Some((_, cells)) => cells,
                None => self.board.read_block(&block)?,
            };
            let to = Point::new(corner.x + piece.within_window.x, corner.y + piece.within_window.y);
            piece.cut_from(&cells, block.shape.stride).add_to(bitmap, to);
            self.kept.push_back((block.id, cells));
            if self.kept.len() > self.most_kept {
                self.kept.pop_front();
            }
        }
        Ok(())
    }
}
