//! A pass whose awake blocks do not fit in memory: it goes chunk by chunk.
//!
//! Chunks read only committed cells, so they can be done in any order and by any process.

use std::collections::VecDeque;
use std::time::Duration;

use super::field::{Arena, Coverage, Field};
use super::measure::{Measures, Reading};
use super::order::Order;
use super::plan::Route;
use super::steppers::{ChunkStepper, Overtime, Report};
use super::{Driver, generation_after};
use crate::error::Result;
use crate::store::{BlockRange, Cursor, Pass, Transaction, UnfinishedBlocks};

/// A pass under way.
pub struct Underway {
    pub pass: Pass,
    /// What the finished blocks add to the reading of each step.
    pub readings: Vec<Reading>,
}

/// Does the rest of the pass in batches, of one order for each process. Returns the time spent
/// computing, or `None` if it was stopped.
pub(super) fn work_through(
    driver: &mut Driver,
    transaction: &mut Transaction,
    route: &Route,
    state: &mut Underway,
) -> Result<Option<Duration>> {
    let footprint = driver.footprint(route.board);
    let stepper = &mut *route.plan.method.stepper(route.plan.memory, footprint)?;
    let generation = route.board.info().generation;
    let ranks = driver.team.size();
    let (mut queue, mut lookahead, mut computing) =
        (VecDeque::new(), state.pass.cursor.clone(), Duration::ZERO);
    let is_resumed = transaction.base().unfinished_pass().is_some();
    loop {
        while queue.len() < 2 * ranks
            && let Some(blocks) = route.next_chunk(&mut lookahead)?
        {
            queue.push_back((blocks, lookahead.clone()));
        }
        let batch: Vec<_> = queue.drain(..ranks.min(queue.len())).collect();
        let Some((_, batch_end)) = batch.last() else { break };
        let order = |(rank, (blocks, _)): (usize, &(BlockRange, Cursor))| Order {
            prefetch_queue: queue.get(rank).map(|(blocks, _)| blocks.clone()),
            ..order_for(blocks.clone(), route, driver.setup.measures)
        };
        let orders: Vec<_> = batch.iter().enumerate().map(order).collect();

        driver.team.hand_out(&orders[1..], &transaction.writer())?;
        let (from, to) =
            (route.fraction_before(&state.pass.cursor), route.fraction_before(batch_end));
        let mut show = |done: f64| {
            driver.progress.reach(generation, (from + done * (to - from)) * state.pass.depth as f64)
        };
        let own = orders[0].carry_out(
            stepper,
            route.board,
            &transaction.writer(),
            driver.setup,
            &mut show,
        )?;
        show(1.0);
        computing += own.as_ref().map_or(Duration::ZERO, |report| report.computing);

        let is_whole = record_batch(driver, transaction, state, own, &batch)?;
        let is_stopping = !is_whole || driver.should_stop() && !queue.is_empty();
        if is_stopping || driver.commit_is_due(route.board) && !queue.is_empty() {
            checkpoint(driver, transaction, state)?;
        }
        if is_stopping {
            return Ok(None);
        }
    }
    let is_sound = !is_resumed || redo_damaged(driver, transaction, route, state, stepper)?;
    Ok(is_sound.then_some(computing))
}

/// The reading of a board's next step, which is computed and thrown away. `None` means that it
/// was stopped.
pub(super) fn read_next_step(driver: &Driver, route: &Route) -> Result<Option<Reading>> {
    let (board, mut total) = (route.board, Reading::default());
    let mut arena = Arena::new(route.plan.memory, driver.footprint(board))?;
    let end = generation_after(board.path(), board.info().generation, 1)?;
    let (pool, mut cursor, overtime) = (&arena.pool(), Route::start(board), Overtime::default());
    while let Some(blocks) = route.next_chunk(&mut cursor)? {
        if overtime.is_over(&driver.setup) {
            return Ok(None);
        }
        let field =
            Field::load(board, route.awake, Coverage::Chunk { blocks, end }, driver.setup, pool)?;
        if let Some(mut field) = field {
            field.advance(end, &mut |_, reading| {
                total.merge(reading);
                Ok(())
            })?;
        }
    }
    Ok(Some(total))
}

fn checkpoint(driver: &mut Driver, transaction: &mut Transaction, state: &Underway) -> Result<()> {
    driver.team.sync(transaction.base())?;
    let counts = driver.setup.measures.map(|measures| measures.encode(&state.readings));
    transaction.checkpoint(&state.pass, &counts.unwrap_or_default())?;
    driver.last_commit = driver.setup.clock.now();
    Ok(())
}

/// Adds a batch's reports to the pass, as far as the first that was dropped. Returns whether
/// none was.
fn record_batch(
    driver: &mut Driver,
    transaction: &mut Transaction,
    state: &mut Underway,
    mut own: Option<Report>,
    batch: &[(BlockRange, Cursor)],
) -> Result<bool> {
    let mut is_whole = true;
    for (rank, (_, cursor)) in batch.iter().enumerate() {
        let report = if rank == 0 {
            own.take()
        } else {
            driver.team.collect(rank, &transaction.writer())?
        };
        match report.filter(|_| is_whole) {
            Some(Report { entries, readings, .. }) => {
                transaction.record(entries)?;
                state.readings.iter_mut().zip(&readings).for_each(|(all, own)| all.merge(own));
                state.pass.cursor = cursor.clone();
            }
            None => is_whole = false,
        }
    }
    Ok(is_whole)
}

/// What earlier jobs wrote has lain on the disk since. Blocks of it that fail their checksums
/// are done again, before they can replace sound ones. Returns `false` if it was stopped.
fn redo_damaged(
    driver: &mut Driver,
    transaction: &mut Transaction,
    route: &Route,
    state: &Underway,
    stepper: &mut dyn ChunkStepper,
) -> Result<bool> {
    checkpoint(driver, transaction, state)?;
    let (board, Some(work)) = (route.board, UnfinishedBlocks::of(transaction.base())) else {
        return Ok(true);
    };
    let overtime = Overtime::default();
    for entry in work.entries(board) {
        let entry = entry?;
        if overtime.is_over(&driver.setup) {
            return Ok(false);
        }
        if UnfinishedBlocks::is_damaged(board, &entry)? {
            let (path, area) = (board.path().display(), entry.shape.rect);
            let warning = format!(
                "{path}: an unfinished pass's work in rectangle {area} is damaged, and is done again"
            );
            driver.setup.context.monitor().warn(&warning);
            let order = order_for(BlockRange::of(entry.id), route, driver.setup.measures);
            let writer = transaction.writer();
            let Some(report) =
                order.carry_out(stepper, board, &writer, driver.setup, &mut |_| {})?
            else {
                return Ok(false);
            };
            // A report leaves out a block that has not changed.
            transaction.revert(entry.id)?;
            transaction.record(report.entries)?;
        }
    }
    Ok(true)
}

fn order_for(blocks: BlockRange, route: &Route, measures: Option<Measures>) -> Order {
    Order {
        generation: route.board.info().generation,
        depth: route.plan.depth,
        awake: route.awake,
        measures,
        method: route.plan.method,
        blocks,
        chunk_rows: route.plan.rows,
        memory: route.plan.memory,
        prefetch_queue: None,
    }
}
