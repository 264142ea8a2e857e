"""The recipe `correlation.py`, against a count on the whole array."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from lifeband import Board

RECIPE = runpy.run_path(str(Path(__file__).parents[1] / "recipes" / "correlation.py"))


@pytest.mark.parametrize("band_rows", [1, 16, 1000])
def test_bands_count_the_same_pairs_as_the_whole_array(band_rows):
    board, reach = Board.soup(501, 37, density=0.4, edge="torus"), 5
    board.step(20)
    cells = board.to_array()
    expected = [
        [(cells & np.roll(cells, (-dy, -dx), (0, 1))).sum() for dx in range(-reach, reach + 1)]
        for dy in range(reach + 1)
    ]
    assert RECIPE["count_pairs"](board, reach, band_rows * board.width).tolist() == expected


def test_the_script_finds_no_correlation_in_a_fresh_soup(tmp_path, capsys):
    Board.soup(300, edge="torus", path=tmp_path / "a.board").close()
    RECIPE["main"](str(tmp_path / "a.board"), str(tmp_path / "a.png"))
    printed = [float(item.split(" = ")[1]) for item in capsys.readouterr().out.split(", ")]
    assert printed == pytest.approx([1] * 6, abs=0.01)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_board_that_does_not_wrap_is_refused():
    with pytest.raises(ValueError, match="plain torus"):
        RECIPE["count_pairs"](Board.soup(100))
