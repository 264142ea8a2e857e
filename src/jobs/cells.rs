//! Reading and writing a board's cells.

use super::OpenBoard;
use crate::cells::{Bitmap, Point, Rect};
use crate::edit::{self, CellRows};
use crate::error::{Cause, Result};

/// Returns whether `cell` of a two-state board is alive.
pub fn get(board: &OpenBoard, cell: Point) -> Result<bool> {
    check_has_two_states(board)?;
    check_cell(board, cell)?;
    Ok(board.read_rect(Rect::of_cell(cell))?.get(0, 0))
}

/// Makes `cell` alive or dead, in one commit.
pub fn set(board: &mut OpenBoard, cell: Point, alive: bool) -> Result<()> {
    check_cell(board, cell)?;
    write(board, Rect::of_cell(cell), &[alive.into()])
}

/// Returns the cells of `rect`, which must lie on a two-state board and fit in the memory budget.
pub fn read_packed(board: &OpenBoard, rect: Rect) -> Result<Bitmap> {
    check_has_two_states(board)?;
    check_is_on_board(board, rect)?;
    check_budget(board, rect, rect.width.div_ceil(64) * 8)?;
    board.read_rect(rect)
}

/// Replaces `rect` with `packed`, in one commit. Each row of `packed` is a whole number of bytes.
pub fn write(board: &mut OpenBoard, rect: Rect, packed: &[u8]) -> Result<()> {
    check_is_on_board(board, rect)?;
    board.overwrite(rect, CellRows::Packed(packed))
}

/// Returns the state of `cell`.
pub fn state(board: &OpenBoard, cell: Point) -> Result<u8> {
    check_cell(board, cell)?;
    Ok(board.read_planes(Rect::of_cell(cell))?.state(0, 0))
}

/// Gives `cell` a state, in one commit.
pub fn set_state(board: &mut OpenBoard, cell: Point, state: u8) -> Result<()> {
    check_cell(board, cell)?;
    match state {
        0 | 1 => write(board, Rect::of_cell(cell), &[state]),
        _ => write_states(board, Rect::of_cell(cell), &[state]),
    }
}

/// Returns the states of `rect` in reading order. They must lie on the board and fit in the memory
/// budget.
pub fn read_states(board: &OpenBoard, rect: Rect) -> Result<Vec<u8>> {
    check_is_on_board(board, rect)?;
    check_budget(board, rect, rect.width)?;
    let width = rect.width as usize;
    let mut states = vec![0; width * rect.height as usize];
    // The planes are read a block at a time, so that only the result counts against the budget.
    let grid = board.last_commit().grid();
    for id in grid.blocks_over(rect).iter() {
        let part = rect.intersection(grid.shape(id).rect).unwrap_or_default();
        let planes = board.read_planes(part)?;
        let rows = states.chunks_exact_mut(width).skip((part.y - rect.y) as usize);
        for (y, row) in rows.take(part.height as usize).enumerate() {
            planes.read_row(y, &mut row[(part.x - rect.x) as usize..][..part.width as usize]);
        }
    }
    Ok(states)
}

/// Replaces `rect` with `states`, which are in reading order, in one commit.
pub fn write_states(board: &mut OpenBoard, rect: Rect, states: &[u8]) -> Result<()> {
    check_is_on_board(board, rect)?;
    check_states(board, rect, states)?;
    board.overwrite(rect, CellRows::States(states))
}

/// Refuses to read a bit for each cell of a board whose cells need more.
fn check_has_two_states(board: &OpenBoard) -> Result<()> {
    let rule = board.last_commit().header().rule;
    if rule.states() == 2 {
        return Ok(());
    }
    let error = board.refuse(format_args!(
        "its rule {rule} has {} states, so its cells must be read as states, and not as bits",
        rule.states()
    ));
    Err(error.because(Cause::UnsupportedRule))
}

/// Refuses `states` that are meant for `rect` if the board's rule lacks any of them.
fn check_states(board: &OpenBoard, rect: Rect, states: &[u8]) -> Result<()> {
    let rule = board.last_commit().header().rule;
    let Some(index) = states.iter().position(|&state| u16::from(state) >= rule.states()) else {
        return Ok(());
    };
    let x = rect.x + (index as u64 % rect.width) as i64;
    let y = rect.y + (index as u64 / rect.width) as i64;
    Err(edit::excess_state_error(board.name(), Point::new(x, y), states[index], rule))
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
