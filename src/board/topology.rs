//! What lies beyond a board's sides. No other code knows how edges join.

use crate::geometry::{Edge, MAX_COORDINATE, Point, Rect, Size};

/// Every cell that has coordinates.
const PLANE: Rect = Rect::new(0, 0, 0, 0).inflated(MAX_COORDINATE as u64);

/// The surface that a board's cells lie on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    edge: Edge,
    extent: Rect,
}

/// One appearance of the board in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lap {
    /// The cells of the board that appear.
    pub area: Rect,
    /// What to add to their coordinates to find where.
    pub shift: Point,
}

impl Topology {
    /// The infinite plane ignores `size`. The error says what limit a bounded board passes.
    pub fn new(edge: Edge, size: Size) -> Result<Self, String> {
        let extent = if edge == Edge::Grow { PLANE } else { Rect::at(Point::default(), size) };
        if extent.is_empty() {
            Err(format!("a board of {size} has no cells"))
        } else if !extent.is_in_range() {
            Err(format!("a board of {size} is too large: the limit of a side is 2^60"))
        } else {
            Ok(Self { edge, extent })
        }
    }

    pub fn edge(&self) -> Edge {
        self.edge
    }

    /// Every cell that there is.
    pub fn extent(&self) -> Rect {
        self.extent
    }

    /// Whether what leaves by one side comes back by another.
    pub fn wraps(&self) -> bool {
        self.edge == Edge::Torus
    }

    /// After how many columns, and how many rows, it shows the same cells again; 0 if never.
    pub fn girth(&self) -> Size {
        if self.wraps() { self.extent.size() } else { Size::default() }
    }

    /// The cells of `window` that can be alive, if not all can.
    pub fn walls(&self, window: Rect) -> Option<Rect> {
        (self.edge == Edge::Dead && !self.extent.contains(window))
            .then(|| self.extent.intersection(window).unwrap_or_default())
    }

    /// What `window` shows. It wraps as often as it takes, and shows nothing past a dead edge.
    pub fn laps(&self, window: Rect) -> impl Iterator<Item = Lap> + use<> {
        let (Self { edge, extent }, wraps) = (*self, self.wraps());
        let shifts = move |start: i64, end: i64, side: u64| {
            let side = side as i64;
            let laps =
                if wraps { start.div_euclid(side)..=(end - 1).div_euclid(side) } else { 0..=0 };
            laps.map(move |lap| lap * side)
        };
        shifts(window.y, window.bottom(), extent.height).flat_map(move |y| {
            shifts(window.x, window.right(), extent.width).filter_map(move |x| {
                // Life may be computed past the last coordinates, and is refused when it is stored.
                let limit = if edge == Edge::Grow { window } else { extent };
                Some(Lap {
                    area: window.shifted(-x, -y).intersection(limit)?,
                    shift: Point::new(x, y),
                })
            })
        })
    }

    /// The areas of the board that `window` shows, each once.
    pub fn areas(&self, mut window: Rect) -> impl Iterator<Item = Rect> + use<> {
        if self.wraps() {
            window.width = window.width.min(self.extent.width);
            window.height = window.height.min(self.extent.height);
        }
        self.laps(window).map(|lap| lap.area)
    }
}
