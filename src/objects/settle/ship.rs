//! A ship, known by stepping it alone, and whether its path ever comes near anything.

use crate::cells::{Point, Rect, bits};
use crate::kernel::{SLACK_BYTES, Stepper, step_small};
use crate::store::Span;

/// What is recognized as a ship: its longest side, and its longest period.
pub const LONGEST_SIDE: u64 = 256;
const LONGEST_PERIOD: u64 = 1024;
/// Cells that are further apart than this have no neighbour in common.
pub const REACH: u64 = 2;

/// Times are generations from when it was found.
pub struct Ship {
    /// In reading order.
    pub cells: Vec<Point>,
    pub course: Course,
}

/// A rectangle that moves steadily, by `shift` in each `period`, and holds an object in all its phases.
#[derive(Clone, Copy)]
pub struct Course {
    body: Rect,
    shift: Point,
    period: u64,
}

impl Ship {
    /// `None` unless `cells`, in reading order, come back somewhere else.
    pub fn recognize(cells: Vec<Point>, stepper: &Stepper) -> Option<Self> {
        let (first, mut phase, mut swept) = (*cells.first()?, cells.clone(), bounds(&cells));
        for period in 1..=LONGEST_PERIOD {
            phase = next(&phase, stepper);
            let shift = Point::new(phase.first()?.x - first.x, phase[0].y - first.y);
            let area = bounds(&phase);
            swept = swept.union(area);
            if phase.iter().copied().eq(shifted(&cells, shift, 1)) {
                let body = swept.union(swept.shifted(-shift.x, -shift.y));
                return (shift != Point::default())
                    .then_some(Self { cells, course: Course { body, shift, period } });
            }
            if area.width.max(area.height) > LONGEST_SIDE {
                break;
            }
        }
        None
    }

    /// Its cells at any time, as if it had always been flying.
    pub fn cells_at(&self, time: i64, stepper: &Stepper) -> Vec<Point> {
        let Course { shift, period, .. } = self.course;
        let cells = (0..time.rem_euclid(period as i64))
            .fold(self.cells.clone(), |it, _| next(&it, stepper));
        shifted(&cells, shift, time.div_euclid(period as i64)).collect()
    }
}

impl Course {
    pub fn at_rest(body: Rect) -> Self {
        Self { body, shift: Point::default(), period: 1 }
    }

    /// Whether the two ever come within reach of each other, from now on.
    pub fn meets(self, other: Self) -> bool {
        /// A fraction, whose second part is positive.
        type Time = (i128, i128);
        let is_before = |a: Time, b: Time| a.0 * b.1 < b.0 * a.1;
        let (near, scale) = (self.body.inflated(REACH), i128::from(self.period * other.period));
        let speed = |own: i64, theirs: i64| {
            i128::from(own * other.period as i64 - theirs * self.period as i64)
        };
        let (across, down) =
            (speed(self.shift.x, other.shift.x), speed(self.shift.y, other.shift.y));
        // On each of four sides: how far it must yet go to overlap, and how fast it is going that way.
        let sides = [
            (other.body.x - near.right(), across),
            (near.x - other.body.right(), -across),
            (other.body.y - near.bottom(), down),
            (near.y - other.body.bottom(), -down),
        ];
        let sides = sides.map(|(gap, speed)| (i128::from(gap) * scale, speed));
        let starts = sides.into_iter().filter(|side| side.1 > 0);
        let start =
            starts.fold((0, 1), |latest, time| if is_before(latest, time) { time } else { latest });
        sides.into_iter().all(|(gap, speed)| match speed {
            1.. => true,
            0 => gap <= 0,
            _ => !is_before((-gap, -speed), start),
        })
    }
}

pub fn bounds(cells: &[Point]) -> Rect {
    cells.iter().copied().map(Rect::of_cell).fold(Rect::default(), Rect::union)
}

fn shifted(cells: &[Point], shift: Point, times: i64) -> impl Iterator<Item = Point> {
    cells.iter().map(move |cell| Point::new(cell.x + shift.x * times, cell.y + shift.y * times))
}

/// The next generation of some cells alone on the infinite plane, in reading order.
fn next(cells: &[Point], stepper: &Stepper) -> Vec<Point> {
    let frame = bounds(cells).inflated(2);
    let (width, stride) = (frame.width as usize, frame.width.div_ceil(64) as usize * 8);
    let mut next = vec![0; (stride * (frame.height as usize - 2)).next_multiple_of(64)];
    let mut rows = vec![0; next.len() + 2 * (stride + SLACK_BYTES)];
    for cell in cells {
        let row = &mut rows[SLACK_BYTES + (cell.y - frame.y) as usize * stride..];
        bits::set_cells(row, (cell.x - frame.x) as usize, 1, true);
    }
    step_small(stepper, &rows, stride, &mut next);
    let rows = (frame.y + 1..frame.bottom() - 1).zip(next.chunks(stride));
    rows.flat_map(|(y, row)| Span::new(Point::new(frame.x, y), row, width).live_cells()).collect()
}
