"""Times stacks of tori through the Python package and in plain NumPy, on one thread.

Its arguments are N, H, W and the generations. It prints JSON.
"""

import json
import sys
import time

import lifeband
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

REPEATS = 3


def four_rolls(stack: Bytes, generations: int) -> Bytes:
    """Steps every torus of `stack`, by adding up columns and then rows."""
    for _ in range(generations):
        three = stack + np.roll(stack, 1, 1) + np.roll(stack, -1, 1)
        nine = three + np.roll(three, 1, 2) + np.roll(three, -1, 2)
        stack = np.asarray((nine == 3) | (nine == 4) & (stack == 1)).view(np.uint8)
    return stack


def compare(shape: list[int], generations: int) -> dict[str, float]:
    """Returns the least seconds that each side takes. They take turns, and must agree."""
    stack = np.random.default_rng(1).integers(2, size=shape, dtype=np.uint8)
    ours, theirs = [], []
    for _ in range(REPEATS):
        started = time.perf_counter()
        later = lifeband.step(stack, generations, edge="torus", threads=1)
        ours.append(time.perf_counter() - started)
        started = time.perf_counter()
        expected = four_rolls(stack, generations)
        theirs.append(time.perf_counter() - started)
        assert np.array_equal(later, expected)
    return {"seconds": min(ours), "four_rolls": min(theirs)}


if __name__ == "__main__":
    *shape, generations = map(int, sys.argv[1:])
    print(json.dumps(compare(shape, generations)))
