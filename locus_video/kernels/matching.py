"""Matching a template with what was observed: as a whole for T, and block by block for D."""

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import kernel
from locus_video.records import Floats


@kernel
def overlay_score(gains: Floats, observed: Floats, matrix: Floats, stride: int) -> float:
    """Sum gains(x) . observed(matrix x) over every `stride`-th pixel x; both have four channels."""
    rows, columns = observed.shape[:2]
    total = 0.0
    for y in range(0, gains.shape[0], stride):
        for x in range(0, gains.shape[1], stride):
            u = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]
            v = matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]
            if not (0 <= u < columns - 1 and 0 <= v < rows - 1):
                continue
            left, top = int(u), int(v)
            across, down = np.float32(u - left), np.float32(v - top)
            here = np.float32(0)
            for c in range(4):
                above, below = observed[top, left, c], observed[top + 1, left, c]
                above += across * (observed[top, left + 1, c] - above)
                below += across * (observed[top + 1, left + 1, c] - below)
                here += gains[y, x, c] * (above + down * (below - above))
            total += float(here)
    return total


def block_scores(padded: Floats, observed: Floats, moves: NDArray[np.int64], block: int) -> Floats:
    """Per block and move (x, y), the sum of observed(x) . gains(x + move).

    `padded` is the gains with an even border that is as wide as the longest move.
    """
    rows, columns, depth = observed.shape
    starts = ((len(padded) - rows) // 2 + moves) * (depth, 1)
    strips = np.zeros((rows // block, len(moves), columns * depth), np.float32)
    _add_strips(strips, observed.reshape(rows, -1), padded.reshape(len(padded), -1), starts, block)
    blocks = strips.reshape(len(strips), len(moves), -1, block * depth)
    return np.ascontiguousarray((blocks @ np.ones(block * depth, np.float32)).swapaxes(1, 2))


@kernel
def _add_strips(
    strips: Floats, seen: Floats, gains: Floats, starts: NDArray[np.int64], block: int
) -> None:
    for row in range(len(strips)):
        for m in range(len(starts)):
            across, down = np.uint64(starts[m, 0]), starts[m, 1]
            for y in range(row * block, (row + 1) * block):
                for i in range(strips.shape[2]):
                    strips[row, m, i] += seen[y, i] * gains[y + down, across + np.uint64(i)]


def improve_rows(
    scores: Floats, shifts: Floats, moves: Floats, chosen: NDArray[np.int64], stiffness: float
) -> None:
    """Re-choose each row's moves in turn, exactly, with the other rows held.

    The objective is equation 10 for the field `shifts + moves[chosen]`, and it never falls.
    """
    best, came_from = np.empty(scores.shape[1:]), np.zeros(scores.shape[1:], np.int64)
    _choose_rows(scores, shifts, moves, chosen, stiffness, best, came_from)


@kernel
def _choose_rows(
    scores: Floats,
    shifts: Floats,
    moves: Floats,
    chosen: NDArray[np.int64],
    stiffness: float,
    best: Floats,
    came_from: NDArray[np.int64],
) -> None:
    rows, columns, count = scores.shape
    for y in range(rows):
        for x in range(columns):
            for m in range(count):
                u, v = shifts[y, x, 0] + moves[m, 0], shifts[y, x, 1] + moves[m, 1]
                strain = 0.0
                for other in (y - 1, y + 1):
                    if 0 <= other < rows:
                        k = chosen[other, x]
                        strain += (u - shifts[other, x, 0] - moves[k, 0]) ** 2
                        strain += (v - shifts[other, x, 1] - moves[k, 1]) ** 2
                before = -np.inf if x else 0.0
                if x:
                    u, v = u - shifts[y, x - 1, 0], v - shifts[y, x - 1, 1]
                    for k in range(count):
                        path = best[x - 1, k] - stiffness * (
                            (u - moves[k, 0]) ** 2 + (v - moves[k, 1]) ** 2
                        )
                        if path > before:
                            before, came_from[x, m] = path, k
                best[x, m] = before + scores[y, x, m] - stiffness * strain
        m = 0
        for k in range(count):
            m = k if best[-1, k] > best[-1, m] else m
        for x in range(columns - 1, -1, -1):
            chosen[y, x] = m
            m = came_from[x, m]
