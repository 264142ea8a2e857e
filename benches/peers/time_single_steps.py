"""Times a board in memory that is stepped one generation at a time from Python. It prints JSON."""

import json
import time
from collections.abc import Callable

import lifeband

SIDE, GENERATIONS, ROUNDS = 2048, 1000, 5


def long_run(board: lifeband.Board) -> None:
    """Takes all the generations in one call."""
    board.step(GENERATIONS)


def single_steps(board: lifeband.Board) -> None:
    """Takes each generation in a call of its own."""
    for _ in range(GENERATIONS):
        board.step(1)


def single_steps_with_work(board: lifeband.Board) -> None:
    """Reads the population after each generation, and gets and sets a cell without changing it."""
    while board.generation < GENERATIONS:
        board.step(1)
        x = board.population % SIDE
        board[7, x] = board[7, x]


def seconds_per_generation(ways: list[Callable[[lifeband.Board], None]]) -> dict[str, float]:
    """Steps the same soup in each of `ways`, which take turns, and returns their best times."""
    soup = lifeband.Board.soup(SIDE, density=0.5, seed=1, edge="torus", threads=1)
    expected = soup.copy()
    long_run(expected)
    best = {way.__name__: float("inf") for way in ways}
    for way in ways * ROUNDS:
        board = soup.copy()
        started = time.perf_counter()
        way(board)
        seconds = (time.perf_counter() - started) / GENERATIONS
        best[way.__name__] = min(best[way.__name__], seconds)
        assert not board.diff(expected)
    return best


if __name__ == "__main__":
    print(json.dumps(seconds_per_generation([long_run, single_steps, single_steps_with_work])))
