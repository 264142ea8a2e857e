//! Reading one window on a board after another, when each overlaps the last.

use std::collections::VecDeque;

use super::canvas::Canvas;
use crate::cells::Rect;
use crate::error::Result;
use crate::store::{BlockCells, BlockId, Snapshot};

/// A plot's window lies over four blocks by four, and the next one along shares eight of them.
const KEPT_BLOCKS: usize = 8;

/// Keeps the last few blocks mapped, so that each is checked twice and not four times.
pub struct WindowReader<'a> {
    board: &'a Snapshot,
    /// The longest unused comes first.
    kept: VecDeque<(BlockId, BlockCells<'a>)>,
}

impl<'a> WindowReader<'a> {
    pub fn new(board: &'a Snapshot) -> Self {
        Self { board, kept: VecDeque::new() }
    }

    pub fn board(&self) -> &'a Snapshot {
        self.board
    }

    /// Fills `canvas` with the cells of `window`, which goes on across any seam.
    pub fn read(&mut self, window: Rect, canvas: &mut Canvas) -> Result<()> {
        canvas.clear_to(window.size());
        let mut pieces: Vec<_> = self.board.grid().pieces(window).collect();
        pieces.sort_by_key(|piece| piece.within_window.x);
        for piece in pieces {
            let Some(block) = self.board.live_block(piece.block)? else { continue };
            let place = self.kept.iter().position(|(id, _)| *id == block.id);
            let cells = match place.and_then(|place| self.kept.remove(place)) {
                Some((_, cells)) => cells,
                None => self.board.read_block(&block)?,
            };
            let shown = piece.cut_from(&cells, block.shape.stride);
            canvas.paste(&shown.cells, shown.stride, shown.area, piece.within_window);
            self.kept.push_back((block.id, cells));
            if self.kept.len() > KEPT_BLOCKS {
                self.kept.pop_front();
            }
        }
        Ok(())
    }
}
