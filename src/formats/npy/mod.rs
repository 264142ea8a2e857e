//! NumPy's `.npy`: a two-dimensional array of booleans, integers or floats, whose values are 0 and
//! 1, or 0 and 255, or the states of a multi-state rule. An array in a `.npz` is a `.npy` file too,
//! once it is unpacked.
//!
//! `header.rs` reads the array's shape and type, `item.rs` turns items into cells, and
//! `transpose.rs` handles arrays that are stored by column.
//!
//! Extra axes of length 1 are passed over. An array with three others is a stack of boards.
//! `stack.rs` reads it, `stack_items.rs` checks it, and `stack_by_column.rs` reorders it.

mod header;
mod item;
mod stack;
mod stack_by_column;
mod stack_items;
mod transpose;

pub use stack::{StackReader, stack_shape};
pub use stack_by_column::ReorderedStack;
pub use stack_items::StackItems;

use self::header::ArrayHeader;
use super::export::{Alphabet, BoardPart, Stream, for_each_state_piece};
use super::import::{
    CellPacker, CellSink, FileStates, Heading, LiveValue, Scanner, check_compressed_size,
};
use crate::cells::Point;
use crate::error::{Cause, Error, Result};
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};

/// Describes `.npy` for the list of formats.
pub const NPY: FormatDescriptor = FormatDescriptor {
    names: &["npy"],
    title: "NumPy .npy",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[FormatClue::Magic(MAGIC)],
    confirm: None,
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, _| area.width as f64 * area.height as f64,
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width,
        ..FormatWriter::new(WriteFunction::HeldCells(write), |area, _| {
            area.width as f64 * area.height as f64
        })
    }),
};

/// Describes `.npz` for the list of formats.
pub const NPZ: FormatDescriptor = FormatDescriptor {
    names: &["npz"],
    title: "NumPy .npz",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[FormatClue::Magic(ZIP_MAGIC), FormatClue::Magic(EMPTY_ZIP_MAGIC)],
    confirm: None,
    read: Some(|scanner, sink, _| read(scanner, sink)),
    writer: None,
};

/// The first bytes of a zip archive that holds a file.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The first bytes of an empty zip archive, which has only the record that ends an archive.
const EMPTY_ZIP_MAGIC: &[u8] = b"PK\x05\x06";

/// The first bytes of every `.npy` file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads a `.npy` file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let array = ArrayHeader::read(scanner)?;
    if let Some(shape) = array.stack_shape().filter(|shape| shape.boards != 1) {
        let reason = format_args!("it is a stack of {shape}, and not one board");
        return Err(scanner.file_error(reason).because(Cause::StackAsBoard));
    }
    let mut heading = Heading::of_matrix(array.size, scanner.name())?;
    if scanner.is_in_archive() {
        check_compressed_size(array.size).map_err(|reason| scanner.file_error(reason))?;
        if let Some(found) = scanner.remaining().filter(|&found| u128::from(found) > array.bytes())
        {
            let size = array.size;
            let needed = array.bytes();
            let reason =
                format!("its array of {size} takes {needed} bytes, but unpacks to {found}");
            return Err(scanner.file_error(reason));
        }
    }
    if let Some(found) = scanner.remaining().filter(|&found| u128::from(found) < array.bytes()) {
        return Err(truncated(&array, found.into(), scanner));
    }
    sink.expect_matrix(&heading)?;
    let states = sink.states(&heading);
    let read_items = if states.is_multi_state() { read_states } else { read_two_states };
    if array.is_by_column {
        let read_columns = |sink: &mut CellSink| read_items(&array, &states, scanner, sink);
        transpose::through_scratch(array.stored_size(), states.rule.states(), sink, read_columns)?;
    } else {
        read_items(&array, &states, scanner, sink)?;
    }
    if scanner.peek()?.is_some() {
        heading.warnings.push("more data follows the array, and is not read".into());
    }
    Ok(heading)
}

/// Reads the items as dead and live cells, in the rows in which they are stored.
fn read_two_states(
    array: &ArrayHeader,
    states: &FileStates,
    scanner: &mut Scanner,
    sink: &mut CellSink,
) -> Result<()> {
    let stored = array.stored_size();
    let mut packer = CellPacker::new(sink, Point::default());
    let mut live = LiveValue::default();
    for y in 0..stored.height {
        for x in (0..stored.width).step_by(64) {
            let count = (stored.width - x).min(64) as usize;
            let items = peek_items(array, Point::new(x as i64, y as i64), count, scanner)?;
            let cells = array.item.pack(items, &mut live).map_err(|(at, value)| {
                let place = array.place_of(Point::new(x as i64 + at as i64, y as i64));
                states.refuse_value(&value, place, live, |reason| scanner.file_error(reason))
            })?;
            packer.write(cells, count as u32)?;
            scanner.consume(count * array.item.bytes);
        }
        packer.move_to(Point::new(0, y as i64 + 1))?;
    }
    Ok(())
}

/// Reads the items as the states of a multi-state rule, in the rows in which they are stored.
fn read_states(
    array: &ArrayHeader,
    states: &FileStates,
    scanner: &mut Scanner,
    sink: &mut CellSink,
) -> Result<()> {
    /// The most items that are read at a time. Even the largest then fit in the scanner's buffer.
    const PIECE_ITEMS: usize = 1 << 13;
    let stored = array.stored_size();
    let mut buffer = [0; PIECE_ITEMS];
    for y in 0..stored.height as i64 {
        for x in (0..stored.width).step_by(PIECE_ITEMS) {
            let start = Point::new(x as i64, y);
            let piece = &mut buffer[..(stored.width - x).min(PIECE_ITEMS as u64) as usize];
            let items = peek_items(array, start, piece.len(), scanner)?;
            array.item.to_states(items, states, piece).map_err(|(at, value)| {
                let place = array.place_of(Point::new(start.x + at as i64, y));
                let live = LiveValue::default();
                states.refuse_value(&value, place, live, |reason| scanner.file_error(reason))
            })?;
            sink.add_states(start, piece)?;
            scanner.consume(piece.len() * array.item.bytes);
        }
    }
    Ok(())
}

/// Returns the bytes of the next `count` items, without consuming them. `start` is the place of the
/// first among the stored rows.
#[inline]
fn peek_items<'s>(
    array: &ArrayHeader,
    start: Point,
    count: usize,
    scanner: &'s mut Scanner,
) -> Result<&'s [u8]> {
    let length = count * array.item.bytes;
    let available = scanner.fill(length)?.len();
    if available < length {
        let items = start.y as u128 * u128::from(array.stored_size().width) + start.x as u128;
        let found = items * array.item.bytes as u128 + available as u128;
        return Err(truncated(array, found, scanner));
    }
    Ok(&scanner.fill(length)?[..length])
}

/// Returns the error for an array that has only `found` bytes of items.
fn truncated(array: &ArrayHeader, found: u128, scanner: &Scanner) -> Error {
    scanner.file_error(format_args!("truncated: {found} of {} bytes of array data", array.bytes()))
}

/// Writes a `.npy` file of `uint8`, row by row.
pub fn write(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    write_header("|u1", &[part.area.height, part.area.width], stream)?;
    let alphabet = Alphabet::new(|code| [code]);
    part.for_each_piece(|piece| stream.buffer().map(|bytes| alphabet.spell(&piece, bytes)))
}

/// Works like [`write()`] for a board of more than two states.
fn write_states(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    write_header("|u1", &[part.area.height, part.area.width], stream)?;
    for_each_state_piece(part, |piece| stream.write(piece.states))
}

/// Writes the header of a version 1 `.npy` file, for an array in C order whose `shape` has two or
/// more axes, and whose items have the type that NumPy calls `item`.
pub fn write_header(item: &str, shape: &[u64], stream: &mut Stream) -> Result<()> {
    /// NumPy pads the header so that the items start at a multiple of this many bytes.
    const ALIGNMENT: usize = 64;
    let shape = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let fields = format!("{{'descr': '{item}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The version and the header's length take two bytes each.
    let before = MAGIC.len() + 4;
    let length = (before + fields.len() + 1).next_multiple_of(ALIGNMENT) - before;
    stream.write([MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    stream.write(format!("{fields:0$}\n", length - 1))
}
