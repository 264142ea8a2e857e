//! Every file that a job writes goes through a [`Target`], which settles the file's format and
//! what it may replace.
//!
//! | File | Decides |
//! |---|---|
//! | `name` | Which format a name stands for, given the [`Content`] that the caller writes |
//! | `replacing` | Whether the file that already has the name may be replaced |
//!
//! This folder never knows how the content was computed.

mod name;
mod replacing;

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use name::{Content, animation_format};
pub use replacing::{TargetInput, changed_meanwhile, check_may_replace_with};

use self::replacing::{FileKind, check_may_replace, has_content, is_among};
use super::Options;
use crate::cells::{Rect, Size};
use crate::context::Context;
use crate::edit::{self, space};
use crate::error::{Error, Result};
use crate::files::{self, Access, OutputFile, Replace, Staged, Storage};
use crate::formats::{Exporter, Format, Stream};
use crate::render::MapFormat;
use crate::store::{Destination, Snapshot};

/// The name of an output, with its format and its right to replace a file.
///
/// [`new`](Self::new) looks only at the name. A job then calls [`reserve`](Self::reserve) before it
/// writes, and a dry run calls [`check`](Self::check), which takes no lock. A target that has not
/// been reserved replaces only an empty file, unless it is forced. Keep a target until its file is
/// published, because it may hold a lock.
pub struct Target {
    path: PathBuf,
    content: Content,
    kind: FileKind,
    /// The writer for the format, if the file holds cells.
    exporter: Option<Exporter>,
    replace: Replace,
    /// The input that this output will replace. It is locked so that no job changes it meanwhile.
    locked_input: Option<Storage>,
    options: Options,
}

impl Target {
    /// Chooses the format in which `content` is written to `path`, and refuses a name that does not
    /// suit it.
    pub fn new(path: &Path, content: Content, options: &Options) -> Result<Self> {
        let (kind, exporter) = name::resolve(path, content, options.output_format)?;
        Ok(Self::unreserved(path, content, kind, exporter, options))
    }

    fn unreserved(
        path: &Path,
        content: Content,
        kind: FileKind,
        exporter: Option<Exporter>,
        options: &Options,
    ) -> Self {
        Self {
            path: path.into(),
            content,
            kind,
            exporter,
            replace: if options.force { Replace::IfIdle } else { Replace::Never },
            locked_input: None,
            options: options.clone(),
        }
    }

    /// Returns an unreserved target for another file of the same series, such as the next snapshot.
    pub fn with_path(&self, path: &Path) -> Self {
        let exporter = self.exporter.as_ref().map(|exporter| exporter.with_path(path));
        Self::unreserved(path, self.content, self.kind, exporter, &self.options)
    }

    /// Says whether the cells are a crop, which has no grid of its own, or else a whole board.
    pub fn cropped_if(mut self, is_crop: bool) -> Self {
        self.exporter = self.exporter.map(|exporter| exporter.cropped_if(is_crop));
        self
    }

    /// Returns the name as it was given, which may be `-` for standard output.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns whether the output is a board file.
    pub fn is_board(&self) -> bool {
        self.kind == FileKind::BOARD
    }

    /// Returns whether the output holds cells that can be read back, as a picture does not.
    pub fn holds_cells(&self) -> bool {
        self.exporter.is_some()
    }

    /// Returns the writer for the format. It panics unless the output [holds
    /// cells](Self::holds_cells).
    pub fn exporter(&self) -> &Exporter {
        self.exporter.as_ref().expect("the target holds cells")
    }

    /// Returns how the counts are written, for a target that holds a density map.
    pub fn map_format(&self) -> MapFormat {
        if self.kind == FileKind::Format(Format::Npy) { MapFormat::Npy } else { MapFormat::Csv }
    }

    /// Returns whether the user has allowed this output to replace any file.
    pub fn is_forced(&self) -> bool {
        self.options.force
    }

    /// Returns whether a board, sound or damaged, already has the output's name.
    pub fn is_taken_by_board(&self) -> bool {
        has_content(&self.path)
            && matches!(FileKind::of_file(&self.path, &self.options), Ok(Some(FileKind::BOARD)))
    }

    /// Refuses an output that may not replace the file of its name, or whose folder is missing.
    /// This only reads, so it cannot disturb another job.
    pub fn check(&self, inputs: &[&Path]) -> Result<()> {
        check_may_replace(&self.path, self.kind, inputs, &self.options)?;
        if !self.content.makes_folders() && files::missing_folders(&self.path).next().is_some() {
            let missing = io::Error::from_raw_os_error(libc::ENOENT);
            return Err(Error::io(&self.path, "create", missing));
        }
        Ok(())
    }

    /// Obtains the right to replace the file that has the output's name, or refuses the output.
    ///
    /// If the output is forced to replace one of `inputs`, that file is locked, so that no job can
    /// change it between its reading and its replacement. Calling this again looks at the name
    /// afresh, unless that lock is held.
    pub fn reserve(&mut self, inputs: &[&dyn TargetInput]) -> Result<()> {
        if self.locked_input.is_some() {
            return Ok(());
        }
        let path = &self.path;
        let input_paths: Vec<&Path> = inputs.iter().flat_map(|input| input.paths()).collect();
        let was_taken = has_content(path);
        check_may_replace(path, self.kind, &input_paths, &self.options)?;
        if was_taken && is_among(&input_paths, path) && !OutputFile::is_stream(path) {
            let locked = files::open_locked(path, Access::Write)?;
            for input in inputs {
                input.check_is_current(&locked)?;
            }
            self.replace = Replace::Own(locked.id()?);
            self.locked_input = Some(locked);
            return Ok(());
        }
        // A file that takes a free name later on has not been looked at, so it must be kept.
        self.replace = if self.is_forced() || was_taken { Replace::IfIdle } else { Replace::Never };
        Ok(())
    }

    /// Tries to create the file and leaves no trace, so that a failure comes before long work.
    pub fn check_can_create(&self) -> Result<()> {
        // Opening a pipe would wait for its reader, and closing it would end that reader.
        if OutputFile::is_stream(&self.path) && self.path.exists() && !self.path.is_dir() {
            return Ok(());
        }
        self.open_file().map(drop)
    }

    /// Fails now unless the disk has room for a rectangle of `size` in the output's format, and for
    /// the `scratch_bytes` of the boards that it will be written from.
    pub fn require_space(&self, size: Size, scratch_bytes: u64, context: &Context) -> Result<()> {
        space::require_scratch(scratch_bytes, context)?;
        if OutputFile::is_stream(&self.path) {
            return Ok(());
        }
        let disk = |folder: &Path| folder.metadata().ok().map(|found| found.dev());
        let folder = Path::new(".").join(self.path.parent().unwrap_or(&self.path));
        let (_, scratch_folder) = context.scratch_dir().create_file()?;
        let taken = if disk(&folder) == disk(&scratch_folder) { scratch_bytes } else { 0 };
        self.open_stream()?.require_space_beside(self.exporter().least_bytes(size), taken)
    }

    /// Returns where the store is to create the output, if that is a board.
    pub fn destination(&self) -> Destination<'_> {
        Destination::Named(&self.path, self.replace)
    }

    /// Starts the output as an unbuffered file.
    pub fn open_file(&self) -> Result<OutputFile> {
        OutputFile::replacing(&self.path, self.replace)
    }

    /// Starts the output as a buffered stream, which is compressed if the name asks for that.
    pub fn open_stream(&self) -> Result<Stream> {
        Stream::create(&self.path, self.replace, &self.options.context()?)
    }

    /// Starts the output as a temporary file, for a writer that needs to seek.
    pub fn open_staged(&self) -> Result<(Staged, Storage)> {
        Staged::create(&self.path, self.replace)
    }

    /// Writes the cells of `rect`, or of all of `board`. A board file always gets all of them.
    pub fn write_cells(
        &self,
        board: &Snapshot,
        rect: Option<Rect>,
        context: &Context,
    ) -> Result<()> {
        if self.is_board() {
            return edit::copy(board, self.destination(), 0, context)?.publish();
        }
        self.exporter().export(board, rect, self.open_stream()?, context)
    }
}
