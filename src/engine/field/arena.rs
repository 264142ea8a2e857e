//! The memory that a field's strips come from, and what blocks cost of it.

use std::ops::DerefMut;

use memmap2::MmapOptions;

use super::block::MARGIN;
use crate::board::{Grid, Piece};
use crate::engine::measures::Measures;
use crate::error::{Error, ErrorKind, Result};
use crate::files;
use crate::kernel::{Pool, STRIP_WIDTH, strip_bytes};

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
        Self {
            buffer,
            strip,
            strips,
            fixed: 1024 + size_of::<Piece>() * pieces as usize + strips * (32 + buffer / 64),
        }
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
                Error::new(
                    ErrorKind::Io,
                    format!("cannot get {size} of memory: {cause}; lower --memory"),
                )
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
