"""Carries a key frame's evidence to another frame, as far as their colours agree."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image


@kernel
def carry(
    sums: Floats,
    lab: Image,
    places: Floats,
    odds: Floats,
    their_lab: Image,
    beyond: float,
    weight: float,
    tolerance: float,
) -> None:
    """Add to `sums` (2, rows, columns) the weighted `odds` at each pixel's place, and the weight.

    The weight falls as the two colours differ by more than `tolerance`. A place off the key
    frame's grid has the odds `beyond`.
    """
    rows, columns = odds.shape
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            u, v = places[y, x, 0], places[y, x, 1]
            value, share = beyond, 0.25 * weight
            if -1 < u < columns and -1 < v < rows:
                u, v = min(max(u, 0), columns - 1), min(max(v, 0), rows - 1)
                left, top = int(u), int(v)
                right, bottom = min(left + 1, columns - 1), min(top + 1, rows - 1)
                above = odds[top, left] + (u - left) * (odds[top, right] - odds[top, left])
                below = odds[bottom, left] + (u - left) * (odds[bottom, right] - odds[bottom, left])
                value = above + (v - top) * (below - above)
                difference = 0
                for c in range(3):
                    step = np.int32(lab[y, x, c]) - np.int32(
                        their_lab[int(v + 0.5), int(u + 0.5), c]
                    )
                    difference += int(step * step) * (4 if c else 1)
                share = weight / (1 + difference / tolerance**2)
            sums[0, y, x] += share * value
            sums[1, y, x] += share
