//! What was active in each generation of a run. A long log goes on in a scratch file.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU64;

use crate::engine::{Measures, Observer, Sample};
use crate::error::Result;
use crate::files::{ScratchDir, Storage};

/// The lines that are held in memory.
const RECENT: usize = if cfg!(test) { 100 } else { 1 << 15 };
/// Most runs are over before the place of the active cells would be of any use.
const UNPLACED: u64 = 120;
const LINE_BYTES: u64 = size_of::<Line>() as u64;

/// How many cells are active, and a hash of where: 0 if that is not known.
type Line = [u64; 2];

/// Generations are counted from the start of the run.
pub struct Log<'a> {
    scratch_dir: &'a ScratchDir,
    earlier: Option<Storage>,
    recent: Vec<Line>,
    length: u64,
    /// The length that the run under way is to reach.
    pub wanted: u64,
    total: u64,
    /// The first generation with no active cell, which ends the log.
    pub idle_from: Option<u64>,
}

impl<'a> Log<'a> {
    pub fn new(scratch_dir: &'a ScratchDir) -> Self {
        Self {
            scratch_dir,
            earlier: None,
            recent: Vec::new(),
            length: 0,
            wanted: 0,
            total: 0,
            idle_from: None,
        }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn active(&self, generation: u64) -> Result<u64> {
        Ok(self.line(generation)?[0])
    }

    /// The active cells of all generations before this one.
    pub fn total_before(&self, generation: u64) -> Result<u64> {
        (generation..self.length)
            .try_fold(self.total, |total, later| Ok(total.wrapping_sub(self.active(later)?)))
    }

    /// Whether its last `lines` are like those `distance` before them: in number, and in place too
    /// unless ships may have moved on.
    pub fn echoes(&self, lines: u64, distance: u64, may_move: bool) -> Result<bool> {
        let Some(first) = self.length.checked_sub(lines + distance) else { return Ok(false) };
        for generation in first..first + lines {
            let (then, now) = (self.line(generation)?, self.line(generation + distance)?);
            if then[0] != now[0] || !may_move && then[1] != now[1] && then[1] != 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn line(&self, generation: u64) -> Result<Line> {
        let stored = self.length - self.recent.len() as u64;
        let mut line = Line::default();
        match &self.earlier {
            Some(file) if generation < stored => {
                file.read_at(generation * LINE_BYTES, bytemuck::bytes_of_mut(&mut line))?;
            }
            _ => line = self.recent[(generation - stored) as usize],
        }
        Ok(line)
    }
}

impl Observer for Log<'_> {
    fn measures(&self) -> Option<Measures> {
        let active_bounds = self.length >= UNPLACED;
        Some(Measures {
            population: false,
            active: true,
            active_bounds,
            ..Measures::population(NonZeroU64::MIN)
        })
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        if sample.active == 0 {
            self.idle_from.get_or_insert(self.length);
            return Ok(());
        }
        if self.recent.len() == 2 * RECENT {
            let file =
                self.earlier.take().map_or_else(|| Storage::scratch(self.scratch_dir), Ok)?;
            let offset = (self.length - self.recent.len() as u64) * LINE_BYTES;
            self.earlier
                .insert(file)
                .write_at(offset, bytemuck::cast_slice(&self.recent[..RECENT]))?;
            self.recent.drain(..RECENT);
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let place =
            sample.active_bbox.map_or(0, |it| hasher.hash_one((it.x, it.y, it.width, it.height)));
        self.recent.push([sample.active, place]);
        (self.length, self.total) = (self.length + 1, self.total.wrapping_add(sample.active));
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.idle_from.is_some() || self.length == self.wanted
    }
}
