//! What lies beyond a board's sides. No other code knows how edges join.
//!
//! A board whose sides join unfolds into a tiling of the plane, in which each copy of it is slid,
//! mirrored or turned. If the rule has those symmetries, the tiling stays one as it is stepped. So
//! any window on it, however large, can be stepped as a piece of the plane.

use std::ops::RangeInclusive;

use crate::cells::{
    Axis, Edge, Joining, MAX_COORDINATE, Motion, Orientation, Point, Rect, Size, Surface,
};

/// Every cell that has coordinates.
pub const WHOLE_PLANE: Rect = Rect::new(0, 0, 0, 0).inflated(MAX_COORDINATE as u64);

/// The surface that a board's cells lie on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    surface: Surface,
}

/// One appearance of the board in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardCopy {
    /// The cells of the board that appear.
    pub area: Rect,
    /// What takes them to where they appear.
    pub motion: Motion,
}

impl From<Surface> for Topology {
    fn from(surface: Surface) -> Self {
        Self { surface }
    }
}

impl Topology {
    /// An endless side of `size` is ignored. The error says what limit the others pass.
    pub fn new(joining: impl Into<Joining>, size: Size) -> Result<Self, String> {
        joining.into().sized(size).map(Self::from)
    }

    pub fn surface(&self) -> Surface {
        self.surface
    }

    pub fn edge(&self) -> Edge {
        self.surface.edge()
    }

    /// Every cell that there is.
    pub fn extent(&self) -> Rect {
        self.surface.around(WHOLE_PLANE)
    }

    /// Whether it goes on for ever in any direction.
    pub fn is_endless(&self) -> bool {
        self.surface.joining().is_endless()
    }

    /// Whether some side has dead cells beyond it.
    pub fn has_walls(&self) -> bool {
        matches!(self.edge(), Edge::Dead | Edge::Strip)
    }

    /// Whether what leaves by a side, going along `axis`, comes back by another.
    pub fn wraps(&self, axis: Axis) -> bool {
        !self.has_walls() && axis.of(self.surface.size()) > 0
    }

    /// Whether a cell beyond a side is always in line with the cell that it shows.
    pub fn is_straight(&self) -> bool {
        self.surface.joining().shift == 0 && self.turns().next().is_none()
    }

    /// The ways, other than upright, in which the board appears beside itself.
    pub fn turns(&self) -> impl Iterator<Item = Orientation> + use<> {
        let beside = [self.orientation_of(1, 0), self.orientation_of(0, 1)];
        beside.into_iter().filter(|way| !way.is_upright())
    }

    /// After how many columns, and how many rows, it shows the same cells again; 0 if it does not
    /// within two laps.
    pub fn period(&self) -> Size {
        let Joining { edge, axis: marked, shift } = self.surface.joining();
        let along = |axis: Axis| {
            let laps = match edge {
                Edge::Cross | Edge::Sphere => 2,
                Edge::Klein if axis != marked => 2,
                Edge::Torus if axis != marked && shift != 0 => 0,
                _ => self.wraps(axis).into(),
            };
            laps * axis.of(self.surface.size())
        };
        Size::new(along(Axis::X), along(Axis::Y))
    }

    /// The width if each row simply wraps round, and the height if each column does; otherwise 0.
    pub fn circumference(&self) -> Size {
        let (period, size) = (self.period(), self.surface.size());
        let along = |axis: Axis| if axis.of(period) == axis.of(size) { axis.of(size) } else { 0 };
        Size::new(along(Axis::X), along(Axis::Y))
    }

    /// The cells of `window` that can be alive, if not all can.
    pub fn walls(&self, window: Rect) -> Option<Rect> {
        let inside = self.surface.clip(window).unwrap_or_default();
        (self.has_walls() && !inside.contains(window)).then_some(inside)
    }

    /// What `window` shows. It wraps as often as it takes, and shows nothing past a dead edge.
    pub fn copies_in(&self, window: Rect) -> impl Iterator<Item = BoardCopy> + use<> {
        // The copies lie in lines, each of which may have slid along itself.
        let (this, Size { width, height }) = (*self, self.surface.size());
        let along = self.surface.joining().axis;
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
                Some(BoardCopy { area: this.surface.clip(motion.inverse().apply(window))?, motion })
            })
        })
    }

    /// The areas of the board that `window` shows. They overlap only if it is not straight.
    pub fn areas(&self, window: Rect) -> impl Iterator<Item = Rect> + use<> {
        let cut = |length: u64, period: u64| if period > 0 { length.min(period) } else { length };
        let (mut period, size) = (self.period(), self.surface.size());
        // A shift makes no difference to a window that holds whole lines.
        let along = self.surface.joining().axis;
        if self.edge() == Edge::Torus && along.of(window.size()) >= along.of(size) {
            period = size;
        }
        let (width, height) = (cut(window.width, period.width), cut(window.height, period.height));
        self.copies_in(Rect { width, height, ..window }).map(|lap| lap.area)
    }

    /// Whether `window` is longer than a side that wraps.
    pub fn is_outgrown_by(&self, window: Size) -> bool {
        let is_longer = |axis: Axis| axis.of(window) > axis.of(self.surface.size());
        [Axis::X, Axis::Y].into_iter().any(|axis| self.wraps(axis) && is_longer(axis))
    }

    /// Whether `window` outgrows the board, or meets itself across a seam.
    pub fn overlaps_itself(&self, window: Rect) -> bool {
        if self.is_outgrown_by(window.size()) {
            return true;
        }
        let areas: Vec<Rect> = self.copies_in(window).map(|lap| lap.area).collect();
        let meets_earlier = |(index, area): (usize, &Rect)| {
            areas[..index].iter().any(|earlier| earlier.intersection(*area).is_some())
        };
        areas.iter().enumerate().any(meets_earlier)
    }

    /// The copies along `axis` that `window` meets, in a line that has slid so far.
    fn copies_under(&self, window: Rect, axis: Axis, slide: i64) -> RangeInclusive<i64> {
        if !self.wraps(axis) {
            return 0..=0;
        }
        let start = if axis == Axis::X { window.x } else { window.y } - slide;
        let (length, side) = (axis.of(window.size()) as i64, axis.of(self.surface.size()) as i64);
        start.div_euclid(side)..=(start + length - 1).div_euclid(side)
    }

    fn slide_of(&self, line: i64) -> i64 {
        let Joining { edge, axis, shift } = self.surface.joining();
        match edge {
            _ if shift == 0 => 0,
            Edge::Klein => -(line & 1),
            _ => {
                let side = i128::from(axis.of(self.surface.size()));
                (-i128::from(shift) * i128::from(line) % side) as i64
            }
        }
    }

    fn orientation_of(&self, column: i64, row: i64) -> Orientation {
        let (is_beside, is_below) = (column & 1 == 1, row & 1 == 1);
        let Joining { edge, axis, .. } = self.surface.joining();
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
