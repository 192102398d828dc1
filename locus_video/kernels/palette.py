"""Assigning pixels to palette components, and counting and reading them in coarse cells."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

CHUNK = 256  # pixels whose running best stays in the first-level cache


def likeliest_component(planes: Floats, means: Floats, whiten: Floats, offsets: Floats) -> Image:
    """For `planes` (d, n), the k that minimises |whiten[k] (z - means[k])|^2 + offsets[k].

    Each whiten[k] is lower triangular, and d is at least 3.
    """
    winners = np.empty(planes.shape[1], np.uint8)
    _choose(winners, planes, means, whiten, offsets, *np.zeros((4, CHUNK), np.float32))
    return winners


@kernel
def _choose(
    winners: Image,
    planes: Floats,
    means: Floats,
    whiten: Floats,
    offsets: Floats,
    best: Floats,
    cost: Floats,
    along: Floats,
    winner: Floats,
) -> None:
    depth, count = planes.shape
    for start in range(0, count, CHUNK):
        n = min(CHUNK, count - start)
        first, second, third = planes[0, start:], planes[1, start:], planes[2, start:]
        for i in range(n):
            best[i] = np.inf
        for k in range(len(means)):
            # Colour's three rows in one pass, which stays in registers.
            a, b, c = whiten[k, 0, 0], whiten[k, 1, 0], whiten[k, 1, 1]
            d, e, f = whiten[k, 2, 0], whiten[k, 2, 1], whiten[k, 2, 2]
            p, q, r, offset = means[k, 0], means[k, 1], means[k, 2], np.float32(offsets[k])
            for i in range(n):
                x, y, z = first[i] - p, second[i] - q, third[i] - r
                u, v, w = a * x, b * x + c * y, d * x + e * y + f * z
                cost[i] = offset + u * u + v * v + w * w
            for row in range(3, depth):
                origin = np.float32(0)
                for column in range(row + 1):
                    origin -= whiten[k, row, column] * means[k, column]
                for i in range(n):
                    along[i] = origin
                for column in range(row + 1):
                    weight, plane = whiten[k, row, column], planes[column, start : start + n]
                    for i in range(n):
                        along[i] += weight * plane[i]
                for i in range(n):
                    cost[i] += along[i] * along[i]
            number = np.float32(k)
            for i in range(n):
                winner[i] = number if cost[i] < best[i] else winner[i]
                best[i] = cost[i] if cost[i] < best[i] else best[i]
        for i in range(n):
            winners[start + i] = np.uint8(winner[i])


def component_moments(planes: Floats, components: Image, count: int) -> Floats:
    """Per component, the sums of (1, z)(1, z)' over its pixels: (count, d + 1, d + 1)."""
    moments = np.zeros((count, len(planes) + 1, len(planes) + 1))
    _add_moments(moments, planes, components, np.ones(len(planes) + 1))
    return moments


@kernel
def _add_moments(moments: Floats, planes: Floats, components: Image, z: Floats) -> None:
    depth = len(planes)
    for i in range(len(components)):
        for row in range(depth):
            z[row + 1] = planes[row, i]
        for row in range(depth + 1):
            for column in range(depth + 1):
                moments[components[i], row, column] += z[row] * z[column]


def count_in_cells(components: Image, weights: Floats, cell: int, count: int) -> Floats:
    """The summed `weights` of each component in each square cell: (rows, columns, count)."""
    rows, columns = components.shape
    counts = np.zeros(((rows - 1) // cell + 1, (columns - 1) // cell + 1, count), np.float32)
    _count(counts, components, weights, cell)
    return counts


@kernel
def _count(counts: Floats, components: Image, weights: Floats, cell: int) -> None:
    rows, columns = components.shape
    for y in range(rows):
        for column in range(counts.shape[1]):
            here = counts[y // cell, column]
            for x in range(column * cell, min((column + 1) * cell, columns)):
                here[components[y, x]] += weights[y, x]


def read_cells(table: Floats, components: Image, places: Floats, cell: int) -> Floats:
    """Each pixel's own component's entry in `table` at its place, interpolated between cells."""
    values = np.empty(components.shape, np.float32)
    _read(values, table, components, places, cell)
    return values


@kernel
def _read(values: Floats, table: Floats, components: Image, places: Floats, cell: int) -> None:
    rows, columns = components.shape
    last_row, last_column = table.shape[0] - 1, table.shape[1] - 1
    scale, origin = np.float32(1 / cell), np.float32(0.5 / cell - 0.5)
    for y in range(rows):
        for x in range(columns):
            u = min(max(places[y, x, 0] * scale + origin, np.float32(0)), np.float32(last_column))
            v = min(max(places[y, x, 1] * scale + origin, np.float32(0)), np.float32(last_row))
            left, top, k = np.uint32(u), np.uint32(v), components[y, x]
            right, bottom = np.uint32(min(left + 1, last_column)), np.uint32(min(top + 1, last_row))
            across, down = u - np.float32(left), v - np.float32(top)
            above = table[top, left, k] + across * (table[top, right, k] - table[top, left, k])
            below = table[bottom, left, k] + across * (
                table[bottom, right, k] - table[bottom, left, k]
            )
            values[y, x] = above + down * (below - above)
