//! The live parts of an area, and sharing them out among the threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::cells::bits::range_mask;
use crate::cells::{Lap, Orientation, Point, Rect};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::store::{Entry, Snapshot};

/// How many blocks are fetched ahead, and shared out among the threads, at a time.
const BATCH_BLOCKS: usize = 256;

/// What one block contributes to an area.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The block.
    pub block: Entry,
    /// The top-left of where the block appears, which past a seam differs from where it is stored.
    pub corner: Point,
    /// How it is turned there.
    pub orientation: Orientation,
    /// The rectangle around the block's live cells, cut to the area.
    pub rect: Rect,
}

impl Part {
    /// Whether the area holds every live cell of the block.
    pub fn is_whole(&self) -> bool {
        self.rect.size() == self.orientation.size_of(self.block.bounds().size())
    }

    /// What reading it adds to a task's progress.
    pub fn bytes(&self) -> u64 {
        self.block.shape.bytes as u64
    }
}

/// The parts of `area` that may hold live cells. Past a seam it shows the other side.
pub fn live_parts(board: &Snapshot, area: Rect) -> impl Iterator<Item = Result<Part>> {
    board.grid().topology().laps(area).flat_map(move |Lap { area: stored, motion }| {
        board.live_blocks(stored).filter_map(move |block| {
            let part = |block: Entry| {
                let rect = motion.apply(block.bounds()).intersection(area)?;
                let corner = motion.apply(block.shape.rect).corner();
                Some(Part { block, corner, orientation: motion.orientation, rect })
            };
            block.map(part).transpose()
        })
    })
}

/// The words of a row that hold `columns`, each with a mask of those cells.
pub fn word_masks(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> + Clone {
    let Range { start, end } = columns;
    (start / 64..end.div_ceil(64)).map(move |word| (word, range_mask(start..end, word * 64)))
}

/// The progress that a visit to every part of `area` makes.
pub fn live_bytes(board: &Snapshot, area: Rect) -> Result<u64> {
    live_parts(board, area).map(|part| Ok(part?.bytes())).sum()
}

/// Visits `parts` on the job's threads, in no particular order. `fetch` sees each part somewhat
/// earlier, to start the reads that `visit` will wait for. A request to stop is heard between
/// batches, on the caller's thread.
pub fn visit_in_parallel(
    mut parts: impl Iterator<Item = Result<Part>>,
    context: &Context,
    fetch: impl Fn(&Part) + Sync,
    visit: impl Fn(&Part) -> Result<()> + Sync,
) -> Result<()> {
    let mut current: Vec<Part> = Vec::new();
    loop {
        if context.monitor().stop_requested() {
            return Err(Error::cancelled("cancelled while reading the board"));
        }
        let next: Vec<Part> = parts.by_ref().take(BATCH_BLOCKS).collect::<Result<_>>()?;
        if current.is_empty() && next.is_empty() {
            return Ok(());
        }
        let fetch_next = || next.iter().for_each(&fetch);
        let visit_current = || current.par_iter().with_max_len(16).try_for_each(&visit);
        context.in_pool(|| rayon::join(fetch_next, visit_current)).1?;
        current = next;
    }
}
