//! Steps a stack whose rule has more than two states. Its cells travel at a byte each, and each
//! board goes through the engine as a [`large`] one does.

use super::progress::StackProgress;
use super::{StackTask, large};
use crate::cells::planes::pack_plane;
use crate::cells::{Point, Size};
use crate::context::Context;
use crate::edit::BoardPainter;
use crate::error::Result;
use crate::formats::{BoardPart, for_each_state_piece};
use crate::store::{Destination, Notes, Span, Store};

/// The most cells of a row that are read at a time.
const PIECE_CELLS: u64 = 1 << 16;

/// A function that fills its argument with the states of a stack's next cells.
pub type StateSource<'a> = &'a mut dyn FnMut(&mut [u8]) -> Result<()>;
/// A function that takes the states of a stepped stack's next cells.
pub type StateSink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Steps every board from `source` to `sink`, and holds each at `destination` meanwhile.
pub fn run(
    task: &StackTask,
    source: StateSource,
    sink: StateSink,
    destination: Destination,
    context: &Context,
) -> Result<()> {
    let progress = StackProgress::begin(task.shape, context);
    let silenced = context.silenced();
    for number in 0..task.shape.boards {
        let mut board = Store::create(destination, task.header()?, &silenced)?;
        read_board(source, &mut board, &progress, &silenced)?;
        large::advance(task, number, &mut board, &progress, context)?;
        let part = BoardPart { board: &board, next: None, area: board.view(), context: &silenced };
        for_each_state_piece(&part, |piece| {
            progress.check_not_cancelled()?;
            sink(piece.states)
        })?;
        progress.reach(number + 1, 0, 0.0);
    }
    Ok(())
}

/// Fills the new `board` with the next cells of `source`.
fn read_board(
    source: StateSource,
    board: &mut Store,
    progress: &StackProgress,
    context: &Context,
) -> Result<()> {
    let Size { width, height } = board.info().size;
    let planes = board.grid().planes();
    let mut painter = BoardPainter::new(board.begin()?, 0, context)?;
    let mut states = vec![0; PIECE_CELLS.min(width) as usize];
    let mut packed = vec![0; states.len().div_ceil(8)];
    for y in 0..height {
        for x in (0..width).step_by(PIECE_CELLS as usize) {
            progress.check_not_cancelled()?;
            let states = &mut states[..PIECE_CELLS.min(width - x) as usize];
            source(states)?;
            let start = Point::new(x as i64, y as i64);
            for plane in 0..planes {
                pack_plane(states, plane, &mut packed);
                painter.paint(plane, Span::new(start, &packed, states.len()))?;
            }
        }
    }
    painter.finish(0, &Notes::default())
}
