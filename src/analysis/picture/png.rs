//! Writing a picture as a PNG, a piece at a time, so that its size does not affect memory.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::counts::Bins;
use super::counts::bytes_to_draw;
use super::palette::{self, EMPTY, HALO};
use super::{Frame, Transition};
use crate::board::Snapshot;
use crate::context::{Context, Unit};
use crate::error::{IoContext, Result};

/// From this many cells across a pixel, a small object would be one faint dot, so it gets a halo.
const HALO_FROM_SCALE: f64 = 16.0;
const HALO_RADIUS: usize = 4;
/// A larger cluster of live pixels shows by itself, and a halo would only blur it.
const MOST_IN_HALO: usize = 4;
const CHUNK_BYTES: usize = 1 << 18;
/// Each row of a PNG starts by naming its filter. None suits indexed colour best.
const NO_FILTER: u8 = 0;

/// What a picture is of.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Live cells.
    Cells(&'a Snapshot),
    /// Survivals, births and deaths.
    TwoBit(&'a Transition<'a>),
}

impl<'a> Subject<'a> {
    fn boards(self) -> Vec<&'a Snapshot> {
        match self {
            Self::Cells(board) => vec![board],
            Self::TwoBit(transition) => transition.boards().into(),
        }
    }

    fn colours(self) -> Vec<palette::Colour> {
        match self {
            Self::Cells(_) => palette::density_colours(),
            Self::TwoBit(_) => palette::two_bit_colours(),
        }
    }

    /// The index of each bin's colour.
    fn shade(self, bins: &Bins, context: &Context) -> Result<Vec<u8>> {
        match self {
            Self::Cells(board) => {
                Ok(bins.densities(board, context)?.map(palette::density_index).collect())
            }
            Self::TwoBit(transition) => transition.shade(bins, context),
        }
    }
}

/// Draws `subject` into `output`, which messages call `name`.
pub fn write_png(
    subject: Subject,
    frame: &Frame,
    output: impl Write,
    name: &Path,
    context: &Context,
) -> Result<()> {
    let boards = subject.boards();
    let is_distant = frame.cells_per_pixel().iter().any(|&cells| cells >= HALO_FROM_SCALE);
    // A pixel is tinted by one a radius away, and that depends on those a radius further.
    let margin = if is_distant { 2 * HALO_RADIUS as u64 } else { 0 };
    // A count for each board, and as much again for the shades, the bins' widths and the blocks.
    let most_bins = context.memory() / 8 / (boards.len() as u64 + 1);
    let pieces = || {
        frame
            .pieces(most_bins, margin)
            .map(|(columns, rows)| (Bins::under(*frame, &columns, &rows, margin), columns, rows))
    };

    let mut to_read = 0;
    for (bins, ..) in pieces() {
        for board in &boards {
            to_read += bytes_to_draw(board, bins.cells())?;
        }
    }
    let pixels = frame.pixels().width * frame.pixels().height;
    context.monitor().begin("rendering", to_read + pixels, Unit::Bytes);

    let mut png = PngStream::new(output, frame, subject).or_cannot("write", name)?;
    let mut line = Vec::new();
    for (bins, columns, rows) in pieces() {
        let mut shades = subject.shade(&bins, context)?;
        if is_distant && shades.contains(&EMPTY) {
            add_halos(&mut shades, bins.across());
        }
        for y in rows {
            let row = frame.rows.bin_of_pixel(y);
            let shade_at = |x| shades[bins.index(frame.columns.bin_of_pixel(x), row)];
            line.clear();
            line.extend((columns.start == 0).then_some(NO_FILTER));
            line.extend(columns.clone().map(shade_at));
            png.write(&line).or_cannot("write", name)?;
            context.monitor().advance(columns.end - columns.start);
        }
    }
    png.finish().or_cannot("write", name)
}

/// Tints the empty bins around each live one that is nearly alone.
fn add_halos(shades: &mut [u8], across: usize) {
    let down = shades.len() / across;
    let disc_around = |index: usize| {
        let (x, y) = (index % across, index / across);
        (y.saturating_sub(HALO_RADIUS)..(y + HALO_RADIUS + 1).min(down)).flat_map(move |row| {
            let reach = (HALO_RADIUS * (HALO_RADIUS + 1) - row.abs_diff(y).pow(2)).isqrt();
            row * across + x.saturating_sub(reach)..row * across + (x + reach + 1).min(across)
        })
    };
    for index in 0..shades.len() {
        let is_live = |&index: &usize| !matches!(shades[index], EMPTY | HALO);
        if is_live(&index) && disc_around(index).filter(is_live).nth(MOST_IN_HALO).is_none() {
            disc_around(index).for_each(|near| shades[near] = HALO.max(shades[near]));
        }
    }
}

/// An indexed PNG whose rows arrive as a stream of bytes. The `png` crate's own stream would hold
/// three whole rows.
struct PngStream<W: Write> {
    chunks: png::Writer<W>,
    deflate: ZlibEncoder<Vec<u8>>,
}

impl<W: Write> PngStream<W> {
    fn new(output: W, frame: &Frame, subject: Subject) -> io::Result<Self> {
        let size = frame.pixels();
        let mut encoder = png::Encoder::new(output, size.width as u32, size.height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(subject.colours().concat());
        // Densities are mostly noise, on which a longer search for repeats is wasted.
        let level = Compression::new(if frame.shows_every_cell() { 6 } else { 2 });
        let chunks = encoder.write_header().map_err(into_io_error)?;
        Ok(Self { chunks, deflate: ZlibEncoder::new(Vec::new(), level) })
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.deflate.write_all(bytes)?;
        if self.deflate.get_ref().len() >= CHUNK_BYTES { self.write_chunk() } else { Ok(()) }
    }

    fn finish(mut self) -> io::Result<()> {
        self.deflate.try_finish()?;
        self.write_chunk()?;
        self.chunks.finish().map_err(into_io_error)
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        let deflated = std::mem::take(self.deflate.get_mut());
        self.chunks.write_chunk(png::chunk::IDAT, &deflated).map_err(into_io_error)
    }
}

/// Keeps the cause of a failed write, which the crate's own conversion turns into text.
fn into_io_error(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(cause) => cause,
        other => io::Error::other(other),
    }
}
