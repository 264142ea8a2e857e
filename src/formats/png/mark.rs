//! The chunk by which a PNG of ours says what it holds.

use std::io::Write;

use byteorder::{BigEndian, ByteOrder};
use png::chunk::{ChunkType, IDAT};

use crate::error::Result;
use crate::formats::import::Scanner;

/// The case of its letters makes it optional, private and unsafe to copy. So an editor that changes
/// the pixels drops it, where it would keep a text chunk that is no longer true.
pub const CHUNK: ChunkType = ChunkType(*b"liFE");
/// The chunk's data in an image that has a pixel for each cell, with white alive.
pub const CELLS: &[u8] = b"cells";
/// The chunk's data in an image that is only to be looked at.
const PICTURE: &[u8] = b"picture";

/// What a PNG says that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Cells,
    Picture,
}

/// Says that a PNG is a picture, so that its pixels are never read back as cells. This must come
/// before the pixels.
pub fn mark_as_picture(chunks: &mut png::Writer<impl Write>) -> Result<(), png::EncodingError> {
    chunks.write_chunk(CHUNK, PICTURE)
}

/// Looks for the mark among the chunks before the pixels. Damage is left for the decoder to report.
pub fn find(mut scanner: Scanner) -> Result<Option<Mark>> {
    const SIGNATURE_BYTES: u64 = 8;
    /// A chunk starts with its length and its type, and ends with a checksum.
    const START_BYTES: usize = 8;
    const CHECKSUM_BYTES: u64 = 4;

    scanner.skip(SIGNATURE_BYTES)?;
    loop {
        let bytes = scanner.fill(START_BYTES + PICTURE.len())?;
        let Some((start, data)) = bytes.split_at_checked(START_BYTES) else { return Ok(None) };
        let (length, kind) = start.split_at(4);
        if kind == CHUNK.0 {
            return Ok(Some(if data.starts_with(CELLS) { Mark::Cells } else { Mark::Picture }));
        }
        if kind == IDAT.0 || !kind.iter().all(u8::is_ascii_alphabetic) {
            return Ok(None);
        }
        let length = u64::from(BigEndian::read_u32(length));
        scanner.skip(START_BYTES as u64 + length + CHECKSUM_BYTES)?;
    }
}
