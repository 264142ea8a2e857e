//! Separates a board into the ships that fly away and all of its other cells, which are the *rest*.
//! Once the period of the rest is known, the two together make a [`Cycle`].

use std::num::NonZeroU64;

use super::history::REGULAR_PERIOD;
use super::ships::Ships;
use crate::cells::{Edge, Rect};
use crate::context::Context;
use crate::engine::{Measures, Observer, Sample, common_interval, step_on_trial};
use crate::error::Result;
use crate::kernel::CellStepper;
use crate::store::{PERIOD, Savepoint, SearchRecord, Store, Trial};

/// A board in two parts. Only the infinite plane can have ships.
pub struct SeparatedBoard {
    /// The ships that are heading for nothing.
    pub ships: Ships,
    /// The board without those ships.
    pub rest: Savepoint,
    /// Whether the rest has ships that are heading for something. It can repeat all the same, as a
    /// gun and the eater of its gliders do.
    pub has_collision_ahead: bool,
}

/// A state of the board that is proven to repeat, apart from ships that fly away.
pub struct Cycle {
    pub board: SeparatedBoard,
    /// The least period of the board without its ships.
    pub period: u64,
}

impl SeparatedBoard {
    /// Finds the ships that fly away from `whole`, which is a savepoint of `store`, and takes them
    /// out of a copy.
    pub fn of(
        whole: Savepoint,
        store: &mut Store,
        stepper: &CellStepper,
        context: &Context,
    ) -> Result<Self> {
        let mut ships = if whole.grid().edge() == Edge::Grow {
            Ships::find(&whole, stepper, context)?
        } else {
            Ships::default()
        };
        let mut rest = without(&ships, &whole, store, context)?;
        let has_collision_ahead = ships.count() > 0 && ships.forget_those_that_meet(&rest)?;
        if has_collision_ahead {
            rest = without(&ships, &whole, store, context)?;
        }
        Ok(Self { ships, rest, has_collision_ahead })
    }
}

/// Returns a copy of `whole`, which is a savepoint of `store`, with the cells of `ships` erased.
fn without(
    ships: &Ships,
    whole: &Savepoint,
    store: &mut Store,
    context: &Context,
) -> Result<Savepoint> {
    if ships.count() == 0 {
        return Ok(whole.clone());
    }
    let mut trial = Trial::begin(store)?;
    trial.commit_savepoint(whole, whole.generation(), SearchRecord::None)?;
    ships.remove_from(&mut trial, &context.without_progress())?;
    trial.savepoint()
}

impl Cycle {
    /// Returns the fewest generations of whole sweeps after which the rest repeats.
    pub fn length(&self) -> u64 {
        let [period, sweep] =
            [self.period, PERIOD].map(|count| NonZeroU64::new(count).expect("periods are not 0"));
        self.period / common_interval(period, sweep) * PERIOD
    }

    /// Returns whether the numbers of active cells repeat every [`REGULAR_PERIOD`] generations.
    pub fn is_regular(&self) -> bool {
        let mut periods = self.board.ships.periods().chain([self.period]);
        periods.all(|period| REGULAR_PERIOD.is_multiple_of(period))
    }

    /// Returns whether a ship will come near an oscillator in some later phase of it. `store` is
    /// the board's file.
    pub fn is_in_the_way_of_a_ship(&self, store: &mut Store, context: &Context) -> Result<bool> {
        let SeparatedBoard { ships, rest, .. } = &self.board;
        // The phases within one sweep have been allowed for already.
        if ships.count() == 0 || PERIOD.is_multiple_of(self.period) {
            return Ok(false);
        }
        let mut active_area = ActiveArea::default();
        let generations = self.period.next_multiple_of(PERIOD);
        step_on_trial(store, rest, generations, Some(&mut active_area), context)?;
        Ok(ships.meets(active_area.0))
    }
}

/// An observer that finds the rectangle around every cell that is active during a run.
#[derive(Default)]
struct ActiveArea(Rect);

impl Observer for ActiveArea {
    /// Asks the engine for the rectangle around the active cells in every generation.
    fn measures(&self) -> Option<Measures> {
        let every_generation = Measures::population(NonZeroU64::MIN);
        Some(Measures { population: false, active_bounds: true, ..every_generation })
    }

    /// Extends the rectangle over the active cells of one more generation.
    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        self.0 = self.0.union(sample.active_bbox.unwrap_or_default());
        Ok(())
    }
}
