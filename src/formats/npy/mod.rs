//! NumPy's `.npy`: a two-dimensional array of booleans, integers or floats, whose values are 0 and
//! 1, or 0 and 255. An array in a `.npz` is a `.npy` file too, once it is unpacked.
//!
//! `header.rs` reads the array's shape and type, `item.rs` turns items into cells, and
//! `transpose.rs` handles arrays that are stored by column.
//!
//! An array of three dimensions is a stack of boards, which never becomes one board. `stack.rs`
//! reads it, `stack_items.rs` checks it, and `stack_by_column.rs` reorders it.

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
use super::export::{Alphabet, BoardPart, Stream};
use super::import::{CellPacker, CellSink, Heading, LiveValue, Scanner, check_compressed_size};
use crate::cells::{Point, Size};
use crate::error::{Cause, Error, Result};
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction,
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
        holds_two_bit_codes: true,
        least_row_bytes: |width| width,
        ..FormatWriter::new(WriteFunction::TrueCells(write), |area, _| {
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
    if let Some(shape) = array.stack_shape() {
        let reason = format_args!(
            "it is a stack of {shape}, and not one board: the array has 3 dimensions, expected 2"
        );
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
    if array.is_by_column {
        let stored = Size::new(array.size.height, array.size.width);
        transpose::through_scratch(stored, sink, |sink| read_items(&array, stored, scanner, sink))?;
    } else {
        read_items(&array, array.size, scanner, sink)?;
    }
    if scanner.peek()?.is_some() {
        heading.warnings.push("more data follows the array, and is not read".into());
    }
    Ok(heading)
}

/// Reads the items as the rows of a matrix of the size `stored`.
fn read_items(
    array: &ArrayHeader,
    stored: Size,
    scanner: &mut Scanner,
    sink: &mut CellSink,
) -> Result<()> {
    let mut packer = CellPacker::new(sink, Point::default());
    let mut live = LiveValue::default();
    for y in 0..stored.height {
        for x in (0..stored.width).step_by(64) {
            let count = (stored.width - x).min(64) as usize;
            let length = count * array.item.bytes;
            let bytes = scanner.fill(length)?;
            if bytes.len() < length {
                let items = u128::from(y) * u128::from(stored.width) + u128::from(x);
                let found = items * array.item.bytes as u128 + bytes.len() as u128;
                return Err(truncated(array, found, scanner));
            }
            let cells = array.item.pack(&bytes[..length], &mut live).map_err(|(at, value)| {
                let (x, y) = (x as i64 + at as i64, y as i64);
                live.complaint(
                    value,
                    if array.is_by_column { Point::new(y, x) } else { Point::new(x, y) },
                )
            });
            packer.write(cells.map_err(|reason| scanner.file_error(reason))?, count as u32)?;
            scanner.consume(length);
        }
        packer.move_to(Point::new(0, y as i64 + 1))?;
    }
    Ok(())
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
