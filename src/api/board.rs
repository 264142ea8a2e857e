//! An open board, and all that a program can do with one.

use std::fmt;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use super::{Cells, Comparison, Difference, Input, StateMatrix, Step};
use crate::cells::{Point, Rect, Size, Turn};
use crate::edit::PlaceMode;
use crate::error::Result;
use crate::jobs::estimate::Estimate;
use crate::jobs::step::{Length, Stepped};
use crate::jobs::{self, DensityMap, Layout, NewBoard, OpenBoard, Options, Picture};
use crate::objects::census::{Census, Found};
use crate::objects::settle::{SearchSettings, Settling};
use crate::render::{Drawing, DrawingStyle};
use crate::store::{self, Info, Snapshot};

/// An open board, in a file or without a name. Every change to it is a commit: it happens whole or
/// not at all.
///
/// | From | Can change | Until it is dropped |
/// |---|---|---|
/// | [`create`](Self::create), [`open`](Self::open) | yes | other writers are locked out |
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
///
/// # States
///
/// [`state`](Self::state), [`set_state`](Self::set_state), [`read_states`](Self::read_states) and
/// [`write_states`](Self::write_states) work under every rule. The calls that give a bit for each
/// cell, [`get`](Self::get) and [`read_packed`](Self::read_packed), refuse a board whose rule has
/// more than two states, since writing those bits back would lose the others. [`set`](Self::set)
/// and [`write`](Self::write) put states 0 and 1 on any board.
pub struct Board {
    pub(crate) open: OpenBoard,
}

impl Board {
    /// Creates a board file, whole or not at all. An existing file is not replaced unless the
    /// options [force](Options::force) it.
    pub fn create(path: impl AsRef<Path>, board: &NewBoard, options: &Options) -> Result<Self> {
        OpenBoard::create(path.as_ref(), board, options).map(Self::new)
    }

    /// Creates a board that has no file. The board's cells take memory beyond the budget, which
    /// covers only the work on them. On systems other than Linux the cells go to the scratch
    /// directory.
    ///
    /// A board of up to about 2850 by 2850 cells, with dead edges, as a torus or on the infinite
    /// plane, keeps its cells ready between calls if its rule has two states and range 1. That
    /// takes up to 8 MiB more, and makes short [steps](Self::step) and the reading and writing of
    /// cells far quicker.
    pub fn in_memory(board: &NewBoard, options: &Options) -> Result<Self> {
        OpenBoard::in_memory(board, options).map(Self::new)
    }

    /// Opens a board to step or change it.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        OpenBoard::open(path.as_ref(), options).map(Self::new)
    }

    /// Opens a board's last commit for reading, whether or not a job is at work on the board. That
    /// job goes on, and leaves this commit alone. To see a later commit, watch the board again.
    pub fn watch(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        OpenBoard::watch(path.as_ref(), options).map(Self::new)
    }

    /// Copies a file of any format, or standard input for `-`, to a nameless board in the scratch
    /// directory.
    pub fn import(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.read_once().import()
    }

    /// Opens a file of any format for reading only. A board file is [watched](Self::watch), which
    /// is instant, and any other file is [imported](Self::import).
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.read_once().load()
    }

    /// Returns the board's size, rule, generation and population.
    pub fn info(&self) -> Info {
        self.open.info()
    }

    /// Returns the board's generation. Between the steps of a small board in memory this is quicker
    /// than [`info`](Self::info), which counts the live cells.
    pub fn generation(&self) -> u64 {
        self.open.generation()
    }

    /// Returns the name of the board's file, or `None` for a nameless board.
    pub fn path(&self) -> Option<&Path> {
        self.open.path()
    }

    /// Returns what to call the board in a message: its file, or the input that it was read from.
    pub fn name(&self) -> &Path {
        self.open.name()
    }

    /// Returns a hash of the board's size, rule, edge, generation and cells, made from the
    /// checksums of its blocks. The hash tells whether a change that failed was committed all the
    /// same. Compare hashes only for one file, and within one version of lifeband.
    pub fn fingerprint(&self) -> Result<u64> {
        self.open.fingerprint()
    }

    /// Returns a nameless copy that can be changed. The copy is in memory if this board is, and
    /// otherwise in the scratch directory.
    pub fn copy(&self) -> Result<Self> {
        self.open.copy().map(Self::new)
    }

    /// Writes the board in the format that the extension names, and describes what it wrote. The
    /// file appears whole or not at all. Unless [forced](Options::force), it replaces only a file
    /// of the same format, and never a board or the file that this board was read from.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Info> {
        self.open.save(path.as_ref(), &self.open.options)
    }

    /// Writes the board as [`save`](Self::save) does, but may replace any file at `path`, as if
    /// [`Options::force`] were set for this call only.
    pub fn save_by_force(&self, path: impl AsRef<Path>) -> Result<Info> {
        self.open.save(path.as_ref(), &self.open.options.clone().force(true))
    }

    /// Checks every checksum of the board, and fails if any is wrong. Each damaged rectangle is
    /// passed to `damaged`, and is also reported as a [warning](Options::on_warning).
    pub fn verify_with(&self, damaged: impl FnMut(Rect)) -> Result<()> {
        store::verify(self.snapshot(), &self.open.context, damaged)
    }

    /// Returns whether a cell is alive. A cell that is not on the board is an error, and so is a
    /// board with [more than two states](Self#states).
    pub fn get(&self, cell: Point) -> Result<bool> {
        jobs::cells::get(&self.open, cell)
    }

    /// Makes a cell alive or dead, in a commit that rewrites one block. The other blocks that are
    /// asleep stay so, which keeps the next step cheap too. For many cells, use
    /// [`write`](Self::write).
    pub fn set(&mut self, cell: Point, alive: bool) -> Result<()> {
        jobs::cells::set(&mut self.open, cell, alive)
    }

    /// Returns the cells of a rectangle, at a bit each. The rectangle must lie on the board, and
    /// its cells must fit in the memory budget. A board with [more than two states](Self#states) is
    /// an error.
    pub fn read_packed(&self, rect: Rect) -> Result<Cells> {
        Ok(Cells::from_bitmap(rect.size(), jobs::cells::read_packed(&self.open, rect)?))
    }

    /// Replaces the rectangle whose top-left is `at` with `cells`, dead ones too, in one commit.
    /// The rectangle must lie on the board.
    ///
    /// ```
    /// use lifeband::{Board, Cells, NewBoard, Options, Point, Rect, Size};
    ///
    /// let mut board = Board::in_memory(&NewBoard::new(Size::new(5, 5)), &Options::default())?;
    /// board.write(Point::new(1, 2), &Cells::from_rows(&[[1, 1, 1]])?)?;
    /// board.step(1)?;
    /// assert_eq!(board.read_packed(Rect::new(2, 1, 1, 3))?, Cells::from_rows(&[[1], [1], [1]])?);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn write(&mut self, at: Point, cells: &Cells) -> Result<()> {
        jobs::cells::write(&mut self.open, Rect::at(at, cells.size()), cells.packed())
    }

    /// Returns the state of a cell: 0 if it is dead, 1 if it is alive, and more if it is dying. A
    /// cell that is not on the board is an error.
    pub fn state(&self, cell: Point) -> Result<u8> {
        jobs::cells::state(&self.open, cell)
    }

    /// Gives a cell a state, in a commit that rewrites one block. A state that the board's rule
    /// lacks is an error. For many cells, use [`write_states`](Self::write_states).
    pub fn set_state(&mut self, cell: Point, state: u8) -> Result<()> {
        jobs::cells::set_state(&mut self.open, cell, state)
    }

    /// Returns the states of a rectangle, at a byte each. The rectangle must lie on the board, and
    /// its bytes must fit in the memory budget.
    pub fn read_states(&self, rect: Rect) -> Result<StateMatrix> {
        StateMatrix::from_bytes(rect.size(), jobs::cells::read_states(&self.open, rect)?)
    }

    /// Replaces the rectangle whose top-left is `at` with `states`, in one commit. The rectangle
    /// must lie on the board. A state that the board's rule lacks is an error, and changes nothing.
    ///
    /// ```
    /// use lifeband::{Board, NewBoard, Options, Point, Rect, Size, StateMatrix};
    ///
    /// let brians_brain = NewBoard::new(Size::new(8, 4)).rule("/2/3".parse()?);
    /// let mut board = Board::in_memory(&brians_brain, &Options::default())?;
    /// let ship = StateMatrix::from_rows(&[[2, 1], [2, 1]])?;
    /// board.write_states(Point::new(0, 1), &ship)?;
    /// board.step(3)?;
    /// assert_eq!(board.read_states(Rect::new(3, 1, 2, 2))?, ship);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn write_states(&mut self, at: Point, states: &StateMatrix) -> Result<()> {
        jobs::cells::write_states(&mut self.open, Rect::at(at, states.size()), states.bytes())
    }

    /// Opens a pattern to [place](Self::place_turned). This works like [`load`](Self::load), except
    /// that a pattern that is drawn with a dead border keeps that border, and so has sides.
    pub fn load_pattern(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.read_once().load_pattern()
    }

    /// Puts the top-left of `pattern` at `at`, in one commit that rewrites only the blocks under
    /// it. The pattern first takes each of `turns` in order, and it is the turned pattern that is
    /// placed.
    ///
    /// The top-left is that of the whole pattern where it has sides, and of its live cells where it
    /// has none; [`load_pattern`](Self::load_pattern) keeps the dead border of a pattern file. The
    /// pattern goes on across a seam. One that has live cells past a dead edge, or that would
    /// overlap itself, is an error and changes nothing. So is one with a cell in a state that the
    /// board's rule lacks. The board keeps its rule and generation.
    ///
    /// ```
    /// use lifeband::{Board, Edge, NewBoard, Options, PlaceMode, Point, Size};
    ///
    /// let options = Options::default();
    /// let square = Board::in_memory(&NewBoard::new(Size::new(2, 2)).soup(1.0, 0), &options)?;
    /// let torus = NewBoard::new(Size::new(100, 100)).edge(Edge::Torus);
    /// let mut board = Board::in_memory(&torus, &options)?;
    ///
    /// board.place_turned(&square, &[], Point::new(-1, -1), PlaceMode::Or)?;
    /// board.place_turned(&square, &[], Point::new(0, 0), PlaceMode::Xor)?;
    /// assert_eq!(board.info().population, 6);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn place_turned(
        &mut self,
        pattern: &Self,
        turns: &[Turn],
        at: Point,
        mode: PlaceMode,
    ) -> Result<()> {
        jobs::place::place_turned(&mut self.open, &pattern.open, turns, at, mode)
    }

    /// Counts the still lifes, oscillators and spaceships in a [rectangle](Self#rectangles), or on
    /// the whole board.
    ///
    /// An object counts if its first cell in reading order lies in the rectangle, so the counts of
    /// adjoining rectangles add up. Close neighbours that do not need each other count separately,
    /// and parts that ever interact are one object in every phase.
    /// A B0 rule is an error, since nothing stands alone where empty space comes alive. So is a
    /// rule with more than two states or a range above 1.
    ///
    /// ```
    /// use lifeband::{Board, Options};
    ///
    /// let mut board = Board::import("data/acorn.rle", &Options::default())?;
    /// board.step(5206)?;
    /// let census = board.census(None)?;
    /// let gliders = census.objects.iter().find(|object| object.name == Some("glider"));
    /// assert_eq!(gliders.map(|object| object.count), Some(13));
    /// assert_eq!(census.cells.in_objects, 633);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn census(&self, rect: Option<Rect>) -> Result<Census> {
        jobs::inspect::census::census(&self.open, rect)
    }

    /// Takes a [census](Self::census), and returns the first `limit` places of one kind of object.
    ///
    /// `object` is a name that a census gives, or the apgcode of any phase in any orientation. A
    /// code that is not one object under the board's rule is an error. Each place takes 32 bytes,
    /// and the call fails if the places to be returned need more than about a third of the memory
    /// budget. Up to 131,072 places always fit.
    ///
    /// ```
    /// use lifeband::{Board, Options};
    ///
    /// let mut board = Board::import("data/acorn.rle", &Options::default())?;
    /// board.step(5206)?;
    /// let gliders = board.find("glider", None, 5)?;
    /// assert_eq!((gliders.code.as_str(), gliders.count), ("xq4_153", 13));
    /// assert_eq!(gliders.places.len(), 5);
    /// assert!(gliders.places.iter().all(|place| (place.width, place.height) == (3, 3)));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn find(&self, object: &str, rect: Option<Rect>, limit: usize) -> Result<Found> {
        jobs::inspect::census::find(&self.open, object, rect, limit)
    }

    /// Counts the live cells in each square of `cell` by `cell`, in a [rectangle](Self#rectangles)
    /// or on the whole board.
    ///
    /// The squares start at the top-left, so those on the right and at the bottom may be cut short.
    /// An empty plane is one dead cell. The map must fit in half of the memory budget, at 8 bytes
    /// for a square; [`save_density`](Self::save_density) needs no such room.
    ///
    /// ```
    /// use lifeband::{Board, NewBoard, Options, Size};
    ///
    /// let full = NewBoard::new(Size::new(25, 20)).soup(1.0, 0);
    /// let map = Board::in_memory(&full, &Options::default())?.density(None, 10)?;
    /// assert_eq!(map.size(), Size::new(3, 2));
    /// assert_eq!(map.counts(), [100, 100, 50, 100, 100, 50]);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn density(&self, rect: Option<Rect>, cell: u64) -> Result<DensityMap> {
        jobs::inspect::density::density(&self.open, rect, cell)
    }

    /// Writes the map of [`density`](Self::density) to a file, within the memory budget for up to
    /// 2^36 squares.
    ///
    /// The name, or [`Options::output_format`](Options::output_format), chooses `.npy` of
    /// `uint64` or `.csv`; a further extension such as `.gz` compresses it. `-` is standard output,
    /// by default as CSV. The file appears whole or not at all, and replaces only one of the same
    /// format unless it is [forced](Options::force).
    ///
    /// ```
    /// use lifeband::{Board, Options};
    ///
    /// # let directory = tempfile::tempdir().unwrap();
    /// # let path = directory.path().join("map.csv");
    /// Board::load("data/glider.rle", &Options::default())?.save_density(&path, None, 2)?;
    /// assert_eq!(std::fs::read_to_string(&path).unwrap(), "1,1\n2,1\n");
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn save_density(
        &self,
        path: impl AsRef<Path>,
        rect: Option<Rect>,
        cell: u64,
    ) -> Result<Layout> {
        jobs::inspect::density::save_density(&self.open, path.as_ref(), rect, cell)
    }

    /// Draws a [rectangle](Self#rectangles), or the whole board, for a terminal: cell for cell if
    /// that fits in `room`, and otherwise shaded by density. An empty plane has nothing to draw.
    ///
    /// `room` is in characters and lines, of which at most 1000 by 500 are used.
    ///
    /// ```
    /// use lifeband::{Board, DrawingStyle, Options, Size};
    ///
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let drawing = glider.drawing(None, Size::new(80, 24), DrawingStyle::Ascii)?.unwrap();
    /// assert_eq!(drawing.lines, [".O.", "..O", "OOO"]);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn drawing(
        &self,
        rect: Option<Rect>,
        room: Size,
        style: DrawingStyle,
    ) -> Result<Option<Drawing>> {
        jobs::inspect::drawing::drawing(&self.open, rect, room, style)
    }

    /// Draws the board, and returns the bytes of a PNG. The bytes must fit in the memory budget;
    /// [`save_picture`](Self::save_picture) has no such limit.
    ///
    /// ```
    /// use lifeband::{Board, Options, Picture};
    ///
    /// let gun = Board::load("data/gosper-gun.rle", &Options::default())?;
    /// let png = gun.picture(&Picture::default().width(360).two_bit(true))?;
    /// assert!(png.starts_with(b"\x89PNG"));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn picture(&self, picture: &Picture) -> Result<Vec<u8>> {
        jobs::inspect::picture::picture(&self.open, picture)
    }

    /// Draws the board to a PNG file of up to 2^36 pixels, within the memory budget.
    ///
    /// `-` is standard output. The file appears whole or not at all, and replaces only a PNG
    /// unless it is [forced](Options::force).
    ///
    /// ```
    /// use lifeband::{Board, Options, Picture, Rect, Size};
    ///
    /// # let directory = tempfile::tempdir().unwrap();
    /// # let path = directory.path().join("glider.png");
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let picture = Picture::default().rect(Rect::new(-2, -1, 10, 5)).width(200);
    /// assert_eq!(glider.save_picture(&path, &picture)?.size, Size::new(200, 100));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn save_picture(&self, path: impl AsRef<Path>, picture: &Picture) -> Result<Layout> {
        jobs::inspect::picture::save_picture(&self.open, path.as_ref(), picture)
    }

    /// Counts the cells whose states differ from those of `other`, and says where they are.
    ///
    /// Cells are compared by their coordinates, and whatever lies beyond a board's sides is dead,
    /// on a torus too. So sizes, rules and generations need not match.
    ///
    /// ```
    /// use lifeband::{Board, Options, Point};
    ///
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let mut damaged = glider.copy()?;
    /// damaged.set(Point::new(-7, 9), true)?;
    /// let difference = glider.diff(&damaged)?;
    /// assert_eq!((difference.cells, difference.first), (1, Some(Point::new(-7, 9))));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn diff(&self, other: &Self) -> Result<Difference> {
        self.compare(other).measure()
    }

    /// Returns a [`Comparison`] with `other`. Unlike [`diff`](Self::diff), a comparison can be
    /// limited to a rectangle, can move `other` first, and can keep the cells that differ.
    ///
    /// ```
    /// use lifeband::{Board, Options, Point};
    ///
    /// let glider = Board::load("data/glider.rle", &Options::default())?;
    /// let mut later = glider.copy()?;
    /// later.step(4)?;
    /// assert_eq!(glider.compare(&later).to_board()?.info().population, 8);
    ///
    /// let aligned = glider.compare(&later).aligned();
    /// assert_eq!((aligned.offset(), aligned.measure()?.cells), (Point::new(-1, -1), 0));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn compare<'a>(&'a self, other: &'a Self) -> Comparison<'a> {
        Comparison::new(self, other)
    }

    /// Advances the board by `generations`, committing every minute and at the end. After an error
    /// or a crash the file holds its last commit; open it again to go on.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        jobs::step::advance(&mut self.open, Length::By(generations))
    }

    /// Advances the board to `generation`, so the call is safe to repeat after a crash. A board
    /// that is past that generation is an error.
    pub fn step_to(&mut self, generation: u64) -> Result<()> {
        jobs::step::advance(&mut self.open, Length::To(generation))
    }

    /// Advances the board as `step` says. If the step is [cancelled](Options::cancel_when), the
    /// work so far is committed, and the board can go on from there.
    pub fn step_with(&mut self, step: Step) -> Result<Stepped> {
        jobs::step::step(&mut self.open, step.settings)
    }

    /// Estimates the disk space, memory and time that `step` would take, with every file that it
    /// writes. The estimate changes nothing, and takes up to a second or two.
    pub fn estimate(&self, step: &Step) -> Result<Estimate> {
        jobs::step::estimate(&self.open, &step.settings)
    }

    /// Steps until the board repeats, and finds exactly when that began and with what period.
    ///
    /// The board is left at the first multiple of six generations, from where it was, that is not
    /// before the lifespan. If lifespan and period together are more than `max`, it has gone on by
    /// `max`, and the result is `None`.
    ///
    /// A board file records the progress once a minute, and on a
    /// [cancellation](Options::cancel_when). The next call goes on from there, and counts from
    /// where the first began. A nameless board is left as it was.
    ///
    /// A rule with more than two states or a range above 1 is an error.
    ///
    /// ```
    /// use lifeband::{Board, Cells, Edge, NewBoard, Options, Point, Size};
    ///
    /// let plane = NewBoard::new(Size::new(3, 3)).edge(Edge::Grow);
    /// let mut board = Board::in_memory(&plane, &Options::default())?;
    /// let r_pentomino = Cells::from_rows(&[[0, 1, 1], [1, 1, 0], [0, 1, 0]])?;
    /// board.write(Point::new(0, 0), &r_pentomino)?;
    /// let settling = board.settle(10_000)?.expect("it settles in time");
    /// assert_eq!((settling.lifespan, settling.period, settling.escaped), (1103, 2, 6));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn settle(&mut self, max: u64) -> Result<Option<Settling>> {
        self.open.settle(SearchSettings::within(max))
    }

    /// Wraps a board that `jobs` has opened.
    pub(crate) fn new(open: OpenBoard) -> Self {
        Self { open }
    }

    /// Returns the board as it is now, for reading.
    pub(crate) fn snapshot(&self) -> &Snapshot {
        self.open.snapshot()
    }
}

/// The descriptor is that of the file that holds the board's cells and locks. A forked child that
/// leaves the board to its parent can close its copy of the descriptor, so that the locks do not
/// outlast a parent that is killed.
impl AsFd for Board {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.open.last_commit().storage().file().as_fd()
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.open.fmt(f)
    }
}
