import lifeband
import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal

LAYOUTS = {
    "contiguous": np.asarray,
    "fortran": np.asfortranarray,
    "reversed and strided": lambda stack: stack[::-1, 1::2, ::3],
    "broadcast": lambda stack: np.broadcast_to(stack[0], (3, *stack.shape[1:])),
}


def soups(*shape):
    return np.random.default_rng(0).random(shape) < 0.4


@pytest.mark.parametrize("edge", ["dead", "torus"])
@pytest.mark.parametrize("shape", [(600, 5, 7), (40, 1, 1), (1, 9, 2), (2, 150, 131)])
def test_each_board_steps_as_it_does_alone(shape, edge):
    stack = soups(*shape)
    later = lifeband.step(stack, 2, rule="B036/S23", edge=edge)
    assert later.dtype == bool
    expected = [reference.history(board, 2, edge, born=(0, 3, 6))[-1] for board in stack]
    assert_array_equal(later, expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "u4", ">u8", "f2", ">f4", "f8"])
def test_any_layout_and_type_is_taken(layout, dtype):
    stack = LAYOUTS[layout](soups(4, 10, 21).astype(dtype))
    assert_array_equal(lifeband.step(stack), [reference.step(board, "dead") for board in stack])


def test_a_stack_may_be_empty_or_a_list():
    assert lifeband.step(np.zeros((0, 3, 4))).shape == (0, 3, 4)
    assert lifeband.step([reference.GLIDER] * 2).shape == (2, 3, 3)


@pytest.mark.parametrize(
    "row", [[0, 1], [255, -0.0], [1, 255], [255, 1], [0.5, 0], [1, -1], [0, np.nan], [np.inf, 0]]
)
def test_a_board_a_stack_and_a_file_take_the_same_values(row, tmp_path):
    def outcome(read):
        try:
            return np.ravel(read()).tolist()
        except ValueError:
            return "refused"

    board = np.array([row], float)
    np.save(tmp_path / "board.npy", board)
    expected = outcome(lambda: lifeband.open(tmp_path / "board.npy").to_array())
    assert outcome(lambda: lifeband.step(board, 0)) == expected
    assert outcome(lambda: lifeband.step([board], 0)) == expected


def test_the_first_wrong_value_is_named_with_any_threads():
    stack = soups(2000, 4, 4).astype(np.int16)
    stack[1500, 2, 3] = -1
    stack[1999, 0, 0] = 2
    for threads in 1, 4:
        with pytest.raises(lifeband.UsageError, match=r"-1 in board 1501, .*\[1500, 2, 3\]"):
            lifeband.step(stack, threads=threads)


@pytest.mark.parametrize(
    ("stack", "arguments", "words"),
    [
        ([np.ones((3, 3)), np.ones((3, 3)), np.ones((3, 4))], {}, r"board 3 .* \(3, 4\)"),
        ([[[0, 1], [1, 0]], [[0, 1], [1]]], {}, "board 2 .* different lengths"),
        (np.ones((2, 0, 3)), {}, "at least one row"),
        (np.ones((2, 3, 3)), {"edge": "grow"}, "stack have the edge dead or torus"),
        (np.ones((2, 3, 3)), {"rule": "B3/S23:T4,4"}, "the rule's suffix says 4x4"),
        (np.ones((2, 3, 3)), {"generations": -1}, "generations must be at least 0"),
    ],
)
def test_other_stacks_are_refused_in_words(stack, arguments, words):
    with pytest.raises(lifeband.UsageError, match=words):
        lifeband.step(stack, **arguments)
