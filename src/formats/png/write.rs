//! Writing a PNG of one bit a pixel. The `png` crate's stream would hold three whole rows.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use png::chunk::{self, ChunkType};

use super::{MAGIC, mark};
use crate::cells::Rect;
use crate::error::{Error, IoContext, Result};
use crate::formats::export::{DEFLATE_FACTOR, Picture, Stream};
use crate::formats::import::check_compressed_size;
use crate::formats::netpbm::mirror;

const CHUNK_BYTES: usize = 1 << 18;
/// One bit, grey, and the usual compression, filters and order.
const BLACK_AND_WHITE: [u8; 5] = [1, 0, 0, 0, 0];
const NO_FILTER: u8 = 0;

pub fn write(picture: &Picture, stream: &mut Stream) -> Result<()> {
    let (size, name) = (picture.area.size(), stream.name().to_owned());
    let refuse = |cause| Error::usage(format_args!("{}: {cause}", name.display()));
    check_compressed_size(size).map_err(refuse)?;
    let [Ok(width), Ok(height)] = [size.width, size.height].map(i32::try_from) else {
        return Err(refuse(format!("{size} is too long for a PNG, whose sides are below 2^31")));
    };
    stream.write([MAGIC, b"\r\n\x1A\n"].concat())?;
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &BLACK_AND_WHITE].concat();
    write_chunk(chunk::IHDR, &header, stream)?;
    write_chunk(mark::CHUNK, mark::CELLS, stream)?;

    let (mut zlib, mut bytes) =
        (ZlibEncoder::new(Vec::new(), Compression::new(3)), vec![NO_FILTER]);
    picture.for_each_piece(|piece| {
        let start = bytes.len();
        bytes.resize(start + piece.cells.len(), 0);
        mirror(piece.cells, &mut bytes[start..]);
        zlib.write_all(&bytes).or_cannot("write", &name)?;
        bytes.clear();
        bytes.extend(piece.ends_row.then_some(NO_FILTER));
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
