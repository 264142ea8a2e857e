import errno
import warnings

import lifeband
import pytest
import reference
from lifeband import Board
from numpy.testing import assert_array_equal


def test_a_board_file_is_changed_in_place(tmp_path):
    path, cells = tmp_path / "a.board", reference.soup(40, 50)
    Board.from_array(cells, edge="torus", path=path).close()
    with lifeband.open(path, memory="16M", threads=1, scratch_dir=tmp_path) as board:
        board.step(7)
    with lifeband.open(str(path)) as board:
        board.verify()
        assert board.generation == 7
        assert_array_equal(board, reference.history(cells, 7, "torus")[-1])


def test_another_format_is_left_as_it_is(tmp_path):
    path, board = tmp_path / "a.rle", Board.soup(40, 30, edge="torus")
    board.save(path)
    text = path.read_text()
    loaded = lifeband.open(path)
    assert_array_equal(loaded, board)
    loaded.step()
    assert path.read_text() == text


def test_a_board_is_locked_but_can_be_read(tmp_path):
    path = tmp_path / "a.board"
    with Board.soup(64, path=path) as board:
        with pytest.raises(lifeband.BusyError):
            lifeband.open(path)
        with lifeband.open(path, read_only=True) as reader:
            cells = board.to_array()
            board.step(10)
            assert_array_equal(reader, cells)
            with pytest.raises(lifeband.UsageError, match="read"):
                reader.step()
    assert board.closed
    board.close()
    with pytest.raises(ValueError, match="closed"):
        board.step()


def test_a_board_file_is_never_replaced(tmp_path):
    path = tmp_path / "a.board"
    Board.soup(64).save(path)
    with pytest.raises(lifeband.UsageError):
        Board.empty(8, path=path)
    with pytest.raises(lifeband.UsageError):
        Board.empty(8).save(path)


def test_only_force_replaces_an_input_or_another_format(tmp_path):
    pattern, notes = tmp_path / "a.rle", tmp_path / "notes.rle"
    Board.soup(8).save(pattern)
    notes.write_text("A year of notes.")
    board = lifeband.open(pattern)
    board.step(3)
    for path in pattern, notes:
        with pytest.raises(lifeband.UsageError, match="already exists"):
            board.save(path)
        board.save(path, force=True)
        assert lifeband.open(path).generation == 3


def test_errors_are_pythons_too(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing.rle") as caught:
        lifeband.open(tmp_path / "missing.rle")
    assert isinstance(caught.value, lifeband.Error)
    assert caught.value.errno == errno.ENOENT
    (tmp_path / "bad.csv").write_text("0,1\n1\n")
    with pytest.raises(lifeband.DataError, match="bad.csv"):
        lifeband.open(tmp_path / "bad.csv")


def test_warnings_are_pythons(tmp_path):
    board = Board.soup(8, rule="B36/S23", edge="torus")
    with pytest.warns(lifeband.LifebandWarning) as caught:
        board.save(tmp_path / "a.npy")
    assert caught[0].filename == __file__
    with warnings.catch_warnings(), pytest.raises(lifeband.LifebandWarning):
        warnings.simplefilter("error")
        board.save(tmp_path / "b.npy")


def test_an_apgcode_opens_like_a_file():
    with lifeband.open("xq4_153") as glider:
        assert_array_equal(glider, [[1, 1, 1], [0, 0, 1], [0, 1, 0]])


def test_an_image_on_white_is_read_only_if_told_what_lives(tmp_path):
    path = tmp_path / "a.pgm"
    path.write_text("P2 3 1 255 255 0 255")
    with pytest.raises(lifeband.DataError, match='background.*alive="black"'):
        lifeband.open(path)
    assert_array_equal(lifeband.open(path, alive="black"), [[False, True, False]])
    with pytest.raises(lifeband.UsageError, match="black or white"):
        lifeband.open(path, alive="grey")


def test_an_exception_has_a_cause(tmp_path):
    path = tmp_path / "a.board"
    Board.soup(8).save(path)
    with pytest.raises(lifeband.UsageError) as replacing:
        Board.soup(8, seed=1).save(path)
    assert replacing.value.cause == "would_replace"

    with lifeband.open(path), pytest.raises(lifeband.BusyError) as opening:
        lifeband.open(path)
    assert opening.value.cause == "in_use"

    with pytest.raises(lifeband.UsageError) as checking:
        Board.soup(0)
    assert checking.value.cause == "invalid_request"
