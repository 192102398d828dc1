"""A frame of output, left in tiles so that each is copied once, straight to the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from locus_video.media.planes import Planes
from locus_video.records import Image, Size

Picture = Image | Planes


class Tile(NamedTuple):
    picture: Picture
    left: int = 0
    top: int = 0


@dataclass(frozen=True)
class Collage:
    """The `tiles` cover `size`, later ones on top. They are all RGB, all RGBA or all planes."""

    index: int
    time: float
    size: Size
    tiles: Sequence[Tile]

    @property
    def is_planar(self) -> bool:
        return isinstance(self.tiles[0].picture, Planes)

    def image(self) -> Image:
        """The tiles as one picture, which must not be written to."""
        first = self.tiles[0].picture
        assert not isinstance(first, Planes)
        if len(self.tiles) == 1:
            return first
        canvas = np.empty((*self.size[::-1], first.shape[2]), np.uint8)
        for picture, left, top in self.tiles:
            assert not isinstance(picture, Planes)
            canvas[top:, left:][: picture.shape[0], : picture.shape[1]] = picture
        return canvas

    def paste_into(self, canvas: Planes) -> None:
        for picture, left, top in self.tiles:
            assert isinstance(picture, Planes)
            canvas.paste(picture, left, top)
