"""A picture as most codecs take it."""

from typing import NamedTuple

import numpy as np

from locus_video.records import Image, Size


class Planes(NamedTuple):
    """Limited-range BT.709 with even sides. One chroma sample serves a *cell* of 2x2 pixels."""

    luma: Image
    blue: Image
    red: Image

    @classmethod
    def empty(cls, size: Size) -> "Planes":
        width, height = size
        blue, red = np.empty((2, height // 2, width // 2), np.uint8)
        return cls(np.empty((height, width), np.uint8), blue, red)

    @property
    def size(self) -> Size:
        return self.luma.shape[1], self.luma.shape[0]

    def copy(self) -> "Planes":
        return Planes(*(plane.copy() for plane in self))

    def part(self, left: int, top: int, size: Size) -> "Planes":
        """A view of whole cells."""
        right, bottom = left + size[0], top + size[1]
        cells = np.s_[top // 2 : bottom // 2, left // 2 : right // 2]
        return Planes(self.luma[top:bottom, left:right], self.blue[cells], self.red[cells])

    def paste(self, other: "Planes", left: int, top: int) -> None:
        for target, source in zip(self.part(left, top, other.size), other, strict=True):
            target[:] = source
