//! Reads the lines above a table's first row, and works out how its rows are laid out.

use super::labels::{ColumnLabels, count_label_columns};
use super::layout::TableLayout;
use super::lines::{is_border, is_cleared, is_comment, is_row, is_title, stated_separator};
use super::separator::Separator;
use crate::error::Result;
use crate::formats::import::{
    AboveRows, FileStates, Heading, LINE_LIMIT, Scanner, SizeLine, TITLE_LINES, end_line,
    lines_ahead, quote, warn_of_cleared_row,
};

/// The number of lines that are looked at to tell row labels from cells.
const SAMPLED_LINES: usize = 16;

/// What the lines above the first row have shown so far.
pub struct TableHead {
    states: FileStates,
    above: AboveRows,
    /// The character that a `sep=` line names.
    stated_mark: Option<u8>,
    labels: Option<ColumnLabels>,
    /// The titles and labels, in quotes.
    passed_over: Vec<String>,
    /// The offset of the first cleared row below all titles and labels.
    cleared_row: Option<u64>,
}

impl TableHead {
    /// Moves to the first row of a table of `states`. Warnings go to `heading`.
    pub fn read(
        scanner: &mut Scanner,
        states: FileStates,
        heading: &mut Heading,
    ) -> Result<TableLayout> {
        let mut head = Self {
            states,
            above: AboveRows::default(),
            stated_mark: None,
            labels: None,
            passed_over: Vec::new(),
            cleared_row: None,
        };
        while scanner.peek()?.is_some()
            && head.passed_over.len() < TITLE_LINES
            && head.take_line(scanner, heading)?
        {
            end_line(scanner)?;
        }
        if let (None, Some(first)) = (scanner.peek()?, head.passed_over.first()) {
            let reason = format_args!("it has no rows of 0 and 1, only text: {first}");
            return Err(scanner.file_error(reason));
        }
        head.into_layout(scanner, heading)
    }

    /// Returns the separator of `line`.
    fn separator_of(&self, line: &[u8]) -> Separator {
        match self.stated_mark {
            Some(mark) if line.contains(&mark) => Separator::Mark(mark),
            _ => Separator::of_row(line, &self.states),
        }
    }

    /// Returns whether every field of `line` is a state.
    fn could_be_row(&self, line: &[u8]) -> bool {
        let values = self.separator_of(line).values(line);
        values.iter().all(|value| value.state_among(&self.states).is_some())
    }

    /// Records the current line and returns true, unless it is the first row.
    fn take_line(&mut self, scanner: &mut Scanner, heading: &mut Heading) -> Result<bool> {
        let line = scanner.peek_line()?.to_vec();
        if let Some(stated) = stated_separator(&line) {
            let is_mark = |byte: &&u8| byte.is_ascii_punctuation() && !b"\"'#".contains(byte);
            self.stated_mark = stated.first().filter(is_mark).copied();
        } else if is_comment(&line) {
            self.above.has_comment = true;
        } else if is_cleared(&line) && self.is_separated_alike(&line, scanner)? {
            self.cleared_row = self.cleared_row.or(Some(scanner.offset()));
        } else if is_border(&line) && line.contains(&b'|') {
            self.cleared_row = None;
        } else if line.len() == LINE_LIMIT || !line.trim_ascii().is_empty() {
            return self.take_text(&line, scanner, heading);
        }
        Ok(true)
    }

    /// Returns whether `line`, which has no value, is more than an empty line with tabs in it.
    fn is_separated_alike(&self, line: &[u8], scanner: &Scanner) -> Result<bool> {
        if !line.trim_ascii().is_empty() {
            return Ok(true);
        }
        if self.cleared_row.is_some() || scanner.offset() > LINE_LIMIT as u64 {
            return Ok(false);
        }
        let lines = texts_ahead(scanner)?;
        Ok(lines.first().is_some_and(|next| Separator::of(next) == Separator::Mark(b'\t')))
    }

    /// Works like [`take_line`](Self::take_line) for a `line` that has values.
    fn take_text(
        &mut self,
        line: &[u8],
        scanner: &mut Scanner,
        heading: &mut Heading,
    ) -> Result<bool> {
        let separator = self.separator_of(line);
        // Below a corner, the first field is a label whatever it looks like.
        let has_corner = self.labels.as_ref().is_some_and(|labels| labels.corner > 0);
        if has_corner && separator.fields(line).len() > 1 && !is_border(line) {
            return Ok(false);
        }
        // A line with a zero byte is not a title, and its end may be gigabytes away.
        if line.contains(&0) {
            return Err(scanner.error("it is binary data, not a table"));
        }
        let ahead = texts_ahead(scanner)?;
        // Markdown underlines its labels, and pandas ends them with a backslash if more follow.
        let is_underlined = ahead.get(1).is_some_and(|next| is_border(next));
        let is_marked = is_underlined || line.trim_ascii_end().ends_with(b" \\");
        let labels = ColumnLabels::of(line, separator, is_marked);
        if self.above.size.is_none()
            && self.take_size(&ahead, labels.is_some(), scanner, heading)?
        {
            self.cleared_row = None;
            return Ok(true);
        }
        match labels {
            // A board can start with states that count upwards.
            Some(_) if self.could_be_row(line) && !is_marked => {
                if self.labels.is_none() {
                    heading.warn(format_args!(
                        "taken for cells, not labels: {}; start the line with # if it numbers the \
                         columns",
                        quote(line)
                    ));
                }
                return Ok(false);
            }
            Some(labels) => self.labels = Some(labels),
            None if is_title(line, separator, &self.states) => {}
            None => return Ok(false),
        }
        self.above.has_title = true;
        self.cleared_row = None;
        self.passed_over.push(quote(line));
        Ok(true)
    }

    /// Records the board's size if the first one or two of `lines` state it, and returns whether
    /// they do. The scanner is left on the last of them.
    fn take_size(
        &mut self,
        lines: &[Vec<u8>],
        could_be_labels: bool,
        scanner: &mut Scanner,
        heading: &mut Heading,
    ) -> Result<bool> {
        let [line, next, later @ ..] = lines else { return Ok(false) };
        let Some(size) = SizeLine::parse(line) else { return Ok(false) };
        let width_of = |line: &[u8]| self.separator_of(line).fields(line).len() as u64;
        // Returns whether `line`, which spells `size`, is no row of the table that `row` is in.
        let is_size_above = |line: &[u8], size: SizeLine, row: &[u8]| {
            let width = width_of(row);
            let fits = size.has_side(width) || row.len() == LINE_LIMIT;
            let is_as_wide = width_of(line) == width;
            match self.could_be_row(line) {
                true => fits && !is_as_wide && width > 1,
                false => !is_as_wide || fits && !could_be_labels,
            }
        };
        let both_sides = SizeLine::parse(next).and_then(|second| size.followed_by(second));
        if let (Some(both), [row, ..]) = (both_sides, later)
            && is_size_above(line, both, row)
            && is_size_above(next, both, row)
        {
            self.above.size = Some(both);
            end_line(scanner)?;
            scanner.next_text()?;
            return Ok(true);
        }
        if !is_size_above(line, size, next) {
            return Ok(false);
        }
        if width_of(line) == width_of(next) {
            heading.warn(format_args!("taken for the size, not cells: {}", quote(line)));
        }
        self.above.size = Some(size);
        Ok(true)
    }

    /// Works out the layout from the first rows, at which `scanner` stands.
    fn into_layout(self, scanner: &mut Scanner, heading: &mut Heading) -> Result<TableLayout> {
        let separator = self.separator_of(scanner.peek_line()?);
        let rows = self.first_rows(scanner)?;
        if rows.first().is_some_and(|row| separator.fields(row).contains(&&b"..."[..])) {
            return Err(scanner.error(
                "\"...\" stands for cells that were not printed; save the table as CSV instead",
            ));
        }
        let implied = match &self.labels {
            Some(labels) => labels.row_label_count(&rows, separator),
            None => Ok(0),
        };
        let implied = implied.map_err(|reason| scanner.error(reason))?;
        let has_header = self.labels.is_some();
        let label_columns =
            count_label_columns(&rows, separator, implied, has_header, &self.states);

        if let Some(offset) = self.cleared_row {
            warn_of_cleared_row(offset, scanner, heading)?;
        }
        // Some programs end each row with a separator, but so does a spreadsheet whose last column
        // was cleared.
        if !rows.is_empty() && rows.iter().all(|row| separator.leaves_last_field_empty(row)) {
            heading.warn(
                "the empty fields that end its rows are left out; if they are a column, write 0 \
                 for each dead cell",
            );
        }
        let columns = match label_columns {
            0 => None,
            1 => Some("the first column".to_owned()),
            _ => Some(format!("the first {label_columns} columns")),
        };
        let lines = (!self.passed_over.is_empty()).then(|| self.passed_over.join(", "));
        let skipped: Vec<String> = lines.into_iter().chain(columns).collect();
        if !skipped.is_empty() {
            heading.warn(format_args!("taken for labels, not cells: {}", skipped.join(", and ")));
        }
        Ok(TableLayout::new(separator, self.above, self.labels, label_columns, &rows, self.states))
    }

    /// Returns the first few rows, up to anything that may end the board.
    fn first_rows(&self, scanner: &Scanner) -> Result<Vec<Vec<u8>>> {
        let mut rows: Vec<Vec<u8>> = Vec::new();
        let mut is_double_spaced = false;
        for line in lines_ahead(scanner, SAMPLED_LINES, self.labels.is_some())? {
            let is_header = self.labels.as_ref().is_some_and(|labels| labels.line == line);
            let is_more_columns = self.labels.as_ref().is_some_and(|labels| {
                let fields = rows.first().map_or(0, |row| Separator::Blanks.fields(row).len());
                labels.are_continued_by(&line, fields.saturating_sub(1) as u64)
            });
            if line.trim_ascii().is_empty() || is_border(&line) {
                is_double_spaced |= rows.len() == 1;
                if !is_double_spaced {
                    break;
                }
            } else if rows.is_empty() || is_row(&line) && !is_header && !is_more_columns {
                rows.push(line);
            } else {
                break;
            }
        }
        Ok(rows)
    }
}

/// Returns the next few lines that are neither empty nor comments, from the current one on.
fn texts_ahead(scanner: &Scanner) -> Result<Vec<Vec<u8>>> {
    let mut lines = lines_ahead(scanner, SAMPLED_LINES, false)?;
    lines.retain(|line| !line.trim_ascii().is_empty() && !is_comment(line));
    Ok(lines)
}
