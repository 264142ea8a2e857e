//! Advances a board file to a generation, within a memory budget.
//!
//! One loop, in this file, takes one pass after another. It commits each, and stops at the generations
//! whose board an [`Observer`] wants.
//!
//! | Part | Does |
//! |---|---|
//! | `pass` | Takes one pass. If the awake blocks fit in memory, it steps them as one working set |
//! | `bands`, `order` | Take a pass chunk by chunk, if they do not fit |
//! | `leap` | Takes a pass by HashLife, on the infinite plane |
//! | `plan/` | Chooses among these, and chooses the depth and the chunks |
//! | `steppers/` | Advance one chunk with its halo |
//! | `field/` | Holds the working set, and skips what has settled in it |
//! | `team/` | Shares the chunks among the processes of a cluster |
//! | `measure/`, `observer` | Take measures, and hand them and the committed boards to observers |
//! | `stability`, `window` | Find out whether a board repeats, and step a copy of a part of it |
//! | `clock`, `progress` | Tell the time, and report how far the run has come |
//!
//! The engine never knows what is done with its readings.

mod bands;
mod clock;
mod field;
mod leap;
mod measure;
mod observer;
mod order;
mod pass;
mod plan;
mod progress;
mod stability;
mod steppers;
pub mod team;
#[cfg(test)]
pub mod tests;
mod window;

use std::num::NonZeroU64;
use std::path::Path;
use std::time::{Duration, Instant};

pub use clock::Clock;
pub use measure::{Measures, Sample, common_interval};
pub use observer::Observer;
pub use plan::Outlook;
pub use plan::choice::{Engine, check_engine};
pub use window::step_copy;

use self::field::{Footprint, Setup};
use self::leap::Leaper;
use self::observer::{Observers, measures_for};
use self::plan::Speeds;
use self::plan::choice::{Chooser, engine_for};
use self::progress::ProgressReporter;
use self::stability::Probe;
use self::team::Team;
use crate::cells::Size;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::kernel::{Kernel, Stepper};
use crate::store;
use crate::store::{Facts, Snapshot, Store};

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
    /// Whatever follows the run. The observers are called in this order.
    pub observers: Vec<&'a mut dyn Observer>,
    /// The clock by which passes are planned, engines are chosen and commits fall due.
    pub clock: Clock,
    /// Other processes that share each pass.
    pub team: Option<&'a Team<'a>>,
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
            observers: Vec::new(),
            clock: Clock::system(),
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
    let measures = measures_for(&request.observers);
    request.engine = engine_for(&request, board, measures)?;
    if board.info().generation < request.target {
        prepare(board, context)?;
    }
    let stepper = Stepper::new(request.kernel, board.info().rule);
    let alone = Team::default();
    let clock = request.clock.clone();
    let observers = Observers::begin(std::mem::take(&mut request.observers), &board.info())?;
    let context = &Footprint::new(board.grid(), measures).share_of(context)?;
    let mut driver = Driver {
        team: request.team.unwrap_or(&alone),
        setup: Setup { stepper: &stepper, measures, context, clock: &clock },
        speeds: Speeds::expected(&stepper, context.threads(), board.storage().is_in_memory()),
        progress: ProgressReporter::begin(board.info().generation, request.target, context),
        observers,
        probe: Probe::default(),
        outcome: Outcome {
            engine: if request.engine == Engine::Auto { Engine::Bands } else { request.engine },
            ..Outcome::default()
        },
        chooser: Chooser::default(),
        leaper: None,
        last_commit: clock.now(),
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
    progress: ProgressReporter<'a>,
    observers: Observers<'r>,
    probe: Probe,
    outcome: Outcome,
    chooser: Chooser,
    leaper: Option<Leaper>,
    last_commit: Instant,
    /// Whether the last pass ran out of memory before it had come far.
    has_outgrown_memory: bool,
}

impl Driver<'_, '_> {
    /// Takes passes until the board is at its target, repeats, or is asked to stop.
    fn run(&mut self, board: &mut Store) -> Result<()> {
        loop {
            let generation = board.info().generation;
            let owes_board = self.observers.await_board(generation);
            let is_finished = generation == self.request.target
                || self.outcome.period.is_some()
                || self.observers.have_enough();
            if is_finished && !owes_board {
                return self.finish(board);
            }
            if self.should_stop() {
                self.outcome.stopped = true;
                return Ok(());
            }
            if owes_board {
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
        self.outcome.stopped = !pass::look_ahead(self, board)?;
        if !self.outcome.stopped {
            self.observers.end()?;
        }
        let records = self.observers.before_commit(board.facts().records)?;
        board.commit_records(records)
    }

    /// Returns the memory that a block of `board` takes, with the measures of this run.
    fn footprint(&self, board: &Snapshot) -> Footprint {
        Footprint::new(board.grid(), self.setup.measures)
    }

    fn should_stop(&self) -> bool {
        self.setup.context.monitor().stop_requested() || self.team.stop_requested()
    }

    /// Never on a scratch board, which is lost in a crash anyway.
    fn commit_is_due(&self, board: &Snapshot) -> bool {
        self.setup.clock.since(self.last_commit) >= self.request.commit_every
            && !board.storage().is_scratch()
    }

    /// Follows the commit of a pass that `engine` took.
    fn note_pass(&mut self, engine: Engine) {
        self.last_commit = self.setup.clock.now();
        self.outcome.passes += 1;
        self.outcome.engine = engine;
    }

    /// The facts for a commit of `generation`, after a pass from a commit with the facts `before`.
    ///
    /// The observers make their output durable first: a retry can write again what is ahead of the
    /// board, but cannot make up what is behind it.
    fn prepare_commit(&mut self, before: Facts, generation: u64) -> Result<Facts> {
        let mut records = before.records;
        // The board moves on from its record, unless an observer brings that up to date.
        records.stats = records.stats.after_step_without_file(before.generation);
        Ok(Facts { generation, records: self.observers.before_commit(records)?, ..before })
    }
}

/// The first multiple of `every` after `generation`.
fn next_multiple(generation: u64, every: NonZeroU64) -> u64 {
    (generation - generation % every).saturating_add(every.get())
}
