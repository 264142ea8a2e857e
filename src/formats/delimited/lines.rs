//! Tells the other lines of a table from its rows.

use super::separator::{Separator, sheet_error};
use crate::formats::import::{FieldValue, FileStates, is_code_comment, strip_prefix};

/// Returns whether `line` could be a row of cells, which is so if most of its values are numbers.
pub fn is_row(line: &[u8]) -> bool {
    let values = Separator::of(line).values(line);
    let is_number =
        |value: &&FieldValue| matches!(value, FieldValue::Cell(_) | FieldValue::Number(_));
    values.iter().filter(is_number).count() * 2 > values.len()
}

/// Returns what follows the `=` if `line` is Excel's `sep=` line, in quotes or not.
pub fn stated_separator(line: &[u8]) -> Option<&[u8]> {
    let text = line.trim_ascii_start();
    let quotes = text.iter().take_while(|byte| b"\"'".contains(byte)).count();
    strip_prefix(&text[quotes..], "sep=")
}

/// Returns whether all of `line` is a comment.
pub fn is_comment(line: &[u8]) -> bool {
    let text = line.trim_ascii_start();
    // A spreadsheet puts a comment in quotes if it holds a separator.
    let text = text.strip_prefix(b"\"").unwrap_or(text);
    is_code_comment(text) && sheet_error(text).is_none()
}

/// Returns whether `line` has separators or empty quotes, but no value.
pub fn is_cleared(line: &[u8]) -> bool {
    line.iter().all(|byte| b",;|\"' \t".contains(byte)) && line.iter().any(|&byte| byte != b' ')
}

/// Returns whether `line` is drawn across a table, as `|---|---|` is below Markdown's labels.
pub fn is_border(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=+:| \t".contains(byte))
        && line.iter().any(|byte| b"-=".contains(byte))
}

/// Returns whether `line` is prose. `Generation 1` is, but a mistyped cell, as in `O,1`, must not
/// make a title of a row.
pub fn is_title(line: &[u8], separator: Separator, states: &FileStates) -> bool {
    let mut values = separator.values(line);
    values.retain(|&value| value != FieldValue::Empty);
    let is_cell = |value: &&FieldValue| {
        matches!(value, FieldValue::Cell(_)) || value.state_among(states).is_some()
    };
    let cells = values.iter().filter(is_cell).count();
    let words = values.iter().filter(|&&value| value == FieldValue::Text).count();
    if words == 0 || sheet_error(line.trim_ascii_start()).is_some() {
        return false;
    }
    let starts_with_text = values[0] == FieldValue::Text;
    let has_long_word = line.windows(3).any(|three| three.iter().all(u8::is_ascii_alphabetic));
    let most_cells = match (starts_with_text, has_long_word) {
        (false, false) => return false,
        (true, true) if separator == Separator::Blanks => words,
        (true, true) => 1,
        _ => 0,
    };
    cells <= most_cells
}
