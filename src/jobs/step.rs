//! One step of an open board: its checks, the observers that record it, and its estimate.

use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use super::estimate::{Estimate, Estimator, Spread, Stepping, stepping};
use super::experiment;
use super::recording::{self, Animated, PictureSettings, Recording, SnapshotFiles};
use super::stats::Stats;
use super::{Cluster, OpenBoard, Options, Stage};
use crate::context::Context;
use crate::engine::team::Team;
use crate::engine::{self, Engine, Observer, Request};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::kernel::Kernel;
use crate::rule::Chance;
use crate::store::{Header, Info, Records, Snapshot, Store, check_area};

/// Steps a board that is already open, and records nothing.
pub fn advance(board: &mut OpenBoard, length: Length) -> Result<()> {
    match board.step_without_engine(length)? {
        Some(rest) => step(board, StepSettings::new(rest)).map(drop),
        None => Ok(()),
    }
}

/// Steps a board that is already open, once everything that can be refused has been checked.
pub fn step(board: &mut OpenBoard, settings: StepSettings) -> Result<Stepped> {
    let start = board.store()?.0.info();
    let target = settings.length.target(board.snapshot().path(), start.generation)?;
    let mut recording = settings.prepare(&board.inputs(), &board.options)?;
    settings.check_on(&start, &recording, board.name(), target, &board.context)?;
    settings.check_is_same_experiment(board.snapshot(), target, &board.options, &board.context)?;
    recording.check_can_create(&start, target)?;
    let may_be_retry = board.path().is_some() && start.generation > 0;
    recording.start(board, target, may_be_retry)?;
    settings.run(board, recording, &|_| {})
}

/// Returns what [`step`] would take, and refuses what it would refuse. Nothing is changed.
pub fn estimate(board: &OpenBoard, settings: &StepSettings) -> Result<Estimate> {
    let cells = board.snapshot();
    let info = cells.info();
    let recording = settings.check(&board.inputs(), &board.options)?;
    let generations = settings.check_dry_run(&info, &recording, cells.name(), &board.context)?;
    settings.check_is_same_experiment(
        cells,
        info.generation + generations,
        &board.options,
        &board.context,
    )?;
    let spread = Spread::of_board(cells, cells.header(), &info)?.subject_to(settings.chance()?);
    let estimator = Estimator::new(cells, spread, board.path(), &board.context);
    Ok(estimator.overhead() + settings.estimate(&estimator, &info, &recording, generations)?)
}

/// All that a step has been asked to do. The methods of [`Step`](crate::Step) explain the fields.
pub struct StepSettings<'a> {
    pub length: Length,
    /// The settings of chance as the caller gave them, which may be impossible or change nothing.
    pub given_chance: Chance,
    pub is_forced: bool,
    pub engine: Engine,
    pub until_stable: bool,
    pub commit_every: Duration,
    pub depth: Option<NonZeroU64>,
    pub band_rows: Option<NonZeroU64>,
    pub stats: Option<Stats<'a>>,
    pub snapshots: Option<SnapshotOutput<'a>>,
    pub pictures: PictureSettings,
    pub cluster: Option<Cluster>,
}

/// How far a step goes: by a number of generations, or to a generation.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    By(u64),
    To(u64),
}

impl Length {
    /// Returns the generation to reach, or fails if the board at `path` cannot get there from
    /// `generation`.
    pub fn target(self, path: &Path, generation: u64) -> Result<u64> {
        match self {
            Self::By(count) => engine::generation_after(path, generation, count),
            Self::To(target) => engine::check_target(path, generation, target).map(|()| target),
        }
    }
}

type TakeSnapshot<'a> = Box<dyn FnMut(OpenBoard) -> Result<()> + 'a>;

/// Where the snapshots of a step go.
pub enum SnapshotOutput<'a> {
    Files(SnapshotFiles),
    Closure { every: u64, take: TakeSnapshot<'a> },
}

/// How a step went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stepped {
    /// The number of passes that the step made over the board.
    pub passes: u64,
    /// The period, if the step ended early [because the board repeats](crate::Step::until_stable).
    pub period: Option<u64>,
    /// The name of the instruction set that did the work, such as `avx2`.
    pub kernel: &'static str,
    /// The engine that took the last step, which is never [`Engine::Auto`].
    pub engine: Engine,
    /// The [animation](crate::Step::animate), if one was written.
    pub animation: Option<Animated>,
}

impl StepSettings<'_> {
    /// Returns the settings for a step that records nothing.
    pub fn new(length: Length) -> Self {
        Self {
            length,
            given_chance: Chance::default(),
            is_forced: false,
            engine: Engine::Auto,
            until_stable: false,
            commit_every: engine::DEFAULT_COMMIT_INTERVAL,
            depth: None,
            band_rows: None,
            stats: None,
            snapshots: None,
            pictures: PictureSettings::default(),
            cluster: None,
        }
    }

    /// Returns the settings that make the step random, if it is. It refuses impossible ones.
    pub fn chance(&self) -> Result<Option<Chance>> {
        self.given_chance.checked().map_err(Error::usage)
    }

    /// Returns whether the step only advances the cells by the rule, in any way that the planner
    /// likes, and records nothing on the way.
    pub fn is_plain(&self) -> Result<bool> {
        let PictureSettings { animation, picture, fit_view } = &self.pictures;
        let has_pictures = animation.is_some() || picture.is_some() || *fit_view;
        let is_recorded = self.stats.is_some() || self.snapshots.is_some() || has_pictures;
        let overrides_planner = self.depth.is_some()
            || self.band_rows.is_some()
            || self.engine == Engine::HashLife
            || self.cluster.is_some();
        Ok(self.chance()?.is_none() && !self.until_stable && !is_recorded && !overrides_planner)
    }

    /// Refuses to step `board` on to `target` if that would mix two settings of chance by
    /// accident, unless the step or its `options` are forced.
    pub fn check_is_same_experiment(
        &self,
        board: &Snapshot,
        target: u64,
        options: &Options,
        context: &Context,
    ) -> Result<()> {
        if self.is_forced || options.force {
            return Ok(());
        }
        match self.length {
            _ if board.info().generation < target => {
                experiment::check_is_same(board, self.chance()?)
            }
            Length::To(_) => experiment::check_is_own_result(board, self.chance()?, context),
            Length::By(_) => Ok(()),
        }
    }

    /// Refuses what cannot work, before a file is changed. No output may be one of `own_files`.
    pub fn prepare(&self, own_files: &[&Path], options: &Options) -> Result<Recording> {
        let recording = self.check(own_files, options)?;
        if let Some(Stats::File(file)) = &self.stats {
            file.check_can_create(options)?;
        }
        if recording.snapshots.is_some() || self.pictures.animation.is_some() {
            crate::files::unmap_freed_buffers();
        }
        Ok(recording)
    }

    /// Refuses settings and output names that cannot work. This is the part of
    /// [`prepare`](Self::prepare) that only reads, and so cannot disturb another job.
    pub fn check(&self, own_files: &[&Path], options: &Options) -> Result<Recording> {
        Kernel::chosen()?;
        let chance = self.chance()?;
        let mut taken: Vec<_> = own_files.iter().map(|file| file.to_path_buf()).collect();
        match &self.stats {
            Some(Stats::File(file)) => {
                file.check(own_files, options)?;
                taken.push(file.path.clone());
            }
            Some(Stats::Closure { schedule, .. }) => _ = schedule.times()?,
            None => {}
        }
        if let Some(SnapshotOutput::Closure { every, .. }) = &self.snapshots {
            interval(*every, "snapshots")?;
        }
        Recording::new(
            self.files(),
            &self.pictures,
            self.until_stable,
            self.engine,
            chance,
            taken,
            options,
        )
    }

    /// Returns the description of the snapshot files, if the snapshots go to files.
    fn files(&self) -> Option<&SnapshotFiles> {
        if let Some(SnapshotOutput::Files(files)) = &self.snapshots { Some(files) } else { None }
    }

    /// Carries out the step. `recording` must come from [`prepare`](Self::prepare), and must have
    /// been [started](Recording::start).
    pub fn run(
        self,
        board: &mut OpenBoard,
        recording: Recording,
        on_stage: &dyn Fn(Stage),
    ) -> Result<Stepped> {
        if let Some(view) = recording.chosen_view {
            let store = board.store()?.0;
            store.commit_records(Records { view: Some(view), ..store.facts().records })?;
        }
        let Recording { mut snapshots, animator, .. } = recording;
        let snapshot_files = snapshots.iter_mut().map(|files| files as &mut dyn Observer);
        let Some(mut animator) = animator else {
            return self.run_on_any_cluster(board, snapshot_files.collect(), on_stage);
        };
        // An exit would lose the frames, so this stage lasts through the snapshots.
        on_stage(Stage::Advancing);
        animator.add(board.snapshot())?;
        let mut recorders: Vec<&mut dyn Observer> = vec![&mut animator];
        recorders.extend(snapshot_files.map(|files| files as &mut dyn Observer));
        let outcome = self.run_on_any_cluster(board, recorders, &|_| {});
        let outcome = animator.conclude(board.snapshot(), outcome);
        on_stage(Stage::Animated);
        outcome
    }

    /// Runs the engine as the leader of the step's cluster, or alone if the step has none.
    fn run_on_any_cluster(
        mut self,
        board: &mut OpenBoard,
        recorders: Vec<&mut dyn Observer>,
        on_stage: &dyn Fn(Stage),
    ) -> Result<Stepped> {
        match self.cluster.take() {
            Some(_) if board.path().is_none() => Err(board
                .refuse("a cluster needs a board file that every rank can open")
                .because(Cause::ClusterNeedsFile)),
            Some(mut cluster) => {
                cluster.lead(|team| self.run_engine(board, Some(team), recorders, on_stage))
            }
            None => self.run_engine(board, None, recorders, on_stage),
        }
    }

    /// Gathers the observers and runs the engine. `recorders` write the frames and snapshot files.
    fn run_engine(
        self,
        board: &mut OpenBoard,
        team: Option<&Team>,
        recorders: Vec<&mut dyn Observer>,
        on_stage: &dyn Fn(Stage),
    ) -> Result<Stepped> {
        let Self { length, engine, until_stable, commit_every, depth, band_rows, .. } = self;
        let chance = self.chance()?;
        let has_file = board.path().is_some();
        let options = board.options.clone();
        let kernel = Kernel::chosen()?;
        let (store, context) = board.store()?;
        let target = length.target(store.path(), store.info().generation)?;
        if let Some(search) = store.facts().records.search.unfinished()
            && store.info().generation < target
        {
            let path = store.path().display();
            let start = search.start.generation;
            context.monitor().warn(&format!(
                "{path}: dropping the unfinished search for when it settles, from generation \
                 {start}"
            ));
        }
        // Have the members of any team open the board.
        if let Some(team) = team
            && store.info().generation < target
        {
            team.enlist(store)?;
        }

        // Gather the observers: the statistics first, and then all that want boards.
        let mut stats = self.stats.map(|stats| stats.open(store, context)).transpose()?;
        let mut closure = match self.snapshots {
            Some(SnapshotOutput::Closure { every, take }) => {
                let every = interval(every, "snapshots")?;
                Some(SnapshotClosure { every, take, options, context })
            }
            _ => None,
        };
        let mut recorders: Vec<_> = recorders
            .into_iter()
            .map(|recorder| recorder as &mut dyn Observer)
            .chain(closure.iter_mut().map(|closure| closure as &mut dyn Observer))
            .map(|recorder| StageReporter { recorder, on_stage, has_file })
            .collect();
        let mut observers: Vec<&mut dyn Observer> = Vec::new();
        observers.extend(stats.iter_mut().map(|stats| &mut **stats as &mut dyn Observer));
        observers.extend(recorders.iter_mut().map(|recorder| recorder as &mut dyn Observer));
        // Run the engine, and turn an early stop into an error that says what is kept.
        let request = Request {
            chance,
            engine,
            commit_every,
            depth,
            band_rows,
            until_stable,
            observers,
            team,
            ..Request::to(target)?
        };

        if has_file {
            on_stage(Stage::Advancing);
        }
        let outcome = engine::run(store, request, context)
            .map_err(|error| noting_last_commit(error, store))?;
        if outcome.stopped {
            return Err(cancellation(store, target));
        }
        let engine::Outcome { passes, period, engine, .. } = outcome;
        Ok(Stepped { passes, period, kernel: kernel.name(), engine, animation: None })
    }

    /// Refuses a step from `board` to the generation `target` if its recording, its engine or its
    /// memory budget cannot work there. Messages call the board `name`. This only reads.
    pub fn check_on(
        &self,
        board: &Info,
        recording: &Recording,
        name: &Path,
        target: u64,
        context: &Context,
    ) -> Result<()> {
        recording.check(board, name, target)?;
        let measures = self.stats.as_ref().map(Stats::measures).transpose()?;
        let Self { engine, depth, band_rows, until_stable, .. } = *self;
        let chance = self.chance()?;
        let request =
            Request { chance, engine, depth, band_rows, until_stable, ..Request::to(target)? };
        engine::check_engine(&request, name, board, measures.as_ref())?;
        // A board that has no cells yet has no size either, and nothing to step.
        match Header::standard(board.size, board.rule, board.joining) {
            Ok(header) if target > board.generation => {
                engine::check_memory(header, name, request.kernel, measures.as_ref(), context)
            }
            _ => Ok(()),
        }
    }

    /// Refuses all that the step would refuse before it changes `board`, without starting its
    /// recording. It returns the number of generations that the step would take.
    pub fn check_dry_run(
        &self,
        board: &Info,
        recording: &Recording,
        name: &Path,
        context: &Context,
    ) -> Result<u64> {
        let target = self.length.target(name, board.generation)?;
        self.check_on(board, recording, name, target, context)?;
        // A real step checks the pictures' rectangle when its recording starts.
        let picture = self.pictures.with_rect_of(self.files()).picture;
        if let Some(rect) = picture.and_then(|picture| picture.rect) {
            check_area(board, name, rect, context.monitor())?;
        }
        Ok(target - board.generation)
    }

    /// Estimates a step of `generations` from the board that `info` describes, with all that the
    /// step records.
    pub fn estimate(
        &self,
        estimator: &Estimator,
        info: &Info,
        recording: &Recording,
        generations: u64,
    ) -> Result<Estimate> {
        let is_banded = self.depth.is_some() || self.band_rows.is_some();
        let measures = self.stats.as_ref().map(Stats::measures).transpose()?;
        let stepping = Stepping {
            generations,
            chance: self.chance()?,
            measures: measures.as_ref(),
            engine: if is_banded { Engine::Bands } else { self.engine },
            until_stable: self.until_stable,
            commit_every: self.commit_every,
            depth: self.depth,
            stops: recording::estimate::stops(recording, info, generations)?,
        };
        let mut estimate = stepping::step(estimator, &stepping)?;
        estimate += recording::estimate::of_files(recording, estimator, info, &stepping)?;
        if let Some(Stats::File(file)) = &self.stats {
            estimate += file.estimate(estimator, info.generation, generations);
        }
        Ok(estimate)
    }
}

/// Shows the board to a caller's closure at every multiple of `every`.
struct SnapshotClosure<'a> {
    every: NonZeroU64,
    take: TakeSnapshot<'a>,
    options: Options,
    context: &'a Context,
}

impl Observer for SnapshotClosure<'_> {
    /// Returns the first generation, not before `from`, at which the caller wants the board.
    fn next_board(&self, from: u64) -> Option<u64> {
        from.checked_next_multiple_of(self.every.get())
    }

    /// Calls the caller's closure with a read-only handle on `board`.
    fn on_board(&mut self, board: &Snapshot) -> Result<()> {
        (self.take)(OpenBoard::read_only(board.reopened(), &self.options, self.context.silenced()))
    }
}

/// Reports the stages before and after each snapshot of `recorder`, which must want only boards.
struct StageReporter<'a> {
    recorder: &'a mut dyn Observer,
    on_stage: &'a dyn Fn(Stage),
    /// Whether the board is a file. Work on a nameless board is lost by any exit, so its advancing
    /// is not reported.
    has_file: bool,
}

impl Observer for StageReporter<'_> {
    /// Returns the next generation at which the wrapped observer wants the board.
    fn next_board(&self, from: u64) -> Option<u64> {
        self.recorder.next_board(from)
    }

    /// Passes `board` to the wrapped observer, and reports that a snapshot is being taken
    /// meanwhile.
    fn on_board(&mut self, board: &Snapshot) -> Result<()> {
        (self.on_stage)(Stage::Snapshot);
        self.recorder.on_board(board)?;
        if self.has_file {
            (self.on_stage)(Stage::Advancing);
        }
        Ok(())
    }
}

/// Refuses an interval of 0 generations between the things that `what` names.
pub fn interval(every: u64, what: &str) -> Result<NonZeroU64> {
    NonZeroU64::new(every)
        .ok_or_else(|| Error::usage(format_args!("{what} cannot be taken every 0 generations")))
}

/// Adds to an I/O error the generation at which the board file stands.
fn noting_last_commit(error: Error, board: &Store) -> Error {
    if error.kind() != ErrorKind::Io || board.storage().is_scratch() {
        return error;
    }
    error.noting(format_args!("the last commit stands, at generation {}", board.info().generation))
}

/// Returns the error for a step that was stopped, which says how much of its work is kept.
fn cancellation(board: &Store, target: u64) -> Error {
    let path = board.path().display();
    let generation = board.info().generation;
    let pass = board.unfinished_pass().map_or(String::new(), |pass| {
        format!(", with part of the way to {} kept too", generation + pass.depth)
    });
    Error::cancelled(format_args!("{path}: cancelled at generation {generation} of {target}{pass}"))
}
