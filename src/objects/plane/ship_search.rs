//! Finds the spaceships on a plane that seems to have settled.

use super::cell_set::{CellSet, cells_of};
use super::square_plane::SquarePlane;
use crate::cells::{Point, Size};
use crate::kernel::CellStepper;
use crate::objects::figure::Figure;
use crate::objects::repeat::find_repeat;
use crate::objects::settle::ship::{LONGEST_SIDE, REACH, Ship};

/// Ships are tried as a formation if their rectangles are at most this far apart.
const FORMATION_GAP: u64 = 6;
/// No phase of a compact ship is wider or higher than this.
const COMPACT_SIDE: u64 = 32;

/// Finds the ships among the `live` cells of `plane`. Every ship has a cell that the last sweep has
/// brought to life. Returns `None` if cells have changed in a group that is larger than a ship.
pub fn find_ships(plane: &SquarePlane, live: &CellSet, stepper: &CellStepper) -> Option<Vec<Ship>> {
    let mut ships = Vec::new();
    let mut untried = live.clone();
    for (place, flips) in plane.flips_in(plane.journal().sweeps() - 1)? {
        for cell in cells_of(place, flips) {
            if !untried.contains(cell) {
                continue;
            }
            let group = group_around(cell, live)?;
            untried.flip_figure(&group);
            if let Some(ship) = Ship::recognize(group.cells().collect(), stepper) {
                add_ship(&mut ships, (ship, group), stepper);
            }
        }
    }
    Some(ships.into_iter().map(|(ship, _)| ship).collect())
}

/// Returns whether `ship` is in one piece now, and is small in every phase.
pub fn is_compact(ship: &Figure, stepper: &CellStepper) -> bool {
    let mut cells = CellSet::default();
    cells.flip_figure(ship);
    let first_piece = ship.cells().next().and_then(|cell| group_around(cell, &cells));
    first_piece.as_ref() == Some(ship)
        && find_repeat(ship, stepper, None, usize::MAX, |_| COMPACT_SIDE).is_some()
}

/// Adds a ship and its cells to a list, in one formation with any ships that fly close beside it.
/// Their courses would otherwise seem to meet for ever.
fn add_ship(ships: &mut Vec<(Ship, Figure)>, mut added: (Ship, Figure), stepper: &CellStepper) {
    let mut index = 0;
    while index < ships.len() {
        if let Some(formation) = formation_of(&added.1, &ships[index].1, stepper) {
            added = formation;
            ships.swap_remove(index);
            // The formation is larger, and so may be close to a ship that has been passed over.
            index = 0;
        } else {
            index += 1;
        }
    }
    ships.push(added);
}

/// Returns two ships as one, with its cells, if they are close and fly on together.
fn formation_of(first: &Figure, second: &Figure, stepper: &CellStepper) -> Option<(Ship, Figure)> {
    // Ships that are further apart than the gap form no formation.
    first.bounds().inflated(FORMATION_GAP).intersection(second.bounds())?;
    let mut both = first.clone();
    both.add(second);
    Some((Ship::recognize(both.cells().collect(), stepper)?, both))
}

/// Returns the `live` cells that can be reached from `start` in steps of up to [`REACH`], or `None`
/// if they are larger than a ship.
fn group_around(start: Point, live: &CellSet) -> Option<Figure> {
    let mut group = Figure::from_cells([start].into_iter());
    while group.fits(Size::new(LONGEST_SIDE, LONGEST_SIDE)) {
        let reach = group.widened::<{ REACH as usize }>();
        let near = live.figure(reach.bounds());
        let grown = Figure::from_words(near.bounds(), |at| near.word_at(at) & reach.word_at(at));
        if grown == group {
            return Some(group);
        }
        group = grown;
    }
    None
}
