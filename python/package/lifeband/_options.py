"""The memory, threads and scratch space that a board may use."""

import functools
import os

from . import _native
from ._checks import whole

Path = str | os.PathLike[str]


def options(memory: int | str | None, threads: int | None, scratch: Path | None) -> _native.Options:
    """Checks the arguments, and returns native options for them.

    Boards with the same options share their threads, so that a small board is cheap to make.
    """
    if isinstance(memory, str):
        memory = _native.parse_bytes(memory)
    return _shared(
        None if memory is None else whole("memory", memory),
        None if threads is None else whole("threads", threads, least=1),
        None if scratch is None else os.path.abspath(scratch),
    )


@functools.lru_cache(maxsize=8)
def _shared(memory: int | None, threads: int | None, scratch: str | None) -> _native.Options:
    """Returns the same native options each time that the same values are asked for."""
    return _native.Options(memory, threads, scratch)


# A forked child has none of the threads of the cached options, and would wait for them for ever.
os.register_at_fork(after_in_child=_shared.cache_clear)
