"""Turns and mirrors a stored picture as its display matrix asks."""

from dataclasses import dataclass

import av
import cv2
import numpy as np

from locus_video.records import Image, Size


@dataclass(frozen=True)
class Orientation:
    """A transposition followed by flips, which gives each of the eight orientations."""

    transposes: bool = False
    flips_x: bool = False
    flips_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        # `frame.rotation` cannot tell a mirror from a half turn.
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def turned(self, size: Size) -> Size:
        """The displayed size for a stored one, and the reverse."""
        return (size[1], size[0]) if self.transposes else size

    def upright(self, image: Image) -> Image:
        if self.transposes:
            image = np.asarray(cv2.transpose(image), np.uint8)
        if self.flips_x or self.flips_y:
            axis = -1 if self.flips_x and self.flips_y else int(self.flips_x)
            image = np.asarray(cv2.flip(image, axis), np.uint8)
        return image
