//! Rows of 0 and 1, or of states, as spreadsheets, `numpy.savetxt`, pandas and people write them.
//!
//! The first row of cells fixes the [`Separator`] for the whole file. Titles and column labels
//! above it are passed over, with a warning.

use super::export::{Alphabet, BoardPart, StateDigits, Stream, for_each_state_piece};
use super::import::{
    CellSink, FieldValue, FileStates, Heading, LINE_LIMIT, Matrix, Scanner, TITLE_LINES, is_blank,
    is_line_end, quote, strip_prefix,
};
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};
use crate::formats::import::has_only_digits_and;

/// Describes delimited text for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["csv", "delimited"],
    title: "CSV",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::Row(is_row)],
    confirm: Some(|scanner| has_only_digits_and(b",;|", scanner)),
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, states| {
                StateDigits::most_bytes(states) * area.width as f64 * area.height as f64
            },
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width.saturating_mul(2),
        ..FormatWriter::new(WriteFunction::HeldCells(write), |area, _| {
            2.0 * area.width as f64 * area.height as f64
        })
    }),
};

/// What stands between the cells of a row.
#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// Exactly one of this character stands between two cells.
    Mark(u8),
    /// Any number of spaces and tabs stand between two cells.
    Blanks,
    /// Nothing stands between the cells, and each digit is one cell.
    None,
}

impl Separator {
    /// Works out which separator `line` uses.
    fn of(line: &[u8]) -> Self {
        let text = without_comment(line).trim_ascii();
        // A comma comes last, because beside any other mark it is a decimal comma.
        let first_in = |text: &[u8]| b";\t|,".iter().find(|mark| text.contains(mark));
        match first_in(&text[..text.len().saturating_sub(1)]).or_else(|| first_in(text)) {
            Some(&mark) => Self::Mark(mark),
            None if text.len() > 1 && text.iter().all(u8::is_ascii_digit) => Self::None,
            None => Self::Blanks,
        }
    }

    /// Works out which separator a table of `states` uses, from its first row. Digits with nothing
    /// between them are a cell each, unless together they spell a state, as in a single column.
    fn of_first_row(line: &[u8], states: &FileStates) -> Self {
        let text = without_comment(line).trim_ascii();
        let is_one_state =
            !text.starts_with(b"0") && FieldValue::of(text).state_among(states).is_some();
        match Self::of(line) {
            Self::None if is_one_state => Self::Blanks,
            separator => separator,
        }
    }

    /// Returns whether `byte` is this separator, or a part of it.
    fn matches(self, byte: u8) -> bool {
        match self {
            Self::Mark(mark) => byte == mark,
            Self::Blanks => is_blank(byte),
            Self::None => false,
        }
    }

    /// Splits `line` into its values, without the empty ones at its end. If the line was cut off at
    /// [`LINE_LIMIT`], its last value may be incomplete and is left out.
    fn values(self, line: &[u8]) -> Vec<FieldValue> {
        let line = without_comment(line);
        let mut values: Vec<FieldValue> = match self {
            Self::None => line.trim_ascii().chunks(1).map(FieldValue::of).collect(),
            _ => line.split(|&byte| self.matches(byte)).map(FieldValue::of).collect(),
        };
        if line.len() >= LINE_LIMIT && values.len() > 1 {
            values.pop();
        }
        values.retain(|&value| self != Self::Blanks || value != FieldValue::Empty);
        while values.pop_if(|value| *value == FieldValue::Empty).is_some() {}
        values
    }
}

/// Returns `line` up to the `#` that starts a comment, or all of it if it has none.
fn without_comment(line: &[u8]) -> &[u8] {
    let is_comment = |&at: &usize| line[at] == b'#' && sheet_error(&line[at..]).is_none();
    &line[..(0..line.len()).find(is_comment).unwrap_or(line.len())]
}

/// Returns the spreadsheet error, such as `#DIV/0!` or `#N/A`, that `text` starts with. Such an
/// error must not be mistaken for a comment.
fn sheet_error(text: &[u8]) -> Option<&[u8]> {
    let is_part = |byte: &&u8| byte.is_ascii_uppercase() || b"#/0!?".contains(byte);
    let word = &text[..text.iter().take_while(is_part).count()];
    matches!(word, [b'#', b'N', b'/', _] | [b'#', b'A'..=b'Z', .., b'!' | b'?']).then_some(word)
}

/// The kinds of line that can come at the top of a table.
enum LeadingLine {
    /// The line is a comment or Excel's `sep=` line, or has nothing but separators.
    Blank,
    /// The line is prose.
    Title,
    /// The line names or numbers the columns.
    Labels(Labels),
    /// The line is the first row of cells.
    Row,
    /// The line counts upwards as labels do, but each number is a state. It is taken for the first
    /// row, since a board can start so.
    RowLikeLabels,
}

impl LeadingLine {
    /// Classifies a line that comes before any row of cells has been seen, in a table of `states`.
    fn of(line: &[u8], states: &FileStates) -> Self {
        let separator = Separator::of(line);
        let text = line.trim_ascii_start();
        let values = separator.values(line);
        if values.is_empty() || strip_prefix(text, "sep=").is_some() {
            return Self::Blank;
        }
        if separator == Separator::None || sheet_error(text).is_some() {
            return Self::Row;
        }
        let has_corner = values[0] == FieldValue::Empty;
        let names = &values[usize::from(has_corner)..];
        let is_state = |value: &FieldValue| value.state_among(states).is_some();
        if are_labels(names, has_corner) {
            if values.iter().all(is_state) {
                return Self::RowLikeLabels;
            }
            return Self::Labels(Labels {
                count: (line.len() < LINE_LIMIT).then_some(names.len()),
                separator,
                has_corner,
                are_words: names.contains(&FieldValue::Text),
                is_indented: text.len() < line.len(),
            });
        }
        // `Generation 1` is a title, but a mistyped cell, as in `O,1`, must not make one of a row.
        let is_cell = |value: &&FieldValue| matches!(value, FieldValue::Cell(_)) || is_state(value);
        let cells = values.iter().filter(is_cell).count();
        let has_word = text.windows(3).any(|three| three.iter().all(u8::is_ascii_alphabetic));
        let is_prose = values[0] == FieldValue::Text && cells <= usize::from(has_word);
        if is_prose { Self::Title } else { Self::Row }
    }
}

/// What is known about a line that names or numbers the columns.
#[derive(Clone, Copy)]
struct Labels {
    /// The number of labels, without an empty first field. This is `None` if the line is too long
    /// to look at.
    count: Option<usize>,
    separator: Separator,
    /// Whether the first field is empty, which means that the rows have labels too.
    has_corner: bool,
    /// Whether the labels are words, and not numbers.
    are_words: bool,
    /// Whether the line starts with white space, as when pandas prints a table.
    is_indented: bool,
}

impl Labels {
    /// Returns whether `row`, the first below these labels, starts with a label of its own. If the
    /// row and the labels do not match in number, the error says so in words.
    fn has_index(self, row: &[u8], separator: Separator) -> Result<bool, String> {
        let count = match self.count {
            Some(count) if row.len() < LINE_LIMIT => count,
            _ => return Ok(self.has_corner),
        };
        let values = separator.values(row);
        let columns = values.len().saturating_sub(self.has_corner.into());
        let has_extra = columns == count + 1 && !self.has_corner && separator != Separator::None;
        // Words between spaces are a title, unless they are indented further than the row, as they
        // are above a printed index.
        let is_indented_past_row = self.is_indented && !row.first().copied().is_some_and(is_blank);
        let is_title = self.are_words
            && !self.has_corner
            && (separator != self.separator
                || separator == Separator::Blanks && !(has_extra && is_indented_past_row));
        if columns == count || is_title {
            Ok(self.has_corner)
        } else if has_extra && (!self.are_words || values[0] == FieldValue::Text) {
            Ok(true)
        } else {
            Err(format!(
                "the labels above name {count} columns, but this row has {columns}; give each \
                 column one label, or start the line with # if it is a title"
            ))
        }
    }
}

/// Returns whether `values` are column labels: all words, or numbers that count upwards from 0 or
/// 1. `has_corner` says that an empty field came before them.
fn are_labels(values: &[FieldValue], has_corner: bool) -> bool {
    let counts_from = |first: usize| {
        (first..).zip(values).all(|(number, &value)| match value {
            FieldValue::Cell(alive) => number == usize::from(alive),
            _ => value == FieldValue::Number(number as f64),
        })
    };
    // Without a corner, `0`, `1` and `0,1` are rows of cells.
    counts_from(0) && (has_corner || values.len() > 2)
        || values.len() > 1
            && (counts_from(1) || values.iter().all(|&value| value == FieldValue::Text))
}

/// Returns whether `line` could be a row of cells, which is so if most of its values are numbers.
pub fn is_row(line: &[u8]) -> bool {
    let values = Separator::of(line).values(line);
    let numbers = values
        .iter()
        .filter(|value| matches!(value, FieldValue::Cell(_) | FieldValue::Number(_)))
        .count();
    numbers * 2 > values.len()
}

/// Reads a table, after any titles and column labels, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let states = sink.states(&Heading::default());
    let mut passed_over = Vec::new();
    let mut doubtful_row = None;
    let mut labels: Option<Labels> = None;
    while scanner.skip_while(is_line_end)?.is_some() && passed_over.len() < TITLE_LINES {
        let line = scanner.peek_line()?;
        match LeadingLine::of(line, &states) {
            LeadingLine::Blank => {}
            // Below an empty corner, the first field is a label whatever it looks like.
            _ if labels.is_some_and(|labels| labels.has_corner) => break,
            LeadingLine::Row => break,
            LeadingLine::RowLikeLabels => {
                doubtful_row = labels.is_none().then(|| quote(line));
                break;
            }
            // A line with a zero byte is not a title, and its end may be gigabytes away.
            _ if line.contains(&0) => return Err(scanner.error("it is binary data, not a table")),
            LeadingLine::Title => passed_over.push(quote(line)),
            LeadingLine::Labels(found) => {
                passed_over.push(quote(line));
                labels = Some(found);
            }
        }
        scanner.skip_line()?;
    }

    if let (None, Some(first)) = (scanner.peek()?, passed_over.first()) {
        return Err(
            scanner.file_error(format_args!("it has no rows of 0 and 1, only text: {first}"))
        );
    }

    let first_row = scanner.peek_line()?;
    let separator = Separator::of_first_row(first_row, &states);
    let has_labels = labels.map_or(Ok(false), |labels| labels.has_index(first_row, separator));
    let has_labels = has_labels.map_err(|reason| scanner.error(reason))?;
    let mut matrix = Matrix::new(sink);
    while scanner.skip_while(is_line_end)?.is_some() {
        read_line(scanner, &mut matrix, separator, has_labels)?;
        if let Some(field) = sheet_error(scanner.peek_line()?).map(<[u8]>::to_vec) {
            return Err(matrix.bad_field(scanner, &field));
        }
        if matrix.column() > 0 {
            matrix.end_row(scanner)?;
        }
        scanner.skip_line()?;
    }
    let mut heading = matrix.finish(scanner)?;
    if !passed_over.is_empty() {
        let first_column = if has_labels { ", and the first column" } else { "" };
        let lines = passed_over.join(", ");
        heading.warnings.push(format!("taken for labels, not cells: {lines}{first_column}"));
    }
    if let Some(row) = doubtful_row {
        heading.warnings.push(format!(
            "taken for cells, not labels: {row}; start the line with # if it numbers the columns"
        ));
    }
    Ok(heading)
}

/// Adds the cells on the current line to `matrix`, and stops at the line's end or at a `#`. If
/// `has_label` is true, the first field is the row's label and is skipped.
fn read_line(
    scanner: &mut Scanner,
    matrix: &mut Matrix,
    separator: Separator,
    mut has_label: bool,
) -> Result<()> {
    let ends_field = |byte| separator.matches(byte) || is_line_end(byte) || byte == b'#';
    let is_padding = |byte| is_blank(byte) && separator != Separator::Mark(byte);
    let ends_cells = |next: Option<u8>| next.is_none_or(|byte| is_line_end(byte) || byte == b'#');
    loop {
        match separator {
            Separator::Mark(mark) if !has_label => matrix.take_digits(scanner, mark)?,
            Separator::Blanks if !has_label => matrix.take_digits(scanner, b' ')?,
            _ => false,
        };
        if ends_cells(scanner.skip_while(is_padding)?) {
            return Ok(());
        }
        let length = match separator {
            Separator::None => 1,
            _ => scanner.peek_while(|byte| !ends_field(byte))?.len(),
        };
        if FieldValue::of(&scanner.fill(length)?[..length]) == FieldValue::Empty {
            // Spreadsheets end rows with empty fields, and write blank rows as nothing else.
            let next = scanner.skip_while(|b| separator.matches(b) || is_blank(b) || b == b'"')?;
            return match (ends_cells(next), has_label) {
                (true, _) => Ok(()),
                (false, false) => Err(matrix.bad_field(scanner, b"")),
                (false, true) => Err(scanner.error(
                    "this row has no label, though the table starts like one with labels; if all \
                     are cells, remove the separator that starts each line",
                )),
            };
        } else if std::mem::take(&mut has_label) {
            scanner.consume(length);
        } else {
            matrix.take_field(scanner, length)?;
        }
        if let Separator::Mark(mark) = separator {
            scanner.eat(&[mark])?;
        }
    }
}

/// Writes CSV: a line for each row, with commas between the cells.
pub fn write(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let alphabet = Alphabet::new(|code| [b'0' + code, b',']);
    part.for_each_piece(|piece| {
        let bytes = stream.buffer()?;
        alphabet.spell(&piece, bytes);
        if piece.ends_row {
            bytes.pop();
            bytes.push(b'\n');
        }
        Ok(())
    })
}

/// Works like [`write()`] for a board of more than two states.
fn write_states(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let digits = StateDigits::new();
    for_each_state_piece(part, |piece| {
        let bytes = stream.buffer()?;
        digits.spell(piece.states, bytes);
        if piece.ends_row {
            bytes.pop();
            bytes.push(b'\n');
        }
        Ok(())
    })
}
