//! Reading and writing a board's cells.

use super::OpenBoard;
use crate::cells::{Bitmap, Point, Rect};
use crate::error::{Cause, Result};

/// Returns whether `cell` is alive.
pub fn get(board: &OpenBoard, cell: Point) -> Result<bool> {
    check_cell(board, cell)?;
    Ok(board.read_rect(Rect::of_cell(cell))?.get(0, 0))
}

/// Makes `cell` alive or dead, in one commit.
pub fn set(board: &mut OpenBoard, cell: Point, alive: bool) -> Result<()> {
    check_cell(board, cell)?;
    write(board, Rect::of_cell(cell), &[alive.into()])
}

/// Returns the cells of `rect`, which must lie on the board and fit in the memory budget.
pub fn read_packed(board: &OpenBoard, rect: Rect) -> Result<Bitmap> {
    check_is_on_board(board, rect)?;
    check_budget(board, rect, rect.width.div_ceil(64) * 8)?;
    board.read_rect(rect)
}

/// Replaces `rect` with `packed`, in one commit. Each row of `packed` is a whole number of bytes.
pub fn write(board: &mut OpenBoard, rect: Rect, packed: &[u8]) -> Result<()> {
    check_is_on_board(board, rect)?;
    board.overwrite(rect, packed)
}

/// Returns whether all of `rect` lies on the board.
fn holds(board: &OpenBoard, rect: Rect) -> bool {
    rect.is_in_range() && board.last_commit().grid().extent().contains(rect)
}

/// Refuses a cell that does not lie on the board.
fn check_cell(board: &OpenBoard, cell: Point) -> Result<()> {
    if holds(board, Rect::of_cell(cell)) {
        return Ok(());
    }
    Err(board.refuse(format_args!("cell {cell} is not on the board")).because(Cause::OffBoard))
}

/// Refuses a rectangle that does not lie wholly on the board.
fn check_is_on_board(board: &OpenBoard, rect: Rect) -> Result<()> {
    if holds(board, rect) {
        return Ok(());
    }
    Err(board.refuse(format_args!("rectangle {rect} is not on the board")).because(Cause::OffBoard))
}

/// Refuses a rectangle whose rows, at `row_bytes` each, do not fit in the memory budget.
fn check_budget(board: &OpenBoard, rect: Rect, row_bytes: u64) -> Result<()> {
    if row_bytes.saturating_mul(rect.height) <= board.context.memory() {
        return Ok(());
    }
    let error = board.refuse(format_args!("rectangle {rect} does not fit in the memory budget"));
    Err(error.because(Cause::MemoryBudget))
}
