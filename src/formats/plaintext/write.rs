//! Writes plaintext.

use crate::cells::Point;
use crate::error::Result;
use crate::formats::export::{Alphabet, BoardPart, Stream};
use crate::formats::notes;
use crate::store::RowReader;

/// The most cells for which a pattern on the infinite plane is written as a full rectangle. The
/// rows of a larger one end at their last live cell.
const PADDED_CELLS: u64 = 1 << 20;

/// Writes a plaintext file: the name and comments, and then a line for each row.
pub fn write(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    notes::write_plaintext(&part.notes(), stream)?;
    if part.board.grid().topology().is_endless() && part.cell_count() > PADDED_CELLS {
        return write_ragged(part, stream);
    }
    stream.require_space(part.cell_count())?;
    let alphabet = Alphabet::new(|code| if code == 0 { *b"." } else { *b"O" });
    part.for_each_piece(|piece| {
        alphabet.spell(&piece, stream.buffer()?);
        if piece.ends_row { stream.write("\n") } else { Ok(()) }
    })
}

/// Writes each row only up to its last live cell, so that a sparse pattern makes a small file.
fn write_ragged(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let area = part.area;
    stream.require_space(ragged_bytes(part)?)?;
    let mut next = area.corner();
    let end_rows_above = |y: i64, next: &mut Point, stream: &mut Stream| {
        while next.y < y {
            // Some readers skip empty lines.
            stream.write(if next.x == area.x { ".\n" } else { "\n" })?;
            *next = Point::new(area.x, next.y + 1);
        }
        Ok(())
    };
    part.for_each_span(|span| {
        for cell in span.live_cells() {
            end_rows_above(cell.y, &mut next, stream)?;
            stream.repeat(b'.', (cell.x - next.x) as u64)?;
            next.x = cell.x + 1;
            stream.write("O")?;
        }
        Ok(())
    })?;
    end_rows_above(area.bottom(), &mut next, stream)
}

/// Returns how many bytes [`write_ragged`] will write. Only the live cells are read to find that.
fn ragged_bytes(&BoardPart { board, area, context, .. }: &BoardPart) -> Result<u64> {
    // Every row has at least one character, and its end.
    let mut bytes = area.height.saturating_mul(2);
    let mut rows = RowReader::new(board, area, context);
    let mut last = area.corner();
    while let Some(span) = rows.peek()? {
        if let Some(live) = span.bounds() {
            let counted = if live.y == last.y { last.x } else { area.x };
            last = Point::new(live.right() - 1, live.y);
            bytes = bytes.saturating_add((last.x - counted) as u64);
        }
        rows.advance();
    }
    Ok(bytes)
}
