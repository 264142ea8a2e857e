//! An open board: where it comes from, what it is, and where its copies go.

use std::fmt;
use std::path::{Path, PathBuf};

use super::memory_board::MemoryBoard;
use super::step::Length;
use super::target::{Content, Target, TargetInput, changed_meanwhile};
use super::{InputFile, NewBoard, Options};
use crate::cells::{Bitmap, Orientation, Planes, Point, Rect};
use crate::context::{Context, Silent};
use crate::edit::{self, CellRows, PlaceMode};
use crate::error::{Cause, Error, Result};
use crate::files::{Storage, is_same_file, resolve_stdin};
use crate::formats::Format;
use crate::objects::settle::{self, Hints, SearchSettings, Settling};
use crate::store;
use crate::store::{Destination, Info, Snapshot, Store};

/// A board with the options and resources that the work on it uses. [`Board`](crate::Board) is its
/// public wrapper.
pub struct OpenBoard {
    file: OpenFile,
    origin: Option<InputOrigin>,
    pub options: Options,
    pub context: Context,
    /// What the last search for a period has learnt, which speeds up the next one.
    hints: Hints,
}

/// The input that a board's cells were read from.
#[derive(Clone)]
struct InputOrigin {
    /// The input's name in messages.
    name: PathBuf,
    /// The input's absolute path, which stays valid if the working directory changes.
    path: PathBuf,
    format: Format,
}

/// A board's file, which is either locked for writing or held at one commit for reading.
/// A board in memory can always be written.
enum OpenFile {
    Writable(Box<Store>),
    InMemory(Box<MemoryBoard>),
    ReadOnly(Box<Snapshot>),
}

impl OpenBoard {
    /// Creates a board file, and keeps it locked against other writers.
    pub fn create(path: &Path, board: &NewBoard, options: &Options) -> Result<Self> {
        let options = &options.for_input(path);
        let context = options.context()?;
        let target = Target::new(path, Content::Board, options)?;
        Ok(Self::writable(board.create(target, &context)?, options, context))
    }

    /// Creates a board that has no file.
    pub fn in_memory(board: &NewBoard, options: &Options) -> Result<Self> {
        let context = options.context()?;
        Ok(Self::of_memory(board.create_in_memory(&context)?, options, context))
    }

    /// Opens a board file to change it.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let options = &options.for_input(path);
        let context = options.context()?;
        Ok(Self::writable(Store::open(path, &context)?, options, context))
    }

    /// Opens the last commit of a board file, without keeping a job off it.
    pub fn watch(path: &Path, options: &Options) -> Result<Self> {
        let options = &options.for_input(path);
        let context = options.context()?;
        Ok(Self::read_only(Snapshot::open(path, context.monitor())?, options, context))
    }

    /// Describes the board.
    pub fn info(&self) -> Info {
        match &self.file {
            OpenFile::InMemory(board) => board.info(),
            _ => self.snapshot().info(),
        }
    }

    /// Returns the board's generation, which can be quicker to find than its [`info`](Self::info).
    pub fn generation(&self) -> u64 {
        match &self.file {
            OpenFile::InMemory(board) => board.generation(),
            _ => self.snapshot().facts().generation,
        }
    }

    /// Returns the name of the board's file, unless it has none.
    pub fn path(&self) -> Option<&Path> {
        let snapshot = self.last_commit();
        (!snapshot.storage().is_scratch()).then(|| snapshot.path())
    }

    /// Returns what messages call the board: its file, or the input that it was read from.
    pub fn name(&self) -> &Path {
        self.origin.as_ref().map_or(self.last_commit().path(), |origin| &origin.name)
    }

    /// Returns a hash of the board's size, rule, edge, generation and cells.
    pub fn fingerprint(&self) -> Result<u64> {
        store::fingerprint(self.snapshot(), &self.info(), None)
    }

    /// Returns a nameless copy, which is in memory if this board is.
    pub fn copy(&self) -> Result<Self> {
        let storage = self.last_commit().storage();
        let context = self.options.context()?;
        let is_in_memory = storage.is_scratch() && storage.is_in_memory();
        let destination = if is_in_memory { Destination::Memory } else { Destination::Scratch };
        let copy = edit::copy(self.snapshot(), destination, 0, &self.context)?;
        Ok(match self.file {
            OpenFile::InMemory(_) => Self::of_memory(copy, &self.options, context),
            _ => Self::writable(copy, &self.options, context),
        })
    }

    /// Writes the board in the format that `path` or `options` names.
    pub fn save(&self, path: &Path, options: &Options) -> Result<Info> {
        let mut target = Target::new(path, Content::Cells { like: Format::Board }, options)?;
        target.reserve(&[self])?;
        target.write_cells(self.snapshot(), None, &self.context.scratch_beside(path))?;
        Ok(self.info())
    }

    /// Wraps a board that can be changed.
    pub fn writable(store: Store, options: &Options, context: Context) -> Self {
        Self::new(OpenFile::Writable(Box::new(store)), options, context)
    }

    /// Wraps a board that has no file. Its cells take memory beyond the budget.
    fn of_memory(store: Store, options: &Options, context: Context) -> Self {
        Self::new(OpenFile::InMemory(Box::new(MemoryBoard::new(store))), options, context)
    }

    /// Wraps one commit of a board, which can only be read.
    pub fn read_only(snapshot: Snapshot, options: &Options, context: Context) -> Self {
        Self::new(OpenFile::ReadOnly(Box::new(snapshot)), options, context)
    }

    /// Wraps an open board file, with no record yet of an input that it came from.
    fn new(file: OpenFile, options: &Options, context: Context) -> Self {
        Self { file, origin: None, hints: Hints::default(), options: options.clone(), context }
    }

    /// Records that the board's cells were read from `input`.
    pub fn read_from(self, input: &InputFile) -> Self {
        let path = resolve_stdin(&input.path);
        let origin = InputOrigin {
            name: input.file.name().into(),
            path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
            format: input.format(),
        };
        Self { origin: Some(origin), ..self }
    }

    /// Returns the board's own file and the file that it was read from, which outputs must leave
    /// alone.
    pub fn inputs(&self) -> Vec<&Path> {
        let origin = self.origin.as_ref().map(|origin| origin.path.as_path());
        self.path().into_iter().chain(origin).collect()
    }

    /// Returns a read-only board at the same commit, which works under other options.
    #[cfg(feature = "viewer")]
    pub fn reopened(&self, options: &Options) -> Result<Self> {
        let options = &match self.inputs().first() {
            Some(input) => options.for_input(input),
            None => options.clone(),
        };
        let board = Self::read_only(self.snapshot().reopened(), options, options.context()?);
        Ok(Self { origin: self.origin.clone(), ..board })
    }

    /// Returns the format that the board's cells were read from.
    pub fn format(&self) -> Format {
        self.origin.as_ref().map_or(Format::Board, |origin| origin.format)
    }

    /// Returns the board as it is now, for reading.
    pub fn snapshot(&self) -> &Snapshot {
        match &self.file {
            OpenFile::InMemory(board) => board.snapshot(),
            _ => self.last_commit(),
        }
    }

    /// Returns the last commit, for its file, rule and grid. A small board in memory may have
    /// changed since, so take cells from [`snapshot`](Self::snapshot), which may have to copy them.
    pub fn last_commit(&self) -> &Snapshot {
        match &self.file {
            OpenFile::Writable(store) => store,
            OpenFile::InMemory(board) => board.last_commit(),
            OpenFile::ReadOnly(snapshot) => snapshot,
        }
    }

    /// Returns the store and the context with which to change the board. A read-only board is an
    /// error.
    pub fn store(&mut self) -> Result<(&mut Store, &Context)> {
        match &mut self.file {
            OpenFile::Writable(store) => Ok((store, &self.context)),
            OpenFile::InMemory(board) => Ok((board.store()?, &self.context)),
            OpenFile::ReadOnly(snapshot) => Err(Error::usage(format_args!(
                "{}: it was opened read-only",
                snapshot.path().display()
            ))
            .because(Cause::ReadOnly)),
        }
    }

    /// Returns the occupied cells of `rect`, which must lie on the board.
    pub fn read_rect(&self, rect: Rect) -> Result<Bitmap> {
        match &self.file {
            OpenFile::InMemory(board) => board.read_rect(rect),
            _ => self.snapshot().read_rect(rect),
        }
    }

    /// Returns every plane of `rect`, which must lie on the board.
    pub fn read_planes(&self, rect: Rect) -> Result<Planes> {
        match self.last_commit().grid().planes() {
            // The cells of a small board in memory are read where they are, with no snapshot.
            1 => Ok(Planes(vec![self.read_rect(rect)?])),
            _ => self.snapshot().read_planes(rect),
        }
    }

    /// Replaces `rect` with `cells`, as [`edit::overwrite`] does.
    pub fn overwrite(&mut self, rect: Rect, cells: CellRows) -> Result<()> {
        if let OpenFile::InMemory(board) = &mut self.file {
            return board.overwrite(rect, cells, &self.context);
        }
        let (store, context) = self.store()?;
        edit::overwrite(store, rect, cells, context)
    }

    /// Turns `pattern` and puts its top-left at `at`, as [`edit::place`] does.
    pub fn place(
        &mut self,
        pattern: &Snapshot,
        at: Point,
        orientation: Orientation,
        mode: PlaceMode,
    ) -> Result<()> {
        if let OpenFile::InMemory(board) = &mut self.file {
            return board.place(pattern, at, orientation, mode, &self.context);
        }
        let (store, context) = self.store()?;
        edit::place(store, pattern, at, orientation, mode, context)
    }

    /// Takes as much of a step of `length` as is quicker without the engine. Returns what is left
    /// for the engine, or `None` if nothing is.
    pub fn step_without_engine(&mut self, length: Length) -> Result<Option<Length>> {
        match &mut self.file {
            OpenFile::InMemory(board) => board.step(length, &self.context),
            _ => Ok(Some(length)),
        }
    }

    /// Returns a usage error that names the board and gives `reason`.
    pub fn refuse(&self, reason: impl fmt::Display) -> Error {
        Error::refusal(self.name(), reason)
    }

    /// Refuses to combine this board's cells with those of `other` if both have a B0 rule, and a
    /// live cell means the opposite on each.
    pub fn check_same_meaning(&self, other: &Self) -> Result<()> {
        let own = self.info();
        let others = other.info();
        if !own.is_opposite_to(&others) {
            return Ok(());
        }
        let name = self.name().display();
        if own.is_relative() && others.is_relative() {
            let [own_state, other_state] =
                if own.holds_complement() { ["alive", "dead"] } else { ["dead", "alive"] };
            return Err(other.refuse(format_args!(
                "under the B0 rule {}, its background at generation {} is {other_state}, but that \
                 of {name} at generation {} is {own_state}",
                others.rule, others.generation, own.generation
            )));
        }
        let describe = |info: Info| {
            if info.is_relative() {
                "the cells that differ from a live background"
            } else {
                "the true cells"
            }
        };
        let reason = format!(
            "under the B0 rule {} it holds {}, but {name} holds {}",
            others.rule,
            describe(others),
            describe(own)
        );
        Err(other.refuse(reason).because(Cause::B0UnlikeGolly))
    }

    /// Returns the cells to look at: `rect` if it suits this board, or else all of them.
    pub fn chosen_area(&self, rect: Option<Rect>) -> Result<Rect> {
        store::chosen_area(self.snapshot(), self.name(), rect, self.context.monitor())
    }

    /// Steps until the board repeats. A search that succeeds leaves hints for the next one.
    pub fn settle(&mut self, settings: SearchSettings) -> Result<Option<Settling>> {
        self.last_commit().header().rule.require_two_state_table(self.name(), "settling")?;
        if !self.options.force {
            super::experiment::check_is_same(self.last_commit(), None)?;
        }
        if let OpenFile::InMemory(board) = &mut self.file
            && let Some(settling) = board.settle(settings.max, &self.context)?
        {
            return Ok(settling);
        }
        let mut hints = std::mem::take(&mut self.hints);
        let (store, context) = self.store()?;
        let settling = settle::settle(store, settings, &mut hints, context)?;
        self.hints = hints;
        Ok(settling)
    }
}

impl TargetInput for OpenBoard {
    /// Returns the files that an output must not replace: the board's own, and its input's.
    fn paths(&self) -> Vec<&Path> {
        self.inputs()
    }

    /// Fails if the `locked` file is this board's own, and its cells have changed since the board
    /// was opened. A board that is open only for reading takes no lock, so another job may have
    /// committed to it.
    fn check_is_current(&self, locked: &Storage) -> Result<()> {
        let Some(own_path) = self.path() else { return Ok(()) };
        if !is_same_file(own_path, locked.path()) {
            return Ok(());
        }
        let latest = Snapshot::open(own_path, &Silent)?;
        if store::fingerprint(&latest, &latest.info(), None)? != self.fingerprint()? {
            return Err(changed_meanwhile(own_path));
        }
        Ok(())
    }
}

impl fmt::Debug for OpenBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Board")
            .field("path", &self.last_commit().path())
            .field("info", &self.info())
            .finish()
    }
}
