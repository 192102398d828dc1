"""Minimum-barrier distance from a picture's border."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats


@kernel
def barrier_distance(values: Floats, passes: int) -> Floats:
    """For each pixel, the least range of `values` along any path to the border (raster scans)."""
    rows, columns = values.shape
    distance = np.zeros((rows, columns), np.float32)
    distance[1:-1, 1:-1] = 1e9
    high, low = values.copy(), values.copy()
    for scan in range(passes):
        step = 1 - 2 * (scan % 2)
        for i in range(1, rows - 1):
            y = i if step > 0 else rows - 1 - i
            for j in range(1, columns - 1):
                x = j if step > 0 else columns - 1 - j
                for from_y, from_x in ((y - step, x), (y, x - step)):
                    top = max(high[from_y, from_x], values[y, x])
                    bottom = min(low[from_y, from_x], values[y, x])
                    if top - bottom < distance[y, x]:
                        distance[y, x], high[y, x], low[y, x] = top - bottom, top, bottom
    return distance
