//! Advances a board file to a generation, within a memory budget.
//!
//! One loop, in this file, takes one pass after another. It commits each, and stops at the
//! generations whose board an [`Observer`] wants.
//!
//! | Part | Does |
//! |---|---|
//! | `pass` | Takes one pass. If the awake blocks fit in memory, it steps them as one working set |
//! | `bands`, `assignment` | Take a pass chunk by chunk, if they do not fit |
//! | `hashlife_pass` | Takes a pass by HashLife, on the infinite plane |
//! | `plan/` | Chooses among these, and chooses the depth and the chunks |
//! | `steppers/` | Advance one chunk with its halo |
//! | `working_set/` | Holds the working set, and skips what has settled in it |
//! | `state_set/` | Holds the blocks of a rule that no working set can step |
//! | `visit_shape` | Says how far a visit to a block goes, and so how wide a halo must be |
//! | `streaming/` | Takes a short pass over rows that arrive in order, with no board file and no loop |
//! | `setup` | Makes the rule ready to step, and holds what stays the same through a run |
//! | `experiment` | Records the settings of a run by chance in its board |
//! | `team/` | Shares the chunks among the processes of a cluster |
//! | `measure/`, `observer` | Take measures, and hand them and the committed boards to observers |
//! | `period/` | Finds whether a board repeats, and with what period |
//! | `trial`, `window` | Step a copy of a board, or of a part of it, and leave the board as it is |
//! | `watchers` | Notices that the board is being watched, and says when an extra commit is cheap |
//! | `clock`, `progress` | Tell the time, and report how far the run has come |
//!
//! The engine never knows what is done with its readings.

mod assignment;
mod bands;
mod clock;
mod experiment;
mod hashlife_pass;
mod measure;
mod observer;
mod pass;
pub mod period;
mod plan;
mod progress;
mod setup;
mod state_set;
mod steppers;
pub mod streaming;
pub mod team;
#[cfg(test)]
pub mod tests;
mod trial;
mod visit_shape;
mod watchers;
mod window;
mod working_set;

use std::num::NonZeroU64;
use std::path::Path;
use std::time::{Duration, Instant};

pub use clock::Clock;
pub use measure::{Measures, Sample, SampleTimes, common_interval};
pub use observer::Observer;
pub use plan::choice::{Engine, check_engine};
pub use plan::{Outlook, check_memory};
pub use progress::UNITS_PER_GENERATION;
pub use trial::step_on_trial;
pub use watchers::watched_interval;
pub use window::step_copy;

use self::hashlife_pass::HashLifeState;
use self::observer::{Observers, measures_for};
use self::period::StabilityChecker;
use self::plan::Speeds;
use self::plan::choice::{Chooser, engine_for};
use self::progress::ProgressReporter;
use self::setup::{RuleStepper, Setup};
use self::team::Team;
use self::watchers::Watchers;
use self::working_set::{Awake, Footprint};
use crate::cells::Size;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::kernel::Kernel;
use crate::rule::{Chance, Rule};
use crate::store::{self, Facts, KnownActivity, SearchRecord, Snapshot, Store};

/// The most work that a crash may cost, unless the caller says otherwise.
pub const DEFAULT_COMMIT_INTERVAL: Duration = Duration::from_secs(60);

/// The description of one run: how far to advance a board, by what means, and who follows it.
pub struct Request<'a> {
    /// The generation to reach.
    pub target: u64,
    /// The settings that make the run random, if it is.
    pub chance: Option<Chance>,
    pub engine: Engine,
    /// The vector instructions to step with.
    pub kernel: Kernel,
    /// The time after which the run commits, or records an unfinished pass.
    pub commit_every: Duration,
    /// The generations in each pass, if the planner is not to choose them.
    pub depth: Option<NonZeroU64>,
    /// The rows of cells in each band, if the planner is not to choose them.
    pub band_rows: Option<NonZeroU64>,
    /// Whether the run ends early once the board repeats.
    pub until_stable: bool,
    /// The observers that follow the run. They are called in this order.
    pub observers: Vec<&'a mut dyn Observer>,
    /// The clock by which passes are planned, engines are chosen and commits fall due.
    pub clock: Clock,
    /// The other processes that share each pass, if there are any.
    pub team: Option<&'a Team<'a>>,
}

/// How a run ended. The board is committed in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The number of passes that were committed.
    pub passes: u64,
    /// The engine that took the last pass.
    pub engine: Engine,
    /// The number of generations after which the board repeats, if stepping ended because the board
    /// repeats.
    pub period: Option<u64>,
    /// Whether the run ended early because the monitor asked it to stop.
    pub stopped: bool,
}

impl Request<'_> {
    /// Returns a request to reach generation `target`, with every default and no observer.
    pub fn to(target: u64) -> Result<Self> {
        Ok(Self {
            target,
            chance: None,
            engine: Engine::Auto,
            kernel: Kernel::chosen()?,
            commit_every: DEFAULT_COMMIT_INTERVAL,
            depth: None,
            band_rows: None,
            until_stable: false,
            observers: Vec::new(),
            clock: Clock::system(),
            team: None,
        })
    }
}

/// Returns the generation that lies `count` after `generation`, or an error about the board at
/// `path` if that overflows.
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

/// Returns whether a pass of whole sweeps over `board` starts from at most `count` blocks.
pub fn has_few_awake_blocks(board: &Snapshot, count: usize) -> bool {
    let awake = Awake::for_pass(board, store::PERIOD, None);
    awake.blocks(board, board.grid().blocks()).nth(count).is_none()
}

/// Estimates how many cells one core advances in a second, under `rule` and any `chance`.
pub fn nominal_rate(rule: Rule, chance: Option<Chance>) -> Result<f64> {
    Ok(RuleStepper::new(Kernel::chosen()?, rule, chance).nominal_rate())
}

/// Advances a board by `generations`, with every default.
pub fn advance(board: &mut Store, generations: u64, context: &Context) -> Result<()> {
    let target = generation_after(board.path(), board.info().generation, generations)?;
    run(board, Request::to(target)?, context).map(drop)
}

/// Advances `board` as `request` says. This is the way into the engine.
pub fn run(board: &mut Store, mut request: Request, context: &Context) -> Result<Outcome> {
    check_target(board.path(), board.info().generation, request.target)?;
    let measures = measures_for(&request.observers);
    let measures = measures.as_ref();
    request.engine = engine_for(&request, board, measures)?;
    if board.info().generation < request.target {
        check_memory(board.header(), board.path(), request.kernel, measures, context)?;
        prepare(board)?;
        experiment::begin(board, &request, context)?;
    }
    // Set up the state that all passes share.
    let stepper = RuleStepper::new(request.kernel, board.info().rule, request.chance);
    let alone = Team::default();
    let clock = request.clock.clone();
    let observers = Observers::begin(std::mem::take(&mut request.observers), &board.info())?;
    let context = &stepper.footprint(board.grid(), measures).share_of(context)?;
    // The search for a long period steps a copy of the board in bands, which could never go as far
    // as a run by HashLife does.
    let wants_long_periods = request.engine != Engine::HashLife;
    let mut driver = Driver {
        team: request.team.unwrap_or(&alone),
        setup: Setup { stepper: &stepper, measures, context, clock: &clock },
        speeds: Speeds::expected(
            stepper.nominal_rate(),
            context.threads(),
            board.storage().is_in_memory(),
        ),
        progress: ProgressReporter::begin(board.info().generation, request.target, context),
        observers,
        stability: StabilityChecker::new(board.info().generation, wants_long_periods),
        outcome: Outcome {
            engine: if request.engine == Engine::Auto { Engine::Bands } else { request.engine },
            ..Outcome::default()
        },
        chooser: Chooser::default(),
        hashlife: None,
        last_saved: clock.now(),
        watchers: Watchers::begin(board, &clock),
        has_outgrown_memory: false,
        request,
    };
    // Take the passes, and then give back the disk space that the board no longer needs.
    driver.run(board)?;
    let has_written = driver.outcome.passes > 0 || driver.outcome.period.is_some();
    if has_written && !driver.outcome.stopped {
        store::tidy(board)?;
    }
    board.check_name()?;
    Ok(driver.outcome)
}

/// Before any work, warns if the file cannot be locked, and fails if a B0 rule would fill the disk.
fn prepare(board: &mut Store) -> Result<()> {
    board.warn_once_if_unlocked();
    if board.info().rule.fills_empty_space() {
        // Empty blocks come alive under such a rule, so each of them needs space in the file.
        let Size { width, height } = board.info().size;
        let row_bytes = width.div_ceil(8) * board.grid().planes() as u64;
        let empty_bytes = row_bytes.saturating_mul(height).saturating_sub(board.live_bytes()?);
        // If the board's activity is known, its empty blocks are known to be empty again after each
        // sweep, and need no space.
        if board.facts().settled == KnownActivity::Unknown {
            board.storage().require_space(empty_bytes.saturating_sub(board.spare_bytes()?))?;
        }
    }
    Ok(())
}

/// The state of one run, which all of its passes share.
struct Driver<'a, 'r> {
    request: Request<'r>,
    team: &'a Team<'a>,
    setup: Setup<'a, RuleStepper>,
    /// The costs that the planner has learnt from the passes so far.
    speeds: Speeds,
    progress: ProgressReporter<'a>,
    observers: Observers<'r>,
    /// The checks for [`Request::until_stable`].
    stability: StabilityChecker,
    /// The outcome so far.
    outcome: Outcome,
    chooser: Chooser,
    /// HashLife's state, while HashLife has the job.
    hashlife: Option<HashLifeState>,
    /// The time of the last commit or checkpoint. A crash would lose the work since then.
    last_saved: Instant,
    watchers: Watchers,
    /// Whether the last pass ran out of memory before it had come far.
    has_outgrown_memory: bool,
}

impl Driver<'_, '_> {
    /// Takes passes until the board is at its target, repeats, or is asked to stop.
    fn run(&mut self, board: &mut Store) -> Result<()> {
        loop {
            let generation = board.info().generation;
            let must_show_board = self.observers.await_board(generation);
            let is_finished = generation == self.request.target
                || self.outcome.period.is_some()
                || self.observers.have_enough();
            if is_finished && !must_show_board {
                return self.finish(board);
            }
            if self.should_stop() {
                self.outcome.stopped = true;
                return Ok(());
            }
            if must_show_board {
                self.observers.show(board)?;
                continue;
            }
            let next_board = self.observers.next_board(generation + 1).unwrap_or(u64::MAX);
            pass::pass_towards(self, board, next_board.min(self.request.target))?;
        }
    }

    /// Gives the observers their last sample, and commits whatever they have recorded since the
    /// last pass.
    fn finish(&mut self, board: &mut Store) -> Result<()> {
        self.observers.reach_end(&board.info())?;
        let has_last_sample = pass::look_ahead(self, board)?;
        self.outcome.stopped = !has_last_sample;
        if has_last_sample {
            self.observers.end()?;
        }
        let mut records = self.observers.before_commit(board.facts().records)?;
        if self.outcome.period.is_some() {
            // The run is complete although it is short of its target.
            records.target = Some(board.info().generation);
        }
        board.commit_records(records)
    }

    /// Returns the memory that a block of `board` takes, with the measures of this run.
    fn footprint(&self, board: &Snapshot) -> Footprint {
        self.setup.stepper.footprint(board.grid(), self.setup.measures)
    }

    /// Returns whether this process or any member of its team has been asked to stop.
    fn should_stop(&self) -> bool {
        self.setup.context.monitor().stop_requested() || self.team.stop_requested()
    }

    /// Returns whether the commit interval has passed. A commit is never due on a scratch board,
    /// which a crash loses anyway.
    fn commit_is_due(&self, board: &Snapshot) -> bool {
        self.setup.clock.since(self.last_saved) >= self.request.commit_every
            && !board.storage().is_scratch()
    }

    /// Looks for a watcher now and then, and lets one see the observers' output. Returns whether
    /// the pass should end, so that the watcher sees the board too.
    fn serve_watchers(&mut self, board: &Snapshot) -> Result<bool> {
        if !self.watchers.poll(board.storage()) {
            return Ok(false);
        }
        self.observers.flush()?;
        Ok(self.watchers.is_commit_cheap())
    }

    /// Notes that `engine` has just committed a pass.
    fn note_pass(&mut self, engine: Engine) {
        self.last_saved = self.setup.clock.now();
        self.watchers.end_commit();
        self.outcome.passes += 1;
        self.outcome.engine = engine;
    }

    /// Gets ready to commit `generation`, and returns what the commit is to record besides its
    /// cells. `before` is what the last commit recorded.
    ///
    /// The observers make their output durable first. A retry can write again any output that is
    /// ahead of the board, but cannot make up output that is behind it.
    fn prepare_commit(&mut self, before: Facts, generation: u64) -> Result<Facts> {
        let mut records = before.records;
        // The record of the statistics file falls behind the board, unless an observer brings it up
        // to date.
        records.stats = records.stats.after_step_without_file(before.generation);
        // The record of a search describes the board as it was, and so is of no more use.
        records.search = SearchRecord::None;
        let is_last = self.outcome.period.is_some();
        records.target = Some(if is_last { generation } else { self.request.target });
        Ok(Facts { generation, records: self.observers.before_commit(records)?, ..before })
    }
}
