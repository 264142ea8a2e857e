//! The private PNG chunk in which lifeband records whether an image holds cells or is only a
//! picture.

use byteorder::{BigEndian, ByteOrder};
use png::chunk::{ChunkType, IDAT};

use crate::error::Result;
use crate::formats::import::Scanner;

/// The type of lifeband's own PNG chunk. The case of its letters makes it optional, private and
/// unsafe to copy. An editor that changes the pixels therefore drops it, whereas it would keep a
/// text chunk that is no longer true.
pub const CHUNK: ChunkType = ChunkType(*b"liFE");
/// The data of lifeband's own PNG chunk, in an image that has a pixel for each cell, with white
/// alive.
pub const CELLS: &[u8] = b"cells";
/// The data of lifeband's own PNG chunk, in an image that is only to be looked at.
pub const PICTURE: &[u8] = b"picture";

/// What a PNG says that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PngMark {
    /// Each pixel is a cell, and white is alive.
    Cells,
    /// The image is only to be looked at.
    Picture,
}

/// Looks for the mark among the PNG chunks before the pixels. The `png` crate skips unknown chunks
/// without showing their data, so this steps through them itself. Damage is left for the decoder to
/// report.
pub fn find(mut scanner: Scanner) -> Result<Option<PngMark>> {
    const SIGNATURE_BYTES: u64 = 8;
    /// The number of bytes before a PNG chunk's data, which hold its length and its type.
    const START_BYTES: usize = 8;
    const CHECKSUM_BYTES: u64 = 4;

    scanner.skip(SIGNATURE_BYTES)?;
    loop {
        let bytes = scanner.fill(START_BYTES + PICTURE.len())?;
        let Some((start, data)) = bytes.split_at_checked(START_BYTES) else { return Ok(None) };
        let (length, kind) = start.split_at(4);
        if kind == CHUNK.0 {
            return Ok(Some(if data.starts_with(CELLS) {
                PngMark::Cells
            } else {
                PngMark::Picture
            }));
        }
        if kind == IDAT.0 || !kind.iter().all(u8::is_ascii_alphabetic) {
            return Ok(None);
        }
        let length = u64::from(BigEndian::read_u32(length));
        scanner.skip(START_BYTES as u64 + length + CHECKSUM_BYTES)?;
    }
}
