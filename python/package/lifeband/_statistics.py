"""The table that stepping can return."""

from collections.abc import Iterable
from typing import Literal, SupportsIndex, cast

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._checks import whole
from ._errors import UsageError

Table = dict[str, NDArray[np.int64]]
# The generations that get a row: an interval, a logarithmic schedule, or a list.
Every = SupportsIndex | Literal["log"] | Iterable[SupportsIndex]

# Each statistic that a caller can ask for, with the columns that it gives.
MEASURES = {"generation": ["generation"], "population": ["population"]}
MEASURES.update(_native.stats_columns())
# The names of the columns, in the order that the native module's rows have them.
COLUMNS = [column for columns in MEASURES.values() for column in columns]


def measures(stats: str | Iterable[str]) -> list[str]:
    """Returns the names in `stats` as a list, and refuses any that is unknown."""
    names = [stats] if isinstance(stats, str) else list(stats)
    for name in names:
        if name not in MEASURES:
            raise UsageError(f"there is no statistic {name!r}; choose among {', '.join(MEASURES)}")
    return names


def schedule(every: Every) -> int | str | list[int]:
    """Checks the argument `every`, and returns it in the form that the native module takes."""
    if isinstance(every, str):
        if every != "log":
            raise UsageError(f'every must be a number, "log" or a list, not {every!r}')
        return every
    # An array with no dimensions is one number, though its type is iterable.
    if isinstance(every, Iterable) and getattr(every, "ndim", 1) > 0:
        return [whole("each generation in every", generation) for generation in every]
    return whole("every", cast(SupportsIndex, every), least=1)


def table(names: list[str], rows: NDArray[np.int64]) -> Table:
    """Picks the generations, and the columns of the statistics in `names`, out of `rows`."""
    columns = (column for name in ("generation", *names) for column in MEASURES[name])
    return {column: rows[:, COLUMNS.index(column)].copy() for column in columns}
