//! `lifeband place`.

use std::path::PathBuf;

use super::standing::{self, Advice};
use super::{Exit, Job, info, signals};
use crate::board::{Info, PlaceMode, Snapshot, Store};
use crate::context::Silent;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::rule::Rule;

/// Put a pattern onto a board, in place
///
/// The change is atomic, and touches only the blocks under the pattern. The pattern wraps round a
/// torus; live cells past a dead edge are an error.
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
    let (is_own_pattern, cells) = (input.is_at(&path), input.load_with_margins(context)?);
    let mut board = Store::open(&path, context)?;
    let result = if mode == PlaceMode::Xor || is_own_pattern {
        change_once(board, |board| board.place(&cells, at, mode, context))?
    } else {
        board.place(&cells, at, mode, context)?;
        board.info()
    };

    let meant_for = cells.info().rule;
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

/// Makes a change that must not be repeated, and keeps the advice true meanwhile.
fn change_once(mut board: Store, change: impl FnOnce(&mut Store) -> Result<()>) -> Result<Info> {
    let fingerprint = |board: &Snapshot| board.fingerprint(&board.info());
    let (path, before) = (board.path().to_owned(), fingerprint(&board)?);
    // A stop midway could not tell on which side of the commit it fell.
    signals::wait_for_commit(true);
    standing::advise(Advice::CheckFirst);
    if let Err(error) = change(&mut board) {
        // A commit that failed may still have reached the file.
        drop(board);
        let after = Snapshot::open(&path, &Silent).and_then(|it| fingerprint(&it));
        if after.is_ok_and(|after| after == before) {
            standing::advise(Advice::Repeat);
        }
        return Err(error);
    }
    standing::advise(Advice::Finished);
    Ok(board.info())
}
