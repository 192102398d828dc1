"""The first belief, before anything is learned: photographers keep their subject off the border."""

from collections.abc import Sequence

import cv2
import numpy as np

from locus_video.features.looks import Look
from locus_video.features.view import View, shrink
from locus_video.geometry import centred_grid, fit_pixels, size_of
from locus_video.kernels.barrier import barrier_distance
from locus_video.kernels.logistic import sigmoid
from locus_video.model.appearance import Appearance
from locus_video.records import Floats, Size

BORDER = 0.85  # of the way from the middle to the edge
RIDGE = 0.03  # little whitening, so that the rule spreads from the middle to the whole body
ROUNDS = 2
CENTRAL, WALLED, FRAMED = 0.8, 3.0, 0.3  # two weights, and the log-odds where both are best
BARRIER_PIXELS = 6000
ENCLOSED = 0.7  # of the highest barriers; more than this says no more


def framing(view: View) -> Floats:
    """Log-odds of object on a `view` of a whole photo: near the middle, and walled off."""
    central = np.log(_centrality(view.size) + 0.01)
    return CENTRAL * central + WALLED * (_enclosure(view) - ENCLOSED) + FRAMED


def _centrality(size: Size) -> Floats:
    """1 in the middle of a grid, falling to 0 at its edge."""
    return np.asarray((1 - centred_grid(size) ** 2).prod(axis=2))


def _enclosure(view: View) -> Floats:
    """How well edges wall each pixel off from the border, from 0 to ENCLOSED."""
    small = shrink(view.lab, fit_pixels(view.size, BARRIER_PIXELS)).astype(np.float32)
    light, *colours = (
        barrier_distance(p, 3) for p in cv2.split(cv2.GaussianBlur(small, (0, 0), 0.8))
    )
    barriers = cv2.resize(light + 2 * sum(colours), view.size)
    return np.minimum(barriers / np.float32(np.percentile(barriers, 97) + 1), ENCLOSED)


def first_appearance(looks: Sequence[Look], known: Sequence[Floats | None]) -> Appearance:
    """What draws attention near the middle of all `looks`, and is unlike their borders.

    `known` is each patch's true share of object, where a photo has a true mask.
    """
    middles = [_centrality(size_of(look.tokens)) for look in looks]
    borders = [np.abs(centred_grid(size_of(look.tokens))).max(axis=2) > BORDER for look in looks]

    def guess(weights: Sequence[tuple[Floats, Floats]]) -> Appearance:
        told = [w if k is None else (k, 1 - k) for w, k in zip(weights, known, strict=True)]
        return Appearance.first_guess(((a, *b) for a, b in zip(looks, told, strict=True)), RIDGE)

    places = list(zip(looks, middles, borders, strict=True))
    appearance = guess(
        [(np.minimum(a.attention, 5) * m**2, b + np.float32(0.001)) for a, m, b in places]
    )
    for _ in range(ROUNDS):
        likely = [(sigmoid(2 * appearance.logits(a)), m, b) for a, m, b in places]
        appearance = guess([(p * m**0.5, 1 - p + b) for p, m, b in likely])
    return appearance
