//! Finds a cycle that a board has entered, its least period, and the generation at which it begins.
//!
//! An *age* is a number of generations counted from the start of the search. An age of whole sweeps
//! is a multiple of [`PERIOD`], at which the engine can commit without waking every oscillator.

use std::num::NonZeroU64;
use std::time::Duration;

use super::compare::{LaterCommit, are_same};
use super::hints::Hints;
use super::log::Log;
use super::ships::Ships;
use super::{Settling, cancellation};
use crate::cells::{Edge, Rect};
use crate::context::Context;
use crate::engine::{self, Engine, Measures, Observer, Request, Sample};
use crate::error::Result;
use crate::kernel::{CellStepper, Kernel};
use crate::store::{PERIOD, Savepoint, Trial};

/// This many generations of the log must repeat for a period to be tried.
pub const MATCHING_GENERATIONS: u64 = 24;
/// The most lengths of cycle that one check tries if there are ships. The log can then match only
/// by the number of active cells, so a ship that was not recognized would suggest lengths for ever.
const MOST_TRIES_WITH_SHIPS: usize = 32;

/// One search for the point at which a board settles.
pub struct Search<'a> {
    /// The board, which the search moves back and forth between savepoints.
    pub trial: Trial<'a>,
    context: &'a Context,
    stepper: CellStepper,
    /// The board at age 0.
    start: Savepoint,
    log: Log<'a>,
    hints: &'a mut Hints,
}

/// A state of the board that is proven to repeat, apart from ships that fly away.
struct Cycle {
    /// The board without its ships, at the age at which the cycle was found.
    rest: Savepoint,
    ships: Ships,
    /// The number of generations after which `rest` repeats. It is whole sweeps, so the number of
    /// active cells repeats after it too.
    length: u64,
}

impl<'a> Search<'a> {
    /// Starts a search from the trial's present generation.
    pub fn new(mut trial: Trial<'a>, hints: &'a mut Hints, context: &'a Context) -> Result<Self> {
        let stepper = CellStepper::new(Kernel::chosen()?, trial.info().rule);
        let start = trial.savepoint();
        Ok(Self { trial, context, stepper, start, log: Log::new(context.scratch_dir()), hints })
    }

    /// Steps the board on until `age` generations after the start of the search, and returns how it
    /// settled if it has done so by then. In that case the trial board is left at the first
    /// multiple of six generations at which it had settled.
    pub fn go_on_to(&mut self, age: u64) -> Result<Option<Settling>> {
        self.log.wanted = age;
        run(
            &mut self.trial,
            self.start.info().generation + age,
            Some(&mut self.log),
            self.context,
        )?;
        let here = self.trial.savepoint();
        // The board has settled if no cell is active, or else if a longer cycle can be proven.
        let lifespan;
        let period;
        let mut escaped = 0;
        let end;
        if let Some(idle_from) = self.log.idle_from {
            lifespan = idle_from;
            period = self.least_period(&here, PERIOD)?;
            end = here;
        } else if let Some(cycle) = self.find_cycle(&here)? {
            (lifespan, end) = self.beginning_of(&cycle)?;
            period = self.least_period(&cycle.rest, cycle.length)?;
            escaped = cycle.ships.count;
        } else {
            self.trial.go_to(&here);
            return Ok(None);
        }
        self.trial.go_to(&end);
        Ok(Some(Settling { lifespan, period, activity: self.log.total_before(lifespan)?, escaped }))
    }

    /// Moves the trial to `from`, steps it by `generations` without logging, and returns a
    /// savepoint there.
    pub fn advance(&mut self, from: &Savepoint, generations: u64) -> Result<Savepoint> {
        self.trial.go_to(from);
        if generations > 0 {
            run(&mut self.trial, from.info().generation + generations, None, self.context)?;
        }
        Ok(self.trial.savepoint())
    }

    /// Guesses the next number of generations, beyond `after`, in which the board may repeat. The
    /// guess is a multiple of six. The logged numbers of active cells repeat after it, or after a
    /// half, a third or a sixth of it.
    fn next_suggested_length(&self, after: u64, may_move: bool) -> Result<Option<u64>> {
        for length in (after / PERIOD + 1..=self.log.length()).map(|periods| periods * PERIOD) {
            for divisor in [1, 2, 3, 6] {
                if self.log.end_repeats(MATCHING_GENERATIONS, length / divisor, may_move)? {
                    return Ok(Some(length));
                }
            }
        }
        Ok(None)
    }

    /// Tries each length of cycle that the log suggests, by stepping on from `here` and comparing
    /// the cells. On the infinite plane, the ships are taken out first, and a cycle counts only if
    /// they will never meet anything. This leaves the trial at any generation.
    fn find_cycle(&mut self, here: &Savepoint) -> Result<Option<Cycle>> {
        // Take out any ships, and give up if one of them will hit something.
        let may_have_ships =
            here.grid().edge() == Edge::Grow && self.next_suggested_length(0, true)?.is_some();
        let ships = if may_have_ships {
            Ships::find(here, &self.stepper, self.context)?
        } else {
            Ships::default()
        };
        let has_ships = ships.count > 0;
        if has_ships {
            ships.remove_from(&mut self.trial, self.context)?;
            if ships.meets_itself() || ships.meets_cells_of(&self.trial)? {
                return Ok(None);
            }
        }
        // Step the rest of the board to each suggested length, and see whether its cells are back.
        let rest = self.trial.savepoint();
        let mut length = 0;
        let mut active_area = ActiveArea::default();
        let most_tries = if has_ships { MOST_TRIES_WITH_SHIPS } else { usize::MAX };
        for _ in 0..most_tries {
            let Some(next) = self.next_suggested_length(length, has_ships)? else { break };
            active_area.left = next - length;
            length = next;
            let observer = has_ships.then_some(&mut active_area as _);
            run(&mut self.trial, rest.info().generation + length, observer, self.context)?;
            let [later, first] =
                [&**self.trial, &*rest].map(|board| LaterCommit { board, ahead: 0 });
            if are_same(later, first, &[], &self.stepper)? {
                return Ok((!ships.meets(active_area.area)).then_some(Cycle {
                    rest,
                    ships,
                    length,
                }));
            }
        }
        Ok(None)
    }

    /// Returns the least period of `board`, which is known to repeat after `period`. The least
    /// period divides any other, so each prime factor is divided out for as long as the board still
    /// repeats.
    fn least_period(&mut self, board: &Savepoint, mut period: u64) -> Result<u64> {
        // This is the product of the prime factors that have not been tried yet.
        let mut untried = period;
        let mut prime = 2;
        while untried > 1 {
            if !untried.is_multiple_of(prime) {
                prime = if prime * prime > untried { untried } else { prime + 1 };
                continue;
            }
            untried /= prime;
            let shorter = period / prime;
            let ahead = shorter % PERIOD;
            let later = self.advance(board, shorter - ahead)?;
            if self.hints.repeats(
                board,
                LaterCommit { board: &later, ahead },
                shorter,
                &self.stepper,
                self.context,
            )? {
                period = shorter;
            }
        }
        Ok(period)
    }

    /// Finds when the board entered `cycle`. Returns that lifespan, and the board at the first
    /// multiple of six generations that is not before it. Two boards are stepped side by side: the
    /// real one, from the start, and an ideal one that has always been in the cycle. The lifespan
    /// is the first generation at which they are the same.
    fn beginning_of(&mut self, cycle: &Cycle) -> Result<(u64, Savepoint)> {
        // The two boards cannot be the same before the number of active cells begins to repeat.
        let mut earliest = self.log.length().saturating_sub(cycle.length);
        while earliest > 0
            && self.log.active(earliest - 1)? == self.log.active(earliest - 1 + cycle.length)?
        {
            earliest -= 1;
        }
        let mut age = earliest - earliest % PERIOD;
        let found_at = self.log.length();
        // The ideal board at `age` is this many generations on from `cycle.rest`.
        let phase = (cycle.length - (found_at - age) % cycle.length) % cycle.length;
        let mut pair = [self.advance(&self.start.clone(), age)?, self.advance(&cycle.rest, phase)?];
        let stepper = self.stepper.clone();
        let have_merged = |[real, ideal]: &[Savepoint; 2], age: u64, ahead: u64| {
            let ship_cells = cycle.ships.cells_at((age + ahead) as i64 - found_at as i64, &stepper);
            let [real, ideal] = [real, ideal].map(|board| LaterCommit { board, ahead });
            are_same(real, ideal, &ship_cells, &stepper)
        };
        if have_merged(&pair, age, 0)? {
            return Ok((age, pair[0].clone()));
        }
        // The jumps double until one lands where the boards are the same, and then they halve. That
        // finds the last multiple of 6 generations at which the boards differ.
        let mut jump = PERIOD;
        let mut has_overshot = false;
        let end = loop {
            let next = [self.advance(&pair[0], jump)?, self.advance(&pair[1], jump)?];
            if !have_merged(&next, age + jump, 0)? {
                pair = next;
                age += jump;
                if !has_overshot {
                    jump *= 2;
                }
            } else if jump > PERIOD {
                jump /= 2;
                has_overshot = true;
            } else {
                break next[0].clone();
            }
        };
        // The exact generation lies within the 6 generations after `age`.
        for ahead in earliest.saturating_sub(age).max(1)..PERIOD {
            if have_merged(&pair, age, ahead)? {
                return Ok((age + ahead, end));
            }
        }
        Ok((age + PERIOD, end))
    }
}

/// Steps the trial to generation `target` in bands, and fails if it is asked to stop.
fn run(
    trial: &mut Trial,
    target: u64,
    observer: Option<&mut dyn Observer>,
    context: &Context,
) -> Result<()> {
    let request = Request {
        engine: Engine::Bands,
        commit_every: Duration::MAX,
        observers: observer.into_iter().map(|observer| observer as _).collect(),
        ..Request::to(target)?
    };
    if engine::run(trial, request, context)?.stopped {
        return Err(cancellation(trial));
    }
    Ok(())
}

/// An observer that finds the rectangle around every cell that is active in some generations. Ships
/// must stay clear of that rectangle for a cycle to last.
#[derive(Default)]
struct ActiveArea {
    area: Rect,
    /// The generations that are still to be observed.
    left: u64,
}

impl Observer for ActiveArea {
    /// Asks the engine for the rectangle around the active cells in every generation.
    fn measures(&self) -> Option<Measures> {
        Some(Measures {
            population: false,
            active_bounds: true,
            ..Measures::population(NonZeroU64::MIN)
        })
    }

    /// Extends this record of where cells have been active over the active cells of one more
    /// generation.
    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        self.area = self.area.union(sample.active_bbox.unwrap_or_default());
        self.left -= 1;
        Ok(())
    }

    /// Ends the engine's run when all the wanted generations have been observed.
    fn has_enough(&self) -> bool {
        self.left == 0
    }
}
