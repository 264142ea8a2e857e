//! Pictures of a board, as characters.

use crate::cells::{Rect, Size};
use crate::error::Result;
use crate::jobs::OpenBoard;
use crate::render::{Drawing, DrawingStyle};

/// The most characters and lines in a drawing. This is more than any screen has, and fits in the
/// smallest memory budget.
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
    if view.is_empty() {
        return Ok(None);
    }
    Drawing::new(board.snapshot(), view, room, style, &board.context).map(Some)
}
