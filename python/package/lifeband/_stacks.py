"""Steps a stack, which is an array of shape (N, H, W) that holds N boards."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._cells import Cells, as_numbers, cell_type
from ._checks import whole
from ._errors import UsageError


def as_board_or_stack(values: ArrayLike) -> NDArray[np.generic]:
    """Works like `as_numbers`, but names the odd one in a list of boards of different shapes."""
    try:
        return as_numbers(values)
    except (ValueError, TypeError):
        # NumPy refuses such a list with a ValueError, or before 1.24 makes objects of it.
        if isinstance(values, Sequence) and values:
            _check_shapes_agree(values)
        raise


def _check_shapes_agree(boards: Sequence[object]) -> None:
    """Refuses a list of boards unless all have the shape of the first. A list of rows passes."""
    expected = None
    for index, board in enumerate(boards):
        name = f"board {index + 1} of the stack, at index {index},"
        try:
            shape = np.asarray(board).shape
        except ValueError:
            raise UsageError(f"{name} has rows of different lengths") from None
        if expected is None:
            if len(shape) != 2:
                return
            expected = shape
        if shape != expected:
            raise UsageError(f"{name} has shape {shape}, but the first has {expected}") from None


def step(
    stack: NDArray[np.generic],
    generations: int,
    rule: str,
    edge: str | None,
    chance: tuple[float, float, int],
    options: _native.Options,
) -> Cells:
    """Returns the boards of `stack` after `generations`. The native code checks the values."""
    stepping = _native.StackStep(whole("generations", generations), rule, edge, chance)
    boards, height, width = stack.shape
    items = np.ascontiguousarray(stack).reshape(-1).view(np.uint8)
    # NumPy asks for huge pages for a large array, which makes filling it much quicker.
    later = np.empty(stack.shape, cell_type(_native.count_states(rule)))
    later_bytes = later.reshape(-1).view(np.uint8)
    stepping.run(items, stack.dtype.str, (boards, height, width), later_bytes, options)
    return later
