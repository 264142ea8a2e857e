//! Turns the shades of bins into rows of pixels, a piece at a time.

use std::ops::Range;

use super::Frame;
use super::counts::Bins;
use super::palette::{EMPTY, GLOW};
use crate::context::Context;
use crate::error::Result;

/// From this many cells across a pixel, a small object would be one faint dot. So it gets a glow: a
/// tinted disc of the empty pixels around it.
const GLOW_FROM_SCALE: f64 = 16.0;
/// The radius of a glow, in bins.
const GLOW_RADIUS: usize = 4;
/// The most live bins that a glow's disc may hold. A larger cluster shows by itself, and a glow
/// would only blur it.
const MOST_IN_GLOW: usize = 4;

/// Paints a frame in pieces that fit in the memory budget.
pub struct Painter {
    frame: Frame,
    has_glows: bool,
    /// The most bins in one piece.
    most_bins: u64,
}

impl Painter {
    /// Prepares to paint a picture that needs `counts` 8-byte numbers in memory to shade each bin.
    pub fn new(frame: Frame, counts: u64, context: &Context) -> Self {
        let has_glows = frame.cells_per_pixel().iter().any(|&cells| cells >= GLOW_FROM_SCALE);
        // The room of one more count is left for the shades, the bins' widths and the blocks.
        Self { frame, has_glows, most_bins: context.memory() / 8 / (counts + 1) }
    }

    /// Returns the bins of each piece, with its columns and rows of pixels.
    pub fn pieces(&self) -> impl Iterator<Item = (Bins, Range<u64>, Range<u64>)> {
        // A bin is tinted by a live bin up to one radius away, and whether that bin glows depends
        // on those one radius further.
        let margin = if self.has_glows { 2 * GLOW_RADIUS as u64 } else { 0 };
        self.frame.pieces(self.most_bins, margin).map(move |(columns, rows)| {
            (Bins::under(self.frame, &columns, &rows, margin), columns, rows)
        })
    }

    /// Calls `shade` for the bins of each piece, and gives `take` the shades of the pixels in
    /// reading order. Each call has a row or part of one, and the column of its first pixel.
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
                add_glows(&mut shades, bins.across());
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

/// Tints the empty bins around each live bin that is nearly alone. Each row of `shades` has
/// `across` bins.
fn add_glows(shades: &mut [u8], across: usize) {
    let down = shades.len() / across;
    let disc_around = |index: usize| {
        let (x, y) = (index % across, index / across);
        (y.saturating_sub(GLOW_RADIUS)..(y + GLOW_RADIUS + 1).min(down)).flat_map(move |row| {
            let reach = (GLOW_RADIUS * (GLOW_RADIUS + 1) - row.abs_diff(y).pow(2)).isqrt();
            row * across + x.saturating_sub(reach)..row * across + (x + reach + 1).min(across)
        })
    };
    for index in 0..shades.len() {
        let is_live = |&index: &usize| !matches!(shades[index], EMPTY | GLOW);
        if is_live(&index) && disc_around(index).filter(is_live).nth(MOST_IN_GLOW).is_none() {
            for near in disc_around(index) {
                shades[near] = GLOW.max(shades[near]);
            }
        }
    }
}
