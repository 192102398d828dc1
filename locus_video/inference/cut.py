"""The mask step: a minimum cut, then the paper's blend of hard and soft posterior."""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.kernels.graph import add_neighbours_pull, band_graph
from locus_video.kernels.logistic import sigmoid
from locus_video.kernels.minimum_cut import minimum_cut
from locus_video.records import Floats, Image, Mask

HARD_SHARE = 0.3  # the paper's f
BAND = 6  # pixels on each side of the outline that a cut may change


@dataclass(frozen=True)
class Posterior:
    """The likeliest `mask`, and each pixel's `probability` of being object."""

    mask: Mask
    probability: Floats


def near_outline(mask: Mask, reach: int) -> Mask:
    """True within `reach` pixels of a change in `mask`."""
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, square).view(bool)


def cut(odds: Floats, colours: Image, gamma: float, settled: float = np.inf) -> Posterior:
    """Maximise equation 11 near each change of sign in the `odds`; elsewhere the sign decides.

    Odds past `settled` decide too, except right at the change.
    """
    mask = odds > 0
    free = near_outline(mask, 1) | near_outline(mask, BAND) & (np.abs(odds) < settled)
    probability = sigmoid(odds)
    if free.any():
        pulls, neighbours, weights = band_graph(odds, colours, free, gamma, _beta(colours))
        mask[free] = inside = minimum_cut(pulls, neighbours, weights)
        add_neighbours_pull(pulls, neighbours, weights, inside)
        probability[free] = sigmoid(pulls)
    return Posterior(mask, np.float32(HARD_SHARE) * mask + (1 - HARD_SHARE) * probability)


def _beta(colours: Image) -> float:
    """GrabCut's choice: half the inverse of the mean squared difference between neighbours."""
    if min(colours.shape[:2]) < 2:
        return 0.0
    down = cv2.norm(colours[1:], colours[:-1], cv2.NORM_L2SQR)
    across = cv2.norm(colours[:, 1:], colours[:, :-1], cv2.NORM_L2SQR)
    return 1 / ((down + across) / (colours.size / 3) + 1.0)
