//! A few cells, small enough for each row to be one word, and what a generation does to them.

use crate::bits::low_bits;
use crate::geometry::{Point, Rect};
use crate::rule::Rule;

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

    /// These cells and their eight neighbours.
    pub fn neighbourhood(&self) -> Self {
        let frame = self.bounds().inflated(1);
        Self::from_rows(frame, |y| {
            let near = (y - 1..=y + 1).fold(0, |near, y| near | self.row_at(frame.x, y));
            near << 1 | near | near >> 1
        })
    }

    /// The next generation, on an otherwise empty plane.
    pub fn next(&self, rule: Rule) -> Self {
        self.clone().into_next(rule)
    }

    /// The same, in this patch's own memory.
    #[inline(always)]
    pub fn into_next(self, rule: Rule) -> Self {
        debug_assert!(self.bounds().width <= MAX_SPAN);
        let Self { corner, mut rows } = self;
        let mut old = [0; MAX_SPAN as usize + 4];
        old[2..][..rows.len()].copy_from_slice(&rows);
        rows.extend([0, 0]);
        let beside = |row: &u64| [row << 2, row << 1, *row];
        for (new, ((above, level), below)) in
            rows.iter_mut().zip(old.iter().zip(&old[1..]).zip(&old[2..]))
        {
            *new = next_cells(rule, [beside(above), beside(level), beside(below)]);
        }
        Self::new(Point::new(corner.x - 1, corner.y - 1), rows)
    }
}

#[inline(always)]
fn columns_of(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |columns, row| columns | row)
}

/// The next state of 64 cells. Each word of `around` holds, in those cells' own bits, one of the
/// nine places of their neighbourhood.
#[inline(always)]
pub fn next_cells(rule: Rule, around: [[u64; 3]; 3]) -> u64 {
    let add = |[a, b, c]: [u64; 3]| (a ^ b ^ c, a & b | c & (a ^ b));
    let [above, [west, alive, east], below] = around;
    let (above, beside, below) = (add(above), add([west, east, 0]), add(below));
    let (ones, carry) = add([above.0, beside.0, below.0]);
    let (pairs, quads) = add([above.1, beside.1, below.1]);
    let (twos, fours, eights) = (pairs ^ carry, quads ^ pairs & carry, quads & pairs & carry);
    if rule == Rule::LIFE {
        return twos & !fours & (ones | alive);
    }
    any_rule(rule, alive, [ones, twos, fours, eights])
}

/// The next state of 64 cells, from the binary digits of their neighbour counts. It is kept out of
/// line, or the compiler would work it out for Life as well and then choose.
#[inline(never)]
fn any_rule(rule: Rule, alive: u64, [ones, twos, fours, eights]: [u64; 4]) -> u64 {
    let all_if = |condition: bool| if condition { u64::MAX } else { 0 };
    (0..=8).fold(0, |next, count: u8| {
        let digit = |plane: u64, value: u8| plane ^ all_if(count & value == 0);
        let has_count = digit(ones, 1) & digit(twos, 2) & digit(fours, 4) & digit(eights, 8);
        let lives =
            alive & all_if(rule.next(true, count)) | !alive & all_if(rule.next(false, count));
        next | has_count & lives
    })
}
