//! `lifeband verify`.

use std::path::PathBuf;

use super::{Exit, Invocation, info, signals};
use lifeband::{Board, ErrorKind, Result};

/// `--json` holds its list in memory, so it stops at this many rectangles.
const MOST_IN_JSON: usize = 10_000;

/// Check every checksum of a board, and name each damaged rectangle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeband verify soup.board")]
pub struct Args {
    /// The board file to check
    board: PathBuf,
}

/// Checks the board and reports the result. Damage is an error, but `--json` first prints where it
/// is.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    invocation.check_size_is_needed(&[])?;
    let path = args.board.display();
    signals::report_bus_errors_for(&args.board);
    let board = Board::watch(&args.board, &invocation.options)?;
    let mut damaged = Vec::new();
    let verdict = board.verify_with(|rect| {
        if invocation.flags.json && damaged.len() < MOST_IN_JSON {
            damaged.push(info::rect_to_json(rect));
        }
    });

    let mut json = info::to_json(&board.info());
    json["ok"] = verdict.is_ok().into();
    json["damaged"] = damaged.into();
    match verdict {
        Ok(()) => {
            invocation.report(json, format_args!("{path}: ok: {}", info::summary(&board.info())))?
        }
        Err(error) => {
            if invocation.flags.json && error.kind() == ErrorKind::Data {
                // The error about the damage matters more than a closed pipe.
                let _ = invocation.print(json);
            }
            return Err(error);
        }
    }
    Ok(Exit::Done)
}
