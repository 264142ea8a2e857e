//! Writing a picture as a PNG, a piece at a time, so that its size does not affect memory.

use std::io::Write;
use std::path::Path;

use flate2::Compression;

use super::{Frame, Subject};
use crate::context::Context;
use crate::error::{IoContext, Result};
use crate::formats::{PngEncoder, PngPixels};

/// Draws `subject` into `output`, which messages call `name`.
pub fn write_png(
    subject: Subject,
    frame: &Frame,
    output: impl Write,
    name: &Path,
    context: &Context,
) -> Result<()> {
    let colours = subject.colours();
    let mut png =
        PngEncoder::for_picture(output, frame.pixels(), &colours).or_cannot("write", name)?;
    write_pixels(subject, frame, png.start_image(compression(frame)), name, context)?;
    png.finish().or_cannot("write", name)
}

/// Returns how hard to compress a picture. Densities are mostly noise, on which a longer search for
/// repeats is wasted.
pub(super) fn compression(frame: &Frame) -> Compression {
    Compression::new(if frame.shows_every_cell() { 6 } else { 2 })
}

/// Paints `subject` into the `pixels` of a still image or of an animation's frame, and ends them.
pub(super) fn write_pixels(
    subject: Subject,
    frame: &Frame,
    mut pixels: PngPixels<impl Write>,
    name: &Path,
    context: &Context,
) -> Result<()> {
    subject.paint(frame, context, |column, shades| {
        if column == 0 {
            pixels.start_row().or_cannot("write", name)?;
        }
        pixels.write(shades).or_cannot("write", name)
    })?;
    pixels.finish().or_cannot("write", name)
}
