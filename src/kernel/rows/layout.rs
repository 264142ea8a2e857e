//! Maps an area of any shape onto a tile, whose rows are always 1024 cells wide. The sheet or
//! packed rows that the area comes from are called the *source*.
//!
//! An area of about that width keeps its rows as they are. Any other area is cut into equal
//! rectangles called *panels*, which are rearranged to fill the tile's rows:
//!
//! ```text
//! a narrow area     its tile          a wide area      its tile
//!     +---+         +---+---+         +-----+-----+    +-----+
//!     | 0 |         | 0 | 1 |         |  0  |  1  |    |  0  |
//!     | 1 |         +---+---+         +-----+-----+    |  1  |
//!     +---+                                            +-----+
//! ```

use std::ops::Range;

use super::half::{ColumnHalf, PARTS, WIDTH};
use crate::cells::{Point, Rect, Size};
use crate::kernel::{STRIP_WIDTH, strips_over};

/// The number of columns of a tile that 16 bytes of even columns and 16 bytes of odd ones cover
/// together. An area is never cut into narrower pieces ([`Panel`]s) than this.
pub const PART_WIDTH: usize = WIDTH / PARTS;
/// The pieces into which an area is cut to fit a tile have a multiple of this many rows. That many
/// rows of a strip fill one cache line.
pub const ROW_MULTIPLE: usize = 32;

/// How an area is cut into equal rectangles, called panels, which are rearranged to fill a tile
/// that is always 1024 cells wide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PanelLayout {
    /// The top-left cell of the first rectangle, in the sheet or packed rows that the cells come
    /// from. It lies on a strip's left edge.
    corner: Point,
    pub panel_width: usize,
    pub panel_height: usize,
    panel_count: usize,
}

/// One of the rectangles into which an area is cut to fit a tile. `source` is its place in the
/// sheet or packed rows that it comes from, and `in_tile` is the place of its top-left cell in the
/// tile.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub source: Rect,
    pub in_tile: Point,
}

/// A range of a tile's rows, with the rectangles of cells ([`Panel`]s) that lie side by side in it
/// and fill its height.
pub struct Tier {
    pub rows: Range<usize>,
    pub panels: Vec<Panel>,
}

impl PanelLayout {
    /// Decides how to cut `area` into equal rectangles (panels) that fill a tile 1024 cells wide.
    /// `area` must have no negative coordinate.
    pub fn of(area: Rect) -> Self {
        let strips = strips_over(area);
        let width = strips.len() * STRIP_WIDTH;
        let panel_width = width.next_power_of_two().clamp(PART_WIDTH, WIDTH);
        let side_by_side = WIDTH / panel_width;
        let height = area.height as usize;
        let panel_height = height.div_ceil(side_by_side).max(1).next_multiple_of(ROW_MULTIPLE);

        // Rows are quicker to copy if the pieces that fill the tile start where the strips' cache
        // lines do.
        let spare_rows = side_by_side * panel_height - height;
        let rise = area.y as usize % ROW_MULTIPLE;
        let top = if rise <= spare_rows { area.y - rise as i64 } else { area.y };
        Self {
            corner: Point::new((strips.start * STRIP_WIDTH) as i64, top),
            panel_width,
            panel_height,
            panel_count: side_by_side.max(width.div_ceil(WIDTH)),
        }
    }

    /// Returns whether the rectangle of cells that this layout places is narrower than a tile, so
    /// that it is cut into pieces that lie side by side there.
    pub fn is_narrow(&self) -> bool {
        self.panel_width < WIDTH
    }

    /// Returns whether the rectangle of cells that this layout places is wider than a tile, so that
    /// it is cut into pieces that lie one below another there.
    pub fn is_wide(&self) -> bool {
        !self.is_narrow() && self.panel_count > 1
    }

    /// Returns the number of rows in the tile.
    pub fn rows(&self) -> usize {
        if self.is_wide() { self.panel_count * self.panel_height } else { self.panel_height }
    }

    /// Returns the bytes that one copy of the tile's cells takes.
    pub fn plane_bytes(&self) -> usize {
        2 * ColumnHalf::bytes_for(self.rows())
    }

    /// Returns the rectangle of the sheet or packed rows that the tile holds, which may be larger
    /// than the one that this layout was made for.
    pub fn source(&self) -> Rect {
        self.panels().map(|panel| panel.source).fold(Rect::default(), Rect::union)
    }

    /// Lists the pieces ([`Panel`]s) into which this layout cuts a tile's cells, from the top down.
    /// Pieces that lie side by side in the tile are grouped together.
    pub fn tiers(&self) -> Vec<Tier> {
        if self.is_narrow() {
            return vec![Tier { rows: 0..self.panel_height, panels: self.panels().collect() }];
        }
        self.panels().map(|panel| Tier { rows: panel.rows(), panels: vec![panel] }).collect()
    }

    /// Lists the rectangles into which this layout cuts the cells that a tile steps, each with its
    /// place in the tile.
    pub fn panels(&self) -> impl Iterator<Item = Panel> + use<> {
        let (width, height) = (self.panel_width as i64, self.panel_height as i64);
        let first = Rect::at(self.corner, Size::new(width as u64, height as u64));
        let is_narrow = self.is_narrow();
        (0..self.panel_count as i64).map(move |index| {
            let (across, down) = (index * width, index * height);
            if is_narrow {
                Panel { source: first.shifted(0, down), in_tile: Point::new(across, 0) }
            } else {
                Panel { source: first.shifted(across, 0), in_tile: Point::new(0, down) }
            }
        })
    }
}

impl Panel {
    /// Crops this piece of a tile to the cells that come from `area` of the sheet or packed rows.
    /// Returns `None` if there are none.
    pub fn within(self, area: Rect) -> Option<Self> {
        let source = self.source.intersection(area)?;
        let in_tile = Point::new(
            self.in_tile.x + source.x - self.source.x,
            self.in_tile.y + source.y - self.source.y,
        );
        Some(Self { source, in_tile })
    }

    /// Returns the rows of the tile that this piece of its cells occupies.
    pub fn rows(&self) -> Range<usize> {
        let top = self.in_tile.y as usize;
        top..top + self.source.height as usize
    }
}
