//! Writes a board's cells as a PNG of one bit per pixel.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;

use super::encoder::{NO_FILTER, PngEncoder};
use crate::cells::Rect;
use crate::error::{Error, IoContext, Result};
use crate::formats::WORST_GROWTH;
use crate::formats::export::{BoardPart, Stream};
use crate::formats::import::check_compressed_size;
use crate::formats::netpbm::mirror;

/// Writes a whole PNG, in which live cells are white.
pub fn write(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let size = part.area.size();
    let name = stream.name().to_owned();
    let refuse = |reason| Error::usage(format_args!("{}: {reason}", name.display()));
    check_compressed_size(size).map_err(refuse)?;
    if size.width.max(size.height) > i32::MAX as u64 {
        return Err(refuse(format!("{size} is too long for a PNG, whose sides are below 2^31")));
    }
    let mut png = check_written(PngEncoder::for_cells(StreamWriter(stream), size), &name)?;
    let mut pixels = png.start_image(Compression::new(3));
    // A row's first byte goes in with its cells, which saves narrow rows a call of the compressor.
    let mut bytes = vec![NO_FILTER];
    part.for_each_piece(|piece| {
        let start = bytes.len();
        bytes.resize(start + piece.cells.len(), 0);
        mirror(piece.cells, &mut bytes[start..]);
        check_written(pixels.write(&bytes), &name)?;
        bytes.clear();
        if piece.ends_row {
            bytes.push(NO_FILTER);
        }
        Ok(())
    })?;
    check_written(pixels.finish(), &name)?;
    check_written(png.finish(), &name)
}

/// Returns the most bytes that the pixels of `area` can take. Each row has one bit for each cell
/// and a byte that names its filter, and may not compress at all.
pub fn most_bytes(area: Rect, _live_cells: f64) -> f64 {
    ((area.width as f64 / 8.0).ceil() + 1.0) * area.height as f64 * WORST_GROWTH
}

/// Lets the encoder write to a [`Stream`]. A stream's error travels inside an [`io::Error`], from
/// which [`check_written`] takes it out again.
struct StreamWriter<'a>(&'a mut Stream);

impl Write for StreamWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    /// Does nothing, because the stream's owner flushes it by finishing it.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Converts a result of the encoder. An error of the stream itself comes back unchanged.
fn check_written<T>(result: io::Result<T>, name: &Path) -> Result<T> {
    result.or_else(|error| match error.downcast::<Error>() {
        Ok(error) => Err(error),
        Err(error) => Err(error).or_cannot("write", name),
    })
}
