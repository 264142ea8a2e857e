//! Arrays that are stored column by column.
//!
//! Painting a column at a time would visit each block once per column. So the columns first become
//! the rows of a scratch board, at a bit per cell, whose blocks are then turned over one by one.

use std::path::Path;

use crate::cells::{Edge, Excerpt, Joining, Orientation, Point, Rect, Size};
use crate::error::{Error, Result};
use crate::formats::Format;
use crate::formats::import::{Heading, Outcome, Reshape, Sink};
use crate::store::{BlockShape, Destination, Span};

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
    let mut columns =
        Sink::new(name, Format::Npy, &unchanged, Destination::Scratch, &mut board, sink.context());
    columns.expect_matrix(&heading)?;
    read(&mut columns)?;
    let (Outcome::Painted(..), Some(board)) = (columns.finish(&heading)?, board) else {
        unreachable!("a matrix cannot overrun its own size")
    };

    for block in board.live_blocks(board.view()) {
        let block = block?;
        let (cells, BlockShape { rect, stride, .. }) = (board.read_block(&block)?, block.shape);
        let turned = Excerpt::new(&cells, stride, Rect::at(Point::default(), rect.size()))
            .turned(Orientation { swaps_axes: true, ..Orientation::default() });
        for (y, row) in (rect.x..).zip(turned.rows()) {
            sink.add(Span::new(Point::new(rect.y, y), row, rect.height as usize))?;
        }
    }
    Ok(())
}
