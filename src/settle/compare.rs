//! Whether two commits of one board have the same cells, now or a few generations on.
//!
//! Only whole periods can be stepped without waking every oscillator on the board. So marks lie at
//! whole periods, and the generations between them are looked at through windows.

use crate::bits;
use crate::board::{Entry, Snapshot};
use crate::engine::foresee;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::Stepper;

/// A commit as it will be after less than a period.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub board: &'a Snapshot,
    pub ahead: u64,
}

/// Whether `first` is the same as `second` with the cells of `added` alive too.
pub fn are_same(first: View, second: View, added: &[Point], stepper: &Stepper) -> Result<bool> {
    let grid = first.board.grid();
    let differs_near = |rect: Rect| -> Result<bool> {
        for area in grid.topology().areas(rect.inflated(first.ahead.max(second.ahead))) {
            let mut expected = foresee(second.board, area, second.ahead, stepper)?;
            for cell in added.iter().filter(|&&cell| area.contains(Rect::of_cell(cell))) {
                bits::set_cells(
                    expected.row_mut((cell.y - area.y) as usize),
                    (cell.x - area.x) as usize,
                    1,
                    true,
                );
            }
            if foresee(first.board, area, first.ahead, stepper)? != expected {
                return Ok(true);
            }
        }
        Ok(false)
    };

    let mut suspects: Box<dyn Iterator<Item = Result<Option<Rect>>>> = if stepper.has_b0() {
        Box::new(grid.blocks().iter().map(|id| Ok(Some(grid.shape(id).rect))))
    } else {
        let in_first = first.board.live_blocks(grid.extent()).map(|entry| {
            let (entry, other): (Entry, _) =
                entry.and_then(|it| Ok((it, second.board.live_block(it.id)?)))?;
            let is_shared = other.is_some_and(|other| other.with_activity(entry.activity) == entry);
            let both = entry.bounds().union(other.map_or(Rect::default(), |it| it.bounds()));
            Ok(Some(both).filter(|_| !is_shared || first.ahead != second.ahead))
        });
        let only_in_second = second.board.live_blocks(grid.extent()).map(|entry| {
            entry.and_then(|it| Ok(first.board.live_block(it.id)?.is_none().then(|| it.bounds())))
        });
        let added = added.iter().map(|&cell| Ok(Some(Rect::of_cell(cell))));
        Box::new(in_first.chain(only_in_second).chain(added))
    };
    let found = suspects.find_map(|suspect| {
        match suspect.and_then(|it| it.map_or(Ok(false), differs_near)) {
            Ok(false) => None,
            other => Some(other),
        }
    });
    Ok(found.transpose()?.is_none())
}
