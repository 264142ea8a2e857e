"""What a board's methods return."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Point(NamedTuple):
    """The place of one cell, which is `board[point.y, point.x]`."""

    x: int
    y: int


class Rect(NamedTuple):
    """A rectangle of cells, from its top-left corner."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Settling:
    """How a board came to rest.

    Attributes:
        lifespan: The fewest generations, from the start of the call, after which it repeats.
        period: The least period of what repeats.
        activity: The sum of the `active` statistic over the lifespan: the size of an avalanche.
        escaped: On the infinite plane, the ships that will never meet anything. They are left
            out of what repeats.
    """

    lifespan: int
    period: int
    activity: int
    escaped: int


@dataclass(frozen=True)
class Difference:
    """The cells that are in different states on two boards. It is true if there are any.

    Attributes:
        differing: How many there are.
        bbox: The smallest rectangle around them.
        first: The first of them in reading order.
    """

    differing: int
    bbox: Rect | None
    first: Point | None

    def __bool__(self) -> bool:
        return self.differing > 0

    def __int__(self) -> int:
        return self.differing


@dataclass(frozen=True)
class ObjectCount:
    """How often one kind of object occurs.

    Attributes:
        code: Its apgcode, such as "xs4_33".
        name: Its common name, such as "block", if it has one.
        count: At least one.
    """

    code: str
    name: str | None
    count: int


@dataclass(frozen=True)
class Census:
    """The still lifes, oscillators and spaceships on a board.

    `census["block"]` and `census["xs4_33"]` give a count, which is 0 for what was not found.

    Attributes:
        objects: Each kind, the most frequent first.
        total: The number of objects, including any of kinds too many to list.
        unidentified_cells: The live cells that are in none, such as those that have not settled.
    """

    objects: tuple[ObjectCount, ...]
    total: int
    unidentified_cells: int

    def __getitem__(self, code_or_name: str) -> int:
        return sum(kind.count for kind in self.objects if code_or_name in (kind.code, kind.name))

    def __contains__(self, code_or_name: str) -> bool:
        return self[code_or_name] > 0

    def __iter__(self) -> Iterator[ObjectCount]:
        return iter(self.objects)


@dataclass(frozen=True)
class Found:
    """Where one kind of object lies.

    Attributes:
        code: Its apgcode, as a census lists it.
        count: How many there are, whether or not the limit left room for their places.
        places: The rectangles around the first of them, in reading order of their corners.
    """

    code: str
    count: int
    places: tuple[Rect, ...]
