"""Dense registration: from one photo, through the class, to another (the paper's Figure 2)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from locus_video.geometry import apply, pixel_grid, sample, size_of
from locus_video.model.pose import Pose
from locus_video.records import Floats, Image, Mask

POINTS_AT_ONCE = 30_000  # OpenCV's remap takes no longer side


@dataclass(frozen=True)
class Posed:
    """A photo, its object's `mask`, and the class's `pose` in the photo's own pixels."""

    image: Image
    mask: Mask
    pose: Pose


@dataclass(frozen=True)
class Registration:
    source: Posed
    target: Posed

    def map(self, points: ArrayLike) -> Floats:
        """The places in the target of the source's `points`, which are (..., 2) and (x, y)."""
        points = np.asarray(points, np.float32)
        if points.shape[-1:] != (2,):
            raise ValueError(f"points must have the shape (..., 2), not {points.shape}")
        return _carried(points, self.source.pose, self.target.pose)

    def redraw(self) -> Image:
        """RGBA of the target's size: the source's object in the target's place and pose."""
        grid = pixel_grid(*size_of(self.target.image))
        places = _carried(grid, self.target.pose, self.source.pose)
        alpha = sample(self.source.mask.view(np.uint8) * np.uint8(255), places, 0.0)
        return np.dstack([sample(self.source.image, places) * (alpha > 0)[..., None], alpha])


def _carried(points: Floats, start: Pose, end: Pose) -> Floats:
    """Past the grid's border, D goes on as it is at the border."""
    own = pixel_grid(*start.size)
    inward, outward = start.to_canonical - own, end.to_upright - own
    row = points.reshape(1, -1, 2)
    carried = np.empty_like(row)
    for first in range(0, row.shape[1], POINTS_AT_ONCE):
        some = np.s_[:, first : first + POINTS_AT_ONCE]
        upright = apply(np.linalg.inv(start.transform), row[some])
        canonical = upright + sample(inward, upright)
        carried[some] = apply(end.transform, canonical + sample(outward, canonical))
    return carried.reshape(points.shape)
