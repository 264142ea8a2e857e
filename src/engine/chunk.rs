//! One chunk of a pass: read it with its halo, advance it, write it.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use super::field::{Field, Pool, Setup};
use crate::board::{BlockRange, BoardFile, Change, LiveBlock};
use crate::error::Result;

/// After a request to stop, a chunk has this long to finish before its work is dropped.
const GRACE: Duration = Duration::from_secs(3);

/// A share of a pass, for this process or another.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    /// The generation that the pass starts from.
    pub generation: u64,
    pub depth: u64,
    pub count_every: Option<NonZeroU64>,
    /// The blocks to advance.
    pub blocks: BlockRange,
    /// The most rows of blocks that fit in memory at once.
    pub chunk_rows: i64,
    /// The blocks that such a chunk and its halo hold in buffers.
    pub buffered: usize,
    /// The blocks that will be ordered next, which are worth fetching meanwhile.
    pub upcoming: Option<BlockRange>,
}

/// What came of an order.
#[derive(Debug, Default, PartialEq)]
pub struct Report {
    pub changes: Vec<Change>,
    /// The live cells in its blocks after 1, 2, ... generations; empty if not counting.
    pub populations: Vec<u64>,
    /// The time spent advancing cells, as opposed to waiting for the file.
    pub computing: Duration,
}

/// The live blocks that can affect `blocks` within `depth` generations.
pub fn live_blocks_near(
    board: &BoardFile,
    blocks: &BlockRange,
    depth: u64,
) -> Result<Vec<LiveBlock>> {
    let mut live = Vec::new();
    for area in board.grid().unwrap_window(board.grid().cells_of(blocks).inflated(depth)) {
        live.extend(board.live_blocks(area).collect::<Result<Vec<_>>>()?);
    }
    live.sort_by_key(|block| block.id);
    live.dedup();
    Ok(live)
}

impl Order {
    /// Returns `None` if the monitor asked to stop, and finishing would take too long. `progress`
    /// hears what fraction of the order is done.
    pub fn carry_out<'m>(
        &self,
        board: &BoardFile,
        setup: Setup<'m>,
        pool: &'m Pool<'m>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Report>> {
        let (setup, target) =
            (Setup { count_every: self.count_every, ..setup }, self.generation + self.depth);
        let mut populations = vec![0; self.count_every.map_or(0, |_| self.depth as usize)];
        let mut recorder = |generation: u64, population: u64| {
            populations[(generation - self.generation - 1) as usize] += population;
            Ok(())
        };
        let (mut changes, mut computing, mut asked_to_stop) = (Vec::new(), Duration::ZERO, None);

        let BlockRange { rows, columns } = &self.blocks;
        for top in rows.clone().step_by(self.chunk_rows as usize) {
            let chunk = BlockRange {
                rows: top..rows.end.min(top + self.chunk_rows),
                columns: columns.clone(),
            };
            let share = chunk.count() as f64 / self.blocks.count() as f64;
            let earlier = (top - rows.start) as f64 / (rows.end - rows.start) as f64;
            let live = live_blocks_near(board, &chunk, self.depth)?;
            board.prefetch_all(&live);
            let mut field = Field::chunk(board, chunk, self.depth, &live, setup, pool)?;
            if let Some(upcoming) = &self.upcoming {
                let rows = upcoming.rows.start
                    ..upcoming.rows.end.min(upcoming.rows.start + self.chunk_rows);
                board.prefetch_all(&live_blocks_near(
                    board,
                    &BlockRange { rows, ..upcoming.clone() },
                    self.depth,
                )?);
            }

            let started = Instant::now();
            while target - field.generation() > field.stride() {
                if setup.context.monitor().stop_requested()
                    && asked_to_stop.get_or_insert_with(Instant::now).elapsed() > GRACE
                {
                    return Ok(None);
                }
                field.sweep(target, &mut recorder)?;
                progress(
                    earlier
                        + share * (field.generation() - self.generation) as f64 / self.depth as f64,
                );
            }
            computing += started.elapsed();
            changes.extend(field.finish(target, board, &mut recorder)?);
        }
        Ok(Some(Report { changes, populations, computing }))
    }
}
