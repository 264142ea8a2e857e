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


def step_states(cells, edge, born, survives, states, reach=1):
    """One generation of a rule with dying cells, on the square of neighbours within `reach`."""
    height, width = cells.shape
    alive = (cells == 1).astype(int)
    padded = np.pad(alive, reach, "wrap" if edge == "torus" else "constant")
    offsets = range(2 * reach + 1)
    count = sum(padded[y : y + height, x : x + width] for y in offsets for x in offsets) - alive
    older = np.where(cells == 0, np.isin(count, born), (cells + 1) % states)
    return np.where(alive & np.isin(count, survives), 1, older)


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
