"""The table that stepping can return."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ._errors import UsageError

Table = dict[str, NDArray[np.int64]]

# In the order of the native module's rows.
COLUMNS = ("generation", "population", "births", "deaths", "active", "x", "y", "width", "height")
MEASURES = {name: (name,) for name in COLUMNS[:5]} | {"bbox": COLUMNS[5:]}


def measures(stats: str | Iterable[str]) -> list[str]:
    """The names in `stats`, checked."""
    names = [stats] if isinstance(stats, str) else list(stats)
    for name in names:
        if name not in MEASURES:
            raise UsageError(f"there is no statistic {name!r}; choose among {', '.join(MEASURES)}")
    return names


def table(names: list[str], rows: NDArray[np.int64]) -> Table:
    """The generations, and the columns of the measures that were asked for."""
    columns = (column for name in ("generation", *names) for column in MEASURES[name])
    return {column: rows[:, COLUMNS.index(column)].copy() for column in columns}
