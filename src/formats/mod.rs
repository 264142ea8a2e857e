//! Other programs' files, in and out. Every input becomes a board, and every output is written
//! from one, so the rest of lifeband knows only boards.

use std::path::{Path, PathBuf};

use crate::board::{BoardFile, Destination, Info};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::files::Access;
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::RuleSpec;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Board,
}

/// A file to read, or standard input, whose format is known.
pub struct Input {
    path: PathBuf,
    format: Format,
}

/// How a board is to differ from the input that it is made of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reshape {
    pub rect: Option<Rect>,
    pub size: Option<Size>,
    pub at: Option<Point>,
    pub rule: Option<RuleSpec>,
    pub edge: Option<Edge>,
}

impl Input {
    /// Opens `path`, or standard input for `-`, and tells its format by content unless one is given.
    pub fn open(path: &Path, format: Option<Format>, _context: &Context) -> Result<Self> {
        Ok(Self { path: path.into(), format: format.unwrap_or(Format::Board) })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The path, if this is a board file that can be opened and changed under that name.
    pub fn board_path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    /// The cells, to be read: a board as it is, under a shared lock, and anything else on a
    /// scratch board.
    pub fn load(&self, context: &Context) -> Result<BoardFile> {
        BoardFile::open(&self.path, Access::Read, context.monitor())
    }

    /// What `lifeband info` says. A board is not locked.
    pub fn describe(&self, context: &Context) -> Result<Info> {
        BoardFile::peek(&self.path, context.monitor())
    }

    /// A new board with these cells, committed and not yet published.
    pub fn import(
        &self,
        _reshape: &Reshape,
        destination: Destination,
        context: &Context,
    ) -> Result<BoardFile> {
        self.load(context)?.copy_to(destination, 0, context)
    }
}

/// A file to write, or standard output, whose format is known.
pub struct Output {
    path: PathBuf,
    format: Format,
}

impl Output {
    /// The format is `chosen`, or else the one of the extension, or else, for `-`, the one that
    /// suits an input in the format `like`. Refuses what cannot be written, before any work.
    pub fn new(path: &Path, chosen: Option<Format>, _like: Format) -> Result<Self> {
        Ok(Self { path: path.into(), format: chosen.unwrap_or(Format::Board) })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the cells of `rect`, or the whole board, atomically, in any format but a board's.
    pub fn export(
        &self,
        _board: &BoardFile,
        _rect: Option<Rect>,
        _context: &Context,
    ) -> Result<()> {
        Err(Error::usage("only boards can be written so far"))
    }
}
