//! How the rows of one table are laid out, which tells them from the lines between and below them.

use super::labels::{ColumnLabels, names_next_columns};
use super::lines::{is_border, is_cleared, is_comment, is_title, stated_separator};
use super::separator::Separator;
use crate::formats::import::{
    AboveRows, FileStates, LINE_LIMIT, LineKind, RowSyntax, SizeLine, is_fence, is_line_end,
    strip_prefix,
};

/// What the head and the first rows of a table say about all of its rows.
pub struct TableLayout {
    pub separator: Separator,
    pub above: AboveRows,
    /// The number of fields that start each row and are not cells.
    pub label_columns: usize,
    /// The number of cells in a row. It is 0 until the reader has read one.
    pub width: u64,
    /// The number of columns that have been read, which exceeds `width` if they came in parts.
    pub columns_read: u64,
    labels: Option<ColumnLabels>,
    /// The label of the first row, if the second has another. Where it comes again, so does a
    /// board.
    first_label: Option<Vec<u8>>,
    states: FileStates,
}

impl TableLayout {
    /// Describes a table that starts with `rows`.
    pub fn new(
        separator: Separator,
        above: AboveRows,
        labels: Option<ColumnLabels>,
        label_columns: usize,
        rows: &[Vec<u8>],
        states: FileStates,
    ) -> Self {
        let label_of = |row: &Vec<u8>| separator.fields(row).first().map(|label| label.to_vec());
        let first_label = match rows {
            [first, second, ..] if label_columns > 0 && label_of(first) != label_of(second) => {
                label_of(first)
            }
            _ => None,
        };
        Self {
            separator,
            above,
            label_columns,
            width: 0,
            columns_read: 0,
            labels,
            first_label,
            states,
        }
    }

    /// Returns whether every field of `line` is a state.
    fn has_only_states(&self, line: &[u8]) -> bool {
        self.separator.values(line).iter().all(|value| value.state_among(&self.states).is_some())
    }

    /// Returns whether `line` repeats something that a table has only at its top.
    fn starts_board(&self, line: &[u8], is_full: bool) -> bool {
        let repeats_labels = self.labels.as_ref().is_some_and(|labels| labels.line == line);
        let repeats_first_label = self
            .first_label
            .as_deref()
            .is_some_and(|label| self.separator.fields(line).first() == Some(&label));
        let is_row = is_full && self.has_only_states(line);
        let is_size = self.above.size.is_some()
            && SizeLine::parse(line)
                .is_some_and(|size| !is_full || !is_row && size.has_side(self.width));
        repeats_labels || repeats_first_label || is_size || stated_separator(line).is_some()
    }
}

impl RowSyntax for TableLayout {
    #[inline]
    fn starts_row(&self, start: &[u8]) -> bool {
        let may_be_labels = self.labels.as_ref().is_some_and(|labels| {
            start.starts_with(b" ") || start.iter().zip(&labels.line).all(|(a, b)| a == b)
        });
        let may_repeat_label = self.first_label.as_ref().is_some_and(|it| start.starts_with(it));
        let may_be_size = self.above.size.is_some() && start.iter().copied().any(is_line_end);
        if may_be_labels || may_repeat_label || may_be_size {
            return false;
        }
        let padding = start.iter().take_while(|&&byte| byte == b' ' || byte == b'"').count();
        let text = &start[padding..];
        text.first().is_some_and(u8::is_ascii_digit)
            || strip_prefix(text, "true").or(strip_prefix(text, "false")).is_some()
    }

    fn kind_of(&self, line: &[u8], is_set_apart: bool) -> LineKind {
        let is_blank = line.trim_ascii().is_empty();
        if is_cleared(line) && (!is_blank || self.separator == Separator::Mark(b'\t')) {
            return LineKind::Cleared;
        }
        if is_blank {
            return if line.len() < LINE_LIMIT { LineKind::Blank } else { LineKind::Row };
        }
        if is_comment(line) {
            return LineKind::Comment;
        }
        // A dash that stands alone is a missing value, and draws no line.
        let is_drawn = |two: &[u8]| matches!(two, b"--" | b"==" | b"-|" | b"-:" | b":-");
        if is_border(line) && line.windows(2).any(is_drawn) {
            return if self.separator == Separator::Bars {
                LineKind::Border
            } else {
                LineKind::Title
            };
        }
        let labels = self.labels.as_ref();
        if labels.is_some_and(|labels| labels.are_continued_by(line, self.columns_read))
            || names_next_columns(line, self.columns_read)
        {
            return LineKind::MoreColumns;
        }
        let is_full = self.width_of(line).is_none_or(|width| width == self.width);
        if is_fence(line) || self.starts_board(line, is_full) {
            return LineKind::BoardStart;
        }
        // A line with a field for each column is a row, so that its wrong values are reported.
        let has_fields = self.separator != Separator::None;
        let is_in_place = !is_set_apart || self.label_columns > 0;
        if is_full && has_fields && is_in_place || self.has_only_states(line) || line.contains(&0) {
            return LineKind::Row;
        }
        let separator = Separator::of(line);
        let is_new_header = is_set_apart
            && !self.states.is_multi_state()
            && ColumnLabels::of(line, separator, false).is_some();
        if is_new_header || is_title(line, separator, &self.states) {
            LineKind::Title
        } else {
            LineKind::Row
        }
    }

    fn width_of(&self, row: &[u8]) -> Option<u64> {
        let cells = self.separator.fields(row).len().saturating_sub(self.label_columns);
        (row.len() < LINE_LIMIT).then_some(cells as u64)
    }
}
