//! One pass: the awake blocks are read once, advanced many generations, written once, and committed.
//!
//! If they fit in memory, the pass is one field, and lasts until a commit is due. Otherwise it goes
//! in `bands`, as deep as the planner says.

use std::num::NonZeroU64;

use super::bands::{Underway, read_next_step, work_through};
use super::field::{Arena, Awake, CountCycle, Coverage, Field, VISIT, cycle_of};
use super::leap::leap_towards;
use super::measure::{Measures, Reading};
use super::plan::{Plan, Planner, Route, Workload};
use super::steppers::{DEEPEST_DIRECT, deepest_direct};
use super::{Driver, Engine, stability};
use crate::error::Result;
use crate::store::{Facts, KnownActivity, Only, PERIOD, Pass, Snapshot, Store, Transaction};

/// Takes one pass that ends at or before `end`, and commits it. If the monitor says stop in the
/// middle of bands, it records how far it came instead.
pub(super) fn pass_towards(driver: &mut Driver, store: &mut Store, end: u64) -> Result<()> {
    let generation = store.info().generation;
    // The job that began a pass made the check before it.
    if driver.request.until_stable && store.unfinished_pass().is_none() {
        driver.outcome.period = driver.probe.on_board(store, &driver.setup)?;
        if driver.outcome.period.is_some() || driver.should_stop() {
            return Ok(());
        }
    }
    let next_check = driver
        .request
        .until_stable
        .then(|| stability::next_check(generation))
        .filter(|&check| check < end);
    let (deepest, generations) = (next_check.unwrap_or(end) - generation, end - generation);
    if leap_towards(driver, store, generation + deepest)? {
        return Ok(());
    }
    if let Some(resumed) = resume(driver, store, deepest)? {
        return pass_in_bands(driver, store.resume()?, resumed);
    }

    let mut transaction = store.begin()?;
    let board = &transaction.detached_base();
    let wanted = driver.request.depth.map(|depth| depth.get().min(generations));
    // Only the first round of a field can take what is left over from whole periods.
    let end = match (wanted, next_check) {
        (Some(depth), _) => generation + depth.min(deepest),
        (None, Some(_)) => end - end % PERIOD,
        (None, None) => end,
    };
    let work = workload(driver, board, end - generation)?;
    if should_stay_in_memory(driver, &work, end - generation)
        && let Some(reached) = pass_in_memory(driver, &mut transaction, board, &work, end)?
    {
        return commit(driver, transaction, reached);
    }
    let planned = plan_pass(driver, board, work, wanted.map(|depth| depth.min(deepest)), deepest)?;
    pass_in_bands(driver, transaction, planned)
}

/// Returns the memory that every process of the team has.
fn memory_of_each(driver: &Driver) -> usize {
    driver.team.least_memory(driver.setup.context.memory()) as usize
}

fn workload(driver: &Driver, board: &Snapshot, generations: u64) -> Result<Workload> {
    Workload::measure(
        board,
        Awake::for_pass(board, generations, driver.setup.measures),
        driver.footprint(board),
    )
}

fn should_stay_in_memory(driver: &mut Driver, work: &Workload, generations: u64) -> bool {
    // A short pass gains nothing from staying, and small chunks keep it in cache.
    let is_brief = generations <= DEEPEST_DIRECT && work.bytes > Planner::CACHED_BYTES;
    let is_worth_sharing = driver.team.size() > 1 && work.blocks > driver.team.size() as u64;
    let has_just_outgrown = std::mem::take(&mut driver.has_outgrown_memory);
    let is_banded =
        driver.request.band_rows.is_some() || is_brief || is_worth_sharing || has_just_outgrown;
    work.blocks == 0 || !is_banded && work.bytes_with_room_to_spread() <= memory_of_each(driver)
}

/// Steps to `end`, or less far if something calls for a commit. Returns the generation that it
/// reached, or `None` if it had no room for a single round.
fn pass_in_memory(
    driver: &mut Driver,
    transaction: &mut Transaction,
    board: &Snapshot,
    work: &Workload,
    end: u64,
) -> Result<Option<u64>> {
    let (memory, start) = (memory_of_each(driver), board.info().generation);
    let mut arena = Arena::new(memory.min(work.most_bytes), driver.footprint(board))?;
    let (pool, sleeping) = (&arena.pool(), sleeping_cycle(driver, board, work.awake)?);
    let Some(mut field) =
        Field::load(board, work.awake, Coverage::Whole { memory }, driver.setup, pool)?
    else {
        return Ok(None);
    };
    loop {
        let check = driver.request.until_stable.then(|| stability::next_check(field.generation()));
        let observers = &mut driver.observers;
        let has_room =
            field.advance(check.map_or(end, |check| check.min(end)), &mut |from, reading| {
                let counts = reading.counts + sleeping[((from - start) % PERIOD) as usize];
                observers.record_step(from, &Reading { counts, ..*reading })
            })?;
        driver.progress.reach(field.generation(), 0.0);
        if !has_room && field.generation() == start {
            return Ok(None);
        }
        // Each new try costs a commit, so one that fails soon is followed by bands.
        driver.has_outgrown_memory = !has_room && field.generation() - start < 8 * VISIT as u64;
        if !has_room
            || field.generation() == end
            || driver.should_stop()
            || driver.observers.have_enough()
            || driver.chooser.is_due(driver.setup.clock)
            || driver.commit_is_due(board)
            || check == Some(field.generation())
                && !driver.probe.rules_out(&field, board.grid(), &driver.setup)?
        {
            let entries = field.store(&transaction.writer())?;
            return transaction.record(entries).map(|()| Some(field.generation()));
        }
    }
}

/// Takes up the board's unfinished pass, if it leads where this job is going.
fn resume(driver: &mut Driver, store: &mut Store, generations: u64) -> Result<Option<Planned>> {
    let Some(mut pass) = store.unfinished_pass().cloned() else { return Ok(None) };
    let work = workload(driver, store, pass.depth)?;
    let plan = planner_for(driver, store, &work, generations, pass.depth)?.with_depth(pass.depth);
    let measures = driver.setup.measures;
    let readings = store.unfinished_counts()?.and_then(|counts| {
        measures.map_or(Some(Vec::new()), |measures| measures.decode(&counts, pass.depth))
    });
    let wanted = recorded(measures);
    let obstacle = match (plan, readings) {
        _ if pass.depth > generations => "it goes further than this job's next stop",
        _ if measures.is_some() && wanted != (pass.count_every, pass.measures) => {
            "it was not counting these statistics"
        }
        (None, _) => "it needs a larger memory budget",
        (_, None) => "its record is damaged",
        (Some(plan), Some(readings)) => {
            (pass.count_every, pass.measures) = wanted;
            return Ok(Some(Planned { plan, work, state: Underway { pass, readings } }));
        }
    };
    let (path, end) = (store.path().display(), store.info().generation.saturating_add(pass.depth));
    driver.setup.context.monitor().warn(&format!(
        "{path}: dropping the unfinished pass to generation {end}, because {obstacle}"
    ));
    Ok(None)
}

/// For `generations` in all, in passes no deeper than `deepest`.
fn planner_for<'p>(
    driver: &'p Driver,
    board: &'p Snapshot,
    work: &'p Workload,
    generations: u64,
    deepest: u64,
) -> Result<Planner<'p>> {
    Ok(Planner {
        deepest_direct: deepest_direct(board, work, deepest, &driver.setup)?,
        grid: board.grid(),
        work,
        generations,
        extra_halo: Measures::extra_halo(driver.setup.measures),
        memory: memory_of_each(driver),
        footprint: driver.footprint(board),
        threads: driver.setup.context.threads(),
        ranks: driver.team.size(),
        band_rows: driver.request.band_rows,
        commit_every: driver.request.commit_every,
        speeds: &driver.speeds,
    })
}

fn plan_pass(
    driver: &mut Driver,
    board: &Snapshot,
    work: Workload,
    wanted: Option<u64>,
    generations: u64,
) -> Result<Planned> {
    // If the board is awake only for the generations left over, the next pass will be cheap.
    let settled = workload(driver, board, PERIOD)?;
    let is_mostly_asleep = settled.awake != work.awake && 4 * settled.blocks < work.blocks;
    let generations = if is_mostly_asleep && wanted.is_none() {
        generations.min(generations % PERIOD + PERIOD)
    } else {
        generations
    };
    let planner = planner_for(driver, board, &work, generations, wanted.unwrap_or(generations))?;
    let depth = planner.choose_depth(wanted);
    if let Some(wanted) = wanted.filter(|&wanted| depth < wanted) {
        let warning =
            format!("a depth of {wanted} does not fit in the memory or the file; using {depth}");
        driver.setup.context.monitor().warn(&warning);
        driver.request.depth = NonZeroU64::new(depth);
    }
    let work = if Awake::for_pass(board, depth, driver.setup.measures) == work.awake {
        work
    } else {
        workload(driver, board, depth)?
    };
    let planner = planner_for(driver, board, &work, generations, depth)?;
    let plan = planner.with_depth(depth).ok_or_else(|| planner.too_small(board.path()))?;

    let (count_every, measures) = recorded(driver.setup.measures);
    let readings = vec![Reading::default(); if count_every == 0 { 0 } else { depth as usize }];
    let pass = Pass { depth, cursor: Route::start(board), count_every, measures };
    Ok(Planned { plan, work, state: Underway { pass, readings } })
}

/// Gives the observers their last sample, if that depends on the generations to come. Returns `false`
/// if it was stopped.
pub(super) fn look_ahead(driver: &mut Driver, board: &Snapshot) -> Result<bool> {
    let generation = board.info().generation;
    if !driver.observers.await_step_from(generation) {
        return Ok(true);
    }
    let work = workload(driver, board, 1)?;
    // Only a field can be stepped and then thrown away.
    let planner = Planner { deepest_direct: 0, ..planner_for(driver, board, &work, 1, 1)? };
    let plan = &planner.with_depth(1).ok_or_else(|| planner.too_small(board.path()))?;
    let route = Route { board, awake: work.awake, plan, hull: work.hull.clone() };
    let Some(reading) = read_next_step(driver, &route)? else {
        return Ok(false);
    };
    driver.observers.record_step(generation, &reading).map(|()| true)
}

fn pass_in_bands(
    driver: &mut Driver,
    mut transaction: Transaction,
    Planned { plan, work, mut state }: Planned,
) -> Result<()> {
    let board = &transaction.detached_base();
    let (generation, depth) = (board.info().generation, state.pass.depth);
    let route = Route { board, awake: work.awake, plan: &plan, hull: work.hull };
    let inherited = route.fraction_before(&state.pass.cursor);
    driver.progress.inherit(generation, inherited * depth as f64);

    let started = driver.setup.clock.now();
    let Some(computing) = work_through(driver, &mut transaction, &route, &mut state)? else {
        return Ok(());
    };
    let sleeping = sleeping_cycle(driver, board, work.awake)?;
    let steps = state.readings.iter().zip(sleeping.iter().cycle());
    for (from, (reading, &sleeping)) in (generation..generation + depth).zip(steps) {
        let counts = reading.counts + sleeping;
        driver.observers.record_step(from, &Reading { counts, ..*reading })?;
    }
    driver.team.sync(board)?;
    commit(driver, transaction, generation + depth)?;
    if board.unfinished_pass().is_none() {
        driver.speeds.learn(&plan, computing, driver.setup.clock.since(started));
    }
    Ok(())
}

/// The counts that the board would go through if every block slept.
fn sleeping_cycle(driver: &Driver, board: &Snapshot, awake: Awake) -> Result<CountCycle> {
    let mut total = CountCycle::default();
    if driver.setup.is_counting() && awake == Awake::Restless {
        for entry in board.entries(board.grid().blocks(), Only::All) {
            total
                .iter_mut()
                .zip(cycle_of(&entry?))
                .for_each(|(total, count)| *total = *total + count);
        }
    }
    Ok(total)
}

fn commit(driver: &mut Driver, transaction: Transaction, generation: u64) -> Result<()> {
    let facts = transaction.base().facts();
    let is_brief = generation - facts.generation < PERIOD;
    let settled =
        if is_brief { KnownActivity::Unknown } else { Measures::settled(driver.setup.measures) };
    let facts = driver.prepare_commit(facts, generation)?;
    transaction.commit(Facts { settled, ..facts })?;
    driver.note_pass(Engine::Bands);
    Ok(())
}

/// How often a pass measures, and what, as its record in the file says it.
fn recorded(measures: Option<Measures>) -> (u64, u32) {
    measures.map_or((0, 0), |measures| (measures.every.get(), measures.bits()))
}

/// A pass in bands, about to start or to go on.
struct Planned {
    plan: Plan,
    work: Workload,
    state: Underway,
}
