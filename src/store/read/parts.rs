//! Listing the parts of an area that hold live cells, and sharing those parts out among the
//! threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::cells::bits::range_mask;
use crate::cells::{BoardCopy, Orientation, Point, Rect};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::store::{Entry, Snapshot};

/// The number of blocks that are fetched ahead, and shared out among the threads, at a time.
const BATCH_BLOCKS: usize = 256;

/// The part of an area that one block covers.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The block's entry in the index.
    pub block: Entry,
    /// The top-left of where the block appears. Past a seam, this differs from where it is stored.
    pub corner: Point,
    /// How the block is turned where it appears.
    pub orientation: Orientation,
    /// The rectangle around the block's live cells, cut to the rectangle of the board that is being
    /// read.
    pub rect: Rect,
}

impl Part {
    /// Returns whether this part holds every live cell of its block, so that none was cut off by
    /// the sides of the rectangle that is being read.
    pub fn is_whole(&self) -> bool {
        self.rect.size() == self.orientation.size_of(self.block.bounds().size())
    }

    /// Returns the number of bytes that reading this part adds to a task's progress.
    pub fn bytes(&self) -> u64 {
        self.block.shape.bytes as u64
    }
}

/// Lists the parts of `area` that may hold live cells. Past a seam, the area shows the other side
/// of the board.
pub fn live_parts(board: &Snapshot, area: Rect) -> impl Iterator<Item = Result<Part>> {
    board.grid().topology().copies_in(area).flat_map(move |BoardCopy { area: stored, motion }| {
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

/// Lists the 64-bit words of a row that hold `columns`. Each item is the index of a word, and a
/// mask of the bits in it that belong to those columns.
pub fn word_masks(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> + Clone {
    let Range { start, end } = columns;
    (start / 64..end.div_ceil(64)).map(move |word| (word, range_mask(start..end, word * 64)))
}

/// Returns the total of [`Part::bytes`] over `area`, which is the length of a task that reads it
/// all.
pub fn live_bytes(board: &Snapshot, area: Rect) -> Result<u64> {
    live_parts(board, area).map(|part| Ok(part?.bytes())).sum()
}

/// Visits `parts` on the job's threads, in no particular order. `fetch` is called for each part
/// somewhat earlier, to start the reads that `visit` will wait for. The caller's thread checks for
/// a request to stop between batches.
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
