"""Finds T: by climbing from a warm start, or by a cold search over all positions and scales."""

from collections.abc import Iterable
from itertools import product

import cv2
import numpy as np

from locus_video.geometry import onto_box, size_of
from locus_video.kernels.matching import overlay_score
from locus_video.records import Floats

SCALE_STEP = 1.2
MOST_CLIMBS = 12
MIRROR_COST = 0.015  # of the score, so that a symmetric object is not mirrored by chance
COARSE = 4  # a cold search takes this many grid pixels as one
MOST_CELLS = 200  # along a side in that search, or a speck would cost gigabytes


def climb(
    gains: Floats, observed: Floats, start: Floats, reach: float = 1.0, thorough: bool = False
) -> tuple[Floats, float]:
    """Improve `start`, which takes the grid of `gains` to that of `observed`; also give its score.

    Each step shifts by `reach` grid pixels, or scales so that the outline moves by about as much.
    A `thorough` climb also tries both at once, which grows the shape while one corner stays put.
    """
    width, height = size_of(gains)
    zoom = 1 + reach * 4 / (width + height)
    steps = [onto_box((1, 1), (x, y, x + 1, y + 1)) for x, y in ((reach, 0), (0, reach))]
    steps.append(
        np.array([[zoom, 0, (1 - zoom) * width / 2], [0, zoom, (1 - zoom) * height / 2], [0, 0, 1]])
    )
    if thorough:
        corners = (
            onto_box((1, 1), (x, y, x + 1, y + 1)) for x, y in product((-reach, reach), repeat=2)
        )
        steps += [steps[2] @ corner for corner in corners]
    steps += [np.linalg.inv(step) for step in steps]
    best, score = start, fit(gains, observed, start)
    for _ in range(MOST_CLIMBS):
        before = score
        for step in steps:
            if (tried := fit(gains, observed, best @ step)) > score:
                best, score = best @ step, tried
        if score == before:
            break
    return best, score


def fit(gains: Floats, observed: Floats, matrix: Floats) -> float:
    """The log-likelihood that the template gains under `matrix`, over `observed`'s pixels."""
    stride = 2
    covered = abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) * stride**2
    return float(overlay_score(gains, observed, matrix, stride) * covered)


def search(
    gains: Floats, observed: Floats, scale: float, mirrors: Iterable[bool] = (False, True)
) -> tuple[Floats, float]:
    """The best matrix from the grid of `gains` to that of `observed`, and its score.

    Correlates at every position, for five scales around `scale` and each of `mirrors`.
    """
    width, height = size_of(gains)
    scale = max(scale, max(size_of(observed)) / (COARSE * MOST_CELLS))
    small = cv2.resize(
        gains, (max(1, width // COARSE), max(1, height // COARSE)), interpolation=cv2.INTER_AREA
    )
    border = len(small) // 2, small.shape[1] // 2
    levels = []
    for step in range(-2, 3):
        size = [
            max(1, round(side / (COARSE * scale * SCALE_STEP**step))) for side in size_of(observed)
        ]
        level = cv2.resize(observed, size, interpolation=cv2.INTER_AREA)
        placement = onto_box((size[0], size[1]), (0, 0, *size_of(observed)))
        padded = cv2.copyMakeBorder(
            level, border[0], border[0], border[1], border[1], cv2.BORDER_CONSTANT
        )
        levels.append((padded, placement, COARSE * scale * SCALE_STEP**step))
    found = []
    for mirror in mirrors:
        peaks = []
        for padded, placement, cell in levels:
            scores = cv2.matchTemplate(
                padded, cv2.flip(small, 1) if mirror else small, cv2.TM_CCORR
            )
            _, peak, _, (x, y) = cv2.minMaxLoc(scores)
            middle = placement @ (
                x - border[1] + (small.shape[1] - 1) / 2,
                y - border[0] + (len(small) - 1) / 2,
                1,
            )
            peaks.append((peak * cell**2, cell / COARSE, *middle[:2]))
        _, zoom, mid_x, mid_y = max(peaks)
        across = -zoom if mirror else zoom
        start = np.array(
            [
                [across, 0, mid_x - across * (width - 1) / 2],
                [0, zoom, mid_y - zoom * (height - 1) / 2],
                [0, 0, 1],
            ]
        )
        matrix, score = climb(gains, observed, start, thorough=True)
        found.append((matrix, score - mirror * MIRROR_COST * abs(score)))
    return max(found, key=lambda pair: pair[1])
