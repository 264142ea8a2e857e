//! Provides the memory for a working set's strips, and estimates how much of it a block takes.

use std::ops::DerefMut;

use memmap2::MmapOptions;

use super::block::MARGIN;
use crate::context::{Context, THREAD_MEMORY};
use crate::engine::measure::Measures;
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::files;
use crate::kernel::{Pool, STRIP_WIDTH, strip_bytes};
use crate::store::{Grid, WindowPiece};

/// The memory that one block of a working set takes. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The size of one strip's buffer.
    buffer: usize,
    /// The size of one strip's cells, together with its stored counts if the block is counted.
    pub strip: usize,
    /// The number of strips in a whole block with its margins.
    pub strips: usize,
    /// The size of a block's lists and other bookkeeping, which it has however empty it is.
    pub fixed: usize,
    /// What a thread's tiles and patches take beyond the allowance that every thread has.
    per_thread: usize,
}

impl Footprint {
    /// Estimates the memory that each block of `grid` takes in a run that takes `measures`.
    pub fn new(grid: &Grid, measures: Option<&Measures>) -> Self {
        /// The number of bytes of a block's own fields and its place in the working set.
        const BYTES_PER_BLOCK: usize = 1024;
        /// The number of bytes of list entries for each strip, besides those that grow with its
        /// height.
        const LIST_BYTES: usize = 32;
        /// This replaces `LIST_BYTES` in a block of few rows. Every strip of such a block is near a
        /// side, and so has a rectangle in the list of border changes.
        const LIST_BYTES_IF_FLAT: usize = 128;
        let size = grid.block_size();
        let buffer = strip_bytes((size.height + 2 * MARGIN) as usize);
        let strips = (size.width + 2 * MARGIN) as usize / STRIP_WIDTH;
        let strip = buffer * (1 + Measures::tallies(measures));
        // A board that is thinner than the margin appears in it again and again.
        let extent = grid.extent();
        let pieces = (3 + 2 * MARGIN / extent.width) * (3 + 2 * MARGIN / extent.height);
        let is_flat = size.height < 4 * MARGIN;
        let list_bytes = if is_flat { LIST_BYTES_IF_FLAT } else { LIST_BYTES };
        let per_strip = list_bytes + buffer / 64;
        Self {
            buffer,
            strip,
            strips,
            fixed: BYTES_PER_BLOCK
                + size_of::<WindowPiece>() * pieces as usize
                + strips * per_strip,
            per_thread: extra_per_thread(strips * buffer, measures),
        }
    }

    /// Describes blocks that take `block_bytes` however empty they are, and whose threads each take
    /// `per_thread` bytes.
    pub fn fixed(block_bytes: usize, per_thread: usize) -> Self {
        let per_thread = per_thread.saturating_sub(THREAD_MEMORY as usize / 2);
        Self { buffer: 0, strip: 0, strips: 0, fixed: block_bytes, per_thread }
    }

    /// Returns the threads and memory that a working set of such blocks may use. The threads are
    /// limited so that their working copies take at most half of the budget, and the memory is what
    /// those copies leave. It is 0 if they leave nothing even on one thread.
    pub fn share_of(&self, context: &Context) -> Result<Context> {
        let half = context.memory() / 2;
        let affordable = half / self.per_thread.max(1) as u64;
        let narrowed = context.narrowed(affordable.max(1) as usize)?;
        let from_budget = self.taken_by_threads(narrowed.threads());
        Ok(narrowed.within(narrowed.memory().saturating_sub(from_budget)))
    }

    /// Returns the bytes of the budget that the working copies of so many `threads` take.
    pub fn taken_by_threads(&self, threads: usize) -> u64 {
        /// The process may take 16 MiB beyond its budget, and has this much of that to spare.
        const SPARE_BYTES: u64 = 8 << 20;
        ((threads * self.per_thread) as u64).saturating_sub(SPARE_BYTES)
    }

    /// Returns the bytes of a block that has life everywhere.
    pub fn whole(&self) -> usize {
        self.fixed + self.strips * self.strip
    }

    /// Returns the bytes of a block whose live cells span `columns`, with room for them to spread.
    pub fn of_width(&self, columns: u64) -> usize {
        const SPARE_STRIPS: usize = 4;
        self.fixed + self.strips.min(columns as usize / STRIP_WIDTH + SPARE_STRIPS) * self.strip
    }
}

/// Returns the bytes that a thread needs beyond its usual allowance. A thread keeps several working
/// copies of a block. The allowance covers those of a standard block, but a thin board's blocks are
/// mostly margin, and several times as large. It does not cover the further copies in which active
/// cells and bounds are measured.
fn extra_per_thread(block_bytes: usize, measures: Option<&Measures>) -> usize {
    const STANDARD_BLOCK_BYTES: usize = 160 << 10;
    const COPIES: usize = 12;
    const COPIES_FOR_MEASURES: usize = 12;
    let has_further_copies = measures.is_some_and(Measures::need_more_than_counts);
    let for_measures = if has_further_copies { COPIES_FOR_MEASURES * block_bytes } else { 0 };
    COPIES * block_bytes.saturating_sub(STANDARD_BLOCK_BYTES) + for_measures
}

/// The memory of a working set. It is one allocation, from which a [`Pool`] lends out the buffers
/// of strips.
pub struct Arena {
    memory: Box<dyn DerefMut<Target = [u8]>>,
    buffer_bytes: usize,
}

impl Arena {
    /// Reserves `bytes` of zeroed memory for a working set. `footprint` gives the size of a strip's
    /// buffer.
    pub fn new(bytes: usize, footprint: Footprint) -> Result<Self> {
        /// The fewest bytes of buffers that get huge pages. With fewer, clearing huge pages takes
        /// longer than the page faults that they save.
        const WORTH_HUGE_PAGES: usize = 4 << 20;
        /// The fewest bytes of buffers that get a mapping. Less memory comes from the heap, because
        /// mapping it would take longer than a short job.
        const WORTH_MAPPING: usize = 256 << 10;
        if bytes < WORTH_MAPPING {
            return Ok(Self { memory: Box::new(vec![0; bytes]), buffer_bytes: footprint.buffer });
        }
        files::return_free_memory();
        // A budget may be far more than a sparse board will ever touch, or than the machine has.
        let memory =
            MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(|reason| {
                let size = files::human_bytes(bytes as u64);
                Error::new(ErrorKind::Io, format!("cannot get {size} of memory: {reason}"))
                    .because(Cause::OutOfMemory)
            })?;
        if bytes >= WORTH_HUGE_PAGES {
            files::prefer_huge_pages(&memory);
        }
        Ok(Self { memory: Box::new(memory), buffer_bytes: footprint.buffer })
    }

    /// Returns a pool in which all of the arena's buffers are free.
    pub fn pool(&mut self) -> Pool<'_> {
        Pool::new(&mut self.memory, self.buffer_bytes)
    }
}
