//! Stepping or settling from a file of any format to another, in a way that is safe to retry.
//!
//! | File | Holds |
//! |---|---|
//! | `working_board` | Opening, creating or resuming the board that a job advances |
//! | `goal` | What a job is to reach, and which earlier outputs lie on the way there |
//! | `without_board` | A step whose caller needs no board, and which may then be streamed |
//! | `dry_run` | Estimating a job, and finding what it would refuse, without changing a file |
//! | `stage` | The stages that a job reports as it goes |
//!
//! This file has [`FileJob`], which runs the job from start to end.

pub mod dry_run;
mod goal;
mod stage;
pub mod without_board;
mod working_board;

use std::fmt;
use std::path::{Path, PathBuf};

pub use stage::Stage;

use self::goal::Goal;
use self::working_board::WorkingBoard;
use super::stats::Stats;
use super::step::{StepSettings, Stepped};
use super::{InputFile, OpenBoard};
use crate::cells::{Point, Rect};
use crate::context::{Context, Silent};
use crate::error::{Cause, Error, Result};
use crate::files::{OutputFile, is_same_file, resolve_stdin};
use crate::formats::Reshape;
use crate::objects::settle::{self, SearchSettings, Settling};
use crate::rule::Chance;
use crate::store::{Info, Snapshot};

/// Hands the user the description of a job's final board, and how it has settled.
pub type ReportResult<'a> = Box<dyn FnOnce(&Info, Option<Settling>) -> Result<()> + 'a>;

/// A job from an input of any format to its result. [`Job`](crate::Job) is its public face.
pub struct FileJob<'a> {
    input: InputFile,
    pub place: ResultPlace,
    /// The rule and the edge that the job is to work under.
    pub reshape: Reshape,
    /// The callback that is told of each stage as it begins.
    pub on_stage: Box<dyn Fn(Stage) + 'a>,
}

/// Where the board that a job makes or steps goes.
#[derive(Debug)]
pub enum ResultPlace {
    /// The job's result is only a scratch board, which the caller gets.
    Nameless,
    /// The input is a board file, and is changed in place.
    Input,
    /// The job's result is written to a file of this name.
    Output(PathBuf),
}

impl FileJob<'_> {
    /// Returns a job whose result is only a nameless board.
    pub fn new(input: InputFile) -> Self {
        Self {
            input,
            place: ResultPlace::Nameless,
            reshape: Reshape::default(),
            on_stage: Box::new(|_| {}),
        }
    }

    /// Sends the job's finished board to `path`, and the scratch files to the same disk.
    pub fn set_output(&mut self, path: PathBuf) {
        self.input.options = self.input.options.clone().scratch_beside(&path);
        self.place = ResultPlace::Output(path);
    }

    /// Steps the cells, writes any output, and returns the board that the job worked on.
    pub fn step(mut self, step: StepSettings) -> Result<(OpenBoard, Stepped)> {
        self.input.file.read_once();
        let mut recording = step.prepare(&self.own_files(), &self.input.options)?;
        self.check_stdout_is_not_shared(&step)?;

        let check = |board: &Info, target, context: &Context| {
            step.check_on(board, &recording, self.input.file.name(), target, context)?;
            recording.check_can_create(board, target)
        };
        let goal = Goal::Step(step.length, step.chance()?);
        let mut work = WorkingBoard::prepare(&self, goal, step.cluster.is_some(), &check)?;
        let target = work.target;
        step.check_is_same_experiment(
            work.board.snapshot(),
            target,
            &self.input.options,
            &work.board.context,
        )?;
        // A board that is stepped in place keeps no record of where an earlier try began, so any
        // generation after 0 may be the work of one.
        let first =
            if matches!(self.place, ResultPlace::Input) { 0 } else { work.start.generation };
        let may_be_retry = work.board.info().generation > first;
        recording.start(&work.board, target, may_be_retry)?;
        work.publish()?;
        (self.on_stage)(Stage::Ready { board: work.board.path(), target });
        let stepped = step.run(&mut work.board, recording, &self.on_stage)?;
        Ok((work.finish(&self.input)?, stepped))
    }

    /// Settles the cells, writes any output, calls `report`, and returns the board that the job
    /// worked on.
    pub fn settle(
        mut self,
        mut settings: SearchSettings,
        report: ReportResult,
    ) -> Result<(OpenBoard, Option<Settling>)> {
        self.input.file.read_once();
        settings.is_reported_later = true;
        settings.is_retry = self.output_path().is_some();
        let goal = Goal::Settle { max: settings.max };
        // A board file tells its rule at once, so it is not copied only to be refused. Any
        // warning comes when the job itself opens the board.
        if let Some(path) = self.input.file.board_path() {
            self.check_can_settle(&self.reshaped(&Snapshot::open(path, &Silent)?.info()))?;
        }
        let check = |board: &Info, _, _: &Context| self.check_can_settle(board);
        let mut work = WorkingBoard::prepare(&self, goal, false, &check)?;
        // A retry could not tell an input that has been replaced from a new one, so such an output
        // gets its name only at the end.
        if !self.output_path().is_some_and(|output| self.is_input(output)) {
            work.publish()?;
        }
        if work.board.path().is_some() {
            (self.on_stage)(Stage::Advancing);
        }
        let settling = work.board.settle(settings)?;
        work.publish()?;
        let mut board = work.finish(&self.input)?;
        report(&board.info(), settling)?;
        let (store, context) = board.store()?;
        settle::mark_as_reported(store, context);
        Ok((board, settling))
    }

    /// Refuses to settle the board that is described, if the search cannot work under its rule.
    fn check_can_settle(&self, board: &Info) -> Result<()> {
        board.rule.require_two_state_table(self.input.file.name(), "settling").map(drop)
    }

    /// Returns whether `path` is the file that the job reads.
    fn is_input(&self, path: &Path) -> bool {
        is_same_file(resolve_stdin(&self.input.path), path)
    }

    /// Returns the input and any output, which statistics, snapshots and an animation must leave
    /// alone.
    fn own_files(&self) -> Vec<&Path> {
        [resolve_stdin(&self.input.path)].into_iter().chain(self.output_path()).collect()
    }

    /// Refuses to send both the cells and the statistics to standard output.
    fn check_stdout_is_not_shared(&self, step: &StepSettings) -> Result<()> {
        if let Some(Stats::File(stats)) = &step.stats
            && OutputFile::is_stdout(&stats.path)
            && self.output_path().is_some_and(OutputFile::is_stdout)
        {
            return Err(Error::usage(
                "the cells and the statistics both need standard output; give one a file",
            ));
        }
        Ok(())
    }

    /// Checks that the existing board `output` can be resumed. It must have been left by an earlier
    /// run of this same job, on its way to `goal`. `lineage` is the fingerprint of the input, and
    /// `start` is the input's generation.
    fn check_continues(
        &self,
        output: &Snapshot,
        lineage: u64,
        start: u64,
        goal: Goal,
    ) -> Result<()> {
        let made_with = output.facts().records.chance();
        if made_with != goal.chance() {
            let reason = format!(
                "already exists, and was stepped with {}, not with {}",
                Chance::describe(made_with),
                Chance::describe(goal.chance())
            );
            return Err(Error::refusal(output.path(), reason));
        }
        if output.facts().lineage != lineage {
            let path = output.path().display();
            let input = self.input.path.display();
            return Err(Error::usage(format_args!(
                "{path}: already exists, and came from another input, rule or edge, not from \
                 {input} as it is now"
            )));
        }
        goal.check_is_on_the_way(output, start)
    }

    /// Refuses a rule whose grid contradicts the edge.
    fn check_spec(&self) -> Result<()> {
        let Some(spec) = self.reshape.rule else { return Ok(()) };
        spec.check_agrees(None, self.reshape.edge).map_err(Error::usage)
    }

    /// Returns the input's name, or fails unless it is a board file that can be changed in place.
    fn path_in_place(&self) -> Result<&Path> {
        let input = &self.input.file;
        let refusal = || Error::refusal(input.name(), "only a board file can be changed in place");
        input.board_path().ok_or_else(refusal)
    }

    /// Refuses to give another size, rule or edge to a `board` that is stepped in place.
    fn check_keeps_shape(&self, board: &Info) -> Result<()> {
        let asked = self.reshaped(board);
        if asked == *board {
            return Ok(());
        }
        // The two kinds of B0 board are spelled alike, so the usual words would show no difference.
        if (Info { rule: asked.rule.literal(), ..asked }) == *board {
            let reason = "the board holds the true cells, but under a B0 rule the suffix :P means \
                          cells relative to the background, and a step in place cannot change that";
            return Err(Error::refusal(&self.input.path, reason).because(Cause::ChangeInPlace));
        }
        Err(Error::usage(format_args!(
            "{}: the board is {} with rule {} and edge {}, and a step in place cannot change that",
            self.input.path.display(),
            board.size,
            board.rule,
            board.edge_in_full()
        ))
        .because(Cause::ChangeInPlace))
    }

    /// Returns the description of `board` with the size, rule and edge that the job asks for.
    fn reshaped(&self, board: &Info) -> Info {
        let Reshape { rule, edge, .. } = self.reshape;
        let spec = rule.unwrap_or_default();
        let joining = spec.joining(edge, board.joining);
        let area = Rect::at(Point::default(), board.size);
        Info {
            size: spec.grid.unwrap_or_default().around(area).size(),
            rule: self.reshape.rule_of_copy(board.rule, joining.edge),
            edge: joining.edge,
            joining,
            ..*board
        }
    }

    /// Returns the name of the output file, unless the job works in place or writes no file.
    fn output_path(&self) -> Option<&Path> {
        if let ResultPlace::Output(path) = &self.place { Some(path) } else { None }
    }
}

impl fmt::Debug for FileJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("input", &self.input)
            .field("place", &self.place)
            .finish_non_exhaustive()
    }
}
