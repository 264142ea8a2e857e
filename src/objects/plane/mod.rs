//! Settles a small pattern on the infinite plane in memory, with no store, planner or commit.
//!
//! The answers are those of [`settle`](super::settle::settle), which takes a hundred times as long
//! over a small soup. Where this code cannot be sure of them, it says so, and the caller turns to
//! `settle`.
//!
//! # Method
//!
//! 1. **Step.** The plane is kept as squares of 16 by 16 cells, and each sweep steps only those
//!    near a change (`square_plane`). A `journal` keeps the cells that each recent sweep flipped.
//! 2. **Guess.** When the number of flipped cells begins to repeat, a proof is worth trying
//!    (`attempts`).
//! 3. **Prove.** The ships are recognized (`ship_search`). The journal must show that the *rest*,
//!    which is all the other cells, has come back, and no ship may ever come near it or another
//!    ship (`cycle`).
//! 4. **Go back.** The journal is undone until the board differs from one that has always been in
//!    that cycle. That gives the lifespan, and the board at that time (`lifespan`).
//!
//! The last two stages work on copies, each of which is a `cell_set`.

mod attempts;
mod cell_set;
mod cycle;
mod journal;
mod lifespan;
mod ship_search;
mod square_plane;
#[cfg(test)]
mod tests;

use self::attempts::Attempts;
use self::cycle::PlaneCycle;
use self::ship_search::is_compact;
use self::square_plane::SquarePlane;
use super::census::RuleFacts;
use super::figure::Figure;
use crate::cells::Bitmap;
use crate::context::Monitor;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::rule::RuleTable;
use crate::store::PERIOD;

/// The most squares that one sweep steps. The engine's dense kernels are faster for more.
const MOST_ACTIVE_SQUARES: usize = 2048;
/// The most sweeps. A period that is too long for the journal would otherwise never end the search.
const MOST_SWEEPS: u64 = 1 << 17;
/// How many squares may be stepped beyond the limit on generations. Seeing a pattern settle late is
/// the cheapest proof that it did not settle in time.
const SQUARES_BEYOND_LIMIT: usize = 100_000;
/// The number of sweeps between two checks of whether the job should stop.
const SWEEPS_PER_CHECK: u64 = 64;
/// The most cells in the rectangle around the ash, which must fit in a bitmap.
const MOST_ASH_AREA: u64 = 1 << 23;
/// A ship that is this far from all other cells, and further if they have a long period, has no
/// part in how a census groups them.
const SHIP_CLEARANCE: u64 = 12;

/// What became of a pattern on the plane.
pub enum PlaneFate {
    /// The pattern settled within the limit.
    Settled(PlaneAsh),
    /// The lifespan and the period add up to more than the limit, at which the pattern had this
    /// population.
    Unsettled { population: u64 },
    /// Too much of the plane is changing at once for this method.
    TooBusy,
    /// This method cannot tell, for any other reason.
    Unsure,
}

/// How a pattern settled, and its cells at the lifespan, rounded up to whole sweeps.
pub struct PlaneAsh {
    pub lifespan: u64,
    pub period: u64,
    pub escaped: u64,
    pub population: u64,
    /// All of the live cells but those of `distant_ships`.
    pub cells: Figure,
    /// The ships that are far from everything else. They are kept apart, because a bitmap that
    /// reached them would be nearly all empty.
    pub distant_ships: Vec<Figure>,
    /// Whether `cells` are only still lifes, oscillators of period 2, and small ships that are each
    /// in one piece. A census then need not look ahead for the pieces of an object.
    pub has_plain_groups: bool,
}

/// Settles one pattern after another, in the same memory.
pub struct PlaneSettler {
    rule_facts: RuleFacts,
    plane: SquarePlane,
}

impl PlaneSettler {
    /// About the most memory that settling one pattern takes. Nearly all is given back afterwards.
    pub const MOST_BYTES: u64 = 10 << 20;
    /// A pattern of more cells than this, dead or alive, is not worth trying.
    pub const MOST_CELLS: u64 = 640 * 640;

    /// Prepares to settle patterns under `rule`, which may not be a B0 one.
    pub fn new(kernel: Kernel, rule: RuleTable) -> Self {
        Self { rule_facts: RuleFacts::new(kernel, rule), plane: SquarePlane::new() }
    }

    /// Finds what becomes of `cells`, whose top-left is at 0,0, within `max` generations. It fails
    /// only on a request to stop.
    pub fn settle(&mut self, cells: &Bitmap, max: u64, monitor: &dyn Monitor) -> Result<PlaneFate> {
        self.plane.load(cells);
        let fate = self.search(max, monitor);
        self.plane.clear();
        fate
    }

    /// Steps the plane until a cycle is proven, or until one of this method's limits is reached.
    fn search(&mut self, max: u64, monitor: &dyn Monitor) -> Result<PlaneFate> {
        let Self { rule_facts, plane } = self;
        let stepper = &rule_facts.stepper;
        let mut attempts = Attempts::default();
        let mut population_at_max = None;
        let mut squares_beyond_limit = 0;
        for sweep in 0..MOST_SWEEPS {
            if sweep.is_multiple_of(SWEEPS_PER_CHECK) && monitor.stop_requested() {
                return Err(Error::cancelled("cancelled before the pattern had settled"));
            }
            if sweep == max / PERIOD {
                population_at_max = Some(plane.population_after((max % PERIOD) as usize, stepper));
            }
            if population_at_max.is_some() {
                squares_beyond_limit += plane.active_squares();
            }
            if plane.is_full() || squares_beyond_limit > SQUARES_BEYOND_LIMIT {
                break;
            }
            if plane.active_squares() > MOST_ACTIVE_SQUARES {
                return Ok(PlaneFate::TooBusy);
            }
            plane.sweep(stepper);
            let Some(longest) = attempts.after_sweep(plane.journal()) else { continue };
            if let Some(cycle) = PlaneCycle::prove(plane, longest, stepper) {
                let fate = conclude(plane, &cycle, max, population_at_max, rule_facts);
                return Ok(fate.unwrap_or(PlaneFate::Unsure));
            }
        }
        Ok(PlaneFate::Unsure)
    }
}

/// Works out the fate of a plane that is in `cycle`, or returns `None` if it is not sure.
fn conclude(
    plane: &SquarePlane,
    cycle: &PlaneCycle,
    max: u64,
    population_at_max: Option<u64>,
    rule_facts: &RuleFacts,
) -> Option<PlaneFate> {
    let stepper = &rule_facts.stepper;
    let period = cycle.least_period(stepper)?;
    let (lifespan, mut cells) = lifespan::find(plane, cycle, stepper)?;
    if lifespan + period > max {
        // The proof has seen a whole period after the lifespan, so the limit has been passed.
        return Some(PlaneFate::Unsettled { population: population_at_max? });
    }
    // `settle` looks only a little beyond the limit, and so may not see a ship get clear in time.
    if !cycle.ships.is_empty() && population_at_max.is_some() {
        return None;
    }
    let population = cells.population();
    let ships = cycle.ships_at(lifespan.div_ceil(PERIOD), stepper);
    let clearance = SHIP_CLEARANCE + 2 * period;
    let is_distant = |ship: &Figure| cells.figure(ship.bounds().inflated(clearance)) == *ship;
    let (distant_ships, near_ships): (Vec<_>, Vec<_>) = ships.into_iter().partition(is_distant);
    for ship in &distant_ships {
        cells.flip_figure(ship);
    }
    let has_plain_groups = period <= 2 && near_ships.iter().all(|ship| is_compact(ship, stepper));
    Some(PlaneFate::Settled(PlaneAsh {
        lifespan,
        period,
        escaped: cycle.ships.iter().map(|ship| ship.count_members(rule_facts)).sum(),
        population,
        cells: cells.whole_figure(MOST_ASH_AREA)?,
        distant_ships,
        has_plain_groups,
    }))
}
