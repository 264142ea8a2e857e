//! Recognizes the brackets that open an array, in the spellings of many languages.

use crate::formats::import::{FieldValue, is_code_comment};

/// The functions, besides the types of numbers, that return the cells that they are given. They
/// are in lower case, and without a module such as `np.`.
const CELL_KEEPING_CALLS: &str = "array asarray asanyarray ascontiguousarray asmatrix mat matrix \
    bitarray bitmatrix tensor as_tensor convert_to_tensor constant dataframe list tuple copy \
    deepcopy print logical double single sparse full";

/// An opening bracket, with any name before it.
#[derive(Clone, Copy)]
pub struct Opener {
    /// The number of bytes up to and including the bracket.
    pub length: usize,
    /// The bracket that closes it.
    pub closer: u8,
    /// Whether it opens a call such as `array(`, which adds no axis to the list inside it.
    pub is_call: bool,
}

impl Opener {
    /// Returns the opener that `text` starts with: a bare bracket, a typed one such as `Bool[` or
    /// `new int[][] {`, or a call. The call of a single value, as in `np.int64(1)`, is no opener.
    #[inline]
    pub fn at(text: &[u8]) -> Option<Self> {
        let name_length = name_length(text);
        let closer = match text.get(name_length)? {
            b'[' => b']',
            b'{' => b'}',
            b'(' => b')',
            _ => return None,
        };
        let length = name_length + 1;
        let is_call = closer == b')' && name_length > 0;
        if is_call && first_value(&text[length..]).is_some_and(|value| value != FieldValue::Text) {
            return None;
        }
        Some(Self { length, closer, is_call })
    }
}

/// Returns whether a call of the function `name` is known to leave every cell as and where it is.
pub fn keeps_cells(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name).to_lowercase();
    let function = name.rsplit('.').next().unwrap_or_default();
    let without_bits = function.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    matches!(without_bits, "int" | "uint" | "float" | "bool")
        || CELL_KEEPING_CALLS.split(' ').any(|known| known == function)
}

/// Returns whether `code`, which stands before an array on its line, inverts it as `b = 1 -` does.
pub fn inverts_array(code: &[u8]) -> bool {
    let expression = code.rsplit(|&byte| byte == b'=').next().unwrap_or_default();
    let minuend = expression.trim_ascii_end().strip_suffix(b"-");
    minuend.is_some_and(|number| matches!(FieldValue::of(number), FieldValue::Cell(_)))
}

/// Returns the length of the name of a function or a type that `text` starts with.
#[inline]
fn name_length(text: &[u8]) -> usize {
    if !text.first().is_some_and(u8::is_ascii_alphabetic) {
        return 0;
    }
    if text.starts_with(b"new ") {
        return text.iter().take_while(|byte| !b"{\r\n".contains(byte)).count();
    }
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"._!".contains(byte)).count()
}

/// Returns whether `byte` cannot be part of a plain value.
#[inline]
pub fn ends_value(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'[' | b']' | b'(' | b')' | b'{' | b'}' | b'%' | b'#')
        || byte.is_ascii_whitespace()
}

/// Returns the length of the value that `text` starts with, which may be a call such as
/// `np.int64(1)`.
#[inline]
pub fn value_length(text: &[u8]) -> usize {
    let plain_length = |text: &[u8]| text.iter().take_while(|&&byte| !ends_value(byte)).count();
    let length = plain_length(text);
    if length > 0 && text.get(length) == Some(&b'(') {
        let closer = length + 1 + plain_length(&text[length + 1..]);
        if text.get(closer) == Some(&b')') {
            return closer + 1;
        }
    }
    length
}

/// Returns what the value at the start of `text` holds, if a value stands there.
fn first_value(text: &[u8]) -> Option<FieldValue> {
    let length = value_length(text);
    (length > 0).then(|| FieldValue::of(&text[..length]))
}

/// Returns the index in `line` at which an array opens, after any text such as `board =`. An object
/// counts too, so that the reader can say what it expected.
pub fn start_of_array(line: &[u8]) -> Option<usize> {
    if is_code_comment(line) || !line.iter().any(|byte| b"[{(".contains(byte)) {
        return None;
    }
    (0..line.len()).find(|&at| {
        let before = &line[..at];
        let is_word_start = before.last().is_none_or(|byte| b" \t=:-".contains(byte));
        is_word_start && opens_array(before.trim_ascii(), line[at..].trim_ascii_end())
    })
}

/// Returns whether `text`, which follows `before` on its line, opens an array and is not a part of
/// a title such as `Shape: (13, 18)`.
fn opens_array(before: &[u8], text: &[u8]) -> bool {
    let mut rest = text;
    let mut depth = 0;
    while let Some(opener) = Opener::at(rest) {
        depth += usize::from(!opener.is_call);
        rest = rest[opener.length..].trim_ascii_start();
    }
    if rest.len() == text.len() {
        return false;
    }
    let is_assigned = matches!(before, [] | [.., b'=' | b':'] | [.., b'<', b'-']);
    if rest.is_empty() || is_code_comment(rest) || rest.starts_with(b"...") {
        return is_assigned;
    }
    let has_number = first_value(rest).is_some_and(|value| value != FieldValue::Text);
    if !has_number {
        let is_object = text.starts_with(b"{") || depth > 1 && rest.starts_with(b"\"");
        let is_empty = text.starts_with(b"[") && rest.starts_with(b"]");
        return is_assigned && (is_object || is_empty);
    }
    if depth > 1 {
        return true;
    }
    // A single list holds rows if it has semicolons or goes on below. Otherwise it is one row, and
    // must have the line to itself.
    let closer = if text.starts_with(b"(") { &b")"[..] } else { b"]}" };
    let end = rest.iter().position(|byte| closer.contains(byte));
    let has_rows = end.is_none_or(|end| rest[..end].contains(&b';'));
    let is_alone = before.is_empty()
        && end.is_some_and(|end| rest[end + 1..].iter().all(|byte| b",;)".contains(byte)));
    depth == 1 && is_assigned && (has_rows || is_alone)
}
