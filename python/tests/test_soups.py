import runpy
from collections import Counter
from pathlib import Path

import lifeband
import numpy as np
import pytest
from interrupts import ctrl_c_soon
from lifeband import Board, UsageError
from matplotlib.image import imread
from numpy.testing import assert_array_equal

COLUMNS = ("seed", "lifespan", "period", "population", "escaped")


def rows_of(haul):
    return list(zip(*(getattr(haul, name).tolist() for name in COLUMNS), strict=True))


@pytest.mark.parametrize("edge", ["grow", "torus", None])
def test_a_haul_is_its_soups_one_by_one(edge):
    haul = lifeband.soups(4, 9, 7, density=0.4, edge=edge, seed=3, max=50)
    expected, counts, makers = [], Counter(), {}
    for seed in range(3, 7):
        board = Board.soup(9, 7, density=0.4, edge=edge, seed=seed)
        result = board.settle(max=50)
        if result is None:
            expected.append((seed, -1, -1, board.population, -1))
            continue
        expected.append((seed, result.lifespan, result.period, board.population, result.escaped))
        for kind in board.census():
            counts[kind.code] += kind.count
            makers[kind.code] = (*makers.get(kind.code, ()), seed)
    assert rows_of(haul) == expected
    assert {kind.code: kind.count for kind in haul.objects} == counts
    assert {kind.code: kind.seeds for kind in haul.objects} == makers
    assert (len(haul), haul.total) == (4, counts.total())
    assert haul.unsettled == sum(row[1] < 0 for row in expected)


def test_a_haul_goes_on_from_its_table_and_returns_the_earlier_rows_too(tmp_path):
    path = tmp_path / "soups.csv"
    lifeband.soups(5, 8, max=20, path=path)
    resumed, whole = lifeband.soups(9, 8, max=20, path=path), lifeband.soups(9, 8, max=20)
    assert 0 < whole.unsettled < 9
    assert (rows_of(resumed), resumed.objects) == (rows_of(whole), whole.objects)
    table = np.genfromtxt(path, delimiter=",", names=True, filling_values=-1)
    assert_array_equal(table["lifespan"], whole.lifespan)
    with pytest.raises(UsageError, match="size 8x8, not size 9x9; force=True"):
        lifeband.soups(9, 9, max=20, path=path)
    assert len(lifeband.soups(2, 9, max=20, path=path, force=True)) == 2


def test_the_extremes_of_count_and_seed():
    assert rows_of(lifeband.soups(0, 8)) == []
    assert lifeband.soups(2, 4, seed=2**64 - 2).seed.tolist() == [2**64 - 2, 2**64 - 1]
    with pytest.raises(UsageError, match="last seed"):
        lifeband.soups(3, 4, seed=2**64 - 2)
    with pytest.raises(MemoryError):
        lifeband.soups(2**62, 4)


def test_ctrl_c_stops_a_haul():
    with ctrl_c_soon():
        lifeband.soups(1, 64, edge="torus", rule="B2/S", max=2**50)


def test_the_recipe_for_finite_size_scaling_runs(tmp_path, capsys):
    recipe = runpy.run_path(str(Path(__file__).parents[1] / "recipes" / "finite_size.py"))
    recipe["main"](str(tmp_path / "figure.png"), 16, 10)
    table = [line.split() for line in capsys.readouterr().out.splitlines()[1:4]]
    assert [row[0] for row in table] == ["8", "12", "16"]
    boards = (Board.soup(8, edge="torus", seed=seed) for seed in range(80, 90))
    mean = np.mean([board.settle(max=100_000).lifespan for board in boards])
    assert table[0][1] == f"{mean:.0f}"
    assert imread(tmp_path / "figure.png").shape[:2] == (270, 720)
