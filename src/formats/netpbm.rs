//! The Netpbm images: PBM (`P1`, `P4`), in which black is alive, and PGM (`P2`, `P5`), in which
//! white is, unless the user says otherwise.

use super::export::{Alphabet, BoardPart, PieceSpeller, RowPiece, Stream};
use super::import::{
    CellPacker, CellSink, Heading, LiveColour, LiveValue, Raster, ReadOptions, Scanner,
    check_white_is_not_background, is_background, is_line_end, pack_bytes, parse,
};
use crate::cells::bits::low_bits;
use crate::cells::{Point, Size};
use crate::error::{Cause, Error, Result};
use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction,
};
use crate::kernel;

/// Describes PBM for the list of formats.
pub const PBM: FormatDescriptor = FormatDescriptor {
    names: &["pbm"],
    title: "PBM",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[FormatClue::FirstLine(|line| matches!(kind_of(line), Some(b'1' | b'4')))],
    confirm: None,
    read: Some(read),
    read_size: Some(read_size),
    writer: Some(FormatWriter {
        least_row_bytes: |width| width.div_ceil(8),
        ..FormatWriter::new(WriteFunction::RowByRow(start_bitmap), |area, _| {
            (area.width as f64 / 8.0).ceil() * area.height as f64
        })
    }),
};

/// Describes PGM for the list of formats.
pub const PGM: FormatDescriptor = FormatDescriptor {
    names: &["pgm"],
    title: "PGM",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[FormatClue::FirstLine(is_greymap_or_colour)],
    confirm: Some(starts_like_greymap),
    read: Some(read),
    read_size: Some(read_size),
    writer: Some(FormatWriter {
        holds_two_bit_codes: true,
        least_row_bytes: |width| width,
        ..FormatWriter::new(WriteFunction::HeldCells(write_greymap), |area, _| {
            area.width as f64 * area.height as f64
        })
    }),
};

/// Returns the digit after the `P`, if `line` is the first line of a Netpbm image. A title such as
/// "P2 oscillator" is not one.
fn kind_of(line: &[u8]) -> Option<u8> {
    let [b'P', kind @ b'1'..=b'7', rest @ ..] = line else { return None };
    let has_second_digit = rest.first().is_some_and(u8::is_ascii_digit);
    let header_follows = matches!(rest.trim_ascii_start(), [] | [b'#' | b'0'..=b'9', ..]);
    (header_follows && !has_second_digit).then_some(*kind)
}

/// Returns whether `line` starts a greymap or a colour image. Colour images are detected as PGM so
/// that the reader can explain that colour is not supported.
fn is_greymap_or_colour(line: &[u8]) -> bool {
    matches!(kind_of(line), Some(b'2' | b'3' | b'5' | b'6' | b'7'))
}

/// Returns whether a file that was detected as PGM is a greymap, and not a colour image.
fn starts_like_greymap(scanner: &mut Scanner) -> Result<bool> {
    Ok(matches!(scanner.fill(2)?, [b'P', b'2' | b'5', ..]))
}

/// The comment, just after `P5`, by which a greymap that lifeband wrote says that white is alive.
const MARK: &str = "\n# lifeband: white is alive";

/// What the header of an image says.
struct ImageHeader {
    size: Size,
    is_greymap: bool,
    /// Whether the pixels are bytes, as in `P4` and `P5`, and not text.
    is_binary: bool,
    /// The largest grey value, which is 1 for a bitmap.
    maximum: u64,
    /// Whether the image has lifeband's [`MARK`].
    is_marked: bool,
}

impl ImageHeader {
    /// Reads the header up to the end of its last number.
    fn read(scanner: &mut Scanner) -> Result<Self> {
        skip_filler(scanner)?;
        let kind = match *scanner.fill(2)? {
            [b'P', kind @ (b'1' | b'2' | b'4' | b'5'), ..] => kind,
            [b'P', b'3' | b'6' | b'7', ..] => {
                return Err(scanner.file_error(
                    "colour images (PPM and PAM) are not supported; convert it to PNG, PBM or PGM",
                ));
            }
            _ => return Err(scanner.unexpected("PBM starts with P1 or P4, and PGM with P2 or P5")),
        };
        scanner.consume(2);
        let is_marked = scanner.fill(MARK.len())?.starts_with(MARK.as_bytes());
        let is_greymap = matches!(kind, b'2' | b'5');
        let width = read_number(scanner, "the width")?;
        let height = read_number(scanner, "the height")?;
        let size = Heading::of_matrix(Size::new(width, height), scanner.name())?.grid.size();
        let maximum = if is_greymap { read_number(scanner, "the maximum grey value")? } else { 1 };
        if !(1..=u16::MAX.into()).contains(&maximum) {
            return Err(scanner.error("the maximum grey value must be from 1 to 65535"));
        }
        Ok(Self { size, is_greymap, is_binary: matches!(kind, b'4' | b'5'), maximum, is_marked })
    }

    /// Returns the bytes that a pixel of a binary greymap takes.
    fn sample_bytes(&self) -> u64 {
        if self.maximum > 255 { 2 } else { 1 }
    }

    /// Returns the bytes that all pixels of a binary image take.
    fn raster_bytes(&self) -> u128 {
        let Size { width, height } = self.size;
        let row_bytes =
            if self.is_greymap { width * self.sample_bytes() } else { width.div_ceil(8) };
        u128::from(row_bytes) * u128::from(height)
    }

    /// Returns the error message for a binary image that has only `found` bytes of pixels.
    fn describe_cut(&self, found: u128) -> String {
        format!("truncated: {found} of {} raster bytes", self.raster_bytes())
    }

    /// Moves past the one byte of white space that ends the header of a binary image, and checks
    /// that its pixels can follow. The next byte is a pixel, even if it looks like white space.
    /// Returns whether the header ends in CRLF, so that the LF will be read as pixels.
    fn move_to_raster(&self, scanner: &mut Scanner) -> Result<bool> {
        if scanner.is_decoded()? {
            return Err(scanner
                .file_error("this binary image was damaged by saving it as UTF-16 or UTF-8 text"));
        }
        if scanner.peek()? == Some(b'#') {
            scanner.skip_while(|byte| !is_line_end(byte))?;
        }
        if !scanner.peek()?.is_some_and(is_white_space) {
            return Err(scanner.unexpected("expected white space, and then the raster"));
        }
        let ends_in_crlf = scanner.fill(2)?.starts_with(b"\r\n");
        scanner.consume(1);
        match scanner.remaining().map(u128::from) {
            Some(found) if found < self.raster_bytes() => {
                Err(scanner.file_error(self.describe_cut(found)))
            }
            Some(found) if found > self.raster_bytes() && ends_in_crlf => Err(crlf_error(scanner)),
            _ => Ok(ends_in_crlf),
        }
    }
}

/// Returns the error for an image whose pixels were shifted by a CRLF in its header.
fn crlf_error(scanner: &Scanner) -> Error {
    scanner.file_error(
        "its header ends in CRLF, which shifts the picture; write the file in binary mode",
    )
}

/// Returns the size of a binary image. An image of text has none here, because its errors have
/// line numbers, which are found by reading it again.
fn read_size(scanner: &mut Scanner, _: &ReadOptions) -> Result<Option<Size>> {
    let header = ImageHeader::read(scanner)?;
    if !header.is_binary {
        return Ok(None);
    }
    header.move_to_raster(scanner)?;
    Ok(Some(header.size))
}

/// Reads a PBM or PGM image, and gives its live cells to `sink`.
fn read(scanner: &mut Scanner, sink: &mut CellSink, options: &ReadOptions) -> Result<Heading> {
    let header = ImageHeader::read(scanner)?;
    let ImageHeader { size, is_greymap, maximum, is_marked, .. } = header;
    // A set pixel is black in a bitmap, and white in a greymap.
    let colour_of_zero = if is_greymap { LiveColour::Black } else { LiveColour::White };
    let is_zero_alive = options.alive == Some(colour_of_zero);
    let mut heading = Heading::of_matrix(size, scanner.name())?;
    let mut shades = Shades { maximum, white: LiveValue::one_or(maximum), white_pixels: 0 };

    if header.is_binary {
        let ends_in_crlf = header.move_to_raster(scanner)?;
        sink.expect_matrix(&heading)?;
        let describe_cut = |found| header.describe_cut(found);
        let mut raster = Raster::new(scanner, &describe_cut);
        if is_greymap {
            read_greys(&mut raster, sink, &header, &mut shades, is_zero_alive)?;
        } else {
            read_bits(&mut raster, sink, size, is_zero_alive)?;
        }
        if ends_in_crlf && scanner.peek()?.is_some() {
            return Err(crlf_error(scanner));
        }
    } else {
        sink.expect_matrix(&heading)?;
        read_text(scanner, sink, size, is_greymap.then_some(&mut shades), is_zero_alive)?;
        skip_filler(scanner)?;
    }
    scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    match scanner.fill(2)? {
        [] => {}
        [b'P', b'1'..=b'7', ..] => heading.warnings.push("only its first image is read".into()),
        _ => {
            return Err(scanner.file_error(format_args!(
                "there is more data than a {size} image holds; is the size in the header right?"
            )));
        }
    }
    // A file of only 0 and 1, out of a larger maximum, is a matrix of cells and not a picture.
    if options.alive.is_none() && !is_marked && shades.white.get() == Some(shades.maximum) {
        check_white_is_not_background(shades.white_pixels, size)
            .map_err(|fault| scanner.file_error(fault).because(Cause::UnclearColour))?;
    }
    Ok(heading)
}

/// Returns whether Netpbm counts `byte` as white space. Unlike Rust, it counts the vertical tab.
fn is_white_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0B
}

/// Moves past white space and comments, and returns the next byte without consuming it.
fn skip_filler(scanner: &mut Scanner) -> Result<Option<u8>> {
    loop {
        match scanner.skip_while(is_white_space)? {
            Some(b'#') => scanner.skip_line()?,
            next => return Ok(next),
        }
    }
}

/// Reads the next decimal number. `meaning` names it in an error, as in "the width".
fn read_number(scanner: &mut Scanner, meaning: &str) -> Result<u64> {
    skip_filler(scanner)?;
    let digits = scanner.peek_while(|byte| byte.is_ascii_digit())?;
    let length = digits.len();
    match parse(digits) {
        Some(number) => {
            scanner.consume(length);
            Ok(number)
        }
        None if length > 0 => Err(scanner.error(format_args!("{meaning} is too large"))),
        None => Err(scanner.unexpected(format_args!("expected {meaning}"))),
    }
}

/// Tells a greymap's white pixels from its black ones, and counts them. Black is 0, and white is
/// either the maximum or 1.
struct Shades {
    /// The largest grey value, as the header states it.
    maximum: u64,
    /// Which of the two possible values this image uses for white.
    white: LiveValue,
    /// How many of the pixels so far are white.
    white_pixels: u64,
}

impl Shades {
    /// Returns whether `grey` is white. If it is neither black nor white, the error says so in
    /// words, with the pixel's row and column.
    fn is_white(&mut self, grey: u64, Point { x, y }: Point) -> Result<bool, String> {
        if let Some(is_white) = self.white.is_alive(grey) {
            return Ok(is_white);
        }
        Err(format!(
            "grey value {grey} in row {}, column {}: expected 0 (black) or {} (white); threshold \
             the image first",
            y + 1,
            x + 1,
            self.white.get().unwrap_or(self.maximum)
        ))
    }
}

/// Reads pixels that are written as text. With `shades` they are the numbers of a `P2`, and without
/// it they are the digits of a `P1`.
fn read_text(
    scanner: &mut Scanner,
    sink: &mut CellSink,
    size: Size,
    mut shades: Option<&mut Shades>,
    is_zero_alive: bool,
) -> Result<()> {
    let mut packer = CellPacker::new(sink, Point::default());
    for row in 1..=size.height {
        for column in 1..=size.width {
            let is_set = match (skip_filler(scanner)?, &mut shades) {
                (None, _) => {
                    return Err(scanner.file_error(format_args!(
                        "truncated: it ends at row {row}, column {column} of a {size} image"
                    )));
                }
                (Some(_), Some(shades)) => {
                    let grey = read_number(scanner, "a grey value")?;
                    let is_white = shades
                        .is_white(grey, packer.position())
                        .map_err(|reason| scanner.error(reason))?;
                    shades.white_pixels += u64::from(is_white);
                    is_white
                }
                (Some(digit @ (b'0' | b'1')), None) => {
                    scanner.consume(1);
                    digit == b'1'
                }
                (Some(_), None) => return Err(scanner.unexpected("expected 0 or 1")),
            };
            packer.write((is_set != is_zero_alive).into(), 1)?;
        }
        packer.move_to(Point::new(0, row as i64))?;
    }
    Ok(())
}

/// Copies `source` to `target` with the bits of each byte reversed. Images keep the leftmost cell
/// in a byte's highest bit, and boards keep it in the lowest.
pub fn mirror(source: &[u8], target: &mut [u8]) {
    kernel::accelerated(
        #[inline(always)]
        || {
            for (target, source) in target.iter_mut().zip(source) {
                *target = source.reverse_bits();
            }
        },
    );
}

/// Reads the pixels of a `P4` image, which has eight in each byte.
fn read_bits(
    raster: &mut Raster,
    sink: &mut CellSink,
    size: Size,
    is_zero_alive: bool,
) -> Result<()> {
    raster.read_packed_rows(size, sink, |_, _, cells| {
        if is_zero_alive {
            for byte in cells {
                *byte = !*byte;
            }
        }
        Ok(())
    })
}

/// Reads the pixels of a `P5` image, which take one or two bytes each.
fn read_greys(
    raster: &mut Raster,
    sink: &mut CellSink,
    header: &ImageHeader,
    shades: &mut Shades,
    is_zero_alive: bool,
) -> Result<()> {
    let size = header.size;
    let sample_bytes = header.sample_bytes() as usize;
    let mut packer = CellPacker::new(sink, Point::default());
    for row in 1..=size.height {
        for x in (0..size.width).step_by(64) {
            let count = (size.width - x).min(64) as usize;
            let start = packer.position();
            let cells = raster.take(count * sample_bytes, |bytes| {
                if sample_bytes == 1
                    && let Some(white) = shades.white.get()
                    && let Some(cells) = pack_bytes(bytes, white as u8)
                {
                    return Ok(cells);
                }
                (0..).zip(bytes.chunks(sample_bytes)).try_fold(0, |cells, (at, sample)| {
                    let grey = sample.iter().fold(0, |grey, &byte| grey << 8 | u64::from(byte));
                    let is_white = shades.is_white(grey, Point::new(start.x + at, start.y))?;
                    Ok(cells | u64::from(is_white) << at)
                })
            })?;
            let white = cells.map_err(|reason: String| raster.error(reason))?;
            shades.white_pixels += u64::from(white.count_ones());
            let cells = if is_zero_alive { !white & low_bits(count) } else { white };
            packer.write(cells, count as u32)?;
        }
        packer.move_to(Point::new(0, row as i64))?;
    }
    Ok(())
}

/// Starts a binary PBM (`P4`), in which live cells are black.
fn start_bitmap(Size { width, height }: Size, stream: &mut Stream) -> Result<PieceSpeller> {
    stream.write(format!("P4\n{width} {height}\n"))?;
    Ok(Box::new(spell_packed))
}

/// Appends the cells of `piece` to `bytes`, eight to a byte, with the leftmost in the highest bit.
pub fn spell_packed(piece: &RowPiece, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.resize(start + piece.cells.len(), 0);
    mirror(piece.cells, &mut bytes[start..]);
}

/// Writes a binary PGM (`P5`) whose pixels are 0 and 255, or the two-bit codes 0 to 3.
pub fn write_greymap(part: &BoardPart, stream: &mut Stream) -> Result<()> {
    let Size { width, height } = part.area.size();
    let (maximum, alphabet) = match part.next {
        Some(_) => (3, Alphabet::new(|code| [code])),
        None => (u8::MAX, Alphabet::new(|code| [if code == 0 { 0 } else { u8::MAX }])),
    };
    // Some simple readers fail on a comment, so it is written only if lifeband's own reader could
    // otherwise take white for the background.
    let most_white = part.board.info().population;
    let needs_mark = part.next.is_none() && is_background(most_white, part.area.size());
    let mark = if needs_mark { MARK } else { "" };
    stream.write(format!("P5{mark}\n{width} {height}\n{maximum}\n"))?;
    part.for_each_piece(|piece| stream.buffer().map(|bytes| alphabet.spell(&piece, bytes)))
}
