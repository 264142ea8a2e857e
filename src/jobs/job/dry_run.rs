//! Finds what a job would take and what it would refuse, without copying a board or changing a
//! file.

use std::path::Path;

use super::{FileJob, Goal, ResultPlace};
use crate::context::Context;
use crate::error::{Cause, Result};
use crate::formats::{Format, Reshape};
use crate::jobs::estimate::{Estimate, Estimator, Spread, files, stepping};
use crate::jobs::experiment;
use crate::jobs::step::StepSettings;
use crate::jobs::target::Target;
use crate::store::{self, Destination, Header, Info, Snapshot};

/// Describes the board that `job` would start from, and estimates what `step` takes on it.
pub fn estimate_step(job: &FileJob, step: &StepSettings) -> Result<(Info, Estimate)> {
    let goal = Goal::Step(step.length, step.chance()?);
    let retry = earlier_output(job, goal);
    check_place(job, retry.is_some())?;
    job.check_stdout_is_not_shared(step)?;
    let recording = step.check(&job.own_files(), &job.input.options)?;
    let mut start = Start::of(job)?;
    if let Some(path) = retry {
        start.resume_from(path, goal)?;
    }
    let name = job.input.file.name();
    let generations = step.check_dry_run(&start.info, &recording, name, &start.context)?;

    if start.is_in_place {
        step.check_is_same_experiment(
            &start.cells,
            start.info.generation + generations,
            &job.input.options,
            &start.context,
        )?;
    }

    let estimator = start.estimator(goal)?;
    let stepping = step.estimate(&estimator, &start.info, &recording, generations)?;
    Ok((start.info, stepping + start.input_and_output(&estimator, generations)?))
}

/// Describes the board that `job` would start from, and estimates what it takes to settle within
/// `max` generations.
pub fn estimate_settle(job: &FileJob, max: u64) -> Result<(Info, Estimate)> {
    let goal = Goal::Settle { max };
    let retry = earlier_output(job, goal);
    check_place(job, retry.is_some())?;
    let mut start = Start::of(job)?;
    if let Some(path) = retry {
        start.resume_from(path, goal)?;
    }
    job.check_can_settle(&start.info)?;
    if start.is_in_place && !job.input.options.force {
        experiment::check_is_same(&start.cells, None)?;
    }
    let search = start.cells.facts().records.search;
    let resumed = if start.is_in_place { search.unfinished() } else { None };
    let done = resumed.map_or(0, |search| start.info.generation - search.start.generation);
    let max = max.saturating_sub(done);
    let estimator = start.estimator(goal)?;
    Ok((start.info, stepping::settle(&estimator, max)? + start.input_and_output(&estimator, max)?))
}

/// The board that a job would start from.
struct Start<'a> {
    job: &'a FileJob<'a>,
    /// The cells to start from. They may be stored on a board with another rule or grid than
    /// `header` has.
    cells: Snapshot,
    header: Header,
    info: Info,
    /// The time and the scratch space that reading the cells took.
    reading: Estimate,
    /// Whether the job changes the file that holds the cells, and so makes no copy.
    is_in_place: bool,
    output: Option<Target>,
    context: Context,
}

impl<'a> Start<'a> {
    /// Reads the input of `job`, and refuses a rule or a grid that the job or its output cannot
    /// take.
    fn of(job: &'a FileJob<'a>) -> Result<Self> {
        let input = &job.input.file;
        let context = job.input.options.context()?;
        let is_board = input.format() == Format::Board;
        let (cells, reading) = Estimate::by_doing(&context, || {
            if is_board {
                input.load(&context)
            } else {
                // Only reading a pattern file tells its size.
                Ok(input.import(&job.reshape, Destination::Scratch, &context)?.into_snapshot())
            }
        })?;

        let is_in_place = matches!(job.place, ResultPlace::Input);
        if is_in_place {
            job.check_keeps_shape(&cells.info())?;
        }
        let (header, info) = if is_board && !is_in_place && job.reshape != Reshape::default() {
            input.describe_reshaped(&cells, &job.reshape, &context)?
        } else {
            (cells.header(), cells.info())
        };

        let output = match job.output_path() {
            Some(path) => Some(job.input.target_under(path, job.reshape.rule)?),
            None => None,
        };
        if let Some(output) = &output {
            output.exporter().check_can_hold(info.rule, info.topology())?;
        }
        Ok(Self { job, cells, header, info, reading, is_in_place, output, context })
    }

    /// Makes the estimate start where the real job would. An interrupted run may have left an
    /// output board at `path`. The real job resumes that board if it lies on the way to `goal`.
    fn resume_from(&mut self, path: &Path, goal: Goal) -> Result<()> {
        let lineage =
            store::fingerprint(&self.cells, &self.job.reshaped(&self.cells.info()), goal.chance())?;
        let output = Snapshot::open(path, self.context.monitor())?;
        match self.job.check_continues(&output, lineage, self.cells.info().generation, goal) {
            Ok(()) => {}
            Err(_) if self.output.as_ref().is_some_and(Target::is_forced) => return Ok(()),
            Err(error) => return Err(error.because(Cause::WouldReplace)),
        }
        self.header = output.header();
        self.info = output.info();
        self.cells = output;
        self.is_in_place = true;
        Ok(())
    }

    /// Returns an estimator of the time, memory and disk space for taking this board to `goal`.
    fn estimator(&self, goal: Goal) -> Result<Estimator<'_>> {
        let spread =
            Spread::of_board(&self.cells, self.header, &self.info)?.subject_to(goal.chance());
        Ok(Estimator::new(&self.cells, spread, self.board_file(), &self.context))
    }

    /// Returns the name of the board file that is advanced, or `None` for a scratch board.
    fn board_file(&self) -> Option<&Path> {
        match &self.output {
            Some(output) => output.is_board().then(|| output.path()),
            None => matches!(self.job.place, ResultPlace::Input).then_some(&self.job.input.path),
        }
    }

    /// Estimates what the job does before and after it advances its board by `generations`.
    fn input_and_output(&self, estimator: &Estimator, generations: u64) -> Result<Estimate> {
        let mut estimate = estimator.overhead() + self.reading;
        if self.is_in_place {
            return Ok(estimate);
        }
        // The board that is advanced starts as a copy, and its space has been counted.
        estimate += files::board_file(estimator, 0).without_disk();
        if let Some(output) = &self.output
            && !output.is_board()
        {
            estimate += files::export(estimator, output.exporter(), None, generations, 1)?;
        }
        Ok(estimate)
    }
}

/// Returns the name of an existing output board that the job may resume on its way to `goal`.
fn earlier_output<'a>(job: &'a FileJob, goal: Goal) -> Option<&'a Path> {
    let path = job.output_path()?;
    let output = job.input.target_under(path, job.reshape.rule).ok()?;
    let is_board = output.is_board() && output.is_taken_by_board();
    (goal.allows_resuming() && is_board && !job.is_input(path)).then_some(path)
}

/// Refuses a job whose result could not be written where it is meant to go. If `may_be_retry` is
/// set, an existing output is not refused here, because the job may resume it.
fn check_place(job: &FileJob, may_be_retry: bool) -> Result<()> {
    job.check_spec()?;
    let input = &job.input;
    match &job.place {
        ResultPlace::Input => job.path_in_place().map(drop),
        ResultPlace::Output(path) if !may_be_retry => input.target(path)?.check(&[&input.path]),
        _ => Ok(()),
    }
}
