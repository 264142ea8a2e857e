//! Tells a file's format from its content, by the clues in the formats' descriptors.

use super::{LINE_LIMIT, Scanner, SizeLine, explain_if_coordinates, foreign, is_code_comment};
use crate::error::{Cause, Result};
use crate::formats::Format;
use crate::formats::descriptor::FormatClue;
use crate::formats::plaintext::DoubtfulRow;

/// The number of lines, other than comments, that may come before the first cells.
pub const TITLE_LINES: usize = 32;

/// Returns the format of the input that `scanner` is about to read.
///
/// `chosen` is the format that the user asked for, and overrides the content. `named` is the format
/// that the file's extension suggests. It is used if the content tells nothing, because that
/// format's reader can best say what is wrong.
pub fn detect(
    scanner: &mut Scanner,
    chosen: Option<Format>,
    named: Option<Format>,
) -> Result<Format> {
    let start = scanner.fill(LINE_LIMIT)?.to_vec();
    let foreign = foreign::describe(&start);
    if chosen.or(named) != Some(Format::Board) && (foreign.is_none() || chosen.is_some()) {
        check_is_readable(&start).map_err(|fault| scanner.file_error(fault))?;
    }
    if let Some(format) = chosen {
        return Ok(format);
    }
    let by_magic =
        first_with(|clue| matches!(clue, FormatClue::Magic(magic) if start.starts_with(magic)));
    if let Some(format) = by_magic {
        return Ok(format);
    }
    if foreign.is_none()
        && let Some(format) = by_text(scanner)?
    {
        return Ok(format);
    }
    if named == Some(Format::Board) {
        return Ok(Format::Board);
    }
    if let Some(kind) = foreign {
        return Err(scanner.file_error(format_args!("not a supported format: it is {kind}")));
    }
    if start.trim_ascii().is_empty() {
        return Err(scanner.file_error("the file is empty"));
    }
    named.ok_or_else(|| {
        let detectable = Format::all().filter(|format| !format.is_headerless());
        let titles: Vec<_> = detectable.map(|format| format.to_string()).collect();
        let titles = titles.join(", ");
        let fault = format!(
            "unknown format: after at most {TITLE_LINES} title lines, it is none of {titles}"
        );
        let error = scanner.file_error(fault).because(Cause::UnknownInputFormat);
        explain_if_coordinates(error, scanner)
    })
}

/// Refuses a file whose `start`, after decoding, has invisible characters that no format allows.
/// A reader could otherwise take the first line for a title, and drop its cells or its position.
fn check_is_readable(start: &[u8]) -> Result<(), &'static str> {
    let zeros = start.iter().take(4).filter(|&&byte| byte == 0).count();
    if matches!(zeros, 2 | 3) {
        return Err(
            "not a supported format: it has zero bytes, as in binary data, UTF-32, or UTF-16 \
                    with no byte order mark; save text as UTF-8",
        );
    }
    if start.starts_with("\u{FEFF}".as_bytes()) {
        return Err("it starts with more than one byte order mark; save it as plain UTF-8");
    }
    Ok(())
}

/// Returns every clue with its format, in the order of the formats.
fn all_clues() -> impl Iterator<Item = (Format, &'static FormatClue)> {
    Format::all()
        .flat_map(|format| format.descriptor().clues.iter().map(move |clue| (format, clue)))
}

/// Returns the first format that has a clue for which `is_match` is true.
fn first_with(is_match: impl Fn(&FormatClue) -> bool) -> Option<Format> {
    all_clues().find(|(_, clue)| is_match(clue)).map(|(format, _)| format)
}

/// Tells the format from the file's first lines, by trying each kind of clue in turn.
fn by_text(scanner: &mut Scanner) -> Result<Option<Format>> {
    let Some(first) = scanner.next_text()? else { return Ok(None) };
    let by_first_line =
        first_with(|clue| matches!(clue, FormatClue::FirstLine(test) if test(&first)));
    if let Some(format) = by_first_line.or_else(|| by_signature(&first)) {
        return Ok(Some(format));
    }
    for (format, clue) in all_clues() {
        if let FormatClue::ManyLines(test) = clue
            && test(scanner.restarted())?
        {
            return Ok(Some(format));
        }
    }
    let last_resort =
        || first_with(|clue| matches!(clue, FormatClue::LastResort(test) if test(&first)));
    Ok(by_first_cells(scanner)?.or_else(last_resort))
}

/// Tells the format from the first line of cells, below any titles and comments.
fn by_first_cells(scanner: &mut Scanner) -> Result<Option<Format>> {
    let mut titles = 0;
    // Life 1.05 without its first line differs from plaintext only by its `#P` lines.
    let mut has_positions = false;
    // This is the format of the lines so far that could be cells, but could also head other cells.
    let mut found = None;
    let mut size_lines = 0;
    let mut previous_row = None;
    while let Some(line) = scanner.next_text()?
        && titles < TITLE_LINES
    {
        let is_comment = is_code_comment(&line);
        if line.contains(&0) && !is_comment && !line.starts_with(b"!") {
            break;
        }
        let row = DoubtfulRow::of(&line);
        if size_lines < 2 && found != Some(Format::Plaintext) && SizeLine::parse(&line).is_some() {
            size_lines += 1;
            found = Some(Format::Delimited);
        } else if let Some(format) = by_signature(&line).or_else(|| by_cells(&line)) {
            found = Some(format);
            break;
        } else if matches!(row, Some(DoubtfulRow::OneSymbol | DoubtfulRow::TwoSymbols)) {
            found = Some(Format::Plaintext);
            if row == Some(DoubtfulRow::TwoSymbols) && previous_row == row {
                break;
            }
        }
        has_positions |= line.starts_with(b"#P");
        titles += usize::from(!is_comment || row == Some(DoubtfulRow::TwoSymbols));
        previous_row = row;
        scanner.skip_line()?;
    }
    if found == Some(Format::Plaintext) && has_positions {
        return Ok(Some(Format::Life105));
    }
    Ok(found)
}

/// Returns whether `line` shows by itself that a pattern has begun.
pub fn starts_pattern(line: &[u8]) -> bool {
    let by_first_line =
        first_with(|clue| matches!(clue, FormatClue::FirstLine(test) if test(line)));
    let format = by_first_line.or_else(|| by_signature(line)).or_else(|| by_cells(line));
    format.is_some() && SizeLine::parse(line).is_none()
}

/// Returns the format that `line` names outright, as `#Life 1.06` does.
fn by_signature(line: &[u8]) -> Option<Format> {
    first_with(|clue| matches!(clue, FormatClue::Signature(test) if test(line)))
}

/// Returns the format in which `line` could be the first line of cells.
fn by_cells(line: &[u8]) -> Option<Format> {
    // A comment that is only symbols, and too long to be a ruled line, is a row of a picture.
    let is_long_row = line.len() == LINE_LIMIT && line.iter().all(|byte| b"#.-_, ".contains(byte));
    if is_code_comment(line) && !is_long_row {
        return None;
    }
    first_with(|clue| matches!(clue, FormatClue::Row(test) if test(line)))
        .or_else(|| first_with(|clue| matches!(clue, FormatClue::LooseRow(test) if test(line))))
}
