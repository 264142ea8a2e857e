"""Steps Life on a torus in NumPy, with 64 cells to a word, in bands of a mapped file.

Usage: numpy_memmap.py BOARD.pbm GENERATIONS, for a raw PBM whose width is a multiple of 64.
It prints the population and the seconds that stepping took.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]

# A band of this many words fits in the cache, with its scratch arrays.
BAND_WORDS = 1 << 13
# These are the shifts that move a cell by one column, within a word and between words.
ONE, LAST = np.uint64(1), np.uint64(63)


def step_band(rows: Words, result: Words, scratch: Words) -> None:
    """Steps all but the first and last row in fixed memory. Bit 63 is a word's leftmost cell."""
    left, right, carried, sides, ones, twos = (array[: len(rows)] for array in scratch)
    # `left` and `right` get each cell's neighbour on that side, wrapping around the row.
    np.left_shift(rows.ravel()[:-1], LAST, out=carried.ravel()[1:])
    carried[:, 0] = rows[:, -1] << LAST
    np.bitwise_or(np.right_shift(rows, ONE, out=left), carried, out=left)
    np.right_shift(rows.ravel()[1:], LAST, out=carried.ravel()[:-1])
    carried[:, -1] = rows[:, 0] >> LAST
    np.bitwise_or(np.left_shift(rows, ONE, out=right), carried, out=right)

    # Each row is summed across. `sides` and `left` get the two bits of the sum of both neighbours,
    # and `ones` and `twos` get those of the sum that includes the cell itself.
    np.bitwise_xor(left, right, out=sides)
    left &= right
    np.bitwise_xor(sides, rows, out=ones)
    np.bitwise_or(np.bitwise_and(sides, rows, out=twos), left, out=twos)

    # The low bits of three rows are added. A cell can live only if that sum is odd or it is alive.
    side_ones, side_twos, outer, carry = sides[1:-1], left[1:-1], right[1:-1], carried[1:-1]
    np.bitwise_xor(ones[:-2], ones[2:], out=outer)
    np.bitwise_xor(outer, side_ones, out=result)
    result |= rows[1:-1]
    outer &= side_ones
    np.bitwise_or(np.bitwise_and(ones[:-2], ones[2:], out=carry), outer, out=carry)

    # Two or three neighbours means that exactly one of the four twos is set.
    np.bitwise_xor(twos[:-2], twos[2:], out=outer)
    outer ^= side_twos
    outer ^= carry
    result &= outer
    carry &= side_twos
    carry |= np.bitwise_and(twos[:-2], twos[2:], out=outer)
    result &= np.invert(carry, out=carry)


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
    scratch = np.empty((6, band + 2, shape[1]), np.uint64)
    for _ in range(generations):
        for top in range(0, height, band):
            bottom = min(top + band, height)
            is_inner = top > 0 and bottom < height
            halo = (
                slice(top - 1, bottom + 1) if is_inner else np.arange(top - 1, bottom + 1) % height
            )
            step_band(now[halo], after[top:bottom], scratch)
        now, after = after, now
    seconds = time.perf_counter() - started
    print(int(np.bitwise_count(now).sum()), seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
