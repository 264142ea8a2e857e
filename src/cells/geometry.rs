//! Places, sizes and edges. x grows rightwards and y downwards.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::cells::count;
use crate::error::{Error, Result};

/// No cell lies further than this from the origin, so sums of a few coordinates cannot overflow.
pub const MAX_COORDINATE: i64 = 1 << 60;

/// The place of one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

/// A width and a height, in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

/// What lies beyond a board's sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edge {
    /// Cells that are dead at every generation.
    Dead,
    /// The opposite side: both axes wrap.
    Torus,
    /// More board: the infinite plane.
    Grow,
    /// The opposite side, which for one pair of sides is reversed: a Klein bottle. Unless a grid
    /// says otherwise, that is the left and right.
    Klein,
    /// The opposite side, reversed: a cross-surface.
    Cross,
    /// The next side of a square: the top joins the left, and the bottom the right.
    Sphere,
    /// The opposite side along one axis, and more board along the other. Unless a grid says
    /// otherwise, it is the rows that have no end.
    Tube,
    /// Like a tube, but with dead cells beyond its two sides.
    Strip,
}

impl Edge {
    /// Every kind of edge.
    pub(crate) const ALL: [Self; 8] = [
        Self::Dead,
        Self::Torus,
        Self::Grow,
        Self::Klein,
        Self::Cross,
        Self::Sphere,
        Self::Tube,
        Self::Strip,
    ];
}

impl Point {
    /// Returns the cell in column `x` of row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }
}

impl Size {
    /// Returns the size of `width` columns by `height` rows.
    pub const fn new(width: u64, height: u64) -> Self {
        Self { width, height }
    }
}

impl Rect {
    /// Returns the rectangle whose top-left cell is at `x`, `y`.
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self { x, y, width, height }
    }

    /// Makes the rectangle of `size` whose top-left cell is `corner`.
    pub(crate) const fn at(corner: Point, size: Size) -> Self {
        Self::new(corner.x, corner.y, size.width, size.height)
    }

    /// Makes the rectangle that holds just one cell.
    pub(crate) const fn of_cell(cell: Point) -> Self {
        Self::new(cell.x, cell.y, 1, 1)
    }

    /// Makes a rectangle from its left column and top row, and the first column and row beyond it.
    pub(crate) fn from_sides(left: i64, top: i64, right: i64, bottom: i64) -> Self {
        Self::new(left, top, (right - left).max(0) as u64, (bottom - top).max(0) as u64)
    }

    /// Returns the top-left cell.
    pub(crate) fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    pub(crate) fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// Returns the first column beyond the rectangle.
    pub(crate) fn right(self) -> i64 {
        self.x + self.width as i64
    }

    /// Returns the first row beyond the rectangle.
    pub(crate) fn bottom(self) -> i64 {
        self.y + self.height as i64
    }

    pub(crate) fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Returns the cells that are in both rectangles, if there are any.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (left, top) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (left < right && top < bottom).then(|| Self::from_sides(left, top, right, bottom))
    }

    /// Returns the smallest rectangle that holds both rectangles. An empty one adds nothing.
    pub(crate) fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::from_sides(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    /// Returns whether every cell of `inner` is in this rectangle, as is true of an empty one.
    pub(crate) fn contains(self, inner: Self) -> bool {
        inner.is_empty() || self.intersection(inner) == Some(inner)
    }

    /// Returns this rectangle with `margin` more cells on every side.
    pub(crate) const fn inflated(self, margin: u64) -> Self {
        let reach = margin as i64;
        Self::new(self.x - reach, self.y - reach, self.width + 2 * margin, self.height + 2 * margin)
    }

    /// Returns this rectangle moved `dx` columns to the right and `dy` rows down.
    pub(crate) fn shifted(self, dx: i64, dy: i64) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }

    /// Returns this rectangle with `across` more columns on each side, and `down` more rows above
    /// it and below it.
    pub(crate) fn with_margins(self, across: u64, down: u64) -> Self {
        let corner = self.shifted(-(across as i64), -(down as i64));
        Self { width: self.width + 2 * across, height: self.height + 2 * down, ..corner }
    }

    /// Cuts the rectangle into pieces of at most `size`, and lists them in reading order.
    pub(crate) fn pieces(self, size: Size) -> impl Iterator<Item = Self> {
        (self.y..self.bottom()).step_by(size.height as usize).flat_map(move |y| {
            let columns = (self.x..self.right()).step_by(size.width as usize);
            columns.filter_map(move |x| Self::at(Point::new(x, y), size).intersection(self))
        })
    }

    /// Returns whether the rectangle lies within [`MAX_COORDINATE`]. A rectangle from a user or a
    /// file must pass this check before any arithmetic is done on it.
    pub(crate) fn is_in_range(self) -> bool {
        let fits = |start: i64, length: u64| {
            let end = i128::from(start) + i128::from(length);
            start >= -MAX_COORDINATE && end <= i128::from(MAX_COORDINATE)
        };
        fits(self.x, self.width) && fits(self.y, self.height)
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

impl Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dead => "dead",
            Self::Torus => "torus",
            Self::Grow => "grow",
            Self::Klein => "klein",
            Self::Cross => "cross",
            Self::Sphere => "sphere",
            Self::Tube => "tube",
            Self::Strip => "strip",
        })
    }
}

/// Reads whole numbers between `separators`. It fails if any is beyond [`MAX_COORDINATE`].
fn numbers(text: &str, separators: &[char]) -> Option<Vec<i64>> {
    let in_range = |number: &i64| (-MAX_COORDINATE..=MAX_COORDINATE).contains(number);
    text.split(separators).map(|part| count::signed(part.trim()).filter(in_range)).collect()
}

/// Reads `X,Y`.
impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match numbers(text, &[',']).as_deref() {
            Some(&[x, y]) => Ok(Self { x, y }),
            _ => Err(Error::usage("expected X,Y: two whole numbers within 2^60, such as 10,-20")),
        }
    }
}

/// Reads `WxH`, or one number for a square.
impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match numbers(text, &['x', 'X', '×']).as_deref() {
            Some(&[side]) if side > 0 => Ok(Self::new(side as u64, side as u64)),
            Some(&[width, height]) if width > 0 && height > 0 => {
                Ok(Self::new(width as u64, height as u64))
            }
            _ => Err(Error::usage(
                "expected a size such as 1920x1080, or 4096 for a square, with sides from 1 to \
                 2^60",
            )),
        }
    }
}

/// Reads `X,Y,W,H`.
impl FromStr for Rect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rect = match numbers(text, &[',']).as_deref() {
            Some(&[x, y, w, h]) if w > 0 && h > 0 => Some(Self::new(x, y, w as u64, h as u64)),
            _ => None,
        };
        rect.filter(|rect| rect.is_in_range()).ok_or_else(|| {
            Error::usage("expected X,Y,W,H within 2^60, such as 0,0,80,24, with W and H at least 1")
        })
    }
}

/// Reads the name of an edge, such as `dead`, `torus` or `grow`.
impl FromStr for Edge {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = Self::ALL.into_iter().find(|edge| edge.to_string().eq_ignore_ascii_case(text));
        named.ok_or_else(|| {
            Error::usage("expected dead, torus or grow, or klein, cross, sphere, tube or strip")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_parse_or_are_refused() {
        assert_eq!("7".parse::<Size>().unwrap(), Size::new(7, 7));
        assert_eq!("3X4".parse::<Size>().unwrap(), Size::new(3, 4));
        assert_eq!("-1, 2,3,4".parse::<Rect>().unwrap(), Rect::new(-1, 2, 3, 4));
        for size in ["0", "3x0", "-3", "3x4x5", "", "99999999999999999999"] {
            assert!(size.parse::<Size>().is_err(), "{size}");
        }
        assert!(format!("{MAX_COORDINATE},0,1,1").parse::<Rect>().is_err());
        assert!(format!("{},0", i64::MIN).parse::<Point>().is_err());
    }

    #[test]
    fn rectangles_that_only_touch_do_not_intersect() {
        let (left, right) = (Rect::new(-2, 0, 2, 2), Rect::new(0, 1, 3, 3));
        assert_eq!(left.intersection(right), None);
        assert_eq!(left.union(right), Rect::new(-2, 0, 5, 4));
        assert_eq!(Rect::default().union(right), right);
    }
}
