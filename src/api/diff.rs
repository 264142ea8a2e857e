//! Comparing two boards.

use std::path::Path;

use super::Board;
use crate::cells::{Point, Rect};
use crate::error::Result;
use crate::jobs::inspect::diff::BoardPair;
use crate::store::Info;

/// The cells that are in different states on two boards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The number of cells that differ.
    pub cells: u64,
    /// The smallest rectangle around the cells that differ, if there are any.
    pub bbox: Option<Rect>,
    /// The first cell that differs, in reading order.
    pub first: Option<Point>,
}

/// Two boards laid over each other, from [`Board::compare`]. The comparison uses the coordinates
/// and the [options](crate::Options) of the first board.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Comparison<'a> {
    pair: BoardPair<'a>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(first: &'a Board, second: &'a Board) -> Self {
        let pair = BoardPair {
            first: &first.open,
            second: &second.open,
            offset: Point::default(),
            rect: None,
        };
        Self { pair }
    }

    /// Compares only this rectangle. The rectangle does not wrap round a torus, and must touch one
    /// of the boards.
    pub fn rect(self, rect: impl Into<Option<Rect>>) -> Self {
        Self { pair: BoardPair { rect: rect.into(), ..self.pair } }
    }

    /// Adds `offset` to the coordinates of the second board, in place of any earlier offset.
    pub fn moved_by(self, offset: Point) -> Self {
        Self { pair: BoardPair { offset, ..self.pair } }
    }

    /// Moves the second board so that the top-left corners of the two bounding boxes meet. If
    /// either board is empty, the offset is zero.
    pub fn aligned(self) -> Self {
        let offset = match (self.pair.first.info().bbox, self.pair.second.info().bbox) {
            (Some(first), Some(second)) => Point::new(first.x - second.x, first.y - second.y),
            _ => Point::default(),
        };
        self.moved_by(offset)
    }

    /// Returns the offset that is added to the coordinates of the second board.
    pub fn offset(&self) -> Point {
        self.pair.offset
    }

    /// Counts the cells that differ, and says where they are.
    pub fn measure(&self) -> Result<Difference> {
        let found = self.pair.checked()?.measure(&self.pair.first.context)?;
        Ok(Difference {
            cells: found.map_or(0, |found| found.cells),
            bbox: found.map(|found| found.bbox),
            first: found.map(|found| found.first),
        })
    }

    /// Returns a nameless board, in the scratch directory, whose live cells are the ones that
    /// differ. That board has the size and edge of a bounded board that holds both, or else is the
    /// infinite plane. It has two states, so its rule is Life if the first board's has more.
    pub fn to_board(&self) -> Result<Board> {
        self.pair.to_board().map(Board::new)
    }

    /// Writes the cells that differ in any format, as [`Board::save`] does, and describes what it
    /// wrote.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Info> {
        self.pair.save(path.as_ref())
    }
}
