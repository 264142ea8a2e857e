"""The pair correlation of a torus of any size. Usage: correlation.py BOARD FIGURE.png"""

import sys
from collections.abc import Iterator

import lifeband
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

# The greatest distance, in cells.
REACH = 32
# The cells in a band, which takes a few bytes for each. No more of the board is in memory at once.
BAND_CELLS = 1 << 25
# The most columns of a band that are transformed at once, as floats.
PIECE_COLUMNS = 448

Cells = NDArray[np.bool_]
Counts = NDArray[np.int64]


def bands(board: lifeband.Board, reach: int, band_cells: int) -> Iterator[Cells]:
    """Yields each band of rows, with `reach` more cells below it and on both sides."""
    rows = max(1, band_cells // board.width)
    for top in range(0, board.height, rows):
        bottom = min(top + rows, board.height) + reach
        # The rows below the last band are the board's first.
        parts = [board[top:bottom, :], board[: max(0, bottom - board.height), :]]
        yield np.pad(np.concatenate(parts), ((0, 0), (reach, reach)), mode="wrap")


def pairs_in(piece: Cells, reach: int) -> Counts:
    """Counts the pairs whose first cell is in `piece`, but not in its margin of `reach`."""
    first = piece[:-reach, reach:-reach]
    # Transforms are quickest at lengths with small factors.
    shape = [length + -length % 64 for length in piece.shape]
    spectrum = np.fft.rfft2(first, shape).conj() * np.fft.rfft2(piece, shape)
    pairs = np.fft.irfft2(spectrum, shape)[: reach + 1, : 2 * reach + 1]
    return np.asarray(np.rint(pairs), np.int64)


def count_pairs(board: lifeband.Board, reach: int = REACH, band_cells: int = BAND_CELLS) -> Counts:
    """Counts the pairs of live cells that are dx across and dy down, as `[dy, reach + dx]`."""
    if board.grid != f":T{board.width},{board.height}" or min(board.shape) <= 2 * reach:
        raise ValueError(f"the board must be a plain torus, with sides of more than {2 * reach}")
    pairs = np.zeros((reach + 1, 2 * reach + 1), np.int64)
    for band in bands(board, reach, band_cells):
        for left in range(0, board.width, PIECE_COLUMNS):
            pairs += pairs_in(band[:, left : left + PIECE_COLUMNS + 2 * reach], reach)
    return pairs


def by_distance(pairs: Counts, cells: int) -> NDArray[np.float64]:
    """Returns g(r) for r = 1, 2, ...: the pairs at that distance, over what chance would give."""
    reach = len(pairs) - 1
    population = int(pairs[0, reach])
    # A pair that is so far down is as far up from its other cell.
    whole_plane = np.concatenate([pairs[:0:-1, ::-1], pairs])
    offsets = np.arange(-reach, reach + 1)
    distance = np.rint(np.hypot(offsets[:, None], offsets))
    mean_pairs = np.array([whole_plane[distance == r].mean() for r in range(1, reach + 1)])
    return np.asarray(mean_pairs * (cells / population**2), np.float64)


def main(board_path: str, figure_path: str) -> None:
    # A reader sees one commit, so a job may go on stepping the board meanwhile.
    with lifeband.open(board_path, read_only=True, memory="64M") as board:
        if board.population == 0:
            sys.exit(f"{board_path} has no live cells")
        correlation = by_distance(count_pairs(board), board.width * board.height)
    print(", ".join(f"g({r}) = {correlation[r - 1]:.3f}" for r in (1, 2, 4, 8, 16, 32)))

    figure, axes = plt.subplots(figsize=(5, 3), layout="constrained")
    axes.semilogy(range(1, REACH + 1), correlation, ".-")
    axes.axhline(1, color="grey", linestyle=":")
    axes.set(xlabel="distance r", ylabel="pair correlation g(r)")
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
