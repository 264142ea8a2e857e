//! One round: the scheduled blocks are loaded, their margins are refreshed, and each is visited.

use std::cell::RefCell;

use super::active_cells::COMPARED_VISIT;
use super::block::{MARGIN, MarginUpdate};
use super::load::load_blocks;
use super::seam::collect_turned_margin_update;
use super::visit::{Generations, VISIT, Visit, merge_active_runs, prefetch_for};
use super::{BlockLock, CountCycle, NeededCells, OnReading, WorkingSet};
use crate::cells::Rect;
use crate::engine::measure::{Measures, Reading, observe};
use crate::error::Result;
use crate::kernel::{Counts, Differences, SWEEP};
use crate::store::{BlockId, PERIOD};

/// Visits that cost less than this, in the kernels' unit of work, stay on one thread. Waking the
/// thread pool would take as long.
const LEAST_SHARED_COST: usize = 40_000;
/// The margins of up to this many blocks are refreshed on one thread, for the same reason.
const MOST_BLOCKS_ON_ONE_THREAD: usize = 16;
/// The most samples that are reported while a sleeping board jumps ahead once. The caller can stop
/// or commit between two jumps.
const MOST_SAMPLES_PER_JUMP: u64 = 6000;
/// Blocks that stay awake give back their empty strips once in about this many rounds.
const ROUNDS_PER_CLEANING: u64 = 16;

thread_local! {
    static MARGIN_UPDATE: RefCell<MarginUpdate> = RefCell::default();
}

/// What a visit to a block reports.
struct Visited {
    /// The blocks that must take part in the next round on account of this visit.
    blocks_to_schedule: Vec<BlockId>,
    /// The block's counts, if it is counted and was stepped.
    counts: Option<Box<VisitCounts>>,
    /// The block's active cells before each step. The list is empty if they were not measured.
    active_cells: Vec<Differences>,
    /// The block's other measures for each step, if it was observed.
    readings: Option<Vec<Reading>>,
    /// Whether the block's counts are outdated after the visit.
    is_outdated: bool,
}

/// The counts of one block in one visit.
struct VisitCounts {
    /// The counts after each generation. Only those of the counted generations are right.
    steps: [Counts; VISIT],
    /// The block's counts in each generation of a sweep, as of before the visit. The working set's
    /// totals include these so far.
    cycle_before: CountCycle,
    /// The block's counts in each generation of a sweep, as of after the visit.
    cycle_after: CountCycle,
}

/// What the coming visit to one block needs.
struct VisitNeeds {
    /// The most strip buffers that the visit can take. It is 0 if memory is plentiful.
    buffers: usize,
    /// The cost of the first sweep, in the kernels' unit of work.
    cost: usize,
}

/// Advances the working set towards `target` by one round, or jumps ahead if every block is asleep.
/// Returns `false` if the blocks have outgrown the memory.
pub(super) fn advance(
    working_set: &mut WorkingSet,
    target: u64,
    on_reading: OnReading,
) -> Result<bool> {
    let left = target - working_set.generation;
    if working_set.scheduled.is_empty() && working_set.outdated_counts.is_empty() {
        jump_ahead(working_set, left, on_reading)?;
        return Ok(true);
    }
    // Choose the length of the round, and the generations in it that must be counted.
    let is_comparing = is_comparing(working_set)
        && !asked_for(working_set, left.min(VISIT as u64) as usize).is_empty();
    let longest = if is_comparing { COMPARED_VISIT } else { VISIT };
    // The visit is shortened so that whole sweeps are left after it.
    let shortening = (PERIOD - left % PERIOD) % PERIOD;
    let generations = left.min(longest as u64 - shortening) as usize;
    let asked = asked_for(working_set, generations);
    // The last generation is counted too if the working set is about to be stored or to sleep,
    // since both rely on counts that are up to date.
    let must_count_last = working_set.setup.is_counting()
        && (generations as u64 == left || working_set.scheduled.is_empty());
    let counted = Generations(asked.0 | u32::from(must_count_last) << (generations - 1));
    if !counted.is_empty() && !working_set.outdated_counts.is_empty() {
        let ids: Vec<BlockId> =
            working_set.scheduled.iter().chain(&working_set.outdated_counts).copied().collect();
        working_set.schedule(ids.into_iter());
    }

    // Load the scheduled blocks that are still only in the file.
    let missing: Vec<BlockId> = working_set
        .scheduled
        .iter()
        .copied()
        .filter(|id| !working_set.blocks.contains_key(id))
        .collect();
    if !load_blocks(working_set, &missing)? {
        return Ok(false);
    }
    // Refresh every margin, and then visit every block.
    let round = || {
        let cost = refresh_margins(working_set)?;
        Some(visit_scheduled(working_set, generations, asked, counted, cost > LEAST_SHARED_COST))
    };
    // If both the refresh and the visits will use threads, the pool is entered once for the two.
    let is_shared = working_set.scheduled.len() > MOST_BLOCKS_ON_ONE_THREAD
        && working_set.setup.context.threads() > 1;
    let visits = if is_shared { working_set.setup.context.in_pool(round) } else { round() };
    let Some(visits) = visits else { return Ok(false) };
    // Report the readings, and schedule the next round.
    record(working_set, &visits, generations, asked, on_reading)?;
    working_set.generation += generations as u64;
    end_round(working_set, visits);
    Ok(true)
}

/// Jumps ahead by up to `generations` without computing, and reports the readings that are asked
/// for on the way. No block is active, so every sweep is like the last.
fn jump_ahead(working_set: &mut WorkingSet, generations: u64, on_reading: OnReading) -> Result<()> {
    let Some(measures) = working_set.setup.measures else {
        working_set.generation += generations;
        return Ok(());
    };
    // The first jumps are short, because an observer may soon have had enough.
    let start = working_set.generation;
    let so_far = measures.times.count_between(working_set.board.info().generation, start);
    let last_sample = measures.times.nth_after(start, so_far.clamp(PERIOD, MOST_SAMPLES_PER_JUMP));
    let length = last_sample.map_or(generations, |last| generations.min(last - start));
    // The first jump takes the generations that are left over from whole sweeps, as a first round
    // would.
    let end = start + length / PERIOD * PERIOD + generations % PERIOD;
    let bounds = sleeping_bounds(working_set, |_| true);
    let mut reported = start;
    while let Some(asked) = measures.next_asked_after(reported)
        && asked <= end
    {
        let from = asked - 1;
        let step = ((from - start) % PERIOD) as usize;
        let counts = working_set.counts_beyond_index[step];
        on_reading(from, &Reading { bounds: bounds[step], ..counts.into() })?;
        reported = asked;
    }
    working_set.generation = end;
    Ok(())
}

/// Returns whether the run measures active cells, by comparing generations that are a sweep apart.
fn is_comparing(working_set: &WorkingSet) -> bool {
    working_set.setup.measures.is_some_and(Measures::need_comparing)
}

/// Returns the steps, among the next `generations`, whose readings are wanted.
fn asked_for(working_set: &WorkingSet, generations: usize) -> Generations {
    let is_asked = |step: &usize| {
        working_set
            .setup
            .measures
            .is_some_and(|measures| measures.ask_for(working_set.generation + 1 + *step as u64))
    };
    Generations((0..generations).filter(is_asked).map(|step| 1 << step).sum())
}

/// Returns the rectangle around the live cells of the blocks that `is_asleep` selects, for each
/// generation of a sweep. The rectangles are empty unless bounds are measured.
fn sleeping_bounds(
    working_set: &WorkingSet,
    is_asleep: impl Fn(&BlockId) -> bool,
) -> [Rect; SWEEP] {
    let mut all = [Rect::default(); SWEEP];
    if working_set.setup.measures.is_some_and(|measures| measures.bounds) {
        for (_, lock) in working_set.blocks.iter().filter(|(id, _)| is_asleep(id)) {
            let own_bounds = lock.read().bounds;
            for (all, own) in all.iter_mut().zip(own_bounds) {
                *all = all.union(own);
            }
        }
    }
    all
}

/// Refreshes the margins of all scheduled blocks. Returns the cost of the first sweep of their
/// visits, or `None` if the refresh or the visits might not fit in memory.
fn refresh_margins(working_set: &WorkingSet) -> Option<usize> {
    let needed = working_set.needed_at(working_set.generation);
    let mut remaining = &working_set.scheduled[..];
    // Usually every block could fill up and still fit, and then their growth need not be estimated.
    let is_tight = working_set.free_bytes() / working_set.footprint.whole() < remaining.len();
    let mut buffers = 0;
    let mut cost = 0;
    while !remaining.is_empty() {
        // A refresh takes memory too, so a batch has only as many blocks as are sure to fit.
        let sure_to_fit = working_set.free_bytes() / working_set.footprint.whole();
        let (batch, rest) = remaining.split_at(sure_to_fit.min(remaining.len()));
        remaining = rest;
        if batch.is_empty() {
            return None;
        }
        let all_needs =
            working_set.map_on_threads(batch, batch.len() > MOST_BLOCKS_ON_ONE_THREAD, |_, id| {
                refresh(working_set, &working_set.blocks[id], &needed, is_tight)
            });
        for needs in all_needs {
            buffers += needs.buffers;
            cost += needs.cost;
        }
    }
    (buffers * working_set.pool.buffer_bytes() <= working_set.free_bytes()).then_some(cost)
}

/// Refreshes one block's margin from its neighbours in memory, and returns what its visit needs.
/// Its growth is estimated only if memory `is_tight`.
fn refresh<'m>(
    working_set: &WorkingSet<'m>,
    lock: &BlockLock<'m>,
    needed: &NeededCells,
    is_tight: bool,
) -> VisitNeeds {
    MARGIN_UPDATE.with_borrow_mut(|update| {
        let block = lock.read();
        let wanted = block.part_in(needed).unwrap_or_default().inflated(MARGIN);
        let margins = block.margins.clone();
        let outdated =
            if block.is_new { vec![block.sheet.area()] } else { block.border_changes.clone() };
        drop(block);
        // Collect what has changed from each neighbour in memory.
        for piece in &margins {
            let Some(neighbour) = working_set.blocks.get(&piece.block).map(|lock| lock.read())
            else {
                continue;
            };
            if piece.orientation.is_upright() {
                neighbour.collect_margin_update(piece, &outdated, wanted, update);
            } else {
                collect_turned_margin_update(
                    &neighbour,
                    piece,
                    &outdated,
                    wanted,
                    working_set.setup.stepper.kernel(),
                    update,
                );
            }
            drop(neighbour);
            // A thin board appears in its own margin dozens of times. The update is then applied in
            // parts, to bound its memory.
            if update.is_large() {
                let mut block = lock.write();
                block.apply_margin_update(update);
                merge_active_runs(&mut block);
            }
        }
        // Copy those changes into the margin, and estimate the coming visit.
        let mut block = lock.write();
        block.apply_margin_update(update);
        VisitNeeds {
            buffers: if is_tight {
                block.buffers_needed(Measures::tallies(working_set.setup.measures))
            } else {
                0
            },
            cost: working_set.setup.stepper.patch_cost(&block.active),
        }
    })
}

/// Visits every scheduled block, and returns their reports in the same order. `asked` holds the
/// steps whose readings are wanted, and `counted` those after which cells must be counted.
fn visit_scheduled(
    working_set: &WorkingSet,
    generations: usize,
    asked: Generations,
    counted: Generations,
    is_worth_threads: bool,
) -> Vec<Visited> {
    let needed = working_set.needed_at(working_set.generation + generations as u64);
    let is_cleaning = (working_set.generation / VISIT as u64).is_multiple_of(ROUNDS_PER_CLEANING);
    let is_observing =
        !counted.is_empty() && working_set.setup.measures.is_some_and(Measures::need_observing);
    let compared = if is_comparing(working_set) { asked } else { Generations::default() };
    working_set.map_on_threads(&working_set.scheduled, is_worth_threads, |index, id| {
        // This thread's next block is most likely the next in order.
        let next =
            working_set.scheduled.get(index + 1).and_then(|id| working_set.blocks[id].try_read());
        if let Some(next) = next {
            prefetch_for(&next, counted, working_set.setup.stepper);
        }

        let mut block = working_set.blocks[id].write();
        block.border_changes.clear();
        let has_work =
            !block.active.is_empty() || block.has_outdated_counts() && !counted.is_empty();
        let before = block.counts.as_ref().map(|block_counts| block_counts.cycle);
        // Take the measures that need a copy of the block to be stepped ahead. A round that counts
        // nothing skips them: it leaves the block's counts outdated, which brings the block back.
        let readings = (is_observing && has_work && working_set.owns(*id))
            .then(|| observe(&mut block, &working_set.setup, generations, asked));
        // Step the block, unless it has no work or can no longer affect the result.
        let is_measured = !block.active.is_empty() && working_set.owns(*id);
        let mut active_cells = Vec::new();
        let counts = match block.part_in(&needed) {
            Some(wanted) if has_work => {
                let visit = Visit {
                    setup: &working_set.setup,
                    pool: working_set.pool,
                    generations,
                    counted,
                    compared: if is_measured { compared } else { Generations::default() },
                    wanted,
                };
                Some(visit.carry_out(&mut block, &mut active_cells))
            }
            _ => None,
        };
        if is_cleaning && block.tile_visits_left.is_none() {
            block.release_dead();
        }
        // Report which blocks this visit wakes, and how the block's counts have changed.
        let blocks_to_schedule =
            if counts.is_some() { block.blocks_to_schedule().collect() } else { Vec::new() };
        let counts = match (counts, before, &block.counts) {
            (Some(steps), Some(cycle_before), Some(after)) => {
                Some(Box::new(VisitCounts { steps, cycle_before, cycle_after: after.cycle }))
            }
            _ => None,
        };
        let is_outdated = block.has_outdated_counts();
        Visited { blocks_to_schedule, counts, active_cells, readings, is_outdated }
    })
}

/// Adds up the readings of the visited and the sleeping blocks in one round, and reports those of
/// the `asked` steps. It also updates the total counts that the blocks would repeat if they all
/// slept from here on.
fn record(
    working_set: &mut WorkingSet,
    visits: &[Visited],
    generations: usize,
    asked: Generations,
    on_reading: OnReading,
) -> Result<()> {
    if working_set.setup.measures.is_none() {
        return Ok(());
    }
    let visit_to =
        |id: &BlockId| working_set.scheduled.binary_search(id).map(|index| &visits[index]);
    let bounds = sleeping_bounds(working_set, |id| {
        !visit_to(id).is_ok_and(|visit| visit.readings.is_some())
    });
    // The totals start as if every block had slept. Each visit then replaces its block's share.
    let mut all: [Reading; VISIT] = std::array::from_fn(|step| Reading {
        bounds: bounds[step % SWEEP],
        ..working_set.counts_beyond_index[step % SWEEP].into()
    });
    for Visited { counts, active_cells, readings, .. } in visits {
        for (all, own) in all.iter_mut().zip(active_cells) {
            all.active += own.count;
            all.active_bounds = all.active_bounds.union(own.bounds);
        }
        for (all, own) in all.iter_mut().zip(readings.iter().flatten()) {
            all.merge(own);
        }
        let Some(VisitCounts { steps, cycle_before, cycle_after }) = counts.as_deref() else {
            continue;
        };
        for (step, all) in all.iter_mut().enumerate() {
            all.counts = all.counts + steps[step] - cycle_before[step % SWEEP];
        }
        for (step, total) in working_set.counts_beyond_index.iter_mut().enumerate() {
            *total = *total + cycle_after[step] - cycle_before[step];
        }
    }
    let mut steps = (0..generations).filter(|&step| asked.contains(step));
    steps.try_for_each(|step| on_reading(working_set.generation + step as u64, &all[step]))
}

/// Schedules the next round. The blocks that fall asleep give back their empty strips, and are
/// dropped if they hold nothing.
fn end_round(working_set: &mut WorkingSet, visits: Vec<Visited>) {
    let visited = std::mem::take(&mut working_set.scheduled);
    #[cfg(test)]
    working_set.board.storage().effort.visits.add(&visited);
    for (id, visit) in visited.iter().zip(&visits) {
        if visit.is_outdated {
            working_set.outdated_counts.insert(*id)
        } else {
            working_set.outdated_counts.remove(id)
        };
    }
    working_set.schedule(visits.into_iter().flat_map(|visit| visit.blocks_to_schedule));
    for id in visited.iter().filter(|id| working_set.scheduled.binary_search(id).is_err()) {
        let mut block = working_set.blocks[id].write();
        block.release_dead();
        if !block.must_stay_in_memory() {
            drop(block);
            working_set.blocks.remove(id);
        }
    }
}
