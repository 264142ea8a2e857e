//! The apgcode, Adam P. Goucher's name for an object, which spells out its cells. It is read from a
//! file, or from an input's name.
//!
//! A prefix such as `xs4_`, `xp2_` or `xq4_` is followed by slices of five rows with `z` between
//! them. In a slice, each digit from `0` to `v` is a column whose lowest bit is the top cell. `w`
//! is two empty columns, `x` is three, and `y` with a digit from `0` to `z` is from 4 to 39.

use std::path::Path;

use super::import::{CellSink, Heading, Scanner, quote};
use crate::cells::Point;
use crate::error::Result;
use crate::formats::descriptor::{CellLayout, FormatClue, FormatDescriptor};
use crate::store::Span;

/// Describes the apgcode for the list of formats. Its clue is tried last, because a code may also
/// be the title of a pattern in another format.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["apgcode"],
    title: "an apgcode",
    layout: CellLayout::Drawing,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::LastResort(|line| str::from_utf8(line).is_ok_and(is_meant))],
    confirm: None,
    read: Some(|scanner, sink, _| read(scanner, sink)),
    read_size: None,
    writer: None,
};

/// The number of rows in one slice of an apgcode. Each digit stands for one column of a slice.
const SLICE_ROWS: i64 = 5;
/// The longest code that is read, since a code is held in memory whole. This is eight times what
/// Linux allows in an argument.
const MOST_BYTES: usize = 1 << 20;
/// The end of the error for a code that only classifies an object.
const NO_CELLS: &str = "and holds no cells; only the apgcodes that start with xs, xp or xq do";

/// A well-formed code. It need not be the canonical one for its object.
#[derive(Clone, Copy, Debug)]
pub struct Apgcode<'a> {
    text: &'a str,
    /// The offset in `text` of the digits for the first five rows of cells.
    body: usize,
}

impl<'a> Apgcode<'a> {
    /// Checks that `text` is a well-formed code. The error gives the place and the reason in words.
    /// A period depends on the rule, so it is not checked.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        if let Some(meaning) = meaning_without_cells(text) {
            return Err(format!("this code stands for {meaning}, {NO_CELLS}"));
        }
        if let Some(at) = text.find(|letter: char| letter.is_ascii_uppercase()) {
            return Err(unexpected(text, at, "an apgcode is in lower case"));
        }
        if !["xs", "xp", "xq"].iter().any(|prefix| text.starts_with(prefix)) {
            let at = usize::from(text.starts_with('x'));
            return Err(unexpected(text, at, "an apgcode starts with xs, xp or xq"));
        }
        let is_still = text.starts_with("xs");
        let what = if is_still { "population" } else { "period" };
        let end = 2 + text[2..].bytes().take_while(u8::is_ascii_digit).count();
        if end == 2 || !text[end..].starts_with('_') {
            let expected = format!("in an apgcode, the {what} and a _ follow {}", &text[..2]);
            return Err(unexpected(text, end, &expected));
        }
        let number = text[2..end].parse::<u64>().ok().filter(|&number| is_still || number > 0);
        let number = number.ok_or(format!("character 3: the apgcode's {what} is impossible"))?;

        let code = Self { text, body: end + 1 };
        if code.body == text.len() {
            return Err(unexpected(text, code.body, "an apgcode has its cells after the _"));
        }
        let count = |column: Result<(Point, u32), String>| Ok(u64::from(column?.1.count_ones()));
        match code.columns().map(count).sum::<Result<u64, String>>()? {
            population if is_still && population != number => Err(format!(
                "character 3: the apgcode states a population of {number}, but has {population} \
                 live cells; it may be cut off or mistyped"
            )),
            0 if !is_still => Err("the apgcode states a period, but has no live cells".into()),
            _ => Ok(code),
        }
    }

    /// Returns the live cells, counted from the top-left of the code's first five rows.
    pub fn cells(self) -> impl Iterator<Item = Point> + use<'a> {
        self.columns().flatten().flat_map(|(top, bits)| {
            let rows = (0..SLICE_ROWS).filter(move |row| bits >> row & 1 == 1);
            rows.map(move |row| Point::new(top.x, top.y + row))
        })
    }

    /// Returns the position of the top cell, and the five cells as bits, for each column that has a
    /// digit of its own. A malformed character gives an error.
    fn columns(self) -> impl Iterator<Item = Result<(Point, u32), String>> + use<'a> {
        let Self { text, body } = self;
        let mut letters = text.char_indices().skip(body);
        let mut top = Point::default();
        std::iter::from_fn(move || {
            loop {
                let (at, letter) = letters.next()?;
                let refuse = |at, expected| Some(Err(unexpected(text, at, expected)));
                match (letter, letter.to_digit(32)) {
                    (_, Some(bits)) => {
                        top.x += 1;
                        return Some(Ok((Point::new(top.x - 1, top.y), bits)));
                    }
                    ('w', _) => top.x += 2,
                    ('x', _) => top.x += 3,
                    ('y', _) => match letters.next().and_then(|(_, digit)| digit.to_digit(36)) {
                        Some(more) => top.x += 4 + i64::from(more),
                        None => return refuse(at + 1, "in an apgcode, 0-9 or a-z follows a y"),
                    },
                    ('z', _) => top = Point::new(0, top.y + SLICE_ROWS),
                    ('_', _) => return refuse(at, "apgcodes of more than two states are not read"),
                    _ => return refuse(at, "an apgcode's cells are 0-9 and a-z"),
                }
            }
        })
    }
}

/// Returns the words for an error about the character at byte `at` of `text`. `expected` says what
/// should have come there.
fn unexpected(text: &str, at: usize, expected: &str) -> String {
    let character = text[..at].chars().count() + 1;
    match text[at..].chars().next() {
        Some(found) => format!("character {character}: unexpected {found:?}: {expected}"),
        None => format!("character {character}: it ends too soon: {expected}"),
    }
}

/// Returns what Catagolue means by `text`, if it is a code that classifies an object without giving
/// its cells.
fn meaning_without_cells(text: &str) -> Option<&'static str> {
    let has_number_after = |prefixes: &[&str]| {
        let mut rests = prefixes.iter().filter_map(|prefix| text.strip_prefix(prefix));
        rests.any(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    let is_zz = |rest: &str| rest.starts_with(|first: char| first.is_ascii_uppercase());
    if has_number_after(&["yl"]) && text.contains('_') {
        Some("a pattern that grows linearly")
    } else if has_number_after(&["ov_s", "ov_p", "ov_q"]) {
        Some("an oversized object")
    } else if text.strip_prefix("zz_").is_some_and(is_zz) {
        Some("a kind of growth")
    } else {
        (text == "PATHOLOGICAL").then_some("an object that could not be classified")
    }
}

/// Returns whether `text` is meant as a code, well-formed or not.
pub fn is_meant(text: &str) -> bool {
    let has_prefix = match text.as_bytes() {
        [b'x' | b'X', kind, rest @ ..] if b"spqSPQ".contains(kind) => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            rest.get(digits).map_or(digits > 0, |&next| next == b'_')
        }
        _ => false,
    };
    has_prefix || meaning_without_cells(text).is_some()
}

/// Returns `path` as text if it is to be read as an apgcode. A path that names a file, or looks
/// like a file's name, is not a code. A folder of that name does not count, since it may well hold
/// the pictures of that very object.
pub fn in_name(path: &Path) -> Option<&str> {
    let text = path.to_str().filter(|text| is_meant(text) && !text.contains(['.', '/']))?;
    (path.symlink_metadata().is_err() || path.is_dir()).then_some(text)
}

/// Reads one code, with any white space around it.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let mut text = Vec::new();
    while let bytes @ [_, ..] = scanner.fill(1)? {
        let count = bytes.len();
        text.extend_from_slice(bytes);
        scanner.consume(count);
        if text.len() > MOST_BYTES {
            return Err(scanner.file_error("an apgcode may be at most 1 MiB long"));
        }
    }
    let text = String::from_utf8_lossy(text.trim_ascii());
    if let Some((_, rest)) = text.split_once(['\n', '\r']) {
        let rest = quote(rest.trim_start().as_bytes());
        return Err(scanner.file_error(format_args!("expected one apgcode, but {rest} follows")));
    }
    let code = Apgcode::parse(&text).map_err(|reason| scanner.file_error(reason))?;
    for cell in code.cells() {
        sink.add(Span::new(cell, &[1], 1))?;
    }
    Ok(Heading::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(code: &str) -> Vec<(i64, i64)> {
        Apgcode::parse(code).unwrap().cells().map(|cell| (cell.x, cell.y)).collect()
    }

    #[test]
    fn digits_are_columns_and_letters_are_gaps_and_slices() {
        assert_eq!(cells("xq4_153"), [(0, 0), (1, 0), (1, 2), (2, 0), (2, 1)]);
        assert_eq!(cells("xp2_101w1x1y01yz1"), [0, 2, 5, 9, 14, 54].map(|x| (x, 0)));
        assert_eq!(cells("xs3_gzz01yyyx2"), [(0, 4), (1, 10), (77, 11)]);
        assert_eq!(cells("xs0_0"), []);
    }

    #[test]
    fn no_text_causes_a_panic() {
        let (mut random, letters) = (fastrand::Rng::with_seed(1), "xspq_yz019é! ");
        let letters: Vec<char> = letters.chars().collect();
        for _ in 0..20_000 {
            let start = ["", "x", "xs", "xp2_"][random.usize(..4)].chars();
            let length = random.usize(..6);
            let rest = (0..length).map(|_| letters[random.usize(..letters.len())]);
            let text: String = start.chain(rest).collect();
            assert!(Apgcode::parse(&text).is_err() || is_meant(&text), "{text}");
        }
    }
}
