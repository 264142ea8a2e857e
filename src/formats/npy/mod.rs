//! NumPy's `.npy`: a two-dimensional array of booleans, integers or floats, each 0 or 1, or each 0
//! or 255. An array in a `.npz` is one too, once it is unpacked.

mod header;
mod item;
mod transpose;

use self::header::ArrayHeader;
use super::export::{Alphabet, Picture, Stream};
use super::import::{Heading, LiveValue, Pen, Scanner, Sink, check_compressed_size};
use crate::cells::{Point, Size};
use crate::error::{Error, Result};
use crate::formats::descriptor::{CellLayout, Descriptor, FormatClue, FormatWriter, WriteFunction};

/// Describes `.npy` for the list of formats.
pub const NPY: Descriptor = Descriptor {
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
pub const NPZ: Descriptor = Descriptor {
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

/// The first bytes of every such file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

pub fn read(scanner: &mut Scanner, sink: &mut Sink) -> Result<Heading> {
    let array = ArrayHeader::read(scanner)?;
    let mut heading = Heading::of_matrix(array.size, scanner.name())?;
    if scanner.is_in_archive() {
        check_compressed_size(array.size).map_err(|cause| scanner.file_error(cause))?;
        if let Some(found) = scanner.remaining().filter(|&found| u128::from(found) > array.bytes())
        {
            let (size, needed) = (array.size, array.bytes());
            let cause = format!("its array of {size} takes {needed} bytes, but unpacks to {found}");
            return Err(scanner.file_error(cause));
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
    sink: &mut Sink,
) -> Result<()> {
    let (mut pen, mut live) = (Pen::new(sink, Point::default()), LiveValue::default());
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
            pen.write(cells.map_err(|cause| scanner.file_error(cause))?, count as u32)?;
            scanner.consume(length);
        }
        pen.move_to(Point::new(0, y as i64 + 1))?;
    }
    Ok(())
}

fn truncated(array: &ArrayHeader, found: u128, scanner: &Scanner) -> Error {
    scanner.file_error(format_args!("truncated: {found} of {} bytes of array data", array.bytes()))
}

/// Writes `uint8`, row by row.
pub fn write(picture: &Picture, stream: &mut Stream) -> Result<()> {
    write_header("|u1", picture.area.size(), stream)?;
    let alphabet = Alphabet::new(|code| [code]);
    picture.for_each_piece(|piece| stream.buffer().map(|bytes| alphabet.spell(&piece, bytes)))
}

/// Starts a file of version 1 whose rows hold items of the type that NumPy calls `item`.
pub fn write_header(item: &str, Size { width, height }: Size, stream: &mut Stream) -> Result<()> {
    const ALIGNMENT: usize = 64;
    let fields =
        format!("{{'descr': '{item}', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    let before = MAGIC.len() + 4;
    let length = (before + fields.len() + 1).next_multiple_of(ALIGNMENT) - before;
    stream.write([MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    stream.write(format!("{fields:0$}\n", length - 1))
}
