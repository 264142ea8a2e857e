//! The builder for stepping or settling from one file to another.

use std::path::PathBuf;

use super::{Board, Input, Settle, Step};
use crate::cells::Edge;
use crate::error::Result;
use crate::jobs::Stage;
use crate::jobs::estimate::Estimate;
use crate::jobs::job::{FileJob, ResultPlace, dry_run, without_board};
use crate::jobs::step::Stepped;
use crate::objects::settle::Settling;
use crate::rule::RuleSpec;
use crate::store::Info;

/// Advances an input of any format, as `lifeband step` and `lifeband settle` do, with the options
/// that the input was opened with.
///
/// The input stays as it is, unless the job works [in place](Self::in_place). Whatever can be
/// refused is refused before a file is changed.
///
/// ```
/// use lifeband::{Input, Job, Options, Step};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let output = directory.path().join("acorn.board");
/// // After a kill, the same lines go on from the last commit of the output.
/// let acorn = Input::open("data/acorn.rle", &Options::default())?;
/// let (board, _) = Job::new(acorn).output(&output).step(Step::to(5206))?;
/// assert_eq!(board.info().population, 633);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[must_use]
#[derive(Debug)]
pub struct Job<'a> {
    job: FileJob<'a>,
}

impl<'a> Job<'a> {
    /// Returns a job that writes no file. Its result is the nameless board that it returns.
    pub fn new(input: Input) -> Self {
        Self { job: FileJob::new(input.source) }
    }

    /// Changes the input itself, which must be [a board file](Input::is_board_file).
    pub fn in_place(mut self) -> Self {
        self.job.place = ResultPlace::Input;
        self
    }

    /// Writes the result to a file in any format, or to standard output for `-`.
    ///
    /// An output that is a board is stepped under its own name, and remembers which input it came
    /// from. So under [`Step::to`] or in a search for when it settles, a board that this same
    /// input, rule and edge have led to is continued.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.job.set_output(path.into());
        self
    }

    /// Works under this rule, and on any grid that the rule names. A board that is changed in place
    /// must have both already.
    pub fn spec(mut self, spec: impl Into<Option<RuleSpec>>) -> Self {
        self.job.reshape.rule = spec.into();
        self
    }

    /// Works with this edge. A board that is changed in place must have this edge already.
    pub fn edge(mut self, edge: impl Into<Option<Edge>>) -> Self {
        self.job.reshape.edge = edge.into();
        self
    }

    /// Calls `callback` with each stage as it begins.
    pub fn on_stage(mut self, callback: impl Fn(Stage) + 'a) -> Self {
        self.job.on_stage = Box::new(callback);
        self
    }

    /// Steps the cells, writes any output, and returns the board that the job worked on.
    pub fn step(self, step: Step) -> Result<(Board, Stepped)> {
        let (board, stepped) = self.job.step(step.settings)?;
        Ok((Board::new(board), stepped))
    }

    /// Does what [`step`](Self::step) does, but only describes the result. A few generations from
    /// one binary matrix to another then need no scratch board, and take little longer than a copy.
    pub fn run(self, step: Step) -> Result<(Info, Stepped)> {
        without_board::run(self.job, step.settings)
    }

    /// Does for [`run`](Self::run) what [`estimate`](Self::estimate) does for [`step`](Self::step).
    pub fn estimate_run(&self, step: &Step) -> Result<(Info, Estimate)> {
        without_board::estimate(&self.job, &step.settings)
    }

    /// Describes the board that the job would start from, and [estimates](Board::estimate) what
    /// stepping it takes. No file changes or appears, and another job may be at work on the input.
    /// A rule, an edge or an output that [`step`](Self::step) would refuse is refused here too.
    pub fn estimate(&self, step: &Step) -> Result<(Info, Estimate)> {
        dry_run::estimate_step(&self.job, &step.settings)
    }

    /// Does for [`settle`](Self::settle) what [`estimate`](Self::estimate) does for a step.
    pub fn estimate_settle(&self, max: u64) -> Result<(Info, Estimate)> {
        dry_run::estimate_settle(&self.job, max)
    }

    /// [Settles](Board::settle), writes any output, and returns the board that it worked on.
    pub fn settle(self, max: u64) -> Result<(Board, Option<Settling>)> {
        self.settle_with(Settle::within(max))
    }

    /// Settles as [`settle`](Self::settle) does, with more settings. If the job changes a board
    /// file in place or has one as its output, a retry goes on from the last commit.
    pub fn settle_with(self, settle: Settle) -> Result<(Board, Option<Settling>)> {
        let (board, settling) = self.job.settle(settle.settings, settle.report)?;
        Ok((Board::new(board), settling))
    }
}
