//! The encoder of every PNG that lifeband writes: cells, still pictures and animations.
//!
//! The `png` crate frames the chunks. The pixels are compressed here, a piece at a time, because
//! the crate's stream writer would hold three whole rows in memory.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::time::Duration;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use png::{AnimationControl, BitDepth, ColorType, EncodingError, FrameControl, chunk};

use super::mark;
use crate::cells::Size;

/// The number of compressed bytes at which a PNG chunk of pixels is written out.
const CHUNK_BYTES: usize = 1 << 18;
/// The byte that starts each row, and says that its pixels are stored as they are. That suits
/// indexed colour and one-bit pixels best.
pub const NO_FILTER: u8 = 0;

/// A PNG file that is being written. The caller checks that its sides are below 2^31.
pub struct PngEncoder<W: Write> {
    chunks: png::Writer<W>,
}

impl<W: Write> PngEncoder<W> {
    /// Starts a PNG of one bit per pixel, which is marked as holding cells. White is alive.
    pub(super) fn for_cells(output: W, size: Size) -> io::Result<Self> {
        let mut header = png::Encoder::new(output, size.width as u32, size.height as u32);
        header.set_color(ColorType::Grayscale);
        header.set_depth(BitDepth::One);
        Self::start(header, mark::CELLS)
    }

    /// Starts a PNG in which each pixel is a byte that indexes `colours`. It is marked as a
    /// picture, so that its pixels are never read back as cells.
    pub fn for_picture(output: W, size: Size, colours: &[[u8; 3]]) -> io::Result<Self> {
        let mut header = png::Encoder::new(output, size.width as u32, size.height as u32);
        header.set_color(ColorType::Indexed);
        header.set_palette(colours.concat());
        Self::start(header, mark::PICTURE)
    }

    /// Writes every PNG chunk that comes before the pixels.
    fn start(header: png::Encoder<W>, mark_data: &[u8]) -> io::Result<Self> {
        let mut chunks = header.write_header().map_err(into_io_error)?;
        chunks.write_chunk(mark::CHUNK, mark_data).map_err(into_io_error)?;
        Ok(Self { chunks })
    }

    /// Starts the pixels of the file's one still image.
    pub fn start_image(&mut self, level: Compression) -> PngPixels<'_, W> {
        let zlib = ZlibEncoder::new(Vec::new(), level);
        PngPixels { chunks: &mut self.chunks, zlib, sequence_number: None }
    }

    /// Writes the PNG chunk that ends the file.
    pub fn finish(self) -> io::Result<()> {
        self.chunks.finish().map_err(into_io_error)
    }
}

/// An animated PNG that loops for ever. Its first frame is also its still image.
pub struct ApngEncoder {
    png: PngEncoder<File>,
    /// A second handle on the same open file. The `png` crate encodes the PNG control chunks only
    /// into a plain writer, and the count of frames is rewritten at the end.
    file: File,
    /// The offset in the file of the PNG chunk that counts the frames.
    frame_count_offset: u64,
    frame_count: u32,
    /// The size and delay of every frame, and the sequence number of the next PNG chunk that has
    /// one.
    control: FrameControl,
}

impl ApngEncoder {
    /// Starts an animation in an empty file. The `delay` between frames must be below 2^16 ms.
    pub fn new(
        mut file: File,
        size: Size,
        colours: &[[u8; 3]],
        delay: Duration,
    ) -> io::Result<Self> {
        let control = FrameControl {
            width: size.width as u32,
            height: size.height as u32,
            delay_num: delay.as_millis() as u16,
            delay_den: 1000,
            ..FrameControl::default()
        };
        let png = PngEncoder::for_picture(file.try_clone()?, size, colours)?;
        let frame_count_offset = file.stream_position()?;
        write_frame_count(&mut file, 0)?;
        Ok(Self { png, file, frame_count_offset, frame_count: 0, control })
    }

    /// Starts the pixels of the next frame.
    pub fn start_frame(&mut self, level: Compression) -> io::Result<PngPixels<'_, File>> {
        self.control.encode(&mut self.file).map_err(into_io_error)?;
        self.control.sequence_number += 1;
        let mut pixels = self.png.start_image(level);
        if self.frame_count > 0 {
            pixels.sequence_number = Some(&mut self.control.sequence_number);
        }
        self.frame_count += 1;
        Ok(pixels)
    }

    /// Ends the file, and goes back to fill in the number of frames.
    pub fn finish(mut self) -> io::Result<()> {
        self.png.finish()?;
        self.file.seek(SeekFrom::Start(self.frame_count_offset))?;
        write_frame_count(&mut self.file, self.frame_count)
    }
}

/// Compresses the rows of one image or frame, and writes out a PNG chunk whenever one is full.
pub struct PngPixels<'a, W: Write> {
    chunks: &'a mut png::Writer<W>,
    zlib: ZlibEncoder<Vec<u8>>,
    /// The counter that numbers the PNG chunks of an animation. Only the frames after the first
    /// have numbered chunks of pixels.
    sequence_number: Option<&'a mut u32>,
}

impl<W: Write> PngPixels<'_, W> {
    /// Writes the [`NO_FILTER`] byte with which each row must start.
    pub fn start_row(&mut self) -> io::Result<()> {
        self.zlib.write_all(&[NO_FILTER])
    }

    /// Adds the next bytes of the rows.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.zlib.write_all(bytes)?;
        if self.zlib.get_ref().len() >= CHUNK_BYTES {
            self.write_chunk()?;
        }
        Ok(())
    }

    /// Writes the last PNG chunk of the pixels.
    pub fn finish(mut self) -> io::Result<()> {
        self.zlib.try_finish()?;
        self.write_chunk()
    }

    /// Writes the bytes that have been compressed so far as one PNG chunk.
    fn write_chunk(&mut self) -> io::Result<()> {
        let data = std::mem::take(self.zlib.get_mut());
        let written = match &mut self.sequence_number {
            None => self.chunks.write_chunk(chunk::IDAT, &data),
            Some(number) => {
                let numbered = [&number.to_be_bytes()[..], &data].concat();
                **number += 1;
                self.chunks.write_chunk(chunk::fdAT, &numbered)
            }
        };
        written.map_err(into_io_error)
    }
}

/// Writes the PNG chunk that says how many frames an animation has, and that it loops.
fn write_frame_count(file: &mut File, num_frames: u32) -> io::Result<()> {
    const FOR_EVER: u32 = 0;
    AnimationControl { num_frames, num_plays: FOR_EVER }.encode(file).map_err(into_io_error)
}

/// Unwraps the error of a failed write, which the crate's own conversion would turn into text.
fn into_io_error(error: EncodingError) -> io::Error {
    match error {
        EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
