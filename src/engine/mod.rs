//! Advances a board file to a generation, within a memory budget.
//!
//! A board that fits stays in memory between commits (`resident`). Any other is stepped in passes
//! over the file (`pass`), one chunk with its halo at a time. Both sweep a `field`.

mod chunk;
#[cfg(test)]
mod crash_tests;
mod field;
mod pass;
mod plan;
mod progress;
mod resident;
mod stability;
mod stats;
pub mod team;
#[cfg(test)]
mod tests;

use std::num::NonZeroU64;
use std::path::Path;
use std::time::{Duration, Instant};

pub use stats::{StatsFile, StatsOptions};

use self::field::Setup;
use self::plan::Speeds;
use self::progress::Progress;
use self::stability::Probe;
use self::team::Team;
use crate::board::BoardFile;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::kernel::{Kernel, Stepper, TILE_GENERATIONS};

/// The most work that a crash may cost, unless the caller says otherwise.
pub const DEFAULT_COMMIT_INTERVAL: Duration = Duration::from_secs(60);

/// What to do to a board.
pub struct Request<'a> {
    /// The generation to reach.
    pub target: u64,
    pub kernel: Kernel,
    pub commit_every: Duration,
    /// Generations per pass, in place of the planner's choice.
    pub depth: Option<NonZeroU64>,
    /// Rows per band, in place of the planner's choice.
    pub band_rows: Option<NonZeroU64>,
    /// Stop early once the board repeats.
    pub until_stable: bool,
    pub stats: Option<StatsFile>,
    pub snapshots: Option<Snapshots<'a>>,
    /// Other processes that share each pass.
    pub team: Option<&'a Team<'a>>,
}

/// What to do with the board at every multiple of a generation. The board is committed first, and
/// goes no further until `take` returns, so a retry takes any snapshot that a kill cut short.
pub struct Snapshots<'a> {
    pub every: NonZeroU64,
    pub take: &'a mut dyn FnMut(&BoardFile) -> Result<()>,
}

/// How a run ended. The board is committed in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub passes: u64,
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
        )));
    }
    Ok(())
}

/// Advances a board by `generations`, with every default.
pub fn advance(board: &mut BoardFile, generations: u64, context: &Context) -> Result<()> {
    let target = generation_after(board.path(), board.info().generation, generations)?;
    run(board, Request::to(target)?, context).map(drop)
}

/// Carries out a request.
pub fn run(board: &mut BoardFile, request: Request, context: &Context) -> Result<Outcome> {
    check_target(board.path(), board.info().generation, request.target)?;
    board.forget_recorded();
    if board.info().generation < request.target {
        prepare(board, context)?;
    }
    let stepper = Stepper::new(request.kernel, board.info().rule);
    let alone = Team::default();
    let mut run = Run {
        team: request.team.unwrap_or(&alone),
        setup: Setup {
            stepper,
            count_every: request.stats.as_ref().map(StatsFile::every),
            context,
        },
        speeds: Speeds::expected(&stepper, context.threads(), board.storage().is_in_memory()),
        progress: Progress::begin(board.info().generation, request.target, context),
        probe: Probe::default(),
        outcome: Outcome::default(),
        last_commit: Instant::now(),
        board,
        request,
    };
    run.run()?;
    run.board.check_name()?;
    Ok(run.outcome)
}

/// What can be foreseen is said before any work.
fn prepare(board: &BoardFile, context: &Context) -> Result<()> {
    if !board.storage().is_locked() && !board.storage().is_scratch() {
        context.monitor().warn(&format!(
            "{}: its file system has no locks, so nothing keeps a second job out",
            board.path().display()
        ));
    }
    if board.info().rule.has_b0() {
        // Empty blocks come alive.
        let Size { width, height } = board.info().size;
        let empty = (width.div_ceil(8) * height).saturating_sub(board.live_bytes()?);
        board.require_space_for(empty)?;
    }
    Ok(())
}

/// A request under way.
struct Run<'a, 'r> {
    board: &'a mut BoardFile,
    request: Request<'r>,
    team: &'a Team<'a>,
    setup: Setup<'a>,
    speeds: Speeds,
    progress: Progress<'a>,
    probe: Probe,
    outcome: Outcome,
    last_commit: Instant,
}

impl Run<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let (mut outgrew_memory, mut last_snapshot) = (false, None);
        loop {
            let generation = self.board.info().generation;
            let every = self.request.snapshots.as_ref().map(|snapshots| snapshots.every);
            let owes_snapshot = every.is_some_and(|every| generation % every == 0)
                && last_snapshot != Some(generation);
            if !owes_snapshot
                && (generation == self.request.target || self.outcome.period.is_some())
            {
                return self.request.stats.as_mut().map_or(Ok(()), StatsFile::make_durable);
            }
            if self.should_stop() {
                self.outcome.stopped = true;
                return Ok(());
            }
            if let Some(snapshots) = self.request.snapshots.as_mut().filter(|_| owes_snapshot) {
                (snapshots.take)(self.board)?;
                last_snapshot = Some(generation);
                continue;
            }
            let leg_end = every
                .map_or(u64::MAX, |every| next_multiple(generation, every))
                .min(self.request.target);
            if !std::mem::take(&mut outgrew_memory)
                && self.should_stay_in_memory(leg_end - generation)
            {
                outgrew_memory = !self.stay_in_memory(leg_end)?;
            } else {
                self.pass_towards(leg_end)?;
            }
        }
    }

    fn should_stay_in_memory(&self, generations: u64) -> bool {
        let Request { band_rows, depth, .. } = &self.request;
        // One sweep gains nothing from staying, and a pass does it without a copy.
        let is_one_sweep = generations <= depth.map_or(u64::MAX, u64::from).min(TILE_GENERATIONS);
        band_rows.is_none() && self.team.size() == 1 && !is_one_sweep && self.fits_in_memory()
    }

    fn should_stop(&self) -> bool {
        self.setup.context.monitor().stop_requested() || self.team.stop_requested()
    }

    /// A scratch board is lost in a crash anyway.
    fn commit_is_due(&self) -> bool {
        self.last_commit.elapsed() >= self.request.commit_every
            && !self.board.storage().is_scratch()
    }

    /// Statistics come first: a retry can drop rows that are ahead of the board, but cannot make
    /// up those that are behind it.
    fn commit(&mut self, generation: u64) -> Result<()> {
        self.request.stats.as_mut().map_or(Ok(()), StatsFile::make_durable)?;
        self.board.commit(generation)?;
        self.last_commit = Instant::now();
        Ok(())
    }
}

/// The first multiple of `every` after `generation`.
fn next_multiple(generation: u64, every: NonZeroU64) -> u64 {
    (generation - generation % every).saturating_add(every.get())
}
