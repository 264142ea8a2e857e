//! `--snapshot`: the board at regular generations, as files, boards or pictures.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::Args;
use crate::analysis;
use crate::board::{Info, Snapshot, Topology};
use crate::cli::{Job, signals};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::files::{OutputFile, is_same_file};
use crate::formats::{Format, Output};
use crate::geometry::Rect;

/// A file name with a place for the generation: `{gen}`, or `{gen:06}` for at least six digits.
#[derive(Clone, Debug)]
pub struct NamePattern {
    before: String,
    digits: usize,
    after: String,
}

impl FromStr for NamePattern {
    type Err = &'static str;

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
    fn path(&self, generation: u64) -> PathBuf {
        format!("{}{generation:0digits$}{}", self.before, self.after, digits = self.digits).into()
    }

    /// The generation whose snapshot would have the file name of `path`, in whatever folder.
    fn generation_named(&self, path: &Path) -> Option<u64> {
        let name = path.file_name()?.to_str()?.strip_prefix(self.before.rsplit('/').next()?)?;
        name.strip_suffix(&self.after)?.parse().ok()
    }

    fn has_folder_per_generation(&self) -> bool {
        self.after.contains('/')
    }
}

pub struct Snapshotter<'a> {
    pattern: &'a NamePattern,
    every: NonZeroU64,
    may_end_early: bool,
    /// `None` writes pictures.
    output: Option<Output>,
    view: Option<Rect>,
    /// Set while a view that the user did not choose has shown every live cell.
    view_is_whole: bool,
    own_files: &'a [&'a Path],
    job: &'a Job,
}

impl<'a> Snapshotter<'a> {
    pub fn new(
        pattern: &'a NamePattern,
        args: &Args,
        own_files: &'a [&'a Path],
        job: &'a Job,
    ) -> Result<Self> {
        let (sample, view) = (pattern.path(0), args.snapshot_rect);
        let is_picture =
            sample.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        let output =
            (!is_picture).then(|| Output::new(&sample, None, Format::Board)).transpose()?;
        if view.is_some() && output.as_ref().is_some_and(|output| output.format() == Format::Board)
        {
            return Err(Error::usage(
                "a snapshot to a .board is always whole, so it takes no --snapshot-rect",
            ));
        }
        let (every, may_end_early) = (args.snapshot_every, args.until_stable);
        Ok(Self {
            pattern,
            every,
            may_end_early,
            output,
            view,
            view_is_whole: false,
            own_files,
            job,
        })
    }

    /// Refuses now what would otherwise fail on the way from `board` to `target`.
    pub fn check(&self, board: &Info, target: u64) -> Result<()> {
        self.check_view(board)?;
        let every = self.every.get();
        let first = board.generation.checked_next_multiple_of(every);
        let Some(first) = first.filter(|&first| first <= target) else { return Ok(()) };
        // A run that may stop early may never need the later names.
        let last = if self.may_end_early { first } else { target };
        for generation in self.own_files.iter().flat_map(|file| self.pattern.generation_named(file))
        {
            if (first..=last).contains(&generation) && generation % every == 0 {
                self.check_is_not_own(&self.pattern.path(generation))?;
            }
        }
        let folders = if self.pattern.has_folder_per_generation() { usize::MAX } else { 1 };
        std::iter::successors(Some(first), |generation| generation.checked_add(every))
            .take_while(|&generation| generation <= last)
            .take(folders)
            .try_for_each(|generation| self.check_can_write(&self.pattern.path(generation)))
    }

    /// The rectangle must make sense on the board, as that of `render` must.
    fn check_view(&self, board: &Info) -> Result<()> {
        let Some(view) = self.view else { return Ok(()) };
        let (surface, size) = (board.surface(), board.size);
        let complaint =
            |relation| format!("--snapshot-rect {view} {relation} the board, which is {size}");
        let topology = Topology::from(surface);
        // Only a picture goes on across a seam.
        let is_cut_off = topology.has_walls() || self.output.is_some();
        match surface.clip(view) {
            _ if !is_cut_off && topology.is_outgrown_by(view.size()) => {
                return Err(Error::usage(complaint("is larger than")));
            }
            None if is_cut_off => return Err(Error::usage(complaint("lies outside"))),
            Some(inside) if is_cut_off && inside != view => {
                let warning = complaint("reaches beyond") + "; snapshots show dead cells out there";
                self.job.context.monitor().warn(&warning);
            }
            _ => {}
        }
        Ok(())
    }

    fn check_can_write(&self, path: &Path) -> Result<()> {
        self.check_is_not_own(path)?;
        if self.output.as_ref().is_none_or(|output| output.format() != Format::Board) {
            self.job.protect_from(path, &[])?;
        } else if path.is_file() {
            // A retry may find its own snapshot here, and then writes nothing.
            return Ok(());
        }
        // Opening a pipe would wait for its reader, and closing it would end that reader.
        if path.is_dir() || !OutputFile::is_stream(path) {
            drop(OutputFile::create(path)?);
        }
        Ok(())
    }

    fn check_is_not_own(&self, path: &Path) -> Result<()> {
        if self.own_files.iter().any(|file| is_same_file(file, path)) {
            return Err(Error::usage(format_args!(
                "{}: a snapshot would replace the job's own file",
                path.display()
            )));
        }
        Ok(())
    }

    /// Frames need one view. Where the board has no end, with none given, it is as far as a glider can
    /// fly from `start`; that choice is returned, for a retry to keep.
    pub fn fix_view(&mut self, start: &Info, target: u64) -> Option<Rect> {
        if self.output.is_some() || self.view.is_some() || !start.joining.is_endless() {
            return None;
        }
        let flight = ((target - start.generation) / 4).min(1 << 30);
        self.view =
            Some(start.surface().around(start.bbox.unwrap_or_default().inflated(flight + 8)));
        self.view_is_whole = true;
        self.view
    }

    pub fn take(&mut self, board: &Snapshot) -> Result<()> {
        let (info, job) = (board.info(), self.job);
        let path = self.pattern.path(info.generation);
        self.check_is_not_own(&path)?;
        if let (true, Some(view), Some(bbox)) = (self.view_is_whole, self.view, info.bbox)
            && !view.contains(bbox)
        {
            self.view_is_whole = false;
            job.context.monitor().warn(&format!(
                "{}: live cells have left the frames' view {view}; --snapshot-rect sets it",
                path.display()
            ));
        }

        // The board is committed, so a signal need not wait for the snapshot.
        let was_waiting = signals::wait_for_commit(false);
        let context = job.context.silenced();
        match &self.output {
            Some(output) if output.format() == Format::Board => {
                self.copy(board, &path, &context)?
            }
            output => {
                job.protect_from(&path, &[])?;
                match output {
                    Some(output) => output.with_path(&path).export(board, self.view, &context)?,
                    None => analysis::render_png(
                        board,
                        self.view.unwrap_or(board.view()),
                        None,
                        &path,
                        &context,
                    )?,
                }
            }
        }
        signals::wait_for_commit(was_waiting);
        Ok(())
    }

    /// A board is not replaced unless forced, but a retry may find this very snapshot there.
    fn copy(&self, board: &Snapshot, path: &Path, context: &Context) -> Result<()> {
        let fingerprint = |board: &Snapshot| board.fingerprint(&board.info());
        let existing = Snapshot::open(path, context.monitor()).and_then(|old| fingerprint(&old));
        if existing.ok() == Some(fingerprint(board)?) {
            return Ok(());
        }
        board.copy_to(self.job.new_board(path), 0, context)?.publish()
    }
}
