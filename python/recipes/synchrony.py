"""The steady density against the synchrony, with its transition. Usage: synchrony.py FIGURE.png"""

import sys

import lifeband
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

# H. J. Blok and B. Bergersen, Physical Review E 59, 3876 (1999), for an infinite lattice.
PUBLISHED = 0.9060
# Near the transition, the density above that of the frozen board is fitted with a power law.
FITTED = np.array([0.86, 0.87, 0.88, 0.885, 0.89, 0.895, 0.9])
FROZEN = np.array([0.92, 0.94, 0.96, 0.98])
OTHERS = np.array([0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.83, 0.905, 0.91])

Curve = NDArray[np.float64]


def steady_densities(synchronies: Curve, side: int, generations: int) -> Curve:
    """The mean density of a soup in the second half of its run, at each synchrony."""
    densities = []
    for synchrony in synchronies:
        seed = round(1000 * synchrony)
        with lifeband.Board.soup(side, density=0.5, seed=seed, edge="torus") as board:
            board.step(generations // 2, synchrony=synchrony, seed=seed)
            table = board.step(
                generations // 2, stats=["population"], every=10, synchrony=synchrony, seed=seed
            )
        densities.append(table["population"].mean() / side**2)
    return np.array(densities)


def fit(excess: Curve) -> tuple[float, float, float]:
    """The critical synchrony, exponent and amplitude of the power law that fits `excess` best."""
    fits = []
    for critical in np.arange(FITTED[-1] + 0.0005, 0.96, 0.0001):
        distance = np.log(critical - FITTED)
        exponent, intercept = np.polyfit(distance, np.log(excess), 1)
        misfit = np.sum((intercept + exponent * distance - np.log(excess)) ** 2)
        fits.append((misfit, float(critical), float(exponent), float(np.exp(intercept))))
    return min(fits)[1:]


def main(figure_path: str, side: int = 1024, generations: int = 40_000) -> None:
    fitted, frozen, others = (
        steady_densities(each, side, generations) for each in (FITTED, FROZEN, OTHERS)
    )
    floor = frozen.mean()
    critical, exponent, amplitude = fit(np.abs(fitted - floor))
    print(f"transition at {critical:.4f}, exponent {exponent:.2f}; published {PUBLISHED:.4f}")

    figure, (whole, near) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    for axes in (whole, near):
        axes.plot(np.r_[FITTED, FROZEN, OTHERS], np.r_[fitted, frozen, others], "o", markersize=3)
        axes.axvline(PUBLISHED, color="grey", linestyle=":", label=f"published, {PUBLISHED:.4f}")
        axes.set(xlabel="synchrony", ylabel="steady density")
    curve = np.linspace(FITTED[0], critical, 200)
    near.plot(
        curve,
        floor + amplitude * (critical - curve) ** exponent,
        "--",
        label=f"fit, {critical:.4f}",
    )
    near.set(xlim=(0.85, 0.95), ylim=(0, 1.1 * fitted.max()))
    near.legend()
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
