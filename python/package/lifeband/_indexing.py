"""Turns `[y, x]` into a board's rows and columns."""

import operator
from types import EllipsisType
from typing import NamedTuple, SupportsIndex

import numpy as np

from ._checks import MAX_COORDINATE

Index = SupportsIndex | slice | EllipsisType
Key = Index | tuple[Index, ...]

_BOOLEANS = (bool, np.bool_)


class Axis(NamedTuple):
    """The rows or the columns of a board.

    On an endless axis, `start` and `length` are those of the live cells.
    """

    name: str
    start: int
    length: int
    is_endless: bool

    def select(self, index: Index) -> int | range:
        """Returns the one coordinate, or the range of coordinates, that `index` names."""
        # The commonest case comes first, since it may be asked for between generations.
        if type(index) is int and 0 <= index < self.length:
            return index
        if isinstance(index, EllipsisType):
            return self._slice(slice(None))
        return self._slice(index) if isinstance(index, slice) else self._place(index)

    def _place(self, index: SupportsIndex) -> int:
        """Checks an integer index.

        A negative one counts from the end, unless the axis is endless.
        """
        try:
            # NumPy would take a boolean as a mask.
            if isinstance(index, _BOOLEANS):
                raise TypeError
            place = operator.index(index)
        except TypeError:
            kind = type(index).__name__
            raise TypeError(f"a board's indices are integers or slices, not {kind}") from None
        limit = MAX_COORDINATE if self.is_endless else self.length
        if not -limit <= place < limit:
            raise IndexError(f"{self.name} = {place} is not from {-limit} to {limit - 1}")
        return place if self.is_endless else place % self.length

    def _slice(self, index: slice) -> range:
        """Returns the coordinates of a slice.

        On an endless axis, its ends default to those of the live cells.
        """
        if not self.is_endless:
            return range(self.length)[index]
        live = range(self.start, self.start + self.length)[:: index.step]
        start = live.start if index.start is None else self._place(index.start)
        stop = live.stop if index.stop is None else self._place(index.stop)
        return range(start, stop, live.step)


def select(key: Key, y: Axis, x: Axis) -> tuple[int | range, int | range]:
    """Returns the rows and the columns that `key` names."""
    indices = key if isinstance(key, tuple) else (key,)
    if len(indices) > 2:
        raise IndexError(f"a board has two indices, [y, x], not {len(indices)}")
    rows, columns = (*indices, ..., ...)[:2]
    return y.select(rows), x.select(columns)


def as_range(places: int | range) -> range:
    """Returns `places` as a range, even if it is a single coordinate."""
    return places if isinstance(places, range) else range(places, places + 1)


def shape(rows: int | range, columns: int | range) -> tuple[int, ...]:
    """Returns the shape of a selection. As in NumPy, an integer takes its dimension away."""
    return tuple(len(places) for places in (rows, columns) if isinstance(places, range))
