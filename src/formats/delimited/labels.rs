//! The labels of a table's columns and rows.
//!
//! ```text
//! corner  column labels
//!   id,   0, 1, 2
//!   a,    1, 1, 0
//!   b,    0, 0, 1
//! row labels
//! ```

use std::collections::BTreeSet;

use super::separator::Separator;
use crate::formats::import::{FieldValue, FileStates, LINE_LIMIT, is_blank, parse, strip_prefix};

/// The most fields that may come before the column labels.
const MOST_CORNER_FIELDS: usize = 16;

/// A line that names or numbers the columns.
pub struct ColumnLabels {
    /// The line itself, or its start if it is long.
    pub line: Vec<u8>,
    separator: Separator,
    /// The number of fields in the corner, which stand above the row labels.
    pub corner: usize,
    /// The number of labels after the corner, or `None` if the line is too long to look at.
    count: Option<usize>,
    /// Whether the labels are words, and not numbers.
    are_words: bool,
}

impl ColumnLabels {
    /// Reads `line` as labels if, after any corner, it is all words or counts upwards from 0 or 1.
    /// `is_marked` says that something else shows it to be labels, such as a border below it.
    pub fn of(line: &[u8], separator: Separator, is_marked: bool) -> Option<Self> {
        if separator == Separator::None {
            return None;
        }
        let fields = separator.fields(line);
        let values = separator.values(line);
        let is_corner = |field: &&&[u8]| separator != Separator::Blanks && is_corner_name(field);
        let sure_corner = fields.iter().take_while(is_corner).count();
        let is_numbered_after = |&corner: &usize| {
            let numbers = &values[corner..];
            // Between blanks, pandas' `Unnamed: 0` is two fields.
            let is_name = |at: usize| {
                matches!(values[at], FieldValue::Text | FieldValue::Empty)
                    || at > 0 && fields[at - 1] == b"Unnamed:"
            };
            // With nothing else to show that they are labels, `0`, `1` and `0,1` are rows of cells.
            let is_sure = is_marked || corner > 0 && corner == sure_corner;
            // A label 0 that is missing or mistyped must not be taken for more of the corner.
            let may_start_at_1 = corner <= 1 || fields[corner - 1].starts_with(b"Unnamed: ");
            (0..corner).all(is_name)
                && (counts_from(0, numbers) && (is_sure || numbers.len() > 2)
                    || may_start_at_1 && counts_from(1, numbers) && numbers.len() > 1)
        };
        let numbered_corner = (0..values.len().min(MOST_CORNER_FIELDS)).find(is_numbered_after);
        let names = &values[sure_corner..];
        let are_names = names.len() > 1 && names.iter().all(|&value| value == FieldValue::Text);
        let corner = numbered_corner.or(are_names.then_some(sure_corner))?;
        Some(Self {
            line: line.to_vec(),
            separator,
            corner,
            count: (line.len() < LINE_LIMIT).then_some(values.len() - corner),
            are_words: numbered_corner.is_none(),
        })
    }

    /// Returns the number of row labels that these labels imply for `rows`, the first below them.
    /// If the two do not match in number, the error says so in words.
    pub fn row_label_count(&self, rows: &[Vec<u8>], separator: Separator) -> Result<usize, String> {
        let (Some(count), [row, ..]) = (self.count, rows) else { return Ok(self.corner) };
        if row.len() >= LINE_LIMIT || self.is_title_of(row, separator) {
            return Ok(self.corner);
        }
        let fields = separator.fields(row).len();
        let first_column = column(rows, 0, separator);
        let is_labelled = !self.are_words
            || first_column[0] == FieldValue::Text
            || counts_upwards(&first_column)
            || row.starts_with(b"\"");
        match fields.checked_sub(count) {
            Some(extra) if extra == self.corner => Ok(extra),
            // R and pandas may leave the corner out.
            Some(1) if self.corner == 0 && is_labelled && separator != Separator::None => Ok(1),
            // The words of a corner between blanks do not show how many columns they stand above.
            Some(extra @ 1..) if self.corner > 0 && separator == Separator::Blanks => Ok(extra),
            _ => Err(format!(
                "the labels above name {count} columns, but this row has {}; give each column \
                 one label, or start the line with # if it is a title",
                fields.saturating_sub(self.corner)
            )),
        }
    }

    /// Returns whether these words are a title, and not the labels of `row`. Words between blanks
    /// are a title unless they are quoted, numbered like `V1 V2`, or indented past a row label.
    fn is_title_of(&self, row: &[u8], separator: Separator) -> bool {
        if !self.are_words || self.corner > 0 {
            return false;
        }
        if separator != self.separator {
            return true;
        }
        let names = separator.fields(&self.line);
        if let Some(mark) = separator.mark() {
            // Prose has a blank after its commas, as in `Life, second run`.
            let is_spaced = |line: &[u8]| line.windows(2).any(|two| two == [mark, b' ']);
            let are_too_few = names.len() + 1 < separator.fields(row).len();
            return mark == b',' && is_spaced(&self.line) && (are_too_few || !is_spaced(row));
        }
        let is_indented = |line: &[u8]| line.first().copied().is_some_and(is_blank);
        let looks_like_labels = is_indented(&self.line) && !is_indented(row)
            || names.iter().all(|name| name.starts_with(b"\"") || number_in(name).is_some());
        !looks_like_labels || separator.fields(row).len() != names.len() + 1
    }

    /// Returns whether `line` numbers further columns of a printed table, of which `columns` have
    /// been read.
    pub fn are_continued_by(&self, line: &[u8], columns: u64) -> bool {
        if self.separator != Separator::Blanks || !line.starts_with(b" ") {
            return false;
        }
        let first_label = self.separator.fields(&self.line).get(self.corner).copied();
        let Some(first) = first_label.and_then(number_in) else { return false };
        let labels = self.separator.fields(line);
        let is_next = |(label, number): (&&[u8], u64)| {
            number_in(label) == Some(number) && !label.ends_with(b",]")
        };
        !labels.is_empty() && labels.iter().zip(u64::from(first as u32) + columns..).all(is_next)
    }
}

/// Returns whether `line` is MATLAB's heading, such as `Columns 14 through 18`, for the columns
/// that follow the first `columns`.
pub fn names_next_columns(line: &[u8], columns: u64) -> bool {
    matches!(
        Separator::Blanks.fields(line)[..],
        [b"Column" | b"Columns", number, ..] if number_in(number) == Some(columns + 1)
    )
}

/// Returns the number of columns at the left of `rows` that cannot be cells but can be labels,
/// given that the first `known` are labels. `has_header` says that the columns have labels.
pub fn count_label_columns(
    rows: &[Vec<u8>],
    separator: Separator,
    known: usize,
    has_header: bool,
    states: &FileStates,
) -> usize {
    /// Cells under labels are not believed to count upwards by chance for this many rows.
    const UNLIKELY_RUN: usize = 4;
    let Some(first_row) = rows.first().filter(|_| separator != Separator::None) else {
        return known;
    };
    let is_labels = |&index: &usize| {
        let mut values = column(rows, index, separator);
        if values.iter().all(|&value| value == FieldValue::Text) {
            let names = rows.iter().filter_map(|row| separator.fields(row).get(index).copied());
            return rows.len() > 1 && names.collect::<BTreeSet<_>>().len() == rows.len();
        }
        // The numbers of the rows start again with a second board.
        if let Some(restart) = (3..values.len()).find(|&row| values[row] == values[0]) {
            values.truncate(restart);
        }
        let are_states = values.iter().all(|value| value.state_among(states).is_some());
        let is_sure = match are_states {
            true => has_header && values.len() >= UNLIKELY_RUN,
            false => has_header || rows.len() > 2,
        };
        is_sure && counts_upwards(&values)
    };
    // A label and only one more number could as well be the coordinates of a cell.
    let most = separator.fields(first_row).len().saturating_sub(2);
    known + (known..most).take_while(is_labels).count()
}

/// Returns the value at `index` in each of `rows`.
fn column(rows: &[Vec<u8>], index: usize, separator: Separator) -> Vec<FieldValue> {
    let value_in = |row: &Vec<u8>| separator.fields(row).get(index).copied().map(FieldValue::of);
    rows.iter().map(|row| value_in(row).unwrap_or(FieldValue::Empty)).collect()
}

/// Returns whether `field` is what programs write above a column of row labels.
fn is_corner_name(field: &[u8]) -> bool {
    let name = field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field);
    let is_usual =
        ["", "index", "id", "row"].iter().any(|it| name.eq_ignore_ascii_case(it.as_bytes()));
    is_usual || strip_prefix(name, "Unnamed: ").is_some()
}

/// Returns the number in a label such as `3`, `V3` or `[,3]`.
fn number_in(label: &[u8]) -> Option<u64> {
    label.split(|byte| !byte.is_ascii_digit()).find_map(parse)
}

/// Returns whether `values` count upwards from 0 or 1.
fn counts_upwards(values: &[FieldValue]) -> bool {
    counts_from(0, values) || counts_from(1, values)
}

/// Returns whether `values` count upwards from `first`.
fn counts_from(first: usize, values: &[FieldValue]) -> bool {
    (first..).zip(values).all(|(number, &value)| match value {
        FieldValue::Cell(cell) => number == usize::from(cell),
        _ => value == FieldValue::Number(number as f64),
    })
}
