"""How close a mask is to the truth. Every share is between 0 and 1."""

import math

import cv2
import numpy as np

from locus_video.records import Floats, Image, Mask

BOUNDARY_TOLERANCE = 0.008  # of the picture's diagonal, as in the DAVIS benchmark


def jaccard(mask: Mask, truth: Mask) -> float:
    """Intersection over union, J. Two empty masks agree fully."""
    either = np.count_nonzero(mask | truth)
    return float(np.count_nonzero(mask & truth) / either) if either else 1.0


def pixel_accuracy(mask: Mask, truth: Mask) -> float:
    return float(np.mean(mask == truth))


def f1_from_jaccard(j: float) -> float:
    """Both measures depend only on the ratio of shared to disputed pixels."""
    return 2 * j / (1 + j)


def boundary_f(mask: Mask, truth: Mask) -> float:
    """The DAVIS F: the harmonic mean of how much of each outline lies near the other."""
    found, wanted = _boundary(mask), _boundary(truth)
    if not found.any() and not wanted.any():
        return 1.0
    if not found.any() or not wanted.any():
        return 0.0
    radius = math.ceil(BOUNDARY_TOLERANCE * math.hypot(*mask.shape))
    precision = float(_widen(wanted, radius)[found].mean())
    recall = float(_widen(found, radius)[wanted].mean())
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _boundary(mask: Mask) -> Mask:
    """Pixels whose 2x2 block, reaching right and down, holds both labels."""
    block = np.ones((2, 2), np.uint8)
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_GRADIENT, block, anchor=(0, 0)) > 0


def _widen(mask: Mask, radius: int) -> Mask:
    squares = np.arange(-radius, radius + 1) ** 2
    disk = np.add.outer(squares, squares) <= radius**2
    return cv2.dilate(mask.astype(np.uint8), disk.astype(np.uint8)) > 0


def flow_sources(before: Image, after: Image) -> Floats:
    """For each pixel of `after`, its (x, y) in `before`. Both pictures are grey."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    rows, columns = np.indices(after.shape, dtype=np.float32)
    return np.dstack([columns, rows]) + flow.calc(after, before, np.empty(0, np.float32))


def unexplained_change(before: Mask, after: Mask, sources: Floats) -> int:
    """How many pixels changed label, once `before` is carried along the flow."""
    x, y = cv2.split(sources)
    carried = cv2.remap(
        before.astype(np.uint8), x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
    return int(np.count_nonzero((carried > 0) != after))
