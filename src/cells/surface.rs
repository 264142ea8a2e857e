//! The grids that Golly names with a suffix such as `:K30*+1,20`: their kinds, limits and spelling.

use std::fmt::{self, Display};

use crate::cells::{Edge, Point, Rect, Size};

/// One of the two directions of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
}

/// All that tells one grid from another of the same size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joining {
    pub edge: Edge,
    /// The sides that run along this axis are the twisted, shifted or endless ones.
    pub axis: Axis,
    /// How far those sides slide along each other before they join.
    pub shift: i64,
}

/// A grid that can exist, in its one canonical form. The default is the infinite plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    joining: Joining,
    size: Size,
}

impl Axis {
    /// The side of `size` that runs along it.
    pub fn of(self, size: Size) -> u64 {
        if self == Self::X { size.width } else { size.height }
    }
}

/// With no shift. A Klein bottle is twisted as Golly twists `:K30,20`.
impl From<Edge> for Joining {
    fn from(edge: Edge) -> Self {
        Self { edge, axis: if edge == Edge::Klein { Axis::Y } else { Axis::X }, shift: 0 }
    }
}

impl Joining {
    /// With `edge`. The twist and shift are kept only if that is the edge that it has.
    pub fn with_edge(self, edge: Edge) -> Self {
        if edge == self.edge { self } else { edge.into() }
    }

    pub fn is_endless_along(self, axis: Axis) -> bool {
        match self.edge {
            Edge::Tube | Edge::Strip => axis == self.axis,
            edge => edge == Edge::Grow,
        }
    }

    /// Whether it goes on for ever in any direction.
    pub fn is_endless(self) -> bool {
        self.is_endless_along(self.axis)
    }

    /// The grid of `size`, of which an endless side is ignored. The error says why there is none.
    pub fn sized(self, size: Size) -> Result<Surface, String> {
        let side = |axis: Axis| (!self.is_endless_along(axis)).then(|| axis.of(size));
        let (width, height) = (side(Axis::X), side(Axis::Y));
        let bounded = Size::new(width.unwrap_or(0), height.unwrap_or(0));
        if width == Some(0) || height == Some(0) {
            return Err(format!("a board of {size} has no cells"));
        }
        if !Rect::at(Point::default(), bounded).is_in_range() {
            return Err(format!("a board of {size} is too large: the limit of a side is 2^60"));
        }
        if self.edge == Edge::Sphere && width != height {
            return Err(format!("a sphere must be square, and cannot be {size}"));
        }
        let length = self.axis.of(bounded) as i64;
        let joining = match self.edge {
            Edge::Torus if self.shift % length != 0 => Self { shift: self.shift % length, ..self },
            // As in Golly, every shift of a twisted side counts as 1, and an odd side has none.
            Edge::Klein => {
                Self { shift: (length % 2 == 0 && self.shift % length != 0).into(), ..self }
            }
            Edge::Tube | Edge::Strip => Self { shift: 0, ..self },
            edge => edge.into(),
        };
        Ok(Surface { joining, size: bounded })
    }

    /// The grid for a rectangle that is cut out of such a board. It keeps the joining if it can.
    pub fn for_cutting(self, size: Size) -> Self {
        let is_possible = self.edge != Edge::Sphere || size.width == size.height;
        if is_possible { self } else { Edge::Dead.into() }
    }
}

impl Surface {
    pub fn joining(self) -> Joining {
        self.joining
    }

    pub fn edge(self) -> Edge {
        self.joining.edge
    }

    /// The width and height, with 0 for an endless side.
    pub fn size(self) -> Size {
        self.size
    }

    /// The whole grid where it is bounded, and `life` where it is endless.
    pub fn around(self, life: Rect) -> Rect {
        let span = |side, start, length| if side == 0 { (start, length) } else { (0, side) };
        let (x, width) = span(self.size.width, life.x, life.width);
        let (y, height) = span(self.size.height, life.y, life.height);
        Rect::new(x, y, width, height)
    }

    /// The part of `area` that lies between its sides.
    pub fn clip(self, area: Rect) -> Option<Rect> {
        area.intersection(self.around(area))
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self { joining: Edge::Grow.into(), size: Size::default() }
    }
}

/// The suffix with its colon, as Golly prints it. The infinite plane has none.
impl Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { joining: Joining { edge, axis, shift }, size: Size { width, height } } = *self;
        let letter = match edge {
            Edge::Grow => return Ok(()),
            Edge::Sphere => return write!(f, ":S{width}"),
            Edge::Dead | Edge::Strip => 'P',
            Edge::Torus | Edge::Tube => 'T',
            Edge::Klein => 'K',
            Edge::Cross => 'C',
        };
        let twist = if edge == Edge::Klein { "*" } else { "" };
        let shift = if shift == 0 { String::new() } else { format!("{shift:+}") };
        match axis {
            Axis::X => write!(f, ":{letter}{width}{twist}{shift},{height}"),
            Axis::Y => write!(f, ":{letter}{width},{height}{twist}{shift}"),
        }
    }
}
