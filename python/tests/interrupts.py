"""Presses Ctrl-C during a call."""

import os
import signal
import threading
from contextlib import contextmanager

import pytest


@contextmanager
def ctrl_c_soon():
    """The signal comes from a Python thread, which can run only if the call releases the GIL."""
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    # A process that a shell starts in the background ignores SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        yield
    timer.join()
    signal.signal(signal.SIGINT, previous)
