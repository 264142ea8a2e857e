//! The memory that a field's strips come from, and what blocks cost of it.

use std::ops::DerefMut;

use memmap2::MmapOptions;

use super::block::MARGIN;
use crate::context::Context;
use crate::engine::measure::Measures;
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::files;
use crate::kernel::{Pool, STRIP_WIDTH, strip_bytes};
use crate::store::{Grid, WindowPiece};

/// What a block in memory takes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// A strip's buffer.
    buffer: usize,
    /// Its cells and, if they are counted, its tally.
    pub strip: usize,
    /// The strips in a whole block with its margins.
    pub strips: usize,
    /// Its lists and its place in the field.
    pub fixed: usize,
    /// What a thread's tiles and patches take beyond the allowance that every thread has.
    per_thread: usize,
}

impl Footprint {
    pub fn new(grid: &Grid, measures: Option<Measures>) -> Self {
        let size = grid.block_size();
        let buffer = strip_bytes((size.height + 2 * MARGIN) as usize);
        let strips = (size.width + 2 * MARGIN) as usize / STRIP_WIDTH;
        let strip = buffer * (1 + Measures::tallies(measures));
        // A board that is thinner than the margin appears in it again and again.
        let extent = grid.extent();
        let pieces = (3 + 2 * MARGIN / extent.width) * (3 + 2 * MARGIN / extent.height);
        // In a flat block, every strip is on the rim and has a rectangle in that list.
        let per_strip = if size.height < 4 * MARGIN { 128 } else { 32 } + buffer / 64;
        Self {
            buffer,
            strip,
            strips,
            fixed: 1024 + size_of::<WindowPiece>() * pieces as usize + strips * per_strip,
            per_thread: extra_per_thread(strips * buffer, measures),
        }
    }

    /// The part of a job's resources that fields of such blocks may use: no more threads than half
    /// of the memory can serve, and the memory that those leave.
    pub fn share_of(&self, context: &Context) -> Result<Context> {
        /// The process may take 16 MiB beyond its budget, and has this much of that to spare.
        const SPARE_BYTES: u64 = 8 << 20;
        let half = context.memory() / 2;
        let affordable = half / self.per_thread.max(1) as u64;
        let narrowed = context.narrowed(affordable.max(1) as usize)?;
        let for_threads = (narrowed.threads() * self.per_thread) as u64;
        let from_budget = for_threads.saturating_sub(SPARE_BYTES).min(half);
        Ok(narrowed.within(narrowed.memory() - from_budget))
    }

    /// A block that has life everywhere.
    pub fn whole(&self) -> usize {
        self.fixed + self.strips * self.strip
    }

    /// A block whose life is this many columns wide, with room to move.
    pub fn of_width(&self, columns: u64) -> usize {
        self.fixed + self.strips.min(columns as usize / STRIP_WIDTH + 4) * self.strip
    }
}

/// A thread keeps several working copies of a block. Its own allowance covers those of a standard
/// block, but a thin board's blocks are mostly margin, and several times as large.
fn extra_per_thread(block_bytes: usize, measures: Option<Measures>) -> usize {
    const STANDARD_BLOCK_BYTES: usize = 160 << 10;
    let copies = if measures.is_some_and(Measures::need_observing) { 24 } else { 12 };
    copies * block_bytes.saturating_sub(STANDARD_BLOCK_BYTES)
}

pub struct Arena {
    memory: Box<dyn DerefMut<Target = [u8]>>,
    buffer_bytes: usize,
}

impl Arena {
    pub fn new(bytes: usize, footprint: Footprint) -> Result<Self> {
        /// Below this, clearing huge pages takes longer than the faults that they save.
        const WORTH_HUGE_PAGES: usize = 4 << 20;
        /// Below this, a mapping of its own would take longer than a short job.
        const WORTH_MAPPING: usize = 256 << 10;
        if bytes < WORTH_MAPPING {
            return Ok(Self { memory: Box::new(vec![0; bytes]), buffer_bytes: footprint.buffer });
        }
        files::return_free_memory();
        // A budget may be far more than a sparse board will ever touch, or than the machine has.
        let memory =
            MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(|cause| {
                let size = files::human_bytes(bytes as u64);
                Error::new(ErrorKind::Io, format!("cannot get {size} of memory: {cause}"))
                    .because(Cause::OutOfMemory)
            })?;
        if bytes >= WORTH_HUGE_PAGES {
            files::prefer_huge_pages(&memory);
        }
        Ok(Self { memory: Box::new(memory), buffer_bytes: footprint.buffer })
    }

    pub fn pool(&mut self) -> Pool<'_> {
        Pool::new(&mut self.memory, self.buffer_bytes)
    }
}
