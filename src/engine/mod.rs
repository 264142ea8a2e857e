//! Advances a board file to a generation, within a memory budget.
//!
//! The driver takes one `pass` after another. If the blocks that are awake fit in memory, it steps them
//! as one `field`. Otherwise it goes in `bands`, and one of the `steppers` takes a chunk with its halo
//! at a time. On the infinite plane a pass may instead be a `leap` by HashLife, as `choice` decides.

mod bands;
mod choice;
#[cfg(test)]
mod crash_tests;
mod field;
mod leap;
mod measures;
mod order;
mod outlook;
mod pass;
mod plan;
mod progress;
mod route;
mod series;
mod stability;
mod stats;
mod steppers;
pub mod team;
#[cfg(test)]
mod tests;
mod window;

use std::num::NonZeroU64;
use std::path::Path;
use std::time::{Duration, Instant};

pub use choice::Engine;
pub use measures::Measures;
pub use outlook::Outlook;
pub use series::{Sample, Sink};
pub use stats::{Column, StatsFile, StatsOptions};
pub use window::foresee;

use self::choice::Chooser;
use self::field::{Footprint, Setup};
use self::leap::Leaper;
use self::plan::Speeds;
use self::progress::Progress;
use self::series::Series;
use self::stability::Probe;
use self::team::Team;
use crate::cells::Size;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::kernel::{Kernel, Stepper};
use crate::store;
use crate::store::{Facts, OwnStats, Records, Snapshot, Store};

/// The most work that a crash may cost, unless the caller says otherwise.
pub const DEFAULT_COMMIT_INTERVAL: Duration = Duration::from_secs(60);

/// What to do to a board.
pub struct Request<'a> {
    /// The generation to reach.
    pub target: u64,
    pub engine: Engine,
    pub kernel: Kernel,
    pub commit_every: Duration,
    /// Generations per pass, in place of the planner's choice.
    pub depth: Option<NonZeroU64>,
    /// Rows per band, in place of the planner's choice.
    pub band_rows: Option<NonZeroU64>,
    /// Stop early once the board repeats.
    pub until_stable: bool,
    pub stats: Option<&'a mut dyn Sink>,
    pub snapshots: Option<Snapshots<'a>>,
    /// Other processes that share each pass.
    pub team: Option<&'a Team<'a>>,
}

/// What to do with the board at every multiple of a generation. The board is committed first, and
/// goes no further until `take` returns, so a retry takes any snapshot that a kill cut short.
pub struct Snapshots<'a> {
    pub every: NonZeroU64,
    pub take: &'a mut dyn FnMut(&Snapshot) -> Result<()>,
}

/// How a run ended. The board is committed in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub passes: u64,
    /// The one that took the last step.
    pub engine: Engine,
    /// The period, if the run ended because the board repeats.
    pub period: Option<u64>,
    /// Whether it ended early because the monitor asked.
    pub stopped: bool,
}

impl Request<'_> {
    /// Just reach `target`.
    pub fn to(target: u64) -> Result<Self> {
        Ok(Self {
            target,
            engine: Engine::Auto,
            kernel: Kernel::chosen()?,
            commit_every: DEFAULT_COMMIT_INTERVAL,
            depth: None,
            band_rows: None,
            until_stable: false,
            stats: None,
            snapshots: None,
            team: None,
        })
    }
}

/// The generation that lies `count` after that of the board at `path`.
pub fn generation_after(path: &Path, generation: u64, count: u64) -> Result<u64> {
    generation.checked_add(count).ok_or_else(|| {
        Error::usage(format_args!("{}: generations cannot be counted past 2^64", path.display()))
    })
}

/// Refuses a target that the board at `path` has already passed.
pub fn check_target(path: &Path, generation: u64, target: u64) -> Result<()> {
    if generation > target {
        let path = path.display();
        return Err(Error::usage(format_args!(
            "{path}: already at generation {generation}, which is past {target}"
        ))
        .because(Cause::PastTarget));
    }
    Ok(())
}

/// Advances a board by `generations`, with every default.
pub fn advance(board: &mut Store, generations: u64, context: &Context) -> Result<()> {
    let target = generation_after(board.path(), board.info().generation, generations)?;
    run(board, Request::to(target)?, context).map(drop)
}

/// Carries out a request.
pub fn run(board: &mut Store, mut request: Request, context: &Context) -> Result<Outcome> {
    check_target(board.path(), board.info().generation, request.target)?;
    request.engine = request.engine_for(board)?;
    if board.info().generation < request.target {
        prepare(board, context)?;
    }
    let stepper = Stepper::new(request.kernel, board.info().rule);
    let alone = Team::default();
    let series = request.stats.take().map(|sink| Series::begin(sink, &board.info())).transpose()?;
    let measures = series.as_ref().map(|series| series.measures);
    let context = &Footprint::new(board.grid(), measures).share_of(context)?;
    let mut driver = Driver {
        team: request.team.unwrap_or(&alone),
        setup: Setup { stepper: &stepper, measures, context },
        speeds: Speeds::expected(&stepper, context.threads(), board.storage().is_in_memory()),
        progress: Progress::begin(board.info().generation, request.target, context),
        series,
        probe: Probe::default(),
        outcome: Outcome {
            engine: if request.engine == Engine::Auto { Engine::Bands } else { request.engine },
            ..Outcome::default()
        },
        chooser: Chooser::default(),
        leaper: None,
        last_commit: Instant::now(),
        has_outgrown_memory: false,
        request,
    };
    driver.run(board)?;
    if driver.outcome.passes > 0 && !driver.outcome.stopped {
        store::tidy(board)?;
    }
    board.check_name().map(|()| driver.outcome)
}

/// Before any work, warns if the file cannot be locked, and fails if a B0 rule would fill the disk.
fn prepare(board: &Store, context: &Context) -> Result<()> {
    if !board.storage().is_locked() && !board.storage().is_scratch() {
        context.monitor().warn(&format!(
            "{}: its file system has no locks, so nothing keeps a second job out",
            board.path().display()
        ));
    }
    if board.info().rule.has_b0() {
        // Empty blocks come alive.
        let Size { width, height } = board.info().size;
        let empty = width.div_ceil(8).saturating_mul(height).saturating_sub(board.live_bytes()?);
        // A board whose empty space is known to come back to empty needs none.
        if board.facts().settled == crate::store::KnownActivity::Unknown {
            board.storage().require_space(empty.saturating_sub(board.spare_bytes()?))?;
        }
    }
    Ok(())
}

/// A request under way.
struct Driver<'a, 'r> {
    request: Request<'r>,
    team: &'a Team<'a>,
    setup: Setup<'a>,
    speeds: Speeds,
    progress: Progress<'a>,
    series: Option<Series<'r>>,
    probe: Probe,
    outcome: Outcome,
    chooser: Chooser,
    leaper: Option<Leaper>,
    last_commit: Instant,
    /// Whether the last pass ran out of memory before it had come far.
    has_outgrown_memory: bool,
}

impl Driver<'_, '_> {
    fn run(&mut self, board: &mut Store) -> Result<()> {
        let mut last_snapshot = None;
        loop {
            let generation = board.info().generation;
            let every = self.request.snapshots.as_ref().map(|snapshots| snapshots.every);
            let owes_snapshot = every.is_some_and(|every| generation % every == 0)
                && last_snapshot != Some(generation);
            if !owes_snapshot
                && (generation == self.request.target
                    || self.outcome.period.is_some()
                    || self.has_enough())
            {
                self.outcome.stopped = !self.look_ahead(board)?;
                return self.end_statistics(board);
            }
            if self.should_stop() {
                self.outcome.stopped = true;
                return Ok(());
            }
            if let Some(snapshots) = self.request.snapshots.as_mut().filter(|_| owes_snapshot) {
                (snapshots.take)(board)?;
                last_snapshot = Some(generation);
                continue;
            }
            let next_snapshot = every.map_or(u64::MAX, |every| next_multiple(generation, every));
            self.pass_towards(board, next_snapshot.min(self.request.target))?;
        }
    }

    fn should_stop(&self) -> bool {
        self.setup.context.monitor().stop_requested() || self.team.stop_requested()
    }

    /// Never on a scratch board, which is lost in a crash anyway.
    fn commit_is_due(&self, board: &Snapshot) -> bool {
        self.last_commit.elapsed() >= self.request.commit_every && !board.storage().is_scratch()
    }

    /// Follows the commit of a pass that `engine` took.
    fn note_pass(&mut self, engine: Engine) {
        self.last_commit = Instant::now();
        self.outcome.passes += 1;
        self.outcome.engine = engine;
    }

    /// The facts for a commit of `generation`, after a pass from a commit with the facts `before`.
    ///
    /// The statistics are made durable first: a retry can write again the rows that are ahead of the
    /// board, but cannot make up those that are behind it.
    fn prepare_commit(&mut self, before: Facts, generation: u64) -> Result<Facts> {
        let stats = match self.make_statistics_durable()? {
            Some(stats) => stats,
            None => before.records.stats.after_step_without_file(before.generation),
        };
        Ok(Facts { generation, records: Records { stats, ..before.records }, ..before })
    }

    /// Has the board remember any row that no pass has committed, such as one that looks ahead.
    fn end_statistics(&mut self, board: &mut Store) -> Result<()> {
        if let Some(series) = &mut self.series
            && !self.outcome.stopped
        {
            series.sink.end()?;
        }
        match self.make_statistics_durable()? {
            Some(stats) => board.commit_records(Records { stats, ..board.facts().records }),
            None => Ok(()),
        }
    }

    /// Returns what a commit should say of the file of statistics, if the run writes one.
    fn make_statistics_durable(&mut self) -> Result<Option<OwnStats>> {
        let Some(series) = &mut self.series else { return Ok(None) };
        let prefix = series.sink.make_durable()?;
        Ok(prefix.map(|prefix| OwnStats::Known { prefix, is_edited: false }))
    }

    fn has_enough(&self) -> bool {
        self.series.as_ref().is_some_and(|series| series.sink.has_enough())
    }
}

/// The first multiple of `every` after `generation`.
fn next_multiple(generation: u64, every: NonZeroU64) -> u64 {
    (generation - generation % every).saturating_add(every.get())
}
