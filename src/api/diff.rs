//! Comparing two boards.

use std::path::Path;

use super::Board;
use super::protect::{FileKind, Reservation};
use crate::cells::{MAX_COORDINATE, Point, Rect};
use crate::edit::Overlay;
use crate::error::{Error, Result};
use crate::formats::Format;
use crate::store::{Destination, Info, check_rect};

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
/// and so are the [options](super::Options) that the work uses.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Comparison<'a> {
    first: &'a Board,
    second: &'a Board,
    offset: Point,
    rect: Option<Rect>,
}

impl Board {
    /// Counts the cells that differ from those of `other`, and says where they are.
    ///
    /// Cells are compared by their coordinates, and whatever lies beyond a board's sides is dead,
    /// on a torus too. So sizes, rules and generations need not match.
    ///
    /// ```
    /// use lifeband::{Board, Options, Point};
    ///
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let mut damaged = glider.copy()?;
    /// damaged.set(Point::new(-7, 9), true)?;
    /// let difference = glider.diff(&damaged)?;
    /// assert_eq!((difference.cells, difference.first), (1, Some(Point::new(-7, 9))));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn diff(&self, other: &Self) -> Result<Difference> {
        self.compare(other).measure()
    }

    /// Like [`diff`](Self::diff), but to compare only a rectangle, to move `other` first, or to
    /// keep the cells that differ.
    ///
    /// ```
    /// use lifeband::{Board, Options, Point};
    ///
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let mut later = glider.copy()?;
    /// later.step(4)?;
    /// assert_eq!(glider.compare(&later).to_board()?.info().population, 8);
    ///
    /// let aligned = glider.compare(&later).aligned();
    /// assert_eq!((aligned.offset(), aligned.measure()?.cells), (Point::new(-1, -1), 0));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn compare<'a>(&'a self, other: &'a Self) -> Comparison<'a> {
        Comparison { first: self, second: other, offset: Point::default(), rect: None }
    }
}

impl<'a> Comparison<'a> {
    /// Of this rectangle only. It does not wrap round a torus, and must touch one of the boards.
    pub fn rect(self, rect: impl Into<Option<Rect>>) -> Self {
        Self { rect: rect.into(), ..self }
    }

    /// With `offset` added to the coordinates of the second board, in place of any earlier one.
    pub fn moved_by(self, offset: Point) -> Self {
        Self { offset, ..self }
    }

    /// With the second board moved so that the top-left corners of the two bounding boxes meet.
    /// If either board is empty, it is not moved.
    pub fn aligned(self) -> Self {
        let boxes = self.first.info().bbox.zip(self.second.info().bbox);
        self.moved_by(boxes.map(|(a, b)| Point::new(a.x - b.x, a.y - b.y)).unwrap_or_default())
    }

    /// What is added to the coordinates of the second board.
    pub fn offset(&self) -> Point {
        self.offset
    }

    /// Counts the cells that differ, and says where they are.
    pub fn measure(&self) -> Result<Difference> {
        let found = self.checked()?.measure(&self.first.context)?;
        Ok(Difference {
            cells: found.map_or(0, |found| found.cells),
            bbox: found.map(|found| found.bbox),
            first: found.map(|found| found.first),
        })
    }

    /// A nameless board, in the scratch directory, whose live cells are the ones that differ. It
    /// has the size and edge of a bounded board that holds both, or else is the infinite plane.
    pub fn to_board(&self) -> Result<Board> {
        let Board { options, context, .. } = self.first;
        let store = self.checked()?.to_board(Destination::Scratch, context)?;
        Ok(Board::writable(store, options, options.context()?))
    }

    /// Writes that board in any format, as [`Board::save`] does, and describes what it wrote.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Info> {
        let path = path.as_ref();
        let options = &self.first.options;
        let output = options.output(path, self.first.format())?;
        let inputs = [self.first.inputs(), self.second.inputs()].concat();
        let reservation =
            Reservation::new(path, FileKind::Format(output.format()), &inputs, options)?;
        self.first.check_is_current(&reservation)?;
        self.second.check_is_current(&reservation)?;

        let context = &self.first.context.scratch_beside(path);
        if output.format() == Format::Board {
            let mut board = self.checked()?.to_board(reservation.destination(), context)?;
            board.publish()?;
            return Ok(board.info());
        }
        let board = self.checked()?.to_board(Destination::Scratch, context)?;
        output.replacing(reservation.replace()).export(&board, None, context)?;
        Ok(board.info())
    }

    fn checked(&self) -> Result<Overlay<'a>> {
        let Self { first, second, offset, rect } = *self;
        if offset.x.unsigned_abs().max(offset.y.unsigned_abs()) > 2 * MAX_COORDINATE as u64 {
            return Err(second.refuse(format_args!("an offset of {offset} is more than 2^61")));
        }
        if let Some(rect) = rect {
            check_rect(first.name(), rect)?;
            // One that misses both boards would always compare equal, and so hide a mistake.
            let misses = |board: &Board, rect| board.info().surface().clip(rect).is_none();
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
