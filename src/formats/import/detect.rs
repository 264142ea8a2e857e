//! Telling a file's format from its content.

use super::source::GZIP_MAGIC;
use super::{LINE_LIMIT, Scanner, strip_prefix};
use crate::error::{Cause, Result};
use crate::formats::{Format, apgcode, delimited, json, mcell, npy, plaintext, png, rle};

/// How many lines that are neither comments nor cells may come before the first cells.
pub const TITLE_LINES: usize = 32;

/// The first bytes of the binary formats. An empty zip archive starts with its end.
const BINARY: &[(&[u8], Format)] = &[
    (npy::MAGIC, Format::Npy),
    (png::MAGIC, Format::Png),
    (b"PK\x03\x04", Format::Npz),
    (b"PK\x05\x06", Format::Npz),
];

/// The first bytes of files that people bring by mistake, and what to tell them.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"\xD0\xCF\x11\xE0", "an Office document; save the sheet as CSV"),
    (b"\xFF\xD8\xFF", "a JPEG image; convert it to PNG"),
    (b"GIF8", "a GIF image; convert it to PNG"),
    (b"BZh", "compressed with bzip2; unpack it, or use gzip"),
    (b"\xFD7zXZ", "compressed with xz; unpack it, or use gzip"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it, or use gzip"),
    (&GZIP_MAGIC, "gzipped twice; unpack it once"),
    (b"\xFF\xFE\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "UTF-32 text; save it as UTF-8"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"<!DOCTYPE", "a web page; download the pattern file itself"),
    (b"<html", "a web page; download the pattern file itself"),
    (b"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the file itself"),
];

/// The format of what `scanner` is about to read. `named` is the one that the file's name
/// suggests: when the content tells nothing, that format's reader can best say what is wrong.
/// `chosen` outranks the content.
pub fn detect(
    scanner: &mut Scanner,
    chosen: Option<Format>,
    named: Option<Format>,
) -> Result<Format> {
    let start = scanner.fill(LINE_LIMIT)?.to_vec();
    if let Some(format) = chosen {
        return Ok(format);
    }
    if let Some(&(_, format)) = BINARY.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Ok(format);
    }
    let foreign = FOREIGN.iter().find(|(magic, _)| {
        start.get(..magic.len()).is_some_and(|start| start.eq_ignore_ascii_case(magic))
    });
    let found = if foreign.is_none() { by_text(scanner)? } else { None };
    let cause = match (found, named, foreign) {
        (Some(format), ..) | (None, Some(format @ Format::Board), _) => return Ok(format),
        (None, _, Some((_, kind))) => format!("not a supported format: it is {kind}"),
        (None, ..) if start.trim_ascii().is_empty() => "the file is empty".to_owned(),
        (None, Some(format), None) => return Ok(format),
        (None, None, None) => {
            let fault = format!(
                "unknown format: it is not a board, RLE, plaintext, Life 1.05 or 1.06, macrocell, MCell, \
             PBM, PGM, PNG, .npy, .npz, JSON or a table of 0 and 1, after at most {TITLE_LINES} title \
             lines"
            );
            return Err(scanner.file_error(fault).because(Cause::UnknownInputFormat));
        }
    };
    Err(scanner.file_error(cause))
}

fn by_text(scanner: &mut Scanner) -> Result<Option<Format>> {
    let Some(first) = scanner.next_text()? else { return Ok(None) };
    // "P2 oscillator" is a title.
    if let [b'P', kind @ b'1'..=b'7', rest @ ..] = &first[..]
        && matches!(rest.trim_ascii_start(), [] | [b'#' | b'0'..=b'9', ..])
        && !rest.first().is_some_and(u8::is_ascii_digit)
    {
        // The greymap reader explains that colour is not supported.
        return Ok(Some(if matches!(kind, b'1' | b'4') { Format::Pbm } else { Format::Pgm }));
    }
    if let Some(format) = by_signature(&first) {
        return Ok(Some(format));
    }
    if rle::has_header(scanner.restarted()?)? {
        return Ok(Some(Format::Rle));
    }
    if plaintext::is_dblife(scanner.restarted()?)? {
        return Ok(Some(Format::Plaintext));
    }
    let (mut titles, mut has_blocks) = (0, false);
    while let Some(line) = scanner.next_text()?.filter(|_| titles < TITLE_LINES) {
        if line.contains(&0) && !line.starts_with(b"#") && !line.starts_with(b"!") {
            break;
        }
        match by_signature(&line).or_else(|| by_cells(&line)) {
            Some(Format::Plaintext) if has_blocks => return Ok(Some(Format::Life105)),
            Some(format) => return Ok(Some(format)),
            None if line.starts_with(b"#") => has_blocks |= line.starts_with(b"#P"),
            None => titles += 1,
        }
        scanner.skip_line()?;
    }
    // Only now, because a code may be the title of a pattern in another format.
    Ok(str::from_utf8(&first).is_ok_and(apgcode::is_meant).then_some(Format::Apgcode))
}

/// The format that a line names outright.
fn by_signature(line: &[u8]) -> Option<Format> {
    let version = strip_prefix(line, "#Life").unwrap_or_default().trim_ascii_start();
    if version.starts_with(b"1.05") {
        Some(Format::Life105)
    } else if version.starts_with(b"1.06") {
        Some(Format::Life106)
    } else if strip_prefix(line, mcell::SIGNATURE).is_some() {
        Some(Format::MCell)
    } else {
        strip_prefix(line, "[M2]").map(|_| Format::Macrocell)
    }
}

/// The format in which a line could be the first with cells.
fn by_cells(line: &[u8]) -> Option<Format> {
    if line.starts_with(b"#") {
        None
    } else if line.starts_with(b"!") || plaintext::is_picture(line) {
        Some(Format::Plaintext)
    } else if json::opens_array(line) {
        Some(Format::Json)
    } else if delimited::is_row(line) {
        Some(Format::Delimited)
    } else {
        rle::is_data(line).then_some(Format::Rle)
    }
}
