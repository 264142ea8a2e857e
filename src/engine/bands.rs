//! A pass whose awake blocks do not fit in memory, and which therefore goes chunk by chunk.
//!
//! Chunks read only committed cells, so they can be done in any order and by any process.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::time::Duration;

use super::assignment::Assignment;
use super::measure::{Measures, Reading};
use super::plan::ChunkSequence;
use super::state_set::{MustStop, SpareBuffers, StateSet};
use super::steppers::{PassStepper, Report, StopTimeout};
use super::working_set::{Arena, Coverage, Footprint, WorkingSet};
use super::{Driver, RuleStepper, Setup, generation_after};
use crate::error::Result;
use crate::store::{BlockRange, Cursor, Pass, Transaction, UnfinishedBlocks};

/// The progress of a pass in bands. A checkpoint records it, so that another job can resume the
/// pass.
pub struct PassProgress {
    /// The pass's depth and measures, and the position after its last finished chunk.
    pub pass: Pass,
    /// What the finished blocks add to the reading of each step.
    pub readings: Vec<Reading>,
}

/// A chunk that is waiting for a process to take it.
struct QueuedChunk {
    blocks: BlockRange,
    /// The position that the pass has reached once this chunk and all before it are done.
    end: Cursor,
}

/// Steps the chunks that remain in a pass in bands. They are taken in batches, with one chunk for
/// each process of the team. Returns the time that this process spent computing, or `None` if the
/// pass was stopped.
pub(super) fn step_chunks(
    driver: &mut Driver,
    transaction: &mut Transaction,
    sequence: &ChunkSequence,
    state: &mut PassProgress,
) -> Result<Option<Duration>> {
    let footprint = driver.footprint(sequence.board);
    let stepper = &mut sequence.plan.method.stepper(sequence.plan.memory, footprint)?;
    let generation = sequence.board.info().generation;
    let ranks = driver.team.size();
    // The queue holds two batches, so that each process can fetch its next chunk ahead.
    let mut queue = VecDeque::new();
    let mut queue_end = state.pass.cursor.clone();
    let mut computing = Duration::ZERO;
    let is_resumed = transaction.base().unfinished_pass().is_some();
    loop {
        // Take the next batch of chunks, and send all but the first to the team's members.
        while queue.len() < 2 * ranks
            && let Some(blocks) = sequence.next_chunk(&mut queue_end)?
        {
            queue.push_back(QueuedChunk { blocks, end: queue_end.clone() });
        }
        let batch: Vec<_> = queue.drain(..ranks.min(queue.len())).collect();
        let Some(last_chunk) = batch.last() else { break };
        let assignment = |(rank, chunk): (usize, &QueuedChunk)| Assignment {
            next_blocks: queue.get(rank).map(|next| next.blocks.clone()),
            ..assignment_for(chunk.blocks.clone(), sequence, driver)
        };
        let assignments: Vec<_> = batch.iter().enumerate().map(assignment).collect();

        driver.team.hand_out(&assignments[1..], &transaction.writer())?;
        // Step the first chunk in this process.
        let from = sequence.fraction_before(&state.pass.cursor);
        let to = sequence.fraction_before(&last_chunk.end);
        let mut report_progress = |done: f64| {
            driver.progress.reach(generation, (from + done * (to - from)) * state.pass.depth as f64)
        };
        let own = assignments[0].carry_out(
            stepper,
            sequence.board,
            &transaction.writer(),
            driver.setup,
            &mut report_progress,
        )?;
        report_progress(1.0);
        computing += own.as_ref().map_or(Duration::ZERO, |report| report.computing);

        // Collect the results, and save the progress if the job is stopping or a commit is due.
        let is_whole = record_batch(driver, transaction, state, own, &batch)?;
        let has_more_chunks = !queue.is_empty();
        let is_stopping = !is_whole || (driver.should_stop() && has_more_chunks);
        if is_stopping || (driver.commit_is_due(sequence.board) && has_more_chunks) {
            checkpoint(driver, transaction, state)?;
        }
        if is_stopping {
            return Ok(None);
        }
    }
    // Blocks that an earlier job wrote may have been damaged since, so they are checked.
    let is_sound = !is_resumed || redo_damaged(driver, transaction, sequence, state, stepper)?;
    Ok(is_sound.then_some(computing))
}

/// Computes the board's next step only for its reading, and throws the cells away. Returns `None`
/// if it was stopped.
pub(super) fn read_next_step(driver: &Driver, sequence: &ChunkSequence) -> Result<Option<Reading>> {
    // A board at the last generation that can be counted has no next step.
    generation_after(sequence.board.path(), sequence.board.info().generation, 1)?;
    let mut total = Reading::default();
    let mut cursor = ChunkSequence::start(sequence.board);
    let stop_timeout = StopTimeout::default();
    // The step is measured whether or not the run's own list of generations has it.
    let times = NonZeroU64::MIN.into();
    let measures = driver.setup.measures.map(|measures| Measures { times, ..*measures });
    let setup = Setup { measures: measures.as_ref(), ..driver.setup };
    let must_stop = || stop_timeout.is_over(setup.context);
    let mut read_chunk = chunk_reader(sequence, setup, &must_stop)?;
    while let Some(blocks) = sequence.next_chunk(&mut cursor)? {
        let Some(reading) = read_chunk(blocks)? else { return Ok(None) };
        total.merge(&reading);
    }
    Ok(Some(total))
}

/// A function that computes the next step of one chunk, and returns only its reading. The result is
/// `None` if it was stopped.
type ChunkReader<'a> = Box<dyn FnMut(BlockRange) -> Result<Option<Reading>> + 'a>;

/// Returns the [`ChunkReader`] that suits the rule. It keeps its memory from chunk to chunk.
fn chunk_reader<'a>(
    sequence: &ChunkSequence<'a>,
    setup: Setup<'a, RuleStepper>,
    must_stop: MustStop<'a>,
) -> Result<ChunkReader<'a>> {
    let ChunkSequence { board, awake, .. } = *sequence;
    let stepper = match setup.stepper {
        RuleStepper::TwoState(stepper) => stepper,
        RuleStepper::States(stepper) => {
            let spare = SpareBuffers::default();
            return Ok(Box::new(move |blocks| {
                let mut set = StateSet::load(board, awake, blocks, 1, setup.with(stepper), &spare)?;
                Ok(set.advance(must_stop).and_then(|mut readings| readings.pop()))
            }));
        }
    };
    let mut arena = Arena::new(sequence.plan.memory, Footprint::new(board.grid(), setup.measures))?;
    let end = board.info().generation + 1;
    Ok(Box::new(move |blocks| {
        if must_stop() {
            return Ok(None);
        }
        let mut total = Reading::default();
        let coverage = Coverage::Chunk { blocks, end };
        let pool = &arena.pool();
        if let Some(mut working_set) =
            WorkingSet::load(board, awake, coverage, setup.with(stepper), pool)?
        {
            working_set.advance(end, &mut |_, reading| {
                total.merge(reading);
                Ok(())
            })?;
        }
        Ok(Some(total))
    }))
}

/// Makes the finished chunks durable and records the pass's progress in the file.
fn checkpoint(
    driver: &mut Driver,
    transaction: &mut Transaction,
    state: &PassProgress,
) -> Result<()> {
    driver.team.sync(transaction.base())?;
    let counts = driver.setup.measures.map(|measures| measures.encode(&state.readings));
    transaction.checkpoint(&state.pass, &counts.unwrap_or_default())?;
    driver.last_saved = driver.setup.clock.now();
    Ok(())
}

/// Adds the results of one batch of chunks to the pass, waiting for each member of the team in
/// turn. `own` is the result of the leader's chunk. A checkpoint cannot record a gap, so nothing is
/// added after the first chunk that was not finished. Returns whether every chunk was finished.
fn record_batch(
    driver: &mut Driver,
    transaction: &mut Transaction,
    state: &mut PassProgress,
    mut own: Option<Report>,
    batch: &[QueuedChunk],
) -> Result<bool> {
    let mut is_whole = true;
    for (rank, chunk) in batch.iter().enumerate() {
        let report = if rank == 0 {
            own.take()
        } else {
            driver.team.collect(rank, &transaction.writer())?
        };
        match report {
            Some(Report { entries, readings, .. }) if is_whole => {
                transaction.record(entries)?;
                for (all, own) in state.readings.iter_mut().zip(&readings) {
                    all.merge(own);
                }
                state.pass.cursor = chunk.end.clone();
            }
            _ => is_whole = false,
        }
    }
    Ok(is_whole)
}

/// Checks the blocks of a resumed pass, which may have been damaged on the disk since an earlier
/// job wrote them. Any that fail their checksums are computed again, before the commit lets them
/// replace sound blocks. Returns `false` if it was stopped.
fn redo_damaged(
    driver: &mut Driver,
    transaction: &mut Transaction,
    sequence: &ChunkSequence,
    state: &PassProgress,
    stepper: &mut PassStepper,
) -> Result<bool> {
    checkpoint(driver, transaction, state)?;
    let board = sequence.board;
    let Some(work) = UnfinishedBlocks::of(transaction.base()) else { return Ok(true) };
    let stop_timeout = StopTimeout::default();
    for entry in work.entries(board) {
        let entry = entry?;
        if stop_timeout.is_over(driver.setup.context) {
            return Ok(false);
        }
        if UnfinishedBlocks::is_damaged(board, &entry)? {
            let path = board.path().display();
            let area = entry.shape.rect;
            let warning = format!(
                "{path}: an unfinished pass's work in rectangle {area} is damaged, and is done \
                 again"
            );
            driver.setup.context.monitor().warn(&warning);
            let assignment = assignment_for(BlockRange::of(entry.id), sequence, driver);
            let writer = transaction.writer();
            let Some(report) =
                assignment.carry_out(stepper, board, &writer, driver.setup, &mut |_| {})?
            else {
                return Ok(false);
            };
            // A report leaves out a block that has not changed, so the damaged entry is taken back
            // first.
            transaction.revert(entry.id)?;
            transaction.record(report.entries)?;
        }
    }
    Ok(true)
}

/// Returns the assignment to advance `blocks` in this pass, with nothing to fetch ahead.
fn assignment_for(blocks: BlockRange, sequence: &ChunkSequence, driver: &Driver) -> Assignment {
    Assignment {
        generation: sequence.board.info().generation,
        depth: sequence.plan.depth,
        awake: sequence.awake,
        measures: driver.setup.measures.cloned(),
        chance: driver.request.chance,
        method: sequence.plan.method,
        blocks,
        chunk_rows: sequence.plan.rows,
        memory: sequence.plan.memory,
        next_blocks: None,
    }
}
