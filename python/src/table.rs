//! Gathers a step's statistics, in the columns that `_statistics.py` names.

use lifeband::{Column, Sample, Step};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// The number of values in a row. Every row has them all, whichever were asked for.
pub const COLUMNS: usize = 9;

/// The rows of statistics of one step.
pub struct StatsTable {
    /// The optional columns that are measured.
    columns: Vec<Column>,
    /// A row is taken at each generation that is a multiple of this.
    every: u64,
    pub rows: Vec<[i64; COLUMNS]>,
}

impl StatsTable {
    /// Prepares for a step of `generations`. It reserves all its memory now, so that a table that
    /// cannot fit is refused before the work.
    pub fn new(names: &[String], every: u64, generations: u64) -> PyResult<Self> {
        let count = (generations / every.max(1)).saturating_add(1);
        let mut rows = Vec::new();
        rows.try_reserve_exact(count.try_into().unwrap_or(usize::MAX)).map_err(|_| {
            PyMemoryError::new_err(format!("{count} rows do not fit in memory; raise `every`"))
        })?;
        // The names of the generation and the population do not parse as a `Column`, and are
        // skipped: every sample has those two.
        let columns = names.iter().filter_map(|name| name.parse().ok()).collect();
        Ok(Self { columns, every, rows })
    }

    /// Returns a step to `generation` that adds its statistics to this table.
    pub fn step_to(&mut self, generation: u64) -> Step<'_> {
        Step::to(generation).stats(&self.columns, self.every, |sample| {
            self.rows.push(row(sample));
            Ok(())
        })
    }
}

/// Converts a sample to a row. The values are signed, so that differences such as births less
/// deaths do not wrap round in NumPy.
fn row(sample: &Sample) -> [i64; COLUMNS] {
    let bbox = sample.bbox.unwrap_or_default();
    [
        sample.generation as i64,
        sample.population as i64,
        sample.births as i64,
        sample.deaths as i64,
        sample.active as i64,
        bbox.x,
        bbox.y,
        bbox.width as i64,
        bbox.height as i64,
    ]
}
