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
use super::export::{Alphabet, BoardPart, PieceSpeller, Stream, for_each_state_piece};
use super::import::{
    CellSink, FileStates, Heading, LiveValue, Raster, Scanner, check_compressed_size,
};
use crate::cells::{Point, Rect, Size};
use crate::error::{Cause, Result};
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};
use crate::store::Span;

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
    read_size: Some(|scanner, _| read_size(scanner)),
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::HeldCells(write_states),
            most_bytes: |area, _, _| area.width as f64 * area.height as f64,
        }),
        holds_two_bit_codes: true,
        least_row_bytes: |width| width,
        ..FormatWriter::new(WriteFunction::RowByRow(start), |area, _| {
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
    read_size: Some(|scanner, _| read_size(scanner)),
    writer: None,
};

/// The first bytes of a zip archive that holds a file.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The first bytes of an empty zip archive, which has only the record that ends an archive.
const EMPTY_ZIP_MAGIC: &[u8] = b"PK\x05\x06";

/// The first bytes of every `.npy` file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The most items that are read at a time. Even the largest then fit in the scanner's buffer.
const PIECE_ITEMS: usize = 1 << 13;

/// Reads the header of an array that must be one board, and refuses a length that is already seen
/// to be wrong.
fn read_board_header(scanner: &mut Scanner) -> Result<ArrayHeader> {
    let array = ArrayHeader::read(scanner)?;
    if let Some(shape) = array.stack_shape().filter(|shape| shape.boards != 1) {
        let reason = format_args!("it is a stack of {shape}, and not one board");
        return Err(scanner.file_error(reason).because(Cause::StackAsBoard));
    }
    // A size that no board can have is refused before the bytes that it takes are counted.
    let size = Heading::of_matrix(array.size, scanner.name())?.grid.size();
    if scanner.is_in_archive() {
        check_compressed_size(size).map_err(|reason| scanner.file_error(reason))?;
    }
    let needed = array.bytes();
    match scanner.remaining().map(u128::from) {
        Some(found) if found < needed => Err(scanner.file_error(describe_cut(&array, found))),
        Some(found) if found > needed && scanner.is_in_archive() => Err(scanner.file_error(
            format_args!("its array of {size} takes {needed} bytes, but unpacks to {found}"),
        )),
        _ => Ok(array),
    }
}

/// Words the fault of an array that has only `found` bytes of items.
fn describe_cut(array: &ArrayHeader, found: u128) -> String {
    format!("truncated: {found} of {} bytes of array data", array.bytes())
}

/// Returns the size of an array, if it is stored row by row.
fn read_size(scanner: &mut Scanner) -> Result<Option<Size>> {
    let array = read_board_header(scanner)?;
    Ok((!array.is_by_column).then_some(array.size))
}

/// Reads a `.npy` file, and gives its live cells to `sink`.
fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let array = read_board_header(scanner)?;
    let mut heading = Heading::of_matrix(array.size, scanner.name())?;
    sink.expect_matrix(&heading)?;
    let states = sink.states(&heading);
    let describe_cut = |found| describe_cut(&array, found);
    let mut raster = Raster::new(scanner, &describe_cut);
    if array.is_by_column {
        let read_columns = |sink: &mut CellSink| read_items(&array, &states, &mut raster, sink);
        transpose::through_scratch(array.stored_size(), states.rule.states(), sink, read_columns)?;
    } else {
        read_items(&array, &states, &mut raster, sink)?;
    }
    if scanner.peek()?.is_some() {
        heading.warnings.push("more data follows the array, and is not read".into());
    }
    Ok(heading)
}

/// Reads the cells of the matrix that `heading` describes, as those of an array of `uint8`.
pub fn read_unsigned_bytes(
    raster: &mut Raster,
    heading: &Heading,
    sink: &mut CellSink,
) -> Result<()> {
    let array = ArrayHeader::of_unsigned_bytes(heading.grid.size());
    read_items(&array, &sink.states(heading), raster, sink)
}

/// Reads the items as cells that may have these `states`, in the rows in which they are stored.
fn read_items(
    array: &ArrayHeader,
    states: &FileStates,
    raster: &mut Raster,
    sink: &mut CellSink,
) -> Result<()> {
    let item = array.item;
    let mut live = LiveValue::default();
    // This holds a byte for each cell under a multi-state rule, and otherwise a bit.
    let mut cells = [0; PIECE_ITEMS];
    let stored = Rect::at(Point::default(), array.stored_size());
    for piece in stored.pieces(Size::new(PIECE_ITEMS as u64, 1)) {
        let count = piece.width as usize;
        let converted = raster.take(count * item.bytes, |items| {
            if states.is_multi_state() {
                item.to_states(items, states, &mut cells[..count])
            } else {
                item.pack_all(items, &mut live, &mut cells)
            }
        })?;
        if let Err((at, value)) = converted {
            let place = array.place_of(Point::new(piece.x + at as i64, piece.y));
            return Err(states.refuse_value(&value, place, live, |reason| raster.error(reason)));
        }
        if states.is_multi_state() {
            sink.add_states(piece.corner(), &cells[..count])?;
        } else {
            sink.add(Span::new(piece.corner(), &cells, count))?;
        }
    }
    Ok(())
}

/// Starts a `.npy` file of `uint8`, which is stored row by row.
fn start(size: Size, stream: &mut Stream) -> Result<PieceSpeller> {
    write_header("|u1", &[size.height, size.width], stream)?;
    Ok(byte_speller())
}

/// Returns the spelling that has one byte for each cell.
pub fn byte_speller() -> PieceSpeller {
    let alphabet = Alphabet::new(|code| [code]);
    Box::new(move |piece, bytes| alphabet.spell(piece, bytes))
}

/// Writes such a file for a board of more than two states.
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
