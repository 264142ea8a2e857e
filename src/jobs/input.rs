//! A file of any format, before its cells are read.

use std::fmt;
use std::path::{Path, PathBuf};

use super::target::{Content, Target, TargetInput, changed_meanwhile};
use super::{OpenBoard, Options};
use crate::edit;
use crate::error::Result;
use crate::files::Storage;
use crate::formats::{Format, Importer, Reshape};
use crate::rule::RuleSpec;
use crate::store::Destination;

/// An input file with the options that it was opened with. [`Input`](crate::Input) is its public
/// face.
pub struct InputFile {
    pub file: Importer,
    /// The name as the caller gave it. Messages may use another, such as "standard input".
    pub path: PathBuf,
    pub options: Options,
}

impl InputFile {
    /// Opens `path`, or standard input for `-`. The file's content tells its format, unless the
    /// options name one.
    ///
    /// A `path` such as `xq4_153` that names no file is read as an apgcode.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let options = options.for_input(path);
        let file = Importer::open(path, &options.reading, &options.context()?)?;
        Ok(Self { file, path: path.into(), options })
    }

    /// Returns the format in which the file is read.
    pub fn format(&self) -> Format {
        self.file.format()
    }

    /// Returns whether the input is a board that can be changed in place, which a compressed board
    /// or one from a pipe cannot.
    pub fn is_board_file(&self) -> bool {
        self.file.board_path().is_some()
    }

    /// Returns the format in which the input's cells would be written to `path`. A format that is
    /// unknown or cannot be written is an error.
    pub fn output_format(&self, path: &Path) -> Result<Format> {
        Ok(self.target(path)?.exporter().format())
    }

    /// Returns the target for writing this input's cells to `path`. Reserve it before the cells are
    /// read, so that other jobs are locked out if the output is to replace this input.
    pub fn target(&self, path: &Path) -> Result<Target> {
        self.target_under(path, None)
    }

    /// Works like [`target`](Self::target) for cells that may get the rule of `spec`. Standard
    /// output defaults to RLE if the input's format cannot hold that rule's states.
    pub fn target_under(&self, path: &Path, spec: Option<RuleSpec>) -> Result<Target> {
        let needs_states = spec.is_some_and(|spec| spec.rule.states() > 2);
        let loses_states = needs_states && !self.format().holds_states();
        let like = if loses_states { Format::Rle } else { self.format() };
        Target::new(path, Content::Cells { like }, &self.options)
    }

    /// Opens the cells only to read them. A board is opened at its last commit with no lock, and
    /// anything else is imported.
    pub fn load(&self) -> Result<OpenBoard> {
        let context = self.options.context()?;
        Ok(OpenBoard::read_only(self.file.load(&context)?, &self.options, context).read_from(self))
    }

    /// Opens the cells to read them, as [`load`](Self::load) does, but keeps any dead border that
    /// the file puts around the pattern.
    pub fn load_pattern(&self) -> Result<OpenBoard> {
        let context = self.options.context()?;
        let cells = self.file.load_with_margins(&context)?;
        Ok(OpenBoard::read_only(cells, &self.options, context).read_from(self))
    }

    /// Copies the cells to a scratch board that can be changed.
    pub fn import(&self) -> Result<OpenBoard> {
        let context = self.options.context()?;
        let store = match self.format() {
            // A plain copy keeps the record of which blocks are asleep.
            Format::Board => {
                edit::copy(&self.file.load(&context)?, Destination::Scratch, 0, &context)?
            }
            _ => self.file.import(&Reshape::default(), Destination::Scratch, &context)?,
        };
        Ok(OpenBoard::writable(store, &self.options, context).read_from(self))
    }
}

impl TargetInput for InputFile {
    /// Returns the input's name, which an output must not replace unless it is forced.
    fn paths(&self) -> Vec<&Path> {
        vec![&self.path]
    }

    /// Fails if the `locked` file, which an output is to replace, is no longer the input that was
    /// opened.
    fn check_is_current(&self, locked: &Storage) -> Result<()> {
        // Another job may have put its result in place since this input was opened.
        if self.path != Path::new("-") && !self.file.is_at(locked.path()) {
            return Err(changed_meanwhile(locked.path()));
        }
        Ok(())
    }
}

impl fmt::Debug for InputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("path", &self.path).field("format", &self.format()).finish()
    }
}
