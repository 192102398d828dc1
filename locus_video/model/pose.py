"""A pose: the transform T and the deformation D that lay the class over one picture.

Three grids are involved. T takes the *upright* grid to the picture. The upright grid has the size
of the class's *canonical* grid, and its point x shows the class's point x + D(x) (equation 3).
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from locus_video.geometry import (
    Box,
    apply,
    area,
    onto_box,
    pixel_grid,
    placed_box,
    resample,
    sample,
)
from locus_video.records import Floats, Size

BLOCK = 5
CANONICAL_PIXELS = 128 * 128
MARGIN = 0.25  # of the object's mean side, left free around it in the canonical grid


@dataclass(frozen=True)
class Pose:
    """`transform` is 3x3. `shifts` (rows, columns, 2) holds D for each block, in grid pixels."""

    transform: Floats
    shifts: Floats

    @classmethod
    def rigid(cls, transform: Floats, size: Size) -> "Pose":
        return cls(transform, np.zeros((size[1] // BLOCK, size[0] // BLOCK, 2), np.float32))

    @classmethod
    def around(cls, box: Box, pixels: float = CANONICAL_PIXELS) -> "Pose":
        """A new canonical grid of about `pixels` pixels, with the object's `box` in its middle."""
        margin = MARGIN * area(box) ** 0.5
        sides = np.subtract(box[2:], box[:2]) + 2 * margin
        scale = (sides.prod() / pixels) ** 0.5
        width, height = (BLOCK * max(2, round(side / scale / BLOCK)) for side in sides)
        x, y = (box[0] + box[2] - scale * width) / 2, (box[1] + box[3] - scale * height) / 2
        covered = x, y, x + scale * width, y + scale * height
        return cls.rigid(onto_box((width, height), covered), (width, height))

    @property
    def size(self) -> Size:
        return self.shifts.shape[1] * BLOCK, self.shifts.shape[0] * BLOCK

    @property
    def box(self) -> Box:
        return placed_box((0, 0, *self.size), self.transform)

    @cached_property
    def to_canonical(self) -> Floats:
        """For each upright pixel, its place in the canonical grid."""
        return pixel_grid(*self.size) + cv2.resize(self.shifts, self.size)

    @cached_property
    def to_upright(self) -> Floats:
        """For each canonical pixel, its place in the upright grid: D inverted by iteration."""
        blocks, inverse = pixel_grid(*self.shifts.shape[1::-1]), -self.shifts
        for _ in range(6):
            inverse = 0.5 * (inverse - sample(self.shifts, blocks + inverse / BLOCK))
        return pixel_grid(*self.size) + cv2.resize(inverse, self.size)

    def bend(self, canonical: Floats) -> Floats:
        """Values on the canonical grid, carried to the upright one."""
        return sample(canonical, self.to_canonical, 0.0)

    def lay(self, upright: Floats, placement: Floats, size: Size) -> Floats:
        """Upright values on a grid of `size` that `placement` takes to the picture."""
        return resample(upright, np.linalg.inv(self.transform) @ placement, size, 0.0)

    def gather(self, values: Floats, placement: Floats) -> Floats:
        """`values` on a grid that `placement` takes to the picture, on the canonical one."""
        points = apply(np.linalg.inv(placement) @ self.transform, self.to_upright)
        return sample(values, points, 0.0)
