//! Reads the cells of one row of a picture.

use super::style::PictureStyle;
use super::symbols::{VARIATION_SELECTORS, is_symbol};
use crate::cells::MAX_COORDINATE;
use crate::error::Result;
use crate::formats::import::{
    CellPacker, Heading, LINE_LIMIT, Scanner, is_blank, is_line_end, parse,
};

/// Returns whether `byte` stands for a cell in a `.cells` file. A dot is dead, and the other
/// characters are alive.
pub fn is_cell(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'*' | b'o')
}

/// Returns whether `line` is dbLife's way to place the pattern, such as `5k10h@!`.
pub fn is_move(line: &[u8]) -> bool {
    let moves = line.strip_suffix(b"@!").or(line.strip_suffix(b"@"));
    // A lone `@` is a live cell.
    line != b"@"
        && moves.is_some_and(|moves| {
            moves.iter().all(|byte| byte.is_ascii_digit() || b"hjkl".contains(byte))
        })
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

/// Works like [`read_row`] for a picture in any `style`.
pub fn read_styled_row(
    scanner: &mut Scanner,
    packer: &mut CellPacker,
    style: &PictureStyle,
) -> Result<()> {
    let mut is_quoted = false;
    while let Some(symbol) = peek_character(scanner)? {
        if let Some(is_alive) = style.is_alive(symbol) {
            packer.write(is_alive.into(), 1)?;
        } else if symbol == '"' {
            // Empty quotes are a cell with no value, which must not be dropped.
            if scanner.fill(2)?.starts_with(b"\"\"") {
                break;
            }
            is_quoted = !is_quoted;
        } else if !VARIATION_SELECTORS.contains(&symbol) {
            break;
        }
        scanner.consume(symbol.len_utf8());
        let may_be_separated = style.is_spaced && !is_quoted;
        if may_be_separated && matches!(scanner.skip_while(is_blank)?, Some(b',' | b';')) {
            scanner.consume(1);
            scanner.skip_while(is_blank)?;
        }
    }
    if scanner.peek_line()?.iter().all(|&byte| is_blank(byte))
        && scanner.skip_while(is_blank)?.is_none_or(is_line_end)
    {
        return Ok(());
    }
    let doubt = match peek_character(scanner)? {
        Some(symbol) if is_symbol(symbol) => ", so it is unclear whether this symbol is alive",
        _ => "",
    };
    let PictureStyle { live, dead, .. } = style;
    Err(scanner.unexpected(format_args!("a row is {dead:?} (dead) and {live:?} (alive){doubt}")))
}

/// Returns the next character without consuming it, or `None` if no UTF-8 comes next.
#[inline]
fn peek_character(scanner: &mut Scanner) -> Result<Option<char>> {
    Ok(match scanner.fill(4)? {
        [byte, ..] if byte.is_ascii() => Some(char::from(*byte)),
        bytes => {
            let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next();
            chunk.and_then(|chunk| chunk.valid().chars().next())
        }
    })
}
