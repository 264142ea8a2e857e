//! A few cells, small enough for each row to be one word, and what a generation does to them.

use super::laws::{Laws, SLACK_WORDS, VECTOR_WORDS};
use crate::bits::low_bits;
use crate::geometry::{Point, Rect};
use crate::rule::Neighbourhood;

/// The longest side of a patch that can be stepped: its next generation must fit in a word too.
pub const MAX_SPAN: u64 = 62;

/// Some cells, cut to the rectangle around the live ones. Equal shapes have equal `rows`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    /// The top-left of that rectangle.
    pub corner: Point,
    /// From the top down, each with its leftmost cell in bit 0.
    pub rows: Vec<u64>,
}

impl Patch {
    /// Trims `rows`, whose top-left is at `corner`.
    #[inline(always)]
    pub fn new(corner: Point, mut rows: Vec<u64>) -> Self {
        let Some(top) = rows.iter().position(|&row| row != 0) else { return Self::default() };
        rows.drain(..top);
        while rows.pop_if(|row| *row == 0).is_some() {}
        let left = columns_of(&rows).trailing_zeros();
        rows.iter_mut().for_each(|row| *row >>= left);
        Self { corner: Point::new(corner.x + i64::from(left), corner.y + top as i64), rows }
    }

    /// The patch in `frame`, which is at most 64 cells wide, whose row `y` is `row_at(y)`.
    pub fn from_rows(frame: Rect, row_at: impl FnMut(i64) -> u64) -> Self {
        Self::new(frame.corner(), (frame.y..frame.bottom()).map(row_at).collect())
    }

    #[inline(always)]
    pub fn bounds(&self) -> Rect {
        let width = 64 - columns_of(&self.rows).leading_zeros();
        Rect::new(self.corner.x, self.corner.y, width.into(), self.rows.len() as u64)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn population(&self) -> u64 {
        self.rows.iter().map(|row| u64::from(row.count_ones())).sum()
    }

    /// The first live cell in reading order, or the corner of an empty patch.
    pub fn first_cell(&self) -> Point {
        let column = self.rows.first().map_or(0, |row| row.trailing_zeros());
        Point::new(self.corner.x + i64::from(column), self.corner.y)
    }

    /// The 64 cells of row `y` from column `x` on.
    pub fn row_at(&self, x: i64, y: i64) -> u64 {
        let row = usize::try_from(y - self.corner.y).ok().and_then(|y| self.rows.get(y));
        match (row, self.corner.x - x) {
            (Some(row), right @ 0..64) => row << right,
            (Some(row), left @ -63..0) => row >> -left,
            _ => 0,
        }
    }

    /// The cells that lie in `area`.
    pub fn within(&self, area: Rect) -> Self {
        let frame = self.bounds().intersection(area).unwrap_or_default();
        Self::from_rows(frame, |y| self.row_at(frame.x, y) & low_bits(frame.width as usize))
    }

    /// The cells of either patch. Together they may be at most 64 wide.
    pub fn union(&self, other: &Self) -> Self {
        let frame = self.bounds().union(other.bounds());
        Self::from_rows(frame, |y| self.row_at(frame.x, y) | other.row_at(frame.x, y))
    }

    /// The cells that `other` lacks.
    pub fn without(&self, other: &Self) -> Self {
        let x = self.corner.x;
        Self::from_rows(self.bounds(), |y| self.row_at(x, y) & !other.row_at(x, y))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.corner.y..).zip(&self.rows).any(|(y, row)| row & other.row_at(self.corner.x, y) != 0)
    }

    /// These cells and their neighbours.
    pub fn with_neighbours(&self, neighbourhood: Neighbourhood) -> Self {
        let frame = self.bounds().inflated(1);
        let places = (0..9).filter(|place| neighbourhood.cells() >> place & 1 == 1);
        Self::from_rows(frame, |y| {
            let moved = |place: i64| self.row_at(frame.x + place % 3 - 1, y + place / 3 - 1);
            places.clone().fold(0, |near, place| near | moved(place))
        })
    }

    /// The next generation, on an otherwise empty plane.
    pub fn next(&self, laws: &Laws) -> Self {
        self.clone().into_next(laws)
    }

    /// The same, in this patch's own memory.
    #[inline(always)]
    pub fn into_next(self, laws: &Laws) -> Self {
        debug_assert!(self.bounds().width <= MAX_SPAN);
        let Self { corner, mut rows } = self;
        // Each row is one word, whose dead end cells keep it apart from the next.
        let mut old = [0; MAX_SPAN as usize + 4 + 2 * SLACK_WORDS];
        old[SLACK_WORDS + 2..].iter_mut().zip(&rows).for_each(|(old, row)| *old = row << 1);
        let height = rows.len() + 2;
        rows.resize(height.next_multiple_of(VECTOR_WORDS), 0);
        laws.step(&old, 1, &mut rows);
        rows.truncate(height);
        Self::new(Point::new(corner.x - 1, corner.y - 1), rows)
    }
}

#[inline(always)]
fn columns_of(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |columns, row| columns | row)
}
