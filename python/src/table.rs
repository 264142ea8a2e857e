//! Gathers a step's statistics, as one array of numbers.

use lifeband::{Column, Error, Sample, Schedule, Step};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::errors;

/// Returns the name of each optional column with the headings of its numbers. A row has the
/// generation, the population and then all of these numbers, whichever were asked for.
#[pyfunction]
pub fn stats_columns() -> Vec<(String, Vec<&'static str>)> {
    Column::all().map(|column| (column.to_string(), column.headings().to_vec())).collect()
}

/// Returns how many numbers a row has.
pub fn row_length() -> usize {
    2 + Column::all().map(|column| column.headings().len()).sum::<usize>()
}

/// The argument `every`, once Python has checked it.
#[derive(FromPyObject)]
pub enum EveryArgument {
    Interval(u64),
    Generations(Vec<u64>),
    /// A name for a schedule, such as `log`.
    Text(String),
}

impl EveryArgument {
    /// Returns the library's form of the schedule.
    pub fn into_schedule(self, py: Python<'_>) -> PyResult<Schedule> {
        match self {
            Self::Interval(every) => Ok(Schedule::Every(every)),
            Self::Generations(generations) => Ok(Schedule::At(generations)),
            Self::Text(text) => errors::parse(py, "every", &text),
        }
    }
}

/// The rows of statistics of one step.
pub struct StatsTable {
    /// The optional columns that are measured.
    columns: Vec<Column>,
    /// The generations that get a row.
    schedule: Schedule,
    /// The rows, one after another. The numbers are signed, so that differences such as births less
    /// deaths do not wrap round in NumPy.
    pub numbers: Vec<i64>,
}

impl StatsTable {
    /// Prepares for a step from the generation `start` to `end`. It reserves all its memory now, so
    /// that a table that cannot fit is refused before the work.
    pub fn new(names: &[String], schedule: Schedule, start: u64, end: u64) -> PyResult<Self> {
        let count = schedule.most_rows(start, end);
        let length = usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(row_length());
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(length).map_err(|_| {
            PyMemoryError::new_err(format!("{count} rows do not fit in memory; raise `every`"))
        })?;
        // The names of the generation and the population do not parse as a `Column`, and are
        // skipped: every sample has those two.
        let columns = names.iter().filter_map(|name| name.parse().ok()).collect();
        Ok(Self { columns, schedule, numbers })
    }

    /// Returns a step to `generation` that adds its statistics to this table.
    pub fn step_to(&mut self, generation: u64) -> Step<'_> {
        Step::to(generation).stats(&self.columns, self.schedule.clone(), |sample| {
            let always = [sample.generation, sample.population].map(i128::from);
            let optional = Column::all().flat_map(|column| column.numbers(sample));
            for number in always.into_iter().chain(optional) {
                self.numbers.push(number.try_into().map_err(|_| too_large(sample))?);
            }
            Ok(())
        })
    }
}

/// Returns the error for a `sample` with a number that NumPy's `int64` cannot hold.
fn too_large(sample: &Sample) -> Error {
    errors::usage(format_args!(
        "generation {} has a count of 2^63 or more, which does not fit in a table of int64",
        sample.generation
    ))
}
