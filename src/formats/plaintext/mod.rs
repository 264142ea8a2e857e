//! Plaintext (`.cells`): a picture of `.` and `O`, under comment lines that start with `!`.
//! David Bell's dbLife is the same with counts, as in `4.O2.3O`, and is read as plaintext. So is a
//! picture in any other usual pair of symbols, such as `#` and `.`.
//!
//! `symbols.rs` lists those symbols, and `style.rs` works out which of them a file uses. `read.rs`
//! reads a file with the help of `rows.rs`, and `write.rs` writes one.

mod read;
mod rows;
mod style;
mod symbols;
mod write;

use std::collections::BTreeSet;

pub use rows::{Indent, read_row};

use self::rows::{is_cell, is_move};
use self::symbols::{drawn_row, is_live, only_symbol};
use super::import::{LINE_LIMIT, Scanner};
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction,
};

/// Describes plaintext for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["cells", "plaintext"],
    title: "plaintext",
    layout: CellLayout::Drawing,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::ManyLines(is_dblife), FormatClue::Row(starts_picture)],
    confirm: Some(starts_like_plaintext),
    read: Some(|scanner, sink, _| read::read(scanner, sink)),
    read_size: None,
    writer: Some(FormatWriter {
        least_bytes_per_live_cell: "O".len() as u64,
        ..FormatWriter::new(WriteFunction::HeldCells(write::write), |area, _| {
            (area.width as f64 + 1.0) * area.height as f64
        })
    }),
};

/// Returns whether the first line below the `!` comments is a row of `.` and `O`.
fn starts_like_plaintext(scanner: &mut Scanner) -> Result<bool> {
    let line = scanner.next_text_after_comments(b'!')?;
    Ok(line.is_some_and(|line| line.iter().all(|&byte| is_cell(byte)) || is_move(&line)))
}

/// Returns whether `line` shows by itself that a picture starts.
fn starts_picture(line: &[u8]) -> bool {
    // In Markdown, `![` starts an image.
    let is_comment = line.starts_with(b"!") && !line.starts_with(b"![");
    is_comment || is_move(line) || drawn_row(line).is_some() && DoubtfulRow::of(line).is_none()
}

/// A row of a picture that could also be a comment, or a line that is ruled under a title. It shows
/// a picture only if no other format's cells follow it.
#[derive(Clone, Copy, PartialEq)]
pub enum DoubtfulRow {
    /// The row is dashes or underscores, which are no picture by themselves.
    Dashes,
    /// The row repeats one symbol.
    OneSymbol,
    /// The row has two symbols, but starts as a comment or a table's border does.
    TwoSymbols,
}

impl DoubtfulRow {
    /// Classifies `line`, if it is such a row.
    pub fn of(line: &[u8]) -> Option<Self> {
        let row = drawn_row(line).filter(|_| line.len() < LINE_LIMIT)?;
        match only_symbol(&row) {
            Some(symbol) if is_live(symbol) || symbol == '.' => Some(Self::OneSymbol),
            Some(_) => Some(Self::Dashes),
            None => matches!(row[0], '#' | '+').then_some(Self::TwoSymbols),
        }
    }
}

/// Returns whether a file with no comment above its rows is dbLife. It looks at many rows, because
/// any one of them could also be RLE or a table.
fn is_dblife(mut scanner: Scanner) -> Result<bool> {
    const ENOUGH_ROWS: usize = 32;
    let mut seen = BTreeSet::new();
    for _ in 0..ENOUGH_ROWS {
        let Some(line) = scanner.next_text()? else { break };
        seen.extend(line.into_iter().filter(|byte| !byte.is_ascii_digit()));
        // The end of a line that is not text may be gigabytes away.
        if !seen.iter().all(|&byte| is_cell(byte)) {
            return Ok(false);
        }
        scanner.skip_line()?;
    }
    let has_both_kinds = seen.contains(&b'.') && seen.len() > 1;
    Ok(has_both_kinds || seen.contains(&b'O'))
}
