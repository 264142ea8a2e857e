//! `lifeband settle`.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::job_flags::JobFlags;
use super::{Exit, Invocation, dry_run, info, job_state, signals};
use lifeband::{Info, Result, Settle, Settling, Stage};

/// Step until the board repeats, and tell its lifespan, period and activity
///
/// A board is stepped in place unless -o is given. Any other input is printed in its own format.
/// On the infinite plane, ships that will never meet anything are left out, and counted as escaped.
/// On a board, a job that was killed or stopped goes on when the same line is run again.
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

    /// The most work that a crash may cost, such as 30s or 5m [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = crate::commit_interval::parse)]
    commit_every: Option<Duration>,

    /// Only say how much time, disk and memory the job takes
    #[arg(long)]
    dry_run: bool,
}

/// Steps the input until it repeats and reports how it settled, or under `--dry-run` estimates the
/// cost.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let Args { max, job_flags, commit_every, dry_run } = args;
    let (job, name) = job_flags.open(None, invocation)?;
    if dry_run {
        let (info, estimate) = job.estimate_settle(max)?;
        return dry_run::report(Some(&info), estimate, invocation);
    }
    let job = job.on_stage(|stage| {
        // This stage comes only if a board file keeps the work.
        if stage == Stage::Advancing {
            job_state::set_board_and_target(name, None);
        }
        signals::wait_for_commit(stage == Stage::Advancing);
    });
    let mut settle =
        Settle::within(max).report(|info, settling| report(name, info, settling, max, invocation));
    if let Some(interval) = commit_every {
        settle = settle.commit_every(interval);
    }
    job.settle_with(settle)?;
    Ok(Exit::Done)
}

/// Reports how the board of this `name` has settled, or that it has not within `max` generations.
/// There is no name if standard output has carried the cells, and the report then goes to standard
/// error.
fn report(
    name: Option<&Path>,
    info: &Info,
    settling: Option<Settling>,
    max: u64,
    invocation: &Invocation,
) -> Result<()> {
    let verdict = match settling {
        Some(settling) => settling.to_string(),
        None => format!("not settled within {max} generations"),
    };
    let summary = format!("{}; {verdict}", info::summary(info));
    let Some(name) = name else {
        if !invocation.flags.quiet {
            invocation.console.say(&summary);
        }
        return Ok(());
    };

    let mut json = info::to_json(info);
    json["lifespan"] = settling.map(|settling| settling.lifespan).into();
    json["period"] = settling.map(|settling| settling.period).into();
    json["activity"] = settling.map(|settling| settling.activity).into();
    json["escaped"] = settling.map(|settling| settling.escaped).into();
    let summary = format!("{}: {summary}", name.display());
    invocation.report(json, &summary).inspect_err(|error| {
        // The result may have taken hours, so it is not kept back for lack of standard output.
        if error.io_kind() != Some(io::ErrorKind::BrokenPipe) {
            invocation.console.say(&summary);
        }
    })
}
