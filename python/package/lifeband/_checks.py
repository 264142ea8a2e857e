"""Checks numbers from the caller, so that an error names the argument."""

import operator
import os
from typing import SupportsIndex

from ._errors import UsageError

MAX_COORDINATE = 1 << 60


def whole(name: str, value: SupportsIndex, least: int = 0, most: int = (1 << 64) - 1) -> int:
    """Returns `value` as an int, if it is a whole number from `least` to `most`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        bound = f"at least {least}" if number < least else f"at most {most}"
        raise UsageError(f"{name} must be {bound}, not {number}")
    return number


def coordinate(name: str, value: SupportsIndex) -> int:
    """Checks an x or a y, which may be negative."""
    return whole(name, value, -MAX_COORDINATE, MAX_COORDINATE)


def side(name: str, value: SupportsIndex) -> int:
    """Checks a length in cells, which must be at least 1."""
    return whole(name, value, 1, MAX_COORDINATE)


def chance(noise: float, synchrony: float, seed: SupportsIndex) -> tuple[float, float, int]:
    """Returns the settings of a step by chance as the native code takes them."""
    return _number("noise", noise), _number("synchrony", synchrony), whole("seed", seed)


def _number(name: str, value: float) -> float:
    """Returns `value` as a float, if it is a number."""
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def check_soup_fits(width: int, height: int, density: float) -> None:
    """Refuses a soup that cannot fit in the machine's memory.

    The system would not refuse it, but would fill up and kill a process.
    """
    # Even packed, each eight cells that hold a live one take a byte.
    least = float(width) * float(height) / 8 * (1 - (1 - min(max(density, 0), 1)) ** 8)
    if least > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise MemoryError(f"a soup of {width}x{height} does not fit in memory; give it a path")
