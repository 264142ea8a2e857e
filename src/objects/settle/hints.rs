//! What one search leaves for the next on the same board. A period is a fact about all of the board,
//! so without this each small avalanche would cost a look at every block.

use std::collections::BTreeMap;

use super::compare::{View, find_difference, have_same_bytes, suspects};
use crate::cells::{Point, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::kernel::Stepper;
use crate::store::{BlockId, Entry, PERIOD, Snapshot};

#[derive(Default)]
pub struct Hints {
    /// For each period that has been ruled out, a cell that did so.
    witnesses: BTreeMap<u64, Point>,
    /// A short period that the board once had, and its live blocks then.
    proven: Option<(u64, BTreeMap<BlockId, Entry>)>,
}

impl Hints {
    /// Whether `board` is the same as `later`, which is what it becomes after `period` generations.
    pub(super) fn repeats(
        &mut self,
        board: &Snapshot,
        later: View,
        period: u64,
        stepper: &Stepper,
        context: &Context,
    ) -> Result<bool> {
        let now = View { board, ahead: 0 };
        let can_recall = period < PERIOD && !stepper.has_b0();
        let places = match &self.proven {
            Some((proven, blocks)) if can_recall && period.is_multiple_of(*proven) => {
                changes_since(blocks, board)
            }
            _ => suspects(later, now, stepper),
        };
        let witness = self.witnesses.remove(&period).map(|cell| Ok(Rect::of_cell(cell)));
        if let Some(cell) =
            find_difference(later, now, &[], witness.into_iter().chain(places), stepper)?
        {
            self.witnesses.insert(period, cell);
            return Ok(false);
        }
        if can_recall && board.entry_count() * size_of::<Entry>() as u64 <= context.memory() / 64 {
            let blocks = board.live_blocks(board.grid().extent());
            let blocks = blocks.map(|entry| entry.map(|it| (it.id, it))).collect::<Result<_>>()?;
            self.proven = Some((period, blocks));
        }
        Ok(true)
    }
}

/// Around the cells of `board` and of `blocks`, wherever they may differ.
fn changes_since<'a>(
    blocks: &'a BTreeMap<BlockId, Entry>,
    board: &'a Snapshot,
) -> Box<dyn Iterator<Item = Result<Rect>> + 'a> {
    let changed = board.live_blocks(board.grid().extent()).map(|entry| {
        let (entry, old) = entry.map(|it| (it, blocks.get(&it.id)))?;
        let both = entry.bounds().union(old.map_or(Rect::default(), Entry::bounds));
        Ok(Some(both).filter(|_| !old.is_some_and(|old| have_same_bytes(old, &entry))))
    });
    let gone =
        blocks.values().map(|old| Ok(board.live_block(old.id)?.is_none().then(|| old.bounds())));
    Box::new(changed.chain(gone).filter_map(Result::transpose))
}
