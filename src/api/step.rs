//! The builder that describes a step.

use std::fmt;
use std::num::NonZeroU64;
use std::time::Duration;

use super::Board;
use crate::engine::{Engine, Sample};
use crate::error::Result;
use crate::jobs::recording::{Animation, SnapshotFiles};
use crate::jobs::stats::{Column, Stats, StatsFile};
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
    /// Advances by this many generations.
    pub fn by(generations: u64) -> Self {
        Self { settings: StepSettings::new(Length::By(generations)) }
    }

    /// Advances to this generation, which makes it safe to retry. A board past it is an error.
    pub fn to(generation: u64) -> Self {
        Self { settings: StepSettings::new(Length::To(generation)) }
    }

    /// Stops early once the whole board is seen to repeat, with a period of up to 120. For the
    /// exact generation, and any period, use [`Board::settle`].
    pub fn until_stable(mut self) -> Self {
        self.settings.until_stable = true;
        self
    }

    /// What computes the generations. It changes no result.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = engine;
        self
    }

    /// The most work that a crash may cost. The default is a minute.
    pub fn commit_every(mut self, commit_every: Duration) -> Self {
        self.settings.commit_every = commit_every;
        self
    }

    /// Generations per pass, or 0 for the planner's choice. It changes no result.
    pub fn depth(mut self, generations: u64) -> Self {
        self.settings.depth = NonZeroU64::new(generations);
        self
    }

    /// Rows per band, or 0 for the planner's choice. It changes no result.
    pub fn band_rows(mut self, rows: u64) -> Self {
        self.settings.band_rows = NonZeroU64::new(rows);
        self
    }

    /// Hands `callback` the population and `columns` of each generation that is a multiple of `every`,
    /// in order, from the one that the step starts at to the one that it ends at. An error from it
    /// ends the step at the last commit. It takes the place of a [file](Self::stats_file).
    pub fn stats(
        mut self,
        columns: &[Column],
        every: u64,
        callback: impl FnMut(&Sample) -> Result<()> + 'a,
    ) -> Self {
        let stats = Stats::Closure { columns: columns.into(), every, callback: Box::new(callback) };
        self.settings.stats = Some(stats);
        self
    }

    /// Writes statistics to a file, in place of a [closure](Self::stats).
    pub fn stats_file(mut self, file: StatsFile) -> Self {
        self.settings.stats = Some(Stats::File(file));
        self
    }

    /// Shows `take` the board at each generation that is a multiple of `every`. The board is
    /// committed first, and waits, so a retry takes any snapshot that a kill cut short.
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

    /// Writes an animation, from the generation that the step starts at to the one that it ends at,
    /// even if it is [cancelled](crate::Options::cancel_when). It implies [`fit_view`](Self::fit_view).
    ///
    /// A board file may have come to its start by an earlier try, so a file that is in the way is
    /// then kept as `NAME.old1`. If there is nothing to step, it is left alone unless the step is
    /// [forced](crate::Options::force).
    pub fn animate(mut self, animation: Animation) -> Self {
        self.settings.pictures.animation = Some(animation);
        self
    }

    /// The view, size and colours of an [animation](Self::animate) and of PNG
    /// [snapshots](Self::snapshot_files). Without a rectangle, it takes that of the snapshots.
    pub fn picture(mut self, picture: Picture) -> Self {
        self.settings.pictures.picture = Some(picture);
        self
    }

    /// Fits the view closely to the life in the pictures, even if the step is a long one.
    ///
    /// Where the board has no end and pictures have no rectangle, their view always holds all life.
    /// A short step fits it by stepping a scratch copy first. Without this, a long one shows every
    /// cell that life could reach.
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
