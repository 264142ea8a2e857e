import doctest
import inspect
import pickle

import lifeband
import pytest
from lifeband import Board, UsageError


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Board([[1]]), TypeError, "from_array"),
        (lambda: Board.soup(0), UsageError, "width must be at least 1"),
        (lambda: Board.soup(8, 2**70), UsageError, "height must be at most"),
        (lambda: lifeband._checks.check_soup_fits(2**30, 2**30, 0.5), MemoryError, "path"),
        (lambda: Board.soup(8, seed=-1), UsageError, "seed"),
        (lambda: Board.soup(8, density=float("nan")), UsageError, "density"),
        (lambda: Board.soup(8, rule="B9"), UsageError, "B9"),
        (lambda: Board.soup(8, edge="donut"), UsageError, "donut.*torus"),
        (lambda: Board.soup(8, rule="B3/S23:T9,9"), UsageError, "9x9"),
        (lambda: Board.soup(8, rule="B3/S23:T8,8", edge="dead"), UsageError, "torus"),
        (lambda: Board.soup(8, memory="lots"), UsageError, "512M"),
        (lambda: Board.soup(8, memory=5), UsageError, "too small"),
        (lambda: Board.soup(8, threads=0), UsageError, "threads"),
        (lambda: Board.soup(8).step(-1), UsageError, "generations"),
        (lambda: Board.soup(8).step(1.5), TypeError, "generations"),
        (lambda: Board.soup(8).step(stats=["mass"]), UsageError, "mass.*births"),
        (lambda: Board.soup(8).step(stats=[], every=0), UsageError, "every"),
        (lambda: Board.soup(8).step(stats=[], every="often"), UsageError, "every"),
        (lambda: Board.soup(8).step(stats=[], every=[1, -2]), UsageError, "in every"),
        (lambda: Board.soup(8).step(2**62, stats=[]), MemoryError, "every"),
        (lambda: Board.soup(8).settle(max=-1), UsageError, "max"),
        (lambda: Board.soup(8).density(0), UsageError, "cell"),
        (lambda: Board.soup(8).census((0, 0, 1)), UsageError, "rect"),
        (lambda: Board.soup(8).place([[1]], mode="and"), UsageError, "xor"),
        (lambda: Board.soup(8).diff([[1]]), TypeError, "Board"),
        (lambda: pickle.dumps(Board.soup(8)), TypeError, "to_array"),
        (lambda: list(Board.soup(8)), TypeError, "iterable"),
    ],
)
def test_bad_arguments_are_refused_in_words(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_everything_public_has_a_docstring():
    members = [getattr(lifeband, name) for name in lifeband.__all__]
    members += [getattr(Board, name) for name in vars(Board) if not name.startswith("_")]
    assert [member for member in members if not inspect.getdoc(member)] == []


def test_the_examples_in_docstrings_hold():
    result = doctest.testmod(lifeband, extraglobs=vars(lifeband))
    assert result.attempted and not result.failed
