//! A file of any format, before its cells are read.

use std::path::Path;

use super::Board;
use crate::error::Result;
use crate::formats::Format;
use crate::jobs::{InputFile, Options};

/// A file whose format is known, and whose cells are yet to be read.
///
/// A pipe can be opened only once, so this is the way to look at an input and then decide what to
/// do with it.
#[derive(Debug)]
pub struct Input {
    pub(crate) source: InputFile,
}

impl Input {
    /// Opens `path`, or standard input for `-`. Its content tells its format, unless the options do.
    ///
    /// A `path` such as `xq4_153` that names no file is read as an apgcode.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Self { source: InputFile::open(path.as_ref(), options)? })
    }

    /// The format that it is read as.
    pub fn format(&self) -> Format {
        self.source.format()
    }

    /// Whether it is a board that can be changed in place: not compressed, and not from a pipe.
    pub fn is_board_file(&self) -> bool {
        self.source.is_board_file()
    }

    /// Whether `path` leads to it, under whatever name.
    pub fn is_at(&self, path: impl AsRef<Path>) -> bool {
        self.source.file.is_at(path.as_ref())
    }

    /// The format that its cells would be written to `path` in. It is an error if that is unknown
    /// or cannot be written.
    pub fn output_format(&self, path: impl AsRef<Path>) -> Result<Format> {
        self.source.output_format(path.as_ref())
    }

    /// Its cells, as [`Board::load`] gives them.
    pub fn load(&self) -> Result<Board> {
        self.source.load().map(Board::new)
    }

    /// Its cells, as [`Board::import`] gives them.
    pub fn import(&self) -> Result<Board> {
        self.source.import().map(Board::new)
    }

    /// Its cells, as [`Board::load_pattern`] gives them.
    pub fn load_pattern(&self) -> Result<Board> {
        self.source.load_pattern().map(Board::new)
    }
}
