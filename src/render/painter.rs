//! From the shades of bins to rows of pixels, a piece at a time.

use std::ops::Range;

use super::Frame;
use super::counts::Bins;
use super::palette::{EMPTY, HALO};
use crate::context::Context;
use crate::error::Result;

/// From this many cells across a pixel, a small object would be one faint dot, so it gets a halo.
const HALO_FROM_SCALE: f64 = 16.0;
const HALO_RADIUS: usize = 4;
/// A larger cluster of live pixels shows by itself, and a halo would only blur it.
const MOST_IN_HALO: usize = 4;

/// A frame, cut into pieces that fit in memory.
pub struct Painter {
    frame: Frame,
    has_halos: bool,
    most_bins: u64,
}

impl Painter {
    /// For a picture that takes `counts` numbers to shade a bin.
    pub fn new(frame: Frame, counts: u64, context: &Context) -> Self {
        let has_halos = frame.cells_per_pixel().iter().any(|&cells| cells >= HALO_FROM_SCALE);
        // One count's worth more is for the shades, the bins' widths and the blocks.
        Self { frame, has_halos, most_bins: context.memory() / 8 / (counts + 1) }
    }

    /// The bins of each piece, and its columns and rows of pixels.
    pub fn pieces(&self) -> impl Iterator<Item = (Bins, Range<u64>, Range<u64>)> {
        // A pixel is tinted by one a radius away, and that depends on those a radius further.
        let margin = if self.has_halos { 2 * HALO_RADIUS as u64 } else { 0 };
        self.frame.pieces(self.most_bins, margin).map(move |(columns, rows)| {
            (Bins::under(self.frame, &columns, &rows, margin), columns, rows)
        })
    }

    /// Gives `take` the shades of the pixels in reading order, a row or part of one at a time, with
    /// the column of the first.
    pub fn paint(
        &self,
        shade: impl Fn(&Bins) -> Result<Vec<u8>>,
        mut take: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (frame, mut line) = (&self.frame, Vec::new());
        for (bins, columns, rows) in self.pieces() {
            let mut shades = shade(&bins)?;
            if self.has_halos && shades.contains(&EMPTY) {
                add_halos(&mut shades, bins.across());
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
