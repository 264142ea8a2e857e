//! Which cells each pixel of a picture stands for.

use std::ops::Range;

use crate::cells::{Rect, Size};

/// The longer side, in pixels, of a picture whose width was not chosen.
const USUAL_SIDE: u64 = 1024;
/// A view up to this many cells across gets a pixel for each cell, even though the picture is then
/// larger than usual.
const MOST_UNSHRUNK: u64 = 2048;
/// The size of the largest picture whose width was not chosen.
pub const LARGEST_USUAL_SIZE: Size = Size { width: MOST_UNSHRUNK, height: MOST_UNSHRUNK };
/// The most pixels across a cell, in a picture whose width was not chosen.
const MOST_PIXELS_PER_CELL: u64 = 32;
/// A thin board is stretched to this many pixels across, so that there is something to see.
const THINNEST: u64 = 16;
/// The longest side, in pixels, that the PNG format allows.
const MAX_PNG_SIDE: u64 = i32::MAX as u64;
/// The most pixels in a picture, and the most squares in a density map.
const MAX_PIXELS: u64 = 1 << 36;
/// The most groups of cells (bins) to count and colour at a time. Larger pieces of a picture are no
/// faster.
const MOST_PIECE_BINS: u64 = 1 << 22;

/// One direction of a picture. Its cells are divided into *bins*, each of which gets one colour or
/// one count. Zoomed out, a bin is a pixel; zoomed in, it is a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameAxis {
    /// The coordinate of the first cell.
    start: i64,
    /// The length in cells.
    cells: u64,
    /// The length in pixels.
    pixels: u64,
    /// The number of cells in every bin but the last. If it is `None`, the bins are as even as
    /// possible.
    pitch: Option<u64>,
}

impl FrameAxis {
    /// Spreads `cells` as evenly as possible over `pixels`.
    fn even(start: i64, cells: u64, pixels: u64) -> Self {
        Self { start, cells, pixels, pitch: None }
    }

    /// Gives a pixel to every `pitch` cells. The last pixel may have fewer.
    fn pitched(start: i64, cells: u64, pitch: u64) -> Self {
        Self { start, cells, pixels: cells.div_ceil(pitch), pitch: Some(pitch) }
    }

    /// Returns the number of separately coloured groups of cells (bins) along the axis. That is one
    /// for each pixel when zoomed out, and one for each cell when zoomed in.
    pub fn bins(self) -> u64 {
        self.cells.min(self.pixels)
    }

    /// Returns the first cell of a `bin`. The bin after the last starts at the end of the axis.
    pub fn bin_start(self, bin: u64) -> i64 {
        let before = match self.pitch {
            Some(pitch) => (u128::from(bin) * u128::from(pitch)).min(self.cells.into()),
            None => (u128::from(bin) * u128::from(self.cells)).div_ceil(self.bins().into()),
        };
        self.start + before as i64
    }

    /// Returns the number of the bin that holds `cell`.
    pub fn bin_of_cell(self, cell: i64) -> u64 {
        let before = (cell - self.start) as u64;
        match self.pitch {
            Some(pitch) => before / pitch,
            None => (u128::from(before) * u128::from(self.bins()) / u128::from(self.cells)) as u64,
        }
    }

    /// Returns the number of the bin that `pixel` shows.
    pub fn bin_of_pixel(self, pixel: u64) -> u64 {
        if self.pixels <= self.cells { pixel } else { pixel * self.cells / self.pixels }
    }

    /// Returns the groups of cells (bins) that `pixels` show, and up to `margin` more on either
    /// side.
    pub fn bins_of(self, pixels: &Range<u64>, margin: u64) -> Range<u64> {
        let (first, last) = (self.bin_of_pixel(pixels.start), self.bin_of_pixel(pixels.end - 1));
        first.saturating_sub(margin)..(last + 1 + margin).min(self.bins())
    }

    /// Cuts a range of `cells` at the sides of bins, and gives each piece with its bin's number.
    pub fn divide(self, cells: Range<i64>) -> impl Iterator<Item = (u64, Range<i64>)> {
        let mut start = cells.start;
        (self.bin_of_cell(start)..=self.bin_of_cell(cells.end - 1)).map(move |bin| {
            let end = self.bin_start(bin + 1).min(cells.end);
            (bin, std::mem::replace(&mut start, end)..end)
        })
    }
}

/// A rectangle of cells, and the size of the picture that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The horizontal axis, from left to right.
    pub columns: FrameAxis,
    /// The vertical axis, from top to bottom.
    pub rows: FrameAxis,
}

impl Frame {
    /// Spreads `view` evenly over a picture of the size `pixels`. Neither may be empty.
    pub fn new(view: Rect, pixels: Size) -> Self {
        Self {
            columns: FrameAxis::even(view.x, view.width, pixels.width),
            rows: FrameAxis::even(view.y, view.height, pixels.height),
        }
    }

    /// Returns a frame with a pixel for each square of `side` cells, counted from the top-left. The
    /// squares on the right and at the bottom may be cut short. An empty view becomes one dead
    /// cell.
    pub fn for_map(view: Rect, side: u64) -> Result<Self, String> {
        if side == 0 {
            return Err("the squares of a density map must be at least 1 cell across".into());
        }
        let frame = Self {
            columns: FrameAxis::pitched(view.x, view.width.max(1), side),
            rows: FrameAxis::pitched(view.y, view.height.max(1), side),
        };
        let size = frame.pixels();
        if size.width.saturating_mul(size.height) > MAX_PIXELS {
            return Err(format!(
                "a density map of {size} squares is too large: the limit is 2^36 in all; use \
                 larger squares, or a smaller rectangle"
            ));
        }
        Ok(frame)
    }

    /// Returns a frame that is exactly `width` pixels wide or, without a width, has a whole-number
    /// scale that suits a screen. An empty view becomes one dead cell. The error says what limit
    /// the picture would pass.
    pub fn for_png(view: Rect, width: Option<u32>) -> Result<Self, String> {
        let view = Rect { width: view.width.max(1), height: view.height.max(1), ..view };
        let width = match width {
            None => return Ok(Self::new(view, usual_size(view.size()))),
            Some(0) => return Err("a picture must be at least 1 pixel wide".into()),
            Some(width) => u64::from(width),
        };
        let across = u128::from(view.width);
        let height = ((u128::from(view.height) * u128::from(width) + across / 2) / across).max(1);
        let longer_side = height.max(width.into());
        if longer_side > MAX_PNG_SIDE.into() || height * u128::from(width) > MAX_PIXELS.into() {
            return Err(format!(
                "a picture of {width}x{height} pixels is too large: the limits are 2^31 - 1 on a \
                 side and 2^36 in all; use a smaller width or rectangle"
            ));
        }
        Ok(Self::new(view, Size::new(width, height as u64)))
    }

    /// Returns the cells that the picture shows.
    pub fn view(&self) -> Rect {
        Rect::new(self.columns.start, self.rows.start, self.columns.cells, self.rows.cells)
    }

    /// Returns the size of the picture.
    pub fn pixels(&self) -> Size {
        Size::new(self.columns.pixels, self.rows.pixels)
    }

    /// Cuts the picture into pieces that fit in memory, and returns the columns and rows of pixels
    /// of each in reading order. A piece is several whole rows, or part of one row. `most_bins`
    /// limits the separately counted groups of cells (bins) in a piece. Even with `margin` more
    /// bins on every side, no piece has many more than that.
    pub fn pieces(
        &self,
        most_bins: u64,
        margin: u64,
    ) -> impl Iterator<Item = (Range<u64>, Range<u64>)> + use<> {
        let size = self.pixels();
        let most_bins = most_bins.min(MOST_PIECE_BINS);
        let across = size.width.min(most_bins / (2 * margin + 2));
        let down = if across < size.width { 1 } else { most_bins / across - 2 * margin };
        let cut = |side: u64, step: u64| {
            (0..side).step_by(step as usize).map(move |start| start..(start + step).min(side))
        };
        cut(size.height, down).flat_map(move |rows| {
            cut(size.width, across).map(move |columns| (columns, rows.clone()))
        })
    }

    /// Returns whether every cell has at least one pixel of its own.
    pub fn shows_every_cell(&self) -> bool {
        [self.columns, self.rows].iter().all(|axis| axis.pixels >= axis.cells)
    }

    /// Returns the cells per pixel, across and down. Both are below 1 when zoomed in.
    pub fn cells_per_pixel(&self) -> [f64; 2] {
        [self.columns, self.rows].map(|axis| axis.cells as f64 / axis.pixels as f64)
    }

    /// Returns the size of one pixel in cells as text, such as `64x64`.
    pub fn pixel_in_cells(&self) -> String {
        let [across, down] = self.cells_per_pixel().map(|side| (side * 10.0).round() / 10.0);
        format!("{across}x{down}")
    }
}

/// Returns the size of a picture of `cells` whose width was not chosen. The scale is a whole number
/// of pixels per cell, or of cells per pixel.
fn usual_size(cells: Size) -> Size {
    let longer_side = cells.width.max(cells.height);
    let pixels = |side: u64| {
        if longer_side <= MOST_UNSHRUNK {
            side * (USUAL_SIDE / longer_side).clamp(1, MOST_PIXELS_PER_CELL)
        } else {
            side.div_ceil(longer_side.div_ceil(USUAL_SIDE)).max(side.min(THINNEST))
        }
    };
    Size::new(pixels(cells.width), pixels(cells.height))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_divide_the_cells_evenly_and_agree_both_ways() {
        for (cells, pixels) in [(1, 1), (7, 3), (100, 99), (64, 8), (5, 17), (1000, 1)] {
            let axis = FrameAxis::even(-9, cells, pixels);
            let bins: Vec<_> = axis.divide(-9..cells as i64 - 9).collect();
            assert_eq!(bins.len() as u64, cells.min(pixels));
            for (bin, stretch) in bins {
                assert!((stretch.clone().count() as u64).abs_diff(cells / axis.bins()) <= 1);
                assert!(stretch.into_iter().all(|cell| axis.bin_of_cell(cell) == bin));
            }
            assert_eq!(axis.bins_of(&(0..pixels), 3), 0..axis.bins());
        }
    }

    #[test]
    fn the_usual_size_has_a_whole_scale() {
        let size = |width, height| usual_size(Size::new(width, height)).to_string();
        assert_eq!(size(3, 3), "96x96");
        assert_eq!(size(100, 30), "1000x300");
        assert_eq!(size(1920, 1080), "1920x1080");
        assert_eq!(size(65536, 32768), "1024x512");
        assert_eq!(size(131, 9_000_001), "16x1024");
    }
}
