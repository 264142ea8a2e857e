//! Describes which cells of a board a picture or a density map shows, and at what size.

use crate::cells::{Rect, Size};
use crate::render::Frame;

/// The cells that a saved picture or density map covers, and its own size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The rectangle of cells that the picture or map shows.
    pub rect: Rect,
    /// The number of pixels or squares, across and down.
    pub size: Size,
}

impl Layout {
    /// Returns the rectangle of cells that `frame` shows, and its size in pixels.
    pub(crate) fn of(frame: &Frame) -> Self {
        Self { rect: frame.view(), size: frame.pixels() }
    }
}
