"""Settles many random soups, and counts the objects that they leave."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._checks import side, whole
from ._options import Path, options
from ._results import ObjectCount


@dataclass(frozen=True)
class HaulObject(ObjectCount):
    """How often one kind of object occurs in a `Haul`, and which soups make it.

    Attributes:
        seeds: The first few seeds whose soups made one, in order.
    """

    seeds: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Haul:
    """What some soups came to. Each array has a number for each soup, in the order of the seeds.

    A soup that did not settle has -1 as its lifespan, period and escaped ships, so take averages
    over `haul.lifespan[haul.settled]`.

    Attributes:
        seed: The seed that gives the soup's cells.
        lifespan: The fewest generations after which it repeats.
        period: The least period of what repeats.
        population: The live cells, ships included, at the lifespan rounded up to a multiple of six
            generations, or else at the limit.
        escaped: On the infinite plane, the ships that will never meet anything.
        objects: Each kind of object in the soups that settled, the most frequent first.
        total: The number of objects, including any of kinds too many to list.
        unidentified_cells: The live cells of the settled soups that are in no object.
    """

    seed: NDArray[np.uint64]
    lifespan: NDArray[np.int64]
    period: NDArray[np.int64]
    population: NDArray[np.int64]
    escaped: NDArray[np.int64]
    objects: tuple[HaulObject, ...]
    total: int
    unidentified_cells: int

    @property
    def settled(self) -> NDArray[np.bool_]:
        """Whether each soup settled within the limit."""
        return self.lifespan >= 0

    @property
    def unsettled(self) -> int:
        """The number of soups that did not settle. Their seeds are `haul.seed[~haul.settled]`."""
        return int(np.count_nonzero(~self.settled))

    def __len__(self) -> int:
        return len(self.seed)

    def __repr__(self) -> str:
        return (
            f"<Haul of {len(self)} soups, {self.unsettled} unsettled, "
            f"with {self.total} objects of {len(self.objects)} kinds>"
        )


def soups(
    count: int,
    width: int,
    height: int | None = None,
    *,
    density: float = 0.5,
    seed: int = 0,
    rule: str = "B3/S23",
    edge: str | None = None,
    max: int = 100_000,
    path: Path | None = None,
    force: bool = False,
    memory: int | str | None = None,
    threads: int | None = None,
    scratch_dir: Path | None = None,
) -> Haul:
    """Settles `count` soups on all threads, and takes one census of them.

    The results are those of `Board.soup`, `Board.settle` and `Board.census`, one soup at a time.

    Args:
        count: The number of soups. Each takes 40 bytes of the result, beyond `memory`.
        width, height, density, rule, edge: See `Board.soup`.
        seed: The seed of the first soup. Each later soup has the next.
        max: Gives up on a soup whose lifespan and period add up to more generations than this.
        path: A CSV file for the rows. The same call goes on from it after a kill or Ctrl-C.
        force: Lets the table replace any file, such as a table that other settings made.
        memory, threads, scratch_dir: See `Board`.

    >>> soups(100, 16, edge="grow").objects[0].name
    'block'
    """
    count = whole("count", count)
    seed = whole("seed", seed)
    size = side("width", width), side("height", width if height is None else height)
    resources = options(memory, threads, scratch_dir)
    rows, kinds, total, unidentified = _native.soups(
        count, size, density, rule, edge, seed, whole("max", max), path, force, resources
    )
    seeds = np.arange(count, dtype=np.uint64) + np.uint64(seed)
    lifespan, period, population, escaped = rows.T
    objects = tuple(HaulObject(code, name, n, tuple(first)) for code, name, n, first in kinds)
    return Haul(seeds, lifespan, period, population, escaped, objects, total, unidentified)
