//! `lifeband settle`.

use std::io;

use super::job_flags::JobFlags;
use super::{Exit, Invocation, dry_run, info, job_state, signals};
use lifeband::{Result, Stage};

/// Step until the board repeats, and tell its lifespan, period and activity
///
/// A board is stepped in place unless -o is given. Any other input is printed in its own format.
/// On the infinite plane, ships that will never meet anything are left out, and counted as escaped.
/// Nothing changes until the end, so a job that was killed or stopped before that starts again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband settle data/r-pentomino.rle --max 10000 --json
  lifeband settle soup.board --max 1000000 -o ash.board")]
pub struct Args {
    /// Give up after this many generations, if lifespan and period together are more
    #[arg(long, value_name = "N", value_parser = lifeband::parse_count)]
    max: u64,

    #[command(flatten)]
    job_flags: JobFlags,

    /// Only say how much time, disk and memory the job takes
    #[arg(long)]
    dry_run: bool,
}

/// Steps the input until it repeats and reports how it settled, or under `--dry-run` estimates the
/// cost.
pub fn run(Args { max, job_flags, dry_run }: Args, invocation: &Invocation) -> Result<Exit> {
    let (job, name) = job_flags.open(None, invocation)?;
    if dry_run {
        let (info, estimate) = job.estimate_settle(max)?;
        return dry_run::report(Some(&info), estimate, invocation);
    }
    let job = job.on_stage(|stage| {
        if stage == Stage::Advancing {
            job_state::note_starting_generation();
        }
        signals::wait_for_commit(stage == Stage::Advancing);
    });
    let (board, settling) = job.settle(max)?;

    let mut json = info::to_json(&board.info());
    json["lifespan"] = settling.map(|settling| settling.lifespan).into();
    json["period"] = settling.map(|settling| settling.period).into();
    json["activity"] = settling.map(|settling| settling.activity).into();
    json["escaped"] = settling.map(|settling| settling.escaped).into();
    let verdict = match settling {
        Some(settling) => settling.to_string(),
        None => format!("not settled within {max} generations"),
    };
    let summary = format!("{}; {verdict}", info::summary(&board.info()));
    match name {
        Some(name) => {
            let summary = format!("{}: {summary}", name.display());
            if let Err(error) = invocation.report(json, &summary) {
                // The board has moved on, so no retry could give this result again. The result
                // therefore goes to standard error.
                if error.io_kind() != Some(io::ErrorKind::BrokenPipe) {
                    invocation.console.say(&summary);
                }
                return Err(error);
            }
        }
        None if !invocation.flags.quiet => invocation.console.say(&summary),
        None => {}
    }
    Ok(Exit::Done)
}
