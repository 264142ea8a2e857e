"""How the settling time of a soup grows with its torus.

Usage: finite_size.py FIGURE.png [LARGEST_SIDE [SOUPS]]
"""

import sys

import lifeband
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

SIDES = (8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
# The fit takes this many of the largest sides.
FITTED = 5


def lifespans(side: int, count: int) -> NDArray[np.int64]:
    """The lifespans of `count` soups on a torus of `side`."""
    # Soups with one seed are nested across sizes, so each size gets seeds of its own.
    haul = lifeband.soups(count, side, edge="torus", seed=side * count)
    if haul.unsettled:
        print(f"side {side}: {haul.unsettled} soups did not settle, and are left out")
    return haul.lifespan[haul.settled]


def main(figure_path: str, largest_side: int = SIDES[-1], count: int = 400) -> None:
    sides = np.array([side for side in SIDES if side <= largest_side])
    samples = [lifespans(int(side), count) for side in sides]
    means = np.array([sample.mean() for sample in samples])
    errors = np.array([sample.std(ddof=1) / np.sqrt(len(sample)) for sample in samples])
    print("side  mean lifespan")
    for side, mean, error in zip(sides, means, errors, strict=True):
        print(f"{side:4}  {mean:6.0f} ± {error:.0f}")

    # A large torus waits for the last of many regions, each of which dies out exponentially. Its
    # lifespan then grows with the logarithm of its area.
    log_areas = 2 * np.log(sides[-FITTED:])
    fit, covariance = np.polyfit(
        log_areas, means[-FITTED:], 1, w=1 / errors[-FITTED:], cov="unscaled"
    )
    print(
        f"from side {sides[-FITTED:][0]} on, the mean grows by "
        f"{fit[0]:.0f} ± {np.sqrt(covariance[0, 0]):.0f} generations for each factor of e in area"
    )

    figure, (scaling, tails) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    scaling.errorbar(sides, means, errors, fmt="o", markersize=4)
    scaling.plot(sides[-FITTED:], np.polyval(fit, log_areas), color="black", linewidth=1)
    scaling.set(xscale="log", xlabel="side of the torus", ylabel="mean lifespan")
    for side, sample in list(zip(sides, samples, strict=True))[::-2]:
        alive = 1 - np.arange(len(sample)) / len(sample)
        tails.semilogy(np.sort(sample), alive, drawstyle="steps-pre", label=str(side))
    tails.set(xlabel="generation", ylabel="share still active")
    tails.legend(title="side", fontsize="small")
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
