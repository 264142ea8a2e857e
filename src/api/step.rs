//! Stepping and settling an open board.

use std::fmt;
use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use super::recording::{Animator, Pictures, Recording, common_interval};
use super::stats::{ClosureSink, Stats};
use super::{
    Animated, Animation, Board, Cluster, Options, Picture, SnapshotFiles, Stage, StatsFile,
};
use crate::context::Context;
use crate::engine::team::Team;
use crate::engine::{self, Column, Engine, Request, Sample, Sink};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::jobs::estimate::{Estimate, Forecast, Spread, Stepping};
use crate::kernel::Kernel;
use crate::objects::settle::{self, Settling};
use crate::store::{Destination, Header, Info, Records, Snapshot, Store, chosen_area};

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
    pub(super) length: Length,
    engine: Engine,
    until_stable: bool,
    commit_every: Duration,
    depth: Option<NonZeroU64>,
    band_rows: Option<NonZeroU64>,
    pub(super) stats: Option<Stats<'a>>,
    snapshots: Option<SnapshotOutput<'a>>,
    pictures: Pictures,
    pub(super) cluster: Option<Cluster>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    By(u64),
    To(u64),
}

type TakeSnapshot<'a> = Box<dyn FnMut(&Board) -> Result<()> + 'a>;

enum SnapshotOutput<'a> {
    Files(SnapshotFiles),
    Closure { every: u64, take: TakeSnapshot<'a> },
}

/// How a step went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stepped {
    /// The trips that it took over the board.
    pub passes: u64,
    /// The period, if it ended early [because the board repeats](Step::until_stable).
    pub period: Option<u64>,
    /// The instructions that did the work, such as `avx2`.
    pub kernel: &'static str,
    /// The engine that took the last step, which is never [`Engine::Auto`].
    pub engine: Engine,
    /// The [animation](Step::animate), if one was written.
    pub animation: Option<Animated>,
}

impl<'a> Step<'a> {
    /// Advances by this many generations.
    pub fn by(generations: u64) -> Self {
        Self::of(Length::By(generations))
    }

    /// Advances to this generation, which makes it safe to retry. A board past it is an error.
    pub fn to(generation: u64) -> Self {
        Self::of(Length::To(generation))
    }

    fn of(length: Length) -> Self {
        Self {
            length,
            engine: Engine::Auto,
            until_stable: false,
            commit_every: engine::DEFAULT_COMMIT_INTERVAL,
            depth: None,
            band_rows: None,
            stats: None,
            snapshots: None,
            pictures: Pictures::default(),
            cluster: None,
        }
    }

    /// Stops early once the whole board is seen to repeat, with a period of up to 120. For the
    /// exact generation, and any period, use [`Board::settle`].
    pub fn until_stable(self) -> Self {
        Self { until_stable: true, ..self }
    }

    /// What computes the generations. It changes no result.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The most work that a crash may cost. The default is a minute.
    pub fn commit_every(self, commit_every: Duration) -> Self {
        Self { commit_every, ..self }
    }

    /// Generations per pass, or 0 for the planner's choice. It changes no result.
    pub fn depth(self, generations: u64) -> Self {
        Self { depth: NonZeroU64::new(generations), ..self }
    }

    /// Rows per band, or 0 for the planner's choice. It changes no result.
    pub fn band_rows(self, rows: u64) -> Self {
        Self { band_rows: NonZeroU64::new(rows), ..self }
    }

    /// Hands `hear` the population and `columns` of each generation that is a multiple of `every`,
    /// in order, from the one that the step starts at to the one that it ends at. An error from it
    /// ends the step at the last commit. It takes the place of a [file](Self::stats_file).
    pub fn stats(
        self,
        columns: &[Column],
        every: u64,
        hear: impl FnMut(&Sample) -> Result<()> + 'a,
    ) -> Self {
        let stats = Stats::Closure { columns: columns.into(), every, hear: Box::new(hear) };
        Self { stats: Some(stats), ..self }
    }

    /// Writes statistics to a file, in place of a [closure](Self::stats).
    pub fn stats_file(self, file: StatsFile) -> Self {
        Self { stats: Some(Stats::File(file)), ..self }
    }

    /// Shows `take` the board at each generation that is a multiple of `every`. The board is
    /// committed first, and waits, so a retry takes any snapshot that a kill cut short.
    pub fn snapshots(self, every: u64, take: impl FnMut(&Board) -> Result<()> + 'a) -> Self {
        Self { snapshots: Some(SnapshotOutput::Closure { every, take: Box::new(take) }), ..self }
    }

    /// Writes snapshots to files, in place of a [closure](Self::snapshots).
    pub fn snapshot_files(self, files: SnapshotFiles) -> Self {
        Self { snapshots: Some(SnapshotOutput::Files(files)), ..self }
    }

    /// Writes an animation, from the generation that the step starts at to the one that it ends at,
    /// even if it is [cancelled](Options::cancel_when). It implies [`fit_view`](Self::fit_view).
    ///
    /// A board file may have come to its start by an earlier try, so a file that is in the way is
    /// then kept as `NAME.old1`. If there is nothing to step, it is left alone unless the step is
    /// [forced](Options::force).
    pub fn animate(mut self, animation: Animation) -> Self {
        self.pictures.animation = Some(animation);
        self
    }

    /// The view, size and colours of an [animation](Self::animate) and of PNG
    /// [snapshots](Self::snapshot_files). Without a rectangle, it takes that of the snapshots.
    pub fn picture(mut self, picture: Picture) -> Self {
        self.pictures.picture = Some(picture);
        self
    }

    /// Fits the view closely to the life in the pictures, even if the step is a long one.
    ///
    /// Where the board has no end and pictures have no rectangle, their view always holds all life.
    /// A short step fits it by stepping a scratch copy first. Without this, a long one shows every
    /// cell that life could reach.
    pub fn fit_view(mut self) -> Self {
        self.pictures.fit_view = true;
        self
    }

    /// Divides the work among the ranks of an MPI job, of which this process must be rank 0.
    pub fn cluster(self, cluster: Cluster) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// Refuses what cannot work, before a file is changed. No output may be one of `own_files`.
    pub(super) fn prepare(&self, own_files: &[&Path], options: &Options) -> Result<Recording> {
        let recording = self.check(own_files, options)?;
        if let Some(Stats::File(file)) = &self.stats {
            file.check_can_create()?;
        }
        if recording.snapshots.is_some() || self.pictures.animation.is_some() {
            crate::files::unmap_freed_buffers();
        }
        Ok(recording)
    }

    /// The part of [`prepare`](Self::prepare) that only reads, and so cannot disturb another job.
    pub(super) fn check(&self, own_files: &[&Path], options: &Options) -> Result<Recording> {
        Kernel::chosen()?;
        let mut taken: Vec<_> = own_files.iter().map(|file| file.to_path_buf()).collect();
        match &self.stats {
            Some(Stats::File(file)) => {
                file.check(own_files, options)?;
                taken.push(file.path.clone());
            }
            Some(Stats::Closure { every, .. }) => _ = interval(*every, "statistics")?,
            None => {}
        }
        if let Some(SnapshotOutput::Closure { every, .. }) = &self.snapshots {
            interval(*every, "snapshots")?;
        }
        Recording::new(self.files(), &self.pictures, self.until_stable, self.engine, taken, options)
    }

    fn files(&self) -> Option<&SnapshotFiles> {
        if let Some(SnapshotOutput::Files(files)) = &self.snapshots { Some(files) } else { None }
    }

    /// Carries out a step, with the `recording` that [`prepare`](Self::prepare) gave, once aimed.
    pub(super) fn run(
        mut self,
        board: &mut Board,
        recording: Recording,
        hear: &dyn Fn(Stage),
    ) -> Result<Stepped> {
        if let Some(view) = recording.chosen_view {
            let store = board.store()?.0;
            store.commit_records(Records { view: Some(view), ..store.facts().records })?;
        }
        if let Some(mut files) = recording.snapshots {
            self = self.snapshots(files.every.get(), move |board| files.take(board.snapshot()));
        }
        let Some(mut animator) = recording.animator else { return self.dispatch(board, hear) };
        // An exit would lose the frames, so this stage lasts through the snapshots.
        hear(Stage::Advancing);
        animator.add(board.snapshot())?;
        let outcome = self.with_frames(&mut animator)?.dispatch(board, &|_| {});
        let outcome = animator.conclude(board.snapshot(), outcome);
        hear(Stage::Animated);
        outcome
    }

    /// Has the board stop for `animator` too.
    fn with_frames<'b>(mut self, animator: &'b mut Animator) -> Result<Step<'b>>
    where
        'a: 'b,
    {
        let mut others = match self.snapshots.take() {
            Some(SnapshotOutput::Closure { every, take }) => {
                Some((interval(every, "snapshots")?, take))
            }
            _ => None,
        };
        let own = animator.every;
        let stops = others.as_ref().map_or(own, |(every, _)| common_interval(*every, own));
        let step: Step<'b> = self;
        Ok(step.snapshots(stops.get(), move |board| {
            let generation = board.info().generation;
            if generation % own == 0 {
                animator.add(board.snapshot())?;
            }
            match &mut others {
                Some((every, take)) if generation % *every == 0 => take(board),
                _ => Ok(()),
            }
        }))
    }

    fn dispatch(mut self, board: &mut Board, hear: &dyn Fn(Stage)) -> Result<Stepped> {
        match self.cluster.take() {
            Some(_) if board.path().is_none() => Err(board
                .refuse("a cluster needs a board file that every rank can open")
                .because(Cause::ClusterNeedsFile)),
            Some(mut cluster) => cluster.lead(|team| self.lead(board, Some(team), hear)),
            None => self.lead(board, None, hear),
        }
    }

    fn lead(self, board: &mut Board, team: Option<&Team>, hear: &dyn Fn(Stage)) -> Result<Stepped> {
        let has_file = board.path().is_some();
        let advance = || has_file.then(|| hear(Stage::Advancing));
        let Self { length, engine, until_stable, commit_every, depth, band_rows, .. } = self;
        let (options, kernel) = (board.options.clone(), Kernel::chosen()?);
        let (store, context) = board.store()?;
        let target = length.target(store.path(), store.info().generation)?;
        if let Some(team) = team.filter(|_| store.info().generation < target) {
            team.enlist(store)?;
        }

        let mut sink: Option<Box<dyn Sink>> = match self.stats {
            Some(Stats::Closure { columns, every, hear }) => {
                let every = interval(every, "statistics")?;
                Some(Box::new(ClosureSink::new(&columns, every, hear)))
            }
            Some(Stats::File(file)) => {
                let monitor = context.shared_monitor();
                Some(Box::new(engine::StatsFile::open(
                    &file.path,
                    file.options()?,
                    store,
                    monitor,
                )?))
            }
            None => None,
        };
        let mut snapshots = match self.snapshots {
            Some(SnapshotOutput::Closure { every, mut take }) => {
                let take = move |commit: &Snapshot| {
                    hear(Stage::Snapshot);
                    take(&Board::read_only(commit.reopened(), &options, context.silenced()))?;
                    advance();
                    Ok(())
                };
                Some((interval(every, "snapshots")?, take))
            }
            _ => None,
        };
        let request = Request {
            engine,
            commit_every,
            depth,
            band_rows,
            until_stable,
            stats: sink.as_deref_mut().map(|sink| sink as _),
            snapshots: snapshots
                .as_mut()
                .map(|(every, take)| engine::Snapshots { every: *every, take }),
            team,
            ..Request::to(target)?
        };

        advance();
        let outcome =
            engine::run(store, request, context).map_err(|it| with_standing(it, store))?;
        if outcome.stopped {
            return Err(cancellation(store, target));
        }
        let engine::Outcome { passes, period, engine, .. } = outcome;
        Ok(Stepped { passes, period, kernel: kernel.name(), engine, animation: None })
    }

    /// Refuses what cannot be done to a board with this `header`, which `info` describes. It only
    /// reads. Returns the generations that the step would take.
    pub(super) fn check_on(
        &self,
        header: Header,
        info: &Info,
        recording: &Recording,
        name: &Path,
        context: &Context,
    ) -> Result<u64> {
        let target = self.length.target(name, info.generation)?;
        recording.check(info, target)?;
        // Only the grid decides whether a rectangle makes sense, so an empty board will do.
        let empty = Store::create(Destination::Memory, header, context)?;
        let picture = self.pictures.following(self.files()).picture;
        chosen_area(&empty, name, picture.and_then(|it| it.rect), context.monitor())?;
        let measures = self.stats.as_ref().map(Stats::measures).transpose()?;
        let Self { engine, depth, band_rows, .. } = *self;
        let request = Request { engine, depth, band_rows, ..Request::to(target)? };
        request.check_engine(name, info.edge, measures)?;
        Ok(target - info.generation)
    }

    /// For `generations` from the board that `info` describes, with all that the step records.
    pub(super) fn estimate(
        &self,
        forecast: &Forecast,
        info: &Info,
        recording: &Recording,
        generations: u64,
    ) -> Result<Estimate> {
        let is_banded = self.depth.is_some() || self.band_rows.is_some();
        let stepping = Stepping {
            generations,
            measures: self.stats.as_ref().map(Stats::measures).transpose()?,
            engine: if is_banded { Engine::Bands } else { self.engine },
            until_stable: self.until_stable,
            commit_every: self.commit_every,
            depth: self.depth,
            stops: recording.stops(info, generations)?,
        };
        let mut estimate = forecast.step(&stepping)?;
        estimate += recording.estimate(forecast, info, &stepping)?;
        if let Some(Stats::File(file)) = &self.stats {
            estimate += file.estimate(forecast, info.generation, generations)?;
        }
        Ok(estimate)
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step")
            .field("length", &self.length)
            .field("until_stable", &self.until_stable)
            .finish_non_exhaustive()
    }
}

impl Length {
    /// The generation to reach, if the board at `path` can get there from `generation`.
    pub fn target(self, path: &Path, generation: u64) -> Result<u64> {
        match self {
            Self::By(count) => engine::generation_after(path, generation, count),
            Self::To(target) => engine::check_target(path, generation, target).map(|()| target),
        }
    }
}

impl Board {
    /// Advances by `generations`, committing every minute and at the end. After an error or a
    /// crash the file is its last commit; open it again to go on.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_with(Step::by(generations)).map(drop)
    }

    /// Advances to `generation`, which makes it safe to retry. A board past it is an error.
    pub fn step_to(&mut self, generation: u64) -> Result<()> {
        self.step_with(Step::to(generation)).map(drop)
    }

    /// Advances as `step` says. If it is [cancelled](Options::cancel_when), what it has done is
    /// committed, and the board can go on from there.
    pub fn step_with(&mut self, step: Step) -> Result<Stepped> {
        let start = self.store()?.0.info();
        let target = step.length.target(self.snapshot().path(), start.generation)?;
        let mut recording = step.prepare(&self.inputs(), &self.options)?;
        recording.check(&start, target)?;
        recording.check_can_create(&start, target)?;
        recording.aim(self, target, self.path().is_some() && start.generation > 0)?;
        step.run(self, recording, &|_| {})
    }

    /// The disk, memory and time that `step` takes, with every file that it writes. It changes
    /// nothing, and takes up to a second or two.
    pub fn estimate(&self, step: &Step) -> Result<Estimate> {
        let board = self.snapshot();
        let info = board.info();
        let recording = step.check(&self.inputs(), &self.options)?;
        let generations =
            step.check_on(board.header(), &info, &recording, board.name(), &self.context)?;
        let spread = Spread::of_board(board, board.header(), &info)?;
        let forecast = Forecast::new(board, spread, self.path(), &self.context);
        Ok(forecast.overhead() + step.estimate(&forecast, &info, &recording, generations)?)
    }

    /// Steps until the board repeats, and finds exactly when that began and with what period.
    ///
    /// The board is left at the first multiple of six generations, from where it was, that is not
    /// before the lifespan. If lifespan and period together are more than `max`, it has gone on by
    /// `max`, and the result is `None`. Nothing is committed until the end, so after a crash or a
    /// [cancellation](Options::cancel_when) the board is as it was.
    ///
    /// ```
    /// use lifeband::{Board, Cells, Edge, NewBoard, Options, Point, Size};
    ///
    /// let plane = NewBoard::new(Size::new(3, 3)).edge(Edge::Grow);
    /// let mut board = Board::in_memory(&plane, &Options::default())?;
    /// let r_pentomino = Cells::from_rows(&[[0, 1, 1], [1, 1, 0], [0, 1, 0]])?;
    /// board.write(Point::new(0, 0), &r_pentomino)?;
    /// let settling = board.settle(10_000)?.expect("it settles in time");
    /// assert_eq!((settling.lifespan, settling.period, settling.escaped), (1103, 2, 6));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn settle(&mut self, max: u64) -> Result<Option<Settling>> {
        let mut hints = std::mem::take(&mut self.hints);
        let (store, context) = self.store()?;
        settle::settle(store, max, &mut hints, context).inspect(|_| self.hints = hints)
    }
}

pub(super) fn interval(every: u64, what: &str) -> Result<NonZeroU64> {
    NonZeroU64::new(every)
        .ok_or_else(|| Error::usage(format_args!("{what} cannot be taken every 0 generations")))
}

fn with_standing(error: Error, board: &Store) -> Error {
    if error.kind() != ErrorKind::Io || board.storage().is_scratch() {
        return error;
    }
    error.noting(format_args!("the last commit stands, at generation {}", board.info().generation))
}

fn cancellation(board: &Store, target: u64) -> Error {
    let (path, generation) = (board.path().display(), board.info().generation);
    let pass = board.unfinished_pass().map_or(String::new(), |pass| {
        format!(", with part of the way to {} kept too", generation + pass.depth)
    });
    Error::cancelled(format_args!("{path}: cancelled at generation {generation} of {target}{pass}"))
}
