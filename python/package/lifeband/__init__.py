"""Steps Conway's Game of Life, on arrays and on board files larger than RAM.

>>> import lifeband
>>> board = lifeband.Board.from_array([[0, 1, 1], [1, 1, 0], [0, 1, 0]], edge="grow")
>>> result = board.settle(max=10_000)
>>> result.lifespan, result.escaped
(1103, 6)
"""

from ._board import Board
from ._errors import (
    BusyError,
    DataError,
    Error,
    FileError,
    FilePermissionError,
    LifebandWarning,
    MissingFileError,
    UsageError,
)
from ._functions import open, step
from ._native import __version__ as __version__
from ._results import Census, Difference, Found, ObjectCount, Point, Rect, Settling
from ._soups import Haul, HaulObject, soups

__all__ = [
    "Board",
    "BusyError",
    "Census",
    "DataError",
    "Difference",
    "Error",
    "FileError",
    "FilePermissionError",
    "Found",
    "Haul",
    "HaulObject",
    "LifebandWarning",
    "MissingFileError",
    "ObjectCount",
    "Point",
    "Rect",
    "Settling",
    "UsageError",
    "open",
    "soups",
    "step",
]

# Tracebacks and help() should name what can be imported.
for _name in __all__:
    globals()[_name].__module__ = __name__
