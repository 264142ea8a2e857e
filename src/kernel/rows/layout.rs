//! Where the cells of an area lie in a tile, whose rows are always 1024 cells wide.
//!
//! An area of about that width keeps its rows as they are. Any other is cut into *panels*:
//!
//! ```text
//! a narrow area     its tile          a wide area      its tile
//!     +---+         +---+---+         +-----+-----+    +-----+
//!     | 0 |         | 0 | 1 |         |  0  |  1  |    |  0  |
//!     | 1 |         +---+---+         +-----+-----+    |  1  |
//!     +---+                                            +-----+
//! ```

use std::ops::Range;

use super::plane::{PARTS, WIDTH};
use crate::cells::{Point, Rect, Size};
use crate::kernel::{STRIP_WIDTH, strips_over};

/// The columns that a part of a line stands for, with the same part of the other plane.
pub const PART_WIDTH: usize = WIDTH / PARTS;
/// A panel's height is a multiple of this: the rows in a cache line of a strip.
pub const ROW_MULTIPLE: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The top-left of the first panel in the source. It starts a strip.
    corner: Point,
    pub panel_width: usize,
    pub panel_height: usize,
    panel_count: usize,
}

/// A rectangle of the source, and its place in the tile.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub source: Rect,
    pub in_tile: Point,
}

/// Panels that lie side by side, or one that is alone in its rows.
pub struct Tier {
    pub rows: Range<usize>,
    pub panels: Vec<Panel>,
}

impl Layout {
    /// For an area that has no negative coordinate.
    pub fn of(area: Rect) -> Self {
        let strips = strips_over(area);
        let width = strips.len() * STRIP_WIDTH;
        let panel_width = width.next_power_of_two().clamp(PART_WIDTH, WIDTH);
        let side_by_side = WIDTH / panel_width;
        let height = area.height as usize;
        let panel_height = height.div_ceil(side_by_side).max(1).next_multiple_of(ROW_MULTIPLE);

        // Rows are quicker to copy if the panels start where the strips' cache lines do.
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

    /// Whether its panels lie side by side.
    pub fn is_narrow(&self) -> bool {
        self.panel_width < WIDTH
    }

    /// Whether its panels lie one below another.
    pub fn is_wide(&self) -> bool {
        !self.is_narrow() && self.panel_count > 1
    }

    /// The rows of the tile.
    pub fn rows(&self) -> usize {
        if self.is_wide() { self.panel_count * self.panel_height } else { self.panel_height }
    }

    /// All that the tile holds of the source, which may be more than was asked for.
    pub fn source(&self) -> Rect {
        self.panels().map(|panel| panel.source).fold(Rect::default(), Rect::union)
    }

    /// The rows of the tile, in stretches of one panel's height, each with the panels that share it.
    pub fn tiers(&self) -> Vec<Tier> {
        if self.is_narrow() {
            return vec![Tier { rows: 0..self.panel_height, panels: self.panels().collect() }];
        }
        self.panels().map(|panel| Tier { rows: panel.rows(), panels: vec![panel] }).collect()
    }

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
    /// The part of it that comes from `area` of the source.
    pub fn within(self, area: Rect) -> Option<Self> {
        let source = self.source.intersection(area)?;
        let in_tile = Point::new(
            self.in_tile.x + source.x - self.source.x,
            self.in_tile.y + source.y - self.source.y,
        );
        Some(Self { source, in_tile })
    }

    /// The rows of the tile that it takes.
    pub fn rows(&self) -> Range<usize> {
        let top = self.in_tile.y as usize;
        top..top + self.source.height as usize
    }
}
