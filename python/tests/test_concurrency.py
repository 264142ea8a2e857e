import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import lifeband
import pytest
import reference
from interrupts import ctrl_c_soon
from lifeband import Board

FOR_EVER = 10**12


def restless():
    """A board that never repeats, so that no call on it ends by itself."""
    return Board.soup(256, rule="B2/S", density=0.2, edge="torus")


@pytest.mark.parametrize("stats", [None, ["births"]])
def test_ctrl_c_leaves_a_whole_generation(stats):
    board, again = restless(), restless()
    with ctrl_c_soon():
        board.step(FOR_EVER, stats=stats, every=10**7)
    again.step(board.generation)
    assert not board.diff(again)
    board.step()


def test_ctrl_c_in_settle_changes_nothing():
    board = restless()
    with ctrl_c_soon():
        board.settle(max=FOR_EVER)
    assert board.generation == 0
    assert not board.diff(restless())


def test_a_handler_that_uses_the_busy_board_gets_an_error():
    board = restless()
    previous = signal.signal(signal.SIGALRM, lambda *_: board.step())
    with pytest.raises(lifeband.BusyError):
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        board.step(FOR_EVER)
    signal.signal(signal.SIGALRM, previous)


def test_threads_take_turns_at_one_board():
    board, other, alone = restless(), restless(), restless()

    def work(index):
        board.step(3)
        (board.diff(other) if index % 2 else other.diff(board))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))
    alone.step(120)
    assert not board.diff(alone)


def final_population(seed):
    return lifeband.step(reference.soup(1200, 1200, seed), 30).sum()


def test_threads_step_their_own_boards():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(final_population, range(8))) == list(map(final_population, range(8)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_makes_its_own_boards():
    expected, board = final_population(0), restless()

    def child():
        assert final_population(0) == expected
        with pytest.raises(lifeband.UsageError, match="fork"):
            board.step()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert not board.diff(restless())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_workers_neither_keep_nor_give_up_the_lock(tmp_path):
    path = tmp_path / "a.board"
    board = Board.soup(64, path=path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        with pytest.raises(lifeband.BusyError):
            pool.apply(step_file, [path])
        board.close()
        assert pool.apply(step_file, [path]) == 1
        assert step_file(path) == 2


def step_file(path):
    with lifeband.open(path) as board:
        board.step()
        return board.generation


KILLED_PARENT = """
import os, signal, sys, lifeband
board = lifeband.Board.soup(64, path=sys.argv[1])
if os.fork():
    os.kill(os.getpid(), signal.SIGKILL)
print("the worker has started", flush=True)
sys.stdin.read()
"""


def test_a_worker_that_outlives_a_killed_parent_keeps_no_lock(tmp_path):
    path = tmp_path / "a.board"
    command = [sys.executable, "-c", KILLED_PARENT, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        assert parent.wait() == -signal.SIGKILL
        assert step_file(path) == 1


@pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="it lists threads in /proc")
def test_small_boards_start_no_threads():
    final_population(0)
    before = set(os.listdir("/proc/self/task"))
    boards = [Board.soup(64, seed=seed) for seed in range(5)]
    for board in boards:
        board.settle(max=1000)
    assert set(os.listdir("/proc/self/task")) <= before
