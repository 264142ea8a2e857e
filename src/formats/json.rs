//! JSON: an array of rows, `[[0,1,0],[0,0,1]]`. The reader also takes what people paste in its
//! place: a Python list, a printed NumPy array, or either after `board =`.

use super::export::{Alphabet, BoardPart, StateDigits, Stream, for_each_state_piece};
use super::import::{CellSink, FieldValue, Heading, Matrix, Scanner};
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};
use crate::formats::import::has_only_digits_and;

/// Describes JSON for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["json"],
    title: "JSON",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::Row(opens_array)],
    confirm: Some(|scanner| has_only_digits_and(b"[],", scanner)),
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, states| {
                (StateDigits::most_bytes(states) * area.width as f64 + 4.0) * area.height as f64
            },
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width.saturating_mul(2),
        ..FormatWriter::new(WriteFunction::HeldCells(write), |area, _| {
            (2.0 * area.width as f64 + 4.0) * area.height as f64
        })
    }),
};

/// What an error says when the file is not an array of rows.
const EXPECTED: &str = "expected an array of rows, such as [[0,1,0],[0,0,1]]";

/// Returns whether `line` could open the array. A line that opens an object counts too, so that the
/// reader can say what it expected.
pub fn opens_array(line: &[u8]) -> bool {
    let Some(at) = line.iter().position(|byte| b"[{".contains(byte)) else { return false };
    let (before, after) = (line[..at].trim_ascii_end(), line[at + 1..].trim_ascii_start());
    let first = after.split(|&byte| ends_value(byte)).next().unwrap_or_default();
    matches!(before.last(), None | Some(b'=' | b'(' | b':'))
        && (line[at] == b'{' || FieldValue::of(first) != FieldValue::Text)
}

/// Returns whether `byte` cannot be part of a value in a row.
fn ends_value(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']') || byte.is_ascii_whitespace()
}

/// Moves past white space, and returns the next byte without consuming it.
fn next_visible(scanner: &mut Scanner) -> Result<Option<u8>> {
    scanner.skip_while(|byte| byte.is_ascii_whitespace())
}

/// Reads an array of rows, after any titles and comments, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    while scanner.next_text()?.is_some_and(|line| line.starts_with(b"#") || !opens_array(&line)) {
        // A line with a zero byte is not a title, and its end may be gigabytes away.
        if scanner.peek_line()?.contains(&0) {
            return Err(scanner.error("it is binary data, not JSON"));
        }
        scanner.skip_line()?;
    }
    let is_in_call = scanner.peek_while(|byte| byte != b'[')?.contains(&b'(');
    scanner.skip_while(|byte| !b"[{".contains(&byte))?;
    if !scanner.eat(b"[")? {
        return Err(scanner.unexpected(EXPECTED));
    }
    let mut matrix = Matrix::new(sink);
    loop {
        match next_visible(scanner)? {
            Some(b'[') => read_row(scanner, &mut matrix)?,
            Some(b']') => break,
            Some(b'.') if scanner.eat(b"...")? => return Err(matrix.bad_field(scanner, b"...")),
            _ => return Err(scanner.unexpected(EXPECTED)),
        }
        next_visible(scanner)?;
        scanner.eat(b",")?;
    }
    scanner.consume(1);
    if is_in_call {
        // This skips the rest of a call such as `array([...], dtype=uint8)`.
        scanner.skip_while(|byte| !b")[".contains(&byte))?;
    }
    if scanner.skip_while(|byte| b");".contains(&byte) || byte.is_ascii_whitespace())?.is_some() {
        return Err(scanner.unexpected("the array has ended, and a file holds one board"));
    }
    matrix.finish(scanner)
}

/// Reads from a row's `[` to its `]`.
fn read_row(scanner: &mut Scanner, matrix: &mut Matrix) -> Result<()> {
    scanner.consume(1);
    loop {
        matrix.take_digits(scanner, b',')?;
        match next_visible(scanner)? {
            Some(b']') => break,
            Some(b'[') => {
                return Err(scanner.unexpected("the array has more than 2 dimensions, expected 2"));
            }
            None => return Err(scanner.unexpected("the row has no closing ]")),
            Some(_) => {}
        }
        let length = scanner.peek_while(|byte| !ends_value(byte))?.len();
        matrix.take_field(scanner, length)?;
        // A printed NumPy array has no commas.
        next_visible(scanner)?;
        scanner.eat(b",")?;
    }
    matrix.end_row(scanner)?;
    scanner.consume(1);
    Ok(())
}

/// Writes a JSON array with one row on each line.
pub fn write(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let alphabet = Alphabet::new(|code| [b'0' + code, b',']);
    stream.write("[[")?;
    part.for_each_piece(|piece| {
        let bytes = stream.buffer()?;
        alphabet.spell(&piece, bytes);
        if piece.ends_row {
            end_row(bytes, piece.ends_part);
        }
        Ok(())
    })
}

/// Works like [`write()`] for a board of more than two states.
fn write_states(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let digits = StateDigits::new();
    stream.write("[[")?;
    for_each_state_piece(part, |piece| {
        let bytes = stream.buffer()?;
        digits.spell(piece.states, bytes);
        if piece.ends_row {
            end_row(bytes, piece.ends_part);
        }
        Ok(())
    })
}

/// Replaces the comma that ends `bytes` with the end of a row, and of the array if `is_last`.
fn end_row(bytes: &mut Vec<u8>, is_last: bool) {
    bytes.pop();
    bytes.extend(if is_last { "]]\n" } else { "],\n [" }.bytes());
}
