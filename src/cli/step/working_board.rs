//! Which board a `step` works on: the input itself, an output that is new or resumed, or scratch.

use std::path::Path;

use super::Args;
use crate::board::{Destination, Facts, Info, Store};
use crate::cli::{Job, info, standing};
use crate::engine;
use crate::error::{Error, ErrorKind, Result};
use crate::files::OutputFile;
use crate::files::is_same_file;
use crate::formats::{Format, Input, Output, Reshape};
use crate::geometry::{Point, Rect};

pub struct WorkingBoard {
    pub board: Store,
    /// The input, which a resumed output has since moved on from.
    pub start: Info,
    /// The generation to reach.
    pub target: u64,
    /// Where a scratch board goes in the end.
    pub export: Option<Output>,
}

/// May refuse to step a board like this one to a target.
type Check<'a> = &'a dyn Fn(&Info, u64) -> Result<()>;

impl WorkingBoard {
    /// Everything that can be refused is refused before a file is changed.
    pub fn prepare(args: &Args, job: &Job, check: Check) -> Result<Self> {
        standing::stepping(None, args.to);
        let working = Self::choose(args, job, check)?;
        let file = Some(working.board.path()).filter(|_| !working.board.storage().is_scratch());
        standing::stepping(file, Some(working.target));
        Ok(working)
    }

    fn choose(args: &Args, job: &Job, check: Check) -> Result<Self> {
        args.rule
            .map_or(Ok(()), |spec| spec.check_agrees(None, args.edge))
            .map_err(Error::usage)?;
        let input = job.input(&args.input)?;
        let output = match (&args.output, input.board_path()) {
            (None, Some(path)) if job.flags.output_format.is_none() => {
                return Self::in_place(path, args, job)?.checked(check);
            }
            // Standard output has room for one of the two.
            (None, _) if job.flags.json => {
                return Self::on_scratch(&input, None, args, job)?.checked(check);
            }
            (path, _) => Output::new(
                path.as_deref().unwrap_or(Path::new("-")),
                job.flags.output_format,
                input.format(),
            )?,
        };
        if job.flags.json && output.is_stdout() {
            return Err(Error::usage("--json and -o - both need standard output; give -o a file"));
        }
        if output.format() == Format::Board {
            return Self::on_output(&input, output.path(), args, job, check);
        }
        job.protect_from(output.path(), &[&args.input])?;
        if !OutputFile::is_stream(output.path()) {
            // A missing directory should not be found only after hours of work.
            drop(OutputFile::create(output.path())?);
        }
        Self::on_scratch(&input, Some(output), args, job)?.checked(check)
    }

    fn checked(self, check: Check) -> Result<Self> {
        check(&self.board.info(), self.target).map(|()| self)
    }

    fn in_place(path: &Path, args: &Args, job: &Job) -> Result<Self> {
        standing::stepping(Some(path), args.to);
        let board = Store::open(path, &job.context)?;
        let start = board.info();
        if reshaped(args, &start) != start {
            let (Info { size, rule, .. }, edge) = (start, info::edge_in_full(&start));
            return Err(Error::usage(format_args!(
                "{}: the board is {size} with rule {rule} and edge {edge}, and a step in place cannot \
                 change that; use -o, or `lifeband convert`",
                path.display()
            )));
        }
        Ok(Self { target: target(args, &start)?, board, start, export: None })
    }

    fn on_scratch(input: &Input, export: Option<Output>, args: &Args, job: &Job) -> Result<Self> {
        if args.mpi {
            return Err(Error::usage(
                "--mpi needs a board that every rank can open: step a board in place, or give -o OUT.board",
            ));
        }
        let board = input.import(&reshape(args), Destination::Scratch, &job.context)?;
        let start = board.info();
        Ok(Self { target: target(args, &start)?, board, start, export })
    }

    fn on_output(input: &Input, path: &Path, args: &Args, job: &Job, check: Check) -> Result<Self> {
        let replaces_input = is_same_file(&args.input, path);
        if replaces_input {
            job.protect_from(path, &[&args.input])?;
        }
        // A board is only read, so that a retry on a huge one starts at once.
        let source = match input.board_path() {
            Some(_) => input.load(&job.context)?,
            None => {
                input.import(&reshape(args), Destination::Scratch, &job.context)?.into_snapshot()
            }
        };
        let start = source.info();
        let reshaped = reshaped(args, &start);
        let (target, lineage) = (target(args, &start)?, source.fingerprint(&reshaped)?);

        let resumed = resume(path, lineage, target, args, job)?;
        check(&resumed.as_ref().map_or(reshaped, |board| board.info()), target)?;
        let board = match resumed {
            Some(board) => board,
            None => {
                let mut board = if reshaped != start {
                    input.import(&reshape(args), job.new_board(path), &job.context)?
                } else {
                    source.copy_to(job.new_board(path), lineage, &job.context)?
                };
                let facts = board.facts();
                board.begin()?.commit(Facts { lineage, ..facts })?;
                board.publish()?;
                board
            }
        };
        Ok(Self { board, start, target, export: None })
    }
}

/// The output of an earlier try at this same job, if there is one to go on with.
fn resume(path: &Path, lineage: u64, target: u64, args: &Args, job: &Job) -> Result<Option<Store>> {
    if args.to.is_none() || !path.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(None);
    }
    let resumed = Store::open(path, &job.context).and_then(|board| {
        if board.facts().lineage != lineage {
            let (path, input) = (path.display(), args.input.display());
            return Err(Error::usage(format_args!(
                "{path}: came from another input, rule or edge, not from {input} as it is now"
            )));
        }
        engine::check_target(path, board.info().generation, target)?;
        Ok(board)
    });
    match resumed {
        Err(error) if matches!(error.kind(), ErrorKind::Usage | ErrorKind::Data) => {
            if job.flags.force { Ok(None) } else { Err(error.noting("--force replaces it")) }
        }
        resumed => resumed.map(Some),
    }
}

fn reshape(args: &Args) -> Reshape {
    Reshape { rule: args.rule, edge: args.edge, ..Reshape::default() }
}

/// A board with the size, rule and edge that `--rule` and `--edge` ask for.
fn reshaped(args: &Args, board: &Info) -> Info {
    let spec = args.rule.unwrap_or_default();
    let joining = spec.joining(args.edge, board.joining);
    Info {
        size: spec.grid.unwrap_or_default().around(Rect::at(Point::default(), board.size)).size(),
        rule: args.rule.map_or(board.rule, |spec| spec.rule),
        edge: joining.edge,
        joining,
        ..*board
    }
}

/// The generation to reach from `start`, if the job can be done at all.
fn target(args: &Args, start: &Info) -> Result<u64> {
    match args.to {
        Some(target) => {
            engine::check_target(&args.input, start.generation, target).map(|()| target)
        }
        None => {
            engine::generation_after(&args.input, start.generation, args.generations.unwrap_or(1))
        }
    }
}
