//! Tells whether a file is surely in one of lifeband's formats, before an output replaces it.
//!
//! Ordinary detection is generous: it skips titles, and takes any table of numbers for cells. A
//! wrong guess here would lose a file, so a format that has no signature must also pass the
//! `confirm` test of its descriptor.

use std::path::Path;

use super::detect::detect;
use super::source::InputBytes;
use super::{LINE_LIMIT, Scanner};
use crate::context::{Context, Silent};
use crate::error::{ErrorKind, Result};
use crate::formats::Format;

/// Returns the format of the regular file at `path`, gzipped or not, if its content leaves no
/// doubt.
pub fn recognize(path: &Path, context: &Context) -> Result<Option<Format>> {
    match format_of(&InputBytes::open(path, context)?) {
        Err(error) if error.kind() == ErrorKind::Data => Ok(None),
        found => found,
    }
}

/// Returns the format of an input if its content leaves no doubt. Unlike [`recognize`], this
/// returns an error for a damaged or unknown file.
fn format_of(source: &InputBytes) -> Result<Option<Format>> {
    if source.is_board()? {
        return Ok(Some(Format::Board));
    }
    let mut scanner = Scanner::new(source, &Silent);
    // This test also accepts density maps and two-bit codes, which lifeband writes but cannot read.
    if has_only_digits_and(b",", &mut scanner)? {
        return Ok(Some(Format::Delimited));
    }
    let format = detect(&mut scanner.restarted(), None, None)?;
    let is_sure = match format.descriptor().confirm {
        Some(confirm) => confirm(&mut scanner)?,
        None => true,
    };
    Ok(is_sure.then_some(format))
}

/// Returns whether the text that comes next is whole numbers, with only white space and
/// `separators` between them. It looks at one buffer of text, and consumes none of the input.
pub fn has_only_digits_and(separators: &[u8], scanner: &mut Scanner) -> Result<bool> {
    let text = scanner.fill(LINE_LIMIT)?;
    let fits = |byte: &u8| {
        byte.is_ascii_digit() || byte.is_ascii_whitespace() || separators.contains(byte)
    };
    Ok(text.iter().all(fits) && text.iter().any(u8::is_ascii_digit))
}
