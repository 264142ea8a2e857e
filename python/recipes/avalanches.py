"""The sizes of the avalanches that single cells set off in ash. Usage: avalanches.py FIGURE.png"""

import sys

import lifeband
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

SIDE = 256
FLIPS = 10_000
MAX_GENERATIONS = 100_000


def avalanches() -> list[lifeband.Settling]:
    """Flips one cell at a time, each in the ash that the last one left."""
    board = lifeband.Board.soup(SIDE, density=0.5, seed=1, edge="torus")
    board.settle(max=MAX_GENERATIONS)
    results = []
    for y, x in np.random.default_rng(1).integers(SIDE, size=(FLIPS, 2)):
        board[y, x] = not board[y, x]
        result = board.settle(max=MAX_GENERATIONS)
        # What repeats with another period, such as a glider, would count as active for ever.
        if result is not None and 6 % result.period == 0:
            results.append(result)
    return results


def plot(axes: Axes, name: str, values: list[int], fit_from: int, fit_to: int) -> None:
    """Draws a distribution in bins that double, with the power law that fits a part of it."""
    edges = 2 ** np.arange(max(values).bit_length() + 1)
    shares = np.histogram(values, edges)[0] / np.diff(edges) / len(values)
    centres = np.sqrt(edges[:-1] * (edges[1:] - 1))
    window = (centres >= fit_from) & (centres <= fit_to) & (shares > 0)
    slope, intercept = np.polyfit(np.log(centres[window]), np.log(shares[window]), 1)
    print(f"{name}: median {np.median(values):.0f}, most {max(values)}, exponent {slope:.2f}")

    axes.loglog(centres[shares > 0], shares[shares > 0], "o")
    fitted = np.exp(intercept) * centres[window] ** slope
    axes.loglog(centres[window], fitted, label=f"exponent {slope:.2f}")
    axes.set(xlabel=name, ylabel="probability")
    axes.legend()


def main(figure_path: str) -> None:
    results = avalanches()
    # Most flips make a lone cell, which dies at once.
    lasting = [result for result in results if result.lifespan > 1]
    print(f"{len(results)} of {FLIPS} flips counted; {len(lasting)} outlasted one generation")

    figure, (sizes, lifespans) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    plot(sizes, "size", [result.activity for result in lasting], 30, 100_000)
    plot(lifespans, "lifespan", [result.lifespan for result in lasting], 8, 1000)
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
