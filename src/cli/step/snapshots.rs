//! `--snapshot`: the board at regular generations, as files, boards or pictures.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::analysis;
use crate::board::{BoardFile, Info};
use crate::cli::{Job, signals};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::files::Access;
use crate::files::is_same_file;
use crate::formats::{Format, Output};
use crate::geometry::{Edge, Rect};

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
}

pub struct Snapshotter<'a> {
    pattern: &'a NamePattern,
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
        view: Option<Rect>,
        own_files: &'a [&'a Path],
        job: &'a Job,
    ) -> Result<Self> {
        let sample = pattern.path(0);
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
        Ok(Self { pattern, output, view, view_is_whole: false, own_files, job })
    }

    /// Frames need one view. On the infinite plane, with none given, it is as far as a glider can
    /// fly from `start`; that choice is returned, for a retry to keep.
    pub fn fix_view(&mut self, start: &Info, target: u64) -> Option<Rect> {
        if self.output.is_some() || self.view.is_some() || start.edge != Edge::Grow {
            return None;
        }
        let flight = ((target - start.generation) / 4).min(1 << 30);
        self.view = Some(start.bbox.unwrap_or_default().inflated(flight + 8));
        self.view_is_whole = true;
        self.view
    }

    pub fn take(&mut self, board: &BoardFile) -> Result<()> {
        let (info, job) = (board.info(), self.job);
        let path = self.pattern.path(info.generation);
        if self.own_files.iter().any(|file| is_same_file(file, &path)) {
            return Err(Error::usage(format_args!(
                "{}: a snapshot would replace the job's own file",
                path.display()
            )));
        }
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
    fn copy(&self, board: &BoardFile, path: &Path, context: &Context) -> Result<()> {
        let fingerprint = |board: &BoardFile| board.fingerprint(&board.info());
        let existing = BoardFile::open(path, Access::Read, context.monitor())
            .and_then(|old| fingerprint(&old));
        if existing.ok() == Some(fingerprint(board)?) {
            return Ok(());
        }
        board.copy_to(self.job.new_board(path), 0, context)?.publish()
    }
}
