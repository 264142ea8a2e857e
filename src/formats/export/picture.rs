//! The cells to be written, in reading order: the live ones only, or every one.

use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::{Notes, RowReader, Snapshot, Span};

/// The most cells in a [`Piece`]: whole bytes, and few enough to stay in cache when spelled out.
const PIECE_CELLS: u64 = 1 << 16;

/// A rectangle of a board.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub board: &'a Snapshot,
    /// The same board one generation on, if two-bit codes are wanted.
    pub next: Option<&'a Snapshot>,
    pub area: Rect,
    pub context: &'a Context,
}

/// Some cells of one row, packed, with dead padding up to a whole byte.
pub struct Piece<'a> {
    pub cells: &'a [u8],
    /// The same cells one generation on, if two-bit codes are wanted.
    next: Option<&'a [u8]>,
    length: usize,
    pub ends_row: bool,
    pub ends_picture: bool,
}

impl Picture<'_> {
    /// The pattern's name and comments.
    pub fn notes(&self) -> Notes {
        self.board.notes(self.context.monitor())
    }

    /// The number of cells, as far as it can be counted.
    pub fn cell_count(&self) -> u64 {
        self.area.width.saturating_mul(self.area.height)
    }

    /// Visits spans that hold every live cell. Empty space costs next to nothing.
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

    /// Visits every cell, dead or alive.
    pub fn for_each_piece(&self, mut visit: impl FnMut(Piece) -> Result<()>) -> Result<()> {
        let (area, monitor) = (self.area, self.context.monitor());
        monitor.begin("writing", area.width.div_ceil(8).saturating_mul(area.height), Unit::Bytes);
        let layer =
            |board| Layer { rows: RowReader::new(board, area, self.context), cells: vec![] };
        let (mut now, mut next) = (layer(self.board), self.next.map(layer));
        for y in area.y..area.bottom() {
            for x in (area.x..area.right()).step_by(PIECE_CELLS as usize) {
                let window = Rect::new(x, y, PIECE_CELLS.min((area.right() - x) as u64), 1);
                let ends_row = window.right() == area.right();
                visit(Piece {
                    cells: now.read(window)?,
                    next: next.as_mut().map(|layer| layer.read(window)).transpose()?,
                    length: window.width as usize,
                    ends_row,
                    ends_picture: ends_row && window.bottom() == area.bottom(),
                })?;
                monitor.advance(window.width.div_ceil(8));
            }
        }
        Ok(())
    }
}

/// Fills in the dead cells between one board's spans.
struct Layer<'a> {
    rows: RowReader<'a>,
    cells: Vec<u8>,
}

impl Layer<'_> {
    /// The cells of `window`, which is one row high and follows the last window.
    fn read(&mut self, window: Rect) -> Result<&[u8]> {
        self.cells.clear();
        self.cells.resize(window.width.div_ceil(8) as usize, 0);
        while let Some(span) = self.rows.peek()? {
            let Some(part) = span.within(window) else { break };
            part.or_into(&mut self.cells, (part.start.x - window.x) as usize);
            if span.rect().right() > window.right() {
                break;
            }
            self.rows.advance();
        }
        Ok(&self.cells)
    }
}

/// How a format spells each cell, in `N` bytes.
pub struct Alphabet<const N: usize> {
    /// By two-bit code. A plain dead cell is 0 and a live one is 1.
    letters: [[u8; N]; 4],
    /// The spelling of each byte of eight plain cells.
    octets: Vec<[[u8; N]; 8]>,
}

impl<const N: usize> Alphabet<N> {
    /// `spell` gets a code from 0 to 3.
    pub fn new(spell: impl Fn(u8) -> [u8; N]) -> Self {
        let octet = |byte: u8| std::array::from_fn(|bit| spell(byte >> bit & 1));
        Self { letters: [0, 1, 2, 3].map(&spell), octets: (0..=u8::MAX).map(octet).collect() }
    }

    /// Adds the spelling of `piece` to `bytes`.
    pub fn spell(&self, piece: &Piece, bytes: &mut Vec<u8>) {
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
