//! Plaintext (`.cells`): a picture of `.` and `O`, under comment lines that start with `!`.
//! David Bell's dbLife is the same with counts, as in `4.O2.3O`, and is read as plaintext.

use std::collections::BTreeSet;

use super::export::{Alphabet, BoardPart, Stream};
use super::import::{
    CellPacker, CellSink, Heading, LINE_LIMIT, Scanner, is_blank, is_line_end, parse,
};
use super::notes;
use crate::cells::{MAX_COORDINATE, Point, Rect};
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction,
};
use crate::store::RowReader;

/// Describes plaintext for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["cells", "plaintext"],
    title: "plaintext",
    layout: CellLayout::Drawing,
    states_rule: false,
    is_binary: false,
    clues: &[
        FormatClue::ManyLines(is_dblife),
        FormatClue::Row(|line| line.starts_with(b"!") || is_picture(line)),
    ],
    confirm: Some(starts_like_plaintext),
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: Some(FormatWriter {
        least_bytes_per_live_cell: "O".len() as u64,
        ..FormatWriter::new(WriteFunction::HeldCells(write), |area, _| {
            (area.width as f64 + 1.0) * area.height as f64
        })
    }),
};

/// Returns whether the first line below the `!` comments is a row of cells.
fn starts_like_plaintext(scanner: &mut Scanner) -> Result<bool> {
    let line = scanner.next_text_after_comments(b'!')?;
    Ok(line.is_some_and(|line| is_picture(&line)))
}

/// The most cells for which a pattern on the infinite plane is written as a full rectangle. The
/// rows of a larger one end at their last live cell.
const PADDED_CELLS: u64 = 1 << 20;

/// Returns whether `byte` stands for a cell. A dot is dead, and the other characters are alive.
fn is_cell(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'*' | b'o')
}

/// Returns whether `line` is nothing but cells, or is the line by which dbLife places them.
pub fn is_picture(line: &[u8]) -> bool {
    line.iter().all(|&byte| is_cell(byte)) || is_move(line)
}

/// Returns whether a file with no comment above its rows is dbLife. It looks at many rows, because
/// any one of them could also be RLE or a table.
pub fn is_dblife(mut scanner: Scanner) -> Result<bool> {
    const ENOUGH_ROWS: usize = 32;
    let mut seen = BTreeSet::new();
    for _ in 0..ENOUGH_ROWS {
        let Some(line) = scanner.next_text()? else { break };
        seen.extend(line.into_iter().filter(|byte| !byte.is_ascii_digit()));
        // The end of a line that is not text may be gigabytes away.
        if !seen.iter().all(|&byte| is_cell(byte)) {
            return Ok(false);
        }
        scanner.skip_line()?;
    }
    let has_both_kinds = seen.contains(&b'.') && seen.len() > 1;
    Ok(has_both_kinds || seen.contains(&b'O'))
}

/// Returns whether `line` is dbLife's way to place the pattern, such as `5k10h@!`.
fn is_move(line: &[u8]) -> bool {
    let moves = line.strip_suffix(b"@!").or(line.strip_suffix(b"@"));
    moves.is_some_and(|moves| {
        moves.iter().all(|byte| byte.is_ascii_digit() || b"hjkl".contains(byte))
    })
}

/// Reads a plaintext or dbLife file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let mut packer = CellPacker::new(sink, Point::default());
    let mut heading = Heading::default();
    let mut indent = Indent::default();
    // A name below the picture is only a comment, unless more rows follow it.
    let mut second_pattern = None;
    while let Some(first) = indent.skip(scanner)? {
        let is_above_rows = heading.frame.is_empty();
        // Some pictures use `#` for a live cell. Such a row must not vanish as a comment.
        let is_prose = |line: &[u8]| line.iter().any(|&byte| !is_cell(byte) && byte != b'#');
        if first == b'!' {
            if !is_above_rows && scanner.peek_line()?.starts_with(b"!Name:") {
                second_pattern = Some(Heading::second_pattern(scanner));
            }
            heading.notes.read_plaintext(scanner)?;
        } else if is_above_rows && first == b'#' && is_prose(scanner.peek_line()?.trim_ascii_end())
        {
            heading.notes.read_tagged(scanner)?;
        } else if !(is_above_rows && is_move(scanner.peek_line()?.trim_ascii_end())) {
            if !is_line_end(first)
                && let Some(error) = second_pattern.take()
            {
                return Err(error);
            }
            let expected = "a row is . (dead) and O (alive), and a comment starts with !";
            indent.check(scanner, &mut heading)?;
            read_row(scanner, &mut packer, expected)?;
            let Point { x: width, y } = packer.position();
            heading.frame = heading.frame.union(Rect::new(0, y, width as u64, 1));
            // An empty line is a dead row only once the picture has begun.
            packer.move_to(Point::new(0, y + i64::from(!heading.frame.is_empty())))?;
        }
        scanner.skip_line()?;
    }
    Ok(heading)
}

/// Tracks the blanks before each row of cells, to check that all rows are indented alike.
#[derive(Default)]
pub struct Indent {
    /// The number of blanks that start the current line.
    of_this_line: u64,
    /// The number of blanks that started the previous row of cells.
    of_last_row: u64,
    /// The number of rows of cells so far.
    rows: u64,
    /// Whether one of the first two rows spells a dead cell as a dot, so that a blank is not one.
    has_dots: bool,
}

impl Indent {
    /// Moves past the blanks that start a line, and returns the next byte without consuming it.
    pub fn skip(&mut self, scanner: &mut Scanner) -> Result<Option<u8>> {
        let start = scanner.offset();
        let next = scanner.skip_while(is_blank)?;
        self.of_this_line = scanner.offset() - start;
        Ok(next)
    }

    /// Refuses a row that is indented unlike the others, since its blanks may be meant as dead
    /// cells.
    pub fn check(&mut self, scanner: &mut Scanner, heading: &mut Heading) -> Result<()> {
        if scanner.peek()?.is_none_or(is_line_end) {
            return Ok(());
        }
        if self.rows < 2 {
            self.has_dots |= scanner.peek_line()?.contains(&b'.');
        }
        match self.rows {
            _ if self.of_this_line == self.of_last_row => {}
            0 => {}
            // A selection that is copied often starts after the first line's indent.
            1 if self.of_last_row == 0 && self.has_dots => {
                heading.warnings.push("the indent of its rows after the first is ignored".into());
            }
            _ => {
                let reason =
                    "this row is indented unlike those above; a dead cell is . and not a blank";
                return Err(scanner.error(reason));
            }
        }
        self.of_last_row = self.of_this_line;
        self.rows += 1;
        Ok(())
    }
}

/// Reads cells up to the end of the line. If anything else is on the line, the error says
/// `expected`.
pub fn read_row(scanner: &mut Scanner, packer: &mut CellPacker, expected: &str) -> Result<()> {
    loop {
        let bytes = scanner.fill(1)?;
        let length = bytes.iter().take(64).take_while(|&&byte| is_cell(byte)).count();
        if length > 0 {
            let add = |cells, &byte| cells << 1 | u64::from(byte != b'.');
            packer.write(bytes[..length].iter().rfold(0, add), length as u32)?;
            scanner.consume(length);
        } else if !read_run(scanner, packer)? {
            break;
        }
    }
    let is_at_end = scanner.peek_line()?.iter().all(|&byte| is_blank(byte))
        && scanner.skip_while(is_blank)?.is_none_or(is_line_end);
    if is_at_end { Ok(()) } else { Err(scanner.unexpected(expected)) }
}

/// Reads one of dbLife's runs, such as `4.` or `3O`, and returns whether one came next.
fn read_run(scanner: &mut Scanner, packer: &mut CellPacker) -> Result<bool> {
    let bytes = scanner.fill(LINE_LIMIT)?;
    let digits = bytes.iter().take(LINE_LIMIT - 1).take_while(|byte| byte.is_ascii_digit()).count();
    let Some(&cell) = bytes.get(digits).filter(|&&cell| is_cell(cell) && bytes[0] != b'0') else {
        return Ok(false);
    };
    let room = (MAX_COORDINATE - packer.position().x).max(0) as u64;
    let Some(length) = parse(&bytes[..digits]).filter(|&length| length <= room) else {
        return Err(scanner.error("the row reaches more than 2^60 from the origin"));
    };
    scanner.consume(digits + 1);
    packer.run(length, cell != b'.')?;
    Ok(true)
}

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
