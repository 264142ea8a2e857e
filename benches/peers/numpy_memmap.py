"""Life on a torus in NumPy: 64 cells to a word, memory-mapped, in bands that fit in cache.

Usage: numpy_memmap.py BOARD.pbm GENERATIONS, for a raw PBM whose width is a multiple of 64.
It prints the population and the seconds that stepping took.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]

BAND_WORDS = 1 << 13
ONE, LAST = np.uint64(1), np.uint64(63)


def step_band(rows: Words) -> Words:
    """The next generation of all but the first and last row. Bit 63 is a word's leftmost cell."""
    left = rows >> ONE | np.roll(rows, 1, axis=1) << LAST
    right = rows << ONE | np.roll(rows, -1, axis=1) >> LAST
    side_ones, side_twos = left ^ right, left & right
    ones, twos = side_ones ^ rows, side_twos | side_ones & rows

    outer_ones = ones[:-2] ^ ones[2:]
    odd = outer_ones ^ side_ones[1:-1]
    carry = ones[:-2] & ones[2:] | outer_ones & side_ones[1:-1]
    # Two or three neighbours means that exactly one of these four twos is set.
    a, b, c, d = twos[:-2], twos[2:], side_twos[1:-1], carry
    one_two = (a ^ b ^ c ^ d) & ~(a & b | c & d)
    result: Words = one_two & (odd | rows[1:-1])
    return result


def main(path: str, generations: int) -> None:
    with open(path, "rb") as file:
        file.readline()
        width, height = map(int, file.readline().split())
        offset = file.tell()
    shape = (height, width // 64)
    now, after = (
        np.memmap(f"{path}.{plane}", np.uint64, "w+", shape=shape).view(np.ndarray)
        for plane in range(2)
    )
    now[:] = np.memmap(path, ">u8", "r", offset, shape)

    started = time.perf_counter()
    band = max(1, BAND_WORDS // shape[1])
    for _ in range(generations):
        for top in range(0, height, band):
            bottom = min(top + band, height)
            is_inner = top > 0 and bottom < height
            halo = (
                slice(top - 1, bottom + 1) if is_inner else np.arange(top - 1, bottom + 1) % height
            )
            after[top:bottom] = step_band(now[halo])
        now, after = after, now
    seconds = time.perf_counter() - started
    print(int(np.bitwise_count(now).sum()), seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
