//! Steps a two-state stack that no batch can take, as when its boards are too large for the cache.
//! Each in turn becomes a nameless board, which the engine advances on all threads and within the
//! budget, whatever its size.

use std::slice;

use super::progress::StackProgress;
use super::{StackSink, StackSource, StackTask};
use crate::cells::planes::OCCUPIED;
use crate::cells::{Bitmap, Point, Size};
use crate::context::Context;
use crate::edit::BoardPainter;
use crate::engine::{self, Request};
use crate::error::Result;
use crate::formats::BoardPart;
use crate::store::{Destination, Notes, Snapshot, Span, Store};

/// The most cells of a row that are read at a time.
const PIECE_CELLS: u64 = 1 << 16;

/// Steps every board from `source` to `sink`, and holds each at `destination` meanwhile.
pub fn run(
    task: &StackTask,
    source: &mut dyn StackSource,
    sink: &mut dyn StackSink,
    destination: Destination,
    progress: &StackProgress,
    context: &Context,
) -> Result<()> {
    let silenced = context.silenced();
    for number in 0..task.shape.boards {
        let mut board = Store::create(destination, task.header()?, &silenced)?;
        read_board(source, &mut board, progress, &silenced)?;
        advance(task, number, &mut board, progress, context)?;
        write_board(&board, sink, progress, &silenced)?;
        progress.reach(number + 1, 0, 0.0);
    }
    Ok(())
}

/// Steps `board`, which has this `number` in the stack, through the generations of `task`.
pub fn advance(
    task: &StackTask,
    number: u64,
    board: &mut Store,
    progress: &StackProgress,
    context: &Context,
) -> Result<()> {
    let stepping = context.for_job(context.scratch_dir().clone(), progress.of_board(number));
    let chance = task.chance.map(|chance| chance.for_board(number));
    let request = Request { chance, ..Request::to(task.generations)? };
    if engine::run(board, request, &stepping)?.stopped {
        return Err(progress.cancellation());
    }
    Ok(())
}

/// Fills the new `board` with the next cells of `source`.
fn read_board(
    source: &mut dyn StackSource,
    board: &mut Store,
    progress: &StackProgress,
    context: &Context,
) -> Result<()> {
    let Size { width, height } = board.info().size;
    let mut painter = BoardPainter::new(board.begin()?, 0, context)?;
    let mut line = Bitmap::default();
    for y in 0..height {
        for x in (0..width).step_by(PIECE_CELLS as usize) {
            progress.check_not_cancelled()?;
            let length = PIECE_CELLS.min(width - x);
            line.clear_to(Size::new(length, 1));
            source.read(slice::from_mut(&mut line))?;
            let start = Point::new(x as i64, y as i64);
            painter.paint(OCCUPIED, Span::new(start, line.bytes(), length as usize))?;
        }
    }
    painter.finish(0, &Notes::default())
}

/// Gives every cell of `board` to `sink`.
fn write_board(
    board: &Snapshot,
    sink: &mut dyn StackSink,
    progress: &StackProgress,
    context: &Context,
) -> Result<()> {
    let mut line = Bitmap::default();
    BoardPart { board, next: None, area: board.view(), context }.for_each_piece(|piece| {
        progress.check_not_cancelled()?;
        line.clear_to(Size::new(piece.length as u64, 1));
        line.bytes_mut()[..piece.cells.len()].copy_from_slice(piece.cells);
        sink.write(slice::from_ref(&line))
    })
}
