//! Writing a step as an animation.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::camera::Camera;
use crate::cells::Rect;
use crate::context::Context;
use crate::engine::Observer;
use crate::error::{Cause, Error, IoContext, Result};
use crate::files::{self, OutputFile, Staged, Storage, is_same_file};
use crate::jobs::step::{Stepped, interval};
use crate::jobs::target::{Content, Target, animation_format};
use crate::jobs::{Layout, Options, Picture};
use crate::render::{Film, FilmFormat};
use crate::store::Snapshot;

/// The most frames after the first. So many play for hours, so a request for more is sure to be a
/// forgotten interval.
const MOST_FRAMES: u64 = 100_000;

/// A GIF or an animated PNG that loops, for [`Step::animate`](crate::Step::animate).
///
/// ```
/// use lifeband::{Animation, Board, Options, Picture, Step};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let path = directory.path().join("gun.gif");
/// let mut gun = Board::import("data/gosper-gun.rle", &Options::default())?;
/// let step = Step::by(60).animate(Animation::new(&path).every(2));
/// let stepped = gun.step_with(step.picture(Picture::default().width(200)))?;
/// assert_eq!(stepped.animation.map(|animation| animation.frames), Some(31));
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Animation {
    pub(super) path: PathBuf,
    every: u64,
    delay: Duration,
}

/// The description of an [`Animation`] that has been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Animated {
    /// The number of frames.
    pub frames: u64,
    /// The cells that each frame shows, and its size in pixels.
    pub layout: Layout,
}

impl Animation {
    /// Describes an animation of every generation, at ten frames a second. The name must end in
    /// `.gif`, `.png` or `.apng`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), every: 1, delay: Duration::from_millis(100) }
    }

    /// Between the first generation and the last, shows only those that are multiples of `every`.
    pub fn every(self, every: u64) -> Self {
        Self { every, ..self }
    }

    /// Sets how long each frame shows: up to a minute, in whole milliseconds. A GIF rounds the
    /// delay to 10 ms, and needs at least 20 ms.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Returns the generations between two frames, and refuses an interval of 0.
    pub(super) fn interval(&self) -> Result<NonZeroU64> {
        interval(self.every, "frames")
    }

    /// Returns the animation's target, or refuses a file that cannot or may not be written. This
    /// changes nothing.
    pub(super) fn checked_target(
        &self,
        own_files: &[PathBuf],
        options: &Options,
    ) -> Result<Target> {
        self.check_delay()?;
        if own_files.iter().any(|file| is_same_file(file, &self.path)) {
            return Err(self.refuse("the animation would replace the job's own file"));
        }
        if OutputFile::is_stream(&self.path) {
            return Err(self.refuse("an animation must be a plain file"));
        }
        let target = Target::new(&self.path, Content::Animation, options)?;
        target.check(&[])?;
        Ok(target)
    }

    /// Refuses a delay between frames that the animation's format cannot hold.
    pub(super) fn check_delay(&self) -> Result<()> {
        self.format()?.check_delay(self.delay).map_err(|reason| self.refuse(reason))
    }

    /// Refuses too many frames on the way from `start` to `target`.
    pub(super) fn check_length(&self, start: u64, target: u64) -> Result<()> {
        let every = self.interval()?.get();
        let later = if target > start { target.div_ceil(every) - start / every } else { 0 };
        if later <= MOST_FRAMES {
            return Ok(());
        }
        let reason = format!(
            "{later} frames after the first are too many: the limit is {MOST_FRAMES}; a frame \
             every {} generations would give about 1000",
            (target - start) / 1000
        );
        Err(self.refuse(reason).because(Cause::TooManyFrames))
    }

    /// Refuses frames that are too large for the format. If the view is not yet known, only the
    /// width is checked.
    pub(super) fn check_size(&self, view: Option<Rect>, picture: &Picture) -> Result<()> {
        let side = match view {
            Some(view) => {
                let size = Camera::new(view, picture, &self.path)?.frame.pixels();
                size.width.max(size.height)
            }
            None => picture.width.unwrap_or_default().into(),
        };
        self.format()?.check_side(side).map_err(|reason| self.refuse(reason))
    }

    /// Returns the animation's format, GIF or PNG, from the extension of its name.
    fn format(&self) -> Result<FilmFormat> {
        animation_format(&self.path)
    }

    /// Returns a usage error that names the animation's file and gives `reason`.
    fn refuse(&self, reason: impl std::fmt::Display) -> Error {
        Error::refusal(&self.path, reason)
    }
}

/// The observer that writes an animation to a temporary file. Dropping it leaves no file behind.
pub struct Animator {
    every: NonZeroU64,
    camera: Camera,
    /// The encoder, which is `None` once a frame has failed halfway.
    film: Option<Film>,
    staged: Staged,
    storage: Storage,
    frames: u64,
    /// The generation of the latest frame.
    last_generation: Option<u64>,
    /// Whether to keep a copy of the file that is replaced, because it may show generations that
    /// the board has left behind.
    keeps_old_file: bool,
    context: Context,
}

impl Animator {
    /// Creates the temporary file, and any missing folders.
    pub(super) fn begin(
        animation: &Animation,
        target: &mut Target,
        camera: Camera,
        keeps_old_file: bool,
        context: &Context,
    ) -> Result<Self> {
        let path = &animation.path;
        let format = animation.format()?;
        files::make_folders(path)?;
        target.reserve(&[])?;
        let (staged, storage) = target.open_staged()?;
        let file = storage.file().try_clone().or_cannot("write", path)?;
        let film = Film::new(format, file, &camera.frame, camera.two_bit, animation.delay)
            .or_cannot("write", path)?;
        Ok(Self {
            every: animation.interval()?,
            camera,
            film: Some(film),
            staged,
            storage,
            frames: 0,
            last_generation: None,
            keeps_old_file,
            context: context.silenced(),
        })
    }

    /// Returns the animation's file name, for messages.
    fn path(&self) -> &Path {
        self.storage.path()
    }

    /// Adds a frame of `board`, unless the latest frame is of the same generation.
    pub fn add(&mut self, board: &Snapshot) -> Result<()> {
        let generation = Some(board.info().generation);
        if self.last_generation == generation {
            return Ok(());
        }
        // The encoder is put back only if the frame is written whole.
        let Some(mut film) = self.film.take() else { return Ok(()) };
        let path = self.path();
        self.camera.capture(board, &self.context, |subject, frame, context| {
            film.add(subject, frame, path, context)
        })?;
        self.film = Some(film);
        self.frames += 1;
        self.last_generation = generation;
        Ok(())
    }

    /// Ends the animation after a step that has left `board` with this `outcome`, and adds the
    /// animation to the outcome. No file is written if the step failed before its second frame.
    pub fn conclude(mut self, board: &Snapshot, outcome: Result<Stepped>) -> Result<Stepped> {
        let has_failed = outcome.as_ref().is_err_and(|error| !error.is_cancelled());
        if !has_failed {
            // A stop between two frames can catch life outside the view that was fitted to them.
            if !self.camera.would_crop(board) {
                self.add(board)?;
            }
        } else if self.frames == 1 {
            return outcome;
        }
        let path = self.path().to_owned();
        let last = self.last_generation.unwrap_or_default();
        match (outcome, self.finish()) {
            (Ok(stepped), animation) => Ok(Stepped { animation: animation?, ..stepped }),
            (Err(error), Ok(Some(_))) => {
                Err(error.noting(format_args!("{} ends at generation {last}", path.display())))
            }
            (Err(error), Err(failure)) if error.is_cancelled() => Err(failure),
            (Err(error), _) => Err(error),
        }
    }

    /// Gives the file its name, unless a frame has failed.
    fn finish(self) -> Result<Option<Animated>> {
        let Some(film) = self.film else { return Ok(None) };
        let path = self.storage.path();
        film.finish().or_cannot("write", path)?;
        if self.keeps_old_file && path.is_file() {
            let old = Storage::new(std::fs::File::open(path).or_cannot("open", path)?, path);
            self.context.monitor().warn(&format!(
                "{}: it starts where the board had come to; the earlier file is kept as {}",
                path.display(),
                files::set_aside(&old)?.display()
            ));
        }
        self.staged.publish(&self.storage)?;
        Ok(Some(Animated { frames: self.frames, layout: Layout::of(&self.camera.frame) }))
    }
}

impl Observer for Animator {
    /// Returns the first generation, not before `from`, that gets a frame.
    fn next_board(&self, from: u64) -> Option<u64> {
        from.checked_next_multiple_of(self.every.get())
    }

    /// Adds a frame of `board` to the animation.
    fn on_board(&mut self, board: &Snapshot) -> Result<()> {
        self.add(board)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Board;

    /// A signal cannot be made to arrive at a chosen generation, so this ends the animation itself.
    #[test]
    fn a_stop_with_life_outside_a_chosen_view_adds_no_cropped_frame() {
        let directory = tempfile::tempdir().unwrap();
        let animation = Animation::new(directory.path().join("a.gif"));
        let mut glider = Board::import("data/glider.rle", &Options::default()).unwrap();
        let view = glider.info().bbox.unwrap().inflated(2);
        let mut camera = Camera::new(view, &Picture::default(), &animation.path).unwrap();
        camera.must_show_all_life = true;
        let mut target = animation.checked_target(&[], &Options::default()).unwrap();
        let mut animator =
            Animator::begin(&animation, &mut target, camera, false, &glider.open.context).unwrap();
        animator.add(glider.snapshot()).unwrap();

        glider.step(40).unwrap();
        let stop = Err(Error::cancelled("cancelled"));
        let message = animator.conclude(glider.snapshot(), stop).unwrap_err().to_string();
        assert!(message.ends_with("a.gif ends at generation 0"), "{message}");
    }
}
