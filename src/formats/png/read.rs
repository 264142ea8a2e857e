//! Reads a PNG, one row at a time.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::ControlFlow;

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::mark::{self, PngMark};
use super::palette::{BadIndex, Palette};
use crate::cells::{Point, Size};
use crate::error::{Cause, Error, Result};
use crate::formats::compression::BEST_DEFLATE_RATIO;
use crate::formats::import::{
    CellPacker, CellSink, Heading, LiveColour, Scanner, check_compressed_size,
    check_white_is_not_background,
};

/// The number of rows of pixels that must fit in the memory budget. The decoder alone holds about
/// ten.
const ROWS_IN_BUDGET: u64 = 24;
/// The memory allowed for the PNG chunks that the decoder keeps, such as a palette.
const CHUNK_BYTES: usize = 1 << 20;

/// The first column and row of each pass over an interlaced image, and the steps across and down.
const ADAM7: [[u64; 4]; 7] = [
    [0, 0, 8, 8],
    [4, 0, 8, 8],
    [0, 4, 4, 8],
    [2, 0, 4, 4],
    [0, 2, 2, 4],
    [1, 0, 2, 2],
    [0, 1, 1, 2],
];
/// The single pass over an image that is not interlaced, in the form of [`ADAM7`].
const NOT_INTERLACED: [[u64; 4]; 1] = [[0, 0, 1, 1]];

/// Reads a PNG of two colours, and gives its live cells to `sink`. `chosen` is the colour that the
/// user says is alive, if any.
pub fn read(
    scanner: &mut Scanner,
    sink: &mut CellSink,
    chosen: Option<LiveColour>,
) -> Result<Heading> {
    let memory = sink.context().memory();
    let name = sink.name();
    let mark = mark::find(scanner.restarted())?;
    if mark == Some(PngMark::Picture) {
        return Err(scanner
            .file_error("it is a picture that lifeband drew, whose pixels are not cells")
            .because(Cause::PictureAsInput));
    }
    let [dark, bright] = two_colours(Image::open(&mut scanner.restarted(), memory)?)?;
    // What is drawn on a transparent background is alive, whatever its colour.
    let has_clear_background = dark.is_some_and(|colour| colour.alpha == 0);
    let [dead, alive] = match chosen {
        Some(LiveColour::Black) if !has_clear_background => [bright, dark],
        _ => [dark, bright],
    };
    let is_guess = chosen.is_none() && mark.is_none() && !has_clear_background;

    let mut image = Image::open(scanner, memory)?;
    let mut heading = image.heading.clone();
    if let [Some(only), None] = [dead, alive]
        && is_guess
        && only.is_grey()
    {
        heading.warnings.push(format!("its one colour, {only}, is read as dead"));
    }
    sink.expect_matrix(&heading)?;

    let format = image.format;
    let mut packer = CellPacker::new(sink, Point::default());
    // These are the bits of the last dead pixel and the last live pixel, which spare most pixels
    // the conversion to a colour. They can change, because many bit patterns are fully transparent.
    let mut known: [Option<u64>; 2] = [None; 2];
    let mut population = 0;
    image.for_each_row(|start, step, pixels| {
        packer.move_to(start)?;
        for pixel in pixels.chunks_exact(format.bytes()).map(bits_of) {
            let mut is_alive = Some(pixel) == known[1];
            if !is_alive & (Some(pixel) != known[0]) {
                let colour = format.colour(pixel);
                is_alive = Some(colour) == alive;
                if !is_alive && Some(colour) != dead {
                    let Point { x, y } = packer.position();
                    let reason = format!(
                        "a third colour, {colour}, in row {}, column {}: expected only two; \
                         threshold the image first",
                        y + 1,
                        x + 1
                    );
                    return Err(Error::data(name, reason));
                }
                known[usize::from(is_alive)] = Some(pixel);
            }
            population += u64::from(is_alive);
            // In an interlaced image, the cells up to the next pixel belong to other passes, and
            // are written as dead here.
            packer.write(is_alive.into(), step)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    packer.flush()?;
    image.decoder.finish().map_err(|reason| decoding_error(reason, name))?;
    if is_guess {
        check_white_is_not_background(population, heading.grid.size())
            .map_err(|fault| Error::data(name, fault).because(Cause::UnclearColour))?;
    }
    Ok(heading)
}

/// Returns the image's darker colour and its brighter one, reading only until it has seen both. An
/// image of one colour has `None` for the other.
fn two_colours(mut image: Image) -> Result<[Option<PixelColour>; 2]> {
    let format = image.format;
    let mut first = None;
    let mut second = None;
    image.for_each_row(|_, _, pixels| {
        let mut pixels = pixels.chunks_exact(format.bytes()).map(bits_of).peekable();
        let one = *first.get_or_insert(pixels.peek().copied().unwrap_or(0));
        second = pixels.find(|&pixel| pixel != one && format.colour(pixel) != format.colour(one));
        Ok(if second.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(match [first, second].map(|pixel| pixel.map(|pixel| format.colour(pixel))) {
        [Some(only), None] if only.brightness > WHITE / 2 => [None, Some(only)],
        [first, None] => [first, None],
        [first, second] => [first.min(second), first.max(second)],
    })
}

/// Joins the bytes of one pixel, at most eight, into a number whose highest byte is the first.
fn bits_of(pixel: &[u8]) -> u64 {
    pixel.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// A PNG whose header has been read and checked, and whose rows come next.
struct Image<'s, 'a> {
    decoder: png::Reader<ScannerReader<'s, 'a>>,
    heading: Heading,
    /// The layout of the pixels once any palette has been applied.
    format: PixelFormat,
    palette: Option<Palette>,
    name: &'a std::path::Path,
}

impl<'s, 'a> Image<'s, 'a> {
    /// Reads up to the pixels. It refuses an image that is too large, is too short for its size, or
    /// needs more than `memory` bytes.
    fn open(scanner: &'s mut Scanner<'a>, memory: u64) -> Result<Self> {
        let name = scanner.name();
        let stored = scanner.remaining();
        let mut decoder = png::Decoder::new(ScannerReader(scanner));
        let info = decoder.read_header_info().map_err(|reason| decoding_error(reason, name))?;
        let is_indexed = info.color_type == ColorType::Indexed;
        let size = Size::new(info.width.into(), info.height.into());
        let mut heading = Heading::of_matrix(size, name)?;
        check_compressed_size(size).map_err(|reason| Error::data(name, reason))?;
        let least_bytes =
            size.width * size.height * info.bits_per_pixel() as u64 / 8 / BEST_DEFLATE_RATIO;
        if stored.is_some_and(|stored| stored < least_bytes) {
            return Err(Error::data(
                name,
                format_args!("truncated PNG: it is too short for {size} pixels"),
            ));
        }
        // A palette or a transparent colour can make a pixel as wide as this.
        let row_bytes = size.width * if info.bit_depth == BitDepth::Sixteen { 8 } else { 4 };
        if row_bytes > memory / ROWS_IN_BUDGET {
            return Err(Error::data(
                name,
                format_args!(
                    "a PNG {} pixels wide needs a memory budget of {}M",
                    size.width,
                    (row_bytes * ROWS_IN_BUDGET * 4 / 3).div_ceil(1 << 20)
                ),
            )
            .because(Cause::MemoryBudget));
        }

        let limits = png::Limits { bytes: CHUNK_BYTES + 2 * row_bytes as usize };
        decoder.set_limits(limits);
        if !is_indexed {
            decoder.set_transformations(Transformations::EXPAND);
        }
        // Text and colour profiles could unpack to any size, and say nothing about the cells.
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let decoder = decoder.read_info().map_err(|reason| decoding_error(reason, name))?;
        let info = decoder.info();
        if info.frame_control.is_some_and(|frame| (frame.width, frame.height) != info.size()) {
            return Err(Error::data(name, "damaged PNG: its first frame is not the whole image"));
        }
        if info.animation_control.is_some_and(|animation| animation.num_frames > 1) {
            heading.warnings.push("only its first frame is read".into());
        }
        let palette = is_indexed.then(|| Palette::new(info));
        let (kind, depth) = if is_indexed {
            (ColorType::Rgba, BitDepth::Eight)
        } else {
            decoder.output_color_type()
        };
        let format = PixelFormat { samples: kind.samples(), bits: depth as usize };
        Ok(Self { decoder, heading, format, palette, name })
    }

    /// Calls `visit` for each row in the order of storage, until it asks to stop. It gets the
    /// position of the row's first pixel, the number of columns from one pixel to the next, and the
    /// pixels.
    fn for_each_row(
        &mut self,
        mut visit: impl FnMut(Point, u32, &[u8]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let Size { width, height } = self.heading.grid.size();
        let passes: &[_] = if self.decoder.info().interlaced { &ADAM7 } else { &NOT_INTERLACED };
        let mut rgba = Vec::new();
        for &[left, top, across, down] in passes.iter().filter(|[left, ..]| *left < width) {
            for y in (top..height).step_by(down as usize) {
                let row =
                    self.decoder.next_row().map_err(|reason| decoding_error(reason, self.name))?;
                let row =
                    row.ok_or_else(|| Error::data(self.name, "truncated PNG: rows are missing"))?;
                let mut pixels = row.data();
                if let Some(palette) = &self.palette {
                    let count = (width - left).div_ceil(across) as usize;
                    if let Err(BadIndex { index, offset }) =
                        palette.expand(pixels, count, &mut rgba)
                    {
                        let reason = format_args!(
                            "damaged PNG: row {}, column {} has the index {index}, but the palette \
                             has only {} colours",
                            y + 1,
                            left + offset as u64 * across + 1,
                            palette.colour_count()
                        );
                        return Err(Error::data(self.name, reason));
                    }
                    pixels = &rgba;
                }
                if visit(Point::new(left as i64, y as i64), across as u32, pixels)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// Turns an error of the `png` crate into an error about the file `name`.
fn decoding_error(reason: DecodingError, name: &std::path::Path) -> Error {
    match reason {
        DecodingError::IoError(reason) if reason.kind() == io::ErrorKind::UnexpectedEof => {
            Error::data(name, "truncated PNG: the file is cut off")
        }
        DecodingError::IoError(reason) => Error::io(name, "read", reason),
        DecodingError::LimitsExceeded => {
            Error::data(name, "a PNG's chunks other than pixels and text are limited to 1 MiB")
        }
        // The crate's message may quote bytes of the file, so control codes are escaped.
        reason => {
            Error::data(name, format_args!("damaged PNG: {}", reason.to_string().escape_debug()))
        }
    }
}

/// The layout of a pixel, which is grey or RGB and may have alpha.
#[derive(Clone, Copy)]
struct PixelFormat {
    /// The number of samples in a pixel: 1 for grey or 3 for RGB, and one more with alpha.
    samples: usize,
    /// The number of bits in a sample, which is 8 or 16.
    bits: usize,
}

/// A pixel's colour, with samples scaled to 16 bits. Colours are ordered by how bright they look
/// over black, and then by how opaque they are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PixelColour {
    /// The luma multiplied by the alpha, from 0 to [`WHITE`].
    brightness: u64,
    alpha: u64,
    rgb: [u64; 3],
}

/// The largest value of a 16-bit sample.
const FULL: u64 = 0xFFFF;
/// The weights of red, green and blue in Rec. 601, in thousandths.
const LUMA: [u64; 3] = [299, 587, 114];
/// The brightness of opaque white.
const WHITE: u64 = 1000 * FULL * FULL;

impl PixelFormat {
    /// Returns the number of bytes in a pixel.
    fn bytes(self) -> usize {
        self.samples * self.bits / 8
    }

    /// Converts the bits of a pixel to its colour. All fully transparent pixels get the same
    /// colour.
    fn colour(self, pixel: u64) -> PixelColour {
        let most = (1 << self.bits) - 1;
        let sample =
            |at: usize| (pixel >> ((self.samples - 1 - at) * self.bits) & most) * (FULL / most);
        let alpha = if self.samples.is_multiple_of(2) { sample(self.samples - 1) } else { FULL };
        let rgb = match (alpha, self.samples) {
            (0, _) => [0; 3],
            (_, ..=2) => [sample(0); 3],
            _ => [0, 1, 2].map(sample),
        };
        let luma: u64 = rgb.iter().zip(LUMA).map(|(sample, weight)| sample * weight).sum();
        PixelColour { brightness: luma * alpha, alpha, rgb }
    }
}

impl PixelColour {
    /// Returns whether the colour is neither black nor white.
    fn is_grey(self) -> bool {
        !matches!(self.brightness, 0 | WHITE)
    }
}

impl std::fmt::Display for PixelColour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let alpha = (self.alpha < FULL).then_some(self.alpha);
        f.write_str("#")?;
        self.rgb.into_iter().chain(alpha).try_for_each(|sample| write!(f, "{:02X}", sample >> 8))
    }
}

/// Gives the reader of an input file (a `Scanner`) the I/O traits that the `png` crate's decoder
/// needs.
struct ScannerReader<'s, 'a>(&'s mut Scanner<'a>);

impl BufRead for ScannerReader<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill(1).map_err(io::Error::other)
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }
}

impl Read for ScannerReader<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// The decoder's type requires `Seek`, but the decoder never seeks.
impl Seek for ScannerReader<'_, '_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
