//! Plaintext (`.cells`): a picture of `.` and `O`, under comment lines that start with `!`.

use super::export::{Alphabet, Picture, Stream};
use super::import::{Heading, Pen, Scanner, Sink, is_blank, is_line_end};
use super::notes::{self, NoteReader};
use crate::error::Result;
use crate::geometry::{Point, Rect};

/// A larger pattern on the infinite plane is written without the dead tails of its rows.
const PADDED_CELLS: u64 = 1 << 20;

fn is_cell(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'*' | b'o')
}

/// Whether a line is nothing but cells.
pub fn is_picture(line: &[u8]) -> bool {
    line.iter().all(|&byte| is_cell(byte))
}

pub fn read(scanner: &mut Scanner, sink: &mut Sink) -> Result<Heading> {
    let mut pen = Pen::new(sink, Point::default());
    let (mut frame, mut notes) = (Rect::default(), NoteReader::default());
    while let Some(first) = scanner.peek()? {
        // Some pictures use `#` for a live cell. Such a row must not vanish as a comment.
        let is_prose = |line: &[u8]| line.iter().any(|&byte| !is_cell(byte) && byte != b'#');
        let may_be_note = first == b'#' && frame.is_empty();
        if first == b'!' || may_be_note && is_prose(scanner.peek_line()?.trim_ascii_end()) {
            if first == b'!' { notes.read_plaintext(scanner) } else { notes.read_tagged(scanner) }?;
            scanner.skip_line()?;
            continue;
        }
        read_row(
            scanner,
            &mut pen,
            "a row is . (dead) and O (alive), and a comment starts with !",
        )?;
        let Point { x: width, y } = pen.position();
        frame = frame.union(Rect::new(0, y, width as u64, 1));
        // An empty line is a dead row only once the picture has begun.
        pen.move_to(Point::new(0, y + i64::from(!frame.is_empty())))?;
    }
    Ok(Heading { frame, notes, ..Heading::default() })
}

/// Reads a line of cells, with its end. `expected` explains what else is not allowed there.
pub fn read_row(scanner: &mut Scanner, pen: &mut Pen, expected: &str) -> Result<()> {
    loop {
        let bytes = scanner.fill(1)?;
        let length = bytes.iter().take(64).take_while(|&&byte| is_cell(byte)).count();
        if length == 0 {
            break;
        }
        let cells = bytes[..length].iter().rfold(0, |cells, &b| cells << 1 | u64::from(b != b'.'));
        pen.write(cells, length as u32)?;
        scanner.consume(length);
    }
    if scanner.peek_line()?.iter().all(|&byte| is_blank(byte))
        && scanner.skip_while(is_blank)?.is_none_or(is_line_end)
    {
        return scanner.skip_line();
    }
    Err(scanner.unexpected(expected))
}

pub fn write(picture: &Picture, stream: &mut Stream) -> Result<()> {
    notes::write_plaintext(&picture.notes(), stream)?;
    if picture.board.grid().topology().is_endless() && picture.cell_count() > PADDED_CELLS {
        return write_ragged(picture, stream);
    }
    stream.require_space(picture.cell_count())?;
    let alphabet = Alphabet::new(|code| if code == 0 { *b"." } else { *b"O" });
    picture.for_each_piece(|piece| {
        alphabet.spell(&piece, stream.buffer()?);
        if piece.ends_row { stream.write("\n") } else { Ok(()) }
    })
}

/// Ends each row at its last live cell, so that a sparse pattern makes a small file.
fn write_ragged(picture: &Picture, stream: &mut Stream) -> Result<()> {
    let area = picture.area;
    stream.require_space(ragged_bytes(picture)?)?;
    let mut next = area.corner();
    let end_rows_above = |y: i64, next: &mut Point, stream: &mut Stream| {
        while next.y < y {
            // Some readers skip empty lines.
            stream.write(if next.x == area.x { ".\n" } else { "\n" })?;
            *next = Point::new(area.x, next.y + 1);
        }
        Ok(())
    };
    picture.for_each_span(|span| {
        span.live_cells().try_for_each(|cell| {
            end_rows_above(cell.y, &mut next, stream)?;
            stream.repeat(b'.', (cell.x - next.x) as u64)?;
            next.x = cell.x + 1;
            stream.write("O")
        })
    })?;
    end_rows_above(area.bottom(), &mut next, stream)
}

/// The length of the ragged form, found from the live cells alone.
fn ragged_bytes(&Picture { board, area, context, .. }: &Picture) -> Result<u64> {
    // Every row has at least one character, and its end.
    let mut bytes = area.height.saturating_mul(2);
    let (mut rows, mut last) = (board.rows(area, context), area.corner());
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
