"""The exceptions and the warning. Each is also the built-in class that Python would use."""

import inspect
import warnings


class Error(Exception):
    """The base of lifeband's exceptions."""

    cause: str = "invalid_request"
    """Why it happened, such as "would_replace" or "no_space", for a program to match."""


class UsageError(Error, ValueError):
    """The request makes no sense, or would replace something that it must not."""


class DataError(Error, ValueError):
    """A file is damaged, malformed or of an unsupported kind."""


class BusyError(Error, RuntimeError):
    """Nothing is wrong, but another job is using the board. Try again later."""


class FileError(Error, OSError):
    """The operating system refused, as when a disk is full."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or directory does not exist."""


class FilePermissionError(FileError, PermissionError):
    """A file may not be read or written."""


class LifebandWarning(UserWarning):
    """Something to know although the work went on, such as a format that drops the rule."""


def warn(message: str) -> None:
    """Issues a `LifebandWarning` that points at the first caller outside this package."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, LifebandWarning, stacklevel=level)
