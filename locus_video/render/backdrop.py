"""What goes behind the object: a colour, a picture or a looping video."""

import os
from collections.abc import Generator
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np
from PIL import ImageColor

from locus_video.errors import LocusError
from locus_video.geometry import size_of
from locus_video.media.pictures import is_picture, read_picture
from locus_video.media.reading import open_source
from locus_video.media.scaling import resized
from locus_video.media.source import Source, Span
from locus_video.records import Image, Size


class Backdrop:
    """Pictures and videos are scaled to cover `size` and cropped about their centre."""

    def __init__(self, choice: str | os.PathLike[str], size: Size) -> None:
        colour = colour_named(choice)
        self.path = None if colour else Path(choice)
        if self.path is None:
            self._pictures = _still(np.full((size[1], size[0], 3), colour, np.uint8))
        elif not os.path.exists(self.path):  # noqa: PTH110 - Path raises on an overlong name
            raise LocusError(
                f"The background {choice} is neither a file nor a colour such as green or #00ff00."
            )
        elif is_picture(self.path):
            picture = read_picture(self.path)
            if picture is None:
                raise LocusError(f"The background {choice} is not a readable picture.")
            self._pictures = _still(
                _cropped(resized(picture, _covering(size_of(picture), size)), size)
            )
        else:
            self._pictures = _looped(open_source(self.path), size)
        self._next = next(self._pictures)
        self._shown = self._next[1]
        self._start: float | None = None

    def at(self, time: float) -> Image:
        """The picture for a frame, not to be written to. Times must not go back."""
        if self._start is None:
            self._start = time
        while self._next[0] <= time - self._start + Span.SLACK:
            self._shown = self._next[1]
            self._next = next(self._pictures)
        return self._shown

    def close(self) -> None:
        self._pictures.close()


def colour_named(choice: str | os.PathLike[str]) -> tuple[int, ...] | None:
    try:
        return ImageColor.getrgb(choice)[:3] if isinstance(choice, str) else None
    except ValueError:
        return None


def _still(picture: Image) -> Generator[tuple[float, Image], None, None]:
    yield np.inf, picture


def _looped(source: Source, size: Size) -> Generator[tuple[float, Image], None, None]:
    length = 0.0
    for lap in count():
        lap_start = lap * length
        with closing(source.frames(_covering(source.size, size))) as frames:
            for frame in frames:
                yield lap_start + frame.time, _cropped(frame.image, size)
                length = max(length, frame.time + float(1 / source.timing.rate))


def _covering(original: Size, size: Size) -> Size:
    scale = max(size[0] / original[0], size[1] / original[1])
    return round(original[0] * scale), round(original[1] * scale)


def _cropped(picture: Image, size: Size) -> Image:
    left, top = (picture.shape[1] - size[0]) // 2, (picture.shape[0] - size[1]) // 2
    return picture[top : top + size[1], left : left + size[0]]
