//! `lifeband step`.

mod commit_interval;
mod continuation;
mod snapshots;
mod working_board;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::commit_interval::CommitInterval;
use self::snapshots::{NamePattern, Snapshotter};
use self::working_board::WorkingBoard;
use super::standing::{self, Advice};
use super::{Exit, Job, info, signals};
use crate::board::{Info, Snapshot};
use crate::engine::team::{self, Team};
use crate::engine::{self, Column, Outcome, Request, Snapshots, StatsFile, StatsOptions};
use crate::error::{Error, ErrorKind, Result};
use crate::files::{OutputFile, is_same_file};
use crate::geometry::{Edge, Rect};
use crate::kernel::Kernel;
use crate::rule::RuleSpec;

/// Advance a board or a pattern
///
/// A board is stepped in place unless -o is given. Any other input is printed in its own format.
/// With --to, a job that was killed or stopped goes on when the same line is run again.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("length").args(["generations", "to"]),
    after_help = "Examples:
  lifeband step soup.board --to 100000 --memory 2G --stats soup.csv
  lifeband step soup.board --to 5000 -o later.board
  lifeband step data/acorn.rle -n 5206 -o ash.rle
  lifeband step soup.board -n 50000 --until-stable --json
  lifeband step data/gosper-gun.rle -n 300 --snapshot 'g{gen:04}.png' --snapshot-every 10"
)]
pub struct Args {
    /// A board, a file in any supported format, or - for standard input
    input: PathBuf,

    /// Advance this many generations [default: 1]
    #[arg(short = 'n', long, value_name = "N")]
    generations: Option<u64>,

    /// Advance to this generation; safe to retry
    #[arg(long, value_name = "GEN")]
    to: Option<u64>,

    /// Write the result here, and leave the input as it is; - is standard output
    #[arg(short, long)]
    output: Option<PathBuf>,

    /// Step under this rule; a board stepped in place must have it already
    #[arg(long, value_name = "R")]
    rule: Option<RuleSpec>,

    /// Step with this edge, such as dead, torus or grow; a board stepped in place must have it already
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,

    /// The most work that a crash may cost, such as 30s or 5m [default: 60s]
    #[arg(long, value_name = "TIME")]
    commit_every: Option<CommitInterval>,

    /// Generations per pass, in place of the planner's choice; 1 is the plain one-row-halo method
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroU64>,

    /// Rows per band, in place of the planner's choice; rounded up to whole blocks
    #[arg(long, value_name = "N")]
    band_rows: Option<NonZeroU64>,

    /// Divide the work among the ranks that mpirun or srun has started
    #[arg(long)]
    mpi: bool,

    /// Write generation,population rows to this file; a retry continues it
    ///
    /// A file that would lose rows is first copied to FILE.csv.old1, or the next free number,
    /// unless --force is given.
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,

    /// More columns for --stats, in this order: any of births,deaths,active,bbox
    ///
    /// Births and deaths are those of the step to the next generation. Active cells differ from what
    /// they will be 6 generations on. The bounding box is four columns: x,y,width,height.
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "stats")]
    stats_columns: Vec<Column>,

    /// Write a row only for generations that are multiples of N
    #[arg(long, value_name = "N", default_value = "1", requires = "stats")]
    stats_every: NonZeroU64,

    /// Continue the rows across an edit of the board, or generations stepped without --stats
    #[arg(long, requires = "stats")]
    stats_carry_on: bool,

    /// Stop early once the whole board repeats, with a period of up to 120; needs -n or --to
    #[arg(long, requires = "length")]
    until_stable: bool,

    /// Write snapshots to names like 'g{gen}.pbm' or 'g{gen:06}.png', in any output format
    #[arg(long, value_name = "PATTERN")]
    snapshot: Option<NamePattern>,

    /// Write a snapshot only for generations that are multiples of N
    #[arg(long, value_name = "N", default_value = "1", requires = "snapshot")]
    snapshot_every: NonZeroU64,

    /// The part of the board that snapshots show
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, requires = "snapshot")]
    snapshot_rect: Option<Rect>,
}

pub fn run(args: Args, job: &Job) -> Result<Exit> {
    if args.mpi { run_on_ranks(&args, job) } else { lead(&args, job, None) }
}

fn run_on_ranks(args: &Args, job: &Job) -> Result<Exit> {
    let link = team::join()?;
    if link.rank() > 0 {
        // Rank 0 speaks for the job, and its exit code is the job's.
        job.console.mute();
        signals::blame_bus_errors_on(args.output.as_ref().unwrap_or(&args.input));
        signals::wait_for_commit(true);
        team::serve(&*link, &job.context);
        return Ok(Exit::Done);
    }
    let team = Team::led_over(&*link);
    let result = lead(args, job, Some(&team));
    team.dismiss();
    result
}

fn lead(args: &Args, job: &Job, team: Option<&Team>) -> Result<Exit> {
    let (started, kernel) = (Instant::now(), Kernel::chosen()?);
    if let Some(warning) = args.commit_every.as_ref().and_then(CommitInterval::warning) {
        job.context.monitor().warn(&warning);
    }
    args.stats.as_ref().map_or(Ok(()), |stats| check_stats_name(stats, args, job))?;
    let own_files = [&args.input].into_iter().chain(&args.output).chain(&args.stats);
    let own_files: Vec<&Path> = own_files.map(PathBuf::as_path).collect();
    let snapshotter =
        args.snapshot.as_ref().map(|pattern| Snapshotter::new(pattern, args, &own_files, job));
    let mut snapshotter = snapshotter.transpose()?;

    let check_snapshots = |board: &Info, target| {
        snapshotter.as_ref().map_or(Ok(()), |snapshotter| snapshotter.check(board, target))
    };
    let WorkingBoard { mut board, start, target, export } =
        WorkingBoard::prepare(args, job, &check_snapshots)?;
    let stats_on_stdout = args.stats.as_deref().is_some_and(OutputFile::is_stdout);
    if stats_on_stdout && export.as_ref().is_some_and(|output| output.is_stdout()) {
        return Err(Error::usage(
            "the cells and --stats both need standard output; give one a file",
        ));
    }
    let view = snapshotter.as_mut().and_then(|snapshotter| snapshotter.fix_view(&start, target));
    if let Some(view) = view.filter(|_| args.output.is_none() && !board.storage().is_scratch()) {
        job.context.monitor().warn(&format!(
            "frames show {view}; a retry keeps that view only with --snapshot-rect={view}"
        ));
    }
    if !board.storage().is_scratch() {
        standing::advise(Advice::Continue(continuation::line(
            std::env::args_os(),
            args.to.is_none().then_some(target),
            view,
        )));
    }
    if let Some(team) = team.filter(|_| board.info().generation < target) {
        team.enlist(&mut board)?;
    }
    let stats_options = StatsOptions {
        columns: args.stats_columns.clone(),
        carry_on: args.stats_carry_on,
        discard_old: job.flags.force,
        ..StatsOptions::new(args.stats_every, target)
    };
    let stats = args.stats.as_ref().map(|path| {
        StatsFile::open(path, stats_options.clone(), &board.info(), job.context.shared_monitor())
    });
    let mut stats = stats.transpose()?;
    let mut take_snapshot =
        snapshotter.as_mut().map(|snapshotter| |board: &Snapshot| snapshotter.take(board));
    let request = Request {
        target,
        kernel,
        commit_every: args
            .commit_every
            .as_ref()
            .map_or(engine::DEFAULT_COMMIT_INTERVAL, |interval| interval.duration),
        depth: args.depth,
        band_rows: args.band_rows,
        until_stable: args.until_stable,
        stats: stats.as_mut().map(|stats| stats as _),
        snapshots: take_snapshot
            .as_mut()
            .map(|take| Snapshots { every: args.snapshot_every, take }),
        team,
    };

    signals::wait_for_commit(!board.storage().is_scratch());
    let outcome =
        engine::run(&mut board, request, &job.context).map_err(|error| match error.kind() {
            ErrorKind::Io if !board.storage().is_scratch() => error.noting(format_args!(
                "the last commit stands, at generation {}",
                board.info().generation
            )),
            _ => error,
        })?;
    if outcome.stopped {
        let (path, generation) = (board.path().display(), board.info().generation);
        let pass = board.unfinished_pass().map_or(String::new(), |pass| {
            format!(", with part of the way to {} kept too", generation + pass.depth)
        });
        let message =
            format!("{path}: stopped by a signal at generation {generation} of {target}{pass}");
        return Err(Error::cancelled(message));
    }
    drop(stats);
    if let Some(path) = args.stats.as_ref().filter(|_| board.info().generation < target) {
        StatsFile::end_early(path, stats_options, &board.info(), job.context.shared_monitor())?;
    }
    if let Some(output) = &export {
        output.export(&board, None, &job.context)?;
    }

    let name = match &export {
        Some(output) => Some(output.path()).filter(|_| !output.is_stdout()),
        None => Some(args.output.as_ref().unwrap_or(&args.input).as_path()),
    };
    report(
        name.filter(|_| !stats_on_stdout),
        &board,
        outcome,
        args,
        kernel,
        started.elapsed(),
        job,
    )?;
    Ok(Exit::Done)
}

/// Refuses a `--stats` that cannot work, before an output is made.
fn check_stats_name(stats: &Path, args: &Args, job: &Job) -> Result<()> {
    let refuse = |cause| Err(Error::usage(format_args!("{}: {cause}", stats.display())));
    if [&args.input].into_iter().chain(&args.output).any(|file| is_same_file(file, stats))
        || job.flags.json && OutputFile::is_stdout(stats)
    {
        return refuse("--stats needs a file of its own");
    }
    let columns = &args.stats_columns;
    if (1..columns.len()).any(|at| columns[..at].contains(&columns[at])) {
        return refuse("--stats-columns names a column twice");
    }
    if stats.extension().is_some_and(|extension| extension == "gz") {
        return refuse(
            "--stats writes plain text, which a retry can continue; compress it afterwards",
        );
    }
    if !stats.exists() {
        drop(OutputFile::create(stats)?);
    }
    job.protect_from(stats, &[])
}

/// `name` is `None` if standard output has carried cells or statistics.
fn report(
    name: Option<&Path>,
    board: &Snapshot,
    outcome: Outcome,
    args: &Args,
    kernel: Kernel,
    time: Duration,
    job: &Job,
) -> Result<()> {
    let (info, seconds) = (board.info(), time.as_secs_f64());
    let mut json = info::to_json(&info);
    json["seconds"] = seconds.into();
    json["passes"] = outcome.passes.into();
    json["kernel"] = kernel.name().into();
    let mut summary = info::summary(&info);
    if args.until_stable {
        json["period"] = outcome.period.into();
        summary += &outcome
            .period
            .map_or(", not stable".into(), |period| format!(", stable with period {period}"));
    }
    match name {
        Some(name) => {
            job.report(json, format_args!("{}: {summary} ({seconds:.2} s)", name.display()))
        }
        None if args.until_stable && !job.flags.quiet => {
            job.console.say(&summary);
            Ok(())
        }
        None => Ok(()),
    }
}
