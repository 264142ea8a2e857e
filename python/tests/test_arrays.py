import itertools

import lifeband
import numpy as np
import pytest
import reference
from lifeband import Board
from numpy.testing import assert_array_equal

LAYOUTS = {
    "fortran": np.asfortranarray,
    "transposed": np.transpose,
    "reversed": lambda cells: cells[::-1, ::-1],
    "strided": lambda cells: cells[1::2, ::3],
    "broadcast": lambda cells: np.broadcast_to(cells[0], (5, cells.shape[1])),
    "lists": lambda cells: cells.tolist(),
}
INDICES = [0, -1, np.int16(7), *np.s_[:, 3:12, -5:, :999, 9:2, ::-1, 1::4, 12:1:-3]]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "u4", "i8", ">u8", "f2", ">f4", "f8"])
def test_any_layout_and_type_is_taken(layout, dtype):
    cells = LAYOUTS[layout](reference.soup(21, 37).astype(dtype))
    assert_array_equal(Board.from_array(cells), cells)


@pytest.mark.parametrize(
    ("cells", "error", "words"),
    [
        (np.ones((3, 3), complex), TypeError, "not complex128"),
        ([[1, 0.5]], ValueError, "0 or 1, not 0.5; compare"),
        ([[0, np.nan]], ValueError, "0 or 1, not nan"),
        ([[255, 1]], ValueError, "0 or 255, not 1"),
        ([["a"]], TypeError, "booleans or integers"),
        (None, TypeError, "not object"),
        ([[0, 256]], ValueError, "0 or 1, not 256"),
        ([[-1, 1]], ValueError, "0 or 1, not -1"),
        ([0, 1], ValueError, r"two dimensions.*\(2,\)"),
        (np.ones((2, 2, 2, 2), bool), ValueError, "two dimensions"),
        (np.ones((0, 2), bool), ValueError, "at least one cell"),
        (np.ma.array([[1, 1]], mask=[[0, 1]]), ValueError, "masked"),
    ],
)
def test_other_arrays_are_refused_in_words(cells, error, words):
    with pytest.raises(error, match=words):
        lifeband.step(cells)


@pytest.mark.parametrize("band_cells", [50, 1 << 25])
def test_indexing_is_numpys(band_cells, monkeypatch):
    monkeypatch.setattr(lifeband._cells, "BAND_CELLS", band_cells)
    cells, random = reference.soup(14, 21), np.random.default_rng(0)
    board = Board.from_array(cells, edge="torus")
    for key in [*itertools.product(INDICES, INDICES), *INDICES, ..., (..., 2), ()]:
        assert np.shape(board[key]) == cells[key].shape
        assert_array_equal(board[key], cells[key])
        for values in random.integers(2), random.integers(2, size=cells[key].shape):
            board[key] = cells[key] = values
            assert_array_equal(board, cells)
    assert board.population == cells.sum()
    assert type(board[0, 0]) is bool


@pytest.mark.parametrize(
    ("key", "error"),
    [
        ((4, 0), IndexError),
        ((0, -9), IndexError),
        ((0, 10**30), IndexError),
        ((0, 0, 0), IndexError),
        ((0.5, 0), TypeError),
        (True, TypeError),
        ([1, 2], TypeError),
        (np.s_[::0], ValueError),
    ],
)
def test_bad_indices_are_refused(key, error):
    board = Board.empty(8, 4)
    with pytest.raises(error):
        board[key]
    with pytest.raises(error):
        board[key] = 1


def test_values_must_fit():
    with pytest.raises(ValueError, match=r"\(3,\) cannot fill \(4, 8\)"):
        Board.empty(8, 4)[:] = [1, 0, 1]


def test_an_endless_axis_has_negative_coordinates():
    board = Board.empty(1, edge="grow")
    assert board.bbox is None
    assert board[:].size == 0
    board[-1000:-997, -2:1] = reference.GLIDER
    assert board.bbox == (-2, -1000, 3, 3)
    assert board[-1000, -1]
    assert not board[10**12, -(10**12)]
    assert_array_equal(board, reference.GLIDER)
    assert_array_equal(board[::-1], reference.GLIDER[::-1])


@pytest.mark.parametrize(("grid", "cell"), [("T0,8", (-1, 7)), ("P8,0", (7, -1))])
def test_a_tube_or_a_strip_has_one_axis_of_each_kind(grid, cell):
    board = Board.empty(8, rule=f"B3/S23:{grid}")
    board[-1, -1] = True
    assert board.bbox == (*cell, 1, 1)
    assert board[:].sum() == 1
