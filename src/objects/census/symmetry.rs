//! The turns and mirror images under which an object is still the same object.

use crate::cells::{Orientation, Point};
use crate::rule::{Neighbourhood, RuleTable};

/// A turn or a mirror image that leaves cell 0,0 in place.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    /// Where the symmetry takes cell 1,0.
    x_axis: Point,
    /// Where the symmetry takes cell 0,1.
    y_axis: Point,
}

impl Symmetry {
    /// Returns the symmetries of `rule`. A pattern that is turned by one of them evolves as the
    /// original does, but turned the same way.
    pub fn all_of(rule: RuleTable) -> Vec<Self> {
        let neighbourhood = Neighbourhood::of(rule);
        let mut symmetries = match neighbourhood {
            Neighbourhood::Hexagonal => Self::of_hexagon(),
            Neighbourhood::Moore | Neighbourhood::VonNeumann => Self::of_square(),
        };
        symmetries.retain(|symmetry| {
            rule == RuleTable::from_fn(|cells| {
                rule.at(symmetry.turned(cells & neighbourhood.cells()))
            })
        });
        symmetries
    }

    /// Returns where the symmetry takes a cell.
    pub fn apply(self, Point { x, y }: Point) -> Point {
        Point::new(x * self.x_axis.x + y * self.y_axis.x, x * self.x_axis.y + y * self.y_axis.y)
    }

    /// Returns the four turns of 90 degrees, and their mirror images.
    fn of_square() -> Vec<Self> {
        let symmetry = |orientation: Orientation| Self {
            x_axis: orientation.apply(Point::new(1, 0)),
            y_axis: orientation.apply(Point::new(0, 1)),
        };
        Orientation::all().map(symmetry).collect()
    }

    /// Returns the six turns of 60 degrees, and their mirror images.
    fn of_hexagon() -> Vec<Self> {
        /// A cell's neighbours in clockwise order, on the hexagonal grid as it is sheared onto the
        /// square one.
        const RING: [(i64, i64); 6] = [(1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1)];
        let neighbour = |index: usize| {
            let (x, y) = RING[index % RING.len()];
            Point::new(x, y)
        };
        let mut symmetries = Vec::new();
        for turns in 0..RING.len() {
            // The axes are two places apart in the ring, and swapping them is a mirror image.
            let x_axis = neighbour(turns);
            let y_axis = neighbour(turns + 2);
            symmetries.push(Self { x_axis, y_axis });
            symmetries.push(Self { x_axis: y_axis, y_axis: x_axis });
        }
        symmetries
    }

    /// Turns the nine bits of a neighbourhood, whose live cells must stay among the nine.
    fn turned(self, neighbourhood: usize) -> usize {
        let mut turned = 0;
        for bit in (0..9).filter(|bit| neighbourhood >> bit & 1 == 1) {
            // The highest bit is the top-left cell, and the rest follow in reading order.
            let Point { x, y } = self.apply(Point::new(1 - bit % 3, 1 - bit / 3));
            turned |= 1 << (4 - 3 * y - x);
        }
        turned
    }
}
