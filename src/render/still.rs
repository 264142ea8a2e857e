//! Writing a picture as a PNG, a piece at a time, so that its size does not affect memory.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::palette::Colour;
use super::{Frame, Subject};
use crate::context::Context;
use crate::error::{IoContext, Result};
use crate::formats;

const CHUNK_BYTES: usize = 1 << 18;
/// Each row of a PNG starts by naming its filter. None suits indexed colour best.
const NO_FILTER: u8 = 0;

/// Draws `subject` into `output`, which messages call `name`.
pub fn write_png(
    subject: Subject,
    frame: &Frame,
    output: impl Write,
    name: &Path,
    context: &Context,
) -> Result<()> {
    let mut chunks = begin_png(output, frame, &subject.colours()).or_cannot("write", name)?;
    deflate(subject, frame, name, context, |data| chunks.write_chunk(png::chunk::IDAT, data))?;
    chunks.finish().map_err(into_io_error).or_cannot("write", name)
}

/// Writes all that comes before the pixels of an indexed PNG.
pub(super) fn begin_png<W: Write>(
    output: W,
    frame: &Frame,
    colours: &[Colour],
) -> io::Result<png::Writer<W>> {
    let size = frame.pixels();
    let mut encoder = png::Encoder::new(output, size.width as u32, size.height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.concat());
    let mut chunks = encoder.write_header().map_err(into_io_error)?;
    formats::mark_as_picture(&mut chunks).map_err(into_io_error)?;
    Ok(chunks)
}

/// Hands `write` a picture's compressed rows, a chunk at a time. The `png` crate's own stream would
/// hold three whole rows.
pub(super) fn deflate(
    subject: Subject,
    frame: &Frame,
    name: &Path,
    context: &Context,
    mut write: impl FnMut(&[u8]) -> Result<(), png::EncodingError>,
) -> Result<()> {
    // Densities are mostly noise, on which a longer search for repeats is wasted.
    let level = Compression::new(if frame.shows_every_cell() { 6 } else { 2 });
    let mut zlib = ZlibEncoder::new(Vec::new(), level);
    let mut write = |data: Vec<u8>| write(&data).map_err(into_io_error).or_cannot("write", name);
    subject.paint(frame, context, |column, shades| {
        let filter: &[u8] = if column == 0 { &[NO_FILTER] } else { &[] };
        zlib.write_all(filter).and_then(|()| zlib.write_all(shades)).or_cannot("write", name)?;
        let is_full = zlib.get_ref().len() >= CHUNK_BYTES;
        if is_full { write(std::mem::take(zlib.get_mut())) } else { Ok(()) }
    })?;
    write(zlib.finish().or_cannot("write", name)?)
}

/// Keeps the cause of a failed write, which the crate's own conversion turns into text.
pub(super) fn into_io_error(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(cause) => cause,
        other => io::Error::other(other),
    }
}
