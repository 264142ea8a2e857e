//! Rows of 0 and 1 as spreadsheets, `numpy.savetxt`, pandas and people write them.
//!
//! The first row of cells fixes the [`Separator`] for the whole file. Titles and column labels
//! above it are passed over, with a warning.

use super::export::{Alphabet, Picture, Stream};
use super::import::{
    Heading, LINE_LIMIT, Matrix, Scanner, Sink, TITLE_LINES, Value, is_blank, is_line_end, quote,
    strip_prefix,
};
use crate::error::Result;
use crate::formats::descriptor::{CellLayout, Descriptor, FormatClue, FormatWriter, WriteFunction};
use crate::formats::import::has_only_digits_and;

/// Describes delimited text for the list of formats.
pub const DESCRIPTOR: Descriptor = Descriptor {
    names: &["csv", "delimited"],
    title: "CSV",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::Row(is_row)],
    confirm: Some(|scanner| has_only_digits_and(b",;|", scanner)),
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: Some(FormatWriter {
        holds_two_bit_codes: true,
        least_row_bytes: |width| width.saturating_mul(2),
        ..FormatWriter::new(WriteFunction::TrueCells(write), |area, _| {
            2.0 * area.width as f64 * area.height as f64
        })
    }),
};

/// What stands between the cells of a row.
#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// One of this character.
    Mark(u8),
    /// Any number of spaces and tabs.
    Blanks,
    /// Nothing: each digit is a cell.
    None,
}

impl Separator {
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

    fn matches(self, byte: u8) -> bool {
        match self {
            Self::Mark(mark) => byte == mark,
            Self::Blanks => is_blank(byte),
            Self::None => false,
        }
    }

    /// The values at the start of a line, without the empty ones that end it.
    fn values(self, line: &[u8]) -> Vec<Value> {
        let line = without_comment(line);
        let mut values: Vec<Value> = match self {
            Self::None => line.trim_ascii().chunks(1).map(Value::of).collect(),
            _ => line.split(|&byte| self.matches(byte)).map(Value::of).collect(),
        };
        if line.len() >= LINE_LIMIT && values.len() > 1 {
            values.pop();
        }
        values.retain(|&value| self != Self::Blanks || value != Value::Empty);
        while values.pop_if(|value| *value == Value::Empty).is_some() {}
        values
    }
}

fn without_comment(line: &[u8]) -> &[u8] {
    let is_comment = |&at: &usize| line[at] == b'#' && sheet_error(&line[at..]).is_none();
    &line[..(0..line.len()).find(is_comment).unwrap_or(line.len())]
}

/// The failed formula, such as `#DIV/0!` or `#N/A`, that `text` starts with. It only looks like a
/// comment.
fn sheet_error(text: &[u8]) -> Option<&[u8]> {
    let is_part = |byte: &&u8| byte.is_ascii_uppercase() || b"#/0!?".contains(byte);
    let word = &text[..text.iter().take_while(is_part).count()];
    matches!(word, [b'#', b'N', b'/', _] | [b'#', b'A'..=b'Z', .., b'!' | b'?']).then_some(word)
}

/// What a line above the cells is.
enum Line {
    /// A comment, or nothing but separators.
    Blank,
    Title,
    Labels(Labels),
    Row,
}

impl Line {
    fn of(line: &[u8]) -> Self {
        let (separator, text) = (Separator::of(line), line.trim_ascii_start());
        let values = separator.values(line);
        if values.is_empty() || strip_prefix(text, "sep=").is_some() {
            return Self::Blank;
        }
        if separator == Separator::None || sheet_error(text).is_some() {
            return Self::Row;
        }
        let has_corner = values[0] == Value::Empty;
        let names = &values[usize::from(has_corner)..];
        if are_labels(names, has_corner) {
            return Self::Labels(Labels {
                count: (line.len() < LINE_LIMIT).then_some(names.len()),
                separator,
                has_corner,
                are_words: names.contains(&Value::Text),
                is_indented: text.len() < line.len(),
            });
        }
        // `Generation 1` is a title, but a mistyped cell, as in `O,1`, must not make one of a row.
        let cells = values.iter().filter(|value| matches!(value, Value::Cell(_))).count();
        let has_word = text.windows(3).any(|three| three.iter().all(u8::is_ascii_alphabetic));
        let is_prose = values[0] == Value::Text && cells <= usize::from(has_word);
        if is_prose { Self::Title } else { Self::Row }
    }
}

/// The names or numbers of the columns.
#[derive(Clone, Copy)]
struct Labels {
    /// Not counting the corner. `None` if the line is too long to look at.
    count: Option<usize>,
    separator: Separator,
    /// Whether the first field is empty, which means that the rows have labels too.
    has_corner: bool,
    are_words: bool,
    is_indented: bool,
}

impl Labels {
    /// Whether `row`, the first below these labels, starts with a label of its own. Fails with the
    /// cause if the two do not match.
    fn has_index(self, row: &[u8]) -> Result<bool, String> {
        let Some(count) = self.count.filter(|_| row.len() < LINE_LIMIT) else {
            return Ok(self.has_corner);
        };
        let separator = Separator::of(row);
        let values = separator.values(row);
        let columns = values.len().saturating_sub(self.has_corner.into());
        let has_extra = columns == count + 1 && !self.has_corner && separator != Separator::None;
        // Words between spaces are a title, unless they are set in, as over a printed index.
        let is_set_in = self.is_indented && !row.first().copied().is_some_and(is_blank);
        let is_title = self.are_words
            && !self.has_corner
            && (separator != self.separator
                || separator == Separator::Blanks && !(has_extra && is_set_in));
        if columns == count || is_title {
            Ok(self.has_corner)
        } else if has_extra && (!self.are_words || values[0] == Value::Text) {
            Ok(true)
        } else {
            Err(format!(
                "the labels above name {count} columns, but this row has {columns}; give each \
                 column one label, or start the line with # if it is a title"
            ))
        }
    }
}

/// Whether values are all words, or count upwards from 0 or 1.
fn are_labels(values: &[Value], has_corner: bool) -> bool {
    let counts_from = |first: usize| {
        (first..).zip(values).all(|(number, &value)| match value {
            Value::Cell(alive) => number == usize::from(alive),
            _ => value == Value::Number(number as f64),
        })
    };
    // Without a corner, `0`, `1` and `0,1` are rows of cells.
    counts_from(0) && (has_corner || values.len() > 2)
        || values.len() > 1 && (counts_from(1) || values.iter().all(|&it| it == Value::Text))
}

/// Whether a line could be a row of numbers.
pub fn is_row(line: &[u8]) -> bool {
    let values = Separator::of(line).values(line);
    let numbers =
        values.iter().filter(|it| matches!(it, Value::Cell(_) | Value::Number(_))).count();
    numbers * 2 > values.len()
}

pub fn read(scanner: &mut Scanner, sink: &mut Sink) -> Result<Heading> {
    let (mut passed_over, mut labels) = (Vec::new(), None::<Labels>);
    while scanner.skip_while(is_line_end)?.is_some() && passed_over.len() < TITLE_LINES {
        let line = scanner.peek_line()?;
        match Line::of(line) {
            Line::Blank => {}
            // Below an empty corner, the first field is a label whatever it looks like.
            _ if labels.is_some_and(|it| it.has_corner) => break,
            Line::Row => break,
            // This is no title, and its end may be gigabytes away.
            _ if line.contains(&0) => return Err(scanner.error("it is binary data, not a table")),
            Line::Title => passed_over.push(quote(line)),
            Line::Labels(found) => {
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
    let separator = Separator::of(first_row);
    let has_labels = labels.map_or(Ok(false), |labels| labels.has_index(first_row));
    let has_labels = has_labels.map_err(|cause| scanner.error(cause))?;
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
    Ok(heading)
}

/// Reads the cells on a line, if it has any.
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
        if Value::of(&scanner.fill(length)?[..length]) == Value::Empty {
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

/// Writes CSV.
pub fn write(picture: &Picture, stream: &mut Stream) -> Result<()> {
    let alphabet = Alphabet::new(|code| [b'0' + code, b',']);
    picture.for_each_piece(|piece| {
        let bytes = stream.buffer()?;
        alphabet.spell(&piece, bytes);
        if piece.ends_row {
            bytes.pop();
            bytes.push(b'\n');
        }
        Ok(())
    })
}
