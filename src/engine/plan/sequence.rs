//! The order in which a pass takes its chunks: bands from top to bottom, each cut into chunks from
//! left to right. Whatever no awake block can reach is left out.

use super::Plan;
use crate::cells::Rect;
use crate::engine::working_set::Awake;
use crate::error::Result;
use crate::store::{BlockId, BlockRange, Cursor, Snapshot};

/// The chunks of one pass. A [`Cursor`] marks a position among them, and is what a checkpoint
/// records.
pub struct ChunkSequence<'a> {
    pub board: &'a Snapshot,
    pub awake: Awake,
    pub plan: &'a Plan,
    /// The smallest range that holds all the awake blocks.
    pub awake_range: BlockRange,
}

impl ChunkSequence<'_> {
    /// Returns the position before the first chunk of a pass.
    pub fn start(board: &Snapshot) -> Cursor {
        let all = board.grid().blocks();
        Cursor { band: all.rows.start..all.rows.start, column: all.columns.end }
    }

    /// Moves `cursor` past the next chunk that can change, and returns it. A band that an earlier
    /// job began keeps its height, whatever this job's plan.
    pub fn next_chunk(&self, cursor: &mut Cursor) -> Result<Option<BlockRange>> {
        let all = self.board.grid().blocks();
        loop {
            let rest =
                BlockRange { rows: cursor.band.clone(), columns: cursor.column..all.columns.end };
            if let Some(left) = self.first_reached(&rest, First::Column)? {
                cursor.column = all.columns.end.min(left + self.plan.columns);
                return Ok(Some(BlockRange { columns: left..cursor.column, ..rest }));
            }
            let below = BlockRange { rows: cursor.band.end..all.rows.end, ..all.clone() };
            let Some(top) = self.first_reached(&below, First::Row)? else { return Ok(None) };
            *cursor = Cursor {
                band: top..all.rows.end.min(top + self.plan.rows),
                column: all.columns.start,
            };
        }
    }

    /// Returns roughly what fraction of the pass lies before a cursor, for reports of progress.
    pub fn fraction_before(&self, Cursor { band, column }: &Cursor) -> f64 {
        let share = |range: &std::ops::Range<i64>, at: i64| {
            ((at - range.start) as f64 / (range.end - range.start).max(1) as f64).clamp(0.0, 1.0)
        };
        let above = share(&self.awake_range.rows, band.start);
        let through = share(&self.awake_range.rows, band.end);
        above + (through - above) * share(&self.awake_range.columns, *column)
    }

    /// Returns the first row or column of `range` that an awake block can reach during the pass.
    fn first_reached(&self, range: &BlockRange, sought: First) -> Result<Option<i64>> {
        if range.count() == 0 {
            return Ok(None);
        }
        let grid = self.board.grid();
        let reach = self.plan.reach;
        let cells = grid.cells_of(range);
        let mut first = None::<i64>;
        let window = cells.inflated(reach);
        // The window may wrap round a thin board many times. One more copy of the board on each
        // side shows all there is, so the window is cut down to that.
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
        // Search each copy of the board that the window shows for awake blocks.
        for copy in grid.topology().copies_in(window) {
            let mut blocks = grid.blocks_over(copy.area);
            // This lowers `first` to the first row or column that an awake block reaches.
            let mut note = |id: BlockId| {
                let reached = copy.motion.apply(grid.shape(id).rect).inflated(reach);
                let corner = grid.block_at(reached.intersection(cells).unwrap_or(cells).corner());
                let found = if sought == First::Column { corner.column } else { corner.row };
                first = Some(first.map_or(found, |first| first.min(found)));
            };
            // Beyond a twisted seam the order of the index is no guide, so every awake block is
            // looked at. That is cheap, because only a halo lies there.
            if !copy.motion.orientation.is_upright() {
                for id in self.awake.blocks(self.board, blocks) {
                    note(id?);
                }
                continue;
            }
            // The index is in reading order, so its first block is in the topmost row. To find the
            // leftmost column, the search goes on in the rows below, to the left of each block
            // found.
            while let Some(id) = self.awake.blocks(self.board, blocks.clone()).next().transpose()? {
                note(id);
                if sought == First::Row {
                    break;
                }
                blocks.rows.start = id.row + 1;
                blocks.columns.end = id.column;
            }
        }
        Ok(first)
    }
}

/// Whether a search is for the first row or the first column.
#[derive(Clone, Copy, PartialEq)]
enum First {
    Row,
    Column,
}
