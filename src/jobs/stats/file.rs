//! A statistics file as the user describes it, and the checks that come before it is opened.

use std::path::{Path, PathBuf};

use super::{Column, Schedule};
use crate::error::{Error, Result};
use crate::files::{OutputFile, is_same_file};
use crate::jobs::Options;
use crate::jobs::estimate::{Estimate, Estimator, files};
use crate::jobs::target::{Content, Target};

/// A CSV file of `generation,population` rows, for [`Step::stats_file`](crate::Step::stats_file).
///
/// Each commit of the board records the rows so far, which are synced to disk first. So a retry
/// continues the file exactly, and no other board's rows are kept. A file that would lose anything
/// is first copied to `FILE.old1`, or the next free number.
#[derive(Clone, Debug)]
pub struct StatsFile {
    pub(crate) path: PathBuf,
    pub(super) columns: Vec<Column>,
    pub(super) schedule: Schedule,
    pub(super) carry_on: bool,
}

impl StatsFile {
    /// Describes a file with a row for every generation. The name `-` means standard output.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            columns: Vec::new(),
            schedule: Schedule::Every(1),
            carry_on: false,
        }
    }

    /// Adds these columns after the population, in this order.
    #[must_use]
    pub fn columns(self, columns: &[Column]) -> Self {
        Self { columns: columns.into(), ..self }
    }

    /// Writes rows only for the generations of a [`Schedule`], or for the multiples of a number.
    #[must_use]
    pub fn every(self, schedule: impl Into<Schedule>) -> Self {
        Self { schedule: schedule.into(), ..self }
    }

    /// Sets whether to continue the board's rows across an edit, or across generations that have no
    /// rows. A board that was read from a pattern file has no record of its rows, and then takes
    /// the file's rows for its own.
    #[must_use]
    pub fn carry_on(self, carry_on: bool) -> Self {
        Self { carry_on, ..self }
    }

    /// Estimates writing the rows of `generations` from `start` on. The rows that the file has
    /// already count too, since they are kept or set aside.
    pub(crate) fn estimate(&self, estimator: &Estimator, start: u64, generations: u64) -> Estimate {
        let rows = self.schedule.most_rows(start, start + generations);
        let numbers_in = |column: &Column| column.headings().len() as u64;
        // The population comes before the other columns.
        let numbers = 1 + self.columns.iter().map(numbers_in).sum::<u64>();
        let old_bytes = self.path.metadata().map_or(0, |found| found.len());
        let estimate = files::table(estimator, rows, numbers, start + generations, old_bytes);
        if OutputFile::is_stream(&self.path) { estimate.without_disk() } else { estimate }
    }

    /// Refuses what cannot work, before any output is made.
    pub(crate) fn check(&self, own_files: &[&Path], options: &Options) -> Result<()> {
        let Self { path, columns, .. } = self;
        let refuse = |reason| Err(Error::refusal(path, reason));
        self.schedule.times()?;
        if own_files.iter().any(|file| is_same_file(file, path)) {
            return refuse("the statistics need a file of their own");
        }
        let is_repeat = |at: usize| columns[..at].contains(&columns[at]);
        if (1..columns.len()).any(is_repeat) {
            return refuse("a column is named twice");
        }
        Target::new(path, Content::Statistics, options)?.check(&[])
    }

    /// Tries to create the file, if it is new, and leaves no trace.
    pub(crate) fn check_can_create(&self, options: &Options) -> Result<()> {
        if !self.path.exists() {
            Target::new(&self.path, Content::Statistics, options)?.check_can_create()?;
        }
        Ok(())
    }

    /// Returns the file's first line.
    pub(super) fn header(&self) -> String {
        let headings: String =
            self.columns.iter().map(|column| format!(",{}", column.headings().join(","))).collect();
        format!("generation,population{headings}\n")
    }
}
