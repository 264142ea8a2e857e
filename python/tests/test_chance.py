"""Noise and synchrony, against the reference in the manual and against a model in NumPy."""

import re
import runpy
from pathlib import Path

import lifeband
import numpy as np
import pytest
from lifeband import Board
from numpy.testing import assert_array_equal

ROOT = Path(__file__).parents[2]
MANUAL = {}
# The reference is the last block of code in the manual, so the two cannot drift apart.
CODE_BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/chance.md").read_text(), re.DOTALL)
exec(CODE_BLOCKS[-1], MANUAL)  # noqa: S102

SETTINGS = [(0.002, 1.0), (1 / 128, 0.9), (0.3, 1.0), (0.0, 0.5)]


def life(cells):
    rolls = [np.roll(cells, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    total = sum(roll.astype(np.uint8) for roll in rolls)
    return (total == 3) | cells & (total == 4)


def by_the_manual(cells, generations, noise, synchrony, seed):
    for generation in range(generations):
        follows = life(cells)
        cells = cells.copy()
        for y, x in np.ndindex(cells.shape):
            if follows[y, x] != cells[y, x]:
                cells[y, x] ^= MANUAL["follows_rule"](x, y, generation, synchrony, seed)
            cells[y, x] ^= MANUAL["flips"](x, y, generation, noise, seed)
    return cells


@pytest.mark.parametrize(("noise", "synchrony"), SETTINGS)
def test_a_board_and_each_board_of_a_stack_follow_the_manual(noise, synchrony):
    stack = np.random.default_rng(0).random((2, 7, 133)) < 0.4
    settings = {"noise": noise, "synchrony": synchrony, "seed": 9}
    later = lifeband.step(stack, 3, edge="torus", **settings)
    for number, cells in enumerate(stack):
        assert_array_equal(
            later[number], by_the_manual(cells, 3, noise, synchrony, 9 + number * 2**32)
        )
    with Board.from_array(stack[0], edge="torus") as board:
        board.step(1, **settings)
        table = board.step(2, stats=["population"], **settings)
        assert_array_equal(board[:, :], later[0])
        assert table["population"][-1] == later[0].sum()


@pytest.mark.parametrize("edge", ["dead", "torus"])
@pytest.mark.parametrize("shape", [(1100, 5, 7), (3, 150, 131), (2, 2100, 2100)])
def test_a_board_of_a_stack_is_stepped_as_it_would_be_alone(edge, shape):
    stack = np.random.default_rng(1).random(shape) < 0.4
    settings = {"edge": edge, "noise": 0.005, "synchrony": 0.8}
    later = lifeband.step(stack, 4, seed=2, **settings)
    last = shape[0] - 1
    assert_array_equal(
        later[last], lifeband.step(stack[last], 4, seed=2 + last * 2**32, **settings)
    )


def test_the_steady_density_agrees_with_a_model_that_has_its_own_generator():
    random = np.random.default_rng(2)
    cells = start = random.random((256, 256)) < 0.5
    densities = []
    for _ in range(600):
        cells = np.where(random.random(cells.shape) < 0.5, life(cells), cells)
        densities.append(cells.mean())
    with Board.from_array(start, edge="torus") as board:
        populations = board.step(600, stats=["population"], synchrony=0.5)["population"]
    assert populations[300:].mean() / start.size == pytest.approx(
        np.mean(densities[300:]), abs=0.002
    )


def test_impossible_settings_are_refused():
    for cells in (np.zeros((4, 4)), np.zeros((2, 4, 4))):
        with pytest.raises(lifeband.UsageError, match="not a probability"):
            lifeband.step(cells, noise=2)
        with pytest.raises(TypeError, match="synchrony must be a number"):
            lifeband.step(cells, synchrony="0.5")
        with pytest.raises(lifeband.UsageError, match="has 3 states"):
            lifeband.step(cells, noise=0.1, rule="/2/3")


def test_the_recipe_for_the_transition_runs(tmp_path, capsys):
    recipe = runpy.run_path(str(ROOT / "python/recipes/synchrony.py"))
    recipe["main"](str(tmp_path / "figure.png"), 64, 200)
    assert "published" in capsys.readouterr().out
