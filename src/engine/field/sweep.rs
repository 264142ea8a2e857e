//! One sweep: wake, compute every block from the old cells, then put the new ones in place.

use rayon::prelude::*;

use super::block::Block;
use super::compute::{Task, Work};
use super::wake::hull;
use super::{Field, Recorder};
use crate::board::BlockId;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::{PATCH, PATCH_GENERATIONS, TILE_GENERATIONS};

/// Switching the count on makes every live cell be computed once, so short gaps are counted too.
const LONGEST_COUNTED_GAP: u64 = 120;
/// Waking the thread pool takes about as long as computing this many cells.
const LEAST_SHARED_CELLS: u64 = 200_000;
/// Short sweeps are too cheap to weigh the stride again after each.
const SHORT_SWEEPS_PER_CHOICE: u64 = 8;

/// What the last sweep was, which the next must match to skip anything.
#[derive(Clone, Copy)]
pub struct Sweep {
    generations: u64,
    counted: bool,
}

impl<'m> Field<'m> {
    /// Advances towards `target` by one sweep, or by many at once if nothing is changing. Returns
    /// `false` if life is about to spread over more blocks than fit; then all that is left to do
    /// with the field is to store it.
    pub fn sweep(&mut self, target: u64, recorder: Recorder) -> Result<bool> {
        if self.skip_ahead(target) {
            return Ok(true);
        }
        let generations = self.stride.min(target - self.generation);
        let had_history = self.has_history_for(generations);
        let mut work = self.wake(generations);
        if self.blocks.len() > self.capacity {
            return Ok(false);
        }
        self.compute(generations, &mut work, |_, _, _| Ok(()))?;

        for (block, Work { active, tally, update }) in self.blocks.values_mut().zip(work) {
            match update {
                Some(update) => block.apply(update, self.pool),
                // A block that died is found here, one sweep later.
                None if block.was_changed => block.release_if_dead(),
                None => {}
            }
            (block.active, block.tally) = (active, tally);
        }
        self.blocks.retain(|_, block| block.matters());
        self.end_sweep(generations, recorder)?;
        // Without history everything was computed, which says nothing of what could be skipped.
        let is_time = self.stride == TILE_GENERATIONS
            || (self.generation / self.stride).is_multiple_of(SHORT_SWEEPS_PER_CHOICE);
        if had_history && is_time {
            self.choose_stride();
        }
        Ok(true)
    }

    /// If the last sweep changed nothing, neither will any number like it.
    fn skip_ahead(&mut self, target: u64) -> bool {
        let Some(last) =
            self.last.filter(|_| self.blocks.values().all(|block| block.active.is_empty()))
        else {
            return false;
        };
        let before_count =
            self.count_every.map_or(u64::MAX, |every| every.get() - self.generation % every - 1);
        let skipped =
            (target - self.generation).min(before_count) / last.generations * last.generations;
        self.generation += skipped;
        skipped > 0
    }

    fn counts(&self, generations: u64) -> bool {
        self.count_every.is_some_and(|every| {
            every.get() <= LONGEST_COUNTED_GAP
                || every.get() - self.generation % every <= generations
        })
    }

    /// Whether the last sweep's changes and tallies hold for a sweep of `generations`.
    fn has_history_for(&self, generations: u64) -> bool {
        self.last.is_some_and(|last| {
            last.generations == generations && (last.counted || !self.counts(generations))
        })
    }

    /// Finds the cells that a sweep must compute, and returns the work of every block, in order.
    pub(super) fn wake(&mut self, generations: u64) -> Vec<Work<'m>> {
        let has_history = self.has_history_for(generations);
        if !has_history && self.last.take().is_some() {
            let blocks = &mut self.blocks;
            self.context
                .in_pool(|| blocks.par_iter_mut().for_each(|(_, block)| block.forget_history()));
        }
        // A chunk needs only the cells that can still reach it.
        let needed = self.chunk.as_ref().map(|(chunk, end)| {
            self.grid.cells_of(chunk).inflated(end - self.generation - generations)
        });
        self.wake_near_changes(generations);
        if !has_history && self.stepper.has_b0() {
            self.wake_all_of(needed.unwrap_or(self.grid.extent()));
        }
        needed.inspect(|&needed| self.wake_only_within(needed));

        let (counts, chunk) = (self.counts(generations), &self.chunk);
        let work = self.blocks.iter_mut().map(|(&id, block)| {
            let is_counted = counts && chunk.as_ref().is_none_or(|(chunk, _)| chunk.contains(id));
            let tally = is_counted.then(|| block.tally.take().unwrap_or_default());
            Work { active: std::mem::take(&mut block.active), tally, update: None }
        });
        work.collect()
    }

    /// Does each block's work, and calls `then` on the same thread, while its cells are in cache.
    pub(super) fn compute(
        &self,
        generations: u64,
        work: &mut [Work<'m>],
        then: impl Fn(BlockId, &Block<'m>, &mut Work<'m>) -> Result<()> + Sync,
    ) -> Result<()> {
        let run = |((&id, block), work): ((&BlockId, &Block<'m>), &mut Work<'m>)| {
            Task { field: self, block, generations }.run(work);
            then(id, block, work)
        };
        let mut woken = work.iter().flat_map(|work| &work.active).scan(0, |cells, rect| {
            *cells += rect.width * rect.height;
            Some(*cells)
        });
        let is_little = woken.all(|cells| cells < LEAST_SHARED_CELLS);
        if self.context.threads() == 1 || work.len() == 1 || is_little {
            return self.blocks.iter().zip(work).try_for_each(run);
        }
        let tasks: Vec<_> = self.blocks.iter().zip(work).collect();
        self.context.in_pool(|| tasks.into_par_iter().with_max_len(1).try_for_each(run))
    }

    /// Reports the sweep's populations, and moves on.
    pub(super) fn end_sweep(&mut self, generations: u64, recorder: Recorder) -> Result<()> {
        let counted = self.counts(generations);
        if let Some(every) = self.count_every {
            let mut populations = [0; TILE_GENERATIONS as usize];
            for tally in self.blocks.values().filter_map(|block| block.tally.as_ref()) {
                populations
                    .iter_mut()
                    .zip(tally.totals())
                    .for_each(|(sum, count)| *sum += u64::from(count));
            }
            for (step, population) in (1..=generations).zip(populations) {
                if (self.generation + step) % every == 0 {
                    recorder(self.generation + step, population)?;
                }
            }
        }
        self.generation += generations;
        self.last = Some(Sweep { generations, counted });
        Ok(())
    }

    /// Long sweeps suit tiles, and only short ones can use patches. Changing over forgets what has
    /// settled, so it must promise a clear gain.
    pub(super) fn choose_stride(&mut self) {
        let (mut long, mut short) = (0, 0);
        for changes in
            self.blocks.values().map(|block| &block.active).filter(|changes| !changes.is_empty())
        {
            let tile_cost = |generations| {
                self.stepper.tile_cost(hull(changes).inflated(generations).size(), generations)
            };
            let patch_cost = |change: &Rect| {
                let woken = change.inflated(PATCH_GENERATIONS);
                self.stepper.patch_cost(woken.height) * (woken.width + PATCH.width / 2)
                    / PATCH.width
            };
            long += tile_cost(TILE_GENERATIONS) * PATCH_GENERATIONS;
            short += tile_cost(PATCH_GENERATIONS).min(changes.iter().map(patch_cost).sum())
                * TILE_GENERATIONS;
        }
        if short * 11 < long * 10 {
            self.stride = PATCH_GENERATIONS;
        } else if long * 11 < short * 10 {
            self.stride = TILE_GENERATIONS;
        }
    }
}
