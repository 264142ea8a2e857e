//! Decides what the lines between the rows of a table or a picture mean. They may be spacing, a
//! remark inside the board, or the start of a second board. No row is dropped, and no two boards
//! are joined, without a warning that names the line.

use super::{Heading, LINE_LIMIT, Scanner, SizeLine, is_line_end};
use crate::cells::Size;
use crate::error::Result;

/// The number of bytes at the start of a line that [`RowSyntax::starts_row`] is given.
const GLANCE_BYTES: usize = 24;

/// What a line below the first row is.
#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    Row,
    Blank,
    /// The line is drawn between the rows of one table.
    Border,
    /// The line is a row of a spreadsheet that has only its separators left.
    Cleared,
    Comment,
    /// The line is prose.
    Title,
    /// Only a new board has such a line, as it has a size line or a second row of labels.
    BoardStart,
    /// The line heads more columns of a table that was too wide to print in one piece.
    MoreColumns,
}

/// How one file spells its rows.
pub trait RowSyntax {
    /// Returns whether a line that begins with `start` is surely a row. This is asked of every
    /// line, so it must be quick. `start` may reach past the line's end.
    fn starts_row(&self, start: &[u8]) -> bool;

    /// Classifies `line`. `is_set_apart` says that it does not directly follow a row.
    fn kind_of(&self, line: &[u8], is_set_apart: bool) -> LineKind;

    /// Returns the number of cells in `row`, if that is known and all rows of a board have as many.
    fn width_of(&self, row: &[u8]) -> Option<u64>;
}

/// What comes after a row.
pub enum AfterRow {
    /// Another row of the board comes next, after this many empty lines that are not just spacing.
    Row { empty_lines: u64 },
    /// A line of the kind [`LineKind::MoreColumns`] comes next.
    MoreColumns,
    /// The board has ended.
    End,
}

/// What an empty line between two rows means.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum EmptyLine {
    /// It may part two boards, and is otherwise passed over.
    #[default]
    Skipped,
    /// It may part two boards, and is otherwise a dead row.
    DeadRowOrParting,
    /// It is a dead row, with a warning if the picture looks like two.
    DoubtfulDeadRow,
    /// It is a dead row.
    DeadRow,
}

/// What stands above a board's first row. A second board is likely to have the same.
#[derive(Clone, Copy, Default)]
pub struct AboveRows {
    pub has_comment: bool,
    pub has_title: bool,
    pub size: Option<SizeLine>,
}

/// The lines from one row to the next, or to the end of the file.
#[derive(Default)]
struct Gap {
    /// The offset in the file of the first line.
    start: u64,
    empty_lines: u64,
    /// The offset of the first cleared row.
    cleared_row: Option<u64>,
    /// The offset of the first comment, title or other text.
    text: Option<u64>,
    has_title: bool,
    has_board_start: bool,
    /// The kind of the line that ends the gap, or `None` at the end of the file.
    next: Option<LineKind>,
}

impl Gap {
    /// Moves from the start of a line to the next row. The gap's `!` comments go to `heading`.
    fn read(scanner: &mut Scanner, syntax: &impl RowSyntax, heading: &mut Heading) -> Result<Self> {
        let mut gap = Self { start: scanner.offset(), ..Self::default() };
        while scanner.peek()?.is_some() {
            let offset = scanner.offset();
            let line = scanner.peek_line()?;
            let kind = syntax.kind_of(line, offset > gap.start);
            let indent = line.len() - line.trim_ascii_start().len();
            let is_note = line[indent..].starts_with(b"!");
            match kind {
                LineKind::Row | LineKind::MoreColumns => {
                    gap.next = Some(kind);
                    break;
                }
                LineKind::Border => {}
                LineKind::Blank => gap.empty_lines += 1,
                LineKind::Cleared => gap.cleared_row = gap.cleared_row.or(Some(offset)),
                LineKind::Comment | LineKind::Title | LineKind::BoardStart => {
                    gap.text = gap.text.or(Some(offset));
                    gap.has_title |= kind != LineKind::Comment && !is_note;
                    gap.has_board_start |= kind == LineKind::BoardStart;
                }
            }
            if is_note {
                scanner.consume(indent);
                heading.notes.read_plaintext(scanner)?;
            }
            end_line(scanner)?;
        }
        Ok(gap)
    }
}

/// Leads a reader from each row of a board to the next.
#[derive(Default)]
pub struct GapReader {
    above: AboveRows,
    empty_line: EmptyLine,
    /// The number of rows that have been read.
    rows: u64,
    /// The number of empty lines that follow every row of a double-spaced file.
    spacing: u64,
    /// Whether rows have been joined across empty lines. Later ones are then passed without looking
    /// ahead, so that the time stays linear.
    has_passed_empty_lines: bool,
    /// Whether rows have been joined across a comment, which has the same effect on later comments.
    has_passed_comment: bool,
}

impl GapReader {
    pub fn new(above: AboveRows, empty_line: EmptyLine) -> Self {
        Self { above, empty_line, ..Self::default() }
    }

    /// Moves from the end of a row to the start of the board's next one, if it has another. `size`
    /// is that of the rows so far. Warnings and notes go to `heading`.
    #[inline]
    pub fn advance(
        &mut self,
        scanner: &mut Scanner,
        syntax: &impl RowSyntax,
        size: Size,
        heading: &mut Heading,
    ) -> Result<AfterRow> {
        self.rows += 1;
        end_line(scanner)?;
        let bytes = scanner.fill(GLANCE_BYTES)?;
        if syntax.starts_row(&bytes[..bytes.len().min(GLANCE_BYTES)]) {
            return Ok(AfterRow::Row { empty_lines: 0 });
        }
        let gap = Gap::read(scanner, syntax, heading)?;
        match gap.next {
            Some(LineKind::MoreColumns) => Ok(AfterRow::MoreColumns),
            Some(_) => self.cross(&gap, scanner, syntax, size, heading),
            None => warn_of_last_lines(&gap, scanner, heading).map(|()| AfterRow::End),
        }
    }

    /// Decides whether the row that `scanner` has reached after `gap` belongs to the same board.
    fn cross(
        &mut self,
        gap: &Gap,
        scanner: &mut Scanner,
        syntax: &impl RowSyntax,
        size: Size,
        heading: &mut Heading,
    ) -> Result<AfterRow> {
        if let Some(offset) = gap.cleared_row.filter(|_| !gap.has_title) {
            return Err(scanner.error_at(
                offset,
                format_args!(
                    "no value in row {}, which has only separators; write 0 for each dead cell, or \
                 delete the row",
                    size.height + 1
                ),
            ));
        }
        let Some(text_offset) = gap.text else {
            return self.cross_empty_lines(gap, scanner, syntax, size, heading);
        };
        let is_headed_alike = if gap.has_title {
            self.above.has_title || gap.empty_lines > 0 || gap.cleared_row.is_some()
        } else {
            // A comment below the first row is likelier to head the second row than a second board.
            self.above.has_comment && self.rows > 1 && !self.has_passed_comment
        };
        let may_look_ahead = gap.has_title || !self.has_passed_comment;
        if gap.has_board_start
            || is_headed_alike
            || may_look_ahead && self.looks_like_two_boards(gap, scanner, syntax, size)?
        {
            warn_of_second_board(text_offset, scanner, heading)?;
            return Ok(AfterRow::End);
        }
        if gap.has_title {
            return Err(scanner.error_at(
                text_offset,
                "this text stands between rows; remove it, or give each board a file of its own",
            ));
        }
        if !std::mem::replace(&mut self.has_passed_comment, true) {
            let line = scanner.line_at(text_offset)?;
            heading.warn(format_args!(
                "the rows above and below the comment on line {line} are read as one board"
            ));
        }
        Ok(AfterRow::Row { empty_lines: gap.empty_lines.saturating_sub(2 * self.spacing) })
    }

    /// Works like [`cross`](Self::cross) for a gap that has no text.
    fn cross_empty_lines(
        &mut self,
        gap: &Gap,
        scanner: &mut Scanner,
        syntax: &impl RowSyntax,
        size: Size,
        heading: &mut Heading,
    ) -> Result<AfterRow> {
        let empty_lines = gap.empty_lines.saturating_sub(self.spacing);
        if empty_lines == 0 || self.has_passed_empty_lines || self.empty_line == EmptyLine::DeadRow
        {
            return Ok(AfterRow::Row { empty_lines });
        }
        let may_part_boards = self.empty_line != EmptyLine::DoubtfulDeadRow;
        if may_part_boards && self.rows == 1 && self.height_ahead(gap, scanner, syntax)? == 1 {
            self.spacing = gap.empty_lines;
            return Ok(AfterRow::Row { empty_lines: 0 });
        }
        let looks_like_two = self.looks_like_two_boards(gap, scanner, syntax, size)?;
        if may_part_boards && looks_like_two {
            warn_of_second_board(scanner.offset(), scanner, heading)?;
            return Ok(AfterRow::End);
        }
        self.has_passed_empty_lines = true;
        if may_part_boards || looks_like_two {
            let line = scanner.line_at(gap.start)?;
            let reading = match self.empty_line {
                EmptyLine::Skipped => "skipped",
                _ => "read as a dead row",
            };
            heading.warn(format_args!(
                "the empty line {line} is {reading}; if a second board starts there, give it a \
                 file of its own"
            ));
        }
        Ok(AfterRow::Row { empty_lines })
    }

    /// Returns whether the rows after `gap` have the shape of another board. That is so if the
    /// stated size has been reached, or if they differ in width, or are just as many.
    fn looks_like_two_boards(
        &self,
        gap: &Gap,
        scanner: &mut Scanner,
        syntax: &impl RowSyntax,
        size: Size,
    ) -> Result<bool> {
        if let Some(stated) = self.above.size {
            return Ok(stated.matches(size));
        }
        if syntax.width_of(scanner.peek_line()?).is_some_and(|width| width != size.width) {
            return Ok(true);
        }
        Ok(self.rows > 1 && self.height_ahead(gap, scanner, syntax)? == self.rows)
    }

    /// Counts the rows from `gap` to the next gap like it, up to one more than have been read.
    fn height_ahead(&self, gap: &Gap, scanner: &Scanner, syntax: &impl RowSyntax) -> Result<u64> {
        let mut ahead = looking_ahead(scanner)?;
        let mut height = 1;
        while height <= self.rows {
            end_line(&mut ahead)?;
            let next = Gap::read(&mut ahead, syntax, &mut Heading::default())?;
            let is_alike = gap.text.is_none() && next.empty_lines > self.spacing;
            if next.next != Some(LineKind::Row) || next.text.is_some() || is_alike {
                break;
            }
            height += 1;
        }
        Ok(height)
    }
}

/// Warns of anything in `gap`, which ends the file, that may have been meant as cells.
fn warn_of_last_lines(gap: &Gap, scanner: &Scanner, heading: &mut Heading) -> Result<()> {
    if let Some(offset) = gap.cleared_row {
        warn_of_cleared_row(offset, scanner, heading)?;
    }
    match gap.text {
        Some(offset) if gap.has_title => warn_of_text_below(offset, scanner, heading),
        _ => Ok(()),
    }
}

/// Warns that the board that starts on the line at `offset` is not read.
pub fn warn_of_second_board(offset: u64, scanner: &Scanner, heading: &mut Heading) -> Result<()> {
    let line = scanner.line_at(offset)?;
    heading.warn(format_args!("a second board starts on line {line}, and is not read"));
    Ok(())
}

/// Warns that the text from the line at `offset` on is not read.
pub fn warn_of_text_below(offset: u64, scanner: &Scanner, heading: &mut Heading) -> Result<()> {
    let line = scanner.line_at(offset)?;
    heading.warn(format_args!("the text below the cells, from line {line} on, is not read"));
    Ok(())
}

/// Warns that the cleared row at `offset`, just above or below a table, is not part of it.
pub fn warn_of_cleared_row(offset: u64, scanner: &Scanner, heading: &mut Heading) -> Result<()> {
    let line = scanner.line_at(offset)?;
    heading.warn(format_args!(
        "line {line} has no values, and is left out; if it is a row, write 0 for each dead cell"
    ));
    Ok(())
}

/// Returns a second scanner of the same input, at the same place.
fn looking_ahead<'a>(scanner: &Scanner<'a>) -> Result<Scanner<'a>> {
    let mut other = scanner.restarted();
    other.skip(scanner.offset())?;
    Ok(other)
}

/// Returns up to `count` lines from the current one on, each cut to [`LINE_LIMIT`] bytes, without
/// consuming them. Unless `passes_long_lines` is true, a line that was cut is the last, because its
/// end may be gigabytes away.
pub fn lines_ahead(
    scanner: &Scanner,
    count: usize,
    passes_long_lines: bool,
) -> Result<Vec<Vec<u8>>> {
    let mut ahead = looking_ahead(scanner)?;
    let mut lines = Vec::new();
    while ahead.peek()?.is_some() {
        let line = ahead.peek_line()?.to_vec();
        let is_last = line.len() == LINE_LIMIT && !passes_long_lines || lines.len() + 1 == count;
        lines.push(line);
        if is_last {
            break;
        }
        end_line(&mut ahead)?;
    }
    Ok(lines)
}

/// Moves to the start of the next line. CR CR LF, which comes of converting line ends twice, counts
/// as one line end.
#[inline]
pub fn end_line(scanner: &mut Scanner) -> Result<()> {
    if scanner.skip_while(|byte| !is_line_end(byte))? == Some(b'\n') {
        scanner.consume(1);
    } else if !scanner.eat(b"\r\r\n")? {
        scanner.skip_line()?;
    }
    Ok(())
}

/// Returns whether `text` starts a comment as Python, MATLAB or C would.
pub fn is_code_comment(text: &[u8]) -> bool {
    matches!(text, [b'#' | b'%', ..] | [b'/', b'/', ..])
}
