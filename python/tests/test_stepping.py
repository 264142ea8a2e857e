import lifeband
import numpy as np
import pytest
import reference
from lifeband import Board
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("edge", ["dead", "torus"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 70), (65, 9), (130, 1100)])
@pytest.mark.parametrize("generations", [0, 1, 20])
def test_step_agrees_with_numpy(edge, shape, generations):
    cells = reference.soup(*shape)
    later = lifeband.step(cells, generations, edge=edge)
    assert later.dtype == bool
    assert_array_equal(later, reference.history(cells, generations, edge)[-1])
    assert_array_equal(cells, reference.soup(*shape))


def test_a_rule_may_name_its_grid():
    cells = reference.soup(20, 30)
    expected = reference.history(cells, 9, "torus", born=(3, 6))[-1]
    assert_array_equal(lifeband.step(cells, 9, rule="B36/S23:T30,20"), expected)
    board = Board.from_array(cells, rule="HighLife:T30+5,20")
    assert (board.rule, board.edge, board.grid) == ("B36/S23", "torus", ":T30+5,20")


def test_step_on_the_infinite_plane_gives_life_that_is_within_the_array():
    cells = np.pad(reference.soup(10, 12), 20)
    expected = reference.history(cells, 15, "dead")[-1]
    assert_array_equal(lifeband.step(cells, 15, edge="grow"), expected)
    # A blinker reaches outside the array, and comes back.
    assert lifeband.step([[1, 1, 1]], 2, edge="grow").all()


@pytest.mark.parametrize("grid", [{"edge": "grow"}, {"rule": "Life:T0,8"}, {"rule": "Life:T8,0"}])
@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("generations", [24, 40])
def test_life_that_leaves_the_array_is_an_error(grid, turns, generations):
    glider = np.rot90(np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], (0, 5)), turns)
    with pytest.raises(lifeband.UsageError, match=r"left the 8x8 array.*Board"):
        lifeband.step(glider, generations, **grid)


@pytest.mark.parametrize("every", [1, 5])
def test_statistics_agree_with_numpy(every):
    cells = np.pad(reference.soup(20, 30), 25)
    states = reference.history(cells, 46, "torus")
    board = Board.from_array(cells, edge="torus")
    table = board.step(40, stats=["deaths", "population", "births", "active", "bbox"], every=every)
    assert list(table)[:5] == ["generation", "deaths", "population", "births", "active"]
    assert table["generation"].tolist() == list(range(0, 41, every))
    for row, generation in enumerate(table["generation"]):
        now, after, much_later = states[[generation, generation + 1, generation + 6]]
        ys, xs = now.nonzero()
        assert {name: column[row] for name, column in table.items()} == {
            "generation": generation,
            "population": now.sum(),
            "births": (after & ~now).sum(),
            "deaths": (now & ~after).sum(),
            "active": (now != much_later).sum(),
            "x": xs.min(),
            "y": ys.min(),
            "width": np.ptp(xs) + 1,
            "height": np.ptp(ys) + 1,
        }
    assert (board.generation, board.population) == (40, states[40].sum())


def test_a_table_has_the_multiples_of_every():
    board = Board.soup(32)
    assert board.step(3) is None
    assert board.step_to(22, stats="population", every=10)["generation"].tolist() == [10, 20]
    assert board.step(1, stats=["births"], every=10)["births"].tolist() == []


def test_avalanches_agree_with_numpy():
    board = Board.from_array(reference.soup(24, 30), edge="torus")
    for y, x in np.random.default_rng(0).integers(24, size=(30, 2)):
        board[y, x] = not board[y, x]
        expected = reference.settle(board.to_array(), "torus")
        result = board.settle(max=100_000)
        assert (result.lifespan, result.period, result.activity) == expected


def test_settle_gives_up_at_its_limit():
    board = Board.from_array(reference.R_PENTOMINO, edge="grow")
    assert board.settle(max=100) is None
    assert board.generation == 100
    result = board.settle(max=10_000)
    assert (result.lifespan, result.period, result.escaped) == (1003, 2, 6)


def test_soups_with_one_seed_are_nested():
    large = Board.soup(200, 100, density=0.5, seed=3).to_array()
    assert_array_equal(Board.soup(70, density=0.5, seed=3), large[:70, :70])
    assert (Board.soup(200, 100, density=0.2, seed=3).to_array() <= large).all()
    assert (Board.soup(200, 100, density=0.5, seed=4).to_array() != large).any()


@pytest.mark.parametrize("edge", ["dead", "torus"])
def test_work_between_generations_agrees_with_numpy(edge):
    cells = reference.soup(40, 70)
    board = Board.from_array(cells, edge=edge)
    for generation in range(1, 30):
        board.step()
        cells = reference.history(cells, 1, edge)[-1]
        board[generation, -3] = not board[generation, -3]
        cells[generation, -3] ^= True
        board[2:5, generation:] = cells[2:5, generation:] = generation % 2
        assert (board.generation, board.population) == (generation, cells.sum())
        assert_array_equal(board, cells)
    assert not board.diff(Board.from_array(cells))


@pytest.mark.parametrize(
    ("every", "generations"),
    [
        ("log", [7, 8, 10, 13, 16, 20, 25, 32, 37]),
        ([30, 9, 9, 2, 1000], [9, 30]),
        (np.array([8, 37]), [8, 37]),
        (np.array(15), [15, 30]),
        ([], []),
    ],
)
def test_statistics_at_logarithmic_or_listed_generations(every, generations):
    board = Board.soup(40, edge="torus")
    board.step(7)
    stats = ["population", "births", "active", "bbox"]
    all_rows = board.copy().step(30, stats=stats)
    table = board.step(30, stats=stats, every=every)
    for name, column in all_rows.items():
        assert table[name].tolist() == [column[generation - 7] for generation in generations]


def test_a_population_beyond_int64_is_an_error_and_not_a_negative_number(tmp_path):
    nodes = [f"{level} {level - 3} {level - 3} {level - 3} {level - 3}" for level in range(4, 34)]
    path = tmp_path / "blocks.mc"
    path.write_text("\n".join(["[M2]", "**..**$**..**$", *nodes, ""]))
    with lifeband.open(path) as board:
        assert board.population == 2**63
        with pytest.raises(lifeband.UsageError, match="int64"):
            board.step(1, stats=["population"])
