//! An open board: where it comes from, what it is, and where its copies go.

use std::fmt;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use super::protect::{FileKind, Reservation, changed_meanwhile};
use super::{Input, NewBoard, Options};
use crate::cells::Rect;
use crate::context::{Context, Silent};
use crate::edit;
use crate::error::{Cause, Error, Result};
use crate::files::{is_same_file, resolve_stdin};
use crate::formats::Format;
use crate::objects::settle::Hints;
use crate::store;
use crate::store::{Destination, Info, Snapshot, Store};

/// An open board, in a file or without a name. Every change to it is a commit: it happens whole or
/// not at all.
///
/// | From | Can change | Until it is dropped |
/// |---|---|---|
/// | [`create`](Self::create), [`open`](Self::open) | yes | other writers are locked out |
/// | [`open_read_only`](Self::open_read_only) | no | writers are locked out |
/// | [`watch`](Self::watch), [`load`](Self::load) | no | it stays one commit, while a job goes on |
/// | [`in_memory`](Self::in_memory), [`import`](Self::import), [`copy`](Self::copy) | yes | it exists, for this process alone |
///
/// Cells are read through memory maps. If a program that ignores the lock truncates the file in
/// the middle of a read, the process gets SIGBUS.
///
/// # Rectangles
///
/// A census, a density map, a picture and a drawing are of a rectangle, or else of the whole board.
/// Along an axis that has no end, the whole is as far as there are live cells. A rectangle may
/// cross a seam, but not so far that it shows a cell twice. One that reaches past a dead edge gets
/// a [warning](Options::on_warning), and one that misses the board is an error.
pub struct Board {
    file: OpenFile,
    origin: Option<Origin>,
    pub(super) options: Options,
    pub(crate) context: Context,
    pub(super) hints: Hints,
}

/// The input that a board's cells were read from.
#[derive(Clone)]
struct Origin {
    /// What messages call it.
    name: PathBuf,
    /// Leads to it from any working directory.
    path: PathBuf,
    format: Format,
}

enum OpenFile {
    Writable(Box<Store>),
    ReadOnly(Box<Snapshot>),
}

impl Board {
    /// Creates a board file, whole or not at all. It replaces none unless [forced](Options::force).
    pub fn create(path: impl AsRef<Path>, board: &NewBoard, options: &Options) -> Result<Self> {
        let options = &options.for_input(path.as_ref());
        let context = options.context()?;
        Ok(Self::writable(board.create(path.as_ref(), options, &context)?, options, context))
    }

    /// Creates a board that has no file. Its cells take memory beyond the budget, which is for the
    /// work on them. On systems other than Linux they go to the scratch directory.
    pub fn in_memory(board: &NewBoard, options: &Options) -> Result<Self> {
        let context = options.context()?;
        Ok(Self::writable(board.create_in_memory(&context)?, options, context))
    }

    /// Opens a board to step or change it.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let options = &options.for_input(path.as_ref());
        let context = options.context()?;
        Ok(Self::writable(Store::open(path.as_ref(), &context)?, options, context))
    }

    /// Opens a board only to read it, and keeps writers out.
    pub fn open_read_only(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let options = &options.for_input(path.as_ref());
        let context = options.context()?;
        let snapshot = Snapshot::open_locked(path.as_ref(), context.monitor())?;
        Ok(Self::read_only(snapshot, options, context))
    }

    /// Opens a board's last commit, whether or not a job is at work on it. That job goes on, and
    /// leaves this commit alone. To see a later one, watch again.
    pub fn watch(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let options = &options.for_input(path.as_ref());
        let context = options.context()?;
        Ok(Self::read_only(Snapshot::open(path.as_ref(), context.monitor())?, options, context))
    }

    /// Copies a file of any format, or standard input for `-`, to a nameless board in the scratch
    /// directory.
    pub fn import(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.import()
    }

    /// Opens a file of any format only to read it. A board is [watched](Self::watch), so that is
    /// instant, and anything else is [imported](Self::import).
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.load()
    }

    /// Its size, rule, generation and population.
    pub fn info(&self) -> Info {
        self.snapshot().info()
    }

    /// The name of its file, unless it has none.
    pub fn path(&self) -> Option<&Path> {
        let snapshot = self.snapshot();
        (!snapshot.storage().is_scratch()).then(|| snapshot.path())
    }

    /// What to call it in a message: its file, or the input that it was read from.
    pub fn name(&self) -> &Path {
        self.origin.as_ref().map_or(self.snapshot().path(), |origin| &origin.name)
    }

    /// A hash of its size, rule, edge, generation and cells, made from its blocks' checksums. It
    /// tells whether a change that failed was committed all the same. Compare it only for one file,
    /// and within one version of lifeband.
    pub fn fingerprint(&self) -> Result<u64> {
        store::fingerprint(self.snapshot(), &self.info())
    }

    /// A nameless copy that can be changed. It is in memory if this board is, and otherwise in the
    /// scratch directory.
    pub fn copy(&self) -> Result<Self> {
        let (storage, context) = (self.snapshot().storage(), self.options.context()?);
        let is_in_memory = storage.is_scratch() && storage.is_in_memory();
        let destination = if is_in_memory { Destination::Memory } else { Destination::Scratch };
        let copy = edit::copy(self.snapshot(), destination, 0, &self.context)?;
        Ok(Self::writable(copy, &self.options, context))
    }

    /// Writes it in the format that the extension names, and describes what it wrote. The file
    /// appears whole or not at all. Unless [forced](Options::force), it replaces only a file of the
    /// same format, and never a board or the file that this board was read from.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Info> {
        self.save_under(path.as_ref(), &self.options)
    }

    /// Like [`save`](Self::save), but [forced](Options::force) for this one file.
    pub fn save_by_force(&self, path: impl AsRef<Path>) -> Result<Info> {
        self.save_under(path.as_ref(), &self.options.clone().force(true))
    }

    fn save_under(&self, path: &Path, options: &Options) -> Result<Info> {
        let output = options.output(path, Format::Board)?;
        let reservation = self.reserve_output(path, output.format(), options)?;
        let context = &self.context.scratch_beside(path);
        if output.format() == Format::Board {
            edit::copy(self.snapshot(), reservation.destination(), 0, context)?.publish()?;
        } else {
            output.replacing(reservation.replace()).export(self.snapshot(), None, context)?;
        }
        Ok(self.info())
    }

    /// Checks every checksum. Each damaged rectangle is a [warning](Options::on_warning), and any
    /// damage is an error.
    pub fn verify(&self) -> Result<()> {
        self.verify_with(drop)
    }

    /// Like [`verify`](Self::verify), and `damaged` hears each damaged rectangle.
    pub fn verify_with(&self, damaged: impl FnMut(Rect)) -> Result<()> {
        store::verify(self.snapshot(), &self.context, damaged)
    }

    pub(super) fn writable(store: Store, options: &Options, context: Context) -> Self {
        Self::new(OpenFile::Writable(Box::new(store)), options, context)
    }

    pub(super) fn read_only(snapshot: Snapshot, options: &Options, context: Context) -> Self {
        Self::new(OpenFile::ReadOnly(Box::new(snapshot)), options, context)
    }

    fn new(file: OpenFile, options: &Options, context: Context) -> Self {
        Self { file, origin: None, hints: Hints::default(), options: options.clone(), context }
    }

    pub(super) fn read_from(self, input: &Input) -> Self {
        let path = resolve_stdin(&input.path);
        let origin = Origin {
            name: input.file.name().into(),
            path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
            format: input.format(),
        };
        Self { origin: Some(origin), ..self }
    }

    /// Its own file and the one that it was read from, which outputs must leave alone.
    pub(super) fn inputs(&self) -> Vec<&Path> {
        let origin = self.origin.as_ref().map(|origin| origin.path.as_path());
        self.path().into_iter().chain(origin).collect()
    }

    /// Reserves `path` for an output that is made from this board. It refuses to replace a protected
    /// file, or the board's own file once another job has changed that.
    pub(super) fn reserve_output(
        &self,
        path: &Path,
        format: Format,
        options: &Options,
    ) -> Result<Reservation> {
        let kind = FileKind::Format(format);
        let reservation = Reservation::new(path, kind, &self.inputs(), options)?;
        self.check_is_current(&reservation)?;
        Ok(reservation)
    }

    /// A watched board takes no lock. So before an output replaces its file, this makes sure that
    /// the file holds no later work, which would be lost.
    pub(super) fn check_is_current(&self, reservation: &Reservation) -> Result<()> {
        let (Some(locked), Some(own_path)) = (reservation.locked_input(), self.path()) else {
            return Ok(());
        };
        if !is_same_file(own_path, locked.path()) {
            return Ok(());
        }
        let latest = Snapshot::open(own_path, &Silent)?;
        if store::fingerprint(&latest, &latest.info())? != self.fingerprint()? {
            return Err(changed_meanwhile(own_path));
        }
        Ok(())
    }

    /// The same commit of a board that is only read, under other options.
    #[cfg(feature = "viewer")]
    pub(crate) fn reopened(&self, options: &Options) -> Result<Self> {
        let options = &match self.inputs().first() {
            Some(input) => options.for_input(input),
            None => options.clone(),
        };
        let board = Self::read_only(self.snapshot().reopened(), options, options.context()?);
        Ok(Self { origin: self.origin.clone(), ..board })
    }

    /// The format that its cells came in.
    pub(super) fn format(&self) -> Format {
        self.origin.as_ref().map_or(Format::Board, |origin| origin.format)
    }

    /// Its last commit.
    pub(crate) fn snapshot(&self) -> &Snapshot {
        match &self.file {
            OpenFile::Writable(store) => store,
            OpenFile::ReadOnly(snapshot) => snapshot,
        }
    }

    /// What it takes to change the board, if that is allowed.
    pub(super) fn store(&mut self) -> Result<(&mut Store, &Context)> {
        match &mut self.file {
            OpenFile::Writable(store) => Ok((store, &self.context)),
            OpenFile::ReadOnly(snapshot) => Err(Error::usage(format_args!(
                "{}: it was opened read-only",
                snapshot.path().display()
            ))
            .because(Cause::ReadOnly)),
        }
    }

    pub(crate) fn refuse(&self, cause: impl fmt::Display) -> Error {
        Error::refusal(self.name(), cause)
    }
}

/// The file that holds its cells and its locks. A forked child that leaves the board to its parent
/// can close its copy of this, so that the locks do not outlast a parent that is killed.
impl AsFd for Board {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.snapshot().storage().file().as_fd()
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Board")
            .field("path", &self.snapshot().path())
            .field("info", &self.info())
            .finish()
    }
}
