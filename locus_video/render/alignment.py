"""Corrects the camera's homography for the background right around the object.

The homography fits the whole picture, and its errors add up from frame to frame. Around the object,
where the plate must join up, parallax and drift leave it several pixels out.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.geometry import rescaling, size_of
from locus_video.kernels.plate import alignment_sums
from locus_video.media.scaling import sampled, small_grey
from locus_video.records import Floats, Image

THUMBNAIL_PIXELS = 480 * 270
SURROUND = 20  # thumbnail pixels
SAMPLES = 400
FEWEST_SAMPLES = 40
MOST_STEPS = 4
SETTLED = 0.15  # thumbnail pixels
# Holds shift, distortion and gain where the surround is too plain to decide them.
DAMPING = np.diag([300.0, 300, 1500, 1500, 1500, 1500, 1000])


@dataclass(frozen=True)
class Thumbnail:
    """A small smooth grey picture; `cover` is not 0 on and near the objects."""

    grey: Image
    cover: Image
    from_full: Floats

    @classmethod
    def of(cls, image: Image, cover: Image) -> "Thumbnail":
        width, height = size_of(image)
        while width * height > THUMBNAIL_PIXELS:
            width, height = width // 2, height // 2
        size = width, height
        grey = np.asarray(cv2.GaussianBlur(small_grey(image, size), (5, 5), 0), np.uint8)
        small_cover = sampled(cover, size)
        return cls(grey, small_cover, rescaling(size_of(image), size))


@dataclass(frozen=True)
class Fit:
    """`to_donor` takes this frame's pixels to the donor's; `gain` evens out their exposure."""

    to_donor: Floats
    gain: float = 1.0


class Surround:
    """The background next to one frame's objects, to which other frames are fitted."""

    def __init__(self, thumbnail: Thumbnail) -> None:
        grey, cover = thumbnail.grey, thumbnail.cover
        self._from_full = thumbnail.from_full
        self._to_full = np.linalg.inv(thumbnail.from_full)
        near = cv2.dilate(cover, np.ones((2 * SURROUND + 1, 2 * SURROUND + 1), np.uint8))
        ring = ((near > 0) & (cover == 0))[1:-1, 1:-1]
        step = max(1, round((np.count_nonzero(ring) / SAMPLES) ** 0.5))
        y, x = (1 + step * axis for axis in np.nonzero(ring[::step, ::step]))
        left, top, width, height = cv2.boundingRect(near)
        radius = max(width, height, 1) / 2
        self._to_unit = np.array([[1, 0, -left - width / 2], [0, 1, -top - height / 2]]) / radius
        p, q = self._to_unit @ [x, y, np.ones(len(x))]
        level = grey[y, x].astype(float)
        dx = (grey[y, x + 1].astype(float) - grey[y, x - 1]) / 2
        dy = (grey[y + 1, x].astype(float) - grey[y - 1, x]) / 2
        self._samples = np.column_stack(
            [x, y, level, dx, dy, dx * p, dx * q, dy * p, dy * q, level]
        )

    def fit(self, donor: Thumbnail, start: Fit) -> tuple[Fit, float]:
        """Return the fit and the grey levels of mismatch, which is 0 if nothing was in view."""
        matrix, gain = self._from_full @ start.to_donor @ self._to_full, start.gain
        for _ in range(MOST_STEPS):
            sums, seen, mismatch = alignment_sums(
                self._samples, donor.grey, donor.cover, matrix, gain
            )
            if seen < FEWEST_SAMPLES:
                return start, 0.0
            step = cv2.solve(sums[:, :7] + DAMPING, sums[:, 7:])[1].ravel()
            change = np.eye(3)
            change[:2] += step[2:6].reshape(2, 2) @ self._to_unit
            change[:2, 2] += step[:2]
            matrix = matrix @ change
            gain = min(max(gain * (1 + step[6]), 0.25), 4.0)
            if np.abs(step[:6]).max() < SETTLED:
                break
        return Fit(self._to_full @ matrix @ self._from_full, gain), mismatch
