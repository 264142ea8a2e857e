//! A file of any format, before its cells are read.

use std::path::Path;

use super::Board;
use crate::cells::StackShape;
use crate::error::Result;
use crate::formats::{self, Format};
use crate::jobs::{InputFile, Options};
use crate::rule::Rule;

/// A file whose format is known, and whose cells are yet to be read.
///
/// A pipe can be opened only once, so this is the way to look at an input and then decide what to
/// do with it.
#[derive(Debug)]
pub struct Input {
    pub(crate) source: InputFile,
}

impl Input {
    /// Opens `path`, or standard input for `-`. The file's content tells its format, unless the
    /// options name one.
    ///
    /// A `path` such as `xq4_153` that names no file is read as an apgcode.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Self { source: InputFile::open(path.as_ref(), options)? })
    }

    /// Promises that the cells will be read only once. A pipe of a binary matrix is then not copied
    /// to a scratch file, and reading it a second time is an error.
    #[must_use]
    pub fn read_once(mut self) -> Self {
        self.source.file.read_once();
        self
    }

    /// Returns the format in which the file is read.
    pub fn format(&self) -> Format {
        self.source.format()
    }

    /// Returns whether the input is a board that can be changed in place, which a compressed board
    /// or one from a pipe cannot.
    pub fn is_board_file(&self) -> bool {
        self.source.is_board_file()
    }

    /// Returns the shape of the input if it is a stack of boards, which is a NumPy array of shape
    /// (N, H, W). Unless N is 1, only a [`StackStep`](crate::StackStep) takes such an input.
    pub fn stack_shape(&self) -> Result<Option<StackShape>> {
        formats::stack_shape(&self.source.file)
    }

    /// Returns whether `path` leads to this input's file, under whatever name.
    pub fn is_at(&self, path: impl AsRef<Path>) -> bool {
        self.source.file.is_at(path.as_ref())
    }

    /// Returns the format in which the input's cells would be written to `path`. A format that is
    /// unknown or cannot be written is an error.
    pub fn output_format(&self, path: impl AsRef<Path>) -> Result<Format> {
        self.source.output_format(path.as_ref())
    }

    /// Makes [`load`](Self::load) and [`load_pattern`](Self::load_pattern) read an array or a table
    /// as the states of `rule`, if that has more than two. Any other input is read as before.
    pub fn take_states_of(&mut self, rule: Rule) {
        self.source.file.take_states_of(rule);
    }

    /// Opens the cells for reading, as [`Board::load`] does.
    pub fn load(&self) -> Result<Board> {
        self.source.load().map(Board::new)
    }

    /// Copies the cells to a nameless board that can be changed, as [`Board::import`] does.
    pub fn import(&self) -> Result<Board> {
        self.source.import().map(Board::new)
    }

    /// Opens the cells as a pattern to place, as [`Board::load_pattern`] does.
    pub fn load_pattern(&self) -> Result<Board> {
        self.source.load_pattern().map(Board::new)
    }
}
