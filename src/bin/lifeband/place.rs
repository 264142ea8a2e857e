//! `lifeband place`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::job_state::{self, Advice};
use super::{Exit, Invocation, info, signals, usage};
use lifeband::{Board, Info, PlaceMode, Point, Result, Turn};

/// Put a pattern onto a board, in place
///
/// The change is atomic, and touches only the blocks under the pattern. The pattern wraps round a
/// torus; live cells past a dead edge are an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband place world.board data/gosper-gun.rle --at 1000,2000
  lifeband place plane.board data/glider.rle --at -50,-50 --rotate 90 --mode xor")]
pub struct Args {
    /// The board file to change
    board: PathBuf,

    /// A board, a file in any supported format, an apgcode, or - for standard input
    pattern: PathBuf,

    /// Where the pattern's top-left goes
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Point,

    /// Mirror the pattern first: x swaps left and right, and y top and bottom
    #[arg(long, value_name = "AXIS", ignore_case = true, value_parser = turns(&FLIPS))]
    flip: Option<Turn>,

    /// Then turn it clockwise; --at is the top-left of the result
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    #[arg(value_parser = turns(&ROTATIONS))]
    rotate: Option<Turn>,

    /// How the pattern combines with the cells under it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    mode: Mode,
}

/// The values of `--flip`.
const FLIPS: [(&str, Turn); 2] = [("x", Turn::FlipX), ("y", Turn::FlipY)];
/// The values of `--rotate`.
const ROTATIONS: [(&str, Turn); 3] =
    [("90", Turn::Quarter), ("180", Turn::Half), ("270", Turn::ThreeQuarters)];

/// Returns a parser that accepts the names in `named`, and lists them for help and completion.
fn turns(named: &'static [(&str, Turn)]) -> impl TypedValueParser<Value = Turn> {
    PossibleValuesParser::new(named.iter().map(|(name, _)| *name)).try_map(|given| {
        let found = named.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        found.map(|&(_, turn)| turn).ok_or("it is none of those listed")
    })
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Mode {
    /// Add the pattern's live cells, each in its own state
    #[default]
    Or,
    /// Flip the cells under the pattern's live cells: a dead one takes their state, and any other
    /// dies
    Xor,
    /// Replace the pattern's whole rectangle, dead cells too
    Copy,
}

impl From<Mode> for PlaceMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Or => Self::Or,
            Mode::Xor => Self::Xor,
            Mode::Copy => Self::Copy,
        }
    }
}

/// Places the pattern on the board, and reports the result.
pub fn run(
    Args { board: path, pattern, at, flip, rotate, mode }: Args,
    invocation: &Invocation,
) -> Result<Exit> {
    if path.as_os_str() == "-" {
        return Err(usage("the board is changed in place, so it needs a file name, not -"));
    }
    signals::report_bus_errors_for(&path);
    let mut input = invocation.open_for(&pattern, Some(&path))?;
    let mode = PlaceMode::from(mode);
    // The board may be its own pattern, so the board is locked before the pattern is read.
    let mut board = Board::open(&path, &invocation.options)?;
    let is_own_pattern = input.is_at(&path);
    input.take_states_of(board.info().rule);
    let cells = input.load_pattern()?;
    let turns: Vec<Turn> = flip.into_iter().chain(rotate).collect();
    let place = |board: &mut Board| board.place_turned(&cells, &turns, at, mode);
    let result = if mode == PlaceMode::Xor || is_own_pattern {
        change_once(board, &path, invocation, place)?
    } else {
        place(&mut board)?;
        board.info()
    };
    let summary = format_args!("{}: {}", path.display(), info::summary(&result));
    invocation.report(info::to_json(&result), summary)?;
    Ok(Exit::Done)
}

/// Makes a change that would do harm if it were made twice. At every moment, the recorded advice
/// says truly whether the command is safe to repeat.
fn change_once(
    mut board: Board,
    path: &Path,
    invocation: &Invocation,
    change: impl FnOnce(&mut Board) -> Result<()>,
) -> Result<Info> {
    let before = board.fingerprint()?;
    // A signal must wait, because an exit midway could not say whether the change was committed.
    signals::wait_for_commit(true);
    job_state::set_advice(Advice::CheckFirst);
    if let Err(error) = change(&mut board) {
        // A commit that failed may still have reached the file.
        drop(board);
        let after = Board::watch(path, &invocation.options.clone().on_warning(|_| ()));
        if after.and_then(|board| board.fingerprint()).is_ok_and(|after| after == before) {
            job_state::set_advice(Advice::Repeat);
        }
        return Err(error);
    }
    job_state::set_advice(Advice::Finished);
    Ok(board.info())
}
