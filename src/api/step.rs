//! The builder that describes a step.

use std::fmt;
use std::num::NonZeroU64;
use std::time::Duration;

use super::Board;
use crate::engine::{Engine, Sample};
use crate::error::Result;
use crate::jobs::recording::{Animation, SnapshotFiles};
use crate::jobs::stats::{Column, Schedule, Stats, StatsFile};
use crate::jobs::step::{Length, SnapshotOutput, StepSettings};
use crate::jobs::{Cluster, OpenBoard, Picture};

/// How far to step a board, and what to record on the way.
///
/// ```
/// use lifeband::{Board, Column, Edge, NewBoard, Options, Size, Step};
///
/// let soup = NewBoard::new(Size::new(256, 256)).edge(Edge::Torus).soup(0.5, 1);
/// let mut board = Board::in_memory(&soup, &Options::default())?;
/// let mut births = Vec::new();
/// board.step_with(Step::by(100).stats(&[Column::Births], 10, |sample| {
///     births.push(sample.births);
///     Ok(())
/// }))?;
/// assert_eq!(births.len(), 11);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[must_use]
pub struct Step<'a> {
    pub(super) settings: StepSettings<'a>,
}

impl<'a> Step<'a> {
    /// Returns a step that advances the board by this many generations.
    pub fn by(generations: u64) -> Self {
        Self { settings: StepSettings::new(Length::By(generations)) }
    }

    /// Returns a step that advances the board to this generation, and so is safe to repeat after a
    /// crash. A board that is past the generation is an error.
    pub fn to(generation: u64) -> Self {
        Self { settings: StepSettings::new(Length::To(generation)) }
    }

    /// Stops early once the whole board is seen to repeat. A period of up to 120 is seen soon, and
    /// a longer one later. For the exact generation, use [`Board::settle`].
    pub fn until_stable(mut self) -> Self {
        self.settings.until_stable = true;
        self
    }

    /// Flips each cell with this `probability` after each generation. The board must be bounded,
    /// and its rule must have two states on the nearest neighbours.
    pub fn noise(mut self, probability: f64) -> Self {
        self.settings.given_chance.noise = probability;
        self
    }

    /// Lets each cell follow the rule with this `probability` in each generation. The other cells
    /// stay as they are. The rule must have two states on the nearest neighbours.
    pub fn synchrony(mut self, probability: f64) -> Self {
        self.settings.given_chance.synchrony = probability;
        self
    }

    /// Seeds the [noise](Self::noise) and the [synchrony](Self::synchrony). The default is 0. The
    /// cells depend on nothing else but the board, so a run can be cut into steps anywhere.
    ///
    /// ```
    /// use lifeband::{Board, Edge, NewBoard, Options, Size, Step};
    ///
    /// let soup = NewBoard::new(Size::new(100, 100)).edge(Edge::Torus).soup(0.5, 1);
    /// let mut at_once = Board::in_memory(&soup, &Options::default())?;
    /// let mut in_two = Board::in_memory(&soup, &Options::default())?;
    /// let noisy = |generation| Step::to(generation).noise(1e-3).synchrony(0.9).seed(7);
    /// at_once.step_with(noisy(50))?;
    /// in_two.step_with(noisy(13))?;
    /// in_two.step_with(noisy(50))?;
    /// assert_eq!(at_once.diff(&in_two)?.cells, 0);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.given_chance.seed = seed;
        self
    }

    /// Sets whether the step may go on from where a job with other noise, synchrony or seed has
    /// left a board file unfinished. [`Options::force`](crate::Options::force) allows that too.
    pub fn force(mut self, force: bool) -> Self {
        self.settings.is_forced = force;
        self
    }

    /// Chooses the engine that computes the generations. The choice changes no result.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = engine;
        self
    }

    /// Sets the time between commits, which is the most work that a crash can cost. The default is
    /// a minute.
    pub fn commit_every(mut self, commit_every: Duration) -> Self {
        self.settings.commit_every = commit_every;
        self
    }

    /// Sets the number of generations in a pass, or leaves that to the planner if it is 0. The
    /// depth changes no result.
    pub fn depth(mut self, generations: u64) -> Self {
        self.settings.depth = NonZeroU64::new(generations);
        self
    }

    /// Sets the number of rows in a band, or leaves that to the planner if it is 0. The number
    /// changes no result.
    pub fn band_rows(mut self, rows: u64) -> Self {
        self.settings.band_rows = NonZeroU64::new(rows);
        self
    }

    /// Calls `callback` with the population and `columns` of each generation in a [`Schedule`], or
    /// of each multiple of a number. The calls come in order, from the step's first generation to
    /// its last. An error from the callback ends the step at the last commit. The callback takes
    /// the place of any [file](Self::stats_file).
    pub fn stats(
        mut self,
        columns: &[Column],
        schedule: impl Into<Schedule>,
        callback: impl FnMut(&Sample) -> Result<()> + 'a,
    ) -> Self {
        let stats = Stats::Closure {
            columns: columns.into(),
            schedule: schedule.into(),
            callback: Box::new(callback),
        };
        self.settings.stats = Some(stats);
        self
    }

    /// Writes statistics to a file, in place of a [closure](Self::stats).
    pub fn stats_file(mut self, file: StatsFile) -> Self {
        self.settings.stats = Some(Stats::File(file));
        self
    }

    /// Calls `take` with the board at each generation that is a multiple of `every`. That
    /// generation is committed before the call, and stepping waits until the call returns. If the
    /// process is killed during a call, the board is still at that generation, so running the step
    /// again repeats the call.
    pub fn snapshots(
        mut self,
        every: u64,
        mut take: impl FnMut(&Board) -> Result<()> + 'a,
    ) -> Self {
        let take = Box::new(move |board: OpenBoard| take(&Board::new(board)));
        self.settings.snapshots = Some(SnapshotOutput::Closure { every, take });
        self
    }

    /// Writes snapshots to files, in place of a [closure](Self::snapshots).
    pub fn snapshot_files(mut self, files: SnapshotFiles) -> Self {
        self.settings.snapshots = Some(SnapshotOutput::Files(files));
        self
    }

    /// Writes an animation from the step's first generation to its last, even if the step is
    /// [cancelled](crate::Options::cancel_when). An animation implies [`fit_view`](Self::fit_view).
    ///
    /// If an earlier try may have advanced the board file, an existing animation may show
    /// generations that this one lacks, so it is kept as `NAME.old1`. If there is nothing left to
    /// step, the existing file is left alone unless the step is [forced](crate::Options::force).
    pub fn animate(mut self, animation: Animation) -> Self {
        self.settings.pictures.animation = Some(animation);
        self
    }

    /// Sets the view, size and colours of an [animation](Self::animate) and of PNG
    /// [snapshots](Self::snapshot_files). A picture without a rectangle takes the rectangle of the
    /// snapshots.
    pub fn picture(mut self, picture: Picture) -> Self {
        self.settings.pictures.picture = Some(picture);
        self
    }

    /// Fits the view closely to the life in the pictures, even if the step is a long one.
    ///
    /// On an endless board, pictures without a rectangle always show all live cells. A short step
    /// finds a close view by stepping a scratch copy first. Without this setting, a long step skips
    /// that work and shows every cell that life could reach.
    pub fn fit_view(mut self) -> Self {
        self.settings.pictures.fit_view = true;
        self
    }

    /// Divides the work among the ranks of an MPI job, of which this process must be rank 0.
    pub fn cluster(mut self, cluster: Cluster) -> Self {
        self.settings.cluster = Some(cluster);
        self
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step")
            .field("length", &self.settings.length)
            .field("until_stable", &self.settings.until_stable)
            .finish_non_exhaustive()
    }
}
