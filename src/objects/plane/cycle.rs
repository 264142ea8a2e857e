//! Proves that a plane repeats for ever, apart from ships that fly away.

use super::MOST_ASH_AREA;
use super::cell_set::{CellSet, area_of, cells_of};
use super::ship_search::find_ships;
use super::square_plane::SquarePlane;
use crate::cells::Rect;
use crate::kernel::CellStepper;
use crate::objects::figure::Figure;
use crate::objects::repeat::find_repeat;
use crate::objects::settle::ship::{Course, Ship};
use crate::store::PERIOD;

/// What a plane does for ever, from the start of one sweep on.
pub struct PlaneCycle {
    /// The sweep at which the proof starts. The plane may have entered the cycle earlier.
    pub first_sweep: u64,
    /// The ships as they are then. None will ever come near anything.
    pub ships: Vec<Ship>,
    /// All the other live cells, as they are then.
    pub rest: CellSet,
    /// The cells of the rest that each sweep of the cycle flips, with the last sweep first.
    pub rest_flips: Vec<CellSet>,
}

impl PlaneCycle {
    /// Tries to prove that the plane's last sweeps, at most `longest` of them, were a whole cycle.
    pub fn prove(plane: &SquarePlane, longest: usize, stepper: &CellStepper) -> Option<Self> {
        let now = plane.journal().sweeps();
        let mut rest = plane.live_cells();
        let ships = find_ships(plane, &rest, stepper)?;
        let mut later_ships = figures_at(&ships, 0, stepper);
        for ship in &later_ships {
            rest.flip_figure(ship);
        }

        // Go back a sweep at a time, until the flips of the rest have cancelled out.
        let mut rest_flips = Vec::new();
        let mut net_flips = CellSet::default();
        for length in 1..=now.min(longest as u64) {
            let earlier_ships = figures_at(&ships, -((length * PERIOD) as i64), stepper);
            let mut flips = CellSet::default();
            flips.flip_squares(plane.flips_in(now - length)?);
            for ship in earlier_ships.iter().chain(&later_ships) {
                flips.flip_figure(ship);
            }
            net_flips.flip_squares(flips.squares());
            rest_flips.push(flips);
            if net_flips.is_empty() {
                // The courses must start with the cycle, since a ship may have had a part in it.
                let recognize = |ship: &Figure| Ship::recognize(ship.cells().collect(), stepper);
                let ships = earlier_ships.iter().map(recognize).collect::<Option<_>>()?;
                let cycle = Self { first_sweep: now - length, ships, rest, rest_flips };
                return cycle.do_ships_escape().then_some(cycle);
            }
            later_ships = earlier_ships;
        }
        None
    }

    /// Returns the cells of each ship at the start of `sweep`, as if it had always been flying.
    pub fn ships_at(&self, sweep: u64, stepper: &CellStepper) -> Vec<Figure> {
        figures_at(&self.ships, (sweep as i64 - self.first_sweep as i64) * PERIOD as i64, stepper)
    }

    /// Returns the least period of the rest, or `None` if it is too widely spread for a bitmap.
    pub fn least_period(&self, stepper: &CellStepper) -> Option<u64> {
        let rest = self.rest.whole_figure(MOST_ASH_AREA)?;
        if rest.is_empty() {
            return Some(1);
        }
        let longest = self.rest_flips.len() * PERIOD as usize;
        Some(find_repeat(&rest, stepper, None, longest, |_| u64::MAX)?.period as u64)
    }

    /// Returns whether no ship ever comes near another ship, or near any phase of the rest.
    fn do_ships_escape(&self) -> bool {
        let is_clear = |(index, ship): (usize, &Ship)| {
            let mut phases = self.rest_flips.iter().chain([&self.rest]);
            !self.ships[..index].iter().any(|other| ship.course.meets(other.course))
                && !phases.any(|cells| comes_near(ship.course, cells))
        };
        self.ships.iter().enumerate().all(is_clear)
    }
}

/// Returns whether `course` comes near one of `cells`, or near a cell that they can bring to life
/// within a sweep.
fn comes_near(course: Course, cells: &CellSet) -> bool {
    let meets = |area: Rect| course.meets(Course::at_rest(area.inflated(PERIOD - 1)));
    cells.squares().any(|(place, square)| {
        meets(area_of(place)) && cells_of(place, square).any(|cell| meets(Rect::of_cell(cell)))
    })
}

/// Returns the cells of each ship, `time` generations after it was recognized.
fn figures_at(ships: &[Ship], time: i64, stepper: &CellStepper) -> Vec<Figure> {
    let figure = |ship: &Ship| Figure::from_cells(ship.cells_at(time, stepper).into_iter());
    ships.iter().map(figure).collect()
}
