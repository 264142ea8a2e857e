//! Files that hold nothing but cells, row by row: `bits` as `numpy.packbits` packs them, and
//! `bytes` at a byte for each cell. They do not state their size, so the user must.

use super::descriptor::{CellLayout, FormatDescriptor, FormatWriter, StateWriter, WriteFunction};
use super::export::{BoardPart, Stream, for_each_state_piece};
use super::import::{CellSink, Heading, Raster, ReadOptions, Scanner};
use super::{Format, netpbm, npy};
use crate::cells::{Point, Size};
use crate::error::{Cause, Error, Result};

/// Describes packed bits for the list of formats.
pub const BITS: FormatDescriptor = FormatDescriptor {
    names: &["bits"],
    title: "packed bits",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[],
    confirm: None,
    read: Some(read_bits),
    read_size: Some(|scanner, options| checked_size(Format::Bits, scanner, options).map(Some)),
    writer: Some(FormatWriter {
        least_row_bytes: |width| width.div_ceil(8),
        ..FormatWriter::new(
            WriteFunction::RowByRow(|_, _| Ok(Box::new(netpbm::spell_packed))),
            |area, _| (area.width as f64 / 8.0).ceil() * area.height as f64,
        )
    }),
};

/// Describes plain bytes for the list of formats.
pub const BYTES: FormatDescriptor = FormatDescriptor {
    names: &["bytes"],
    title: "plain bytes",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[],
    confirm: None,
    read: Some(read_bytes),
    read_size: Some(|scanner, options| checked_size(Format::Bytes, scanner, options).map(Some)),
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, _| area.width as f64 * area.height as f64,
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width,
        ..FormatWriter::new(WriteFunction::RowByRow(|_, _| Ok(npy::byte_speller())), |area, _| {
            area.width as f64 * area.height as f64
        })
    }),
};

/// Returns the number of bytes in a row of a board of `size`, in one of these two formats.
fn row_bytes(format: Format, size: Size) -> u64 {
    if format == Format::Bits { size.width.div_ceil(8) } else { size.width }
}

/// Returns the length of the file that holds a board of `size`, in one of these two formats.
pub fn file_bytes(format: Format, size: Size) -> u128 {
    u128::from(row_bytes(format, size)) * u128::from(size.height)
}

/// Returns the size that the user has given for the file. A length that does not fit it is refused
/// here if it is known already, and otherwise once the cells have been read.
fn checked_size(format: Format, scanner: &Scanner, options: &ReadOptions) -> Result<Size> {
    let Some(size) = options.size else {
        let reason = format_args!("{format} have no header, so their size must be given");
        return Err(Error::refusal(scanner.name(), reason).because(Cause::NeedsInputSize));
    };
    match scanner.remaining().map(u128::from) {
        Some(found) if found != file_bytes(format, size) => {
            Err(scanner.file_error(describe_misfit(format, size, found)))
        }
        _ => Ok(size),
    }
}

/// Says why a file of `found` bytes is not a board of `size`, and what it could be.
fn describe_misfit(format: Format, size: Size, found: u128) -> String {
    let other_format = if format == Format::Bits { Format::Bytes } else { Format::Bits };
    let row = u128::from(row_bytes(format, size));
    let guess = if found == file_bytes(other_format, size) {
        format!("; that length would fit {other_format}")
    } else if format == Format::Bits && found == file_bytes(Format::Bytes, size).div_ceil(8) {
        "; each row must start on a new byte, as from numpy.packbits(cells, axis=1)".into()
    } else if found > 0 && found.checked_rem(row) == Some(0) {
        format!("; that length would fit {}x{}", size.width, found / row)
    } else {
        String::new()
    };
    let needed = file_bytes(format, size);
    format!("it has {found} bytes, but the size {size} takes {needed} as {format}{guess}")
}

/// Reads a whole file in `format`, whose cells `read_cells` takes from the raster.
fn read(
    format: Format,
    scanner: &mut Scanner,
    sink: &mut CellSink,
    options: &ReadOptions,
    read_cells: fn(&mut Raster, &Heading, &mut CellSink) -> Result<()>,
) -> Result<Heading> {
    let size = checked_size(format, scanner, options)?;
    let heading = Heading::of_matrix(size, scanner.name())?;
    sink.expect_matrix(&heading)?;
    let describe_cut = |found| describe_misfit(format, size, found);
    read_cells(&mut Raster::new(scanner, &describe_cut), &heading, sink)?;
    if scanner.peek()?.is_some() {
        let needed = file_bytes(format, size);
        return Err(scanner.file_error(format_args!(
            "it has more than the {needed} bytes that the size {size} takes as {format}"
        )));
    }
    Ok(heading)
}

/// Reads packed bits, and gives the live cells to `sink`.
fn read_bits(scanner: &mut Scanner, sink: &mut CellSink, options: &ReadOptions) -> Result<Heading> {
    read(Format::Bits, scanner, sink, options, |raster, heading, sink| {
        raster.read_packed_rows(heading.grid.size(), sink, check_padding)
    })
}

/// Refuses the piece of a row from `start` if a bit is set after its `length` cells. Widths that
/// differ by less than 8 can give files of one length, so only this shows that a width is too
/// small.
fn check_padding(start: Point, length: usize, cells: &mut [u8]) -> Result<(), String> {
    if length.is_multiple_of(8) || cells[length / 8] >> (length % 8) == 0 {
        return Ok(());
    }
    let width = start.x + length as i64;
    Err(format!(
        "row {} has a live cell beyond the width of {width}; is the size right, and is the \
         leftmost cell of each byte in its highest bit?",
        start.y + 1
    ))
}

/// Reads a byte for each cell, and gives the cells that are not in state 0 to `sink`.
fn read_bytes(
    scanner: &mut Scanner,
    sink: &mut CellSink,
    options: &ReadOptions,
) -> Result<Heading> {
    read(Format::Bytes, scanner, sink, options, npy::read_unsigned_bytes)
}

/// Writes the state of each cell as a byte.
fn write_states(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    for_each_state_piece(part, |piece| stream.write(piece.states))
}
