//! A file of any format, before its cells are read.

use std::fmt;
use std::path::{Path, PathBuf};

use super::protect::{FileKind, Reservation, changed_meanwhile};
use super::{Board, Options};
use crate::edit;
use crate::error::Result;
use crate::formats::{self, Format, Reshape};
use crate::store::Destination;

/// A file whose format is known, and whose cells are yet to be read.
///
/// A pipe can be opened only once, so this is the way to look at an input and then decide what to
/// do with it.
pub struct Input {
    pub(crate) file: formats::Input,
    /// As it was given, where messages may have another name for it.
    pub(super) path: PathBuf,
    pub(crate) options: Options,
}

impl Input {
    /// Opens `path`, or standard input for `-`. Its content tells its format, unless the options do.
    ///
    /// A `path` such as `xq4_153` that names no file is read as an apgcode.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let options = options.for_input(path);
        let file = formats::Input::open(path, &options.reading, &options.context()?)?;
        Ok(Self { file, path: path.into(), options })
    }

    /// The format that it is read as.
    pub fn format(&self) -> Format {
        self.file.format()
    }

    /// Whether it is a board that can be changed in place: not compressed, and not from a pipe.
    pub fn is_board_file(&self) -> bool {
        self.file.board_path().is_some()
    }

    /// Whether `path` leads to it, under whatever name.
    pub fn is_at(&self, path: impl AsRef<Path>) -> bool {
        self.file.is_at(path.as_ref())
    }

    /// The format that its cells would be written to `path` in. It is an error if that is unknown
    /// or cannot be written.
    pub fn output_format(&self, path: impl AsRef<Path>) -> Result<Format> {
        Ok(self.options.output(path.as_ref(), self.format())?.format())
    }

    /// Lets an output be written to `path`, if it may be. Call it before the cells are read: if the
    /// output is to replace this input, other jobs are locked out from then on.
    pub(super) fn reserve_output(&self, path: &Path, format: Format) -> Result<Reservation> {
        let kind = FileKind::Format(format);
        let reservation = Reservation::new(path, kind, &[&self.path], &self.options)?;
        // Another job may have put its result in place since this input was opened.
        if reservation.locked_input().is_some() && self.path != Path::new("-") && !self.is_at(path)
        {
            return Err(changed_meanwhile(path));
        }
        Ok(reservation)
    }

    /// Its cells, as [`Board::load`] gives them.
    pub fn load(&self) -> Result<Board> {
        let context = self.options.context()?;
        Ok(Board::read_only(self.file.load(&context)?, &self.options, context).read_from(self))
    }

    /// Its cells, as [`Board::import`] gives them.
    pub fn import(&self) -> Result<Board> {
        let context = self.options.context()?;
        let store = match self.format() {
            // A plain copy keeps what is known to have settled.
            Format::Board => {
                edit::copy(&self.file.load(&context)?, Destination::Scratch, 0, &context)?
            }
            _ => self.file.import(&Reshape::default(), Destination::Scratch, &context)?,
        };
        Ok(Board::writable(store, &self.options, context).read_from(self))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("path", &self.path).field("format", &self.format()).finish()
    }
}

impl Format {
    /// What a file holds, by its content.
    pub fn of_file(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Input::open(path, options)?.format())
    }
}
