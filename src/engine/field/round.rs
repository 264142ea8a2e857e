//! One round: load what is called for, refresh its margins, and visit it.

use std::cell::RefCell;

use super::block::{MARGIN, News};
use super::load::bring_in;
use super::seam::supply_turned;
use super::visit::{Generations, VISIT, Visit, merge_stirred, prefetch_for};
use super::{BlockLock, CountCycle, Field, Recorder, Scope};
use crate::cells::Rect;
use crate::engine::measure::{Measures, OBSERVED_VISIT, Reading, observe};
use crate::error::Result;
use crate::kernel::{Counts, SWEEP};
use crate::store::{BlockId, PERIOD};

/// Waking the thread pool takes about as long as this much work, as the kernels reckon it.
const LEAST_SHARED_COST: usize = 40_000;
/// Or as long as refreshing the margins of this many blocks.
const FEWEST_SHARED_BLOCKS: usize = 16;
/// A sleeping board's rows of statistics are written this many at a time.
const ROWS_PER_SLEEP: u64 = 6000;
/// Blocks that stay awake look for dead strips after about this many rounds.
const ROUNDS_PER_CLEANING: u64 = 16;

thread_local! {
    static NEWS: RefCell<News> = RefCell::default();
}

/// What a visit to a block reports.
struct Visited {
    calls: Vec<BlockId>,
    /// If it is counted: its counts, and its cycle before and after.
    counts: Option<Box<([Counts; VISIT], [CountCycle; 2])>>,
    /// If it was observed.
    readings: Option<Vec<Reading>>,
    is_stale: bool,
}

/// Carries out [`Field::advance`].
pub(super) fn advance(field: &mut Field, target: u64, recorder: Recorder) -> Result<bool> {
    let left = target - field.generation;
    if field.called.is_empty() && field.stale.is_empty() {
        return sleep(field, left, recorder).map(|()| true);
    }
    let longest = if observed(field).is_some() { OBSERVED_VISIT } else { VISIT };
    let generations = left.min(longest as u64 - (PERIOD - left % PERIOD) % PERIOD) as usize;
    let asked = asked_for(field, generations);
    // Counts are brought up to date before they are stored, or a sleep relies on them.
    let is_pausing =
        field.setup.is_counting() && (generations as u64 == left || field.called.is_empty());
    let counted = Generations(asked.0 | u32::from(is_pausing) << (generations - 1));
    if !counted.is_empty() && !field.stale.is_empty() {
        let ids: Vec<BlockId> = field.called.iter().chain(&field.stale).copied().collect();
        field.call(ids.into_iter());
    }

    let missing: Vec<BlockId> =
        field.called.iter().copied().filter(|id| !field.blocks.contains_key(id)).collect();
    if !bring_in(field, &missing)? {
        return Ok(false);
    }
    let round = || {
        let cost = refresh_margins(field)?;
        Some(visit_called(field, generations, [asked, counted], cost > LEAST_SHARED_COST))
    };
    // Both halves are then shared out, and one trip into the pool serves them.
    let is_shared = field.called.len() > FEWEST_SHARED_BLOCKS && field.setup.context.threads() > 1;
    let visits = if is_shared { field.setup.context.in_pool(round) } else { round() };
    let Some(visits) = visits else { return Ok(false) };
    record(field, &visits, generations, asked, recorder)?;
    field.generation += generations as u64;
    end_round(field, visits);
    Ok(true)
}

/// Skips up to `generations`: if nothing is stirred, every sweep is like the last.
fn sleep(field: &mut Field, generations: u64, recorder: Recorder) -> Result<()> {
    let Some(measures @ Measures { every, .. }) = field.setup.measures else {
        field.generation += generations;
        return Ok(());
    };
    // Sleeps start short, since whoever asked may soon have had enough.
    let so_far = (field.generation - field.board.info().generation) / every;
    let length = every.get().saturating_mul(so_far.clamp(PERIOD, ROWS_PER_SLEEP));
    // A first sleep takes what is left over, as a first round would.
    let length = length.min(generations) / PERIOD * PERIOD + generations % PERIOD;
    let (start, end, bounds) =
        (field.generation, field.generation + length, sleeping_bounds(field, |_| true));
    for multiple in (start / every..=end / every).map(|count| count * every.get()) {
        let onward = Some(multiple).filter(|_| measures.look_ahead() && every.get() > 1);
        for from in
            multiple.checked_sub(1).into_iter().chain(onward).filter(|it| (start..end).contains(it))
        {
            let step = ((from - start) % PERIOD) as usize;
            recorder(from, &Reading { bounds: bounds[step], ..field.surplus[step].into() })?;
        }
    }
    field.generation = end;
    Ok(())
}

fn observed(field: &Field) -> Option<Measures> {
    field.setup.measures.filter(|measures| measures.need_observing())
}

fn asked_for(field: &Field, generations: usize) -> Generations {
    let is_asked = |step: &usize| {
        field.setup.measures.is_some_and(|it| it.ask_for(field.generation + 1 + *step as u64))
    };
    Generations((0..generations).filter(is_asked).map(|step| 1 << step).sum())
}

/// Around the cells of some blocks in each generation of a sweep, if bounds are measured.
fn sleeping_bounds(field: &Field, is_asleep: impl Fn(&BlockId) -> bool) -> [Rect; SWEEP] {
    let mut all = [Rect::default(); SWEEP];
    if field.setup.measures.is_some_and(|measures| measures.bounds) {
        for (_, lock) in field.blocks.iter().filter(|(id, _)| is_asleep(id)) {
            all.iter_mut().zip(lock.read().bounds).for_each(|(all, own)| *all = all.union(own));
        }
    }
    all
}

/// Returns the work of the visits to come, or `None` if they might not fit in memory.
fn refresh_margins(field: &Field) -> Option<usize> {
    let (scope, mut called) = (field.scope_at(field.generation), &field.called[..]);
    // Mostly there is room for the worst, and nothing needs to be counted.
    let is_tight = field.room() / field.footprint.whole() < called.len();
    let (mut growth, mut cost) = (0, 0);
    while !called.is_empty() {
        let batch;
        (batch, called) =
            called.split_at((field.room() / field.footprint.whole()).min(called.len()));
        if batch.is_empty() {
            return None;
        }
        for needs in field.share_out(batch, batch.len() > FEWEST_SHARED_BLOCKS, |_, id| {
            refresh(field, &field.blocks[id], &scope, is_tight)
        }) {
            (growth, cost) = (growth + needs.0, cost + needs.1);
        }
    }
    (growth * field.pool.buffer_bytes() <= field.room()).then_some(cost)
}

/// Returns the buffers that the block's visit may take, and the work of its first sweep.
fn refresh<'m>(
    field: &Field<'m>,
    lock: &BlockLock<'m>,
    scope: &Scope,
    is_tight: bool,
) -> (usize, usize) {
    NEWS.with_borrow_mut(|news| {
        let block = lock.read();
        let (wanted, margins) =
            (block.part_in(scope).unwrap_or_default().inflated(MARGIN), block.margins.clone());
        let spoilt = if block.is_new { vec![block.sheet.area()] } else { block.rim.clone() };
        drop(block);
        for piece in &margins {
            let Some(neighbour) = field.blocks.get(&piece.block).map(|lock| lock.read()) else {
                continue;
            };
            if piece.orientation.is_upright() {
                neighbour.supply(piece, &spoilt, wanted, news);
            } else {
                supply_turned(
                    &neighbour,
                    piece,
                    &spoilt,
                    wanted,
                    field.setup.stepper.kernel(),
                    news,
                );
            }
            drop(neighbour);
            // A thin board appears in its own margin dozens of times, too often to collect.
            if news.is_large() {
                let mut block = lock.write();
                block.hear(news);
                merge_stirred(&mut block);
            }
        }
        let mut block = lock.write();
        block.hear(news);
        (
            if is_tight { block.growth(Measures::tallies(field.setup.measures)) } else { 0 },
            field.setup.stepper.patch_cost(&block.stirred),
        )
    })
}

fn visit_called(
    field: &Field,
    generations: usize,
    [asked, counted]: [Generations; 2],
    is_much: bool,
) -> Vec<Visited> {
    let scope = field.scope_at(field.generation + generations as u64);
    let is_cleaning = (field.generation / VISIT as u64).is_multiple_of(ROUNDS_PER_CLEANING);
    field.share_out(&field.called, is_much, |index, id| {
        // This thread's next block is most likely the next in order.
        let next = field.called.get(index + 1).and_then(|id| field.blocks[id].try_read());
        next.into_iter().for_each(|next| prefetch_for(&next, counted, field.setup.stepper));

        let mut block = field.blocks[id].write();
        block.rim.clear();
        let has_work = !block.stirred.is_empty() || block.is_stale() && !counted.is_empty();
        let before = block.ledger.as_ref().map(|ledger| ledger.cycle);
        let readings = observed(field)
            .filter(|_| !block.stirred.is_empty() && field.owns(*id))
            .map(|measures| observe(&mut block, &field.setup, measures, generations, asked));
        let counts = match block.part_in(&scope) {
            Some(wanted) if has_work => {
                let visit =
                    Visit { setup: &field.setup, pool: field.pool, generations, counted, wanted };
                Some(visit.carry_out(&mut block))
            }
            _ => None,
        };
        if is_cleaning && block.guess_lasts.is_none() {
            block.release_dead();
        }
        let cycles =
            before.zip(block.ledger.as_ref()).map(|(before, ledger)| [before, ledger.cycle]);
        let calls = if counts.is_some() { block.calls().collect() } else { Vec::new() };
        Visited {
            calls,
            counts: counts.zip(cycles).map(Box::new),
            readings,
            is_stale: block.is_stale(),
        }
    })
}

fn record(
    field: &mut Field,
    visits: &[Visited],
    generations: usize,
    asked: Generations,
    recorder: Recorder,
) -> Result<()> {
    if field.setup.measures.is_none() {
        return Ok(());
    }
    let visit_to = |id: &BlockId| field.called.binary_search(id).map(|index| &visits[index]);
    let bounds = sleeping_bounds(field, |id| !visit_to(id).is_ok_and(|it| it.readings.is_some()));
    let mut all: [Reading; VISIT] = std::array::from_fn(|step| Reading {
        bounds: bounds[step % SWEEP],
        ..field.surplus[step % SWEEP].into()
    });
    for Visited { counts, readings, .. } in visits {
        all.iter_mut().zip(readings.iter().flatten()).for_each(|(all, own)| all.merge(own));
        let Some((counts, [before, after])) = counts.as_deref() else { continue };
        for (step, all) in all.iter_mut().enumerate() {
            all.counts = all.counts + counts[step] - before[step % SWEEP];
        }
        for (step, surplus) in field.surplus.iter_mut().enumerate() {
            *surplus = *surplus + after[step] - before[step];
        }
    }
    let mut steps = (0..generations).filter(|&step| asked.contains(step));
    steps.try_for_each(|step| recorder(field.generation + step as u64, &all[step]))
}

fn end_round(field: &mut Field, visits: Vec<Visited>) {
    let visited = std::mem::take(&mut field.called);
    #[cfg(test)]
    field.board.storage().effort.visits.add(&visited);
    for (id, visit) in visited.iter().zip(&visits) {
        if visit.is_stale {
            field.stale.insert(*id)
        } else {
            field.stale.remove(id)
        };
    }
    field.call(visits.into_iter().flat_map(|visit| visit.calls));
    for id in visited.iter().filter(|id| field.called.binary_search(id).is_err()) {
        let mut block = field.blocks[id].write();
        block.release_dead();
        if !block.matters() {
            drop(block);
            field.blocks.remove(id);
        }
    }
}
