"""Corrects the camera's homography for the background right around the object.

The homography fits the whole picture, and its errors add up from frame to frame. Around the object,
where the plate must join up, parallax and drift leave it several pixels out.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.geometry import rescaling, size_of
from locus_video.kernels.alignment import UNKNOWNS, align, sample_ring
from locus_video.kernels.yuv import BLACK
from locus_video.media.scaling import resized, sampled
from locus_video.records import Floats, Image, Size

THUMBNAIL_PIXELS = 480 * 270
SURROUND = 20  # thumbnail pixels
SAMPLES = 400


@dataclass(frozen=True)
class Thumbnail:
    """A small smooth picture, 0 at black; `cover` is not 0 on and near the objects."""

    grey: Image
    cover: Image

    @classmethod
    def of(cls, luma: Image, cover: Image) -> "Thumbnail":
        size = size_of(luma)
        while size[0] * size[1] > THUMBNAIL_PIXELS:
            size = size[0] // 2, size[1] // 2
        smooth = cv2.GaussianBlur(resized(luma, size), (5, 5), 0)
        grey = np.asarray(cv2.convertScaleAbs(smooth, beta=-BLACK), np.uint8)
        return cls(grey, sampled(cover, size))


@dataclass(frozen=True)
class Fit:
    """`to_donor` takes this frame's cells to the donor's; `gain` evens out their exposure."""

    to_donor: Floats
    gain: float = 1.0


class Surround:
    """The background next to one frame's objects, to which other frames are fitted."""

    def __init__(self, thumbnail: Thumbnail, cells: Size) -> None:
        size = size_of(thumbnail.grey)
        self._from_cells, self._to_cells = rescaling(cells, size), rescaling(size, cells)
        x, y, width, height = cv2.boundingRect(thumbnail.cover)
        left, top = max(x - SURROUND, 0), max(y - SURROUND, 0)
        cover = thumbnail.cover[top : y + height + SURROUND, left : x + width + SURROUND]
        near = cv2.dilate(cover, np.ones((2 * SURROUND + 1, 2 * SURROUND + 1), np.uint8))
        ring = np.where(cover, np.uint8(0), near)
        step = max(1, round((cv2.countNonZero(ring) / SAMPLES) ** 0.5))
        height, width = ring.shape
        radius = max(width, height) / 2
        self._to_unit = np.array(
            [[1, 0, -left - width / 2], [0, 1, -top - height / 2], [0, 0, radius]]
        )
        self._to_unit /= radius
        samples = np.empty((ring[::step, ::step].size, 3 + UNKNOWNS))
        count = sample_ring(thumbnail.grey, ring, left, top, step, self._to_unit, samples)
        self._samples, self._sums = samples[:count], np.empty((UNKNOWNS, UNKNOWNS + 1))

    def fit(self, donor: Thumbnail, start: Fit) -> tuple[Fit, float]:
        """Return the fit and the levels of mismatch, which is 0 if nothing was in view."""
        matrix = self._from_cells @ start.to_donor @ self._to_cells
        gain, mismatch = align(
            self._samples, self._to_unit, donor.grey, donor.cover, matrix, start.gain, self._sums
        )
        if mismatch < 0:
            return start, 0.0
        return Fit(self._to_cells @ matrix @ self._from_cells, gain), mismatch
