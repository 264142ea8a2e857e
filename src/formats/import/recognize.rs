//! Telling whether a file is surely in one of our formats, before an output replaces it.
//!
//! Reading is generous: it passes over titles, and takes any table of numbers for cells until it
//! meets a wrong one. A wrong guess here would lose a file, so the formats that have no signature
//! must look the part from their first line on.

use std::path::Path;

use super::detect::detect;
use super::source::Source;
use super::{LINE_LIMIT, Scanner};
use crate::context::{Context, Silent};
use crate::error::{ErrorKind, Result};
use crate::formats::{Format, plaintext, rle};

/// The format of the regular file at `path`, gzipped or not, if its content leaves no doubt.
pub fn recognize(path: &Path, context: &Context) -> Result<Option<Format>> {
    match format_of(&Source::open(path, context)?) {
        Err(error) if error.kind() == ErrorKind::Data => Ok(None),
        found => found,
    }
}

fn format_of(source: &Source) -> Result<Option<Format>> {
    if source.is_board()? {
        return Ok(Some(Format::Board));
    }
    let mut scanner = Scanner::new(source, &Silent)?;
    let start = scanner.fill(LINE_LIMIT)?.to_vec();
    // This takes in density maps and two-bit codes, which cannot be read as cells.
    if has_only_digits_and(b",", &start) {
        return Ok(Some(Format::Delimited));
    }
    let format = detect(&mut scanner.restarted()?, None, None)?;
    let is_sure = match format {
        Format::Delimited => has_only_digits_and(b",;|", &start),
        Format::Json => has_only_digits_and(b"[],", &start),
        Format::Rle => starts_like_rle(&mut scanner)?,
        Format::Plaintext => starts_like_plaintext(&mut scanner)?,
        // The reader of greymaps is also given colour images, to refuse.
        Format::Pgm => start.starts_with(b"P2") || start.starts_with(b"P5"),
        _ => true,
    };
    Ok(is_sure.then_some(format))
}

/// Whether `text` is whole numbers, with only white space and `marks` between them.
fn has_only_digits_and(marks: &[u8], text: &[u8]) -> bool {
    let fits =
        |byte: &u8| byte.is_ascii_digit() || byte.is_ascii_whitespace() || marks.contains(byte);
    text.iter().all(fits) && text.iter().any(u8::is_ascii_digit)
}

fn starts_like_rle(scanner: &mut Scanner) -> Result<bool> {
    let Some(line) = first_line_after_comments(scanner, b'#')? else { return Ok(false) };
    let unspaced: Vec<u8> = line.iter().copied().filter(|byte| *byte != b' ').collect();
    let is_header = unspaced.starts_with(b"x=") && unspaced.windows(3).any(|text| text == b",y=");
    Ok(is_header || rle::is_data(&line))
}

fn starts_like_plaintext(scanner: &mut Scanner) -> Result<bool> {
    let line = first_line_after_comments(scanner, b'!')?;
    Ok(line.is_some_and(|line| plaintext::is_picture(&line)))
}

fn first_line_after_comments(scanner: &mut Scanner, comment_mark: u8) -> Result<Option<Vec<u8>>> {
    while let Some(line) = scanner.next_text()? {
        if line.first() != Some(&comment_mark) {
            return Ok(Some(line));
        }
        scanner.skip_line()?;
    }
    Ok(None)
}
