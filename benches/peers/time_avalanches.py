"""Times avalanches through the Python package, and Life in plain NumPy. It prints JSON.

An avalanche is what follows when one cell of settled ash is flipped, until it settles again.
"""

import json
import time
from collections.abc import Callable

import lifeband
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

MAX_GENERATIONS = 100_000
NEIGHBOURS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def eight_rolls(cells: Bytes) -> Bytes:
    """Steps one generation in the way that is usually written, with a roll for each neighbour."""
    count = np.zeros_like(cells)
    for shift in NEIGHBOURS:
        count += np.roll(cells, shift, (0, 1))
    return np.asarray((count == 3) | (count == 2) & (cells == 1)).view(np.uint8)


def four_rolls(cells: Bytes) -> Bytes:
    """Steps one generation more quickly, by adding up columns and then rows."""
    three = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
    nine = three + np.roll(three, 1, 1) + np.roll(three, -1, 1)
    return np.asarray((nine == 3) | (nine == 4) & (cells == 1)).view(np.uint8)


def seconds_per_generation(step: Callable[[Bytes], Bytes], start: Bytes) -> float:
    """Times `step` on a sample, which is enough since NumPy's time is the same for any cells."""
    generations = 1000
    best = float("inf")
    for _ in range(3):
        cells = start
        started = time.perf_counter()
        for _ in range(generations):
            cells = step(cells)
        best = min(best, time.perf_counter() - started)
    assert np.array_equal(cells, lifeband.step(start, generations, edge="torus"))
    return best / generations


def ash(side: int) -> lifeband.Board:
    """Returns a square torus on which a soup has settled."""
    board = lifeband.Board.soup(side, density=0.5, seed=1, edge="torus", threads=1)
    assert board.settle(max=MAX_GENERATIONS)
    return board


def avalanche(board: lifeband.Board, y: int, x: int) -> tuple[lifeband.Settling | None, float]:
    """Flips one cell and settles the board. Returns the result and the seconds that it took."""
    started = time.perf_counter()
    board[y, x] = not board[y, x]
    result = board.settle(max=MAX_GENERATIONS)
    return result, time.perf_counter() - started


def against_numpy() -> dict[str, float]:
    """Times 3000 avalanches, and works out how long NumPy needs for as many generations."""
    board = ash(256)
    cells = board.to_array().view(np.uint8)
    places = np.random.default_rng(1).integers(256, size=(3000, 2))
    runs = [avalanche(board, y, x) for y, x in places]
    generations = sum(result.lifespan if result else MAX_GENERATIONS for result, _ in runs)
    return {
        "generations": generations,
        "seconds": sum(seconds for _, seconds in runs),
        "eight_rolls": generations * seconds_per_generation(eight_rolls, cells),
        "four_rolls": generations * seconds_per_generation(four_rolls, cells),
    }


def against_size() -> dict[str, float]:
    """Times the same avalanches on boards of three sizes, and returns their mean seconds.

    The larger ashes are the small one repeated, so that a flip sets off the same avalanche in each.
    The small board needs no store. The other two show whether the store's cost grows with a board.
    """
    small = ash(1024)
    boards = [small]
    for copies in 4, 16:
        cells = np.tile(small.to_array(), (copies, copies))
        boards.append(lifeband.Board.from_array(cells, edge="torus", threads=1))
        assert boards[-1].settle(max=MAX_GENERATIONS)
    times = []
    for y, x in np.random.default_rng(1).integers(256, 768, size=(200, 2)):
        middles = 0, 2048, 8192
        runs = [avalanche(board, y + at, x + at) for board, at in zip(boards, middles, strict=True)]
        results = {result for result, _ in runs}
        # The results differ if an avalanche has gone round the small torus, so it is left out.
        if len(results) == 1 and None not in results:
            times.append([seconds for _, seconds in runs])
    small_mean, medium_mean, large_mean = np.mean(times, axis=0)
    return {"flips": len(times), "small": small_mean, "medium": medium_mean, "large": large_mean}


if __name__ == "__main__":
    print(json.dumps(against_numpy() | against_size()))
