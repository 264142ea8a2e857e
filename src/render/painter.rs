//! Turns the colours of groups of cells into rows of pixels, a piece at a time. Such a group is a
//! *bin*, and the index of its colour in the palette is its *shade*.

use std::ops::Range;

use super::Frame;
use super::counts::Bins;
use super::palette::{EMPTY, GLOW};
use crate::context::Context;
use crate::error::Result;

/// From this many cells across a pixel, a small object would be one faint dot. So it gets a glow: a
/// tinted disc of the empty pixels around it.
const GLOW_FROM_SCALE: f64 = 16.0;
/// The radius of the tinted disc around a small object, in pixels (or in cells, along an axis that
/// is zoomed in).
const GLOW_RADIUS: usize = 4;
/// The most live pixels that may lie in the tinted disc around a small object. A larger cluster
/// shows by itself, and tinting would only blur it.
const MOST_IN_GLOW: usize = 4;

/// Which shades of a palette are glows, and which of them goes round an object.
#[derive(Clone, Copy)]
pub struct Glows {
    /// The shades from [`GLOW`] to this one are glows. Where two meet, the later one shows.
    pub last: u8,
    /// Returns the glow for a pixel of the given shade.
    pub around: fn(u8) -> u8,
}

impl Glows {
    /// The glows of a palette that has the same one for every object.
    pub const PLAIN: Self = Self { last: GLOW, around: |_| GLOW };

    /// Returns whether `frame` is zoomed out far enough for small objects to get a glow.
    pub fn appear_in(frame: Frame) -> bool {
        frame.cells_per_pixel().iter().any(|&cells| cells >= GLOW_FROM_SCALE)
    }
}

/// Paints a frame in pieces that fit in the memory budget.
pub struct Painter {
    frame: Frame,
    has_glows: bool,
    glows: Glows,
    /// The most bins in one piece.
    most_bins: u64,
}

impl Painter {
    /// Prepares to paint a picture within the memory budget. Finding the colour of one pixel (or of
    /// one cell, when zoomed in) takes `counts` 8-byte numbers in memory.
    pub fn new(frame: Frame, counts: u64, context: &Context) -> Self {
        let has_glows = Glows::appear_in(frame);
        // The room of one more count is left for the colour indices, the widths of the bins (the
        // cells under each pixel) and the blocks.
        let most_bins = context.memory() / 8 / (counts + 1);
        Self { frame, has_glows, glows: Glows::PLAIN, most_bins }
    }

    /// Sets the glows, for a palette that has more than one.
    #[cfg(feature = "viewer")]
    pub fn with_glows(self, glows: Glows) -> Self {
        Self { glows, ..self }
    }

    /// Lists the pieces in which the picture is painted. Each is the groups of cells (bins) to
    /// count, and the columns and rows of pixels that they colour.
    pub fn pieces(&self) -> impl Iterator<Item = (Bins, Range<u64>, Range<u64>)> {
        // A bin is tinted by a live bin up to one radius away, and whether that bin glows depends
        // on those one radius further.
        let margin = if self.has_glows { 2 * GLOW_RADIUS as u64 } else { 0 };
        self.frame.pieces(self.most_bins, margin).map(move |(columns, rows)| {
            (Bins::under(self.frame, &columns, &rows, margin), columns, rows)
        })
    }

    /// Paints the whole picture, a piece at a time. `shade` returns the palette index for each
    /// group of cells (bin) in a piece. `take` receives the palette indexes of the pixels in
    /// reading order, a row or part of one at a time, with the column of its first pixel.
    pub fn paint(
        &self,
        shade: impl Fn(&Bins) -> Result<Vec<u8>>,
        mut take: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let frame = &self.frame;
        let mut line = Vec::new();
        for (bins, columns, rows) in self.pieces() {
            let mut shades = shade(&bins)?;
            if self.has_glows && shades.contains(&EMPTY) {
                add_glows(&mut shades, bins.across(), self.glows);
            }
            for y in rows {
                let row = frame.rows.bin_of_pixel(y);
                let shade_at = |x| shades[bins.index(frame.columns.bin_of_pixel(x), row)];
                line.clear();
                line.extend(columns.clone().map(shade_at));
                take(columns.start, &line)?;
            }
        }
        Ok(())
    }
}

/// Makes small objects visible in a picture that is zoomed far out, by tinting the empty pixels
/// around each live pixel that is nearly alone. `shades` holds palette indexes, `across` in each
/// row.
fn add_glows(shades: &mut [u8], across: usize, glows: Glows) {
    let down = shades.len() / across;
    let disc_around = |index: usize| {
        let (x, y) = (index % across, index / across);
        (y.saturating_sub(GLOW_RADIUS)..(y + GLOW_RADIUS + 1).min(down)).flat_map(move |row| {
            let reach = (GLOW_RADIUS * (GLOW_RADIUS + 1) - row.abs_diff(y).pow(2)).isqrt();
            row * across + x.saturating_sub(reach)..row * across + (x + reach + 1).min(across)
        })
    };
    for index in 0..shades.len() {
        let is_live = |&index: &usize| shades[index] > glows.last;
        if is_live(&index) && disc_around(index).filter(is_live).nth(MOST_IN_GLOW).is_none() {
            let glow = (glows.around)(shades[index]);
            for near in disc_around(index) {
                shades[near] = glow.max(shades[near]);
            }
        }
    }
}
