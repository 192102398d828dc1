"""Where a class has upright and level edges. It finds T when no mask can be trusted yet."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from locus_video.features.view import View
from locus_video.records import Floats

SCALES = 1e-3, 1e-1  # the limits of a layout's scale, which sets the cost of a search
MASK_WEIGHT, MASK_LEVEL = 0.7, 0.1
GRAIN_WEIGHT = 8.0
SOFT_EDGE = 40.0  # Sobel levels
CAUTION = 0.25  # a half would be a Gaussian's; a mean of roughly aligned photos is too faint


@dataclass(frozen=True)
class Layout:
    """`mean` (rows, columns, 4) is that of `measure` on the canonical grid.

    `scale` is the usual side of a canonical pixel, as a share of a photo's mean side.
    """

    mean: Floats
    scale: float

    @property
    def gains(self) -> Floats:
        """Their product with `measure` is the log-ratio of the class's layout against none."""
        gains = self.mean.copy()
        gains[..., 0] = -CAUTION * np.square(self.mean[..., 1:]).sum(axis=2)
        return gains

    def shown_by(self, other: "Layout") -> float:
        """How much of this layout's pattern of edges the `other` has, from 0 to 1."""
        ours, theirs = self.mean[..., 2:], other.mean[..., 2:]
        return float(np.clip((ours * theirs).sum() / ((ours * ours).sum() + 1e-6), 0, 1))


def grain(view: View) -> list[Floats]:
    """How much more upright, and level, the edges are than nearby. A mirror changes neither."""
    light = cv2.GaussianBlur(view.lab[..., 0].astype(np.float32), (0, 0), 0.7)
    slopes = cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1)
    steepness = np.sqrt(slopes[0] ** 2 + slopes[1] ** 2) + 0.03
    strength = steepness / (steepness + SOFT_EDGE + cv2.GaussianBlur(steepness, (0, 0), 4))
    planes = []
    for slope in slopes:
        near = cv2.GaussianBlur(strength * (slope / steepness) ** 4, (0, 0), 1.5)
        around = 0.7 * cv2.GaussianBlur(near, (0, 0), 8) + 0.3 * near.mean()
        planes.append(GRAIN_WEIGHT * (near - around))
    return planes


def measure(probability: Floats, grains: Sequence[Floats]) -> Floats:
    return cv2.merge([np.ones_like(probability), MASK_WEIGHT * (probability - MASK_LEVEL), *grains])
