//! The part of a board that is looked at, and how a picture or a map lies over it.

use super::Board;
use crate::cells::{Rect, Size};
use crate::error::Result;
use crate::render::Frame;
use crate::store::chosen_area;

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
    pub(super) fn of(frame: &Frame) -> Self {
        Self { rect: frame.view(), size: frame.pixels() }
    }
}

impl Board {
    /// The cells to look at: `rect` if it suits this board, or else all.
    pub(super) fn chosen_area(&self, rect: Option<Rect>) -> Result<Rect> {
        chosen_area(self.snapshot(), self.name(), rect, self.context.monitor())
    }
}
