"""Assigning pixels to palette components, and counting and reading them in coarse cells."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

CHUNK = 256  # pixels whose running best stays in the first-level cache


@kernel
def likeliest_component(planes: Floats, means: Floats, whiten: Floats, offsets: Floats) -> Image:
    """For `planes` (d, n), the k that minimises |whiten[k] (z - means[k])|^2 + offsets[k].

    Each whiten[k] is lower triangular.
    """
    depth, count = planes.shape
    winners = np.zeros(count, np.uint8)
    best, cost = np.empty(CHUNK, np.float32), np.empty(CHUNK, np.float32)
    along, winner = np.empty(CHUNK, np.float32), np.zeros(CHUNK, np.float32)
    for start in range(0, count, CHUNK):
        n = min(CHUNK, count - start)
        first, second, third = (
            planes[0, start:],
            planes[1 % depth, start:],
            planes[2 % depth, start:],
        )
        best[:] = np.inf
        for k in range(len(means)):
            if depth < 3:
                cost[:] = offsets[k]
            else:  # colour's three rows in one pass, which stays in registers
                (a, _, _), (b, c, _), (d, e, f) = (
                    whiten[k, 0, :3],
                    whiten[k, 1, :3],
                    whiten[k, 2, :3],
                )
                p, q, r, offset = means[k, 0], means[k, 1], means[k, 2], np.float32(offsets[k])
                for i in range(n):
                    x, y, z = first[i] - p, second[i] - q, third[i] - r
                    u, v, w = a * x, b * x + c * y, d * x + e * y + f * z
                    cost[i] = offset + u * u + v * v + w * w
            for row in range(0 if depth < 3 else 3, depth):
                origin = np.float32(0)
                for column in range(row + 1):
                    origin -= whiten[k, row, column] * means[k, column]
                along[:] = origin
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
    return winners


@kernel
def component_moments(planes: Floats, components: Image, count: int) -> Floats:
    """Per component, the sums of (1, z)(1, z)' over its pixels: (count, d + 1, d + 1)."""
    depth = len(planes)
    moments = np.zeros((count, depth + 1, depth + 1))
    z = np.ones(depth + 1)
    for i in range(len(components)):
        for row in range(depth):
            z[row + 1] = planes[row, i]
        for row in range(depth + 1):
            for column in range(depth + 1):
                moments[components[i], row, column] += z[row] * z[column]
    return moments


@kernel
def count_in_cells(components: Image, weights: Floats, cell: int, count: int) -> Floats:
    """The summed `weights` of each component in each square cell: (rows, columns, count)."""
    rows, columns = components.shape
    counts = np.zeros(((rows - 1) // cell + 1, (columns - 1) // cell + 1, count), np.float32)
    for y in range(rows):
        row = counts[y // cell]
        for left in range(0, columns, cell):
            here = row[left // cell]
            for x in range(left, min(left + cell, columns)):
                here[components[y, x]] += weights[y, x]
    return counts


@kernel
def read_cells(table: Floats, components: Image, places: Floats, cell: int) -> Floats:
    """Each pixel's own component's entry in `table` at its place, interpolated between cells."""
    rows, columns = components.shape
    last_row, last_column = table.shape[0] - 1, table.shape[1] - 1
    values = np.empty((rows, columns), np.float32)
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
    return values
