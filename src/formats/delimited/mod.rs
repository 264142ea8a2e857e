//! Rows of 0 and 1, or of states, as spreadsheets, NumPy, pandas, R and people write them.
//!
//! A table is a head, and then rows that may start with labels. `head.rs` reads the head: titles,
//! comments, a size line and column labels. From that and the first rows it makes the table's
//! layout, in `layout.rs`, by which `read.rs` reads all rows. `separator.rs` splits a line into
//! fields, and `lines.rs` and `labels.rs` tell other lines and fields from cells.

mod head;
mod labels;
mod layout;
mod lines;
mod read;
mod separator;

use super::export::{Alphabet, BoardPart, PieceSpeller, StateDigits, Stream, for_each_state_piece};
use super::import::{explain_if_coordinates, has_only_digits_and};
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};

/// Describes delimited text for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["csv", "delimited"],
    title: "CSV",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::Row(|line| {
        lines::is_row(line) || lines::stated_separator(line).is_some()
    })],
    confirm: Some(|scanner| has_only_digits_and(b",;|", scanner)),
    read: Some(|scanner, sink, _| {
        read::read(scanner, sink).map_err(|error| explain_if_coordinates(error, scanner))
    }),
    read_size: None,
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, states| {
                StateDigits::most_bytes(states) * area.width as f64 * area.height as f64
            },
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width.saturating_mul(2),
        ..FormatWriter::new(WriteFunction::RowByRow(|_, _| Ok(speller())), |area, _| {
            2.0 * area.width as f64 * area.height as f64
        })
    }),
};

/// Returns the spelling of CSV: a line for each row, with commas between the cells.
fn speller() -> PieceSpeller {
    let alphabet = Alphabet::new(|code| [b'0' + code, b',']);
    Box::new(move |piece, bytes| {
        alphabet.spell(piece, bytes);
        if piece.ends_row {
            bytes.pop();
            bytes.push(b'\n');
        }
    })
}

/// Writes CSV for a board of more than two states.
fn write_states(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let digits = StateDigits::new();
    for_each_state_piece(part, |piece| {
        let bytes = stream.buffer()?;
        digits.spell(piece.states, bytes);
        if piece.ends_row {
            bytes.pop();
            bytes.push(b'\n');
        }
        Ok(())
    })
}
