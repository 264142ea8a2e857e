//! A pass by HashLife: the board becomes a tree, leaps by powers of two, and is committed again.

use std::sync::Arc;
use std::time::Duration;

use super::measure::Reading;
use super::plan::choice::{Engine, Race};
use super::{Driver, next_multiple};
use crate::cells::Point;
use crate::error::{Error, Result};
use crate::files::human_bytes;
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::{MAX_LEVEL, Quadtree};
use crate::hashlife::{Halt, Universe};
use crate::kernel::Counts;
use crate::store::{Snapshot, StopDeadline, Store};

const FIRST_EXPONENT: u8 = 8;
/// Only whole steps can be committed, so they lengthen only while they take less than this, and
/// shorten if they take ten times as long.
const QUICK: Duration = Duration::from_secs(1);

/// HashLife while it has the job, with the cells of the last commit.
pub struct Leaper {
    universe: Universe,
    race: Race,
    /// The longest step to take is 2 to this power.
    exponent: u8,
}

/// Takes a pass that ends at or before `end` and commits it, if HashLife should have the job.
/// `false` means that bands are to take one.
pub(super) fn leap_towards(driver: &mut Driver, store: &mut Store, end: u64) -> Result<bool> {
    if driver.request.engine == Engine::Bands {
        return Ok(false);
    }
    let Some(mut leaper) = leaper_for(driver, store)? else { return Ok(driver.should_stop()) };
    let start = store.info().generation;
    let end =
        driver.setup.measures.map_or(end, |measures| end.min(next_multiple(start, measures.every)));
    let mut generation = start;
    let halt = loop {
        if generation == end || generation > start && driver.commit_is_due(store) {
            break None;
        }
        // The shortest steps come first, while the pattern is smallest.
        let exponent = leaper.exponent.min((end - generation).trailing_zeros() as u8);
        let began = driver.setup.clock.now();
        let race = &leaper.race;
        match leaper.universe.step(exponent, &mut || driver.should_stop() || race.is_lost()) {
            Ok(()) => generation += 1 << exponent,
            Err(Halt::Interrupted)
                if !driver.should_stop() && reprieve(driver, &mut leaper, store)? =>
            {
                continue;
            }
            Err(halt) => break Some(halt),
        }
        leaper.race.gain(1 << exponent);
        leaper.exponent = match driver.setup.clock.since(began) {
            time if time < QUICK => leaper.exponent.max(exponent + 1),
            time if time < 10 * QUICK => exponent,
            _ => exponent.saturating_sub(1),
        };
        driver.progress.reach(generation, 0.0);
    };

    if generation > start {
        let tree = Arc::new(tree_of(driver, &leaper, store)?);
        if tree.root.population <= u64::MAX.into() {
            let counts = Counts { population: tree.root.population as i64, flips: 0 };
            driver.observers.record_step(generation - 1, &Reading::from(counts))?;
        }
        let facts = driver.prepare_commit(store.facts(), generation)?;
        quadtree::commit_tree(store, tree, facts)?;
        driver.note_pass(Engine::HashLife);
    }
    match halt {
        None => driver.leaper = Some(leaper),
        Some(halt) => accept(driver, halt, store)?,
    }
    Ok(generation > start || driver.should_stop())
}

fn leaper_for(driver: &mut Driver, store: &Store) -> Result<Option<Leaper>> {
    let left = driver.request.target - store.info().generation;
    let race = match driver.request.engine {
        _ if driver.leaper.is_some() => return Ok(driver.leaper.take()),
        Engine::HashLife => Race::unopposed(driver.setup.clock),
        Engine::Auto if store.unfinished_pass().is_none() => {
            let Some(race) =
                driver.chooser.trial(store, left, driver.setup.stepper, driver.setup.clock)?
            else {
                return Ok(None);
            };
            // Golly's trees lie one row lower than our coordinates.
            if store.view().y < Quadtree::corner_in_golly(MAX_LEVEL).y {
                return Ok(None);
            }
            race
        }
        _ => return Ok(None),
    };
    let (context, should_halt) = (driver.setup.context, || driver.should_stop() || race.is_lost());
    let Some(tree) =
        quadtree::to_tree(store, store.view(), Point::default(), context, &should_halt)?
    else {
        return Ok(None);
    };
    match Universe::load(&tree, driver.setup.stepper, table_bytes(driver), &mut || should_halt()) {
        Ok(universe) => Ok(Some(Leaper { universe, race, exponent: FIRST_EXPONENT })),
        Err(halt) => accept(driver, halt, store).map(|()| None),
    }
}

/// HashLife's share of the memory. The rest is for the trees that it is loaded from and copied to.
fn table_bytes(driver: &Driver) -> usize {
    driver.setup.context.memory() as usize / 10 * 7
}

fn reprieve(driver: &Driver, leaper: &mut Leaper, board: &Snapshot) -> Result<bool> {
    let tree = tree_of(driver, leaper, board)?;
    Ok(leaper.race.reprieve(&tree))
}

fn tree_of(driver: &Driver, leaper: &Leaper, board: &Snapshot) -> Result<Quadtree> {
    let (context, mut grace) = (driver.setup.context, StopDeadline::default());
    leaper.universe.to_tree(board.name(), context, &mut || grace.check(context.monitor(), board))
}

/// Fails unless the job can go on without HashLife, or is stopping anyway.
fn accept(driver: &Driver, halt: Halt, board: &Snapshot) -> Result<()> {
    let (path, generation) = (board.name(), board.info().generation);
    let suits_bands = quadtree::tree_of(board).is_none_or(|tree| tree.is_expandable());
    match halt {
        Halt::Full if driver.request.engine == Engine::HashLife || !suits_bands => {
            let advice = if suits_bands { ", or use the engine auto" } else { "" };
            Err(Error::usage(format_args!(
                "{}: at generation {generation} the pattern does not fit in the {} that the engine hashlife \
             has; give it more memory{advice}",
                path.display(),
                human_bytes(table_bytes(driver) as u64)
            )))
        }
        Halt::Beyond => Err(Error::data(
            path,
            format_args!(
                "after generation {generation}, its cells would lie more than 2^60 from the origin"
            ),
        )),
        Halt::Failed(error) => Err(error),
        Halt::Full | Halt::Interrupted => Ok(()),
    }
}
