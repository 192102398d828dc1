"""A moving camera's background: glimpses of the same place from key frames nearby."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from locus_video.features.view import View, shrink
from locus_video.geometry import fit_pixels, rescaling, size_of
from locus_video.kernels.glimpse import UNSEEN, compare, discount_shadows
from locus_video.model.rules import Rules
from locus_video.records import Floats, Image, Mask

PIXELS = 427 * 240
COVERED = 0.15  # the probability of object from which a place shows no background
SPARSE = 10  # pixels between samples
SURE = 2.0  # log-odds
FEWEST_SURE = 50  # pixels of background, without which the noise is unknown
# Distances are noise up to this multiple of the background's at this rank, plus a floor.
NOISE_SPREAD, NOISE_RANK, NOISE_FLOOR = 1.5, 0.85, 4.0
RESTLESS = 36.0  # the noise, as of water or parallax, that halves the odds
SLOPE, HIGHEST = 2.0, 3.0  # log-odds per e-fold of distance, and their limit


@dataclass(frozen=True)
class Glimpse:
    """`bounds` holds the least, then the greatest colour around each place of a small picture.

    They allow for a pixel's error in `matrix`, which leads there from the frame in question.
    """

    bounds: Image
    covered: Mask
    matrix: Floats

    @classmethod
    def of(cls, image: Image) -> "Glimpse":
        small = shrink(image, fit_pixels(size_of(image), PIXELS))
        around = np.ones((3, 3), np.uint8)
        bounds = cv2.merge([cv2.erode(small, around), cv2.dilate(small, around)])
        matrix = rescaling(size_of(image), size_of(small))
        return cls(np.asarray(bounds, np.uint8), np.zeros(small.shape[:2], bool), matrix)

    def behind(self, objects: Floats) -> "Glimpse":
        """`objects` is their probability on a grid that spans the picture."""
        return replace(self, covered=cv2.resize(objects, size_of(self.bounds)) > COVERED)

    def after(self, camera: Floats) -> "Glimpse":
        """For another frame, whose background `camera` takes to that of the one in question."""
        return replace(self, matrix=self.matrix @ camera)


def change_odds(
    view: View, glimpses: Iterable[Glimpse], belief: Floats, rules: Rules
) -> Floats | float:
    """The log-odds of object where `view` is like none of the `glimpses`.

    `belief` is the log-odds so far. Its background shows how far the glimpses can be trusted, and
    its object how often that matches them by chance.
    """
    distance, nearest = np.full(belief.shape, UNSEEN, np.uint8), np.empty_like(view.rgb)
    for each in glimpses if rules.change else ():
        matrix = (each.matrix @ view.placement).astype(np.float32)
        gain = _exposure(view.rgb, each, matrix, belief)
        compare(distance, nearest, view.rgb, each.bounds, each.covered, matrix, gain)
    outside, inside = (_counts_up_to(distance, layer) for layer in (belief < -SURE, belief > SURE))
    if outside[-1] < FEWEST_SURE:
        return 0.0
    noise = NOISE_SPREAD * int(np.searchsorted(outside, NOISE_RANK * outside[-1])) + NOISE_FLOOR
    chance = (inside[min(int(0.7 * noise), UNSEEN - 1)] + 30) / (inside[-1] + 100)
    table = np.minimum(SLOPE * np.log((np.arange(UNSEEN + 1) + 0.6) / noise), HIGHEST)
    table = np.maximum(table, -rules.sameness) / (1 + (noise / RESTLESS) ** 2)
    table = np.maximum(table, np.log(chance))
    table[UNSEEN] = 0
    odds = cv2.LUT(distance, (rules.change * table).astype(np.float32))
    discount_shadows(odds, view.rgb, nearest)
    return cv2.blur(odds, (3, 3))


def _exposure(rgb: Image, seen: Glimpse, matrix: Floats, belief: Floats) -> float:
    """How much brighter the background is than it was `seen`, from a sparse sample."""
    sparse = rgb[::SPARSE, ::SPARSE].copy()
    distance, then = np.full(sparse.shape[:2], UNSEEN, np.uint8), np.empty_like(sparse)
    matrix = matrix * np.array([SPARSE, SPARSE, 1], np.float32)
    compare(distance, then, sparse, seen.bounds, seen.covered, matrix, 1.0)
    usable = (distance < UNSEEN) & (belief[::SPARSE, ::SPARSE] < 0)
    ratios = np.sort((sparse[usable, 1] + 1.0) / (then[usable, 1] + 1.0))
    return float(ratios[len(ratios) // 2]) if len(ratios) > 10 else 1.0


def _counts_up_to(distance: Image, where: Mask) -> Floats:
    return np.cumsum(cv2.calcHist([distance], [0], where.view(np.uint8), [UNSEEN], [0, UNSEEN]))
