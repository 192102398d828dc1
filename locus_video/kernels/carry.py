"""Carries a key frame's evidence to another frame, as far as their colours agree."""

import numpy as np

from locus_video.kernels.compile import kernel
from locus_video.records import Floats, Image

TOLERANCE = 12.0  # levels of Lab within which a pixel is still the one that flow says it is
# Outside a key frame's view: the log-odds, the trust in them, and that outside its picture too.
BEYOND, UNSTUDIED, UNSEEN = -4.0, 0.25, 0.05


def carry(
    lab: Image,
    edges: Floats,
    places: Floats,
    gains: Floats,
    their_lab: Image,
    picture: Floats,
) -> tuple[Floats, Floats]:
    """What a template's `gains` give at each pixel's place and edge strength, and the trust in it.

    Trust falls from 1 as the two colours differ. `picture` is the key frame's box, on its grid.
    """
    odds, trust = np.empty((2, *edges.shape), np.float32)
    _carry(odds, trust, lab, edges, places, gains, their_lab, picture)
    return odds, trust


@kernel
def _carry(
    odds: Floats,
    trust: Floats,
    lab: Image,
    edges: Floats,
    places: Floats,
    gains: Floats,
    their_lab: Image,
    picture: Floats,
) -> None:
    rows, columns, _ = gains.shape
    one, nought, scale = np.float32(1), np.float32(0), np.float32(1 / TOLERANCE**2)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            u, v = places[y, x, 0], places[y, x, 1]
            if not (-1 < u < columns and -1 < v < rows):
                within = picture[0] <= u < picture[2] and picture[1] <= v < picture[3]
                odds[y, x], trust[y, x] = BEYOND, UNSTUDIED if within else UNSEEN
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
            odds[y, x], trust[y, x] = value, one / (one + difference * scale)
