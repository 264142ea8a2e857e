//! The eight ways to turn and mirror a square.

use crate::geometry::Point;

/// First the axes may swap, and then each may be reversed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    pub swaps_axes: bool,
    pub reverses_x: bool,
    pub reverses_y: bool,
}

impl Orientation {
    /// The one that changes nothing comes first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(|way| Self {
            swaps_axes: way & 4 != 0,
            reverses_x: way & 2 != 0,
            reverses_y: way & 1 != 0,
        })
    }

    /// Where it takes a cell, if cell 0,0 stays in place.
    pub fn apply(self, cell: Point) -> Point {
        let (x, y) = if self.swaps_axes { (cell.y, cell.x) } else { (cell.x, cell.y) };
        Point::new(if self.reverses_x { -x } else { x }, if self.reverses_y { -y } else { y })
    }
}
