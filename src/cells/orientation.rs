//! The eight ways to turn and mirror a square.

use crate::cells::{Point, Rect, Size};

/// One way to turn or mirror a pattern, as it is seen with y growing downwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turn {
    /// By 90 degrees clockwise.
    Quarter,
    /// By 180 degrees.
    Half,
    /// By 270 degrees clockwise.
    ThreeQuarters,
    /// Left and right swap.
    FlipX,
    /// Top and bottom swap.
    FlipY,
}

impl From<Turn> for Orientation {
    /// Expresses a turn or a mirroring as a swap of the axes and a reversal of each.
    fn from(turn: Turn) -> Self {
        Self {
            swaps_axes: matches!(turn, Turn::Quarter | Turn::ThreeQuarters),
            reverses_x: matches!(turn, Turn::Quarter | Turn::Half | Turn::FlipX),
            reverses_y: matches!(turn, Turn::ThreeQuarters | Turn::Half | Turn::FlipY),
        }
    }
}

/// One of the eight ways to turn or mirror. First the axes may swap, and then each may be reversed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    pub swaps_axes: bool,
    pub reverses_x: bool,
    pub reverses_y: bool,
}

impl Orientation {
    /// Lists all eight orientations, starting with the upright one.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(|way| Self {
            swaps_axes: way & 4 != 0,
            reverses_x: way & 2 != 0,
            reverses_y: way & 1 != 0,
        })
    }

    /// Returns whether this orientation leaves every cell in place.
    #[inline]
    pub fn is_upright(self) -> bool {
        self == Self::default()
    }

    /// Returns the orientation that undoes this one.
    pub fn inverse(self) -> Self {
        if self.swaps_axes {
            Self { reverses_x: self.reverses_y, reverses_y: self.reverses_x, ..self }
        } else {
            self
        }
    }

    /// Returns the orientation that applies this one and then `next`.
    pub fn then(self, next: Self) -> Self {
        let Point { x, y } = next.apply(self.apply(Point::new(1, 1)));
        Self {
            swaps_axes: self.swaps_axes != next.swaps_axes,
            reverses_x: x < 0,
            reverses_y: y < 0,
        }
    }

    /// Returns the size that a rectangle has once it is turned.
    #[inline]
    pub fn size_of(self, size: Size) -> Size {
        if self.swaps_axes { Size::new(size.height, size.width) } else { size }
    }

    /// Returns where a cell goes when the plane is turned about cell 0,0.
    pub fn apply(self, cell: Point) -> Point {
        let (x, y) = if self.swaps_axes { (cell.y, cell.x) } else { (cell.x, cell.y) };
        Point::new(if self.reverses_x { -x } else { x }, if self.reverses_y { -y } else { y })
    }
}

/// A rigid movement of cells: a turn about cell 0,0, followed by a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Motion {
    pub orientation: Orientation,
    pub shift: Point,
}

impl Motion {
    /// Returns the motion that turns `area` and puts the top-left of the result at `corner`.
    pub fn taking(area: Rect, orientation: Orientation, corner: Point) -> Self {
        let turn = Self { orientation, shift: Point::default() };
        let turned = turn.apply(area);
        turn.shifted(corner.x - turned.x, corner.y - turned.y)
    }

    /// Returns the motion that applies this one and then `next`.
    pub fn then(self, next: Self) -> Self {
        let orientation = self.orientation.then(next.orientation);
        let shift = next.orientation.apply(self.shift);
        Self { orientation, shift }.shifted(next.shift.x, next.shift.y)
    }

    /// Returns this motion followed by a further shift.
    pub fn shifted(self, dx: i64, dy: i64) -> Self {
        Self { shift: Point::new(self.shift.x + dx, self.shift.y + dy), ..self }
    }

    /// Returns the motion that undoes this one.
    pub fn inverse(self) -> Self {
        let orientation = self.orientation.inverse();
        Self { orientation, shift: orientation.apply(Point::new(-self.shift.x, -self.shift.y)) }
    }

    /// Returns the rectangle that the cells of `area` move to.
    pub fn apply(self, area: Rect) -> Rect {
        let Self { orientation, shift } = self;
        let corner = orientation.apply(area.corner());
        let size = orientation.size_of(area.size());
        // Along a reversed axis, the old corner has become the far end of the rectangle.
        let back = |is_reversed, side: u64| if is_reversed { side as i64 - 1 } else { 0 };
        Rect::at(corner, size).shifted(
            shift.x - back(orientation.reverses_x, size.width),
            shift.y - back(orientation.reverses_y, size.height),
        )
    }
}
