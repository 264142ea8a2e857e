//! The shapes of the neighbourhoods that Larger than Life and HROT rules count.

use std::fmt::{self, Display};

/// Which of the cells within the range are neighbours. Below, a cell is `x` to the right of the
/// centre and `y` below it, and the range is `r`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RangeShape {
    /// All of them, which is Moore's neighbourhood.
    Square,
    /// Those with |x| + |y| ≤ r, which is von Neumann's neighbourhood.
    Diamond,
    /// Those with x² + y² ≤ r² + r.
    Circle,
    /// Those with x² + y² ≤ r².
    Euclidean,
    /// Those with x + y odd.
    Checkerboard,
    /// Those with x + y even.
    AlignedCheckerboard,
    /// The centre's row and column.
    Cross,
    /// The two diagonals.
    Saltire,
    /// The cross and the saltire together.
    Star,
    /// The two rows and the two columns next to the centre's.
    Hash,
    /// Those with |x - y| ≤ r, which is a hexagon on a sheared grid.
    Hexagon,
    /// The cross and the diagonal that runs down to the right, which are a hexagon's three axes.
    Asterisk,
    /// The three arms that go up, to the left, and down to the right.
    Tripod,
    /// Those that a mask names. It has a flag for each cell but the centre, in reading order.
    Mask(Vec<bool>),
}

/// Each shape that has a name, with the symbol that follows `N` in a rule.
const NAMED_SHAPES: [(&str, RangeShape); 13] = [
    ("M", RangeShape::Square),
    ("N", RangeShape::Diamond),
    ("C", RangeShape::Circle),
    ("2", RangeShape::Euclidean),
    ("B", RangeShape::Checkerboard),
    ("D", RangeShape::AlignedCheckerboard),
    ("+", RangeShape::Cross),
    ("X", RangeShape::Saltire),
    ("*", RangeShape::Star),
    ("#", RangeShape::Hash),
    ("H", RangeShape::Hexagon),
    ("A", RangeShape::Asterisk),
    ("3", RangeShape::Tripod),
];

impl RangeShape {
    /// Reads what follows `N` in a rule of this `range`, or says what is wrong with it.
    pub(super) fn parse(text: &str, range: u16) -> Result<Self, String> {
        if let Some(digits) = text.strip_prefix('@') {
            // A final H only tells a viewer to draw the cells as hexagons.
            return parse_mask(digits.strip_suffix('h').unwrap_or(digits), range).map(Self::Mask);
        }
        let named = NAMED_SHAPES.into_iter().find(|(symbol, _)| symbol.eq_ignore_ascii_case(text));
        named.map(|(_, shape)| shape).ok_or_else(|| {
            let known = NAMED_SHAPES.map(|(symbol, _)| format!("N{symbol}")).join(", ");
            format!("the neighbourhood must be one of {known}, or N@ with a mask")
        })
    }

    /// Returns the first named shape that has the same cells at this `range`, or else this shape.
    /// Rules that differ only in what they call their neighbours are then equal.
    pub(super) fn canonical(self, range: u16) -> Self {
        let has_same_cells = |other: &Self| {
            *other == self
                || offsets_within(range)
                    .all(|(dx, dy)| other.contains(range, dx, dy) == self.contains(range, dx, dy))
        };
        let named = NAMED_SHAPES.into_iter().map(|(_, shape)| shape).find(has_same_cells);
        named.unwrap_or(self)
    }

    /// Returns whether the cell `dx` to the right and `dy` down is a neighbour at this `range`. The
    /// centre never is.
    pub(super) fn contains(&self, range: u16, dx: i32, dy: i32) -> bool {
        let range = i32::from(range);
        if dx.abs() > range || dy.abs() > range || (dx == 0 && dy == 0) {
            return false;
        }
        match self {
            Self::Square => true,
            Self::Diamond => dx.abs() + dy.abs() <= range,
            Self::Circle => dx * dx + dy * dy <= range * range + range,
            Self::Euclidean => dx * dx + dy * dy <= range * range,
            Self::Checkerboard => (dx + dy) % 2 != 0,
            Self::AlignedCheckerboard => (dx + dy) % 2 == 0,
            Self::Cross => dx == 0 || dy == 0,
            Self::Saltire => dx.abs() == dy.abs(),
            Self::Star => dx == 0 || dy == 0 || dx.abs() == dy.abs(),
            Self::Hash => dx.abs() == 1 || dy.abs() == 1,
            Self::Hexagon => (dx - dy).abs() <= range,
            Self::Asterisk => dx == 0 || dy == 0 || dx == dy,
            Self::Tripod => (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0),
            Self::Mask(flags) => {
                let place = ((dy + range) * (2 * range + 1) + dx + range) as usize;
                let is_after_centre = place > flags.len() / 2;
                flags[place - usize::from(is_after_centre)]
            }
        }
    }

    /// Returns the number of neighbours at this `range`.
    pub(super) fn size(&self, range: u16) -> u32 {
        offsets_within(range).filter(|&(dx, dy)| self.contains(range, dx, dy)).count() as u32
    }
}

impl Display for RangeShape {
    /// Writes what follows `N` in a rule.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Mask(flags) = self {
            f.write_str("@")?;
            for four in flags.chunks(4) {
                write!(f, "{:x}", four.iter().fold(0, |digit, &flag| digit << 1 | u8::from(flag)))?;
            }
            return Ok(());
        }
        let named = NAMED_SHAPES.into_iter().find(|(_, shape)| shape == self);
        f.write_str(named.expect("every shape but a mask has a name").0)
    }
}

/// Lists how far to the right and how far down each cell within `range` is, in reading order. The
/// centre is among them.
pub fn offsets_within(range: u16) -> impl Iterator<Item = (i32, i32)> {
    let range = i32::from(range);
    (-range..=range).flat_map(move |dy| (-range..=range).map(move |dx| (dx, dy)))
}

/// Reads hexadecimal `digits` as a flag for each cell within `range` but the centre. The flags are
/// in the order of the bits, from the highest of the first digit down.
pub fn parse_mask(digits: &str, range: u16) -> Result<Vec<bool>, String> {
    let mut flags = Vec::new();
    for digit in digits.chars() {
        let value = digit.to_digit(16).ok_or_else(|| format!("{digit:?} is not hexadecimal"))?;
        flags.extend([8, 4, 2, 1].map(|bit| value & bit != 0));
    }
    let expected = usize::from(range) * (usize::from(range) + 1);
    if digits.len() != expected {
        return Err(format!(
            "a mask of range {range} takes {expected} hexadecimal digits, but this has {}",
            digits.len()
        ));
    }
    Ok(flags)
}
