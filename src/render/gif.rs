//! Writing pictures as the frames of a GIF, a piece at a time.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use gif::{DisposalMethod, ExtensionData, Repeat};
use weezl::{BitOrder, LzwStatus};

use super::palette::Colour;
use super::{Frame, Subject};
use crate::context::Context;
use crate::error::{IoContext, Result};

/// The byte that starts each image of a GIF.
const IMAGE_SEPARATOR: u8 = 0x2C;
/// The number of bits in the index of a colour.
const PIXEL_BITS: u8 = 8;
/// The most bytes of compressed pixels in one GIF data block, whose length must fit in the byte
/// before it.
const BLOCK_BYTES: usize = 255;

/// A GIF that is being written, and that loops for ever.
pub struct Gif {
    encoder: gif::Encoder<BufWriter<File>>,
    /// The width and height in pixels.
    size: [u16; 2],
    /// The delay between frames, in the format's own unit.
    centiseconds: u16,
}

impl Gif {
    /// Starts a GIF in an empty file. The caller has checked that a GIF can hold the frame's size
    /// and the delay.
    pub fn new(file: File, frame: &Frame, colours: &[Colour], delay: Duration) -> io::Result<Self> {
        let size = [frame.pixels().width as u16, frame.pixels().height as u16];
        let file = BufWriter::with_capacity(1 << 16, file);
        let mut encoder = gif::Encoder::new(file, size[0], size[1], colours.as_flattened())
            .map_err(into_io_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(into_io_error)?;
        Ok(Self { encoder, size, centiseconds: ((delay.as_millis() + 5) / 10) as u16 })
    }

    /// Adds a picture of `subject`. The `gif` crate takes a frame only whole, so the pixels go
    /// directly through the LZW compressor that it uses.
    pub fn add(
        &mut self,
        subject: Subject,
        frame: &Frame,
        name: &Path,
        context: &Context,
    ) -> Result<()> {
        self.begin_image().or_cannot("write", name)?;
        let mut pixels = Pixels::new(self.encoder.get_mut());
        subject.paint(frame, context, |_, shades| pixels.write(shades).or_cannot("write", name))?;
        pixels.finish().or_cannot("write", name)
    }

    /// Writes the end of the file.
    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(into_io_error)?.flush()
    }

    /// Writes the delay and the header that come before an image's pixels.
    fn begin_image(&mut self) -> io::Result<()> {
        let control =
            ExtensionData::new_control_ext(self.centiseconds, DisposalMethod::Keep, false, None);
        self.encoder.write_extension(control).map_err(into_io_error)?;
        let corner = [0; 4];
        let [width, height] = self.size.map(u16::to_le_bytes);
        let flags = 0;
        let header = [&[IMAGE_SEPARATOR][..], &corner, &width, &height, &[flags, PIXEL_BITS]];
        self.encoder.get_mut().write_all(&header.concat())
    }
}

/// Compresses the pixels of one image, and writes them in the blocks that GIF requires.
struct Pixels<W> {
    output: W,
    lzw: weezl::encode::Encoder,
    block: [u8; BLOCK_BYTES],
    /// The number of bytes at the start of `block` that wait to be written.
    filled: usize,
}

impl<W: Write> Pixels<W> {
    /// Starts compressing the pixels of one GIF image into `output`.
    fn new(output: W) -> Self {
        let lzw = weezl::encode::Encoder::new(BitOrder::Lsb, PIXEL_BITS);
        Self { output, lzw, block: [0; BLOCK_BYTES], filled: 0 }
    }

    /// Adds the next pixels, each as the index of its colour.
    fn write(&mut self, mut shades: &[u8]) -> io::Result<()> {
        while !shades.is_empty() {
            self.compress(&mut shades)?;
        }
        Ok(())
    }

    /// Writes what the compressor still holds, and ends the image.
    fn finish(mut self) -> io::Result<()> {
        self.lzw.finish();
        while !matches!(self.compress(&mut &[][..])?, LzwStatus::Done) {}
        if self.filled > 0 {
            self.write_block()?;
        }
        // An empty block ends the image.
        self.write_block()
    }

    /// Compresses pixels from the front of `shades`, which are indexes into the palette, until they
    /// run out or one of GIF's 255-byte blocks is full.
    fn compress(&mut self, shades: &mut &[u8]) -> io::Result<LzwStatus> {
        let done = self.lzw.encode_bytes(shades, &mut self.block[self.filled..]);
        *shades = &shades[done.consumed_in..];
        self.filled += done.consumed_out;
        if self.filled == BLOCK_BYTES {
            self.write_block()?;
        }
        done.status.map_err(io::Error::other)
    }

    /// Writes the length and the bytes of the current block, and empties it.
    fn write_block(&mut self) -> io::Result<()> {
        let length = std::mem::take(&mut self.filled);
        self.output.write_all(&[length as u8])?;
        self.output.write_all(&self.block[..length])
    }
}

/// Unwraps the error of a failed write, so that its kind is kept.
fn into_io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
