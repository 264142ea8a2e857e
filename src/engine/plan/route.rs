//! The way that a pass takes: bands from top to bottom, each cut into chunks from left to right,
//! leaving out all that nothing awake can reach.

use super::Plan;
use crate::cells::Rect;
use crate::engine::field::Awake;
use crate::error::Result;
use crate::store::{BlockId, BlockRange, Cursor, Snapshot};

pub struct Route<'a> {
    pub board: &'a Snapshot,
    pub awake: Awake,
    pub plan: &'a Plan,
    /// Around the blocks that are awake.
    pub hull: BlockRange,
}

impl Route<'_> {
    /// Where a pass starts.
    pub fn start(board: &Snapshot) -> Cursor {
        let all = board.grid().blocks();
        Cursor { band: all.rows.start..all.rows.start, column: all.columns.end }
    }

    /// Moves `cursor` past the next chunk that can change, and returns it. A band that an earlier job
    /// began keeps its height, whatever this job's plan.
    pub fn next_chunk(&self, cursor: &mut Cursor) -> Result<Option<BlockRange>> {
        let all = self.board.grid().blocks();
        loop {
            let rest =
                BlockRange { rows: cursor.band.clone(), columns: cursor.column..all.columns.end };
            if let Some(left) = self.first_reached(&rest, Along::Row)? {
                cursor.column = all.columns.end.min(left + self.plan.columns);
                return Ok(Some(BlockRange { columns: left..cursor.column, ..rest }));
            }
            let below = BlockRange { rows: cursor.band.end..all.rows.end, ..all.clone() };
            let Some(top) = self.first_reached(&below, Along::Column)? else { return Ok(None) };
            *cursor = Cursor {
                band: top..all.rows.end.min(top + self.plan.rows),
                column: all.columns.start,
            };
        }
    }

    /// The share of the way that lies before `cursor`.
    pub fn fraction_before(&self, Cursor { band, column }: &Cursor) -> f64 {
        let share = |range: &std::ops::Range<i64>, at: i64| {
            ((at - range.start) as f64 / (range.end - range.start).max(1) as f64).clamp(0.0, 1.0)
        };
        let (above, through) =
            (share(&self.hull.rows, band.start), share(&self.hull.rows, band.end));
        above + (through - above) * share(&self.hull.columns, *column)
    }

    /// The first row or column of `range` that something awake can reach during the pass.
    fn first_reached(&self, range: &BlockRange, along: Along) -> Result<Option<i64>> {
        if range.count() == 0 {
            return Ok(None);
        }
        let (grid, reach) = (self.board.grid(), self.plan.reach);
        let (cells, mut first) = (grid.cells_of(range), None::<i64>);
        let window = cells.inflated(reach);
        // A window that wraps many times round a thin board shows nothing new after the third.
        let period = grid.topology().period();
        let cut = |length: u64, own: u64, period: u64| {
            if period == 0 { length } else { length.min(own + 2 * period) }
        };
        let most = Rect {
            width: cut(window.width, cells.width, period.width),
            height: cut(window.height, cells.height, period.height),
            ..window
        };
        let window = most.shifted(
            (window.width - most.width) as i64 / 2,
            (window.height - most.height) as i64 / 2,
        );
        for lap in grid.topology().copies_in(window) {
            let mut blocks = grid.blocks_over(lap.area);
            let mut note = |id: BlockId| {
                let reached = lap.motion.apply(grid.shape(id).rect).inflated(reach);
                let corner = grid.block_at(reached.intersection(cells).unwrap_or(cells).corner());
                let found = if along == Along::Row { corner.column } else { corner.row };
                first = Some(first.map_or(found, |first| first.min(found)));
            };
            // Beyond a twisted seam the order of the index is no guide, but only a halo lies there.
            if !lap.motion.orientation.is_upright() {
                self.awake.blocks(self.board, blocks).try_for_each(|id| id.map(&mut note))?;
                continue;
            }
            // The index is in reading order, so the first of each row must be looked at to go along one.
            while let Some(id) = self.awake.blocks(self.board, blocks.clone()).next().transpose()? {
                note(id);
                if along == Along::Column {
                    break;
                }
                (blocks.rows.start, blocks.columns.end) = (id.row + 1, id.column);
            }
        }
        Ok(first)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Along {
    Row,
    Column,
}
