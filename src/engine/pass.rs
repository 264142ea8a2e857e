//! One pass over the file: every block is read once, advanced many generations, and written once.
//!
//! Bands of rows go from top to bottom, and each is cut into chunks from left to right. Chunks read
//! only committed cells, so they can be done in any order and by any process.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use super::chunk::{Order, Report, live_blocks_near};
use super::field::arena_for;
use super::plan::{Plan, Planner};
use super::{Run, stability};
use crate::board::{BlockRange, Cursor, UnfinishedPass};
use crate::error::Result;

impl Run<'_, '_> {
    /// Takes one pass that ends at or before `end`, and commits it. If the monitor says stop, it
    /// records how far it came instead.
    pub(super) fn pass_towards(&mut self, mut end: u64) -> Result<()> {
        let generation = self.board.info().generation;
        if self.request.until_stable {
            // The job that began a pass made the check before it.
            if self.board.unfinished_pass().is_none() {
                self.outcome.period = self.probe.on_board(self.board, &self.setup)?;
            }
            if self.outcome.period.is_some() || self.should_stop() {
                return Ok(());
            }
            end = end.min(stability::next_check(generation));
        }
        self.board.claim()?;
        let (plan, mut pass) = match self.resume(end - generation)? {
            Some(resumed) => resumed,
            None => self.begin(end - generation)?,
        };
        let inherited = self.fraction_before(&pass.cursor);
        self.progress.inherit(generation, inherited * pass.depth as f64);

        let started = Instant::now();
        let Some(computing) = self.work_through(&plan, &mut pass)? else { return Ok(()) };
        if let Some(stats) = &mut self.request.stats {
            for (step, &population) in (1..=pass.depth).zip(&pass.populations) {
                stats.push(generation + step, population)?;
            }
        }
        self.team.sync(self.board)?;
        self.commit(generation + pass.depth)?;
        self.outcome.passes += 1;
        if inherited == 0.0 {
            self.speeds.learn(&plan, computing, started.elapsed());
        }
        Ok(())
    }

    fn planner(&self, generations: u64) -> Planner<'_> {
        Planner {
            grid: self.board.grid(),
            generations,
            capacity: self.capacity(),
            threads: self.setup.context.threads(),
            ranks: self.team.size(),
            band_rows: self.request.band_rows,
            commit_every: self.request.commit_every,
            speeds: &self.speeds,
        }
    }

    /// Takes up the board's unfinished pass, if it leads where this job is going.
    fn resume(&mut self, generations: u64) -> Result<Option<(Plan, UnfinishedPass)>> {
        let Some(mut pass) = self.board.unfinished_pass().cloned() else { return Ok(None) };
        let is_counted_alike =
            self.setup.count_every.is_none_or(|every| every.get() == pass.count_every);
        if self.setup.count_every.is_none() {
            (pass.count_every, pass.populations) = (0, Vec::new());
        }
        let obstacle = match self.planner(generations).with_depth(pass.depth) {
            _ if pass.depth > generations => "it goes further than this job's next stop",
            _ if !is_counted_alike => "it was not counting these statistics",
            None => "it needs more --memory",
            Some(plan) => {
                return Ok(self.board.resume_pass(self.setup.context)?.then_some((plan, pass)));
            }
        };
        let (path, end) = (self.board.path().display(), self.board.info().generation + pass.depth);
        self.setup.context.monitor().warn(&format!(
            "{path}: dropping the unfinished pass to generation {end}, because {obstacle}"
        ));
        Ok(None)
    }

    fn begin(&mut self, generations: u64) -> Result<(Plan, UnfinishedPass)> {
        self.board.abandon_pass()?;
        let wanted = self.request.depth.map(|depth| depth.get().min(generations));
        let depth = self.planner(generations).choose_depth(wanted);
        if let Some(wanted) = wanted.filter(|&wanted| depth < wanted) {
            let warning = format!(
                "a depth of {wanted} does not fit in the memory or the file; using {depth}"
            );
            self.setup.context.monitor().warn(&warning);
            self.request.depth = NonZeroU64::new(depth);
        }
        if let Some(bbox) = self.board.info().bbox {
            self.board.make_room(bbox.inflated(depth), self.setup.context)?;
        }
        let plan = self
            .planner(generations)
            .with_depth(depth)
            .ok_or_else(|| self.planner(generations).too_small(self.board.path()))?;

        let blocks = self.board.grid().blocks();
        let cursor =
            Cursor { band: blocks.rows.start..blocks.rows.start, column: blocks.columns.end };
        let count_every = self.setup.count_every.map_or(0, u64::from);
        let populations = vec![0; if count_every == 0 { 0 } else { depth as usize }];
        Ok((plan, UnfinishedPass { depth, cursor, count_every, populations }))
    }

    /// Does the rest of the pass in rounds, of one order for each process. Returns the time spent
    /// computing, or `None` if it was stopped.
    fn work_through(&mut self, plan: &Plan, pass: &mut UnfinishedPass) -> Result<Option<Duration>> {
        let mut arena = arena_for(self.board.grid(), plan.buffered, self.setup.context)?;
        let pool = &arena.pool();
        let (generation, ranks) = (self.board.info().generation, self.team.size());
        let (mut queue, mut lookahead, mut computing) =
            (VecDeque::new(), pass.cursor.clone(), Duration::ZERO);
        loop {
            while queue.len() < 2 * ranks
                && let Some(blocks) = self.next_live_chunk(plan, &mut lookahead)?
            {
                queue.push_back((blocks, lookahead.clone()));
            }
            let round: Vec<_> = queue.drain(..ranks.min(queue.len())).collect();
            let Some((_, round_end)) = round.last() else { return Ok(Some(computing)) };
            let orders: Vec<_> = round
                .iter()
                .enumerate()
                .map(|(rank, (blocks, _))| Order {
                    generation,
                    depth: pass.depth,
                    count_every: NonZeroU64::new(pass.count_every),
                    blocks: blocks.clone(),
                    chunk_rows: plan.rows,
                    buffered: plan.buffered,
                    upcoming: queue.get(rank).map(|(blocks, _)| blocks.clone()),
                })
                .collect();

            self.team.hand_out(&orders[1..]);
            let (from, to) = (self.fraction_before(&pass.cursor), self.fraction_before(round_end));
            let mut show = |done: f64| {
                self.progress.reach(generation, (from + done * (to - from)) * pass.depth as f64)
            };
            let own = orders[0].carry_out(self.board, self.setup, pool, &mut show)?;
            show(1.0);
            computing += own.as_ref().map_or(Duration::ZERO, |report| report.computing);

            let is_whole = self.record_round(pass, own, &round)?;
            let is_stopping = !is_whole || self.should_stop() && !queue.is_empty();
            if is_stopping || self.commit_is_due() && !queue.is_empty() {
                self.team.sync(self.board)?;
                self.board.checkpoint(pass.clone())?;
                self.last_commit = Instant::now();
            }
            if is_stopping {
                return Ok(None);
            }
        }
    }

    /// Adds a round's reports to the pass, as far as the first that was dropped. Returns whether
    /// none was.
    fn record_round(
        &mut self,
        pass: &mut UnfinishedPass,
        mut own: Option<Report>,
        round: &[(BlockRange, Cursor)],
    ) -> Result<bool> {
        let mut is_whole = true;
        for (rank, (_, cursor)) in round.iter().enumerate() {
            let report = if rank == 0 { own.take() } else { self.team.collect(rank)? };
            match report.filter(|_| is_whole) {
                Some(Report { changes, populations, .. }) => {
                    self.board.record(&changes)?;
                    pass.populations
                        .iter_mut()
                        .zip(populations)
                        .for_each(|(sum, count)| *sum += count);
                    pass.cursor = cursor.clone();
                }
                None => is_whole = false,
            }
        }
        Ok(is_whole)
    }

    /// Moves `cursor` past the next chunk that life can reach during the pass, and returns it. A
    /// band that an earlier job began keeps its height, whatever this job's plan.
    fn next_live_chunk(&self, plan: &Plan, cursor: &mut Cursor) -> Result<Option<BlockRange>> {
        let all = self.board.grid().blocks();
        loop {
            if cursor.column == all.columns.end || cursor.band.is_empty() {
                let top = cursor.band.end;
                if top == all.rows.end {
                    return Ok(None);
                }
                *cursor = Cursor {
                    band: top..all.rows.end.min(top + plan.rows),
                    column: all.columns.start,
                };
            }
            let columns = cursor.column..all.columns.end.min(cursor.column + plan.columns);
            cursor.column = columns.end;
            let chunk = BlockRange { rows: cursor.band.clone(), columns };
            if self.setup.stepper.has_b0()
                || !live_blocks_near(self.board, &chunk, plan.depth)?.is_empty()
            {
                return Ok(Some(chunk));
            }
        }
    }

    /// The share of the board's blocks that lie before `cursor`.
    fn fraction_before(&self, Cursor { band, column }: &Cursor) -> f64 {
        let all = self.board.grid().blocks();
        let above = BlockRange { rows: all.rows.start..band.start, columns: all.columns.clone() };
        let beside = BlockRange { rows: band.clone(), columns: all.columns.start..*column };
        (above.count() + beside.count()) as f64 / all.count() as f64
    }
}
