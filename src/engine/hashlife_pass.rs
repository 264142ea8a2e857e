//! A pass by HashLife: the board becomes a quadtree, advances in steps of powers of two, and is
//! committed again.

use std::sync::Arc;
use std::time::Duration;

use super::measure::Reading;
use super::plan::choice::{Engine, TimeLimit, is_worth_switching};
use super::{Driver, next_multiple};
use crate::cells::Point;
use crate::error::{Error, Result};
use crate::files::human_bytes;
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::{MAX_LEVEL, Quadtree};
use crate::hashlife::{self, Halt, Universe};
use crate::kernel::Counts;
use crate::store::{Snapshot, StopDeadline, Store};

/// The first step is at most 2 to this power generations long.
const FIRST_EXPONENT: u8 = 8;
/// Steps are lengthened only while they take less than this, because only whole steps can be
/// committed.
const QUICK_STEP: Duration = Duration::from_secs(1);
/// Steps are shortened if they take this long.
const SLOW_STEP: Duration = Duration::from_secs(10);

/// The state that HashLife keeps from one pass to the next, for as long as it has the job.
pub struct HashLifeState {
    /// The cells of the last commit, with all the results that have been computed.
    universe: Universe,
    time_limit: TimeLimit,
    /// The next step is at most 2 to this power generations long.
    exponent: u8,
}

/// Takes a pass by HashLife that ends at or before `end`, and commits it. Returns `false` if bands
/// are to take the pass instead.
pub(super) fn try_hashlife_pass(driver: &mut Driver, store: &mut Store, end: u64) -> Result<bool> {
    if driver.request.engine == Engine::Bands {
        return Ok(false);
    }
    let Some(mut hashlife) = hashlife_state_for(driver, store)? else {
        return Ok(driver.should_stop());
    };
    // Step until the pass reaches its end, a commit is due, or HashLife halts.
    let start = store.info().generation;
    let end =
        driver.setup.measures.map_or(end, |measures| end.min(next_multiple(start, measures.every)));
    let mut generation = start;
    let halt = loop {
        if generation == end || generation > start && driver.commit_is_due(store) {
            break None;
        }
        // Each step is the lowest set bit of the distance left, or shorter. So the shortest steps
        // come first, while the pattern is smallest.
        let exponent = hashlife.exponent.min((end - generation).trailing_zeros() as u8);
        let began = driver.setup.clock.now();
        let mut should_halt = || driver.should_stop() || hashlife.time_limit.has_run_out();
        match hashlife.universe.step(exponent, &mut should_halt) {
            Ok(()) => generation += 1 << exponent,
            Err(Halt::Interrupted) if !driver.should_stop() => {
                // The time limit has run out.
                let tree = tree_of(driver, &hashlife, store)?;
                let elapsed = hashlife.time_limit.elapsed_seconds();
                if is_worth_switching(&tree, elapsed) {
                    break Some(Halt::Interrupted);
                }
                // HashLife gets as long again as it has had.
                hashlife.time_limit.extend(elapsed);
                continue;
            }
            Err(halt) => break Some(halt),
        }
        // Lengthen the next step if this one was quick, and shorten it if this one was slow.
        hashlife.time_limit.extend_for(1 << exponent);
        hashlife.exponent = match driver.setup.clock.since(began) {
            time if time < QUICK_STEP => hashlife.exponent.max(exponent + 1),
            time if time < SLOW_STEP => exponent,
            _ => exponent.saturating_sub(1),
        };
        driver.progress.reach(generation, 0.0);
    };

    // Commit the generations that were finished, even if HashLife then halted.
    if generation > start {
        let tree = Arc::new(tree_of(driver, &hashlife, store)?);
        if tree.root.population <= u64::MAX.into() {
            let counts = Counts { population: tree.root.population as i64, flips: 0 };
            driver.observers.record_step(generation - 1, &Reading::from(counts))?;
        }
        let facts = driver.prepare_commit(store.facts(), generation)?;
        quadtree::commit_tree(store, tree, facts)?;
        driver.note_pass(Engine::HashLife);
    }
    // Keep HashLife's tables for the next pass, unless it halted.
    match halt {
        None => driver.hashlife = Some(hashlife),
        Some(halt) => check_halt(driver, halt, store)?,
    }
    Ok(generation > start || driver.should_stop())
}

/// Returns HashLife's state for the next pass. That is the state from the last pass if there is
/// one. Otherwise the board is loaded into HashLife, if the user asked for HashLife or it is time
/// to try whether HashLife is faster. The result is `None` if HashLife is not to take this pass, or
/// could not load the board.
fn hashlife_state_for(driver: &mut Driver, store: &Store) -> Result<Option<HashLifeState>> {
    let left = driver.request.target - store.info().generation;
    let time_limit = match driver.request.engine {
        _ if driver.hashlife.is_some() => return Ok(driver.hashlife.take()),
        Engine::HashLife => TimeLimit::unlimited(driver.setup.clock),
        Engine::Auto if store.unfinished_pass().is_none() => {
            let Some(time_limit) =
                driver.chooser.trial(store, left, driver.setup.stepper, driver.setup.clock)?
            else {
                return Ok(None);
            };
            // A tree lies as Golly's do, one row lower than the board's coordinates. So it cannot
            // hold a cell in the board's topmost row.
            if store.view().y < Quadtree::corner_in_golly(MAX_LEVEL).y {
                return Ok(None);
            }
            time_limit
        }
        _ => return Ok(None),
    };
    // Turn the board into a quadtree, and load that into HashLife's tables.
    let context = driver.setup.context;
    let should_halt = || driver.should_stop() || time_limit.has_run_out();
    let Some(tree) =
        quadtree::to_tree(store, store.view(), Point::default(), context, &should_halt)?
    else {
        return Ok(None);
    };
    match hashlife::from_tree(&tree, driver.setup.stepper, table_bytes(driver), &mut || {
        should_halt()
    }) {
        Ok(universe) => Ok(Some(HashLifeState { universe, time_limit, exponent: FIRST_EXPONENT })),
        Err(halt) => check_halt(driver, halt, store).map(|()| None),
    }
}

/// Returns the bytes for HashLife's tables, which are seven tenths of the budget. The rest is for
/// the trees that the tables are loaded from and copied to.
fn table_bytes(driver: &Driver) -> usize {
    driver.setup.context.memory() as usize / 10 * 7
}

/// Copies HashLife's cells to a quadtree. After a request to stop, the copy has a short time to
/// finish.
fn tree_of(driver: &Driver, hashlife: &HashLifeState, board: &Snapshot) -> Result<Quadtree> {
    let context = driver.setup.context;
    let mut deadline = StopDeadline::default();
    hashlife::to_tree(&hashlife.universe, board.name(), context, &mut || {
        deadline.check(context.monitor(), board)
    })
}

/// Turns the reason why HashLife halted into an error, unless bands can take over or the job is
/// stopping anyway.
fn check_halt(driver: &Driver, halt: Halt, board: &Snapshot) -> Result<()> {
    let path = board.name();
    let generation = board.info().generation;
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
