//! `lifeband step`.

mod continuation;
mod recording;
mod stack;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::recording::RecordingFlags;
use super::job_flags::JobFlags;
use super::job_state::{self, Advice};
use super::{Exit, Invocation, dry_run, info, render, signals, usage};
use lifeband::{
    Animated, Cluster, Column, Engine, Info, Layout, Result, Schedule, Stage, StatsFile, Step,
    Stepped, process,
};

/// Advance a board or a pattern
///
/// A board is stepped in place unless -o is given. Any other input is printed in its own format.
/// With --to, a job that was killed or stopped goes on when the same line is run again.
/// A NumPy array of shape (N, H, W) is a stack of N boards, each of which is stepped.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("length").args(["generations", "to"]),
    group = clap::ArgGroup::new("chance").multiple(true),
    after_help = "Examples:
  lifeband step soup.board --to 100000 --memory 2G --stats soup.csv
  lifeband step soup.board --to 5000 -o later.board
  lifeband step data/acorn.rle -n 5206 -o ash.rle
  lifeband step stack.npy -n 5 --edge torus -o later.npy
  lifeband step soup.board --to 5000 --synchrony 0.9 --noise 1e-6 --seed 1
  lifeband step soup.board -n 50000 --until-stable --json
  lifeband step data/gosper-gun.rle -n 300 --snapshot 'g{gen:04}.png' --snapshot-every 10
  lifeband step data/acorn.rle -n 1000 -o ash.rle --animate acorn.gif --snapshot-every 5"
)]
pub struct Args {
    /// Advance this many generations [default: 1]
    #[arg(short = 'n', long, value_name = "N", value_parser = lifeband::parse_count)]
    generations: Option<u64>,

    /// Advance to this generation; safe to retry
    #[arg(long, value_name = "GEN", value_parser = lifeband::parse_count)]
    to: Option<u64>,

    #[command(flatten)]
    job_flags: JobFlags,

    /// After each generation, flip each cell with this probability
    #[arg(
        long,
        value_name = "P",
        default_value_t = 0.0,
        allow_negative_numbers = true,
        group = "chance"
    )]
    noise: f64,

    /// In each generation, let each cell follow the rule with this probability, and else stay
    #[arg(
        long,
        value_name = "A",
        default_value_t = 1.0,
        allow_negative_numbers = true,
        group = "chance"
    )]
    synchrony: f64,

    /// Seed --noise and --synchrony; the same seed gives the same cells
    #[arg(long, value_name = "K", default_value_t = 0, requires = "chance")]
    #[arg(value_parser = lifeband::parse_count)]
    seed: u64,

    /// The most work that a crash may cost, such as 30s or 5m [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = crate::commit_interval::parse)]
    commit_every: Option<Duration>,

    /// Generations per pass, in place of the planner's choice; 1 is the plain one-row-halo method
    #[arg(long, value_name = "N", value_parser = crate::count::positive)]
    depth: Option<NonZeroU64>,

    /// Rows per band, in place of the planner's choice; rounded up to whole blocks
    #[arg(long, value_name = "N", value_parser = crate::count::positive)]
    band_rows: Option<NonZeroU64>,

    /// What computes the generations: auto, bands or hashlife; the cells never depend on it
    #[arg(long, value_name = "ENGINE", default_value = "auto")]
    engine: Engine,

    /// Only say how much time, disk and memory the job takes
    #[arg(long, conflicts_with = "mpi")]
    dry_run: bool,

    /// Divide the work among the ranks that mpirun or srun has started
    #[arg(long)]
    mpi: bool,

    /// Write generation,population rows to this file; a retry continues it
    ///
    /// Only this board's earlier rows are kept. A file that would lose anything is first copied to
    /// FILE.csv.old1, or the next free number.
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,

    /// More columns for --stats, in this order, such as births,deaths
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "stats")]
    #[arg(long_help = columns_help())]
    stats_columns: Vec<Column>,

    /// The generations that get a row: the multiples of N, log, or a list such as 1,10,100
    ///
    /// With log, there are rows at the start, at about ten generations in each power of ten, and at
    /// the end. End a list with a comma if it has one generation, or looks like one number: 10,100,
    #[arg(long, value_name = "N|log|LIST", default_value = "1", requires = "stats")]
    stats_every: Schedule,

    /// Continue the rows across an edit, a pattern file, or generations stepped without --stats
    #[arg(long, requires = "stats")]
    stats_carry_on: bool,

    /// Stop early once the whole board repeats; needs -n or --to
    #[arg(long, requires = "length")]
    until_stable: bool,

    #[command(flatten)]
    recording: RecordingFlags,
}

/// Steps the input. Under `--mpi`, every rank but the first only does the work that rank 0 sends
/// it.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    match args.mpi.then(Cluster::join).transpose()? {
        Some(cluster) if cluster.rank() > 0 => {
            // Rank 0 prints for the job, and its exit code is the job's.
            invocation.console.mute();
            signals::report_bus_errors_for(
                args.job_flags.output.as_ref().unwrap_or(&args.job_flags.input),
            );
            signals::wait_for_commit(true);
            cluster.serve(&invocation.options)?;
        }
        cluster => run_job(&args, invocation, cluster)?,
    }
    Ok(Exit::Done)
}

/// Runs the job and reports it, as the only process or as rank 0 of `cluster`.
fn run_job(args: &Args, invocation: &Invocation, cluster: Option<Cluster>) -> Result<()> {
    let started = Instant::now();
    let piped_stats = args.stats.as_ref().filter(|path| process::is_stdout(path));
    if let Some(path) = piped_stats
        && invocation.flags.json
    {
        return Err(usage(format_args!(
            "{}: the statistics need a file of their own",
            path.display()
        )));
    }
    let input = args.job_flags.open_input(args.to, invocation)?;
    if let Some(shape) = stack::shape_to_step(&input, args)? {
        return stack::run(&input, shape, args, started, invocation);
    }
    let (job, name) = args.job_flags.job_on(input, args.to, invocation)?;
    if args.dry_run {
        let (info, estimate) = job.estimate_run(&build_step(args, None))?;
        return dry_run::report(Some(&info), estimate, invocation).map(drop);
    }
    let job = job.on_stage(|stage| record_stage(stage, args));
    let (info, stepped) = job.run(build_step(args, cluster))?;
    let name = if piped_stats.is_some() { None } else { name };
    report(name, &info, stepped, args, started.elapsed(), invocation)
}

/// Translates the flags into the library's description of a step.
fn build_step(args: &Args, cluster: Option<Cluster>) -> Step<'static> {
    let mut step = match args.to {
        Some(target) => Step::to(target),
        None => Step::by(args.generations.unwrap_or(1)),
    };
    step = step
        .noise(args.noise)
        .synchrony(args.synchrony)
        .seed(args.seed)
        .engine(args.engine)
        .depth(args.depth.map_or(0, u64::from))
        .band_rows(args.band_rows.map_or(0, u64::from));
    if args.until_stable {
        step = step.until_stable();
    }
    if let Some(interval) = args.commit_every {
        step = step.commit_every(interval);
    }
    if let Some(path) = &args.stats {
        let file = StatsFile::new(path).columns(&args.stats_columns);
        step = step.stats_file(file.every(args.stats_every.clone()).carry_on(args.stats_carry_on));
    }
    step = args.recording.add_to(step);
    if let Some(cluster) = cluster {
        step = step.cluster(cluster);
    }
    step
}

/// Keeps track of what a signal should do, and of what to advise after one.
fn record_stage(stage: Stage, args: &Args) {
    signals::wait_for_commit(stage == Stage::Advancing);
    let Stage::Ready { board, target, .. } = stage else { return };
    job_state::set_board_and_target(board, Some(target));
    if board.is_none() {
        return;
    }
    let new_target = args.to.is_none().then_some(target);
    job_state::set_advice(Advice::Continue(continuation::line(std::env::args_os(), new_target)));
}

/// Reports a finished step under the file's `name`. There is no name if standard output has carried
/// cells or statistics, and only the result of `--until-stable` is then printed, on standard error.
fn report(
    name: Option<&Path>,
    info: &Info,
    stepped: Stepped,
    args: &Args,
    time: Duration,
    invocation: &Invocation,
) -> Result<()> {
    let seconds = time.as_secs_f64();
    let mut json = info::to_json(info);
    json["seconds"] = seconds.into();
    json["passes"] = stepped.passes.into();
    json["kernel"] = stepped.kernel.into();
    json["engine"] = stepped.engine.to_string().into();
    let mut summary = info::summary(info);
    if args.until_stable {
        json["period"] = stepped.period.into();
        match stepped.period {
            Some(period) => summary += &format!(", stable with period {period}"),
            None => summary += ", not stable",
        }
    }
    if let (Some(path), Some(Animated { frames, layout, .. })) =
        (&args.recording.animate, stepped.animation)
    {
        json["animation"] = render::layout_to_json(layout);
        json["animation"]["frames"] = frames.into();
        let path = path.display();
        let Layout { size, rect, .. } = layout;
        summary += &format!("; {path} has {frames} frames, {size} pixels of rectangle {rect}");
    }
    match name {
        Some(name) => {
            invocation.report(json, format_args!("{}: {summary} ({seconds:.2} s)", name.display()))
        }
        None if args.until_stable && !invocation.flags.quiet => {
            invocation.console.say(&summary);
            Ok(())
        }
        None => Ok(()),
    }
}

/// Returns the long help of `--stats-columns`, which describes each column.
fn columns_help() -> String {
    let mut help = String::from("More columns for --stats, in this order, between commas\n");
    for column in Column::all() {
        let headings = column.headings().join(",");
        help += &format!("\n{column}: {} Its heading is {headings}.", column.summary());
    }
    help
}
