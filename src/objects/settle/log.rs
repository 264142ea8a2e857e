//! Records the active cells of each generation of a search. The older part of a long log is kept in
//! a scratch file.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU64;

use crate::engine::{Measures, Observer, Sample};
use crate::error::Result;
use crate::files::{ScratchDir, Storage};

/// At least this many of the latest records are held in memory, and at most twice as many.
const RECENT: usize = if cfg!(test) { 100 } else { 1 << 15 };
/// The place of the active cells is measured only once the log is this long. Most searches are over
/// before it would be of any use.
const RECORDS_WITHOUT_PLACE: u64 = 120;
const RECORD_BYTES: u64 = size_of::<LogRecord>() as u64;

/// The record of one generation, indexed by [`ACTIVE`] and [`PLACE`]. It is an array so that it can
/// be written to a file as it is.
type LogRecord = [u64; 2];
/// The index in a record of the number of active cells.
const ACTIVE: usize = 0;
/// The index in a record of a hash of the rectangle around the active cells. The hash is 0 if that
/// rectangle was not measured.
const PLACE: usize = 1;

/// The history from which `settle` guesses a period. For each generation since the search began, it
/// has one record ([`LogRecord`]) of the active cells, which are those that differ six generations
/// later.
pub struct Log<'a> {
    scratch_dir: &'a ScratchDir,
    /// The scratch file with the records that come before `recent`, once there are any.
    earlier: Option<Storage>,
    recent: Vec<LogRecord>,
    /// The number of records, in the file and in memory together.
    length: u64,
    /// The length at which the log ends the engine's current run.
    pub wanted: u64,
    /// The sum of the active cells of all records.
    total: u64,
    /// The first generation with no active cell, which ends the log.
    pub idle_from: Option<u64>,
}

impl<'a> Log<'a> {
    /// Returns an empty log, which makes its scratch file in `scratch_dir` if it needs one.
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

    /// Returns the number of generations that have been logged.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Returns the number of active cells in `generation`.
    pub fn active(&self, generation: u64) -> Result<u64> {
        Ok(self.record(generation)?[ACTIVE])
    }

    /// Returns the sum of the active cells of all generations before `generation`.
    pub fn total_before(&self, generation: u64) -> Result<u64> {
        (generation..self.length)
            .try_fold(self.total, |total, later| Ok(total.wrapping_sub(self.active(later)?)))
    }

    /// Returns whether the log suggests a period of `distance` generations: its last `records`
    /// generations must have as many active cells as those `distance` earlier. The cells' bounding
    /// rectangles must match too, unless `may_move` allows for ships.
    pub fn end_repeats(&self, records: u64, distance: u64, may_move: bool) -> Result<bool> {
        let Some(first) = self.length.checked_sub(records + distance) else { return Ok(false) };
        for generation in first..first + records {
            let earlier = self.record(generation)?;
            let later = self.record(generation + distance)?;
            let has_moved = earlier[PLACE] != 0 && earlier[PLACE] != later[PLACE];
            if earlier[ACTIVE] != later[ACTIVE] || has_moved && !may_move {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns the record of the active cells in `generation`, from memory or from the scratch
    /// file.
    fn record(&self, generation: u64) -> Result<LogRecord> {
        let stored = self.length - self.recent.len() as u64;
        let mut record = LogRecord::default();
        match &self.earlier {
            Some(file) if generation < stored => {
                file.read_at(generation * RECORD_BYTES, bytemuck::bytes_of_mut(&mut record))?;
            }
            _ => record = self.recent[(generation - stored) as usize],
        }
        Ok(record)
    }
}

impl Observer for Log<'_> {
    /// Asks the engine for the number of active cells in every generation. Once the log is long, it
    /// asks for the rectangle around them too.
    fn measures(&self) -> Option<Measures> {
        let active_bounds = self.length >= RECORDS_WITHOUT_PLACE;
        Some(Measures {
            population: false,
            active: true,
            active_bounds,
            ..Measures::population(NonZeroU64::MIN)
        })
    }

    /// Logs the number and the place of one generation's active cells, which are those that differ
    /// six generations later. If there are none, the board has settled and the log ends. Older
    /// records are moved to a scratch file.
    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        if sample.active == 0 {
            self.idle_from.get_or_insert(self.length);
            return Ok(());
        }
        if self.recent.len() == 2 * RECENT {
            let file = match self.earlier.take() {
                Some(file) => file,
                None => Storage::scratch(self.scratch_dir)?,
            };
            let offset = (self.length - self.recent.len() as u64) * RECORD_BYTES;
            self.earlier
                .insert(file)
                .write_at(offset, bytemuck::cast_slice(&self.recent[..RECENT]))?;
            self.recent.drain(..RECENT);
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let place = sample
            .active_bbox
            .map_or(0, |area| hasher.hash_one((area.x, area.y, area.width, area.height)));
        self.recent.push([sample.active, place]);
        self.length += 1;
        self.total = self.total.wrapping_add(sample.active);
        Ok(())
    }

    /// Ends the engine's run when the board has settled, or the log has the wanted length.
    fn has_enough(&self) -> bool {
        self.idle_from.is_some() || self.length == self.wanted
    }
}
