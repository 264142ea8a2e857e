"""Lends a native board to one thread at a time."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native
from ._errors import UsageError


class Handle:
    """The lock around one native board.

    `with handle as board` waits for other threads, in a way that Ctrl-C can interrupt.
    """

    def __init__(self, board: _native.Board) -> None:
        self._board = board
        self._process = os.getpid()
        # The lock is reentrant, so that a signal handler that uses the board gets an error and not
        # a deadlock.
        self._lock = threading.RLock()
        _descriptors[self] = board.fileno()

    def __enter__(self) -> _native.Board:
        if self.is_inherited:
            raise UsageError("a board cannot cross a fork: make or open it in the child process")
        self._lock.acquire()
        return self._board

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def close(self) -> None:
        """Closes the board, unless it was inherited from a parent process."""
        if not self.is_inherited:
            with self as board:
                # The descriptor is forgotten first, since another file may get its number as soon
                # as the board is closed.
                _descriptors.pop(self, None)
                board.close()

    @property
    def is_inherited(self) -> bool:
        """Whether this process is a forked child of the one that opened the board.

        The cells are then still the parent's, and a change here would damage them.
        """
        return os.getpid() != self._process


# The file descriptor of each open board.
_descriptors: weakref.WeakKeyDictionary[Handle, int] = weakref.WeakKeyDictionary()


def _close_inherited_files() -> None:
    """Closes the files of the parent's boards, in a child that has just been forked.

    The child shares the locks of these files, and would keep them if its parent were killed. It
    never uses or drops an inherited board, so nothing else closes them.
    """
    for descriptor in _descriptors.values():
        os.close(descriptor)
    _descriptors.clear()


os.register_at_fork(after_in_child=_close_inherited_files)


@contextmanager
def both(first: Handle, second: Handle) -> Iterator[tuple[_native.Board, _native.Board]]:
    """Locks two handles, and yields their boards.

    It always locks in the same order, so that `a.diff(b)` beside `b.diff(a)` cannot deadlock.
    """
    earlier, later = sorted((first, second), key=id)
    with earlier, later, first as one, second as other:
        yield one, other
