//! The files that show a step as it goes: snapshots and an animation. Their pictures share one
//! view, which is chosen before the board changes.
//!
//! `snapshots` and `animation` write the files, `view` chooses the view on an endless board,
//! `camera` draws it, and `estimate` says what all this takes. This folder never knows how cells
//! are stepped.

mod animation;
mod camera;
pub mod estimate;
mod snapshots;
mod view;

use std::path::{Path, PathBuf};

pub use animation::{Animated, Animation, Animator};
pub use snapshots::{SnapshotFiles, Snapshotter};

use self::camera::Camera;
use super::target::Target;
use super::{OpenBoard, Options, Picture};
use crate::cells::Rect;
use crate::engine::{Engine, common_interval};
use crate::error::{Cause, Error, Result};
use crate::rule::Chance;
use crate::store::{ChosenView, Info, PicturePlan};

/// The settings for a step's pictures: its animation, and the look of its frames and PNG snapshots.
#[derive(Clone, Debug, Default)]
pub struct PictureSettings {
    pub animation: Option<Animation>,
    pub picture: Option<Picture>,
    /// Whether to find a close view even if that takes long.
    pub fit_view: bool,
}

impl PictureSettings {
    /// Refuses, without touching a file, an animation that cannot be made from `board` to `target`.
    pub fn check(&self, board: &Info, target: u64) -> Result<()> {
        let Some(animation) = &self.animation else { return Ok(()) };
        let picture = self.picture.clone().unwrap_or_default();
        let mut view = picture.rect;
        if view.is_none() && !board.joining.is_endless() {
            // The view is then the whole board. That of an endless board is chosen later.
            view = Some(board.topology().around(Rect::default()));
        }
        animation.check_delay()?;
        animation.check_length(board.generation, target)?;
        animation.check_size(view, &picture)
    }

    /// Returns these settings with the rectangle of the snapshot `files` as the animation's view,
    /// unless the pictures have a rectangle of their own.
    pub fn with_rect_of(&self, files: Option<&SnapshotFiles>) -> Self {
        let mut pictures = self.clone();
        if let Some(rect) = files.and_then(|files| files.rect)
            && self.animation.is_some()
        {
            pictures.picture.get_or_insert_default().rect.get_or_insert(rect);
        }
        pictures
    }
}

/// The snapshot files and the animation of one step, from their checks until the step starts.
pub struct Recording {
    pictures: PictureSettings,
    /// The animation's file, if there is an animation.
    animation_target: Option<Target>,
    until_stable: bool,
    engine: Engine,
    chance: Option<Chance>,
    pub snapshots: Option<Snapshotter>,
    /// The animation that is being written. There is none before [`start`](Self::start).
    pub animator: Option<Animator>,
    /// The view that [`start`](Self::start) had to choose, which the board must keep for a retry.
    pub chosen_view: Option<ChosenView>,
}

impl Recording {
    /// Checks the names and settings of the snapshots and the animation. None of their files may be
    /// one of `own_files`, which are the job's other files.
    pub fn new(
        files: Option<&SnapshotFiles>,
        pictures: &PictureSettings,
        until_stable: bool,
        engine: Engine,
        chance: Option<Chance>,
        mut own_files: Vec<PathBuf>,
        options: &Options,
    ) -> Result<Self> {
        let pictures = pictures.with_rect_of(files);
        let mut animation_target = None;
        if let Some(animation) = &pictures.animation {
            animation_target = Some(animation.checked_target(&own_files, options)?);
            own_files.push(animation.path.clone());
        }
        let snapshots = files
            .map(|files| Snapshotter::new(files.clone(), until_stable, own_files, options))
            .transpose()?;
        let draws =
            pictures.animation.is_some() || snapshots.as_ref().is_some_and(Snapshotter::draws);
        if !draws && (pictures.picture.is_some() || pictures.fit_view) {
            return Err(Error::usage(
                "a view is set for pictures, but there is no animation, and no snapshot is a PNG",
            )
            .because(Cause::NothingToDraw));
        }
        if chance.is_some() && pictures.picture.as_ref().is_some_and(|picture| picture.two_bit) {
            return Err(Error::usage(
                "pictures of births and deaths look ahead by the rule alone, so they cannot show a \
                 step with noise or synchrony",
            ));
        }
        Ok(Self {
            pictures,
            animation_target,
            until_stable,
            engine,
            chance,
            snapshots,
            animator: None,
            chosen_view: None,
        })
    }

    /// Refuses now what would otherwise fail on the way from `board` to the generation `target`.
    /// Messages call the board `name`. This only reads.
    pub fn check(&self, board: &Info, name: &Path, target: u64) -> Result<()> {
        self.pictures.check(board, target)?;
        let Some(snapshots) = &self.snapshots else { return Ok(()) };
        snapshots.check(board, name, target)
    }

    /// Tries to create the snapshots that [`check`](Self::check) looks at, and leaves no trace.
    pub fn check_can_create(&self, board: &Info, target: u64) -> Result<()> {
        let Some(snapshots) = &self.snapshots else { return Ok(()) };
        snapshots.check_can_create(board, target)
    }

    /// Gets the pictures of a step ready: chooses the rectangle that they show, and starts any
    /// animation. `may_be_retry` says that an earlier, interrupted run may have brought `board` to
    /// its present generation.
    pub fn start(&mut self, board: &OpenBoard, target: u64, may_be_retry: bool) -> Result<()> {
        let stills = self.stills();
        let animation = self.pictures.animation.as_ref();
        let picture = self.pictures.picture.clone().unwrap_or_default();
        let intervals =
            [animation.map(Animation::interval).transpose()?, stills.map(|stills| stills.every)];
        let Some(every) = intervals.into_iter().flatten().reduce(common_interval) else {
            return Ok(());
        };

        picture.check_memory(board, &camera::share_for_drawing(&board.context))?;

        // Use the rectangle that the user gave. On an endless board without one, choose it.
        let view = match (picture.rect, stills.and_then(|stills| stills.rect)) {
            // The snapshots have checked their own rectangle already.
            (None, Some(of_stills)) => of_stills,
            (Some(rect), Some(of_stills)) if rect == of_stills => of_stills,
            (None, None) if board.info().joining.is_endless() => {
                // A job that is stopped while it fits the view loses that work. An animation
                // cannot be resumed in any case, so its view is always fitted.
                let must_fit = self.pictures.fit_view || animation.is_some();
                let plan = PicturePlan { target, every, until_stable: self.until_stable, must_fit };
                let chosen =
                    view::choose(board.snapshot(), plan, self.engine, self.chance, &board.context)?;
                self.chosen_view = Some(chosen);
                chosen.rect
            }
            (rect, _) => board.chosen_area(rect)?,
        };

        // Give that rectangle to the snapshots, and then start the animation with it.
        if let Some(stills) = self.snapshots.as_mut().filter(|snapshots| snapshots.draws()) {
            stills.set_view(view, &picture)?;
        }
        let (Some(animation), Some(output)) = (animation, &mut self.animation_target) else {
            return Ok(());
        };
        animation.check_size(Some(view), &picture)?;
        let is_finished = may_be_retry && board.info().generation == target;
        if is_finished && animation.path.is_file() && !output.is_forced() {
            warn_of_finished(&animation.path, board);
            return Ok(());
        }
        let mut camera = Camera::new(view, &picture, &animation.path)?;
        camera.must_show_all_life = self.chosen_view.is_some();
        self.animator =
            Some(Animator::begin(animation, output, camera, may_be_retry, &board.context)?);
        Ok(())
    }

    /// Returns the snapshots, if they are pictures.
    fn stills(&self) -> Option<&Snapshotter> {
        self.snapshots.as_ref().filter(|snapshots| snapshots.draws())
    }
}

/// Warns that an existing animation is left alone. Repeating a finished job must not cut its
/// animation down to one frame.
fn warn_of_finished(path: &Path, board: &OpenBoard) {
    let path = path.display();
    let generation = board.info().generation;
    let warning = format!("{path}: left as it is, for the board is at {generation} already");
    board.context.monitor().warn(&warning);
}
