//! Wraps the library's board for Python. `_board.py` documents each method for users.

use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};

use lifeband::{
    Cells, Error, ErrorKind, Input, LiveColour, Picture, Point, Result, Size, StateMatrix, Step,
};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::chance::ChanceArgument;
use crate::info::{self, Area, Info};
use crate::own_process::OwnProcess;
use crate::setup::{NewBoard, Options};
use crate::table::{self, StatsTable};
use crate::{call, errors};

/// A board that may have been closed, and that a forked child never drops.
type Closable = OwnProcess<lifeband::Board>;
/// A NumPy array of two dimensions.
type Matrix<'py, T> = Bound<'py, PyArray2<T>>;
/// How many cells differ, the rectangle around them, and the x and y of the first.
type DifferenceTuple = (u64, Option<Area>, Option<(i64, i64)>);
/// Each kind's code, name and count; the number of objects; and the live cells that are in no
/// object.
type CensusTuple = (Vec<(String, Option<&'static str>, u64)>, u64, u64);

/// A board, until Python closes it. Threads never sleep on this lock: they wait their turn in
/// `_handle.py`, where Ctrl-C can reach them.
#[pyclass(frozen, module = "lifeband._native")]
pub struct Board(Mutex<Closable>);

impl Board {
    fn new(board: lifeband::Board) -> Self {
        Self(Mutex::new(OwnProcess::new(board)))
    }

    /// Takes the lock without waiting. It is held already only if a signal handler has interrupted
    /// a call on this board.
    fn lock(&self) -> Result<MutexGuard<'_, Closable>> {
        match self.0.try_lock() {
            Ok(closable) => Ok(closable),
            // A panic in an earlier call has left the last commit whole, so the board is still
            // usable.
            Err(TryLockError::Poisoned(closable)) => Ok(closable.into_inner()),
            Err(TryLockError::WouldBlock) => {
                Err(Error::new(ErrorKind::TryAgain, "the board is in the middle of another call"))
            }
        }
    }

    /// Runs `work` on the board while holding the GIL. It fails if the board is closed or busy.
    fn with<T>(&self, work: impl FnOnce(&mut lifeband::Board) -> Result<T>) -> Result<T> {
        work(self.lock()?.value.as_mut().ok_or_else(|| errors::usage("the board is closed"))?)
    }

    /// Runs `work` on the board without the GIL, and turns its error into an exception.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut lifeband::Board) -> Result<T> + Send,
    ) -> PyResult<T> {
        call::run(py, || self.with(work))
    }
}

#[pymethods]
impl Board {
    /// Creates a board in the file at `path`, or else in memory.
    #[staticmethod]
    fn create(
        py: Python<'_>,
        new: &NewBoard,
        path: Option<PathBuf>,
        options: &Options,
    ) -> PyResult<Self> {
        let new = new.0;
        let options = options.shared();
        let create = || match path {
            Some(path) => lifeband::Board::create(path, &new, &options),
            None => lifeband::Board::in_memory(&new, &options),
        };
        call::run(py, create).map(Self::new)
    }

    /// Opens a board file in place, or imports a file of any other format.
    #[staticmethod]
    fn open(
        py: Python<'_>,
        path: PathBuf,
        read_only: bool,
        alive: Option<&str>,
        options: &Options,
    ) -> PyResult<Self> {
        let alive =
            alive.map(|colour| errors::parse::<LiveColour>(py, "alive", colour)).transpose()?;
        let options = options.shared().alive(alive);
        let open = || match Input::open(&path, &options)?.read_once() {
            input if read_only => input.load(),
            input if input.is_board_file() => lifeband::Board::open(&path, &options),
            input => input.import(),
        };
        call::run(py, open).map(Self::new)
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.run(py, |board| board.copy()).map(Self::new)
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        call::run(py, || self.lock().map(|mut closable| closable.value = None))
    }

    /// Returns the descriptor of the board's file, which a forked child must close.
    fn fileno(&self, py: Python<'_>) -> PyResult<RawFd> {
        let descriptor = self.with(|board| Ok(board.as_fd().as_raw_fd()));
        descriptor.map_err(|error| errors::exception(py, &error))
    }

    fn is_closed(&self) -> bool {
        self.lock().is_ok_and(|closable| closable.value.is_none())
    }

    /// Describes the board. This is too quick to be worth releasing the GIL for.
    fn info(&self, py: Python<'_>) -> PyResult<Info> {
        self.with(|board| Ok(Info(board.info()))).map_err(|error| errors::exception(py, &error))
    }

    /// Returns the board's generation, for which no cells need be counted.
    fn generation(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(|board| Ok(board.generation())).map_err(|error| errors::exception(py, &error))
    }

    fn state(&self, py: Python<'_>, x: i64, y: i64) -> PyResult<u8> {
        self.run(py, |board| board.state(Point::new(x, y)))
    }

    fn set_state(&self, py: Python<'_>, x: i64, y: i64, state: u8) -> PyResult<()> {
        self.run(py, |board| board.set_state(Point::new(x, y), state))
    }

    /// Returns the cells of `rect` as rows of bytes, with eight cells to a byte and the first in
    /// the lowest bit.
    fn read<'py>(&self, py: Python<'py>, rect: Area) -> PyResult<Matrix<'py, u8>> {
        let cells = self.run(py, |board| board.read_packed(info::rect(rect)))?;
        let Size { width, height } = cells.size();
        cells.into_packed().into_pyarray(py).reshape([height as usize, width.div_ceil(8) as usize])
    }

    /// Writes rows of `width` cells, packed as `read` gives them, with their top-left at `x`, `y`.
    fn write(&self, x: i64, y: i64, width: u64, packed: PyReadonlyArray2<u8>) -> PyResult<()> {
        let rows = packed.as_array();
        let size = Size::new(width, rows.nrows() as u64);
        // `_cells.py` packs this array for the call, so no other thread has it, with a GIL or
        // without.
        let bytes = rows.to_slice().map_or_else(|| rows.iter().copied().collect(), <[u8]>::to_vec);
        let at = Point::new(x, y);
        self.run(packed.py(), |board| board.write(at, &Cells::from_packed(size, bytes)?))
    }

    /// Returns the states of `rect`, at a byte for each cell.
    fn read_states<'py>(&self, py: Python<'py>, rect: Area) -> PyResult<Matrix<'py, u8>> {
        let states = self.run(py, |board| board.read_states(info::rect(rect)))?;
        let Size { width, height } = states.size();
        states.into_bytes().into_pyarray(py).reshape([height as usize, width as usize])
    }

    /// Writes `states`, in any layout, with their top-left at `x`, `y`.
    fn write_states(&self, x: i64, y: i64, states: PyReadonlyArray2<u8>) -> PyResult<()> {
        let rows = states.as_array();
        let size = Size::new(rows.ncols() as u64, rows.nrows() as u64);
        // The array may be the caller's own, so the states that are checked and written are a copy.
        let bytes = rows.to_slice().map_or_else(|| rows.iter().copied().collect(), <[u8]>::to_vec);
        let at = Point::new(x, y);
        self.run(states.py(), |board| {
            board.write_states(at, &StateMatrix::from_bytes(size, bytes)?)
        })
    }

    fn step_to(
        &self,
        py: Python<'_>,
        generation: u64,
        chance: ChanceArgument,
        force: bool,
    ) -> PyResult<()> {
        // An ordinary step of a small board has a quicker way, which takes no settings.
        if chance.is_ordinary() && !force {
            return self.run(py, |board| board.step_to(generation));
        }
        self.run(py, |board| {
            board.step_with(chance.add_to(Step::to(generation)).force(force)).map(drop)
        })
    }

    /// Steps to `generation`, and returns a row of statistics for each generation that `every`
    /// names. `names` says which of the optional columns to measure.
    fn measure_to<'py>(
        &self,
        py: Python<'py>,
        generation: u64,
        names: Vec<String>,
        every: table::EveryArgument,
        chance: ChanceArgument,
        force: bool,
    ) -> PyResult<Matrix<'py, i64>> {
        let start = self.info(py)?.0.generation;
        let mut table = StatsTable::new(&names, every.into_schedule(py)?, start, generation)?;
        self.run(py, |board| {
            board.step_with(chance.add_to(table.step_to(generation)).force(force))
        })?;
        let shape = [table.numbers.len() / table::row_length(), table::row_length()];
        table.numbers.into_pyarray(py).reshape(shape)
    }

    /// Steps until the board repeats, and returns its lifespan, period, activity and escaped ships.
    /// It returns `None` if that takes more than `max` generations.
    fn settle(&self, py: Python<'_>, max: u64) -> PyResult<Option<(u64, u64, u64, u64)>> {
        let found = self.run(py, |board| board.settle(max))?;
        Ok(found.map(|found| (found.lifespan, found.period, found.activity, found.escaped)))
    }

    fn place(&self, py: Python<'_>, pattern: &Self, x: i64, y: i64, mode: &str) -> PyResult<()> {
        let mode = errors::parse(py, "mode", mode)?;
        self.run(py, |board| {
            pattern.with(|pattern| board.place_turned(pattern, &[], Point::new(x, y), mode))
        })
    }

    fn diff(&self, py: Python<'_>, other: &Self) -> PyResult<DifferenceTuple> {
        let found = self.run(py, |board| {
            // A board that is compared with itself cannot be locked a second time.
            if std::ptr::eq(self, other) {
                board.diff(board)
            } else {
                other.with(|other| board.diff(other))
            }
        })?;
        Ok((found.cells, found.bbox.map(info::area), found.first.map(|cell| (cell.x, cell.y))))
    }

    fn census(&self, py: Python<'_>, rect: Option<Area>) -> PyResult<CensusTuple> {
        let census = self.run(py, |board| board.census(rect.map(info::rect)))?;
        let total = census.total();
        let cells = census.cells;
        let kinds = census.objects.into_iter().map(|kind| (kind.code, kind.name, kind.count));
        Ok((kinds.collect(), total, cells.population() - cells.in_objects))
    }

    /// Finds one kind of object. It returns the apgcode, how many there are, and the first `limit`
    /// places.
    fn find(
        &self,
        py: Python<'_>,
        code_or_name: &str,
        rect: Option<Area>,
        limit: usize,
    ) -> PyResult<(String, u64, Vec<Area>)> {
        let found = self.run(py, |board| board.find(code_or_name, rect.map(info::rect), limit))?;
        Ok((found.code, found.count, found.places.into_iter().map(info::area).collect()))
    }

    /// Returns the number of live cells in each square of `cell` by `cell`.
    fn density<'py>(
        &self,
        py: Python<'py>,
        rect: Option<Area>,
        cell: u64,
    ) -> PyResult<Matrix<'py, u64>> {
        let map = self.run(py, |board| board.density(rect.map(info::rect), cell))?;
        let Size { width, height } = map.size();
        map.counts().to_vec().into_pyarray(py).reshape([height as usize, width as usize])
    }

    fn png(&self, py: Python<'_>, rect: Option<Area>, width: Option<u32>) -> PyResult<Vec<u8>> {
        let picture = Picture::default().rect(rect.map(info::rect)).width(width);
        self.run(py, |board| board.picture(&picture))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        self.run(py, |board| if force { board.save_by_force(path) } else { board.save(path) })?;
        Ok(())
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, |board| board.verify_with(drop))
    }
}
