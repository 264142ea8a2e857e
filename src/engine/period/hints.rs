//! Remembers what one search has learnt, for the next search on the same board.
//!
//! A period is a fact about the whole board. Without these hints, finding the period after each
//! small disturbance would mean reading every block.

use std::collections::BTreeMap;

use super::compare::{LaterCommit, find_difference, places_that_may_differ};
use super::lookahead::LOOKAHEAD;
use crate::cells::{Point, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::CellStepper;
use crate::store::{BlockId, Entry, PERIOD, Snapshot};

/// What earlier searches have learnt about one board. Hints save time, and never change a result.
#[derive(Default)]
pub struct Hints {
    /// For each short period that has been ruled out, a cell that did not repeat with it. That cell
    /// is tried first the next time.
    counterexamples: BTreeMap<u64, Point>,
    proven: Option<ProvenPeriod>,
}

/// A short period that the board is known to have had. Only the blocks that have changed since need
/// to be compared to prove that period again.
struct ProvenPeriod {
    period: u64,
    /// The board's live blocks at the time of the proof.
    blocks: BTreeMap<BlockId, Entry>,
}

impl Hints {
    /// Returns the least period of a `board` in which no cell is active. It divides a sweep.
    pub fn period_of_idle(
        &mut self,
        board: &Snapshot,
        stepper: &CellStepper,
        context: &Context,
    ) -> Result<u64> {
        for period in (1..PERIOD).filter(|&period| PERIOD.is_multiple_of(period)) {
            let later = LaterCommit { board, ahead: period };
            if self.find_change(board, later, period, stepper, context)?.is_none() {
                return Ok(period);
            }
        }
        Ok(PERIOD)
    }

    /// Returns a cell in which `board` differs from `later`, which is what it becomes after
    /// `period` generations. The result is `None` if the board has that period.
    pub(super) fn find_change(
        &mut self,
        board: &Snapshot,
        later: LaterCommit,
        period: u64,
        stepper: &CellStepper,
        context: &Context,
    ) -> Result<Option<Point>> {
        let now = LaterCommit { board, ahead: 0 };
        let can_recall = period < PERIOD && !stepper.has_b0();
        let places = match &self.proven {
            Some(proven) if can_recall && period.is_multiple_of(proven.period) => {
                changes_since(&proven.blocks, board)
            }
            _ => places_that_may_differ(later, now, stepper),
        };
        let counterexample =
            self.counterexamples.remove(&period).map(|cell| Ok(Rect::of_cell(cell)));
        if let Some(cell) =
            find_difference(later, now, &[], counterexample.into_iter().chain(places), stepper)?
        {
            if period <= LOOKAHEAD {
                self.counterexamples.insert(period, cell);
            }
            return Ok(Some(cell));
        }
        let entry_bytes = board.entry_count() * size_of::<Entry>() as u64;
        let is_small_enough = entry_bytes <= context.memory() / 64;
        if can_recall && is_small_enough {
            let blocks = board.live_blocks(board.grid().extent());
            let blocks =
                blocks.map(|entry| entry.map(|entry| (entry.id, entry))).collect::<Result<_>>()?;
            self.proven = Some(ProvenPeriod { period, blocks });
        }
        Ok(None)
    }
}

/// Lists a rectangle for each block in which `board` may differ from the earlier `blocks`. The
/// rectangle holds the live cells of both.
fn changes_since<'a>(
    blocks: &'a BTreeMap<BlockId, Entry>,
    board: &'a Snapshot,
) -> Box<dyn Iterator<Item = Result<Rect>> + 'a> {
    let changed = board.live_blocks(board.grid().extent()).map(|entry| {
        let entry = entry?;
        let old = blocks.get(&entry.id);
        if old.is_some_and(|old| old.has_same_bytes_as(&entry)) {
            return Ok(None);
        }
        Ok(Some(entry.bounds().union(old.map_or(Rect::default(), Entry::bounds))))
    });
    let gone =
        blocks.values().map(|old| Ok(board.live_block(old.id)?.is_none().then(|| old.bounds())));
    Box::new(changed.chain(gone).filter_map(Result::transpose))
}
