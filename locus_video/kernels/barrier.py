"""Minimum-barrier distance from a picture's border."""

import numpy as np

from locus_video.kernels.compile import inlined, kernel
from locus_video.records import Floats


def barrier_distance(values: Floats, passes: int) -> Floats:
    """For each pixel, the least range of `values` along any path to the border (raster scans)."""
    high, low = values.copy(), values.copy()
    high[1:-1, 1:-1] = 1e9
    _narrow(high, low, values, passes)
    return high - low


@kernel
def _narrow(high: Floats, low: Floats, values: Floats, passes: int) -> None:
    rows, columns = values.shape
    for scan in range(passes):
        step = 1 - 2 * (scan % 2)
        for i in range(1, rows - 1):
            y = i if step > 0 else rows - 1 - i
            own, highs, lows = values[y], high[y], low[y]
            last_highs, last_lows = high[y - step], low[y - step]
            for x in range(1, columns - 1):  # apart from the loop below, so that it vectorises
                highs[x], lows[x] = _lesser(highs[x], lows[x], last_highs[x], last_lows[x], own[x])
            x = 0 if step > 0 else columns - 1
            top, bottom = highs[x], lows[x]
            for _ in range(columns - 2):
                x += step
                at = np.uint32(x)
                highs[at], lows[at] = top, bottom = _lesser(
                    highs[at], lows[at], top, bottom, own[at]
                )


@inlined
def _lesser(high: float, low: float, top: float, bottom: float, own: float) -> tuple[float, float]:
    """The narrower of a pixel's range and a neighbour's, once that takes in the pixel's `own`."""
    top, bottom = top if top > own else own, bottom if bottom < own else own
    better = top - bottom < high - low
    return top if better else high, bottom if better else low
