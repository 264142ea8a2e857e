//! Comparing two boards, and keeping the cells in which they differ.

use std::path::Path;

use crate::cells::{MAX_COORDINATE, Point, Rect};
use crate::edit::Overlay;
use crate::error::{Error, Result};
use crate::jobs::OpenBoard;
use crate::jobs::target::{Content, Target};
use crate::store::{Destination, Info, check_rect};

/// Two boards to compare. The coordinates and the options are those of the first.
#[derive(Clone, Copy, Debug)]
pub struct BoardPair<'a> {
    pub first: &'a OpenBoard,
    pub second: &'a OpenBoard,
    /// The offset that is added to the coordinates of the second board.
    pub offset: Point,
    /// The part to compare, or `None` for everything.
    pub rect: Option<Rect>,
}

impl<'a> BoardPair<'a> {
    /// Returns a scratch board whose live cells are the ones that differ.
    pub fn to_board(self) -> Result<OpenBoard> {
        let OpenBoard { options, context, .. } = self.first;
        let store = self.checked()?.to_board(Destination::Scratch, context)?;
        Ok(OpenBoard::writable(store, options, options.context()?))
    }

    /// Writes the cells that differ to `path`, in any format, and describes what it wrote.
    pub fn save(&self, path: &Path) -> Result<Info> {
        let content = Content::Cells { like: self.first.format() };
        let mut target = Target::new(path, content, &self.first.options)?;
        target.reserve(&[self.first, self.second])?;

        let context = &self.first.context.scratch_beside(path);
        if target.is_board() {
            let mut board = self.checked()?.to_board(target.destination(), context)?;
            board.publish()?;
            return Ok(board.info());
        }
        let board = self.checked()?.to_board(Destination::Scratch, context)?;
        target.write_cells(&board, None, context)?;
        Ok(board.info())
    }

    /// Lays the boards over each other, unless the offset or the rectangle makes no sense, or one
    /// board holds true cells and the other their complement.
    pub fn checked(&self) -> Result<Overlay<'a>> {
        let Self { first, second, offset, rect } = *self;
        // Two relative boards are compared as Golly shows them, whatever their generations.
        if first.info().is_relative() != second.info().is_relative() {
            first.check_same_meaning(second)?;
        }
        if offset.x.unsigned_abs().max(offset.y.unsigned_abs()) > 2 * MAX_COORDINATE as u64 {
            return Err(second.refuse(format_args!("an offset of {offset} is more than 2^61")));
        }
        if let Some(rect) = rect {
            check_rect(first.name(), rect)?;
            // A rectangle that misses both boards would always compare equal, and so hide a
            // mistake.
            let misses = |board: &OpenBoard, rect| board.info().topology().clip(rect).is_none();
            if misses(first, rect) && misses(second, rect.shifted(-offset.x, -offset.y)) {
                let (first, second) = (first.name().display(), second.name().display());
                return Err(Error::usage(format_args!(
                    "rectangle {rect} lies outside both {first} and {second}"
                )));
            }
        }
        Ok(Overlay { first: first.snapshot(), second: second.snapshot(), offset, rect })
    }
}
