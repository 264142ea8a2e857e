//! Recognizes a spaceship by stepping it alone, and predicts whether it ever comes near anything.

use crate::cells::{Point, Rect};
use crate::kernel::CellStepper;
use crate::objects::census::{RuleFacts, objects_in};
use crate::objects::figure::Figure;
use crate::objects::repeat::{Repeat, find_repeat};

/// `settle` recognizes a ship only if no phase of it is wider or higher than this.
pub const LONGEST_SIDE: u64 = 256;
/// `settle` recognizes a ship only if its period is at most this.
const LONGEST_PERIOD: usize = 1024;
/// Cells that are further apart than this have no neighbour in common.
pub const REACH: u64 = 2;

/// A spaceship, or several that fly in formation. Times count generations from when it was found.
pub struct Ship {
    /// The ship's live cells at time 0, in reading order.
    pub cells: Vec<Point>,
    pub course: Course,
    repeat: Repeat,
}

/// A rectangle that moves steadily, by `shift` in each `period`, and holds an object in all its
/// phases.
#[derive(Clone, Copy)]
pub struct Course {
    /// Where the rectangle is at time 0.
    body: Rect,
    shift: Point,
    pub period: u64,
}

impl Ship {
    /// Returns a ship if `cells`, left alone, get their shape back in another place.
    pub fn recognize(cells: Vec<Point>, stepper: &CellStepper) -> Option<Self> {
        let figure = Figure::from_cells(cells.iter().copied());
        let repeat = find_repeat(&figure, stepper, None, LONGEST_PERIOD, |_| LONGEST_SIDE)?;
        if !repeat.moves() {
            return None;
        }
        let Repeat { period, shift, range } = repeat;
        let body = range.union(range.shifted(-shift.x, -shift.y));
        Some(Self { cells, course: Course { body, shift, period: period as u64 }, repeat })
    }

    /// Counts the ships that fly in this formation. They are the objects that a census finds in it,
    /// so the number is the same in every phase.
    pub fn count_members(&self, rule_facts: &RuleFacts) -> u64 {
        let figure = Figure::from_cells(self.cells.iter().copied());
        objects_in(&figure, self.repeat, rule_facts).len() as u64
    }

    /// Returns the ship's cells at any time, even a negative one, as if it had always been flying.
    pub fn cells_at(&self, time: i64, stepper: &CellStepper) -> Vec<Point> {
        let Course { shift, period, .. } = self.course;
        let whole_periods = time.div_euclid(period as i64);
        let remainder = time.rem_euclid(period as i64) as usize;
        let mut phase =
            Figure::from_cells(self.cells.iter().copied()).after(remainder, stepper, None);
        phase.corner.x += shift.x * whole_periods;
        phase.corner.y += shift.y * whole_periods;
        phase.cells().collect()
    }
}

impl Course {
    /// Returns the course of a rectangle that never moves.
    pub fn at_rest(body: Rect) -> Self {
        Self { body, shift: Point::default(), period: 1 }
    }

    /// Returns whether the two rectangles ever come within [`REACH`] of each other, from time 0 on.
    pub fn meets(self, other: Self) -> bool {
        /// A time in generations, as a numerator and a positive denominator.
        type Time = (i128, i128);
        let is_before = |a: Time, b: Time| a.0 * b.1 < b.0 * a.1;
        let near = self.body.inflated(REACH);
        // Speeds are in cells per `scale` generations, which makes them whole numbers.
        let scale = i128::from(self.period * other.period);
        let speed = |own: i64, theirs: i64| {
            i128::from(own * other.period as i64 - theirs * self.period as i64)
        };
        let across = speed(self.shift.x, other.shift.x);
        let down = speed(self.shift.y, other.shift.y);
        // For each of the four sides, this lists the gap that must close for the rectangles to
        // overlap, and the speed at which it is closing.
        let sides = [
            (other.body.x - near.right(), across),
            (near.x - other.body.right(), -across),
            (other.body.y - near.bottom(), down),
            (near.y - other.body.bottom(), -down),
        ];
        // A gap and its speed are then the fraction that gives the time at which it is 0.
        let sides = sides.map(|(gap, speed)| (i128::from(gap) * scale, speed));
        // They meet if no gap is open at the time when the last of the closing gaps has closed.
        let starts = sides.into_iter().filter(|&(_, speed)| speed > 0);
        let start =
            starts.fold((0, 1), |latest, time| if is_before(latest, time) { time } else { latest });
        sides.into_iter().all(|(gap, speed)| match speed {
            1.. => true,
            0 => gap <= 0,
            _ => !is_before((-gap, -speed), start),
        })
    }
}
