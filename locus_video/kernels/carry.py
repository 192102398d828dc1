"""Carries a key frame's evidence to another frame, as far as their colours agree."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image


@kernel
def carry(
    odds: Floats,
    lab: Image,
    edges: Floats,
    places: Floats,
    gains: Floats,
    their_lab: Image,
    beyond: float,
    doubt: float,
    tolerance: float,
) -> None:
    """Add to `odds` what a template's `gains` give at each pixel's place and edge strength.

    Trust falls from 1 as the two colours differ by more than `tolerance`, and the odds count
    trust / (trust + `doubt`). A place off the key frame's grid has the odds `beyond`.
    """
    rows, columns = gains.shape[:2]
    one, nought, scale = np.float32(1), np.float32(0), np.float32(1 / tolerance**2)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            u, v = places[y, x, 0], places[y, x, 1]
            if not (-1 < u < columns and -1 < v < rows):
                odds[y, x] += beyond / (1 + 4 * doubt)
                continue
            u, v = (
                min(max(u, nought), np.float32(columns - 1)),
                min(max(v, nought), np.float32(rows - 1)),
            )
            left, top = np.uint32(u), np.uint32(v)
            right, bottom = np.uint32(min(left + 1, columns - 1)), np.uint32(min(top + 1, rows - 1))
            across, down = u - np.float32(left), v - np.float32(top)
            value = nought
            for c in (3, 2, 1):
                above = gains[top, left, c] + across * (gains[top, right, c] - gains[top, left, c])
                below = gains[bottom, left, c]
                below += across * (gains[bottom, right, c] - below)
                value = value * edges[y, x] + above + down * (below - above)
            row, column = bottom if down > 0.5 else top, right if across > 0.5 else left
            difference = nought
            for c in range(3):
                step = np.float32(lab[y, x, c]) - np.float32(their_lab[row, column, c])
                difference += step * step * np.float32(4 if c else 1)
            odds[y, x] += value / (one + np.float32(doubt) * (one + difference * scale))
