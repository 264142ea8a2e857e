//! Tells a file's format from its content, by the clues in the formats' descriptors.

use super::source::GZIP_MAGIC;
use super::{LINE_LIMIT, Scanner};
use crate::error::{Cause, Result};
use crate::formats::Format;
use crate::formats::descriptor::FormatClue;

/// The number of lines, other than comments, that may come before the first cells.
pub const TITLE_LINES: usize = 32;

/// The first bytes of files that people bring by mistake, and what to tell them.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"\xD0\xCF\x11\xE0", "an Office document; save the sheet as CSV"),
    (b"\xFF\xD8\xFF", "a JPEG image; convert it to PNG"),
    (b"GIF8", "a GIF image; convert it to PNG"),
    (b"BZh", "compressed with bzip2; unpack it, or use gzip"),
    (b"\xFD7zXZ", "compressed with xz; unpack it, or use gzip"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it, or use gzip"),
    (&GZIP_MAGIC, "gzipped twice; unpack it once"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"<!DOCTYPE", "a web page; download the pattern file itself"),
    (b"<html", "a web page; download the pattern file itself"),
    (b"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the file itself"),
];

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
    if chosen.or(named) != Some(Format::Board) {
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
    let foreign = FOREIGN.iter().find(|(magic, _)| {
        start.get(..magic.len()).is_some_and(|start| start.eq_ignore_ascii_case(magic))
    });
    if foreign.is_none()
        && let Some(format) = by_text(scanner)?
    {
        return Ok(format);
    }
    if named == Some(Format::Board) {
        return Ok(Format::Board);
    }
    if let Some((_, kind)) = foreign {
        return Err(scanner.file_error(format_args!("not a supported format: it is {kind}")));
    }
    if start.trim_ascii().is_empty() {
        return Err(scanner.file_error("the file is empty"));
    }
    named.ok_or_else(|| {
        let titles: Vec<_> = Format::all().map(|format| format.to_string()).collect();
        let titles = titles.join(", ");
        let fault = format!(
            "unknown format: after at most {TITLE_LINES} title lines, it is none of {titles}"
        );
        scanner.file_error(fault).because(Cause::UnknownInputFormat)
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
    let mut titles = 0;
    // Life 1.05 without its first line differs from plaintext only by its `#P` lines.
    let mut has_positions = false;
    while let Some(line) = scanner.next_text()?
        && titles < TITLE_LINES
    {
        let is_comment = line.starts_with(b"#") || line.starts_with(b"!");
        if line.contains(&0) && !is_comment {
            break;
        }
        match by_signature(&line).or_else(|| by_cells(&line)) {
            Some(Format::Plaintext) if has_positions => return Ok(Some(Format::Life105)),
            Some(format) => return Ok(Some(format)),
            None if line.starts_with(b"#") => has_positions |= line.starts_with(b"#P"),
            None => titles += 1,
        }
        scanner.skip_line()?;
    }
    Ok(first_with(|clue| matches!(clue, FormatClue::LastResort(test) if test(&first))))
}

/// Returns the format that `line` names outright, as `#Life 1.06` does.
fn by_signature(line: &[u8]) -> Option<Format> {
    first_with(|clue| matches!(clue, FormatClue::Signature(test) if test(line)))
}

/// Returns the format in which `line` could be the first line of cells.
fn by_cells(line: &[u8]) -> Option<Format> {
    if line.starts_with(b"#") {
        return None;
    }
    first_with(|clue| matches!(clue, FormatClue::Row(test) if test(line)))
        .or_else(|| first_with(|clue| matches!(clue, FormatClue::LooseRow(test) if test(line))))
}
