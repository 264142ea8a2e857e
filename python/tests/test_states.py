import itertools

import lifeband
import numpy as np
import pytest
import reference
from lifeband import Board
from numpy.testing import assert_array_equal

STAR_WARS = "345/2/4"
# Each rule, with what the reference needs to know of it.
RULES = {
    STAR_WARS: {"born": [2], "survives": [3, 4, 5], "states": 4},
    "/2/256": {"born": [2], "survives": [], "states": 256},
    "R2,C0,S7-12,B8-11": {"born": range(8, 12), "survives": range(7, 13), "states": 2, "reach": 2},
    "R3,C5,S9-20,B9-14": {"born": range(9, 15), "survives": range(9, 21), "states": 5, "reach": 3},
}


def random_states(states, *shape):
    random = np.random.default_rng(0)
    return np.where(
        random.random(shape) < 0.3, random.integers(states, size=shape), random.random(shape) < 0.4
    )


@pytest.mark.parametrize("edge", ["dead", "torus"])
@pytest.mark.parametrize("rule", RULES)
def test_a_board_and_a_stack_step_as_the_reference_does(rule, edge):
    stack = random_states(RULES[rule]["states"], 3, 17, 70)
    expected = stack
    for _ in range(3):
        expected = [reference.step_states(board, edge, **RULES[rule]) for board in expected]
    later = lifeband.step(stack, 3, rule=rule, edge=edge)
    first = lifeband.step(stack[0], 3, rule=rule, edge=edge)
    assert later.dtype == first.dtype == (bool if RULES[rule]["states"] == 2 else np.uint8)
    assert_array_equal(later, expected)
    assert_array_equal(first, expected[0])


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "u8", "f2", "f8"])
def test_any_type_and_layout_holds_states(dtype):
    cells = random_states(4, 9, 21).astype(dtype).T[::-1]
    board = Board.from_array(cells, rule=STAR_WARS)
    assert (board.states, board.population) == (4, np.count_nonzero(cells))
    assert_array_equal(board.copy(), cells)
    assert_array_equal(lifeband.step([cells], 0, rule=STAR_WARS), [cells])


@pytest.mark.parametrize("value", [4, 255, 257, -1, 1.5, np.nan, np.inf])
def test_a_value_that_is_no_state_is_refused_with_its_place(value, tmp_path):
    with pytest.raises(lifeband.UsageError, match=r"0 to 3, not .*, at index \[0, 1\]"):
        Board.from_array([[3, value]], rule=STAR_WARS, path=tmp_path / "a.board")
    assert not list(tmp_path.iterdir())
    with pytest.raises(lifeband.UsageError, match=r"at index \[1, 0, 1\], but .* states 0 to 3"):
        lifeband.step([[[0, 0]], [[3, value]]], rule=STAR_WARS)
    with pytest.raises(lifeband.UsageError, match="0 to 3"):
        Board.empty(2, rule=STAR_WARS)[0, 0] = value


@pytest.mark.parametrize("band_cells", [200, 1 << 25])
def test_indexing_reads_and_writes_states(band_cells, monkeypatch):
    monkeypatch.setattr(lifeband._cells, "BAND_CELLS", band_cells)
    cells = random_states(256, 14, 21)
    board = Board.from_array(cells, rule="/2/256")
    random = np.random.default_rng(1)
    for key in itertools.product([-1, *np.s_[:, 9:2, 12:1:-3]], repeat=2):
        assert_array_equal(board[key], cells[key])
        board[key] = cells[key] = random.integers(256, size=cells[key].shape)
        assert_array_equal(board, cells)
    board[0, 0] = 255
    assert type(board[0, 0]) is int
    assert board[0, 0] == 255


def test_placing_and_comparing_go_by_states():
    board = Board.from_array([[0, 1, 2, 3]], rule=STAR_WARS)
    before = board.copy()
    board.place([[3, 0]], x=2)
    assert_array_equal(board, [[0, 1, 3, 3]])
    assert board.diff(before).first == (2, 0)
    with pytest.raises(lifeband.UsageError, match="cell 2,0 has state 3") as refusal:
        Board.empty(9, rule="/2/3").place(board)
    assert refusal.value.cause == "state_beyond_rule"


@pytest.mark.parametrize("rule", [STAR_WARS, "R2,C0,S7-12,B8-11"])
def test_work_that_needs_two_states_and_range_one_is_refused(rule, tmp_path):
    board = Board.soup(16, rule=rule)
    assert_array_equal(board, Board.soup(16))
    for work in [
        board.census,
        lambda: board.find("xs4_33"),
        lambda: board.settle(100),
        lambda: lifeband.soups(3, 16, rule=rule, path=tmp_path / "table.csv"),
    ]:
        with pytest.raises(lifeband.UsageError, match=board.rule) as refusal:
            work()
        assert refusal.value.cause == "unsupported_rule"
    assert board.generation == 0
    assert not list(tmp_path.iterdir())
