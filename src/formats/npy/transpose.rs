//! Reads arrays that are stored column by column.
//!
//! Painting a column at a time would go back to each block once per column. So the columns first
//! become the rows of a scratch board, whose blocks are then transposed one by one, a plane at a
//! time.

use crate::cells::{Edge, Excerpt, Joining, Orientation, Point, Rect, Size};
use crate::error::{Error, Result};
use crate::formats::Format;
use crate::formats::import::{CellSink, Heading, ReadOutcome, Reshape};
use crate::rule::Rule;
use crate::store::{BlockShape, Destination, Span};

/// Runs `read`, which must produce a matrix of the size `stored` with so many `states`, and gives
/// `sink` the transpose of that matrix.
pub fn through_scratch(
    stored: Size,
    states: u16,
    sink: &mut CellSink,
    read: impl FnOnce(&mut CellSink) -> Result<()>,
) -> Result<()> {
    let name = sink.name();
    let unchanged = Reshape::default();
    let grid =
        Joining::from(Edge::Dead).sized(stored).map_err(|reason| Error::data(name, reason))?;
    let heading = Heading { grid, rule: Rule::life_with_states(states), ..Heading::default() };
    let mut board = None;
    let mut columns = CellSink::new(
        name,
        Format::Npy,
        &unchanged,
        Destination::Scratch,
        &mut board,
        sink.context(),
    );
    columns.expect_matrix(&heading)?;
    read(&mut columns)?;
    let (ReadOutcome::Painted(..), Some(board)) = (columns.finish(&heading)?, board) else {
        unreachable!("a matrix cannot overrun its own size")
    };

    for block in board.live_blocks(board.view()) {
        let block = block?;
        let cells = board.read_block(&block)?;
        let BlockShape { rect, stride, bytes, .. } = block.shape;
        for (plane, cells) in cells.all_planes().chunks_exact(bytes).enumerate() {
            let turned = Excerpt::new(cells, stride, Rect::at(Point::default(), rect.size()))
                .turned(Orientation { swaps_axes: true, ..Orientation::default() });
            for (y, row) in (rect.x..).zip(turned.rows()) {
                sink.add_to_plane(
                    plane,
                    Span::new(Point::new(rect.y, y), row, rect.height as usize),
                )?;
            }
        }
    }
    Ok(())
}
