//! Recognizes a list of the live cells' coordinates, in order to say so when a file is refused.
//!
//! Such a list is not read, because nothing in it says whether the row or the column comes first,
//! or how large the board is.

use std::collections::BTreeSet;

use super::{LINE_LIMIT, Scanner, is_line_end, parse};
use crate::error::{Error, ErrorKind};

/// The most counts, sizes and titles with numbers that a list may have besides its cells.
const MOST_OTHER_ITEMS: usize = 4;

/// Returns the error to report for an input that was refused with `error`. That is `error` itself,
/// unless the input looks like a list of coordinates.
pub fn explain_if_coordinates(error: Error, scanner: &Scanner) -> Error {
    let mut again = scanner.restarted();
    if error.kind() != ErrorKind::Data || !again.fill(LINE_LIMIT).is_ok_and(is_coordinate_list) {
        return error;
    }
    scanner.file_error(
        "it looks like a list of coordinates, not rows of cells; to read it as Life 1.06, give it \
         the first line \"#Life 1.06\" and then only a line \"x y\" for each live cell (a table of \
         states needs a rule that has them)",
    )
}

/// Returns whether nearly all of `start`, the start of a file, is pairs of whole numbers that
/// differ from each other and are not just cells.
fn is_coordinate_list(start: &[u8]) -> bool {
    let mut items = numbers_by_item(&start[..start.len().min(LINE_LIMIT)]);
    if start.len() >= LINE_LIMIT {
        // The last item may be cut off.
        items.pop();
    }
    let is_pair = |item: &&Vec<i64>| item.len() == 2;
    // A third number may be the cell's value, or a first one the index that pandas adds.
    let is_triple = |item: &&Vec<i64>| item.len() == 3;
    let triples: Vec<_> = items.iter().filter(is_triple).collect();
    let has_values = triples.iter().skip(1).all(|triple| triple[2] == 1);
    let has_index = triples.windows(2).all(|two| two[0][0].checked_add(1) == Some(two[1][0]));
    let pairs: Vec<&[i64]> = match triples.len() * 2 > items.len() {
        true if has_values => triples.iter().map(|triple| &triple[..2]).collect(),
        true if has_index => triples.iter().map(|triple| &triple[1..]).collect(),
        _ => items.iter().filter(is_pair).map(Vec::as_slice).collect(),
    };
    let others = items.len() - pairs.len();
    let different = pairs.iter().collect::<BTreeSet<_>>().len();
    let numbers = pairs.iter().copied().flatten();
    let beyond_cells = numbers.filter(|number| ![0, 1, 255].contains(*number)).count();
    let has_count = items.first().is_some_and(|first| *first == [pairs.len() as i64]);
    // A list may name a few cells twice, but a table's rows repeat far more often.
    others <= MOST_OTHER_ITEMS.min(pairs.len())
        && different * 10 >= pairs.len() * 9
        && (has_count || beyond_cells > 2 || beyond_cells > 0 && pairs.len() > 2)
}

/// Returns the numbers of each item of `text` that has any. An item is what a pair of brackets
/// holds or, if there are hardly any brackets, a line. A fraction makes the result empty.
fn numbers_by_item(text: &[u8]) -> Vec<Vec<i64>> {
    let is_comment = |line: &[u8]| line.starts_with(b"#") || line.starts_with(b"%");
    let lines = text.split(|&byte| is_line_end(byte)).filter(|line| !is_comment(line));
    let text = lines.collect::<Vec<_>>().join(&b'\n');
    let is_closer = |byte: u8| b")]}".contains(&byte);
    let has_brackets = text.iter().filter(|&&byte| is_closer(byte)).count() > 2;
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte);

    let mut items = vec![Vec::new()];
    let mut is_in_scalar = false;
    for piece in text.split_inclusive(|&byte| !is_in_word(byte)) {
        let (word, end) = match piece {
            [word @ .., end] if !is_in_word(*end) => (word, *end),
            word => (word, b'\n'),
        };
        if let (Some(number), Some(item)) = (parse::<f64>(word), items.last_mut()) {
            if number.fract() != 0.0 {
                return Vec::new();
            }
            item.push(number as i64);
        }
        let ends_item = if has_brackets { is_closer(end) } else { end == b'\n' };
        if ends_item && !is_in_scalar {
            items.push(Vec::new());
        }
        // The bracket that closes `np.int64(3)` does not end an item.
        is_in_scalar = end == b'(' && word.last().is_some_and(u8::is_ascii_digit);
    }
    items.retain(|item| !item.is_empty());
    items
}
