"""Moves cells between NumPy arrays and boards, which take them eight to a byte."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import UsageError

Cells = NDArray[np.bool_]

# The most cells that go to or from a board in one call. Once packed, that many fit in the least
# memory budget.
BAND_CELLS = 1 << 25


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


def as_cells(values: ArrayLike) -> Cells:
    """Returns `values` as booleans. It refuses to guess what any value but 0 and 1 means.

    An array of only 0 and 255, as a picture gives, is taken too. As in a .npy file, the first live
    cell decides between the two.
    """
    # The checks below would take several times as long as setting one cell does.
    if isinstance(values, int) and 0 <= values <= 1:
        return np.asarray(values, np.bool_)
    array = as_numbers(values)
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


def as_matrix(values: ArrayLike) -> Cells:
    """Works like `as_cells` for the cells of a whole board, which must have two dimensions."""
    cells = as_cells(values)
    if cells.ndim != 2 or not cells.size:
        raise UsageError(
            f"cells must have two dimensions, [y, x], and at least one cell, not shape {cells.shape}"
        )
    return cells


def read(board: _native.Board, rows: range, columns: range) -> Cells:
    """Returns the cells where `rows` cross `columns`."""
    is_one_band = 0 < len(rows) * len(columns) <= BAND_CELLS
    if is_one_band and (rows.step, columns.step) == (1, 1):
        return _read_around(board, rows, columns)
    cells = np.empty((len(rows), len(columns)), np.bool_)
    for part, band in _bands(rows, columns):
        cells[part] = _read_around(board, band, columns)[:: band.step, :: columns.step]
    return cells


def write(board: _native.Board, rows: range, columns: range, cells: Cells) -> None:
    """Sets the cells where `rows` cross `columns`."""
    for part, band in _bands(rows, columns):
        covering = cells[part]
        if (band.step, columns.step) != (1, 1):
            # A board takes only whole rectangles, so the cells in between are read and put back.
            covering = _read_around(board, band, columns)
            covering[:: band.step, :: columns.step] = cells[part]
        packed = np.packbits(covering, axis=1, bitorder="little")
        board.write(_span(columns)[0], _span(band)[0], covering.shape[1], packed)


def _bands(rows: range, columns: range) -> Iterator[tuple[slice, range]]:
    """Cuts `rows` into bands of about `BAND_CELLS` cells.

    Yields each band as a slice of the caller's array and as a range of the board's rows.
    """
    if rows and columns:
        count = max(1, BAND_CELLS // (_span(columns)[1] * abs(rows.step)))
        for start in range(0, len(rows), count):
            part = slice(start, start + count)
            yield part, rows[part]


def _span(places: range) -> tuple[int, int]:
    """Returns the start and length of the shortest interval that holds all of `places`."""
    return min(places[0], places[-1]), abs(places[-1] - places[0]) + 1


def _read_around(board: _native.Board, rows: range, columns: range) -> Cells:
    """Reads the smallest rectangle that holds `rows` and `columns`, skipping no cell."""
    (y, height), (x, width) = _span(rows), _span(columns)
    packed = board.read((x, y, width, height))
    return np.unpackbits(packed, axis=1, count=width, bitorder="little").view(np.bool_)
