//! Finds the generation at which a plane entered a cycle.
//!
//! Two boards go back in time side by side: the *real* one, and an *ideal* one that has always been
//! in the cycle. The lifespan is one more than the last generation in which they differ.

use super::cell_set::{CellSet, area_of};
use super::cycle::PlaneCycle;
use super::square_plane::SquarePlane;
use crate::cells::Rect;
use crate::kernel::CellStepper;
use crate::objects::figure::Figure;
use crate::store::PERIOD;

/// How far a cell's influence spreads between the first and the last generation of a sweep.
const SPREAD: u64 = PERIOD - 1;

/// The real board and the parts of the ideal one, at the start of one sweep.
struct RealAndIdeal {
    real: CellSet,
    /// The ideal board without its ships.
    rest: CellSet,
    /// The ships of the ideal board.
    ships: Vec<Figure>,
}

/// Returns the lifespan of a plane that is in `cycle`, and its cells at the first multiple of six
/// generations that is not before that. Returns `None` if the journal does not go back so far.
pub fn find(
    plane: &SquarePlane,
    cycle: &PlaneCycle,
    stepper: &CellStepper,
) -> Option<(u64, CellSet)> {
    let mut pair = RealAndIdeal {
        real: cycle.rest.clone(),
        rest: cycle.rest.clone(),
        ships: cycle.ships_at(cycle.first_sweep, stepper),
    };
    for ship in &pair.ships {
        pair.real.add_figure(ship);
    }
    for (sweep, rest_flips) in (0..cycle.first_sweep).rev().zip(cycle.rest_flips.iter().cycle()) {
        pair.real.flip_squares(plane.flips_in(sweep)?);
        pair.rest.flip_squares(rest_flips.squares());
        pair.ships = cycle.ships_at(sweep, stepper);
        if let Some(generation) = pair.last_difference(stepper) {
            pair.real.flip_squares(plane.flips_in(sweep)?);
            return Some((sweep * PERIOD + generation + 1, pair.real));
        }
    }
    Some((0, pair.real))
}

impl RealAndIdeal {
    /// Returns the last of the sweep's generations, from 0 to 5, in which the two boards differ.
    fn last_difference(&self, stepper: &CellStepper) -> Option<u64> {
        let mut differences = self.rest.clone();
        for ship in &self.ships {
            differences.add_figure(ship);
        }
        differences.flip_squares(self.real.squares());
        // Boards that start equal can still differ for a moment, where a passing ship makes a
        // spark.
        let has_company =
            |ship: &&Figure| self.real.figure(ship.bounds().inflated(2 * SPREAD)) != **ship;
        let passing_ships = self.ships.iter().filter(has_company).map(Figure::bounds);
        let sources = differences.squares().map(|(place, _)| area_of(place)).chain(passing_ships);
        sources.filter_map(|source| self.last_difference_near(source, stepper)).max()
    }

    /// Returns the last of the sweep's generations in which the boards differ anywhere that
    /// `source` can affect.
    fn last_difference_near(&self, source: Rect, stepper: &CellStepper) -> Option<u64> {
        let affected = source.inflated(SPREAD);
        let window = affected.inflated(SPREAD);
        let mut real = self.real.figure(window);
        // The parts of the ideal board never affect each other, so each is stepped by itself.
        let ships = self.ships.iter().filter(|ship| ship.bounds().intersection(window).is_some());
        let mut ideal_parts: Vec<Figure> = ships.cloned().collect();
        ideal_parts.push(self.rest.figure(window));
        let mut last = None;
        for generation in 0..PERIOD {
            if generation > 0 {
                for figure in ideal_parts.iter_mut().chain([&mut real]) {
                    figure.step(stepper, None);
                }
            }
            let ideal_word_at = |at| ideal_parts.iter().fold(0, |all, part| all | part.word_at(at));
            if !Figure::from_words(affected, |at| real.word_at(at) ^ ideal_word_at(at)).is_empty() {
                last = Some(generation);
            }
        }
        last
    }
}
