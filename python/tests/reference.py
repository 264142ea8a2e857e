"""Life in plain NumPy, to compare the package with."""

import numpy as np

R_PENTOMINO = [[0, 1, 1], [1, 1, 0], [0, 1, 0]]
GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def soup(height, width, seed=0):
    return np.random.default_rng(seed).random((height, width)) < 0.4


def step(cells, edge, born=(3,), survives=(2, 3)):
    height, width = cells.shape
    padded = np.pad(cells.astype(int), 1, "wrap" if edge == "torus" else "constant")
    count = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) - cells
    return np.where(cells, np.isin(count, survives), np.isin(count, born))


def history(cells, generations, edge, **rule):
    """The cells at each generation from 0 to `generations`."""
    states = [cells]
    for _ in range(generations):
        states.append(step(states[-1], edge, **rule))
    return np.array(states)


def settle(cells, edge):
    """The lifespan, period and activity."""
    seen, now = {}, cells
    while now.tobytes() not in seen:
        seen[now.tobytes()] = len(seen)
        now = step(now, edge)
    lifespan = seen[now.tobytes()]
    states = history(cells, lifespan + 6, edge)
    return lifespan, len(seen) - lifespan, (states[:lifespan] != states[6 : lifespan + 6]).sum()
