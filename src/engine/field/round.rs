//! One round: load what is called for, refresh its margins, and visit it.

use std::cell::RefCell;

use super::block::{MARGIN, News};
use super::visit::{Generations, VISIT, Visit, foresee};
use super::{Cell, Cycle, Field, Recorder, Scope};
use crate::board::{BlockId, PERIOD};
use crate::error::Result;
use crate::kernel::SWEEP;

/// Waking the thread pool takes about as long as this much work, as the kernels reckon it.
const LEAST_SHARED_COST: usize = 40_000;
/// A sleeping board's rows of statistics are written this many at a time.
const ROWS_PER_LEAP: u64 = 6000;
/// Blocks that stay awake look for dead strips after about this many rounds.
const ROUNDS_PER_CLEANING: u64 = 16;

thread_local! {
    static NEWS: RefCell<News> = RefCell::default();
}

/// What a visit to a block reports.
struct Outcome {
    calls: Vec<BlockId>,
    /// If it is counted: its populations, and its cycle before and after.
    counts: Option<Box<([i64; VISIT], [Cycle; 2])>>,
    is_stale: bool,
}

impl<'m> Field<'m> {
    /// Advances towards `target` by one round, or by many at once if nothing is awake. Only the
    /// first round may take what is left over from whole sweeps. `false` means that life has
    /// outgrown the memory; then all that is left to do with the field is to store it.
    pub fn advance(&mut self, target: u64, recorder: Recorder) -> Result<bool> {
        let left = target - self.generation;
        if self.called.is_empty() && self.stale.is_empty() {
            return self.leap(left, recorder).map(|()| true);
        }
        let generations = left.min(VISIT as u64 - (PERIOD - left % PERIOD) % PERIOD) as usize;
        let asked = self.asked_for(generations);
        // Counts are brought up to date before they are stored, or a leap relies on them.
        let is_pausing = self.setup.count_every.is_some()
            && (generations as u64 == left || self.called.is_empty());
        let counted = Generations(asked.0 | u32::from(is_pausing) << (generations - 1));
        if counted != Generations::default() && !self.stale.is_empty() {
            let ids: Vec<BlockId> = self.called.iter().chain(&self.stale).copied().collect();
            self.call(ids.into_iter());
        }

        let missing: Vec<BlockId> =
            self.called.iter().copied().filter(|id| !self.blocks.contains_key(id)).collect();
        if !self.bring_in(&missing)? {
            return Ok(false);
        }
        let Some(cost) = self.refresh_margins() else { return Ok(false) };
        let outcomes = self.visit_called(generations, counted, cost > LEAST_SHARED_COST);
        self.record(&outcomes, generations, asked, recorder)?;
        self.generation += generations as u64;
        self.end_round(outcomes);
        Ok(true)
    }

    /// If nothing is stirred, every sweep is like the last.
    fn leap(&mut self, generations: u64, recorder: Recorder) -> Result<()> {
        let Some(every) = self.setup.count_every else {
            self.generation += generations;
            return Ok(());
        };
        // A first leap takes what is left over, as a first round would.
        let length =
            every.get().saturating_mul(ROWS_PER_LEAP).min(generations - generations % PERIOD);
        let (start, end) =
            (self.generation, self.generation + length / PERIOD * PERIOD + generations % PERIOD);
        for generation in (start / every + 1..=end / every).map(|count| count * every.get()) {
            recorder(generation, self.surplus[((generation - start - 1) % PERIOD) as usize])?;
        }
        self.generation = end;
        Ok(())
    }

    fn asked_for(&self, generations: usize) -> Generations {
        let is_asked = |step: &usize| {
            self.setup
                .count_every
                .is_some_and(|every| (self.generation + 1 + *step as u64) % every == 0)
        };
        Generations((0..generations).filter(is_asked).map(|step| 1 << step).sum())
    }

    /// Returns the work of the visits to come, or `None` if they might not fit in memory.
    fn refresh_margins(&self) -> Option<usize> {
        let (scope, mut called) = (self.scope_at(self.generation), &self.called[..]);
        // Mostly there is room for the worst, and nothing needs to be counted.
        let is_tight = self.room() / self.footprint.whole() < called.len();
        let (mut growth, mut cost) = (0, 0);
        while !called.is_empty() {
            let batch;
            (batch, called) =
                called.split_at((self.room() / self.footprint.whole()).min(called.len()));
            if batch.is_empty() {
                return None;
            }
            for needs in self.share_out(batch, batch.len() > 16, |_, id| {
                self.refresh(&self.blocks[id], &scope, is_tight)
            }) {
                (growth, cost) = (growth + needs.0, cost + needs.1);
            }
        }
        (growth * self.pool.buffer_bytes() <= self.room()).then_some(cost)
    }

    /// Returns the buffers that the block's visit may take, and the work of its first sweep.
    fn refresh(&self, cell: &Cell<'m>, scope: &Scope, is_tight: bool) -> (usize, usize) {
        NEWS.with_borrow_mut(|news| {
            let block = cell.read();
            let (wanted, margins) =
                (block.part_in(scope).unwrap_or_default().inflated(MARGIN), block.margins.clone());
            let spoilt = if block.is_new { vec![block.sheet.area()] } else { block.rim.clone() };
            drop(block);
            for piece in &margins {
                let Some(neighbour) = self.blocks.get(&piece.block).map(Cell::read) else {
                    continue;
                };
                if piece.orientation.is_upright() {
                    neighbour.supply(piece, &spoilt, wanted, news);
                } else {
                    neighbour.supply_turned(
                        piece,
                        &spoilt,
                        wanted,
                        self.setup.stepper.kernel(),
                        news,
                    );
                }
            }
            let mut block = cell.write();
            block.hear(news);
            (
                if is_tight { block.growth() } else { 0 },
                self.setup.stepper.patch_cost(&block.stirred),
            )
        })
    }

    fn visit_called(
        &self,
        generations: usize,
        counted: Generations,
        is_much: bool,
    ) -> Vec<Outcome> {
        let scope = self.scope_at(self.generation + generations as u64);
        let is_cleaning = (self.generation / VISIT as u64).is_multiple_of(ROUNDS_PER_CLEANING);
        self.share_out(&self.called, is_much, |index, id| {
            // This thread's next block is most likely the next in order.
            let next = self.called.get(index + 1).and_then(|id| self.blocks[id].0.try_read().ok());
            next.into_iter().for_each(|next| foresee(&next, counted));

            let mut block = self.blocks[id].write();
            block.rim.clear();
            let has_work =
                !block.stirred.is_empty() || block.is_stale() && counted != Generations::default();
            let before = block.census.as_ref().map(|census| census.cycle);
            let populations = match block.part_in(&scope) {
                Some(wanted) if has_work => {
                    let visit =
                        Visit { setup: &self.setup, pool: self.pool, generations, counted, wanted };
                    Some(visit.pay(&mut block))
                }
                _ => None,
            };
            if is_cleaning && block.guess_lasts.is_none() {
                block.release_dead();
            }
            let cycles =
                before.zip(block.census.as_ref()).map(|(before, census)| [before, census.cycle]);
            let calls = if populations.is_some() { block.calls().collect() } else { Vec::new() };
            Outcome {
                calls,
                counts: populations.zip(cycles).map(Box::new),
                is_stale: block.is_stale(),
            }
        })
    }

    fn record(
        &mut self,
        outcomes: &[Outcome],
        generations: usize,
        asked: Generations,
        recorder: Recorder,
    ) -> Result<()> {
        let mut surplus: [i64; VISIT] = std::array::from_fn(|step| self.surplus[step % SWEEP]);
        for (populations, [before, after]) in
            outcomes.iter().filter_map(|outcome| outcome.counts.as_deref())
        {
            (0..VISIT).for_each(|step| surplus[step] += populations[step] - before[step % SWEEP]);
            (0..SWEEP).for_each(|step| self.surplus[step] += after[step] - before[step]);
        }
        let mut steps = (0..generations).filter(|&step| asked.contains(step));
        steps.try_for_each(|step| recorder(self.generation + 1 + step as u64, surplus[step]))
    }

    fn end_round(&mut self, outcomes: Vec<Outcome>) {
        let visited = std::mem::take(&mut self.called);
        #[cfg(test)]
        self.board.storage().effort.visits.add(&visited);
        for (id, outcome) in visited.iter().zip(&outcomes) {
            if outcome.is_stale {
                self.stale.insert(*id)
            } else {
                self.stale.remove(id)
            };
        }
        self.call(outcomes.into_iter().flat_map(|outcome| outcome.calls));
        for id in visited.iter().filter(|id| self.called.binary_search(id).is_err()) {
            let mut block = self.blocks[id].write();
            block.release_dead();
            if !block.matters() {
                drop(block);
                self.blocks.remove(id);
            }
        }
    }
}
