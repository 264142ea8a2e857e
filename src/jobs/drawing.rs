//! Pictures of a board, as characters.

use super::OpenBoard;
use crate::cells::{Rect, Size};
use crate::error::Result;
use crate::render::{Drawing, DrawingStyle};

/// More than any screen has, and little enough for the least memory budget.
const LARGEST_ROOM: Size = Size::new(1000, 500);

/// Draws `rect`, or the whole board, in at most `room` characters. An empty plane gives `None`.
pub fn drawing(
    board: &OpenBoard,
    rect: Option<Rect>,
    room: Size,
    style: DrawingStyle,
) -> Result<Option<Drawing>> {
    if room.width == 0 || room.height == 0 {
        return Err(board.refuse(format_args!("no drawing fits in {room} characters")));
    }
    let room = Size::new(room.width.min(LARGEST_ROOM.width), room.height.min(LARGEST_ROOM.height));
    let view = board.chosen_area(rect)?;
    let draw = || Drawing::new(board.snapshot(), view, room, style, &board.context);
    (!view.is_empty()).then(draw).transpose()
}
