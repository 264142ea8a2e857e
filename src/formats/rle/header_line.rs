//! Parses the line `x = W, y = H, rule = R`. The line may have more keys, and the runs may be
//! pasted after it.

use crate::cells::Size;
use crate::formats::import::{LINE_LIMIT, is_blank, parse, quote, strip_prefix};

/// The characters that may stand between one key's value and the next key.
const SEPARATORS: &[u8] = b",; \t";

/// What the header of an RLE file states.
pub struct HeaderLine<'a> {
    pub size: Size,
    /// The text of the rule, which is empty if the header states none.
    pub rule: &'a [u8],
    /// The keys other than `x`, `y` and `rule`, each in quotes for a warning.
    pub other_keys: Vec<String>,
    /// The offset in the line at which the runs start, if they follow on the same line.
    pub runs: Option<usize>,
}

impl<'a> HeaderLine<'a> {
    /// Parses a header. Returns `None` if `line` is not one, or is ambiguous.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (width, rest) = side("x", line)?;
        let (height, rest) = side("y", rest)?;
        let (end, has_runs) = end_of_keys(rest, line.len() + 1 >= LINE_LIMIT);
        let runs = has_runs.then_some(line.len() - rest.len() + end);
        // In `y = 33o`, nothing tells the height from the first count.
        if runs.is_some_and(|start| line[start - 1].is_ascii_digit()) {
            return None;
        }
        let mut header =
            Self { size: Size::new(width, height), rule: &[], other_keys: Vec::new(), runs };
        let mut keys = &rest[..end];
        while !keys.is_empty() {
            let (key, value) = split_key(keys)?;
            // A value can itself hold a comma, a blank or `=`.
            let is_next = |at: &usize| {
                SEPARATORS.contains(&value[at - 1]) && split_key(&value[*at..]).is_some()
            };
            let (value, later) =
                value.split_at((1..value.len()).find(is_next).unwrap_or(value.len()));
            let end =
                value.iter().rposition(|byte| !SEPARATORS.contains(byte)).map_or(0, |at| at + 1);
            if key.eq_ignore_ascii_case(b"rule") {
                header.rule = &value[..end];
            } else {
                header.other_keys.push(quote(key));
            }
            keys = later;
        }
        Some(header)
    }

    /// Returns the offset of a header that lies inside a comment and has runs after it, as when a
    /// whole file was pasted onto one line.
    pub fn find_pasted(line: &[u8]) -> Option<usize> {
        let starts_header = |at: usize| is_blank(line[at - 1]) && side("x", &line[at..]).is_some();
        let start = (1..line.len()).find(|&at| starts_header(at))?;
        HeaderLine::parse(&line[start..])?.runs.map(|_| start)
    }
}

/// Returns what follows `key =`, if `text` starts with that.
pub fn value_of<'a>(key: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let rest = strip_prefix(text, key)?.trim_ascii_start();
    Some(rest.strip_prefix(b"=")?.trim_ascii_start())
}

/// Parses `key = number` at the start of `text`. Returns the number, and the text after the
/// separators that follow it.
fn side<'a>(key: &str, text: &'a [u8]) -> Option<(u64, &'a [u8])> {
    let value = value_of(key, text)?;
    let (digits, rest) =
        value.split_at(value.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let gap = rest.iter().take_while(|byte| SEPARATORS.contains(byte)).count();
    // The size is only a hint, so an absurd one does no harm.
    (!digits.is_empty()).then(|| (parse(digits).unwrap_or(u64::MAX), &rest[gap..]))
}

/// Splits text of the form `word = rest` into the word and the rest.
fn split_key(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let length =
        text.iter().take_while(|&&byte| byte.is_ascii_alphabetic() || byte == b'_').count();
    let value = text[length..].trim_ascii_start().strip_prefix(b"=")?;
    (length > 0).then(|| (&text[..length], value.trim_ascii_start()))
}

/// Returns the offset in `text` at which the header's keys end, and whether runs start there.
/// Otherwise a comment starts there, or the line ends. `is_cut_short` says that the line is longer
/// than `text`.
fn end_of_keys(text: &[u8], is_cut_short: bool) -> (usize, bool) {
    // No rule contains `$` or `!`, so either one shows that the line has runs. Without them, only a
    // word of digits, `b` and `o` is taken for runs.
    let may_have_runs = is_cut_short || text.iter().any(|byte| b"$!".contains(byte));
    let is_plain = |word: &[u8]| {
        word.contains(&b'o') && word.iter().all(|byte| b"0123456789bo".contains(byte))
    };
    for at in (0..text.len()).filter(|&at| at == 0 || is_blank(text[at - 1])) {
        let (before, rest) = text.split_at(at);
        let word = rest.split(|&byte| is_blank(byte)).next().unwrap_or_default();
        let is_key_or_value = split_key(rest).is_some() || before.trim_ascii_end().ends_with(b"=");
        if word.starts_with(b"#") && !is_key_or_value {
            return (at, false);
        } else if !is_key_or_value && (is_plain(word) || may_have_runs && could_be_runs(word)) {
            return (at, true);
        }
    }
    (text.len(), false)
}

/// Returns whether `word` could be runs, and not part of a rule such as the `S23` of `B3 / S23`.
/// Runs must have one of the common letters, a `$` or a `!`.
fn could_be_runs(word: &[u8]) -> bool {
    let runs = word.split_inclusive(|&byte| byte == b'!').next().unwrap_or_default();
    runs.iter().all(
        |byte| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'o'..=b'z' | b'b' | b'.' | b'$' | b'!'),
    ) && runs.iter().any(|byte| b"bo.A$!".contains(byte))
}
