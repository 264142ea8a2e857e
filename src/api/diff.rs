//! Comparing two boards.

use std::path::Path;

use super::Board;
use crate::cells::{Point, Rect};
use crate::error::Result;
use crate::jobs::diff::BoardPair;
use crate::store::Info;

/// The cells that are alive on only one of two boards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// How many there are.
    pub cells: u64,
    /// The smallest rectangle around them, if there are any.
    pub bbox: Option<Rect>,
    /// The first of them in reading order.
    pub first: Option<Point>,
}

/// Two boards laid over each other, from [`Board::compare`]. Coordinates are those of the first,
/// and so are the [options](crate::Options) that the work uses.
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

    /// Of this rectangle only. It does not wrap round a torus, and must touch one of the boards.
    pub fn rect(self, rect: impl Into<Option<Rect>>) -> Self {
        Self { pair: BoardPair { rect: rect.into(), ..self.pair } }
    }

    /// With `offset` added to the coordinates of the second board, in place of any earlier one.
    pub fn moved_by(self, offset: Point) -> Self {
        Self { pair: BoardPair { offset, ..self.pair } }
    }

    /// With the second board moved so that the top-left corners of the two bounding boxes meet.
    /// If either board is empty, it is not moved.
    pub fn aligned(self) -> Self {
        let boxes = self.pair.first.info().bbox.zip(self.pair.second.info().bbox);
        self.moved_by(boxes.map(|(a, b)| Point::new(a.x - b.x, a.y - b.y)).unwrap_or_default())
    }

    /// What is added to the coordinates of the second board.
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

    /// A nameless board, in the scratch directory, whose live cells are the ones that differ. It
    /// has the size and edge of a bounded board that holds both, or else is the infinite plane.
    pub fn to_board(&self) -> Result<Board> {
        self.pair.to_board().map(Board::new)
    }

    /// Writes that board in any format, as [`Board::save`] does, and describes what it wrote.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Info> {
        self.pair.save(path.as_ref())
    }
}
