//! One pass: the awake blocks are read once, advanced many generations, written once, and
//! committed.
//!
//! If the awake blocks fit in memory, the pass is one working set, and lasts until a commit is due.
//! Otherwise it goes in `bands`, as deep as the planner says. So does every pass under a rule that
//! needs a state set, though a small board is then just one chunk.

use std::num::NonZeroU64;
use std::time::Instant;

use super::bands::{PassProgress, read_next_step, step_chunks};
use super::hashlife_pass::{try_hashlife_pass, try_looking_ahead};
use super::measure::{Measures, Reading};
use super::plan::{ChunkSequence, Plan, Planner, Workload};
use super::steppers::{DEEPEST_DIRECT, deepest_direct};
use super::working_set::{Arena, Awake, CountCycle, Coverage, VISIT, WorkingSet, cycle_of};
use super::{Driver, Engine, Setup, period};
use crate::error::Result;
use crate::store::{Facts, KnownActivity, Only, PERIOD, Pass, Snapshot, Store, Transaction};

/// A pass in memory that outgrows the budget in fewer generations than this is followed by a pass
/// in bands. Trying again in memory would cost a commit and gain little.
const SHORTEST_USEFUL_PASS: u64 = 8 * VISIT as u64;

/// Takes one pass that ends at or before `end`, and commits it. If a pass in bands is asked to stop
/// part of the way through, a checkpoint records how far it came instead.
pub(super) fn pass_towards(driver: &mut Driver, store: &mut Store, end: u64) -> Result<()> {
    let generation = store.info().generation;
    // An unfinished pass needs no check of stability, since the job that began it made one.
    if driver.request.until_stable
        && store.unfinished_pass().is_none()
        && let Some(setup) = driver.setup.two_state()
    {
        driver.outcome.period = driver.stability.find_period(store, &setup)?;
        if driver.outcome.period.is_some() || driver.should_stop() {
            return Ok(());
        }
    }
    let check = period::next_check(generation);
    let next_check = (driver.request.until_stable && check < end).then_some(check);
    let generations = end - generation;
    // A pass by HashLife or in bands must end at the next check. One in memory checks as it goes.
    let deepest = next_check.unwrap_or(end) - generation;
    // Try HashLife first, and then any pass that an earlier job left unfinished.
    if try_hashlife_pass(driver, store, generation + deepest)? {
        return Ok(());
    }
    if let Some(resumed) = resume(driver, store, deepest)? {
        return pass_in_bands(driver, store.resume()?, resumed);
    }

    // Otherwise start a new pass: in memory if the awake blocks fit, and else in bands.
    let began = driver.setup.clock.now();
    let mut transaction = store.begin()?;
    let board = &transaction.detached_base();
    let wanted = driver.request.depth.map(|depth| depth.get().min(generations));
    // Only the first round of a working set can take generations that are left over from whole
    // sweeps. A pass that goes through checks therefore ends on a whole sweep, as the checks do.
    let end = match (wanted, next_check) {
        (Some(depth), _) => generation + depth.min(deepest),
        (None, Some(_)) => end - end % PERIOD,
        (None, None) => end,
    };
    let work = workload(driver, board, end - generation)?;
    if work.blocks == 0 && driver.setup.two_state().is_none() {
        let reached = pass_over_empty_board(driver, board, end)?;
        driver.watchers.begin_commit();
        return commit(driver, transaction, reached);
    }
    if let Some(setup) = driver.setup.two_state()
        && should_stay_in_memory(driver, &work, end - generation)
        && let Some(reached) =
            pass_in_memory(driver, setup, &mut transaction, board, &work, began, end)?
    {
        return commit(driver, transaction, reached);
    }
    let planned = plan_pass(driver, board, work, wanted.map(|depth| depth.min(deepest)), deepest)?;
    pass_in_bands(driver, transaction, planned)
}

/// Returns the memory budget that a pass is planned for, which is the smallest in the team.
fn memory_of_each(driver: &Driver) -> usize {
    driver.team.least_memory(driver.setup.context.memory()) as usize
}

/// Measures the blocks of `board` that are awake in a pass of `generations`.
fn workload(driver: &Driver, board: &Snapshot, generations: u64) -> Result<Workload> {
    Workload::measure(
        board,
        driver.setup.stepper.awake(board, generations, driver.setup.measures),
        driver.footprint(board),
    )
}

/// Returns whether the next pass should be one working set rather than bands. This clears the note
/// that the last pass outgrew the memory.
fn should_stay_in_memory(driver: &mut Driver, work: &Workload, generations: u64) -> bool {
    // A short pass gains nothing from holding all its blocks at once, and small chunks stay in
    // cache.
    let is_short = generations <= DEEPEST_DIRECT && work.bytes > Planner::CACHED_BYTES;
    let is_worth_sharing = driver.team.size() > 1 && work.blocks > driver.team.size() as u64;
    let has_just_outgrown = std::mem::take(&mut driver.has_outgrown_memory);
    let is_banded =
        driver.request.band_rows.is_some() || is_short || is_worth_sharing || has_just_outgrown;
    let fits_in_memory = work.bytes_with_room_to_spread() <= memory_of_each(driver);
    work.blocks == 0 || (fits_in_memory && !is_banded)
}

/// Steps all the awake blocks as one working set, to `end` or until something needs a commit, and
/// records them in `transaction`. Returns the generation reached, or `None` if there was no room
/// for a single round. `began` is the time at which work on the pass began.
fn pass_in_memory(
    driver: &mut Driver,
    setup: Setup,
    transaction: &mut Transaction,
    board: &Snapshot,
    work: &Workload,
    began: Instant,
    end: u64,
) -> Result<Option<u64>> {
    let memory = memory_of_each(driver);
    let start = board.info().generation;
    let mut arena = Arena::new(memory.min(work.most_bytes), driver.footprint(board))?;
    let pool = &arena.pool();
    let sleeping = sleeping_cycle(driver, board, work.awake)?;
    let Some(mut working_set) =
        WorkingSet::load(board, work.awake, Coverage::Whole { memory }, setup, pool)?
    else {
        return Ok(None);
    };
    driver.watchers.note_loading(driver.setup.clock.since(began));
    // Advance round by round, and hand each reading to the observers.
    loop {
        let next_check =
            driver.request.until_stable.then(|| period::next_check(working_set.generation()));
        let observers = &mut driver.observers;
        let has_room = working_set.advance(
            next_check.map_or(end, |check| check.min(end)),
            &mut |from, reading| {
                let counts = reading.counts + sleeping[((from - start) % PERIOD) as usize];
                observers.record_step(from, &Reading { counts, ..*reading })
            },
        )?;
        driver.progress.reach(working_set.generation(), 0.0);
        if !has_room && working_set.generation() == start {
            return Ok(None);
        }
        driver.has_outgrown_memory =
            !has_room && working_set.generation() - start < SHORTEST_USEFUL_PASS;
        // End the pass if anything calls for a commit. One such reason is a check for a repeating
        // board that cannot rule out a repeat, because the full check needs a committed board.
        if !has_room
            || working_set.generation() == end
            || driver.should_stop()
            || driver.observers.have_enough()
            || driver.chooser.is_due(driver.setup.clock)
            || driver.commit_is_due(board)
            || driver.serve_watchers(board)?
            || next_check == Some(working_set.generation())
                && !driver.stability.rules_out(&working_set, board.grid(), &setup)?
        {
            driver.watchers.begin_commit();
            let entries = working_set.store(&transaction.writer())?;
            transaction.record(entries)?;
            return Ok(Some(working_set.generation()));
        }
    }
}

/// Takes a board that is empty, and stays so, to `end` or until something needs a commit. Only the
/// generations that are measured take any time. Returns the generation reached.
fn pass_over_empty_board(driver: &mut Driver, board: &Snapshot, end: u64) -> Result<u64> {
    let measures = driver.setup.measures;
    let mut generation = board.info().generation;
    while let Some(asked) = measures.and_then(|measures| measures.next_asked_after(generation))
        && asked <= end
    {
        generation = asked;
        driver.observers.record_step(generation - 1, &Reading::default())?;
        driver.progress.reach(generation, 0.0);
        if driver.should_stop()
            || driver.observers.have_enough()
            || driver.commit_is_due(board)
            || driver.serve_watchers(board)?
        {
            return Ok(generation);
        }
    }
    driver.progress.reach(end, 0.0);
    Ok(end)
}

/// Returns a plan for the rest of the board's unfinished pass, if it has one that this job can
/// finish. Otherwise any unfinished pass is dropped with a warning. `generations` is the distance
/// to this job's next stop.
fn resume(driver: &mut Driver, store: &mut Store, generations: u64) -> Result<Option<PlannedPass>> {
    let Some(mut pass) = store.unfinished_pass().cloned() else { return Ok(None) };
    let work = workload(driver, store, pass.depth)?;
    let plan = planner_for(driver, store, &work, generations, pass.depth)?.with_depth(pass.depth);
    let measures = driver.setup.measures;
    let readings = match (store.unfinished_counts()?, measures) {
        (None, _) => None,
        (Some(_), None) => Some(Vec::new()),
        (Some(counts), Some(measures)) => measures.decode(&counts, pass.depth),
    };
    let wanted = measures_in_record(measures, store, pass.depth);
    let obstacle = match (plan, readings) {
        _ if pass.depth > generations => "it goes further than this job's next stop",
        _ if measures.is_some() && wanted != (pass.count_every, pass.measures) => {
            "it was not counting these statistics"
        }
        (None, _) => "it needs a larger memory budget",
        (_, None) => "its record is damaged",
        (Some(plan), Some(readings)) => {
            (pass.count_every, pass.measures) = wanted;
            return Ok(Some(PlannedPass { plan, work, state: PassProgress { pass, readings } }));
        }
    };
    let path = store.path().display();
    let end = store.info().generation.saturating_add(pass.depth);
    driver.setup.context.monitor().warn(&format!(
        "{path}: dropping the unfinished pass to generation {end}, because {obstacle}"
    ));
    Ok(None)
}

/// Returns a planner for `generations` in all, in passes no deeper than `deepest`.
fn planner_for<'p>(
    driver: &'p Driver,
    board: &'p Snapshot,
    work: &'p Workload,
    generations: u64,
    deepest: u64,
) -> Result<Planner<'p>> {
    let deepest_direct = match driver.setup.two_state() {
        Some(setup) => deepest_direct(board, work, deepest, &setup)?,
        None => 0,
    };
    Ok(Planner {
        deepest_direct,
        grid: board.grid(),
        work,
        generations,
        pace: driver.setup.stepper.pace(driver.setup.measures),
        memory: memory_of_each(driver),
        footprint: driver.footprint(board),
        threads: driver.setup.context.threads(),
        ranks: driver.team.size(),
        band_rows: driver.request.band_rows,
        commit_every: driver.request.commit_every,
        speeds: &driver.speeds,
    })
}

/// Plans a fresh pass in bands of at most `generations`. If the `wanted` depth does not fit, it
/// warns, and lowers the request's depth for the rest of the run.
fn plan_pass(
    driver: &mut Driver,
    board: &Snapshot,
    work: Workload,
    wanted: Option<u64>,
    generations: u64,
) -> Result<PlannedPass> {
    // Most blocks may be awake only because of the generations left over from whole sweeps. This
    // pass is then kept short, and they sleep through the next.
    let of_whole_sweeps = workload(driver, board, PERIOD)?;
    let is_mostly_asleep =
        of_whole_sweeps.awake != work.awake && 4 * of_whole_sweeps.blocks < work.blocks;
    let generations = if is_mostly_asleep && wanted.is_none() {
        generations.min(generations % PERIOD + PERIOD)
    } else {
        generations
    };
    let planner = planner_for(driver, board, &work, generations, wanted.unwrap_or(generations))?;
    // A checkpoint shows a watcher nothing new, so only a shallower pass can help one.
    let depth = if wanted.is_none() && driver.watchers.are_present(board.storage()) {
        planner.choose_watched_depth()
    } else {
        planner.choose_depth(wanted)
    };
    if let Some(wanted) = wanted.filter(|&wanted| depth < wanted) {
        let warning =
            format!("a depth of {wanted} does not fit in the memory or the file; using {depth}");
        driver.setup.context.monitor().warn(&warning);
        driver.request.depth = NonZeroU64::new(depth);
    }
    let work = if driver.setup.stepper.awake(board, depth, driver.setup.measures) == work.awake {
        work
    } else {
        workload(driver, board, depth)?
    };
    let planner = planner_for(driver, board, &work, generations, depth)?;
    let plan = planner.with_depth(depth).ok_or_else(|| planner.too_small(board.path()))?;

    let (count_every, measures) = measures_in_record(driver.setup.measures, board, depth);
    let readings = vec![Reading::default(); if count_every == 0 { 0 } else { depth as usize }];
    let pass = Pass { depth, cursor: ChunkSequence::start(board), count_every, measures };
    Ok(PlannedPass { plan, work, state: PassProgress { pass, readings } })
}

/// Gives the observers their last sample, if that depends on the generations to come. Returns
/// `false` if the work was stopped.
pub(super) fn look_ahead(driver: &mut Driver, board: &Snapshot) -> Result<bool> {
    let generation = board.info().generation;
    if !driver.observers.await_step_from(generation) {
        return Ok(true);
    }
    if let Some(is_finished) = try_looking_ahead(driver, board)? {
        return Ok(is_finished);
    }
    let work = workload(driver, board, 1)?;
    // The direct stepper writes as it goes, so only a working set can be stepped and thrown away.
    let planner = Planner { deepest_direct: 0, ..planner_for(driver, board, &work, 1, 1)? };
    let plan = &planner.with_depth(1).ok_or_else(|| planner.too_small(board.path()))?;
    let sequence =
        ChunkSequence { board, awake: work.awake, plan, awake_range: work.awake_range.clone() };
    let Some(reading) = read_next_step(driver, &sequence)? else {
        return Ok(false);
    };
    driver.observers.record_step(generation, &reading)?;
    Ok(true)
}

/// Takes a planned pass chunk by chunk, hands its readings to the observers, and commits it.
fn pass_in_bands(
    driver: &mut Driver,
    mut transaction: Transaction,
    PlannedPass { plan, work, mut state }: PlannedPass,
) -> Result<()> {
    let board = &transaction.detached_base();
    let generation = board.info().generation;
    let depth = state.pass.depth;
    let sequence =
        ChunkSequence { board, awake: work.awake, plan: &plan, awake_range: work.awake_range };
    let inherited = sequence.fraction_before(&state.pass.cursor);
    driver.progress.inherit(generation, inherited * depth as f64);

    let started = driver.setup.clock.now();
    let Some(computing) = step_chunks(driver, &mut transaction, &sequence, &mut state)? else {
        return Ok(());
    };
    // Add the counts of the sleeping blocks to each reading, and hand it to the observers.
    let sleeping = sleeping_cycle(driver, board, work.awake)?;
    let steps = state.readings.iter().zip(sleeping.iter().cycle());
    for (from, (reading, &sleeping)) in (generation..generation + depth).zip(steps) {
        let counts = reading.counts + sleeping;
        driver.observers.record_step(from, &Reading { counts, ..*reading })?;
    }
    driver.team.sync(board)?;
    commit(driver, transaction, generation + depth)?;
    // The time of a resumed pass covers only a part of it, so the planner cannot learn from that.
    if board.unfinished_pass().is_none() {
        driver.speeds.learn(&plan, computing, driver.setup.clock.since(started));
    }
    Ok(())
}

/// Returns the board's population and changed cells in each generation of a sweep, as the index
/// gives them for blocks that sleep. A pass that skips settled blocks measures only differences
/// from these counts, so they are added to its readings. For any other pass they are 0.
fn sleeping_cycle(driver: &Driver, board: &Snapshot, awake: Awake) -> Result<CountCycle> {
    let mut total = CountCycle::default();
    if driver.setup.is_counting() && awake == Awake::Active {
        for entry in board.entries(board.grid().blocks(), Only::All) {
            for (total, count) in total.iter_mut().zip(cycle_of(&entry?)) {
                *total = *total + count;
            }
        }
    }
    Ok(total)
}

/// Commits the result of a pass in memory or in bands, as `generation`. A state set, or a pass
/// shorter than a sweep, cannot tell what has settled, so its commit marks the activity of the
/// blocks as unknown.
fn commit(driver: &mut Driver, transaction: Transaction, generation: u64) -> Result<()> {
    let facts = transaction.base().facts();
    let knows_activity =
        generation - facts.generation >= PERIOD && driver.setup.two_state().is_some();
    let settled = if knows_activity {
        Measures::known_activity(driver.setup.measures)
    } else {
        KnownActivity::Unknown
    };
    let facts = driver.prepare_commit(facts, generation)?;
    transaction.commit(Facts { settled, ..facts })?;
    driver.note_pass(Engine::Bands);
    Ok(())
}

/// Returns `measures` as the record of an unfinished pass of `depth` from `board` stores them: a
/// number for the generations, and a bit for each kind.
fn measures_in_record(measures: Option<&Measures>, board: &Snapshot, depth: u64) -> (u64, u32) {
    let start = board.info().generation;
    measures.map_or((0, 0), |measures| (measures.times_in_record(start, depth), measures.bits()))
}

/// A pass in bands that is ready to start or to resume.
struct PlannedPass {
    plan: Plan,
    work: Workload,
    state: PassProgress,
}
