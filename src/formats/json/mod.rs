//! JSON: an array of rows, `[[0,1,0],[0,0,1]]`. The reader also takes what people paste in its
//! place: the lists, tuples, printed arrays and matrix literals of Python, C, MATLAB and Julia.
//!
//! `opening.rs` finds where the array starts, `tokens.rs` splits it up, and `read.rs` makes rows of
//! the pieces.

mod opening;
mod read;
mod tokens;

use super::export::{Alphabet, BoardPart, PieceSpeller, StateDigits, Stream, for_each_state_piece};
use super::import::{explain_if_coordinates, has_only_digits_and};
use crate::cells::Size;
use crate::error::Result;
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};

/// Describes JSON for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["json"],
    title: "JSON",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: false,
    clues: &[FormatClue::Row(|line| opening::start_of_array(line).is_some())],
    confirm: Some(|scanner| has_only_digits_and(b"[],", scanner)),
    read: Some(|scanner, sink, _| {
        read::read(scanner, sink).map_err(|error| explain_if_coordinates(error, scanner))
    }),
    read_size: None,
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, states| {
                (StateDigits::most_bytes(states) * area.width as f64 + 4.0) * area.height as f64
            },
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width.saturating_mul(2),
        ..FormatWriter::new(WriteFunction::RowByRow(start), |area, _| {
            (2.0 * area.width as f64 + 4.0) * area.height as f64
        })
    }),
};

/// Starts a JSON array with one row on each line.
fn start(_: Size, stream: &mut Stream) -> Result<PieceSpeller> {
    let alphabet = Alphabet::new(|code| [b'0' + code, b',']);
    stream.write("[[")?;
    Ok(Box::new(move |piece, bytes| {
        alphabet.spell(piece, bytes);
        if piece.ends_row {
            end_row(bytes, piece.ends_part);
        }
    }))
}

/// Writes such an array for a board of more than two states.
fn write_states(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let digits = StateDigits::new();
    stream.write("[[")?;
    for_each_state_piece(part, |piece| {
        let bytes = stream.buffer()?;
        digits.spell(piece.states, bytes);
        if piece.ends_row {
            end_row(bytes, piece.ends_part);
        }
        Ok(())
    })
}

/// Replaces the comma that ends `bytes` with the end of a row, and of the array if `is_last`.
fn end_row(bytes: &mut Vec<u8>, is_last: bool) {
    bytes.pop();
    bytes.extend(if is_last { "]]\n" } else { "],\n [" }.bytes());
}
