//! `lifeband place`.

use std::path::PathBuf;

use super::{Exit, Job, info, signals};
use crate::board::{BoardFile, Destination, PlaceMode};
use crate::error::{Error, Result};
use crate::files::Access;
use crate::formats::Reshape;
use crate::geometry::Point;
use crate::rule::Rule;

/// Put a pattern onto a board, in place
///
/// The change is atomic, and touches only the blocks under the pattern. The pattern wraps round a
/// torus and enlarges a growing board; live cells past a dead edge are an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband place world.board data/gosper-gun.rle --at 1000,2000
  lifeband place plane.board data/glider.rle --at -50,-50 --mode xor")]
pub struct Args {
    /// The board file to change
    board: PathBuf,

    /// A board, a file in any supported format, or - for standard input
    pattern: PathBuf,

    /// Where the pattern's top-left goes
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Point,

    /// How the pattern combines with the cells under it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    mode: PlaceMode,
}

pub fn run(Args { board: path, pattern, at, mode }: Args, job: &Job) -> Result<Exit> {
    let context = &job.context;
    if path.as_os_str() == "-" {
        return Err(Error::usage("the board is changed in place, so it needs a file name, not -"));
    }
    signals::blame_bus_errors_on(&path);
    let input = job.input(&pattern)?;
    // A board cannot be locked both for reading and for writing.
    let cells = match input.is_at(&path) {
        true => input.import(&Reshape::default(), Destination::Scratch, context)?,
        false => input.load_with_margins(context)?,
    };
    let mut board = BoardFile::open(&path, Access::Write, context.monitor())?;
    board.place(&cells, at, mode, context)?;

    let (result, meant_for) = (board.info(), cells.info().rule);
    // Most formats state no rule, and then read as Life.
    if meant_for != result.rule && meant_for != Rule::LIFE {
        let (pattern, rule) = (input.name().display(), result.rule);
        context
            .monitor()
            .warn(&format!("{pattern}: its rule is {meant_for}; the board keeps {rule}"));
    }
    let summary = format_args!("{}: {}", path.display(), info::summary(&result));
    job.report(info::to_json(&result), summary)?;
    Ok(Exit::Done)
}
