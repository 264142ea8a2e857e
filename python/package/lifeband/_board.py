"""The Board class."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Literal, NoReturn, Self, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _cells, _indexing, _native, _statistics
from ._cells import Cells
from ._checks import chance, check_soup_fits, coordinate, side, whole
from ._errors import UsageError
from ._handle import Handle, both
from ._indexing import Axis, Key
from ._options import Path, options
from ._results import Census, Difference, Found, ObjectCount, Point, Rect, Settling
from ._statistics import Every, Table

Area = tuple[int, int, int, int]


class Board:
    """Cells under a rule, in memory or in a file that may be larger than RAM.

    Make one with `Board.from_array`, `Board.soup`, `Board.empty` or `lifeband.open`. They share
    these arguments:

    Args:
        rule: As Golly spells it, with a grid if need be: "B36/S23", "B3/S23:K30*,20",
            "345/2/4" (Generations) or "R5,C0,M1,S34..58,B34..45,NM" (Larger than Life).
        edge: What lies beyond the sides: "dead", "torus", "grow", "klein", "cross", "sphere",
            "tube" or "strip". It is "dead" unless the rule names a grid.
        path: A new board file to keep the cells in. Without it they are in memory.
        memory: The budget for work, in bytes or as in "512M". By default it is a quarter of what
            the process may use, and at most "1G".
        threads: The most threads to use. By default, one for each core.
        scratch_dir: Where temporary files go. By default, beside the board's file.

    `board[y, x]` reads and assigns as in NumPy, but gives copies. Along an endless axis a negative
    index is a coordinate like any other, and a slice's ends default to those of the live cells.
    Cells are booleans, unless the rule has more than two states. They are then states, of type
    uint8: 0 is dead, 1 is alive, and the others are dying.

    Calls release the GIL, and calls on one board take turns. Ctrl-C leaves a whole generation.
    """

    def __init__(self, native: _native.Board) -> None:
        if not isinstance(native, _native.Board):
            raise TypeError("make a Board with Board.from_array, .soup, .empty or lifeband.open")
        self._handle = Handle(native)
        info = native.info()
        # Only a slice along an endless axis needs newer axes than these.
        self._first_axes = _axes(info)
        self._states = info.states

    @classmethod
    def soup(
        cls,
        width: int,
        height: int | None = None,
        *,
        density: float = 0.5,
        seed: int = 0,
        rule: str = "B3/S23",
        edge: str | None = None,
        path: Path | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
        scratch_dir: Path | None = None,
    ) -> Board:
        """Makes a board whose cells each live with the chance `density`.

        Without `height` it is square.

        A seed gives the same cells on every machine. Soups with one seed are nested, across
        densities and sizes, so an ensemble needs distinct seeds.
        """
        height = width if height is None else height
        new = _new(width, height, rule, edge, density, seed)
        if path is None:
            check_soup_fits(width, height, density)
        return cls(_native.Board.create(new, path, options(memory, threads, scratch_dir)))

    @classmethod
    def empty(
        cls,
        width: int,
        height: int | None = None,
        *,
        rule: str = "B3/S23",
        edge: str | None = None,
        path: Path | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
        scratch_dir: Path | None = None,
    ) -> Board:
        """Makes a board of dead cells. Without `height` it is square."""
        new = _new(width, width if height is None else height, rule, edge)
        return cls(_native.Board.create(new, path, options(memory, threads, scratch_dir)))

    @classmethod
    def from_array(
        cls,
        cells: ArrayLike,
        *,
        rule: str = "B3/S23",
        edge: str | None = None,
        path: Path | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
        scratch_dir: Path | None = None,
    ) -> Board:
        """Makes a board with a copy of `cells`.

        They are booleans, or zeros and ones, or the states of a rule that has more. They are
        indexed as [y, x], in any memory layout.
        """
        states = _native.count_states(rule)
        matrix = _cells.as_matrix(cells, states)
        height, width = matrix.shape
        resources = options(memory, threads, scratch_dir)
        native = _native.Board.create(_new(width, height, rule, edge), path, resources)
        try:
            _cells.write(native, range(height), range(width), matrix, states)
        except BaseException:
            # A file with only some of the cells could be mistaken for the whole board.
            if path is not None:
                os.remove(path)
            raise
        return cls(native)

    def copy(self) -> Board:
        """Returns a nameless board with the same cells, rule, grid, generation and options."""
        with self._handle as board:
            return Board(board.copy())

    def close(self) -> None:
        """Frees the board's memory, or unlocks its file. Every change is already committed."""
        self._handle.close()

    @property
    def closed(self) -> bool:
        """Whether the board can no longer be used, because it was closed or crossed a fork."""
        if self._handle.is_inherited:
            return True
        with self._handle as board:
            return board.is_closed()

    @property
    def generation(self) -> int:
        """The number of the board's current generation."""
        with self._handle as board:
            return board.generation()

    @property
    def population(self) -> int:
        """The number of live cells, which are those in any state but 0."""
        return self._info().population

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width. Along an endless axis, the length is that of the live cells."""
        info = self._info()
        return info.height, info.width

    @property
    def width(self) -> int:
        """The number of columns, which is `shape[1]`."""
        return self._info().width

    @property
    def height(self) -> int:
        """The number of rows, which is `shape[0]`."""
        return self._info().height

    @property
    def bbox(self) -> Rect | None:
        """The smallest rectangle around the live cells, if there are any."""
        bbox = self._info().bbox
        return bbox and Rect(*bbox)

    @property
    def rule(self) -> str:
        """The rule, such as "B3/S23"."""
        return self._info().rule

    @property
    def states(self) -> int:
        """The number of states that a cell can have under the rule, from 2 to 256."""
        return self._info().states

    @property
    def is_relative(self) -> bool:
        """Whether the rule has B0, and the cells are those that differ from the background."""
        return self._info().is_relative

    @property
    def edge(self) -> str:
        """What lies beyond the sides, such as "torus"."""
        return self._info().edge

    @property
    def grid(self) -> str:
        """Golly's suffix for the board's grid, such as ":T30+5,20".

        It is empty for the infinite plane.
        """
        return self._info().grid

    @overload
    def step(
        self,
        generations: int = 1,
        *,
        stats: None = None,
        every: Every = 1,
        noise: float = 0.0,
        synchrony: float = 1.0,
        seed: int = 0,
        force: bool = False,
    ) -> None: ...
    @overload
    def step(
        self,
        generations: int = 1,
        *,
        stats: Iterable[str],
        every: Every = 1,
        noise: float = 0.0,
        synchrony: float = 1.0,
        seed: int = 0,
        force: bool = False,
    ) -> Table: ...
    def step(
        self,
        generations: int = 1,
        *,
        stats: Iterable[str] | None = None,
        every: Every = 1,
        noise: float = 0.0,
        synchrony: float = 1.0,
        seed: int = 0,
        force: bool = False,
    ) -> Table | None:
        """Advances by `generations`, and returns a dict of arrays if `stats` are asked for.

        Args:
            stats: Any of "population"; "births" and "deaths", in the step to the next generation;
                "active", the cells that differ from what they will be six generations on; and
                "bbox", which gives "x", "y", "width" and "height". "generation" is always there.
            every: The generations that get a row, from now to the end inclusive. A number stands
                for its multiples, and a list or an array for the generations in it. "log" gives the
                first, the last, and about ten in each power of ten.
            noise: The probability that a cell flips after each generation.
            synchrony: The probability that a cell follows the rule in each generation. Otherwise it
                stays as it is.
            seed: Seeds those two. The same board, seed and probabilities give the same cells,
                however the run is cut into steps.
            force: Goes on with a board file that a step with other noise, synchrony or seed has
                left unfinished.
        """
        count = whole("generations", generations)
        with self._handle as board:
            return self.step_to(
                board.generation() + count,
                stats=stats,
                every=every,
                noise=noise,
                synchrony=synchrony,
                seed=seed,
                force=force,
            )

    @overload
    def step_to(
        self,
        generation: int,
        *,
        stats: None = None,
        every: Every = 1,
        noise: float = 0.0,
        synchrony: float = 1.0,
        seed: int = 0,
        force: bool = False,
    ) -> None: ...
    @overload
    def step_to(
        self,
        generation: int,
        *,
        stats: Iterable[str],
        every: Every = 1,
        noise: float = 0.0,
        synchrony: float = 1.0,
        seed: int = 0,
        force: bool = False,
    ) -> Table: ...
    def step_to(
        self,
        generation: int,
        *,
        stats: Iterable[str] | None = None,
        every: Every = 1,
        noise: float = 0.0,
        synchrony: float = 1.0,
        seed: int = 0,
        force: bool = False,
    ) -> Table | None:
        """Works like `step`, but goes to a given generation.

        That makes it safe to repeat after an interruption.
        """
        target = whole("generation", generation)
        schedule = _statistics.schedule(every)
        settings = chance(noise, synchrony, seed)
        with self._handle as board:
            if stats is None:
                board.step_to(target, settings, bool(force))
                return None
            names = _statistics.measures(stats)
            last = whole("the last generation of a table", target, most=(1 << 63) - 1)
            return _statistics.table(
                names, board.measure_to(last, names, schedule, settings, bool(force))
            )

    def settle(self, max: int) -> Settling | None:
        """Steps until the board repeats, and says exactly when that began and with what period.

        The board is left at the first multiple of six generations from now that is not before its
        lifespan. If lifespan and period together are more than `max`, it goes on by `max`, and the
        result is None.

        Ctrl-C leaves a board without a file as it was. A board file keeps its progress, and the
        next call goes on from there and counts from where the first began.
        """
        with self._handle as board:
            found = board.settle(whole("max", max))
        return None if found is None else Settling(*found)

    def place(
        self,
        pattern: Board | ArrayLike,
        *,
        x: int = 0,
        y: int = 0,
        mode: Literal["or", "xor", "copy"] = "or",
    ) -> None:
        """Puts a pattern's top-left at `x`, `y`, in one commit. It may cross the seam of a torus.

        "or" adds its live cells, "xor" flips the cells under them, and "copy" replaces its whole
        rectangle. The pattern's cells keep their states. Under "xor", a dead cell takes the
        pattern's state, and a cell in any other state becomes dead.
        """
        if not isinstance(pattern, Board):
            # An array goes on as it is. Under a B0 rule it would be taken for true cells.
            rule = self.rule if self._states > 2 else "B3/S23"
            pattern = Board.from_array(pattern, rule=rule)
        elif pattern is self:
            pattern = self.copy()
        with both(self._handle, pattern._handle) as (board, source):
            board.place(source, coordinate("x", x), coordinate("y", y), mode)

    def diff(self, other: Board) -> Difference:
        """Compares the states of two boards cell by cell. Each is dead beyond its sides."""
        if not isinstance(other, Board):
            raise TypeError(f"other must be a Board, not {type(other).__name__}")
        with both(self._handle, other._handle) as (first, second):
            differing, bbox, cell = first.diff(second)
        return Difference(differing, bbox and Rect(*bbox), cell and Point(*cell))

    def census(self, rect: Area | None = None) -> Census:
        """Counts the objects on the board, or those that begin in `rect`: x, y, width, height."""
        with self._handle as board:
            kinds, total, unidentified = board.census(_area(rect))
        return Census(tuple(ObjectCount(*kind) for kind in kinds), total, unidentified)

    def find(self, code_or_name: str, rect: Area | None = None, *, limit: int = 100_000) -> Found:
        """Finds the first `limit` places of one kind of object, such as "glider" or "xq4_153"."""
        most = whole("limit", limit)
        with self._handle as board:
            code, count, places = board.find(code_or_name, _area(rect), most)
        return Found(code, count, tuple(Rect(*place) for place in places))

    def density(self, cell: int, rect: Area | None = None) -> NDArray[np.uint64]:
        """Counts the live cells in each square of `cell` by `cell`, indexed as [y, x].

        The squares at the right and the bottom are cut off where the board, or `rect`, ends.
        """
        with self._handle as board:
            return board.density(_area(rect), side("cell", cell))

    def png(self, rect: Area | None = None, *, width: int | None = None) -> bytes:
        """Returns a PNG of the board or of `rect`, `width` pixels wide.

        Zoomed out, it shows density. Under a rule with more states, dying cells fade with age.
        """
        pixels = None if width is None else whole("width", width, 1, (1 << 31) - 1)
        with self._handle as board:
            return board.png(_area(rect), pixels)

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes the board, whole or not at all, in the format that the extension names.

        Without `force`, it replaces only a file of that format, and never a board file or the
        file that this board was opened from.
        """
        with self._handle as board:
            board.save(path, bool(force))

    def verify(self) -> None:
        """Checks every checksum. Each damaged rectangle is a warning, and then a `DataError`."""
        with self._handle as board:
            board.verify()

    def to_array(self) -> Cells:
        """Returns a copy of all the cells, as `board[:, :]` does."""
        return self[:, :]

    @overload
    def __getitem__(self, key: tuple[SupportsIndex, SupportsIndex]) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: Key) -> Cells: ...
    def __getitem__(self, key: Key) -> int | Cells:
        with self._handle as board:
            rows, columns = self._select(board, key)
            if isinstance(rows, int) and isinstance(columns, int):
                state = board.state(columns, rows)
                return bool(state) if self._states == 2 else state
            shape = _indexing.shape(rows, columns)
            rows, columns = _indexing.as_range(rows), _indexing.as_range(columns)
            return _cells.read(board, rows, columns, self._states).reshape(shape)

    def __setitem__(self, key: Key, values: ArrayLike) -> None:
        cells = _cells.as_cells(values, self._states)
        with self._handle as board:
            rows, columns = self._select(board, key)
            is_one_cell = isinstance(rows, int) and isinstance(columns, int)
            shape = () if is_one_cell else _indexing.shape(rows, columns)
            if cells.shape != shape:
                try:
                    cells = np.broadcast_to(cells, shape)
                except ValueError:
                    raise UsageError(f"cells of shape {cells.shape} cannot fill {shape}") from None
            if isinstance(rows, int) and isinstance(columns, int):
                board.set_state(columns, rows, int(cells))
            else:
                rows, columns = _indexing.as_range(rows), _indexing.as_range(columns)
                matrix = cells.reshape(len(rows), len(columns))
                _cells.write(board, rows, columns, matrix, self._states)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.generic]:
        if copy is False:
            raise UsageError("a board's cells are packed, so an array of them is always a copy")
        return np.asarray(self.to_array(), dtype)

    # Python would otherwise count rows from 0 until an IndexError, which an endless axis never
    # gives.
    __iter__ = None

    def __copy__(self) -> Board:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Board:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Board cannot be pickled: pass board.to_array(), a file's name or a seed")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if self.closed:
            return "<lifeband.Board, closed>"
        info = self._info()
        return (
            f"<lifeband.Board {info.width}x{info.height} {info.edge}, {info.rule}, "
            f"generation {info.generation}, population {info.population}>"
        )

    def _repr_png_(self) -> bytes | None:
        """Returns the picture that a notebook shows, 512 pixels on its longer side."""
        if self.closed or 0 in self.shape:
            return None
        return self.png(width=max(1, 512 * self.width // max(self.shape)))

    def _select(self, board: _native.Board, key: Key) -> tuple[int | range, int | range]:
        """Returns the rows and the columns that `key` names. `board` must be locked."""
        y, x = self._first_axes
        rows, columns = _indexing.select(key, y, x)
        is_one_cell = isinstance(rows, int) and isinstance(columns, int)
        if (y.is_endless or x.is_endless) and not is_one_cell:
            return _indexing.select(key, *_axes(board.info()))
        return rows, columns

    def _info(self) -> _native.Info:
        with self._handle as board:
            return board.info()


def _new(
    width: int, height: int, rule: str, edge: str | None, density: float = 0, seed: int = 0
) -> _native.NewBoard:
    """Checks the arguments that describe a new board, and gathers them for the native module."""
    size = side("width", width), side("height", height)
    return _native.NewBoard(size, rule, edge, density, whole("seed", seed))


def _axes(info: _native.Info) -> tuple[Axis, Axis]:
    """Returns the y axis and the x axis of a board, for indexing."""
    x, y, _, _ = info.bbox or (0, 0, 0, 0)
    x_is_endless, y_is_endless = info.endless
    return Axis("y", y, info.height, y_is_endless), Axis("x", x, info.width, x_is_endless)


def _area(rect: Area | None) -> Area | None:
    """Checks a caller's rectangle, which is x, y, width and height."""
    if rect is None:
        return None
    if len(rect) != 4:
        raise UsageError(f"rect must be x, y, width and height, not {rect!r}")
    x, y, width, height = rect
    return coordinate("x", x), coordinate("y", y), side("width", width), side("height", height)
