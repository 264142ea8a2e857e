"""The functions at the top of the package."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _stacks
from ._board import Board
from ._cells import Cells
from ._checks import chance
from ._errors import UsageError
from ._options import Path, options


def step(
    cells: ArrayLike,
    generations: int = 1,
    *,
    rule: str = "B3/S23",
    edge: str | None = None,
    noise: float = 0.0,
    synchrony: float = 1.0,
    seed: int = 0,
    memory: int | str | None = None,
    threads: int | None = None,
) -> Cells:
    """Returns `cells` as they will be after `generations`, in a new array of the same shape.

    The arguments are those of `Board.from_array`. The result holds booleans, or states of type
    uint8 if the rule has more than two. On an endless grid, live cells that end up outside the
    array are a `UsageError`: a `Board` can follow them.

    `noise`, `synchrony` and `seed` are those of `Board.step`. An array is always at generation 0,
    so two calls with one seed make the same random choices. To go on with a run, use a new seed,
    or a `Board`.

    An array of shape (N, H, W) is a stack of N boards, each of which is stepped by itself. Its
    edge must be "dead" or "torus". Under a rule of two states and range 1, that is far quicker than
    a loop over small boards.

    >>> step([[0, 0, 0], [1, 1, 1], [0, 0, 0]]).astype(int).tolist()
    [[0, 1, 0], [0, 1, 0], [0, 1, 0]]
    >>> step([[2, 1, 0], [2, 1, 0]], rule="/2/3").tolist()
    [[0, 2, 1], [0, 2, 1]]
    """
    array = _stacks.as_board_or_stack(cells)
    if array.ndim == 3:
        return _stacks.step(
            array,
            generations,
            rule,
            edge,
            chance(noise, synchrony, seed),
            options(memory, threads, None),
        )
    if array.ndim != 2:
        raise UsageError(
            "cells must have two dimensions, [y, x], or three for a stack, [board, y, x], "
            f"not shape {array.shape}"
        )
    with Board.from_array(array, rule=rule, edge=edge, memory=memory, threads=threads) as board:
        board.step(generations, noise=noise, synchrony=synchrony, seed=seed)
        height, width = array.shape
        later = board[0:height, 0:width]
        outside = board.population - np.count_nonzero(later)
        if outside:
            raise UsageError(
                f"at generation {board.generation}, life has left the {width}x{height} array: "
                f"{outside} of {board.population} cells are outside it; use Board.from_array "
                "and Board.step, which follow it"
            )
        return later


def open(
    path: Path,
    *,
    read_only: bool = False,
    alive: str | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
    scratch_dir: Path | None = None,
) -> Board:
    """Opens a file in any format, which is told by its content.

    A board file is changed in place, and is locked until the board is closed. Any other format is
    read into a nameless board, and the file stays as it is.

    Args:
        path: The file, or an apgcode such as "xq4_153".
        read_only: Takes no lock, and keeps seeing the last commit as of now, even beside a job.
        alive: The colour of an image's live cells: "black" or "white". Without it, a PNG or PGM
            from another program is refused if it is mostly white.
        memory, threads, scratch_dir: See `Board`.
    """
    resources = options(memory, threads, scratch_dir)
    return Board(_native.Board.open(path, read_only, alive, resources))
