//! Reads the cells that are to be written, row by row. A writer can ask for only the live cells or
//! for every cell.

use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::{Notes, RowReader, Snapshot, Span};

/// The most cells in a [`RowPiece`]. They fill whole bytes, and are few enough to stay in the cache
/// once they are turned into text.
const PIECE_CELLS: u64 = 1 << 16;

/// The rectangle of a board that is to be written.
#[derive(Clone, Copy)]
pub struct BoardPart<'a> {
    pub board: &'a Snapshot,
    /// The board one generation later, if two-bit codes are wanted.
    pub next: Option<&'a Snapshot>,
    pub area: Rect,
    pub context: &'a Context,
}

/// Some cells of one row, packed, with dead padding up to a whole byte.
pub struct RowPiece<'a> {
    /// The cells at a bit each, with the leftmost in the lowest bit.
    pub cells: &'a [u8],
    /// This piece's cells one generation later, if two-bit codes are wanted.
    next: Option<&'a [u8]>,
    /// The number of cells, without the padding.
    pub length: usize,
    /// Whether this is the last piece of its row.
    pub ends_row: bool,
    /// Whether this is the last piece of the last row.
    pub ends_part: bool,
}

impl<'a> RowPiece<'a> {
    /// Makes the piece that has the packed `cells` of `stretch`, in a matrix that covers `area`.
    pub fn new(cells: &'a [u8], stretch: Rect, area: Rect) -> Self {
        let ends_row = stretch.right() == area.right();
        let ends_part = ends_row && stretch.bottom() == area.bottom();
        Self { cells, next: None, length: stretch.width as usize, ends_row, ends_part }
    }
}

impl BoardPart<'_> {
    /// Returns the pattern's name and comments.
    pub fn notes(&self) -> Notes {
        self.board.notes(self.context.monitor())
    }

    /// Returns the number of cells, dead or alive, or `u64::MAX` if there are more.
    pub fn cell_count(&self) -> u64 {
        self.area.width.saturating_mul(self.area.height)
    }

    /// Calls `visit` with stretches of rows (spans) that together hold every live cell, in reading
    /// order. Empty space costs next to nothing.
    pub fn for_each_span(&self, mut visit: impl FnMut(Span) -> Result<()>) -> Result<()> {
        let monitor = self.context.monitor();
        monitor.begin("writing", self.board.live_bytes().unwrap_or(0), Unit::Bytes);
        let mut rows = RowReader::new(self.board, self.area, self.context);
        while let Some(span) = rows.peek()? {
            visit(span)?;
            monitor.advance(span.length.div_ceil(8) as u64);
            rows.advance();
        }
        Ok(())
    }

    /// Calls `visit` with pieces that together hold every cell, dead or alive, in reading order.
    pub fn for_each_piece(&self, mut visit: impl FnMut(RowPiece) -> Result<()>) -> Result<()> {
        let area = self.area;
        let monitor = self.context.monitor();
        monitor.begin("writing", area.width.div_ceil(8).saturating_mul(area.height), Unit::Bytes);
        let dense_rows =
            |board| DenseRows { rows: RowReader::new(board, area, self.context), cells: vec![] };
        let mut now = dense_rows(self.board);
        let mut next = self.next.map(dense_rows);
        for y in area.y..area.bottom() {
            for x in (area.x..area.right()).step_by(PIECE_CELLS as usize) {
                let stretch = Rect::new(x, y, PIECE_CELLS.min((area.right() - x) as u64), 1);
                let piece = RowPiece::new(now.read(stretch)?, stretch, area);
                let next = next.as_mut().map(|dense_rows| dense_rows.read(stretch)).transpose()?;
                visit(RowPiece { next, ..piece })?;
                monitor.advance(stretch.width.div_ceil(8));
            }
        }
        Ok(())
    }
}

/// Reads a board's rows with every cell in them, by filling in the dead cells between the stretches
/// that have live ones.
struct DenseRows<'a> {
    rows: RowReader<'a>,
    cells: Vec<u8>,
}

impl DenseRows<'_> {
    /// Returns the packed cells of `stretch`, which must be one row high and follow the stretch
    /// that was read last.
    fn read(&mut self, stretch: Rect) -> Result<&[u8]> {
        self.cells.clear();
        self.cells.resize(stretch.width.div_ceil(8) as usize, 0);
        while let Some(span) = self.rows.peek()? {
            let Some(overlap) = span.within(stretch) else { break };
            overlap.or_into(&mut self.cells, (overlap.start.x - stretch.x) as usize);
            if span.rect().right() > stretch.right() {
                break;
            }
            self.rows.advance();
        }
        Ok(&self.cells)
    }
}

/// A table of the `N` bytes that a format writes for each state of a cell.
pub struct Alphabet<const N: usize> {
    /// The bytes for each two-bit code. Without two-bit codes, a dead cell is 0 and a live one is
    /// 1.
    letters: [[u8; N]; 4],
    /// The bytes for eight cells at once, indexed by the byte in which they are packed.
    octets: Vec<[[u8; N]; 8]>,
}

impl<const N: usize> Alphabet<N> {
    /// Builds the table. `spell` returns the bytes for a code from 0 to 3.
    pub fn new(spell: impl Fn(u8) -> [u8; N]) -> Self {
        let octet = |byte: u8| std::array::from_fn(|bit| spell(byte >> bit & 1));
        Self { letters: [0, 1, 2, 3].map(&spell), octets: (0..=u8::MAX).map(octet).collect() }
    }

    /// Appends the bytes for each cell of `piece` to `bytes`.
    pub fn spell(&self, piece: &RowPiece, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + piece.cells.len() * 8 * N, 0);
        let octets = bytes[start..].as_chunks_mut::<N>().0.as_chunks_mut::<8>().0;
        for (index, (octet, &now)) in octets.iter_mut().zip(piece.cells).enumerate() {
            *octet = match piece.next {
                None => self.octets[usize::from(now)],
                Some(next) => std::array::from_fn(|bit| {
                    self.letters[usize::from(now >> bit & 1 | (next[index] >> bit & 1) << 1)]
                }),
            };
        }
        bytes.truncate(start + piece.length * N);
    }
}
