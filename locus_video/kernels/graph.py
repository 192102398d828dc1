"""The mask's contrast-sensitive Markov random field, restricted to a band of free pixels."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image, Mask

# Opposite sides are four apart.
NEIGHBOURS = ((0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1))


def band_graph(
    odds: Floats, colours: Image, free: Mask, gamma: float, beta: float
) -> tuple[Floats, NDArray[np.int32], Floats]:
    """Return each free pixel's log-odds, its free neighbours (n, 8), and the weights to them.

    Free pixels are numbered in raster order, and a side without one has -1. Every other pixel is
    fixed at the sign of its odds, and its pull is folded into its free neighbours' log-odds.
    """
    count, numbers = np.count_nonzero(free), np.full(free.shape, -1, np.int32)
    numbers[free] = np.arange(count, dtype=np.int32)
    graph = np.empty(count), np.full((count, 8), -1, np.int32), np.zeros((count, 8), np.float32)
    _link(*graph, odds, colours, numbers, gamma, np.exp(-beta * np.arange(256) ** 2))
    return graph


@kernel
def _link(
    pulls: Floats,
    neighbours: NDArray[np.int32],
    weights: Floats,
    odds: Floats,
    colours: Image,
    numbers: NDArray[np.int32],
    gamma: float,
    likeness: Floats,
) -> None:
    rows, columns = odds.shape
    for y in range(rows):
        for x in range(columns):
            a = numbers[y, x]
            if a < 0:
                continue
            pull = np.float64(odds[y, x])
            for side in range(8):
                down, across = NEIGHBOURS[side]
                v, u = y + down, x + across
                if not (0 <= v < rows and 0 <= u < columns) or 0 <= numbers[v, u] < a:
                    continue
                weight = gamma * (0.5**0.5 if down and across else 1.0)
                for c in range(3):
                    weight *= likeness[abs(np.int64(colours[y, x, c]) - np.int64(colours[v, u, c]))]
                b = numbers[v, u]
                if b > a:
                    neighbours[a, side], weights[a, side] = b, weight
                    neighbours[b, side + 4], weights[b, side + 4] = a, weight
                else:
                    pull += weight if odds[v, u] > 0 else -weight
            pulls[a] = pull


@kernel
def add_neighbours_pull(
    pulls: Floats, neighbours: NDArray[np.int32], weights: Floats, inside: Mask
) -> None:
    """Add the log-odds that each free pixel gets from its free neighbours' labels."""
    for a in range(len(inside)):
        for side in range(8):
            pulls[a] += weights[a, side] if inside[neighbours[a, side]] else -weights[a, side]
