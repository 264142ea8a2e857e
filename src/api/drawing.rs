//! Pictures of a board, as characters.

use super::Board;
use crate::cells::{Rect, Size};
use crate::error::Result;
use crate::render::{Drawing, DrawingStyle};

/// More than any screen has, and little enough for the least memory budget.
const LARGEST_ROOM: Size = Size::new(1000, 500);

impl Board {
    /// Draws a [rectangle](Self#rectangles), or the whole board, for a terminal: cell for cell if
    /// that fits in `room`, and otherwise shaded by density. An empty plane has nothing to draw.
    ///
    /// `room` is in characters and lines, of which at most 1000 by 500 are used.
    ///
    /// ```
    /// use lifeband::{Board, DrawingStyle, Options, Size};
    ///
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let drawing = glider.drawing(None, Size::new(80, 24), DrawingStyle::Ascii)?.unwrap();
    /// assert_eq!(drawing.lines, [".O.", "..O", "OOO"]);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn drawing(
        &self,
        rect: Option<Rect>,
        room: Size,
        style: DrawingStyle,
    ) -> Result<Option<Drawing>> {
        if room.width == 0 || room.height == 0 {
            return Err(self.refuse(format_args!("no drawing fits in {room} characters")));
        }
        let room =
            Size::new(room.width.min(LARGEST_ROOM.width), room.height.min(LARGEST_ROOM.height));
        let view = self.chosen_area(rect)?;
        let draw = || Drawing::new(self.snapshot(), view, room, style, &self.context);
        (!view.is_empty()).then(draw).transpose()
    }
}
