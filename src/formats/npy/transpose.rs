//! Arrays that are stored column by column.
//!
//! Painting a column at a time would visit each block once per column. So the columns first become
//! the rows of a scratch board, at a bit per cell, whose blocks are then turned over one by one.

use std::path::Path;

use crate::bits::word_at;
use crate::board::{Destination, Span};
use crate::error::{Error, Result};
use crate::formats::import::{Heading, Outcome, Reshape, Sink};
use crate::geometry::{Edge, Point, Size};
use crate::surface::Joining;

/// Gives `sink` the transpose of the matrix, of the size `stored`, that `read` produces.
pub fn through_scratch(
    stored: Size,
    sink: &mut Sink,
    read: impl FnOnce(&mut Sink) -> Result<()>,
) -> Result<()> {
    let (name, unchanged): (&Path, _) = (sink.name(), Reshape::default());
    let grid = Joining::from(Edge::Dead).sized(stored).map_err(|cause| Error::data(name, cause))?;
    let heading = Heading { grid, ..Heading::default() };
    let mut board = None;
    let mut columns = Sink::new(name, &unchanged, Destination::Scratch, &mut board, sink.context());
    columns.expect_matrix(&heading)?;
    read(&mut columns)?;
    let (Outcome::Painted(..), Some(board)) = (columns.finish(&heading)?, board) else {
        unreachable!("a matrix cannot overrun its own size")
    };

    for block in board.live_blocks(board.view()) {
        let block = block?;
        let (cells, rect, stride) =
            (board.read_block(&block)?, block.shape.rect, block.shape.stride);
        let words_down = rect.height.div_ceil(64) as usize;
        // 64 columns of the block, each as a row.
        let mut turned = vec![[0; 8]; 64 * words_down];
        for left in (0..rect.width as usize).step_by(64) {
            for down in 0..words_down {
                let mut square =
                    std::array::from_fn(|y| word_at(&cells, (down * 64 + y) * stride + left / 8));
                transpose(&mut square);
                for (x, word) in square.iter().enumerate() {
                    turned[x * words_down + down] = word.to_le_bytes();
                }
            }
            for (x, row) in (rect.x + left as i64..rect.right()).zip(turned.chunks(words_down)) {
                sink.add(Span::new(
                    Point::new(rect.y, x),
                    row.as_flattened(),
                    rect.height as usize,
                ))?;
            }
        }
    }
    Ok(())
}

/// Mirrors 64 by 64 cells in their diagonal: swaps two opposite quarters, then does the same within
/// all four at once, and so on down to single cells.
fn transpose(rows: &mut [u64; 64]) {
    for half in [32, 16, 8, 4, 2, 1] {
        let left_halves = u64::MAX / ((1 << half) + 1);
        for top in (0..64).filter(|top| top & half == 0) {
            let differing = (rows[top] >> half ^ rows[top + half]) & left_halves;
            rows[top] ^= differing << half;
            rows[top + half] ^= differing;
        }
    }
}
