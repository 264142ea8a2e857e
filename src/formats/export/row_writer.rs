//! Writes a matrix from rows that come one after another, with no board behind them.

use super::{RowPiece, Stream};
use crate::cells::{Point, Rect, Size};
use crate::error::Result;

/// Appends the bytes that a format has for a piece of a row.
pub type PieceSpeller = Box<dyn Fn(&RowPiece, &mut Vec<u8>)>;
/// Writes the header of a matrix of the given size, and returns how its cells are spelled.
pub type StartMatrix = fn(Size, &mut Stream) -> Result<PieceSpeller>;

/// A matrix whose header has been written, and which takes its cells in reading order.
pub struct RowWriter<'a> {
    stream: &'a mut Stream,
    spell: PieceSpeller,
    /// The rectangle of all the matrix's cells.
    area: Rect,
}

impl<'a> RowWriter<'a> {
    /// Starts a matrix of `size` in `stream`, in the format that `start` writes.
    pub fn new(start: StartMatrix, size: Size, stream: &'a mut Stream) -> Result<Self> {
        let spell = start(size, stream)?;
        Ok(Self { stream, spell, area: Rect::at(Point::default(), size) })
    }

    /// Writes the packed `cells` of `stretch`, which is the next part of a row. It must fill whole
    /// bytes, unless it ends the row.
    pub fn write(&mut self, stretch: Rect, cells: &[u8]) -> Result<()> {
        (self.spell)(&RowPiece::new(cells, stretch, self.area), self.stream.buffer()?);
        Ok(())
    }
}
