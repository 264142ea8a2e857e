"""Moves cells between NumPy arrays and boards.

Under a rule of two states, cells are booleans, and travel eight to a byte. Under any other rule
they are states of type uint8. Each `states` argument here is the rule's number of states.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import UsageError

# The type of the items depends on the rule, which a type checker cannot see.
Cells = NDArray[Any]

# The most cells that go to or from a board in one call. Once packed, that many fit in the least
# memory budget. States are not packed, so only an eighth as many are read in one call.
BAND_CELLS = 1 << 25


def cell_type(states: int) -> type[np.bool_ | np.uint8]:
    """Returns the type of the arrays that hold cells with this many states."""
    return np.bool_ if states == 2 else np.uint8


def as_numbers(values: ArrayLike) -> NDArray[np.generic]:
    """Returns `values` as an array of one of the types that a .npy input may have."""
    if np.ma.is_masked(values):
        raise UsageError("cells cannot be masked; say what they are with array.filled(0)")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise TypeError(
            f"cells must be booleans or integers, or floats of up to 64 bits, not {array.dtype}"
        )
    return array


def as_cells(values: ArrayLike, states: int) -> Cells:
    """Returns `values` as an array of `cell_type(states)`, and refuses any that is not a state."""
    # The checks of an array would take several times as long as setting one cell does.
    if isinstance(values, int) and 0 <= values < states:
        return np.asarray(values, cell_type(states))
    array = as_numbers(values)
    return _as_booleans(array) if states == 2 else _as_states(array, states)


def _as_states(array: NDArray[np.generic], states: int) -> NDArray[np.uint8]:
    """Returns `array` as bytes, if each of its values is a whole number below `states`."""
    # A value that the cast changes is refused below, so NumPy need not warn of it.
    with np.errstate(invalid="ignore"):
        cells = array.astype(np.uint8, copy=False)
    is_wrong = (cells != array) | (cells > states - 1)
    if is_wrong.any():
        position = int(np.argmax(is_wrong))
        index = [int(place) for place in np.unravel_index(position, array.shape)]
        where = f", at index {index}" if index else ""
        raise UsageError(
            f"under a rule of {states} states, cells must be whole numbers from 0 to {states - 1}, "
            f"not {array.item(position)}{where}"
        )
    return cells


def _as_booleans(array: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Returns `array` as booleans. It refuses to guess what any value but 0 and 1 means.

    An array of only 0 and 255, as a picture gives, is taken too. As in a .npy file, the first live
    cell decides between the two.
    """
    cells = array.astype(np.bool_, copy=False)
    if array.dtype.kind == "b" or not array.size:
        return cells
    alive = 255 if array.item(int(cells.argmax())) == 255 else 1
    if np.count_nonzero(array == alive) != np.count_nonzero(cells):
        wrong = array.item(int(np.argmax(cells & (array != alive))))
        comparison = "array > 0.5" if array.dtype.kind == "f" else "array != 0"
        raise UsageError(
            f"cells must be 0 or {alive}, not {wrong}; compare them first, as in {comparison}"
        )
    return cells


def as_matrix(values: ArrayLike, states: int) -> Cells:
    """Works like `as_cells` for the cells of a whole board, which must have two dimensions."""
    cells = as_cells(values, states)
    if cells.ndim != 2 or not cells.size:
        raise UsageError(
            "cells must have two dimensions, [y, x], and at least one cell, "
            f"not shape {cells.shape}"
        )
    return cells


def read(board: _native.Board, rows: range, columns: range, states: int) -> Cells:
    """Returns the cells where `rows` cross `columns`."""
    band_cells = BAND_CELLS if states == 2 else BAND_CELLS // 8
    is_one_band = 0 < len(rows) * len(columns) <= band_cells
    if is_one_band and (rows.step, columns.step) == (1, 1):
        return _read_around(board, rows, columns, states)
    cells = np.empty((len(rows), len(columns)), cell_type(states))
    for part, band in _bands(rows, columns, band_cells):
        cells[part] = _read_around(board, band, columns, states)[:: band.step, :: columns.step]
    return cells


def write(board: _native.Board, rows: range, columns: range, cells: Cells, states: int) -> None:
    """Sets the cells where `rows` cross `columns`."""
    for part, band in _bands(rows, columns, BAND_CELLS):
        (y, height), (x, width) = _span(band), _span(columns)
        covering = cells[part]
        if (band.step, columns.step) != (1, 1):
            # A board takes only whole rectangles, so the cells in between are read and put back.
            covering = read(board, range(y, y + height), range(x, x + width), states)
            covering[:: band.step, :: columns.step] = cells[part]
        if states == 2:
            board.write(x, y, width, np.packbits(covering, axis=1, bitorder="little"))
        else:
            board.write_states(x, y, covering.view(np.uint8))


def _bands(rows: range, columns: range, band_cells: int) -> Iterator[tuple[slice, range]]:
    """Cuts `rows` into bands of about `band_cells` cells.

    Yields each band as a slice of the caller's array and as a range of the board's rows.
    """
    if rows and columns:
        count = max(1, band_cells // (_span(columns)[1] * abs(rows.step)))
        for start in range(0, len(rows), count):
            part = slice(start, start + count)
            yield part, rows[part]


def _span(places: range) -> tuple[int, int]:
    """Returns the start and length of the shortest interval that holds all of `places`."""
    return min(places[0], places[-1]), abs(places[-1] - places[0]) + 1


def _read_around(board: _native.Board, rows: range, columns: range, states: int) -> Cells:
    """Reads the smallest rectangle that holds `rows` and `columns`, skipping no cell."""
    (y, height), (x, width) = _span(rows), _span(columns)
    if states > 2:
        return board.read_states((x, y, width, height))
    packed = board.read((x, y, width, height))
    return np.unpackbits(packed, axis=1, count=width, bitorder="little").view(np.bool_)
