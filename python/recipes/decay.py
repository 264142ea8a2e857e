"""The decay of a soup's density, with its fitted time. Usage: decay.py FIGURE.png"""

import sys

import lifeband
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

SIDE = 4096
SOUPS = 8
GENERATIONS = 24_000
EVERY = 6
# The generations to fit. Earlier the decay is a power law, and later it is lost in the noise.
FIT_FROM, FIT_TO = 2000, 10_000

Curve = NDArray[np.float64]


def density_curve(seed: int) -> Curve:
    with lifeband.Board.soup(SIDE, density=0.5, seed=seed, edge="torus") as board:
        table = board.step(GENERATIONS, stats=["population"], every=EVERY)
    return table["population"] / SIDE**2


def fit(generations: Curve, density: Curve) -> tuple[float, float]:
    """The amplitude and time of `density[-1] + amplitude * exp(-generation / time)`."""
    window = (generations >= FIT_FROM) & (generations <= FIT_TO)
    excess = density[window] - density[-1]
    slope, intercept = np.polyfit(generations[window], np.log(excess), 1, w=np.sqrt(excess))
    return float(np.exp(intercept)), float(-1 / slope)


def main(figure_path: str) -> None:
    # Soups with one seed are nested, so each member of an ensemble needs its own.
    curves = np.array([density_curve(seed) for seed in range(SOUPS)])
    generations = np.arange(0, GENERATIONS + 1, EVERY, dtype=np.float64)
    density = curves.mean(axis=0)
    ash = density[-1]
    amplitude, time = fit(generations, density)

    each = np.array([(fit(generations, curve)[1], curve[-1]) for curve in curves])
    time_error, ash_error = each.std(axis=0, ddof=1) / np.sqrt(SOUPS)
    print(f"time {time:.0f} ± {time_error:.0f} generations, towards {ash:.5f} ± {ash_error:.5f}")

    figure, (whole, tail) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    whole.loglog(generations[1:], density[1:])
    whole.axhline(ash, color="grey", linestyle=":", label=f"ash, {ash:.4f}")
    whole.set(xlabel="generation", ylabel="density")
    whole.legend()
    shown = generations <= 12_000
    tail.semilogy(generations[shown], density[shown] - ash)
    fitted = amplitude * np.exp(-generations[shown] / time)
    tail.semilogy(generations[shown], fitted, "--", label=f"exp(-t / {time:.0f})")
    tail.set(xlabel="generation", ylabel="density above the ash")
    tail.locator_params("x", nbins=5)
    tail.legend()
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
