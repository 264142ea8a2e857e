//! The library's public face: create, open, step, read and convert. It is a promise, so it is small.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::board::{Destination, Header, Info, Snapshot, Soup, Store};
use crate::context::{Context, Monitor, Silent};
use crate::engine::{self, Request};
use crate::error::{Error, Result};
use crate::files::{Replace, human_bytes};
use crate::formats::{self, Input, Output, Reshape};
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::Rule;
use crate::space;
use crate::surface::Joining;

/// What the work on a board may use. The defaults are those of the command line.
#[derive(Clone, Default)]
pub struct Options {
    memory: Option<u64>,
    threads: Option<usize>,
    scratch_dir: Option<PathBuf>,
    monitor: Option<Arc<dyn Monitor>>,
}

impl Options {
    /// The memory budget in bytes, at least 16 MiB.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The most threads to use.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Where temporary files go.
    #[must_use]
    pub fn scratch_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { scratch_dir: Some(directory.into()), ..self }
    }

    /// Hears what the command line would warn of, such as a format that drops the rule.
    #[must_use]
    pub fn on_warning(self, hear: impl Fn(&str) + Send + Sync + 'static) -> Self {
        struct Listener<F>(F);

        impl<F: Fn(&str) + Send + Sync> Monitor for Listener<F> {
            fn warn(&self, message: &str) {
                self.0(message);
            }
        }

        Self { monitor: Some(Arc::new(Listener(hear))), ..self }
    }

    fn context(&self) -> Result<Context> {
        let monitor = self.monitor.clone().unwrap_or_else(|| Arc::new(Silent));
        Context::new(self.memory, self.threads, self.scratch_dir.clone(), monitor)
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { memory, threads, scratch_dir, .. } = self;
        f.debug_struct("Options")
            .field("memory", memory)
            .field("threads", threads)
            .field("scratch_dir", scratch_dir)
            .finish_non_exhaustive()
    }
}

/// A board to [create](Board::create).
#[derive(Clone, Copy, Debug)]
pub struct NewBoard {
    size: Size,
    rule: Rule,
    joining: Joining,
    density: f64,
    seed: u64,
}

impl NewBoard {
    /// An empty Life board with dead edges.
    pub fn new(size: Size) -> Self {
        Self { size, rule: Rule::LIFE, joining: Edge::Dead.into(), density: 0.0, seed: 0 }
    }

    /// With another rule.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// With another edge.
    #[must_use]
    pub fn edge(self, edge: Edge) -> Self {
        self.joining(edge.into())
    }

    pub(crate) fn joining(self, joining: Joining) -> Self {
        Self { joining, ..self }
    }

    /// With each cell alive at random. The same size, density and seed always give the same cells.
    #[must_use]
    pub fn soup(self, density: f64, seed: u64) -> Self {
        Self { density, seed, ..self }
    }

    pub(crate) fn create(&self, path: &Path, replace: Replace, context: &Context) -> Result<Store> {
        let (header, soup) = self.check(path)?;
        let destination = Destination::Named(path, replace);
        let mut board = soup.create_board(destination, header, self.area(), context)?;
        let live_bytes = space::to_copy(&board, self.area())?;
        board.publish()?;

        // The file must in the end hold two generations, and already holds this one.
        let next_bytes = space::to_step(live_bytes, self.size, self.rule);
        let needed = next_bytes.saturating_mul(2).saturating_sub(live_bytes);
        if board.storage().require_space(needed).is_err() {
            let (path, needed) = (path.display(), human_bytes(needed));
            context.monitor().warn(&format!(
                "{path}: there is room for the board, but not for the {needed} more that stepping \
                 it takes"
            ));
        }
        Ok(board)
    }

    /// Writes the cells in a format that is not a board's, and describes what it wrote.
    pub(crate) fn export(&self, output: &Output, context: &Context) -> Result<Info> {
        let (header, soup) = self.check(output.path())?;
        output.require_space(self.size, 0, context)?;
        let board = soup.create_board(Destination::Scratch, header, self.area(), context)?;
        output.export(&board, Some(self.area()), context)?;
        let info = board.info();
        Ok(if output.lists_live_cells() { info } else { Info { size: self.size, ..info } })
    }

    fn check(&self, path: &Path) -> Result<(Header, Soup)> {
        if !self.area().is_in_range() {
            return Err(Error::usage(format_args!(
                "{}: a board of {} is too large: the limit of a side is 2^60",
                path.display(),
                self.size
            )));
        }
        let header = Header::standard(self.size, self.rule, self.joining)
            .map_err(|cause| Error::usage(format_args!("{}: {cause}", path.display())))?;
        Ok((header, Soup::new(self.density, self.seed)?))
    }

    fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }
}

/// An open board file. It stays locked until this is dropped: against every other job if it can be
/// stepped, and against writers if it is read-only.
///
/// Cells are read through memory maps. If a program that ignores the lock truncates the file in
/// the middle of a read, the process gets SIGBUS.
pub struct Board {
    file: OpenFile,
    context: Context,
}

enum OpenFile {
    Writable(Box<Store>),
    ReadOnly(Box<Snapshot>),
}

impl Deref for OpenFile {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        match self {
            Self::Writable(store) => store,
            Self::ReadOnly(snapshot) => snapshot,
        }
    }
}

impl Board {
    /// Creates a board file, whole or not at all. It never replaces one.
    pub fn create(path: impl AsRef<Path>, board: &NewBoard, options: &Options) -> Result<Self> {
        let context = options.context()?;
        let store = board.create(path.as_ref(), Replace::Never, &context)?;
        Ok(Self { file: OpenFile::Writable(Box::new(store)), context })
    }

    /// Opens a board to step it.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let context = options.context()?;
        Ok(Self {
            file: OpenFile::Writable(Box::new(Store::open(path.as_ref(), &context)?)),
            context,
        })
    }

    /// Opens a board only to read it.
    pub fn open_read_only(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let context = options.context()?;
        let snapshot = Snapshot::open_locked(path.as_ref(), context.monitor())?;
        Ok(Self { file: OpenFile::ReadOnly(Box::new(snapshot)), context })
    }

    /// Its size, rule, generation and population.
    pub fn info(&self) -> Info {
        self.file.info()
    }

    /// Advances by `generations`, committing every minute and at the end. After an error or a
    /// crash the file is its last commit; open it again to go on.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_to(engine::generation_after(
            self.file.path(),
            self.info().generation,
            generations,
        )?)
    }

    /// Advances to `generation`, which makes it safe to retry. A board past it is an error.
    pub fn step_to(&mut self, generation: u64) -> Result<()> {
        let OpenFile::Writable(store) = &mut self.file else {
            return Err(self.refuse("it was opened read-only"));
        };
        engine::run(store, Request::to(generation)?, &self.context).map(drop)
    }

    /// The cells of a rectangle as `rows[y][x]`, each 0 or 1. It must lie on the board, and fit in
    /// the memory budget at a byte per cell.
    pub fn read(&self, rect: Rect) -> Result<Vec<Vec<u8>>> {
        let grid = self.file.grid();
        if !rect.is_in_range() || !grid.extent().contains(rect) {
            return Err(self.refuse(format_args!("rectangle {rect} is not on the board")));
        }
        let row_bytes = rect.width + rect.width / 8 + 64;
        if row_bytes.saturating_mul(rect.height) > self.context.memory() {
            return Err(
                self.refuse(format_args!("rectangle {rect} does not fit in the memory budget"))
            );
        }
        let cells = self.file.read_rect(rect)?;
        let row = |y| (0..rect.width as usize).map(|x| u8::from(cells.get(x, y))).collect();
        Ok((0..rect.height as usize).map(row).collect())
    }

    /// Checks every checksum. Each damaged rectangle is a [warning](Options::on_warning), and any
    /// damage is an error.
    pub fn verify(&self) -> Result<()> {
        self.file.verify(&self.context, drop)
    }

    fn refuse(&self, cause: impl fmt::Display) -> Error {
        Error::usage(format_args!("{}: {cause}", self.file.path().display()))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Board")
            .field("path", &self.file.path())
            .field("info", &self.info())
            .finish()
    }
}

/// Converts a file, as `lifeband convert INPUT OUTPUT` does, and describes what it wrote.
///
/// The input's format is told by its content and the output's by its extension. The output appears
/// whole or not at all, and never replaces a board or the input.
pub fn convert(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Info> {
    let (from, to, context) = (input.as_ref(), output.as_ref(), options.context()?);
    let input = Input::open(from, None, &context)?;
    let output = Output::new(to, None, input.format())?;
    crate::board::protect_from(to, &[from])?;
    formats::convert(&input, &output, &Reshape::default(), Replace::Never, &context)
}
