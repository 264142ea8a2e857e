//! Splits a line of a table into its fields.

use crate::formats::import::{FieldValue, FileStates, LINE_LIMIT, is_blank, is_line_end};

/// What stands between the cells of a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    /// Exactly one of this character stands between two cells.
    Mark(u8),
    /// A bar stands between two cells and at both ends of the row, as in Markdown.
    Bars,
    /// Any number of spaces and tabs stand between two cells.
    Blanks,
    /// Nothing stands between the cells, and each digit is one cell.
    None,
}

impl Separator {
    /// Works out which separator `line` uses.
    pub fn of(line: &[u8]) -> Self {
        let text = without_comment(line).trim_ascii();
        if starts_with_r_label(text) {
            return Self::Blanks;
        }
        if text.starts_with(b"|") && (text.ends_with(b"|") || text.starts_with(b"| ")) {
            return Self::Bars;
        }
        let unquoted = text.split(|&byte| byte == b'"').step_by(2).collect::<Vec<_>>().join(&b'"');
        // A comma comes last, because beside any other mark it is a decimal comma.
        let first_in = |text: &[u8]| b";\t|,".iter().find(|mark| text.contains(mark));
        match first_in(&unquoted[..unquoted.len().saturating_sub(1)]).or(first_in(&unquoted)) {
            Some(&mark) => Self::Mark(mark),
            None if text.len() > 1 && text.iter().all(u8::is_ascii_digit) => Self::None,
            None => Self::Blanks,
        }
    }

    /// Works out which separator a row of a table of `states` uses. Digits with nothing between
    /// them are a cell each, unless together they spell a state, as in a single column.
    pub fn of_row(line: &[u8], states: &FileStates) -> Self {
        let text = without_comment(line).trim_ascii();
        let is_one_state =
            !text.starts_with(b"0") && FieldValue::of(text).state_among(states).is_some();
        match Self::of(line) {
            Self::None if is_one_state => Self::Blanks,
            separator => separator,
        }
    }

    /// Returns the one character that stands between two cells, if there is such a character.
    #[inline]
    pub fn mark(self) -> Option<u8> {
        match self {
            Self::Mark(mark) => Some(mark),
            Self::Bars => Some(b'|'),
            Self::Blanks | Self::None => None,
        }
    }

    /// Returns whether `byte` is this separator, or a part of it.
    #[inline]
    pub fn matches(self, byte: u8) -> bool {
        self.mark() == Some(byte) || self == Self::Blanks && is_blank(byte)
    }

    /// Returns the length of the field that `text` starts with. A separator between quotes is part
    /// of the field.
    #[inline]
    pub fn field_length(self, text: &[u8]) -> usize {
        if self == Self::None {
            return text.len().min(1);
        }
        let text = &text[..text.len().min(LINE_LIMIT)];
        if text.starts_with(b"#")
            && let Some(error) = sheet_error(text)
        {
            return error.len();
        }
        let mut is_quoted = false;
        let ends_field = |&byte: &u8| {
            is_quoted ^= byte == b'"';
            is_line_end(byte) || !is_quoted && (self.matches(byte) || byte == b'#')
        };
        text.iter().position(ends_field).unwrap_or(text.len())
    }

    /// Splits `line` into its fields, without the empty ones at its end. If the line was cut off at
    /// [`LINE_LIMIT`], its last field may be incomplete and is left out.
    pub fn fields(self, line: &[u8]) -> Vec<&[u8]> {
        let mut rest = without_comment(line).trim_ascii_end();
        // pandas ends a line with a backslash if more columns follow below.
        rest = rest.strip_suffix(b" \\").unwrap_or(rest);
        if !matches!(self, Self::Mark(_)) {
            rest = rest.trim_ascii_start();
            rest = rest.strip_prefix(b"|").unwrap_or(rest);
        }
        let mut fields = Vec::new();
        while !rest.is_empty() {
            let (field, after) = rest.split_at(self.field_length(rest));
            if !(self == Self::Blanks && field.is_empty()) {
                fields.push(field.trim_ascii());
            }
            rest = if self == Self::None { after } else { after.get(1..).unwrap_or_default() };
        }
        if line.len() >= LINE_LIMIT && fields.len() > 1 {
            fields.pop();
        }
        while fields.pop_if(|field| FieldValue::of(field) == FieldValue::Empty).is_some() {}
        fields
    }

    /// Returns whether `line` ends with a separator, so that its last field is empty.
    pub fn leaves_last_field_empty(self, line: &[u8]) -> bool {
        let Self::Mark(mark) = self else { return false };
        let is_padding = |byte: &&u8| **byte != mark && b" \t\"".contains(byte);
        line.len() < LINE_LIMIT && line.iter().rfind(|byte| !is_padding(byte)) == Some(&mark)
    }

    /// Returns what each of the [`fields`](Self::fields) of `line` holds.
    pub fn values(self, line: &[u8]) -> Vec<FieldValue> {
        self.fields(line).into_iter().map(FieldValue::of).collect()
    }
}

/// Returns whether `text` starts with `[,1]` or `[1,]`, with which R labels a printed matrix.
fn starts_with_r_label(text: &[u8]) -> bool {
    let word = text.split(|&byte| is_blank(byte)).next().unwrap_or_default();
    matches!(word, [b'[', b',', .., b']'] | [b'[', .., b',', b']'])
}

/// Returns `line` up to the `#` that starts a comment, or all of it if it has none.
fn without_comment(line: &[u8]) -> &[u8] {
    let is_comment = |&at: &usize| line[at] == b'#' && sheet_error(&line[at..]).is_none();
    &line[..(0..line.len()).find(is_comment).unwrap_or(line.len())]
}

/// Returns the spreadsheet error, such as `#DIV/0!` or `#N/A`, that `text` starts with. Such an
/// error must not be mistaken for a comment.
pub fn sheet_error(text: &[u8]) -> Option<&[u8]> {
    let is_part = |byte: &&u8| byte.is_ascii_uppercase() || b"#/0!?".contains(byte);
    let word = &text[..text.iter().take_while(is_part).count()];
    matches!(word, [b'#', b'N', b'/', _] | [b'#', b'A'..=b'Z', .., b'!' | b'?']).then_some(word)
}
