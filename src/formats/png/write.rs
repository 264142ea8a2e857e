//! Writes a PNG of one bit per pixel. The `png` crate's stream writer is not used, because it would
//! hold three whole rows in memory.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use png::chunk::{self, ChunkType};

use super::{MAGIC, mark};
use crate::cells::Rect;
use crate::error::{Error, IoContext, Result};
use crate::formats::export::{BoardPart, DEFLATE_FACTOR, Stream};
use crate::formats::import::check_compressed_size;
use crate::formats::netpbm::mirror;

/// The number of compressed bytes at which a chunk of pixels is written out.
const CHUNK_BYTES: usize = 1 << 18;
/// The header's fields after the size: one bit per pixel, grey, the standard compression and
/// filters, and no interlacing.
const BLACK_AND_WHITE: [u8; 5] = [1, 0, 0, 0, 0];
/// The byte that starts each row, and says that its pixels are stored as they are.
const NO_FILTER: u8 = 0;

/// Writes a whole PNG, in which live cells are white.
pub fn write(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let size = part.area.size();
    let name = stream.name().to_owned();
    let refuse = |reason| Error::usage(format_args!("{}: {reason}", name.display()));
    check_compressed_size(size).map_err(refuse)?;
    let [Ok(width), Ok(height)] = [size.width, size.height].map(i32::try_from) else {
        return Err(refuse(format!("{size} is too long for a PNG, whose sides are below 2^31")));
    };
    stream.write([MAGIC, b"\r\n\x1A\n"].concat())?;
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &BLACK_AND_WHITE].concat();
    write_chunk(chunk::IHDR, &header, stream)?;
    write_chunk(mark::CHUNK, mark::CELLS, stream)?;

    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::new(3));
    let mut bytes = vec![NO_FILTER];
    part.for_each_piece(|piece| {
        let start = bytes.len();
        bytes.resize(start + piece.cells.len(), 0);
        mirror(piece.cells, &mut bytes[start..]);
        zlib.write_all(&bytes).or_cannot("write", &name)?;
        bytes.clear();
        if piece.ends_row {
            bytes.push(NO_FILTER);
        }
        if zlib.get_ref().len() >= CHUNK_BYTES {
            write_chunk(chunk::IDAT, &std::mem::take(zlib.get_mut()), stream)?;
        }
        Ok(())
    })?;
    write_chunk(chunk::IDAT, &zlib.finish().or_cannot("write", &name)?, stream)?;
    write_chunk(chunk::IEND, &[], stream)
}

/// Returns the most bytes that the pixels of `area` can take. Each row has one bit for each cell
/// and a byte that names its filter, and may not compress at all.
pub fn most_bytes(area: Rect, _live_cells: f64) -> f64 {
    ((area.width as f64 / 8.0).ceil() + 1.0) * area.height as f64 * DEFLATE_FACTOR
}

/// Writes one PNG chunk: its length, its type, `data` and a checksum.
fn write_chunk(kind: ChunkType, data: &[u8], stream: &mut Stream) -> Result<()> {
    let body = [&kind.0, data].concat();
    stream.write((data.len() as u32).to_be_bytes())?;
    stream.write(&body)?;
    stream.write(crc32fast::hash(&body).to_be_bytes())
}
