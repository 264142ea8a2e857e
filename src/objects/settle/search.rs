//! The search itself: finding a cycle, its least period, and where it begins.

use std::num::NonZeroU64;
use std::time::Duration;

use super::compare::{View, are_same};
use super::fleet::Fleet;
use super::hints::Hints;
use super::log::Log;
use super::{Settling, cancellation};
use crate::cells::{Edge, Rect};
use crate::context::Context;
use crate::engine::{self, Engine, Measures, Observer, Request, Sample};
use crate::error::Result;
use crate::kernel::{Kernel, Stepper};
use crate::store::{PERIOD, Savepoint, Trial};

/// This many generations of the log must repeat for a period to be tried.
pub const ECHO: u64 = 24;
/// Ships leave only the number of active cells to go by, so an unknown one would echo for ever.
const MOST_TRIES_WITH_SHIPS: usize = 32;

pub struct Search<'a> {
    pub trial: Trial<'a>,
    context: &'a Context,
    stepper: Stepper,
    start: Savepoint,
    log: Log<'a>,
    hints: &'a mut Hints,
}

/// A board that repeats, once its ships are gone.
struct Cycle {
    rest: Savepoint,
    fleet: Fleet,
    /// Whole [`PERIOD`]s, after which the number of active cells repeats too.
    length: u64,
}

impl<'a> Search<'a> {
    pub fn new(mut trial: Trial<'a>, hints: &'a mut Hints, context: &'a Context) -> Result<Self> {
        let (stepper, start) =
            (Stepper::new(Kernel::chosen()?, trial.info().rule), trial.savepoint());
        Ok(Self { trial, context, stepper, start, log: Log::new(context.scratch_dir()), hints })
    }

    /// Steps on until `age` generations after the start. If the board has settled by then, the trial
    /// is left with the cells of the first whole period at which it had.
    pub fn go_on_to(&mut self, age: u64) -> Result<Option<Settling>> {
        self.log.wanted = age;
        run(
            &mut self.trial,
            self.start.info().generation + age,
            Some(&mut self.log),
            self.context,
        )?;
        let here = self.trial.savepoint();
        let (lifespan, period, escaped, end) = if let Some(lifespan) = self.log.idle_from {
            (lifespan, self.least_period(&here, PERIOD)?, 0, here)
        } else if let Some(cycle) = self.find_cycle(&here)? {
            let (lifespan, end) = self.beginning_of(&cycle)?;
            (lifespan, self.least_period(&cycle.rest, cycle.length)?, cycle.fleet.count, end)
        } else {
            self.trial.go_to(&here);
            return Ok(None);
        };
        self.trial.go_to(&end);
        Ok(Some(Settling { lifespan, period, activity: self.log.total_before(lifespan)?, escaped }))
    }

    pub fn advance(&mut self, from: &Savepoint, generations: u64) -> Result<Savepoint> {
        self.trial.go_to(from);
        if generations > 0 {
            run(&mut self.trial, from.info().generation + generations, None, self.context)?;
        }
        Ok(self.trial.savepoint())
    }

    /// The next length beyond `after`, in whole periods, that the log suggests.
    fn next_echo(&self, after: u64, may_move: bool) -> Result<Option<u64>> {
        for length in (after / PERIOD + 1..=self.log.length()).map(|periods| periods * PERIOD) {
            for share in [1, 2, 3, 6] {
                if self.log.echoes(ECHO, length / share, may_move)? {
                    return Ok(Some(length));
                }
            }
        }
        Ok(None)
    }

    fn find_cycle(&mut self, here: &Savepoint) -> Result<Option<Cycle>> {
        let may_have_ships = here.grid().edge() == Edge::Grow && self.next_echo(0, true)?.is_some();
        let fleet = if may_have_ships {
            Fleet::find(here, &self.stepper, self.context)?
        } else {
            Fleet::default()
        };
        let has_ships = fleet.count > 0;
        if has_ships {
            fleet.remove_from(&mut self.trial, self.context)?;
            if fleet.meets_itself() || fleet.meets_cells_of(&self.trial)? {
                return Ok(None);
            }
        }
        let (rest, mut length, mut envelope) = (self.trial.savepoint(), 0, Envelope::default());
        for _ in 0..if has_ships { MOST_TRIES_WITH_SHIPS } else { usize::MAX } {
            let Some(next) = self.next_echo(length, has_ships)? else { break };
            (envelope.left, length) = (next - length, next);
            let observer = has_ships.then_some(&mut envelope as _);
            run(&mut self.trial, rest.info().generation + length, observer, self.context)?;
            let [later, first] = [&**self.trial, &*rest].map(|board| View { board, ahead: 0 });
            if are_same(later, first, &[], &self.stepper)? {
                return Ok((!fleet.meets(envelope.area)).then_some(Cycle { rest, fleet, length }));
            }
        }
        Ok(None)
    }

    /// It divides any other period, so each prime factor is taken out for as long as it can be.
    fn least_period(&mut self, board: &Savepoint, mut period: u64) -> Result<u64> {
        let (mut untried, mut prime) = (period, 2);
        while untried > 1 {
            if untried % prime != 0 {
                prime = if prime * prime > untried { untried } else { prime + 1 };
                continue;
            }
            untried /= prime;
            let (shorter, ahead) = (period / prime, period / prime % PERIOD);
            let later = self.advance(board, shorter - ahead)?;
            if self.hints.repeats(
                board,
                View { board: &later, ahead },
                shorter,
                &self.stepper,
                self.context,
            )? {
                period = shorter;
            }
        }
        Ok(period)
    }

    /// The lifespan, and the board at the first whole period that is not before it. The real past is
    /// stepped beside the one that the cycle would have had, until they merge.
    fn beginning_of(&mut self, cycle: &Cycle) -> Result<(u64, Savepoint)> {
        // They cannot have merged while the number of active cells had yet to repeat.
        let mut earliest = self.log.length().saturating_sub(cycle.length);
        while earliest > 0
            && self.log.active(earliest - 1)? == self.log.active(earliest - 1 + cycle.length)?
        {
            earliest -= 1;
        }
        let (mut age, found_at) = (earliest - earliest % PERIOD, self.log.length());
        let phase = (cycle.length - (found_at - age) % cycle.length) % cycle.length;
        let mut pair = [self.advance(&self.start.clone(), age)?, self.advance(&cycle.rest, phase)?];
        let stepper = self.stepper.clone();
        let have_merged = |[real, ideal]: &[Savepoint; 2], age: u64, ahead: u64| {
            let ships = cycle.fleet.cells_at((age + ahead) as i64 - found_at as i64, &stepper);
            let [real, ideal] = [real, ideal].map(|board| View { board, ahead });
            are_same(real, ideal, &ships, &stepper)
        };
        if have_merged(&pair, age, 0)? {
            return Ok((age, pair[0].clone()));
        }
        // Jumps double until one is too long, and then halve.
        let (mut jump, mut has_overshot) = (PERIOD, false);
        let end = loop {
            let next = [self.advance(&pair[0], jump)?, self.advance(&pair[1], jump)?];
            if !have_merged(&next, age + jump, 0)? {
                (pair, age) = (next, age + jump);
                jump *= if has_overshot { 1 } else { 2 };
            } else if jump > PERIOD {
                (jump, has_overshot) = (jump / 2, true);
            } else {
                break next[0].clone();
            }
        };
        for ahead in earliest.saturating_sub(age).max(1)..PERIOD {
            if have_merged(&pair, age, ahead)? {
                return Ok((age + ahead, end));
            }
        }
        Ok((age + PERIOD, end))
    }
}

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

/// Around every cell that is active in some generations.
#[derive(Default)]
struct Envelope {
    area: Rect,
    left: u64,
}

impl Observer for Envelope {
    fn measures(&self) -> Option<Measures> {
        Some(Measures {
            population: false,
            active_bounds: true,
            ..Measures::population(NonZeroU64::MIN)
        })
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        (self.area, self.left) =
            (self.area.union(sample.active_bbox.unwrap_or_default()), self.left - 1);
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.left == 0
    }
}
