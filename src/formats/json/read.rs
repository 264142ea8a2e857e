//! Reads the rows of a bracketed array.
//!
//! A row is an innermost list, or a part of one that a semicolon ends. In a list that is not
//! nested, a line end also ends a row. Axes of length 1 are passed over, wherever they are.

use super::opening::{Opener, inverts_array, start_of_array};
use super::tokens::{ArrayToken, Brackets};
use crate::error::Result;
use crate::formats::import::{
    CellSink, Heading, LINE_LIMIT, Matrix, Scanner, SizeLine, is_blank, is_code_comment,
    is_line_end, warn_of_second_board, warn_of_text_below,
};

/// What an error says when the file is not an array of rows.
const EXPECTED: &str = "expected an array of rows, such as [[0,1,0],[0,0,1]] or [0 1 0; 0 0 1]";

/// How deep the parts of an array lie, counted in lists. Its first value shows that.
#[derive(Clone, Copy)]
struct Nesting {
    /// The depth of the cells.
    cell: usize,
    /// The depth inside a row's list. It is less than `cell` if each cell has a list to itself.
    row: usize,
}

/// The state of reading one array.
struct ArrayReader<'s, 'a> {
    matrix: Matrix<'s, 'a>,
    brackets: Brackets,
    nesting: Option<Nesting>,
    /// The depth inside the outermost list that holds only the first row.
    depth_of_one_row: usize,
    /// Whether a value or a list must come before the next comma.
    needs_item: bool,
    /// Whether the list that holds only one cell has had it.
    is_cell_list_full: bool,
    /// Whether a semicolon has ended a row inside a list.
    has_semicolons: bool,
    /// Whether a line end has ended a row inside a list.
    has_line_rows: bool,
    /// Whether such a line ended in a comma, as the lines of one long, wrapped list do.
    may_be_wrapped: bool,
}

/// Reads the first array of a file, after any titles and comments, and gives its live cells to
/// `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let stated_size = skip_to_array(scanner)?;
    let mut reader = ArrayReader {
        matrix: Matrix::new(sink),
        brackets: Brackets::default(),
        nesting: None,
        depth_of_one_row: 0,
        needs_item: true,
        is_cell_list_full: false,
        has_semicolons: false,
        has_line_rows: false,
        may_be_wrapped: false,
    };
    reader.read_board(scanner)?;
    let size = reader.matrix.size();
    let is_flat = reader.nesting.is_some_and(|nesting| nesting.cell == 1) && !reader.has_semicolons;
    let mut heading = reader.matrix.finish(scanner)?;
    if is_flat && (size.height == 1 || size.width == 1) {
        return Err(scanner.file_error(format_args!("the array has 1 dimension: {EXPECTED}")));
    }
    if let Some(stated) = stated_size {
        stated.check(size, scanner)?;
    }
    if is_flat && reader.may_be_wrapped {
        heading.warn("its list has no rows, so each line is taken for one");
    }
    if close_outer_lists(&mut reader.brackets, scanner)? {
        check_rest_of_file(scanner, &mut heading)?;
    } else {
        warn_of_second_board(scanner.offset(), scanner, &mut heading)?;
    }
    Ok(heading)
}

/// Moves to the array's first bracket, and returns the size that a line above it states.
fn skip_to_array(scanner: &mut Scanner) -> Result<Option<SizeLine>> {
    let mut size: Option<SizeLine> = None;
    while let Some(line) = scanner.next_text()? {
        if let Some(start) = start_of_array(&line) {
            if inverts_array(&line[..start]) {
                let reason = "the subtraction changes the array; remove it, or save its result";
                return Err(scanner.error(reason));
            }
            scanner.consume(start);
            return Ok(size);
        }
        // A line with a zero byte is not a title, and its end may be gigabytes away.
        if line.contains(&0) {
            return Err(scanner.error("it is binary data, not JSON"));
        }
        if let Some(stated) = SizeLine::parse(&line) {
            size = size.and_then(|first| first.followed_by(stated)).or(Some(stated));
        }
        scanner.skip_line()?;
    }
    Err(scanner.unexpected(EXPECTED))
}

impl ArrayReader<'_, '_> {
    /// Reads up to the bracket that closes the first board.
    fn read_board(&mut self, scanner: &mut Scanner) -> Result<()> {
        loop {
            let depth = self.brackets.depth();
            let is_in_row = self.nesting.is_some_and(|nesting| nesting.row == depth);
            let holds_cells = is_in_row && self.nesting.is_some_and(|it| it.cell == depth);
            if holds_cells && self.needs_item {
                self.matrix.take_digits(scanner, b',')?;
            }
            match self.brackets.next_token(scanner)? {
                ArrayToken::Value(length) => self.take_value(length, scanner)?,
                ArrayToken::Comma if self.needs_item => {
                    return Err(self.matrix.bad_field(scanner, b""));
                }
                ArrayToken::Comma => self.needs_item = true,
                ArrayToken::Open if self.nesting.is_some_and(|nesting| nesting.cell == depth) => {
                    return Err(scanner.error("a list stands where a cell should be"));
                }
                ArrayToken::Open => self.needs_item = true,
                ArrayToken::Close => {
                    if self.close_list(depth, scanner)? {
                        return Ok(());
                    }
                }
                ArrayToken::Semicolon if scanner.peek()? == Some(b';') => {
                    return Err(scanner.unexpected("a row has no values, or a third axis starts"));
                }
                ArrayToken::Semicolon if is_in_row => {
                    self.has_semicolons = true;
                    self.end_any_row(scanner)?;
                }
                ArrayToken::LineEnd if is_in_row && depth == 1 && self.matrix.column() > 0 => {
                    self.has_line_rows = true;
                    self.may_be_wrapped |= self.needs_item;
                    self.end_any_row(scanner)?;
                }
                ArrayToken::Semicolon | ArrayToken::LineEnd => {}
                ArrayToken::FileEnd if is_in_row => {
                    return Err(scanner.unexpected("the row has no closing ]"));
                }
                ArrayToken::FileEnd => return Err(scanner.unexpected(EXPECTED)),
            }
        }
    }

    /// Consumes the value in the next `length` bytes as a cell.
    #[inline]
    fn take_value(&mut self, length: usize, scanner: &mut Scanner) -> Result<()> {
        let depth = self.brackets.depth();
        let nesting = match self.nesting {
            Some(nesting) => nesting,
            None => *self.nesting.insert(nesting_at_first_value(depth, length, scanner)?),
        };
        if depth != nesting.cell || self.is_cell_list_full {
            if scanner.eat(b"...")? {
                return Err(self.matrix.bad_field(scanner, b"..."));
            }
            return Err(scanner.unexpected(EXPECTED));
        }
        self.is_cell_list_full = nesting.cell > nesting.row;
        self.needs_item = false;
        self.matrix.take_field(scanner, length)
    }

    /// Ends the current row, unless it has no cells yet.
    fn end_any_row(&mut self, scanner: &Scanner) -> Result<()> {
        self.needs_item = true;
        if self.matrix.column() > 0 { self.matrix.end_row(scanner) } else { Ok(()) }
    }

    /// Acts on the end of a list whose items lay at `depth`. Returns whether the board ends too.
    fn close_list(&mut self, depth: usize, scanner: &mut Scanner) -> Result<bool> {
        let nesting = *self.nesting.get_or_insert(Nesting { cell: depth, row: depth });
        if depth == nesting.row + 1 && !std::mem::take(&mut self.is_cell_list_full) {
            return Err(self.matrix.bad_field(scanner, b""));
        }
        let holds_rows = self.has_semicolons || self.has_line_rows;
        if depth == nesting.row && (self.matrix.column() > 0 || !holds_rows) {
            self.matrix.end_row(scanner)?;
        }
        self.needs_item = false;
        if depth > nesting.row {
            return Ok(false);
        }
        if holds_rows {
            return Ok(true);
        }
        if nesting.row == 1 {
            // A loop that prints each row leaves out the brackets around them all.
            return Ok(!is_list_next(scanner)?);
        }
        // A list of just one row is an axis of length 1, and the board goes on after it.
        if self.matrix.size().height == 1 {
            self.depth_of_one_row = depth;
        }
        Ok(depth == 1 || depth < self.depth_of_one_row)
    }
}

/// Works out the nesting from the array's first value, which lies at `depth` and fills the next
/// `length` bytes.
fn nesting_at_first_value(depth: usize, length: usize, scanner: &mut Scanner) -> Result<Nesting> {
    let text = scanner.fill(2 * LINE_LIMIT)?;
    let is_key = text[length..].starts_with(b":") || text[..length].contains(&b':');
    if depth == 0 || is_key {
        return Err(scanner.unexpected(EXPECTED));
    }
    let marks = text[length..].iter().filter(|&&byte| !byte.is_ascii_whitespace());
    let marks: Vec<u8> = marks.take(2 * depth).copied().collect();
    let is_closer = |byte: &u8| b"])}".contains(byte);
    // A list of one item may have a comma after it, as a Python tuple must.
    let mut rest = &marks[..];
    let mut lists_of_one = 0;
    while let [closer, later @ ..] = rest.strip_prefix(b",").unwrap_or(rest)
        && is_closer(closer)
    {
        lists_of_one += 1;
        rest = later;
    }
    Ok(Nesting { cell: depth, row: depth - lists_of_one.min(depth.saturating_sub(2)) })
}

/// Returns whether another list follows with at most a comma and one line end before it, and if so
/// moves to it.
fn is_list_next(scanner: &mut Scanner) -> Result<bool> {
    let text = scanner.fill(LINE_LIMIT)?;
    let text = &text[..text.len().min(LINE_LIMIT)];
    let gap = text.iter().take_while(|&&byte| byte == b',' || byte.is_ascii_whitespace()).count();
    let count = |end: u8| text[..gap].iter().filter(|&&byte| byte == end).count();
    let line_ends = if count(b'\n') > 0 { count(b'\n') } else { count(b'\r') };
    let is_next = line_ends <= 1 && Opener::at(&text[gap..]).is_some();
    if is_next {
        scanner.consume(gap);
    }
    Ok(is_next)
}

/// Moves past the brackets that are still open after the first board. Returns false if a second
/// board comes first.
fn close_outer_lists(brackets: &mut Brackets, scanner: &mut Scanner) -> Result<bool> {
    while brackets.depth() > 0 {
        match brackets.next_token(scanner)? {
            ArrayToken::Open => return Ok(false),
            ArrayToken::Value(_) | ArrayToken::FileEnd => return Err(scanner.unexpected(EXPECTED)),
            _ => {}
        }
    }
    Ok(true)
}

/// Warns of what follows the array. Code that goes on on its last line is refused, because it may
/// change the array, as `.T` does.
fn check_rest_of_file(scanner: &mut Scanner, heading: &mut Heading) -> Result<()> {
    let next = scanner.skip_while(|byte| is_blank(byte) || byte == b';' || byte == b',')?;
    let rest = scanner.peek_line()?;
    if !(next.is_none_or(is_line_end) || is_code_comment(rest) || start_of_array(rest).is_some()) {
        return Err(scanner.unexpected("the array has ended"));
    }
    let mut first_text = None;
    while let Some(line) = scanner.next_text()? {
        if start_of_array(&line).is_some() {
            return warn_of_second_board(scanner.offset(), scanner, heading);
        }
        if !is_code_comment(&line) {
            first_text = first_text.or(Some(scanner.offset()));
        }
        scanner.skip_line()?;
    }
    match first_text {
        Some(offset) => warn_of_text_below(offset, scanner, heading),
        None => Ok(()),
    }
}
