"""How the damage from one flipped cell spreads through a soup. Usage: damage.py FIGURE.png"""

import sys

import lifeband
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

SIDE = 1024
SOUPS = 100
GENERATIONS = np.unique(np.geomspace(1, 10_000, 33).round().astype(int))


def spread(seed: int) -> tuple[list[int], NDArray[np.bool_]]:
    """How many cells differ at each of `GENERATIONS`, and which do at the last."""
    plain = lifeband.Board.soup(SIDE, density=0.375, seed=seed, edge="torus")
    damaged = plain.copy()
    damaged[SIDE // 2, SIDE // 2] = not plain[SIDE // 2, SIDE // 2]
    counts = []
    for generation in GENERATIONS:
        plain.step_to(generation)
        damaged.step_to(generation)
        counts.append(plain.diff(damaged).differing)
    return counts, plain.to_array() ^ damaged.to_array()


def main(figure_path: str) -> None:
    runs = [spread(seed) for seed in range(SOUPS)]
    lasting = sorted((run for run in runs if run[0][-1] > 0), key=lambda run: run[0][-1])
    counts = np.array([run[0] for run in lasting])
    print(f"the damage healed in {SOUPS - len(lasting)} of {SOUPS} soups")
    print(f"in the others, {counts[:, -1].mean():.0f} cells differ at the end, on average")

    figure, (curves, picture) = plt.subplots(
        1, 2, figsize=(8, 3), width_ratios=(3, 2), layout="constrained"
    )
    curves.loglog(GENERATIONS, counts.T, color="0.85", linewidth=0.6)
    curves.loglog(GENERATIONS, counts.mean(axis=0), label="mean of those that last")
    curves.set(xlabel="generation", ylabel="cells that differ")
    curves.legend()
    median = lasting[len(lasting) // 2][1]
    coarse = lifeband.Board.from_array(median).density(cell=8)
    picture.imshow(coarse, cmap="Greys", extent=(0, SIDE, SIDE, 0))
    picture.set(title="the median damage")
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
