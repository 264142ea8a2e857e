//! Which board a job works on: the input itself, an output that is new or resumed, or scratch.

use super::{FileJob, Goal, ResultPlace};
use crate::context::Context;
use crate::edit;
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::files;
use crate::hashlife::quadtree;
use crate::jobs::target::Target;
use crate::jobs::{InputFile, OpenBoard};
use crate::store::{self, Destination, Experiment, Facts, Info, Records, Store};

/// The board that a job advances, with what is needed to deliver it to the job's output.
pub struct WorkingBoard {
    pub board: OpenBoard,
    /// The description of the input. A resumed output is already at a later generation.
    pub start: Info,
    /// The generation to reach.
    pub target: u64,
    /// The output to which a scratch board is written in the end.
    export: Option<Target>,
    /// The output, if that is the board itself. It keeps other jobs off an input until the new
    /// board has replaced that input.
    board_output: Option<Target>,
}

/// A function that may refuse to step the board that is described to the given generation.
type Check<'a> = &'a dyn Fn(&Info, u64, &Context) -> Result<()>;

/// The arguments of [`WorkingBoard::prepare`], which each way of getting a board needs.
struct Preparation<'a> {
    job: &'a FileJob<'a>,
    goal: Goal,
    /// Whether the ranks of a cluster must be able to open the board.
    needs_name: bool,
    check: Check<'a>,
    context: Context,
}

impl WorkingBoard {
    /// Opens or creates the board for `job`. Everything that can be refused is refused before a
    /// file is changed. A new output has no name until it is [published](Self::publish).
    pub fn prepare(job: &FileJob, goal: Goal, needs_name: bool, check: Check) -> Result<Self> {
        job.check_spec()?;
        let context = job.input.options.context()?;
        let preparation = Preparation { job, goal, needs_name, check, context };
        let path = match &job.place {
            ResultPlace::Input => return preparation.in_place(),
            ResultPlace::Nameless => return preparation.on_scratch(None),
            ResultPlace::Output(path) => path,
        };
        let mut output = job.input.target_under(path, job.reshape.rule)?;
        if output.is_board() {
            return preparation.on_output(output);
        }
        if let Some(rule) = job.input.file.known_rule(&job.reshape, &preparation.context)? {
            output.exporter().check_can_hold_rule(rule)?;
        }
        output.reserve(&[&job.input])?;
        // A missing directory should not be found only after hours of work.
        output.check_can_create()?;
        preparation.on_scratch(Some(output))
    }

    /// Gives a new board its name, and releases any input that the board has replaced.
    pub fn publish(&mut self) -> Result<()> {
        self.board.store()?.0.publish()?;
        self.board_output = None;
        Ok(())
    }

    /// Writes the output if that is not the board itself, and returns the board.
    pub fn finish(self, input: &InputFile) -> Result<OpenBoard> {
        let Some(mut output) = self.export else { return Ok(self.board) };
        // Hours may have passed, and another file may have the name by now.
        output.reserve(&[input])?;
        output.write_cells(self.board.snapshot(), None, &self.board.context)?;
        Ok(self.board)
    }
}

impl Preparation<'_> {
    /// Opens the input itself as the working board.
    fn in_place(self) -> Result<WorkingBoard> {
        let board = Store::open(self.job.path_in_place()?, &self.context)?;
        self.job.check_keeps_shape(&board.info())?;
        self.starting_from(board, None)
    }

    /// Imports the input to a scratch board, which is written to `export` in the end.
    fn on_scratch(self, export: Option<Target>) -> Result<WorkingBoard> {
        if self.needs_name {
            return Err(Error::usage("a cluster needs a board file that every rank can open")
                .because(Cause::ClusterNeedsFile));
        }
        let board = self.import(Destination::Scratch)?;
        if let Some(output) = &export {
            let info = board.info();
            output.exporter().check_can_hold(info.rule, info.topology())?;
        }
        self.starting_from(board, export)
    }

    /// Checks that the job can be done on `board`, and makes that the working board.
    fn starting_from(self, board: Store, export: Option<Target>) -> Result<WorkingBoard> {
        let start = board.info();
        let target = self.target(&start)?;
        (self.check)(&start, target, &self.context)?;
        let board = OpenBoard::writable(board, &self.job.input.options, self.context);
        Ok(WorkingBoard { board, start, target, export, board_output: None })
    }

    /// Works on the output, which is a board file. The board of an earlier try is resumed, and
    /// otherwise a new board is made from the input.
    fn on_output(self, mut output: Target) -> Result<WorkingBoard> {
        let input = &self.job.input;
        // An input that is to be replaced is locked before it is read. Any other file of this name
        // may be an earlier try's, so it is too soon to refuse it.
        let replaces_input = self.job.is_input(output.path());
        if replaces_input {
            output.reserve(&[input])?;
        }
        // An input that is a board file is not copied yet, so that a retry on a huge one starts at
        // once.
        let source = if input.is_board_file() {
            input.file.load(&self.context)?
        } else {
            self.import(Destination::Scratch)?.into_snapshot()
        };
        // Taking the fingerprint of a quadtree reads every cell, which is slow. So the disk is
        // first checked for room to hold those cells as blocks.
        if quadtree::tree_of(&source).is_some_and(|tree| tree.is_expandable())
            && !output.path().exists()
        {
            output.open_file()?.require_space(source.stored_bytes(source.view())?)?;
        }
        // Look for the output of an earlier run on the same input, and check the job against it.
        let start = source.info();
        let reshaped = self.job.reshaped(&start);
        let target = self.target(&start)?;
        let lineage = store::fingerprint(&source, &reshaped, self.goal.chance())?;

        let resumed =
            if replaces_input { None } else { self.resume(&output, lineage, start.generation)? };
        let current = resumed.as_ref().map_or(reshaped, |board| board.info());
        (self.check)(&current, target, &self.context)?;
        // If there is no such output, make a new board that records which input and which chance
        // it came from.
        let board = match resumed {
            Some(board) => board,
            None => {
                let destination = output.destination();
                let mut board = if input.is_board_file() && reshaped != start {
                    self.import(destination)?
                } else {
                    edit::copy(&source, destination, lineage, &self.context)?
                };
                let facts = board.facts();
                let experiment = self.goal.chance().map(|chance| Experiment { chance, target });
                let records = Records { experiment, ..facts.records };
                board.begin()?.commit(Facts { lineage, records, ..facts })?;
                board
            }
        };
        let board = OpenBoard::writable(board, &input.options, self.context);
        Ok(WorkingBoard { board, start, target, export: None, board_output: Some(output) })
    }

    /// Opens the output of an earlier try at this same job, if there is one to go on with.
    /// `lineage` is the fingerprint of the input, and `start` is its generation.
    fn resume(&self, output: &Target, lineage: u64, start: u64) -> Result<Option<Store>> {
        if !self.goal.allows_resuming() || !output.is_taken_by_board() {
            return Ok(None);
        }
        let resumed = Store::open(output.path(), &self.context).and_then(|board| {
            self.job.check_continues(&board, lineage, start, self.goal)?;
            Ok(board)
        });
        match resumed {
            Err(error) if matches!(error.kind(), ErrorKind::Usage | ErrorKind::Data) => {
                if output.is_forced() { Ok(None) } else { Err(error.because(Cause::WouldReplace)) }
            }
            resumed => resumed.map(Some),
        }
    }

    /// Copies the job's input to a new board at `destination`, with the rule and edge that the job
    /// asks for.
    fn import(&self, destination: Destination) -> Result<Store> {
        // Stepping takes the whole budget, so what the import frees must go back to the system.
        files::unmap_freed_buffers();
        self.job.input.file.import(&self.job.reshape, destination, &self.context)
    }

    /// Returns the generation to reach from `start`, or fails if the board cannot get there.
    fn target(&self, start: &Info) -> Result<u64> {
        self.goal.least_target(&self.job.input.path, start.generation)
    }
}
