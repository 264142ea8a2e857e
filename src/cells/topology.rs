//! What lies beyond a board's sides. No other code knows how edges join.
//!
//! A board whose sides join unfolds into a tiling of the plane, in which each copy of it is slid,
//! mirrored or turned. If the rule has those symmetries, the tiling stays one as it is stepped. So
//! any window on it, however large, can be stepped as a piece of the plane.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use crate::cells::{Edge, MAX_COORDINATE, Motion, Orientation, Point, Rect, Size};

/// The rectangle of every cell that has coordinates.
pub const WHOLE_PLANE: Rect = Rect::new(0, 0, 0, 0).inflated(MAX_COORDINATE as u64);

/// One of the two directions of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
}

/// How a board's sides join, whatever its size. [`sized`](Self::sized) makes a [`Topology`] of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joining {
    pub edge: Edge,
    /// The sides that run along this axis are the twisted, shifted or endless ones.
    pub axis: Axis,
    /// How far those sides slide along each other before they join.
    pub shift: i64,
}

/// The surface that a board's cells lie on: its size, and how its sides join. Golly calls this a
/// grid, and names it with a suffix such as `:K30*+1,20`. Each surface has just one value, so
/// topologies can be compared. The default is the infinite plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    joining: Joining,
    /// The width and height, with 0 for an endless side.
    size: Size,
}

/// One appearance of the board in a window. A window that crosses a seam shows several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardCopy {
    /// The cells of the board that appear, in the board's own coordinates.
    pub area: Rect,
    /// The motion that takes those cells to where they appear in the window.
    pub motion: Motion,
}

impl Axis {
    /// Returns the side of `size` that runs along this axis.
    pub fn of(self, size: Size) -> u64 {
        if self == Self::X { size.width } else { size.height }
    }
}

/// Makes a joining with no shift. A Klein bottle is twisted as Golly twists `:K30,20`.
impl From<Edge> for Joining {
    fn from(edge: Edge) -> Self {
        Self { edge, axis: if edge == Edge::Klein { Axis::Y } else { Axis::X }, shift: 0 }
    }
}

impl Joining {
    /// Returns a joining with `edge`. The twist and shift are kept only if the edge is unchanged.
    pub fn with_edge(self, edge: Edge) -> Self {
        if edge == self.edge { self } else { edge.into() }
    }

    /// Returns whether the board goes on for ever along `axis`.
    pub fn is_endless_along(self, axis: Axis) -> bool {
        match self.edge {
            Edge::Tube | Edge::Strip => axis == self.axis,
            edge => edge == Edge::Grow,
        }
    }

    /// Returns whether the board goes on for ever in any direction.
    pub fn is_endless(self) -> bool {
        self.is_endless_along(self.axis)
    }

    /// Returns the topology of a board of `size`, of which an endless side is ignored. The error
    /// says why there can be no such board.
    pub fn sized(self, size: Size) -> Result<Topology, String> {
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
        Ok(Topology { joining, size: bounded })
    }

    /// Returns how the edges join for a rectangle of `size` that is cut out of a board with this
    /// joining. The rectangle keeps the board's joining, except that a piece of a sphere gets dead
    /// edges unless it is square.
    pub fn for_cutting(self, size: Size) -> Self {
        let is_possible = self.edge != Edge::Sphere || size.width == size.height;
        if is_possible { self } else { Edge::Dead.into() }
    }
}

impl Topology {
    /// Returns the topology of a board of `size` whose edges join as `joining` says. The error says
    /// why there can be no such board.
    pub fn new(joining: impl Into<Joining>, size: Size) -> Result<Self, String> {
        joining.into().sized(size)
    }

    /// Returns how the board's edges join, with any twist and shift.
    pub fn joining(self) -> Joining {
        self.joining
    }

    /// Returns what lies beyond the board's sides.
    pub fn edge(self) -> Edge {
        self.joining.edge
    }

    /// Returns the width and height, with 0 for an endless side.
    pub fn size(self) -> Size {
        self.size
    }

    /// Returns a rectangle that spans the whole board along each bounded axis, and spans `life`
    /// along each endless one.
    pub fn around(self, life: Rect) -> Rect {
        let span = |side, start, length| if side == 0 { (start, length) } else { (0, side) };
        let (x, width) = span(self.size.width, life.x, life.width);
        let (y, height) = span(self.size.height, life.y, life.height);
        Rect::new(x, y, width, height)
    }

    /// Returns the part of `area` that lies between the board's sides, if any does.
    pub fn clip(self, area: Rect) -> Option<Rect> {
        area.intersection(self.around(area))
    }

    /// Returns the rectangle of every cell that the board has.
    pub fn extent(&self) -> Rect {
        self.around(WHOLE_PLANE)
    }

    /// Returns whether the board goes on for ever in any direction.
    pub fn is_endless(&self) -> bool {
        self.joining.is_endless()
    }

    /// Returns whether some side has dead cells beyond it.
    pub fn has_walls(&self) -> bool {
        matches!(self.edge(), Edge::Dead | Edge::Strip)
    }

    /// Returns whether a ship that leaves the board along `axis` comes back in by another side.
    pub fn wraps(&self, axis: Axis) -> bool {
        !self.has_walls() && axis.of(self.size) > 0
    }

    /// Returns whether no seam shifts, mirrors or turns what lies across it.
    pub fn is_straight(&self) -> bool {
        self.joining.shift == 0 && self.turns().next().is_none()
    }

    /// Lists the orientations, other than upright, in which the board appears beside itself.
    pub fn turns(&self) -> impl Iterator<Item = Orientation> + use<> {
        let beside = [self.orientation_of(1, 0), self.orientation_of(0, 1)];
        beside.into_iter().filter(|way| !way.is_upright())
    }

    /// Returns after how many columns, and how many rows, a window shows the same cells again. A
    /// side is 0 if that does not happen within two copies of the board.
    pub fn period(&self) -> Size {
        let Joining { edge, axis: marked, shift } = self.joining;
        let along = |axis: Axis| {
            let copies = match edge {
                Edge::Cross | Edge::Sphere => 2,
                Edge::Klein if axis != marked => 2,
                Edge::Torus if axis != marked && shift != 0 => 0,
                _ => self.wraps(axis).into(),
            };
            copies * axis.of(self.size)
        };
        Size::new(along(Axis::X), along(Axis::Y))
    }

    /// Returns the board's width if each row simply wraps round, and its height if each column
    /// does. A side that does not is 0.
    pub fn circumference(&self) -> Size {
        let period = self.period();
        let size = self.size;
        let along = |axis: Axis| if axis.of(period) == axis.of(size) { axis.of(size) } else { 0 };
        Size::new(along(Axis::X), along(Axis::Y))
    }

    /// Returns the part of `window` that lies inside the walls, or `None` if it crosses no wall.
    pub fn walls(&self, window: Rect) -> Option<Rect> {
        let inside = self.clip(window).unwrap_or_default();
        (self.has_walls() && !inside.contains(window)).then_some(inside)
    }

    /// Lists the copies of the board that `window` shows. The window wraps as often as it takes,
    /// and shows nothing beyond a wall.
    pub fn copies_in(&self, window: Rect) -> impl Iterator<Item = BoardCopy> + use<> {
        // The copies lie in lines, each of which may have slid along itself.
        let this = *self;
        let Size { width, height } = self.size;
        let along = self.joining.axis;
        let across = if along == Axis::X { Axis::Y } else { Axis::X };
        self.copies_under(window, across, 0).flat_map(move |line| {
            let slide = this.slide_of(line);
            this.copies_under(window, along, slide).filter_map(move |copy| {
                let (column, row, dx, dy) = match along {
                    Axis::X => (copy, line, slide, 0),
                    Axis::Y => (line, copy, 0, slide),
                };
                let corner = Point::new(column * width as i64 + dx, row * height as i64 + dy);
                let board = Rect::new(0, 0, width, height);
                let motion = Motion::taking(board, this.orientation_of(column, row), corner);
                // Life may be computed past the last coordinates, and is refused when it is stored.
                Some(BoardCopy { area: this.clip(motion.inverse().apply(window))?, motion })
            })
        })
    }

    /// Lists the areas of the board that `window` shows, leaving out repeats. The areas can overlap
    /// only if the topology is not [straight](Self::is_straight).
    pub fn areas(&self, window: Rect) -> impl Iterator<Item = Rect> + use<> {
        let cut = |length: u64, period: u64| if period > 0 { length.min(period) } else { length };
        let mut period = self.period();
        let size = self.size;
        // A shift makes no difference to a window that holds whole lines.
        let along = self.joining.axis;
        if self.edge() == Edge::Torus && along.of(window.size()) >= along.of(size) {
            period = size;
        }
        let (width, height) = (cut(window.width, period.width), cut(window.height, period.height));
        self.copies_in(Rect { width, height, ..window }).map(|board_copy| board_copy.area)
    }

    /// Returns whether `window` is longer than the board along an axis that wraps, and so must show
    /// some cells twice.
    pub fn is_outgrown_by(&self, window: Size) -> bool {
        let is_longer = |axis: Axis| axis.of(window) > axis.of(self.size);
        [Axis::X, Axis::Y].into_iter().any(|axis| self.wraps(axis) && is_longer(axis))
    }

    /// Returns whether `window` shows any cell twice, by outgrowing the board or by meeting itself
    /// across a seam.
    pub fn overlaps_itself(&self, window: Rect) -> bool {
        if self.is_outgrown_by(window.size()) {
            return true;
        }
        let areas: Vec<Rect> = self.copies_in(window).map(|board_copy| board_copy.area).collect();
        let meets_earlier = |(index, area): (usize, &Rect)| {
            areas[..index].iter().any(|earlier| earlier.intersection(*area).is_some())
        };
        areas.iter().enumerate().any(meets_earlier)
    }

    /// Returns which repeats of the board `window` meets along `axis`, when a board with seams is
    /// unfolded into a tiling of the plane. The board itself is number 0. `slide` is how many cells
    /// this line of repeats is shifted along itself.
    fn copies_under(&self, window: Rect, axis: Axis, slide: i64) -> RangeInclusive<i64> {
        if !self.wraps(axis) {
            return 0..=0;
        }
        let start = if axis == Axis::X { window.x } else { window.y } - slide;
        let length = axis.of(window.size()) as i64;
        let side = axis.of(self.size) as i64;
        start.div_euclid(side)..=(start + length - 1).div_euclid(side)
    }

    /// Returns how many cells a shifted seam moves one `line` of repeats of the board, when the
    /// board is unfolded into a tiling of the plane. The board itself is in line 0.
    fn slide_of(&self, line: i64) -> i64 {
        let Joining { edge, axis, shift } = self.joining;
        match edge {
            _ if shift == 0 => 0,
            Edge::Klein => -(line & 1),
            _ => {
                let side = i128::from(axis.of(self.size));
                (-i128::from(shift) * i128::from(line) % side) as i64
            }
        }
    }

    /// Returns how the board is turned or mirrored in this column and row of its repeats, when its
    /// seams are unfolded into a tiling of the plane.
    fn orientation_of(&self, column: i64, row: i64) -> Orientation {
        let (is_beside, is_below) = (column & 1 == 1, row & 1 == 1);
        let Joining { edge, axis, .. } = self.joining;
        let (swaps_axes, reverses_x, reverses_y) = match edge {
            Edge::Klein if axis == Axis::X => (false, is_below, false),
            Edge::Klein => (false, false, is_beside),
            Edge::Cross => (false, is_below, is_beside),
            Edge::Sphere => (is_beside != is_below, is_beside, is_below),
            _ => (false, false, false),
        };
        Orientation { swaps_axes, reverses_x, reverses_y }
    }
}

impl Default for Topology {
    fn default() -> Self {
        Self { joining: Edge::Grow.into(), size: Size::default() }
    }
}

/// Prints the suffix with its colon, as Golly does. The infinite plane has no suffix.
impl Display for Topology {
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
