"""The values that pass between stages.

Arrays are indexed (row, column). Points, sizes and matrices are (x, y), as in OpenCV, with a
pixel's centre at its integer coordinates. Pictures are RGB.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Floats = NDArray[Any]  # float32 or float64; OpenCV's stubs promise no dtype
Mask = NDArray[np.bool_]
Size = tuple[int, int]


MOST_LABELS = 255  # what an indexed PNG holds


def label_of(number: int) -> int:
    """An object's value in a label map: its number, starting again at 1 after 255."""
    return (number - 1) % MOST_LABELS + 1


@dataclass(frozen=True)
class Frame:
    """One upright picture, its number in the source and its time in seconds."""

    index: int
    time: float
    image: Image


@dataclass(frozen=True)
class TrackedObject:
    """One object in one frame. `box` is x, y, width, height; `center` is the centroid.

    `shape` (rows, columns) is its class's recent mean shape, from 0 to 1. `grid` (rows, columns, 2)
    says where evenly spaced points of that shape now lie, and is NaN off the object. Both are None
    for masks that were given.
    """

    id: int
    box: tuple[int, int, int, int]
    center: tuple[float, float]
    area: int
    confidence: float
    shape: Floats | None = field(default=None, compare=False, repr=False)
    grid: Floats | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Result:
    """One frame's layers, in displayed pixels.

    `labels` is 0 on the background and an object's `id` on that object (ids past 255 wrap round to
    1). `camera` is the 3x3 homography that takes the previous frame's background to this one's; it
    is the identity on the first frame of a shot.
    """

    index: int
    time: float
    shot: int
    labels: Image
    objects: tuple[TrackedObject, ...]
    camera: Floats

    @property
    def mask(self) -> Mask:
        """True on every object."""
        return self.labels > 0
