"""The mask's contrast-sensitive Markov random field, restricted to a band of free pixels."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image, Mask

NEIGHBOURS = ((0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1))


@kernel
def band_graph(
    odds: Floats, colours: Image, free: Mask, gamma: float, beta: float
) -> tuple[Floats, NDArray[np.int32], Floats]:
    """Return each free pixel's log-odds, the links (2, n) between free pixels, and their weights.

    Free pixels are numbered in raster order. Every other pixel is fixed at the sign of its odds,
    and its pull is folded into its free neighbours' log-odds.
    """
    rows, columns = odds.shape
    numbers = np.empty((rows, columns), np.int32)
    count = 0
    for y in range(rows):
        for x in range(columns):
            numbers[y, x] = count
            count += free[y, x]
    pulls = np.empty(count)
    links, weights = np.empty((2, 4 * count), np.int32), np.empty(4 * count)
    likeness = np.empty(256)
    for step in range(256):
        likeness[step] = np.exp(-beta * step * step)
    n = 0
    for y in range(rows):
        for x in range(columns):
            if not free[y, x]:
                continue
            pull = float(odds[y, x])
            for side in range(8):
                down, across = NEIGHBOURS[side]
                v, u = y + down, x + across
                if not (0 <= v < rows and 0 <= u < columns) or (free[v, u] and side >= 4):
                    continue
                weight = gamma * (0.5**0.5 if down and across else 1.0)
                for c in range(3):
                    weight *= likeness[abs(np.int64(colours[y, x, c]) - np.int64(colours[v, u, c]))]
                if free[v, u]:
                    links[0, n], links[1, n], weights[n] = numbers[y, x], numbers[v, u], weight
                    n += 1
                else:
                    pull += weight if odds[v, u] > 0 else -weight
            pulls[numbers[y, x]] = pull
    return pulls, links[:, :n], weights[:n]


@kernel
def neighbour_pull(links: NDArray[np.int32], weights: Floats, inside: Mask) -> Floats:
    """The log-odds that each free pixel gets from its free neighbours' labels."""
    pulls = np.zeros(len(inside))
    for n in range(len(weights)):
        a, b = links[0, n], links[1, n]
        pulls[a] += weights[n] if inside[b] else -weights[n]
        pulls[b] += weights[n] if inside[a] else -weights[n]
    return pulls
