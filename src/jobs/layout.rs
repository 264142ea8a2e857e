//! How a picture or a density map lies over a board.

use crate::cells::{Rect, Size};
use crate::render::Frame;

/// What a saved picture or density map covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The cells that it shows.
    pub rect: Rect,
    /// Its pixels or squares, across and down.
    pub size: Size,
}

impl Layout {
    pub(crate) fn of(frame: &Frame) -> Self {
        Self { rect: frame.view(), size: frame.pixels() }
    }
}
