//! Writing the board at regular generations, as pattern files, boards or pictures.

use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::camera::Camera;
use crate::cells::Rect;
use crate::context::Context;
use crate::engine::Observer;
use crate::error::{Cause, Error, Result};
use crate::files::{OutputFile, is_same_file, make_folders, missing_folders};
use crate::jobs::step::interval;
use crate::jobs::target::{Content, Target};
use crate::jobs::{Options, Picture};
use crate::render::write_png;
use crate::store::{self, Info, Snapshot, check_area};

/// A file for each snapshot of a step, for [`Step::snapshot_files`](crate::Step::snapshot_files).
///
/// The files' name has a place for the generation: `{gen}`, or `{gen:06}` for at least six digits.
/// The extension is that of any output format, or `.png` for pictures. Missing folders are made.
///
/// ```
/// let frames = lifeband::SnapshotFiles::new("frames/g{gen:06}.png")?.every(100);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SnapshotFiles {
    pattern: NamePattern,
    every: u64,
    pub(super) rect: Option<Rect>,
}

impl SnapshotFiles {
    /// Describes snapshots of the whole board at every generation. A name without exactly one place
    /// for the generation is an error.
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self { pattern: name.parse().map_err(Error::usage)?, every: 1, rect: None })
    }

    /// Takes snapshots only at generations that are multiples of `every`.
    #[must_use]
    pub fn every(self, every: u64) -> Self {
        Self { every, ..self }
    }

    /// Limits the snapshots to this part of the board. Snapshots that are board files are always
    /// whole, so they refuse a rectangle.
    #[must_use]
    pub fn rect(self, rect: impl Into<Option<Rect>>) -> Self {
        Self { rect: rect.into(), ..self }
    }
}

/// A file name that is split at its place for the generation.
#[derive(Clone, Debug)]
struct NamePattern {
    before: String,
    /// The least number of digits, to which the generation is padded with zeros.
    digits: usize,
    after: String,
}

impl FromStr for NamePattern {
    type Err = &'static str;

    /// Splits a file name at its one `{gen}` or `{gen:06}`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (before, rest) = text.split_once("{gen")?;
            let (width, after) =
                rest.split_once('}').filter(|(_, after)| !after.contains("{gen"))?;
            let digits: u8 =
                if width.is_empty() { 0 } else { width.strip_prefix(':')?.parse().ok()? };
            Some(Self { before: before.into(), digits: digits.into(), after: after.into() })
        };
        parse().ok_or("the name needs one {gen} or {gen:06} in it, as in 'g{gen}.pbm'")
    }
}

impl NamePattern {
    /// Returns the name of the snapshot file for `generation`.
    fn path(&self, generation: u64) -> PathBuf {
        format!("{}{generation:0digits$}{}", self.before, self.after, digits = self.digits).into()
    }

    /// Returns the generation whose snapshot would have the file name of `path`, in whatever
    /// folder.
    fn generation_named(&self, path: &Path) -> Option<u64> {
        let name = path.file_name()?.to_str()?.strip_prefix(self.before.rsplit('/').next()?)?;
        name.strip_suffix(&self.after)?.parse().ok()
    }

    /// Returns whether the generation is part of a folder's name, as in `g{gen}/board.rle`.
    fn has_folder_per_generation(&self) -> bool {
        self.after.contains('/')
    }
}

/// The observer that writes the snapshot files of a step.
pub struct Snapshotter {
    pattern: NamePattern,
    pub every: NonZeroU64,
    /// Whether the step stops as soon as the board repeats.
    may_end_early: bool,
    /// The target for generation 0, from which that of each snapshot is made.
    pub(super) target: Target,
    /// The rectangle that the user has limited the snapshots to.
    pub(super) rect: Option<Rect>,
    /// The camera for snapshots that are pictures, once their view has been set.
    camera: Option<Camera>,
    /// The job's other files, which no snapshot may replace.
    own_files: Vec<PathBuf>,
    context: Context,
}

impl Snapshotter {
    /// Prepares to write the snapshot files of a step, and refuses settings that cannot work.
    /// `may_end_early` says that the step stops once the board repeats. No snapshot may replace one
    /// of `own_files`.
    pub fn new(
        SnapshotFiles { pattern, every, rect }: SnapshotFiles,
        may_end_early: bool,
        own_files: Vec<PathBuf>,
        options: &Options,
    ) -> Result<Self> {
        if let Some(rect) = rect
            && (rect.is_empty() || !rect.is_in_range())
        {
            return Err(Error::usage(format_args!(
                "the snapshots' rectangle {rect} is empty, or reaches more than 2^60 from the \
                 origin"
            )));
        }
        let target =
            Target::new(&pattern.path(0), Content::Snapshot, options)?.cropped_if(rect.is_some());
        if rect.is_some() && target.is_board() {
            return Err(Error::refusal(
                target.path(),
                "a snapshot to a .board is always whole, so it takes no rectangle",
            ));
        }
        Ok(Self {
            pattern,
            every: interval(every, "snapshots")?,
            may_end_early,
            target,
            rect,
            camera: None,
            own_files,
            context: options.context()?.silenced(),
        })
    }

    /// Refuses now what would otherwise fail on the way from `board` to the generation `target`.
    /// Messages call the board `name`. This only reads.
    pub fn check(&self, board: &Info, name: &Path, target: u64) -> Result<()> {
        self.check_rect(board, name)?;
        if self.target.holds_cells() {
            self.target.exporter().check_can_hold(board.rule, board.topology())?;
        }
        let Some(generations) = self.sure_generations(board, target) else { return Ok(()) };
        for file in &self.own_files {
            let Some(generation) = self.pattern.generation_named(file) else { continue };
            if generations.contains(&generation) && generation % self.every == 0 {
                self.check_is_not_own(&self.pattern.path(generation))?;
            }
        }
        for path in self.paths_to_check(generations) {
            self.check_is_not_own(&path)?;
            // A `.board` snapshot is not checked yet. An earlier run of this job may have saved the
            // same board there, and then it is kept.
            if !self.target.is_board() {
                self.target.with_path(&path).check(&[])?;
            }
        }
        Ok(())
    }

    /// Tries to create the files that [`check`](Self::check) looks at, and leaves no trace.
    pub fn check_can_create(&self, board: &Info, target: u64) -> Result<()> {
        let Some(generations) = self.sure_generations(board, target) else { return Ok(()) };
        for path in self.paths_to_check(generations) {
            if let Some(outermost) = missing_folders(&path).last() {
                // Where a file can be made, so can a folder, and a file leaves no trace.
                return OutputFile::create(outermost).map(drop);
            }
            // An existing `.board` snapshot may have been saved by an earlier run of this job. It
            // would then be kept, so it is not created here.
            let may_be_kept = self.target.is_board() && path.is_file();
            if !may_be_kept {
                let mut target = self.target.with_path(&path);
                target.reserve(&[])?;
                target.check_can_create()?;
            }
        }
        Ok(())
    }

    /// Returns the generations from the first snapshot to the last one that the run is sure to
    /// take, or `None` if it takes none.
    fn sure_generations(&self, board: &Info, target: u64) -> Option<RangeInclusive<u64>> {
        let first = board.generation.checked_next_multiple_of(self.every.get())?;
        // A run that may stop early may never need the later names.
        let last = if self.may_end_early { first } else { target };
        (first <= target).then_some(first..=last)
    }

    /// Lists the names to check before the step, starting with the first snapshot's. If each
    /// snapshot has a folder of its own, the later names follow, up to the first whose folder is
    /// missing.
    fn paths_to_check(&self, generations: RangeInclusive<u64>) -> impl Iterator<Item = PathBuf> {
        let mut next = Some(*generations.start());
        std::iter::from_fn(move || {
            let generation = next.take().filter(|generation| generations.contains(generation))?;
            let path = self.pattern.path(generation);
            let has_folder = missing_folders(&path).next().is_none();
            if self.pattern.has_folder_per_generation() && has_folder {
                next = generation.checked_add(self.every.get());
            }
            Some(path)
        })
    }

    /// Refuses a rectangle that makes no sense on the board, and warns of one that reaches beyond
    /// it. Messages call the board `name`.
    fn check_rect(&self, board: &Info, name: &Path) -> Result<()> {
        let Some(rect) = self.rect else { return Ok(()) };
        if self.draws() {
            return check_area(board, name, rect, self.context.monitor());
        }
        // Unlike a picture, a snapshot of cells does not go on across a seam.
        let complaint = |relation| {
            let name = name.display();
            let size = board.size;
            format!("{name}: the rectangle {rect} {relation} the board, which is {size}")
        };
        let Some(inside) = board.topology().clip(rect) else {
            return Err(Error::usage(complaint("lies outside")).because(Cause::OffBoard));
        };
        if inside != rect {
            let warning = complaint("reaches beyond") + "; snapshots show dead cells out there";
            self.context.monitor().warn(&warning);
        }
        Ok(())
    }

    /// Refuses a snapshot whose `path` leads to one of the job's other files.
    fn check_is_not_own(&self, path: &Path) -> Result<()> {
        if self.own_files.iter().any(|file| is_same_file(file, path)) {
            return Err(Error::usage(format_args!(
                "{}: a snapshot would replace the job's own file",
                path.display()
            )));
        }
        Ok(())
    }

    /// Returns whether the snapshots are pictures, which need a [view](Self::set_view).
    pub(super) fn draws(&self) -> bool {
        !self.target.holds_cells()
    }

    /// Sets the view, size and colours of snapshots that are pictures.
    pub(super) fn set_view(&mut self, view: Rect, picture: &Picture) -> Result<()> {
        self.camera = Some(Camera::new(view, picture, &self.pattern.path(0))?);
        Ok(())
    }

    /// Writes the snapshot of this generation.
    fn take(&mut self, board: &Snapshot) -> Result<()> {
        let path = self.pattern.path(board.info().generation);
        make_folders(&path)?;
        self.check_is_not_own(&path)?;
        let mut target = self.target.with_path(&path);
        let context = &self.context;
        if !target.is_board() {
            target.reserve(&[])?;
        } else if self.is_already_saved(board, &path)? {
            return Ok(());
        }
        if target.holds_cells() {
            return target.write_cells(board, self.rect, context);
        }
        let camera = self.camera.expect("the view is set before the step");
        let mut file = target.open_file()?;
        camera.capture(board, context, |subject, frame, context| {
            write_png(subject, frame, &mut file, &path, context)
        })?;
        file.finish()
    }

    /// Returns whether `path` already holds this very board, as it may when a job is run again. The
    /// snapshot is then skipped, because only a forced job replaces a board file.
    fn is_already_saved(&self, board: &Snapshot, path: &Path) -> Result<bool> {
        let context = &self.context;
        let fingerprint = |board: &Snapshot| store::fingerprint(board, &board.info(), None);
        let existing = Snapshot::open(path, context.monitor()).and_then(|old| fingerprint(&old));
        Ok(existing.ok() == Some(fingerprint(board)?))
    }
}

impl Observer for Snapshotter {
    /// Returns the first generation, not before `from`, that gets a snapshot file.
    fn next_board(&self, from: u64) -> Option<u64> {
        from.checked_next_multiple_of(self.every.get())
    }

    /// Writes the snapshot file of `board`.
    fn on_board(&mut self, board: &Snapshot) -> Result<()> {
        self.take(board)
    }
}
