//! A pass by HashLife: the board becomes a quadtree, advances in steps, and is committed again.
//! Samples are taken between the steps, from HashLife's own tables, and cost no commit.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::measure::{Measures, Reading};
use super::plan::choice::{Engine, TimeLimit, is_worth_switching, seconds_to_expand};
use super::{Driver, Setup};
use crate::cells::Point;
use crate::error::{Error, Result};
use crate::files::human_bytes;
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::{MAX_LEVEL, Quadtree};
use crate::hashlife::{self, Halt, Universe, measure};
use crate::kernel::Counts;
use crate::store::{PERIOD, Snapshot, StopDeadline, Store};

/// The most generations in the first step.
const FIRST_STEP: u64 = 256;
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
    /// The most generations in the next step, which is a power of two.
    longest_step: u64,
}

/// Takes a pass by HashLife that ends at or before `end`, and commits it. Returns `false` if bands
/// are to take the pass instead.
pub(super) fn try_hashlife_pass(driver: &mut Driver, store: &mut Store, end: u64) -> Result<bool> {
    if driver.request.engine == Engine::Bands {
        return Ok(false);
    }
    let start = store.info().generation;
    if let Some(hashlife) = hashlife_state_for(driver, store)? {
        take_pass(driver, hashlife, store, end)?;
    }
    if store.info().generation > start || driver.should_stop() {
        return Ok(true);
    }
    driver.chooser.hand_back(start, driver.setup.clock);
    Ok(false)
}

/// Steps `hashlife` towards `end`, and commits whatever generations it finishes.
fn take_pass(
    driver: &mut Driver,
    mut hashlife: HashLifeState,
    store: &mut Store,
    end: u64,
) -> Result<()> {
    // Step until the pass reaches its end, a commit is due, or HashLife halts.
    let start = store.info().generation;
    let mut generation = start;
    let mut tree_for_watchers = None;
    let halt = loop {
        let should_commit = || driver.commit_is_due(store) || driver.observers.have_enough();
        if generation == end || generation > start && should_commit() {
            break None;
        }
        if generation > start && driver.serve_watchers(store)? {
            tree_for_watchers = tree_if_cheap(driver, &hashlife, store)?;
            if tree_for_watchers.is_some() {
                break None;
            }
        }
        let next_sample =
            driver.setup.measures.and_then(|measures| measures.times.next_after(generation));
        let distance = next_sample.map_or(end, |next| next.min(end)) - generation;
        // What is left over from steps of the greatest length comes first, while the pattern is
        // smallest.
        let length = (distance - 1) % hashlife.longest_step + 1;
        let began = driver.setup.clock.now();
        let reading = match take_step(driver, &mut hashlife, generation, length) {
            Ok(reading) => reading,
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
        };
        // Lengthen the next step if this one was quick, and shorten it if this one was slow.
        hashlife.time_limit.extend_for(length);
        let rounded_down = 1_u64 << length.ilog2();
        hashlife.longest_step = match driver.setup.clock.since(began) {
            time if time < QUICK_STEP => {
                hashlife.longest_step.max(rounded_down.checked_mul(2).unwrap_or(rounded_down))
            }
            time if time < SLOW_STEP => length.next_power_of_two(),
            _ => rounded_down.div_ceil(2),
        };
        let stepped = generation..generation + length;
        generation = stepped.end;
        if !report_step(driver, &mut hashlife.universe, stepped, reading)? {
            // The population is too large to count, which the commit will report as an error.
            break None;
        }
        driver.progress.reach(generation, 0.0);
    };

    // Commit the generations that were finished, even if HashLife then halted.
    if generation > start {
        let tree = match tree_for_watchers {
            Some(tree) => tree,
            None => {
                driver.watchers.begin_commit();
                tree_of(driver, &hashlife, store)?
            }
        };
        let facts = driver.prepare_commit(store.facts(), generation)?;
        quadtree::commit_tree(store, Arc::new(tree), facts)?;
        driver.note_pass(Engine::HashLife);
    }
    // Keep HashLife's tables for the next pass, unless it halted.
    match halt {
        None => driver.hashlife = Some(hashlife),
        Some(halt) => check_halt(driver, halt, store)?,
    }
    Ok(())
}

/// Returns the tree to commit for a watcher, unless that would take too long. The last commit is no
/// guide here, because one step can make the pattern any number of times larger.
fn tree_if_cheap(
    driver: &mut Driver,
    hashlife: &HashLifeState,
    board: &Snapshot,
) -> Result<Option<Quadtree>> {
    driver.watchers.begin_commit();
    let tree = tree_of(driver, hashlife, board)?;
    let cost = match Duration::try_from_secs_f64(seconds_to_expand(&tree)) {
        Ok(cost) if tree.is_expandable() => cost,
        _ => Duration::MAX,
    };
    Ok(driver.watchers.accept_estimate(cost).then_some(tree))
}

/// Advances the pattern from `generation` by `length`. If the sample of `generation` needs later
/// generations, this returns the reading that completes it.
fn take_step(
    driver: &Driver,
    hashlife: &mut HashLifeState,
    generation: u64,
    length: u64,
) -> Result<Option<Reading>, Halt> {
    let HashLifeState { universe, time_limit, .. } = hashlife;
    let should_halt = &mut || driver.should_stop() || time_limit.has_run_out();
    let reading = match driver.setup.measures {
        Some(measures) if driver.observers.await_step_from(generation) => {
            Some(read_ahead(driver, universe, measures, should_halt)?)
        }
        _ => None,
    };
    universe.step(length, should_halt)?;
    Ok(reading)
}

/// Returns the reading of the pattern's next generation, and leaves the pattern as it is. The
/// reading has a population only if flips are measured.
fn read_ahead(
    driver: &Driver,
    universe: &mut Universe,
    measures: &Measures,
    should_halt: &mut dyn FnMut() -> bool,
) -> Result<Reading, Halt> {
    // No tree is being built now, so the comparisons can have the memory that one would take.
    let bytes = driver.setup.context.memory() as usize / 10;
    let mut reading = Reading::default();
    if measures.bounds {
        reading.bounds = measure::bounds(universe);
    }
    if measures.active {
        reading.active = measure::change_after(universe, PERIOD, bytes, should_halt)?.cells as i64;
    }
    if measures.flips {
        let change = measure::change_after(universe, 1, bytes, should_halt)?;
        reading.counts =
            Counts { population: change.later_population as i64, flips: change.cells as i64 };
    }
    Ok(reading)
}

/// Gives the observers the wanted readings of a step through `generations`, which `universe` has
/// just taken. `first` is what [`take_step`] returned. The result is `false` if the population has
/// become too large to count.
fn report_step(
    driver: &mut Driver,
    universe: &mut Universe,
    generations: Range<u64>,
    mut first: Option<Reading>,
) -> Result<bool> {
    let last_from = generations.end - 1;
    if generations.start < last_from
        && let Some(reading) = first.take()
    {
        driver.observers.record_step(generations.start, &reading)?;
    }
    if driver.setup.measures.is_some_and(|measures| measures.ask_for(generations.end)) {
        let Some(population) = measure::population(universe) else { return Ok(false) };
        // In a step of one generation, the first reading is also the last.
        let mut reading = first.unwrap_or_default();
        reading.counts.population = population as i64;
        driver.observers.record_step(last_from, &reading)?;
    }
    Ok(true)
}

/// Gives the observers the reading of the step from `board`, at the end of a run. Bands would have
/// to expand a tree for that, which may be far too large. The result is whether the reading was
/// given before a request to stop, or `None` if bands are to take it instead.
pub(super) fn try_looking_ahead(driver: &mut Driver, board: &Snapshot) -> Result<Option<bool>> {
    let Some(measures) = driver.setup.measures else { return Ok(None) };
    if driver.hashlife.is_none() && quadtree::tree_of(board).is_none() {
        return Ok(None);
    }
    if let Some(HashLifeState { mut universe, .. }) = hashlife_state_for(driver, board)? {
        match read_ahead(driver, &mut universe, measures, &mut || driver.should_stop()) {
            Ok(reading) => {
                driver.observers.record_step(board.info().generation, &reading)?;
                return Ok(Some(true));
            }
            Err(halt) => check_halt(driver, halt, board)?,
        }
    }
    Ok(driver.should_stop().then_some(false))
}

/// Returns HashLife's state for the next pass. That is the state from the last pass if there is
/// one. Otherwise the board is loaded into HashLife, if the user asked for HashLife or it is time
/// to try whether HashLife is faster. The result is `None` if HashLife is not to take this pass, or
/// could not load the board.
fn hashlife_state_for(driver: &mut Driver, board: &Snapshot) -> Result<Option<HashLifeState>> {
    if driver.hashlife.is_some() {
        return Ok(driver.hashlife.take());
    }
    let Some(Setup { stepper, .. }) = driver.setup.two_state() else { return Ok(None) };
    let left = driver.request.target - board.info().generation;
    let time_limit = match driver.request.engine {
        Engine::HashLife => TimeLimit::unlimited(driver.setup.clock),
        Engine::Auto if board.unfinished_pass().is_none() => {
            let Some(time_limit) =
                driver.chooser.trial(board, left, stepper, driver.setup.clock)?
            else {
                return Ok(None);
            };
            // A tree lies as Golly's do, one row lower than the board's coordinates. So it cannot
            // hold a cell in the board's topmost row.
            if board.view().y < Quadtree::corner_in_golly(MAX_LEVEL).y {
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
        quadtree::to_tree(board, board.view(), Point::default(), context, &should_halt)?
    else {
        return Ok(None);
    };
    match hashlife::from_tree(&tree, stepper, table_bytes(driver), &mut || should_halt()) {
        Ok(universe) => Ok(Some(HashLifeState { universe, time_limit, longest_step: FIRST_STEP })),
        Err(halt) => {
            check_halt(driver, halt, board)?;
            Ok(None)
        }
    }
}

/// Returns the bytes for HashLife's tables, which are seven tenths of the budget. The rest is for
/// the trees that the tables are loaded from and copied to. In a run with measures, one of the
/// seven tenths goes to the populations of the nodes.
fn table_bytes(driver: &Driver) -> usize {
    let tenths = if driver.setup.measures.is_some() { 6 } else { 7 };
    driver.setup.context.memory() as usize / 10 * tenths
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
                "{}: at generation {generation} the pattern does not fit in the {} that the \
                 engine hashlife has; give it more memory{advice}",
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
        Halt::Uncountable => Err(Error::data(
            path,
            format_args!("after generation {generation}, a count of its cells would be past 2^64"),
        )),
        Halt::Failed(error) => Err(error),
        Halt::Full | Halt::Interrupted => Ok(()),
    }
}
